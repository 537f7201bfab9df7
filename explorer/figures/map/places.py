"""Where each node of an SDD stands on the map, and the entity's walk through them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from explorer.logic.flows import Flows, Turn, flows_of
from explorer.logic.leaves import FALSE, TRUE, holds, literal
from explorer.logic.sdd import Sdd
from explorer.logic.vtree import Vtree
from explorer.model.distribution import Mixture
from explorer.model.players import Players

SPOTS = 1000
"""Each row is cut into this many spots. Nodes in one spot are drawn above each other."""
MOST_EDGES = 12_000
"""A larger SDD keeps only those of its edges that carry the most entities."""


@dataclass(frozen=True, eq=False)
class Edges:
    tails: np.ndarray
    heads: np.ndarray
    flow: np.ndarray
    dashed: np.ndarray
    """The branch for a 0, or the edge to a prime."""

    def __getitem__(self, kept: np.ndarray) -> "Edges":
        return Edges(self.tails[kept], self.heads[kept], self.flow[kept], self.dashed[kept])


@dataclass(frozen=True, eq=False)
class SddMap:
    """A right-linear SDD has a row per feature, and any other a row per vtree node. ⊥ and ⊤ stand below them."""

    vtree: Vtree
    players: Players
    labels: tuple[str, ...]
    """Of the rows."""
    turns: tuple[Turn, ...]
    root: int
    first: int
    """The number of the first decision node."""
    row: np.ndarray
    """By node; -1 for a literal that is not on the map."""
    probability: np.ndarray
    """By node: of label 1, for an entity that has come this far."""
    truth: np.ndarray
    flow: np.ndarray
    edges: Edges
    nodes: np.ndarray
    """Those on the map, row by row and spot by spot, with the largest of a spot first."""
    spot_starts: np.ndarray
    """Spot s of row r has the nodes from spot_starts[r * SPOTS + s] up to the next start."""
    spot_flow: np.ndarray
    """By row and spot."""
    rank: np.ndarray
    """By node: its place among those of its spot."""
    estimated: bool

    @property
    def base(self) -> float:
        return float(self.truth[self.root])

    def spots(self, nodes: np.ndarray) -> np.ndarray:
        return _spots(self.row[nodes], self.probability[nodes])

    def nodes_between(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        stretches = [self.nodes[start:stop] for start, stop in zip(starts, stops, strict=True)]
        return np.concatenate([self.nodes[:0], *stretches])

    def has(self, node: int) -> bool:
        return 0 <= node < len(self.row) and self.row[node] >= 0

    def features_in(self, row: int) -> tuple[int, ...]:
        """The features that the nodes of this row split on."""
        if self.vtree.is_right_linear:
            return self.vtree.order[row : row + 1]
        left, _ = self.vtree.children[top_down(self.vtree)[row]]
        return self.vtree.features(left)


def map_of(sdd: Sdd, players: Players, mixture: Mixture) -> SddMap:
    flows = flows_of(sdd, players, mixture)
    labels, row = _rows(sdd, players)
    probability = _probabilities(sdd, players, row, flows)

    nodes = np.flatnonzero(row >= 0).astype(np.int32)
    spots = _spots(row[nodes], probability[nodes])
    n_spots = (len(labels) + 1) * SPOTS
    spot_starts = np.concatenate([[0], np.cumsum(np.bincount(spots, minlength=n_spots))]).astype(np.int32)
    flow = flows.flow[nodes]
    spot_flow = np.bincount(spots, flow, minlength=n_spots).reshape(-1, SPOTS)
    nodes = nodes[np.argsort(spots - flow / 2)]
    rank = np.zeros(len(row), dtype=np.int32)
    rank[nodes] = np.arange(len(nodes), dtype=np.int32) - np.repeat(spot_starts[:-1], np.diff(spot_starts))

    return SddMap(
        vtree=sdd.vtree,
        players=players,
        labels=labels,
        turns=flows.turns,
        root=sdd.root,
        first=sdd.first,
        row=row,
        probability=probability,
        truth=flows.truth,
        flow=flows.flow,
        edges=_edges(sdd, row, flows),
        nodes=nodes,
        spot_starts=spot_starts,
        spot_flow=spot_flow.astype(np.float32),
        rank=rank,
        estimated=flows.estimated,
    )


def _spots(rows: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    across = np.clip((probabilities * SPOTS + 1e-6).astype(np.int32), 0, SPOTS - 1)
    return rows.astype(np.int32) * SPOTS + across


def top_down(vtree: Vtree) -> list[int]:
    """The inner nodes, each before those of its left subtree, and those before the right one's."""
    found, stack = [], [vtree.root]
    while stack:
        node = stack.pop()
        if node in vtree.children:
            found.append(node)
            stack += reversed(vtree.children[node])
    return found


