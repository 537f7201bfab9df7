"""Which way and how often each player turns the label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal

import numpy as np

from explorer import budget
from explorer.errors import counted
from explorer.logic.leaves import FALSE, TRUE
from explorer.model.distribution import Mixture
from explorer.questions import tabulated
from explorer.questions.diagram import Chances, PlayerDiagram
from explorer.words import elided

Direction = Literal["up", "down", "both", "none"]
Pair = tuple[list[int], list[int]]
"""Two entities that differ in one player. The first has label 0, and the second label 1."""


@dataclass(frozen=True, repr=False)
class Influences:
    """Each by the player's name."""

    direction: dict[str, Direction]
    """Whether turning a feature on can raise the label, lower it, do both or do neither. Groups have both or none."""
    influence: dict[str, float]
    """The probability that a flip of the feature, or some change of the group's category, changes the label."""
    decisions: dict[str, int]
    """For how many possible entities it does."""
    witnesses: dict[str, list[Pair]]
    """One for each way that it goes, up first."""

    def __repr__(self) -> str:
        largest = sorted(self.influence, key=lambda name: -self.influence[name])[:3]
        shown = ", ".join(f"{elided(name, 30)} {self.influence[name]:.3f} ({self.direction[name]})" for name in largest)
        return f"<{type(self).__name__}: {counted(len(self.influence), 'player')} · most influence: {shown}>"

    def within(self, entity: np.ndarray, focus: Sequence[int]) -> "Influences":
        """From a game in focus, with witnesses that have the held features too."""

        def whole(values: list[int]) -> list[int]:
            bits = entity.copy()
            bits[list(focus)] = values
            return bits.tolist()

        witnesses = {name: [(whole(a), whole(b)) for a, b in pairs] for name, pairs in self.witnesses.items()}
        return replace(self, witnesses=witnesses)


@dataclass(frozen=True)
class _Turns:
    """What is known of each level's player."""

    probabilities: list[float]
    counts: list[int]
    ways: list[tuple[int, Direction]]
    """Each level with each way that it can turn the label, up first."""
    examples: np.ndarray
    """A column of values for each of those ways. The level's own value is left open."""


def influences(diagram: PlayerDiagram, mixture: Mixture) -> Influences:
    work_out = _by_table if tabulated.is_quicker(diagram) else _by_diagram
    turns, names = work_out(diagram, mixture), diagram.players.names
    direction: dict[str, Direction] = dict.fromkeys(names, "none")
    witnesses: dict[str, list[Pair]] = {name: [] for name in names}
    for (level, way), pair in zip(turns.ways, _witnesses(diagram, turns), strict=True):
        name = names[diagram.order[level]]
        direction[name] = "both" if witnesses[name] else way
        witnesses[name].append(pair)
    levels = dict(zip(names, np.argsort(diagram.order).tolist(), strict=True))
    return Influences(
        direction=direction,
        influence={name: turns.probabilities[level] for name, level in levels.items()},
        decisions={name: turns.counts[level] for name, level in levels.items()},
        witnesses=witnesses,
    )


def _is_group(diagram: PlayerDiagram, level: int) -> bool:
    return len(diagram.players.members[diagram.order[level]]) > 1


def _by_table(diagram: PlayerDiagram, mixture: Mixture) -> _Turns:
    table, n = tabulated.Table(diagram, mixture), len(diagram.order)
    probabilities, counts, ways, examples = [], [], [], []
    for level in range(n):
        budget.tick("Finding each feature's influence", level / n)
        turning = table.turning(level)
        kinds: dict[Direction, np.ndarray] = {"both": turning}
        if not _is_group(diagram, level):
            is_on = np.zeros_like(turning)
            table.by_value(is_on, level)[1] = True
            kinds = {"up": turning & (is_on == table.labels), "down": turning & (is_on != table.labels)}
        for way, entities in kinds.items():
            if entities.any():
                ways.append((level, way))
                examples.append(np.unravel_index(entities.argmax(), table.shape))
        count, probability = table.measure(turning)
        counts.append(count)
        probabilities.append(probability)
    return _Turns(probabilities, counts, ways, np.array(examples, dtype=np.intp).reshape(-1, n).T)


