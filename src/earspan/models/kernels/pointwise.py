"""Norms and activations."""

import math

from earspan.models.kernels.records import ACTIVATIONS, LANES, Norm
from earspan.models.kernels.vectors import (
    Pointer,
    Vector,
    absolute,
    floats,
    full,
    inlined,
    kernel,
    load,
    maximum,
    multiply_add,
    nearest_whole,
    only_first,
    power_of_two,
    record,
    store,
    total,
    where_above,
)

_RELU, _GELU, _GELU_NEW = (ACTIVATIONS[name] for name in ("relu", "gelu", "gelu_new"))
_LN2, _TANH_SCALE = math.log(2), 2 * math.sqrt(2 / math.pi)
_NEGLIGIBLE = -50.0  # smaller powers count as 0, since CPUs are slow on the tiniest numbers
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(5, -1, -1))
# Abramowitz and Stegun, 7.1.26
_ERF_SERIES, _ERF_SCALE = (-1.453152027, 1.421413741, -0.284496736, 0.254829592, 0.0), 0.3275911


@inlined
def exp(x: Vector) -> Vector:
    """For x up to 0."""
    bounded = maximum(x, _NEGLIGIBLE)
    whole = nearest_whole(bounded * (1 / _LN2))
    rest, series = multiply_add(whole, -_LN2, bounded), full(1 / 720)
    for coefficient in _EXP_SERIES:
        series = multiply_add(series, rest, coefficient)
    return where_above(x, _NEGLIGIBLE, series * power_of_two(whole), 0.0)


@inlined
def _activated(x: Vector, activation: int) -> Vector:
    """Each but ReLU is x times an S-curve from 0 to 1, which lies `tail` from its nearer end."""
    if activation == _RELU:
        return maximum(x, 0.0)
    size = absolute(x)
    if activation == _GELU:
        t, series = 1.0 / multiply_add(size, _ERF_SCALE * 0.5**0.5, 1.0), full(1.061405429)
        for coefficient in _ERF_SERIES:
            series = multiply_add(series, t, coefficient)
        tail = 0.5 * series * exp(x * x * -0.5)
    else:
        if activation == _GELU_NEW:
            size *= multiply_add(x * x, 0.044715 * _TANH_SCALE, _TANH_SCALE)
        odds = exp(0.0 - size)
        tail = odds / (odds + 1.0)
    return x * where_above(x, 0.0, 1.0 - tail, tail)


@kernel
def activate(x: Pointer, count: int, activation: int) -> None:
    for at in range(0, count, LANES):
        store(x + at, _activated(load(x + at), activation))


@kernel
def normalise(address: int, x: Pointer, out: Pointer, rows: int, stride: int) -> None:
    norm = record(Norm, address, 0)
    for _ in range(rows):
        sums, squares = full(0.0), full(0.0)
        for at in range(0, stride if norm.bias else 0, LANES):
            sums += load(x + at)
        mean = total(sums) / norm.width
        for at in range(0, stride, LANES):
            centred = only_first(norm.width - at, load(x + at) - mean, 0.0)
            squares = multiply_add(centred, centred, squares)
        factor = 1 / math.sqrt(total(squares) / norm.width + floats(norm.epsilon)[0])
        for at in range(0, stride, LANES):
            scaled = (load(x + at) - mean) * factor * load(floats(norm.scale) + at)
            store(out + at, scaled + load(floats(norm.bias) + at) if norm.bias else scaled)
        x, out = x + stride, out + stride
