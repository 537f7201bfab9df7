"""The table of entities: sort it, filter it, and find the rows that the model gets wrong."""

import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QTableView

from explorer.errors import InputError, counted
from explorer.gui import theme
from explorer.gui.document import Document
from explorer.gui.views.base import Cover, View
from explorer.gui.widgets import Tick, button, column, label, plain_table, row, sentence, show_text, tooltip
from explorer.model.entities import EntityTable
from explorer.model.model import Model
from explorer.runtime.jobs import refused
from explorer.tables.answers import Agreement
from explorer.training.bins import binned_groups
from explorer.workspace.lesson import Inquiry
from explorer.workspace.stages import shap_page

_CONDITION = re.compile(r"(.+?)\s*(<=|>=|!=|=|<|>)\s*([^<>=]+|<.+)")
_COMPARE = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}


def raw_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "empty" if np.isnan(value) else f"{value:.10g}"


@dataclass(frozen=True)
class _Column:
    title: str
    values: np.ndarray
    raw: np.ndarray | None = None
    words: tuple[str, ...] = ()
    """What its values stand for."""
    is_prediction: bool = False
    is_group: bool = False

    def text(self, row: int) -> str:
        value = int(self.values[row])
        if self.is_group and self.raw is not None:
            return raw_text(self.raw[row])
        if self.words:
            return self.words[value] if value >= 0 else ""
        return f"{value:,}" if self.raw is None else f"{value}   {raw_text(self.raw[row])}"


def _columns(table: EntityTable, model: Model, predicted: np.ndarray | None) -> Iterator[_Column]:
    """With the answers hidden nothing is `predicted`, and the true classes would give them away."""
    classes = tuple(map(model.class_name, range(model.n_classes)))
    yield _Column("row", np.arange(1, len(table) + 1))
    if (table.counts != 1).any():
        yield _Column("count", table.counts)
    if predicted is not None:
        yield _Column("predicted", predicted, words=classes, is_prediction=True)
        if table.classes is not None:
            title = f"table's {table.classes_from}" if table.classes_from else "true"
            yield _Column(title, table.classes, words=classes)
    for i, feature in enumerate(model.features):
        yield _Column(feature.name, table.bits[:, i], table.raw.get(feature.column or ""))


def _grouped(columns: list[_Column], table: EntityTable, model: Model) -> list[_Column]:
    """With one column for all the bins of a number. The features' columns are the last."""
    first = len(columns) - model.n_features
    kept = dict(enumerate(columns[first:]))
    for group in binned_groups(model.features):
        bits = table.bits[:, group.members]
        ones = bits.sum(axis=1)
        if (ones <= 1).all():
            values = np.where(ones == 1, bits.argmax(axis=1), -1)
            raw = table.raw.get(group.column)
            kept[group.members[0]] = _Column(group.column, values, raw, group.categories, is_group=True)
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
    return f"{mistakes:,} are misclassified ({mistakes / agreement.rows:.1%})."


def passing(table: EntityTable, columns: list[_Column], query: str) -> np.ndarray:
    """The rows that meet every comma-separated condition: a feature's name, -name, or COLUMN > VALUE."""
    known = {name.casefold(): values for name, values in [*table.raw.items(), *((c.title, c.values) for c in columns)]}
    kept = np.ones(len(table), dtype=bool)
    for part in filter(None, map(str.strip, query.casefold().split(","))):
        name, condition = part.lstrip("-¬").strip(), _CONDITION.fullmatch(part)
        if part in known or name in known:
            kept &= known.get(part, known.get(name)) == (part in known)
        elif not condition or condition[1] not in known:
            raise InputError(f"no column matches {part!r}")
        elif (values := known[condition[1]]).dtype.kind in "OUT":
            wanted = [word for word in set(values.tolist()) if _COMPARE[condition[2]](word.casefold(), condition[3])]
            kept &= np.isin(values, wanted)
        else:
            try:
                kept &= _COMPARE[condition[2]](values, float(condition[3]))
            except ValueError:
                raise InputError(f"{condition[3]!r} is not a number") from None
    return kept


class _Rows(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.columns: list[_Column] = []
        self.order, self.wrong = np.empty(0, dtype=int), np.empty(0, dtype=bool)

    def rowCount(self, parent: Any = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.columns)

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ForegroundRole):
            return None
        row, shown = self.order[index.row()], self.columns[index.column()]
        if role == Qt.ItemDataRole.ForegroundRole:
            is_class = bool(shown.words) and not shown.is_group
            return QColor(theme.colours.no) if is_class and self.wrong[row] else None
        return f"✗ {shown.text(row)}" if shown.is_prediction and self.wrong[row] else shown.text(row)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self.columns):
            title = self.columns[section].title
            return {
                Qt.ItemDataRole.DisplayRole.value: title,
                Qt.ItemDataRole.ToolTipRole.value: tooltip(title),
            }.get(role)
        return None


