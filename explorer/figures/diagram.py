"""An SDD or a circuit, as Graphviz has laid it out."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from explorer.figures.colours import Colours
from explorer.figures.compose import around, fitted
from explorer.figures.graph import FONT_SIZE, HEIGHT, NOTE_SIZE, Cell, Graph, Shape
from explorer.figures.layout import Drawing
from explorer.figures.looks import Look, Styles, cell_paint
from explorer.figures.motion import MOST_MOVING
from explorer.figures.scene import Box, Figure, Group, Hotspot, Layer, Mark, Rect, Scene, Size, Stroke, Text
from explorer.figures.style import Style
from explorer.words import subscripted

_MOST_GROWTH = 2.0


@dataclass(frozen=True)
class Place:
    """What a click on a diagram chooses."""

    shape: Shape
    port: int
    graph: Graph = field(compare=False, repr=False)

    @property
    def cell(self) -> Cell:
        return self.shape.cells[self.port]


Looks = tuple[tuple[Look, ...], ...]
"""Of each cell of each shape."""


def diagram(drawing: Drawing, styles: Styles, becomes: Mapping[Shape, Shape] | None = None) -> Figure:
    """It opens whole, and can be zoomed. With `becomes`, its shapes have the keys of those of the next diagram."""
    shapes = drawing.graph.shapes
    cells = tuple(tuple(styles.cell(shape, cell) for cell in shape.cells) for shape in shapes)
    keys = tuple(shape.name for shape in shapes)
    if becomes is not None:
        keys = tuple(becomes[shape].name if shape in becomes else f"old {shape.name}" for shape in shapes)
    return Figure(_diagram, drawing, cells, tuple(map(styles.edge, drawing.graph.edges)), keys)


def _diagram(
    drawing: Drawing, cells: Looks, bold: tuple[bool, ...], keys: tuple[str, ...], size: Size | None, style: Style
) -> Scene:
    return fitted(_whole(drawing, cells, bold, keys, style.colours), size, style, _MOST_GROWTH)


@lru_cache(maxsize=6)
def _whole(drawing: Drawing, cells: Looks, bold: tuple[bool, ...], keys: tuple[str, ...], c: Colours) -> Scene:
    graph = drawing.graph
    key_of = {shape.name: key for shape, key in zip(graph.shapes, keys, strict=True)}
    thin: list[Mark] = []
    thick: list[Mark] = []
    for edge, curve, is_bold in zip(graph.edges, drawing.curves, bold, strict=True):
        key = f"{key_of[edge.tail.name]}:{edge.port}:{edge.dashed}>{key_of[edge.head.name]}"
        if is_bold:
            thick.append(Stroke(curve, c.paper, 5.5, curved=True, key=f"{key} outline"))
            thick.append(Stroke(curve, c.text, 2.3, edge.dashed, curved=True, key=key))
        else:
            thin.append(Stroke(curve, c.thinned(c.dim, 0.75), 1, edge.dashed, curved=True, key=key))
    shapes = [
        Group(list(_shape(shape, looks, c)), *centre, grows=True, key=key_of[shape.name])
        for shape, centre, looks in zip(graph.shapes, drawing.centres, cells, strict=True)
    ]

    def hotspots() -> Iterator[Hotspot]:
        for shape, centre in zip(graph.shapes, drawing.centres, strict=True):
            for port, box in enumerate(_boxes(shape)):
                yield Hotspot(box.placed(*centre), _tip(shape, port), Place(shape, port, graph))

    scene = around([*thin, *thick, *shapes], hotspots, "A diagram. The arrow keys go from node to node.")
    return replace(scene, marks=[Layer(scene.marks, scene.box)]) if len(shapes) > MOST_MOVING / 2 else scene


def _tip(shape: Shape, port: int) -> str:
    cell = shape.cells[port]
    tip = subscripted(cell.tip or cell.text) if cell.text else "the node that the edge leads to"
    if len(shape.cells) != 2:
        return tip
    return (f"The prime: {tip}\nIf it holds, this box is taken.", f"The sub: {tip}\nIt decides if this box is taken.")[
        port
    ]


def _boxes(shape: Shape) -> list[Box]:
    """Of its cells, about its centre."""
    widths = [cell.width + 2 for cell in shape.cells]
    left = -sum(widths) / 2
    return [Box(left + sum(widths[:k]), -HEIGHT / 2 - 1, width, HEIGHT + 2) for k, width in enumerate(widths)]


def _shape(shape: Shape, looks: Sequence[Look], c: Colours) -> Iterator[Mark]:
    boxes, radius = _boxes(shape), HEIGHT / 2 + 1 if shape.slot is None else 3
    marked = [box for box, look in zip(boxes, looks, strict=True) if look.marked]
    if marked:
        box = Box.around(corner for box in marked for corner in box.corners)
        yield Rect(box.grown(4), c.thinned(c.mark, 0.45), c.mark, 1.4, radius + 4)
    for cell, box, look in zip(shape.cells, boxes, looks, strict=True):
        paint = cell_paint(shape, cell, look, c)
        yield Rect(box, paint.fill, paint.outline, paint.outline_width, radius, look.dashed)
        if cell.text:
            yield Text(*box.centre, _lettered(cell.text), paint.ink, FONT_SIZE, "middle")
        else:
            yield Rect(Box.about(box.centre, 5, 5), paint.ink, radius=2.5)
    for box, look in zip(boxes, looks, strict=True):
        if look.badge:
            corner = box.right, box.top - 1
            yield Rect(Box.about(corner, 16, 16), c.thinned(c.mark, 0.22), c.mark, 1.4, 8)
            yield Text(*corner, look.badge, c.text, NOTE_SIZE, "middle")


def _lettered(text: str) -> str:
    """A gate's name is set like a feature's: g₈ ∨."""
    return re.sub(r"^g\d+(?=:| [∨∧])", lambda gate: subscripted(gate[0]), subscripted(text))
