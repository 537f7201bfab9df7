"""The bar on top: the model's name, and the pages in the order of the pipeline."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from explorer import pipeline
from explorer.gui import theme
from explorer.gui.cards import GAP, PopoverButton
from explorer.gui.document import Document
from explorer.gui.views.base import View
from explorer.gui.widgets import Part, boxed, button, label, row
from explorer.runtime.jobs import Job
from explorer.words import elided
from explorer.workspace.lesson import PAGES, Page

_ABOUT: dict[Page, str] = {
    "overview": "The answer, its scores and every stage together",
    "network": "The neurons and their weights",
    "formula": "Each neuron as a formula",
    "cnf": "The same classifier as clauses",
    "sdd": "The same classifier as decisions",
    "circuit": "The same classifier as ∧ and ∨ gates",
    "shap": "What each feature adds to the answer, and why",
    "speed": "What compiling saves",
    "data": "The table, and what holds over all entities",
}
_ARROWS = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}
_NAME_WIDTH = 150
_ROOMY = 1060
"""A window narrower than this, for its type, has no room for the tour's button."""


class Pill(QAbstractButton):
    """A page's name. A line under it grows while its stage is being built."""

    def __init__(self, title: str) -> None:
        super().__init__(text=title, checkable=True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.progress = 0.0

    def nextCheckState(self) -> None:
        """The lesson says which page is open."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ARROWS:
            event.ignore()  # for the bar
        else:
            super().keyPressEvent(event)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint() + QSize(round(12 * theme.scale), 0)

    def minimumSizeHint(self) -> QSize:
        width = QFontMetrics(theme.font(bold=True)).horizontalAdvance(self.text())
        return QSize(width + round(6 * theme.scale), round(30 * theme.scale))

    def paintEvent(self, event: QPaintEvent) -> None:
        c, area = theme.colours, QRectF(self.rect())
        radius = area.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.isChecked() or self.underMouse():
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(c.text if self.isChecked() else c.hover))
                painter.drawRoundedRect(area, radius, radius)
            line = QRectF(radius, area.bottom() - 5, (area.width() - 2 * radius) * self.progress, 2)
            painter.fillRect(line, QColor(c.paper if self.isChecked() else c.yes))
            painter.setFont(theme.font(bold=self.isChecked()))
            painter.setPen(QColor(c.paper if self.isChecked() else c.text))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, self.text())


class Bar(View):
    def __init__(self, document: Document, gallery: Callable[[], QWidget], start_tour: Callable[[], object]) -> None:
        super().__init__(document)
        self.model = PopoverButton("", "The model. Open another one", gallery)
        self._corner = boxed(row(self.model, None))  # as wide for any name, so that the pages stay where they are
        self.tour = button("Take the tour", start_tour, "The paper in ten minutes", look="primary")
        self.buttons = {page: Pill(title) for page, title in PAGES.items()}
        parts: list[Part] = []
        for page, pill in self.buttons.items():
            pill.setToolTip(_ABOUT[page])
            pill.clicked.connect(lambda _=False, page=page: document.arrange(page=page))
            before = {"overview": "", "network": "  ", "speed": "  ", "data": ""}.get(page, "▸")
            parts += [label(before, dim=True, wrap=False), pill]
        self.setLayout(row(self._corner, None, row(*parts, spacing=4), None, self.tour, margin=(GAP, 7), spacing=4))
        self._jobs: dict[Page, Job[Any]] = {}
        document.progressed.connect(self._show_progress)

    def refresh(self) -> None:
        lesson = self.doc.lesson
        for page, pill in self.buttons.items():
            pill.setChecked(page == lesson.layout.page)
        self.once(self._take_the_focus_along, lesson.layout.page)
        self.once(self._show_name, lesson.whole.model.name)
        self._make_room()
        # The stages are built whichever page is open, so that turning to one doesn't start or stop any work.
        # A small model is made anew by every stroke, and its circuit must not wait behind a CNF that nobody sees.
        pages: tuple[Page, ...] = ("sdd", "cnf", "circuit") if lesson.keeps_features else ("sdd", "circuit")
        self._jobs = {page: self.doc.results.ask(getattr(pipeline, page)) for page in pages}

    def _take_the_focus_along(self, page: Page) -> None:
        if self.window().focusWidget() in self.buttons.values():
            self.buttons[page].setFocus()

    def _show_name(self, name: str) -> None:
        font, room = theme.font(bold=True), _NAME_WIDTH * theme.scale
        self.model.setFont(font)
        self.model.set_words(elided(name, room, QFontMetrics(font).horizontalAdvance))
        self._corner.setFixedWidth(round(room + 46 * theme.scale))

    def resizeEvent(self, event: object) -> None:
        self._make_room()

    def _make_room(self) -> None:
        lesson = self.doc.lesson
        self._corner.setVisible(not lesson.layout.presenting)
        self.tour.setVisible(not lesson.layout.presenting and self.width() >= _ROOMY * theme.scale)
        self.tour.setEnabled(lesson.tour_step is None)

    def _show_progress(self) -> None:
        for page, pill in self.buttons.items():
            job = self._jobs.get(page)
            if pill.progress != (progress := (job.progress or 0) if job and job.working else 0):
                pill.progress = progress
                pill.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows move along the pages, and the focus with them."""
        if step := _ARROWS.get(event.key()):
            self.doc.turn_page(step)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.paper))
            painter.fillRect(0, self.height() - 1, self.width(), 1, QColor(theme.colours.edge))
