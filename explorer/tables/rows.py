"""The rows of a table's file, as cells of text."""

from collections.abc import Iterator
from dataclasses import dataclass

from explorer.tables.columns import Points

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
HEAD = 100
"""How many filled rows are looked at to find the separator and the header."""

Row = tuple[int, list[str]]
"""Its number in the file, and its cells."""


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


def filled(row: list[str]) -> list[str]:
    return [text for text in map(str.strip, row) if text]


def is_filled(row: Row) -> bool:
    return any(map(str.strip, row[1]))
