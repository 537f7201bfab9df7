"""Opening and saving. Files are read and written in a worker, and a failure leaves the open lesson as it is."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox, QWidget

from explorer.errors import ExplorerError, counted
from explorer.formats import models
from explorer.gui.dialogs.choice import ChoiceDialog
from explorer.gui.dialogs.importing import ImportDialog
from explorer.gui.document import Document
from explorer.gui.recovery import Recovery
from explorer.gui.status import Status
from explorer.gui.transfers import Transfers
from explorer.gui.widgets import ask, confirm
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.runtime import paths
from explorer.runtime.jobs import Job
from explorer.tables import encoding, reading
from explorer.tables.rows import WORKBOOKS
from explorer.tables.source import TableFile
from explorer.workspace import between, lesson_file, own_rows
from explorer.workspace.lesson import Lesson

Button = QMessageBox.StandardButton
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".data", ".arff", *WORKBOOKS)
TABLE_FILTER = f"Tables ({' '.join(f'*{suffix}' for suffix in TABLE_SUFFIXES)} *.txt);;All files (*)"
MODEL_FILTER = (
    f"Models and lessons ({' '.join(f'*{suffix}' for suffix in (*models.SUFFIXES, lesson_file.SUFFIX))});;All files (*)"
)
MAX_RECENT = 8
_ROWS_NEEDED = (
    "The scores depend on rows of your own, from a table or typed. Save them in the lesson? "
    "Whoever gets the file can read them.\n\n"
    "Without them, a background of several rows is saved as each feature's probability, a reference is dropped, "
    "and real inputs are saved as 1 against 0, so the saved lesson has other scores."
)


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


class Files(Transfers):
    def __init__(self, document: Document, window: QWidget, status: Status, settings: QSettings | None) -> None:
        super().__init__(document, window, status)
        self.settings = settings
        remembered: Any = settings.value("recent", [], list) if settings else []
        self.recent = [str(path) for path in remembered]
        self._discarded = False
        self.stamps = {document.path: paths.stamp(document.path)} if document.path else {}
        """Of each lesson's file, when this window last read or wrote it."""
        self.recovery: Recovery | None = None
        if settings:
            self.recovery = Recovery(document, Path(settings.fileName()).with_name("recovery"), self.stamps, self)
        document.table_wanted.connect(self.choose_table)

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
                f"{self.doc.whole.model.name} has unsaved changes. Save them as a lesson?",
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
        if self.delays_closing(close):
            return False
        if self.doc.modified and not self._discarded:
            self.after_saving(discard)
            return False
        if self.recovery:
            self.recovery.forget()
        return True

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
        if self.doc.recording:  # the lesson stays open, and Undo brings an edited model back
            self.doc.start(lesson, unsaved=unsaved)
        else:
            self.after_saving(lambda: self.doc.start(lesson, unsaved=unsaved))

    def start_tour(self, name: str) -> None:
        self.abandon_read()
        self.after_saving(lambda: self.doc.start_tour(lesson_file.open_tour(name)))

    def turn_tour(self, by: int) -> None:
        step = self.doc.current_step
        if step and step.then and self.doc.tour_move(by) == "tour":
            self.start_tour(step.then)
        else:
            self.doc.tour_by(by)

    def open(self, path: Path, assume_sign: bool = False, inputs: Any = None) -> None:
        stamp = paths.stamp(path)

        def opened(lesson: Lesson) -> None:
            self.remember(path)
            if lesson_file.is_lesson(path):
                self.after_saving(lambda: self._take_up(lesson, path, stamp))
            else:
                self.start(lesson)

        def refused(error: ExplorerError) -> None:
            if isinstance(error, models.AssumptionsNeeded | models.InputsNeeded):
                ImportDialog(self.window, path.name, error, lambda *answers: self.open(path, *answers)).open()
            else:
                self.complain(error)

        self.read(Job(lesson_file.open_lesson, (path, assume_sign, inputs)), f"Reading {path.name}", opened, refused)

    def _take_up(self, lesson: Lesson, path: Path, stamp: paths.Stamp | None) -> None:
        if paths.stamp(path) != stamp:  # the edits have just been saved to this very file
            self.open(path)
            return
        self.stamps[path] = stamp
        self.doc.open(lesson, path)
        self.doc.rewind_tour()

    def with_encoding(self, path: Path, then: Callable[[TableFile], object]) -> None:
        """Go on with a table's file, once the user has chosen its encoding if it is not Unicode."""

        def ask(samples: dict[str, str]) -> None:
            if not samples:
                then(TableFile(path))
                return
            why = f"{path.name} does not say which encoding it has. Choose the one in which its text looks right."
            items = [(f"{encoding.OFFERED[name]}:  {sample}", name) for name, sample in samples.items()]
            ChoiceDialog(self.window, "encoding", why, items, lambda name: then(TableFile(path, encoding=name))).open()

        self.read(Job(encoding.samples, (path,)), f"Reading {path.name}", ask)

    def open_table(self, path: Path, kind: Any = "") -> None:
        """As the entities, and as the distribution's table if it has one or `kind` asks for one."""
        self.with_encoding(path, lambda file: self._open_table(file, kind))

    def _open_table(self, file: TableFile, kind: Any) -> None:
        path, features = Path(file), self.doc.whole.model.features

        def opened(table: EntityTable | tuple[str, ...]) -> None:
            given = self.doc.whole.game.distribution
            if isinstance(table, tuple):
                why, items = "Several sheets could hold the model's entities.", zip(table, table, strict=True)
                ChoiceDialog(
                    self.window, "sheet", why, items, lambda name: self._open_table(TableFile(path, sheet=name), kind)
                ).open()
            elif self.doc.whole.model.features == features:
                distribution = Distribution(kind or given.kind, table=table) if kind or given.table else given
                self.doc.become(between.with_table(self.doc.whole.playing(distribution=distribution), table))
                self.status.say(" ".join([f"Read {counted(len(table), 'row')} from {path.name}.", *table.notes]))

        self.read(Job(reading.entities_or_sheets, (file, self.doc.whole.model)), f"Reading {path.name}", opened)

    def remember(self, path: Path) -> None:
        self.recent = list(dict.fromkeys([str(path.resolve()), *self.recent]))[:MAX_RECENT]
        if self.settings:
            self.settings.setValue("recent", self.recent)

    # Saving.

    def suggested(self, suffix: str) -> Path:
        stem = "".join(c if c.isalnum() or c in " -_" else "_" for c in self.doc.whole.model.name[:60]) or "model"
        return (self.doc.path or Path(stem)).with_suffix(suffix)

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        path = self.doc.path
        if path is None:
            self.save_as(then)
        elif self._changed_by_others(path):
            self._ask_to_replace(path, then)
        else:
            self.save_to(path, then)

    def _changed_by_others(self, path: Path) -> bool:
        return not self.is_writing(path) and paths.stamp(path) not in (None, self.stamps.get(path))

    def _ask_to_replace(self, path: Path, then: Callable[[], object]) -> None:
        def answered(choice: Any) -> None:
            if choice == Button.Yes:
                self.save_to(path, then)
            elif choice == Button.No:
                self.save_as(then)

        text = f"{path.name} was changed by another window or program since you opened it. Replace those changes?"
        verbs = {Button.No: "Save under another name…", Button.Yes: "Replace them"}
        ask(self.window, text, Button.Yes | Button.No | Button.Cancel, answered, verbs)

    def save_with_rows(self) -> None:
        self.save_as(with_rows=True)

    def save_as(self, then: Callable[[], object] = lambda: None, with_rows: bool | None = None) -> None:
        def chosen(path: Path) -> None:
            """A name such as "week 1.2" seems to have a suffix already, so the file dialog added none."""
            named = path if path.suffix.lower() == lesson_file.SUFFIX else Path(f"{path}{lesson_file.SUFFIX}")
            if named != path and named.exists():
                confirm(self.window, f"{named.name} exists. Replace it?", lambda: self.save_to(named, then, with_rows))
            else:
                self.save_to(named, then, with_rows)

        choose_file(
            self.window,
            "Save the lesson",
            f"Lessons (*{lesson_file.SUFFIX})",
            chosen,
            self.suggested(lesson_file.SUFFIX),
        )

    def save_to(self, path: Path, then: Callable[[], object] = lambda: None, with_rows: bool | None = None) -> None:
        """`with_rows` is whether the user has chosen to save their own rows, if they have been asked."""
        _finish_typing()
        lesson, opening, own = self.doc.whole, self.doc.openings, self.doc.private_rows

        def answered(choice: Any) -> None:
            if choice in (Button.Yes, Button.No):
                self.save_to(path, then, choice == Button.Yes)

        def saved() -> None:
            self.stamps[path] = paths.stamp(path)
            self.remember(path)
            if self.doc.openings == opening:
                self.doc.chosen_rows += own if with_rows else []
                self.doc.mark_saved(lesson, path)
            if own and not with_rows:
                self.status.say(f"Wrote {path} without your own rows. File ▸ Save with the rows keeps them.")
            then()

        if with_rows is None and own_rows.needs(lesson, own):
            verbs = {Button.No: "Leave them out", Button.Yes: "Save with the rows"}
            ask(self.window, _ROWS_NEEDED, Button.Yes | Button.No | Button.Cancel, answered, verbs)
        else:
            written = lesson if with_rows or not own else own_rows.without(lesson, own)
            self.write(Job(lesson_file.save, (written, path)), path, saved, is_save=True)
