"""One line on what an edit changed, or on how the open model differs from a file's."""

from functools import partial
from pathlib import Path
from typing import Any

from explorer.errors import ExplorerError, InputError
from explorer.formats import models
from explorer.gui.dialogs.importing import ImportDialog
from explorer.gui.document import Document
from explorer.gui.files import MODEL_FILTER, Files, choose_file
from explorer.gui.views.base import View
from explorer.gui.widgets import ShortLabel, row, tool_button, tooltip
from explorer.runtime.jobs import Job
from explorer.workspace import changes
from explorer.workspace.lesson import Lesson
from explorer.workspace.lesson_file import open_lesson


class Changes(View):
    """It hides itself while there is nothing to compare with."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.text = ShortLabel(dim=False)
        self.jump = tool_button("Show one", self._show_one, "Go to an entity that the two label differently")
        self.dismiss = tool_button("✕", document.stop_comparing, "Stop comparing")
        self.setLayout(row(self.text, self.jump, self.dismiss, grow=self.text))
        self._example: list[int] | None = None
        self.hide()

    def choose_file(self, files: Files) -> None:
        choose_file(files.window, "Compare with another model", MODEL_FILTER, lambda path: self.open_file(files, path))

    def open_file(self, files: Files, path: Path, *answers: Any) -> None:
        """`answers` are those to an importer's questions."""

        def compare_with(other: Lesson) -> None:
            try:
                self.doc.compare_with(path.name, other)
            except InputError as error:
                files.complain(error)

        def refused(error: ExplorerError) -> None:
            if isinstance(error, models.AssumptionsNeeded | models.InputsNeeded):
                ImportDialog(files.window, path.name, error, partial(self.open_file, files, path)).open()
            else:
                files.complain(error)

        files.read(Job(open_lesson, (path, *answers)), f"Reading {path.name}", compare_with, refused)

    def _follow(self) -> None:
        self.setVisible(self.doc.results.before is not None)
        super()._follow()

    def refresh(self) -> None:
        if before := self.doc.results.before:
            found = changes.summary(self.doc.results, before)
            self._example = found.example
            self.text.setText(found.text)
            self.text.setToolTip(tooltip(found.text))
            self.jump.setVisible(found.example is not None)

    def _show_one(self) -> None:
        if self._example is not None:
            self.doc.set_features(dict(enumerate(self._example[: self.doc.model.n_features])))
