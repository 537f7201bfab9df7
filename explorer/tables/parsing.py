"""How a column of text becomes numbers without guessing its decimal mark."""

import itertools
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from explorer.tables import cells
from explorer.tables.columns import Column, Levels, Places, Points

_NO_DIGITS = str.maketrans("", "", "0123456789.,-")
_MAX_CODES = 4096
"""A column of numbers with more distinct values holds amounts, whose spelling needn't be kept."""


def parse_column(name: str, levels: Levels, places: Places, points: Points, nominal: bool = False) -> Column:
    """Numbers if every cell is a number or empty, and text otherwise. See `settled` for cells such as 1,234."""
    words, codes = levels
    joined = "".join(words)
    has_words = nominal and not all(map(cells.has_value, filter(None, words)))  # NA may be a declared category
    readings = {} if has_words else _readings(words, joined, points)
    has_units = bool(readings) and bool(cells.unit(joined.translate(_NO_DIGITS)))
    if len(readings) == 1 and not has_units:
        [(mark, values)] = readings.items()
        written = ([word.strip() for word in words], codes) if len(words) <= _MAX_CODES else None
        return Column(name, values[codes], places, written, points=points, mark=mark, nominal=nominal)
    words = [word.strip() for word in words]
    text = Column(name, np.array(words, dtype=object)[codes], places, (words, codes), points=points, nominal=nominal)
    if cells.UNCALCULATED in words:
        place = text.place(int(np.argmax(codes == words.index(cells.UNCALCULATED))))
        fault = f"{place}: its formula has no stored value; open the workbook in a spreadsheet, and save it"
        return replace(text, doubt=fault, fault=fault)
    if not readings:
        return replace(text, doubt=_stray(text))
    if has_units and (doubt := _mixed_units(text)):
        return replace(text, doubt=doubt)
    if len(readings) == 1:
        [(mark, values)] = readings.items()
        return replace(text, values=values[codes], mark=mark)
    return settled(replace(text, readings={mark: values[codes] for mark, values in readings.items()}), set())


def marks_of(columns: Iterable[Column]) -> set[str]:
    return {column.mark for column in columns if column.mark}


def settled(column: Column, marks: set[str]) -> Column:
    """If a column reads both ways, as with 1.234 or 1,234, the `marks` that other columns prove decide."""
    if not column.readings:
        return column
    by_point, by_comma = column.readings["."], column.readings[","]
    has_comma = np.abs(by_point) > np.abs(by_comma)
    row = int(np.argmax(has_comma if has_comma.any() else np.abs(by_point) < np.abs(by_comma)))
    unit = cells.unit(column.text(row))
    if has_comma.any():
        by_custom = unit in ("$", "£", "¥")  # where these are written with commas, they have two decimals at most
    else:
        by_custom = column.points is Points.LIKELY and unit in ("", "%") and marks != {","}
    if by_custom:
        return replace(column, values=by_point, doubt="")
    if len(marks) == 1:
        return replace(column, values=column.readings[min(marks)], doubt="")
    assert column.written
    words, codes = column.written
    either = f"{cells.spelled(by_point[row])} or {cells.spelled(by_comma[row])}"
    fix = "store it as a number in an .xlsx file, or in CSV with commas between cells and no thousands marks"
    doubt = column.complaint(row, f"could be {either}; {fix}")
    return replace(column, values=np.array(words, dtype=object)[codes], doubt=doubt)


def with_rows(column: Column, rows: np.ndarray, places: Places) -> Column:
    """The column as if it had only these rows. Without a row of totals, text may turn out to be numbers."""
    if not column.written:
        return replace(column, values=column.values[rows], places=places)
    words, codes = column.written
    present, codes = np.unique(codes[rows], return_inverse=True)
    levels = [words[i] for i in present.tolist()], codes
    if column.is_numeric and not column.readings:
        return replace(column, values=column.values[rows], places=places, written=levels)
    return parse_column(column.name, levels, places, column.points, column.nominal)


def _readings(words: list[str], joined: str, points: Points) -> dict[str, np.ndarray]:
    """The words as numbers, by each decimal mark that fits them all. The mark is '' if it tells nothing."""
    plain = "," not in joined and (points is Points.DECIMAL or joined.count(".") == joined.count(cells.STORED))
    readings = {}
    for mark in "." if plain else ".,":
        if (numbers := _numbers(words, joined, mark)) is not None:
            readings["" if plain else mark] = numbers
    if len(readings) == 2 and np.array_equal(readings["."], readings[","], equal_nan=True):
        return {"": readings["."]}
    return readings


def _numbers(words: list[str], joined: str, mark: str) -> np.ndarray | None:
    if mark == "." and "_" not in joined:
        with suppress(ValueError):  # most columns are written as Python writes them, which is quick to read
            return np.array([float(word or "nan") for word in words])
    values = map(cells.number, words, itertools.repeat(mark))
    numbers = list(itertools.takewhile(lambda value: value is not None, values))
    return np.array(numbers, dtype=np.float64) if len(numbers) == len(words) else None


def _mixed_units(column: Column) -> str:
    """A message about the first cell that can't be compared with the others: €5 among dollars, 5 among percents."""
    words, codes = column.levels()
    units = [cells.unit(word) for word in words]
    first = next(filter(None, units), "")

    def clashes(word: str, unit: str) -> bool:
        if unit:
            return unit != first
        return first == "%" and any(digit in word for digit in "123456789")

    wrong = np.array(list(map(clashes, words, units)))[codes]
    return column.complaint(int(wrong.argmax()), f"stands among cells in {first}") if wrong.any() else ""


def _stray(column: Column) -> str:
    """If at least half of the filled cells look like numbers, a message about the first that is not one."""
    words, codes = column.levels()
    sample = [text for text in column.values[:: len(codes) // 1000 + 1] if not cells.is_empty(text)]
    if 2 * sum(map(cells.resembles_number, sample)) < len(sample):
        return ""
    unread = [np.array([cells.number(word, mark) is None for word in words])[codes] for mark in ".,"]
    row = int(min(unread, key=np.count_nonzero).argmax())
    if unread[0][row] and unread[1][row]:
        return column.complaint(row, "is not a plain number")
    return column.complaint(row, "has another decimal mark than the rest of its column")
