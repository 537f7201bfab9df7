"""Open a model file of any format, or a shipped example."""

import os
import re
import zipfile
from pathlib import Path

from explorer import budget
from explorer.errors import InputError, located
from explorer.formats import dimacs, json_model
from explorer.formats.trained.refusals import AssumptionsNeeded, malformed
from explorer.model.model import Model
from explorer.runtime import paths

__all__ = ["SUFFIXES", "AssumptionsNeeded", "example_names", "load"]

SUFFIXES = (".json", ".cnf", ".dimacs", ".h5", ".hdf5", ".keras", ".onnx", ".qonnx")
"""The usual suffixes of the formats that load, for file dialogs."""

_SIGNATURES = {
    "hdf5": rb"\x89HDF\r\n\x1a\n",
    "zip": rb"PK\x03\x04",
    "pickle": rb"\x80[\x02-\x05]",
    "safetensors": rb'.{4}\0{4}\{\s*"',
    "onnx": rb"\x08[\x01-\x20][\x12\x1a\x22\x28\x32\x3a]",  # ir_version, then the tag of a later field
    "json": rb"(\xef\xbb\xbf)?\s*[{\[]",
    "dimacs": rb"(\xef\xbb\xbf)?\s*(?i:c\s|(c[^\n]*\n\s*)*p\s+cnf)",
}
_BY_SUFFIX = {".json": "json", ".cnf": "dimacs", ".dimacs": "dimacs", ".onnx": "onnx", ".qonnx": "onnx"}
_EXPORT = 'export the network with torch.onnx.export(model.eval(), (torch.ones(1, n_features),), "model.onnx")'


def example_names() -> list[str]:
    return sorted(path.stem for path in paths.EXAMPLES.glob("*.json"))


def example_path(name: str) -> Path:
    return paths.EXAMPLES / f"{name}.json"


def load(source: str | os.PathLike[str], *, assume_sign: bool = False) -> Model:
    """Read a model from a path, or a shipped example by its name."""
    path = Path(source)
    with located(source):
        if not path.is_file() and str(source) in example_names():
            path = example_path(str(source))
        if not path.exists():
            raise InputError(f"no such file; the examples are {', '.join(example_names())}")
        if (path / "saved_model.pb").exists():
            raise InputError('a SavedModel folder is not supported; use model.save("model.keras") instead')
        paths.check_size(path, budget.MAX_MODEL_BYTES)
        return _read(path, assume_sign)


def _format(path: Path) -> str | None:
    """Contents come first, since suffixes mislead: TensorFlow 2.10 writes HDF5 under '.keras'."""
    with path.open("rb") as file:
        start = file.read(4096)
    for name, signature in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return "pickle" if name == "zip" and _holds_pickle(path) else name
    return _BY_SUFFIX.get(path.suffix.lower())


def _holds_pickle(path: Path) -> bool:
    with malformed("the zip archive is damaged or cut off"), zipfile.ZipFile(path) as archive:
        return any(name.endswith(".pkl") for name in archive.namelist())


def _read(path: Path, assume_sign: bool) -> Model:
    # h5py and onnx are slow to import, so only the files that need them pay for it.
    match kind := _format(path):
        case "json":
            return json_model.read(path)
        case "dimacs":
            return dimacs.read(path)
        case "hdf5" | "zip":
            from explorer.formats.trained import keras_file

            return keras_file.read_archive(path) if kind == "zip" else keras_file.read_hdf5(path, assume_sign)
        case "onnx":
            from explorer.formats.trained import onnx_file

            return onnx_file.read(path)
        case "pickle":
            raise InputError(f"a PyTorch checkpoint or other pickle can run code, so it is never opened; {_EXPORT}")
        case "safetensors":
            raise InputError(f"a state dict holds only weights, without the layers' order or activations; {_EXPORT}")
    raise InputError("not a model file; the formats are JSON, DIMACS CNF, Keras (.h5, .keras) and ONNX")
