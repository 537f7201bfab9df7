"""PyTorch state dicts, in the zip format and in the one before version 1.6."""

import io
import math
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from explorer.errors import InputError, located
from explorer.formats.trained import pickles
from explorer.formats.trained.chain import Weights
from explorer.formats.trained.refusals import check_unpacked, low_precision, malformed, unpacked

EXPORT = 'export the network with torch.onnx.export(model.eval(), (example,), "model.onnx")'
_MAGIC = 0x1950A86A20F9469CFC6C
_TYPES = {
    **{"Float": "f4", "Double": "f8", "Half": "f2", "BFloat16": "u2", "Bool": "?"},
    **{"Long": "i8", "Int": "i4", "Short": "i2", "Char": "i1", "Byte": "u1"},
}
_BUILT_IN = ("dict", "list", "set", "frozenset", "range", "xrange", "int", "long", "float", "bytes")
_SYSTEMS = ("Posix", "Windows")


@dataclass(frozen=True)
class _Storage:
    key: str
    kind: str
    size: int

    @property
    def dtype(self) -> np.dtype:
        return np.dtype("<" + _TYPES[self.kind])


@dataclass(frozen=True)
class _Tensor:
    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


def _tensor(storage: _Storage, offset: int, shape: Any, strides: Any, *_: Any) -> _Tensor:
    numbers = (offset, *shape[:9], *strides[:9])
    if not isinstance(storage, _Storage) or len(shape) > 8 or not all(type(n) is int and n >= 0 for n in numbers):
        raise InputError("a tensor has an impossible shape, so the file is damaged")
    return _Tensor(storage, offset, shape, strides)


def _ignored(*_: Any) -> None:
    """For what a checkpoint keeps beside the weights, such as its best accuracy."""


ALLOWED: dict[str, Callable[..., Any]] = {
    "collections.OrderedDict": pickles.dictionary,
    "torch._utils._rebuild_tensor": _tensor,
    "torch._utils._rebuild_tensor_v2": _tensor,
    "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
    **{f"{module}.{kind}Storage": _ignored for module in ("torch", "torch.cuda") for kind in _TYPES},
    **dict.fromkeys(["numpy.core.multiarray.scalar", "numpy._core.multiarray.scalar", "numpy.dtype"], _ignored),
    **dict.fromkeys(["_codecs.encode", "argparse.Namespace", "torch.device", "torch.Size"], _ignored),
    **dict.fromkeys(["collections.Counter", "collections.defaultdict"], lambda *_: {}),
    "collections.deque": lambda *_: [],
    **{f"{module}.{name}": _ignored for module in ("builtins", "__builtin__") for name in _BUILT_IN},
    **{f"numpy.{module}.multiarray._reconstruct": _ignored for module in ("core", "_core")},
    **{f"{module}.{system}Path": _ignored for module in ("pathlib", "pathlib._local") for system in _SYSTEMS},
    **dict.fromkeys(["numpy.ndarray", "datetime.datetime", "torch.torch_version.TorchVersion"], _ignored),
}


class _Reader:
    def __init__(self) -> None:
        self.storages: dict[str, _Storage] = {}

    def unpickle(self, file: io.BytesIO) -> Any:
        try:
            return pickles.read(file, ALLOWED, self._storage)
        except InputError as error:
            raise InputError(f"{error}. Save model.state_dict() alone, or {EXPORT}") from None

    def _storage(self, identity: Any) -> _Storage:
        _, kind, key, _, size, *view = identity
        if any(view) or not isinstance(key, str) or type(size) is not int or size < 0:
            raise InputError("a tensor's storage is described in an unknown way")
        storage = _Storage(key, kind.name.rpartition(".")[2].removesuffix("Storage"), size)
        return self.storages.setdefault(key, storage)


def read_zip(path: Path) -> Weights:
    with malformed("the PyTorch file is damaged or cut off"), zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        if any(name.endswith("/constants.pkl") for name in names):
            raise InputError(f"this is a TorchScript program, and code from a model file is never run; {EXPORT}")
        pickled = [name for name in names if name.endswith("/data.pkl")]
        if len(pickled) != 1:
            raise InputError(f"this archive of pickles is not a state dict from torch.save; {EXPORT}")
        folder = pickled[0].removesuffix("data.pkl")
        if f"{folder}byteorder" in names and unpacked(archive, f"{folder}byteorder") != b"little":
            raise InputError("it was saved on a big-endian machine, which is not supported")
        document = _Reader().unpickle(io.BytesIO(unpacked(archive, pickled[0])))
        return _weights(document, lambda key: unpacked(archive, f"{folder}data/{key}"))


def read_legacy(path: Path) -> Weights:
    """Five pickles: a magic number, a version, the platform, the data, and the order of the storages that follow."""
    file, reader = io.BytesIO(path.read_bytes()), _Reader()
    with malformed("the PyTorch file is damaged or cut off"):
        magic = reader.unpickle(file)
        if type(magic) is not int or magic != _MAGIC:
            raise InputError(f"a pickle can run code, so only those from torch.save are read; {EXPORT}")
        _, platform, document, keys = (reader.unpickle(file) for _ in range(4))
        if platform["little_endian"] is not True:
            raise InputError("it was saved on a big-endian machine, which is not supported")
        contents = {}
        for key in keys:
            if not isinstance(key, str) or int.from_bytes(file.read(8), "little") != reader.storages[key].size:
                raise InputError("the PyTorch file is damaged or cut off")
            contents[key] = file.read(reader.storages[key].size * reader.storages[key].dtype.itemsize)
        return _weights(document, contents.__getitem__)


def _weights(document: Any, contents: Callable[[str], bytes]) -> Weights:
    state, tensors, total = _state_dict(document), {}, 0
    for name, tensor in state.items():
        with located(f"tensor {name!r}"):
            storage = tensor.storage
            if storage.kind in ("Half", "BFloat16"):
                raise low_precision("16 bits")
            data = contents(storage.key)
            total += max(len(data), math.prod(tensor.shape) * storage.dtype.itemsize)
            check_unpacked(total)
            # numpy checks that the shape and the strides stay within the data.
            size = storage.dtype.itemsize
            strides = [stride * size for stride in tensor.strides]
            if not data or max([*strides, tensor.offset], default=0) > len(data):
                raise InputError("it lies outside its storage, so the file is damaged or cut off")
            tensors[name] = np.ndarray(tensor.shape, storage.dtype, data, tensor.offset * size, strides).copy()
    modules = [str(name) for name in state.attributes.get("_metadata") or ()]
    return Weights(tensors, ordered=True, advice=EXPORT, modules=modules)


def _state_dict(document: Any) -> pickles.Dictionary:
    """The document itself, or the one state dict in a checkpoint."""

    def is_state(value: Any) -> bool:
        entries = value.items() if isinstance(value, pickles.Dictionary) else []
        return bool(entries) and all(isinstance(k, str) and isinstance(v, _Tensor) for k, v in entries)

    if is_state(document):
        return document
    found = [key for key, value in document.items() if is_state(value)] if isinstance(document, dict) else []
    if len(found) != 1:
        cause = f"several state dicts ({', '.join(map(repr, found[:5]))})" if found else "no state dict"
        raise InputError(f"it holds {cause}; save one with torch.save(model.state_dict(), path), or {EXPORT}")
    return document[found[0]]
