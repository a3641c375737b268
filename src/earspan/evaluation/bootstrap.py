"""The paired bootstrap (Koehn 2004): both systems are scored on the same resampled sentences."""

from dataclasses import dataclass

import numpy as np

from earspan.evaluation.measures import Measure

RESAMPLES = 1000
SEED = 12345


@dataclass(frozen=True)
class Difference:
    value: float
    low: float  # of the 95% interval
    high: float
    p: float  # two-sided


def difference(system: Measure, baseline: Measure) -> Difference:
    random, size = np.random.default_rng(SEED), len(system.statistics)
    differences = np.empty(RESAMPLES)
    for index in range(RESAMPLES):
        counts = np.bincount(random.integers(size, size=size), minlength=size).astype(float)
        ours, theirs = (one.score(counts @ one.statistics) for one in (system, baseline))
        differences[index] = ours - theirs
    low, high = np.percentile(differences, [2.5, 97.5])
    against = min((differences <= 0).sum(), (differences >= 0).sum())
    p = min(2 * (against + 1) / (RESAMPLES + 1), 1)
    return Difference(system.value - baseline.value, float(low), float(high), float(p))
