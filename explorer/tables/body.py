"""The rows of data below a table's header, gathered into columns."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted
from explorer.tables import margins
from explorer.tables.rows import Grid, Row, Sheet, filled, is_filled
from explorer.tables.texts import Texts

_CELLS_AT_ONCE = 2**13


@dataclass(frozen=True, eq=False)
class Body:
    numbers: np.ndarray
    """Of the rows that hold anything."""
    columns: Texts
    notes: list[Row]
    """The text below them."""

    def has_cells(self, column: int) -> bool:
        texts = self.columns[column]
        return bool(texts.start_visibly().any()) or any(map(str.strip, texts.distinct()[0]))


def read_body(top: list[str], first_rows: list[Row], sheet: Sheet, reference: str) -> Body:
    """`top` is the row that sets the width, and messages call it the `reference`."""
    gatherer = _Gatherer(top, sheet.unit, reference)
    last: list[Grid | list[Row]] = []  # these wait, since the last rows may be notes
    for part in itertools.chain([first_rows], _rest(sheet, len(top))):
        if isinstance(part, Grid):
            last.append(part.without_blank_rows())
        else:
            last.append([row for row in part if sheet.declared or is_filled(row)])
        while sum(map(len, last[1:])) >= margins.FOOT:
            gatherer.add(last.pop(0))
        last = list(filter(len, last))

    foot: list[Row] = []
    while last and (wanted := margins.FOOT - len(foot)):
        part = last.pop()
        end = part[-wanted:]
        foot = (end.rows() if isinstance(end, Grid) else end) + foot
        if len(part) > wanted:
            last.append(part[:-wanted])
    n_data = len(foot) - (0 if sheet.declared else margins.count_notes(foot, len(filled(top))))
    for part in [*last, foot[:n_data]]:
        gatherer.add(part)
    return Body(np.concatenate(gatherer.numbers), gatherer.columns(), foot[n_data:])


def _rest(sheet: Sheet, width: int) -> Iterator[Grid | list[Row]]:
    if sheet.rest:
        return sheet.rest(width)
    return iter(lambda: list(itertools.islice(sheet.rows, max(64, _CELLS_AT_ONCE // width))), [])


class _Gatherer:
    """Copies the cells of rows into one buffer."""

    def __init__(self, top: list[str], unit: str, reference: str) -> None:
        self.width, self.unit, self.reference = len(top), unit, reference
        self.needed = max(i for i, title in enumerate(top, start=1) if title.strip())
        self.data = bytearray()
        self.numbers: list[np.ndarray] = []
        self.starts: list[np.ndarray] = []
        self.lengths: list[np.ndarray] = []
        self.n_rows = 0

    def add(self, rows: Grid | list[Row]) -> None:
        grid = rows if isinstance(rows, Grid) else self._grid(rows)
        self.n_rows += len(grid)
        budget.reserve(self.n_rows * (16 * self.width + 100), "the table")
        self.numbers.append(grid.numbers)
        self.starts.append(_narrowed(grid.texts.starts + len(self.data)).T)
        self.lengths.append(_narrowed(grid.texts.lengths).T)
        self.data += grid.texts.data

    def columns(self) -> Texts:
        return Texts(self.data, _side_by_side(self.starts), _side_by_side(self.lengths))

    def _grid(self, rows: list[Row]) -> Grid:
        fitted = [row if len(row) == self.width else self._fitted(number, row) for number, row in rows]
        texts = Texts.of(list(itertools.chain.from_iterable(fitted)))
        return Grid(np.array([number for number, _ in rows], dtype=np.int64), texts.in_rows(self.width))

    def _fitted(self, number: int, row: list[str]) -> list[str]:
        if len(row) < self.needed or filled(row[self.width :]):
            raise InputError(
                f"{self.unit} {number}: {counted(len(row), 'cell')} where {self.reference} has {self.needed:,}, "
                f"starting with {row[0][:40]!r}; correct the row, or delete it if it is not data"
            )
        return (row + [""] * self.width)[: self.width]


def _narrowed(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def _side_by_side(parts: list[np.ndarray]) -> np.ndarray:
    """Laid out so that each column of the table is in one piece."""
    whole = np.empty((len(parts[0]), sum(part.shape[1] for part in parts)), np.result_type(*{p.dtype for p in parts}))
    return np.concatenate(parts, axis=1, out=whole)
