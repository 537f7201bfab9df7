"""A note that floats at the foot of the window: a file's progress, what was done, or what was interrupted."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from explorer.gui import theme
from explorer.gui.cards import GAP, PADDING, Panel
from explorer.gui.document import Document
from explorer.gui.widgets import Progress, button, label, row, sentence


class Status(Panel):
    floats = True
    reads_cancelled = Signal()
    exports_cancelled = Signal()

    def __init__(self, document: Document, window: QWidget) -> None:
        self.doc, self.text, self.note, self.bar = document, label(), "", Progress()
        self.cancel = button("Cancel", self._cancel_pressed, "Stop the work (Esc)")
        self.resume = button("Resume", document.resume)
        super().__init__(
            row(self.text, self.bar, self.cancel, self.resume, grow=self.text, margin=(PADDING, 9), spacing=GAP)
        )
        self.setParent(window)
        self.hide()
        self._fade = QTimer(self, singleShot=True, interval=8000)
        self._fade.timeout.connect(lambda: self.say(""))
        document.progressed.connect(self.refresh)

    def say(self, note: str) -> None:
        self.note = note
        if note:
            self._fade.start()
        self.refresh()

    def cancel_all(self) -> None:
        """What Esc does. It also clears the selection and closes menus, so it never stops a file being written."""
        self.reads_cancelled.emit()
        self.doc.cancel()

    def _cancel_pressed(self) -> None:
        self.exports_cancelled.emit()
        self.cancel_all()

    def refresh(self) -> None:
        """Other work shows its progress on the picture that waits for it."""
        file_job, results = self.doc.file_job, self.doc.results
        job = file_job if file_job and file_job.working else None
        stopped = None if job or results.working else next(iter(results.interrupted), None)
        self.text.setText(self.note or (f"{job.doing}…" if job else sentence(stopped.error) if stopped else ""))
        self.setVisible(bool(self.text.text()))
        if self.isVisible():
            self.bar.display(job.progress if job else None)
            self.cancel.setVisible(job is not None)
            self.resume.setVisible(stopped is not None)
            self.place()

    def place(self) -> None:
        room = self.window().rect()
        self.text.setFixedWidth(min(self.text.fontMetrics().horizontalAdvance(self.text.text()) + 4, room.width() // 2))
        self.adjustSize()
        self.move(room.center().x() - self.width() // 2, room.bottom() - self.height() - round(2 * GAP * theme.scale))
        self.raise_()
