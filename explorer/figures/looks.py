"""How the cells and edges of a diagram look: what each shows of the entity and the selection, and in which colours."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.figures.colours import Colours
from explorer.figures.graph import Cell, Edge, Shape
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.leaves import TRUE, feature_of, holds
from explorer.logic.sdd import Sdd


@dataclass(frozen=True)
class Look:
    value: bool | None = None
    """Solid for true, and an orange outline for false."""
    marked: bool = False
    dashed: bool = False
    faint: bool = False
    badge: str = ""
    """A letter at the cell's corner, by which a text refers to it."""
    on_path: bool = False


@dataclass(frozen=True)
class Styles:
    cell: Callable[[Shape, Cell], Look]
    edge: Callable[[Edge], bool]
    """Whether it is drawn bold."""


@dataclass(frozen=True)
class Paint:
    outline: str
    outline_width: float
    fill: str
    ink: str
    """Of the text, or of the dot from which an edge leaves."""


def cell_paint(shape: Shape, cell: Cell, look: Look, c: Colours) -> Paint:
    fill = c.window if cell.stub else c.paper
    if look.value is None:
        if look.on_path:
            return Paint(c.text, 1.5, c.text, c.paper) if shape.slot is None else Paint(c.text, 1.5, fill, c.text)
        if look.faint:
            return Paint(c.thinned(c.dim, 0.65), 1.0, fill, c.dim)
        return Paint(c.dim, 1.0, fill, c.dim if cell.stub else c.text)
    if not look.value:
        return Paint(c.no, 1.5, fill, c.no)
    if look.dashed:  # a solid fill would swallow the dashes
        return Paint(c.yes, 1.5, c.thinned(c.yes, 0.25), c.text)
    return Paint(c.yes, 1.5, c.yes, c.paper)


def _is_marked_literal(cell: Cell, first: int, names: Sequence[str], marked: Collection[str]) -> bool:
    return TRUE < cell.node < first and names[feature_of(cell.node)] in marked


def sdd_styles(
    sdd: Sdd,
    names: Sequence[str],
    entity: np.ndarray | None = None,
    marked: Collection[str] = (),
    chosen: int | None = None,
    letters: Mapping[int, str] | None = None,
) -> Styles:
    """The entity's path is ink, down to the leaf that gives its label. `letters` name the chosen node's children."""
    path = {} if entity is None else sdd.path(entity)

    def taken(shape: Shape) -> bool:
        if shape.node < sdd.first:
            return entity is not None
        return shape.node in path and shape.slot in (None, path[shape.node])

    def cell_look(shape: Shape, cell: Cell) -> Look:
        value = None
        if entity is not None and taken(shape) and cell is shape.cells[-1] and cell.node < sdd.first:
            value = holds(cell.node, entity)
        is_chosen = cell.node == chosen and bool(cell.text)
        is_marked = is_chosen or _is_marked_literal(cell, sdd.first, names, marked)
        badge = letters.get(cell.node, "") if letters and shape.node == chosen else ""
        return Look(value, is_marked, faint=bool(path), badge=badge, on_path=taken(shape))

    return Styles(cell_look, lambda edge: taken(edge.tail) and taken(edge.head))


def circuit_styles(
    circuit: Circuit,
    names: Sequence[str],
    entity: np.ndarray | None = None,
    marked: Collection[str] = (),
    chosen: Collection[int] = (),
) -> Styles:
    """Gates that are 1 for the entity are solid, and those that smoothing added are dashed."""
    known: dict[int, bool] = {}

    def value(node: int) -> bool | None:
        return None if entity is None else circuit.value(node, entity, known)

    def cell_look(shape: Shape, cell: Cell) -> Look:
        is_marked = cell.node in chosen or _is_marked_literal(cell, circuit.first, names, marked)
        return Look(value(cell.node), is_marked, circuit.is_smoothing(cell.node))

    def carries_one(edge: Edge) -> bool:
        return bool(value(edge.head.cells[0].node))

    return Styles(cell_look, carries_one)
