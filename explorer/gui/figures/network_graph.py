"""A small network as neurons and edges."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from explorer.gui import theme
from explorer.gui.figures.figure import CENTRE, RIGHT, draw_bit, draw_mark, pen, shortened, write
from explorer.gui.figures.network_scene import Scene, Weight, draw_unit, short
from explorer.model.network import Network
from explorer.workspace.lesson import Selection

if TYPE_CHECKING:
    from explorer.gui.figures.layers import Layers

MAX_NUMBERED = 40
"""With more edges, only those of the selection get their numbers."""
_ALONG = np.linspace(0.1, 0.9, 33)
_ENTERS = "→ −1"


@dataclass(frozen=True)
class Edge:
    line: QLineF
    target: Weight
    share: float
    """Of the layer's largest weight."""
    text: str
    lit: bool


def nodes_of(network: Network) -> list[list[range]]:
    """Each column's nodes: a feature, or the neurons of one unit."""
    return [[range(i, i + 1) for i in range(network.n_features)], *(layer.units for layer in network.layers)]


def natural_size(figure: "Layers", scene: Scene) -> QSizeF:
    nodes = nodes_of(scene.network)
    width = figure.widest(scene.names) + sum(2 * _half_width(figure, scene, k, 0) for k in range(len(nodes) - 1))
    height = max(max(map(len, nodes)) * 2.2, min(max(map(len, nodes)), 6) * 4.6, 12) * figure.line
    return QSizeF(width + 13 * figure.line * (len(nodes) - 1) + 120, height)


def _half_width(figure: "Layers", scene: Scene, layer: int, radius: float) -> float:
    units = range(len(scene.network.layers[layer].units))
    widest = figure.widest(scene.network.unit_name(layer, unit) for unit in units)
    return max(radius, widest / 2 + (6 if widest > 2 * radius else 2))


def draw(figure: "Layers", painter: QPainter, area: QRectF, scene: Scene) -> list[float]:
    """Returns each column's x. Edges run between the columns, so they never cross a name or a sum."""
    line, nodes = figure.line, nodes_of(scene.network)
    pitch = min(area.height() / max(map(len, nodes)), 5.5 * line)
    radius = min(pitch * 0.46, 1.25 * line)
    if line * 2.7 < pitch < 2 * radius + line * 1.2:
        radius = (pitch - line * 1.2) / 2
    side = min(line * 1.1, pitch - 3)
    name_room = min(figure.widest(scene.names), area.width() * (0.9 if figure.exporting else 0.42))
    first = area.left() + name_room + 8 + side / 2

    # How far each column reaches to the left and right of its x. Sums stand below their neurons if there is room.
    fair_share = (area.right() - first) / (len(nodes) - 1)
    tags = [[scene.tag(k, rows) for rows in column] for k, column in enumerate(nodes[1:])]
    halves, places = [], []
    reaches = [(side / 2, side / 2 + (figure.widest([_ENTERS]) + 6 if figure.detailed else 0))]
    for k, texts in enumerate(tags):
        half, tag = _half_width(figure, scene, k, radius), figure.widest(texts) + 2
        if not figure.exporting:
            half, tag = min(half, max(radius, fair_share / 4)), max(tag, figure.widest(["−8.88"]))
        halves.append(half)
        if pitch >= 2 * radius + line or len(texts) == 1:
            places.append("below")
            reaches.append((max(half, tag / 2), max(half, tag / 2)))
        elif fair_share > 7 * line:
            places.append("beside")
            reaches.append((half, half + tag + 6))
        else:
            places.append("")
            reaches.append((half, half))
    gap = (area.right() - 4 - first + side / 2 - sum(map(sum, reaches))) / (len(nodes) - 1)
    xs = [first]
    for k in range(1, len(nodes)):
        xs.append(xs[-1] + reaches[k - 1][1] + gap + reaches[k][0])
    ys = [area.center().y() + (np.arange(len(column)) - (len(column) - 1) / 2) * pitch for column in nodes]

    gaps = [
        _edges(scene, k, nodes, (xs[k] + reaches[k][1], ys[k]), (xs[k + 1] - reaches[k + 1][0], ys[k + 1]))
        for k in range(len(nodes) - 1)
    ]
    _draw_edges(painter, [edge for edges in gaps for edge in edges])
    figure._edges = [(edge.line, edge.target) for edges in gaps for edge in edges]
    if pitch < line * 1.05:
        painter.setFont(theme.font(max(pitch / line / 1.05, 0.7)))
    for edges in gaps if figure.detailed else ():
        _number(figure, painter, scene, edges, is_small=len(figure._edges) <= MAX_NUMBERED)

    c, names = theme.colours, shortened(scene.names, name_room)
    for i, y in enumerate(ys[0].tolist()):
        box = QRectF(first - side / 2, y - side / 2, side, side)
        whole = QRectF(area.left() - 3, box.top() - 1.5, box.right() - area.left() + 6, side + 3)
        if scene.names[i] in scene.marked:
            draw_mark(painter, whole)
        write(painter, QRectF(area.left(), box.top(), name_room, side), names[i], c.text, RIGHT)
        draw_bit(painter, box, bool(scene.entity[i]), str(scene.entity[i]))
        if figure.detailed:
            enters = QRectF(box.right() + 2, box.top(), figure.widest([_ENTERS]) + 3, side)
            write(painter, enters, "→ +1" if scene.entity[i] else "→ −1", c.dim, CENTRE)
        figure.spots.append(scene.input_spot(whole, i))
    for k, column in enumerate(nodes[1:]):
        for unit, (rows, y) in enumerate(zip(column, ys[k + 1].tolist(), strict=True)):
            box = QRectF(xs[k + 1] - halves[k], y - radius, 2 * halves[k], 2 * radius)
            if scene.is_chosen(k, rows):
                draw_mark(painter, box.adjusted(-4, -4, 4, 4), radius + 4, 0.5)
            draw_unit(painter, box, scene.level(k, rows.start), scene.network.unit_name(k, unit), radius)
            figure.spots += scene.unit_spots(box, k, rows)
            if places[k] == "below":
                write(painter, QRectF(box.center().x() - 99, box.bottom() + 3, 198, line), tags[k][unit], c.dim, CENTRE)
            elif places[k] == "beside":
                write(painter, QRectF(box.right() + 5, y - line / 2, 198, line), tags[k][unit], c.dim)
    return xs


