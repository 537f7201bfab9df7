"""The map as marks, in three layers: the grid, the nodes with their edges, and all that concerns one entity."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from explorer.figures.colours import LIGHT, Colours, channels, mix
from explorer.figures.map.frame import Frame, Lettering, Sight
from explorer.figures.map.places import SPOTS, Edges, SddMap, Stop, Walk
from explorer.figures.marks import Box, Clipped, Dots, Fill, Lines, Mark, Raster, Text
from explorer.figures.sketch import Sketch
from explorer.words import shortened, signed

MOST_DOTS = 5000
"""With more nodes than this in sight, the map shows their density."""
_DASHED_UP_TO = 160
"""Among more edges than this, dashes would only be noise."""
_SHADES, _EDGE_SHADES = 24, 6


@dataclass(frozen=True)
class Notes:
    """What is written on the map."""

    walk: Walk | None = None
    scores: Mapping[int, float] | None = None
    """Shap by player, to stand beside the steps. An empty one keeps their column free."""
    ringed: Collection[int] = ()
    """The nodes that a diagram beside the map shows."""
    chosen: int | None = None
    marked: Collection[str] = ()
    """The names of the selected features."""

    @property
    def columns(self) -> int:
        if self.walk is None or not self.walk.steps:
            return 0
        return 1 if self.scores is None else 2


def map_sketch(
    places: SddMap, notes: Notes | None = None, colours: Colours = LIGHT, size: tuple[float, float] | None = None
) -> Sketch:
    lettering, notes = Lettering(), notes or Notes()
    area = Box(0, 0, *(size or natural_size(places, lettering)))
    frame = Frame(places, area, lettering, Sight(), notes.columns)
    return Sketch(tuple(scene(frame, notes, colours)), area, colours.paper)


def natural_size(places: SddMap, lettering: Lettering) -> tuple[float, float]:
    """Wide enough that no name is cut, and high enough for all names of up to 64 rows."""
    rows, widest = len(places.labels), max(map(lettering.width, places.labels))
    height = min(max(3.2 * rows, 20), max(44, 1.15 * min(rows, 64))) + 6
    return max(widest + 62 * lettering.size, 3.1 * widest), height * lettering.size


def scene(frame: Frame, notes: Notes, c: Colours) -> list[Mark]:
    return [*grid(frame, notes.marked, c), Clipped(frame.clip, tuple(terrain(frame, c))), *overlay(frame, notes, c)]


def shade(probability: float, c: Colours) -> str:
    """From orange at 0, through grey, to blue at 1."""
    lean = 2 * probability - 1
    return mix(c.thinned(c.dim, 0.42), c.truth(lean > 0), min(abs(lean), 1) ** 0.7)


# The grid.


def grid(frame: Frame, marked: Collection[str], c: Colours) -> Iterator[Mark]:
    """A band for every other player, and the axis of probabilities."""
    places, plot, size = frame.places, frame.plot, frame.lettering.size
    stretches = [turn.levels for turn in places.turns] or [range(k, k + 1) for k in range(len(places.labels))]
    if frame.pitch >= size and not frame.brief:
        yield from (_band(frame, rows, c.thinned(c.dim, 0.045)) for rows in stretches[::2])
    if places.vtree.is_right_linear:
        for row, name in enumerate(places.labels):
            if name in marked:
                yield _band(frame, range(row, row + 1), c.thinned(c.mark, 0.16))

    ticks = _ticks(frame)
    ends = np.array([(frame.x(tick), plot.top, frame.x(tick), plot.bottom) for tick in ticks]).reshape(-1, 4)
    yield Lines(ends, c.line, frame.lettering.unit, 0.6)
    below = plot.bottom + 1.45 * size
    for tick in ticks:
        x = float(frame.x(tick))
        if frame.brief and tick in (0, 1):
            edge = x + size if tick else x - size
            yield Text(edge, below, f"label {tick:g}", c.truth(tick == 1), 0.9 * size, "end" if tick else "start")
        elif not frame.brief:
            yield Text(x, below, f"{tick:g}", c.dim, 0.9 * size, "middle")
    title = "probability of label 1, estimated" if places.estimated else "probability of label 1"
    if not frame.brief:
        yield Text(plot.left + plot.width / 2, below + 1.15 * size, title, c.dim, 0.9 * size, "middle")
    elif frame.lettering.width(f"label 0 {title} label 1") * 0.9 < plot.width + size:
        yield Text(plot.left + plot.width / 2, below, title, c.dim, 0.9 * size, "middle")


def _band(frame: Frame, rows: range, colour: str) -> Fill:
    inset = 3 * frame.lettering.unit
    top, bottom = np.clip(frame.y(np.array([rows.start, rows.stop])), frame.plot.top, frame.plot.bottom).tolist()
    return Fill(Box(frame.area.left + inset, top, frame.area.width - 2 * inset, bottom - top), colour)


def _ticks(frame: Frame) -> list[float]:
    span, low = 1 / frame.sight.zoom, frame.sight.left
    least = span * 4.5 * frame.lettering.size / frame.plot.width
    steps = [step / 10**power for power in (4, 3, 2, 1, 0) for step in (1, 2.5, 5)]
    step = next((step for step in steps if max(least, span / 6) <= step <= 1), 1)
    first, last = math.ceil(low / step - 1e-9), math.floor((low + span) / step + 1e-9)
    return [round(k * step, 6) for k in range(first, last + 1)]


# The nodes and edges.


def terrain(frame: Frame, c: Colours) -> Iterator[Mark]:
    """With too many nodes in sight, the emptier rows keep their dots and the others become ribbons."""
    places = frame.places
    rows, starts, stops = frame.stretches_in(frame.clip)
    emptiest = np.argsort(stops - starts, kind="stable")
    fitting = np.cumsum((stops - starts)[emptiest]) <= MOST_DOTS
    if fitting.all():
        yield from _edges(frame, places.edges, c)
    else:
        most = frame.plot.width / (2 * frame.lettering.unit) if frame.pitch >= 2 else 0
        fitting &= ((stops - starts)[emptiest] <= most) | (rows[emptiest] == len(places.labels))
        yield from _edges(frame, places.edges[np.argsort(-places.edges.flow, kind="stable")[:600]], c)
        yield _density(frame, rows[emptiest[~fitting]], c)
    dotted = emptiest[fitting]
    yield from _dots(frame, places.nodes_between(starts[dotted], stops[dotted]), c)


def _is_faded(places: SddMap, flow: np.ndarray) -> np.ndarray:
    """A sample can't tell the impossible from the rare."""
    return np.zeros(len(flow), dtype=bool) if places.estimated else flow <= 0


