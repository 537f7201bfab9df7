"""Find the rows that sum up the others. A word alone proves nothing, since 'total' may be a category."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from explorer.errors import InputError
from explorer.tables import cells
from explorer.tables.columns import Column

_TOTAL = re.compile(
    r"(grand |sub-? ?|column )?(totals?|sums?|totale?s?|totaal|summe|somme|suma|gesamt|gesamtsumme|insgesamt|σ|∑)"
    r"( ?[:(=].*)?"
)
_STEMS = ("tota", "sum", "somme", "gesamt", "σ", "∑")
"""A column with none of these needs no closer look."""
_TOTAL_OF = re.compile(r"(sub-?)?total \S.*|.*\S (sub-?)?total")
"""As in 'North total', but also in 'Total Recall'."""
_NO_CATEGORY = re.compile(r"grand total.*|sub-? ?total.*")
_STATISTICS: dict[re.Pattern[str], Callable[[np.ndarray], float]] = {
    re.compile(r"(average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|media)\.?:?"): np.mean,
    re.compile(r"median:?"): np.median,
    re.compile(r"min(imum)?\.?:?"): np.min,
    re.compile(r"max(imum)?\.?:?"): np.max,
    re.compile(r"count:?"): len,
}
_ROUNDING = 2e-3


def find_totals(columns: Sequence[Column], categories: set[str]) -> np.ndarray:
    """The rows of totals and averages. Words whose key is in `categories` are known to be data."""
    n_rows = len(columns[0].values)
    if n_rows < 2:
        return np.empty(0, dtype=np.intp)
    amounts = [list(column.readings.values()) or [column.values] for column in columns if _has_amounts(column)]
    texts = [column for column in columns if not _has_amounts(column)]
    with np.errstate(all="ignore"):
        found = {row for column in texts for row in _labelled_totals(column, amounts, categories)}
        data = np.ones(n_rows, dtype=bool)
        data[list(found)] = False
        found.update(_statistics_below(texts, amounts, data, categories))
        if not found and _ends_in_unlabelled_total(texts, amounts):
            found.add(n_rows - 1)
    return np.array(sorted(found), dtype=np.intp)


Amounts = list[list[np.ndarray]]
"""For each column of numbers, its one or two readings."""


def _has_amounts(column: Column) -> bool:
    return column.is_numeric or bool(column.readings)


def _agreeing(amounts: Amounts, row: int, rows: slice | np.ndarray, statistic: Callable, rounding: float) -> int:
    """In how many columns the cell of `row` is that statistic of `rows`. Zeros agree too easily to count."""

    def agrees(values: np.ndarray) -> bool:
        present = values[rows][~np.isnan(values[rows])]
        if not len(present) or not values[row] or not np.isfinite(values[row]):
            return False
        expected = float(statistic(present))
        rounded = (
            statistic is np.mean and len(present) > 4 and abs(expected) >= 10 and round(expected, 0) == values[row]
        )
        return rounded or abs(expected - values[row]) <= rounding * abs(values[row])

    return sum(any(map(agrees, readings)) for readings in amounts)


def _n_filled(amounts: Amounts, row: int) -> int:
    """How many columns have a number other than 0 in this row."""
    return sum(bool(abs(readings[0][row]) > 0) for readings in amounts)


def _sums_up(amounts: Amounts, row: int, rows: slice | np.ndarray) -> bool:
    """A row of totals often has averages in some columns."""
    sums = _agreeing(amounts, row, rows, np.sum, _ROUNDING)
    return sums > 0 and 2 * (sums + _agreeing(amounts, row, rows, np.mean, _ROUNDING)) >= _n_filled(amounts, row)


def _labelled_totals(column: Column, amounts: Amounts, categories: set[str]) -> list[int]:
    words, codes = column.levels()
    joined = "\n".join(words).lower()
    if not any(stem in joined for stem in _STEMS):
        return []
    labels = {}
    for code, word in enumerate(words):
        if len(word) < 60 and ("total" in (lower := word.lower()) or _TOTAL.fullmatch(lower)):
            label = cells.tidy(lower)
            if (_TOTAL.fullmatch(label) or _TOTAL_OF.fullmatch(label)) and label not in categories:
                labels[code] = label
    if not labels:
        return []
    data = ~np.isin(codes, list(labels))
    rows = np.flatnonzero(~data).tolist()
    if not data.any():
        return []

    def is_total(row: int, previous: int) -> bool:
        """Of the rows since the previous total, or of all."""
        since_previous = (len(rows) > 1 or row > 1) and _sums_up(amounts, row, slice(previous + 1, row))
        return since_previous or _sums_up(amounts, row, data)

    if all(map(is_total, rows, [-1, *rows])):
        return rows
    # Some of them are data, or the sums are stale. Only a label that stands alone can still be a total.
    found = []
    times = np.bincount(codes)
    for row in rows:
        label = labels[codes[row]]
        alone = times[codes[row]] == 1
        is_last = alone and row == len(codes) - 1
        others = np.arange(len(codes)) != row if is_last else data
        if is_last and any(_agreeing(amounts, row, among, np.sum, _ROUNDING) for among in (data, others)):
            found.append(row)
        elif _NO_CATEGORY.fullmatch(label) or (is_last and _TOTAL.fullmatch(label)):
            cause = "looks like a row of totals, but does not add up; delete the row, or rename it if it is data"
            raise InputError(column.complaint(row, cause))
    return found


def _statistics_below(texts: Sequence[Column], amounts: Amounts, data: np.ndarray, categories: set[str]) -> list[int]:
    """The last rows, where they are labelled 'Average' or the like and hold just that."""
    labelled = {}
    for row in range(len(data) - 1, 1, -1):
        if data[row]:
            labels = [label for column in texts if (label := column.text(row).lower()) not in categories]
            statistics = [of for pattern, of in _STATISTICS.items() if any(map(pattern.fullmatch, labels))]
            if not statistics:
                break
            labelled[row] = statistics[0]
    above = data.copy()
    above[list(labelled)] = False
    return [
        row
        for row, statistic in labelled.items()
        if 0 < _n_filled(amounts, row) <= _agreeing(amounts, row, above, statistic, _ROUNDING)
    ]


def _ends_in_unlabelled_total(texts: Sequence[Column], amounts: Amounts) -> bool:
    """Whether every number of the last row is its column's exact sum, in too many ways for chance."""
    if not amounts:
        return False
    last = len(amounts[0][0]) - 1
    n_sums = _n_filled(amounts, last)
    if not any(abs(values[last]) > max(1, np.nanmax(np.abs(values[:last]), initial=0)) for values, *_ in amounts):
        return False
    if _agreeing(amounts, last, slice(last), np.sum, 1e-9) < n_sums:
        return False
    lacks_a_name = any(not column.text(last) and column.text(last - 1) for column in texts)
    return lacks_a_name or last >= 8 or (n_sums > 1 and last >= 4)
