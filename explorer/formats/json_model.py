"""The program's own model format."""

import difflib
import math
import re
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from explorer import budget
from explorer.errors import InputError, counted, located
from explorer.formats import json_layers, json_real
from explorer.formats.json_text import check_version, convert, dumps, is_float, is_number, not_a_number, parse
from explorer.model.entities import EntityTable
from explorer.model.features import EPOCH, Feature, Target, date_text, unnamed
from explorer.model.model import Model
from explorer.model.real import check_numbers

FORMAT = 2
_INFINITE = {math.inf: Decimal("1e399"), -math.inf: Decimal("-1e399")}
"""JSON has no infinity, but these read back as one."""
_BOUNDS = ("above", "at_least", "at_most")
_DATE = re.compile(r"\d{1,4}([-./]\d\d?[-./]| [A-Za-z]{3})")
"""The start of a date in any spelling, so that one which is not ISO's is refused as a date."""
Count = Annotated[int, msgspec.Meta(ge=1, le=2**40)]
ClassIndex = Annotated[int, msgspec.Meta(ge=-1, le=2**20)]


class _Feature(msgspec.Struct, forbid_unknown_fields=True):
    name: str | None = None
    column: str | None = None
    equals: Any = None
    above: Any = None
    at_least: Any = None
    at_most: Any = None
    or_none: bool = False
    or_empty: bool = False


class _Target(msgspec.Struct, forbid_unknown_fields=True):
    column: str
    above: Any = None


class _Entities(msgspec.Struct, forbid_unknown_fields=True):
    rows: Annotated[list[str | list[Any]], msgspec.Meta(min_length=1)]
    name: str = "entities"
    counts: list[Count] | None = None
    classes: list[ClassIndex] | None = None
    raw: dict[str, list[Any]] = {}
    classes_from: str = ""


class _Header(msgspec.Struct):
    """All but the classifier."""

    name: str | None = None
    description: str = ""
    notes: list[str] = []
    classes: list[str | int] = []
    features: list[str | _Feature] | None = None
    target: _Target | None = None
    grid: tuple[int, int] | None = None
    colour: tuple[int, ...] = ()
    entities: Any = None
    weights: tuple[Annotated[float, msgspec.Meta(ge=0, le=1)], ...] = ()


def read(path: Path) -> Model:
    with budget.reading():
        return from_document(parse(path.read_bytes()), path.stem)


def from_document(document: Any, name: str) -> Model:
    check_version(document, "format", FORMAT)
    known = ["format", "real", "layers", *_Header.__struct_fields__]
    for key in sorted(document.keys() - known):
        if close := difflib.get_close_matches(key.strip().lower(), known, cutoff=0.85):
            raise InputError(f"unknown key {key!r}; did you mean {close[0]!r}?")
    if "lesson" in document and "layers" not in document:
        raise InputError("this is a lesson, whose name must end in .lesson")
    if "layers" not in document:
        raise InputError("'layers' is missing, so this is not a model file")
    network = json_layers.from_document(document["layers"])
    notes = [
        f"Layer {number}'s weights were rounded to fit 64 bits, so a sum very near a tie may go the other way."
        for number, layer in enumerate(network.layers, start=1)
        if layer.rounded
    ]
    classifier = json_real.from_document(document["real"], network) if "real" in document else network
    return with_header(Model.of(classifier, name, notes), document)


def with_header(model: Model, document: Any) -> Model:
    """The model's classifier with the names, rules and entities of a document."""
    header = convert(document, _Header)
    n = model.n_features
    with located("entities"):
        entities = None if header.entities is None else entities_from_document(header.entities, model)
    with located("target"):
        target = Target(header.target.column, _bound(header.target.above, "above")) if header.target else None
    features = unnamed(n)
    if header.features is not None:
        features = tuple(_feature(number, entry) for number, entry in enumerate(header.features, start=1))
    if document.get("format", 1) == 1:  # there, an empty cell is "not above" in every column
        features = tuple(replace(f, or_empty=True) if f.above is not None else f for f in features)
    return Model(
        name=header.name or model.name,
        classifier=model.classifier,
        features=features,
        classes=tuple(map(str, header.classes)),
        description=header.description,
        target=target,
        grid=header.grid,
        colour=header.colour,
        entities=entities,
        notes=tuple(dict.fromkeys([*header.notes, *model.notes])),
        weights=header.weights,
    )


def _bound(value: Any, key: str) -> float | None:
    if value is not None and not is_float(value):
        raise not_a_number(value, repr(key))
    return None if value is None else float(value)


def _date(value: Any, key: str) -> float:
    try:
        return (datetime.fromisoformat(value) - EPOCH).total_seconds()
    except (TypeError, ValueError):
        raise InputError(f"{key!r} is {str(value)[:40]}, not a date such as 2024-01-31 with no time zone") from None


