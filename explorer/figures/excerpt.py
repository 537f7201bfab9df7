"""Which nodes of an SDD or a circuit to show. The rest hide behind counted stubs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from explorer.figures.folding import Folding
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.leaves import literal
from explorer.logic.sdd import Sdd

Diagram = Sdd | Circuit
WHOLE, WHOLE_IN_BRIEF = 40, 6
"""A diagram with no more elements or gates than this is legible whole."""
DEEPEST_WHOLE = 7
"""In decisions. Of a small SDD that is deeper, the top is shown."""
LONGEST_PATH, LONGEST_IN_BRIEF, LONGEST_IN_GATES = 6, 2, 5
"""A longer path is opened only this far at first, so that the diagram is legible when it is fitted to its pane."""
MOST_PATH_GATES = 16
"""Smoothing adds gates to a decision, and then fewer decisions have room."""
ABOVE_CLOSE_UP = 3
"""A wanted node that is further down than a path is opened gets a close-up, from this many decisions above it."""
LAYOUT_BUDGET = 600
"""The most elements or gates that are laid out at once, unless the user asks for all."""
SHOW_ALL_LIMIT = 3000
"""The most elements or gates of a diagram that can be shown whole."""
FEW_ELEMENTS, MANY_ELEMENTS = 2, 200
"""How many of a wide decision node's elements are drawn, before and after the user opens it."""


@dataclass(frozen=True)
class Excerpt:
    slots: dict[int, tuple[int, ...]]
    """The inner nodes that are drawn, each with the elements or inputs that are, from left to right."""
    spine: frozenset[int] = frozenset()
    """The nodes to draw in a straight line. In an SDD it runs through their first slots."""
    counted: bool = True
    """Whether a stub says how many nodes it stands for, which gives the SDD's size away."""
    top: int | None = None
    """Where a close-up starts, in place of the root."""


def slots_of(diagram: Diagram, node: int) -> list[list[int]]:
    """A decision node's (prime, sub) pairs, or a gate's inputs one by one."""
    return diagram.elements_of(node) if isinstance(diagram, Sdd) else [[child] for child in diagram.inputs(node)]


def size_of(diagram: Diagram) -> int:
    """In elements or gates."""
    return diagram.size if isinstance(diagram, Sdd) else len(diagram)


def can_show_all(diagram: Diagram) -> bool:
    return size_of(diagram) <= SHOW_ALL_LIMIT


def sdd_excerpt(
    sdd: Sdd, folding: Folding, entity: np.ndarray | None, wanted: Sequence[int] = (), brief: bool = False
) -> Excerpt:
    path = {} if entity is None else sdd.path(entity)
    if not folding.path_only:
        path = dict(islice(path.items(), LONGEST_IN_BRIEF if brief else LONGEST_PATH))
    if brief:
        return excerpt(sdd, folding, path, WHOLE_IN_BRIEF, 0 if path else 4, wanted)
    if sdd.size <= WHOLE and _depth(sdd) > DEEPEST_WHOLE:
        return excerpt(sdd, folding, path, 0, 2 * LONGEST_PATH, wanted)
    return excerpt(sdd, folding, path, WHOLE, 6, wanted)


def _depth(sdd: Sdd) -> int:
    """The most decisions on a way down from the root."""
    depth, level = 0, {sdd.root}
    while level := {node for node in level if node >= sdd.first}:
        depth, level = depth + 1, {child for node in level for pair in sdd.elements_of(node) for child in pair}
    return depth


def circuit_excerpt(
    circuit: Circuit, sdd: Sdd, folding: Folding, entity: np.ndarray | None, wanted: Sequence[int] = ()
) -> Excerpt:
    """The entity's path is the gates that were made for the SDD nodes on its path."""
    nodes = [] if entity is None else list(sdd.path(entity))
    if not folding.path_only:
        nodes = nodes[:LONGEST_IN_GATES]
        while len(nodes) > 1 and sum(len(circuit.made_for(sdd, node)) for node in nodes) > MOST_PATH_GATES:
            nodes.pop()
    path = {gate: 0 for node in nodes for gate in circuit.made_for(sdd, node)}
    return excerpt(circuit, folding, path, WHOLE, 3, wanted)


def excerpt(
    diagram: Diagram, folding: Folding, path: Mapping[int, int], whole: int, top: int, wanted: Sequence[int] = ()
) -> Excerpt:
    """All of a diagram of up to `whole` elements or gates; else the path, and about `top` from the top levels.

    `path` has the slot that comes first in each of its nodes. The user's folding comes on top of that.
    If none of the `wanted` nodes is then in sight, the way to one is opened, or just its end if it is long.
    """
    show_all = folding.show_all and can_show_all(diagram)
    is_whole = show_all or (size_of(diagram) <= whole and not folding.path_only)
    leading = {} if is_whole else path

    def slots_to_draw(node: int, slots: list[list[int]], way: Collection[int]) -> tuple[int, ...]:
        """The path's slot, then the first few, then one that leads on along the way."""
        most = MANY_ELEMENTS if is_whole or node in folding.opened else FEW_ELEMENTS
        if show_all:
            most = len(slots)
        chosen = [leading[node]] if node in leading else []
        chosen += [k for k in range(min(len(slots), most)) if k not in chosen]
        chosen = chosen[:most]
        if node in way:
            onwards = [k for k, slot in enumerate(slots) if any(child in way for child in slot)]
            if onwards and onwards[0] not in chosen:
                chosen.append(onwards[0])
        return tuple(chosen)

    def walk(
        allowed: Collection[int] | None, room: int, way: Collection[int] = (), start: int = diagram.root
    ) -> dict[int, tuple[int, ...]]:
        """Breadth first through the allowed nodes, up to a size that those on the `way` don't count towards."""
        found, queue = {}, [start]
        for node in queue:
            if node < diagram.first or node in found or not (allowed is None or node in allowed):
                continue
            slots = slots_of(diagram, node)
            chosen = slots_to_draw(node, slots, way)
            if node not in way:
                room -= len(chosen) if isinstance(diagram, Sdd) else 1
                if room < 0:
                    continue
            found[node] = chosen
            queue += [child for k in chosen for child in slots[k]]
        return found

    if is_whole:
        top = size_of(diagram)
    elif folding.path_only:
        top = 0
    room = SHOW_ALL_LIMIT if show_all else LAYOUT_BUDGET
    opened = {diagram.root, *path, *walk(None, top), *folding.opened} - folding.closed
    shown = walk(opened, room)
    in_sight = {child for node, chosen in shown.items() for slot in picked(diagram, node, chosen) for child in slot}
    if wanted and in_sight.union([diagram.root]).isdisjoint(wanted) and (way := _way_to(diagram, wanted)):
        per_decision = 1 if isinstance(diagram, Sdd) else 2  # an ∨ and an ∧
        if len(way) > per_decision * LONGEST_PATH + 1:
            near = sorted(way)[: per_decision * ABOVE_CLOSE_UP + 1]  # parents have higher numbers
            return Excerpt(walk(folding.opened.union(near), room, near, near[-1]), top=near[-1])
        shown = walk(opened | way, room, way)
    return Excerpt(shown, frozenset(shown.keys() & leading.keys()))


def picked(diagram: Diagram, node: int, chosen: Sequence[int]) -> list[list[int]]:
    slots = slots_of(diagram, node)
    return [slots[k] for k in chosen]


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
