"""The backgrounds that users of the `shap` package have at hand, and weights for a table's rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from explorer.errors import InputError, counted
from explorer.model.entities import EntityTable

_OF_ROWS = ("DenseData", "Independent", "Partition")
"""What `shap.kmeans` gives, and the maskers that put a table's rows in the place of the absent features."""


def unpacked(source: Any) -> tuple[Any, Any]:
    """The rows and their weights, if there are any. Anything that isn't the `shap` package's is rows already."""
    kind = type(source)
    if not kind.__module__.startswith("shap."):
        return source, None
    if kind.__name__ not in _OF_ROWS:
        raise InputError(f"shap's {kind.__name__} is no table of rows; give the rows or pictures themselves")
    rows, names = source.data, getattr(source, "feature_names", getattr(source, "group_names", None))
    if hasattr(names, "to_series"):  # it was made from a DataFrame, whose columns go by name
        import pandas

        rows = pandas.DataFrame(rows, columns=names).infer_objects()
    return rows, getattr(source, "weights", None)


def is_means(source: Any) -> bool:
    """Whether it is what `shap.kmeans` gives."""
    return type(source).__name__ == "DenseData"


def check_order(rows: Any, weights: Any) -> None:
    """pandas would pair weights with rows by their labels, and scikit-learn by their places."""
    have_labels = hasattr(rows, "iloc") and hasattr(weights, "iloc")
    if have_labels and not rows.index.equals(weights.index) and set(rows.index) == set(weights.index):
        raise InputError(
            "the weights have the rows' index in another order; "
            "give weights.loc[rows.index] to go by labels, or weights.to_numpy() to go by places"
        )


def weighted(table: EntityTable, weights: Any) -> EntityTable:
    """With a weight for each row. A row of weight 0 is never drawn, and so is left out."""
    try:
        numbers = np.array(weights, dtype=float)
    except (TypeError, ValueError):
        raise InputError("the weights must be numbers, one for each row") from None
    if numbers.shape != (len(table),):
        raise InputError(f"weights of shape {numbers.shape} are given for {counted(len(table), 'row')}")
    if not (np.isfinite(numbers) & (numbers >= 0)).all() or not numbers.any():
        raise InputError("the weights must be finite numbers from 0 up, and not all 0")
    drawn = numbers > 0
    kept = EntityTable(table.name, table.bits[drawn], table.counts[drawn])
    return replace(kept, weights=numbers[drawn] / numbers.max() * kept.counts)
