"""A draft of the unsaved edits, which a window that is killed leaves behind for the next one to offer.

Each window keeps its draft in a folder of its own, and holds a lock there. A folder whose lock can be taken
belongs to no running window.
"""

import secrets
import shutil
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import msgspec
from PySide6.QtCore import QLockFile, QObject, QTimer

from explorer.gui.document import Document
from explorer.runtime import jobs, paths
from explorer.runtime.jobs import Job
from explorer.workspace import lesson_file, own_rows
from explorer.workspace.history import changes
from explorer.workspace.lesson import Lesson
from explorer.workspace.own_rows import Rows

DELAY = 500
"""Milliseconds from an edit to its draft, so that a run of edits is written once."""
_LESSON, _ORIGIN = "draft.lesson", "origin.json"


@dataclass(frozen=True)
class Origin:
    """The file that the edits were made to, if any, and its stamp when it was read."""

    path: str | None = None
    stamp: paths.Stamp | None = None
    chosen: tuple[bool, ...] = ()
    """A draft has all the rows. For each set of them, whether the user has chosen to save it."""

    def chosen_rows(self, lesson: Lesson) -> list[Rows]:
        return list(compress(own_rows.rows_in(lesson), self.chosen))


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, QLockFile(str(path / "lock"))
        self._lock.setStaleLockTime(0)  # only the end of its process frees it

    def take(self) -> bool:
        return self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def remove(self) -> None:
        self.release()
        shutil.rmtree(self.path, ignore_errors=True)


def write_draft(folder: Path, lesson: Lesson, origin: Origin) -> None:
    paths.write_bytes(folder / _ORIGIN, msgspec.json.encode(origin))
    lesson_file.save(lesson, folder / _LESSON)


def read_draft(folder: Path) -> tuple[Lesson, Origin]:
    lesson = lesson_file.open_lesson(folder / _LESSON)
    try:
        return lesson, msgspec.json.decode((folder / _ORIGIN).read_bytes(), type=Origin)
    except (OSError, msgspec.DecodeError):  # the edits are still worth having, as a lesson with no file
        return lesson, Origin()


def _same_edits(a: Lesson, b: Lesson) -> bool:
    """Looking around changes a lesson too, and is not worth a new draft."""
    return not changes(a, b)


class Recovery(QObject):
    def __init__(self, document: Document, root: Path, stamps: dict[Path, paths.Stamp | None], parent: QObject) -> None:
        super().__init__(parent)
        self.doc, self.root, self._stamps = document, root, stamps
        self.writing: Job[Any] | None = None
        self._folder: Folder | None = None
        self._drafted: Lesson | None = None
        self._timer = QTimer(self, singleShot=True, interval=DELAY)
        self._timer.timeout.connect(self._write)
        document.changed.connect(self._follow)

    def left_behind(self) -> list[Folder]:
        """The drafts of windows that are gone, newest first. They stay locked until they are released."""
        found = []
        for path in self.root.glob("*/"):
            if (folder := Folder(path)).take():
                if stamp := paths.stamp(path / _LESSON):
                    found.append((stamp, folder))
                else:
                    folder.remove()
        return [folder for _, folder in sorted(found, key=lambda pair: pair[0], reverse=True)]

    def adopt(self, folder: Folder) -> None:
        """Carry on with a recovered draft, so that the edits are on disk at every moment."""
        self.forget()
        self._folder, self._drafted = folder, self.doc.whole

    def forget(self) -> None:
        self._timer.stop()
        if self.writing:
            jobs.cancel(self.writing)
        if self._folder:
            self._folder.remove()
        self.writing = self._folder = self._drafted = None

    def _follow(self) -> None:
        if not self.doc.modified:
            self.forget()
        elif not self._timer.isActive() and not (self._drafted and _same_edits(self._drafted, self.doc.whole)):
            self._timer.start()

    def _write(self) -> None:
        if self.writing and self.writing.working:
            self._timer.start()
            return
        self._drafted, path = self.doc.whole, self.doc.path
        chosen = tuple(own_rows.is_among(rows, self.doc.chosen_rows) for rows in own_rows.rows_in(self._drafted))
        origin = Origin(str(path), self._stamps.get(path), chosen) if path else Origin()
        if self._folder is None:
            folder = Folder(self.root / secrets.token_hex(6))
            try:
                folder.path.mkdir(parents=True, mode=0o700)
            except OSError:  # with no folder to write to, the program runs without drafts
                return
            folder.take()
            self._folder = folder
        self.writing = Job(write_draft, (self._folder.path, self._drafted, origin))
        if self.doc.runner:
            self.doc.runner.submit("files", self.writing)
        else:
            jobs.perform_here(self.writing)
