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
from explorer.logic.store_kernels import DEPTH, EDGES, NODES, PAIR, Arrays

Nodes = TypeVar("Nodes", int, np.ndarray)
"""One node, or an array of them to be treated alike."""

_AND, _OR, _AND_NOT, _XOR = 0b1000, 0b1110, 0b0100, 0b0110
"""Truth tables, with the value for f = a and g = b in bit 2a + b."""
_MAX_NODES = 2**28
_MAX_CACHE = 2**24


class Store:
    """Nodes are numbers. ⊥ and ⊤ lie below the last level."""

    def __init__(self, values: Sequence[int], doing: str) -> None:
        self.values = list(values)
        """How many values each level's variable has."""
        self.watch = budget.Watch(doing)
        n, self._width = len(values), max(values, default=2)
        self._arrays = Arrays(
            values=np.array(values, dtype=np.int32),
            levels=np.full(2, n, dtype=np.int32),
            starts=np.zeros(2, dtype=np.int64),
            edges=np.zeros(2, dtype=np.int32),
            unique=np.zeros(4, dtype=np.int32),
            used=np.array([2, 0]),
        )
        self._cache = np.zeros((2, 4), dtype=np.int32)
        """Recent results of apply. A new one takes the place of an old one."""
        self._stack = np.zeros((n + 1, 3), dtype=np.int32)
        self._found = np.zeros((n + 1) * self._width, dtype=np.int32)

    def __len__(self) -> int:
        return int(self._arrays.used[NODES])

    # Reading nodes.

    @property
    def levels(self) -> np.ndarray:
        """Each node's."""
        return self._arrays.levels

    def children(self, level: int, nodes: np.ndarray) -> np.ndarray:
        """Of some nodes on one level: a row per value, and a column per node."""
        return self._arrays.edges[self._arrays.starts[nodes] + np.arange(self.values[level])[:, None]]

    def below(self, roots: np.ndarray | int) -> np.ndarray:
        """The decision nodes of these diagrams, children first."""
        return np.sort(kernels.nodes_below(self._arrays, _flat(roots)))

    def upwards(self, nodes: np.ndarray) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """From the last level up: (level, those of the nodes that are on it, their children). None is empty."""
        nodes = nodes[np.argsort(-self.levels[nodes], kind="stable")]
        for own in np.split(nodes, 1 + np.flatnonzero(np.diff(self.levels[nodes]))) if len(nodes) else ():
            level = int(self.levels[own[0]])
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

    def differ(self, f: Nodes, g: Nodes) -> Nodes:
        return self._apply(_XOR, f, g)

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
            result = self.disjoin(result, kernels.cofactor(self._arrays, nodes, level, value, self._found, made))
        return result

    def _apply(self, rule: int, f: Nodes, g: Nodes) -> Nodes:
        """The kernel pauses after some steps, so that the store can grow and the budget be kept."""
        shape, steps = (), max(64, 2**14 // self._width)
        if isinstance(f, np.ndarray):
            f, g = np.broadcast_arrays(f, g)
            shape = f.shape
        fs, gs = _flat(f), _flat(g)
        results, progress = np.empty_like(fs), np.zeros(2, dtype=np.int64)
        progress[DEPTH], taken = -1, 0
        while progress[PAIR] < len(results):
            self._make_room(steps, steps * self._width)
            if taken > 8 * len(self._cache):  # a long apply that makes few nodes would forget too much
                self._grow_cache(min(2 * len(self._cache), _MAX_CACHE))
            kernels.apply_some(
                self._arrays, self._cache, rule, fs, gs, results, self._stack, self._found, progress, steps
            )
            taken += steps
            self.watch.tick()
        return results.reshape(shape) if isinstance(f, np.ndarray) else int(results[0])

    def _make_room(self, nodes: int, edges: int) -> None:
        """For so many more of each."""
        old = self._arrays
        if len(self) + nodes > len(old.levels):
            size = 1 << (len(self) + nodes).bit_length()
            budget.at_most(size, _MAX_NODES, "nodes")
            budget.reserve(70 * size, self.watch.doing.lower())
            levels, starts = _grown(old.levels, size), _grown(old.starts, size)
            self._arrays = old._replace(levels=levels, starts=starts, unique=np.zeros(2 * size, dtype=np.int32))
            kernels.fill_unique(self._arrays)
            self._grow_cache(size)
        if old.used[EDGES] + edges > len(old.edges):
            size = 2 * int(old.used[EDGES] + edges)
            budget.reserve(8 * size, self.watch.doing.lower())
            self._arrays = self._arrays._replace(edges=_grown(old.edges, size))

    def _grow_cache(self, rows: int) -> None:
        if rows > len(self._cache):  # it repeats, so each result is also at its new row
            self._cache = np.tile(self._cache, (rows // len(self._cache), 1))


def _grown(array: np.ndarray, size: int) -> np.ndarray:
    return np.concatenate([array, np.zeros(size - len(array), dtype=array.dtype)])


def _flat(nodes: Any) -> np.ndarray:
    return np.array(nodes, dtype=np.int32, order="C").ravel()
