"""Named arrays: safetensors, and numpy's .npz."""

import io
import json
import math
import tokenize
import zipfile
from pathlib import Path

import numpy as np

from explorer.errors import InputError, located
from explorer.formats.trained.chain import Weights
from explorer.formats.trained.refusals import check_unpacked, low_precision, malformed, unpacked
from explorer.formats.trained.torch_file import EXPORT

_TYPES = {"F64": "f8", "F32": "f4", "I64": "i8", "I32": "i4", "I16": "i2", "I8": "i1"}


def read_safetensors(path: Path) -> Weights:
    """The length of a JSON header, the header, and the bytes that it points into."""
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    tensors, total = {}, 0
    with malformed("the safetensors file is damaged or cut off"):
        header = json.loads(data[8:start])
        header.pop("__metadata__", None)
        for name, entry in header.items():
            with located(f"tensor {name!r}"):
                if entry["dtype"] not in _TYPES:
                    raise low_precision(str(entry["dtype"]))
                first, end = entry["data_offsets"]
                if not 0 <= first <= end <= len(data) - start or min(entry["shape"], default=0) < 0:
                    raise InputError("it lies outside the file, which is damaged or cut off")
                check_unpacked(total := total + end - first)
                values = np.frombuffer(data[start + first : start + end], "<" + _TYPES[entry["dtype"]])
                tensors[name] = values.reshape(entry["shape"])
    return Weights(tensors, ordered=False, advice=EXPORT)


def read_npz(path: Path) -> Weights:
    with malformed("the .npz file is damaged or cut off"), zipfile.ZipFile(path) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()))
        tensors = {}
        for name in archive.namelist():
            with located(name):
                tensors[name.removesuffix(".npy")] = _array(unpacked(archive, name))
    if unnamed := [name for name in tensors if "." not in name and "/" not in name]:
        raise InputError(
            f"the name {unnamed[0]!r} doesn't tell the array's layer and role; name the arrays as PyTorch does, such "
            "as fc1.weight (a row for each unit) and fc1.bias, or export the network to ONNX"
        )
    return Weights(tensors, ordered=True, advice="export the network to ONNX")


def _array(data: bytes) -> np.ndarray:
    """numpy's own reader allocates whatever the header declares, so only the header is left to it."""
    file = io.BytesIO(data)
    is_old = np.lib.format.read_magic(file) == (1, 0)
    try:
        header = np.lib.format.read_array_header_1_0(file) if is_old else np.lib.format.read_array_header_2_0(file)
    except (SyntaxError, tokenize.TokenError):
        raise InputError("its header is damaged") from None
    shape, by_columns, dtype = header
    if dtype.kind not in "if":
        cause = "pickled objects, which can run code" if dtype.hasobject else f"values of the type {dtype}"
        raise InputError(f"it holds {cause}, and not signed numbers")
    if dtype.kind == "f" and dtype.itemsize < 4:
        raise low_precision(str(dtype))
    if min(shape, default=0) < 0:
        raise InputError("its shape is negative")
    return np.frombuffer(data, dtype, math.prod(shape), file.tell()).reshape(shape, order="F" if by_columns else "C")
