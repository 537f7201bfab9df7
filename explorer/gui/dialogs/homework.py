"""Choose what a set of homework gives and asks, and where it goes."""

import re
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QFormLayout, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from explorer.errors import InputError
from explorer.gui.dialogs.form import Form, widths
from explorer.gui.files import Files
from explorer.gui.homework import write_homework
from explorer.gui.widgets import Choice, button, column, label, row
from explorer.runtime.jobs import Job
from explorer.teaching.homework.plan import MAX_COUNT, PARTS, USUALLY_ASKED, USUALLY_GIVEN, Plan

GIVEN, ASKED, LEFT_OUT = "given", "asked", "left out"


class HomeworkDialog(Form):
    def __init__(self, files: Files) -> None:
        super().__init__(files.window, "Make homework", "Make")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
        self.files = files
        self.title, self.shape = QLineEdit(Plan.title), QLineEdit("-".join(map(str, Plan.shape)))
        self.count = QSpinBox(minimum=1, maximum=MAX_COUNT, value=30)
        self.seed = QLineEdit(placeholderText="Random, or the folder's own")
        self.paper = Choice("Paper", lambda _: None, [("A4", "a4"), ("Letter", "letter")])
        self.folder = QLineEdit(str(Path.home() / "homework"))
        self.folder.setAccessibleName("Folder")
        self.questions = QPlainTextEdit(tabChangesFocus=True, placeholderText="One on each line")
        self.shape.setToolTip("The number of features, then each layer's width")
        self.seed.setToolTip("The same seed gives the same variants, so whoever knows it can print the keys")

        settings = QFormLayout()
        settings.addRow("&Title", self.title)
        settings.addRow("Stu&dents", self.count)
        settings.addRow("&Shape", self.shape)
        settings.addRow("S&eed", self.seed)
        settings.addRow("&Paper", self.paper)
        settings.addRow(
            "Folder", row(self.folder, button("Choose…", lambda: choose_folder(self, self.folder)), grow=self.folder)
        )
        settings.addRow("Your own\n&questions", self.questions)

        self.parts: dict[str, Choice] = {}
        parts = QFormLayout()
        for name, title in PARTS.items():
            roles = (GIVEN, LEFT_OUT) if name == "network" else (GIVEN, ASKED, LEFT_OUT)
            choice = self.parts[name] = Choice(title, lambda _: self.problem.clear(), [(role, role) for role in roles])
            usual = dict.fromkeys(USUALLY_GIVEN, GIVEN) | dict.fromkeys(USUALLY_ASKED, ASKED)
            choice.display(usual.get(name, LEFT_OUT))
            parts.addRow(title, choice)

        intro = label("Each student gets a different small network, a sheet with room to write, and a worked key.")
        body = row(settings, column(parts, None), grow=settings, spacing=20)
        self.arrange(intro, body, grow=body)
        self.resize(720, 0)

    def _those(self, role: str) -> tuple[str, ...]:
        return tuple(name for name, choice in self.parts.items() if choice.value == role)

    def apply(self) -> None:
        if not self.folder.text().strip():
            raise InputError("choose a folder")
        seed = self.seed.text().strip()
        if not re.fullmatch("[0-9]{0,100}", seed):
            raise InputError("write the seed as a whole number, or leave it empty")
        self.problem.clear()
        plan = Plan(
            self.count.value(),
            widths(self.shape.text()),
            int(seed) if seed else None,
            self._those(GIVEN),
            self._those(ASKED),
            tuple(line.strip() for line in self.questions.toPlainText().splitlines() if line.strip()),
            self.title.text(),
            self.paper.value,
        )
        folder = Path(self.folder.text().strip()).expanduser().absolute()
        self.files.write(Job(write_homework, (plan, folder)), folder)


def choose_folder(parent: QWidget, field: QLineEdit) -> None:
    dialog = QFileDialog(parent, "Choose the homework's folder", str(Path(field.text()).parent))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.fileSelected.connect(field.setText)
    dialog.open()


def make_homework(files: Files) -> None:
    """The dialog keeps what was typed, for a second set or a second try."""
    (files.window.findChild(HomeworkDialog) or HomeworkDialog(files)).open()
