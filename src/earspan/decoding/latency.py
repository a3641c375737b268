"""The latency of one sentence, as SimulEval 1.1.4 defines it.

`delays[t]` is the source read before output word t, `source` is the source's length in the same
unit, and `reference` is the number of words in the reference.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import fmean

Delays = Sequence[float]


def average_lagging(delays: Delays, source: float, reference: int) -> float:
    """AL (Ma et al. 2019): the mean distance behind an ideal writer, until the source ends."""
    lags = []
    for index, delay in enumerate(delays):
        lags.append(delay - index * source / reference)
        if delay >= source:
            break
    return fmean(lags)


def length_adaptive_average_lagging(delays: Delays, source: float, reference: int) -> float:
    """LAAL (Papi et al. 2022): AL, without its reward for writing too much."""
    return average_lagging(delays, source, max(len(delays), reference))


def average_proportion(delays: Delays, source: float, reference: int) -> float:
    """AP (Cho and Esipova 2016)."""
    return sum(delays) / (source * reference)


def consecutive_wait(delays: Delays, source: float, reference: int) -> float:
    """CW (Gu et al. 2017): the mean length of a run of reads."""
    return fmean([late - early for early, late in pairwise([0, *delays]) if late > early] or [0])


def differentiable_average_lagging(delays: Delays, source: float, reference: int) -> float:
    """DAL (Cherry and Foster 2019): each word takes time, so a burst is not free."""
    pace, lags = source / len(delays), [delays[0]]
    for index, delay in enumerate(delays[1:], 1):
        lags.append(max(delay - index * pace, lags[-1]))
    return fmean(lags)


METRICS: dict[str, Callable[[Delays, float, int], float]] = {
    "LAAL": length_adaptive_average_lagging,
    "AL": average_lagging,
    "DAL": differentiable_average_lagging,
    "AP": average_proportion,
    "CW": consecutive_wait,
}
