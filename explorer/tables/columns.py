"""The columns of a raw table."""

import enum
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from explorer.errors import InputError
from explorer.model.entities import SPELLINGS
from explorer.model.features import date_text
from explorer.tables import cells, dates

Levels = tuple[list[str], np.ndarray]
"""A column's distinct texts, and for each row its place among them."""


class Points(enum.Enum):
    """What the kind of source says about the point in 1.234. In much of the world it marks thousands."""

    DECIMAL = enum.auto()
    """The values come from Python, or the format knows no other notation."""
    LIKELY = enum.auto()
    """It is decimal, unless other cells have decimal commas."""
    UNKNOWN = enum.auto()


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
    written: Levels | None = None
    """The cells as they were written. Numbers keep this if they are few, since 1.1 and 1.10 may be two codes."""
    doubt: str = ""
    """Why a column that looks like numbers had to stay text, as a message."""
    fault: str = ""
    """Why the column can't be used in any way, as a message."""
    points: Points = Points.DECIMAL
    mark: str = ""
    """The decimal mark that its own cells prove, if they do."""
    readings: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Its numbers by each decimal mark, if its own cells allow both."""
    nominal: bool = False
    """Whether the source declares it to be categories."""

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype != object

    def text(self, row: int) -> str:
        if self.written:
            words, codes = self.written
            return words[codes[row]]
        return cells.spelled(self.values[row])

    def complaint(self, row: int, cause: str) -> str:
        """A message about one cell. `cause` goes on from its value: 'is not a number'."""
        empty = "NaN or an empty cell" if self.is_numeric else "an empty cell"
        shown = repr(text[:40]) if (text := self.text(row)) else empty
        return f"{self.place(row)}: {shown} {cause}"

    def place(self, row: int) -> str:
        return f"{self.places.unit} {self.places.labels[row]}, column {self.name!r}"

    def refuse(self, wrong: np.ndarray, cause: str) -> None:
        """Raise for the first row that is `wrong`, if there is one."""
        if wrong.any():
            raise InputError(self.complaint(int(wrong.argmax()), cause))

    def levels(self) -> Levels:
        """The distinct values as categories. A number is spelt plainly unless its spelling may be a code's."""
        if not self.written:
            values, codes = np.unique(self.values, return_inverse=True)
            return [cells.spelled(value) for value in values.tolist()], codes
        words, codes = self.written
        if not self.is_numeric:
            return words, codes
        numbers = np.empty(len(words))
        numbers[codes] = self.values
        return list(map(cells.as_code, words, numbers.tolist())), codes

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

    def dates(self) -> np.ndarray:
        """Seconds since 1970, with NaN for an empty cell. The whole column has one order of day and month."""
        words, codes = self.levels()
        if (plain := dates.iso_seconds(words)) is not None:
            return plain[codes]
        orders = dates.ORDERS if any("/" in word or "-" in word[:3] for word in words) else dates.ORDERS[:1]
        readings = [[dates.seconds(word, order) for word in words] for order in orders]
        whole = [np.array(reading, dtype=np.float64)[codes] for reading in readings if None not in reading]
        if not whole:
            nearest = min(readings, key=lambda reading: reading.count(None))
            unread = np.array([value is None for value in nearest])[codes]
            self.refuse(unread, "is not a date that can be read; write it like 2024-01-31")
        differing = np.abs(whole[0] - whole[-1]) > 0
        if differing.any():
            either = " or ".join(date_text(reading[differing.argmax()]) for reading in whole)
            self.refuse(differing, f"could be {either}; write the dates year first")
        return whole[0]

    def bits(self) -> np.ndarray:
        if self.is_numeric:
            ones, wrong = self.values == 1, not_bits(self.values)
        else:
            meanings = self.mapped(cells.bit)
            ones, wrong = meanings == 1, meanings < 0
        self.refuse(wrong, f"is not {SPELLINGS}")
        return ones

    def holds_bits(self) -> bool:
        if self.is_numeric:
            return not not_bits(self.values).any()
        return all(cells.bit(word) is not None for word in self.levels()[0])

    def same_cells(self, other: "Column") -> bool:
        if self.is_numeric != other.is_numeric:
            return False
        return np.array_equal(self.values, other.values, equal_nan=self.is_numeric)


def not_bits(numbers: np.ndarray) -> np.ndarray:
    return (numbers != 1) & (numbers != 0) & (numbers != -1)
