"""The network's weights and names, as tables to type in."""

import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from explorer.errors import InputError, LimitError
from explorer.formats.json_layers import decimal
from explorer.gui import theme
from explorer.gui.document import Document
from explorer.gui.views.base import View
from explorer.gui.widgets import Choice, column, label, plain_table, row, sentence, tooltip
from explorer.model import editing
from explorer.model.convolution import Pooling
from explorer.model.layers import Layer
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.words import subscripted
from explorer.workspace.lesson import Selection

NUMBER = r"[-+−]?([0-9]{1,40}([.,][0-9]{0,24})?|[.,][0-9]{1,24})"
Role = Qt.ItemDataRole
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


def typed_number(text: str) -> Fraction:
    if not re.fullmatch(NUMBER, text.strip()):
        raise InputError(f"{text[:40]!r} is not a number such as -1 or 0.5")
    return Fraction(Decimal(text.strip().replace(",", ".").replace("−", "-")))


def is_fixed(document: Document, number: int) -> bool:
    """Whether that layer's weights can't be edited. Between two rows, the first one's are only worked out."""
    lesson, network = document.lesson, document.model.network
    if network is None or not lesson.keeps_features:
        return True
    return (lesson.is_between and number == 0) or isinstance(network.layers[number], Pooling)


def selected_place(document: Document) -> tuple[int, int]:
    """The selected neuron's layer and number. It is the first, until another is selected."""
    chosen = document.lesson.selection
    return (chosen.layer, chosen.index) if chosen and chosen.kind == "neuron" else (0, 0)


class Sheet:
    """What a table shows of one model, and what typing in a cell does to it."""

    rows = columns = 0

    def text(self, row: int, column: int) -> str:
        raise NotImplementedError

    def edited(self, row: int, column: int, text: str) -> Model:
        raise NotImplementedError

    def row_title(self, row: int) -> str:
        raise NotImplementedError

    def column_title(self, column: int) -> str:
        return ""

    def shade(self, row: int, column: int) -> QColor | None:
        return None


class WeightSheet(Sheet):
    """A bias, and then the weights. Only in a dense layer do all neurons have the same inputs to share a table."""

    def __init__(self, model: Model, network: Network, number: int, neuron: int) -> None:
        self.model, self.network, self.number, self.layer = model, network, number, network.layers[number]
        self.neurons = range(len(self.layer)) if isinstance(self.layer, Layer) else range(neuron, neuron + 1)
        self.sources = self.layer.inputs_of(neuron)[0].tolist()
        self.rows, self.columns = len(self.neurons), 1 + len(self.sources)

    def _weight(self, row: int, column: int) -> int:
        return int(self.layer.inputs_of(self.neurons[row])[1][column - 1])

    def text(self, row: int, column: int) -> str:
        return str(self._weight(row, column)) if column else f"{decimal(self.layer.biases[self.neurons[row]]):f}"

    def edited(self, row: int, column: int, text: str) -> Model:
        if column:
            return editing.set_weights(self.model, self.number, self.neurons[row], {column - 1: typed_number(text)})
        return editing.set_weights(self.model, self.number, self.neurons[row], {}, typed_number(text))

    def row_title(self, row: int) -> str:
        return self.network.neuron_name(self.number, self.neurons[row])

    def column_title(self, column: int) -> str:
        if not column:
            return "bias"
        source = self.sources[column - 1]
        return self.network.neuron_name(self.number - 1, source) if self.number else self.model.feature_names[source]

    def shade(self, row: int, column: int) -> QColor | None:
        weight = self._weight(row, column) if column else 0
        return theme.colours.tint(theme.colours.truth(weight > 0)) if weight else None


class NameSheet(Sheet):
    """The model, its classes, and then each layer's units."""

    def __init__(self, model: Model, network: Network) -> None:
        self.model, self.network = model, network
        self.units = [(k, unit) for k, layer in enumerate(network.layers) for unit in range(len(layer.units))]
        self.first_unit = 1 + model.n_classes
        self.rows, self.columns = self.first_unit + len(self.units), 1

    def text(self, row: int, column: int) -> str:
        if row >= self.first_unit:
            return self.network.unit_name(*self.units[row - self.first_unit])
        return self.model.class_name(row - 1) if row else self.model.name

    def edited(self, row: int, column: int, text: str) -> Model:
        if row >= self.first_unit:
            return editing.name_unit(self.model, *self.units[row - self.first_unit], text)
        return editing.name_class(self.model, row - 1, text) if row else editing.name_model(self.model, text)

    def row_title(self, row: int) -> str:
        if row >= self.first_unit:
            k, unit = self.units[row - self.first_unit]
            return f"Layer {k + 1}, unit {unit + 1}"
        return f"Class {row - 1}" if row else "Model"


