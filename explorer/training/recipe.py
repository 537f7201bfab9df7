"""Training in one call, and the changes to a proposed plan that a user can ask for by name."""

import operator
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from explorer.errors import InputError, ModelNote, located
from explorer.model.model import Model
from explorer.tables import notes
from explorer.tables.header import Header
from explorer.tables.reading import read_table
from explorer.tables.table import Table
from explorer.training import trainer
from explorer.training.plan import Plan, propose, revised
from explorer.training.rules import Rule


def plan_for(
    table: Table,
    target: str,
    *,
    bins: int | None = None,
    median: Sequence[str] = (),
    above: Mapping[str, float | str] | None = None,
    categories: Sequence[str] = (),
    leave_out: Sequence[str] = (),
    include: Sequence[str] = (),
) -> Plan:
    plan, header = propose(table, target), Header(table.columns)

    def change(names: Sequence[str], how: Callable[[Rule], Rule]) -> None:
        nonlocal plan
        for name in [names] if isinstance(names, str) else map(str, names):
            if not (columns := header.all_named(name)):
                raise header.absence(name)
            plan = plan.with_rule(how(plan.rule(columns[0].name)))

    def cut_at(threshold: float | str) -> Callable[[Rule], Rule]:
        return lambda rule: rule.above(rule.read(str(threshold)))

    change(categories, Rule.as_categories)
    change(include, Rule.put_back)
    change(leave_out, Rule.left_out)
    plan = revised(plan, table)
    change(median, lambda rule: rule.above("median"))
    for name, threshold in (above or {}).items():
        change([name], cut_at(threshold))
    change(leave_out, Rule.left_out)
    plan = revised(plan, table)
    return plan.in_bins(bins)


def train(
    table: Any,
    target: str | int,
    *,
    hidden: int | Sequence[int] | None = None,
    bins: int | None = None,
    balanced: bool = False,
    zeros: bool = True,
    seed: int = 0,
    epochs: int = trainer.Settings.epochs,
    test_share: float | None = None,
    median: Sequence[str] = (),
    above: Mapping[str, float | str] | None = None,
    categories: Sequence[str] = (),
    leave_out: Sequence[str] = (),
    include: Sequence[str] = (),
    keep_rows: bool = False,
    name: str = "",
    return_report: bool = False,
) -> Model | tuple[Model, trainer.Trained]:
    """Train a network to predict the column `target` of a DataFrame, or of the table at a path.

    Categories become one-hot groups. With neither `hidden` nor `bins`, a search chooses a shape that compiles at
    once, and the bins of each column of numbers. With `hidden` alone, or with `bins=0`, numbers become "above the
    mean". `balanced` makes every class count the same, and `zeros=False` keeps every weight at -1 or +1.
    `median`, `categories`, `leave_out` and `include` list columns, and `above` maps columns to thresholds.

    The model's `description` gives its held-out accuracy. With `return_report`, the result is the model and a report,
    which has `test_accuracy`, `balanced_accuracy`, `confusion_matrix` and the `held_out` rows.
    """
    settings = trainer.Settings(
        _widths(hidden), seed, epochs, test_share, keep_rows, name, balanced=balanced, zeros=zeros
    )
    is_path = isinstance(table, str | os.PathLike)
    raw, goal = (read_table(table, [str(target)]), str(target)) if is_path else _from_frame(table, target)
    with located(table) if is_path else nullcontext():
        plan = plan_for(
            raw,
            goal,
            bins=bins,
            median=median,
            above=above,
            categories=categories,
            leave_out=leave_out,
            include=include,
        )
        trained = trainer.train(raw, plan, settings)
    unasked = [rule for rule in plan.rules if not rule.included and rule.reason and rule.column not in leave_out]
    merged = [rule for rule in (*plan.rules, plan.target) if rule.describe_merged()]
    notes.warn(raw.name, raw.notes)
    notes.warn(raw.name, (f"The column {rule.column!r} is {rule.describe()}." for rule in unasked))
    notes.warn(raw.name, (f"In the column {rule.column!r}, these are {rule.describe_merged()}." for rule in merged))
    if trained.warning:
        warnings.warn(trained.warning, ModelNote, stacklevel=2)
    model = replace(trained.model, description=trained.summary())
    return (model, replace(trained, model=model)) if return_report else model


def _widths(hidden: Any) -> tuple[int, ...] | None:
    if hidden is None:
        return None
    try:
        return tuple(map(operator.index, hidden if hasattr(hidden, "__len__") else [hidden]))
    except TypeError:
        raise InputError("hidden is a number of neurons, or a list with one for each layer") from None


def _from_frame(frame: Any, target: str | int) -> tuple[Table, str]:
    table = Table.of_frame(frame)
    if table is None:
        raise InputError("the table is a DataFrame of pandas, polars or pyarrow, or the path of a file")
    if not isinstance(target, str) and not hasattr(target, "__index__"):
        raise InputError("the target is the name of one of the table's columns")
    if not len(table):
        raise InputError("the table is empty")
    return table, str(target) if table.has_header or isinstance(target, str) else f"x{target + 1}"
