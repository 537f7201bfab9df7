"""An excerpt of an SDD or a circuit as shapes and edges, in the literature's notation."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from explorer.drawing.excerpt import Diagram, Excerpt, picked, sizes_below, slots_of
from explorer.errors import counted
from explorer.logic.circuit import Circuit
from explorer.logic.gates import SYMBOLS
from explorer.logic.leaves import TRUE, feature_of, is_positive, leaf_text
from explorer.logic.sdd import Sdd

FONT_SIZE = 13
HEIGHT = 22
LONGEST = 28
"""Characters of a name that a box shows. Its tooltip has them all."""


@dataclass(frozen=True)
class Cell:
    """Stands for a node: by name if it is a leaf, else by a count if it is a stub, else by an edge that leaves it."""

    node: int
    text: str = ""
    tip: str = ""
    stub: bool = False

    @property
    def width(self) -> int:
        """A generous guess, since the layout is made without the window's fonts."""
        ems = sum(
            1.0 if unicodedata.east_asian_width(c) in "WF" else 0.36 if c in " .,il()" else 0.7 if c.isupper() else 0.6
            for c in self.text
        )
        return max(HEIGHT, round(ems * FONT_SIZE) + 10)


@dataclass(frozen=True)
class Shape:
    """A circle for a node, or the box of cells in one of its slots: an SDD's element, or a gate's input."""

    node: int
    slot: int | None
    cells: tuple[Cell, ...]
    on_spine: bool = False

    @property
    def width(self) -> int:
        return sum(cell.width for cell in self.cells)

    @property
    def name(self) -> str:
        return f"n{self.node}" if self.slot is None else f"n{self.node}_{self.slot}"


@dataclass(frozen=True)
class Edge:
    tail: Shape
    head: Shape
    port: int | None = None
    """The cell of the tail that it leaves from."""

    @property
    def on_spine(self) -> bool:
        return self.tail.on_spine and self.head.on_spine


@dataclass
class Graph:
    shapes: list[Shape] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)

    def ancestors(self, node: int) -> frozenset[int]:
        """The nodes that are drawn above this one."""
        found = {node}
        for edge in reversed(self.edges):  # children come after their parents
            if any(cell.node in found for cell in edge.head.cells):
                found.add(edge.tail.node)
        return frozenset(found - {node})


def elided(name: str, longest: int = LONGEST) -> str:
    name = " ".join(name.splitlines())
    return name if len(name) <= longest else f"{name[: longest - longest // 2 - 1]}…{name[-(longest // 2) :]}"


def graph_of(diagram: Diagram, part: Excerpt, names: Sequence[str], longest: int = LONGEST) -> Graph:
    order = sorted(part.slots, reverse=True)
    below = {node: picked(diagram, node, part.slots[node]) for node in order}
    edge_nodes = {diagram.root, *(child for slots in below.values() for slot in slots for child in slot)}
    stubs = [node for node in edge_nodes - below.keys() if node >= diagram.first]
    sizes = dict(zip(stubs, sizes_below(diagram, stubs), strict=True))
    noun = "decision node" if isinstance(diagram, Sdd) else "gate"

    def cell(node: int) -> Cell:
        if node in sizes:
            symbol = f"{SYMBOLS[diagram.gate(node)[0]]} " if isinstance(diagram, Circuit) else ""
            return Cell(node, f"{symbol}+{sizes[node]:,}", f"{counted(sizes[node], noun)}: click to open", stub=True)
        if node >= diagram.first:
            return Cell(node)
        text = "⊥⊤"[node] if node <= TRUE else "¬" * (not is_positive(node)) + elided(names[feature_of(node)], longest)
        return Cell(node, text, ("false", "true")[node] if node <= TRUE else leaf_text(node, names))

    circles = {node: Shape(node, None, (_face(diagram, node),), node in part.spine) for node in order}
    graph = Graph([] if order else [Shape(diagram.root, 0, (cell(diagram.root),))])
    for node, circle in circles.items():
        graph.shapes.append(circle)
        for slot, inside in zip(part.slots[node], below[node], strict=True):
            if len(inside) == 1 and inside[0] in circles:
                graph.edges.append(Edge(circle, circles[inside[0]]))
                continue
            leads = circle.on_spine and len(inside) == 2 and slot == part.slots[node][0]
            box = Shape(node, slot, tuple(map(cell, inside)), leads)
            graph.shapes.append(box)
            graph.edges.append(Edge(circle, box))
            graph.edges += [Edge(box, circles[child], port) for port, child in enumerate(inside) if child in circles]
        if rest := (total := len(slots_of(diagram, node))) - len(below[node]):
            more = Cell(node, f"{rest:,} more", f"{counted(rest, 'more element')}: click to open", stub=True)
            graph.shapes.append(Shape(node, total, (more,)))
            graph.edges.append(Edge(circle, graph.shapes[-1]))
    return graph


def _face(diagram: Diagram, node: int) -> Cell:
    if isinstance(diagram, Sdd):
        return Cell(node, str(diagram.vtree_node(node)), f"A decision at vtree node {diagram.vtree_node(node)}")
    symbol = SYMBOLS[diagram.gate(node)[0]]
    added = ", added by smoothing" * diagram.is_smoothing(node)
    return Cell(node, symbol, f"Gate {node - diagram.first + 1}: {symbol}{added}")
