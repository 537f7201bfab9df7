"""For a network on real numbers: the entity and the reference row that the window's circuit lies between."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QSpinBox, QTableView

from explorer.gui.document import Document
from explorer.gui.views.base import View
from explorer.gui.widgets import boxed, button, column, label, plain_table, row
from explorer.model.real import Contrast
from explorer.workspace.contrast import with_pair

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
SIDES = ("Entity", "Reference")
MEANING = (
    "Real inputs: this is the circuit for the entity against one reference row. "
    "A feature is 1 for the entity's number and 0 for the reference's."
)


def shown_contrast(document: Document) -> Contrast | None:
    classifier = document.whole.model.classifier
    return classifier if isinstance(classifier, Contrast) else None


class _Numbers(QAbstractTableModel):
    """A row per feature, and a column for each side."""

    def __init__(self, panel: "ContrastPanel") -> None:
        super().__init__(panel)
        self.panel = panel
        self.names: tuple[str, ...] = ()
        self.pair = np.empty((2, 0))

    def display(self, names: tuple[str, ...], pair: np.ndarray) -> None:
        if names == self.names:
            self.pair = pair
            self.dataChanged.emit(self.index(0, 0), self.index(len(names) - 1, 1))
        else:
            self.beginResetModel()
            self.names, self.pair = names, pair
            self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.names)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(SIDES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        return SIDES[section] if orientation == Qt.Orientation.Horizontal else self.names[section]

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        number = float(self.pair[index.column(), index.row()])
        answers = {
            Role.DisplayRole: f"{number:g}",
            Role.EditRole: repr(number),
            Role.TextAlignmentRole: Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter,
        }
        return answers.get(Role(role))

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        """What is not a number leaves the cell as it was."""
        numbers = self.pair[index.column()].copy()
        try:
            numbers[index.row()] = float(str(value).replace("−", "-"))
            self.panel.set_side(index.column(), numbers)
        except ValueError:
            return False
        return True


class ContrastPanel(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.boxes = [self._row_box(side) for side in range(len(SIDES))]
        self.pickers = boxed(row(label("Rows", wrap=False), *self.boxes))
        self.open_table = button(
            "Open a table…", lambda: document.table_wanted.emit(""), "Rows of numbers to pick from"
        )
        self.numbers, self.table = _Numbers(self), QTableView()
        self.table.setModel(self.numbers)
        plain_table(self.table, "The numbers of the entity and of the reference", header=True)
        self.table.verticalHeader().show()
        self.table.verticalHeader().setMaximumWidth(14 * self.fontMetrics().averageCharWidth())
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.setEditTriggers(QTableView.EditTrigger.DoubleClicked | QTableView.EditTrigger.AnyKeyPressed)
        self.setLayout(column(self.open_table, self.pickers, self.table, grow=self.table, margin=3))

    def _row_box(self, side: int) -> QSpinBox:
        box = QSpinBox()
        box.setKeyboardTracking(False)
        box.setSpecialValueText("typed")
        box.setAccessibleName(f"The {SIDES[side].lower()}'s row")
        box.setToolTip(box.accessibleName())
        box.valueChanged.connect(lambda number: self._pick(side, number - 1))
        return box

    def _pick(self, side: int, picked: int) -> None:
        if contrast := shown_contrast(self.doc):
            self.set_side(side, contrast.rows[max(picked, 0)])

    def set_side(self, side: int, numbers: np.ndarray) -> None:
        pair = self.numbers.pair.tolist()
        pair[side] = numbers.tolist()
        self.doc.become(with_pair(self.doc.whole, pair[0], pair[1]))

    def refresh(self) -> None:
        contrast = shown_contrast(self.doc)
        if contrast is None:
            return
        pair, rows = np.array([contrast.entity, contrast.reference]), contrast.rows
        self.numbers.display(self.doc.whole.model.feature_names, pair)
        self.open_table.setVisible(not len(rows))
        self.pickers.setVisible(bool(len(rows)))
        for box, numbers in zip(self.boxes, pair, strict=True):
            same = (np.flatnonzero((rows == numbers).all(axis=1)) + 1).tolist()
            with QSignalBlocker(box):
                box.setRange(0, len(rows))
                if box.value() not in same:
                    box.setValue(same[0] if same else 0)
