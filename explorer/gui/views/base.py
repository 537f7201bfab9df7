"""What all views share: they refresh while visible, and cover themselves while they have nothing true to show."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QPalette, QShowEvent
from PySide6.QtWidgets import QAbstractScrollArea, QScrollBar, QWidget

from explorer.errors import InputError, LimitError
from explorer.export.data import finished
from explorer.gui import theme
from explorer.gui.document import Document
from explorer.gui.figures.picture import Picture
from explorer.gui.widgets import Progress, button, column, label, row, sentence
from explorer.runtime.jobs import Job, refused

_ANY_SIZE = 2**24 - 1
_INPUT = {
    QEvent.Type.KeyPress,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseButtonRelease,
    QEvent.Type.MouseButtonDblClick,
    QEvent.Type.ToolTip,
}
HIDDEN = "hidden for the exercise. View ▸ Hide the answers reveals it"


class View(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.doc = document
        self._seen: dict[str, tuple[Any, ...]] = {}
        document.changed.connect(self._follow)

    def refresh(self) -> None:
        """Ask for every job that the view needs, each time: work that nobody asks for is stopped."""

    def picture(self) -> Picture:
        raise InputError("this view has no picture to export")

    def _follow(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def differs(self, part: str, *inputs: Any) -> bool:
        """Whether that part of the view was last drawn from anything else."""
        inputs = (*inputs, theme.colours, theme.scale)
        before, self._seen[part] = self._seen.get(part), inputs
        return before != inputs

    def unless_hidden(self) -> Job[Any] | None:
        return refused(InputError(HIDDEN)) if self.doc.lesson.hidden else None


class Cover(QWidget):
    """Lies over a widget while its job has no value, and shows the job's progress or why it failed."""

    def __init__(self, document: Document, covered: QWidget, *, offer_focus: bool = False) -> None:
        super().__init__(covered, autoFillBackground=True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.job: Job[Any] | None = None
        self._latest: Job[Any] | None = None
        self._scroll_bars = covered.findChildren(QScrollBar) if isinstance(covered, QAbstractScrollArea) else []
        self.text, self._offer_focus = label(dim=True), offer_focus
        self.text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._bar = Progress()
        self._resume = button("Resume", document.resume)
        self._focus = button("Focus on a few features…", document.focus_wanted.emit)
        self.setLayout(column(None, self.text, row(None, self._bar, self._resume, self._focus, None), None, margin=12))
        self.hide()
        for widget in (covered, *covered.findChildren(QWidget)):
            if not self.isAncestorOf(widget):
                widget.installEventFilter(self)
        document.progressed.connect(self._update)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """What lies beneath is out of date, so it takes no input. Tab still moves on."""
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget) and watched is self.parent():
            self.setGeometry(watched.rect())
        if event.type() not in _INPUT or self.job is None:
            return False
        return not (isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab))

    def lifted_by(self, job: Job[Any]) -> bool:
        """Whether the job has a value to show."""
        self.job, self._latest = job if job.value is None else None, job
        self.setVisible(self.job is not None)
        self.raise_()
        for bar in self._scroll_bars:  # which Qt would raise above the cover
            bar.setMaximumSize(*(0, 0) if self.job else (_ANY_SIZE, _ANY_SIZE))
        self._update()
        return self.job is None

    @property
    def is_waiting(self) -> bool:
        return bool(self._latest and self._latest.working)

    def require(self) -> None:
        """For an export, which must show neither what lies beneath nor half of the job's result."""
        if self._latest:
            finished(self._latest)

    def _update(self) -> None:
        if job := self.job:
            self.text.setText(f"{job.doing}…" if job.working else sentence(job.error))
            self._bar.display(job.progress if job.working else None)
            self._resume.setVisible(job.interrupted)
            self._focus.setVisible(self._offer_focus and isinstance(job.error, LimitError))
