"""Rows of real numbers, for a network whose first layer takes them as they are."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.errors import InputError, counted
from explorer.model.entities import EntityTable
from explorer.model.features import Feature
from explorer.model.model import Model
from explorer.model.real import check_numbers
from explorer.model.switches import Switches

if TYPE_CHECKING:
    from explorer.tables.table import Table


def real_entities(table: "Table", model: Model) -> EntityTable:
    """Its `bits` hold the numbers. They are read as the raw columns of threshold rules would be."""
    names = model.feature_names
    if not table.has_header:
        _check_count(len(table.columns), model)
        columns = tuple(replace(column, name=name) for column, name in zip(table.columns, names, strict=True))
        table = replace(table, columns=columns, has_header=True)
    for name in names:
        table.column(name)
    stand_in = model.classifier.switched(Switches.between(np.ones(len(names)), np.zeros(len(names))))
    rules = tuple(Feature(f"the number in {name}", name, above=0.0) for name in names)
    found = table.entities(replace(model, features=rules, classifier=stand_in))
    return replace(found, bits=check_numbers(np.column_stack([found.raw[name] for name in names])), raw={})


def given_numbers(data: Any, model: Model) -> np.ndarray:
    """From one or more rows of numbers."""
    try:
        rows = np.atleast_2d(np.asarray(data, dtype=np.float64))
    except (TypeError, ValueError):
        raise InputError(f"each entity needs {counted(model.n_features, 'number')}") from None
    if rows.ndim != 2:
        raise InputError(f"entities are one row or a table of rows, not an array of shape {rows.shape}")
    _check_count(rows.shape[1], model)
    return check_numbers(rows)


def parse_entities(texts: Sequence[str], model: Model) -> np.ndarray:
    """Read each '4.7,-38.2,30'."""
    if not texts:
        raise InputError("entities of real numbers can't be listed; give them one by one, or in a table")
    rows = [re.split(r"\s*[,;]\s*|\s+", text.replace("−", "-").strip().rstrip(",;")) for text in texts]
    return given_numbers(rows, model)


def _check_count(count: int, model: Model) -> None:
    if count != model.n_features:
        raise InputError(f"{counted(count, 'value')} given for {counted(model.n_features, 'feature')}")
