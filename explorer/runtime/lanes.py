"""Lanes: a cache line of numbers that add and multiply as one value, in the processor's vector registers.

numba can't tell that a circuit's reads and writes never overlap, so it won't vectorise them by itself. In a kernel,
`lanes(rows)` makes each row of an array such a value, and the arithmetic is then written as it is for single numbers:

    table = lanes(rows)
    table[2] = table[0] * (1 - table[1])

Nothing checks an index, and the kernel's caller must keep the array alive.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import DTypeLike

LINE_BYTES = 64
LANES = 8
"""How many floats a row holds."""


def lane_rows(count: int, dtype: DTypeLike = float) -> np.ndarray:
    """`count` rows of zeros, each on a cache line of its own."""
    memory = np.zeros((count + 1) * LINE_BYTES, dtype=np.uint8)
    skip = -memory.ctypes.data % LINE_BYTES
    return memory[skip : skip + count * LINE_BYTES].reshape(count, LINE_BYTES).view(dtype)


class _Lanes(types.Type):
    def __init__(self, dtype: Any, lines: int) -> None:
        self.dtype, self.width = dtype, 8 * LINE_BYTES * lines // dtype.bitwidth
        super().__init__(f"Lanes({dtype}, {lines})")


class _Rows(types.Type):
    def __init__(self, dtype: Any, lines: int) -> None:
        self.row = _Lanes(dtype, lines)
        super().__init__(f"Rows({dtype}, {lines})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.width))


@register_model(_Rows)
class _RowsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Rows) -> None:
        super().__init__(manager, kind, manager.lookup(kind.row).get_value_type().as_pointer())


@intrinsic
def lanes(_: Any, array: Any) -> Any:
    """The rows of an array from `lane_rows`. They take an index, or a slice with only a start."""
    return _rows_of(array, 1)


@intrinsic
def double_lanes(_: Any, array: Any) -> Any:
    """Like `lanes`, with two cache lines to a row. One's work fills the time in which the other waits."""
    return _rows_of(array, 2)


def _rows_of(array: Any, lines: int) -> Any:
    rows = _Rows(array.dtype, lines)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.bitcast(data, context.get_value_type(rows))

    return rows(array), emit


@intrinsic
def negatives(_: Any, value: Any) -> Any:
    """A word whose bit k says that lane k is below zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        compare = builder.fcmp_ordered if isinstance(value.dtype, types.Float) else builder.icmp_signed
        below = compare("<", arguments[0], ir.Constant(arguments[0].type, None))
        return builder.zext(builder.bitcast(below, ir.IntType(value.width)), ir.IntType(64))

    return types.int64(value), emit


@intrinsic
def mask_of(_: Any, value: Any) -> Any:
    """All ones in each lane of these integers that is not 0."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0].type
        return builder.sext(builder.icmp_unsigned("!=", arguments[0], ir.Constant(vector, None)), vector)

    return value(value), emit


@intrinsic
def count_ones(_: Any, value: Any) -> Any:
    """How many bits are set in each lane of these integers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, name = arguments[0].type, f"llvm.ctpop.v{value.width}i{value.dtype.bitwidth}"
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(vector, [vector]), name)
        return builder.call(function, arguments)

    return value(value), emit


def _reduction(instruction: str) -> Any:
    """From lanes of integers to one."""

    @intrinsic
    def reduce(_: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vector, name = arguments[0].type, f"llvm.vector.reduce.{instruction}.v{value.width}i{value.dtype.bitwidth}"
            function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(vector.element, [vector]), name)
            return builder.call(function, arguments)

        return value.dtype(value), emit

    return reduce


sum_of_lanes, union_of_lanes = _reduction("add"), _reduction("or")


def _in_every_lane(context: Any, builder: Any, value: Any, given: Any, kind: _Lanes) -> Any:
    if given == kind:
        return value
    empty = ir.Constant(context.get_value_type(kind), None)
    first = builder.insert_element(empty, context.cast(builder, value, given, kind.dtype), ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(ir.IntType(32), kind.width), None))


@intrinsic
def _skip(_: Any, rows: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.gep(arguments[0], [context.cast(builder, arguments[1], count, types.intp)])

    return rows(rows, count), emit


@intrinsic
def _load(_: Any, rows: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(arguments[0], typ=context.get_value_type(rows.row), align=1)

    return rows.row(rows), emit


@intrinsic
def _store(_: Any, rows: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(_in_every_lane(context, builder, arguments[1], value, rows.row), arguments[0], align=1)

    return types.void(rows, value), emit


@overload(operator.getitem)
def _getitem(rows, index):  # type: ignore[no-untyped-def]
    if not isinstance(rows, _Rows):
        return None
    if isinstance(index, types.SliceType):
        return lambda rows, index: _skip(rows, index.start)
    return lambda rows, index: _load(_skip(rows, index))


@overload(operator.setitem)
def _setitem(rows, index, value):  # type: ignore[no-untyped-def]
    if not isinstance(rows, _Rows):
        return None
    return lambda rows, index, value: _store(_skip(rows, index), value)


def _define(operation: Callable[..., Any], in_place: Callable[..., Any], instruction: str) -> None:
    """An operator between lanes, or between lanes and a number."""

    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        kind = a if isinstance(a, _Lanes) else b

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            left = _in_every_lane(context, builder, arguments[0], a, kind)
            right = _in_every_lane(context, builder, arguments[1], b, kind)
            if isinstance(kind.dtype, types.Float):
                return getattr(builder, f"f{instruction}")(left, right, flags=["contract"])
            return getattr(builder, instruction)(left, right)

        return kind(a, b), emit

    def choose(a, b):  # type: ignore[no-untyped-def]
        if isinstance(a, _Lanes) or isinstance(b, _Lanes):
            return lambda a, b: apply(a, b)
        return None

    overload(operation)(choose)
    overload(in_place)(choose)


_define(operator.add, operator.iadd, "add")
_define(operator.sub, operator.isub, "sub")
_define(operator.mul, operator.imul, "mul")
_define(operator.and_, operator.iand, "and_")
_define(operator.or_, operator.ior, "or_")
_define(operator.xor, operator.ixor, "xor")
