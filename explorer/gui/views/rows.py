"""The table of entities: sort it, filter it, and find the rows that the model gets wrong."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QAbstractTableModel, QModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QFrame, QLineEdit, QListView, QTableView

from explorer.errors import InputError
from explorer.figures.parts import palette
from explorer.gui import theme
from explorer.gui.document import Document
from explorer.gui.views.base import Cover, View
from explorer.gui.widgets import Stack, Tick, button, column, label, plain_table, row, show_text, tooltip
from explorer.model.entities import EntityTable
from explorer.model.regions import inked
from explorer.runtime.evaluator import Hidden
from explorer.runtime.jobs import refused, settled
from explorer.words import subscripted
from explorer.workspace.row_listing import Listing, ShownColumn, listing
from explorer.workspace.stages import shap_page, state

_THUMBNAIL = 84


class _Rows(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.columns: list[ShownColumn] = []
        self.order, self.wrong = np.empty(0, dtype=int), np.empty(0, dtype=bool)
        self.explained: int | None = None
        """The row that the entity is, if any."""

    def rowCount(self, parent: Any = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.columns)

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == Qt.ItemDataRole.BackgroundRole:
            return theme.colours.tint(theme.colours.mark) if self.order[index.row()] == self.explained else None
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
                Qt.ItemDataRole.DisplayRole.value: subscripted(title),
                Qt.ItemDataRole.ToolTipRole.value: tooltip(title),
            }.get(role)
        return None


class _Pictures(QAbstractListModel):
    """The same rows, for entities that are pictures. Each stands above its predicted class."""

    def __init__(self, rows: _Rows) -> None:
        super().__init__()
        self.rows, self.bits = rows, np.empty((0, 1, 1), dtype=np.uint8)
        rows.modelAboutToBeReset.connect(self.beginResetModel)
        rows.modelReset.connect(self.endResetModel)

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows.order) if len(self.bits) else 0

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row, columns, c = int(self.rows.order[index.row()]), self.rows.columns, theme.colours
        if role == Qt.ItemDataRole.DecorationRole:
            pixels = palette(c.thinned(c.dim, 0.12), c.no if self.rows.wrong[row] else c.text)[self.bits[row]]
            image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888)
            side = round(_THUMBNAIL * theme.scale)
            return QPixmap.fromImage(image.scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio).copy())
        if role in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleDescriptionRole):
            said = "\n".join(
                [f"Row {row + 1:,}", *(f"{each.title}: {each.text(row)}" for each in columns if each.words)]
            )
            return tooltip(said) if role == Qt.ItemDataRole.ToolTipRole else said
        predicted = next((k for k, each in enumerate(columns) if each.is_prediction), 0)
        return self.rows.data(self.rows.index(index.row(), predicted), role)


class RowsView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.model, self.summary = _Rows(), label(dim=True)
        self.filter = QLineEdit(
            placeholderText="Filter by a formula, such as a & ~b & column > 3",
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
        self.pictures, self.wall = _Pictures(self.model), QListView(viewMode=QListView.ViewMode.IconMode)
        self.wall.setAccessibleName("The entities, as pictures")
        self.wall.setFrameShape(QFrame.Shape.NoFrame)
        self.wall.setMovement(QListView.Movement.Static)
        self.wall.setResizeMode(QListView.ResizeMode.Adjust)
        self.wall.setUniformItemSizes(True)
        self.wall.setModel(self.pictures)
        self.wall.selectionModel().currentChanged.connect(self._choose)
        self.wall.clicked.connect(self._choose)
        self.as_numbers, self.stack = Tick("As numbers"), Stack()
        self.as_numbers.clicked.connect(lambda on: document.arrange(as_numbers=on))
        for each in (self.wall, self.table):
            self.stack.display(each)
        tools = row(
            self.filter,
            self.only_wrong,
            self.as_numbers,
            button("Open a table…", lambda: document.table_wanted.emit("")),
            grow=self.filter,
        )
        self.setLayout(column(tools, self.stack, self.summary, grow=self.stack, margin=4))
        self.cover = Cover(document, self.stack)

    def refresh(self) -> None:
        table, model = self.doc.whole.table, self.doc.whole.model
        asked = self.doc.lesson.inquiry
        show_text(self.filter, asked.row_filter)
        self.only_wrong.setChecked(asked.only_misclassified)
        self.as_numbers.setVisible(bool(model.grid))
        self.as_numbers.setChecked(self.doc.lesson.layout.as_numbers)
        self.stack.display(self.wall if model.grid and not self.as_numbers.isChecked() else self.table)
        job = refused(InputError("open a table to use its rows as the entities"))
        if table:
            job = self.doc.results.ask(
                shap_page.predictions.of(table.bits).given({state.whole_classifier: model.classifier})
            )
        predicted = job.value
        if isinstance(job.error, Hidden):  # the rows themselves give nothing away
            job = settled(table)
        if not self.cover.lifted_by(job) or not table:
            self.summary.clear()
            return
        listed = self.once(listing, table, model, predicted, self.doc.lesson.game.groups, asked)
        self.summary.setText(listed.summary)
        self.pictures.bits = (
            self.once(inked, table.bits).reshape(-1, *model.grid) if model.grid else self.pictures.bits[:0]
        )
        self.once(self._fill, listed, asked.descending)
        lesson = self.doc.whole
        self.once(self._mark, lesson.row if np.array_equal(table.bits[lesson.row], lesson.bits) else None)
        if self.stack.currentWidget() is self.table:
            self.once(self._size_columns, [column.title for column in listed.columns], table)
        else:
            side = round((_THUMBNAIL + 14) * theme.scale)
            self.once(self.wall.setGridSize, QSize(side, side + self.fontMetrics().height()))

    def _fill(self, listed: Listing, descending: bool) -> None:
        columns = listed.columns
        self.only_wrong.setEnabled(listed.is_judged)
        self.model.beginResetModel()
        self.model.columns, self.model.wrong, self.model.order = columns, listed.wrong, listed.order
        self.model.endResetModel()
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        self.header.setSortIndicator(listed.sorted_by, order)

    def _mark(self, explained: int | None) -> None:
        """Instead of Qt's selection, which would stay on the last row that was clicked."""
        self.model.explained = explained
        for view in (self.table, self.wall):
            view.clearSelection()
            view.viewport().update()

    def _size_columns(self, titles: list[str], table: EntityTable) -> None:
        metrics = self.fontMetrics()
        self.table.verticalHeader().setDefaultSectionSize(metrics.height() + 6)
        for k, (title, shown) in enumerate(zip(titles, self.model.columns, strict=True)):
            texts = [title, *shown.words, *map(shown.text, (0, len(table) // 2, len(table) - 1))]
            self.header.resizeSection(k, min(max(map(metrics.horizontalAdvance, texts)) + 32, 260))

    def _choose(self, index: QModelIndex, before: QModelIndex | None = None) -> None:
        if index.isValid() and (before is None or before.isValid()):  # and not just because Tab brought the focus here
            self.doc.pick(int(self.model.order[index.row()]))

    def _sort(self, section: int, order: Qt.SortOrder) -> None:
        if 0 <= section < len(self.model.columns):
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
