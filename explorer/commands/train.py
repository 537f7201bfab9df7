"""The `train` command. Its imports are inside the functions, so that `--help` is quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from explorer.commands.options import check_output

if TYPE_CHECKING:
    from explorer.tables.table import Table
    from explorer.training.plan import Plan
    from explorer.training.trainer import Trained


def _widths(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    words = text.lower().replace("x", ",").replace("×", ",").split(",")
    widths = tuple(click.IntRange(min=1)(word, option, context) for word in words)
    if option.name == "grid" and len(widths) != 2:
        raise click.BadParameter("give rows and columns, such as 8x8")
    return widths


def _thresholds(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, float]:
    pairs = [text.rpartition("=") for text in texts]
    if not all(column for column, _, _ in pairs):
        raise click.BadParameter("write COLUMN=NUMBER")
    return {column: click.FLOAT(number, option, context) for column, _, number in pairs}


def _columns(flag: str, help: str) -> Any:
    return click.option(flag, multiple=True, metavar="COLUMN", help=help)


@click.command()
@click.argument("path", metavar="TABLE", type=click.Path(path_type=Path))
@click.option("--target", required=True, metavar="COLUMN", help="The column to predict.")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="MODEL.json",
    type=click.Path(path_type=Path),
    help="The file to write.",
)
@click.option(
    "--hidden",
    default="13",
    metavar="N[,N...]",
    callback=_widths,
    show_default=True,
    help="Neurons in each hidden layer.",
)
@click.option("--seed", default=0, show_default=True, help="Decides the split and the first weights.")
@click.option("--epochs", type=int, metavar="N", help="How long to train.")
@click.option("--test-share", type=float, metavar="SHARE", help="The share of rows to hold out, if not half.")
@_columns("--median", "Cut this column at its median instead of its mean.")
@click.option(
    "--above",
    multiple=True,
    metavar="COLUMN=NUMBER",
    callback=_thresholds,
    help="Cut this column at a number.",
)
@_columns("--categories", "Treat this column's values as categories.")
@_columns("--leave-out", "Make no features from this column.")
@_columns("--include", "Use a column that would be left out.")
@click.option("--keep-rows", is_flag=True, help="Save the table's distinct rows of bits in the model.")
@click.option("--name", help="The model's name, if not the table's.")
@click.option("--description", help="A line about the model.")
@click.option("--classes", nargs=2, metavar="NAME0 NAME1", help="Class names for a number or yes/no target.")
@click.option("--grid", metavar="ROWSxCOLUMNS", callback=_widths, help="The features are a picture's pixels.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def train(path: Path, target: str, output: Path, as_json: bool, **options: Any) -> None:
    """Binarise a table and train a network on it.

    Categories become one-hot features, and numbers become "above the mean". Options that take a COLUMN
    can be repeated.
    """
    import json

    from explorer.errors import InputError, located
    from explorer.formats import json_model
    from explorer.runtime import paths
    from explorer.tables.reading import read_table
    from explorer.training import trainer
    from explorer.training.plan import propose

    check_output(output, path)
    if output.suffix.lower() != ".json":
        raise InputError(f"{output}: a model is saved as JSON, so its name must end in .json")
    changes = {key: options.pop(key) for key in ("median", "above", "categories", "leave_out", "include")}
    settings = trainer.Settings(**{key: value for key, value in options.items() if value is not None})
    table = read_table(path, expected=[target])
    with located(path):
        plan = _changed(propose(table, target), table, **changes)
        trained = trainer.train(table, plan, settings)
    paths.write_text(output, json_model.to_text(trained.model))
    click.echo(json.dumps(_facts(table, plan, trained)) if as_json else _report(table, plan, trained, output))


def _changed(
    plan: "Plan",
    table: "Table",
    median: tuple[str, ...],
    above: dict[str, float],
    categories: tuple[str, ...],
    leave_out: tuple[str, ...],
    include: tuple[str, ...],
) -> "Plan":
    from functools import partial

    from explorer.tables.header import Header
    from explorer.training.plan import revised
    from explorer.training.rules import Rule

    changes: list[tuple[str, Any]] = [(name, Rule.as_categories) for name in categories]
    changes += [(name, partial(Rule.above, cut="median")) for name in median]
    changes += [(name, partial(Rule.above, cut=number)) for name, number in above.items()]
    changes += [(name, Rule.put_back) for name in include] + [(name, Rule.left_out) for name in leave_out]
    for name, change in changes:
        column = next(iter(Header(table.columns).all_named(name)), None) or table.column(name)
        plan = plan.with_rule(change(plan.rule(column.name)))
    return revised(plan, table)


def _facts(table: "Table", plan: "Plan", trained: "Trained") -> dict[str, Any]:
    return {
        "features": trained.model.feature_names,
        "classes": trained.model.classes,
        "test_accuracy": trained.test_accuracy,
        "majority": trained.majority,
        "train_accuracy": trained.train_accuracy,
        "train_rows": trained.n_train,
        "test_rows": trained.n_test,
        "left_out": {rule.column: rule.reason or "as asked" for rule in plan.rules if not rule.included},
        "empty_cells": {r.column: r.empty for r in (*plan.rules, plan.target) if r.empty and r.included},
        "notes": table.notes,
    }


def _report(table: "Table", plan: "Plan", trained: "Trained", output: Path) -> str:
    from explorer.errors import counted

    rows = [(r.column, r.summary()) for r in plan.rules]
    rows.append((f"{plan.target.column} (target)", plan.describe_target()))
    width = max(len(name) for name, _ in rows)
    assert trained.model.network
    shape = "-".join(map(str, trained.model.network.shape))
    return "\n".join([
        *table.notes,
        *(f"{name:<{width}}  {text}" for name, text in rows),
        "",
        f"Trained a {shape} network on {counted(trained.n_train, 'row')}, and saved it as {output}.",
        f"Held-out accuracy  {trained.test_accuracy:.1%} of {counted(trained.n_test, 'row')}",
        f"Majority class     {trained.majority:.1%}",
    ])  # fmt: skip
