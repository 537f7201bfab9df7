"""A table's column of true classes, or of another tool's predictions, to check a model against."""

from dataclasses import dataclass

import numpy as np

from explorer.model.features import Target
from explorer.model.model import Model
from explorer.tables import categories, cells
from explorer.tables.binarise import wanted_names
from explorer.tables.columns import Column
from explorer.tables.header import Header
from explorer.words import percent

USUAL_NAMES = ("target", "class", "label", "true", "truth", "y", "y_true", "prediction", "predicted", "y_pred")


@dataclass(frozen=True)
class Agreement:
    column: str
    matched: int
    rows: int
    """Those whose cell names a class."""

    @classmethod
    def of(cls, column: str, answers: np.ndarray, predicted: np.ndarray) -> "Agreement":
        return cls(column, int((answers == predicted).sum()), int((answers >= 0).sum()))

    def __str__(self) -> str:
        if not self.rows:
            return f"No cell of the column {self.column!r} names one of the model's classes."
        share = percent(self.matched / self.rows)
        return f"The model matches the column {self.column!r} in {self.matched:,} of {self.rows:,} rows ({share})."


def find_answers(header: Header, model: Model) -> dict[str, np.ndarray]:
    """The classes in the model's target column, and then in each spare column that is named as such columns are."""
    found = {}
    if model.target and (column := header.find(model.target.column)):
        found[column.name] = classes_in(column, model)
    if header.all_named("base value"):  # our own export, whose label is about one class
        return found
    used = set(map(cells.name_key, wanted_names(model.features, model.target)))
    for name in USUAL_NAMES:
        columns = header.all_named(name)
        if len(columns) == 1 and cells.name_key(name) not in used:
            classes = classes_in(columns[0], model)
            if (classes >= 0).any() and (columns[0].mapped(cells.is_empty) == 1)[classes < 0].all():
                found[columns[0].name] = classes
    return found


def classes_in(column: Column, model: Model) -> np.ndarray:
    """Each row's class, or -1 where its cell is empty or names no class."""
    target, names = model.target or Target(""), model.classes
    is_amount = target.above is not None and cells.name_key(column.name) == cells.name_key(target.column)
    if is_amount and (column.is_numeric or column.doubt):
        values = column.numbers()
        return np.where(np.isnan(values), -1, values > target.above).astype(np.int64)
    if model.n_classes == 2 and [cells.bit(name) for name in names] == [0, 1]:
        return column.mapped(cells.bit)
    named = np.maximum(categories.matched(column, names), -1)
    if (named >= 0).any() or is_amount or any(map(cells.resembles_number, names)):
        return named
    if model.n_classes == 2:
        return column.mapped(cells.bit)
    indices = {str(k): k for k in range(model.n_classes)}
    return column.mapped(lambda word: indices.get(categories.plain(word)))
