"""Questions about the whole classifier: which way and how often each player turns the label, and how robust it is."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from typing import Literal

import numpy as np

from explorer import budget
from explorer.errors import LimitError
from explorer.logic.leaves import FALSE, TRUE
from explorer.logic.mdd import Store
from explorer.model.distribution import Mixture
from explorer.model.entities import EntityTable
from explorer.questions import tabulated
from explorer.questions.diagram import Chances, Diagram
from explorer.questions.reasons import changes_label, flips_needed

Direction = Literal["up", "down", "both", "none"]
Pair = tuple[list[int], list[int]]
"""Two entities that differ in one player. The first has label 0, and the second label 1."""


@dataclass(frozen=True)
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

    def within(self, entity: np.ndarray, focus: Sequence[int]) -> "Influences":
        """From a game in focus, with witnesses that have the held features too."""

        def whole(values: list[int]) -> list[int]:
            bits = entity.copy()
            bits[list(focus)] = values
            return bits.tolist()

        witnesses = {name: [(whole(a), whole(b)) for a, b in pairs] for name, pairs in self.witnesses.items()}
        return replace(self, witnesses=witnesses)


@dataclass(frozen=True)
class Robustness:
    counts: list[int]
    """How many possible entities need 1, 2, … changes for the other label."""
    shares: list[float]
    """The same as probabilities under the distribution."""
    complete: bool
    """False if a limit cut the lists short, so that the other entities need more changes."""


@dataclass(frozen=True)
class Protected:
    """The decisions that turn on one player alone."""

    name: str
    decisions: int
    probability: float
    rows: int | None
    """Of the table, if there is one."""
    example: list[int] | None
    """A row of the table, where one will do."""


Found = tuple[list[dict[str, Pair]], list[float], list[int]]
"""For each player: a witness by the way that it goes, the influence, and the number of decisions."""


def influences(diagram: Diagram, mixture: Mixture) -> Influences:
    work_out = _influences_by_table if tabulated.is_quicker(diagram) else _influences_by_diagram
    found, probabilities, counts = work_out(diagram, mixture)
    names = diagram.players.names
    return Influences(
        direction={name: _direction(set(pairs)) for name, pairs in zip(names, found, strict=True)},
        influence=dict(zip(names, probabilities, strict=True)),
        decisions=dict(zip(names, counts, strict=True)),
        witnesses={
            name: [pairs[kind] for kind in ("up", "down", "both") if kind in pairs]
            for name, pairs in zip(names, found, strict=True)
        },
    )


def _influences_by_diagram(diagram: Diagram, mixture: Mixture) -> Found:
    """A player turns the label where the path reaches one of its nodes, and that node's children then disagree."""
    store = diagram.new_store("Finding each feature's influence")
    numbers = diagram.copy_into(store)
    ways_in = _ways_in(store, numbers[diagram.root])
    names, members = diagram.players.names, diagram.players.members

    nodes, events = [], []  # an event is where some child of the node gives 1 and another 0
    found: list[dict[str, Pair]] = [{} for _ in names]
    for node in store.below(numbers[diagram.root]):
        level, children = store.levels[node], store.children[node]
        player = diagram.order[level]
        if len(members[player]) == 1:
            low, high = children
            kinds = {"up": store.conjoin(high, store.negate(low)), "down": store.conjoin(low, store.negate(high))}
        else:
            some, every = reduce(store.disjoin, children), reduce(store.conjoin, children)
            kinds = {"both": store.conjoin(some, store.negate(every))}
        for kind, event in kinds.items():
            if event != FALSE:
                nodes.append(node)
                events.append(event)
                if kind not in found[player]:
                    found[player][kind] = _witness(diagram, level, _path_to(node, ways_in) | store.example(event))

    flat, places = diagram.like(store, numbers[diagram.root])
    owners = np.array([diagram.order[store.levels[node]] for node in nodes], dtype=np.intp)

    def measure(chances: Chances) -> np.ndarray:
        terms = chances.times(flat.flows(chances)[places[nodes]], flat.probabilities(chances)[places[events]])
        sums = np.zeros((len(names), terms.shape[1]), dtype=terms.dtype)
        np.add.at(sums, owners, terms)
        return sums

    return found, flat.expected(measure, mixture).tolist(), flat.counts(measure)


def _influences_by_table(diagram: Diagram, mixture: Mixture) -> Found:
    table, members = tabulated.Table(diagram, mixture), diagram.players.members
    found, probabilities, counts = [], [], []
    for player in range(len(members)):
        budget.tick("Finding each feature's influence", player / len(members))
        level = diagram.order.index(player)
        turning = table.turning(level)
        kinds = {"both": turning}
        if len(members[player]) == 1:
            is_on = np.zeros_like(turning)
            table.by_value(is_on, level)[1] = True
            kinds = {"up": turning & (is_on == table.labels), "down": turning & (is_on != table.labels)}
        found.append({kind: _witness(diagram, level, table.first(some)) for kind, some in kinds.items() if some.any()})
        count, probability = table.measure(turning)
        counts.append(count)
        probabilities.append(probability)
    return found, probabilities, counts


