"""The status bar: what is being done, with Cancel, or what was interrupted, with Resume."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QSizePolicy, QStatusBar

from explorer.gui.document import Document
from explorer.gui.widgets import Progress, button, label, sentence


class Status(QStatusBar):
    reads_cancelled = Signal()
    exports_cancelled = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(sizeGripEnabled=False)
        self.doc, self.text, self.note = document, label(dim=True, wrap=False), ""
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar = Progress()
        self.cancel, self.resume = (
            button("Cancel", self._cancel_pressed, "Stop the work (Esc)"),
            button("Resume", document.resume),
        )
        self.addWidget(self.text, 1)
        for widget in (self.bar, self.cancel, self.resume):
            self.addPermanentWidget(widget)
            widget.hide()
        policy = self.cancel.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.cancel.setSizePolicy(policy)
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
        file_job, results = self.doc.file_job, self.doc.results
        working = [file_job] if file_job and file_job.working else results.working
        stopped = next(iter(results.interrupted), None)
        job = next((job for job in working if job.progress is not None), working[0] if working else None)
        if self.note:
            text = self.note
        elif job:
            text = f"{job.doing}…"
        else:
            text = sentence(stopped.error) if stopped else ""
        self.text.setText(f" {text}")
        self.bar.display(job.progress if job else None)
        self.cancel.setVisible(job is not None)
        self.resume.setVisible(job is None and stopped is not None)
