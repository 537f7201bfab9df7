"""A right-linear SDD's nodes, each read as a Shannon decomposition: if x then high, else low."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from explorer.logic.leaves import FALSE, TRUE, literal
from explorer.logic.sdd import Sdd


class Shannon:
    def __init__(self, sdd: Sdd) -> None:
        self.sdd = sdd
        self.blocks = {feature: (start, stop) for start, stop, feature in sdd.blocks.tolist()}
        self.low_high = sdd.elements[:, 1].reshape(-1, 2)[:, ::-1]

    def tests(self, x: int | None) -> tuple[np.ndarray, np.ndarray]:
        """The nodes that test a feature, with a row of their low children and one of their high."""
        if x is None:
            return np.empty(0, np.intp), np.empty((2, 0), np.intp)
        start, stop = self.blocks.get(x, (0, 0))
        nodes = np.arange(self.sdd.first + start - 2, self.sdd.first + stop)
        nodes[:2] = literal(x, False), literal(x)
        children = np.empty((2, len(nodes)), dtype=np.intp)
        children[:, :2], children[:, 2:] = [[TRUE, FALSE], [FALSE, TRUE]], self.low_high[start:stop].T
        return nodes, children

    def group_tests(self, categories: Sequence[int | None]) -> tuple[np.ndarray, np.ndarray]:
        """The nodes at which a path enters a group, and for each category the node at which it leaves."""
        inside = [x for x in self.sdd.vtree.order if x in categories]
        tests = [self.tests(x) for x in inside]
        nodes = np.concatenate([np.empty(0, np.intp), *(nodes for nodes, _ in tests)])
        from_inside = np.zeros_like(self._parents)
        for _, children in tests:
            np.add.at(from_inside, children[children > TRUE], 1)
        nodes = nodes[self._parents[nodes] > from_inside[nodes]]

        reached = np.tile(nodes, (len(categories), 1))
        for x, (own, children) in zip(inside, tests, strict=True):
            rows, columns = np.nonzero(np.isin(reached, own))
            is_high = rows == categories.index(x)
            reached[rows, columns] = children[is_high.astype(np.intp), np.searchsorted(own, reached[rows, columns])]
        return nodes, reached

    @cached_property
    def _parents(self) -> np.ndarray:
        """How many edges lead to each node, with one to the root."""
        parents = np.bincount(self.sdd.elements[:, 1], minlength=self.sdd.first + self.sdd.n_decisions)
        parents[self.sdd.root] += 1
        return parents
