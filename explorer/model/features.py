"""Features, the rules that make them from a raw table, and one-hot groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.errors import InputError


@dataclass(frozen=True)
class Feature:
    """A yes/no input. With a `column`, it is 1 where that raw column `equals` a value or lies within bounds."""

    name: str
    column: str | None = None
    equals: str | None = None
    above: float | None = None
    or_none: bool = False
    """On any member of a one-hot group: a row may belong to none of the group's categories."""
    at_least: float | None = None
    or_empty: bool = False
    """On a feature with bounds: an empty cell gives 0. Otherwise such a cell is an error."""

    @property
    def is_numeric(self) -> bool:
        """Whether its rule compares the column's number with a bound."""
        return self.above is not None or self.at_least is not None

    def holds(self, numbers: np.ndarray) -> np.ndarray:
        """Which numbers lie within the bounds. NaN never does."""
        if self.at_least is not None:
            return numbers >= self.at_least
        return numbers > self.above


@dataclass(frozen=True)
class Target:
    """The raw column with the true class: 1 where it is `above` a value, or else the name of a class."""

    column: str
    above: float | None = None


@dataclass(frozen=True)
class Group:
    """Two or more features with `equals` on one column."""

    column: str
    members: tuple[int, ...]
    or_none: bool

    def admits(self, entities: np.ndarray) -> np.ndarray:
        ones = entities[:, self.members].sum(axis=1)
        return ones <= 1 if self.or_none else ones == 1


def unnamed(count: int) -> tuple[Feature, ...]:
    return tuple(Feature(f"x{i + 1}") for i in range(count))


def one_hot_groups(features: Sequence[Feature]) -> tuple[Group, ...]:
    columns: dict[str, list[int]] = {}
    for i, feature in enumerate(features):
        if feature.column is not None and feature.equals is not None:
            columns.setdefault(feature.column, []).append(i)
    return tuple(
        Group(column, tuple(members), any(features[i].or_none for i in members))
        for column, members in columns.items()
        if len(members) > 1
    )


def check_features(features: Sequence[Feature]) -> None:
    names: dict[str, int] = {}
    categories: dict[tuple[str | None, str], int] = {}
    for number, feature in enumerate(features, start=1):
        place = f"feature {number} ({feature.name!r})"
        if not feature.name.strip():
            raise InputError(f"feature {number} has no name")
        if names.setdefault(feature.name, number) != number:
            raise InputError(f"{place} has the same name as feature {names[feature.name]}")
        rules = [rule for rule in (feature.equals, feature.above, feature.at_least) if rule is not None]
        if len(rules) != (0 if feature.column is None else 1):
            raise InputError(f"{place}: a rule is a 'column' with one of 'equals', 'above' and 'at_least'")
        if feature.is_numeric and feature.name == feature.column:
            raise InputError(f"{place}: a thresholded feature needs a name other than its column's")
        if feature.equals is not None:
            first = categories.setdefault((feature.column, feature.equals), number)
            if first != number:
                raise InputError(f"{place} has the same category as feature {first}")
