"""Opening and saving. Files are read and written in a worker, and a failure leaves the open lesson as it is."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox, QWidget

from explorer.errors import Cancelled, ExplorerError, counted
from explorer.formats import models
from explorer.gui.document import Document
from explorer.gui.status import Status
from explorer.gui.widgets import ask, confirm
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.runtime import jobs
from explorer.runtime.jobs import Job
from explorer.tables import reading
from explorer.tables.rows import WORKBOOKS
from explorer.workspace import lesson_file
from explorer.workspace.lesson import Lesson

Button = QMessageBox.StandardButton
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", *WORKBOOKS)
TABLE_FILTER = f"Tables ({' '.join(f'*{suffix}' for suffix in TABLE_SUFFIXES)} *.txt);;All files (*)"
MODEL_FILTER = (
    f"Models and lessons ({' '.join(f'*{suffix}' for suffix in (*models.SUFFIXES, lesson_file.SUFFIX))});;All files (*)"
)
MAX_RECENT = 8


def choose_file(
    parent: QWidget, title: str, filters: str, then: Callable[[Path], object], save_as: Path | None = None
) -> None:
    """With `save_as`, a name without a suffix takes that of the chosen filter."""
    dialog = QFileDialog(parent, title, "", filters)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(QFileDialog.FileMode.AnyFile if save_as else QFileDialog.FileMode.ExistingFile)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(save_as.suffix)
        dialog.selectFile(str(save_as.with_suffix("")))
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(chosen.rpartition("*")[2].rstrip(")")))
    dialog.fileSelected.connect(lambda name: then(Path(name)))
    dialog.open()


def _finish_typing() -> None:
    """A number that was typed counts, even if Enter was not pressed."""
    if isinstance(field := QApplication.focusWidget(), QLineEdit) and field.isModified() and field.hasAcceptableInput():
        field.editingFinished.emit()


class Files(QObject):
    def __init__(self, document: Document, window: QWidget, status: Status, settings: QSettings | None) -> None:
        super().__init__(window)
        self.doc, self.window, self.status, self.settings = document, window, status, settings
        remembered: Any = settings.value("recent", [], list) if settings else []
        self.recent = [str(path) for path in remembered]
        self._writes: list[tuple[Job[Any], Callable[[Any], object]]] = []
        self._read: tuple[Job[Any], Callable[[Any], object], Callable[[ExplorerError], object]] | None = None
        self._discarded = False
        document.changed.connect(self._finish)
        document.table_wanted.connect(self.choose_table)

    # Errands. A new read replaces the one under way, but every write is carried out.

    def _start(self, job: Job[Any], doing: str) -> None:
        job.doing, self.doc.errand = doing, job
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
        self._read = job, then, otherwise or self.complain
        self._start(job, doing)

    def abandon_read(self) -> None:
        if self._read:
            jobs.cancel(self._read[0])
        self._read = None

    def write(self, job: Job[Any], path: Path, then: Callable[[], object] = lambda: None) -> None:
        def written(_: None) -> None:
            self.status.say(f"Wrote {path}")
            then()

        self._writes.append((job, written))
        self._start(job, f"Writing {path.name}")

    def _finish(self) -> None:
        over = [(job, then, self.complain) for job, then in self._writes if not job.working]
        self._writes = [(job, then) for job, then in self._writes if job.working]
        if self._read and not self._read[0].working:
            over, self._read = [*over, self._read], None  # type: ignore[list-item]
        if self.doc.errand and not self.doc.errand.working:
            self.doc.errand = self._writes[0][0] if self._writes else None
        for job, then, otherwise in over:
            if job.error is None:
                then(job.value)
            elif not isinstance(job.error, Cancelled):
                otherwise(job.error)

    def complain(self, error: ExplorerError) -> None:
        ask(self.window, str(error))

    # Unsaved edits.

    def after_saving(self, proceed: Callable[[], object]) -> None:
        """Go on, once any unsaved edits are saved or given up."""

        def answered(choice: Any) -> None:
            if choice == Button.Save:
                self.save(proceed)
            elif choice == Button.Discard:
                proceed()

        _finish_typing()
        if self.doc.modified:
            ask(
                self.window,
                f"{self.doc.model.name} has unsaved changes. Save them as a lesson?",
                Button.Save | Button.Discard | Button.Cancel,
                answered,
            )
        else:
            proceed()

    def may_close(self, close: Callable[[], object]) -> bool:
        """If not yet, `close` is called when the time has come."""

        def discard() -> None:
            self._discarded = True
            close()

        _finish_typing()
        if self._writes:
            job, then = self._writes[-1]
            self._writes[-1] = job, lambda value: (then(value), close())
        elif self.doc.modified and not self._discarded:
            self.after_saving(discard)
        else:
            return True
        return False

    # Opening.

    def choose_model(self) -> None:
        choose_file(self.window, "Open a model or a lesson", MODEL_FILTER, self.open)

    def choose_table(self, kind: Any = "") -> None:
        choose_file(self.window, "Open a table of entities", TABLE_FILTER, lambda path: self.open_table(path, kind))

    def open_any(self, name: str) -> None:
        (self.open_table if Path(name).suffix.lower() in TABLE_SUFFIXES else self.open)(Path(name))

    def open_example(self, name: str) -> None:
        self.start(Lesson.of(models.load(models.example_path(name))))

    def start(self, lesson: Lesson, unsaved: bool = False) -> None:
        self.abandon_read()
        self.after_saving(lambda: self.doc.start(lesson, unsaved=unsaved))

    def open(self, path: Path, assume_sign: bool = False) -> None:
        def opened(lesson: Lesson) -> None:
            self.remember(path)
            if lesson_file.is_lesson(path):
                self.after_saving(lambda: self.doc.open(lesson, path))
            else:
                self.start(lesson)

        def refused(error: ExplorerError) -> None:
            if isinstance(error, models.AssumptionsNeeded):
                confirm(
                    self.window,
                    f"{str(error).replace('--assume-sign', 'The program')}\n\nOpen it?",
                    lambda: self.open(path, True),
                )
            else:
                self.complain(error)

        self.read(Job(lesson_file.open_lesson, (path, assume_sign)), f"Reading {path.name}", opened, refused)

    def open_table(self, path: Path, kind: Any = "") -> None:
        """As the entities, and as the distribution's table if it has one or `kind` asks for one."""
        features = self.doc.model.features

        def opened(found: tuple[EntityTable, tuple[str, ...]]) -> None:
            (table, notes), given = found, self.doc.lesson.distribution
            if self.doc.model.features == features:
                distribution = Distribution(kind or given.kind, table=table) if kind or given.table else given
                self.doc.change(table=table, row=0, entity=tuple(table.bits[0].tolist()), distribution=distribution)
                self.status.say(" ".join([f"Read {counted(len(table), 'row')} from {path.name}.", *notes]))

        self.read(Job(reading.read_entities_with_notes, (path, self.doc.model)), f"Reading {path.name}", opened)

    def remember(self, path: Path) -> None:
        self.recent = list(dict.fromkeys([str(path.resolve()), *self.recent]))[:MAX_RECENT]
        if self.settings:
            self.settings.setValue("recent", self.recent)

    # Saving.

    def suggested(self, suffix: str) -> Path:
        stem = "".join(c if c.isalnum() or c in " -_" else "_" for c in self.doc.model.name[:60]) or "model"
        return (self.doc.path or Path(stem)).with_suffix(suffix)

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        if self.doc.path:
            self.save_to(self.doc.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        def chosen(path: Path) -> None:
            """A name such as "week 1.2" seems to have a suffix already, so the file dialog added none."""
            named = path if path.suffix.lower() == lesson_file.SUFFIX else Path(f"{path}{lesson_file.SUFFIX}")
            if named != path and named.exists():
                confirm(self.window, f"{named.name} exists. Replace it?", lambda: self.save_to(named, then))
            else:
                self.save_to(named, then)

        choose_file(
            self.window,
            "Save the lesson",
            f"Lessons (*{lesson_file.SUFFIX})",
            chosen,
            self.suggested(lesson_file.SUFFIX),
        )

    def save_to(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        _finish_typing()
        lesson, opening = self.doc.lesson, self.doc.openings

        def saved() -> None:
            self.remember(path)
            if self.doc.openings == opening:
                self.doc.mark_saved(lesson, path)
            then()

        self.write(Job(lesson_file.save, (lesson, path)), path, saved)