def _edges(frame: Frame, edges: Edges, c: Colours) -> Iterator[Mark]:
    """In a few batches of like weight, the lightest first."""
    unit, clip = frame.lettering.unit, frame.clip
    ends = np.hstack([frame.circles(edges.tails)[:, :2], frame.circles(edges.heads)[:, :2]])
    if frame.places.vtree.is_right_linear:
        edges, ends = _bent(frame, edges, ends)
    xs, ys = ends[:, 0::2], ends[:, 1::2]
    in_sight = (xs.max(1) > clip.left) & (xs.min(1) < clip.right) & (ys.max(1) > clip.top) & (ys.min(1) < clip.bottom)
    edges, ends = edges[in_sight], ends[in_sight]
    dashed = edges.dashed & (len(ends) <= _DASHED_UP_TO)
    faded = _is_faded(frame.places, edges.flow)
    weights = np.clip(np.round(np.log2(np.maximum(edges.flow, 1e-9))), -11, 0)
    thickest = min(0.16 * frame.pitch, 7 * unit)
    for is_dashed in (False, True):
        if (batch := faded & (dashed == is_dashed)).any():
            yield Lines(ends[batch], c.dim, min(0.6 * unit, 1), 0.2 if len(ends) <= _DASHED_UP_TO else 0.06, is_dashed)
    shades = np.round(frame.places.probability[edges.heads] * _EDGE_SHADES)  # of the node that it leads to
    styles, style_of = np.unique(np.column_stack([weights, shades, dashed])[~faded], axis=0, return_inverse=True)
    for k, (weight, step, is_dashed) in enumerate(styles.tolist()):
        width = max(thickest * 2 ** (weight / 2), min(0.9 * unit, 1))
        opacity = 0.55 + 0.036 * weight if len(ends) > _DASHED_UP_TO else 0.55
        colour = mix(c.dim, shade(step / _EDGE_SHADES, c), 0.6)
        yield Lines(ends[~faded][style_of.ravel() == k], colour, width, opacity, bool(is_dashed))


