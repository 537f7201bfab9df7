"""What `predict` computes: the labels, and how many of them match the table's own column of classes."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.commands import options
from explorer.errors import InputError, located
from explorer.model.model import Model

if TYPE_CHECKING:
    from explorer.tables.answers import Agreement


def predict(model: Model, target: str | None, **given: Any) -> tuple[np.ndarray, list["Agreement"]]:
    """`target` names the column to compare with. Without it, any that plainly holds classes is taken."""
    path = given["table"]
    if path is None or given["entity"] or given["every"]:
        if target is not None and path is None:
            raise InputError("--target names a column of the table in --entities")
        return model.classifier.predict(options.read_entities(model, **given)), []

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
        entities = notes.heard(table.entities(model))
    labels = model.classifier.predict(entities.bits)
    return labels, [Agreement.of(name, classes, labels) for name, classes in answers.items()]
