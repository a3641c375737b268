"""Keeps a model's work on recent sources, so that no search repeats it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from earspan.decoding.beam import beam_search
from earspan.decoding.greedy import greedy_search
from earspan.decoding.request import Hypothesis, Request
from earspan.models.protocol import Floats, Growing, Model, ModelInput, Revised, Rows


@dataclass
class _Work:
    source: object  # held, so that the identity of its samples is not given to others
    rows: Rows | None = None
    paths: list[tuple[list[int], Hypothesis]] = field(default_factory=list)  # greedy, by prefix
    beams: dict[Hashable, Hypothesis] = field(default_factory=dict)


class Recall:
    """A `Model` for one thread. The rows that `encode` returns are valid until its next call."""

    def __init__(self, model: Model, sources: int = 1) -> None:
        self.description, self.tokenizer = model.description, model.tokenizer
        self.policy_weights = model.policy_weights
        self.members = {k: Recall(member, sources) for k, member in model.members.items()}
        self._model = model
        self._revised = Revised([])
        self._capacity = sources
        self._work: dict[Hashable, _Work] = {}

    def _work_on(self, source: ModelInput) -> _Work:
        content = source.samples if isinstance(source, Growing) else source
        key = tuple(content) if isinstance(content, Sequence) else id(content)
        self._work[key] = work = self._work.pop(key, None) or _Work(content)
        if len(self._work) > self._capacity:
            del self._work[next(iter(self._work))]
        return work

    def encode(self, sources: Sequence[ModelInput]) -> Rows:
        (source,) = sources
        work = self._work_on(source)
        if work.rows is None:
            if self.description.causal and isinstance(source, Sequence):
                self._revised.tokens, source = source, self._revised
            work.rows = self._model.encode([source])
        work.rows.select([0])
        work.rows.lengths[0] = 0
        return work.rows

    def embed(self, tokens: Sequence[int]) -> Floats:
        return self._model.embed(tokens)

    def greedy(self, request: Request) -> Hypothesis:
        """From any point of an earlier result, greedy search would only find its rest again."""
        if request.bias:
            return greedy_search(self, [request])[0]
        work, prefix = self._work_on(request.source), [*request.prompt, *request.prefix]
        end = self.description.end_token
        for start, path in work.paths:
            skipped = len(prefix) - len(start)
            if skipped >= 0 and start + path.tokens[:skipped] == prefix:
                rest = path.after(skipped)
                unsteered = all(step and step.lead > 0 for step in [*rest.steps, rest.end])
                opens = not request.opening or request.opening.takes([*rest.tokens, end][0], end)
                if unsteered and opens and (rest.tokens or not request.enough):
                    return rest
        (path,) = greedy_search(self, [request])
        work.paths.append((prefix, path))
        return path

    def beam(self, request: Request, width: int) -> Hypothesis:
        work = self._work_on(request.source)
        key = (tuple(request.prefix), request.limit, width)
        if key not in work.beams:
            (work.beams[key],) = beam_search(self, [request], width)
        return work.beams[key]
