"""The program's own model format."""

import difflib
import json
import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np

from explorer.errors import InputError, counted, located
from explorer.model.entities import EntityTable
from explorer.model.features import Feature, Target, unnamed
from explorer.model.model import Model
from explorer.model.network import Network, check_shape

FORMAT = 1
_INFINITE = {math.inf: Decimal("1e399"), -math.inf: Decimal("-1e399")}
"""JSON has no infinity, but these read back as one."""
MAX_EXPONENT = 400
"""Past any float64, and small enough that exact arithmetic stays quick."""
_TOO_LARGE = 10**MAX_EXPONENT
T = TypeVar("T")
Count = Annotated[int, msgspec.Meta(ge=1, le=2**40)]
ClassIndex = Annotated[int, msgspec.Meta(ge=-1, le=2**20)]


class _Layer(msgspec.Struct, forbid_unknown_fields=True):
    weights: list[list[Any]]
    biases: list[Any] | None = None


class _Feature(msgspec.Struct, forbid_unknown_fields=True):
    name: str | None = None
    column: str | None = None
    equals: Any = None
    above: Any = None
    or_none: bool = False


class _Target(msgspec.Struct, forbid_unknown_fields=True):
    column: str
    above: Any = None


class _Entities(msgspec.Struct, forbid_unknown_fields=True):
    rows: Annotated[list[str], msgspec.Meta(min_length=1)]
    name: str = "entities"
    counts: list[Count] | None = None
    classes: list[ClassIndex] | None = None
    raw: dict[str, list[Any]] = {}


class _Header(msgspec.Struct):
    """All but the classifier."""

    name: str | None = None
    description: str = ""
    notes: list[str] = []
    classes: list[str | int] = []
    features: list[str | _Feature] | None = None
    target: _Target | None = None
    grid: tuple[int, int] | None = None
    entities: Any = None


def read(path: Path) -> Model:
    return from_document(parse(path.read_bytes()), path.stem)


def parse(data: bytes) -> Any:
    """JSON, with its numbers as exact decimals."""
    try:
        document = json.loads(data, parse_float=Decimal, parse_constant=Decimal, object_pairs_hook=_unique_keys)
        msgspec.json.encode(document)  # a lone surrogate escape parses, but could never be printed or saved
        return document
    except UnicodeEncodeError as error:
        raise InputError(f"the text {error.object[:40]!a} holds half of a Unicode character") from error
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno}: {_syntax_fault(error)}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start}: not UTF-8 text; save the file as UTF-8") from error
    except (ValueError, RecursionError, ArithmeticError) as error:
        raise InputError(f"not a usable JSON file: {error}") from error


