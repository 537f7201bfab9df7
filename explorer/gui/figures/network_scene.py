"""What the three pictures of a network share: the entity's way through it, and the things that can be pointed at."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from explorer.gui import theme
from explorer.gui.figures.figure import CENTRE, Spot, draw_bit, pen, write
from explorer.model.convolution import Convolution
from explorer.model.network import Network
from explorer.words import number
from explorer.workspace.lesson import Selection

_RAMP_STEPS = 32


@dataclass(frozen=True)
class Weight:
    layer: int
    unit: int
    source: int


@dataclass(frozen=True)
class Cells:
    """A grid of things to point at. There can be too many for a spot each, so those are made when asked for."""

    area: QRectF
    rows: int
    columns: int
    describe: Callable[[QRectF, int, int], Spot | None]

    def box(self, row: int, column: int) -> QRectF:
        width, height = self.area.width() / self.columns, self.area.height() / self.rows
        return QRectF(self.area.left() + column * width, self.area.top() + row * height, width, height)

    def spot(self, row: int, column: int) -> Spot | None:
        inside = 0 <= row < self.rows and 0 <= column < self.columns
        return self.describe(self.box(row, column), row, column) if inside else None

    def spot_at(self, point: QPointF) -> Spot | None:
        if not self.area.contains(point):
            return None
        offset = point - self.area.topLeft()
        return self.spot(
            int(offset.y() / self.area.height() * self.rows), int(offset.x() / self.area.width() * self.columns)
        )

    def spots_around(self, row: int, column: int) -> list[Spot]:
        """One cell and its neighbours, for the arrow keys."""
        steps = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1))
        return [spot for down, right in steps if (spot := self.spot(row + down, column + right))]


@dataclass(frozen=True, eq=False)
class Scene:
    network: Network
    names: Sequence[str]
    entity: np.ndarray
    hidden: bool
    selection: Selection | None
    marked: Collection[str]

    @cached_property
    def trace(self) -> list[tuple[np.ndarray, np.ndarray]] | None:
        return None if self.hidden else self.network.trace(self.entity)

    @property
    def chosen(self) -> tuple[int, int] | None:
        """The selected neuron's layer and number."""
        chosen = self.selection
        return (chosen.layer, chosen.index) if chosen and chosen.kind == "neuron" else None

    @cached_property
    def levels(self) -> list[np.ndarray] | None:
        """For each neuron, the share of its unit's rows that fire. Of class scores, the winner has 1."""
        if self.trace is None:
            return None
        shares = [fires.astype(float) for _, fires in self.trace]
        for layer, own in zip(self.network.layers, shares, strict=True):
            for rows in layer.units if layer.levels else ():
                neurons = layer.maps[rows.start : rows.stop] if isinstance(layer, Convolution) else list(rows)
                own[neurons] = own[neurons].mean(axis=0)
        if self.network.n_outputs > 1:
            winner = self.network.predict(self.entity[None])[0]
            shares[-1] = (np.arange(self.network.n_outputs) == winner).astype(float)
        return shares

    def level(self, layer: int, neuron: int) -> float | None:
        return None if self.levels is None else float(self.levels[layer][neuron])

    def sum_text(self, layer: int, neuron: int) -> str:
        """Real weights became huge integers, so their sums are shown in units of the largest."""
        own = self.network.layers[layer]
        is_last = layer == len(self.network.layers) - 1
        largest = self._largest_of_last if is_last else int(np.abs(own.inputs_of(neuron)[1]).max(initial=0))
        unit = largest if largest > 1000 else 1
        if self.trace is None:
            return f"b {short(float(own.biases[neuron]) / unit)}"
        return short((float(own.biases[neuron]) + int(self.trace[layer][0][neuron])) / unit)

    @cached_property
    def _largest_of_last(self) -> int:
        return int(np.abs(self.network.layers[-1].wiring.weights).max(initial=0))

    def tag(self, layer: int, rows: range) -> str:
        """What stands beside a unit: its sum, or its level if it has several."""
        if len(rows) == 1:
            return self.sum_text(layer, rows.start)
        level = self.level(layer, rows.start)
        return f"{len(rows) + 1} levels" if level is None else f"{round(level * len(rows))} of {len(rows)}"

    def neuron_spot(self, area: QRectF, layer: int, neuron: int) -> Spot:
        own = self.network.layers[layer]
        tip = f"{self.network.neuron_name(layer, neuron)}, with bias {number(float(own.biases[neuron]))}"
        if self.trace is not None:
            tip += f"\nw·x + b = {self.sum_text(layer, neuron)}"
        if (thresholds := len(own.units[own.unit_of[own.row_of(neuron)]])) > 1:
            tip += f"\nOne of {thresholds} thresholds on the same sum. The unit's level is how many are met."
        return Spot(area, tip, Selection("neuron", neuron, layer))

    def input_spot(self, area: QRectF, i: int) -> Spot:
        value = "1, which enters as +1" if self.entity[i] else "0, which enters as −1"
        return Spot(area, f"{self.names[i]}\nis {value}. Double-click to flip it.", Selection("feature", i))

    def weight_spot(self, area: QRectF, weight: Weight) -> Spot | None:
        k, network = weight.layer, self.network
        sources, weights = network.layers[k].inputs_of(weight.unit)
        if weight.source not in sources:
            return None
        source = network.neuron_name(k - 1, weight.source) if k else self.names[weight.source]
        value = number(int(weights[sources == weight.source][0]), True)
        tip = f"{source} → {network.neuron_name(k, weight.unit)}\nhas weight {value}. Double-click to flip it."
        return Spot(area, tip, weight)

    def unit_spots(self, box: QRectF, layer: int, rows: range) -> list[Spot]:
        """A unit's thresholds share its box, from left to right."""
        parts = Cells(box, 1, len(rows), lambda *_: None)
        return [self.neuron_spot(parts.box(0, k), layer, neuron) for k, neuron in enumerate(rows)]

    def is_chosen(self, layer: int, rows: range) -> bool:
        return self.chosen is not None and self.chosen[0] == layer and self.chosen[1] in rows


