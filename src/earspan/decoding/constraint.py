"""Makes hypotheses obey constraints: decode freely, then change only what went wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Protocol

from earspan.decoding.drafters import LookupDrafter
from earspan.decoding.greedy import GreedySearch, run_searches
from earspan.decoding.request import Hypothesis, Opening, Request, Step
from earspan.decoding.words import Word
from earspan.models.protocol import Floats, Model

_DERAILED = 0.1  # a new path that has less of the old one than this has lost the sentence
_SHORT_REST = 2  # tokens; the phrase may well have replaced so few
_SHORT_PIECE = 3  # bytes
_REJOIN_REACH = 12  # tokens by which the new path may be longer or shorter


@dataclass(frozen=True)
class Correction:
    keep: int  # tokens of the hypothesis that stay
    forced: Sequence[Sequence[int]]  # one of these follows: the model chooses, or else the first
    opening: Opening  # for the token after that
    attention: Floats | None = None  # what the forced tokens are said to attend to
    # If given, the tokens that are replaced. Once the output is back on the old path after them,
    # the rest of that is taken over.
    rejoin: int | None = None


@dataclass(frozen=True)
class OldPath:
    """The end of an earlier output, which is taken over once the search is back on it."""

    rest: Hypothesis
    start: int = 0  # tokens that came before it
    run: int = 2  # the same tokens in a row that show the search to be back
    may_rejoin: Callable[[Sequence[int]], bool] = lambda output: True

    def after_meeting(self, output: list[int]) -> Hypothesis | None:
        old, last = self.rest.tokens, output[-self.run :]
        ends = [end for end in range(self.run, len(old) + 1) if old[end - self.run : end] == last]
        near = len(ends) == 1 and abs(self.start + ends[0] - len(output)) < _REJOIN_REACH
        return self.rest.after(ends[0]) if near and self.may_rejoin(output) else None


class Constraint(Protocol):
    """It serves one search, and must run out of corrections."""

    def correct(self, settled: Hypothesis, hypothesis: Hypothesis) -> Correction | None:
        """The leftmost change that `hypothesis` needs, if any. It follows the request's prefix
        and `settled`, which is the output up to the end of the last correction."""

    def committable(self, guess: Sequence[Word], wanted: int) -> int:
        """How many of the first `wanted` words may be committed while the source goes on."""


def enforce(
    model: Model,
    requests: Sequence[Request],
    constraints: Sequence[Constraint | None],
    found: Sequence[Hypothesis | None] = (),
    old_paths: Sequence[OldPath | None] = (),
) -> list[Hypothesis]:
    """Greedy search under the constraints, which starts from what was `found`, if anything.

    A row that is corrected stays in its batch, and keeps its encoding and the decoder's state.
    """
    searches = [_Corrected(model, *pair) for pair in zip(requests, constraints, strict=True)]
    for search, hypothesis in zip(searches, found, strict=False):
        if hypothesis:
            search.start_from(hypothesis)
    for search, path in zip(searches, old_paths, strict=False):
        search.old_path = search.old_path or path
    run_searches(model, [search for search in searches if not search.done])
    return [search.settled + search.hypothesis for search in searches]


class _Corrected(GreedySearch):
    """Each correction settles the output up to it, so the search only moves forward."""

    def __init__(self, model: Model, request: Request, constraint: Constraint | None) -> None:
        super().__init__(model, request)
        self.settled = Hypothesis()
        self._constraint = constraint
        self._forced: list[Sequence[int]] = []  # what is left of the choices
        self._attention: Floats | None = None
        self.old_path: OldPath | None = None
        self._behind: list[int] = []

    def start_from(self, hypothesis: Hypothesis) -> None:
        self.hypothesis = hypothesis
        self._output += hypothesis.tokens
        self._finish()

    def _finish(self) -> None:
        old = self.old_path
        if old and not old.start and self._has_lost(old.rest.tokens[:-1]):  # but for the full stop
            self._take_over(Hypothesis(), old.rest)  # rather the phrase before it than a loss
        else:
            self._check()

    def _has_lost(self, old: list[int]) -> bool:
        """Short tokens, such as "ist", turn up in any sentence, and count only if all are short."""
        piece, new = self._model.tokenizer.piece, set(self.hypothesis.tokens)
        telling = [one for one in old if len(piece(one).strip()) > _SHORT_PIECE] or old
        return len(old) > _SHORT_REST and fmean(one in new for one in telling) < _DERAILED

    def _take_over(self, new: Hypothesis, rest: Hypothesis) -> None:
        read = len(self._request.prefix) + len(new.tokens)
        self.hypothesis = new + rest
        self._check()
        self._fall_behind(read)

    def _check(self) -> None:
        self.done = True
        correction = self._constraint and self._constraint.correct(self.settled, self.hypothesis)
        if not correction:
            return
        request, old, keep = self._request, self.hypothesis, correction.keep
        prefix = [*request.prefix, *old.tokens[:keep]]
        longest = max(map(len, correction.forced), default=0)
        if len(request.prompt) + len(prefix) + longest >= self._model.description.max_tokens:
            return
        opening = correction.opening
        if not keep and not longest and request.opening:
            opening = opening.both(request.opening)
        replaced = correction.rejoin
        self.old_path = None if replaced is None else OldPath(old.after(keep + replaced))
        self.settled += old.first(keep)
        self._forced, self._attention = list(correction.forced), correction.attention
        self._restart(
            replace(
                request,
                prefix=prefix,
                limit=max(request.limit, len(prefix)) + longest,
                opening=opening,
                drafter=LookupDrafter(old.tokens[keep:]),
                bias=None,
            )
        )

    def draft(self) -> Sequence[int]:
        if self._behind or any(self._forced):
            return [*self._behind, *(self._forced[0] if self._forced else ())]
        return super().draft()

    def take(
        self, candidates: list[int], scores: list[float], attention: Floats, state: Floats
    ) -> int | None:
        if self._behind:
            self._output.append(self._behind.pop(0))
            return self._output[-1]
        token = self._forced_choice(candidates) if any(self._forced) else None
        if token is None:
            self._forced = []
            token = super().take(candidates, scores, attention, state)
            return None if token is None or self._rejoin() else token
        self._forced = [choice[1:] for choice in self._forced if token in choice[:1]]
        shown = attention if self._attention is None else self._attention
        self.settled.append(token, Step(0.0, 0.0, shown, state))
        self._output.append(token)
        self._request = replace(self._request, prefix=list(self._output))
        return token

    def _rejoin(self) -> bool:
        rest = self.old_path and self.old_path.after_meeting(self.hypothesis.tokens)
        if rest:
            self._take_over(self.hypothesis, rest)
        return bool(rest)

    def _fall_behind(self, read: int) -> None:
        """The decoder has had only this much of the output, and reads the rest a token a step."""
        self._output, self._behind = self._output[:read], self._output[read:]

    def _forced_choice(self, candidates: list[int]) -> int | None:
        """None if a choice is complete, and the model would rather leave it at that."""
        following = {choice[0] for choice in self._forced if choice}
        complete, opening = not all(self._forced), self.opening
        for token in candidates:
            if token in following:
                return token
            if complete and opening and opening.takes(token, self._end):
                return None
        return self._forced[0][0] if self._forced[0] else None
