"""From a table to a network: choose the target, review the rules, and watch it train."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QLineEdit, QSpinBox, QTableWidget, QTableWidgetItem

from explorer.errors import ExplorerError, InputError, counted
from explorer.export.spreadsheet import write_held_out
from explorer.gui import theme
from explorer.gui.dialogs.form import Form, widths
from explorer.gui.files import TABLE_FILTER, Files, choose_file
from explorer.gui.widgets import Choice, Tick, button, column, field, label, plain_table, row, tooltip
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.runtime.jobs import Job
from explorer.tables import reading
from explorer.tables.source import TableFile
from explorer.tables.table import Table
from explorer.training import job as training
from explorer.training import ring, treatments
from explorer.training.plan import Plan, propose
from explorer.training.rules import Kind, Rule
from explorer.training.trainer import Settings, Trained
from explorer.workspace.lesson import Lesson

COLUMN, TREATMENT, THRESHOLD, OUTCOME = range(4)
_BINS = [("automatic", None), ("none", 0), *((str(count), count) for count in (2, 3, 4, 6, 8, 12, 16, 32))]
_RESULT_HEIGHT = 140


class TrainDialog(Form):
    """It opens on the built-in table, which has no file."""

    def __init__(self, files: Files) -> None:
        super().__init__(files.window, "Train a network", "Open the network")
        self.files, self.table = files, ring.table()
        self.file: TableFile | None = None
        self.plan: Plan | None = None
        self.job: Job[Any] | None = None
        self.trained: tuple[Trained, EntityTable] | None = None

        self.target = Choice("Target", self.set_target, width=16)
        self.target.setPlaceholderText("Choose the column to predict")
        self.sheet, self.sheet_label = Choice("Sheet", self.set_sheet, width=10), label("Sheet", wrap=False)
        self.no_header = Tick("No header")
        self.no_header.setToolTip("The first row is data, and the columns are x1, x2, …")
        self.no_header.clicked.connect(self.set_no_header)
        self.about, self.notes = label(), label(dim=True)
        self.open_table = button("Open a table…", self.choose_table)
        source = row(self.about, self.sheet_label, self.sheet, self.no_header, self.open_table, grow=self.about)

        self.rules = QTableWidget(0, 4)
        plain_table(self.rules, "The rules", header=True)
        self.rules.setHorizontalHeaderLabels(["column", "rule", "threshold or bins", "what it gives"])
        self.rules.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.rules.horizontalHeader().setSectionResizeMode(OUTCOME, QHeaderView.ResizeMode.Stretch)

        self.bins = Choice("Bins", self.set_bins, _BINS)
        self.bins.setToolTip("Into how many intervals each column of numbers is divided. None is one cut at its mean")
        self.hidden, self.seed = field("Hidden layers", ""), QSpinBox(maximum=10**9)
        self.hidden.setPlaceholderText("automatic")
        self.hidden.setToolTip("Widths such as 13 or 8-4. Left empty, a search finds a shape that compiles")
        self.hidden.textEdited.connect(lambda: self._set_plan(self.plan))
        self.seed.setAccessibleName("Seed")
        self.balanced = Tick("Balance the classes")
        self.balanced.setToolTip("Let every class count the same, however few rows it has")
        self.start, self.outcome = button("Train", self.train_or_cancel, look="primary"), label()
        self.save_rows = button("Save held-out rows…", self.choose_held_out)
        self.buttons.addButton(self.save_rows, self.buttons.ButtonRole.ResetRole)
        predict, bins, hidden, seed = (label(text, wrap=False) for text in ("Predict", "Bins", "Hidden layers", "Seed"))
        goal = row(predict, self.target, self.balanced, None, spacing=10)
        controls = row(bins, self.bins, hidden, self.hidden, seed, self.seed, None, self.start, spacing=10)

        self.loss, self.confusion = _loss_plot(), _ConfusionTable()
        self.curve = self.loss.plot(pen=pg.mkPen(theme.colours.yes, width=2), antialias=True)
        result = row(self.loss, self.confusion, grow=self.loss, spacing=16)
        self.arrange(column(source, self.notes), goal, self.rules, controls, result, self.outcome, grow=self.rules)
        self.resize(860, 620)
        files.doc.progressed.connect(self._follow)
        self.finished.connect(files.abandon_read)
        self._set_table(None, self.table)
        self.target.display(ring.TARGET)
        self._list(propose(self.table, ring.TARGET))

    # The table.

    def choose_table(self) -> None:
        choose_file(self, "Train from a table", TABLE_FILTER, self.read)

    def read(self, path: Path) -> None:
        self.files.with_encoding(path, partial(self._read, reader=reading.read_any_sheet))

    def set_sheet(self, name: str) -> None:
        assert self.file
        self._read(TableFile(self.file.path, sheet=name))

    def set_no_header(self, no_header: bool) -> None:
        assert self.file
        self._read(replace(self.file, header=not no_header, sheet=self.table.sheet or None))

    def _read(self, file: TableFile, reader: Callable[[TableFile], Table] = reading.read_table) -> None:
        def refused(error: ExplorerError) -> None:
            self._show_source()
            self._set_plan(plan)
            self.complain(error)

        plan = self.plan
        self._set_plan(None)
        doing = f"Reading {Path(file).name}"
        self.files.read(Job(reader, (file,)), doing, partial(self._set_table, file), refused)

    def _show_source(self) -> None:
        table, rows = self.table, counted(len(self.table), "row")
        self.about.setText(f"{table.name}, {rows}" if self.file else f"A built-in table of {rows}")
        self.notes.setText(" ".join(table.notes) if self.file else ring.ABOUT)
        self.notes.setVisible(bool(self.notes.text()))
        self.sheet.offer((name, name) for name in table.sheets)
        self.sheet.display(table.sheet)
        self.sheet.setVisible(len(table.sheets) > 1)
        self.sheet_label.setVisible(len(table.sheets) > 1)
        self.no_header.setChecked(not table.has_header)
        self.no_header.setVisible(self.file is not None)

    def _set_table(self, file: TableFile | None, table: Table) -> None:
        target = self.target.value if self.file else None
        self.file, self.table = file, table
        self.target.offer((name, name) for name in dict.fromkeys(table.names))
        self.target.display(target)
        self._show_source()
        self.rules.setRowCount(0)
        self.outcome.clear()
        self._set_plan(None)
        if target in table.names:
            self.set_target(target)

    # The rules.

    def set_target(self, name: str) -> None:
        self._set_plan(None)
        self.files.read(Job(propose, (self.table, name)), "Proposing rules", self._list, self.complain)

    def set_bins(self, n_bins: int | None) -> None:
        if self.plan:
            self._set_plan(self.plan.in_bins(n_bins))

    def _list(self, plan: Plan) -> None:
        self.rules.setRowCount(1 + len(plan.rules))
        for place, rule in enumerate((plan.target, *plan.rules)):
            is_target = rule is plan.target
            options = [(option, option) for option in treatments.offered(rule, is_target)]
            typed = QLineEdit(frame=False)
            typed.setStyleSheet("QLineEdit:disabled { border: none; background: transparent }")
            typed.setAccessibleName(f"The threshold or the bins of {rule.column}")
            typed.editingFinished.connect(partial(self._take_typed, rule.column, typed))
            self.rules.setItem(place, COLUMN, _item(f"{rule.column} (target)" if is_target else rule.column))
            self.rules.setCellWidget(place, TREATMENT, Choice(rule.column, partial(self.treat, rule), options))
            self.rules.setCellWidget(place, THRESHOLD, typed)
        self._set_plan(plan.in_bins(self.bins.value))
        self.rules.verticalHeader().setDefaultSectionSize(self.target.sizeHint().height() + 2)
        self.rules.resizeColumnToContents(TREATMENT)
        self.rules.setColumnWidth(COLUMN, min(self.rules.sizeHintForColumn(COLUMN) + 8, 240))
        self.rules.setColumnWidth(THRESHOLD, self.rules.horizontalHeader().sectionSizeHint(THRESHOLD))

    def _set_plan(self, plan: Plan | None) -> None:
        """What was trained under other rules is dropped."""
        self.files.abandon_read()
        self.plan, self.trained, self.job = plan, None, None
        self.problem.clear()
        self.curve.setData([], [])
        self.confusion.hide()
        self.rules.setEnabled(plan is not None)
        if plan:
            self._show_rule(0, plan.target, plan.describe_target())
            shown = plan.without_search() if self.hidden.text().strip() else plan
            for place, rule in enumerate(shown.rules, start=1):
                self._show_rule(place, rule, rule.summary())
            is_open = any(rule.is_automatic for rule in shown.rules)
            self.outcome.setText("" if is_open else f"These rules give {counted(len(plan.features()), 'feature')}.")
        self._follow()

    def _show_rule(self, place: int, rule: Rule, outcome: str) -> None:
        choice: Any = self.rules.cellWidget(place, TREATMENT)
        typed: Any = self.rules.cellWidget(place, THRESHOLD)
        self.rules.setItem(place, OUTCOME, _item(outcome))
        choice.display(treatments.of_rule(rule))
        typed.setEnabled(rule.included and rule.kind is Kind.NUMBER and not rule.automatic)
        if not typed.isEnabled():
            typed.clear()
        else:
            typed.setText(str(rule.n_bins) if rule.n_bins else rule.threshold_text)

    def _take_typed(self, column: str, typed: QLineEdit) -> None:
        if self.plan and typed.isModified():
            rule = self.plan.rule(column)
            self.treat(rule, "bins" if rule.n_bins else "above a number", typed.text())

    def treat(self, rule: Rule, treatment: str, typed: str | None = None) -> None:
        if not (plan := self.plan):
            return
        try:
            self._set_plan(treatments.applied(plan, self.table, rule.column, treatment, typed, self.bins.value))
        except ExplorerError as error:
            self._set_plan(plan)
            self.complain(error)

    # Training.

    def train_or_cancel(self) -> None:
        cancelling = self.job and self.job.working
        self._set_plan(self.plan)
        if not self.plan or cancelling:
            return
        try:
            self.plan.check()
            settings = Settings(
                widths(self.hidden.text()) or None, self.seed.value(), balanced=self.balanced.isChecked()
            )
        except ExplorerError as error:
            self.complain(error)
            return
        self.job = Job(training.train, (self.table, self.plan, settings))
        self.files.read(self.job, "Training", self._finish, self._fail)

    def _follow(self) -> None:
        job = self.job
        self.start.setEnabled(self.plan is not None)
        self.start.setText("Cancel training" if job and job.working else "Train")
        self.open_table.setEnabled(not (job and job.working))
        self.ok.setEnabled(self.trained is not None)
        self.save_rows.setVisible(bool(self.trained and self.trained[0].held_out))
        if job and job.working:
            losses = job.value or ()
            self.curve.setData(range(1, len(losses) + 1), losses)
            self.outcome.setText(f"{job.doing}…")

    def _fail(self, error: ExplorerError) -> None:
        self._set_plan(self.plan)
        self.complain(error)

    def _finish(self, result: tuple[Trained, EntityTable]) -> None:
        self.trained, trained = result, result[0]
        self.curve.setData(range(1, len(trained.losses) + 1), trained.losses)
        size = "" if trained.sdd_nodes is None else f", whose SDD has {counted(trained.sdd_nodes, 'node')}"
        self.outcome.setText(f"A {trained.shape} network{size}. {trained.summary()} {trained.warning}".strip())
        self.confusion.display(trained)
        for place, rule in enumerate(trained.plan.rules, start=1):
            self.rules.setItem(place, OUTCOME, _item(rule.summary()))
        self._follow()

    def choose_held_out(self) -> None:
        source = Path(self.file or self.table.name)
        suggested = source.with_name(f"{source.stem}-held-out.csv")
        choose_file(self, "Save the held-out rows", "CSV (*.csv)", self.save_held_out, save_as=suggested)

    def save_held_out(self, path: Path) -> None:
        if self.file and path.exists() and Path(self.file).exists() and path.samefile(self.file):
            self.complain(InputError("that is the table itself; give the held-out rows another name"))
        elif self.trained:
            self.files.write(Job(write_held_out, (path, self.table, self.trained[0])), path)

    def apply(self) -> None:
        if not self.trained:
            raise InputError("train the network first")
        trained, entities = self.trained
        lesson = replace(Lesson.of(trained.model, entities.bits[0]), table=entities)
        lesson = lesson.playing(distribution=Distribution("marginals", table=entities))
        QTimer.singleShot(0, self.files, partial(self.files.start, lesson, unsaved=True))  # once this dialog is gone


class _ConfusionTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        plain_table(self, "The confusion matrix", header=True)
        self.setFixedHeight(round(_RESULT_HEIGHT * theme.scale))

    def display(self, trained: Trained) -> None:
        classes = trained.model.classes
        self.setRowCount(len(classes))
        self.setColumnCount(1 + len(classes))
        verb = "says " if len(classes) <= 3 else ""  # many columns have no room for it
        self.setHorizontalHeaderLabels(["true class", *(verb + name for name in classes)])
        for true, counts in enumerate(trained.test.counts):
            self.setItem(true, 0, _item(classes[true]))
            for said, count in enumerate(counts):
                item = _item(f"{count:,}")
                item.setToolTip(tooltip(f"{counted(count, 'row')} of {classes[true]}, predicted as {classes[said]}"))
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                item.setForeground(QColor(theme.colours.text if said == true else theme.colours.dim))
                self.setItem(true, 1 + said, item)
        self.resizeColumnsToContents()
        self.resizeRowsToContents()
        wanted = self.horizontalHeader().length() + self.verticalScrollBar().sizeHint().width()
        self.setFixedWidth(min(wanted, self.window().width() * 3 // 5))
        self.show()


def _loss_plot() -> pg.PlotWidget:
    plot = pg.PlotWidget(background=theme.colours.paper, enableMenu=False, labels={"left": "loss", "bottom": "epoch"})
    plot.setMouseEnabled(False, False)
    plot.setXRange(0, Settings.epochs)
    plot.hideButtons()
    plot.getPlotItem().layout.setContentsMargins(4, 10, 8, 0)
    plot.setFixedHeight(round(_RESULT_HEIGHT * theme.scale))
    for side in ("left", "bottom"):
        plot.getAxis(side).setTextPen(theme.colours.dim)
        plot.getAxis(side).enableAutoSIPrefix(False)
    return plot


def _item(text: str) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setToolTip(tooltip(text))
    item.setFlags(Qt.ItemFlag.ItemIsEnabled)
    return item
