"""Why an entity has its label: one sufficient reason, and the fewest flips that change it.

One pass up the diagram finds how far each node is from the other label. Each answer then takes one pass down.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from explorer import budget
from explorer.logic.leaves import FALSE, TRUE
from explorer.model.distribution import Mixture
from explorer.model.entities import distinct
from explorer.questions.diagram import PlayerDiagram
from explorer.questions.facts import Wording

_NEVER = 2**29


@dataclass(frozen=True)
class Reasons:
    sufficient: tuple[int, ...]
    """Features whose values fix the label. None of them can be dropped."""
    flips: tuple[int, ...] | None
    """The fewest features to flip for the other label, counting a change of category once. None if there is no way."""


@dataclass(frozen=True, repr=False)
class Reason:
    """Why one entity has its label. It prints as what is true of the entity, and as what would have to change."""

    sufficient: list[str]
    """The names of features whose values fix the label, of which none can be dropped. A value may well be 0."""
    flips: list[str] | None
    """The names of the fewest features to flip for the other label. None if no entity has that label."""
    values: dict[str, int] = field(default_factory=dict, compare=False)
    """The entity's 0 or 1 for each feature in those two lists."""
    focused: bool = field(default=False, compare=False)
    """Whether this holds only with the features outside the focus at the entity's values."""
    _wording: Wording | None = field(default=None, compare=False)
    _row: int = field(default=0, compare=False)

    @property
    def facts(self) -> list[str]:
        """What is true of the entity in each of `sufficient`, such as "age ≤ 35"."""
        return self._wording.stated(self._row, self.sufficient) if self._wording else self.sufficient

    @property
    def changes(self) -> list[str] | None:
        """The `flips` in words, such as "age: ≤ 35 to > 35". A change of category is told once."""
        return self._wording.changes(self._row, self.flips) if self._wording and self.flips else self.flips

    def __repr__(self) -> str:
        enough = ", ".join(self.facts) or "nothing is needed"
        flips = ", ".join(self.changes or ()) or "none changes the label"
        held = " · the other features held" if self.focused else ""
        return f"<Reason: {enough} · fewest flips: {flips}{held}>"


def reasons(diagram: PlayerDiagram, entities: np.ndarray) -> list[Reasons]:
    rows, places = distinct(entities)
    found = []
    for start in range(0, len(rows), diagram.batch):
        budget.tick("Finding reasons", start / len(rows))
        some = rows[start : start + diagram.batch]
        values = diagram.values(some)
        rivals = _Distances(diagram, values, 1 - diagram.labels(values))
        flipped = diagram.entities(rivals.nearest()) != some
        sufficient = _sufficient(diagram, values, safe=rivals.cost > 0)
        for kept, flips, exists in zip(sufficient, flipped, rivals.exist.tolist(), strict=True):
            found.append(Reasons(_places(kept), _places(flips) if exists else None))
    return [found[place] for place in places.tolist()]


def _places(marks: np.ndarray) -> tuple[int, ...]:
    return tuple(marks.nonzero()[0].tolist())


def _sufficient(diagram: PlayerDiagram, values: np.ndarray, safe: np.ndarray) -> np.ndarray:
    """For each entity and feature, whether the reason keeps it.

    A node is safe if it gives the entity's label when all later players keep their values. Going down, we hold the
    nodes that the freed players can lead to. The next player is freed if all of their children are safe.
    """
    players, members = diagram.players, diagram.players.members
    n, n_entities = len(players.feature_names), values.shape[1]
    kept = np.zeros((n_entities, players.n_variables), dtype=bool)
    reached = np.zeros(safe.shape, dtype=bool)
    reached[diagram.root] = True
    for level, nodes, table in diagram.downwards():
        columns, owners = np.divmod(np.flatnonzero(reached[nodes]), n_entities)
        children = table[:, columns]
        harmless = np.ones((len(table), n_entities), dtype=bool)
        for value, child in enumerate(children):
            harmless[value, owners[~safe[child, owners]]] = False
        freed = harmless.all(axis=0)
        allowed = freed | (np.arange(len(table))[:, None] == values[level])

        variables = list(members[diagram.order[level]])
        if len(variables) == 1:
            kept[:, variables[0]] = ~freed
        else:
            kept[:, variables] = (allowed & ~freed).T  # the entity's own category
        if variables[-1] >= n:  # "none of these" is no feature: it is said by the 0s of the categories that do harm
            in_none = values[level] == len(table) - 1
            allowed[:, in_none] = harmless[:, in_none]
            kept[np.ix_(in_none, variables)] = ~harmless[:, in_none].T
        for value, child in enumerate(children):
            goes = allowed[value, owners]
            reached[child[goes], owners[goes]] = True
    return kept[:, :n]


