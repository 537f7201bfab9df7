"""A file's closing row of totals, which is the one full row that is not data."""

from collections.abc import Sequence

import numpy as np

from explorer.errors import InputError
from explorer.tables import cells
from explorer.tables.columns import Column

_LABELS = ("total", "grand total", "sum", "average")


def count_totals(columns: Sequence[Column], categories: set[str]) -> int:
    """How many of the last rows are totals or averages. A label among the `categories` is known to be data."""
    n_rows = n_data = len(columns[0].values)
    labels: dict[int, Column] = {}
    while n_data > 1 and (label := _label(columns, n_data - 1, categories)):
        n_data -= 1
        labels[n_data] = label
    amounts = [_readings(column) for column in columns if column.is_numeric or column.readings]
    if not amounts:
        return 0
    for row, label in labels.items():
        if not _bears_out(amounts, row, n_data, is_average=_word(label, row) == "average"):
            cause = "looks like a row of totals, but does not add up; delete the row, or rename it if it is data"
            raise InputError(label.complaint(row, cause))
    return n_rows - n_data


def _word(column: Column, row: int) -> str:
    return cells.tidy(column.text(row)).lower().rstrip(": ")


def _label(columns: Sequence[Column], row: int, categories: set[str]) -> Column | None:
    """The column with the row's first word, if that is just Total or the like, and no other row has it."""
    worded = (column for column in columns if not column.is_numeric and not column.readings)
    column = next((c for c in worded if c.text(row) and not cells.resembles_number(c.text(row))), None)
    if column is None or _word(column, row) not in _LABELS or _word(column, row) in categories:
        return None
    return column if (column.values == column.values[row]).sum() == 1 else None


def _readings(column: Column) -> list[np.ndarray]:
    """A column's numbers, by each decimal mark that it allows."""
    return list(column.readings.values()) or [column.values]


def _bears_out(amounts: list[list[np.ndarray]], row: int, n_data: int, is_average: bool) -> bool:
    """Whether each of the row's numbers is right. A row of totals may have averages in some of its columns."""
    sums, means = [], []
    for readings in amounts:
        if not np.isnan(readings[0][row]):
            found = [(values[row], values[:n_data][~np.isnan(values[:n_data])]) for values in readings]
            with np.errstate(all="ignore"):
                sums.append(any(_is_rounded(cell, above.sum()) for cell, above in found))
                means.append(any(_is_rounded(cell, above.sum() / len(above)) for cell, above in found))
    if is_average:
        return any(means) and all(means)
    return any(sums) and all(is_sum or is_mean for is_sum, is_mean in zip(sums, means, strict=True))


def _is_rounded(cell: float, exact: float) -> bool:
    """To three digits, or to one or two decimals, or from 10 up to a whole number."""
    decimals = (0, 1, 2) if abs(exact) >= 10 else (1, 2)
    return abs(cell - exact) <= 2e-3 * abs(exact) or any(round(exact, d) == cell for d in decimals)
