"""Choose a folder of homework and the answer files that came back, and see their marks."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QFileDialog, QFormLayout, QLineEdit

from explorer.errors import InputError, counted
from explorer.export.marks import VERDICTS, feedback_folder, free_name, mark_files, summary
from explorer.gui.dialogs.form import Form
from explorer.gui.dialogs.homework import choose_folder
from explorer.gui.files import Files
from explorer.gui.prose import Prose
from explorer.gui.widgets import button, label, row
from explorer.runtime.jobs import Job
from explorer.teaching.blocks import Paragraph, paragraph, table
from explorer.teaching.homework.marking import Mark
from explorer.teaching.spans import dim, truth

_WAITING = paragraph(dim("The marks will be listed here, and written to a table in the folder."))


class MarkingDialog(Form):
    def __init__(self, files: Files) -> None:
        super().__init__(files.window, "Mark homework", "Mark")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
        self.files = files
        self.answers: list[Path] = []
        self.folder = QLineEdit(str(Path.home() / "homework"))
        self.folder.setAccessibleName("Folder")
        self.chosen, self.marks = label("None yet", dim=True), Prose("The marks", grows=False)
        self.buttons.button(QDialogButtonBox.StandardButton.Cancel).setText("Close")

        settings = QFormLayout()
        browse = button("Choose…", lambda: choose_folder(self, self.folder))
        settings.addRow("Folder", row(self.folder, browse, grow=self.folder))
        settings.addRow(
            "Answer files", row(self.chosen, button("Choose files…", self._choose_answers), grow=self.chosen)
        )
        intro = label("Choose the folder that Make homework wrote, and the files that the students sent back.")
        self.arrange(intro, settings, self.marks, grow=self.marks)
        self.marks.display([_WAITING])
        self.resize(1080, 520)

    def _choose_answers(self) -> None:
        dialog = QFileDialog(self, "Choose the answer files")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        dialog.filesSelected.connect(self.take)
        dialog.open()

    def take(self, names: list[str]) -> None:
        self.answers = list(map(Path, names))
        self.chosen.setText(counted(len(names), "file"))

    def accept(self) -> None:
        """It stays open, to show the marks."""
        if not self.answers:
            self.complain(InputError("choose the answer files"))
            return
        self.problem.clear()
        self.marks.display([_WAITING])
        folder = Path(self.folder.text().strip()).expanduser().absolute()
        path = free_name(folder)
        job: Job[tuple[list[str], list[Mark]]] = Job(mark_files, (folder, self.answers, path))
        self.files.write(job, path, lambda: self._show(path, *job.value or ((), [])))

    def _show(self, path: Path, parts: Sequence[str], marks: list[Mark]) -> None:
        header, *texts = summary(parts, marks)
        rows = [
            [*row[:3], *(truth(mark.parts[part], VERDICTS[mark.parts[part]]) for part in parts), row[-1]]
            for row, mark in zip(texts, marks, strict=True)
        ]
        where = Paragraph(f"The table is {path}, and each student's feedback is in {feedback_folder(path).name}.")
        self.marks.display([where, table(header, rows, "llr" + "l" * len(parts) + "p")])


def mark_homework(files: Files) -> None:
    (files.window.findChild(MarkingDialog) or MarkingDialog(files)).open()
