"""Training in one call, and the changes to a proposed plan that a user can ask for by name."""

import operator
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.errors import InputError, ModelNote, counted, located
from explorer.model.features import unnamed
from explorer.model.model import Model
from explorer.tables import notes
from explorer.tables.frames import array_column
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
    target: Any,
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

    As in scikit-learn, `target` may instead be a Series, an array or a list with a value for each row, and the table
    may be an array. Rows are matched by position, and a Series must have the DataFrame's index. Rows with no target
    are left out. Numbers are classes if they are up to 10 whole ones, and are otherwise cut at their mean.

    Categories become one-hot groups. With neither `hidden` nor `bins`, a search chooses a shape that compiles at
    once, and the bins of each column of numbers. With `hidden` alone, or with `bins=0`, numbers become "above the
    mean". `balanced` makes every class count the same, and `zeros=False` keeps every weight at -1 or +1.
    `median`, `categories`, `leave_out` and `include` list columns, and `above` maps columns to thresholds.

    The model's `description` gives its held-out accuracy. With `return_report`, the result is the model and a report,
    which has `test_accuracy`, `balanced_accuracy`, `confusion_matrix` and the `held_out` rows.
    """
    for keyword, number in (("seed", seed), ("epochs", epochs), ("bins", 0 if bins is None else bins)):
        if not isinstance(number, int | np.integer):
            raise InputError(f"{keyword} must be a whole number, not {number!r}")
    settings = trainer.Settings(
        _widths(hidden), seed, epochs, test_share, keep_rows, name, balanced=balanced, zeros=zeros
    )
    from threadpoolctl import threadpool_limits

    raw, goal = _table_and_target(table, target)
    # Our matrices are too small to gain from BLAS's threads, which would spin idly.
    with located(table) if isinstance(table, str | os.PathLike) else nullcontext(), threadpool_limits(1, "blas"):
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


def _table_and_target(source: Any, target: Any) -> tuple[Table, str]:
    """The table, and the name of its column to predict."""
    is_name = isinstance(target, str | int | np.integer)
    if isinstance(source, str | os.PathLike):
        table = read_table(source, [str(target)] if is_name else [])
        return (table, str(target)) if is_name else _with_target(table, target)
    table = _in_memory(source)
    if is_name and (table.has_header or isinstance(target, str)):
        return table, str(target)
    if is_name:  # a position, which counts back from the end if it is negative
        return table, f"x{target + 1 + (len(table.columns) if target < 0 else 0)}"
    are_indexed = hasattr(source, "iloc") and hasattr(target, "iloc")
    if are_indexed and len(source) == len(target) and not source.index.equals(target.index):
        raise InputError(
            "the target's index is not the table's. To match the rows by label, give y.loc[X.index]; "
            "to match them by position, give y.to_numpy()"
        )
    return _with_target(table, target)


def _in_memory(source: Any) -> Table:
    table = Table.of_frame(source)
    if table is None:
        if not isinstance(source, np.ndarray) or source.ndim != 2 or not source.size:
            raise InputError(
                "the table is a DataFrame of pandas, polars or pyarrow, a 2-D array with rows, or the path of a file"
            )
        names = [feature.name for feature in unnamed(source.shape[1])]
        table = replace(Table.of(dict(zip(names, source.T, strict=True))), has_header=False)
    if not len(table):
        raise InputError("the table is empty")
    return table


def _with_target(table: Table, target: Any) -> tuple[Table, str]:
    """The table with these values as a last column, unless they are one of its own."""
    if hasattr(target, "to_frame"):  # a Series, which has a name and its library's own missing values
        target = target.to_frame()
    elif isinstance(target, np.ma.MaskedArray):
        target = target.tolist()
    if (given := Table.of_frame(target)) is None:
        values = np.asarray(target, dtype=object if isinstance(target, list | tuple) else None)
        if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
            raise InputError("the target is the name of one of the table's columns, or one value for each row")
        given = Table("target", (array_column("target", values.ravel(), table.columns[0].places),))
    if len(given.columns) != 1:
        raise InputError(f"the target has {counted(len(given.columns), 'column')}, and must have one")
    if len(given) != len(table):
        raise InputError(f"the target has {counted(len(given), 'value')} for {counted(len(table), 'row')}")
    column, header = given.columns[0], Header(table.columns)
    name = column.name if given.has_header and column.name else "target"
    if (own := header.all_named(name)) and own[0].same_cells(column):
        return table, own[0].name
    while header.all_named(name):
        name += " (target)"
    return replace(table, columns=(*table.columns, replace(column, name=name))), name
