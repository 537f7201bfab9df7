"""The rows of a text table or a workbook, as cells of text."""

import csv
import inspect
import io
import itertools
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from explorer import budget
from explorer.errors import InputError
from explorer.tables import cells
from explorer.tables.columns import Points

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SEPARATORS = "\t;,|"
"""The first wins a tie. Decimal commas split every row evenly too, and bars stand in names."""
HEAD = 100
"""How many filled rows are looked at to find the separator and the header."""

Row = tuple[int, list[str]]
"""Its number in the file, and its cells."""


@dataclass(frozen=True)
class Sheet:
    name: str
    """Empty for a text file."""
    unit: str
    points: Points
    rows: Iterator[Row]


def sheets(path: Path) -> Generator[Sheet, None, None]:
    """A text file is one sheet. Each can be read until the next is asked for."""
    return _workbook(path) if path.suffix.lower() in WORKBOOKS else _text(path)


def is_filled(row: Row) -> bool:
    return any(map(str.strip, row[1]))


def _text(path: Path) -> Generator[Sheet, None, None]:
    with closing(_lines(path)) as lines:
        separator = _separator(list(itertools.islice(filter(str.strip, lines), HEAD)))
    with closing(_lines(path)) as lines:
        points = Points.LIKELY if separator in ", " else Points.UNKNOWN
        yield Sheet("", "line", points, _split(lines, separator))


def _lines(path: Path) -> Generator[str, None, None]:
    size, done = path.stat().st_size, 0
    with path.open(encoding="utf-8-sig") as file:
        try:
            while lines := file.readlines(2**18):
                budget.tick("Reading rows", done / size)
                done += 2**18
                yield from lines
        except UnicodeDecodeError:
            raise InputError("this is not UTF-8 text; save the table as 'CSV UTF-8' or as .xlsx") from None


def _split(lines: Generator[str, None, None], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for row in reader:
            # The reader runs out of lines within a row only if a quotation mark swallowed them all.
            if reader.line_num > start and inspect.getgeneratorstate(lines) == inspect.GEN_CLOSED:
                raise InputError(f"line {start}: a quotation mark is never closed")
            yield start, row
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {start}: {error}; a quotation mark may not be closed") from None


def _separator(lines: list[str]) -> str:
    """The one that splits the most lines into the same number of cells."""

    def agreement(separator: str) -> int:
        try:
            widths = Counter(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
        except csv.Error:
            return 0
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max(SEPARATORS, key=agreement)
    if not agreement(best) and lines and all(cells.bit(word) is not None for word in lines[-1].split()):
        return " " if len(lines[-1].split()) > 1 else ","  # as numpy.savetxt writes
    return best if agreement(best) else ","


def _workbook(path: Path) -> Generator[Sheet, None, None]:
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
        for entry in book.sheets_metadata:
            if entry.visible == calamine.SheetVisibleEnum.Visible:
                budget.tick("Reading the workbook")
                sheet = book.get_sheet_by_name(entry.name, load_merged_cells=False)
                height, width = sheet.end or (0, 0)
                budget.reserve(80 * (height + 1) * (width + 1), f"the sheet {entry.name!r}")
                rows = sheet.to_python(skip_empty_area=False)
                yield Sheet(entry.name, "row", Points.UNKNOWN, enumerate(map(_texts, rows), start=1))
    except calamine.CalamineError as error:
        raise InputError(f"this is not a workbook that can be read ({error})") from None


def _texts(values: Sequence[object]) -> list[str]:
    return [_number_text(value) if type(value) is float else str(value) for value in values]


def _number_text(value: float) -> str:
    """A stored 1.234 is written 1.2340, since only a cell of text leaves its point in doubt."""
    text = repr(value).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." else text
