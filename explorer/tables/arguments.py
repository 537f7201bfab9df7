"""Entities and distributions, from whatever form a caller has them in."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.errors import InputError, located
from explorer.model.distribution import Distribution, Kind
from explorer.model.entities import EntityTable
from explorer.model.model import Model
from explorer.tables import notes
from explorer.tables.table import entities_from, given_entities


def entity_table(source: Any, model: Model) -> EntityTable:
    """From a table's path, an array, a DataFrame, an EntityTable, or one entity as a dict by feature name."""
    if isinstance(source, str | os.PathLike):
        from explorer.tables.reading import read_entities

        return notes.warned(read_entities(source, model))
    if isinstance(source, EntityTable):
        return replace(source, bits=entities_from(source.bits, model))
    if isinstance(source, Mapping):
        source = _by_name(source, model, "the entity")
        if any(np.ndim(value) for value in source):
            raise InputError("a dict is one entity, with one value for each feature; give several as a DataFrame")
    return notes.warned(given_entities(source, model))


def choose_distribution(model: Model, probabilities: Any, marginals: Any, background: Any) -> Distribution:
    """The one that is given, or else the model's default."""
    tables: dict[Kind, Any] = {"marginals": marginals, "background": background}
    if sum(given is not None for given in (probabilities, marginals, background)) > 1:
        raise InputError("give one of probabilities, marginals and background, not several")
    for kind, source in tables.items():
        if source is not None:
            with located(kind):
                return Distribution(kind, table=entity_table(source, model))
    if probabilities is None:
        return Distribution.of_weights(model.weights)
    return Distribution.of_probabilities(_in_order(probabilities, model))


def _in_order(probabilities: Any, model: Model) -> list[Any]:
    """A dict or a Series goes by name, unless its labels are just 0, 1, 2, …."""
    if hasattr(probabilities, "items"):
        labelled = dict(probabilities.items())
        if list(labelled) == list(range(len(labelled))):
            return list(labelled.values())
        return _by_name(labelled, model, "the probabilities")
    if isinstance(probabilities, str) or not np.iterable(probabilities):
        raise InputError("the probabilities must be a list, with a number for each feature")
    return list(probabilities)


def _by_name(values: Mapping[Any, Any], model: Model, what: str) -> list[Any]:
    if odd := set(values) ^ set(model.feature_names):
        raise InputError(f"{what} must name every feature and no more, which fails at {min(odd, key=str)!r}")
    return [values[name] for name in model.feature_names]
