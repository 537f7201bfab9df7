"""The reads and writes that are under way in a worker. A new read replaces the last, but every write is carried out."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from explorer.errors import Cancelled, ExplorerError
from explorer.gui.document import Document
from explorer.gui.status import Status
from explorer.gui.widgets import ask, confirm
from explorer.runtime import jobs
from explorer.runtime.jobs import Job


@dataclass(frozen=True)
class _Read:
    job: Job[Any]
    then: Callable[[Any], object]
    otherwise: Callable[[ExplorerError], object]


@dataclass(frozen=True)
class _Write:
    job: Job[Any]
    path: Path
    then: Callable[[], object]
    is_save: bool


class Transfers(QObject):
    def __init__(self, document: Document, window: QWidget, status: Status) -> None:
        super().__init__(window)
        self.doc, self.window, self.status = document, window, status
        self.awaited: list[Path] = []
        """The exports that wait for a result, and are not being written yet."""
        self._writes: list[_Write] = []
        self._read: _Read | None = None
        self._close: Callable[[], object] | None = None
        """To be called once every file is written."""
        status.reads_cancelled.connect(self.abandon_read)
        status.exports_cancelled.connect(self._cancel_exports)
        document.changed.connect(self._finish)

    def _start(self, job: Job[Any], doing: str) -> None:
        job.doing, self.doc.file_job = doing, job
        if self.doc.runner:
            self.doc.runner.submit("files", job)
        else:
            jobs.perform_here(job)
        self.doc.publish()

    def read(
        self,
        job: Job[Any],
        doing: str,
        then: Callable[[Any], object],
        otherwise: Callable[[ExplorerError], object] | None = None,
    ) -> None:
        self.abandon_read()
        self._read = _Read(job, then, otherwise or self.complain)
        self._start(job, doing)

    def abandon_read(self) -> None:
        if self._read:
            jobs.cancel(self._read.job)
        self._read = None

    def write(
        self, job: Job[Any], path: Path, then: Callable[[], object] = lambda: None, is_save: bool = False
    ) -> None:
        self._writes.append(_Write(job, path, then, is_save))
        self._start(job, f"Writing {path.name}")

    def _cancel_exports(self) -> None:
        for write in self._writes:
            if not write.is_save:
                jobs.cancel(write.job)

    def _finish(self) -> None:
        written = [write for write in self._writes if not write.job.working]
        self._writes = [write for write in self._writes if write.job.working]
        read = None
        if self._read and not self._read.job.working:
            read, self._read = self._read, None
        under_way = [each.job for each in (*self._writes, self._read) if each]
        self.doc.file_job = under_way[0] if under_way else None

        for write in written:
            self._after_writing(write)
        if read and read.job.error is None:
            read.then(read.job.value)
        elif read and read.job.error and not isinstance(read.job.error, Cancelled):
            read.otherwise(read.job.error)
        if self._close and not self._unwritten:
            close, self._close = self._close, None
            close()

    def _after_writing(self, write: _Write) -> None:
        if write.job.error is None:
            self.status.say(f"Wrote {write.path}")
            write.then()
        elif isinstance(write.job.error, Cancelled):
            self._close = None
            self.status.say(f"The export to {write.path.name} was cancelled.")
        else:
            self.complain(write.job.error)

    @property
    def _unwritten(self) -> list[Path]:
        return [*(write.path for write in self._writes), *self.awaited]

    def complain(self, error: ExplorerError) -> None:
        self._close = None  # so that the message can be read
        ask(self.window, str(error))

    def is_writing(self, path: Path) -> bool:
        return any(write.path == path for write in self._writes)

    def delays_closing(self, close: Callable[[], object]) -> bool:
        """Whether files are still to be written. If so, `close` is called after the last."""

        def give_up_exports() -> None:
            self._cancel_exports()
            self._writes = [write for write in self._writes if write.is_save]
            self.awaited.clear()
            self._close = close
            self.doc.publish()

        if not self._unwritten:
            return False
        names = ", ".join(path.name for path in self._unwritten)
        exporting = self.awaited or not all(write.is_save for write in self._writes)
        if self._close and exporting:  # asked to close a second time
            confirm(self.window, f"Still to be written: {names}. Quit without the exports?", give_up_exports)
        self._close = close
        self.status.say(f"The window will close after writing {names}.")
        return True
