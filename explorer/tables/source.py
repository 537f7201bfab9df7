"""A table's file, with what its user says about it."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class TableFile:
    """A table's file with the way to read it. It stands wherever a table's path does."""

    path: str | os.PathLike[str]
    """Where the file is."""
    header: bool | None = None
    """Whether a row names the columns. None lets the cells tell. Without a header the columns are x1, x2, …."""
    sheet: str | None = None
    """The name of a workbook's sheet."""
    encoding: str | None = None
    """Of a text file, such as cp1250. None is UTF-8 or UTF-16, or else Windows-1252 with a note."""

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __str__(self) -> str:
        return os.fspath(self.path)
