"""predict: the labels, and how many of them match the table's own column of classes."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from explorer.commands import options
from explorer.errors import InputError, located

if TYPE_CHECKING:
    import numpy as np

    from explorer.commands.opening import Opened
    from explorer.tables.answers import Agreement


@click.command()
@options.model
@options.entities_without_groups
@click.option("--target", metavar="COLUMN", help="Count the labels that match this column of the table.")
@options.as_json
def predict(class_index: int | str | None, target: str | None, as_json: bool, **given: Any) -> None:
    """Print each entity's label."""
    from explorer.commands import output
    from explorer.commands.opening import Opened

    opened = Opened(given | {"class_index": class_index})
    model, (labels, agreements) = opened.model, _labels(opened, target)
    if class_index is not None:
        labels = (labels == model.check_class(class_index)).view("uint8")
    if as_json:
        matches = {"matches": [vars(agreement) for agreement in agreements]} if agreements else {}
        output.print_json({"labels": labels, **matches})
        return
    if given["every"]:  # a truth table, as no row's number says which entity it is
        header = [*model.feature_names, "label"]
        output.print_numbers(header, ["d"] * len(header), opened.entities(groups=False), labels)
    else:
        output.print_numbers(["label"], ["d"], labels)
    if model.classes and class_index is None:
        print(", ".join(f"{k}: {name}" for k, name in enumerate(model.classes)))
    for agreement in agreements:
        print(agreement)


def _labels(opened: Opened, target: str | None) -> tuple[np.ndarray, list[Agreement]]:
    """`target` names the column to compare with. Without it, any that plainly holds classes is taken."""
    model, path = opened.model, opened.given["table"]
    if path is None or opened.given["entity"] or opened.given["every"]:
        if target is not None and path is None:
            raise InputError("--target names a column of the table in --entities")
        return model.classifier.predict(opened.entities(groups=False)), []

    from explorer.tables import notes, reading
    from explorer.tables.answers import Agreement, classes_in, find_answers

    table = reading.read_for(path, model)
    with located(path):
        if target is None:
            answers = find_answers(table.header_for(model), model)
        else:
            column = table.column(target)
            answers = {column.name: classes_in(column, model)}
            if not table.has_header and len(table.columns) == model.n_features + 1:
                table = replace(table, columns=tuple(other for other in table.columns if other is not column))
        entities = notes.warned(table.entities(model))
    labels = model.classifier.predict(entities.bits)
    return labels, [Agreement.of(name, classes, labels) for name, classes in answers.items()]
