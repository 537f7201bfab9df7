"""Tables as people save them: find the header among the rows, and gather the columns under it."""

import itertools
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from explorer import budget
from explorer.errors import InputError, counted, located
from explorer.model.entities import EntityTable
from explorer.model.model import Model
from explorer.runtime import paths
from explorer.tables import cells, encoding, margins, text, workbook
from explorer.tables.binarise import wanted_names
from explorer.tables.body import read_body
from explorer.tables.columns import Column, Places
from explorer.tables.notes import warn
from explorer.tables.parsing import marks_of, parse_column, settled, with_spelling
from explorer.tables.rows import HEAD, WORKBOOKS, Row, Sheet, filled, is_filled
from explorer.tables.source import TableFile
from explorer.tables.table import Table

Source = str | os.PathLike[str]


def read_table(path: Source, expected: Iterable[str] = (), categories: Sequence[str] = ()) -> Table:
    """Read text, ARFF or a workbook.

    Column names that are `expected` help to find the sheet and its header. A cell that is one of the `categories`
    never marks a header or a row of totals.
    """
    with located(path):
        table = _read(path, _keys(expected), categories)
        if not len(table):
            raise InputError("the table is empty: there are no rows below its header")
        return table


def read_any_sheet(path: TableFile) -> Table:
    """As `read_table`, but past any first sheets that hold no table, for a user who can then choose another."""
    try:
        return read_table(path)
    except InputError:
        if Path(path).suffix.lower() in WORKBOOKS:
            with located(path):
                names = next((sheet.all_names for sheet in _sheets(path, set())), ())
            for name in names:
                with suppress(InputError):
                    return read_table(replace(path, sheet=name))
        raise


def read_for(path: Source, model: Model) -> Table:
    """The table that holds a model's entities."""
    return read_table(path, wanted_names(model.features), _categories(model))


def _categories(model: Model) -> list[str]:
    return [*(feature.equals for feature in model.features if feature.equals), *model.classes]


def read_entities(path: Source, model: Model) -> EntityTable:
    """The rows of a table as a model's entities, from its features by name or from their raw columns."""
    table = read_for(path, model)
    with located(path):
        return table.entities(model)


def read_ids(path: Source, model: Model, names: Sequence[str]) -> dict[str, list[str]]:
    """The cells of these columns as they were written, for the rows that `read_entities` gives."""
    with located(path):
        table = _read(path, _keys(wanted_names(model.features)), _categories(model), keep_spelling=True)
        columns = [table.column(name) for name in names]
    return {column.name: [column.text(row) for row in range(len(table))] for column in columns}


def entities_or_sheets(file: TableFile, model: Model) -> EntityTable | tuple[str, ...]:
    """The entities, or the names to choose from if no sheet was named and several could hold them."""
    if file.sheet is None and Path(file).suffix.lower() in WORKBOOKS:
        keys = _keys(wanted_names(model.features))
        with located(file):
            heads = {sheet.name: head for sheet in _sheets(file, keys) if (head := _head(sheet))}
        names = tuple(name for name, head in heads.items() if _has_names(head, keys)) or tuple(heads)
        if len(names) > 1:
            return names
    return read_entities(file, model)


def read_feature_names(path: Source, n_features: int) -> list[str]:
    """Names for a model's features, from the header of a table. It need have no rows."""
    with located(path):
        table = _read(path, set(), ())
        names = table.feature_names(n_features)
    if encoding.ASSUMED_NOTE in table.notes and not "".join(names).isascii():
        warn(table.name, [encoding.ASSUMED_NOTE])
    return names


def _keys(names: Iterable[str]) -> set[str]:
    """A name such as 0 or yes would be found in rows of data too."""
    return {cells.name_key(name) for name in names if cells.bit(name) is None or name.lower() in ("y", "n")} - {""}


def _head(sheet: Sheet) -> list[Row]:
    return list(itertools.islice(sheet.rows if sheet.declared else filter(is_filled, sheet.rows), HEAD))


def _has_names(head: list[Row], keys: set[str]) -> bool:
    return any(margins.matches(row, keys) for _, row in head)


def _read(source: Source, keys: set[str], categories: Sequence[str], keep_spelling: bool = False) -> Table:
    file = source if isinstance(source, TableFile) else TableFile(source)
    sheet, head = _choose(_sheets(file, keys), keys)
    table = _table(Path(file).name, sheet, head, keys - _keys(categories), file.header, keep_spelling)
    if not sheet.declared:
        table = table.without_totals(categories)
    marks = marks_of(table.columns)
    return replace(table, columns=tuple(settled(column, marks) for column in table.columns))


def _sheets(file: TableFile, keys: set[str]) -> Iterable[Sheet]:
    path = Path(file)
    paths.check_size(path, budget.MAX_TABLE_BYTES)
    budget.reserve(3 * path.stat().st_size, "the table")
    if path.suffix.lower() in WORKBOOKS:
        return workbook.read_sheets(path.read_bytes(), file.sheet)
    data = path.read_bytes()
    used = file.encoding or encoding.detected(data)
    sheet = text.read_sheet(encoding.blocks(data, used), keys)
    return [replace(sheet, assumed_encoding=not file.encoding and used == encoding.ASSUMED and not data.isascii())]


def _choose(sheets: Iterable[Sheet], keys: set[str]) -> tuple[Sheet, list[Row]]:
    """The first sheet that has one of the expected names, or else the first that has anything, and its first rows."""
    first = None
    for sheet in sheets:
        head = _head(sheet)
        if head and (not keys or _has_names(head, keys)):
            return sheet, head
        if head and not first:
            first = sheet, head
    if not first:
        raise InputError("the table is empty")
    return first


def _table(name: str, sheet: Sheet, head: list[Row], keys: set[str], header: bool | None, keep_spelling: bool) -> Table:
    if sheet.declared:
        start, has_header = 0, True
    elif header is False:
        start, has_header = 0, False
    else:
        start, has_header = margins.find_start([row for _, row in head], keys)
        has_header = has_header or header is True
    number, top = head[start]
    below = head[start + 1 :] if has_header else head[start:]
    body = read_body(top, below, sheet, "the header" if has_header else f"{sheet.unit} {number}")

    titles = [cells.tidy(title) if has_header else "" for title in top]
    numbered = has_header and not sheet.declared and margins.is_numbering(top) and not margins.matches(top, keys)
    kept = [i for i, title in enumerate(titles) if title or (not numbered and body.has_cells(i))]
    if has_header and not numbered:
        names = [titles[i] or f"column {i + 1}" for i in kept]
    else:
        has_header, names = False, [f"x{k + 1}" for k in range(len(kept))]
    places = Places(sheet.unit, body.numbers)
    columns: list[Column] = []
    for i, title in zip(kept, names, strict=True):
        budget.tick("Reading columns", len(columns) / len(kept))
        column = parse_column(title, body.columns[i], places, sheet.points, i in sheet.nominal)
        columns.append(with_spelling(column, body.columns[i]) if keep_spelling else column)

    notes = [f"Read the sheet {sheet.name!r}."] if len(sheet.all_names) > 1 else []
    if sheet.assumed_encoding:
        notes.append(encoding.ASSUMED_NOTE)
    if start:
        notes.append(f"Passed over {counted(start, sheet.unit)} of text above {sheet.unit} {number}.")
    if body.notes:
        first, row = body.notes[0]
        notes.append(f"Passed over the text below the table, from {sheet.unit} {first}: {filled(row)[0][:40]!r}.")
    return Table(name, tuple(columns), has_header, tuple(notes), sheet.name, sheet.all_names)
