"""From a table to a network: choose the target, review the rules, and watch it train."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHeaderView, QLineEdit, QSpinBox, QTableWidget, QTableWidgetItem

from explorer.errors import ExplorerError, InputError, counted
from explorer.export.spreadsheet import write_held_out
from explorer.gui import theme
from explorer.gui.dialogs.form import Form, widths
from explorer.gui.files import TABLE_FILTER, Files, choose_file
from explorer.gui.widgets import Choice, Tick, button, field, label, plain_table, row, tooltip
from explorer.model.entities import EntityTable
from explorer.runtime.jobs import Job
from explorer.tables import reading
from explorer.tables.source import TableFile
from explorer.tables.table import Table
from explorer.training import job as training
from explorer.training import treatments
from explorer.training.bins import MAX_BINS
from explorer.training.plan import Plan, propose
from explorer.training.rules import Kind, Rule
from explorer.training.trainer import Settings, Trained
from explorer.workspace.lesson import Lesson

COLUMN, TREATMENT, THRESHOLD, OUTCOME = range(4)


def choose_table_to_train(files: Files) -> None:
    choose_file(files.window, "Train from a table", TABLE_FILTER, partial(train_from, files))


def train_from(files: Files, path: Path) -> None:
    def read(file: TableFile) -> None:
        job: Job[Table] = Job(reading.read_any_sheet, (file,))
        files.read(job, f"Reading {path.name}", lambda table: TrainDialog(files, file, table).open())

    files.with_encoding(path, read)


class TrainDialog(Form):
    def __init__(self, files: Files, file: TableFile, table: Table) -> None:
        super().__init__(files.window, f"Train from {table.name}", "Open the network")
        self.files, self.file, self.table = files, file, table
        self.plan: Plan | None = None
        self.job: Job[Any] | None = None
        self.trained: tuple[Trained, EntityTable] | None = None

        self.target = Choice("Target", self.set_target, width=16)
        self.target.setPlaceholderText("Choose the column to predict")
        self.sheet = Choice("Sheet", self.set_sheet, [(name, name) for name in table.sheets], width=10)
        self.no_header = Tick("No header")
        self.no_header.setToolTip("The first row is data, and the columns are x1, x2, …")
        self.no_header.clicked.connect(self.set_no_header)
        self.n_rows, self.notes = label(wrap=False), label(dim=True)
        sheet = [label("Sheet", wrap=False), self.sheet] if len(table.sheets) > 1 else []
        source = row(label("Predict", wrap=False), self.target, *sheet, self.no_header, self.n_rows, grow=self.target)

        self.rules = QTableWidget(0, 4)
        plain_table(self.rules, "The rules", header=True)
        self.rules.setHorizontalHeaderLabels(["column", "rule", "threshold or bins", "what it gives"])
        self.rules.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.rules.horizontalHeader().setSectionResizeMode(OUTCOME, QHeaderView.ResizeMode.Stretch)

        self.bins = QSpinBox(minimum=1, maximum=MAX_BINS)
        self.bins.setSpecialValueText("none")
        self.bins.setKeyboardTracking(False)
        self.bins.setAccessibleName("Bins")
        self.bins.setToolTip("Divide each column of numbers into intervals, in place of one cut at its mean")
        self.bins.valueChanged.connect(self.set_bins)
        self.hidden, self.seed = field("Hidden layers", ""), QSpinBox(maximum=10**9)
        self.hidden.setPlaceholderText("automatic")
        self.hidden.setToolTip("Widths such as 13 or 8-4. Left empty, the most accurate shape that compiles at once")
        self.seed.setAccessibleName("Seed")
        self.start, self.outcome = button("Train", self.train_or_cancel), label()
        self.save_rows = button("Save held-out rows…", self.choose_held_out)
        bins, hidden, seed = (label(text, wrap=False) for text in ("Bins", "Hidden layers", "Seed"))
        controls = row(bins, self.bins, hidden, self.hidden, seed, self.seed, None, self.start)

        self.loss = _loss_plot()
        self.curve = self.loss.plot(pen=pg.mkPen(theme.colours.yes, width=2), antialias=True)
        result = row(self.outcome, self.save_rows, grow=self.outcome)
        self.arrange(source, self.notes, self.rules, controls, self.loss, result, grow=self.rules)
        self.resize(860, 640)
        self._set_table(file, table)
        files.doc.progressed.connect(self._follow)
        self.finished.connect(files.abandon_read)

    # The table.

    def set_sheet(self, name: str) -> None:
        self._read_again(TableFile(self.file.path, sheet=name))

    def set_no_header(self, no_header: bool) -> None:
        self._read_again(replace(self.file, header=not no_header, sheet=self.table.sheet or None))

    def _read_again(self, file: TableFile) -> None:
        def refused(error: ExplorerError) -> None:
            self._set_table(self.file, self.table)
            self.complain(error)

        self._set_plan(None)
        doing = f"Reading {self.table.name}"
        self.files.read(Job(reading.read_table, (file,)), doing, partial(self._set_table, file), refused)

    def _set_table(self, file: TableFile, table: Table) -> None:
        target = self.target.value
        self.file, self.table = file, table
        self.target.offer((name, name) for name in dict.fromkeys(table.names))
        self.target.display(target)
        self.sheet.display(table.sheet)
        self.no_header.setChecked(not table.has_header)
        self.n_rows.setText(counted(len(table), "row"))
        self.notes.setText(" ".join(table.notes))
        self.notes.setVisible(bool(table.notes))
        self.rules.setRowCount(0)
        self.outcome.clear()
        self._set_plan(None)
        if target in table.names:
            self.set_target(target)

    # The rules.

    def set_target(self, name: str) -> None:
        self._set_plan(None)
        self.files.read(Job(propose, (self.table, name)), "Proposing rules", self._list, self.complain)

    def set_bins(self, n_bins: int) -> None:
        if self.plan:
            self._set_plan(treatments.rebinned(self.plan, n_bins))

    def _list(self, plan: Plan) -> None:
        self.rules.setRowCount(1 + len(plan.rules))
        for place, rule in enumerate((plan.target, *plan.rules)):
            is_target = rule is plan.target
            options = [(option, option) for option in treatments.offered(rule, is_target)]
            typed = QLineEdit(frame=False)
            typed.setAccessibleName(f"The threshold or the bins of {rule.column}")
            typed.editingFinished.connect(partial(self._take_typed, rule.column, typed))
            self.rules.setItem(place, COLUMN, _item(f"{rule.column} (target)" if is_target else rule.column))
            self.rules.setCellWidget(place, TREATMENT, Choice(rule.column, partial(self.treat, rule), options))
            self.rules.setCellWidget(place, THRESHOLD, typed)
        self._set_plan(plan.in_bins(self.bins.value()) if self.bins.value() > 1 else plan)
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
        self.rules.setEnabled(plan is not None)
        if plan:
            self._show_rule(0, plan.target, plan.describe_target())
            for place, rule in enumerate(plan.rules, start=1):
                self._show_rule(place, rule, rule.summary())
            self.outcome.setText(f"These rules give {counted(len(plan.features()), 'feature')}.")
        self._follow()

    def _show_rule(self, place: int, rule: Rule, outcome: str) -> None:
        choice: Any = self.rules.cellWidget(place, TREATMENT)
        typed: Any = self.rules.cellWidget(place, THRESHOLD)
        self.rules.setItem(place, OUTCOME, _item(outcome))
        choice.display(treatments.of_rule(rule))
        typed.setEnabled(rule.included and rule.kind is Kind.NUMBER)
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
            self._set_plan(treatments.applied(plan, self.table, rule.column, treatment, typed, self.bins.value()))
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
            settings = Settings(widths(self.hidden.text()) or None, self.seed.value())
        except ExplorerError as error:
            self.complain(error)
            return
        self.job = Job(training.train, (self.table, self.plan, settings))
        self.files.read(self.job, "Training", self._finish, self._fail)

    def _follow(self) -> None:
        job = self.job
        self.start.setEnabled(self.plan is not None)
        self.start.setText("Cancel training" if job and job.working else "Train")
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
        self.outcome.setText(f"A {trained.shape} network{size}. {trained.summary()}")
        self.problem.setText(trained.warning)
        self._follow()

    def choose_held_out(self) -> None:
        suggested = Path(self.file).with_name(f"{Path(self.file).stem}-held-out.csv")
        choose_file(self, "Save the held-out rows", "CSV (*.csv)", self.save_held_out, save_as=suggested)

    def save_held_out(self, path: Path) -> None:
        if path.exists() and Path(self.file).exists() and path.samefile(self.file):
            self.complain(InputError("that is the table itself; give the held-out rows another name"))
        elif self.trained:
            self.files.write(Job(write_held_out, (path, self.table, self.trained[0])), path)

    def apply(self) -> None:
        if not self.trained:
            raise InputError("train the network first")
        trained, entities = self.trained
        lesson = replace(Lesson.of(trained.model, entities.bits[0]), table=entities)
        QTimer.singleShot(0, self.files, partial(self.files.start, lesson, unsaved=True))  # once this dialog is gone


def _loss_plot() -> pg.PlotWidget:
    plot = pg.PlotWidget(background=theme.colours.paper, enableMenu=False, labels={"left": "loss", "bottom": "epoch"})
    plot.setMouseEnabled(False, False)
    plot.setFixedHeight(140)
    for side in ("left", "bottom"):
        plot.getAxis(side).setTextPen(theme.colours.dim)
        plot.getAxis(side).enableAutoSIPrefix(False)
    return plot


def _item(text: str) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setToolTip(tooltip(text))
    item.setFlags(Qt.ItemFlag.ItemIsEnabled)
    return item
