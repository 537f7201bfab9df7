"""Vtrees: full binary trees with a feature at each leaf (Pipatsrisawat and Darwiche, 2008).

An inner node splits its features into X on the left and Y on the right. An SDD node that respects it has primes
over X and subs over Y. On a right-linear vtree each X is one feature, and the SDD is an OBDD.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

KINDS = ("right-linear", "left-linear", "balanced", "minimised")


def _split(kind: str, start: int, stop: int) -> int:
    """Where the leaves from `start` up to `stop` part into left and right."""
    if kind == "left-linear":
        return stop - 1
    return start + (stop - start) // 2


def _right_linear(n_leaves: int) -> dict[int, tuple[int, int]]:
    """Each inner node has a leaf on its left, and on its right the next inner node, or the last leaf."""
    last = 2 * n_leaves - 2
    children = {node: (node - 1, node + 2) for node in range(last - 1, 0, -2)}
    if children:
        children[last - 1] = last - 2, last
    return children


def is_leaf(node: int) -> bool:
    return node % 2 == 0


@dataclass(frozen=True)
class Vtree:
    """Nodes are numbered left to right, as in the SDD package, so leaves are even and inner nodes odd."""

    order: tuple[int, ...]
    """The feature at each leaf."""
    children: dict[int, tuple[int, int]]
    """Of each inner node, with children listed before their parent."""

    @classmethod
    def of_kind(cls, kind: str, order: Sequence[int]) -> Self:
        if kind == "right-linear":
            return cls(tuple(order), _right_linear(len(order)))

        def number(start: int, stop: int) -> int:
            """Of the node over these leaves. An inner node stands just before its right child's first leaf."""
            if stop - start == 1:
                return 2 * start
            return 2 * _split(kind, start, stop) - 1

        children, spans = {}, [(0, len(order))]
        for start, stop in spans:
            if stop - start > 1:
                split = _split(kind, start, stop)
                children[number(start, stop)] = number(start, split), number(split, stop)
                spans += [(start, split), (split, stop)]
        return cls(tuple(order), dict(reversed(children.items())))

    @property
    def root(self) -> int:
        return next(reversed(self.children), 0)

    def feature(self, node: int) -> int | None:
        """The feature at a leaf; None for an inner node."""
        return self.order[node // 2] if is_leaf(node) else None

    def span(self, node: int) -> range:
        """The nodes of the subtree at `node`: all from its first leaf to its last."""
        first = last = node
        while not is_leaf(first):
            first, _ = self.children[first]
        while not is_leaf(last):
            _, last = self.children[last]
        return range(first, last + 1)

    def features(self, node: int) -> tuple[int, ...]:
        """The features below a node, left to right."""
        span = self.span(node)
        return self.order[span[0] // 2 : span[-1] // 2 + 1]

    @cached_property
    def is_right_linear(self) -> bool:
        return all(is_leaf(left) for left, _ in self.children.values())
