"""Reduced ordered decision diagrams in arrays, for the questions that combine diagrams at every node.

It is `logic.mdd.Store` for many nodes at a time, with compiled kernels. Importing it loads numba.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from explorer import budget
from explorer.logic.leaves import FALSE, TRUE
from explorer.questions import store_kernels as kernels
from explorer.questions.diagram import Diagram
from explorer.questions.store_kernels import DEPTH, EDGES, NODES, PAIR

AND, OR, AND_NOT = 0b1000, 0b1110, 0b0100
"""Truth tables, with the value for f = a and g = b in bit 2a + b."""
_MAX_NODES = 2**28


class ArrayStore:
    """Nodes are numbers, over the levels of one diagram. Equal functions are the same node."""

    def __init__(self, like: Diagram, doing: str) -> None:
        self._like, self._watch = like, budget.Watch(doing)
        self._values = np.array([len(table) for table in like.tables], dtype=np.int32)
        n, self._width = len(self._values), int(self._values.max())
        self._levels = np.full(2, n, dtype=np.int32)
        self._starts = np.zeros(2, dtype=np.int64)
        """Where each node's children stand among the edges."""
        self._edges = np.zeros(2, dtype=np.int32)
        self._unique = np.zeros(4, dtype=np.int32)
        """A hash table of the nodes, at most half full."""
        self._cache = np.zeros((2, 4), dtype=np.int32)
        """Recent results of apply. A new one takes the place of an old one."""
        self._used = np.array([2, 0])
        self._stack = np.zeros((n + 1, 3), dtype=np.int32)
        self._found = np.zeros((n + 1) * self._width, dtype=np.int32)

    def __len__(self) -> int:
        return int(self._used[NODES])

    @property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return self._levels, self._starts, self._edges, self._unique, self._used

    def _make_room(self, nodes: int, edges: int) -> None:
        """For so many more of each."""
        if len(self) + nodes > len(self._levels):
            size = 1 << (len(self) + nodes).bit_length()
            budget.at_most(size, _MAX_NODES, "nodes")
            budget.reserve(70 * size, self._watch.doing.lower())
            self._levels, self._starts = np.resize(self._levels, size), np.resize(self._starts, size)
            self._cache = np.resize(self._cache, (size, 4))  # it repeats, so each result is also at its new row
            self._unique = np.zeros(2 * size, dtype=np.int32)
            kernels.fill_unique(*self._arrays, self._values)
        if self._used[EDGES] + edges > len(self._edges):
            size = 2 * int(self._used[EDGES] + edges)
            budget.reserve(8 * size, self._watch.doing.lower())
            self._edges = np.resize(self._edges, size)

    def nodes(self, level: int, children: np.ndarray) -> np.ndarray:
        """The node for each column of children."""
        m, count = children.shape
        self._make_room(count, m * count)
        result = np.empty(count, dtype=np.int32)
        kernels.make_nodes(*self._arrays, level, children.T.astype(np.int32).ravel(), m, result)
        return result

    def apply(self, rule: int, f: np.ndarray | int, g: np.ndarray | int) -> np.ndarray:
        """rule(f, g) for each pair. The operands broadcast."""
        f, g = np.broadcast_arrays(f, g)
        fs, gs = f.astype(np.int32).ravel(), g.astype(np.int32).ravel()
        results, progress = np.empty_like(fs), np.zeros(2, dtype=np.int64)
        progress[DEPTH] = -1
        steps = max(64, 2**16 // self._width)
        while progress[PAIR] < len(results):
            self._make_room(steps, steps * self._width)
            work = fs, gs, results, self._stack, self._found, progress
            kernels.apply_some(*self._arrays, self._values, self._cache, rule, *work, steps)
            self._watch.tick()
        return results.reshape(f.shape)

    def joined(self, rule: int, rows: np.ndarray) -> np.ndarray:
        """The ∧ or the ∨ of each column."""
        return reduce(lambda f, g: self.apply(rule, f, g), rows)

    def take_in(self, diagram: Diagram) -> np.ndarray:
        """The number here of each of the diagram's nodes."""
        numbers = np.arange(len(diagram), dtype=np.int32)
        for level, nodes, table in diagram.upwards():
            numbers[nodes] = self.nodes(level, numbers[table])
        return numbers

    def below(self, roots: np.ndarray) -> np.ndarray:
        """The decision nodes of these diagrams."""
        marked = np.zeros(len(self), dtype=bool)
        marked[roots] = True
        kernels.mark_below(self._levels, self._starts, self._edges, self._values, marked)
        marked[[FALSE, TRUE]] = False
        return np.flatnonzero(marked)

    def upwards(self, nodes: np.ndarray) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """From the last level up: (level, those of the nodes that are on it, their children with a row per value)."""
        levels = self._levels[nodes]
        ends = np.cumsum(np.bincount(levels, minlength=len(self._values)))
        by_level = np.split(nodes[np.argsort(levels, kind="stable")], ends[:-1])
        for level in reversed(range(len(by_level))):
            own = by_level[level]
            yield level, own, self._edges[self._starts[own] + np.arange(self._values[level])[:, None]]

    def diagram(self, roots: np.ndarray) -> tuple[Diagram, np.ndarray]:
        """Just what lies below the roots, with the first as its root, and the number that each root has there."""
        numbers = np.zeros(len(self), dtype=np.int32)
        numbers[TRUE], size, tables = TRUE, 2, []
        for _, nodes, children in self.upwards(self.below(roots)):
            numbers[nodes] = np.arange(size, size + len(nodes))
            size += len(nodes)
            tables.append(numbers[children])
        return replace(self._like, tables=tables[::-1], root=int(numbers[roots[0]])), numbers[roots]
