"""What a search is asked for, and what it returns."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from earspan.models.protocol import Floats, Model, ModelInput, Written


class Drafter(Protocol):
    def propose(self, source: ModelInput, prefix: Sequence[int]) -> Sequence[int]:
        """Tokens likely to follow `prefix`. They change the time a search takes, not its result."""


@dataclass(frozen=True)
class Opening:
    """Restricts the first token after the prefix."""

    allows: Callable[[int], bool]
    fallback: int  # taken if the model proposes nothing allowed
    may_end: bool = True

    def choices(
        self, tokens: list[int], scores: list[float], end: int
    ) -> Iterator[tuple[int, float]]:
        """The allowed candidates with their scores, best first; the fallback if there is none."""
        pairs = zip(tokens, scores, strict=True)
        allowed = (pair for pair in pairs if self.takes(pair[0], end))
        yield next(allowed, (self.fallback, scores[-1]))
        yield from allowed

    def takes(self, token: int, end: int) -> bool:
        return self.may_end if token == end else self.allows(token)

    def both(self, other: Opening) -> Opening:
        return Opening(
            lambda token: self.allows(token) and other.allows(token),
            self.fallback,
            self.may_end and other.may_end,
        )


@dataclass(frozen=True)
class Bias:
    """Arivazhagan et al. 2020: p' = (1 - weight) p + weight for the next token of an earlier
    output, for as long as the search has followed that output."""

    output: Sequence[int]
    weight: float

    def choice(
        self, written: list[int], tokens: list[int], scores: list[float]
    ) -> tuple[int, float] | None:
        """The earlier token and its score, if it wins. Off the list, its p counts as 0."""
        if len(written) >= len(self.output) or written != list(self.output[: len(written)]):
            return None
        token = self.output[len(written)]
        score = scores[tokens.index(token)] if token in tokens else -math.inf
        wins = (1 - self.weight) * (math.exp(scores[0]) - math.exp(score)) < self.weight
        return (token, max(score, scores[-1])) if wins else None


@dataclass(frozen=True)
class Request:
    source: ModelInput
    prompt: Sequence[int]  # starts the decoder, and is no part of the output
    limit: int  # output tokens, counting the prefix
    prefix: Sequence[int] = ()  # output that is already settled
    opening: Opening | None = None
    drafter: Drafter | None = None
    repeats: int = 2  # copies of a phrase in a row that are not yet a loop
    bias: Bias | None = None  # for greedy search
    # Ends a greedy search early: it gets the output with the next token, which is then left out.
    enough: Callable[[Sequence[int]], bool] | None = None

    def limit_for(self, model: Model) -> int:
        """The limit, or as much of it as the model's decoder can hold."""
        return min(self.limit, model.description.max_tokens - len(self.prompt))


class Step(NamedTuple):
    """What the model showed as it chose a token."""

    score: float  # log-probability
    lead: float  # over the best other token; below 0 where a rule overrode the model
    attention: Floats  # over the source
    state: Floats  # the input of the output layer

    @staticmethod
    def lead_of(score: float, scores: Sequence[float]) -> float:
        return score - scores[score == scores[0]]


@dataclass
class Hypothesis:
    """The tokens after the prefix, without the end token."""

    tokens: list[int] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)  # one a token
    end: Step | None = None  # the step after the last token, once the search is over

    @classmethod
    def of(cls, written: Written) -> Hypothesis:
        _, scores, _, attention, states = written.predictions
        assert attention is not None
        best, leads = scores[:, 0].tolist(), (scores[:, 0] - scores[:, 1]).tolist()
        *steps, end = map(Step, best, leads, attention, states, strict=True)
        return cls(written.tokens, steps, end)

    def append(self, token: int, step: Step) -> None:
        self.tokens.append(token)
        self.steps.append(step)

    def first(self, count: int) -> Hypothesis:
        return Hypothesis(self.tokens[:count], self.steps[:count], self.step_at(count))

    def after(self, count: int) -> Hypothesis:
        return Hypothesis(self.tokens[count:], self.steps[count:], self.end)

    def step_at(self, index: int) -> Step | None:
        return self.steps[index] if index < len(self.steps) else self.end

    def __add__(self, other: Hypothesis) -> Hypothesis:
        return Hypothesis(self.tokens + other.tokens, self.steps + other.steps, other.end)
