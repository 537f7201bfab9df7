"""The classifier as an ordered decision diagram over the players, on which every question is asked.

A level tests one player: a feature, with two values, or a one-hot group, with a value per category. So the diagram
knows only the possible entities, and no question has to think about groups. Without groups it is the right-linear SDD.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Self

import numpy as np

from explorer import budget, pipeline
from explorer.logic.counting import exact_counts
from explorer.logic.leaves import FALSE, TRUE
from explorer.logic.obdd import Obdd
from explorer.logic.sdd import Sdd
from explorer.model.distribution import Mixture
from explorer.model.players import Players
from explorer.runtime.graph import HERE, stage

if TYPE_CHECKING:
    from explorer.logic.store import Store

_BYTES_PER_EDGE, _BYTES_PER_NEW_EDGE = 8, 40
"""An edge, with its share of a pass that counts; and what else it takes while its level is being made."""


@dataclass(frozen=True)
class Chances:
    """The probability of each value at each level, with a column for each of several distributions."""

    levels: list[np.ndarray]
    moduli: np.ndarray | None = None
    """Where they are residues, for exact counts. A level's values are then equally probable."""

    def times(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        if self.moduli is None:
            return a * b
        return (a % self.moduli) * (b % self.moduli) % self.moduli

    def mean(self, level: int, numbers: np.ndarray) -> np.ndarray:
        """Over a level's values, of numbers by value, node and distribution."""
        chances = self.levels[level]
        if self.moduli is None:
            return (chances[:, None] * numbers).sum(axis=0)
        total = numbers.sum(axis=0, dtype=np.uint64)
        if len(numbers) > 4:  # the product would overflow
            total %= self.moduli
        return total * chances[0] % self.moduli


Measure = Callable[[Chances], np.ndarray]
"""The probabilities of some events: a row for each, and a column for each distribution."""


@dataclass(frozen=True, eq=False)
class PlayerDiagram:
    """Nodes 0 and 1 are the labels. The others are numbered from the last level up, and an edge may skip levels."""

    players: Players
    order: tuple[int, ...]
    """The player at each level."""
    tables: list[np.ndarray]
    """For each level, its nodes' children: int32, a row per value and a column per node."""
    root: int

    @classmethod
    def of(
        cls, sdd: Sdd, players: Players, variables: Sequence[int] | None = None, order: Sequence[int] | None = None
    ) -> Self:
        """From a right-linear SDD whose order keeps each group together.

        Its feature i is the players' variable i, or else variables[i]. If it lacks a player, `order` must be given.
        """
        variables = range(sdd.n_features) if variables is None else variables
        order = order or player_order(players, [variables[i] for i in sdd.vtree.order])
        features, members = {variable: i for i, variable in enumerate(variables)}, players.members
        obdd = Obdd(sdd)
        numbers = np.zeros(sdd.first + sdd.n_decisions, dtype=np.int32)
        numbers[TRUE], size = TRUE, 2
        tables: list[np.ndarray] = []
        for player in reversed(order):
            budget.tick("Preparing the diagram", len(tables) / len(order))
            own = [features.get(variable) for variable in members[player]]
            if len(own) == 1:
                nodes = obdd.testing([x for x in own if x is not None])
                table, places = numbers.take(obdd.branch.take(nodes, axis=1)), np.arange(size, size + len(nodes))
            else:
                tested = [x for x in sdd.vtree.order if x in own]
                nodes = obdd.entries(tested)
                exits = [obdd.follow(nodes, tested, [int(x == category) for x in tested])[-1] for category in own]
                table, places = _reduced(numbers.take(exits), size)
            numbers[nodes] = places
            size += table.shape[1]
            tables.append(table)
        return cls(players, tuple(order), tables[::-1], int(numbers[sdd.root]))

    @cached_property
    def spans(self) -> list[slice]:
        """Each level's nodes."""
        spans, start = [], 2
        for table in reversed(self.tables):
            spans.append(slice(start, start + table.shape[1]))
            start += table.shape[1]
        return spans[::-1]

    def __len__(self) -> int:
        return self.spans[0].stop

    @cached_property
    def total(self) -> int:
        """The number of possible entities."""
        return math.prod(len(table) for table in self.tables)

    def downwards(self) -> Iterator[tuple[int, slice, np.ndarray]]:
        """(level, its nodes, their children), from the root."""
        return zip(range(len(self.tables)), self.spans, self.tables, strict=True)

    def upwards(self) -> Iterator[tuple[int, slice, np.ndarray]]:
        return reversed(list(self.downwards()))

    def used_features(self) -> list[int]:
        """Those of the players that some entity's path tests, and that so can change a label."""
        reached = np.arange(len(self)) == self.root
        used: list[int] = []
        for level, nodes, table in self.downwards():
            if reached[nodes].any():
                used += self.players.members[self.order[level]]
                reached[table[:, reached[nodes]]] = True
        return sorted(i for i in used if i < len(self.players.feature_names))

    # Entities, as a row per level and a column per entity.

    def values(self, entities: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(self.players.values(entities)[:, list(self.order)].T, dtype=np.intp)

    def entities(self, values: np.ndarray) -> np.ndarray:
        """The rows of features that have these values."""
        rows, members = np.zeros((values.shape[1], self.players.n_variables), dtype=np.uint8), self.players.members
        for player, own in zip(self.order, values, strict=True):
            if len(members[player]) == 1:
                rows[:, members[player][0]] = own
            else:
                rows[np.arange(len(rows)), np.array(members[player])[own]] = 1
        return rows[:, : len(self.players.feature_names)]

    def children(self, level: int, nodes: np.ndarray) -> np.ndarray:
        """A row per value, with where each of these nodes goes. One that lies below the level stays where it is."""
        start, table = self.spans[level].start, self.tables[level]
        if not table.size:
            return np.tile(nodes, (len(table), 1))
        return np.where(nodes >= start, table.take(nodes - start, axis=1, mode="clip"), nodes)

    def labels(self, values: np.ndarray) -> np.ndarray:
        each, nodes = np.arange(values.shape[1]), np.full(values.shape[1], self.root)
        for level, own in enumerate(values):
            nodes = self.children(level, nodes)[own, each]
        return nodes

    # Probabilities and counts.

    def probabilities(self, chances: Chances) -> np.ndarray:
        """Each node's probability of label 1."""
        dtype = chances.levels[0].dtype if chances.moduli is None else np.uint32  # a residue needs no more
        result = np.empty((len(self), chances.levels[0].shape[1]), dtype=dtype)
        result[FALSE], result[TRUE] = 0, 1
        for level, nodes, table in self.upwards():
            result[nodes] = chances.mean(level, result.take(table, axis=0))
        return result

    def flows(self, chances: Chances) -> np.ndarray:
        """The probability that an entity's path goes through each node."""
        result = np.zeros((len(self), chances.levels[0].shape[1]), dtype=chances.levels[0].dtype)
        result[self.root] = 1
        for level, nodes, table in self.downwards():
            for chance, children in zip(chances.levels[level], table, strict=True):
                np.add.at(result, children, chances.times(chance, result[nodes]))
        return result

    def chances(self, rows: np.ndarray) -> Chances:
        """From rows that give each variable's probability of being 1."""
        levels, members = [], self.players.members
        for player in self.order:
            own = rows[:, list(members[player])].T
            levels.append(own if len(own) > 1 else np.vstack([1 - own, own]))
        return Chances(levels)

    def expected(self, measure: Measure, mixture: Mixture) -> np.ndarray:
        """The events' probabilities under a distribution."""
        parts = []
        for start in range(0, len(mixture.rows), self.batch):
            budget.tick("Weighing the entities", start / len(mixture.rows))
            some = slice(start, start + self.batch)
            parts.append(measure(self.chances(mixture.rows[some])) @ mixture.shares[some])
        return np.sum(parts, axis=0)

    def counts(self, measure: Measure) -> list[int]:
        """How many possible entities each event has."""

        def residues(moduli: np.ndarray) -> np.ndarray:
            uniform = {}
            for m in {len(table) for table in self.tables}:
                uniform[m] = np.tile(np.array([pow(m, -1, modulus) for modulus in moduli.tolist()], np.uint64), (m, 1))
            return measure(Chances([uniform[len(table)] for table in self.tables], moduli))

        return exact_counts(self.total, residues, self.batch)

    def label_one(self, chances: Chances) -> np.ndarray:
        """The measure of one event: that the label is 1."""
        return self.probabilities(chances)[[self.root]]

    @property
    def batch(self) -> int:
        """How many entities or distributions to take through the diagram at once."""
        return max(1, 2**22 // len(self))

    def combined(self, other: "PlayerDiagram", rule: np.ufunc) -> "PlayerDiagram":
        """The diagram of rule(this label, the other's), with a node for each pair that some entity reaches together.

        It is not reduced. Counts and shortest paths don't need that, and a store would take several times as long.
        """
        from explorer.logic.compilers.kernels import intern

        watch, wide = budget.Watch("Combining the diagrams"), len(other)
        pairs = np.array([self.root * wide + other.root])  # each as one number, with two digits in base `wide`
        tables: list[np.ndarray] = []
        n_edges = 0
        for level, own in enumerate(self.tables):
            watch.tick(level / len(self.tables))
            new_edges = len(own) * len(pairs)
            n_edges += new_edges
            budget.reserve(_BYTES_PER_EDGE * n_edges + _BYTES_PER_NEW_EDGE * new_edges, "combining the diagrams")
            children = self.children(level, pairs // wide) * wide + other.children(level, pairs % wide)
            rows = children.reshape(-1, 1)
            places, count = intern(rows.view(np.uint64))
            pairs = rows[:count, 0]
            tables.append(places.view(np.int32).reshape(children.shape))

        # Below the last level are pairs of labels. From there up, places in the next level become nodes' numbers.
        tables[-1][:] = rule(pairs // wide, pairs % wide).take(tables[-1])
        start = 2
        for below, table in pairwise(reversed(tables)):
            table += start
            start += below.shape[1]
        return replace(self, tables=tables, root=start)

    # Diagrams that are built in many steps are kept reduced, in a store.

    def new_store(self, doing: str) -> "Store":
        """An empty one with these levels."""
        from explorer.logic.store import Store

        return Store([len(table) for table in self.tables], doing)

    def put_in(self, store: "Store") -> np.ndarray:
        """The number that each node gets there."""
        numbers = np.arange(len(self), dtype=np.int32)
        for level, nodes, table in self.upwards():
            numbers[nodes] = store.nodes(level, numbers.take(table))
        return numbers

    def root_in(self, store: "Store") -> int:
        return int(self.put_in(store)[self.root])

    def like(self, store: "Store", roots: np.ndarray) -> tuple["PlayerDiagram", np.ndarray]:
        """What lies below some of a store's nodes, with the first as its root, and the number that each has in it."""
        numbers, size = np.zeros(len(store), dtype=np.int32), 2
        numbers[TRUE] = TRUE
        tables = [table[:, :0] for table in self.tables]
        for level, nodes, children in store.upwards(store.below(roots)):
            numbers[nodes] = np.arange(size, size + len(nodes))
            size += len(nodes)
            tables[level] = numbers.take(children)
        return replace(self, tables=tables, root=int(numbers[roots[0]])), numbers[roots]

    def of_node(self, store: "Store", root: int) -> "PlayerDiagram":
        return self.like(store, np.array([root]))[0]


def player_order(players: Players, variables: Sequence[int]) -> tuple[int, ...]:
    """The players, as their variables first come."""
    player_of = players.player_of.tolist()
    return tuple(dict.fromkeys(player_of[variable] for variable in variables))


def _reduced(children: np.ndarray, start: int) -> tuple[np.ndarray, np.ndarray]:
    """A level without idle tests or equal nodes, and the number that each of its nodes then has."""
    idle = (children == children[0]).all(axis=0)
    table, places = np.unique(children[:, ~idle], axis=1, return_inverse=True)
    numbers = children[0].copy()
    numbers[~idle] = start + places.ravel()
    return np.ascontiguousarray(table), numbers


# Where the questions join the stage graph. Answers are the same on every vtree, but need an order of the players.

_ordered_sdd = pipeline.game_sdd.given({pipeline.route: "direct", pipeline.vtree_kind: "right-linear"})


@stage(_ordered_sdd, pipeline.players, worker=lambda sdd, _: HERE if sdd.size <= pipeline.SMALL else "analysis")
def player_diagram(sdd: Sdd, players: Players) -> PlayerDiagram:
    return PlayerDiagram.of(sdd, players)
