"""Rows of different lengths in one array."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from earspan.models.protocol import Integers


def padded(rows: Sequence[Sequence[int]]) -> Integers:
    width = max(map(len, rows))
    return np.array([[*row, *[0] * (width - len(row))] for row in rows], np.int64)


def unpadded(lengths: Sequence[int] | Integers) -> NDArray[np.bool_]:
    """[rows, the greatest length]: the places of padded rows that hold something."""
    return np.arange(max(lengths)) < np.asarray(lengths)[:, None]
