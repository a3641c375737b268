"""Runs a stack of Transformer layers, which `models/stack.py` has written as instructions."""

from earspan.models.kernels.attention import attend, remember
from earspan.models.kernels.pointwise import activate, normalise
from earspan.models.kernels.products import multiply
from earspan.models.kernels.records import (
    ATTEND,
    CHUNK,
    FEED,
    LANES,
    PROJECT,
    SPARSE,
    Instruction,
    Matrix,
    Product,
    Run,
    Shape,
)
from earspan.models.kernels.vectors import Pointer, floats, inlined, kernel, load, record, store


@inlined
def _needs_all(step: Instruction) -> bool:
    """Whether it reads keys that other tokens have just written."""
    return step.kind == ATTEND and not step.crosses


@kernel
def run_layers(run: Run) -> None:
    shape, first = record(Shape, run.shape, 0), 0
    while first < run.instruction_count:
        last = first + 1
        while last < run.instruction_count and not _needs_all(
            record(Instruction, run.instructions, last)
        ):
            last += 1
        stop = run.scored_stop if last == run.instruction_count and run.ends else run.stop
        # Even chunks, in whole groups of four.
        chunks, start = max((stop - run.start + CHUNK - 1) // CHUNK, 1), run.start
        size = ((stop - start + chunks - 1) // chunks + 3) // 4 * 4
        while start < stop:
            for at in range(first, last):
                _execute(
                    record(Instruction, run.instructions, at),
                    shape,
                    run,
                    start,
                    min(size, stop - start),
                )
            start += size
        first = last


@kernel
def _execute(step: Instruction, shape: Shape, run: Run, start: int, rows: int) -> None:
    width, inner, area = shape.width, shape.heads * shape.head_width, CHUNK * shape.widest
    x = seen = floats(run.states) + start * width
    near, far, scratch = (
        floats(run.scratch),
        floats(run.scratch) + area,
        floats(run.scratch) + 2 * area,
    )
    if step.before:
        seen = near
        normalise(step.before, x, seen, rows, width)
    if step.kind == PROJECT:
        matrix = record(Matrix, step.first, 0)
        multiply(matrix, seen, width, rows, far, scratch)
        asks = matrix.outputs != 2 * inner  # it makes queries, keys and values, or a part of that
        for row in range(rows):
            made, query = far + row * matrix.outputs, floats(run.queries) + (start + row) * inner
            for at in range(0, inner * asks, LANES):
                store(query + at, load(made + at))
            if matrix.outputs > inner:
                remember(step, shape, run, start + row, made + inner * asks)
    elif step.kind == ATTEND:
        attend(step, shape, run, start, start + rows, far, scratch)
        _add_product(record(Matrix, step.first, 0), far, inner, rows, x, width, near, scratch)
    elif step.kind == FEED:
        up, down = record(Matrix, step.first, 0), record(Matrix, step.second, 0)
        multiply(up, seen, width, rows, far, scratch)
        for row in range(0 if down.kind == SPARSE else rows):
            hidden = far + row * up.outputs
            activate(hidden, down.inputs, shape.activation)
            for at in range(0, up.outputs - down.inputs, LANES):  # a gate's outputs come second
                store(hidden + at, load(hidden + at) * load(hidden + (down.inputs + at)))
        _add_product(down, far, up.outputs, rows, x, width, near, scratch)
    if step.after:
        normalise(step.after, x, x, rows, width)


@inlined
def _add_product(
    matrix: Matrix,
    inputs: Pointer,
    stride: int,
    rows: int,
    x: Pointer,
    width: int,
    out: Pointer,
    scratch: Pointer,
) -> None:
    multiply(matrix, inputs, stride, rows, out, scratch)
    for row in range(rows):
        own, added = x + row * width, out + row * matrix.outputs
        for at in range(0, width, LANES):
            store(own + at, load(own + at) + load(added + at))


@kernel
def run_product(product: Product) -> None:
    matrix = record(Matrix, product.matrix, 0)
    for start in range(0, product.rows, CHUNK):
        rows, x = min(product.rows - start, CHUNK), floats(product.inputs) + start * matrix.inputs
        out = floats(product.outputs) + start * matrix.outputs
        multiply(matrix, x, matrix.inputs, rows, out, floats(product.scratch))
        if product.activation:
            activate(out, rows * matrix.outputs, product.activation)
