"""Teaches Numba vectors of 16 numbers, and pointers. LLVM fits them to the CPU's registers.

Each lane is computed on its own and in the order written, so no result depends on the batch.
"""

import operator
from collections.abc import Callable
from functools import wraps
from typing import Any, cast

import numba
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function

from earspan.models.kernels.records import LANES

type Vector = Any
type Pointer = Any
type Value = Any  # of LLVM's
I8, I16, I32, I64, F32 = *map(ir.IntType, (8, 16, 32, 64)), ir.FloatType()
OPTIONS = {"error_model": "numpy", "_nrt": False}  # nothing raises, and nothing allocates
_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_ROUNDER = 1.5 * 2**23  # adding it leaves the nearest whole number in the low bits


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    return cast("Function", numba.njit(**OPTIONS, **_WRAPPERS)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiled into each caller, where constant arguments prune it."""
    return cast("Function", numba.njit(forceinline=True, **OPTIONS, **_WRAPPERS)(function))


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, lane: Value) -> None:
        super().__init__(f"vector of {lane}")
        self.llvm = ir.VectorType(lane, LANES)


@extending.register_model(_VectorType)
class _VectorModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, kind.llvm)


FLOATS, SUMS = _VectorType(F32), _VectorType(I32)


def primitive(result: Any) -> Callable[[Callable[..., Value]], Callable[..., Any]]:
    """Makes a function for kernels from one that writes its instructions. That gets a builder, and
    each argument's value; for a pointer, a pair of that and its element type."""

    def decorate(write: Callable[..., Value]) -> Callable[..., Any]:
        def lowered(context: Any, builder: Any, signature: Any, values: Any) -> Value:
            pairs = zip(values, signature.args, strict=True)
            arguments = [(v, t.dtype) if isinstance(t, types.CPointer) else v for v, t in pairs]
            made = write(builder, *arguments)
            return context.get_dummy_value() if result is types.none else made

        @wraps(write)
        def typed(context: Any, *arguments: Any) -> Any:
            return result(*map(types.unliteral, arguments)), lowered

        return cast("Callable[..., Any]", extending.intrinsic(typed))

    return decorate


def call(builder: Any, name: str, result: Value, *values: Value) -> Value:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(get_or_insert_function(builder.module, signature, f"llvm.{name}"), values)


def shuffle(builder: Any, first: Value, second: Value, lanes: Any) -> Value:
    return builder.shuffle_vector(first, second, ir.VectorType(I32, len(lanes))(list(lanes)))


def repeat(builder: Any, value: Value) -> Value:
    one = builder.insert_element(ir.VectorType(value.type, 1)(None), value, I32(0))
    return shuffle(builder, one, one, [0] * LANES)


def read_as(builder: Any, pointer: Value, kind: Value, offset: int = 0) -> Value:
    """`offset` counts things of that kind."""
    return builder.load(
        builder.gep(builder.bitcast(pointer, kind.as_pointer()), [I64(offset)]), align=1
    )


def _write(builder: Any, pointer: Value, value: Value) -> None:
    builder.store(value, builder.bitcast(pointer, value.type.as_pointer()), align=1)


def _floats(builder: Any, value: Value) -> Value:
    """A vector as it is, or a number in every lane."""
    if isinstance(value.type, ir.VectorType):
        return value
    convert = builder.sitofp if isinstance(value.type, ir.IntType) else builder.fptrunc
    return repeat(builder, convert(value, F32))


def _define(operation: Callable[..., Any], write: Callable[..., Value], *signatures: Any) -> None:
    @extending.type_callable(operation)  # type: ignore[untyped-decorator]
    def typer(context: Any) -> Callable[..., Any]:
        def result(left: Any, right: Any) -> Any:
            for first, second in signatures:
                if isinstance(left, first) and isinstance(right, second):
                    return left if isinstance(left, _VectorType | types.CPointer) else right
            return None

        return result

    for signature in signatures:
        extending.lower_builtin(operation, *signature)(
            lambda _, builder, __, both: write(builder, *both)
        )


def _arithmetic(name: str) -> Callable[..., Value]:
    return lambda builder, *both: getattr(builder, name)(*(_floats(builder, one) for one in both))


for _name in ("add", "sub", "mul", "truediv"):
    for _prefix in ("", "i"):
        _define(
            getattr(operator, _prefix + _name),
            _arithmetic(f"f{_name[-3:]}"),
            (_VectorType, _VectorType),
            (_VectorType, types.Number),
            (types.Number, _VectorType),
        )
for _operation in (operator.add, operator.iadd):
    _define(
        _operation, lambda builder, at, by: builder.gep(at, [by]), (types.CPointer, types.Integer)
    )


def _pointer_to(element: Any, llvm: Value) -> Callable[..., Pointer]:
    def converted(builder: Any, address: Value) -> Value:
        if isinstance(address, tuple):
            return builder.bitcast(address[0], llvm.as_pointer())
        return builder.inttoptr(address, llvm.as_pointer())

    return primitive(types.CPointer(element))(converted)


# Each takes an address, or another pointer.
floats, halves = _pointer_to(types.float32, F32), _pointer_to(types.uint16, I16)
int8s, int32s, int64s = map(
    _pointer_to, (types.int8, types.int32, types.int64), (I8, I32, I64), strict=True
)


@extending.intrinsic  # type: ignore[untyped-decorator]
def record(context: Any, kind: Any, address: Any, index: Any) -> Any:
    """The one at `index` in a table of `records`."""
    size = len(kind.instance_class._fields)

    def lowered(context: Any, builder: Any, signature: Any, values: Any) -> Value:
        table = builder.inttoptr(values[1], ir.ArrayType(I64, size).as_pointer())
        return builder.load(builder.gep(table, [values[2]]), align=1)

    result = types.NamedUniTuple(types.int64, size, kind.instance_class)
    return result(kind, types.int64, types.int64), lowered


@primitive(FLOATS)
def load(builder: Any, at: Value) -> Value:
    pointer, element = at
    lane = {types.float32: F32, types.uint16: ir.HalfType(), types.int8: I8}[element]
    convert = builder.sitofp if lane == I8 else builder.fpext
    return convert(read_as(builder, pointer, ir.VectorType(lane, LANES)), FLOATS.llvm)


def _whole(builder: Any, vector: Value) -> Value:
    return builder.bitcast(builder.fadd(vector, FLOATS.llvm([_ROUNDER] * LANES)), SUMS.llvm)


@primitive(types.none)
def store(builder: Any, at: Value, vector: Value) -> None:
    """Bytes are rounded, and wrap around."""
    pointer, element = at
    if element == types.int8:
        vector = builder.trunc(_whole(builder, vector), ir.VectorType(I8, LANES))
    elif element == types.uint16:
        vector = builder.fptrunc(vector, ir.VectorType(ir.HalfType(), LANES))
    _write(builder, pointer, vector)


@primitive(types.none)
def prefetch(builder: Any, at: Value) -> None:
    pointer = builder.bitcast(at[0], I8.as_pointer())
    call(builder, "prefetch.p0", ir.VoidType(), pointer, I32(0), I32(2), I32(1))


@primitive(FLOATS)
def full(builder: Any, number: Value) -> Value:
    return _floats(builder, number)


@primitive(FLOATS)
def multiply_add(builder: Any, left: Value, right: Value, addend: Value) -> Value:
    vectors = (_floats(builder, one) for one in (left, right, addend))
    return call(builder, "fmuladd.v16f32", FLOATS.llvm, *vectors)


@primitive(FLOATS)
def where_above(builder: Any, left: Value, right: Value, yes: Value, no: Value) -> Value:
    left, right, yes, no = (_floats(builder, one) for one in (left, right, yes, no))
    return builder.select(builder.fcmp_ordered(">", left, right), yes, no)


@primitive(FLOATS)
def absolute(builder: Any, vector: Value) -> Value:
    return call(builder, "fabs.v16f32", FLOATS.llvm, vector)


@primitive(FLOATS)
def lane_numbers(builder: Any) -> Value:
    return FLOATS.llvm(list(map(float, range(LANES))))


@primitive(FLOATS)
def power_of_two(builder: Any, vector: Value) -> Value:
    """Of the nearest whole number, from -126 to 127."""
    biased = builder.add(_whole(builder, vector), SUMS.llvm([127] * LANES))
    return builder.bitcast(builder.shl(biased, SUMS.llvm([23] * LANES)), FLOATS.llvm)


@primitive(types.int64)
def above(builder: Any, vector: Value, limit: Value) -> Value:
    """A bit for each lane."""
    lanes = builder.fcmp_ordered(">", vector, _floats(builder, limit))
    return builder.zext(builder.bitcast(lanes, I16), I64)


@primitive(types.int64)
def lowest_bit(builder: Any, bits: Value) -> Value:
    return builder.cttz(bits, ir.IntType(1)(1))


@primitive(types.int64)
def count_bits(builder: Any, bits: Value) -> Value:
    return builder.ctpop(bits)


def _folding(combine: Callable[..., Value]) -> Callable[..., float]:
    def folded(builder: Any, vector: Value) -> Value:
        while (half := vector.type.count // 2) > 0:
            parts = (shuffle(builder, vector, vector, range(at, at + half)) for at in (0, half))
            vector = combine(builder, *parts)
        return builder.extract_element(vector, I32(0))

    return primitive(types.float32)(folded)


def _larger(builder: Any, left: Value, right: Value) -> Value:
    left, right = _floats(builder, left), _floats(builder, right)
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


maximum = primitive(FLOATS)(_larger)  # the second, if either is no number
total, largest = _folding(ir.IRBuilder.fadd), _folding(_larger)


@inlined
def only_first(count: int, vector: Vector, rest: float) -> Vector:
    return where_above(count, lane_numbers(), vector, rest)


@inlined
def nearest_whole(vector: Vector) -> Vector:
    return vector + _ROUNDER - _ROUNDER
