"""The key "real" of a JSON model: a first layer on real numbers, which the model's "layers" follow."""

from typing import Annotated, Any

import msgspec
import numpy as np

from explorer import budget
from explorer.errors import InputError, counted, located
from explorer.formats import json_layers
from explorer.formats.json_text import convert, is_float, not_a_number
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.quantiser import Quantiser
from explorer.model.real import RealNetwork

Index = Annotated[int, msgspec.Meta(ge=0, le=budget.MAX_FEATURES)]


class _Quantiser(msgspec.Struct, forbid_unknown_fields=True):
    cuts: list[list[Any]]
    values: list[list[Any]]
    kinds: list[Index] | None = None


class _Real(msgspec.Struct, forbid_unknown_fields=True):
    weights: list[list[Any]]
    thresholds: list[Any]
    names: tuple[str, ...] = ()
    sources: list[list[Index]] | None = None
    inputs: Index = 0
    quantiser: _Quantiser | None = None
    # Version 0.2.0 also wrote the rows that its window showed. `workspace/migrations.py` makes a lesson of them.
    entity: Any = None
    reference: Any = None
    rows: Any = None


def from_document(document: Any, later: Network) -> RealNetwork:
    with located("real"):
        entry = convert(document, _Real)
        width = len(entry.weights[0]) if entry.weights else 0
        thresholds = matrix([entry.thresholds], len(entry.weights), "thresholds")[0]
        if entry.names and len(entry.names) != len(thresholds):
            raise InputError(f"'names' must have one for each of {counted(len(thresholds), 'neuron')}")
        weights, sources = matrix(entry.weights, width, "weights"), None
        if entry.sources is not None:
            sources, width = matrix(entry.sources, width, "sources").astype(np.int64), entry.inputs
        quantiser = _quantiser(entry.quantiser, width) if entry.quantiser else None
        return RealNetwork(weights, thresholds, later, entry.names, sources, entry.inputs, quantiser)


def _quantiser(entry: _Quantiser, n_features: int) -> Quantiser:
    cuts = tuple(matrix([row], len(row), "cuts")[0] for row in entry.cuts)
    values = tuple(matrix([row], len(row), "values")[0] for row in entry.values)
    return Quantiser(cuts, values, np.array(entry.kinds or [0] * n_features, dtype=np.int64))


def layer_keys(model: Model) -> dict[str, Any]:
    """The key "layers" of any network, after "real" if it has such a layer."""
    if isinstance(real := model.classifier, RealNetwork):
        return {"real": _to_document(real), "layers": json_layers.to_document(real.later)}
    return {"layers": model.network and json_layers.to_document(model.network)}


def _to_document(real: RealNetwork) -> dict[str, Any]:
    document = {"weights": real.weights.tolist(), "thresholds": real.thresholds.tolist()}
    if real.names:
        document["names"] = real.names
    if real.sources is not None:
        document |= {"inputs": real.n_inputs, "sources": real.sources.tolist()}
    if stairs := real.quantiser:
        cuts, values = ([row.tolist() for row in rows] for rows in (stairs.cuts, stairs.values))
        kinds = {"kinds": stairs.kinds.tolist()} if stairs.kinds.any() else {}
        document["quantiser"] = {"cuts": cuts, "values": values, **kinds}
    return document


def matrix(rows: list[list[Any]], width: int, key: str) -> np.ndarray:
    for number, row in enumerate(rows, start=1):
        if len(row) != width:
            raise InputError(f"{key}: row {number} has {counted(len(row), 'number')} instead of {width}")
        for value in row:
            if not is_float(value):
                raise not_a_number(value, f"{key}: a value in row {number}")
    return np.array(rows, dtype=np.float64).reshape(len(rows), width)
