"""Open a model file of any format, or a shipped example."""

import os
import re
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from explorer import budget
from explorer.errors import InputError, located
from explorer.formats import json_model
from explorer.formats.group_columns import notes_on_columns
from explorer.formats.trained.inputs import Inputs, parse_inputs
from explorer.formats.trained.refusals import AssumptionsNeeded, InputsNeeded, malformed
from explorer.formats.trained.signatures import ARCHITECTURE, NOT_MODELS
from explorer.model.model import Model
from explorer.runtime import paths

__all__ = ["SUFFIXES", "AssumptionsNeeded", "InputsNeeded", "example_names", "load"]

SUFFIXES = (
    *(".json", ".cnf", ".dimacs", ".formula", ".sdd", ".nnf"),
    *(".h5", ".hdf5", ".keras", ".onnx", ".qonnx", ".pt", ".pth", ".safetensors", ".npz"),
)
"""The usual suffixes of the formats that load, for file dialogs."""

_SIGNATURES = {
    "hdf5": rb"\x89HDF\r\n\x1a\n",
    "zip": rb"PK\x03\x04",
    "safetensors": rb'.{4}\0{4}\{\s*"',  # it starts with a length, which can look like any shorter signature
    "pickle": rb"\x80[\x02-\x05]",
    "onnx": rb"\x08[\x01-\x20][\x12\x1a\x22\x28\x32\x3a]",  # ir_version, then the tag of a later field
    "architecture": ARCHITECTURE,
    "json": rb"(\xef\xbb\xbf)?\s*[{\[]",
    "dimacs": rb"(\xef\xbb\xbf)?\s*(?i:c\s|(c[^\n]*\n\s*)*p\s+cnf)",
}
_LOGIC_SUFFIXES = (".formula", ".sdd", ".nnf")
_BY_SUFFIX = {".json": "json", ".cnf": "dimacs", ".dimacs": "dimacs", ".onnx": "onnx", ".qonnx": "onnx"}


def example_names() -> list[str]:
    return sorted(path.stem for path in paths.EXAMPLES.glob("*.json"))


def example_path(name: str) -> Path:
    return paths.EXAMPLES / f"{name}.json"


def load(source: str | os.PathLike[str], *, assume_sign: bool = False, inputs: Any = None) -> Model:
    """Read a model from a path, or a shipped example by its name.

    `inputs` is what a trained network was fed for off and on, such as (0, 1), or "real".
    """
    path, fed = Path(source), parse_inputs(inputs)
    with located(source):
        if not path.is_file() and str(source) in example_names():
            path = example_path(str(source))
        if not path.exists():
            raise InputError(f"no such file; the examples are {', '.join(example_names())}")
        if (path / "saved_model.pb").exists():
            raise InputError('a SavedModel folder is not supported; use model.save("model.keras") instead')
        paths.check_size(path, budget.MAX_MODEL_BYTES)
        model = _read(path, assume_sign, fed)
        slips = [note for note in notes_on_columns(model.features) if note not in model.notes]
        return replace(model, notes=(*model.notes, *slips)) if slips else model


def _format(path: Path) -> str | None:
    """Contents come first, since suffixes mislead: TensorFlow 2.10 writes HDF5 under '.keras'."""
    if path.suffix.lower() in _LOGIC_SUFFIXES:  # these too may start with a 'c'
        return "logic"
    with path.open("rb") as file:
        start = file.read(4096)
    for name, signature in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return _archive_format(path) if name == "zip" else name
    for signature, cause in NOT_MODELS.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(cause)
    return _BY_SUFFIX.get(path.suffix.lower())


def _archive_format(path: Path) -> str:
    with malformed("the zip archive is damaged or cut off"), zipfile.ZipFile(path) as archive:
        names = archive.namelist()
    if any(name.endswith(".pkl") for name in names):
        return "torch"
    return "npz" if names and all(name.endswith(".npy") for name in names) else "keras"


def _read(path: Path, assume_sign: bool, inputs: Inputs) -> Model:
    # Readers are slow to import, h5py and onnx above all, so only the files that need one pay for it.
    match kind := _format(path):
        case "json":
            return json_model.read(path)
        case "logic":
            from explorer.formats import formula_text, nnf_file, sdd_file

            by_suffix = {".formula": formula_text.read, ".sdd": sdd_file.read, ".nnf": nnf_file.read}
            return by_suffix[path.suffix.lower()](path)
        case "dimacs":
            from explorer.formats import dimacs

            return dimacs.read(path)
        case "hdf5" | "keras" | "architecture":
            from explorer.formats.trained import keras_file

            if kind == "hdf5":
                return keras_file.read_hdf5(path, assume_sign, inputs)
            read = keras_file.read_archive if kind == "keras" else keras_file.read_architecture
            return read(path, inputs)
        case "onnx":
            from explorer.formats.trained import onnx_file

            return onnx_file.read(path, inputs)
        case "torch" | "pickle" | "safetensors" | "npz":
            from explorer.formats.trained import array_files, chain, torch_file

            readers = {
                "torch": torch_file.read_zip,
                "pickle": torch_file.read_legacy,
                "safetensors": array_files.read_safetensors,
                "npz": array_files.read_npz,
            }
            return chain.to_model(readers[kind](path), path.stem, assume_sign, inputs)
    raise InputError(f"not a model file; the usual suffixes are {', '.join(SUFFIXES)}")
