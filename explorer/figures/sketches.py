"""The network, the vtree, the SDD and the circuit as sketches."""

from collections.abc import Iterator, Sequence

import numpy as np

from explorer import budget
from explorer.figures.colours import LIGHT, Colours
from explorer.figures.graph import HEIGHT, Cell, Shape
from explorer.figures.looks import Look, cell_paint
from explorer.figures.scene import Box, Scene
from explorer.figures.sketch import Mark, Piece, Plate, Point, Shifted, Sketch, Stroke, label
from explorer.figures.style import text_width
from explorer.model.network import Network

MAX_WEIGHTS = 2000
MAX_LEAVES = 400
SMALL_TYPE = 11
_HEADING, _APART = 22, 30
_SHORT_NAME = 40
"""The widest name with which a vtree still stands upright."""


def _cell(at: Point, width: float, height: float, radius: float, cell: Cell, look: Look, c: Colours) -> Iterator[Piece]:
    paint = cell_paint(Shape(0, None, ()), cell, look, c)
    yield Plate(at, width, height, paint.outline, paint.fill, radius, paint.outline_width, look.dashed)
    if cell.text:
        yield label(at, cell.text, paint.ink)
    else:
        yield Plate(at, 4, 4, paint.ink, paint.ink, 2)


def network_sketch(
    network: Network, names: Sequence[str], entity: np.ndarray | None = None, c: Colours = LIGHT
) -> Sketch:
    """From left to right. A negative weight is dashed, and one other than ±1 is written on its edge."""
    budget.at_most(sum(len(layer.wiring.weights) for layer in network.layers), MAX_WEIGHTS, "weights in a drawing")
    name_width = max(map(text_width, names)) + 14
    tallest = max(30 * network.n_features, 54 * max(network.shape[1:]))
    gap = max(130, tallest / 2)

    def place(column: int, row: int) -> Point:
        return column * gap, (row + 0.5) * tallest / network.shape[column]

    def look(column: int, row: int) -> Look:
        return Look() if values is None else Look(bool(values[column][row]))

    values = None if entity is None else [entity, *(bits for _, bits in network.trace(entity))]
    edges: list[Piece] = []
    nodes: list[Piece] = []
    for i, name in enumerate(names):
        at = -name_width / 2, place(0, i)[1]
        nodes += _cell(at, name_width, HEIGHT, 3, Cell(i, name), look(0, i), c)
    for k, layer in enumerate(network.layers):
        for j, bias in enumerate(layer.biases):
            (x, y), name = place(k + 1, j), network.neuron_name(k, j)
            for i, weight in zip(*(part.tolist() for part in layer.inputs_of(j)), strict=True):
                if weight:
                    edges.append(Stroke((place(k, i), (x, y)), c.truth(weight > 0), 1.1, dashed=weight < 0))
                if abs(weight) > 1:
                    start_x, start_y = place(k, i)
                    nodes += _tag((0.35 * start_x + 0.65 * x, 0.35 * start_y + 0.65 * y), _signed(weight), c)
            is_score = k == len(network.layers) - 1 and network.n_outputs > 1  # which neither fires nor rests
            width = max(30, text_width(name) + 10)
            nodes += _cell((x, y), width, 30, 15, Cell(j, name), Look() if is_score else look(k + 1, j), c)
            nodes += _tag((x, y + 25), f"b = {_signed(float(bias))}", c)
    return Sketch.around(edges + nodes, c.paper)


def _signed(number: float) -> str:
    return (str(number) if isinstance(number, int) else f"{number:g}").replace("-", "−")


def _tag(at: Point, text: str, c: Colours) -> list[Piece]:
    """Small text that hides the edges behind it."""
    return [
        Plate(at, text_width(text, SMALL_TYPE), SMALL_TYPE + 1, c.paper, c.paper),
        label(at, text, c.text, SMALL_TYPE),
    ]


def pixels_sketch(grid: tuple[int, int], pixels: Sequence[int], c: Colours = LIGHT) -> Sketch:
    side, marks = 160 / max(grid), list[Piece]()
    for i, is_on in enumerate(pixels):
        row, column = divmod(i, grid[1])
        marks.append(Plate((column * side, row * side), side, side, c.line, c.text if is_on else c.paper, 0, 0.3))
    return Sketch.around(marks, c.paper)


def curve_sketch(values: Sequence[int], reached: int, x_label: str, c: Colours = LIGHT) -> Sketch:
    """values[i] against i, drawn as far as values[reached]."""
    width, height, top = 240, 110, max(*values, 1)

    def place(i: int) -> Point:
        return width * i / max(len(values) - 1, 1), -height * values[i] / top

    points = tuple(map(place, [*range(0, reached, 1 + len(values) // width), reached]))
    marks: list[Piece] = [
        Stroke(((0, -height), (0, 0), (width, 0)), c.dim),
        Stroke((points[0], *points), c.yes, 1.6),
        Plate(points[-1], 6, 6, c.mark, c.mark, 3),
        label((points[-1][0], points[-1][1] - 12), f"{values[reached]:,}", c.mark, SMALL_TYPE),
        label((-6 - text_width(f"{top:,}", SMALL_TYPE), -height), f"{top:,}", c.dim, SMALL_TYPE, "start"),
        label((width / 2, 12), x_label, c.dim, SMALL_TYPE),
    ]
    return Sketch.around(marks, c.paper)


def side_by_side(titled: Sequence[tuple[str, Scene]], room: float = 820, c: Colours = LIGHT) -> Iterator[Sketch]:
    """Sketches under their titles, in rows of about that width."""
    row: list[Mark] = []
    x = height = 0.0
    for title, sketch in titled:
        frame, heading = sketch.box, _HEADING if title else 0
        taken = max(frame.width, text_width(title))
        if row and x + taken > room:
            yield Sketch(tuple(row), Box(0, 0, x - _APART, height), c.paper)
            row, x, height = [], 0, 0
        if title:
            row.append(label((x + taken / 2, heading / 2), title, c.dim))
        row.append(Shifted(x + (taken - frame.width) / 2 - frame.left, heading - frame.top, sketch.marks))
        x, height = x + taken + _APART, max(height, heading + frame.height)
    if row:
        yield Sketch(tuple(row), Box(0, 0, x - _APART, height), c.paper)
