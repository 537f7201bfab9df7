"""CSV that spreadsheets open as it was meant."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from explorer import budget
from explorer.errors import InputError
from explorer.runtime import paths
from explorer.shap.explanation import Explanation
from explorer.tables import cells
from explorer.tables.columns import Column
from explorer.tables.table import Table

if TYPE_CHECKING:
    from explorer.training.trainer import Trained

_MARK = "\ufeff"
"""The byte-order mark tells Excel that the text is UTF-8."""
_CELLS_AT_ONCE = 2**17
_BYTES_PER_CELL = 100


def to_csv(rows: Iterable[Sequence[object]]) -> str:
    """Numbers keep every digit."""
    return _MARK + _lines([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def _lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell such as =1+1, unless an apostrophe comes first."""
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _quoted(text: str) -> str:
    return _lines([[_as_text(text)]]).removesuffix("\r\n") if text else ""


def _write(path: Path, pieces: Iterable[str]) -> None:
    with paths.replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(pieces)


def _slices(n_rows: int, width: int) -> Iterator[slice]:
    n_cells = min(_CELLS_AT_ONCE, budget.current().memory // (4 * _BYTES_PER_CELL))
    step = max(1, n_cells // width)
    for start in range(0, n_rows, step):
        budget.tick("Writing rows", start / n_rows)
        yield slice(start, start + step)


def write_scores(path: Path, explanation: Explanation, ids: Mapping[str, Sequence[str]] | None = None) -> None:
    """A slice at a time, since the text takes many times the memory of the scores. The `ids` are the first columns."""
    _write(path, _score_pieces(explanation, ids or {}))


def _score_pieces(explanation: Explanation, ids: Mapping[str, Sequence[str]]) -> Iterator[str]:
    names = explanation.feature_names
    own = ["class score"] if explanation.model_output == "score" else []
    header = [*ids, *names, "label", *own, "base value", *(f"{explanation.index}({name})" for name in names)]
    if explanation.estimated:
        header += [f"standard error({name})" for name in names]
    yield to_csv([[*header, "distribution"]])
    game = _quoted(explanation.title.partition(" · ")[2])
    categories = {
        names.index(name): np.array(list(map(_quoted, words)), dtype=object)
        for name, words in explanation.categories.items()
    }
    for rows in _slices(len(explanation), len(header)):
        part = explanation[rows]
        reals = [*[part.outputs] * len(own), part.base_values, part.values]
        if part.standard_errors is not None:
            reals.append(part.standard_errors)
        firsts = [*(map(_quoted, texts[rows]) for texts in ids.values()), _player_values(part.data, categories)]
        starts = map(",".join, zip(*firsts, strict=True))
        lines = zip(starts, part.labels.tolist(), _numbers(np.column_stack(reals)), strict=True)
        yield "".join(f"{values},{label},{scores},{game}\r\n" for values, label, scores in lines)


def _numbers(array: np.ndarray) -> list[str]:
    """Each row, with commas between. The JSON encoder spells numbers exactly, and ten times as fast as `repr`."""
    return msgspec.json.encode(array.tolist()).decode()[2:-2].split("],[")


def _player_values(data: np.ndarray, categories: dict[int, np.ndarray]) -> list[str]:
    if not categories:
        return _numbers(data)
    columns = [
        categories[i][values.astype(np.intp)].tolist() if i in categories else map(str, values.tolist())
        for i, values in enumerate(data.T)
    ]
    return list(map(",".join, zip(*columns, strict=True)))


def write_held_out(path: Path, table: Table, trained: "Trained") -> None:
    """With the numbers in plain notation, as training read them, so that they read back the same."""
    rows = np.array(trained.held_out, dtype=np.intp)
    if not len(rows):
        raise InputError("no rows were held out, because the table is a whole truth table")
    _write(path, _table_pieces(table.header_for(trained.model).columns, rows))


def _table_pieces(columns: Sequence[Column], rows: np.ndarray) -> Iterator[str]:
    yield to_csv([[column.name for column in columns]])
    for part in _slices(len(rows), len(columns)):
        yield _lines(zip(*(_cells(column, rows[part]) for column in columns), strict=True))


def _cells(column: Column, rows: np.ndarray) -> list[str]:
    values = column.values[rows].tolist()
    if not column.is_numeric:
        return list(map(_as_text, values))
    texts = map(column.text, rows.tolist())
    return [
        cells.spelled(value) if cells.unit(text) else cells.as_code(text, value)
        for text, value in zip(texts, values, strict=True)
    ]
