"""Greedy search over a batch, with a forced prefix and verification of drafts."""

from collections.abc import Sequence

from earspan.decoding.admission import Admission
from earspan.decoding.context_window import build_context, count_dropped_tokens
from earspan.decoding.loops import looped_tokens
from earspan.decoding.request import Hypothesis, Opening, Request, Step
from earspan.models.protocol import Floats, Model

OPENING_CANDIDATES = 32
_MAX_LOOPS = 2  # escapes tried before the output is ended instead


def greedy_search(model: Model, requests: Sequence[Request]) -> list[Hypothesis]:
    searches = [GreedySearch(model, request) for request in requests]
    run_searches(model, searches)
    return [search.hypothesis for search in searches]


def run_searches(model: Model, searches: Sequence[GreedySearch]) -> None:
    admission, active = Admission(model, searches), list[GreedySearch]()
    while active := active + admission.admit(active):
        rows = admission.rows
        # In a batch, a drafted token costs as much as one that is sure to be needed.
        drafts = [active[0].draft()] if len(active) == 1 else [()] * len(active)
        predictions = rows.step(
            [[*search.unread(), *draft] for search, draft in zip(active, drafts, strict=True)],
            scored=[len(draft) + 1 for draft in drafts],
            top=OPENING_CANDIDATES if any(search.steered for search in active) else 2,
            attention=True,
        )
        assert predictions.attention is not None
        tokens, scores = predictions.tokens.tolist(), predictions.scores.tolist()
        for row, (search, draft) in enumerate(zip(active, drafts, strict=True)):
            for at, drafted in enumerate([*draft, None], row):
                shown = predictions.attention[at], predictions.states[at]
                taken = search.take(tokens[at], scores[at], *shown)
                if taken is None or taken != drafted or search.has_window_moved():
                    break
            rows.lengths[row] = search.resume()
        going = [row for row, search in enumerate(active) if not search.done]
        if 0 < len(going) < len(active):
            rows.select(going)
        active = [active[row] for row in going]


class GreedySearch:
    """One row's state."""

    def __init__(self, model: Model, request: Request) -> None:
        self.source = request.source
        self._model = model
        self._end = model.description.end_token
        self._read = 0
        self._dropped_count = 0  # output tokens before those that the decoder has read
        self._restart(request)

    def _restart(self, request: Request) -> None:
        self.hypothesis = Hypothesis()
        self.opening = request.opening
        self.done = False
        self._request = request
        self.limit = request.limit_for(self._model)
        self._output = list(request.prefix)
        self._loops = 0

    def _finish(self) -> None:
        self.done = True

    @property
    def steered(self) -> bool:
        return bool(self.opening or self._request.bias)

    def unread(self) -> list[int]:
        if self._read:
            return [*self._request.prompt, *self._output][self._dropped_count + self._read :]
        self._dropped_count = self._count_dropped_tokens()
        return build_context(self._model.description, self._request.prompt, self._output)

    def _count_dropped_tokens(self) -> int:
        token_count = len(self._request.prompt) + len(self._output)
        return count_dropped_tokens(self._model.description, token_count)

    def has_window_moved(self) -> bool:
        return self._count_dropped_tokens() != self._dropped_count

    def resume(self) -> int:
        """How much of the decoder's state is still right: all but the last token."""
        self._read = len(self._request.prompt) + len(self._output) - self._dropped_count - 1
        if self.has_window_moved():
            self._read = 0
        return self._read

    def draft(self) -> Sequence[int]:
        if not self._request.drafter:
            return ()
        room = max(self.limit - len(self._output) - 1, 0)
        return self._request.drafter.propose(self._request.source, self._output)[:room]

    def take(
        self, candidates: list[int], scores: list[float], attention: Floats, state: Floats
    ) -> int | None:
        """Appends the best allowed candidate and returns it; None if the step must stop here."""
        token, score = candidates[0], scores[0]
        if self.opening:
            token, score = next(self.opening.choices(candidates, scores, self._end))
        bias = None if self._loops else self._request.bias
        if bias and (earlier := bias.choice(self._output, candidates, scores)):
            token, score = earlier
        self.opening = None
        step = Step(score, Step.lead_of(score, scores), attention, state)
        enough = self._request.enough and self._request.enough([*self._output, token])
        if token == self._end or enough or len(self._output) >= self.limit:
            self.hypothesis.end = step
            self._finish()
            return None
        self._output.append(token)
        self.hypothesis.append(token, step)
        if surplus := looped_tokens(self._output, self._request):
            self._escape_loop(surplus)
            return None
        return token

    def _escape_loop(self, surplus: int) -> None:
        """Goes back to the first copy and takes another way, so that the rest is not lost."""
        keep = max(len(self.hypothesis.tokens) - surplus, 0)
        looping = self.hypothesis.tokens[keep]
        self.hypothesis = self.hypothesis.first(keep)
        del self._output[len(self._request.prefix) + keep :]
        first = None if keep else self._request.opening
        self.opening = Opening(
            lambda token: token != looping and (not first or first.allows(token)), self._end
        )
        self._loops += 1
        if self._loops > _MAX_LOOPS:
            self._finish()
