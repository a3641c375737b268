"""Read the raw float32 recordings that the parent has decoded."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from contenders import SAMPLE_RATE


def each_second(path: str) -> Iterator[tuple[NDArray[np.float32], float]]:
    """Yield a second of audio and the time at its end, so that no worker holds a whole talk."""
    read = 0
    with Path(path).open("rb") as file:
        while len(samples := np.fromfile(file, np.float32, SAMPLE_RATE)):
            read += len(samples)
            yield samples, read / SAMPLE_RATE
