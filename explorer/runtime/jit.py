"""Compiled kernels. Importing this loads numba, so modules with kernels are imported on first use."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba.core import caching, cgutils, event
from numba.core.runtime import rtsys
from numba.extending import intrinsic, register_jitable

from explorer import budget

F = TypeVar("F", bound=Callable[..., Any])
_OPTIONS = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}}


def kernel(function: F) -> F:
    """Compile `function` on its first call. It releases the GIL, so threads can share the work."""
    return _cached(function)


def in_place_kernel(function: F) -> F:
    """A kernel that makes and returns no arrays. It counts no references to them, which makes short calls quicker."""
    return _cached(function, _nrt=False)


def _cached(function: F, **options: Any) -> F:
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS, **options)(function)
    with suppress(RuntimeError, OSError):  # there is no folder to keep a cache in
        compiled._cache = _Cache(function)
    return compiled


def helper(function: F) -> F:
    """A plain function that kernels may call too. Keep it in their file, since only that file's edits renew them.

    It can't make or return arrays. In exchange, a call doesn't count references to those that it is given.
    """
    return register_jitable(forceinline=True, no_cfunc_wrapper=True, _nrt=False, **_OPTIONS)(function)


class _Compiling(event.Listener):
    """Tells the budget when numba really compiles, which it does one thread at a time. A cached kernel is no event."""

    depth = 0
    """What a kernel calls is compiled in the middle of it."""

    def on_start(self, _: Any) -> None:
        self.depth += 1
        if self.depth == 1:
            budget.kernels.begin()

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            budget.kernels.end()


event.register("numba:compile", _Compiling())


class _Cache(caching.FunctionCache):
    """numba's cache of machine code. One that is damaged or can't be written costs a compile, and nothing more."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(
            self.cache_path, self._impl.filename_base, self._impl.locator.get_source_stamp()
        )

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would first import its whole compiler, and SciPy with it. Finished code needs only the allocator."""
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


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
