"""The players of the Shap game: single features, or whole one-hot groups."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer import budget
from explorer.errors import InputError
from explorer.model.entities import all_entities
from explorer.model.features import Group
from explorer.model.network import Layer, Network


@dataclass(frozen=True)
class Players:
    """The variables are the features, and then a "none of these" for each group that allows it."""

    feature_names: tuple[str, ...]
    groups: tuple[Group, ...] = ()

    @cached_property
    def categories(self) -> list[tuple[int, ...]]:
        """Each group's variables. Exactly one of them is 1."""
        spare = iter(range(len(self.feature_names), self.n_variables))
        return [(*group.members, next(spare)) if group.or_none else group.members for group in self.groups]

    @cached_property
    def _seats(self) -> list[tuple[str, tuple[int, ...]]]:
        seats: dict[int, tuple[str, tuple[int, ...]]] = {i: (name, (i,)) for i, name in enumerate(self.feature_names)}
        for group, variables in zip(self.groups, self.categories, strict=True):
            for i in group.members[1:]:
                del seats[i]
            seats[group.members[0]] = group.column, variables
        return list(seats.values())

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self._seats]

    @cached_property
    def members(self) -> list[tuple[int, ...]]:
        """Each player's variables."""
        return [variables for _, variables in self._seats]

    @property
    def arities(self) -> list[int]:
        """How many values each player has."""
        return [max(len(variables), 2) for variables in self.members]

    @property
    def n_possible(self) -> int:
        """How many entities keep the groups."""
        return math.prod(self.arities)

    @property
    def category_names(self) -> dict[str, tuple[str, ...]]:
        """By group, its column's word for each category. "None of these" is an empty cell."""
        return {group.column: (*group.categories, "") if group.or_none else group.categories for group in self.groups}

    def __len__(self) -> int:
        return len(self._seats)

    @property
    def n_variables(self) -> int:
        return len(self.feature_names) + sum(group.or_none for group in self.groups)

    @cached_property
    def grouped(self) -> np.ndarray:
        """Whether each variable is in a group."""
        return np.isin(np.arange(self.n_variables), [i for variables in self.categories for i in variables])

    @cached_property
    def player_of(self) -> np.ndarray:
        """Each variable's player."""
        players = np.empty(self.n_variables, dtype=np.int64)
        for player, variables in enumerate(self.members):
            players[list(variables)] = player
        return players

    def encode(self, rows: np.ndarray) -> np.ndarray:
        """Rows of feature values or probabilities, as rows over the variables."""
        nones = [1 - rows[:, group.members].sum(axis=1, dtype=rows.dtype) for group in self.groups if group.or_none]
        return np.column_stack([rows, *nones]) if nones else rows

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Sum the last axis, which runs over the variables, by player."""
        if not self.groups:
            return values
        totals = values[..., [members[0] for members in self.members]]
        for members in self.categories:
            totals[..., self.player_of[members[0]]] = values[..., members].sum(axis=-1)
        return totals

    def values(self, entities: np.ndarray) -> np.ndarray:
        """Each player's value: a feature's 0 or 1, or a group's category counted from 0."""
        if not self.groups:
            return entities
        rows = self.encode(entities)
        return np.column_stack([rows[:, m].argmax(axis=1) if len(m) > 1 else rows[:, m] for m in self.members])

    def describe(self, values: np.ndarray) -> list[str]:
        """One entity's `values` in words: 0, 1, or a category's name."""
        names = [*self.feature_names, *["none of these"] * len(self.groups)]
        return [names[m[v]] if len(m) > 1 else str(v) for m, v in zip(self.members, values.tolist(), strict=True)]

    def check(self, entities: np.ndarray, noun: str = "entity") -> None:
        """Refuse an entity that breaks a one-hot group."""
        for group in self.groups:
            broken = np.flatnonzero(~group.admits(entities))
            if len(broken):
                chosen = [repr(self.feature_names[i]) for i in group.members if entities[broken[0], i]]
                which = f"{noun} {broken[0] + 1}" if len(entities) > 1 else f"the {noun}"
                has = " and ".join(chosen) + " are set together" if chosen else "none of its categories is set"
                raise InputError(f"{which} breaks the one-hot group {group.column!r}: {has}")

    def possible_entities(self) -> np.ndarray:
        """Every entity that keeps the groups, counting up in binary with the last feature fastest."""
        n = len(self.feature_names)
        if not self.groups:
            return all_entities(n)
        count = self.n_possible
        budget.reserve((3 * self.n_variables + 24) * count, f"listing all {count:,} possible entities")
        rows = np.zeros((count, self.n_variables), dtype=np.uint8)
        remaining = np.arange(count)
        for members, arity in zip(self.members, self.arities, strict=True):
            remaining, category = np.divmod(remaining, arity)
            if len(members) == 1:
                rows[:, members[0]] = category
            else:
                rows[np.arange(count), np.array(members)[category]] = 1
        return rows[np.lexsort(np.packbits(rows[:, :n], axis=1).T[::-1]), :n]

    def restricted(self, free: Sequence[int]) -> "Players":
        """The players among some of the features."""
        groups = []
        for group in self.groups:
            inside = tuple(sorted(free.index(i) for i in group.members if i in free))
            if len(inside) == len(group.members):
                places = [group.members.index(free[i]) for i in inside]
                categories = tuple(group.categories[k] for k in places if group.categories)
                ranks = tuple(group.ranks[k] for k in places if group.ranks)
                groups.append(Group(group.column, inside, group.or_none, categories, ranks))
            elif inside:
                raise InputError(
                    f"the focus splits the one-hot group {group.column!r}; "
                    "name that column instead, or turn the groups off"
                )
        return Players(tuple(self.feature_names[i] for i in free), tuple(groups))

    def constrain(self, network: Network) -> Network:
        """The network over the variables that also requires exactly one category in each group."""
        member = np.array([np.isin(np.arange(self.n_variables), variables) for variables in self.categories], np.int64)
        one = 2 - member.sum(axis=1)  # the sum of a group's ±1 inputs when one of them is +1
        return network.requiring(Layer.from_thresholds(np.vstack([member, -member]), [*one, *-one]))
