"""An excerpt of an SDD or a circuit as shapes and edges, in the literature's notation."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from explorer.errors import counted
from explorer.figures.excerpt import Diagram, Excerpt, picked, sizes_below, slots_of
from explorer.figures.style import text_width
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.gates import AND, SYMBOLS
from explorer.logic.leaves import TRUE, leaf_text
from explorer.logic.sdd import Sdd
from explorer.words import elided, subscripted

FONT_SIZE = 13
HEIGHT = 22
NOTE_SIZE = 12
NOTED_HEIGHT = 32
"""Of a shape with room for a number."""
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
        return max(HEIGHT, round(text_width(self.text, FONT_SIZE)) + 10)


@dataclass(frozen=True)
class Shape:
    """A node, which is round, or the box of cells in one of its slots: an SDD's element, or a gate's input."""

    node: int
    slot: int | None
    cells: tuple[Cell, ...]
    on_spine: bool = False
    room: int = 0
    """The width that is kept for a number, right of the cells."""

    @property
    def width(self) -> int:
        return sum(cell.width for cell in self.cells) + self.room

    @property
    def height(self) -> int:
        return NOTED_HEIGHT if self.room else HEIGHT

    @property
    def name(self) -> str:
        return f"n{self.node}" if self.slot is None else f"n{self.node}_{self.slot}"


@dataclass(frozen=True)
class Edge:
    tail: Shape
    head: Shape
    port: int | None = None
    """The cell of the tail that it leaves from."""
    dashed: bool = False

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


def leaf_cell(leaf: int, names: Sequence[str], longest: int = LONGEST) -> Cell:
    text = leaf_text(leaf, names)
    return Cell(leaf, elided(text, longest), ("false", "true")[leaf] if leaf <= TRUE else text)


def graph_of(diagram: Diagram, part: Excerpt, names: Sequence[str], longest: int = LONGEST) -> Graph:
    order = sorted(part.slots, reverse=True)
    below = {node: picked(diagram, node, part.slots[node]) for node in order}
    edge_nodes = {part.top or diagram.root, *(child for slots in below.values() for slot in slots for child in slot)}
    stubs = [node for node in edge_nodes - below.keys() if node >= diagram.first]
    sizes = dict(zip(stubs, sizes_below(diagram, stubs), strict=True))
    noun = "node" if isinstance(diagram, Sdd) else "gate"

    def cell(node: int) -> Cell:
        if node in sizes:
            name = f"{diagram.name(node)}: " if isinstance(diagram, Circuit) else ""
            count = counted(sizes[node], noun) if part.counted else f"more {noun}s"
            return Cell(node, f"{name}{count}", f"{count}, folded away. A click opens them.", stub=True)
        return Cell(node) if node >= diagram.first else leaf_cell(node, names, longest)

    circles = {node: Shape(node, None, (_face(diagram, node, names),), node in part.spine) for node in order}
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
        total = len(slots_of(diagram, node))
        if rest := total - len(below[node]):
            more = Cell(node, f"{rest:,} more", counted(rest, "more element"), stub=True)
            graph.shapes.append(Shape(node, total, (more,)))
            graph.edges.append(Edge(circle, graph.shapes[-1]))
    return graph


def _face(diagram: Diagram, node: int, names: Sequence[str]) -> Cell:
    if isinstance(diagram, Sdd):
        vtree, place = diagram.vtree, diagram.vtree_node(node)
        first, *others = vtree.features(vtree.children[place][0])
        subject = subscripted(names[first]) + (f" and {counted(len(others), 'other feature')}" if others else "")
        return Cell(
            node, str(place), f"A decision on {subject}, at vtree node {place}.\nExactly one box below it is taken."
        )
    kind, name = diagram.gate(node)[0], diagram.name(node)
    rule = (
        "both its inputs are. They share no feature." if kind == AND else "one of its inputs is. They are never both 1."
    )
    added = "\nSmoothing added it." if diagram.is_smoothing(node) else ""
    return Cell(node, f"{name} {SYMBOLS[kind]}", f"{subscripted(name)} is 1 when {rule}{added}")
