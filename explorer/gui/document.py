"""The open lesson, with the signals that tell the views about it."""

from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal

from explorer.runtime.jobs import Job, Runner
from explorer.workspace.guided import GuidedSession
from explorer.workspace.lesson import Lesson

PATIENCE = 0.025
"""A change waits this long for the quick jobs that it started, so that the screen updates once and doesn't blink."""


class Document(GuidedSession, QObject):
    changed = Signal()
    progressed = Signal()
    focus_wanted = Signal()
    table_wanted = Signal(str)
    """With the kind of distribution that the table is for."""
    export_wanted = Signal(str)
    copy_wanted = Signal(str)
    """Both with a view of the export catalogue."""
    _news = Signal()

    def __init__(self, lesson: Lesson, runner: Runner | None = None, path: Path | None = None) -> None:
        QObject.__init__(self)
        GuidedSession.__init__(self, lesson, runner, path)
        self.file_job: Job[Any] | None = None
        """The file that is being read or written."""
        self._publishing = self._outdated = False
        if runner:
            self._news.connect(self._collect, Qt.ConnectionType.QueuedConnection)
            runner.notify = self._news.emit

    @property
    def entity(self) -> np.ndarray | None:
        return self.results.shown_entity

    # Telling the views.

    def _collect(self) -> None:
        if self.runner and self.runner.collect():
            self.publish(0)
        else:
            self.progressed.emit()

    def publish(self, patience: float = PATIENCE) -> None:
        self._outdated = True
        if self._publishing:
            return
        self._publishing = True
        try:
            while self._outdated:
                self._outdated = False
                super().publish()
                self.changed.emit()
                if self._outdated:  # the state changed meanwhile, so some views have yet to ask for what they need
                    continue
                awaited = self.results.tidy()
                if self.runner and awaited and patience:
                    self._outdated |= self.runner.collect(awaited, patience)
                    patience = 0
        finally:
            self._publishing = False
        self.progressed.emit()
