"""Lays a matrix out as the kernels read it. The layouts are the same for every CPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from earspan.models.description import Precision
from earspan.models.kernels.records import LANES, SPARSE_OUTPUTS, rounded
from earspan.models.protocol import Floats

Arrays = dict[str, NDArray[Any]]
_TOP_LEVEL = 127
_MOST_IN_16_BITS = 128  # times a level of up to 255


def widened(array: Floats, *units: int, filler: float = 0) -> Floats:
    """With each of the last axes a multiple of its unit."""
    all_units = (1,) * (array.ndim - len(units)) + units
    room = [
        (0, rounded(size, unit) - size) for size, unit in zip(array.shape, all_units, strict=True)
    ]
    return np.pad(array.astype(np.float32, copy=False), room, constant_values=filler)


def packed(
    name: str, weight: Floats, bias: Floats | None, precision: Precision, *, sparse: bool = False
) -> Arrays:
    """`weight` is [outputs, inputs]. A `sparse` one follows a ReLU, and is read input by input."""
    sparse &= precision == "int8"
    unit = SPARSE_OUTPUTS if sparse else LANES
    weight = widened(weight, unit, unit)
    outputs, inputs = weight.shape
    arrays: Arrays = {
        "bias": np.zeros(outputs, np.float32) if bias is None else widened(bias, unit)
    }
    if precision == "float32":
        arrays["values"] = weight.reshape(-1, LANES, inputs).transpose(0, 2, 1)
    elif sparse:
        values, arrays["scales"] = quantize(weight, in_fours=False)
        # In the order that interleaving four inputs' weights undoes.
        arrays["values"] = values.T.reshape(inputs, -1, 4, 4, 4).swapaxes(2, 3).reshape(inputs, -1)
    else:
        values, arrays["scales"] = quantize(weight, in_fours=True)
        arrays["offsets"] = values.sum(axis=1, dtype=np.int32)
        arrays["values"] = values.reshape(-1, LANES, inputs // 4, 4).swapaxes(1, 2)
    return {f"{name}.{part}": np.ascontiguousarray(array) for part, array in arrays.items()}


def quantize(weight: Floats, *, in_fours: bool) -> tuple[NDArray[np.int8], Floats]:
    """weight [outputs, inputs] as int8, with a scale for each output.

    Without VNNI, x86 adds products in 16 bits: of each eight inputs, 0, 1, 4 and 5, and the other
    four. With `in_fours`, the scales are just large enough that no such sum can overflow.
    """
    scales = np.maximum(np.abs(weight).max(axis=1), 1e-12) / _TOP_LEVEL
    if in_fours:
        scales = np.maximum(scales, _worst_four(weight) / _MOST_IN_16_BITS)
    values = np.rint(weight / scales[:, None])
    while in_fours and len(over := np.flatnonzero(_worst_four(values) > _MOST_IN_16_BITS)):
        scales[over] *= 1.005
        values[over] = np.rint(weight[over] / scales[over, None])
    return values.astype(np.int8), scales


def _worst_four(weight: Floats) -> Floats:
    """For each output, the largest sum of the positive or of the negative weights among four."""

    def sums(x: Floats) -> Floats:
        pairs = (x[:, ::2] + x[:, 1::2]).reshape(len(x), -1, 4)
        return pairs[..., :2] + pairs[..., 2:]

    return np.asarray((sums(np.abs(weight)) + np.abs(sums(weight))).max(axis=(1, 2)) / 2)
