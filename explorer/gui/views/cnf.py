"""The clauses. Only those in sight are drawn, so the scroll bar counts clauses and not pixels."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar

from explorer.export.views import cnf, texts
from explorer.gui.document import Document
from explorer.gui.views.base import FigureView
from explorer.workspace.lesson import Selection


class ClauseList(FigureView):
    def __init__(self, document: Document) -> None:
        self.bar = QScrollBar(Qt.Orientation.Vertical)
        super().__init__(
            document, "The clauses", lambda results: cnf.clauses(results, self.bar.value()), offer_focus=True
        )
        self.parts.setDirection(self.parts.Direction.LeftToRight)
        self.parts.addWidget(self.bar)
        self.bar.valueChanged.connect(self._scroll)
        self.canvas.chosen.connect(self._choose)

    def refresh(self) -> None:
        """Another entity or search lists the clauses in another order, which is shown from its start."""
        lesson = self.doc.lesson
        self.once(self._to_start, lesson.entity, lesson.inquiry.clause_search, self.doc.results.generation)
        super().refresh()
        self._fit_bar()

    def _to_start(self, *_: object) -> None:
        self.bar.setValue(0)

    def _fit_bar(self) -> None:
        found = 0 if self.cover.job else len(texts.clauses_found(self.doc.results).order)
        in_sight = len(self.canvas.scene.hotspots)
        self.bar.setPageStep(in_sight)
        self.bar.setMaximum(found - 1 if self.bar.value() or found > in_sight else 0)
        self.bar.setVisible(self.bar.maximum() > 0)

    def _scroll(self) -> None:
        super().refresh()
        self.canvas.movement.stop()

    def _choose(self, number: int | None) -> None:
        """The arrow keys always find another clause beyond the chosen one."""
        self.doc.select(None if number is None else Selection("clause", number))
        in_sight = [spot.target for spot in self.canvas.scene.hotspots]
        if self.canvas.by_keyboard and number is not None:
            at_end = number not in in_sight[:-1]
            self.bar.setValue(self.bar.value() + at_end - (number in in_sight[:1]))

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.bar, event)
        event.accept()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.canvas.figure is not None:
            self._fit_bar()