def _by_diagram(given: PlayerDiagram, mixture: Mixture) -> _Turns:
    """A player turns the label where the path reaches one of its nodes, and that node's children then disagree."""
    store = given.new_store("Finding each feature's influence")
    diagram = given.of_node(store, given.root_in(store))  # without the nodes that no entity reaches
    numbers = diagram.put_in(store)

    # Each node has two events, in which the later players make its children disagree in one way or the other.
    events = np.zeros((len(diagram), 2), dtype=np.int32)
    for level, nodes, table in diagram.upwards():
        children = numbers[table]
        if _is_group(diagram, level):
            events[nodes, 0] = store.without(reduce(store.disjoin, children), reduce(store.conjoin, children))
        else:
            low, high = children
            events[nodes, 0] = store.without(high, low)
            events[nodes, 1] = store.without(low, high)
    of_events, places = diagram.like(store, events.ravel())
    events = places.reshape(events.shape)
    del store

    def measure(chances: Chances) -> np.ndarray:
        disagreeing = of_events.probabilities(chances)[events].sum(axis=1)
        terms = chances.times(diagram.flows(chances), disagreeing)
        return np.array([terms[nodes].sum(axis=0) for nodes in diagram.spans])

    ways: list[tuple[int, Direction]] = []
    reached, happening = [], []
    for level, nodes, _ in diagram.downwards():
        kinds: tuple[Direction, ...] = ("both",) if _is_group(diagram, level) else ("up", "down")
        for column, way in enumerate(kinds):
            possible = nodes.start + np.flatnonzero(events[nodes, column] != FALSE)
            if len(possible):
                ways.append((level, way))
                reached.append(possible[0])
                happening.append(events[possible[0], column])
    # A path sets only levels above its node, and an event only levels below.
    examples = _paths_to(diagram, np.array(reached, np.intp)) + _paths_from(of_events, np.array(happening, np.intp))
    larger = max(diagram, of_events, key=len)  # whose size bounds the batches
    return _Turns(larger.expected(measure, mixture).tolist(), larger.counts(measure), ways, examples)


def _paths_to(diagram: PlayerDiagram, nodes: np.ndarray) -> np.ndarray:
    """For each node, values that lead from the root to it, with 0 at every level that doesn't matter."""
    parents, by_value = np.zeros((2, len(diagram)), dtype=np.intp)
    for _, span, table in diagram.downwards():
        for value, children in enumerate(table):
            parents[children], by_value[children] = np.arange(span.start, span.stop), value
    values = np.zeros((len(diagram.order), len(nodes)), dtype=np.intp)
    for level, span, _ in diagram.upwards():
        is_here = (span.start <= parents[nodes]) & (parents[nodes] < span.stop)
        values[level] = np.where(is_here, by_value[nodes], 0)
        nodes = np.where(is_here, parents[nodes], nodes)
    return values


def _paths_from(diagram: PlayerDiagram, nodes: np.ndarray) -> np.ndarray:
    """For each node of a reduced diagram, values that lead to label 1, with 0 at every level that doesn't matter."""
    values = np.zeros((len(diagram.order), len(nodes)), dtype=np.intp)
    for level in range(len(values)):
        children = diagram.children(level, nodes)
        values[level] = (children != FALSE).argmax(axis=0)
        nodes = children[values[level], np.arange(len(nodes))]
    return values


def _witnesses(diagram: PlayerDiagram, turns: _Turns) -> list[Pair]:
    """Try every value at each example's own level."""
    if not turns.ways:
        return []
    levels, each = np.array([level for level, _ in turns.ways]), np.arange(len(turns.ways))
    arities = np.array([len(table) for table in diagram.tables])[levels]

    def with_own(values: np.ndarray) -> np.ndarray:
        examples = turns.examples.copy()
        examples[levels, each] = values
        return examples

    labels = np.array([diagram.labels(with_own(value % arities)) for value in range(arities.max())])
    zeros, ones = (diagram.entities(with_own((labels == label).argmax(axis=0))) for label in (FALSE, TRUE))
    return list(zip(zeros.tolist(), ones.tolist(), strict=True))
