"""From a table to a network: choose the target, review the rules, and watch it train."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
)

from explorer.errors import ExplorerError, InputError, counted
from explorer.gui import theme
from explorer.gui.dialogs.form import Form, widths
from explorer.gui.files import TABLE_FILTER, Files, choose_file
from explorer.gui.widgets import Choice, button, field, label, plain_table, row, tooltip
from explorer.model.entities import EntityTable
from explorer.runtime.jobs import Job
from explorer.tables.reading import read_table
from explorer.tables.table import Table
from explorer.training import job as training
from explorer.training.plan import Plan, propose
from explorer.training.rules import Kind, Rule
from explorer.training.trainer import Settings, Trained
from explorer.workspace.lesson import Lesson

COLUMN, TREATMENT, THRESHOLD, OUTCOME = range(4)


def choose_table_to_train(files: Files) -> None:
    choose_file(files.window, "Train from a table", TABLE_FILTER, partial(train_from, files))


def train_from(files: Files, path: Path) -> None:
    files.read(Job(read_table, (path,)), f"Reading {path.name}", lambda table: TrainDialog(files, table).open())


def _treatment(rule: Rule) -> str:
    if not rule.included:
        return "leave out"
    if rule.kind is Kind.NUMBER:
        return f"above the {rule.cut}" if isinstance(rule.cut, str) else "above a number"
    return "" if rule.doubt else "categories" if rule.kind is Kind.CATEGORIES else "as it is"


class TrainDialog(Form):
    def __init__(self, files: Files, table: Table) -> None:
        super().__init__(files.window, f"Train from {table.name}")
        self.files, self.table = files, table
        self.plan: Plan | None = None
        self.job: Job[Any] | None = None
        self.trained: tuple[Trained, EntityTable] | None = None
        self.target = Choice("Target", self.set_target, [(name, name) for name in table.names], width=16)
        self.target.setPlaceholderText("Choose the column to predict")
        self.target.display(None)
        self.rules = QTableWidget(0, 4)
        plain_table(self.rules, "The rules", header=True)
        self.rules.setHorizontalHeaderLabels(["column", "rule", "threshold", "what it gives"])
        self.rules.horizontalHeader().setSectionResizeMode(OUTCOME, QHeaderView.ResizeMode.Stretch)
        self.hidden, self.seed = field("Hidden layers", "13"), QSpinBox(maximum=10**9)
        self.start, self.outcome = button("Train", self.train_or_cancel), label(" ".join(table.notes))
        self.loss = pg.PlotWidget(
            background=theme.colours.paper, enableMenu=False, labels={"left": "loss", "bottom": "epoch"}
        )
        self.loss.setMouseEnabled(False, False)
        self.loss.setFixedHeight(140)
        for side in ("left", "bottom"):
            self.loss.getAxis(side).setTextPen(theme.colours.dim)
            self.loss.getAxis(side).enableAutoSIPrefix(False)
        self.curve = self.loss.plot(pen=pg.mkPen(theme.colours.yes, width=2), antialias=True)
        self.ok.setText("Open the network")
        words = [label(text, wrap=False) for text in ("Predict", "Hidden layers", "Seed", counted(len(table), "row"))]
        controls = row(words[1], self.hidden, words[2], self.seed, None, self.start)
        self.arrange(
            row(words[0], self.target, words[3], grow=self.target),
            self.rules,
            controls,
            self.loss,
            self.outcome,
            grow=self.rules,
        )
        self.resize(860, 660)
        self._set_plan(None)
        files.doc.progressed.connect(self._follow)
        self.finished.connect(files.abandon_read)

    def set_target(self, name: str) -> None:
        self._set_plan(None)
        self.files.read(Job(propose, (self.table, name)), "Proposing rules", self._list, self.complain)

    def _set_plan(self, plan: Plan | None) -> None:
        """What was trained under other rules is dropped."""
        self.files.abandon_read()
        self.plan, self.trained, self.job = plan, None, None
        self.problem.clear()
        self.rules.setEnabled(plan is not None)
        for place, rule in enumerate((plan.target, *plan.rules) if plan else ()):
            text = plan.describe_target() if plan and not place else rule.summary()
            self.rules.setItem(place, OUTCOME, _item(text))
            choice: Any = self.rules.cellWidget(place, TREATMENT)
            typed: Any = self.rules.cellWidget(place, THRESHOLD)
            choice.display(_treatment(rule))
            typed.setEnabled(rule.included and rule.kind is Kind.NUMBER)
            typed.setText(rule.threshold_text * typed.isEnabled())
        self._follow()

    def _list(self, plan: Plan) -> None:
        self.rules.setRowCount(1 + len(plan.rules))
        for place, rule in enumerate((plan.target, *plan.rules)):
            options = ["as it is"] * (rule.kind is Kind.YES_NO) + [
                "above the mean",
                "above the median",
                "above a number",
            ] * (rule.kind is Kind.NUMBER)
            options += ["categories"] * (rule.kind is not Kind.YES_NO) + ["leave out"] * bool(place)
            typed = QLineEdit(frame=False)
            typed.editingFinished.connect(
                lambda rule=rule, typed=typed: (
                    self.treat(rule, "above a number", typed.text()) if typed.isModified() else None
                )
            )
            self.rules.setItem(place, COLUMN, _item(rule.column + " (target)" * (not place)))
            self.rules.setCellWidget(
                place,
                TREATMENT,
                Choice(rule.column, partial(self.treat, rule), [(option, option) for option in options]),
            )
            self.rules.setCellWidget(place, THRESHOLD, typed)
        self._set_plan(plan)
        self.rules.verticalHeader().setDefaultSectionSize(self.target.sizeHint().height() + 1)
        self.rules.resizeColumnToContents(TREATMENT)
        self.rules.setColumnWidth(COLUMN, min(self.rules.sizeHintForColumn(COLUMN) + 8, 240))

    def treat(self, proposed: Rule, treatment: str, typed: str | None = None) -> None:
        if not (plan := self.plan):
            return
        try:
            self._set_plan(plan.with_rule(_treated(proposed, treatment, typed)))
        except ExplorerError as error:
            self._set_plan(plan)
            self.complain(error)

    def train_or_cancel(self) -> None:
        cancelling = self.job and self.job.working
        self._set_plan(self.plan)
        if self.plan and not cancelling:
            try:
                self.plan.check()
                self.job = Job(
                    training.train,
                    (self.table, self.plan, Settings(widths(self.hidden.text()), self.seed.value())),
                )
            except ExplorerError as error:
                self.complain(error)
            else:
                self.files.read(self.job, "Training", self._finish, self.complain)

    def _follow(self) -> None:
        job = self.job
        self.start.setEnabled(self.plan is not None)
        self.start.setText("Cancel training" if job and job.working else "Train")
        self.ok.setEnabled(self.trained is not None)
        if job and job.working:
            losses = job.value or ()
            self.curve.setData(range(1, len(losses) + 1), losses)
            self.outcome.setText(f"{job.doing}…")
        elif self.plan and not self.trained:
            self.outcome.setText(f"These rules give {counted(len(self.plan.features()), 'feature')}.")

    def _finish(self, result: tuple[Trained, EntityTable]) -> None:
        self.trained, trained = result, result[0]
        self.curve.setData(range(1, len(trained.losses) + 1), trained.losses)
        self.outcome.setText(
            f"Held-out accuracy {trained.test_accuracy:.1%} on {counted(trained.n_test, 'row')}. "
            f"Always answering the majority class gives {trained.majority:.1%}."
        )
        self._follow()

    def apply(self) -> None:
        if not self.trained:
            raise InputError("train the network first")
        trained, entities = self.trained
        lesson = replace(Lesson.of(trained.model, entities.bits[0]), table=entities)
        QTimer.singleShot(0, self.files, partial(self.files.start, lesson, unsaved=True))  # once this dialog is gone


def _treated(rule: Rule, treatment: str, typed: str | None) -> Rule:
    match treatment:
        case "leave out":
            return rule.left_out()
        case "categories":
            return rule.as_categories()
        case "above the mean" | "above the median":
            return rule.above("mean" if treatment.endswith("mean") else "median")
        case "above a number":
            try:
                threshold = float((typed or rule.threshold_text).replace("−", "-"))
            except ValueError:
                raise InputError(f"{typed!r} is not a number; write it like 1234.5") from None
            return rule.above(threshold)
    return rule.put_back()


def _item(text: str) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setToolTip(tooltip(text))
    item.setFlags(Qt.ItemFlag.ItemIsEnabled)
    return item