class _Cells(QAbstractTableModel):
    def __init__(self, typed: Callable[[int, int, str], None]) -> None:
        super().__init__()
        self.sheet, self._typed = Sheet(), typed

    def display(self, sheet: Sheet) -> None:
        """A sheet of the same size keeps the cursor where it is."""
        if (sheet.rows, sheet.columns) != (self.sheet.rows, self.sheet.columns):
            self.beginResetModel()
            self.sheet = sheet
            self.endResetModel()
            return
        self.sheet = sheet
        self.dataChanged.emit(self.index(0, 0), self.index(sheet.rows - 1, sheet.columns - 1))
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, sheet.columns - 1)
        self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, sheet.rows - 1)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self.sheet.rows

    def columnCount(self, parent: Index = _ROOT) -> int:
        return self.sheet.columns

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.EditRole):
            return self.sheet.text(index.row(), index.column())
        if role == Role.TextAlignmentRole and self.sheet.columns > 1:
            return Qt.AlignmentFlag.AlignCenter
        return self.sheet.shade(index.row(), index.column()) if role == Role.BackgroundRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        is_row = orientation == Qt.Orientation.Vertical
        title = self.sheet.row_title(section) if is_row else self.sheet.column_title(section)
        title = subscripted(title)
        return title if role == Role.DisplayRole else tooltip(title)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.sheet.text(index.row(), index.column()):
            self._typed(index.row(), index.column(), value)
        return True


class _SheetPane(View):
    def __init__(self, document: Document, name: str) -> None:
        super().__init__(document)
        self.table, self.cells, self.note = QTableView(), _Cells(self._typed), label(dim=True)
        plain_table(self.table, name)
        self.table.verticalHeader().show()
        self.table.setShowGrid(True)
        self.table.setModel(self.cells)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)

    def display(self, sheet: Sheet, hint: str) -> None:
        self.cells.display(sheet)
        self.table.verticalHeader().setDefaultSectionSize(round(1.7 * self.fontMetrics().height()))
        self.note.setText(hint)

    def _typed(self, row: int, column: int, text: str) -> None:
        try:
            self.doc.edit(self.cells.sheet.edited(row, column, text))
        except (InputError, LimitError) as error:
            self.note.setText(sentence(error))


class WeightGrid(_SheetPane):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The layer's weights")
        self.layer = Choice("The layer", lambda k: document.select(Selection("neuron", 0, k)))
        self.table.horizontalHeader().show()
        self.table.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.clicked.connect(self._select)
        self.setLayout(column(self.table, row(self.layer, self.note, grow=self.note, margin=2), grow=self.table))

    def refresh(self) -> None:
        model, (k, neuron) = self.doc.model, selected_place(self.doc)
        self.once(self._show_sheet, model, k, neuron)
        self.once(self._move_cursor, k, neuron)

    def _show_sheet(self, model: Model, k: int, neuron: int) -> None:
        if not model.network:
            return
        self.layer.offer((f"Layer {j + 1}", j) for j in range(len(model.network.layers)))
        self.layer.display(k)
        sheet = WeightSheet(model, model.network, k, neuron)
        self.table.setEnabled(not is_fixed(self.doc, k))
        self.table.horizontalHeader().setDefaultSectionSize(self._column_width(sheet))
        self.display(sheet, "Type a number. Its row is then scaled to the smallest whole weights.")

    def _move_cursor(self, k: int, neuron: int) -> None:
        if isinstance(sheet := self.cells.sheet, WeightSheet) and sheet.number == k and neuron in sheet.neurons:
            place = sheet.neurons.index(neuron), max(self.table.currentIndex().column(), 0)
            self.table.setCurrentIndex(self.cells.index(*place))

    def _column_width(self, sheet: WeightSheet) -> int:
        """For the longest of the first few titles and weights, within reason."""
        metrics, some = self.fontMetrics(), range(1, min(sheet.columns, 30))
        texts = [text for column in some for text in (sheet.column_title(column), sheet.text(0, column))]
        widest = max(map(metrics.horizontalAdvance, [*texts, "-88.88"]))
        return min(widest + 2 * metrics.height(), 15 * metrics.height())

    def _select(self, index: QModelIndex) -> None:
        if isinstance(sheet := self.cells.sheet, WeightSheet):
            self.doc.select(Selection("neuron", sheet.neurons[index.row()], sheet.number))


class Names(_SheetPane):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The names of the model, its classes and its neurons")
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.setLayout(column(self.table, row(self.note, margin=2), grow=self.table))

    def refresh(self) -> None:
        self.once(self._show_sheet, self.doc.model)

    def _show_sheet(self, model: Model) -> None:
        if model.network:
            self.display(NameSheet(model, model.network), "Type a name. An empty one brings back the default.")
