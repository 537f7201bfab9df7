"""Keras files: HDF5, the .keras archive, an architecture in JSON beside its weights, and weights alone."""

import json
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted, located
from explorer.formats.trained import chain
from explorer.formats.trained.heads import to_model
from explorer.formats.trained.inputs import Inputs
from explorer.formats.trained.keras_activations import Dialect
from explorer.formats.trained.keras_graph import replay
from explorer.formats.trained.keras_store import DAMAGED, Store, open_hdf5, short_name, text
from explorer.formats.trained.refusals import malformed, unpacked
from explorer.formats.trained.signatures import ARCHITECTURE
from explorer.model.model import Model
from explorer.runtime import paths

_WEIGHTS_SUFFIXES = (".weights.h5", "_weights.h5", ".h5", ".hdf5")
_SAVE_WHOLE = 'save the whole model with model.save("model.keras")'
_NORM_VARIABLES = {
    4: ("gamma", "beta", "moving_mean", "moving_variance"),
    3: ("beta", "moving_mean", "moving_variance"),
    2: ("moving_mean", "moving_variance"),
}


@np.errstate(all="ignore")
def read_hdf5(path: Path, assume_sign: bool, inputs: Inputs) -> Model:
    with malformed(DAMAGED), open_hdf5(path.read_bytes()) as file:
        store = Store(file)
        if "model_config" in file.attrs:
            config = _parse(text(file.attrs["model_config"]), "model_config")
            dialect = Dialect(_is_keras_3(text(file.attrs.get("keras_version", "2"))), names_modules=False)
            return to_model(replay(config, store, dialect, inputs), path.stem)
        if architecture := _architecture_beside(path):
            with located(architecture.name):
                return _with_architecture(architecture, store, inputs)
        return chain.to_model(_weights_alone(store), path.stem, assume_sign, inputs)


@np.errstate(all="ignore")
def read_archive(path: Path, inputs: Inputs) -> Model:
    with malformed(DAMAGED), zipfile.ZipFile(path) as archive:
        for name in ("config.json", "metadata.json", "model.weights.h5"):
            if name not in archive.namelist():
                raise InputError(f"this zip archive has no {name}, so it is not a Keras model")
        config = _parse(unpacked(archive, "config.json"), "config.json")
        version = _parse(unpacked(archive, "metadata.json"), "metadata.json")["keras_version"]
        with open_hdf5(unpacked(archive, "model.weights.h5")) as file:
            dialect = Dialect(_is_keras_3(version), names_modules=True)
            return to_model(replay(config, Store(file), dialect, inputs), path.stem)


@np.errstate(all="ignore")
def read_architecture(path: Path, inputs: Inputs) -> Model:
    """From what model.to_json() gives."""
    stem = "model" if path.name == "config.json" else path.stem
    candidates = [path.with_name(stem + suffix) for suffix in _WEIGHTS_SUFFIXES]
    found = [candidate for candidate in candidates if candidate.is_file()]
    if len(found) != 1:
        names = " or ".join(candidate.name for candidate in found or candidates[::2])
        cause = f"its weights could be {names}; keep just one" if found else f"put its weights beside it as {names}"
        raise InputError(f"this is a Keras architecture without weights: {cause}")
    with located(found[0].name):
        paths.check_size(found[0], budget.MAX_MODEL_BYTES)
        data = found[0].read_bytes()
    with malformed(f"{found[0].name} is damaged, or doesn't fit this architecture"), open_hdf5(data) as file:
        return _with_architecture(path, Store(file), inputs)


def _architecture_beside(weights: Path) -> Path | None:
    stem = next((weights.name.removesuffix(s) for s in _WEIGHTS_SUFFIXES if weights.name.endswith(s)), weights.stem)
    path = weights.with_name(f"{stem}.json")
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return path if re.match(ARCHITECTURE, file.read(256)) else None


def _with_architecture(path: Path, store: Store, inputs: Inputs) -> Model:
    paths.check_size(path, budget.MAX_MODEL_BYTES)
    config = _parse(path.read_bytes(), "the architecture")
    # Only Keras 2 notes its version here.
    dialect = Dialect(_is_keras_3(config.get("keras_version", "3")), names_modules="module" in config)
    return to_model(replay(config, store, dialect, inputs), path.stem)


def _parse(document: str | bytes, name: str) -> Any:
    with malformed(f"{name} is not valid JSON"):
        return json.loads(document)


def _is_keras_3(version: str) -> bool:
    return not version.startswith(("1.", "2"))


def _weights_alone(store: Store) -> chain.Weights:
    if store.is_named:
        layers = store.listed("", "layer_names")
        found = [path for layer in layers for path in store.paths(layer)]
        if not found:
            raise InputError(f"this HDF5 file holds no Keras layers; {_SAVE_WHOLE}")
        tensors = {f"{path.split('/')[-2]}/{short_name(path)}": store.array(path) for path in found}
        if len(tensors) != len(found):
            raise InputError("several of its variables have the same name")
        return chain.Weights(tensors, ordered=True, advice=_SAVE_WHOLE, modules=layers)
    tensors, assumed = {}, []
    for layer, variables in store.numbered.items():
        kind, number = layer[-1]
        name = f"{kind}_{number}" if number else kind
        if len(layer) > 1 or not kind.endswith(("dense", "batchnormalization")):
            raise InputError(f"the variables of {name!r} don't tell what that layer does; {_SAVE_WHOLE}")
        roles = ("kernel", "bias")[: len(variables)] if kind.endswith("dense") else _NORM_VARIABLES.get(len(variables))
        if not roles or sorted(variables) != list(range(len(roles))):
            raise InputError(f"{name!r} has {counted(len(variables), 'variable')}, which is not usual; {_SAVE_WHOLE}")
        if len(roles) == 3:
            assumed.append(f"the first of the three variables of {name} is β, as with scale=False")
        tensors |= {f"{name}/{role}": store.array(variables[k]) for k, role in enumerate(roles)}
    modules = [re.split(r"[/\\]", path)[-2] for path in store.items if path.endswith("/vars")]
    return chain.Weights(tensors, ordered=False, advice=_SAVE_WHOLE, assumed=tuple(assumed), modules=modules)
