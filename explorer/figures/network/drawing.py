"""The marks and the hotspots of a network's picture, while it is put together."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from explorer.figures.network.state import NetworkState, Node, Weight
from explorer.figures.parts import Cells, bit, heat_pixels, highlight
from explorer.figures.scene import Box, Hotspot, Mark, Point, Raster, Rect, Scene, Size
from explorer.figures.style import Style


@dataclass
class Drawing:
    state: NetworkState
    style: Style
    marks: list[Mark] = field(default_factory=list)
    spots: list[Callable[[], Iterable[Hotspot]]] = field(default_factory=list)
    probes: list[Callable[[Point], Hotspot | None]] = field(default_factory=list)

    def scene(self, size: Size) -> Scene:
        def hotspots() -> Iterator[Hotspot]:
            return (spot for listed in self.spots for spot in listed())

        def probe(point: Point) -> Hotspot | None:
            return next(filter(None, (find(point) for find in self.probes)), None)

        shape = " → ".join(f"{len(column):,}" for column in self.state.columns)
        return Scene(size.width, size.height, self.marks, hotspots, f"A network of the shape {shape}.", probe=probe)

    def node_spot(self, node: Node) -> tuple[str, Node]:
        return self.state.node_tip(node), node

    def weight_spot(self, weight: Weight) -> tuple[str, Weight]:
        return self.state.weight_tip(weight), weight

    def unit(self, box: Box, layer: int, rows: range, text: str) -> None:
        """A neuron, or a unit whose thresholds share its box from left to right."""
        radius, level = box.height / 2, self.state.level(Node(layer, rows.start))
        if self.state.is_chosen(layer, rows):
            self.marks.append(highlight(box.grown(3), self.style, radius + 3))
        self.marks += bit(box, level, text, self.style, f"neuron {layer} {rows.start}", radius)
        parts = Cells(box, 1, len(rows), lambda _, k: self.node_spot(Node(layer, rows[k])))
        self.spots.append(lambda: filter(None, (parts.hotspot(0, k) for k in range(len(rows)))))

    def grid(self, cells: Cells, shades: np.ndarray) -> None:
        """Cells in the colours of heat, which the pointer can find."""
        c = self.style.colours
        self.marks += [
            Raster(cells.box, heat_pixels(shades, c)),
            *cells.rules(self.style),
            Rect(cells.box, None, c.line),
        ]
        self.probes.append(cells.hotspot_at)

    def offer(self, cells: Cells, row: int, column: int) -> None:
        """Let the arrow keys reach this cell and its neighbours."""
        self.spots.append(lambda: cells.hotspots_around(row, column))


def weight_shades(weights: np.ndarray, largest: np.ndarray | int) -> np.ndarray:
    """Negative weights are paler, so that lightness tells the signs apart too."""
    return weights / np.maximum(largest, 1) * np.where(weights > 0, 0.875, 0.44)
