"""What is true of an entity, in words. Python, the commands and the window all state a reason this way.

A feature's name says what its 1 means. So where the feature `age > 35` is 0, the fact is `age ≤ 35`.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache

import numpy as np

from explorer.logic.leaves import negation_text
from explorer.model.between import NO_DIFFERENCE
from explorer.model.entities import EntityTable
from explorer.model.features import Feature
from explorer.model.game import Game
from explorer.model.model import Model

_AS_IT_IS = " as it is"
_SUBJECT_AND_STATE = re.compile(r"([^<>≤≥=≠]+) (?:= ([^<>≤≥]+)|([<>≤≥≠] [^<>≤≥]+))")


def fact(feature: Feature, bit: int) -> str:
    """Such as 'age ≤ 35', 'ocean_proximity = INLAND' or 'x1 = 0'."""
    if feature.equals is not None:
        return f"{feature.column} {'=' if bit else '≠'} {feature.equals}"
    name, opposite = feature.name, negation_text(feature.name)
    if not opposite.startswith("¬"):
        return name if bit else opposite
    if re.search("[<>≤≥=≠]", name) or name.endswith(_AS_IT_IS):
        return name if bit else f"not ({name})"
    return f"{name} = {bit}"


def empty_cells(table: EntityTable, rows: slice = slice(None)) -> defaultdict[int, list[str]]:
    """By place among those rows: the raw columns without a value, whose features are 0 whatever their bounds."""
    found = defaultdict(list)
    for column, every in table.raw.items():
        values = every[rows]
        for row in np.flatnonzero(values == "" if values.dtype == object else np.isnan(values)).tolist():
            found[row].append(column)
    return found


class Facts:
    """About a model's features and a game's players, by their names."""

    def __init__(self, model: Model, game: Game) -> None:
        self._model, seats = model, game.seats(model)
        self._features = {name: i for i, name in enumerate(model.feature_names)}
        self._members = {name: (i,) for name, i in self._features.items()} | dict(seats)
        self._player = {model.feature_names[i]: name for name, members in seats for i in members}
        self._player |= {name: name for name, _ in seats}
        self._columns = {frozenset(group.members): group.column for group in model.groups}
        self._of_bits = [(fact(each, 0), fact(each, 1)) for each in model.features] if model.takes_bits else []

    def of(self, name: str, entity: np.ndarray, empty: Collection[str] = ()) -> str:
        """What is true of a feature or a player. The entity's row had no value in the `empty` columns."""
        if name == NO_DIFFERENCE and name not in self._members:
            return name
        members = self._members[name]
        if empty and len(columns := {self._model.features[i].column for i in members}) == 1 and columns <= set(empty):
            return f"{columns.pop()} is empty"
        if len(members) == 1:
            value = entity.item(members[0])
            if self._of_bits:
                return self._of_bits[members[0]][value]
            return f"{self._model.feature_names[members[0]]} = {np.format_float_positional(value, trim='-')}"
        if (column := self._columns.get(frozenset(members))) is None:
            return name + _AS_IT_IS
        return next((self._of_bits[i][1] for i in members if entity.item(i)), f"{column} = none of its categories")

    def of_reason(
        self,
        sufficient: list[str],
        flips: list[str] | None,
        entity: np.ndarray,
        reference: np.ndarray | None,
        empty: Collection[str],
    ) -> tuple[list[str], list[str] | None]:
        """Its facts and its changes. A flip goes to the reference's values, if the circuit lies between the two."""
        facts = [self.of(name, entity, empty) for name in sufficient]
        if flips is None:
            return facts, None
        if reference is None:
            reference = entity.copy()
            for name in flips:
                reference[self._features[name]] ^= 1
        return facts, self.changes(flips, entity, reference, empty)

    def changes(self, names: Iterable[str], entity: np.ndarray, other: np.ndarray, empty: Collection[str]) -> list[str]:
        """How these features or players get the other entity's values. A change of category is told once."""
        players = dict.fromkeys(self._player[name] for name in names)
        return [_change(name, self.of(name, entity, empty), self.of(name, other)) for name in players]


@lru_cache(maxsize=4096)
def _change(name: str, before: str, after: str) -> str:
    """Such as 'age: ≤ 35 to > 35' or 'x1: 0 to 1'."""
    if before == after:  # a region or a named group
        return f"{name}: to the reference's values"
    old, new = _SUBJECT_AND_STATE.fullmatch(before), _SUBJECT_AND_STATE.fullmatch(after)
    if old and new and old[1] == new[1]:
        return f"{old[1]}: {old[2] or old[3]} to {new[2] or new[3]}"
    return f"{before} to {after}"
