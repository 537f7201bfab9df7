"""The map of an SDD, in three layers: the grid, the nodes with their edges, and all that concerns one entity."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from explorer.errors import counted
from explorer.figures.colours import Colours
from explorer.figures.map.frame import Frame, least_type, type_size_for
from explorer.figures.map.places import SddMap, Stop, Walk
from explorer.figures.map.terrain import terrain
from explorer.figures.scene import Box, Dots, Group, Hotspot, Layer, Lines, Mark, Point, Rect, Scene, Sight, Size, Text
from explorer.figures.style import Style
from explorer.logic.leaves import TRUE
from explorer.words import percent, shortened, signed, subscripted

_ROOMY = 30
"""A width, in multiples of the type's size."""
_MOST_LISTED = 1000
"""The keyboard walks among this many of the nodes in sight. The pointer reaches all."""


@dataclass(frozen=True)
class Notes:
    """What is written on the map."""

    walk: Walk | None = None
    scores: Mapping[int, float] | None = None
    """Shap by player, to stand beside the steps. An empty one keeps their column free."""
    chosen: int | None = None
    marked: Collection[str] = ()
    """The names of the selected features."""
    labels: tuple[str, str] = ("label 0", "label 1")
    """What the two labels are called."""

    @property
    def columns(self) -> int:
        if self.walk is None or not self.walk.steps:
            return 0
        return 1 if self.scores is None else 2


def map_figure(places: SddMap, notes: Notes, size: Size | None, style: Style) -> Scene:
    """Its targets are the SDD's nodes and the features' names."""
    size, c = size or _natural_size(places, style), style.colours
    area = Box(0, 0, size.width, size.height)
    frame = Frame(places, area, _fitting(style, len(places.labels), size), size.sight, notes.columns)
    nodes = Group(list(_stretched(frame, size.moving_from or size.sight)), clip=frame.clip)
    marks = [*grid(frame, notes, c), nodes, *overlay(frame, notes, c)]

    def probe(point: Point) -> Hotspot | None:
        node = frame.node_at(*point) if frame.clip.contains(point) else None
        return None if node is None else next(_hotspots(frame, np.array([node]), notes.labels, side=0))

    description = f"The map of the SDD. The average label is {places.base:.3f}."
    return Scene(size.width, size.height, marks, lambda: _listed(frame, notes), description, frame.plot, probe=probe)


def _natural_size(places: SddMap, style: Style) -> Size:
    """Wide enough that no name is cut, and high enough for all names of up to 64 rows."""
    rows, widest = len(places.labels), style.widest(places.labels)
    height = min(max(3.2 * rows, 20), max(44, 1.15 * min(rows, 64))) + 6
    return Size(max(widest + 62 * style.size, 3.1 * widest), height * style.size)


def _fitting(style: Style, rows: int, size: Size) -> Style:
    """Magnified type gives way where the map would be squeezed."""
    least, largest = least_type(style.size), size.width / _ROOMY
    if (for_every_name := type_size_for(rows, size.height)) > 0.9 * least:
        largest = min(largest, for_every_name)
    return replace(style, size=min(max(largest, least), style.size))


@lru_cache(maxsize=4)
def _layer(places: SddMap, area: Box, style: Style, sight: Sight, columns: int) -> Layer:
    frame = Frame(places, area, style, sight, columns)
    return Layer(list(terrain(frame, style.colours)), frame.clip)


def _stretched(frame: Frame, drawn_at: Sight) -> Iterator[Mark]:
    """The nodes as they were drawn for that sight. Around them, the whole map roughly shows what is coming."""

    def placed(sight: Sight, clip: Box | None = None) -> Group:
        layer = _layer(frame.places, frame.area, frame.style, sight, frame.columns)
        scale, plot = frame.sight.zoom / sight.zoom, frame.plot
        x, y = float(frame.x(sight.left)), float(frame.y(sight.top * len(frame.places.labels)))
        return Group([layer], x - scale * plot.left, y - scale * plot.top, scale, clip)

    yield (sharp := placed(drawn_at))
    if drawn_at != frame.sight and drawn_at.zoom > 1:
        inner, outer = frame.clip.placed(sharp.dx, sharp.dy, sharp.scale), frame.clip
        for strip in (
            Box(outer.left, outer.top, outer.width, inner.top - outer.top),
            Box(outer.left, inner.bottom, outer.width, outer.bottom - inner.bottom),
            Box(outer.left, inner.top, inner.left - outer.left, inner.height),
            Box(inner.right, inner.top, outer.right - inner.right, inner.height),
        ):
            if strip.width > 0 and strip.height > 0:
                yield placed(Sight(), strip)


