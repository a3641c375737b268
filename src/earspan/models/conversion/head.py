"""The output layer: a cheap estimate picks candidates, which are then scored exactly."""

from dataclasses import dataclass

import numpy as np

from earspan.models.audio import MASKED
from earspan.models.conversion.packing import Arrays, packed, widened
from earspan.models.description import Precision
from earspan.models.kernels.records import LANES
from earspan.models.protocol import MAX_CANDIDATES, Floats

_DOUBT = 5.0  # how much of a token's typical estimation error counts in its favour
_MAX_MISS_RATE = 0.005
_HELD_OUT = 512


@dataclass(frozen=True)
class Sketch:
    """logits ~ (state - centre) @ down.T @ up.T + offset."""

    centre: Floats
    down: Floats
    up: Floats
    offset: Floats


def fit_sketch(embedding: Floats, bias: Floats, states: Floats) -> Sketch | None:
    """The lowest rank that keeps the best token among the candidates; None if none does.

    The factors minimise the logits' error over sample `states`, not the weights' error: decoder
    states vary in few directions, and a plain SVD misses the best token a third of the time.
    """
    held_out, states = states[:_HELD_OUT], states[_HELD_OUT:]
    centre = states.mean(axis=0)
    covariance = np.cov(states.T)
    shrunk = 0.9 * covariance + np.diag(0.1 * covariance.diagonal() + 1e-12)
    root = np.linalg.cholesky(shrunk).astype(np.float32)
    mean = embedding.mean(axis=0)  # shifts all logits alike, so it needs no rank
    whitened = embedding @ root
    whitened -= mean @ root
    directions = np.linalg.eigh(whitened.T @ whitened)[1][:, ::-1]
    energy = np.einsum("tw,tw->t", whitened, whitened)
    best = np.array([(embedding @ state + bias).argmax() for state in held_out])
    for rank in (len(centre) // 4, len(centre) // 2):
        up = whitened @ directions[:, :rank]
        error = np.sqrt(np.maximum(energy - np.einsum("tr,tr->t", up, up), 0))
        down = np.linalg.solve(root.T, directions[:, :rank]).T
        offset = embedding @ centre + _DOUBT * error
        estimates = (held_out - centre) @ down.T @ up.T + (offset + bias)
        places = (estimates > np.take_along_axis(estimates, best[:, None], axis=1)).sum(axis=1)
        if (places >= MAX_CANDIDATES).mean() <= _MAX_MISS_RATE:
            return Sketch(centre, down, up, offset)
    return None


def banning(bias: Floats, tokens: list[int]) -> Floats:
    banned = bias.copy()
    banned[tokens] = MASKED
    return banned


def pack_head(
    name: str, embedding: Floats, bias: Floats, precision: Precision, sketch: Sketch | None = None
) -> Arrays:
    arrays: Arrays = {f"{name}.bias": bias}
    if sketch:
        shift = -sketch.down @ sketch.centre
        arrays |= packed(f"{name}.reducer", sketch.down, shift, "float32")
        embedding, bias = sketch.up, sketch.offset + bias
    nothing = widened(bias, LANES, filler=-np.inf)  # no padding is ever a candidate
    return arrays | packed(f"{name}.estimator", embedding, nothing, precision)
