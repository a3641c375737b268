"""Finds output that has begun to repeat itself."""

from collections.abc import Sequence

from earspan.decoding.request import Request

_MAX_PERIOD = 48


def looped_tokens(output: Sequence[int], request: Request) -> int:
    """How many of the last tokens are surplus copies of a phrase; 0 if there is no loop.

    A source that repeats itself lets the output do so too.
    """
    period, copies = _repetition(output, len(output))
    if copies <= request.repeats:
        return 0
    source = request.source
    if isinstance(source, Sequence):
        in_source = max(_repetition(source, end)[1] for end in range(1, len(source) + 1))
        if copies <= in_source + 1:
            return 0
    return period * (copies - 1)


def _repetition(tokens: Sequence[int], end: int) -> tuple[int, int]:
    """The length of the phrase with the most copies in a row just before `end`, and how many."""
    best = (1, 1)
    last = tokens[end - 1]
    for period in range(1, min(end // 2, _MAX_PERIOD) + 1):
        if tokens[end - 1 - period] == last:
            run = 1
            while run + period < end and tokens[end - 1 - run] == tokens[end - 1 - run - period]:
                run += 1
            if run // period + 1 > best[1]:
                best = (period, run // period + 1)
    return best
