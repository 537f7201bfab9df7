"""Why this entity has its label: its reasons, and what some of its values settle."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from explorer.gui.document import Document
from explorer.gui.figures.picture import Picture
from explorer.gui.views.base import Cover, View
from explorer.gui.widgets import Prose, beside, button, column, label, row
from explorer.questions import words
from explorer.teaching import markup
from explorer.workspace import answers
from explorer.workspace.stages import question_pages, state


class ProseView(View):
    def __init__(self, document: Document, name: str) -> None:
        super().__init__(document)
        self.prose = Prose(name)
        self.cover = Cover(document, self.prose)

    def picture(self) -> Picture:
        self.cover.require()
        return Picture.of_html(self.prose.html)


class ReasonsView(ProseView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The reasons")
        self.flips: list[int] = []
        self.apply = button("Apply the flips", lambda: document.flip(*self.flips))
        caption = label("Logical answers from the same circuit, which need no distribution.")
        self.setLayout(column(row(caption, self.apply, grow=caption), self.prose, grow=self.prose, margin=4))

    def refresh(self) -> None:
        results, job = self.doc.results, self.unless_hidden() or self.doc.results.ask(question_pages.why)
        self.flips = []
        if self.cover.lifted_by(job):
            why = job.result
            self.flips = self.doc.model.indices([results.names[i] for i in why.found.flips or ()])
            decision = words.Decision(why.players, results.entity, results.label, self.doc.marked())
            self.prose.display(decision.html(why.found, why.every, why.used, bool(self.doc.lesson.game.focus)))
        self.apply.setEnabled(bool(self.flips))


class KeepView(ProseView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The probability that the label holds")
        self.ticks = QListWidget()
        self.ticks.setAccessibleName("The values to keep")
        self.ticks.setFrameShape(QFrame.Shape.NoFrame)
        self.ticks.itemChanged.connect(self._read_ticks)
        self.clear = button("Untick all", lambda: document.inquire(kept=()))
        caption = label("Tick the values that this entity keeps.")
        body = beside((self.ticks, 50), (self.prose, 50))
        self.setLayout(column(row(caption, self.clear, grow=caption), body, grow=body, margin=4))

    @property
    def _kept(self) -> list[str]:
        kept = set(self.doc.lesson.inquiry.kept)
        return [name for name in self.doc.results.players.names if name in kept]

    def refresh(self) -> None:
        lesson, results, kept = self.doc.lesson, self.doc.results, self._kept
        if self.differs("ticks", results.players, lesson.entity, kept):
            self._show_ticks(set(kept))
        self.clear.setEnabled(bool(kept))
        job = self.unless_hidden() or results.ask(question_pages.holding)
        if self.cover.lifted_by(job):
            now, with_none = job.result
            distribution, focused = lesson.game.distribution.name, bool(lesson.game.focus)
            self.prose.display(words.holding_html(now, with_none, results.label, len(kept), distribution, focused))

    def _show_ticks(self, kept: set[str]) -> None:
        players = self.doc.results.players
        entity = self.doc.results.value(answers.revealed(state.entity))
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
        others = tuple(other for other in self._kept if other != name)
        self.doc.inquire(kept=(*others, name) if item.checkState() == Qt.CheckState.Checked else others)

    def picture(self) -> Picture:
        self.cover.require()
        return Picture.of_html(
            markup.paragraphs(f"Ticked: {markup.listing(self._kept, 100) or 'none'}") + self.prose.html
        )
