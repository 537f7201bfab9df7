"""The status bar: what is being done, with Cancel, or what was interrupted, with Resume."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSizePolicy, QStatusBar

from explorer.gui.document import Document
from explorer.gui.widgets import Progress, button, label, sentence
from explorer.runtime import jobs


class Status(QStatusBar):
    def __init__(self, document: Document) -> None:
        super().__init__(sizeGripEnabled=False)
        self.doc, self.text, self.note = document, label(dim=True, wrap=False), ""
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar = Progress()
        self.cancel, self.resume = (
            button("Cancel", self.cancel_all, "Stop the work (Esc)"),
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
        if self.doc.errand:
            jobs.cancel(self.doc.errand)
        self.doc.cancel()

    def refresh(self) -> None:
        errand, results = self.doc.errand, self.doc.results
        working = [errand] if errand and errand.working else results.working
        stopped = next(iter(results.interrupted.values()), None)
        job = next((job for job in working if job.progress is not None), working[0] if working else None)
        self.text.setText(" " + (self.note or (f"{job.doing}…" if job else sentence(stopped.error) if stopped else "")))
        self.bar.display(job.progress if job else None)
        self.cancel.setVisible(job is not None)
        self.resume.setVisible(job is None and stopped is not None)