def _bent(frame: Frame, edges: Edges, ends: np.ndarray) -> tuple[Edges, np.ndarray]:
    """An edge that skips rows takes its whole step at once, and then drops straight down."""
    next_row = frame.places.row[edges.tails] + 1
    skipping = np.flatnonzero(frame.places.row[edges.heads] > next_row)
    drops = ends[skipping]
    drops[:, 0] = drops[:, 2]
    drops[:, 1] = ends[skipping, 3] = frame.y(next_row[skipping])
    return edges[np.concatenate([np.arange(len(ends)), skipping])], np.vstack([ends, drops])


def _dots(frame: Frame, nodes: np.ndarray, c: Colours) -> Iterator[Mark]:
    """Large dots lie under small ones. A node that no entity reaches is a pale ring."""
    places, unit = frame.places, frame.lettering.unit
    nodes = nodes[np.argsort(-places.flow[nodes], kind="stable")]
    circles, faded = frame.circles(nodes), _is_faded(places, places.flow[nodes])
    if faded.any():
        yield Dots(circles[faded], c.paper, c.thinned(c.dim, 0.4), 0.7 * unit)
    shades = np.round(places.probability[nodes] * _SHADES)
    is_large = circles[:, 2] > 2.2 * unit
    for large in (True, False):
        for step in np.unique(shades).tolist():
            if (batch := ~faded & (shades == step) & (is_large == large)).any():
                yield Dots(circles[batch], shade(step / _SHADES, c), c.paper if large else None, 0.7 * unit)


def _density(frame: Frame, crowded: np.ndarray, c: Colours) -> Raster:
    """Each crowded row is a ribbon: as thick as the flow through it, and never missing where there is a node."""
    places, box = frame.places, frame.clip
    width, height, rows = math.ceil(box.width), math.ceil(box.height), frame.rows_in_sight
    across = frame.probability_at(box.left + np.arange(width) + 0.5)
    reach = 1.5 * frame.lettering.unit / (frame.plot.width * frame.sight.zoom)
    low = np.clip(np.floor((across - reach) * SPOTS), 0, SPOTS).astype(int)
    high = np.clip(np.ceil((across + reach) * SPOTS), 0, SPOTS).astype(int)

    running = np.pad(np.cumsum(places.spot_flow[rows.start : rows.stop], axis=1, dtype=float), ((0, 0), (1, 0)))
    flow = np.maximum(running[:, high] - running[:, low], 0)
    starts = np.array(rows)[:, None] * SPOTS
    has_nodes = places.spot_starts[starts + high] > places.spot_starts[starts + low]
    has_nodes &= np.isin(rows, crowded)[:, None]
    even_share = 2 * reach + 1 / SPOTS
    strength = (1 - np.exp(-0.55 * np.sqrt(flow / even_share))).astype(np.float32)

    down = frame.row_at(box.top + np.arange(height) + 0.5)
    nearest = np.clip(np.round(down), rows.start, rows.stop - 1).astype(int)
    distance = (np.abs(down - nearest) * frame.pitch).astype(np.float32)[:, None]
    strength, has_nodes = strength[nearest - rows.start], has_nodes[nearest - rows.start]
    if frame.pitch >= 5:
        alpha = 0.9 * np.clip(0.9 + 0.48 * frame.pitch * strength - distance, 0, 1)
    else:  # the rows run together, so the flow shows as depth of colour
        alpha = np.where(distance <= frame.pitch, 0.16 + 0.84 * strength, 0)

    palette = np.array([channels(shade(k / 100, c)) for k in range(101)], dtype=np.uint8)
    pixels = np.empty((height, width, 4), dtype=np.uint8)
    pixels[:, :, :3] = palette[np.clip(np.round(across * 100), 0, 100).astype(int)]
    pixels[:, :, 3] = 255 * alpha * has_nodes
    return Raster(Box(box.left, box.top, width, height), pixels)


# The entity, the selection and the words.