def _rows(sdd: Sdd, players: Players) -> tuple[tuple[str, ...], np.ndarray]:
    """The rows' labels, and each node's row."""
    vtree, names = sdd.vtree, players.feature_names
    row_of = {node: k for k, node in enumerate(top_down(vtree))}
    row = np.full(sdd.first + sdd.n_decisions, -1, dtype=np.int16)
    row[sdd.first :] = np.repeat([row_of[node] for node in vtree.children], np.diff(sdd.bounds))
    if vtree.is_right_linear:
        labels = tuple(names[feature] for feature in vtree.order)
        is_sub = np.zeros(len(row), dtype=bool)
        is_sub[sdd.elements[:, 1]] = is_sub[sdd.root] = True
        for level, feature in enumerate(vtree.order):
            for leaf in (literal(feature, False), literal(feature)):
                if is_sub[leaf]:
                    row[leaf] = level
    else:
        labels = tuple(f"vtree node {node}" for node in row_of)
        if sdd.root < sdd.first:
            row[sdd.root] = 0
    row[[FALSE, TRUE]] = len(labels)
    return labels, row


def _probabilities(sdd: Sdd, players: Players, row: np.ndarray, flows: Flows) -> np.ndarray:
    """Between two players of a right-linear SDD, a node's probability of being true is v(S) for the players above.

    Inside a group or a prime, the way there matters. Such a node stands at the share of its entities with label 1.
    """
    depends_on_way = np.ones(len(row), dtype=bool)
    if sdd.vtree.is_right_linear:
        if not players.groups:
            return flows.truth
        depends_on_way[:] = False
        level_of = np.argsort(sdd.vtree.order)
        for group in players.groups:
            levels = level_of[list(group.members)]
            depends_on_way |= (levels.min() < row) & (row <= levels.max())
    return np.divide(flows.ones, flows.flow, out=flows.truth.copy(), where=depends_on_way & (flows.flow > 0))


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the largest values. The least of the largest in a sample spares sorting them all."""
    sample = values[:: max(len(values) // (16 * count), 1)]
    candidates = np.flatnonzero(values >= np.sort(sample)[-count])
    return candidates[np.argsort(-values[candidates])[:count]]


def _edges(sdd: Sdd, row: np.ndarray, flows: Flows) -> Edges:
    elements = np.arange(sdd.size) if sdd.size <= MOST_EDGES else _largest(flows.carried, MOST_EDGES // 4)
    tails = sdd.first + np.searchsorted(sdd.starts, elements, side="right") - 1
    primes, subs = sdd.elements[elements].T.astype(np.int64)
    carried = flows.carried[elements]
    if not sdd.vtree.is_right_linear:
        to_primes = np.repeat([False, True], len(elements))
        edges = Edges(np.tile(tails, 2), np.concatenate([subs, primes]), np.tile(carried, 2), to_primes)
        return edges[edges.heads >= sdd.first]
    literals = 2 + np.flatnonzero(row[2 : sdd.first] >= 0)
    is_positive, ones = literals % 2 == 1, flows.ones[literals]
    return Edges(
        tails=np.concatenate([tails, literals, literals]),
        heads=np.concatenate([subs, np.full(len(literals), TRUE), np.full(len(literals), FALSE)]),
        flow=np.concatenate([carried, ones, flows.flow[literals] - ones]),
        dashed=np.concatenate([primes % 2 == 0, ~is_positive, is_positive]),
    )


@dataclass(frozen=True)
class Stop:
    """A point of the walk. It has no node where the SDD skips a feature."""

    row: int
    probability: float
    node: int | None = None


@dataclass(frozen=True)
class Walk:
    """One entity's way from the base value to its label."""

    legs: tuple[tuple[Stop, Stop], ...]
    nodes: tuple[int, ...]
    label: int
    steps: dict[int, float]
    """By player: v(S + i) - v(S), with S the players before it. Empty where the SDD has no order of players."""


def walk_of(sdd: Sdd, places: SddMap, entity: np.ndarray) -> Walk:
    taken = sdd.path(entity)
    spine = [sdd.root]
    while spine[-1] in taken:
        spine.append(sdd.elements_of(spine[-1])[taken[spine[-1]]][1])
    label = int(holds(spine[-1], entity))
    spine = [node for node in spine if node > TRUE and places.has(node)] + [label]

    def stop_at(node: int) -> Stop:
        return Stop(int(places.row[node]), float(places.probability[node]), node)

    if not places.turns:
        legs = list(pairwise(spine))
        for node, k in taken.items():
            legs += [(node, child) for child in sdd.elements_of(node)[k] if child >= sdd.first and child not in spine]
        nodes = tuple(dict.fromkeys([*spine, *taken]))
        return Walk(tuple((stop_at(a), stop_at(b)) for a, b in legs), nodes, label, {})

    # Before each player's turn the entity waits at the next node of its path, whose probability is v(S).
    stops = {int(places.row[node]): stop_at(node) for node in spine}
    levels = [turn.levels.start for turn in places.turns] + [len(places.labels)]
    waiting_at = np.array(spine)[np.searchsorted(places.row[spine], levels)]
    values = places.truth[waiting_at].tolist()
    for level, value in zip(levels, values, strict=True):
        stops.setdefault(level, Stop(level, value))
    for node, following in pairwise(spine):
        level = int(places.row[node]) + 1
        stops.setdefault(level, Stop(level, float(places.probability[following])))
    steps = {turn.player: after - before for turn, (before, after) in zip(places.turns, pairwise(values), strict=True)}
    if not all(group.admits(entity[None])[0] for group in places.players.groups):
        steps = {}
    return Walk(tuple(pairwise(stops[level] for level in sorted(stops))), tuple(spine), label, steps)
