"""JSON as models and lessons use it: exact numbers, and errors that name their place."""

import json
import math
from decimal import Decimal
from functools import lru_cache
from typing import Any, TypeVar

import msgspec

from explorer import budget
from explorer.errors import InputError

MAX_EXPONENT = 400
"""Past any float64, and small enough that exact arithmetic stays quick."""
_TOO_LARGE = 10**MAX_EXPONENT
_BYTES_PER = {b",": 8, b".": 32, b"[": 64, b"{": 192, b'"': 32}
"""Roughly what an item, a decimal, a list, an object and half a string take, once they are read."""
T = TypeVar("T")


def parse(data: bytes) -> Any:
    """JSON, with its numbers as exact decimals."""
    budget.reserve(sum(size * data.count(mark) for mark, size in _BYTES_PER.items()), "reading the JSON")
    decimal = lru_cache(maxsize=2**14)(Decimal)  # weights repeat, and a Decimal is large and slow to hash
    try:
        document = json.loads(data, parse_float=decimal, parse_constant=Decimal, object_pairs_hook=_unique_keys)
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
    if not is_number(version):
        raise not_a_number(version, repr(key))
    if version not in range(1, newest + 1):
        raise InputError(
            f"'{key}': unknown format version {version}; this program reads up to {newest}, "
            "so the file may need a newer BNN Explorer"
        )


def is_number(value: Any) -> bool:
    if type(value) is int:
        return abs(value) < _TOO_LARGE
    return type(value) is Decimal and value.is_finite() and abs(value.adjusted()) < MAX_EXPONENT


def is_float(value: Any) -> bool:
    return is_number(value) and math.isfinite(Decimal(value))


def not_a_number(value: Any, what: str) -> InputError:
    shown = str(value if isinstance(value, Decimal) else json.dumps(value, default=str))[:40]
    advice = "; numbers are written without quotes" if isinstance(value, str) else ""
    return InputError(f"{what} is {shown}, not a finite number{advice}")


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
