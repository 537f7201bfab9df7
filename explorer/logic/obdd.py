"""A right-linear SDD, read as the ordered binary decision diagram that it is."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from explorer.logic.leaves import TRUE, literal
from explorer.logic.sdd import Sdd

_NO_NODES = np.empty(0, dtype=np.intp)


class Obdd:
    """Each node tests one feature. A literal does too, and leads to ⊥ or ⊤."""

    def __init__(self, sdd: Sdd) -> None:
        self.sdd, count = sdd, sdd.first + sdd.n_decisions
        self.branch = np.zeros((2, count), dtype=np.int32)
        """Where each node leads when its feature is 0, and when it is 1."""
        self.branch[1, sdd.first :] = sdd.elements[0::2, 1]
        self.branch[0, sdd.first :] = sdd.elements[1::2, 1]
        negatives = literal(0, False) + 2 * np.arange(sdd.n_features)
        self.branch[0, negatives] = self.branch[1, negatives + 1] = TRUE
        self._decisions = {x: (sdd.first + start, sdd.first + stop) for start, stop, x in sdd.blocks.tolist()}

    @cached_property
    def feature(self) -> np.ndarray:
        """The one that each node tests."""
        feature = np.full(self.branch.shape[1], -1, dtype=np.int16)
        for x in self.sdd.vtree.order:
            feature[self._testing(x)] = x
        return feature

    def _testing(self, x: int) -> np.ndarray:
        """Its two literals, and then its decision nodes."""
        start, stop = self._decisions.get(x, (0, 0))
        nodes = np.arange(start - 2, stop)
        nodes[:2] = literal(x, False), literal(x)
        return nodes

    def testing(self, features: Sequence[int]) -> np.ndarray:
        """The nodes that test one of these features."""
        return np.concatenate([_NO_NODES, *map(self._testing, features)])

    def entries(self, features: Sequence[int]) -> np.ndarray:
        """The nodes at which a path can first test one of these features."""
        nodes = self.testing(features)
        from_inside = np.bincount(self.branch[:, nodes].ravel(), minlength=len(self.feature))
        return nodes[self._parents[nodes] > from_inside[nodes]]

    def follow(self, nodes: np.ndarray, features: Sequence[int], bits: Sequence[int]) -> list[np.ndarray]:
        """Where entities that start at these nodes stand before each feature, from the top down, and after the last."""
        places = [nodes]
        for x, bit in zip(features, bits, strict=True):
            here = places[-1]
            places.append(np.where(self.feature[here] == x, self.branch[bit][here], here))
        return places

    @cached_property
    def _parents(self) -> np.ndarray:
        """How many edges lead to each node, with one to the root."""
        parents = np.bincount(self.sdd.elements[:, 1], minlength=len(self.feature))
        parents[self.sdd.root] += 1
        return parents
