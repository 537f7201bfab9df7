"""What is true of an entity, in words. Python, the commands and the window all state a reason this way.

A feature's name says what its 1 means. So where the feature `age > 35` is 0, the fact is `age ≤ 35`.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.logic.leaves import negation_text
from explorer.model.between import NO_DIFFERENCE
from explorer.model.features import Feature
from explorer.model.game import Game
from explorer.model.model import Model

Cells = Mapping[str, Any]
"""One row's raw values, by column."""
_AS_IT_IS = " as it is"
_NAMED_BOUND = re.compile(r"(.+) > (-?\d+(?:\.\d+)?)")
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


def cells_of(raw: Mapping[str, np.ndarray], row: int) -> Cells:
    """From a table's raw columns."""
    return {column: values.item(row) for column, values in raw.items()}


def _is_empty(cell: Any) -> bool:
    """Such a cell's features are 0, whatever their bounds."""
    return cell == "" or (isinstance(cell, float) and math.isnan(cell))


def _true_to(feature: Feature, cell: Any) -> Feature:
    """A name may round its bound, as `n > 500` does 499.54. For a value between the two, it gets more digits."""
    named, bound = _NAMED_BOUND.fullmatch(feature.name), feature.above
    if not named or bound is None or feature.is_date or not isinstance(cell, float):
        return feature
    subject, text = named.groups()
    digits = len(text.partition(".")[2])
    while (cell > float(text)) != (cell > bound):
        digits += 1
        text = np.format_float_positional(bound, digits, trim="-")
    return replace(feature, name=f"{subject} > {text}")


class Facts:
    """About a model's features and a game's players, by their names."""

    def __init__(self, model: Model, game: Game) -> None:
        self._model, seats = model, game.seats(model)
        self._features = {name: i for i, name in enumerate(model.feature_names)}
        self._members = {name: (i,) for name, i in self._features.items()} | dict(seats)
        self._player = {model.feature_names[i]: name for name, members in seats for i in members}
        self._player |= {name: name for name, _ in seats}
        self._one_hot = {frozenset(group.members) for group in model.groups}

    def of(self, name: str, entity: np.ndarray, cells: Cells | None = None) -> str:
        """What is true of a feature or a player. The `cells` are those that the entity was made from."""
        if name == NO_DIFFERENCE and name not in self._members:
            return name
        members, cells = self._members[name], cells or {}
        features = [self._model.features[i] for i in members]
        column, *others = {feature.column or "" for feature in features}
        if not others and _is_empty(cells.get(column)):
            return f"{column} is empty"
        if len(members) == 1:
            value = entity.item(members[0])
            if self._model.takes_bits:
                return fact(_true_to(features[0], cells.get(column)), value)
            return f"{features[0].name} = {np.format_float_positional(value, trim='-')}"
        if frozenset(members) not in self._one_hot:
            return name + _AS_IT_IS
        chosen = [feature for i, feature in zip(members, features, strict=True) if entity.item(i)]
        return fact(chosen[0], 1) if chosen else f"{column} = none of its categories"

    def changes(self, names: Iterable[str], entity: np.ndarray, other: np.ndarray, cells: Cells) -> list[str]:
        """How these features or players get the other entity's values. A change of category is told once."""
        players = dict.fromkeys(self._player[name] for name in names)
        filled = {column: cell for column, cell in cells.items() if not _is_empty(cell)}
        return [_change(name, self.of(name, entity, cells), self.of(name, other, filled)) for name in players]

    def flipped(self, names: Sequence[str], entity: np.ndarray) -> np.ndarray:
        """The entity with the other value in each of these features."""
        other = entity.copy()
        other[[self._features[name] for name in names]] ^= 1
        return other


@dataclass(frozen=True)
class Wording:
    """Puts the reasons for some entities into words. That takes longer than finding them, so it waits until asked."""

    facts: Facts
    entities: np.ndarray
    raw: Mapping[str, np.ndarray]
    reference: np.ndarray | None
    """A flip goes to its values, if the circuit lies between it and the entity."""

    def stated(self, row: int, names: Sequence[str]) -> list[str]:
        cells = cells_of(self.raw, row)
        return [self.facts.of(name, self.entities[row], cells) for name in names]

    def changes(self, row: int, flips: Sequence[str]) -> list[str]:
        entity = self.entities[row]
        other = self.facts.flipped(flips, entity) if self.reference is None else self.reference
        return self.facts.changes(flips, entity, other, cells_of(self.raw, row))


def _change(name: str, before: str, after: str) -> str:
    """Such as 'age: ≤ 35 to > 35' or 'x1: 0 to 1'. An interval has brackets, or 'to' would join two bounds."""
    if before == after:  # a region or a named group
        return f"{name}: to the reference's values"
    old, new = _SUBJECT_AND_STATE.fullmatch(before), _SUBJECT_AND_STATE.fullmatch(after)
    if old and new and old[1] == new[1]:
        return f"{old[1]}: {old[2] or old[3]} to {new[2] or new[3]}"
    return " to ".join(f"({side})" if re.fullmatch(".+ < .+ ≤ [^)]+", side) else side for side in (before, after))