def _direction(kinds: set[str]) -> Direction:
    if kinds == {"up"}:
        return "up"
    if kinds == {"down"}:
        return "down"
    return "both" if kinds else "none"


def _ways_in(store: Store, root: int) -> dict[int, tuple[int, int, int]]:
    """For each node below the root, one edge that leads to it: (parent, its level, the value)."""
    return {
        child: (node, store.levels[node], value)
        for node in store.below(root)
        for value, child in enumerate(store.children[node])
    }


def _path_to(node: int, ways_in: dict[int, tuple[int, int, int]]) -> dict[int, int]:
    values = {}
    while node in ways_in:
        node, level, value = ways_in[node]
        values[level] = value
    return values


def _witness(diagram: Diagram, level: int, known: dict[int, int]) -> Pair:
    """Try every value at the level, with the others as known or else 0."""
    m = len(diagram.tables[level])
    values = np.zeros((len(diagram.order), m), dtype=np.intp)
    for other, value in known.items():
        values[other] = value
    values[level] = range(m)
    labels = [_label(diagram, column) for column in values.T.tolist()]
    zero, one = diagram.entities(values[:, [labels.index(FALSE), labels.index(TRUE)]]).tolist()
    return zero, one


def _label(diagram: Diagram, values: list[int]) -> int:
    node = diagram.root
    for level, nodes, table in diagram.downwards():
        if node >= nodes.start:
            node = table.item(values[level], node - nodes.start)
    return node


def robustness(diagram: Diagram, mixture: Mixture) -> Robustness:
    """An entity needs at most k changes if it lies within k of a 1 and within k of a 0 (Shi et al., 2020)."""
    if tabulated.is_quicker(diagram):
        return _robustness_by_table(diagram, mixture)
    store = diagram.new_store("Finding how many flips are needed")
    root = diagram.copy_into(store)[diagram.root]
    if root <= TRUE:
        return Robustness([], [], True)
    dilated = {FALSE: FALSE, TRUE: TRUE}
    near = [(root, store.negate(root))]
    with suppress(LimitError):
        while near[-1] != (TRUE, TRUE):
            ones, zeros = near[-1]
            near.append((_dilate(store, ones, dilated), _dilate(store, zeros, dilated)))

    flat, places = diagram.like(store, root)
    events = places[np.ravel(near)]

    def measure(chances: Chances) -> np.ndarray:
        return flat.probabilities(chances)[events]

    # Every entity is near one of the labels, so the two sets' sizes sum to the total plus those near both.
    counts, shares = flat.counts(measure), flat.expected(measure, mixture)
    sums = [ones + zeros for ones, zeros in zip(counts[0::2], counts[1::2], strict=True)]
    return Robustness(
        counts=[within - before for before, within in pairwise(sums)],
        shares=np.diff(shares[0::2] + shares[1::2]).clip(0, 1).tolist(),
        complete=near[-1] == (TRUE, TRUE),
    )


def _robustness_by_table(diagram: Diagram, mixture: Mixture) -> Robustness:
    table, counts, shares = tabulated.Table(diagram, mixture), [], []
    ones, zeros = table.labels, ~table.labels
    while ones.any() and zeros.any() and not (before := ones & zeros).all():
        ones, zeros = table.within_one(ones), table.within_one(zeros)
        count, share = table.measure(ones & zeros & ~before)
        counts.append(count)
        shares.append(share)
    return Robustness(counts, shares, True)


def _dilate(store: Store, f: int, dilated: dict[int, int]) -> int:
    """The entities within one change of f: the change is either at a node's own level, or further down."""
    for node in store.below(f):
        if node not in dilated:
            children = store.children[node]
            changed_here = reduce(store.disjoin, children)
            dilated[node] = store.node(store.levels[node], [store.disjoin(changed_here, dilated[c]) for c in children])
    return dilated[f]


def table_robustness(diagram: Diagram, table: EntityTable) -> list[int]:
    """How many of the table's rows need 1, 2, … changes."""
    rows = table.condensed()
    return np.bincount(flips_needed(diagram, rows.bits), rows.counts)[1:].astype(np.int64).tolist()


def protected(diagram: Diagram, found: Influences, table: EntityTable | None, player: int) -> Protected:
    name = diagram.players.names[player]
    rows, example = None, found.witnesses[name][0][0] if found.witnesses[name] else None
    if table is not None:
        turning = changes_label(diagram, diagram.values(table.bits), np.full(len(table), diagram.order.index(player)))
        rows = int(table.counts[turning].sum())
        if rows:
            example = table.bits[turning.argmax()].tolist()
    return Protected(name, found.decisions[name], found.influence[name], rows, example)
