"""The variables in a Keras HDF5 file, which are filed either by name or by number."""

import io
import math
import re
import struct
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import h5py
import numpy as np

from explorer.errors import InputError, counted, located
from explorer.formats.trained.refusals import check_unpacked, low_precision

DAMAGED = "the file is damaged or cut off, or is not from Keras"
Address = tuple[tuple[str, str, int], ...]
"""For each enclosing model and then the layer: its name, its class, and how many of that class came before it."""

_STEP = r"(?:layers|_layer_checkpoint_dependencies)/(\w+?)(?:_(\d+))?/"
_NUMBERED = re.compile(rf"(?:{_STEP})+vars/(?P<number>\d+)")
_ATTRIBUTES = re.compile(rb"(?:model_config|keras_version|layer_names|weight_names)\0")
"""All that are ever read."""
_VARIABLE_LENGTH, _STRING = 9, 1


def open_hdf5(data: bytes) -> h5py.File:
    _check_heaps(data)
    for name in _ATTRIBUTES.finditer(data):
        _check_lengths(data, name.start(), name.end())
    return h5py.File(io.BytesIO(data))


def _check_heaps(data: bytes) -> None:
    """The HDF5 library loops for ever on a damaged heap of strings."""
    end = 0
    while (start := data.find(b"GCOL\x01", end)) >= 0:
        at = start + 16
        end = max(at, start + int.from_bytes(data[start + 8 : at], "little"))
        while at + 16 <= min(end, len(data)):
            index, size = struct.unpack_from("<H6xQ", data, at)
            # Entry 0 is the free space, and its size includes its header.
            at += 16 + (size + 7) // 8 * 8 if index else size
            if at > end or (not index and size < 16):
                raise InputError(DAMAGED)


def _check_lengths(data: bytes, name_start: int, name_end: int) -> None:
    """The library allocates the length that an attribute states for a string, up to 4 GB, before it looks at it.

    An attribute is a header with three sizes, and then its name, its type, its shape and its values.
    """
    for version, header_size, alignment in [(1, 8, 8), (2, 8, 1), (3, 9, 1)]:
        found, *sizes = struct.unpack_from("<BxHHH", data, max(0, name_start - header_size))
        if found != version or sizes[0] != name_end - name_start:
            continue
        _, type_at, shape_at, values_at = accumulate((size + -size % alignment for size in sizes), initial=name_start)
        kind, contents, value_size, character_size = struct.unpack_from("<BB2xI4xI", data, type_at)
        if kind % 16 != _VARIABLE_LENGTH:
            continue
        if contents % 16 != _STRING or character_size != 1:  # the library crashes on these
            raise InputError(DAMAGED)
        shape_version, rank = struct.unpack_from("BB", data, shape_at)
        count = math.prod(struct.unpack_from(f"<{rank}Q", data, shape_at + (8 if shape_version == 1 else 4)))
        lengths = np.ndarray(count, "<u4", data, values_at, max(value_size, 4))
        if int(lengths.sum(dtype=np.uint64)) > len(data):
            raise InputError(f"{DAMAGED} (a string is said to be longer than the file)")


def text(value: str | bytes) -> str:
    return value.decode() if isinstance(value, bytes) else value


class Store:
    def __init__(self, file: h5py.File) -> None:
        # Visiting passes over soft and external links, which looking up a path would follow.
        self.items: dict[str, Any] = {"": file}
        file.visititems(self.items.__setitem__)
        self.root = "model_weights/" if "model_weights" in self.items else ""
        self.numbered: dict[tuple[tuple[str, int], ...], dict[int, str]] = defaultdict(dict)
        """The paths of each layer's variables. Archives file a layer under its class, in the model's order."""
        for path in self.items:
            if match := _NUMBERED.fullmatch(path.replace("\\", "/")):
                steps = re.findall(_STEP, match[0])
                layer = tuple((kind.replace("_", ""), int(number or 0)) for kind, number in steps)
                self.numbered[layer][int(match["number"])] = path
        self.is_named = not self.numbered
        self._read: set[str] = set()
        self._unpacked = 0

    def listed(self, group: str, attribute: str) -> list[str]:
        item = self.items.get((self.root + group).rstrip("/"))
        return [] if item is None else [text(name) for name in item.attrs.get(attribute, [])]

    def paths(self, layer: str) -> list[str]:
        """Of the variables of a layer of the outermost model, with those of any layers inside it."""
        return [f"{self.root}{layer}/{name}" for name in self.listed(layer, "weight_names")]

    def variables(self, address: Address, names: Sequence[str]) -> list[np.ndarray]:
        paths = self._by_name(address, names) if self.is_named else self._by_number(address, names)
        self._read.update(paths)
        # Normalization counts its examples in an integer, which is of no use here.
        return [np.zeros(()) if name == "count" else self.array(path) for name, path in zip(names, paths, strict=True)]

    def _by_name(self, address: Address, names: Sequence[str]) -> list[str]:
        paths = self.paths(address[0][0])
        if len(address) > 1:
            paths = [path for path in paths if path.split("/")[-2] == address[-1][0]]
        found = {short_name(path): path for path in paths}
        if len(found) != len(paths):
            raise InputError("several of its variables have the same name")
        if missing := [name for name in names if name not in found]:
            raise InputError(f"its {missing[0]} is missing from the file")
        return [found[name] for name in names]

    def _by_number(self, address: Address, names: Sequence[str]) -> list[str]:
        paths = self.numbered.get(tuple((kind, number) for _, kind, number in address), {})
        if sorted(paths) != list(range(len(names))):
            raise InputError(f"the file has {counted(len(paths), 'variable')} for its {', '.join(names)}")
        return [paths[k] for k in range(len(names))]

    def check_all_read(self) -> None:
        """A variable that no layer has asked for may change what the network computes."""
        if self.is_named:
            groups = [path.removeprefix(self.root) for path in self.items if path.startswith(self.root)]
            held = [path for group in groups if group and "/" not in group for path in self.paths(group)]
        else:
            held = [path for paths in self.numbered.values() for path in paths.values()]
        for path in held:
            if path not in self._read and "seed_generator" not in path:
                raise InputError(f"the variable {path!r} has no known part in its layer, so the file is not read")

    def array(self, path: str) -> np.ndarray:
        dataset = self.items.get(path)
        with located(path):
            if not isinstance(dataset, h5py.Dataset) or dataset.is_virtual or dataset.external:
                raise InputError("it is not stored in this file, and links to other files are not followed")
            if dataset.dtype.kind != "f" or dataset.dtype.itemsize < 4:
                raise low_precision(str(dataset.dtype))
            self._unpacked += max(dataset.size, math.prod(dataset.chunks or ())) * dataset.dtype.itemsize
            check_unpacked(self._unpacked)
            return np.asarray(dataset)


def short_name(path: str) -> str:
    """'dense/kernel:0' is 'kernel'."""
    return path.rpartition("/")[2].partition(":")[0]
