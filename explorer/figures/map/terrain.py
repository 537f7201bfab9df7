"""The map's nodes and edges, which are the same for every entity."""

import math
from collections.abc import Iterator

import numpy as np

from explorer.figures.colours import Colours, channels, mix
from explorer.figures.map.frame import Frame
from explorer.figures.map.places import SPOTS, Edges, SddMap
from explorer.figures.scene import Box, Dots, Lines, Mark, Raster

MOST_DOTS = 5000
"""With more nodes than this in sight, the map shows their density."""
_DASHED_UP_TO = 160
"""Among more edges than this, dashes would only be noise."""
_SHADES, _EDGE_SHADES = 24, 6


def shade(probability: float, c: Colours) -> str:
    """From orange at 0, through grey, to blue at 1."""
    lean = 2 * probability - 1
    return mix(c.thinned(c.dim, 0.42), c.truth(lean > 0), min(abs(lean), 1) ** 0.7)


def terrain(frame: Frame, c: Colours) -> Iterator[Mark]:
    """With too many nodes in sight, the emptier rows keep their dots and the others become ribbons."""
    places = frame.places
    rows, starts, stops = frame.stretches_in(frame.clip)
    emptiest = np.argsort(stops - starts, kind="stable")
    fitting = np.cumsum((stops - starts)[emptiest]) <= MOST_DOTS
    if fitting.all():
        yield from _edges(frame, places.edges, c)
    else:
        most = frame.plot.width / (2 * frame.style.unit) if frame.pitch >= 2 else 0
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
    unit, clip = frame.style.unit, frame.clip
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
    places, unit = frame.places, frame.style.unit
    nodes = nodes[np.argsort(-places.flow[nodes], kind="stable")]
    circles, faded = frame.circles(nodes), _is_faded(places, places.flow[nodes])
    if faded.any():
        yield Dots(circles[faded], c.paper, c.thinned(c.dim, 0.4), 0.7 * unit)
    shades = np.round(places.probability[nodes] * _SHADES)
    is_large = circles[:, 2] > 2.2 * unit
    for large in (True, False):
        for step in sorted(set(shades.tolist())):
            if (batch := ~faded & (shades == step) & (is_large == large)).any():
                yield Dots(circles[batch], shade(step / _SHADES, c), c.paper if large else None, 0.7 * unit)


def _density(frame: Frame, crowded: np.ndarray, c: Colours) -> Raster:
    """Each crowded row is a ribbon: as thick as the flow through it, and never missing where there is a node."""
    places, box = frame.places, frame.clip
    width, height, rows = math.ceil(box.width), math.ceil(box.height), frame.rows_in_sight
    across = frame.probability_at(box.left + np.arange(width) + 0.5)
    reach = 1.5 * frame.style.unit / (frame.plot.width * frame.sight.zoom)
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
