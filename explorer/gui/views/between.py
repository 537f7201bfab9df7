"""The line above the pages that says whose circuit they show, and the panel that chooses its two rows."""

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout, QSpinBox

from explorer.export.views.entity import whose_circuit
from explorer.gui.cards import GAP, PopoverButton, Segmented
from explorer.gui.document import Document
from explorer.gui.views.base import View
from explorer.gui.views.entity import RowPicker
from explorer.gui.views.pair_table import PairTable
from explorer.gui.widgets import Choice, ShortLabel, boxed, button, column, heading, label, row, tooltip
from explorer.model.regions import region_sizes
from explorer.workspace import between
from explorer.workspace.between import SmallLesson

_MEANING = (
    "Each player is a switch: 1 gives it the entity's values, and 0 the reference's. "
    "Over those switches the network is binary, so it has a circuit and exact scores."
)
_EVERY_PIXEL = -1


class ReferencePanel(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.picker, self.values = RowPicker(document), PairTable(document)
        self.open_table = button("Open a table…", self._open_table, "Rows to pick the two from")
        self.kind = Segmented("The reference", self._choose_kind)
        self.instead, self.row = label(dim=True, wrap=False), QSpinBox()
        self.row.setKeyboardTracking(False)
        self.row.setAccessibleName("The reference's row")
        self.row.valueChanged.connect(lambda number: document.compare(row=number - 1))
        self.regions = Choice("The size of the regions", self._choose_regions)
        self.too_fine = label("So many of those differ that larger ones are used.", dim=True, wrap=False)
        self.hint = label("Double-click a value to type another.", dim=True)
        self.form = QFormLayout(horizontalSpacing=16, verticalSpacing=10)
        self.form.addRow("Entity", boxed(row(self.picker, None, self.open_table)))
        self.form.addRow("Reference", self.kind)
        self.form.addRow("", self.instead)
        self.form.addRow("Row", self.row)
        self.form.addRow("Regions", self.regions)
        self.form.addRow("", self.too_fine)
        meaning = label(_MEANING, dim=True)
        meaning.setMinimumSize(56 * self.fontMetrics().averageCharWidth(), 3 * self.fontMetrics().lineSpacing())
        self.values.setFixedHeight(12 * self.fontMetrics().lineSpacing())
        self.setLayout(column(heading("Compared with what?"), meaning, self.form, self.values, self.hint, spacing=12))
        self.refresh()  # so that its popover opens at the size that it keeps

    def _open_table(self) -> None:
        self.window().close()
        self.doc.table_wanted.emit("")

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
        model, chosen, reference = whole.model, between.settings_of(whole), lesson.pair.reference
        kinds = [("The lesson's", "background")] * whole.game.has_own_players + [("Blank", "blank")]
        kinds += [("A row", "row"), ("Nearest of another class", "nearest")] * bool(whole.table)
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
        self.choose = PopoverButton("Reference", "The entity and the reference", lambda: ReferencePanel(document))
        self.choose.setProperty("look", "quiet")
        self.other_way = button("", self._go_the_other_way, look="link")
        self.setLayout(row(self.text, self.choose, self.other_way, grow=self.text, margin=(GAP, 0), spacing=GAP))
        self._follow()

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
