"""Entities and distributions, from whatever form a caller has them in."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from explorer.errors import InputError, located
from explorer.model.distribution import Distribution, Kind
from explorer.model.entities import EntityTable
from explorer.model.model import Model
from explorer.model.pictures import PictureLayout
from explorer.tables import notes, summaries
from explorer.tables.cells import name_key
from explorer.tables.table import Table, entities_from, given_entities

_P = ParamSpec("_P")
_R = TypeVar("_R")


def older_keywords(method: Callable[_P, _R]) -> Callable[_P, _R]:
    """Let a method's `entities` also be called `entity` or `table`, as programs for 0.2.0 do."""

    @wraps(method)
    def call(*arguments: _P.args, **keywords: _P.kwargs) -> _R:
        given = [keywords.pop(word) for word in ("entities", "entity", "table") if word in keywords]
        if sum(rows is not None for rows in given) > 1:
            raise InputError("give either one entity or a table of them, not both")
        if given:
            keywords["entities"] = next((rows for rows in given if rows is not None), None)
        return method(*arguments, **keywords)

    return call


def entity_table(source: Any, model: Model) -> EntityTable:
    """From a table's path, an array of rows or pictures, a DataFrame, an EntityTable, or one entity as a dict."""
    if isinstance(source, str | os.PathLike):
        from explorer.tables.reading import read_entities

        return notes.warned(read_entities(source, model))
    if isinstance(source, EntityTable):
        return replace(source, bits=entities_from(source.bits, model))
    if isinstance(source, Mapping):
        if any(np.ndim(value) for value in source.values()):
            raise InputError("a dict is one entity, with one value for each feature; give several as a DataFrame")
        if any(feature.column in source for feature in model.features):
            row = Table.of({str(name): [value] for name, value in source.items()}, "given rows")
            return notes.warned(row.entities(model))
        source = _by_name(source, model, "the entity")
    elif layout := picture_layout(source, model):
        source = layout.rows(np.asarray(source))
    return notes.warned(given_entities(source, model))


def picture_layout(source: Any, model: Model) -> PictureLayout | None:
    """None unless the entities are given as pictures."""
    if hasattr(type(source), "columns") or not (hasattr(source, "shape") or isinstance(source, list | tuple)):
        return None
    try:
        shape = tuple(np.shape(source))
    except ValueError:  # rows of different lengths, which reading them will tell
        return None
    return PictureLayout.of(shape, model)


def in_column_order(scores: np.ndarray, players: Sequence[Sequence[str]], header: Sequence[Any]) -> np.ndarray:
    """A score for each of a table's columns, if each player has one of them among its names. The others score 0."""
    places = {name_key(str(name)): k for k, name in enumerate(header)} | {str(name): k for k, name in enumerate(header)}
    own = []
    for names in players:
        own += [places[key] for name in names for key in (name, name_key(name)) if key in places][:1]
    if len(set(own)) < len(players):
        return scores
    result = np.zeros((len(scores), len(header)))
    result[:, own] = scores
    return result


def choose_distribution(
    model: Model, probabilities: Any, marginals: Any, background: Any, weights: Any = None
) -> Distribution:
    """The one that is given, or else the model's default. The `weights` are for a table's rows."""
    tables: dict[Kind, Any] = {"marginals": marginals, "background": background}
    if sum(given is not None for given in (probabilities, marginals, background)) > 1:
        raise InputError("give one of probabilities, marginals and background, not several")
    for kind, source in tables.items():
        if source is not None:
            with located(kind):
                return Distribution(
                    kind, table=_drawn_from(source, weights, model), of_means=summaries.is_means(source)
                )
    if weights is not None:
        raise InputError("weights are for the rows of a background or of marginals, so give one of those as well")
    if probabilities is None:
        return Distribution.of_weights(model.weights)
    return Distribution.of_probabilities(_in_order(probabilities, model))


def _drawn_from(source: Any, weights: Any, model: Model) -> EntityTable:
    rows, own_weights = summaries.unpacked(source)
    if weights is not None and own_weights is not None:
        raise InputError("these rows have weights already")
    summaries.check_order(rows, weights)
    table, weights = entity_table(rows, model), own_weights if weights is None else weights
    return table if weights is None else summaries.weighted(table, weights)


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
    """A column's name stands for the feature that is made from it, if there is just one."""
    columns = Counter(feature.column for feature in model.features)
    names = {each.column: each.name for each in model.features if each.column and columns[each.column] == 1}
    if len(renamed := {names.get(key, key): value for key, value in values.items()}) == len(values):
        values = values if set(values) == set(model.feature_names) else renamed
    if odd := set(values) ^ set(model.feature_names):
        raise InputError(f"{what} must name every feature and no more, which fails at {min(odd, key=str)!r}")
    return [values[name] for name in model.feature_names]
