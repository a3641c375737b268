"""Rows of states times a matrix. In int8 each row has its own scale, and the sums are exact."""

from earspan.models.kernels.dots import (
    ZERO_LEVEL,
    add_dense,
    add_sparse,
    as_floats,
    no_sums,
    starting_sums,
)
from earspan.models.kernels.processor import PANELS
from earspan.models.kernels.records import CHUNK, DENSE, LANES, SPARSE, SPARSE_OUTPUTS, Matrix
from earspan.models.kernels.vectors import (
    Pointer,
    Vector,
    above,
    absolute,
    floats,
    full,
    inlined,
    int8s,
    int32s,
    kernel,
    largest,
    load,
    lowest_bit,
    maximum,
    multiply_add,
    prefetch,
    store,
)

Pair = tuple[Vector, Vector]  # for neighbouring panels; the second is unused with one at a time
Four = tuple[Pair, Pair, Pair, Pair]
Places = tuple[Pointer, Pointer, Pointer, Pointer]
_TOP_LEVEL, _LEAST_PEAK = 127, 1e-30
_LINE = 64  # bytes that the CPU fetches at once
SPAN = PANELS * LANES


@inlined
def zeros() -> Four:
    pair = full(0.0), full(0.0)
    return pair, pair, pair, pair


@inlined
def four_of(first: Pointer, stride: int, count: int) -> Places:
    """With fewer than four, the last is repeated."""
    last = count - 1
    return (
        first,
        first + stride * min(1, last),
        first + stride * min(2, last),
        first + stride * min(3, last),
    )


@inlined
def to_second(start: int, stop: int) -> int:
    """How much later a pair's second panel starts. At the end, the first is repeated."""
    return LANES if PANELS > 1 and start + LANES < stop else 0


@inlined
def _add_scaled(sums: Pair, vectors: Pointer, gap: int, factor: float) -> Pair:
    second = multiply_add(load(vectors + gap), factor, sums[1]) if PANELS > 1 else sums[1]
    return multiply_add(load(vectors), factor, sums[0]), second


@inlined
def add_floats(
    sums: Four, x: Places, at: int, panels: Places, start: int, count: int, stride: int, gap: int
) -> Four:
    """Adds `count` numbers of each x from `at` on, times as many vectors of its pair of panels."""
    a, b, c, d = sums
    for step in range(count):
        a = _add_scaled(a, panels[0] + start, gap, x[0][at + step])
        b = _add_scaled(b, panels[1] + start, gap, x[1][at + step])
        c = _add_scaled(c, panels[2] + start, gap, x[2][at + step])
        d = _add_scaled(d, panels[3] + start, gap, x[3][at + step])
        start += stride
    return a, b, c, d


@inlined
def store_four(out: Places, at: int, second: int, sums: Four) -> None:
    for row in range(4):
        for panel in range(PANELS):
            store(out[row] + (at + panel * second), sums[row][panel])


@kernel
def multiply(
    matrix: Matrix, x: Pointer, stride: int, rows: int, out: Pointer, scratch: Pointer
) -> None:
    """Up to `CHUNK` rows. `scratch` holds 2 x `CHUNK` floats for each input."""
    prepare(matrix, x, stride, rows, scratch)
    multiply_part(matrix, x, stride, rows, out, 0, matrix.outputs, scratch)


@kernel
def prepare(matrix: Matrix, x: Pointer, stride: int, rows: int, scratch: Pointer) -> None:
    """For a dense matrix, leaves each row's scale and then its levels in `scratch`."""
    for row in range(rows if matrix.kind == DENSE else 0):
        own, levels = x + row * stride, int8s(scratch + CHUNK) + row * matrix.inputs
        peaks = full(_LEAST_PEAK)
        for at in range(0, matrix.inputs, LANES):
            peaks = maximum(absolute(load(own + at)), peaks)
        scratch[row] = scale = largest(peaks) / _TOP_LEVEL
        for at in range(0, matrix.inputs, LANES):
            store(levels + at, multiply_add(load(own + at), 1 / scale, ZERO_LEVEL))


