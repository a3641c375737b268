"""Compares phrases with the words of a draft, to place them and to sort them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex

from earspan.languages import UNSPACED
from earspan.models.protocol import Floats
from earspan.terms.placement import likeness, place
from earspan.terms.usage import find_phrase
from earspan.terms.vectors import WordVectors, model_vectors
from earspan.text.direction import Direction

_WORD = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+", regex.VERSION1)
_RUN = regex.compile(rf"[{UNSPACED}]{{1,8}}")
_FIT_BESIDE_FILE = 0.25  # the user's vectors know words that the model does not


def find_words(
    text: str, vectors: WordVectors | None, start: int = 0
) -> Iterator[regex.Match[str]]:
    """In a script without spaces, the longest that the `vectors` know, or else single letters."""
    while word := _WORD.search(text, start):
        if vectors and (run := _RUN.match(text, word.start())):
            ends = range(run.end(), word.end(), -1)
            end = next((end for end in ends if text[word.start() : end] in vectors), word.end())
            word = _RUN.match(text, word.start(), end) or word
        yield word
        start = word.end()


def words_in(text: str, vectors: WordVectors | None) -> list[str]:
    return [word[0] for word in find_words(text, vectors)] or [text]


class DraftVectors:
    def __init__(self, words: list[str], direction: Direction, vectors: WordVectors | None) -> None:
        self._model, self._vectors = direction.model, vectors
        self._by_model = model_vectors(direction.model, words)
        self._by_file = vectors(words) if vectors else self._by_model

    def likeness(self, phrase: str, fit: Floats | None = None) -> Floats:
        words = words_in(phrase, self._vectors)
        if self._vectors and (known := self._vectors(words)).any():
            return likeness(self._by_file, known, None if fit is None else _FIT_BESIDE_FILE * fit)
        return likeness(self._by_model, model_vectors(self._model, words), fit)


class Placed(NamedTuple):
    phrase: str
    start: int  # of the draft's characters that it stands for
    end: int


def placed_phrases(
    phrases: Sequence[str], draft: str, direction: Direction, vectors: WordVectors | None
) -> list[Placed]:
    """In the order of their places in the draft. One that the draft has stays where it is, and
    one for which no room is left stands before its best place."""
    if not phrases or not (words := list(find_words(draft, vectors))):
        return [Placed(phrase, 0, 0) for phrase in phrases]
    compared = DraftVectors([word[0] for word in words], direction, vectors)
    scores = list(map(compared.likeness, phrases))
    sizes = [len(words_in(phrase, vectors)) for phrase in phrases]
    spans = [find_phrase(phrase, draft, direction.target) for phrase in phrases]
    for at, span in enumerate(spans):
        if span:
            first = min(sum(word.end() <= span[0] for word in words), len(words) - 1)
            scores[at][first] = float("inf")
            sizes[at] = max(sum(word.start() < span[1] for word in words) - first, 1)
    places, placed = place(scores, sizes, lambda *_: True), []
    for at, (phrase, span) in enumerate(zip(phrases, spans, strict=True)):
        first = places.get(at, int(scores[at].argmax()))
        start, last = words[first].start(), words[min(first + sizes[at], len(words)) - 1]
        own = span if span and np.isinf(scores[at][first]) else (start, last.end())
        placed.append(Placed(phrase, *(own if at in places else (start, start))))
    return sorted(placed, key=lambda one: (one.start, one.end))
