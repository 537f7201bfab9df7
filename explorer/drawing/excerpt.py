"""Which nodes of an SDD or a circuit to show. The rest hide behind counted stubs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.lesson import Folding
from explorer.logic.circuit import Circuit
from explorer.logic.leaves import literal
from explorer.logic.sdd import Sdd

Diagram = Sdd | Circuit
LAYOUT_BUDGET = 600
"""The most elements or gates that are laid out at once. Graphviz needs about half a second for them."""


@dataclass(frozen=True)
class Excerpt:
    shown: frozenset[int]
    """The inner nodes that are drawn with their children."""
    spine: frozenset[int] = frozenset()
    """Those of them to draw in a straight line."""


def children(diagram: Diagram, node: int) -> list[int]:
    if isinstance(diagram, Sdd):
        return [child for element in diagram.elements_of(node) for child in element]
    return list(diagram.inputs(node))


def excerpt(
    diagram: Diagram,
    folding: Folding,
    path: Collection[int],
    whole: int,
    top: int,
    wanted: Sequence[int] = (),
) -> Excerpt:
    """All of a diagram of up to `whole` elements or gates; else the path, and about `top` from the top levels.

    The user's folding comes on top of that. If none of the `wanted` nodes is then in sight, the way to one is opened.
    """
    size = diagram.size if isinstance(diagram, Sdd) else len(diagram)
    small = size <= whole and not folding.path_only
    opened = _walk(diagram, None, (), 0 if folding.path_only else size if small else top) | folding.opened
    opened |= {diagram.root, *path}
    shown = _walk(diagram, opened - folding.closed, (), LAYOUT_BUDGET)
    in_sight = shown | {child for node in shown for child in children(diagram, node)} | {diagram.root}
    if wanted and in_sight.isdisjoint(wanted) and (way := _way_to(diagram, wanted)):
        shown = _walk(diagram, (opened - folding.closed) | way, way, LAYOUT_BUDGET)
    return Excerpt(frozenset(shown), frozenset(() if small else shown.intersection(path)))


def _walk(diagram: Diagram, allowed: Collection[int] | None, free: Collection[int], limit: int) -> set[int]:
    """Breadth first through the allowed nodes, up to a size that those in `free` don't count towards."""
    found: set[int] = set()
    queue = [diagram.root]
    for node in queue:
        if node >= diagram.first and node not in found and (allowed is None or node in allowed):
            below = children(diagram, node)
            if node in free or (limit := limit - max(len(below) // 2, 1)) >= 0:
                found.add(node)
                queue += below
    return found


def _way_to(diagram: Diagram, wanted: Sequence[int]) -> set[int]:
    """One of the wanted nodes with a line of its ancestors, if the diagram has one."""
    links = diagram.elements if isinstance(diagram, Sdd) else diagram.table[:, 1:]
    for node in wanted:
        way = {node}
        while node != diagram.root and len(rows := np.flatnonzero(links == node)):
            row = rows[-1] // 2
            place = np.searchsorted(diagram.starts, row, side="right") - 1 if isinstance(diagram, Sdd) else row
            node = diagram.first + int(place)
            way.add(node)
        if node == diagram.root:
            return way
    return set()


def literals_of(feature: int) -> tuple[int, int]:
    return literal(feature), literal(feature, False)


def sizes_below(diagram: Diagram, nodes: Sequence[int]) -> list[int]:
    """How many inner nodes each of these has below it, itself included."""
    sizes = []
    for start in range(0, len(nodes), 64):
        some = nodes[start : start + 64]
        marks = diagram.marks_below(some)[diagram.first :]
        sizes += [int(np.count_nonzero(marks & np.uint64(1 << bit))) for bit in range(len(some))]
    return sizes
