"""Weka's ARFF: attributes declared one by one, and then a line of values per row."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

from explorer import budget
from explorer.errors import InputError, counted, located
from explorer.tables import cells
from explorer.tables.columns import Points
from explorer.tables.rows import Row, Sheet

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*(.+)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_VALUE = re.compile(rf"\s*+({_QUOTED}|[^,'\"][^,]*+|)\s*+(,|$)")
_TABS = re.compile(rf"({_QUOTED})|\t\s*+")
_SPACES = re.compile(rf"({_QUOTED})|\s++")
_SPARSE_VALUE = re.compile(rf"\s*+(\d{{1,9}})\s++({_QUOTED}|[^,'\"][^,]*+)\s*+(?:,|$)")
_NUMERIC = ("numeric", "real", "integer")
_DATE_FIELDS = {
    "yyyy": "%Y", "y": "%Y", "yy": "%y", "M": "%m", "MM": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "dd": "%d",
    "D": "%j", "DDD": "%j", "E": "%a", "EEE": "%a", "EEEE": "%A", "H": "%H", "HH": "%H", "h": "%I", "hh": "%I",
    "a": "%p", "m": "%M", "mm": "%M", "s": "%S", "ss": "%S", "S": "%f", "SSS": "%f", "z": "%Z", "Z": "%z", "X": "%z",
    "XX": "%z", "XXX": "%z",
}  # fmt: skip
"""Java's SimpleDateFormat, in which ARFF declares dates, as strptime has it."""
_MAX_ATTRIBUTES = 2**17


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    """numeric, nominal, string or date."""
    omitted: str = ""
    """The value that a sparse row leaves out."""
    categories: frozenset[str] = frozenset()
    date_format: str = ""

    def cell(self, value: str) -> str:
        """The value, checked against the declaration. A date comes back year first."""
        if not value:
            return value
        if self.kind == "nominal" and value not in self.categories:
            declared = cells.listing(sorted(self.categories))
            raise InputError(f"{value[:40]!r} is none of the categories of {self.name!r}: {declared}")
        try:
            if self.kind == "numeric":
                float(value)
            return _iso_date(value, self.date_format) if self.date_format else value
        except (ValueError, re.error):
            wanted = "a date in the format" if self.date_format else "a number, as"
            raise InputError(
                f"{value[:40]!r} is not {wanted} declared for {self.name!r}; ? is a missing value"
            ) from None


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
            nominal = frozenset(i for i, attribute in enumerate(attributes) if attribute.kind in ("nominal", "string"))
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
        return _Attribute(name, "nominal", categories[0], frozenset(categories))
    word, *rest = kind.split(maxsplit=1)
    if word.lower() in _NUMERIC:
        return _Attribute(name, "numeric", "0")
    if word.lower() == "string":
        return _Attribute(name, "string")
    if word.lower() == "date":
        return _Attribute(name, "date", date_format=_strptime_format(_unquoted(rest[0])) if rest else "")
    raise InputError(f"{name!r} has the type {kind[:40]!r}; numeric, string, date and {{categories}} can be read")


def _strptime_format(declared: str) -> str:
    def translated(match: re.Match[str]) -> str:
        if not match[1]:
            return (match[0].strip("'") or "'").replace("%", "%%")
        if match[0] not in _DATE_FIELDS:
            raise InputError(f"{match[0][:40]!r} in the date format {declared[:40]!r} can't be read")
        return _DATE_FIELDS[match[0]]

    return re.sub(r"([a-zA-Z])\1*|'[^']*'|%", translated, declared)


def _iso_date(value: str, date_format: str) -> str:
    moment = datetime.strptime(value, date_format)
    if "%y" in date_format:  # Java puts such a year within the last 80 years or the next 20
        earliest = date.today().year - 80
        moment = moment.replace(year=earliest + (moment.year - earliest) % 100)
    return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")


def _rows(statements: Iterator[tuple[int, str]], attributes: list[_Attribute]) -> Iterator[Row]:
    for number, line in statements:
        try:
            if re.search(r",\s*\{[^,]*\}$", line):
                raise InputError("the row has a weight, which training and scoring can't take")
            row = _sparse_row(line, attributes) if line.startswith("{") else _values(line, len(attributes) > 1)
            if len(row) != len(attributes):
                raise InputError(f"{counted(len(row), 'value')} for {counted(len(attributes), 'attribute')}")
            row = list(map(_Attribute.cell, attributes, row))
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
        yield number, row


def _values(text: str, may_be_spaced: bool = False) -> list[str]:
    """Commas separate them, or where there are none, tabs or else spaces."""
    bare = re.sub(_QUOTED, "", text) if "'" in text or '"' in text else text
    if "," not in bare and (may_be_spaced or "\t" in bare):
        text = (_TABS if "\t" in bare else _SPACES).sub(lambda match: match[1] or ",", text.strip())
    if "'" not in text and '"' not in text:
        return [_unquoted(value.strip()) for value in text.split(",")]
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
    """Nothing for a bare ?, which alone is a missing value."""
    if value.startswith(("'", '"')):
        return re.sub(r"\\([\\'\"%])", r"\1", value[1:-1])
    return "" if value == "?" else value