def _syntax_fault(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    # A cut inside a number or a word leaves a stump of it, and no bracket after it.
    if error.msg.startswith("Unterminated") or (before and not before.endswith("}") and "}" not in rest) or not rest:
        return "the file ends too early, so it may have been cut off"
    if before.endswith(",") and rest[0] in "]}":
        return f"JSON allows no comma before {rest[0]!r}"
    if rest.startswith(("//", "/*", "#")):
        return "JSON allows no comments"
    return f"not JSON at {rest.splitlines()[0][:20]!r}: {error.msg}"


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result:
            raise InputError(f"the key {key!r} appears twice in one object")
        result[key] = value
    return result


def convert(document: Any, schema: type[T]) -> T:
    try:
        return msgspec.convert(document, schema)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(str(error).replace("`", "'")) from error


def check_version(document: Any, key: str, newest: int) -> None:
    if not isinstance(document, dict):
        raise InputError("the file must hold one JSON object")
    version = document.get(key, 1)
    if not _is_number(version):
        raise _not_a_number(version, repr(key))
    if version not in range(1, newest + 1):
        raise InputError(
            f"'{key}': unknown format version {version}; this program reads up to {newest}, "
            "so the file may need a newer BNN Explorer"
        )


def from_document(document: Any, name: str) -> Model:
    check_version(document, "format", FORMAT)
    known = ["format", "layers", *_Header.__struct_fields__]
    for key in sorted(document.keys() - known):
        if close := difflib.get_close_matches(key.strip().lower(), known, cutoff=0.85):
            raise InputError(f"unknown key {key!r}; did you mean {close[0]!r}?")
    if "lesson" in document and "layers" not in document:
        raise InputError("this is a lesson, whose name must end in .lesson")
    if "layers" not in document:
        raise InputError("'layers' is missing, so this is not a model file")
    with located("layers"):
        layers = convert(document["layers"], list[_Layer])
    network = _network(layers)
    notes = [
        f"Layer {number}'s weights were rounded to fit 64 bits, so a sum very near a tie may go the other way."
        for number, layer in enumerate(network.layers, start=1)
        if layer.rounded
    ]
    return with_header(Model.of(network, name, notes), document)


def with_header(model: Model, document: Any) -> Model:
    """The model's classifier with the names, rules and entities of a document."""
    header = convert(document, _Header)
    n = model.n_features
    with located("entities"):
        entities = None if header.entities is None else entities_from_document(header.entities, model)
    with located("target"):
        target = Target(header.target.column, _threshold(header.target.above)) if header.target else None
    return Model(
        name=header.name or model.name,
        classifier=model.classifier,
        features=unnamed(n) if header.features is None else tuple(map(_feature, enumerate(header.features, 1))),
        classes=tuple(map(str, header.classes)),
        description=header.description,
        target=target,
        grid=header.grid,
        entities=entities,
        notes=tuple(dict.fromkeys([*header.notes, *model.notes])),
    )


def _network(layers: list[_Layer]) -> Network:
    if not layers:
        raise InputError("'layers' is empty")
    for number, layer in enumerate(layers, start=1):
        if not layer.weights or not layer.weights[0]:
            raise InputError(f"layer {number} has no weights")
    check_shape([len(layers[0].weights[0]), *(len(layer.weights) for layer in layers)])
    checked = []
    for number, layer in enumerate(layers, start=1):
        width, inputs = len(layer.weights), len(layer.weights[0])
        for unit, row in enumerate(layer.weights, start=1):
            with located(f"layer {number}, neuron {unit}"):
                if len(row) != inputs:
                    raise InputError(f"its row has {counted(len(row), 'weight')}, but neuron 1 has {inputs}")
                _check_numbers(row, "weight")
        biases = [0] * width if layer.biases is None else layer.biases
        with located(f"layer {number}"):
            if len(biases) != width:
                raise InputError(f"{counted(len(biases), 'bias', 'biases')} for {counted(width, 'neuron')}")
            _check_numbers(biases, "bias")
        checked.append((layer.weights, biases))
    return Network.from_real(checked)


def _is_number(value: Any) -> bool:
    if type(value) is int:
        return abs(value) < _TOO_LARGE
    return type(value) is Decimal and value.is_finite() and abs(value.adjusted()) < MAX_EXPONENT


def _is_float(value: Any) -> bool:
    return _is_number(value) and math.isfinite(Decimal(value))


def _check_numbers(values: Sequence[Any], noun: str) -> None:
    for number, value in enumerate(values, start=1):
        if not _is_number(value):
            raise _not_a_number(value, f"{noun} {number}")


def _not_a_number(value: Any, what: str) -> InputError:
    shown = str(value if isinstance(value, Decimal) else json.dumps(value, default=str))[:40]
    advice = "; numbers are written without quotes" if isinstance(value, str) else ""
    return InputError(f"{what} is {shown}, not a finite number{advice}")


def _threshold(value: Any) -> float | None:
    if value is not None and not _is_float(value):
        raise _not_a_number(value, "'above'")
    return None if value is None else float(value)


def _feature(numbered: tuple[int, str | _Feature]) -> Feature:
    number, entry = numbered
    if isinstance(entry, str):
        return Feature(entry)
    with located(f"feature {number}"):
        if isinstance(entry.equals, list | dict):
            raise InputError("'equals' must be one value")
        equals, above = None if entry.equals is None else str(entry.equals), _threshold(entry.above)
    name = f"x{number}" if entry.name is None else entry.name
    return Feature(name, entry.column, equals, above, entry.or_none)


def entities_from_document(document: Any, model: Model) -> EntityTable:
    entry, n_features, n_classes = convert(document, _Entities), model.n_features, model.n_classes
    for number, row in enumerate(entry.rows, start=1):
        if len(row) != n_features or row.strip("01"):
            raise InputError(f"row {number} must be {n_features} characters, each 0 or 1")
    for key, values in [("counts", entry.counts), ("classes", entry.classes), *entry.raw.items()]:
        if values is not None and len(values) != len(entry.rows):
            raise InputError(f"{key!r} has {counted(len(values), 'value')} for {counted(len(entry.rows), 'row')}")
    for number, k in enumerate(entry.classes or [], start=1):
        if k >= n_classes:
            raise InputError(f"row {number} has class {k}, but the classes are 0 to {n_classes - 1}")
    bits = np.frombuffer("".join(entry.rows).encode(), dtype=np.uint8).reshape(-1, n_features) - ord("0")
    counts = np.array(entry.counts or [1] * len(bits), dtype=np.int64)
    classes = None if entry.classes is None else np.array(entry.classes, dtype=np.int64)
    raw = {
        column: np.array(values, dtype=float)
        if all(value is None or _is_number(value) for value in values)
        else np.array(["" if value is None else str(value) for value in values], dtype=object)
        for column, values in entry.raw.items()
    }
    return EntityTable(entry.name, bits, counts, classes, raw)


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
        "features": [f.name if f.column is None else _given(vars(f)) for f in model.features],
        "layers": model.network
        and [
            {"weights": layer.weights.tolist(), "biases": [decimal(b) for b in layer.biases]}
            for layer in model.network.layers
        ],
        "entities": model.entities and entities_document(model.entities),
    }
    return {key: value for key, value in document.items() if value}


