"""Reduced ordered decision diagrams, and Bryant's apply on them (1986). Importing this loads numba.

A level's variable may have more than two values, as a one-hot group does. All diagrams of one store share their
nodes, and equal functions are the same node. Unlike PySDD, this can be cancelled at any step.
"""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from explorer import budget
from explorer.logic import store_kernels as kernels
from explorer.logic.leaves import FALSE, TRUE, literal
from explorer.logic.store_kernels import NODES, REQUESTS, Arrays

Nodes = TypeVar("Nodes", int, np.ndarray)
"""One node, or an array of them to be treated alike."""

_AND, _OR, _AND_NOT = 0b1000, 0b1110, 0b0100
"""Truth tables, with the value for f = a and g = b in bit 2a + b."""
_MAX_ROWS = 2**30
_LONG = 2**21 - 1
"""An apply with more requests than this is sparing with memory."""
_BYTES_PER_NODE, _BYTES_PER_EDGE, _BYTES_PER_ROW = 18, 4, 16
"""A row is a request, or an entry of the cache."""


class Store:
    """Nodes are numbers. ⊥ and ⊤ lie below the last level."""

    def __init__(self, values: Sequence[int], doing: str) -> None:
        self.values = list(values)
        """How many values each level's variable has."""
        self.watch, self._doing = budget.Watch(doing), doing.lower()
        n, self._width = len(values), max(values, default=2)
        self._arrays = Arrays(
            values=np.array(values, dtype=np.int32),
            levels=np.full(2, n, dtype=np.uint16),
            starts=np.zeros(2, dtype=np.uint32),
            edges=np.zeros(2, dtype=np.uint32),
            links=np.zeros((2, 3), dtype=np.uint32),
            used=np.array([2, 0]),
        )
        self._cache = np.zeros((2, 4), dtype=np.int32)
        """Recent results of apply. A new one takes the place of an old one."""
        self._requests = np.zeros((0, 4), dtype=np.int32)
        self._waiting = np.zeros(n, dtype=np.int32)
        """For each level, the first of a list of requests."""
        self._work = np.zeros(self._width, dtype=np.int32)

    def __len__(self) -> int:
        return int(self._arrays.used[NODES])

    # Reading nodes.

    @property
    def levels(self) -> np.ndarray:
        """Each node's."""
        return self._arrays.levels[: len(self)]

    def children(self, level: int, nodes: np.ndarray) -> np.ndarray:
        """Of some nodes on one level: a row per value, and a column per node."""
        return kernels.children_of(self._arrays, level, _flat(nodes))

    def below(self, roots: np.ndarray | int) -> np.ndarray:
        """The decision nodes of these diagrams, children first."""
        return kernels.nodes_below(self._arrays, _flat(roots))

    def upwards(self, nodes: np.ndarray) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """From the last level up: (level, those of the nodes that are on it, their children). None is empty."""
        heights = len(self.values) - self.levels.take(nodes)
        nodes, start = nodes.take(np.argsort(heights, kind="stable")), 0
        counts = np.bincount(heights)
        for height in np.flatnonzero(counts).tolist():
            level, own = len(self.values) - height, nodes[start : start + counts[height]]
            start += len(own)
            yield level, own, self.children(level, own)

    # Making nodes.

    def node(self, level: int, children: Sequence[int]) -> int:
        """The node that goes to children[v] where this level's variable has the value v."""
        return int(self.nodes(level, np.array(children)[:, None])[0])

    def nodes(self, level: int, children: np.ndarray) -> np.ndarray:
        """The node for each column of children."""
        m, count = children.shape
        self._make_room(count, m * count)
        self.watch.tick()
        return kernels.make_nodes(self._arrays, level, _flat(children.T))

    def leaves(self, order: Sequence[int]) -> dict[int, int]:
        """The diagram of each leaf of a formula, where every level is one feature."""
        nodes = {FALSE: FALSE, TRUE: TRUE}
        for level, feature in enumerate(order):
            nodes[literal(feature)] = self.node(level, (FALSE, TRUE))
            nodes[literal(feature, False)] = self.node(level, (TRUE, FALSE))
        return nodes

    def conjoin(self, f: Nodes, g: Nodes) -> Nodes:
        return self._apply(_AND, f, g)

    def disjoin(self, f: Nodes, g: Nodes) -> Nodes:
        return self._apply(_OR, f, g)

    def without(self, f: Nodes, g: Nodes) -> Nodes:
        """f ∧ ¬g."""
        return self._apply(_AND_NOT, f, g)

    def negate(self, f: int) -> int:
        return self.without(TRUE, f)

    def exists(self, level: int, f: int) -> int:
        """∃x.f for this level's variable x: true where f is for some value of x."""
        nodes, result = self.below(f), FALSE
        if not len(nodes):
            return f
        made = np.empty(f + 1, dtype=np.int32)
        for value in range(self.values[level]):
            self._make_room(len(nodes), len(nodes) * self._width)
            result = self.disjoin(result, kernels.cofactor(self._arrays, nodes, level, value, self._work, made))
        return result

    def _apply(self, rule: int, f: Nodes, g: Nodes) -> Nodes:
        """The kernel pauses after some steps, so that the store can grow and the budget be kept."""
        steps = max(64, 2**14 // self._width)
        parts, n_before = steps * self._width, len(self)
        if isinstance(f, np.ndarray) and f.shape != np.shape(g):
            f, g = np.broadcast_arrays(f, g)
        fs, gs, progress, is_done = _flat(f), _flat(g), np.zeros(3, dtype=np.int64), False
        try:
            while not is_done:
                requests = max(int(progress[REQUESTS]), len(fs)) + parts
                self._make_room(steps, parts, requests)
                # To find equal requests, the cache must hold one level's. In a long apply those are a small share.
                self._grow_cache(max(n_before, min(requests // 4, _LONG // 4), requests // 16))
                is_done = kernels.apply_some(
                    self._arrays, self._cache, rule, fs, gs, self._requests, self._waiting, self._work, progress, steps
                )
                self.watch.tick()
        except BaseException:
            self._cache.fill(0)  # it names requests that will get no answer
            raise
        if requests > _LONG:
            self._requests = self._requests[:0].copy()
        return fs.reshape(f.shape) if isinstance(f, np.ndarray) else int(fs[0])

    def _make_room(self, nodes: int, edges: int, requests: int = 0) -> None:
        """For so many more nodes and edges, and so many requests in all."""
        old = self._arrays
        n_nodes, n_edges = old.used.tolist()
        if n_nodes + nodes > len(old.levels):
            levels, starts, links = (
                self._grown(array[:n_nodes], n_nodes + nodes) for array in (old.levels, old.starts, old.links)
            )
            self._arrays = old._replace(levels=levels, starts=starts, links=links)
        if n_edges + edges > len(old.edges):
            self._arrays = self._arrays._replace(edges=self._grown(old.edges[:n_edges], n_edges + edges))
        if requests > len(self._requests):
            self._requests = self._grown(self._requests, requests)
        size = _BYTES_PER_NODE * (n_nodes + nodes) + _BYTES_PER_EDGE * (n_edges + edges)
        size += _BYTES_PER_ROW * (requests + len(self._cache))
        budget.reserve(1.5 * size, self._doing)  # an array that grows is there twice for a moment

    def _grow_cache(self, rows: int) -> None:
        """To a power of two. A row is the last bits of a hash, so in copies of the old cache each result is found."""
        if rows > len(self._cache):
            self._cache = np.tile(self._cache, (2 ** rows.bit_length() // len(self._cache), 1))

    def _grown(self, array: np.ndarray, rows: int) -> np.ndarray:
        """With ample room, since pages that are never touched cost nothing."""
        budget.at_most(rows, _MAX_ROWS, "nodes or edges")
        grown = np.empty((min((8 if rows < 2**21 else 4) * rows, _MAX_ROWS), *array.shape[1:]), dtype=array.dtype)
        grown[: len(array)] = array
        return grown


def _flat(nodes: Any) -> np.ndarray:
    return np.array(nodes, dtype=np.int32, order="C").ravel()
