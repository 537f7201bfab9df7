"""The clauses, as a list that draws only what is in sight."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QEvent, QModelIndex, QObject, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QTableView,
)

from explorer import pipeline
from explorer.errors import counted
from explorer.export.views import texts
from explorer.gui import theme
from explorer.gui.document import Document
from explorer.gui.figures.pens import CENTRE, RIGHT, draw_mark, pen, write
from explorer.gui.prose import Prose
from explorer.gui.views.base import Cover, View
from explorer.gui.widgets import above, column, label, plain_table, row, show_text, tooltip
from explorer.logic.leaves import feature_of, holds, leaf_text
from explorer.model.cnf import Cnf
from explorer.questions.clause_search import Found
from explorer.teaching import meanings, notation
from explorer.words import subscripted
from explorer.workspace import answers, selection
from explorer.workspace.lesson import Selection

_LARGER = (2.0, 1.65, 1.3)
"""Sizes of type for a list that is short enough to fit in one of them."""


def lengths_text(cnf: Cnf) -> str:
    if not len(cnf):
        return "With no clause to break, every entity has label 1."
    shortest, longest = int(cnf.lengths.min()), int(cnf.lengths.max())
    if shortest == longest:
        return f"{'Each' if len(cnf) > 1 else 'The'} clause has {counted(longest, 'literal')}."
    counts = enumerate(np.bincount(cnf.lengths).tolist())
    parts = [f"{counted(count, 'clause')} with {counted(length, 'literal')}" for length, count in counts if count]
    if len(parts) <= 3:
        return f"{', '.join(parts)}."
    return f"The clauses have {shortest} to {longest} literals, most often {np.bincount(cnf.lengths).argmax()}."


class _Clauses(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.cnf, self.order = Cnf(np.empty((0, 1), np.int8)), np.empty(0, dtype=int)
        self.names: Sequence[str] = ()
        self.entity: np.ndarray | None = None
        self.marked: Collection[str] = ()
        self.chosen: int | None = None
        self.type_size = 1.0

    def leaves(self, row: int) -> list[int]:
        return notation.leaves_of(self.cnf.clause(self.order[row]))

    def lettered(self, leaf: int) -> str:
        return subscripted(leaf_text(leaf, self.names))

    def rowCount(self, parent: Any = None) -> int:
        return len(self.order)

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        text = " ∨ ".join(leaf_text(leaf, self.names) for leaf in self.leaves(index.row())) or "⊥"
        return tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else text


class _ClauseDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        model, c, area = index.model(), theme.colours, QRectF(option.rect)
        leaves, number = model.leaves(index.row()), int(model.order[index.row()])
        values = [None if model.entity is None else holds(leaf, model.entity) for leaf in leaves]
        falsified = model.entity is not None and not any(values)
        metrics = QFontMetricsF(font := theme.font(model.type_size))
        line, gutter = metrics.height() + 1, _gutter(metrics, model)
        painter.save()
        painter.setFont(font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if falsified:
            painter.fillRect(area, c.tint(c.no, 0.12))
        if number == model.chosen:
            draw_mark(painter, area.adjusted(1, 1, -1, -1), 3, 0.15)
        painter.setPen(pen(c.tint(c.line, 0.6)))
        painter.drawLine(area.bottomLeft(), area.bottomRight())
        tag = f"✗ {number + 1:,}" if falsified else "" if model.entity is None else f"{number + 1:,}"
        write(
            painter,
            QRectF(area.left(), area.top() + 3, gutter - line / 2, line),
            tag,
            c.no if falsified else c.dim,
            RIGHT,
        )
        joint = metrics.horizontalAdvance(" ∨ ")
        for k, (leaf, value, box) in enumerate(zip(leaves, values, _flow(metrics, model, leaves, area), strict=True)):
            if model.names[feature_of(leaf)] in model.marked:
                painter.fillRect(box.adjusted(-1, 0, 1, 0), c.tint(c.mark, 0.28))
            write(painter, box, model.lettered(leaf), c.text if value is None else c.truth(value))
            if value:
                painter.drawLine(box.bottomLeft(), box.bottomRight())
            if k < len(leaves) - 1:
                write(painter, QRectF(box.right(), box.top(), joint + 1, line), "∨", c.dim, CENTRE)
        if not leaves:
            write(painter, area.adjusted(gutter, 0, 0, 0), "⊥, the empty clause", c.text)
        painter.restore()


def _gutter(metrics: QFontMetricsF, model: _Clauses) -> float:
    return metrics.horizontalAdvance(f"✗ {len(model.cnf):,}") + 0.9 * metrics.height()


def _flow(metrics: QFontMetricsF, model: _Clauses, leaves: list[int], area: QRectF) -> list[QRectF]:
    """A box for each literal, wrapping from line to line."""
    joint, line = metrics.horizontalAdvance(" ∨ "), metrics.height() + 1
    left, right = area.left() + _gutter(metrics, model), area.right() - 4 - joint
    boxes, x, y = [], left, area.top() + 3
    for leaf in leaves:
        width = min(metrics.horizontalAdvance(model.lettered(leaf)) + 1, right - left)
        if x + width > right and x > left:
            x, y = left, y + line
        boxes.append(QRectF(x, y, width, line))
        x += width + joint
    return boxes


class ClauseList(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.model = _Clauses()
        self.table = QTableView()
        plain_table(self.table, "The clauses")
        self.table.setModel(self.model)
        self.table.setItemDelegate(_ClauseDelegate(self.table))
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setMinimumSectionSize(1)
        self.table.verticalScrollBar().valueChanged.connect(self._fit_rows)
        self.table.viewport().installEventFilter(self)
        self.table.selectionModel().currentChanged.connect(self._move)
        self.table.clicked.connect(self._choose)
        self.table.activated.connect(self._choose)
        self.summary = label(dim=True)
        self.setLayout(column(self.table, self.summary, grow=self.table, spacing=2))
        self.cover = Cover(document, self.table)

    def refresh(self) -> None:
        doc, job = self.doc, self.doc.results.ask(pipeline.cnf)
        self.summary.setVisible(job.done)
        if not self.cover.lifted_by(job):
            return
        found = texts.clauses_found(doc.results)
        self.once(self._list, job.result, doc.results.names, doc.entity, found)
        self.summary.setText(found.problem or texts.clause_summary(doc.results))
        self.once(self._mark, selection.selected_clause(doc.results), selection.marked(doc.results))

    def _mark(self, chosen: int | None, marked: frozenset[str]) -> None:
        self.model.chosen, self.model.marked = chosen, marked if chosen is None else ()
        self.table.viewport().update()

    def _list(self, cnf: Cnf, names: Sequence[str], entity: np.ndarray | None, found: Found) -> None:
        model = self.model
        model.beginResetModel()
        model.cnf, model.names, model.entity, model.order = cnf, names, entity, found.order
        model.endResetModel()
        self.table.scrollToTop()
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Only the rows in sight are measured."""
        model, sight = self.model, self.table.viewport()
        model.type_size = self._type_size()
        metrics = QFontMetricsF(theme.font(model.type_size))
        place, filled = max(self.table.rowAt(0), 0), 0
        while place < model.rowCount() and filled < sight.height():
            boxes = _flow(metrics, model, model.leaves(place), QRectF(sight.rect()))
            self.table.setRowHeight(place, height := round(boxes[-1].bottom() if boxes else metrics.height()) + 4)
            place, filled = place + 1, filled + height

    def _type_size(self) -> float:
        """A few short clauses use the room that they have, with a line each."""
        cnf, names, room = self.model.cnf, self.model.names, self.table.maximumViewportSize()
        for size in _LARGER:
            metrics = QFontMetricsF(theme.font(size))
            if (len(cnf) + 2) * (metrics.height() + 8) > 0.8 * room.height():
                continue
            clauses = (" ∨ ".join(leaf_text(leaf, names) for leaf in notation.leaves_of(c)) for c in cnf.clauses())
            if all(metrics.horizontalAdvance(f"✗ 99 {clause} ∨ ") < 0.8 * room.width() for clause in clauses):
                return size
        return 1.0

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit_rows()
        return False

    def _move(self, index: QModelIndex, before: QModelIndex) -> None:
        if before.isValid():  # and not just because Tab brought the focus here
            self._choose(index)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.doc.select(Selection("clause", int(self.model.order[index.row()])))


