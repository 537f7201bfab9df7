"""How a column of text becomes numbers without guessing its decimal mark."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from explorer.tables import cells
from explorer.tables.columns import Column, Levels, Places, Points
from explorer.tables.numerals import numbers_in
from explorer.tables.texts import Texts

_DIGITS = b"0123456789.,-\0"
_MAX_CODES = 4096
"""A column of numbers with more distinct values holds amounts, whose spelling needn't be kept."""


def parse_column(name: str, texts: Texts, places: Places, points: Points, nominal: bool = False) -> Column:
    """Numbers if every cell is a number or empty, and text otherwise. See `settled` for cells such as 1,234."""
    # Where most cells differ, as amounts do, finding the distinct ones would take longer than it saves.
    is_varied = len(texts) > 4 * _MAX_CODES and len(texts[: 2 * _MAX_CODES].distinct()[0]) > _MAX_CODES
    distinct, codes = (texts, np.arange(len(texts))) if is_varied else texts.distinct()
    written = distinct.all_bytes()
    has_words = nominal and not all(map(cells.has_value, filter(None, distinct)))  # NA may be a declared category
    readings = {} if has_words else _readings(distinct, written, points)
    readings = {mark: values[codes] for mark, values in readings.items()}
    has_units = bool(readings) and cells.unit(written.translate(None, _DIGITS).decode(errors="ignore"))
    if len(readings) == 1 and not has_units:
        [(mark, values)] = readings.items()
        levels = _levels(distinct, codes) if len(distinct) <= _MAX_CODES else None
        return Column(name, values, places, levels, points=points, mark=mark, nominal=nominal)
    words, codes = _levels(*texts.distinct()) if is_varied else _levels(distinct, codes)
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
        return replace(text, values=values, mark=mark)
    return settled(replace(text, readings=readings), set())


def with_spelling(column: Column, texts: Texts) -> Column:
    """The column with its cells as they were written, however many of them differ."""
    return column if column.written else replace(column, written=_levels(*texts.distinct()))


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
    if column.is_numeric and not column.readings:
        present, codes = np.unique(codes[rows], return_inverse=True)
        levels = [words[i] for i in present.tolist()], codes
        return replace(column, values=column.values[rows], places=places, written=levels)
    return parse_column(column.name, Texts.of(words)[codes[rows]], places, column.points, column.nominal)


def _levels(distinct: Texts, codes: np.ndarray) -> Levels:
    return [word.strip() for word in distinct], codes


def _readings(words: Texts, written: bytes, points: Points) -> dict[str, np.ndarray]:
    """The words as numbers, by each decimal mark that fits them all. The mark is '' if it tells nothing."""
    stored = cells.STORED.encode()
    has_typed_points = written.count(b".") != written.count(stored) if stored in written else b"." in written
    plain = b"," not in written and (points is Points.DECIMAL or not has_typed_points)
    readings = {}
    for mark in "." if plain else ".,":
        if (numbers := numbers_in(words, mark)) is not None:
            readings["" if plain else mark] = numbers
    if len(readings) == 2 and np.array_equal(readings["."], readings[","], equal_nan=True):
        return {"": readings["."]}
    return readings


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
    sample = Counter(text for text in column.values[:: len(codes) // 1000 + 1] if not cells.is_empty(text))
    if 2 * sum(times for text, times in sample.items() if cells.resembles_number(text)) < sample.total():
        return ""
    unread = [np.array([cells.number(word, mark) is None for word in words])[codes] for mark in ".,"]
    row = int(min(unread, key=np.count_nonzero).argmax())
    if unread[0][row] and unread[1][row]:
        return column.complaint(row, "is not a plain number")
    return column.complaint(row, "has another decimal mark than the rest of its column")
