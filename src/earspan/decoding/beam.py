"""Beam search over a batch. Hypotheses compete by mean log-probability."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from operator import attrgetter

from earspan.decoding.admission import Admission
from earspan.decoding.banks import Coverage, Option, allocate
from earspan.decoding.context_window import build_context, count_dropped_tokens
from earspan.decoding.greedy import OPENING_CANDIDATES
from earspan.decoding.loops import looped_tokens
from earspan.decoding.request import Hypothesis, Request, Step
from earspan.models.protocol import MAX_CANDIDATES, Model, Predictions

MAX_BEAM = MAX_CANDIDATES // 2
_GRID_BANKS = 4  # as a rule; each has a beam of its own
_TOTAL = attrgetter("total")


@dataclass
class _Path:
    row: int  # in the step that made it
    total: float
    hypothesis: Hypothesis
    coverage: Coverage

    def options(
        self, row: int, proposed: dict[int, float], wanted: dict[int, float], end: int
    ) -> Iterator[Option]:
        if self.coverage.unmet:
            proposed.pop(end, None)
        best = next(iter(proposed), None)
        for token, score in (proposed | wanted).items():
            favoured = token == best or token in wanted
            yield Option(self.total + score, row, token, score, self.coverage, favoured)


def beam_search(
    model: Model,
    requests: Sequence[Request],
    width: int,
    phrases: Sequence[Sequence[Sequence[int]]] = (),
    *,
    grid: bool = False,
) -> list[Hypothesis]:
    """With `phrases` for each request, a hypothesis ends only once it has them, or at its limit."""
    beams = [
        _Beam(model, request, width, own, grid=grid)
        for request, own in zip_longest(requests, phrases)
    ]
    admission = Admission(model, beams, width * (_GRID_BANKS if grid else 1))
    active, top = list[_Beam](), width + 1 if phrases else 2 * width
    while active := active + admission.admit(active):
        paths = [path for beam in active for path in beam.paths]
        named = list(set[int]().union(*(path.coverage.wanted() for path in paths if phrases)))
        inputs = [tokens for beam in active for tokens in beam.unread()]
        for row, tokens in enumerate(inputs):
            if len(tokens) > 1:  # a whole context: the search starts, or its window has moved
                admission.rows.lengths[row] = 0
        found = admission.rows.step(
            inputs,
            scored=[1] * len(paths),
            top=top if active[-1].length else max(top, OPENING_CANDIDATES),
            named=named,
            attention=True,
        )
        first, columns = 0, {token: at for at, token in enumerate(named)}
        for beam in active:
            count = len(beam.paths)
            beam.advance(found, first, top if beam.length else None, columns)
            first += count
        if active := [beam for beam in active if beam.paths]:
            admission.rows.select([path.row for beam in active for path in beam.paths])
    return [beam.best for beam in beams]


class _Beam:
    """One request's paths."""

    def __init__(
        self,
        model: Model,
        request: Request,
        width: int,
        phrases: Sequence[Sequence[int]] | None,
        *,
        grid: bool,
    ) -> None:
        self.source, self.limit, self.length = request.source, request.limit_for(model), 0
        self.paths = [_Path(0, 0.0, Hypothesis(), Coverage(tuple(map(tuple, phrases or ()))))]
        self.best, self._rank = Hypothesis(), (-1, 0.0)  # by bank, then by mean score
        self._request, self._width, self._end = request, width, model.description.end_token
        self._model = model.description
        self._dropped_count = 0  # output tokens before those that the decoder has read
        self._banked, self._grid = phrases is not None, grid

    def unread(self) -> list[list[int]]:
        prompt, prefix = self._request.prompt, self._request.prefix
        dropped_count = count_dropped_tokens(self._model, len(prompt) + len(prefix) + self.length)
        if self.length and dropped_count == self._dropped_count:
            return [path.hypothesis.tokens[-1:] for path in self.paths]
        self._dropped_count = dropped_count
        outputs = ([*prefix, *path.hypothesis.tokens] for path in self.paths)
        return [build_context(self._model, prompt, output) for output in outputs]

    def advance(
        self, found: Predictions, first: int, top: int | None, named: dict[int, int]
    ) -> None:
        """Its paths' rows start at `first`. `named` has each named token's column."""
        assert found.attention is not None
        self.length += 1
        request, old, self.paths = self._request, self.paths, []
        full = len(request.prefix) + self.length > self.limit
        for total, row, token, score, coverage, _ in self._options(old, found, first, top, named):
            hypothesis, lead = (
                old[row - first].hypothesis,
                Step.lead_of(score, found.scores[row, :2].tolist()),
            )
            step = Step(score, lead, found.attention[row], found.states[row])
            if token == self._end or full:
                if (rank := (coverage.bank, total / self.length)) > self._rank:
                    self.best, self._rank = hypothesis + Hypothesis(end=step), rank
            elif not looped_tokens([*request.prefix, *hypothesis.tokens, token], request):
                longer = hypothesis + Hypothesis([token], [step])
                self.paths.append(_Path(row, total, longer, coverage.after(token)))
                if len(self.paths) == self._width and not self._grid:
                    break
        # Once one has ended, paths that still owe phrases would only pad the sentence.
        if all((one.coverage.bank, one.total / self.length) <= self._rank for one in self.paths):
            self.paths = []

    def _options(
        self,
        paths: list[_Path],
        found: Predictions,
        first: int,
        top: int | None,
        named: dict[int, int],
    ) -> Iterator[Option]:
        """In the order in which they get a place."""
        options: list[Iterator[Option]] = []
        for row, path in enumerate(paths, first):
            tokens, scores = found.tokens[row, :top].tolist(), found.scores[row, :top].tolist()
            proposed, wanted = dict(zip(tokens, scores, strict=True)), {}
            if self.length == 1 and (opening := self._request.opening):
                proposed = dict(opening.choices(tokens, scores, self._end))
            if found.named is not None:
                wanted = {
                    one: float(found.named[row, named[one]]) for one in path.coverage.wanted()
                }
            options.append(path.options(row, proposed, wanted, self._end))
        if self._banked:
            return allocate(
                sorted(chain(*options), key=_TOTAL, reverse=True), self._width, grid=self._grid
            )
        # Each path's come best first, and few of them are ever reached.
        return iter(heapq.merge(*options, key=_TOTAL, reverse=True))
