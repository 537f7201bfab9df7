"""Make a network, rename its features, or focus on a few."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from explorer import budget
from explorer.errors import InputError
from explorer.gui.dialogs.form import Form, widths
from explorer.gui.document import Document
from explorer.gui.files import TABLE_FILTER, Files, choose_file
from explorer.gui.widgets import button, label, row
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.runtime.jobs import Job
from explorer.tables.reading import read_feature_names
from explorer.tables.source import TableFile
from explorer.workspace.lesson import Lesson
from explorer.workspace.stages import estimates

MAX_FOCUS = 26


class NewNetworkDialog(Form):
    def __init__(self, files: Files, parent: QWidget) -> None:
        super().__init__(parent, "New network", "Create")
        self.files, self.shape, self.seed = files, QLineEdit("5-3-1"), QSpinBox(maximum=10**9)
        form = QFormLayout()
        form.addRow("&Shape", self.shape)
        form.addRow("S&eed", self.seed)
        self.arrange(
            label(
                "The number of features, then each layer's width. Weights are random signs, which you can then edit."
            ),
            form,
        )

    def apply(self) -> None:
        shape = widths(self.shape.text())
        model = Model.of(Network.random(shape, self.seed.value()), f"Random {'-'.join(map(str, shape))}")
        QTimer.singleShot(0, self.files, partial(self.files.start, Lesson.of(model)))  # once this dialog is gone


class RenameDialog(Form):
    def __init__(self, files: Files, parent: QWidget) -> None:
        super().__init__(parent, "Rename the features", "Rename")
        self.files, self.names = files, QPlainTextEdit(tabChangesFocus=True)
        self.names.setAccessibleName("The features' names")
        self.show_names(list(files.doc.whole.model.feature_names))
        take = button(
            "Take them from a table…",
            lambda: choose_file(self, "Take names from a table", TABLE_FILTER, self.read_names),
        )
        self.arrange(
            label("One name on each line, in the features' order."),
            self.names,
            row(take, None),
            grow=self.names,
        )
        self.resize(0, 480)
        self.finished.connect(files.abandon_read)

    def show_names(self, names: list[str]) -> None:
        self.names.setPlainText("\n".join(" ".join(name.splitlines()) for name in names))

    def read_names(self, path: Path) -> None:
        def read(file: TableFile) -> None:
            job: Job[list[str]] = Job(read_feature_names, (file, self.files.doc.whole.model.n_features))
            self.files.read(job, "Reading names", self.show_names, self.complain)

        self.files.with_encoding(path, read)

    def apply(self) -> None:
        names = [line.strip() for line in self.names.toPlainText().strip().split("\n")]
        self.files.doc.edit(self.files.doc.whole.model.renamed(names))


class FocusDialog(Form):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent, "Focus on a few features", "Focus")
        self.doc, self.features, self.count = document, QListWidget(), label(dim=True)
        self.features.setAccessibleName("The features in focus")
        self.features.setSpacing(2)
        for i, name in enumerate(document.model.feature_names):
            QListWidgetItem(name, self.features).setCheckState(
                Qt.CheckState.Checked if i in document.lesson.game.focus else Qt.CheckState.Unchecked
            )
        self.suggest = button(
            "Suggest", self._suggest, "Estimate every score, and tick the features that sway this entity most"
        )
        self._suggesting = False
        document.changed.connect(self._follow)
        self.finished.connect(self._stop_suggesting)
        self.features.itemChanged.connect(lambda _: self.count.setText(f"{len(self.chosen)} chosen"))
        text = (
            "Tick up to about 20 features. The others are held at the entity's values, and that smaller "
            "game is scored exactly."
        )
        self.arrange(label(text), self.features, row(self.count, self.suggest, grow=self.count), grow=self.features)
        self.resize(0, 520)

    def _suggest(self) -> None:
        self._suggesting = True
        self.doc.resume()

    def _stop_suggesting(self) -> None:
        self._suggesting = False
        self.doc.publish()

    def _follow(self) -> None:
        if not self._suggesting:
            return
        job = self.doc.results.ask(estimates.suggested_focus)
        self._suggesting = job.working
        self.suggest.setEnabled(not job.working)
        self.suggest.setText("Estimating…" if job.working else "Suggest")
        if job.error:
            self.complain(job.error)
        elif job.done:
            for i in range(self.features.count()):
                state = Qt.CheckState.Checked if i in job.result else Qt.CheckState.Unchecked
                self.features.item(i).setCheckState(state)
            self.features.scrollToItem(self.features.item(min(job.result, default=0)))

    @property
    def chosen(self) -> tuple[int, ...]:
        return tuple(
            i for i in range(self.features.count()) if self.features.item(i).checkState() == Qt.CheckState.Checked
        )

    def apply(self) -> None:
        if not self.chosen and not self.doc.lesson.game.focus:
            raise InputError("tick at least one feature")
        budget.at_most(len(self.chosen), MAX_FOCUS, "features in focus")
        self.doc.set_focus(self.chosen)
