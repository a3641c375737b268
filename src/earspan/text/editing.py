"""Post-editing (Kondo and Komachi 2022): an editor rewrites a draft around its sorted phrases."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from earspan.decoding.scoring import log_probabilities
from earspan.decoding.words import glued_tokens, spell, word_opening
from earspan.models.phrases import with_phrases
from earspan.models.protocol import EditingModel, Stretch
from earspan.terms.usage import find_phrase
from earspan.terms.vectors import WordVectors
from earspan.text.direction import Direction
from earspan.text.likeness import Placed, placed_phrases


@dataclass(frozen=True)
class Edits:
    draft: str
    phrases: tuple[str, ...]  # as they were sorted
    rounds: tuple[str, ...]  # from the draft with the phrases put in, to the result


def phrase_tokens(direction: Direction, phrases: Sequence[str]) -> list[list[int]]:
    """As they stand inside a sentence."""
    tokenizer, unspaced = direction.model.tokenizer, direction.target.word_characters
    found = [
        glued_tokens(tokenizer, one) if unspaced else tokenizer.encode_target(one)
        for one in phrases
    ]
    return list(filter(None, found))


def distinct_phrases(phrases: Sequence[str], direction: Direction) -> list[str]:
    """Without those that a longer one holds."""
    return [
        one
        for one in phrases
        if not any(one != other and find_phrase(one, other, direction.target) for other in phrases)
    ]


def bare(direction: Direction, phrases: Sequence[str]) -> list[Stretch]:
    return list(map(Stretch, phrase_tokens(direction, phrases)))


def patched(direction: Direction, draft: str, places: Sequence[Placed]) -> list[Stretch]:
    """The draft, with each phrase in place of the words that it is most like."""
    tokenizer, start, done = direction.model.tokenizer, [], 0
    for phrase, first, end in [*places, Placed("", len(draft), len(draft))]:
        if (between := draft[done:first]).strip():
            apart = not done or between[0].isspace() or draft[done - 1].isspace()
            text = between.strip()
            tokens = tokenizer.encode_target(text) if apart else glued_tokens(tokenizer, text)
            start.append(Stretch(tokens, required=False))
        start += bare(direction, [phrase])
        done = max(done, end)
    return start


def rounds_of(
    direction: Direction, source: Sequence[int], draft: str, start: Sequence[Stretch]
) -> list[list[int]]:
    """The start, and the editor's output after each round."""
    editor = cast("EditingModel", direction.editor)
    apart = word_opening(editor.tokenizer).allows
    drafted = editor.tokenizer.encode_target(draft.strip())
    return editor.edit(
        source, drafted, start, lambda token: not direction.target.space or apart(token)
    )


def rewritten(
    direction: Direction, source: Sequence[int], draft: str, places: Sequence[Placed]
) -> list[list[int]]:
    """The rounds up to the one that the translating model finds likeliest, token for token.

    A phrase that the draft lacks may stand for the words that it is like, or be missing beside
    them. The editor starts from both.
    """
    beside = [
        one if find_phrase(one.phrase, draft, direction.target) else one._replace(end=one.start)
        for one in places
    ]
    starts = [places] if beside == list(places) else [places, beside]
    runs = [rounds_of(direction, source, draft, patched(direction, draft, one)) for one in starts]
    paths = [run[:count] for run in runs for count in range(1, len(run) + 1)]
    model, phrases = direction.model, phrase_tokens(direction, [one.phrase for one in places])
    request = direction.request(with_phrases(model.description, source, phrases))
    outputs = [[*path[-1], model.description.end_token] for path in paths]
    scores = np.array(log_probabilities(model, request, outputs)) / list(map(len, outputs))
    return paths[int(scores.argmax())]


def edits_of(
    direction: Direction,
    source: Sequence[int],
    draft: str,
    phrases: Sequence[str],
    vectors: WordVectors | None,
) -> tuple[Edits, list[int]]:
    """With the tokens of the result."""
    places = placed_phrases(distinct_phrases(phrases, direction), draft, direction, vectors)
    rounds = rewritten(direction, source, draft, places)
    texts = ("".join(spell(direction.model.tokenizer, tokens)).strip() for tokens in rounds)
    return Edits(draft, tuple(one.phrase for one in places), tuple(texts)), rounds[-1]