def overlay(frame: Frame, notes: Notes, c: Colours) -> Iterator[Mark]:
    if not frame.brief:
        yield from _names(frame, c)
    yield Clipped(frame.clip, (*_path(frame, notes.walk, c), *_rings(frame, notes, c)))
    places, size = frame.places, frame.lettering.size
    x, text = float(frame.x(places.base)), f"average label {places.base:.3f}"
    if frame.sight.top == 0 and frame.clip.left <= x <= frame.clip.right:
        half = 0.45 * frame.lettering.width(text)
        x = min(max(x, frame.clip.left + half), frame.clip.right - half)
        yield Text(x, frame.plot.top - 1.55 * size, text, c.text, 0.9 * size, "middle")
    if frame.columns and notes.walk:
        yield from _column(frame, 0, "step", notes.walk.steps, c.mark, c)
        if frame.columns > 1:
            yield from _column(frame, 1, "Shap", notes.scores or {}, c.text, c)


def _path(frame: Frame, walk: Walk | None, c: Colours) -> Iterator[Mark]:
    if walk is None:
        return
    unit = frame.lettering.unit
    circles = frame.circles(np.array(walk.nodes))
    centres = dict(zip(walk.nodes, circles[:, :2].tolist(), strict=True))

    def point(stop: Stop) -> list[float]:
        if stop.node is None:
            return [float(frame.x(stop.probability)), float(frame.y(stop.row))]
        return centres[stop.node]

    ends = np.array([point(start) + point(end) for start, end in walk.legs]).reshape(-1, 4)
    width = unit * min(2.6, max(1.6, frame.pitch / 5))
    yield Lines(ends, c.paper, width + 2 * unit, 0.75)
    yield Lines(ends, c.mark, width)
    if frame.pitch > 9 * unit:
        yield Dots(np.column_stack([circles[:, :2], np.full(len(circles), 2.6 * unit)]), c.mark, c.paper, 0.8 * unit)


def _rings(frame: Frame, notes: Notes, c: Colours) -> Iterator[Mark]:
    unit = frame.lettering.unit
    ringed = [node for node in notes.ringed if frame.places.has(node)]
    if ringed and frame.pitch > 5 * unit:
        yield Dots(
            frame.circles(np.array(ringed)) + np.array([0, 0, 1.6 * unit]), None, c.thinned(c.text, 0.75), 0.8 * unit
        )
    if notes.chosen is not None and frame.places.has(notes.chosen):
        circle = frame.circles(np.array([notes.chosen])) + np.array([0, 0, 5 * unit])
        yield Dots(circle, None, c.paper, 5 * unit)
        yield Dots(circle, None, c.mark, 2.6 * unit)


def _names(frame: Frame, c: Colours) -> Iterator[Mark]:
    """A feature's name stands beside the branches that leave its row. Where rows are close, only some have one."""
    labels, size = frame.places.labels, frame.lettering.size
    scale = 0.85 if frame.names_inside or frame.pitch < 1.3 * size else 1.0
    every = math.ceil(size / frame.pitch)
    offset = 0.5 if frame.places.vtree.is_right_linear or frame.names_inside else 0
    heights = {row: float(frame.y(row + offset)) for row in frame.rows_in_sight if row % every == 0}
    rows = [row for row, y in heights.items() if row < len(labels) and frame.plot.top <= y <= frame.plot.bottom]
    texts = shortened([labels[row] for row in rows], frame.name_room / scale + 0.01, frame.lettering.width)
    for row, text in zip(rows, texts, strict=True):
        if frame.names_inside:
            yield Text(frame.area.left + 0.5 * size, heights[row], text, c.dim, scale * size, halo=c.paper)
        else:
            yield Text(frame.plot.left - 1.3 * size, heights[row], text, c.text, scale * size, "end")


def _column(frame: Frame, k: int, title: str, values: Mapping[int, float], colour: str, c: Colours) -> Iterator[Mark]:
    size = frame.lettering.size
    x = frame.plot.right + 0.6 * size + (k + 1) * frame.column_width
    yield Text(x, frame.plot.top - 1.55 * size, title, colour, 0.9 * size, "end", bold=True)
    for turn in frame.places.turns:
        y = float(frame.y((turn.levels.start + turn.levels.stop) / 2))
        if turn.player in values and frame.plot.top <= y <= frame.plot.bottom:
            yield Text(x, y, signed(values[turn.player]), colour, 0.9 * size, "end")
