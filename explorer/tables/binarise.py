"""Apply a model's rules to the columns of a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted
from explorer.model.features import Feature, Group, Target, one_hot_groups, unnamed
from explorer.tables import categories, cells, dates
from explorer.tables.columns import Column
from explorer.tables.header import Header
from explorer.tables.parsing import marks_of, settled


@dataclass(frozen=True)
class Binarised:
    bits: np.ndarray
    """A row per row of the table."""
    raw: dict[str, np.ndarray]
    """The raw columns that went into them."""
    notes: tuple[str, ...]


def wanted_names(features: Sequence[Feature], target: Target | None = None) -> list[str]:
    """Every column name that means something to a model."""
    names = [name for feature in features for name in (feature.name, feature.column) if name is not None]
    return [*names, target.column] if target else names


def settled_for(header: Header, features: Sequence[Feature], target: Target | None = None) -> Header:
    """With decimal marks settled by no columns but those that the model reads as numbers."""
    names = {feature.column for feature in features if feature.is_numeric and feature.column}
    if target and target.above is not None:
        names.add(target.column)
    marks = marks_of(column for name in names for column in header.all_named(name))
    return Header([settled(column, marks) for column in header.columns], wanted_names(features, target))


def binarise(header: Header, features: Sequence[Feature]) -> Binarised:
    n_rows = len(header.columns[0].values)
    budget.reserve(2 * n_rows * len(features), f"{n_rows:,} rows of {len(features):,} features")
    sources = [_source(header, feature) for feature in features]
    if missing := [feature for feature, (column, _) in zip(features, sources, strict=True) if not column]:
        raise InputError(_absence(header, missing, features))
    bits = np.empty((len(features), n_rows), dtype=np.uint8)
    rules = _Rules(features)
    for i, (column, is_raw) in enumerate(sources):
        budget.tick("Making features", i / len(features))
        assert column
        bits[i] = rules.apply(i, column) if is_raw else column.bits()
    return Binarised(np.ascontiguousarray(bits.T), rules.raw, rules.notes())


def _source(header: Header, feature: Feature) -> tuple[Column | None, bool]:
    """The feature's own column, or failing that the raw one, and whether it is the raw one."""
    own = header.find(feature.name)
    if feature.column is None or (own and feature.name != feature.column):
        return own, False
    if own and cells.bit(feature.equals or "") is None:
        # One name for both, as in 'sex' for sex = 'female': the values tell which is meant.
        return own, not own.holds_bits()
    return header.find(feature.column), True


def _absence(header: Header, missing: Sequence[Feature], features: Sequence[Feature]) -> str:
    first = missing[0]
    message = f"no column is named {first.name!r}"
    if first.column not in (None, first.name):
        message += f" or {first.column!r}, from which that feature is made"
    if len(missing) > 1:
        message += f" ({counted(len(missing), 'feature')} of {len(features):,} are missing)"
    message += f"; {header.contents()}"
    if tuple(missing) == unnamed(len(features)):
        message += ". The model's features have no names: name them, or give the values without a header"
    return message


class _Rules:
    """Makes features from raw columns, each of which it reads once."""

    def __init__(self, features: Sequence[Feature]) -> None:
        self.features = features
        self.raw: dict[str, np.ndarray] = {}
        self._group_of = {i: group for group in one_hot_groups(features) for i in group.members}
        self._chosen: dict[str, np.ndarray] = {}
        self._numbers: dict[str, np.ndarray] = {}
        self._empty: dict[str, int] = {}
        self._unknown: dict[str, int] = {}

    def apply(self, i: int, column: Column) -> np.ndarray:
        feature, group = self.features[i], self._group_of.get(i)
        name = feature.column
        assert name is not None
        self.raw.setdefault(name, column.values)
        if feature.is_numeric and not (group and _names_intervals(column, group)):
            return self._compare(feature, name, column)
        if name not in self._chosen:
            self._chosen[name] = self._choose(i, name, column)
        return self._chosen[name] == i

    def _compare(self, feature: Feature, name: str, column: Column) -> np.ndarray:
        if name not in self._numbers:
            self._numbers[name] = column.dates() if feature.is_date else column.numbers()
            if feature.is_date:
                self.raw[name] = dates.iso_texts(self._numbers[name])
        empty = np.isnan(self._numbers[name])
        if not feature.or_empty:
            column.refuse(empty, "has no value, and the model has no rule for that; fill it in, or remove the row")
        self._empty[name] = int(empty.sum())
        return feature.holds(self._numbers[name])

    def _choose(self, i: int, name: str, column: Column) -> np.ndarray:
        """For each row, the index of the feature that its category turns on, or -1."""
        group = self._group_of.get(i) or Group(name, (i,), True, (self.features[i].category,))
        found = categories.matched(column, group.categories)
        listing = cells.listing(list(group.categories))
        column.refuse(found == categories.UNSURE, f"is spelt almost like one of the model's categories: {listing}")
        if not group.or_none:
            column.refuse(found < 0, f"is none of the model's categories: {listing}")
        elif len(group.members) > 1:
            is_empty = column.mapped(cells.is_empty) == 1
            self._unknown[name] = int(((found < 0) & ~is_empty).sum())
        return np.array([*group.members, -1])[found]

    def notes(self) -> tuple[str, ...]:
        notes = []
        if empty := _tally(self._empty, "empty cell"):
            notes.append(f"Found {empty}. The features made from an empty number are 0.")
        if unknown := _tally(self._unknown, "unknown value"):
            notes.append(f"Found {unknown}. Such a row is in none of the model's categories.")
        return tuple(notes)


def _tally(counts: dict[str, int], noun: str) -> str:
    return ", ".join(f"{counted(count, noun)} in {name!r}" for name, count in counts.items() if count)


def _names_intervals(column: Column, group: Group) -> bool:
    """Whether the cells name a group's intervals, as exported scores do, in place of holding numbers."""
    if column.is_numeric:
        return False
    return all(not word or word.removeprefix("'") in group.categories for word in column.levels()[0])
