"""Why this entity has its label: its reasons, and what some of its values settle."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from explorer.export.views import texts
from explorer.gui.document import Document
from explorer.gui.views.base import ProseView
from explorer.gui.widgets import beside, button, column, label, row
from explorer.model.players import Players
from explorer.workspace import answers
from explorer.workspace.stages import question_pages, state


class ReasonsView(ProseView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The reasons", texts.reasons)
        self.flips: list[int] = []
        self.apply = button("Apply the flips", lambda: document.flip(*self.flips))
        caption = label("Logical answers from the same circuit, which need no distribution.")
        self.setLayout(column(row(caption, self.apply, grow=caption), self.prose, grow=self.prose, margin=4))

    def refresh(self) -> None:
        super().refresh()
        results, why = self.doc.results, self.doc.results.ask(question_pages.why).value
        self.flips = self.doc.model.indices([results.names[i] for i in why.found.flips or ()]) if why else []
        self.apply.setEnabled(bool(self.flips))


class KeepView(ProseView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The probability that the label holds", texts.keep)
        self.ticks = QListWidget()
        self.ticks.setAccessibleName("The values to keep")
        self.ticks.setFrameShape(QFrame.Shape.NoFrame)
        self.ticks.itemChanged.connect(self._read_ticks)
        self.clear = button("Untick all", lambda: document.inquire(kept=()))
        caption = label("Tick the values that this entity keeps.")
        body = beside((self.ticks, 50), (self.prose, 50))
        self.setLayout(column(row(caption, self.clear, grow=caption), body, grow=body, margin=4))

    def refresh(self) -> None:
        super().refresh()
        results, kept = self.doc.results, texts.kept_players(self.doc.results)
        self.once(self._show_ticks, results.players, results.value(answers.revealed(state.entity)), set(kept))
        self.clear.setEnabled(bool(kept))

    def _show_ticks(self, players: Players, entity: np.ndarray, kept: set[str]) -> None:
        values = players.describe(players.values(entity[None])[0])
        self.ticks.blockSignals(True)
        if self.ticks.count() != len(players):
            self.ticks.clear()
            self.ticks.addItems(players.names)
        for k, (name, value) in enumerate(zip(players.names, values, strict=True)):
            self.ticks.item(k).setText(f"{name}: {value}")
            self.ticks.item(k).setCheckState(Qt.CheckState.Checked if name in kept else Qt.CheckState.Unchecked)
        self.ticks.blockSignals(False)

    def _read_ticks(self, item: QListWidgetItem) -> None:
        name = self.doc.results.players.names[self.ticks.row(item)]
        others = tuple(other for other in texts.kept_players(self.doc.results) if other != name)
        self.doc.inquire(kept=(*others, name) if item.checkState() == Qt.CheckState.Checked else others)