def _feature(number: int, entry: str | _Feature) -> Feature:
    if isinstance(entry, str):
        return Feature(entry)
    with located(f"feature {number}"):
        if isinstance(entry.equals, list | dict):
            raise InputError("'equals' must be one value")
        bounds = {key: value for key in _BOUNDS if (value := getattr(entry, key)) is not None}
        is_date = any(isinstance(value, str) and _DATE.match(value) for value in bounds.values())
        numbers = {key: _date(value, key) if is_date else _bound(value, key) for key, value in bounds.items()}
        return Feature(
            name=f"x{number}" if entry.name is None else entry.name,
            column=entry.column,
            equals=None if entry.equals is None else str(entry.equals),
            above=numbers.get("above"),
            or_none=entry.or_none,
            at_least=numbers.get("at_least"),
            at_most=numbers.get("at_most"),
            is_date=is_date,
            or_empty=entry.or_empty,
        )


def entities_from_document(document: Any, model: Model) -> EntityTable:
    entry, n_classes = convert(document, _Entities), model.n_classes
    bits = _rows(entry.rows, model)
    for key, values in [("counts", entry.counts), ("classes", entry.classes), *entry.raw.items()]:
        if values is not None and len(values) != len(entry.rows):
            raise InputError(f"{key!r} has {counted(len(values), 'value')} for {counted(len(entry.rows), 'row')}")
    for number, k in enumerate(entry.classes or [], start=1):
        if k >= n_classes:
            raise InputError(f"row {number} has class {k}, but the classes are 0 to {n_classes - 1}")
    counts = np.array(entry.counts or [1] * len(bits), dtype=np.int64)
    classes = None if entry.classes is None else np.array(entry.classes, dtype=np.int64)
    raw = {column: _raw_column(values) for column, values in entry.raw.items()}
    return EntityTable(entry.name, bits, counts, classes, raw, entry.classes_from)


def _raw_column(values: list[Any]) -> np.ndarray:
    """`parse` gives a decimal that comes again as the same object, so each object is converted only once."""
    identities = np.fromiter(map(id, values), np.uintp, len(values))
    _, firsts, codes = np.unique(identities, return_index=True, return_inverse=True)
    distinct = [values[i] for i in firsts.tolist()]
    if all(value is None or is_number(value) for value in distinct):
        return np.array(distinct, dtype=float)[codes]
    return np.array(["" if value is None else str(value) for value in distinct], dtype=object)[codes]


def _rows(rows: list[Any], model: Model) -> np.ndarray:
    """Each is a text of 0s and 1s, or a list of numbers for a model that takes those."""
    n_features = model.n_features
    if not model.takes_bits and all(isinstance(row, list) for row in rows):
        return check_numbers(json_real.matrix(rows, n_features, "rows"))
    for number, row in enumerate(rows, start=1):
        if not isinstance(row, str) or len(row) != n_features or row.strip("01"):
            raise InputError(f"row {number} must be {n_features} characters, each 0 or 1")
    bits = np.frombuffer("".join(rows).encode(), dtype=np.uint8).reshape(-1, n_features) - ord("0")
    return bits.astype(model.value_type, copy=False)


def to_document(model: Model) -> dict[str, Any]:
    """Without `layers` where the classifier is a CNF."""
    document = {
        "format": FORMAT,
        "name": model.name,
        "description": model.description,
        "notes": model.notes,
        "classes": model.classes,
        "target": model.target and _given(vars(model.target)),
        "grid": model.grid,
        "colour": model.colour,
        "features": [_feature_document(feature) for feature in model.features],
        "weights": model.weights,
        **json_real.layer_keys(model),
        "entities": model.entities and entities_document(model.entities),
    }
    return {key: value for key, value in document.items() if value}


def _feature_document(feature: Feature) -> str | dict[str, Any]:
    if feature.column is None:
        return feature.name
    document = _given({key: getattr(feature, key) for key in _Feature.__struct_fields__})
    if feature.is_date:
        document |= {key: date_text(document[key]) for key in _BOUNDS if key in document}
    return document


def entities_document(table: EntityTable) -> dict[str, Any]:
    rows = table.bits
    if rows.dtype != float:
        rows = np.ascontiguousarray(rows + ord("0"), dtype=np.uint8).view(f"S{rows.shape[1]}")[:, 0].astype(str)
    return _given(
        {
            "name": table.name,
            "rows": rows.tolist(),
            "counts": table.counts.tolist() if (table.counts != 1).any() else None,
            "classes": None if table.classes is None else table.classes.tolist(),
            "classes_from": table.classes_from or None,
            "raw": {column: [_INFINITE.get(v, v) for v in values.tolist()] for column, values in table.raw.items()}
            or None,
        }
    )


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None and value is not False}


def to_text(model: Model) -> str:
    if not model.network and model.takes_bits:
        raise InputError(f"{model.name} has no network behind it; export it as .cnf")
    return dumps(to_document(model))
