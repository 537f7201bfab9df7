"""The map's geometry: which part of it is in sight, and where that falls in a picture of a given size."""

import math

import numpy as np

from explorer.figures.map.places import SPOTS, SddMap
from explorer.figures.scene import Box, Sight
from explorer.figures.style import Style

_ABOVE, _BELOW = 2.4, 3.4
"""The room for the headings and for the axis, in multiples of the type's size."""
_USUAL_TYPE = 12.0
_LEAST_PLOT = 15
"""A width, in multiples of the type's size."""


def least_type(size: float) -> float:
    """The size down to which a map's type may shrink. Only magnified type does."""
    return max(0.75 * size, min(size, _USUAL_TYPE))


def would_crowd(widest_name: float, width: float, type_size: float) -> bool:
    """Whether a margin for the names would leave too little of the width for the nodes."""
    return widest_name > 0.18 * width and width - widest_name < 36 * type_size


def type_size_for(rows: int, height: float) -> float:
    """The largest at which every row has its name and its numbers."""
    return height / (1.15 * rows + _ABOVE + _BELOW)


class Frame:
    """`columns` is how many columns of numbers stand on the right."""

    def __init__(self, places: SddMap, area: Box, style: Style, sight: Sight, columns: int = 0) -> None:
        self.places, self.area, self.style, self.sight = places, area, style, sight
        size, rows = style.size, len(places.labels)
        top, bottom = _ABOVE * size, _BELOW * size
        height = max(area.height - top - bottom, size)
        pitch = height / rows

        # Names have a margin of their own where there is room, and otherwise lie between the rows.
        widest = max(map(style.width, sorted(places.labels, key=len)[-5:]))
        self.names_inside = would_crowd(widest, area.width, size) and pitch >= 1.6 * size
        self.name_room = min(widest, (0.6 if self.names_inside else 0.33) * area.width)
        left = 1.3 * size if self.names_inside else self.name_room + 1.9 * size

        # The numbers give way to the picture, from the right.
        self.column_width = 0.9 * style.width("−0.888") + 0.55 * size
        spare = area.width - left - 1.3 * size - _LEAST_PLOT * size
        self.columns = 0 if pitch < 1.05 * size else min(columns, max(int(spare / self.column_width), 0))
        right = 1.3 * size + self.columns * self.column_width

        self.plot = Box(area.left + left, area.top + top, max(area.width - left - right, size), height)
        self.clip = Box(self.plot.left - size, self.plot.top - size, self.plot.width + 2 * size, height + 2 * size)
        self.pitch = height * sight.zoom / rows
        """From one row to the next."""

    def x(self, probability: np.ndarray | float) -> np.ndarray:
        return self.plot.left + (np.asarray(probability) - self.sight.left) * self.sight.zoom * self.plot.width

    def y(self, row: np.ndarray | float) -> np.ndarray:
        return self.plot.top - self.sight.top * self.sight.zoom * self.plot.height + np.asarray(row) * self.pitch

    def probability_at(self, x: np.ndarray | float) -> np.ndarray:
        return self.sight.left + (np.asarray(x) - self.plot.left) / (self.sight.zoom * self.plot.width)

    def row_at(self, y: np.ndarray | float) -> np.ndarray:
        return (np.asarray(y) - self.y(0)) / self.pitch

    @property
    def rows_in_sight(self) -> range:
        """With that of ⊥ and ⊤."""
        first, last = math.floor(self.row_at(self.clip.top)), math.ceil(self.row_at(self.clip.bottom))
        return range(max(first, 0), min(last, len(self.places.labels)) + 1)

    def circles(self, nodes: np.ndarray) -> np.ndarray:
        """x, y and the radius of each node. Those that share a spot fan out upwards and downwards, more so on zoom."""
        places, unit = self.places, self.style.unit
        spots, rank = places.spots(nodes), places.rank[nodes]
        crowd = places.spot_starts[spots + 1] - places.spot_starts[spots]
        room = self.pitch * min(0.3 * self.sight.zoom, 0.85)
        gap = np.minimum(room / crowd, 2.2 * unit * self.sight.zoom**1.2)
        offset = np.ceil(rank / 2) * np.where(rank % 2, gap, -gap)
        largest = min(max(0.33 * self.pitch, 4.6 * unit), 10 * unit * self.sight.zoom**0.25)
        least = min(max(0.065 * self.pitch, 1.2 * unit), 3.2 * unit)
        radius = least + (largest - least) * np.sqrt(places.flow[nodes])
        return np.column_stack([self.x(places.probability[nodes]), self.y(places.row[nodes]) + offset, radius])

    def stretches_in(self, box: Box) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows that the box touches, and where its spots of each start and stop in `places.nodes`."""
        places = self.places
        first = max(round(float(self.row_at(box.top))), 0)
        last = min(round(float(self.row_at(box.bottom))), len(places.labels))
        low, high = np.clip(self.probability_at(np.array([box.left, box.right])) * SPOTS, 0, SPOTS - 1).astype(int)
        rows = np.arange(first, last + 1)
        return rows, places.spot_starts[rows * SPOTS + low], places.spot_starts[rows * SPOTS + high + 1]

    def node_at(self, x: float, y: float) -> int | None:
        """The nearest node within reach of a pointer."""
        reach = self.style.size
        _, starts, stops = self.stretches_in(Box(x - reach, y - reach, 2 * reach, 2 * reach))
        nodes = self.places.nodes_between(starts, stops)
        if not len(nodes):
            return None
        across, down, radius = self.circles(nodes).T
        distance = np.hypot(across - x, down - y)
        nearest = int(np.argmin(distance - radius / 2))
        return int(nodes[nearest]) if distance[nearest] <= radius[nearest] + reach / 2 else None
