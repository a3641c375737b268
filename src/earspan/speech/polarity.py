"""Keeps stereo audio with one inverted channel from cancelling out in the mono downmix."""

from collections.abc import Iterable, Iterator
from math import exp
from typing import Any

import av
import numpy as np

_WINDOW_SECONDS = 1.0  # time constant of the running energies
# The channels are inverted if their sum has less than this share of their difference's energy.
_MAX_ENERGY_RATIO = 0.1
_UNSIGNED_ZERO = 128
_SAMPLE_FORMATS = ("u8", "s16", "s32", "flt", "dbl")  # those that PyAV converts to arrays


def correct_polarity(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """While the channels are inverted, the left one replaces the right. Other frames pass as is."""
    sum_energy = difference_energy = 0.0
    for frame in frames:
        if frame.layout.nb_channels != 2 or frame.format.packed.name not in _SAMPLE_FORMATS:
            yield frame
            continue
        samples = frame.to_ndarray()
        channels = samples if frame.format.is_planar else samples.reshape(-1, 2).T
        left, right = channels.astype(np.float64) - _UNSIGNED_ZERO * (samples.dtype == np.uint8)
        decay = exp(-frame.samples / frame.sample_rate / _WINDOW_SECONDS)
        sum_energy = decay * sum_energy + float(np.square(left + right).sum())
        difference_energy = decay * difference_energy + float(np.square(left - right).sum())
        if not sum_energy < _MAX_ENERGY_RATIO * difference_energy:
            yield frame
            continue
        mono = channels[:1]
        doubled: Any = np.repeat(mono, 2, axis=0 if frame.format.is_planar else 1)
        corrected = av.AudioFrame.from_ndarray(doubled, frame.format.name, frame.layout.name)
        corrected.sample_rate, corrected.pts = frame.sample_rate, frame.pts
        if frame.time_base:
            corrected.time_base = frame.time_base
        yield corrected
