"""Tables in text files, with commas, semicolons, tabs, bars or spaces between the cells."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from explorer.errors import InputError
from explorer.tables import arff, cells
from explorer.tables.columns import Points
from explorer.tables.rows import HEAD, Row, Sheet

SEPARATORS = "\t;,|"
"""The first wins a tie. Decimal commas split every row evenly too, and bars stand in names."""


def read_sheet(lines: Iterator[str], keys: set[str]) -> Sheet:
    """`keys` are those of the column names that are expected."""
    first_lines = _up_to_head(lines)
    lines = itertools.chain(first_lines, lines)
    head = [line for line in first_lines if line.strip()]
    if arff.is_arff(head):
        return arff.read_sheet(lines)
    separator = _separator(head, keys)
    if separator == " ":
        lines = map(_spaced, lines)
    return Sheet(_split(lines, separator), Points.LIKELY if separator in ", " else Points.UNKNOWN)


def _up_to_head(lines: Iterator[str]) -> list[str]:
    """The first lines, until there are HEAD that are neither blank nor ARFF's comments."""
    taken, count = [], 0
    for line in lines:
        taken.append(line)
        if line.strip() and not line.startswith("%"):
            count += 1
        if count == HEAD:
            break
    return taken


def _spaced(line: str) -> str:
    return line.replace("\t", " ").strip(" \n") + "\n"


def _separator(lines: list[str], keys: set[str]) -> str:
    """The one that splits the most lines into the same number of cells."""
    best = max(SEPARATORS, key=lambda separator: _agreement(lines, separator))
    by_best, by_spaces = _agreement(lines, best), _agreement(map(_spaced, lines), " ")
    # Names and categories have spaces too, so spaces separate only where nothing else does.
    only_in_numbers = best == "," and not any(re.search(r"(?<!\d),|,(?!\d)", line) for line in lines)
    unrivalled = 2 * by_best < by_spaces or (only_in_numbers and by_best < by_spaces)
    one_named_column = any(cells.name_key(line) in keys for line in lines)
    if unrivalled and 2 * by_spaces > len(lines) and not one_named_column and not _is_one_column(lines):
        return " "
    return best if by_best else ","


def _is_one_column(lines: list[str]) -> bool:
    """One word over cells such as 'Ann Lee' is their header. Over nothing but numbers it is a title."""
    return len(lines[0].split()) == 1 and not all(map(cells.resembles_number, lines[-1].split()))


def _agreement(lines: Iterable[str], separator: str) -> int:
    try:
        widths = Counter(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    except csv.Error:
        return 0
    return max((count for width, count in widths.items() if width > 1), default=0)


def _split(lines: Iterator[str], separator: str) -> Iterator[Row]:
    taken: list[str] = []  # the lines of the present row

    def taking() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    start = 1
    try:
        for row in csv.reader(taking(), delimiter=separator, skipinitialspace=True):
            if len(taken) > 1 and _swallows_rows(taken, separator):
                raise InputError(
                    f"line {start}: a quotation mark is not closed in its cell, and takes in the rows "
                    f"down to line {start + len(taken) - 1}; remove it, or close it"
                )
            yield start, row
            start += len(taken)
            taken.clear()
    except csv.Error as error:
        raise InputError(f"line {start}: {error}; a quotation mark may not be closed") from None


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