# What is where.


def _listed(frame: Frame, notes: Notes) -> Iterator[Hotspot]:
    places, size = frame.places, frame.style.size
    _, starts, stops = frame.stretches_in(frame.clip)
    nodes = places.nodes if len(places.nodes) <= _MOST_LISTED else places.nodes_between(starts, stops)
    if len(nodes) > _MOST_LISTED:
        nodes = nodes[np.argpartition(-places.flow[nodes], _MOST_LISTED)[:_MOST_LISTED]]
    chosen = [notes.chosen] if notes.chosen is not None and places.has(notes.chosen) else []
    yield from _hotspots(
        frame, np.array(list(dict.fromkeys([places.root, *chosen, *nodes.tolist()]))), notes.labels, size / 2
    )
    names_end = frame.name_room + size
    is_feature = places.vtree.is_right_linear
    for row in frame.rows_in_sight[:-1]:
        name = places.labels[row]
        yield Hotspot(Box(0, float(frame.y(row)), names_end, frame.pitch), name, name if is_feature else None)


def _hotspots(frame: Frame, nodes: np.ndarray, labels: tuple[str, str], side: float) -> Iterator[Hotspot]:
    places, spots = frame.places, frame.places.spots(nodes)
    others = places.spot_starts[spots + 1] - places.spot_starts[spots] - 1
    columns = nodes, frame.circles(nodes), places.row[nodes], places.probability[nodes], places.flow[nodes], others
    for node, (x, y, _), row, probability, flow, crowd in zip(*(column.tolist() for column in columns), strict=True):
        if node <= TRUE:
            tip = f"{percent(flow)} of entities end here, and get {labels[node]}"
        else:
            tip = f"A decision on {subscripted(places.labels[row])}\n"
            tip += f"From here, the chance of {labels[1]} is {percent(probability)}\n"
            is_reached = flow > 0 or places.estimated
            tip += (
                f"{percent(flow)} of entities pass through"
                if is_reached
                else "No entity of this distribution comes here"
            )
            if crowd:
                tip += f"\nIt shares its spot with {counted(crowd, 'other node')}: zoom in to spread them"
        yield Hotspot(Box.about((x, y), side, side), tip, node)


# The grid.


def grid(frame: Frame, notes: Notes, c: Colours) -> Iterator[Mark]:
    """A band for every other player, and the axis of probabilities."""
    places, plot, size = frame.places, frame.plot, frame.style.size
    stretches = [turn.levels for turn in places.turns] or [range(k, k + 1) for k in range(len(places.labels))]
    if frame.pitch >= size:
        yield from (_band(frame, rows, c.thinned(c.dim, 0.045)) for rows in stretches[::2])
    if places.vtree.is_right_linear:
        for row, name in enumerate(places.labels):
            if name in notes.marked:
                yield _band(frame, range(row, row + 1), c.thinned(c.mark, 0.16))

    ticks = _ticks(frame)
    ends = np.array([(frame.x(tick), plot.top, frame.x(tick), plot.bottom) for tick in ticks]).reshape(-1, 4)
    yield Lines(ends, c.line, frame.style.unit, 0.6)
    below = plot.bottom + 1.45 * size
    for tick in ticks:
        yield Text(float(frame.x(tick)), below, f"{tick:g}", c.dim, 0.9 * size, "middle")
    title = f"chance of {notes.labels[1]}" + (", estimated" if places.estimated else "")
    yield Text(plot.left + plot.width / 2, below + 1.15 * size, title, c.dim, 0.9 * size, "middle")


def _band(frame: Frame, rows: range, colour: str) -> Rect:
    inset = 3 * frame.style.unit
    top, bottom = np.clip(frame.y(np.array([rows.start, rows.stop])), frame.plot.top, frame.plot.bottom).tolist()
    return Rect(Box(frame.area.left + inset, top, frame.area.width - 2 * inset, bottom - top), colour)


def _ticks(frame: Frame) -> list[float]:
    span, low = 1 / frame.sight.zoom, frame.sight.left
    least = span * 4.5 * frame.style.size / frame.plot.width
    steps = [step / 10**power for power in (4, 3, 2, 1, 0) for step in (1, 2.5, 5)]
    step = next((step for step in steps if max(least, span / 6) <= step <= 1), 1)
    first, last = math.ceil(low / step - 1e-9), math.floor((low + span) / step + 1e-9)
    return [round(k * step, 6) for k in range(first, last + 1)]


