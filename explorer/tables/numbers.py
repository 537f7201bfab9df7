"""Rows of real numbers, for a network whose first layer takes them as they are."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.errors import InputError, counted
from explorer.model.model import Model
from explorer.model.real import check_numbers


def given_numbers(data: Any, model: Model) -> np.ndarray:
    """From one or more rows of numbers."""
    try:
        rows = np.atleast_2d(np.asarray(data, dtype=np.float64))
    except (TypeError, ValueError):
        raise InputError(f"each entity needs {counted(model.n_features, 'number')}") from None
    if rows.ndim != 2:
        raise InputError(f"entities are one row or a table of rows, not an array of shape {rows.shape}")
    check_count(rows.shape[1], model)
    return check_numbers(rows)


def parse_entities(texts: Sequence[str], model: Model) -> np.ndarray:
    """Read each '4.7,-38.2,30'."""
    if not texts:
        raise InputError("entities of real numbers can't be listed; give them one by one, or in a table")
    rows = [re.split(r"\s*[,;]\s*|\s+", text.replace("−", "-").strip().rstrip(",;")) for text in texts]
    return given_numbers(rows, model)


def check_count(count: int, model: Model) -> None:
    if count != model.n_features:
        raise InputError(f"{counted(count, 'value')} given for {counted(model.n_features, 'feature')}")
