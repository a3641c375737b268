"""Shows the chunks that a model plans for a sentence, or has it fill the user's own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple, cast

from earspan.decoding.words import spell
from earspan.errors import InputError
from earspan.models.protocol import ChunkModel
from earspan.text.batches import Settings, translate_tasks
from earspan.text.direction import Direction
from earspan.text.job import Task
from earspan.text.ledger import Ledger
from earspan.text.segmenter import check_sentence, words_of
from earspan.text.sentence import Sentence


class Chunk(NamedTuple):
    name: str  # a label and a size in tokens, such as NP2
    text: str  # as the model wrote it, before numbers and addresses were made safe


@dataclass(frozen=True)
class Chunked:
    text: str
    chunks: tuple[Chunk, ...]

    def __str__(self) -> str:
        return " ".join(f"[{f'{name} {text}'.strip()}]" for name, text in self.chunks)


def chunked(direction: Direction, text: str, use: str | Sequence[str] | None) -> Chunked:
    if not direction.model.description.chunks:
        name = direction.model.description.name
        raise InputError(f"{name} plans no chunks; give a model from `earspan train synst`")
    model = cast("ChunkModel", direction.model)
    if use is not None:
        model = model.following(use.split() if isinstance(use, str) else list(map(str, use)))
    if not (words := tuple(words_of(check_sentence(text), direction.source))):
        return Chunked("", ())
    direction, task = replace(direction, model=model), Task(words, None)
    (written,) = model.write([Sentence(words, Ledger(direction, None)).tokens])
    pieces = iter(spell(model.tokenizer, written.tokens))
    chunks = (Chunk(name, "".join(islice(pieces, size)).strip()) for name, size in written.plan)
    return Chunked(translate_tasks(direction, [task], Settings())[task].text, tuple(chunks))