# The entity, the selection and the words.


def overlay(frame: Frame, notes: Notes, c: Colours) -> Iterator[Mark]:
    yield from _names(frame, c)
    yield Group([*_path(frame, notes.walk, c), *_ring(frame, notes, c)], clip=frame.clip, key="path")
    places, size = frame.places, frame.style.size
    x, text = float(frame.x(places.base)), f"average label {places.base:.3f}"
    if frame.sight.top == 0 and frame.clip.left <= x <= frame.clip.right:
        half = 0.45 * frame.style.width(text)
        x = min(max(x, frame.clip.left + half), frame.clip.right - half)
        yield Text(x, frame.plot.top - 1.55 * size, text, c.text, 0.9 * size, "middle")
    if frame.columns and notes.walk:
        yield from _column(frame, 0, "step", notes.walk.steps, c.dim, c)
        if frame.columns > 1:
            yield from _column(frame, 1, "Shap", notes.scores or {}, c.text, c)


def _path(frame: Frame, walk: Walk | None, c: Colours) -> Iterator[Mark]:
    if walk is None:
        return
    unit = frame.style.unit
    circles = frame.circles(np.array(walk.nodes))
    centres = dict(zip(walk.nodes, circles[:, :2].tolist(), strict=True))

    def point(stop: Stop) -> list[float]:
        if stop.node is None:
            return [float(frame.x(stop.probability)), float(frame.y(stop.row))]
        return centres[stop.node]

    ends = np.array([point(start) + point(end) for start, end in walk.legs]).reshape(-1, 4)
    width = unit * min(2.6, max(1.6, frame.pitch / 5))
    yield Lines(ends, c.paper, width + 2.5 * unit, 0.8, key="outline")
    yield Lines(ends, c.text, width, key="path")
    if frame.pitch > 9 * unit:
        stops = np.column_stack([circles[:, :2], np.full(len(circles), 3.2 * unit)])
        yield Dots(stops, c.text, c.paper, unit, key="stops")


def _ring(frame: Frame, notes: Notes, c: Colours) -> Iterator[Mark]:
    unit = frame.style.unit
    if notes.chosen is not None and frame.places.has(notes.chosen):
        circle = frame.circles(np.array([notes.chosen])) + np.array([0, 0, 5 * unit])
        yield Dots(circle, None, c.paper, 5 * unit)
        yield Dots(circle, None, c.mark, 2.6 * unit)


def _names(frame: Frame, c: Colours) -> Iterator[Mark]:
    """A feature's name stands beside the branches that leave its row. Where rows are close, only some have one."""
    labels, size = frame.places.labels, frame.style.size
    scale = 0.85 if frame.names_inside or frame.pitch < 1.3 * size else 1.0
    every = math.ceil(size / frame.pitch)
    offset = 0.5 if frame.places.vtree.is_right_linear or frame.names_inside else 0
    heights = {row: float(frame.y(row + offset)) for row in frame.rows_in_sight if row % every == 0}
    rows = [row for row, y in heights.items() if row < len(labels) and frame.plot.top <= y <= frame.plot.bottom]
    texts = shortened([subscripted(labels[row]) for row in rows], frame.name_room / scale + 0.01, frame.style.width)
    for row, text in zip(rows, texts, strict=True):
        if frame.names_inside:
            yield Text(frame.area.left + 0.5 * size, heights[row], text, c.dim, scale * size, halo=c.paper)
        else:
            yield Text(frame.plot.left - 1.3 * size, heights[row], text, c.text, scale * size, "end")


def _column(frame: Frame, k: int, title: str, values: Mapping[int, float], colour: str, c: Colours) -> Iterator[Mark]:
    size = frame.style.size
    x = frame.plot.right + 0.6 * size + (k + 1) * frame.column_width
    yield Text(x, frame.plot.top - 1.55 * size, title, colour, 0.9 * size, "end", bold=True)
    for turn in frame.places.turns:
        y = float(frame.y((turn.levels.start + turn.levels.stop) / 2))
        if turn.player in values and frame.plot.top <= y <= frame.plot.bottom:
            yield Text(x, y, signed(values[turn.player]), colour, 0.9 * size, "end")
