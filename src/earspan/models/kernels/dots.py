"""Sums of int8 products, with the best instruction that the CPU has. All give the same sums."""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types

from earspan.models.kernels.processor import has
from earspan.models.kernels.records import LANES
from earspan.models.kernels.vectors import (
    FLOATS,
    I8,
    I16,
    I32,
    SUMS,
    Value,
    call,
    primitive,
    read_as,
    repeat,
    shuffle,
)

_BYTES = ir.VectorType(I8, 4 * LANES)
_Pairs = list[tuple[Value, Value]]  # levels and weights, four for each lane


def _fused(name: str) -> Any:
    def added(builder: Any, sums: Value, pairs: _Pairs) -> Value:
        return reduce(lambda sums, pair: call(builder, name, sums.type, sums, *pair), pairs, sums)

    return added


def _in_16_bits(bytes_name: str, words_name: str) -> Any:
    """The packing keeps these sums from overflowing, and so saves a quarter of the multiplies."""

    def added(builder: Any, sums: Value, pairs: _Pairs) -> Value:
        words = ir.VectorType(I16, 2 * sums.type.count)
        short = reduce(builder.add, (call(builder, bytes_name, words, *pair) for pair in pairs))
        ones = words([1] * words.count)
        return builder.add(sums, call(builder, words_name, sums.type, short, ones))

    return added


def _plainly(builder: Any, sums: Value, pairs: _Pairs) -> Value:
    words = ir.VectorType(I16, 4 * sums.type.count)
    for pair in pairs:
        products = builder.mul(*(builder.sext(one, words) for one in pair))
        for at in range(4):
            part = shuffle(builder, products, products, range(at, words.count, 4))
            sums = builder.add(sums, builder.sext(part, sums.type))
    return sums


# By feature: lanes in a register, what is added to signed levels, and the instructions.
_WAYS = {
    "avx512vnni": (16, 128, _fused("x86.avx512.vpdpbusd.512")),
    "avxvnni": (8, 128, _fused("x86.avx512.vpdpbusd.256")),
    "avx512bw": (16, 128, _in_16_bits("x86.avx512.pmaddubs.w.512", "x86.avx512.pmaddw.d.512")),
    "avx2": (8, 128, _in_16_bits("x86.avx2.pmadd.ub.sw", "x86.avx2.pmadd.wd")),
    "ssse3": (4, 128, _in_16_bits("x86.ssse3.pmadd.ub.sw.128", "x86.sse2.pmadd.wd")),
    "dotprod": (4, 0, _fused("aarch64.neon.sdot.v4i32.v16i8")),
}
_REGISTER, ZERO_LEVEL, _added = next((_WAYS[one] for one in _WAYS if has(one)), (4, 0, _plainly))


def _dot(builder: Any, sums: Value, pairs: _Pairs) -> Value:
    def part(vector: Value, start: int, size: int) -> Value:
        return shuffle(builder, vector, vector, range(start * size, (start + _REGISTER) * size))

    parts = [
        _added(builder, part(sums, at, 1), [(part(a, at, 4), part(b, at, 4)) for a, b in pairs])
        for at in range(0, LANES, _REGISTER)
    ]
    while len(parts) > 1:
        both = range(2 * parts[0].type.count)
        parts = [shuffle(builder, a, b, both) for a, b in zip(parts[::2], parts[1::2], strict=True)]
    return parts[0]


def _four_levels(builder: Any, levels: Value, group: int) -> Value:
    return builder.bitcast(repeat(builder, read_as(builder, levels[0], I32, group)), _BYTES)


@primitive(SUMS)
def no_sums(builder: Any) -> Value:
    return SUMS.llvm(None)


@primitive(SUMS)
def starting_sums(builder: Any, offsets: Value) -> Value:
    """Cancels `ZERO_LEVEL`, given the sum of each output's weights."""
    weights = read_as(builder, offsets[0], SUMS.llvm)
    return builder.mul(weights, SUMS.llvm([-ZERO_LEVEL] * LANES))


@primitive(FLOATS)
def as_floats(builder: Any, sums: Value) -> Value:
    return builder.sitofp(sums, FLOATS.llvm)


@primitive(SUMS)
def add_dense(builder: Any, sums: Value, levels: Value, weights: Value) -> Value:
    """Eight levels, and their weights as [2, lanes, 4]."""
    pairs = [
        (_four_levels(builder, levels, group), read_as(builder, weights[0], _BYTES, group))
        for group in range(2)
    ]
    return _dot(builder, sums, pairs)


def _interleaved(builder: Any, first: Value, second: Value, lane: Value, half: int) -> Value:
    """Within each 16 bytes, as CPUs do it in one instruction."""
    size, count = 128 // lane.width, 512 // lane.width
    order = [
        start + half * size // 2 + at + other
        for start in range(0, count, size)
        for at in range(size // 2)
        for other in (0, count)
    ]
    first, second = (builder.bitcast(one, ir.VectorType(lane, count)) for one in (first, second))
    return builder.bitcast(shuffle(builder, first, second, order), _BYTES)


@primitive(types.UniTuple(SUMS, 4))
def add_sparse(builder: Any, sums: Value, levels: Value, weights: Value, starts: Value) -> Value:
    """Four levels from 0 to 127, and 64 weights for each, at its start within `weights`."""
    rows = [
        read_as(builder, builder.gep(weights[0], [read_as(builder, starts[0], I32, at)]), _BYTES)
        for at in range(4)
    ]
    four = _four_levels(builder, levels, 0)
    for at in range(4):
        twos = (_interleaved(builder, rows[row], rows[row + 1], I8, at // 2) for row in (0, 2))
        fours = _interleaved(builder, next(twos), next(twos), I16, at % 2)
        added = _dot(builder, builder.extract_value(sums, at), [(four, fours)])
        sums = builder.insert_value(sums, added, at)
    return sums
