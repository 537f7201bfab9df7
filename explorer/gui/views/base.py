"""What all views share: they refresh while visible, and cover themselves while they have nothing true to show."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QPalette, QShowEvent
from PySide6.QtWidgets import QAbstractScrollArea, QScrollBar, QWidget

from explorer.errors import LimitError
from explorer.export.waiting import attempt
from explorer.figures.scene import Figure
from explorer.gui import theme
from explorer.gui.document import Document
from explorer.gui.figures.scene_view import SceneView
from explorer.gui.prose import Prose
from explorer.gui.widgets import Progress, button, column, heading, label, row, sentence
from explorer.runtime.evaluator import Hidden, same
from explorer.runtime.jobs import Job
from explorer.teaching.blocks import Block
from explorer.workspace.results import Results

T = TypeVar("T")
_ANY_SIZE = 2**24 - 1
_LINES_FOR_A_TITLE = 9
"""A lower cover has room only for the cause and the remedy."""
_INPUT = {
    QEvent.Type.KeyPress,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseButtonRelease,
    QEvent.Type.MouseButtonDblClick,
    QEvent.Type.ToolTip,
}


class View(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.doc = document
        self._calls: dict[Callable[..., Any], tuple[tuple[Any, ...], Any]] = {}
        document.changed.connect(self._follow)

    def refresh(self) -> None:
        """Ask for every job that the view needs, each time: work that nobody asks for is stopped."""

    def _follow(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def once(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call it, unless its last call had the same arguments and theme. Like a stage, it must read nothing else."""
        given, last = (*arguments, theme.colours, theme.scale), self._calls.get(function)
        if last is None or len(last[0]) != len(given) or not all(map(same, last[0], given)):
            last = self._calls[function] = given, function(*arguments)
        return last[1]


class FigureView(View):
    """Shows one of `export/views`, under a cover while that waits for a job or fails."""

    def __init__(
        self,
        document: Document,
        canvas: str | SceneView,
        shows: Callable[[Results], Figure],
        *,
        offer_focus: bool = False,
    ) -> None:
        """`canvas` is a SceneView, or the name for a plain one."""
        super().__init__(document)
        self.shows, self._opening = shows, document.openings
        self.canvas = SceneView(canvas) if isinstance(canvas, str) else canvas
        self.parts = column(self.canvas, grow=self.canvas)
        self.setLayout(self.parts)
        self.cover = Cover(document, self.canvas, offer_focus=offer_focus)

    def refresh(self) -> None:
        job = attempt(self.shows, self.doc.results)
        if self._opening != self.doc.openings:  # another model opens whole, and nothing moves to it from the last
            self._opening = self.doc.openings
            self.canvas.clear()
        if self.cover.lifted_by(job):
            self.canvas.display(job.result)


class ProseView(View):
    """The same for a view in words. A subclass lays `prose` out among its controls."""

    def __init__(self, document: Document, name: str, shows: Callable[[Results], list[Block]]) -> None:
        super().__init__(document)
        self.shows, self.prose = shows, Prose(name)
        self.cover = Cover(document, self.prose)

    def refresh(self) -> None:
        job = attempt(self.shows, self.doc.results)
        if self.cover.lifted_by(job):
            self.prose.display(job.result)


class Cover(QWidget):
    """Lies over a widget while its job has no value, and shows the job's progress, or why it failed and what to do."""

    def __init__(self, document: Document, covered: QWidget, *, offer_focus: bool = False) -> None:
        super().__init__(covered, autoFillBackground=True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.job: Job[Any] | None = None
        self._document = document
        self._scroll_bars = covered.findChildren(QScrollBar) if isinstance(covered, QAbstractScrollArea) else []
        self.title, self.text, self._offer_focus = heading(), label(dim=True), offer_focus
        for words in (self.title, self.text):
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._bar = Progress()
        self.remedies = {
            "cancel": button("Cancel", document.cancel, "Stop the work (Esc)", look="quiet"),
            "resume": button("Resume", document.resume),
            "focus": button("Focus on a few features…", document.focus_wanted.emit, look="primary"),
            "reveal": button("Show the answers", lambda: document.change(hidden=False), "F4"),
        }
        buttons = row(None, self._bar, *self.remedies.values(), None, spacing=8)
        self.setLayout(column(None, self.title, self.text, buttons, None, margin=(16, 4), spacing=8))
        self.hide()
        for widget in (covered, *covered.findChildren(QWidget)):
            if not self.isAncestorOf(widget):
                widget.installEventFilter(self)
        document.progressed.connect(self._update)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """What lies beneath is out of date, so it takes no input. Tab still moves on."""
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget) and watched is self.parent():
            self.setGeometry(watched.rect())
            self._update()
        if event.type() not in _INPUT or self.job is None:
            return False
        return not (isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab))

    def lifted_by(self, job: Job[Any]) -> bool:
        """Whether the job has a value to show."""
        self.job = job if job.value is None else None
        self.setVisible(self.job is not None)
        self.raise_()
        for bar in self._scroll_bars:  # which Qt would raise above the cover
            bar.setMaximumSize(*(0, 0) if self.job else (_ANY_SIZE, _ANY_SIZE))
        self._update()
        return self.job is None

    def _update(self) -> None:
        if not (job := self.job):
            return
        title, text, remedy = "", f"{job.doing}…", "cancel"
        if isinstance(job.error, Hidden):
            title, text = "Yours to work out", "This would give the answer away."
            remedy = "reveal" if self._document.lesson.tour_step is None else ""
        elif isinstance(job.error, LimitError) and self._offer_focus and self._document.lesson.keeps_features:
            title, text, remedy = "Try a part of this model", sentence(job.error), "focus"
        elif not job.working:
            text, remedy = sentence(job.error), ""
        self.title.setText(title)
        self.title.setVisible(bool(title) and self.height() >= _LINES_FOR_A_TITLE * self.fontMetrics().lineSpacing())
        self.text.setText(text)
        self._bar.display(job.progress if job.working else None)
        for name, control in self.remedies.items():
            control.setVisible(job.interrupted if name == "resume" else name == remedy)
