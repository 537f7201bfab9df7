"""The rows of a table's file, as cells of text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from explorer.tables.columns import Points
from explorer.tables.texts import Texts

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
HEAD = 100
"""How many filled rows are looked at to find the separator and the header."""

Row = tuple[int, list[str]]
"""Its number in the file, and its cells."""


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows of one width, with their numbers in the file."""

    numbers: np.ndarray
    texts: Texts

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: slice | np.ndarray) -> "Grid":
        return Grid(self.numbers[rows], self.texts[rows])

    def rows(self) -> list[Row]:
        return [(number, list(self.texts[i])) for i, number in enumerate(self.numbers.tolist())]

    def without_blank_rows(self) -> "Grid":
        doubtful = np.flatnonzero(~self.texts[:, 0].start_visibly())
        doubtful = doubtful[~self.texts[doubtful].start_visibly().any(axis=1)]
        blank = [i for i, row in zip(doubtful, self[doubtful].rows(), strict=True) if not is_filled(row)]
        return self[np.delete(np.arange(len(self)), blank)] if blank else self


@dataclass(frozen=True)
class Sheet:
    rows: Iterator[Row]
    points: Points
    unit: str = "line"
    """What the file's rows are called."""
    name: str = ""
    """Empty for a text file."""
    all_names: tuple[str, ...] = ()
    """The workbook's visible sheets."""
    declared: bool = False
    """Whether the format itself says that the first row is the header and all the others are data."""
    nominal: frozenset[int] = frozenset()
    """The columns that the file declares to be categories or words."""
    assumed_encoding: bool = False
    rest: Callable[[int], Iterator[Grid | list[Row]]] | None = None
    """A quicker way to the rows that are left, given the table's width."""


def filled(row: list[str]) -> list[str]:
    return [text for text in map(str.strip, row) if text]


def is_filled(row: Row) -> bool:
    return any(map(str.strip, row[1]))