@kernel
def multiply_part(
    matrix: Matrix,
    x: Pointer,
    stride: int,
    rows: int,
    out: Pointer,
    start: int,
    stop: int,
    scratch: Pointer,
) -> None:
    """After `prepare`. The rows of `out` hold just these outputs."""
    if matrix.kind == SPARSE:
        for row in range(rows):
            _sparse_row(matrix, x + row * stride, out + row * matrix.outputs, scratch)
        return
    width = stop - start
    # While panels are in use, each group of rows fetches its share of the next ones.
    pace = max(8 * SPAN // ((rows + 3) // 4), 1)
    for column in range(start, stop, SPAN):
        second = to_second(column, stop)
        for row in range(0, rows, 4):
            count, to = min(rows - row, 4), out + (row * width + column - start)
            if matrix.kind != DENSE:
                own = four_of(x + row * stride, stride, count)
                _float_tile(matrix, column, second, own, four_of(to, width, count))
            elif count == 4:
                _dense_tile(matrix, column, second, scratch, row, 4, pace, to, width)
            elif count == 1:
                _dense_tile(matrix, column, second, scratch, row, 1, pace, to, width)
            elif count == 2:
                _dense_tile(matrix, column, second, scratch, row, 2, pace, to, width)
            else:
                _dense_tile(matrix, column, second, scratch, row, 3, pace, to, width)


@inlined
def _float_tile(matrix: Matrix, column: int, second: int, x: Places, out: Places) -> None:
    inputs, bias = matrix.inputs, floats(matrix.bias) + column
    panel, first = floats(matrix.values) + column * inputs, (load(bias), load(bias + second))
    panels, sums = (panel, panel, panel, panel), (first, first, first, first)
    store_four(out, 0, second, add_floats(sums, x, 0, panels, 0, inputs, LANES, second * inputs))


@inlined
def _add_levels(sums: Pair, levels: Pointer, weights: Pointer, gap: int) -> Pair:
    second = add_dense(sums[1], levels, weights + gap) if PANELS > 1 else sums[1]
    return add_dense(sums[0], levels, weights), second


@inlined
def _dense_tile(
    matrix: Matrix,
    column: int,
    second: int,
    scratch: Pointer,
    row: int,
    rows: int,
    pace: int,
    out: Pointer,
    width: int,
) -> None:
    inputs, offsets = matrix.inputs, int32s(matrix.offsets) + column
    levels, weights = int8s(scratch + CHUNK) + row * inputs, int8s(matrix.values) + column * inputs
    ahead, gap = weights + (SPAN * inputs + row // 4 * pace * (inputs // 8)), second * inputs
    a = b = c = d = starting_sums(offsets), starting_sums(offsets + second)
    for _ in range(inputs // 8):
        for line in range(0, 8 * SPAN, _LINE):
            prefetch(ahead + line)
        a = _add_levels(a, levels, weights, gap)
        if rows > 1:
            b = _add_levels(b, levels + inputs, weights, gap)
        if rows > 2:
            c = _add_levels(c, levels + 2 * inputs, weights, gap)
        if rows > 3:
            d = _add_levels(d, levels + 3 * inputs, weights, gap)
        levels, weights, ahead = levels + 8, weights + 8 * LANES, ahead + pace
    for at in range(rows):
        for panel in range(PANELS):
            sums, further = (a, b, c, d)[at][panel], panel * second
            _finish(matrix, column + further, sums, scratch[row + at], out + (at * width + further))


@inlined
def _finish(matrix: Matrix, column: int, sums: Vector, scale: float, out: Pointer) -> None:
    scales, bias = load(floats(matrix.scales) + column), load(floats(matrix.bias) + column)
    store(out, multiply_add(as_floats(sums), scales * scale, bias))


@kernel
def _sparse_row(matrix: Matrix, x: Pointer, out: Pointer, scratch: Pointer) -> None:
    """ReLU, and then only the weights of the inputs that are left: in T5, about one in twenty."""
    starts, levels = int32s(scratch), int8s(scratch + (matrix.inputs + 4))
    peaks, weights, used = full(_LEAST_PEAK), int8s(matrix.values), 0
    for at in range(0, matrix.inputs, LANES):
        peaks = maximum(load(x + at), peaks)
    scale = largest(peaks) / _TOP_LEVEL
    for group in range(0, matrix.inputs, 4 * LANES):
        active = 0
        for at in range(0, 4 * LANES, LANES):
            active |= above(load(x + (group + at)), scale / 2) << at
        while active:
            at = group + lowest_bit(active)
            starts[used], levels[used] = at * matrix.outputs, int(x[at] * (1 / scale) + 0.5)
            for line in range(0, matrix.outputs, _LINE):
                prefetch(weights + (at * matrix.outputs + line))
            active, used = active & (active - 1), used + 1
    for spare in range(used, used + 4):
        starts[spare] = levels[spare] = 0
    for column in range(0, matrix.outputs, SPARSE_OUTPUTS):
        sums = no_sums(), no_sums(), no_sums(), no_sums()
        for at in range(0, used, 4):
            sums = add_sparse(sums, levels + at, weights + column, starts + at)
        for part in range(4):
            _finish(matrix, column + part * LANES, sums[part], scale, out + (column + part * LANES))
