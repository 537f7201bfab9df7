"""Keras files: HDF5, the .keras archive, and weights without an architecture."""

import io
import json
import math
import re
import struct
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from explorer.errors import InputError, counted, located
from explorer.formats.trained.heads import to_model
from explorer.formats.trained.keras_layers import DEFAULT_EPSILON, Entry, replay
from explorer.formats.trained.refusals import AssumptionsNeeded, check_unpacked, low_precision, malformed
from explorer.model.model import Model

_DAMAGED = "the file is damaged or cut off, or is not from Keras"
_SAVE_WHOLE = 'save the whole model with model.save("model.keras")'
_NUMBERED = re.compile(r"(?:layers|_layer_checkpoint_dependencies)/(\w+?)(?:_(\d+))?/vars/(\d+)")
_BATCH_NORM = {"gamma", "beta", "moving_mean", "moving_variance"}


@np.errstate(all="ignore")
def read_hdf5(path: Path, assume_sign: bool) -> Model:
    with malformed(_DAMAGED), _open(path.read_bytes()) as file:
        store = _Store(file)
        if "model_config" not in file.attrs:
            return _weights_only(store, path.stem, assume_sign)
        config = _parse(_text(file.attrs["model_config"]), "model_config")
        keras_3 = _is_keras_3(_text(file.attrs.get("keras_version", "2")))
        return to_model(replay(config, store.named, keras_3), path.stem)


@np.errstate(all="ignore")
def read_archive(path: Path) -> Model:
    with malformed(_DAMAGED), zipfile.ZipFile(path) as archive:
        config = _parse(_member(archive, "config.json"), "config.json")
        version = _parse(_member(archive, "metadata.json"), "metadata.json")["keras_version"]
        with _open(_member(archive, "model.weights.h5")) as file:
            return to_model(replay(config, _Store(file).numbered, _is_keras_3(version)), path.stem)


def _open(data: bytes) -> h5py.File:
    """The HDF5 library loops for ever on a damaged heap of strings, so each heap is walked here first."""
    end = 0
    while (start := data.find(b"GCOL\x01", end)) >= 0:
        at = start + 16
        end = max(at, start + int.from_bytes(data[start + 8 : at], "little"))
        while at + 16 <= min(end, len(data)):
            index, size = struct.unpack_from("<H6xQ", data, at)
            # Entry 0 is the free space, and its size includes its header.
            at += 16 + (size + 7) // 8 * 8 if index else size
            if at > end or (not index and size < 16):
                raise InputError(_DAMAGED)
    return h5py.File(io.BytesIO(data))


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if name not in archive.namelist():
        raise InputError(f"this zip archive has no {name}, so it is not a Keras model")
    member = archive.getinfo(name)
    check_unpacked(member.file_size)
    # Only for these two does zipfile stop unpacking at the declared size.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{name} is compressed in a way that Keras doesn't use")
    with archive.open(member) as file:
        return file.read(member.file_size)


def _parse(text: str | bytes, name: str) -> Any:
    with malformed(f"{name} is not valid JSON"):
        return json.loads(text)


def _text(value: str | bytes) -> str:
    return value.decode() if isinstance(value, bytes) else value


def _is_keras_3(version: str) -> bool:
    return not version.startswith(("1.", "2"))


