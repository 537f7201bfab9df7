"""Compiled kernels. Importing this loads numba, so modules with kernels are imported on first use."""

import operator
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.core import caching, cgutils
from numba.extending import intrinsic, models, overload, register_model

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile `function` on its first call. It releases the GIL, so threads can share the work."""
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})(function)
    with suppress(RuntimeError, OSError):  # there is no folder to keep a cache in
        compiled._cache = _Cache(function)
    return compiled


class _Cache(caching.FunctionCache):
    """numba's cache of machine code. One that is damaged or can't be written costs a compile, and nothing more."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(
            self.cache_path, self._impl.filename_base, self._impl.locator.get_source_stamp()
        )


class _CheckedFiles(caching.IndexDataCacheFile):
    """Each entry says what it was compiled from, and has a checksum: damaged machine code would crash or miscount."""

    def save(self, key: Any, data: Any) -> None:
        code = self._dump(data)
        with suppress(OSError):
            super().save(key, (self._source_stamp, key, zlib.crc32(code), code))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # unpickling a damaged file can raise anything
            stamp, saved_key, checksum, code = super().load(key)
            if (stamp, saved_key, checksum) == (self._source_stamp, key, zlib.crc32(code)):
                return pickle.loads(code)
        return None

    def _load_index(self) -> dict[Any, str]:
        """A damaged index counts as empty, so that the next save replaces it."""
        with suppress(Exception):
            index = super()._load_index()
            if all(name.endswith(".nbc") and name.isprintable() for name in index.values()):
                return index
        return {}


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to fetch array.flat[index] into the cache. An index out of range does no harm."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], index, numba.types.intp)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, *map(cgutils.int32_t, (0, 3, 1))])  # to read, into every level, as data

    return numba.types.void(array, index), emit


# Lanes: eight floats that add and multiply as one value, in the processor's vector registers.
# numba can't tell that a circuit's reads and writes never overlap, so it won't vectorise them by itself.

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(numba.types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = _Lanes()


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def lane_rows(count: int) -> np.ndarray:
    """Room for `count` rows of lanes, each on a cache line of its own."""
    memory = np.empty((count + 1) * LANES)
    skip = -memory.ctypes.data % 64 // 8
    return memory[skip : skip + count * LANES].reshape(count, LANES)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows = context.make_array(signature.args[0])(context, builder, arguments[0])
    row = context.cast(builder, arguments[1], signature.args[1], numba.types.intp)
    offset = builder.mul(row, ir.Constant(row.type, LANES))
    return builder.bitcast(builder.gep(rows.data, [offset]), _VECTOR.as_pointer())


@intrinsic
def load(_: Any, rows: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), typ=_VECTOR, align=8)

    return _lanes(rows, row), emit


@intrinsic
def store(_: Any, rows: Any, row: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return numba.types.void(rows, row, value), emit


@intrinsic
def zeros(_: Any) -> Any:
    return _lanes(), lambda *_: ir.Constant(_VECTOR, [0.0] * LANES)


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return _lanes(a, b), emit

    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _lanes else None)


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