def draw_unit(painter: QPainter, box: QRectF, level: float | None, text: str, radius: float) -> None:
    """Solid at its top level, hollow at its lowest, and tinted between them."""
    if level is None or level in (0, 1):
        draw_bit(painter, box, None if level is None else bool(level), text, radius)
        return
    c = theme.colours
    painter.setPen(pen(c.yes, 1.3))
    painter.setBrush(c.tint(c.yes, 0.55 * level))
    painter.drawRoundedRect(box, radius, radius)
    write(painter, box.adjusted(-20, 0, 20, 0), text, c.text, CENTRE)


def heat_image(shares: np.ndarray) -> QImage:
    """A pixel for each share: orange at -1, the paper at 0 and blue at 1."""
    pixels = np.ascontiguousarray(_ramp(theme.colours)[np.rint(_RAMP_STEPS * (1 + shares)).astype(np.intp)])
    return QImage(pixels.data, pixels.shape[1], len(pixels), QImage.Format.Format_RGB32).copy()


@cache
def _ramp(colours: theme.Colours) -> np.ndarray:
    steps = range(-_RAMP_STEPS, _RAMP_STEPS + 1)
    return np.array([colours.signed(k / _RAMP_STEPS).rgb() for k in steps], dtype=np.uint32)


def weight_shades(weights: np.ndarray, largest: np.ndarray | int) -> np.ndarray:
    """Negative weights are paler, so that lightness tells the signs apart too."""
    return weights / np.maximum(largest, 1) * np.where(weights > 0, 0.875, 0.44)


def write_signs(painter: QPainter, cells: Cells, weights: np.ndarray) -> None:
    largest = np.abs(weights).max(axis=1)
    for (row, column), weight in np.ndenumerate(weights):
        colour = theme.colours.paper if weight > largest[row] / 2 else theme.colours.text
        write(painter, cells.box(row, column).adjusted(-9, 0, 9, 0), "−·+"[int(np.sign(weight)) + 1], colour, CENTRE)


def short(value: float) -> str:
    text = f"{value:+.2f}".rstrip("0").rstrip(".") if abs(value) < 100 else f"{value:+.3g}"
    return text.replace("-", "−")
