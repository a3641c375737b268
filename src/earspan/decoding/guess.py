"""One guess at how the output goes on, as words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Protocol

from earspan.decoding.constraint import Constraint
from earspan.decoding.recall import Recall
from earspan.decoding.request import Hypothesis, Request
from earspan.decoding.words import Word, spell, word_ends
from earspan.languages import Language
from earspan.models.protocol import Floats, Tokenizer


class Miss(Protocol):
    @property
    def at(self) -> int:
        """The number of tokens before it."""

    def revise(self) -> SourcePrefix: ...


class SourcePrefix(Protocol):
    """The source so far. Positions are in its own unit: words or seconds."""

    @property
    def request(self) -> Request: ...

    @property
    def read(self) -> float: ...

    @property
    def words(self) -> Sequence[str]:
        """Those that are read, then any tentative ones. Speech has none."""

    @property
    def reach(self) -> int:
        """Output words worth guessing, if the model would go on past the source; otherwise 0."""

    @property
    def copyable(self) -> Sequence[int]:
        """Output tokens that would spell the source itself."""

    def constraint(self, committed: Sequence[Word]) -> Constraint | None:
        """For one search that goes on from these words."""

    def misses(self, committed: Sequence[Word], hypothesis: Hypothesis) -> Sequence[Miss]:
        """What `hypothesis` gets wrong and a revised source would mend, the leftmost first."""

    def locate(self, attention: Floats) -> tuple[float, float]:
        """The start and end of the source that a token attends to."""

    def pool(self, attention: Floats) -> Floats:
        """A token's attention as policies see it."""


@dataclass(frozen=True)
class Guess:
    words: list[Word]
    closing: list[Word]  # the punctuation after them, if any
    hypothesis: Hypothesis


def search(model: Recall, request: Request, beam: int, lookahead: int | None) -> Hypothesis:
    """With a `lookahead`, the beam chooses only that many tokens."""
    if beam == 1:
        return model.greedy(request)
    if lookahead is None:
        return model.beam(request, beam)
    limit = min(request.limit, len(request.prefix) + lookahead)
    start = model.beam(replace(request, limit=limit), beam)
    if len(start.tokens) < lookahead:
        return start
    prefix = [*request.prefix, *start.tokens]
    return start + model.greedy(replace(request, prefix=prefix, opening=None))


def as_guess(
    tokenizer: Tokenizer,
    language: Language,
    source: SourcePrefix,
    prefix: Sequence[int],
    hypothesis: Hypothesis,
    lag: float = 0,
) -> Guess:
    if not hypothesis.tokens:
        return Guess([], [], hypothesis)
    texts = spell(tokenizer, [*prefix, *hypothesis.tokens])[len(prefix) :]
    ends = word_ends(tokenizer, hypothesis.tokens, language)
    steps = [
        step._replace(attention=source.pool(step.attention))
        for step in [*hypothesis.steps, hypothesis.end or hypothesis.steps[-1]]
    ]

    def word(start: int, end: int) -> Word:
        # Punctuation and bare spaces attend to nothing in particular.
        lettered = [at for at in range(start, end) if texts[at][-1:].isalnum()]
        rows = (hypothesis.steps[at].attention for at in lettered or range(start, end))
        starts, stops = zip(*map(source.locate, rows), strict=True)
        return Word(
            "".join(texts[start:end]),
            tuple(hypothesis.tokens[start:end]),
            math.exp(min(step.score for step in steps[start:end])),
            (min(starts), max(stops)),
            read=source.read,
            lag=lag,
            steps=tuple(steps[start : end + 1]),
        )

    words = [word(start, end) for start, end in pairwise([0, *ends, len(texts)]) if start < end]
    return Guess(words[: len(ends)], words[len(ends) :], hypothesis)
