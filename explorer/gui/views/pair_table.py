"""The values of the entity and of its reference, side by side, to read and to type over."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from explorer.gui.document import Document
from explorer.gui.widgets import plain_table
from explorer.words import subscripted
from explorer.workspace.between import with_entity
from explorer.workspace.lesson import check_values

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
SIDES = ("Entity", "Reference")


class _Values(QAbstractTableModel):
    """A row per feature, and a column for each side."""

    def __init__(self, document: Document, parent: QTableView) -> None:
        super().__init__(parent)
        self.doc = document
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
        return SIDES[section] if orientation == Qt.Orientation.Horizontal else subscripted(self.names[section])

    def flags(self, index: Index) -> Qt.ItemFlag:
        """One typed bit would break a one-hot group."""
        flags = super().flags(index)
        return flags if self.doc.whole.model.groups else flags | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        number = self.pair[index.column(), index.row()].item()
        answers = {
            Role.DisplayRole: f"{number:g}",
            Role.EditRole: repr(number),
            Role.TextAlignmentRole: Qt.AlignmentFlag.AlignCenter,
        }
        return answers.get(Role(role))

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        """What the model doesn't take leaves the cell as it was."""
        whole, values = self.doc.whole, self.pair[index.column()].tolist()
        try:
            values[index.row()] = float(str(value).replace("−", "-"))
            check_values(whole.model, values, "a row")
        except ValueError:
            return False
        if values == self.pair[index.column()].tolist():
            return True
        if SIDES[index.column()] == "Entity":
            self.doc.become(with_entity(whole, np.array(values, dtype=whole.model.value_type)))
        else:
            self.doc.compare(reference="typed", values=tuple(map(float, values)))
        return True


class PairTable(QTableView):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.values = _Values(document, self)
        self.setModel(self.values)
        plain_table(self, "The values of the entity and of the reference", header=True)
        self.verticalHeader().show()
        self.verticalHeader().setMaximumWidth(24 * self.fontMetrics().averageCharWidth())
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.setEditTriggers(QTableView.EditTrigger.DoubleClicked | QTableView.EditTrigger.AnyKeyPressed)
