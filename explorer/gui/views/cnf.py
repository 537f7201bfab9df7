"""The clauses. Only those in sight are drawn, so the scroll bar counts clauses and not pixels."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar

from explorer.export.views import cnf, texts
from explorer.export.waiting import attempt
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
        self.doc.select(None if number is None else Selection("clause", number))
        self._reveal(beyond=int(self.canvas.by_keyboard))

    def _reveal(self, beyond: int = 0) -> None:
        """Bring the chosen clause into sight, and so many on each side of it, for the arrow keys to go on to."""
        order = texts.clauses_found(self.doc.results).order
        for place in np.flatnonzero(order == self.canvas.current).tolist():
            self.bar.setValue(min(self.bar.value(), place - beyond))
            last = min(place + beyond, len(order) - 1)
            while (missing := last + 1 - self.bar.value() - len(self.canvas.scene.hotspots)) > 0:
                if self.bar.value() >= min(place, self.bar.maximum()):
                    break
                self.bar.setValue(min(self.bar.value() + missing, place))

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.bar, event)
        event.accept()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """It can come between a change and this view's refresh, while the cover is still that of the last model."""
        if self.canvas.figure is not None and attempt(texts.clauses_found, self.doc.results).value is not None:
            self._fit_bar()
            self._reveal(beyond=int(self.canvas.by_keyboard))
