"""The `train` command. Its imports are inside the functions, so that `--help` is quick."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from explorer.commands import table_options
from explorer.commands.options import as_json, check_output, limits
from explorer.tables.source import TableFile
from explorer.words import percent

if TYPE_CHECKING:
    from explorer.tables.table import Table
    from explorer.training.trainer import Trained


def _widths(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    words = text.lower().replace("x", ",").replace("×", ",").split(",")
    widths = tuple(click.IntRange(min=1)(word, option, context) for word in words)
    if option.name == "grid" and len(widths) != 2:
        raise click.BadParameter("give rows and columns, such as 8x8")
    return widths


def _thresholds(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    pairs = [text.rpartition("=") for text in texts]
    if not all(column for column, _, _ in pairs):
        raise click.BadParameter("write COLUMN=NUMBER")
    return {column: number for column, _, number in pairs}


def _columns(flag: str, help: str) -> Any:
    return click.option(flag, multiple=True, metavar="COLUMN", help=help)


@click.command()
@click.argument("path", metavar="TABLE", callback=table_options.as_file)
@table_options.layout
@table_options.encoding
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
    metavar="N[,N...]",
    callback=_widths,
    help="Neurons in each hidden layer.  [default: a search, among shapes that compile at once]",
)
@click.option(
    "--bins",
    type=int,
    metavar="N",
    help="Divide each column of numbers into N intervals, as one player. 0 is one cut at the mean.  "
    "[default: the search chooses; with --hidden, 0]",
)
@click.option("--balanced", is_flag=True, help="Let every class count the same, however few rows it has.")
@click.option("--no-zeros", "zeros", flag_value=False, default=True, help="With --hidden, train weights of ±1 only.")
@click.option("--seed", default=0, show_default=True, help="Decides the split and the first weights.")
@click.option("--epochs", type=int, metavar="N", help="How long to train.")
@click.option("--test-share", type=float, metavar="SHARE", help="The share of rows to hold out, if not half.")
@click.option("--held-out", metavar="ROWS.csv", type=click.Path(path_type=Path), help="Also write the held-out rows.")
@_columns("--median", "Cut this column once, at its median.")
@click.option(
    "--above",
    multiple=True,
    metavar="COLUMN=NUMBER",
    callback=_thresholds,
    help="Cut this column at a number, or at a date.",
)
@_columns("--categories", "Treat this column's values as categories.")
@_columns("--leave-out", "Make no features from this column.")
@_columns("--include", "Use a column that would be left out.")
@click.option("--keep-rows", is_flag=True, help="Save the table's distinct rows of bits in the model.")
@click.option("--name", help="The model's name, if not the table's.")
@click.option("--description", help="A line about the model.")
@click.option("--classes", nargs=2, metavar="NAME0 NAME1", help="Class names for a number or yes/no target.")
@click.option("--grid", metavar="ROWSxCOLUMNS", callback=_widths, help="The features are a picture's pixels.")
@limits
@as_json
def train(path: TableFile, target: str, output: Path, held_out: Path | None, as_json: bool, **options: Any) -> None:
    """Binarise a table and train a network on it.

    Categories become one-hot features, and a search chooses the bins of the numbers and the network's shape.
    With --hidden, numbers become "above the mean", as in the paper. Options that take a COLUMN can be repeated.
    """
    from explorer.commands.output import print_json
    from explorer.errors import InputError, located
    from explorer.formats import json_model
    from explorer.runtime import paths
    from explorer.tables.reading import read_table
    from explorer.training import recipe, trainer

    for file, suffix, what in ((output, ".json", "a model is"), (held_out, ".csv", "the held-out rows are")):
        if file:
            check_output(file, path)
            if file.suffix.lower() != suffix:
                raise InputError(f"{file}: {what} saved as {suffix[1:].upper()}, so the name must end in {suffix}")
    changes = {key: options.pop(key) for key in ("bins", "median", "above", "categories", "leave_out", "include")}
    settings = trainer.Settings(**{key: value for key, value in options.items() if value is not None})
    table = read_table(path, expected=[target])
    with located(path):
        trained = trainer.train(table, recipe.plan_for(table, target, **changes), settings)
    if trained.warning:
        click.echo(f"Warning: {trained.warning}", err=True)
    paths.write_text(output, json_model.to_text(trained.model))
    if as_json:
        print_json(_facts(table, trained))
    else:
        _print_report(table, trained, output, settings.balanced)
    if held_out:
        from explorer.export.spreadsheet import write_held_out

        write_held_out(held_out, table, trained)


def _facts(table: "Table", trained: "Trained") -> dict[str, Any]:
    assert trained.model.network
    plan, logistic = trained.plan, trained.logistic
    used = [rule for rule in (*plan.rules, plan.target) if rule.included]
    return {
        "features": trained.model.feature_names,
        "classes": trained.model.classes,
        "shape": trained.model.network.shape,
        "sdd_nodes": trained.sdd_nodes,
        "test_accuracy": trained.test_accuracy,
        "balanced_accuracy": trained.balanced_accuracy,
        "confusion_matrix": trained.test.counts,
        "logistic_accuracy": logistic and logistic.accuracy,
        "logistic_balanced_accuracy": logistic and logistic.balanced_accuracy,
        "majority": trained.test.majority,
        "train_accuracy": trained.train_accuracy,
        "train_rows": trained.n_train,
        "test_rows": trained.n_test,
        "left_out": {rule.column: rule.reason or "as asked" for rule in plan.rules if not rule.included},
        "empty_cells": {rule.column: rule.empty for rule in used if rule.empty},
        "notes": [
            *table.notes,
            *(f"{rule.column}: {rule.describe_merged()}" for rule in used if rule.describe_merged()),
            *filter(None, [trained.warning]),
        ],
    }


def _print_report(table: "Table", trained: "Trained", output: Path, is_balanced: bool) -> None:
    from explorer.commands.output import print_table
    from explorer.errors import counted

    plan, test, classes = trained.plan, trained.test, trained.model.classes
    for note in table.notes:
        print(note)
    rules = [(rule.column, rule.summary()) for rule in plan.rules]
    print_table([*rules, (f"{plan.target.column} (target)", plan.describe_target())])

    print(f"\nTrained a {trained.shape} network on {counted(trained.n_train, 'row')}, and saved it as {output}.")
    rows = counted(trained.n_test, "row") if trained.held_out else "the whole truth table, with no row held out"
    figures = [
        ("Held-out accuracy" if trained.held_out else "Accuracy", f"{percent(test.accuracy)} of {rows}"),
        ("Balanced accuracy", percent(test.balanced_accuracy)),
    ]
    if logistic := trained.logistic:
        balanced = percent(logistic.balanced_accuracy)
        figures.append(("Logistic regression", f"{percent(logistic.accuracy)}, and {balanced} balanced"))
    figures.append(("Majority class", percent(test.majority)))
    figures.append(("SDD", "past the frontier" if trained.sdd_nodes is None else counted(trained.sdd_nodes, "node")))
    print_table(figures)

    print("\nConfusion matrix, with a column for each predicted class:")
    counts = [(name, *(f"{count:,}" for count in row)) for name, row in zip(classes, test.counts, strict=True)]
    print_table([("true class", *classes), *counts], right=range(1, len(classes) + 1))
    if not is_balanced and (k := test.neglected) is not None:
        found = f"{test.counts[k][k]:,} of {counted(sum(test.counts[k]), 'row')} of {classes[k]!r}"
        print(f"\nIt finds {found}. To make a rare class count as much as the others, add --balanced.")

    if trained.sdd_nodes is None:
        print("\nFor exact scores, put a few rows of the table in a file, as the background:")
        print(f"  bnn-explorer explain {shlex.quote(str(output))} --entities ROWS.csv --background FEW_ROWS.csv")
        print("For estimates against a background of any size, add --method sampling.")