def entities_document(table: EntityTable) -> dict[str, Any]:
    digits = np.ascontiguousarray(table.bits + ord("0"), dtype=np.uint8)
    return _given(
        {
            "name": table.name,
            "rows": digits.view(f"S{digits.shape[1]}")[:, 0].astype(str).tolist(),
            "counts": table.counts.tolist() if (table.counts != 1).any() else None,
            "classes": None if table.classes is None else table.classes.tolist(),
            "raw": {column: [_INFINITE.get(v, v) for v in values.tolist()] for column, values in table.raw.items()}
            or None,
        }
    )


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None and value is not False}


def decimal(value: Fraction) -> Decimal:
    """A bias, exactly. Biases lie on a decimal grid."""
    places = next(k for k in range(25) if 10**k % value.denominator == 0)
    return Decimal(f"{value * 10**places}e-{places}")


_encode = msgspec.json.Encoder(decimal_format="number").encode


def dumps(document: Any, indent: str = "") -> str:
    """JSON with a line per neuron and per feature."""
    inner = indent + " "
    if isinstance(document, dict) and any(isinstance(value, dict | list) for value in document.values()):
        lines = [f"{inner}{dumps(key)}: {dumps(value, inner)}" for key, value in document.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}" + ("" if indent else "\n")
    if isinstance(document, list) and document and isinstance(document[0], dict | list):
        return "[\n" + ",\n".join(inner + dumps(item, inner) for item in document) + f"\n{indent}]"
    return msgspec.json.format(_encode(document), indent=0).decode()


def to_text(model: Model) -> str:
    if not model.network:
        raise InputError(f"{model.name} has no network behind it; export it as .cnf")
    return dumps(to_document(model))
