"""Tables as people save them: find the header among the rows, and gather the columns under it."""

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted, located
from explorer.model.entities import EntityTable
from explorer.model.model import Model
from explorer.runtime import paths
from explorer.tables import cells
from explorer.tables.binarise import wanted_names
from explorer.tables.columns import Places, parse_columns
from explorer.tables.rows import HEAD, Row, Sheet, is_filled, sheets
from explorer.tables.table import Table

Source = str | os.PathLike[str]
_JOINT = "\0"
"""Cells wait joined in long strings, which take a tenth of the memory of separate ones."""


def read_table(path: Source, expected: Iterable[str] = ()) -> Table:
    """Read CSV or a workbook. Column names that are `expected` help to find the sheet and its header."""
    with located(path):
        table = _read(Path(path), {cells.name_key(name) for name in expected if cells.bit(name) is None} - {""})
        if not len(table):
            raise InputError("the table is empty: there are no rows below its header")
        return table


def read_entities(path: Source, model: Model) -> EntityTable:
    """The rows of a table as a model's entities, from its features by name or from their raw columns."""
    return read_entities_with_notes(path, model)[0]


def read_entities_with_notes(path: Source, model: Model) -> tuple[EntityTable, tuple[str, ...]]:
    """The notes say what the reader passed over."""
    table = read_table(path, wanted_names(model.features))
    with located(path):
        return table.entities(model), table.notes


def read_feature_names(path: Source, n_features: int) -> list[str]:
    """Names for a model's features, from the header of a table. It need have no rows."""
    with located(path):
        return _read(Path(path), set()).feature_names(n_features)


def _read(path: Path, keys: set[str]) -> Table:
    """The first sheet that has one of the expected names, or else the first that has anything."""
    paths.check_size(path, budget.MAX_TABLE_BYTES)
    first = None
    with closing(sheets(path)) as found:
        for sheet in found:
            head = list(itertools.islice(filter(is_filled, sheet.rows), HEAD))
            if not head:
                continue
            if not sheet.name or not keys or any(_matches(row, keys) for _, row in head):
                return _table(path.name, sheet, head, keys)
            first = first or (sheet, head)
    if not first:
        raise InputError("the table is empty")
    return _table(path.name, *first, keys)


def _matches(row: list[str], keys: set[str]) -> int:
    return len(keys.intersection(map(cells.name_key, row))) if keys else 0


def _filled(row: list[str]) -> list[str]:
    return [text for text in map(str.strip, row) if text]


def _is_data(row: list[str]) -> bool:
    """Whether it is mostly values, where a header or a title has words."""
    texts = _filled(row)
    values = [text for text in texts if cells.resembles_number(text) or cells.bit(text) is not None]
    return 2 * len(values) > len(texts)


def _start(head: list[Row], keys: set[str]) -> tuple[int, bool]:
    """Where the table starts, below any title, and whether it starts with a header."""
    rows = [row for _, row in head]
    width = max(len(_filled(row)) for row in rows[len(rows) // 2 :])
    wide = [2 * len(_filled(row)) > width for row in rows]
    matches = [_matches(row, keys) for row in rows]
    if any(matches):
        return max(range(len(rows)), key=lambda i: (matches[i], wide[i])), True
    start = next(i for i, row in enumerate(rows) if wide[i] or (_is_data(row) and len(row) >= width))
    return start, not _is_data(rows[start]) or _is_numbering(rows[start])


def _is_numbering(row: list[str]) -> bool:
    """0,1,2,… is the header that pandas writes for unnamed columns. A bare 0,1 is more likely an entity."""
    texts = _filled(row)
    return texts == [str(i) for i in range(len(texts))] and (len(texts) > 2 or not row[0].strip())


def _table(name: str, sheet: Sheet, head: list[Row], keys: set[str]) -> Table:
    start, has_header = _start(head, keys)
    number, top = head[start]
    below = head[start + has_header :]
    if has_header and below and not "".join(_filled(below[0][1])).strip("-–—=:"):
        del below[0]  # dashes that underline the header would pass for a row of empty cells
    body = itertools.chain(below, sheet.rows)
    labels, parts = _gather(body, top, sheet.unit, "the header" if has_header else f"{sheet.unit} {number}")
    titles = [cells.tidy(text) if has_header else "" for text in top]
    numbered = has_header and _is_numbering(top) and not _matches(top, keys)
    kept = [
        i
        for i, title in enumerate(titles)
        if title or (not numbered and any(part.replace(_JOINT, "").strip() for part in parts[i]))
    ]
    has_header &= not numbered
    names = [titles[i] or f"column {i + 1}" if has_header else f"x{k + 1}" for k, i in enumerate(kept)]
    contents = (itertools.chain.from_iterable(part.split(_JOINT) for part in parts.pop(i)) for i in kept)
    columns = parse_columns(names, contents, Places(sheet.unit, labels), sheet.points)
    notes = [f"Read the sheet {sheet.name!r}."] if sheet.name else []
    if start:
        notes.append(f"Passed over {counted(start, sheet.unit)} of text above {sheet.unit} {number}.")
    return Table(name, tuple(columns), has_header, tuple(notes))


def _gather(rows: Iterator[Row], top: list[str], unit: str, reference: str) -> tuple[np.ndarray, dict[int, list[str]]]:
    """The numbers of the rows that hold anything, and each column's cells in joined pieces."""
    width, total = len(top), 0
    needed = max(i for i, text in enumerate(top, start=1) if text.strip())
    labels = [np.empty(0, dtype=np.int64)]
    parts: dict[int, list[str]] = {i: [] for i in range(width)}
    while chunk := list(itertools.islice(rows, 500)):
        numbers, fitted = [], []
        for number, row in chunk:
            if len(row) != width or not row[0].strip():
                if not _filled(row):
                    continue
                if len(row) < needed or _filled(row[width:]):
                    raise InputError(
                        f"{unit} {number}: {counted(len(row), 'cell')} where {reference} has {needed:,}, "
                        f"starting with {row[0][:40]!r}"
                    )
                row = (row + [""] * width)[:width]
            numbers.append(number)
            fitted.append(row)
        labels.append(np.array(numbers, dtype=np.int64))
        for i, texts in enumerate(zip(*fitted, strict=True)):
            parts[i].append(_joined(texts))
        total += len(numbers)
        budget.reserve(total * (16 * width + 100), "the table")
    return np.concatenate(labels), parts


def _joined(texts: Sequence[str]) -> str:
    joined = _JOINT.join(texts)
    if joined.count(_JOINT) >= len(texts):  # fixed-width exports pad their text with NULs
        return _JOINT.join(text.replace(_JOINT, " ") for text in texts)
    return joined
