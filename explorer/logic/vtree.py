"""Vtrees: the binary trees over the features that shape an SDD."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

_SPLITS: dict[str, Callable[[int, int], int]] = {
    "right-linear": lambda start, stop: start + 1,
    "left-linear": lambda start, stop: stop - 1,
    "balanced": lambda start, stop: start + (stop - start) // 2,
}
KINDS = (*_SPLITS, "minimised")


@dataclass(frozen=True)
class Vtree:
    """Nodes are numbered left to right, as in the SDD package, so leaves are even and inner nodes odd."""

    order: tuple[int, ...]
    """The feature at each leaf."""
    children: dict[int, tuple[int, int]]
    """Of each inner node, with children listed before their parent."""

    @classmethod
    def of_kind(cls, kind: str, order: Sequence[int]) -> Self:
        def number(start: int, stop: int) -> int:
            return 2 * start if stop - start == 1 else 2 * _SPLITS[kind](start, stop) - 1

        children, spans = {}, [(0, len(order))]
        for start, stop in spans:
            if stop - start > 1:
                split = _SPLITS[kind](start, stop)
                children[2 * split - 1] = number(start, split), number(split, stop)
                spans += [(start, split), (split, stop)]
        return cls(tuple(order), dict(reversed(children.items())))

    @property
    def root(self) -> int:
        return next(reversed(self.children), 0)

    def feature(self, node: int) -> int | None:
        """The feature at a leaf; None for an inner node."""
        return None if node % 2 else self.order[node // 2]

    def features(self, node: int) -> tuple[int, ...]:
        """The features below a node, left to right."""
        first = last = node
        while first % 2:
            first = self.children[first][0]
        while last % 2:
            last = self.children[last][1]
        return self.order[first // 2 : last // 2 + 1]

    @cached_property
    def is_right_linear(self) -> bool:
        return all(left % 2 == 0 for left, _ in self.children.values())