class RowsView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.model, self.summary = _Rows(), label(dim=True)
        self.filter = QLineEdit(
            placeholderText="Filter: a name, -name, or column > 3, with commas between",
            clearButtonEnabled=True,
        )
        self.filter.setAccessibleName("Filter the rows")
        self.only_wrong = Tick("Misclassified")
        self.table = QTableView()
        plain_table(self.table, "The entities", header=True)
        self.table.setAlternatingRowColors(True)
        self.table.setModel(self.model)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.header = self.table.horizontalHeader()
        self.header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        self.header.setSortIndicatorShown(True)
        self.header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.filter.textChanged.connect(lambda text: document.inquire(row_filter=text))
        self.only_wrong.clicked.connect(lambda on: document.inquire(only_misclassified=on))
        self.header.sortIndicatorChanged.connect(self._sort)
        self.table.selectionModel().currentRowChanged.connect(self._choose)
        self.table.clicked.connect(self._choose)
        self.table.activated.connect(self._sort_by)
        tools = row(
            self.filter,
            self.only_wrong,
            button("Open a table…", lambda: document.table_wanted.emit("")),
            grow=self.filter,
        )
        self.setLayout(column(tools, self.table, self.summary, grow=self.table, margin=4))
        self.cover = Cover(document, self.table)

    def refresh(self) -> None:
        table, model, hidden = self.doc.lesson.table, self.doc.model, self.doc.lesson.hidden
        asked = self.doc.lesson.inquiry
        show_text(self.filter, asked.row_filter)
        self.only_wrong.setChecked(asked.only_misclassified)
        job = refused(InputError("open a table to use its rows as the entities"))
        if table:
            job = self.doc.results.ask(shap_page.predictions.of(table.bits))
        if not self.cover.lifted_by(job) or not table:
            self.summary.clear()
            self.differs("rows")
            return
        if self.differs("rows", job, model, hidden, self.doc.lesson.game.groups, asked):
            self._fill(table, None if hidden else job.result, asked)

    def _fill(self, table: EntityTable, predicted: np.ndarray | None, asked: Inquiry) -> None:
        columns = list(_columns(table, self.doc.model, predicted))
        judged = predicted is not None and table.classes is not None
        wrong = np.zeros(len(table), dtype=bool)
        if predicted is not None and table.classes is not None:
            wrong = (table.classes >= 0) & (table.classes != predicted)
        self.only_wrong.setEnabled(judged)
        try:
            passed = passing(table, columns, asked.row_filter)
            if judged and asked.only_misclassified:
                passed &= wrong
            kept = np.flatnonzero(passed)
            shown_rows = f"{len(kept):,} of {counted(len(table), 'row')} of {table.name}."
            self.summary.setText(f"{shown_rows} {_verdict(table, predicted)}".strip())
        except InputError as error:
            kept = np.empty(0, dtype=int)
            self.summary.setText(sentence(error))
        if self.doc.lesson.game.groups:
            columns = _grouped(columns, table, self.doc.model)
        section = next((k for k, each in enumerate(columns) if each.title == asked.sort_by), 0)
        key = columns[section]
        values = (key.raw if key.raw is not None and key.raw.dtype == float else key.values)[kept].astype(float)
        self.model.beginResetModel()
        self.model.columns, self.model.wrong = columns, wrong
        self.model.order = kept[np.argsort(-values if asked.descending else values, kind="stable")]
        self.model.endResetModel()
        order = Qt.SortOrder.DescendingOrder if asked.descending else Qt.SortOrder.AscendingOrder
        self.header.setSortIndicator(section, order)
        metrics = self.fontMetrics()
        self.table.verticalHeader().setDefaultSectionSize(metrics.height() + 6)
        for k, shown in enumerate(columns if self.differs("widths", [c.title for c in columns], table) else ()):
            texts = [shown.title, *shown.words, *map(shown.text, (0, len(table) // 2, len(table) - 1))]
            self.header.resizeSection(k, min(max(map(metrics.horizontalAdvance, texts)) + 32, 260))

    def _choose(self, index: QModelIndex, before: QModelIndex | None = None) -> None:
        if index.isValid() and (before is None or before.isValid()):  # and not just because Tab brought the focus here
            self.doc.pick(int(self.model.order[index.row()]))

    def _sort(self, section: int, order: Qt.SortOrder) -> None:
        if section < len(self.model.columns):
            title = self.model.columns[section].title if section else ""
            self.doc.inquire(sort_by=title, descending=order == Qt.SortOrder.DescendingOrder)

    def _sort_by(self, index: QModelIndex) -> None:
        """Enter sorts by the current column, as a click on its header does."""
        again = (self.header.sortIndicatorSection(), self.header.sortIndicatorOrder()) == (
            index.column(),
            Qt.SortOrder.AscendingOrder,
        )
        self.header.setSortIndicator(
            index.column(), Qt.SortOrder.DescendingOrder if again else Qt.SortOrder.AscendingOrder
        )
