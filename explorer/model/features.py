"""Features, the rules that make them from a raw table, and one-hot groups."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np

from explorer.errors import InputError

EPOCH = datetime(1970, 1, 1)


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
    at_most: float | None = None
    """Alone, or with `above` for an interval."""
    is_date: bool = False
    """Whether the column holds dates. The bounds are then seconds since EPOCH."""

    @property
    def is_numeric(self) -> bool:
        """Whether its rule compares the column's number with a bound."""
        return (self.above, self.at_least, self.at_most) != (None, None, None)

    @property
    def category(self) -> str:
        """What a cell of its group's column says where this feature is 1. An interval goes by its name."""
        return self.name if self.equals is None else self.equals

    def holds(self, numbers: np.ndarray) -> np.ndarray:
        """Which numbers lie within the bounds. NaN never does."""
        inside = ~np.isnan(numbers)
        if self.above is not None:
            inside &= numbers > self.above
        if self.at_least is not None:
            inside &= numbers >= self.at_least
        if self.at_most is not None:
            inside &= numbers <= self.at_most
        return inside


@dataclass(frozen=True)
class Target:
    """The raw column with the true class: 1 where it is `above` a value, or else the name of a class."""

    column: str
    above: float | None = None


@dataclass(frozen=True)
class Group:
    """Two or more features with `equals` on one column, or with intervals that divide its numbers among them."""

    column: str
    members: tuple[int, ...]
    or_none: bool
    categories: tuple[str, ...] = field(default=(), compare=False)
    """Each member's `Feature.category`."""
    ranks: tuple[int, ...] = field(default=(), compare=False)
    """If the members are bins, each one's place from the lowest up."""

    def admits(self, entities: np.ndarray) -> np.ndarray:
        ones = entities[:, self.members].sum(axis=1)
        return ones <= 1 if self.or_none else ones == 1


def unnamed(count: int) -> tuple[Feature, ...]:
    return tuple(Feature(f"x{i + 1}") for i in range(count))


def date_text(seconds: float) -> str:
    """Such as 2024-01-31 or 2024-01-31 09:30:00, and nothing for NaN."""
    if math.isnan(seconds):
        return ""
    return (EPOCH + timedelta(seconds=seconds)).isoformat(" ").removesuffix(" 00:00:00")


def one_hot_groups(features: Sequence[Feature]) -> tuple[Group, ...]:
    alike: dict[tuple[str, bool], list[int]] = {}
    for i, feature in enumerate(features):
        if feature.column is not None:
            alike.setdefault((feature.column, feature.is_numeric), []).append(i)
    groups = []
    for (column, is_numeric), members in alike.items():
        rules = [features[i] for i in members]
        if len(members) > 1 and (not is_numeric or _are_bins(rules)):
            or_none = any(rule.or_empty if is_numeric else rule.or_none for rule in rules)
            ranks = tuple(np.argsort(np.argsort(list(map(_lower_bound, rules)))).tolist()) if is_numeric else ()
            groups.append(Group(column, tuple(members), or_none, tuple(rule.category for rule in rules), ranks))
    return tuple(groups)


def _lower_bound(feature: Feature) -> float:
    return -math.inf if feature.above is None else feature.above


def _are_bins(features: Sequence[Feature]) -> bool:
    """Whether every number lies in exactly one of these intervals."""
    if any(feature.at_least is not None for feature in features):
        return False
    rising = sorted(features, key=_lower_bound)
    if rising[0].above is not None or rising[-1].at_most is not None:
        return False
    return all(low.at_most is not None and low.at_most == high.above for low, high in pairwise(rising))


def check_features(features: Sequence[Feature]) -> None:
    names: dict[str, int] = {}
    categories: dict[tuple[str | None, str], int] = {}
    for number, feature in enumerate(features, start=1):
        place = f"feature {number} ({feature.name!r})"
        if not feature.name.strip():
            raise InputError(f"feature {number} has no name")
        if names.setdefault(feature.name, number) != number:
            raise InputError(f"{place} has the same name as feature {names[feature.name]}")
        _check_rule(feature, place)
        if feature.is_numeric and feature.name == feature.column:
            raise InputError(f"{place}: a thresholded feature needs a name other than its column's")
        if feature.equals is not None:
            first = categories.setdefault((feature.column, feature.equals), number)
            if first != number:
                raise InputError(f"{place} has the same category as feature {first}")


def _check_rule(feature: Feature, place: str) -> None:
    lower = [bound for bound in (feature.above, feature.at_least) if bound is not None]
    n_rules = sum([feature.equals is not None, feature.is_numeric])
    if n_rules != (0 if feature.column is None else 1) or len(lower) > 1:
        raise InputError(f"{place}: a rule is a 'column' with one of 'equals', 'above', 'at_least' and 'at_most'")
    if lower and feature.at_most is not None and not feature.holds(np.array([feature.at_most]))[0]:
        raise InputError(f"{place}: no number lies within its bounds")
