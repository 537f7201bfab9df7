"""The key "real" of a JSON model: a first layer on real numbers, which the model's "layers" follow."""

from typing import Any

import msgspec
import numpy as np

from explorer.errors import InputError, counted, located
from explorer.formats import json_layers
from explorer.formats.json_text import convert, is_float, not_a_number
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.real import Contrast, RealNetwork, check_numbers


class _Real(msgspec.Struct, forbid_unknown_fields=True):
    weights: list[list[Any]]
    thresholds: list[Any]
    names: tuple[str, ...] = ()
    entity: list[Any] | None = None
    reference: list[Any] = []
    rows: list[list[Any]] = []


def from_document(document: Any, later: Network) -> RealNetwork | Contrast:
    with located("real"):
        entry = convert(document, _Real)
        width = len(entry.weights[0]) if entry.weights else 0
        thresholds = _matrix([entry.thresholds], len(entry.weights), "thresholds")[0]
        if entry.names and len(entry.names) != len(thresholds):
            raise InputError(f"'names' must have one for each of {counted(len(thresholds), 'neuron')}")
        real = RealNetwork(_matrix(entry.weights, width, "weights"), thresholds, later, entry.names)
        if entry.entity is None:
            return real
        entity, reference = _matrix([entry.entity, entry.reference], width, "entity and reference").tolist()
        return Contrast.of(real, entity, reference, check_numbers(_matrix(entry.rows, width, "rows")))


def layer_keys(model: Model) -> dict[str, Any]:
    """The key "layers" of any network, after "real" if it has such a layer."""
    classifier = model.classifier
    if isinstance(classifier, RealNetwork | Contrast):
        real = classifier.real if isinstance(classifier, Contrast) else classifier
        return {"real": _to_document(classifier), "layers": json_layers.to_document(real.later)}
    return {"layers": model.network and json_layers.to_document(model.network)}


def _to_document(classifier: RealNetwork | Contrast) -> dict[str, Any]:
    if isinstance(classifier, RealNetwork):
        names = {"names": classifier.names} if classifier.names else {}
        return {"weights": classifier.weights.tolist(), "thresholds": classifier.thresholds.tolist(), **names}
    pair = {"entity": classifier.entity, "reference": classifier.reference, "rows": classifier.rows.tolist()}
    return _to_document(classifier.real) | pair


def _matrix(rows: list[list[Any]], width: int, key: str) -> np.ndarray:
    for number, row in enumerate(rows, start=1):
        if len(row) != width:
            raise InputError(f"{key}: row {number} has {counted(len(row), 'number')} instead of {width}")
        for value in row:
            if not is_float(value):
                raise not_a_number(value, f"{key}: a value in row {number}")
    return np.array(rows, dtype=np.float64).reshape(len(rows), width)