class _Distances:
    """Shortest paths to a wanted label, from each node and for each entity.

    An edge is free if it has the entity's value. Any other costs `unit`, and 1 more for each feature that it flips,
    to settle ties. The `fixed` players can take no other.
    """

    def __init__(
        self, diagram: PlayerDiagram, values: np.ndarray, wanted: np.ndarray, fixed: Collection[int] = ()
    ) -> None:
        self.diagram = diagram
        members, n = diagram.players.members, len(diagram.players.feature_names)
        unit = 2 * len(values) + 1
        self.prices = list(np.stack([values, 1 - values], axis=1).astype(np.int32) * (unit + 1))
        for level, player in enumerate(diagram.order):
            if len(members[player]) > 1:
                own, is_feature = values[level], (np.array(members[player]) < n).astype(np.int32)
                changes = np.arange(len(is_feature))[:, None] != own
                self.prices[level] = np.where(changes, unit + is_feature[:, None] + is_feature[own], 0)

        cost = self.cost = np.empty((len(diagram), len(wanted)), dtype=np.int32)
        cost[FALSE], cost[TRUE] = np.where(wanted == FALSE, 0, _NEVER), np.where(wanted == TRUE, 0, _NEVER)
        for level, nodes, table in diagram.upwards():
            if diagram.order[level] in fixed:
                self.prices[level] = np.where(self.prices[level], _NEVER, 0)
            ways = cost.take(table, axis=0)
            ways += self.prices[level][:, None]
            ways.min(axis=0, out=cost[nodes])
        self.exist = cost[diagram.root] < _NEVER

    def nearest(self) -> np.ndarray:
        each = np.arange(self.cost.shape[1])
        at, found = np.full(len(each), self.diagram.root), []
        for level, price in enumerate(self.prices):
            ways = self.diagram.children(level, at)
            costs = self.cost[ways, each] + price
            found.append(len(costs) - 1 - costs[::-1].argmin(axis=0))  # a tie goes to the higher value
            at = ways[found[-1], each]
        return np.array(found)


def nearest(
    diagram: PlayerDiagram, values: np.ndarray, wanted: np.ndarray, fixed: Collection[int] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """For each entity, the values of the closest one with the wanted label, and whether any has that label."""
    distances = _Distances(diagram, values, wanted, fixed)
    return distances.nearest(), distances.exist


def flips_needed(diagram: PlayerDiagram, entities: np.ndarray) -> np.ndarray:
    """How many players must change for each entity's label to, or 0 if it can't."""
    needed = np.empty(len(entities), dtype=np.int64)
    for start in range(0, len(entities), diagram.batch):
        budget.tick("Finding the fewest flips", start / len(entities))
        values = diagram.values(entities[start : start + diagram.batch])
        rivals, exist = nearest(diagram, values, 1 - diagram.labels(values))
        needed[start : start + diagram.batch] = (rivals != values).sum(axis=0) * exist
    return needed


def changes_label(diagram: PlayerDiagram, values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """For each column of values, whether some other value at that column's level, alone, changes its label."""
    labels, each = diagram.labels(values), np.arange(values.shape[1])
    sizes = np.array([len(table) for table in diagram.tables])[levels]
    changes = np.zeros(len(each), dtype=bool)
    for shift in range(1, sizes.max(initial=0)):
        others = values.copy()
        others[levels, each] = (values[levels, each] + shift) % sizes
        changes |= diagram.labels(others) != labels
    return changes


def holding_probability(diagram: PlayerDiagram, entity: np.ndarray, mixture: Mixture, kept: tuple[int, ...]) -> float:
    """That the label stays when the `kept` players have the entity's values and the others are drawn."""
    members = diagram.players.members
    variables = [variable for player in kept for variable in members[player]]
    rows = mixture.rows.copy()
    rows[:, variables] = diagram.players.encode(entity[None])[0, variables]
    one = float(diagram.expected(diagram.label_one, Mixture(rows, mixture.shares))[0].clip(0, 1))
    return one if diagram.labels(diagram.values(entity[None]))[0] else 1 - one
