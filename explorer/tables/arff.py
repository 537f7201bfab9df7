"""Weka's ARFF: attributes declared one by one, and then a line of values per row."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from explorer import budget
from explorer.errors import InputError, counted, located
from explorer.tables import cells
from explorer.tables.columns import Points
from explorer.tables.rows import Row, Sheet

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*(.+)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_VALUE = re.compile(rf"\s*+({_QUOTED}|[^,'\"][^,]*+|)\s*+(,|$)")
_SPARSE_VALUE = re.compile(rf"\s*+(\d{{1,9}})\s++({_QUOTED}|[^,'\"][^,]*+)\s*+(?:,|$)")
_NUMERIC = ("numeric", "real", "integer")
_TEXT = ("string", "date")
_MAX_ATTRIBUTES = 2**17


@dataclass(frozen=True)
class _Attribute:
    name: str
    omitted: str
    """The value that a sparse row leaves out."""
    categories: frozenset[str] | None = None


def is_arff(lines: list[str]) -> bool:
    first = next((line for line in map(str.strip, lines) if not line.startswith("%")), "")
    return bool(re.match(r"@(relation|attribute)\s", first, re.IGNORECASE))


def read_sheet(lines: Iterator[str]) -> Sheet:
    statements = _statements(lines)
    attributes: list[_Attribute] = []
    for number, line in statements:
        keyword = line.split()[0].lower()
        if keyword == "@data" and attributes:
            header = number, [attribute.name for attribute in attributes]
            rows = itertools.chain([header], _rows(statements, attributes))
            nominal = frozenset(i for i, attribute in enumerate(attributes) if attribute.categories)
            return Sheet(rows, Points.DECIMAL, declared=True, nominal=nominal)
        if keyword != "@relation":
            with located(f"line {number}"):
                attributes.append(_attribute(line))
                budget.at_most(len(attributes), _MAX_ATTRIBUTES, "attributes")
    raise InputError("the ARFF file has no @data line")


def _statements(lines: Iterator[str]) -> Iterator[tuple[int, str]]:
    """The numbered lines, without comments and blank ones."""
    for number, line in enumerate(lines, start=1):
        if "%" in line and (match := _BEFORE_COMMENT.match(line)):
            line = match[0]
        if line := line.strip():
            yield number, line


def _attribute(line: str) -> _Attribute:
    match = _ATTRIBUTE.fullmatch(line)
    if not match or not _unquoted(match[1]).strip():
        raise InputError(f"{line[:40]!r} is not '@attribute NAME TYPE'")
    name, kind = _unquoted(match[1]), match[2]
    if kind.startswith("{") and kind.endswith("}"):
        categories = _values(kind[1:-1])
        return _Attribute(name, categories[0], frozenset([*categories, "?"]))
    word = kind.split()[0].lower()
    if word not in (*_NUMERIC, *_TEXT):
        raise InputError(f"{name!r} has the type {kind[:40]!r}; numeric, string, date and {{categories}} can be read")
    return _Attribute(name, "0" if word in _NUMERIC else "")


def _rows(statements: Iterator[tuple[int, str]], attributes: list[_Attribute]) -> Iterator[Row]:
    nominal = [(i, attribute.categories) for i, attribute in enumerate(attributes) if attribute.categories]
    for number, line in statements:
        try:
            if re.search(r",\s*\{[^,]*\}$", line):
                raise InputError("the row has a weight, which training and scoring can't take")
            row = _sparse_row(line, attributes) if line.startswith("{") else _values(line)
            if len(row) != len(attributes):
                raise InputError(f"{counted(len(row), 'value')} for {counted(len(attributes), 'attribute')}")
            for i, categories in nominal:
                if row[i] not in categories:
                    declared = cells.listing(sorted(categories - {"?"}))
                    raise InputError(f"{row[i][:40]!r} is none of the categories of {attributes[i].name!r}: {declared}")
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
        yield number, row


def _values(text: str) -> list[str]:
    if "'" not in text and '"' not in text:
        return [value.strip() for value in text.split("," if "," in text else "\t")]
    values, position = [], 0
    while match := _VALUE.match(text, position):
        values.append(_unquoted(match[1].strip()))
        if not match[2]:
            return values
        position = match.end()
    raise InputError(f"a quotation mark is not closed at the end of its value, in {text[position:][:40]!r}")


def _sparse_row(line: str, attributes: list[_Attribute]) -> list[str]:
    """From '{1 red, 4 2.5}', which counts the attributes from 0."""
    if not line.endswith("}"):
        raise InputError("the row's brace is never closed")
    row = [attribute.omitted for attribute in attributes]
    text, position = line[1:-1].strip(), 0
    while position < len(text):
        match = _SPARSE_VALUE.match(text, position)
        if not match or int(match[1]) >= len(row):
            raise InputError(f"{text[position:][:40]!r} is not an index below {len(row)} and a value")
        row[int(match[1])] = _unquoted(match[2].strip())
        position = match.end()
    return row


def _unquoted(value: str) -> str:
    if value.startswith(("'", '"')):
        return re.sub(r"\\([\\'\"%])", r"\1", value[1:-1])
    return value
