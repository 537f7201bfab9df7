"""The line above the pages that says whose circuit they show, and the panel beside them that chooses its two rows."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout, QSpinBox

from explorer.export.views.entity import whose_circuit
from explorer.gui import theme
from explorer.gui.cards import GAP, PADDING, Panel, Segmented
from explorer.gui.document import Document
from explorer.gui.views.base import View
from explorer.gui.views.entity import RowPicker
from explorer.gui.views.pair_table import PairTable
from explorer.gui.widgets import (
    Choice,
    ShortLabel,
    boxed,
    button,
    column,
    heading,
    label,
    row,
    tool_button,
    tooltip,
)
from explorer.model.regions import region_sizes
from explorer.workspace import between
from explorer.workspace.between import SmallLesson

_MEANING = (
    "Each player is a switch: 1 gives it the entity's values, and 0 the reference's. "
    "Over those switches the network is binary, so it has a circuit and exact scores."
)
_EVERY_PIXEL = -1
_WIDTH = 380


class ReferencePanel(View):
    def __init__(self, document: Document, close: Callable[[], object]) -> None:
        super().__init__(document)
        self.picker, self.values = RowPicker(document), PairTable(document)
        self.open_table = button("Open a table…", lambda: document.table_wanted.emit(""), "Rows to pick the two from")
        self.kind = Segmented("The reference", self._choose_kind)
        self.instead, self.row = label(dim=True), QSpinBox()
        self.row.setKeyboardTracking(False)
        self.row.setAccessibleName("The reference's row")
        self.row.valueChanged.connect(lambda number: document.compare(row=number - 1))
        self.regions = Choice("The size of the regions", self._choose_regions)
        self.too_fine = label("So many of those differ that larger ones are used.", dim=True)
        self.hint = label("Double-click a value to type another.", dim=True)
        self.form = QFormLayout(horizontalSpacing=16, verticalSpacing=10)
        self.form.addRow("Entity", boxed(row(self.picker, None)))
        self.form.addRow(label("Reference"))
        self.form.addRow(self.kind)
        self.form.addRow(self.instead)
        self.form.addRow("Row", self.row)
        self.form.addRow("Regions", self.regions)
        self.form.addRow(self.too_fine)
        self.leave = tool_button("✕", close, "Close the reference's panel", look="quiet")
        header, table = row(heading("Compared with what?"), None, self.leave), boxed(column(self.values, self.hint))
        parts = header, label(_MEANING, dim=True), self.form, table, row(self.open_table, None)
        self.setLayout(column(Panel(column(*parts, grow=table, margin=(PADDING, 10), spacing=10))))

    def _choose_kind(self, kind: str) -> None:
        whole = self.doc.whole
        last = len(whole.table) - 1 if whole.table else 0
        self.doc.compare(reference=kind, row=min(between.settings_of(whole).row, last))
        self.refresh()  # also if the choice is as before, and is still not to be had

    def _choose_regions(self, size: int) -> None:
        if size != _EVERY_PIXEL:
            self.doc.compare(regions=size, every_feature=False)

    def refresh(self) -> None:
        lesson, whole = self.doc.lesson, self.doc.whole
        if not isinstance(lesson, SmallLesson):
            return
        self.setFixedWidth(round(_WIDTH * theme.scale))
        model, chosen, reference = whole.model, between.settings_of(whole), lesson.pair.reference
        kinds = [("The lesson's", "background")] * whole.game.has_own_players + [("Blank", "blank")]
        kinds += [("A row", "row"), ("Nearest", "nearest")] * bool(whole.table)
        self.kind.offer(kinds + [("Typed", "typed")] * (reference.kind == "typed"))
        self.kind.display(reference.kind)
        self.instead.setText(_remark(lesson))
        with QSignalBlocker(self.row):
            self.row.setRange(1, len(whole.table) if whole.table else 1)
            self.row.setValue(chosen.row + 1)
        sizes = () if model.groups else region_sizes(model)
        automatic = [("The lesson's" if whole.game.has_own_players else "As fine as is quick", 0)]
        automatic += [("Every pixel", _EVERY_PIXEL)] * chosen.every_feature
        self.regions.offer([*automatic, *((f"{size}×{size}", size) for size in sizes[: len(sizes) // 2])])
        self.regions.display(_EVERY_PIXEL if chosen.every_feature else chosen.regions)
        self.form.setRowVisible(self.instead, bool(self.instead.text()))
        self.form.setRowVisible(self.row, reference.kind == "row")
        self.form.setRowVisible(self.regions, bool(sizes))
        self.form.setRowVisible(self.too_fine, 0 < chosen.regions < lesson.pair.game.regions)
        self.values.values.display(model.feature_names, np.array([whole.bits, reference.values]))
        self.values.setVisible(not (model.grid and model.takes_bits))  # bits are better seen, and drawn, as a picture
        self.hint.setVisible(not (self.values.isHidden() or model.groups))


def _remark(lesson: SmallLesson) -> str:
    """Where the reference is not simply the one that was chosen."""
    if lesson.pair.game.reference is None:
        return "The circuit takes its first row, and the scores all its rows."
    instead = lesson.pair.reference.instead
    return instead and f"{instead}, so the reference is blank."


class BetweenLine(View):
    """It is there while the pages show a small model, and while a network that doesn't compile is shown whole."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.text = ShortLabel()
        self.choose = button("Reference…", self.open_or_close, "The entity and the reference", look="quiet")
        self._opened_at: int | None = None
        self.other_way = button("", self._go_the_other_way, look="link")
        self.setLayout(row(self.text, self.choose, self.other_way, grow=self.text, margin=(GAP, 0), spacing=GAP))
        self._follow()

    @cached_property
    def panel(self) -> ReferencePanel:
        return ReferencePanel(self.doc, self.open_or_close)

    @property
    def is_open(self) -> bool:
        """Whether the panel is wanted. It takes the place of a tour's column, until that turns to another step."""
        lesson = self.doc.lesson
        return self._opened_at == self.doc.visits and lesson.is_between and not lesson.layout.presenting

    def open_or_close(self) -> None:
        self._opened_at = None if self.is_open else self.doc.visits
        self.doc.publish()

    def _go_the_other_way(self) -> None:
        lesson = self.doc.lesson
        is_whole = lesson.keeps_features
        self.doc.become(between.against(lesson, every_feature=False) if is_whole else between.on_every_feature(lesson))

    def _follow(self) -> None:
        self.setHidden(not (self.doc.lesson.is_between or self.doc.results.is_too_large))
        super()._follow()

    def refresh(self) -> None:
        lesson, is_too_large = self.doc.lesson, self.doc.results.is_too_large
        text, other_way = whose_circuit(lesson), f"Estimates by {'pixel' if lesson.grid else 'feature'} ▸"
        if is_too_large and isinstance(lesson, SmallLesson):
            text = f"Against {lesson.pair.reference.name}, there are too many features for a circuit."
            other_way = f"Exact, by {'regions' if lesson.grid else 'groups'} ▸"
        elif is_too_large:
            text = "The whole network is too large to compile, so it has no circuit."
            other_way = "Exact, against a reference ▸"
        self.text.setText(text)
        self.text.setToolTip(tooltip(f"{text} {_MEANING}" if lesson.is_between else text))
        self.other_way.setText(other_way)
        self.other_way.setVisible((is_too_large or not lesson.keeps_features) and not lesson.layout.presenting)
        self.choose.setVisible(lesson.is_between and not lesson.layout.presenting)