def _edges(
    scene: Scene, k: int, nodes: list[list[range]], start: tuple[float, np.ndarray], end: tuple[float, np.ndarray]
) -> list[Edge]:
    """Those into layer k. One edge stands for the weights of all the levels of its source."""
    matrix = scene.network.layers[k].weights
    largest = max(int(np.abs(matrix).max()), 1)
    is_last = k == len(nodes) - 2
    edges = []
    for rows, y2 in zip(nodes[k + 1], end[1].tolist(), strict=True):
        row = matrix[rows.start].tolist()
        unit = largest if is_last else max(map(abs, row))  # as for the sums
        for sources, y1 in zip(nodes[k], start[1].tolist(), strict=True):
            weights = row[sources.start : sources.stop]
            if not any(weights):
                continue
            heaviest = max(weights, key=abs)
            shown = weights[:1] if len(set(weights)) == 1 else weights
            text = ", ".join(short(w / unit if unit > 1000 else w) for w in shown)
            lit = scene.is_chosen(k, rows) or (not k and scene.selection == Selection("feature", sources.start))
            target = Weight(k, rows.start, sources[weights.index(heaviest)])
            edges.append(Edge(QLineF(start[0], y1, end[0], y2), target, heaviest / largest, text, lit))
    return edges


def _draw_edges(painter: QPainter, edges: list[Edge]) -> None:
    c, crowded, any_lit = theme.colours, len(edges) > 40, any(edge.lit for edge in edges)
    uneven = {edge.target.layer for edge in edges if abs(edge.share) != 1}
    groups: dict[tuple[bool, bool, float], list[QLineF]] = {}
    for edge in edges:
        extra_width = round(2 * abs(edge.share)) / 2 if edge.target.layer in uneven else 0
        groups.setdefault((edge.lit, edge.share > 0, extra_width), []).append(edge.line)
    for lit, positive, extra_width in sorted(groups):
        strength, width = (0.5, 1.0) if crowded else (0.9, 1.6)
        if lit:
            strength, width = 1, 2
        elif any_lit:
            strength = 0.2
        painter.setPen(pen(c.tint(c.truth(positive), strength), (width + extra_width) * theme.scale, not positive))
        painter.drawLines(groups[lit, positive, extra_width])


def _number(figure: "Layers", painter: QPainter, scene: Scene, edges: list[Edge], is_small: bool) -> None:
    """Write the weights of all these edges, or of the lit ones, if every number finds a clear place."""
    lit = [edge for edge in edges if edge.lit]
    boxes = _places(figure, edges, edges) if is_small else None
    numbered = edges if boxes else lit
    boxes = boxes or _places(figure, lit, lit)
    for edge, box in zip(numbered, boxes or (), strict=False):
        margin = 0.25 * figure.line  # or a minus would pass for a dash of its edge
        painter.fillRect(box.adjusted(-margin, 0, margin / 2, 0), QColor(theme.colours.paper))
        write(painter, box.adjusted(-2, 0, 2, 0), edge.text, theme.colours.truth(edge.share > 0), CENTRE)
        figure.numbers.append((box, edge.text))
        if spot := scene.weight_spot(box, edge.target):
            figure.pointable.append(spot)


def _places(figure: "Layers", numbered: list[Edge], edges: list[Edge]) -> list[QRectF] | None:
    """For each number, a box in a gap of its own edge, as far from the other edges as can be."""
    if not numbered:
        return None
    starts, rises = np.array([(edge.line.y1(), edge.line.dy()) for edge in edges]).T
    heights = starts[:, None] + rises[:, None] * _ALONG
    boxes: list[QRectF] = []
    for edge in numbered:
        size, own = QSizeF(figure.widest([edge.text]) + 1, 0.8 * figure.line), edges.index(edge)
        # A slanting edge crosses the box from further away.
        needed = size.height() / 2 + np.abs(rises[:, None]) / max(edge.line.dx(), 1) * size.width() / 2
        clearance = np.abs(heights - heights[own]) - needed
        clearance[own] = np.inf
        merit = np.minimum(clearance.min(axis=0), figure.line / 3) - np.abs(_ALONG - 0.25)
        for place in np.argsort(-merit, kind="stable").tolist():
            box = QRectF(QPointF(), size)
            box.moveCenter(edge.line.pointAt(_ALONG[place]))
            inside = edge.line.x1() < box.left() and box.right() < edge.line.x2()
            if inside and clearance[:, place].min() > -1 and not any(box.intersects(other) for other in boxes):
                boxes.append(box)
                break
        else:
            return None
    return boxes
