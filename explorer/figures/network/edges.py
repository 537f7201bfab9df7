"""The edges between a small network's neurons, with their weights where those find room."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from explorer.figures.network.drawing import Drawing
from explorer.figures.network.state import NetworkState, Node, Weight, scaled
from explorer.figures.scene import Box, Hotspot, Layer, Lines, Mark, Point, Rect, Text
from explorer.figures.style import Style

MAX_NUMBERED = 40
"""With more edges, only those of the selection get their numbers."""
_ALONG = np.linspace(0.1, 0.9, 33)
_NEAR = 4
"""How far from an edge the pointer still means it."""


class Edge(NamedTuple):
    start: Point
    end: Point
    target: Weight
    share: float
    """Of the layer's largest weight."""
    text: str
    lit: bool

    def at(self, share: float) -> Point:
        (x1, y1), (x2, y2) = self.start, self.end
        return x1 + share * (x2 - x1), y1 + share * (y2 - y1)

    def distance(self, point: Point) -> float:
        (x1, y1), (x2, y2), (x, y) = self.start, self.end, point
        along = ((x - x1) * (x2 - x1) + (y - y1) * (y2 - y1)) / max(math.dist(self.start, self.end) ** 2, 1e-9)
        return math.dist(point, self.at(along)) if 0.05 < along < 0.95 else math.inf


def edges_into(state: NetworkState, layer: int, starts: Sequence[Point], ends: Sequence[Point]) -> tuple[Edge, ...]:
    """One edge stands for the weights of all the levels of its source."""
    matrix = state.network.layers[layer].weights
    largest, edges = max(int(np.abs(matrix).max()), 1), []
    for rows, end in zip(state.columns[layer + 1], ends, strict=True):
        row, scale = matrix[rows.start].tolist(), state.scale(Node(layer, rows.start))
        for sources, start in zip(state.columns[layer], starts, strict=True):
            if any(weights := row[sources.start : sources.stop]):
                heaviest = max(weights, key=abs)
                text = ", ".join(scaled(w, scale) for w in (weights[:1] if len(set(weights)) == 1 else weights))
                lit = state.is_chosen(layer, rows) or (layer == 0 and state.is_chosen(-1, sources))
                target = Weight(layer, rows.start, sources[weights.index(heaviest)])
                edges.append(Edge(start, end, target, heaviest / (scale if scale > 1 else largest), text, lit))
    return tuple(edges)


def draw_edges(drawing: Drawing, layers: Sequence[tuple[Edge, ...]], numbered: bool) -> None:
    """Numbers are only for edges that run from left to right."""
    style, every = drawing.style, tuple(edge for edges in layers for edge in edges)
    if not every:
        return
    drawing.marks.append(_lines(every, style))
    numbers = [pair for edges in layers if numbered for pair in _numbers(edges, len(every) <= MAX_NUMBERED, style)]
    for edge, box in numbers:
        ink, key = (
            style.colours.truth(edge.share > 0),
            f"weight {edge.target.layer} {edge.target.unit} {edge.target.source}",
        )
        drawing.marks.append(Rect(box, style.colours.paper))
        drawing.marks.append(Text(*box.centre, edge.text, ink, style.small, "middle", key=key))

    def probe(point: Point) -> Hotspot | None:
        for edge, box in numbers:
            if box.contains(point):
                return Hotspot(box, *drawing.weight_spot(edge.target))
        edge = min(every, key=lambda edge: edge.distance(point))
        box = Box.around([edge.start, edge.end]).grown(10 * _NEAR)  # so large that a neuron beside it comes first
        return Hotspot(box, *drawing.weight_spot(edge.target)) if edge.distance(point) < _NEAR else None

    drawing.probes.append(probe)


@lru_cache(maxsize=4)
def _lines(edges: tuple[Edge, ...], style: Style) -> Layer:
    """A negative weight is dashed. No flip changes them, so they are kept."""
    c, any_lit = style.colours, any(edge.lit for edge in edges)
    uneven = {edge.target.layer for edge in edges if abs(edge.share) != 1}
    groups = defaultdict(list)
    for edge in edges:
        extra_width = round(2 * abs(edge.share)) / 2 if edge.target.layer in uneven else 0
        groups[edge.lit, edge.share > 0, extra_width].append((*edge.start, *edge.end))
    marks: list[Mark] = []
    for (lit, positive, extra_width), ends in sorted(groups.items()):
        opacity, width = (0.4, 0.8) if len(edges) > MAX_NUMBERED else (0.85, 1.3)
        if lit:
            opacity, width = 1, 1.7
        elif any_lit:
            opacity /= 2.5
        marks.append(
            Lines(np.array(ends), c.truth(positive), (width + extra_width) * style.unit, opacity, not positive)
        )
    box = Box.around(point for edge in edges for point in (edge.start, edge.end)).grown(3)
    return Layer(marks, Box.around(np.round(box.corners).tolist()))


@lru_cache(maxsize=16)
def _numbers(edges: tuple[Edge, ...], is_small: bool, style: Style) -> list[tuple[Edge, Box]]:
    """For all of one layer's edges, or else for the lit ones, if every number finds a clear place."""
    return (_placed(edges, style) if is_small else []) or _placed([edge for edge in edges if edge.lit], style)


def _placed(edges: Sequence[Edge], style: Style) -> list[tuple[Edge, Box]]:
    """Each number stands in a gap of its own edge, as far from the other edges as can be."""
    if not edges:
        return []
    starts, rises = np.array([(edge.start[1], edge.end[1] - edge.start[1]) for edge in edges]).T
    heights, run = starts[:, None] + rises[:, None] * _ALONG, max(edges[0].end[0] - edges[0].start[0], 1)
    placed: list[tuple[Edge, Box]] = []
    for own, edge in enumerate(edges):
        # Without a margin, a minus would pass for a dash of its edge.
        width, height = style.width(edge.text, style.small) + 0.4 * style.size, 1.1 * style.small
        needed = height / 2 + np.abs(rises[:, None]) / run * width / 2  # a slanting edge crosses from further away
        clearance = np.abs(heights - heights[own]) - needed
        clearance[own] = np.inf
        merit = np.minimum(clearance.min(axis=0), style.line / 3) - np.abs(_ALONG - 0.25)
        for place in np.argsort(-merit, kind="stable").tolist():
            box = Box.about(edge.at(_ALONG[place]), width, height)
            is_free = not any(box.overlaps(other) for _, other in placed) and clearance[:, place].min() > -1
            if is_free and edge.start[0] < box.left and box.right < edge.end[0]:
                placed.append((edge, box))
                break
        else:
            return []
    return placed