class CnfView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.clauses, self.detail, self.lengths = (
            ClauseList(document),
            Prose("What the clause means"),
            label(dim=True),
        )
        self.search = QLineEdit(placeholderText="Search for literals, such as a & ~b", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the clauses")
        self.search.textChanged.connect(lambda text: document.inquire(clause_search=text))
        self.caption = label()
        body = above((self.clauses, 80), (self.detail, 20))
        self.setLayout(column(self.caption, row(self.search), self.lengths, body, grow=body))

    def refresh(self) -> None:
        doc, built, chosen = (
            self.doc,
            self.doc.results.ask(pipeline.cnf).value,
            selection.selected_clause(self.doc.results),
        )
        show_text(self.search, doc.lesson.inquiry.clause_search)
        rule = "The label is 1 when every clause has a true literal"
        looks = " (blue, underlined). Clauses that this entity falsifies come first."
        self.caption.setText(rule + ("." if doc.entity is None else looks))
        self.lengths.setText("" if built is None else self.once(lengths_text, built))
        self.lengths.setVisible(doc.results.ask(answers.clause_count).done)
        self.detail.setVisible(chosen is not None)
        if built and chosen is not None:
            self.detail.display(
                meanings.of_clause(built, chosen, doc.results.names, doc.entity, texts.labels(doc.results))
            )