class _Store:
    """The variables in an HDF5 file."""

    def __init__(self, file: h5py.File) -> None:
        # Visiting passes over soft and external links, which looking up a path would follow.
        self.items: dict[str, Any] = {"": file}
        file.visititems(self.items.__setitem__)
        self.root = "model_weights/" if "model_weights" in self.items else ""
        self.unpacked = 0
        found: dict[str, dict[int, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
        for path in self.items:
            if match := _NUMBERED.fullmatch(path.replace("\\", "/")):
                found[match[1].replace("_", "")][int(match[2] or 0)][int(match[3])] = path
        self.unread = {kind: [layers[k] for k in sorted(layers)] for kind, layers in found.items()}

    def listed(self, group: str, attribute: str) -> list[str]:
        item = self.items.get((self.root + group).rstrip("/"))
        return [] if item is None else [_text(name) for name in item.attrs.get(attribute, [])]

    def paths(self, layer: str) -> dict[str, str]:
        """By short name: 'dense/kernel:0' is 'kernel'."""
        names = self.listed(layer, "weight_names")
        paths = {name.rpartition("/")[2].partition(":")[0]: f"{self.root}{layer}/{name}" for name in names}
        if len(paths) != len(names):
            raise InputError("several of its variables have the same name")
        return paths

    def named(self, layer: Entry, names: Sequence[str]) -> list[np.ndarray]:
        paths = self.paths(layer["config"]["name"])
        if missing := [name for name in names if name not in paths]:
            raise InputError(f"its {missing[0]} is missing from the file")
        return [self.array(paths[name]) for name in names]

    def numbered(self, layer: Entry, names: Sequence[str]) -> list[np.ndarray]:
        """Archives file the layers by class, in the model's order, and number their variables."""
        layers = self.unread.get(layer["class_name"].lower())
        paths = layers.pop(0) if layers else {}
        if sorted(paths) != list(range(len(names))):
            raise InputError(f"the file has {counted(len(paths), 'variable')} for its {', '.join(names)}")
        return [self.array(paths[k]) for k in range(len(names))]

    def array(self, path: str) -> np.ndarray:
        dataset = self.items.get(path)
        with located(path):
            if not isinstance(dataset, h5py.Dataset) or dataset.is_virtual or dataset.external:
                raise InputError("it is not stored in this file, and links to other files are not followed")
            if dataset.dtype.kind != "f" or dataset.dtype.itemsize < 4:
                raise low_precision(str(dataset.dtype))
            self.unpacked += max(dataset.size, math.prod(dataset.chunks or ())) * dataset.dtype.itemsize
            check_unpacked(self.unpacked)
            return np.asarray(dataset)


def _weights_only(store: _Store, name: str, assume_sign: bool) -> Model:
    if store.unread:
        raise InputError(
            "the file holds only numbered weights, without the order of the layers, their quantizers or "
            f"their activations; {_SAVE_WHOLE}"
        )
    layers = [layer for name in store.listed("", "layer_names") if (layer := _assumed_layer(store, name))]
    kernels = [layer["config"]["inputs"] for layer in layers if layer["class_name"] == "QuantDense"]
    if not kernels:
        raise InputError(f"this HDF5 file holds no dense Keras layers; {_SAVE_WHOLE}")
    assumptions = "every weight is the sign of its stored value, every hidden activation is a sign, and sign(0) is +1"
    if len(kernels) < len(layers):
        assumptions += f"; also that batch norm has ε = {DEFAULT_EPSILON:g}"
    if not assume_sign:
        raise AssumptionsNeeded(
            "the file holds only weights, without quantizers, activations or batch norm's ε. "
            f"--assume-sign reads it on the assumption that {assumptions}. For any other network, such as a "
            f"ternary one, that gives wrong labels, so if you can, {_SAVE_WHOLE}"
        )
    config = {
        "class_name": "Sequential",
        "config": {"layers": layers, "build_input_shape": [None, kernels[0]]},
    }
    model = to_model(replay(config, store.named, keras_3=False), name)
    return replace(model, notes=(f"The file holds only weights. It is assumed that {assumptions}.", *model.notes))


def _assumed_layer(store: _Store, name: str) -> Entry | None:
    with located(f"layer {name!r}"):
        paths = store.paths(name)
        if not paths:
            return None
        if {"moving_mean"} <= paths.keys() <= _BATCH_NORM:
            config = {"name": name, "scale": "gamma" in paths, "center": "beta" in paths}
            return {"class_name": "BatchNormalization", "config": config}
        shape = store.array(paths["kernel"]).shape if {"kernel"} <= paths.keys() <= {"kernel", "bias"} else ()
        if len(shape) != 2:
            raise InputError(f"its variables ({', '.join(paths)}) are not those of a dense layer or batch norm")
        config = {"name": name, "inputs": shape[0], "units": shape[1], "use_bias": "bias" in paths}
        quantizers = dict.fromkeys(["input_quantizer", "kernel_quantizer"], "ste_sign")
        return {"class_name": "QuantDense", "config": config | quantizers}
