"""The entity above a picture: its switches and the model's answer, and a popover with the rest."""

from functools import partial
from itertools import zip_longest

from PySide6.QtCore import QPoint, QPointF, QSignalBlocker, Qt
from PySide6.QtGui import QActionGroup, QResizeEvent
from PySide6.QtWidgets import QAbstractSpinBox, QMenu, QSpinBox

from explorer.export.views import entity
from explorer.export.views.network import entity_pixels
from explorer.figures import switches
from explorer.figures.switches import MORE, Part
from explorer.gui import theme
from explorer.gui.cards import GAP, Panel, PopoverButton, Segmented
from explorer.gui.document import Document
from explorer.gui.figures.controls import ButtonScene, Pad
from explorer.gui.views.base import View
from explorer.gui.widgets import button, column, label, row, tool_button, tooltip
from explorer.model.features import Group
from explorer.workspace.lesson import Selection

_SELECTING = ("name", "score")


class RowPicker(View):
    """Steps through the table's rows, or takes a random entity."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.number = QSpinBox()
        self.number.setKeyboardTracking(False)
        self.number.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.number.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.number.setAccessibleName("Row")
        self.number.valueChanged.connect(lambda number: document.pick(number - 1))
        self.previous = tool_button("◂", lambda: document.pick(document.whole.row - 1), "The row before")
        self.next = tool_button("▸", lambda: document.pick(document.whole.row + 1), "The next row")
        self.rows = Segmented("The table's rows", document.pick)
        for part in (self.previous, self.number, self.next):
            self.rows.layout().addWidget(part)  # type: ignore[union-attr]
        self.random = button("Random", document.randomise, "A random entity")
        self.setLayout(row(self.rows, self.random, spacing=8))

    def refresh(self) -> None:
        lesson, table = self.doc.whole, self.doc.whole.table
        self.rows.setVisible(table is not None)
        if table is not None:
            with QSignalBlocker(self.number):
                self.number.setRange(1, len(table))
                self.number.setSuffix(f" of {len(table):,}")
                self.number.setValue(lesson.row + 1)
            self.number.setToolTip(tooltip(entity.origin(self.doc.results)))


class Switches(ButtonScene):
    """A click on a name selects the feature. One on its switch flips it, or opens its group's menu."""

    def __init__(self, document: Document, name: str) -> None:
        super().__init__(name, lambda part: part is not None and part.kind not in _SELECTING)
        self.doc, self.menu = document, QMenu(self)
        self._one_of = QActionGroup(self)
        self.chosen.connect(self._select)
        self.activated.connect(self._change)

    def _group(self, part: Part) -> Group | None:
        return next((group for group in self.doc.model.groups if group.column == part.name), None)

    def _select(self, part: Part | None) -> None:
        if part and part.kind in _SELECTING:
            members = self.doc.model.indices([part.name])
            self.doc.select(Selection("feature", max(members, key=self.doc.lesson.entity.__getitem__)))

    def _change(self, part: Part) -> None:
        if part.kind not in ("name", "switch"):
            return
        if group := self._group(part):
            self._offer(group)
            spot = self.position_of(part) or QPointF(self.rect().center())
            self.menu.popup(self.mapToGlobal(spot.toPoint() + QPoint(-55, 14) * theme.scale))  # under the control
        else:
            self.doc.toggle(self.doc.model.feature_names.index(part.name))

    def _offer(self, group: Group) -> None:
        self.menu.clear()
        for member, name in zip_longest(group.members, entity.choices(self.doc.lesson, group)):
            values = {i: int(i == member) for i in group.members}
            action = self.menu.addAction(name.replace("&", "&&"), partial(self.doc.set_features, values))
            action.setCheckable(True)
            action.setActionGroup(self._one_of)
            action.setChecked(all(self.doc.lesson.entity[i] == bit for i, bit in values.items()))


def entity_pad(document: Document) -> Pad:
    """Where the players are regions, choosing a pixel selects its region."""

    def select(pixel: int) -> None:
        player = int(entity_pixels(document.results).owners[pixel])
        document.select(Selection("feature", player) if player >= 0 else None)

    pad = Pad()
    pad.painted.connect(document.paint)
    pad.chosen.connect(select)
    pad.activated.connect(lambda i: document.paint({i: 1 - int(entity_pixels(document.results).picture[i])}))
    return pad


class EntityPanel(View):
    """The table's rows, and every value: as a list, or as a picture to draw on."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.picker, self.origin = RowPicker(document), label(dim=True)
        self.switches, self.pad = Switches(document, "Every feature"), entity_pad(document)
        values = row(self.switches, self.pad, spacing=GAP)
        self.setLayout(column(row(self.picker, None), self.origin, values, grow=values, spacing=8))

    def refresh(self) -> None:
        results, model = self.doc.results, self.doc.whole.model
        self.origin.setText(entity.origin(results))
        self.origin.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 4)
        self.origin.setVisible(bool(self.origin.text()))
        self.pad.setVisible(model.grid is not None)
        self.switches.setVisible(model.grid is None)
        side = min(round(360 * theme.scale), self.window().parentWidget().window().height() // 2)  # type: ignore[union-attr]
        if model.grid:
            self.pad.setMinimumSize(side, side)
            self.pad.show_pixels(entity_pixels(results))
        else:
            self.switches.display(figure := entity.listing(results))
            height = switches.list_height(len(figure.data[0]), theme.style())
            self.switches.setMinimumSize(round(380 * theme.scale), min(round(height) + 1, side))


class EntityStrip(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.switches = Switches(document, "The entity, and the answer for it")
        self.more = PopoverButton("Entity", "Choose another entity", lambda: EntityPanel(document))
        self.more.setProperty("look", "quiet")
        self.switches.activated.connect(lambda part: self.more.popover.open_under(self) if part == MORE else None)
        self.setLayout(row(Panel(row(self.switches, self.more, grow=self.switches, margin=(GAP, 6)))))

    def refresh(self) -> None:
        lesson = self.doc.lesson
        self.more.setVisible(not lesson.layout.presenting)
        self.switches.display(entity.strip(self.doc.results))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """One line, or two."""
        style, figure, width = theme.style(), self.switches.figure, self.switches.width()
        if figure is not None:
            values = None if figure.draw is switches.thumbnail else figure.data[0]
            self.switches.setFixedHeight(round(switches.strip_height(values, width, style)))
