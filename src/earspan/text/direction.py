"""One model, set up for one pair of languages."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from earspan.decoding.model_drafters import drafter_of
from earspan.decoding.request import Drafter, Opening, Request
from earspan.decoding.words import spell, word_opening
from earspan.languages import Language
from earspan.models.protocol import Model
from earspan.text.faithfulness.assessment import Calibration
from earspan.text.letters import guess_letters
from earspan.text.segmenter import SourceWord


@dataclass(frozen=True, eq=False)
class Direction:
    model: Model
    source: Language
    target: Language
    tag: Sequence[int] = field(repr=False)  # goes before the source, and names the target language
    drafter: Direction | None = None
    editor: Model | None = None  # rewrites a translation that lacks a phrase
    threads: int = 1  # that may each work on a batch
    calibration: Calibration = field(default_factory=Calibration)
    frames: Sequence[tuple[str, str]] = ()  # each frame's source text and its translation
    prompt: Sequence[int] = ()  # follows the decoder's start token, and is no part of the output

    def space_before(self, first_word: SourceWord) -> str:
        return first_word.space and self.target.space

    def tokens(self, text: str, *, finished: bool = True) -> list[int]:
        model = self.model.description
        end = [model.end_token] if finished or model.open_end is None else model.open_end
        return [*self.tag, *self.model.tokenizer.encode(text), *end]

    def request(self, tokens: Sequence[int], prefix: Sequence[int] = ()) -> Request:
        limit = self.model.description.token_limit(len(tokens) - len(self.tag))
        return Request(tokens, [self.model.description.start_token, *self.prompt], limit, prefix)

    def drafter_for(self, text: str) -> Drafter | None:
        if not (faster := self.drafter):
            return None
        return drafter_of(faster.model, faster.request(faster.tokens(text)), self.model.tokenizer)

    def first_token(self, word: str) -> int:
        """That has a letter in it."""
        tokenizer = self.model.tokenizer
        tokens = (
            token for token in tokenizer.encode_target(word) if tokenizer.piece(token).strip()
        )
        return next(tokens, self.model.description.end_token)

    def opening_after(self, text: str) -> Opening:
        """Keeps the model from lengthening the last word of `text`."""
        closed = word_opening(self.model.tokenizer)
        unspaced = self.target.word_characters and not text[-1].isascii()
        return Opening(lambda _: True, closed.fallback) if unspaced else closed

    def spells(self, text: str) -> bool:
        """Whether the model can write `text` exactly as it is."""
        tokenizer = self.model.tokenizer
        written = "".join(spell(tokenizer, tokenizer.encode_target(text)))
        return guess_letters(written, self.target).strip() == text
