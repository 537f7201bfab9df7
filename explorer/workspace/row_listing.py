"""What the Table tab lists: its columns, and the rows that pass the filter, in their order."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.errors import ExplorerError, InputError, counted
from explorer.formats import query_text
from explorer.formats.query_text import Term, plain
from explorer.model.entities import EntityTable
from explorer.model.model import Model
from explorer.tables import cells, dates
from explorer.tables.answers import Agreement
from explorer.teaching.wording import answer_name
from explorer.words import percent
from explorer.workspace.lesson import Inquiry

_EMPTY = "empty"
_COMPARE = {"<": operator.lt, "≤": operator.le, "=": operator.eq, "≠": operator.ne, "≥": operator.ge, ">": operator.gt}


def raw_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return _EMPTY if np.isnan(value) else f"{value:.10g}"


@dataclass(frozen=True)
class ShownColumn:
    title: str
    values: np.ndarray
    raw: np.ndarray | None = None
    words: tuple[str, ...] = ()
    """What its values stand for."""
    is_prediction: bool = False
    is_group: bool = False

    def text(self, row: int) -> str:
        if self.values.dtype == float:
            return raw_text(self.values[row])
        value = int(self.values[row])
        if self.is_group and self.raw is not None:
            return raw_text(self.raw[row]) or _EMPTY
        if self.words:
            return self.words[value] if value >= 0 else ""
        return f"{value:,}" if self.raw is None else f"{value}   {raw_text(self.raw[row])}"


@dataclass(frozen=True)
class Listing:
    columns: list[ShownColumn]
    order: np.ndarray
    """The rows to show."""
    wrong: np.ndarray
    """For every row of the table, whether the model misclassifies it."""
    is_judged: bool
    """Whether there are predictions, and true classes to compare them with."""
    sorted_by: int
    """-1 for a category whose group is one column."""
    summary: str
    """How many rows pass, or what is wrong with the filter."""


def listing(table: EntityTable, model: Model, predicted: np.ndarray | None, groups: bool, asked: Inquiry) -> Listing:
    apart = list(_columns(table, model, predicted))
    columns = _grouped(apart, table, model) if groups else apart
    joined = [column for column in columns if column.is_group and column.raw is not None]
    wrong, is_judged = np.zeros(len(table), dtype=bool), False
    if predicted is not None and table.classes is not None:
        wrong, is_judged = (table.classes >= 0) & (table.classes != predicted), True
    try:
        passed = _passing(table, model, joined + apart, asked.row_filter)
        kept = np.flatnonzero(passed & wrong if is_judged and asked.only_misclassified else passed)
        summary = f"{len(kept):,} of {counted(len(table), 'row')} of {table.name}. {_verdict(table, predicted)}".strip()
    except ExplorerError as error:
        kept, summary = np.empty(0, dtype=int), query_text.complaint(error)
    key = next((column for column in columns + apart if column.title == asked.sort_by), columns[0])
    sorted_by = next((k for k, column in enumerate(columns) if column is key), -1)
    values = (key.raw if key.raw is not None and key.raw.dtype == float else key.values)[kept].astype(float)
    order = kept[np.argsort(-values if asked.descending else values, kind="stable")]
    return Listing(columns, order, wrong, is_judged, sorted_by, summary)


def _columns(table: EntityTable, model: Model, predicted: np.ndarray | None) -> Iterator[ShownColumn]:
    """With the answers hidden nothing is `predicted`, and the true classes would give them away."""
    classes = tuple(answer_name(model, k) for k in range(model.n_classes))
    yield ShownColumn("row", np.arange(1, len(table) + 1))
    if (table.counts != 1).any():
        yield ShownColumn("count", table.counts)
    if predicted is not None:
        yield ShownColumn("predicted", predicted, words=classes, is_prediction=True)
        if table.classes is not None:
            title = f"table's {table.classes_from}" if table.classes_from else "true"
            yield ShownColumn(title, table.classes, words=classes)
    for i, feature in enumerate(model.features):
        yield ShownColumn(feature.name, table.bits[:, i], table.raw.get(feature.column or ""))


def _grouped(columns: list[ShownColumn], table: EntityTable, model: Model) -> list[ShownColumn]:
    """With one column for each one-hot group that no row has several of. The features' columns are the last."""
    first = len(columns) - model.n_features
    kept = dict(enumerate(columns[first:]))
    for group in model.groups:
        bits = table.bits[:, group.members]
        ones = bits.sum(axis=1)
        if (ones <= 1).all():
            values = np.where(ones == 1, bits.argmax(axis=1), -1)
            raw = table.raw.get(group.column)
            if raw is None and not group.ranks:
                raw = np.array([*group.categories, ""], dtype=object)[values]
            words = () if group.ranks and raw is not None else group.categories
            kept[group.members[0]] = ShownColumn(group.column, values, raw, words, is_group=True)
            for i in group.members[1:]:
                del kept[i]
    return [*columns[:first], *kept.values()]


