"""A small network as neurons and edges: with names from left to right, or bare where there is no room for words."""

from dataclasses import dataclass

import numpy as np

from explorer.figures.network.drawing import Drawing
from explorer.figures.network.edges import draw_edges, edges_into
from explorer.figures.network.state import NetworkState, Node
from explorer.figures.parts import bit, highlight, name_texts
from explorer.figures.scene import Box, Hotspot, Point, Size, Text
from explorer.figures.style import Style

_NAMED_IN_BRIEF = 6
"""Features. A picture without details has no words if there are more."""
_ENTERS = {None: "", 0: "0 → −1", 1: "1 → +1"}


def natural_size(state: NetworkState, style: Style) -> Size:
    tallest, layers = max(map(len, state.columns)), range(len(state.network.layers))
    widths = sum(style.widest(_unit_names(state, k)) + 14 * style.line for k in layers)
    height = max(1.7 * tallest, 5.4 * min(tallest, 4), 10) * style.line
    return Size(style.widest(state.names) + 6 * style.size + widths, height)


def _unit_names(state: NetworkState, layer: int) -> list[str]:
    return [state.network.unit_name(layer, unit) for unit in range(len(state.columns[layer + 1]))]


@dataclass(frozen=True)
class _Column:
    """How one layer's units are lettered. Sums stand below them, or else inside them, if there is room."""

    texts: list[str]
    tags_below: list[str]
    width: float
    """Of a unit."""
    reach: float
    """Of a unit with its tag. Edges stay outside that, so they never cross a word."""


def _column(state: NetworkState, layer: int, room: float, pitch: float, height: float, style: Style) -> _Column:
    texts = name_texts(_unit_names(state, layer), max(room / 3, 3 * style.size), style)
    tags = [state.tag(layer, rows) for rows in state.columns[layer + 1]]
    # Room for the usual sums, so that a flip moves nothing.
    name_width, tag_width = style.widest(texts, style.small), style.widest([*tags, "−8.88"], style.small)
    width = max(height, name_width + min(0.6 * height, 0.7 * style.size))
    if pitch >= height + style.line or len(texts) == 1:
        return _Column(texts, tags, width, max(width, tag_width))
    wide = name_width + max(tag_width, style.width("−8.888", style.small)) + 1.3 * style.size
    if room > 2.4 * wide:
        return _Column([f"{text}  {tag}" for text, tag in zip(texts, tags, strict=True)], [], wide, wide)
    return _Column(texts, [], width, width)


def draw(drawing: Drawing, area: Box) -> list[float]:
    """Returns the x of each column, if it drew columns."""
    state, style = drawing.state, drawing.style
    line, depth = style.line, len(state.network.layers)
    pitch = min(area.height / max(map(len, state.columns)), 8 * line)
    height = min(pitch - 2, 2.3 * line)
    height = min(height, pitch - 1.15 * line) if pitch > 2.6 * line else min(height, 1.4 * line)

    room = min(style.widest(state.names), max(0.42 * area.width, area.width - 13 * line * depth))
    share, side = (area.width - room) / depth, min(1.15 * line, pitch - 2)
    enters = state.detailed and state.entity is not None and share > 12 * line
    first = style.width(_ENTERS[0], style.small) + 0.7 * style.size if enters else side
    columns = [_column(state, k, share, pitch, height, style) for k in range(depth)]
    gap = (area.width - room - 0.5 * style.size - first - sum(column.reach for column in columns)) / depth
    if pitch < 1.12 * style.size or gap < 1.2 * line or (not state.detailed and len(state.names) > _NAMED_IN_BRIEF):
        _draw_bare(drawing, area)
        return []

    spare, gap = max(gap - 18 * line, 0) * depth, min(gap, 18 * line)
    reaches = [first, *(column.reach for column in columns)]
    xs = [area.left + spare / 2 + room + 0.5 * style.size + first / 2]
    for k in range(depth):
        xs.append(xs[k] + reaches[k] / 2 + gap + reaches[k + 1] / 2)
    middle = area.centre[1] - (0.5 * line if pitch >= height + line else 0)
    ys = [_spread(middle, len(column), pitch) for column in state.columns]

    def side_of(k: int, sign: int) -> list[Point]:
        return [(xs[k] + sign * reaches[k] / 2, y) for y in ys[k]]

    draw_edges(drawing, [edges_into(state, k, side_of(k, 1), side_of(k + 1, -1)) for k in range(depth)], state.detailed)
    for i, (text, y) in enumerate(zip(name_texts(state.names, room, style), ys[0], strict=True)):
        box, value = Box.about((xs[0], y), first, side), None if state.entity is None else state.entity[i]
        left = box.left - 0.5 * style.size - style.width(text)
        whole = Box(left - 3, box.top - 1, box.right - left + 5, side + 2)
        _input(drawing, i, box, whole, _ENTERS[value] if enters or value is None else str(value))
        drawing.marks.append(Text(box.left - 0.5 * style.size, y, text, style.colours.text, style.size, "end"))
    for k, column in enumerate(columns):
        for rows, text, y in zip(state.columns[k + 1], column.texts, ys[k + 1], strict=True):
            drawing.unit(Box.about((xs[k + 1], y), column.width, height), k, rows, text)
        for unit, (tag, y) in enumerate(zip(column.tags_below, ys[k + 1], strict=False)):
            below = y + height / 2 + 0.62 * line
            drawing.marks.append(
                Text(xs[k + 1], below, tag, style.colours.dim, style.small, "middle", key=f"sum {k} {unit}")
            )
    return xs


def _spread(middle: float, count: int, pitch: float) -> list[float]:
    return (middle + (np.arange(count) - (count - 1) / 2) * pitch).tolist()


def _input(drawing: Drawing, i: int, box: Box, whole: Box, text: str) -> None:
    state, node = drawing.state, Node(-1, i)
    if state.names[i] in state.marked:
        drawing.marks.append(highlight(whole, drawing.style))
    drawing.marks += bit(box, state.level(node), text, drawing.style, f"input {i}")
    drawing.spots.append(lambda: [Hotspot(whole, *drawing.node_spot(node))])


def _draw_bare(drawing: Drawing, area: Box) -> None:
    """Downwards or to the right, whichever lets the neurons be larger."""
    state, counts = drawing.state, [len(column) for column in drawing.state.columns]

    def diameter(across: float, along: float) -> float:
        return min(0.7 * across / max(counts), 0.45 * along / len(counts), 1.3 * drawing.style.size)

    downwards = diameter(area.width, area.height) >= diameter(area.height, area.width)
    across, along = (area.width, area.height) if downwards else (area.height, area.width)
    side = diameter(across, along)

    def places(k: int) -> list[Point]:
        x, y = area.centre
        ahead = (k / (len(counts) - 1) - 0.5) * (along - side)
        asides = _spread(0, counts[k], min(across / max(counts), 4 * side))
        return [(x + aside, y + ahead) if downwards else (x + ahead, y + aside) for aside in asides]

    draw_edges(
        drawing, [edges_into(state, k, places(k), places(k + 1)) for k in range(len(counts) - 1)], numbered=False
    )
    for i, place in enumerate(places(0)):
        box = Box.about(place, side, side)
        _input(drawing, i, box, box.grown(3), "")
    for k, column in enumerate(state.columns[1:]):
        for rows, place in zip(column, places(k + 1), strict=True):
            drawing.unit(Box.about(place, side, side), k, rows, "")
