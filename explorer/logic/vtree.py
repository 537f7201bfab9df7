"""Vtrees: full binary trees with a feature at each leaf (Pipatsrisawat and Darwiche, 2008).

An inner node splits its features into X on the left and Y on the right. An SDD node that respects it has primes
over X and subs over Y. On a right-linear vtree each X is one feature, and the SDD is an OBDD.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

KINDS = ("right-linear", "left-linear", "balanced", "minimised")

Kind = str | tuple[int, ...]
"""One of KINDS, or any shape: the depth of each inner node, from left to right.

Of the inner nodes between some leaves, the least deep is their root. So any numbers give a tree, and leaves past
their end hang below on the right.
"""


def _split(kind: Kind, start: int, stop: int) -> int:
    """Where the leaves from `start` up to `stop` part into left and right."""
    if isinstance(kind, tuple):
        return 1 + min(range(start, min(stop - 1, len(kind))), key=kind.__getitem__, default=start)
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
    def of_kind(cls, kind: Kind, order: Sequence[int]) -> Self:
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
    def depths(self) -> tuple[int, ...]:
        """Of the inner nodes, from left to right."""
        depth = {self.root: 0}
        for parent, children in reversed(self.children.items()):
            depth |= dict.fromkeys(children, depth[parent] + 1)
        return tuple(depth[node] for node in sorted(self.children))

    def rotated(self, node: int) -> "Vtree":
        """With an inner node lifted above its parent. The order stays, and so does every node's number."""
        depths = [2 * depth for depth in self.depths]
        depths[node // 2] -= 3
        return Vtree.of_kind(tuple(depths), self.order)

    def swapped(self, node: int) -> "Vtree":
        """With the two sides of an inner node exchanged."""
        span, order, depths = self.span(node), self.order, self.depths
        first, own, last = span[0] // 2, node // 2, span[-1] // 2
        return Vtree.of_kind(
            (*depths[:first], *depths[own + 1 : last], depths[own], *depths[first:own], *depths[last:]),
            (*order[:first], *order[own + 1 : last + 1], *order[first : own + 1], *order[last + 1 :]),
        )

    def lines(self) -> list[str]:
        """In the format of the SDD package. That reads children off a stack, so the nodes go in post-order."""
        lines, stack = [], [self.root]
        while stack:
            node = stack.pop()
            feature, below = self.feature(node), self.children.get(node, ())
            lines.append(" ".join(map(str, ("I", node, *below))) if feature is None else f"L {node} {feature + 1}")
            stack += below
        return [f"vtree {len(lines)}", *reversed(lines)]

    @cached_property
    def is_right_linear(self) -> bool:
        return all(is_leaf(left) for left, _ in self.children.values())
