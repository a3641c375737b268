"""Embedding tables: mapped from disk once, for the encoder, the decoder and the output layer."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earspan.models.description import Precision
from earspan.models.kernels.records import rounded
from earspan.models.protocol import Floats, Integers


class Table:
    """Its `values` are widened for the kernels."""

    def __init__(self, folder: Path, name: str, width: int) -> None:
        self._width = width
        self.values: NDArray[Any] = np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
        self.scales: Floats = np.load(folder / f"{name}.scales.npy")  # [tokens, 1]

    def __getitem__(self, tokens: Integers) -> Floats:
        vectors: Floats = self.values[tokens, : self._width] * self.scales[tokens]
        return vectors

    @staticmethod
    def save(folder: Path, name: str, vectors: Floats, precision: Precision) -> None:
        scales = np.ones((len(vectors), 1), np.float32)
        values: NDArray[Any] = vectors
        if precision == "int8":
            scales[:] = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12) / 127
            values = np.rint(vectors / scales).astype(np.int8)
        room = rounded(values.shape[1]) - values.shape[1]
        np.save(folder / f"{name}.npy", np.ascontiguousarray(np.pad(values, ((0, 0), (0, room)))))
        np.save(folder / f"{name}.scales.npy", scales)
