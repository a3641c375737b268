"""A converted model's arrays, where the kernels can reach them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from earspan.models.cores import Helpers
from earspan.models.description import WEIGHTS_FILE, Description
from earspan.models.kernels.native import address, aligned, load_kernels, scratch
from earspan.models.kernels.records import (
    ACTIVATIONS,
    CHUNK,
    DENSE,
    FLOAT,
    LANES,
    SPARSE,
    Matrix,
    Norm,
    Product,
    rounded,
)
from earspan.models.protocol import Floats
from earspan.models.tables import Table


class Parts:
    def __init__(self, folder: Path, threads: int) -> None:
        self.description = model = Description.load(folder)
        self.arrays = _read(folder / WEIGHTS_FILE)
        tables = {name: Table(folder, name, model.width) for name in set(model.tables.values())}
        self.tables = {use: tables[name] for use, name in model.tables.items()}
        self.kernels, self.helpers = load_kernels(), Helpers(threads)
        self._kept: list[NDArray[Any]] = []
        names = [name.removesuffix(".values") for name in self.arrays if name.endswith(".values")]
        self.matrices = {name: self._matrix(name) for name in names}
        self._addresses = {name: self.keep(one) for name, one in self.matrices.items()}

    def keep(self, values: Sequence[Any], dtype: type = np.int64) -> int:
        """The address of a copy that lives as long as the model."""
        self._kept.append(np.array(values, dtype))
        return address(self._kept[-1])

    def find(self, name: str) -> int:
        """The address of a matrix or an array; 0 if the model has none."""
        return address(self.arrays[name]) if name in self.arrays else self._addresses.get(name, 0)

    def _matrix(self, name: str) -> Matrix:
        values = self.arrays[f"{name}.values"]
        kind, outputs = (
            {2: SPARSE, 3: FLOAT, 4: DENSE}[values.ndim],
            len(self.arrays[f"{name}.bias"]),
        )
        places = (address(self.arrays.get(f"{name}.{part}", values)) for part in Matrix._fields[3:])
        return Matrix(kind, values.size // outputs, outputs, *places)

    def norm(self, name: str) -> int:
        if not (scale := self.find(f"{name}.weight")):
            return 0
        epsilon = self.keep([self.description.norm_epsilon], np.float32)
        return self.keep(Norm(self.description.width, epsilon, scale, self.find(f"{name}.bias")))

    def multiply(self, name: str, rows: Floats, activation: str = "") -> Floats:
        """[rows, outputs], widened like the matrix."""
        matrix = self.matrices[name]
        inputs, outputs = filled(rows, matrix.inputs), aligned((len(rows), matrix.outputs))

        def work(start: int, stop: int) -> None:
            ends = address(inputs[start:]), address(outputs[start:]), stop - start
            space = scratch(CHUNK * (matrix.inputs + 1))
            self.kernels(Product(self._addresses[name], ACTIVATIONS[activation], *ends, space))

        self.helpers.share(work, len(rows))
        return outputs


def filled(rows: Floats, width: int) -> Floats:
    """In one piece of memory, with zeros up to that width."""
    if rows.shape[1] < width:
        rows = np.pad(rows, ((0, 0), (0, width - rows.shape[1])))
    assert rows.shape[1] == width
    return np.ascontiguousarray(rows, np.float32)


def _read(file: Path) -> dict[str, NDArray[Any]]:
    """Into one block, which NumPy asks huge pages for. A step reads it a fifth faster so."""
    arrays, start, line = {}, 0, 4 * LANES
    with safe_open(file, "numpy") as stored:
        names = stored.offset_keys()
        block = aligned((file.stat().st_size + line * len(names),), np.uint8)
        for name in names:
            array = stored.get_tensor(name)
            arrays[name] = np.ndarray(array.shape, array.dtype, block, start)
            arrays[name][...] = array
            start += rounded(array.nbytes, line)
    return arrays
