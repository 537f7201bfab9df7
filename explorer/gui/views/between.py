"""The line above the pages that says whose circuit they show, with the choice of the reference and the regions."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout, QSpinBox

from explorer import pipeline
from explorer.errors import LimitError
from explorer.export.views.entity import whose_circuit
from explorer.gui.cards import GAP, PopoverButton, Segmented
from explorer.gui.document import Document
from explorer.gui.views.base import View
from explorer.gui.views.contrast import ContrastPanel, shown_contrast
from explorer.gui.widgets import Choice, ShortLabel, button, column, heading, label, row, tooltip
from explorer.model.regions import region_sizes
from explorer.workspace import between
from explorer.workspace.between import SmallLesson

_MEANING = (
    "Each player that differs is a switch: 1 gives it the entity's values, and 0 the reference's. "
    "Over those switches the network is small, so every stage and every score is exact."
)


class ReferencePanel(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.kind = Segmented("The reference", lambda kind: document.compare(reference=kind))
        self.row, self.numbers = QSpinBox(), ContrastPanel(document)
        self.row.setKeyboardTracking(False)
        self.row.setAccessibleName("The reference's row")
        self.row.valueChanged.connect(lambda number: document.compare(row=number - 1))
        self.regions = Choice("The size of the regions", lambda size: document.compare(regions=size))
        self.too_fine = label("So many of those differ that larger ones are used.", dim=True)
        self.form = QFormLayout(horizontalSpacing=16, verticalSpacing=10)
        self.form.addRow("Reference", self.kind)
        self.form.addRow("Row", self.row)
        self.form.addRow("Regions", self.regions)
        self.form.addRow("", self.too_fine)
        meaning = label(_MEANING, dim=True)
        meaning.setMinimumSize(56 * self.fontMetrics().averageCharWidth(), 4 * self.fontMetrics().lineSpacing())
        self.setLayout(column(heading("Compared with what?"), meaning, self.form, self.numbers, spacing=12))

    def refresh(self) -> None:
        lesson, whole, is_real = self.doc.lesson, self.doc.whole, shown_contrast(self.doc) is not None
        if not isinstance(lesson, SmallLesson):
            return
        chosen, sizes = between.settings_of(whole), () if whole.model.groups else region_sizes(whole.model)
        kinds = [("The lesson's", "background")] * whole.game.has_own_players + [("Blank", "blank")]
        self.kind.offer(kinds + [("A row", "row"), ("Nearest of another class", "nearest")] * bool(whole.table))
        self.kind.display(chosen.reference)
        with QSignalBlocker(self.row):
            self.row.setRange(1, len(whole.table) if whole.table else 1)
            self.row.setValue(chosen.row + 1)
        automatic = "The lesson's" if whole.game.has_own_players else "As fine as is quick"
        self.regions.offer([(automatic, 0), *((f"{size}×{size}", size) for size in sizes[: len(sizes) // 2])])
        self.regions.display(chosen.regions)
        self.numbers.setVisible(is_real)
        self.form.setRowVisible(self.kind, not is_real)
        self.form.setRowVisible(self.row, chosen.reference == "row" and not is_real)
        self.form.setRowVisible(self.regions, bool(sizes))
        self.form.setRowVisible(self.too_fine, 0 < chosen.regions < lesson.pair.game.regions)


class BetweenLine(View):
    """It is there while the pages show a small model, and while a network that doesn't compile is shown whole."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.text = ShortLabel()
        self.choose = PopoverButton("Reference", "The reference and the regions", lambda: ReferencePanel(document))
        self.choose.setProperty("look", "quiet")
        self.other_way = button("", self._go_the_other_way, look="link")
        self.setLayout(row(self.text, self.choose, self.other_way, grow=self.text, margin=(GAP, 0), spacing=GAP))
        self._follow()

    def _go_the_other_way(self) -> None:
        lesson = self.doc.lesson
        self.doc.become(between.without_reference(lesson) if lesson.is_between else between.against(lesson))

    def _follow(self) -> None:
        lesson = self.doc.lesson
        is_whole_network = lesson.model.network is not None and not lesson.game.focus
        is_refused = is_whole_network and isinstance(self.doc.results.ask(pipeline.sdd).error, LimitError)
        is_too_large = is_refused or (is_whole_network and self.once(between.is_beyond_compiling, lesson.model.network))
        self.setHidden(not (lesson.is_between or is_too_large))
        super()._follow()

    def refresh(self) -> None:
        lesson = self.doc.lesson
        text = whose_circuit(lesson) or "The whole network is too large to compile, so it has no circuit."
        estimates = f"Estimates by {'pixel' if lesson.grid else 'feature'} ▸"
        self.text.setText(text)
        self.text.setToolTip(tooltip(f"{text} {_MEANING}" if lesson.is_between else text))
        self.other_way.setText(estimates if lesson.is_between else "Exact, against a reference ▸")
        self.other_way.setVisible(not lesson.layout.presenting)
        self.choose.setVisible(lesson.is_between and not lesson.layout.presenting)
