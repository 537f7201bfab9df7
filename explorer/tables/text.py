"""Tables in text files, with commas, semicolons, tabs, bars or spaces between the cells."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from explorer.tables import arff, cells
from explorer.tables.columns import Points
from explorer.tables.rows import HEAD, Sheet
from explorer.tables.splitting import Splitter, lines_of

SEPARATORS = "\t;,|"
"""The first wins a tie. Decimal commas split every row evenly too, and bars stand in names."""


def read_sheet(blocks: Iterator[str], keys: set[str]) -> Sheet:
    """From blocks of whole lines. `keys` are those of the column names that are expected."""
    blocks, ahead = itertools.tee(blocks)
    first_lines = _up_to_head(_lines(ahead))
    head = [line for line in first_lines if line.strip()]
    if arff.is_arff(head):
        return arff.read_sheet(_lines(blocks))
    separator = _separator(head, keys)
    if separator == " ":
        blocks = ("".join(map(_spaced, lines_of(block))) for block in blocks)
    splitter = Splitter(blocks, separator)
    return Sheet(splitter.rows(), Points.LIKELY if separator in ", " else Points.UNKNOWN, rest=splitter.rest)


def _lines(blocks: Iterator[str]) -> Iterator[str]:
    return itertools.chain.from_iterable(map(lines_of, blocks))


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
    agreements = {separator: _agreement(lines, separator) for separator in SEPARATORS}
    best = max(agreements, key=agreements.__getitem__)
    by_best, by_spaces = agreements[best], _agreement(list(map(_spaced, lines)), " ")
    # Names and categories have spaces too, so spaces separate only where nothing else does.
    only_in_numbers = best == "," and not any(re.search(r"(?<!\d),|,(?!\d)", line) for line in lines)
    unrivalled = 2 * by_best < by_spaces or (only_in_numbers and by_best < by_spaces)
    if unrivalled and 2 * by_spaces > len(lines) and not _is_one_column(lines, keys):
        return " "
    return best if by_best else ","


def _is_one_column(lines: list[str], keys: set[str]) -> bool:
    """One word over cells such as 'Ann Lee' is their header. Over nothing but numbers it is a title."""
    if any(cells.name_key(line) in keys for line in lines):
        return True
    return len(lines[0].split()) == 1 and not all(map(cells.resembles_number, lines[-1].split()))


def _agreement(lines: list[str], separator: str) -> int:
    if not any(separator in line for line in lines):
        return 0
    try:
        widths = Counter(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    except csv.Error:
        return 0
    return max((count for width, count in widths.items() if width > 1), default=0)
