"""Reduced ordered decision diagrams that are built node by node (Bryant, 1986).

A level's variable may have more than two values, as a one-hot group does. All diagrams of one store share their
nodes, and equal functions are the same node. Unlike PySDD, this can be cancelled at any step.
"""

import sys
import threading
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from explorer import budget
from explorer.logic.leaves import FALSE, TRUE, literal

_SHALLOW = 150
"""So many levels fit into Python's usual limit on recursion."""
_LIMIT_LOCK = threading.RLock()


class Store:
    """Nodes are numbers. ⊥ and ⊤ lie below the last level."""

    def __init__(self, values: Sequence[int], doing: str) -> None:
        self.values = list(values)
        """How many values each level's variable has."""
        self.levels = [len(values), len(values)]
        self.children: list[tuple[int, ...]] = [(), ()]
        self._unique: list[dict[tuple[int, ...], int]] = [{} for _ in values]
        self._applied: tuple[dict[int, int], ...] = ({}, {})
        self._negated = {FALSE: TRUE, TRUE: FALSE}
        self.watch, self._steps = budget.Watch(doing), 0

    def recursing(self, function: Callable[..., int], *arguments: Any) -> int:
        """Call a function whose calls nest level by level. With many levels, Python's limit is raised meanwhile."""
        if len(self.values) <= _SHALLOW:
            return function(*arguments)
        with _LIMIT_LOCK:
            limit = sys.getrecursionlimit()
            sys.setrecursionlimit(limit + 3 * len(self.values))
            try:
                return function(*arguments)
            finally:
                sys.setrecursionlimit(limit)

    def node(self, level: int, children: Sequence[int]) -> int:
        """The node that goes to children[v] where this level's variable has the value v."""
        self._steps += 1
        if self._steps % 1024 == 0:
            self.watch.tick()
        if children.count(children[0]) == len(children):
            return children[0]
        key = tuple(children)
        node = self._unique[level].setdefault(key, len(self.levels))
        if node == len(self.levels):
            self.levels.append(level)
            self.children.append(key)
        return node

    def leaves(self, order: Sequence[int]) -> dict[int, int]:
        """The diagram of each leaf of a formula, where every level is one feature."""
        nodes = {FALSE: FALSE, TRUE: TRUE}
        for level, feature in enumerate(order):
            nodes[literal(feature)] = self.node(level, (FALSE, TRUE))
            nodes[literal(feature, False)] = self.node(level, (TRUE, FALSE))
        return nodes

    def cofactors(self, node: int, level: int) -> tuple[int, ...]:
        """The node's function for each value of a variable at or above its own level."""
        if self.levels[node] == level:
            return self.children[node]
        return (node,) * self.values[level]

    def conjoin(self, f: int, g: int) -> int:
        return self.recursing(self._apply, FALSE, f, g)

    def disjoin(self, f: int, g: int) -> int:
        return self.recursing(self._apply, TRUE, f, g)

    def _apply(self, absorbing: int, f: int, g: int) -> int:
        """Bryant's apply. ⊥ absorbs the other operand of an ∧, and ⊤ that of an ∨."""
        if f > g:
            f, g = g, f
        if f <= TRUE:
            return f if f == absorbing else g
        if f == g:
            return f
        known, pair = self._applied[absorbing], f << 32 | g
        result = known.get(pair)
        if result is None:
            level = min(self.levels[f], self.levels[g])
            of_f, of_g = self.cofactors(f, level), self.cofactors(g, level)
            if len(of_f) == 2:  # the usual case, spelt out for speed
                children: tuple[int, ...] = (
                    self._apply(absorbing, of_f[0], of_g[0]),
                    self._apply(absorbing, of_f[1], of_g[1]),
                )
            else:
                children = tuple([self._apply(absorbing, a, b) for a, b in zip(of_f, of_g, strict=True)])
            result = known[pair] = self.node(level, children)
        return result

    def negate(self, f: int) -> int:
        return self.recursing(self._negate, f)

    def _negate(self, f: int) -> int:
        if f not in self._negated:
            self._negated[f] = self.node(self.levels[f], [self._negate(child) for child in self.children[f]])
        return self._negated[f]

    def exists(self, level: int, f: int) -> int:
        """∃x.f for this level's variable x: true where f is for some value of x."""
        return self.recursing(self._exists, level, f, {})

    def _exists(self, level: int, f: int, known: dict[int, int]) -> int:
        if self.levels[f] > level:
            return f
        if f not in known:
            if self.levels[f] == level:
                known[f] = reduce(self.disjoin, self.children[f])
            else:
                known[f] = self.node(self.levels[f], [self._exists(level, child, known) for child in self.children[f]])
        return known[f]

    def below(self, root: int) -> list[int]:
        """The decision nodes of one diagram, children first."""
        seen, queue = {FALSE, TRUE}, [root]
        for node in queue:
            if node not in seen:
                seen.add(node)
                queue += self.children[node]
        return sorted(seen - {FALSE, TRUE})
