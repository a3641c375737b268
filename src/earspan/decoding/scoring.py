"""Scores given continuations."""

from collections.abc import Sequence

from earspan.decoding.request import Hypothesis, Request, Step
from earspan.models.protocol import Model


def log_probabilities(
    model: Model, request: Request, continuations: Sequence[Sequence[int]], scored: int = 0
) -> list[float]:
    """Of each continuation after the request's prefix, or of its last `scored` tokens."""
    rows = model.encode([request.source])
    *before, last = [*request.prompt, *request.prefix]
    if before:
        rows.step([before], scored=[1])
    rows.select([0] * len(continuations))
    named = sorted({token for tokens in continuations for token in tokens})
    wanted = [tokens[-scored:] for tokens in continuations]
    scores = rows.step(
        [[last, *tokens[:-1]] for tokens in continuations],
        scored=list(map(len, wanted)),
        named=named,
    ).named
    assert scores is not None
    positions = iter(scores.tolist())
    return [sum(next(positions)[named.index(token)] for token in tokens) for tokens in wanted]


def followed(model: Model, request: Request, tokens: Sequence[int]) -> Hypothesis:
    """What the model shows as it is led through this whole output."""
    named = [*tokens, model.description.end_token]
    rows = model.encode([request.source])
    found = rows.step(
        [[*request.prompt, *tokens]], scored=[len(named)], named=named, attention=True
    )
    assert found.named is not None and found.attention is not None
    scores = found.named.diagonal()
    leads = (scores - found.scores[:, 0]).tolist()
    *steps, end = map(Step, scores.tolist(), leads, found.attention, found.states, strict=True)
    return Hypothesis(list(tokens), steps, end)


def replacement_gains(
    model: Model,
    request: Request,
    tokens: Sequence[int],
    changes: Sequence[tuple[int, int, list[int]]],
) -> list[float]:
    """The log-probability that each change gains: `tokens[start:end]` against other tokens."""
    rows, before = model.encode([request.source]), [*request.prompt, *request.prefix]
    whole = [*before, *tokens]

    def scores(read: int, wanted: Sequence[int]) -> list[float]:
        inputs = [*whole[rows.lengths[0] : read], *wanted[:-1]]
        named = rows.step([inputs], scored=[len(wanted)], named=wanted).named
        assert named is not None
        return list(named.diagonal().tolist())

    old, gains = scores(len(before), tokens), [0.0] * len(changes)
    # From right to left, so that what the row has read before a change is still the old output.
    for at, (start, end, new) in sorted(enumerate(changes), key=lambda pair: -pair[1][0]):
        rows.lengths[0] = len(before) + start - 1
        gains[at] = sum(scores(len(before) + start, new)) - sum(old[start:end])
    return gains
