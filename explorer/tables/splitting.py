"""From a text's lines to its cells. The `csv` module says what they are, and finds every fault."""

import csv
import re
from collections import deque
from collections.abc import Iterator

import numpy as np

from explorer.errors import InputError
from explorer.tables import cells
from explorer.tables.rows import Grid, Row
from explorer.tables.texts import JOINT, Texts

_QUOTE, _SPACE, _NEWLINE = b'" \n'
_LONGEST_BLOCK = 2**22
"""Only a huge line makes a longer one. Cutting it would take ten times its size in memory."""
_LONG_GAP = " " * 64
"""Cutting takes a round for each space before a cell."""


def lines_of(block: str) -> list[str]:
    """With their ends. `str.splitlines` would also break at a form feed and the like."""
    return re.findall(r".+\n?|\n", block)


class Splitter:
    """Goes once through blocks of whole lines: first row by row, and then in grids where it can."""

    def __init__(self, blocks: Iterator[str], separator: str) -> None:
        self.blocks, self.separator = blocks, separator
        self.lines: deque[str] = deque()  # what is left of the present block
        self.taken: list[str] = []  # the lines of the present row
        self.number = 1  # of its first line
        self.reader = csv.reader(self._taking(), delimiter=separator, skipinitialspace=True)

    def rows(self) -> Iterator[Row]:
        return iter(self._next_row, None)

    def rest(self, width: int) -> Iterator[Grid | list[Row]]:
        """What `rows` has not given yet, block by block."""
        while block := "".join(self.lines) or next(self.blocks, ""):
            self.lines.clear()
            if (texts := _cut(block, self.separator, width)) is not None:
                yield Grid(self.number + np.arange(len(texts)), texts)
                self.number += len(texts)
            else:
                yield self._row_by_row(block)

    def _row_by_row(self, block: str) -> list[Row]:
        """A cell with line breaks may run on into the next block, whose other lines are left."""
        self.lines.extend(lines_of(block))
        end = self.number + len(self.lines)
        rows = []
        while self.number < end and (row := self._next_row()):
            rows.append(row)
        return rows

    def _taking(self) -> Iterator[str]:
        while True:
            if not self.lines:
                self.lines.extend(lines_of(next(self.blocks, "")))
            if not self.lines:
                return
            self.taken.append(self.lines.popleft())
            yield self.taken[-1]

    def _next_row(self) -> Row | None:
        start = self.number
        try:
            row = next(self.reader, None)
        except csv.Error as error:
            raise InputError(f"line {start}: {error}; a quotation mark may not be closed") from None
        if len(self.taken) > 1 and _swallows_rows(self.taken, self.separator):
            raise InputError(
                f"line {start}: a quotation mark is not closed in its cell, and takes in the rows "
                f"down to line {start + len(self.taken) - 1}; remove it, or close it"
            )
        self.number += len(self.taken)
        self.taken.clear()
        return None if row is None else (start, row)


def _cut(block: str, separator: str, width: int) -> Texts | None:
    """The cells that `csv` would find, if each line is a row of this width and no quotation mark is astray."""
    if len(block) > _LONGEST_BLOCK or JOINT in block or _LONG_GAP in block:
        return None
    data = np.frombuffer((block.removesuffix("\n") + "\n").encode(errors="surrogatepass"), np.uint8)
    ends_line = data == _NEWLINE
    ends_cell = ends_line | (data == ord(separator))
    dropped = np.zeros(len(data), bool)
    if '"' in block:
        is_quote = data == _QUOTE
        quoted = np.logical_xor.accumulate(is_quote)
        if (quoted & ends_line).any():
            return None
        ends_cell &= ~quoted
    if " " in block:  # spaces before a cell are no part of it
        spaces = np.flatnonzero((data == _SPACE) & np.roll(ends_cell, 1))
        while len(spaces):
            dropped[spaces] = True
            spaces = spaces[data[spaces + 1] == _SPACE] + 1
        ends_cell &= ~dropped
    if '"' in block:
        opens = is_quote & quoted
        doubles = opens & np.roll(is_quote, 1)
        if (opens & ~doubles & ~np.roll(ends_cell | dropped, 1)).any():
            return None
        dropped |= is_quote & ~doubles

    joined = data * ~ends_cell
    if dropped.any():
        joined, ends_line = joined[~dropped], ends_line[~dropped]
    texts = Texts.of_joined(joined.tobytes())
    if len(texts) != width * np.count_nonzero(ends_line) or texts.lengths.max() > csv.field_size_limit():
        return None
    texts = texts.in_rows(width)
    return texts if ends_line[texts[:, -1].ends].all() else None


def _swallows_rows(lines: list[str], separator: str) -> bool:
    """Whether a row of several lines comes of a stray quotation mark, and not of a cell with line breaks."""
    tight = [re.sub(rf'" +(?={re.escape(separator)}|$)', '"', line) for line in lines]
    try:
        row = next(csv.reader(tight, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    # A second stray mark, as in 27", can close the first. Then each line is a whole row by itself.
    alone = [line.replace('"', "").split(separator) for line in lines if line.strip()]
    if len(row) < 2 or any(len(texts) != len(row) for texts in alone):
        return False
    numeric = [i for i, text in enumerate(alone[0]) if cells.resembles_number(text)]
    if not numeric:
        return len(alone) > 2 or len(row) > 2
    return all(cells.resembles_number(texts[i]) or cells.is_empty(texts[i]) for texts in alone for i in numeric)