def _verdict(table: EntityTable, predicted: np.ndarray | None) -> str:
    if predicted is None or table.classes is None:
        return ""
    agreement = Agreement.of(table.classes_from, table.classes, predicted)
    if table.classes_from:
        return str(agreement)
    if not agreement.rows:
        return "No row has a true class."
    mistakes = agreement.rows - agreement.matched
    return f"{mistakes:,} {'is' if mistakes == 1 else 'are'} misclassified ({percent(mistakes / agreement.rows)})."


def _passing(table: EntityTable, model: Model, columns: list[ShownColumn], text: str) -> np.ndarray:
    """The rows that satisfy a query, which may compare any column that is shown or raw with a value."""
    if not text.strip():
        return np.ones(len(table), dtype=bool)
    known = {name: ShownColumn(name, values) for name, values in table.raw.items()}
    known |= {column.title: column for column in columns}
    dated = {feature.column for feature in model.features if feature.is_date} & table.raw.keys()
    words = [*(word for column in columns for word in column.words), *(f.equals for f in model.features if f.equals)]
    query = query_text.parse(text, model.feature_names, known, words)

    def holds(operand: int | Term, positive: bool) -> np.ndarray:
        if isinstance(operand, int):
            return table.bits[:, operand] == positive
        if not operand.relation:
            raise InputError(f"no column matches {operand.subject[:100]!r}; write a feature, or a column > a value")
        return _compared(known[operand.subject], operand, operand.subject in dated) == positive

    return query.select(len(table), holds)


def _compared(column: ShownColumn, term: Term, is_date: bool) -> np.ndarray:
    """A class goes by its name, or else by its number."""
    compare, values = _COMPARE[term.relation], column.values
    bit = cells.bit(term.value) if term.relation in "=≠" else None
    if bit is not None and values.dtype == np.uint8 and not column.words:  # a feature's bits
        return compare(values, bit)
    if column.raw is not None:  # a feature that has its raw column's name
        values = column.raw
    if is_date and (seconds := dates.iso_seconds(list(map(str, values)))) is not None:
        values = seconds
    if values.dtype.kind in "OUT":
        wanted = {word for word in set(values.tolist()) if compare(plain(word) or _EMPTY, plain(term.value))}
        return np.fromiter(map(wanted.__contains__, values.tolist()), dtype=bool, count=len(values))
    if plain(term.value) in (words := list(map(plain, column.words))):
        return compare(values, words.index(plain(term.value)))
    if plain(term.value) == _EMPTY:
        return compare(np.isnan(values), True)
    if is_date:
        return compare(values, _seconds(term.value))
    if (number := cells.number(term.value)) is None:
        raise InputError(f"{term.value[:100]!r} is not a number")
    return compare(values, number)


def _seconds(text: str) -> float:
    readings = {dates.seconds(text, order) for order in dates.ORDERS}
    moments = [seconds for seconds in readings if seconds is not None and not cells.is_empty(text)]
    if len(moments) != 1:
        raise InputError(f"{text[:100]!r} is not one certain date; write it like 2024-01-31")
    return moments[0]
