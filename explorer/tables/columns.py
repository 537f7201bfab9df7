"""The columns of a raw table, and how cells of text become numbers without guessing."""

import enum
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer import budget
from explorer.errors import InputError
from explorer.model.entities import SPELLINGS
from explorer.tables import cells


@dataclass(frozen=True, eq=False)
class Places:
    """What the source calls each row: line 7 of a file, say."""

    unit: str
    labels: np.ndarray


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: np.ndarray
    """float64 with NaN for an empty cell, or else strings (dtype object)."""
    places: Places
    doubt: str = ""
    """Why a column that looks like numbers had to stay text, as a message."""

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype != object

    def text(self, row: int) -> str:
        return cells.spelled(self.values[row]) if self.is_numeric else self.values[row]

    def complaint(self, row: int, cause: str) -> str:
        """A message about one cell. `cause` goes on from its value: 'is not a number'."""
        empty = "NaN or an empty cell" if self.is_numeric else "an empty cell"
        shown = repr(text[:40]) if (text := self.text(row)) else empty
        return f"{self.places.unit} {self.places.labels[row]}, column {self.name!r}: {shown} {cause}"

    def refuse(self, wrong: np.ndarray, cause: str) -> None:
        """Raise for the first row that is `wrong`, if there is one."""
        if wrong.any():
            raise InputError(self.complaint(int(wrong.argmax()), cause))

    def levels(self) -> tuple[list[str], np.ndarray]:
        """The distinct values as text, and for each row its place among them."""
        if not self.is_numeric:
            return _encode(self.values.tolist())
        values, codes = np.unique(self.values, return_inverse=True)
        return [cells.spelled(value) for value in values.tolist()], codes

    def mapped(self, meaning: Callable[[str], int | None]) -> np.ndarray:
        """What each row's text means, or -1 where it means None."""
        words, codes = self.levels()
        return np.array([-1 if m is None else m for m in map(meaning, words)], dtype=np.int64)[codes]

    def numbers(self) -> np.ndarray:
        if self.is_numeric:
            return self.values
        if self.doubt:
            raise InputError(self.doubt)
        row = next((i for i, text in enumerate(self.values) if cells.number(text) is None), 0)
        raise InputError(self.complaint(row, "is not a number"))

    def bits(self) -> np.ndarray:
        if self.is_numeric:
            ones, wrong = self.values == 1, not_bits(self.values)
        else:
            meanings = self.mapped(cells.bit)
            ones, wrong = meanings == 1, meanings < 0
        self.refuse(wrong, f"is not {SPELLINGS}")
        return ones


def not_bits(numbers: np.ndarray) -> np.ndarray:
    return (numbers != 1) & (numbers != 0) & (numbers != -1)


class Points(enum.Enum):
    """What the kind of source says about the point in 1.234. In much of the world it marks thousands."""

    DECIMAL = enum.auto()
    """The values come from Python."""
    LIKELY = enum.auto()
    """It is decimal, unless other cells have decimal commas."""
    UNKNOWN = enum.auto()


def parse_columns(
    names: Sequence[str], contents: Iterable[Iterable[str]], places: Places, points: Points
) -> list[Column]:
    """Columns of numbers where every cell is a number or empty, and of text otherwise.

    Where a column reads both ways, as with 1.234 or 1,234, the other columns settle the decimal mark.
    """
    columns: list[Column] = []
    undecided: dict[int, dict[str, np.ndarray]] = {}
    marks_seen: set[str] = set()
    for i, (name, content) in enumerate(zip(names, contents, strict=True)):
        budget.tick("Reading columns", i / len(names))
        words, codes = _encode(content)
        readings = _readings(words, points)
        if len(readings) == 1:
            mark, values = readings.popitem()
            marks_seen.update(mark)
            columns.append(Column(name, values[codes], places))
            continue
        column = Column(name, np.array([word.strip() for word in words], dtype=object)[codes], places)
        if readings:
            undecided[i] = {mark: values[codes] for mark, values in readings.items()}
        columns.append(column if readings else replace(column, doubt=_stray(column, words, codes)))
    for i, readings in undecided.items():
        columns[i] = _settle(columns[i], readings, marks_seen, points)
    return columns


def _encode(texts: Iterable[str]) -> tuple[list[str], np.ndarray]:
    seen: dict[str, int] = defaultdict(itertools.count().__next__)
    codes = np.fromiter(map(seen.__getitem__, texts), dtype=np.intp)
    return list(seen), codes


def _readings(words: list[str], points: Points) -> dict[str, np.ndarray]:
    """The words as numbers, by each decimal mark that fits them all. The mark is '' if it tells nothing."""
    joined = "".join(words)
    plain = "," not in joined and (points is Points.DECIMAL or "." not in joined)
    readings = {}
    for mark in "." if plain else ".,":
        values = map(cells.number, words, itertools.repeat(mark))
        numbers = list(itertools.takewhile(lambda value: value is not None, values))
        if len(numbers) == len(words):
            readings["" if plain else mark] = np.array(numbers, dtype=np.float64)
    if len(readings) == 2 and np.array_equal(readings["."], readings[","], equal_nan=True):
        return {"": readings["."]}
    return readings


def _settle(column: Column, readings: dict[str, np.ndarray], marks_seen: set[str], points: Points) -> Column:
    row = int(np.argmax(np.abs(readings["."]) > np.abs(readings[","])))
    if "," not in column.text(row):
        row = int(np.argmax(np.abs(readings["."]) < np.abs(readings[","])))
        if points is Points.LIKELY and marks_seen != {","}:
            return replace(column, values=readings["."])
    if len(marks_seen) == 1:
        return replace(column, values=readings[min(marks_seen)])
    either = " or ".join(cells.spelled(values[row]) for values in readings.values())
    fix = "store it as a number in an .xlsx file, or in CSV with commas between cells and no thousands marks"
    return replace(column, doubt=column.complaint(row, f"could be {either}; {fix}"))


def _stray(column: Column, words: list[str], codes: np.ndarray) -> str:
    """If at least half of the filled cells look like numbers, a message about the first that is not one."""
    sample = [text for text in column.values[:: len(codes) // 1000 + 1] if not cells.is_empty(text)]
    if 2 * sum(map(cells.resembles_number, sample)) < len(sample):
        return ""
    unread = [np.array([cells.number(word, mark) is None for word in words])[codes] for mark in ".,"]
    row = int(min(unread, key=np.count_nonzero).argmax())
    if unread[0][row] and unread[1][row]:
        return column.complaint(row, "is not a plain number")
    return column.complaint(row, "has another decimal mark than the rest of its column")
