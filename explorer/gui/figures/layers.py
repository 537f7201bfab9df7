"""A network's layers: as neurons and edges while those can be told apart, and else as weight matrices."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from explorer.gui import theme
from explorer.gui.figures.figure import CENTRE, LEFT, RIGHT, Figure, Spot, draw_bit, draw_mark, pen, write
from explorer.model.network import Network
from explorer.teaching.markup import number
from explorer.workspace.lesson import Selection

MAX_EDGES, MAX_COLUMN = 260, 20


@dataclass(frozen=True)
class Weight:
    layer: int
    unit: int
    source: int


def is_drawable(network: Network) -> bool:
    return max(network.shape) <= MAX_COLUMN and sum(layer.weights.size for layer in network.layers) <= MAX_EDGES


class Layers(Figure):
    """Its targets are Selections of features and neurons, and Weights."""

    def __init__(self) -> None:
        super().__init__("The network")
        self.network: Network | None = None
        self._edges: list[tuple[QLineF, Weight]] = []
        self._matrices: list[QRectF] = []
        self._images: tuple[object, list[QImage]] = None, []

    def display(
        self,
        network: Network,
        names: Sequence[str],
        entity: np.ndarray,
        hidden: bool,
        selection: Selection | None,
        marked: Collection[str],
        as_matrix: bool,
    ) -> None:
        self.network, self.names, self.entity, self.marked = network, names, entity, marked
        self.selection, self.as_matrix = selection, as_matrix or not is_drawable(network)
        self.trace = None if hidden else network.trace(entity)
        self.winner = None if hidden else int(network.predict(entity[None])[0])
        self.current = selection or self.current
        self.update()

    def natural_size(self) -> QSizeF:
        assert self.network
        shape = self.network.shape
        if self.as_matrix:
            return QSizeF(900, sum(min(width, 24) + 3.2 for width in shape[1:]) * self.line * 1.1 + self.line)
        return QSizeF(self.widest(self.names) + 230 * (len(shape) - 1) + 90, max(max(shape) * 2.2, 12) * self.line)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        self._edges, self._matrices = [], []
        if self.network:
            (self._draw_matrices if self.as_matrix else self._draw_graph)(
                painter, area.adjusted(8, 6, -8, -6), self.network
            )

    def _fires(self, network: Network, layer: int, unit: int) -> bool | None:
        if self.trace is None:
            return None
        is_score = layer == len(network.layers) - 1 and network.n_outputs > 1
        return unit == self.winner if is_score else bool(self.trace[layer][1][unit])

    def _sum(self, network: Network, layer: int, unit: int) -> str:
        """Real weights became huge integers, so their sums are shown in units of the largest."""
        own = network.layers[layer]
        largest = int(np.abs(own.weights if layer == len(network.layers) - 1 else own.weights[unit]).max())
        total = float(own.biases[unit]) + (0 if self.trace is None else int(self.trace[layer][0][unit]))
        return "b " * (self.trace is None) + _short(total / largest if largest > 1000 else total)

    def _neuron_spot(self, network: Network, area: QRectF, layer: int, unit: int) -> Spot:
        tip = f"{network.neuron_name(layer, unit)}, with bias {number(float(network.layers[layer].biases[unit]))}"
        if self.trace is not None:
            tip += f"\nw·x + b = {self._sum(network, layer, unit)}"
        return Spot(area, tip, Selection("neuron", unit, layer))

    def _input_spot(self, area: QRectF, i: int) -> Spot:
        return Spot(area, f"{self.names[i]}\nis {self.entity[i]}. Double-click to flip it.", Selection("feature", i))

    # Neurons and edges.

    def _draw_graph(self, painter: QPainter, area: QRectF, network: Network) -> None:
        c, shape, line = theme.colours, network.shape, self.line
        pitch = min(area.height() / max(shape), 5.5 * line)
        radius = min(pitch * 0.46, 1.25 * line)
        digits = self.widest(["−88.88"])
        name_room = min(self.widest(self.names), area.width() * (0.9 if self.exporting else 0.42))
        first, last = (
            area.left() + name_room + 8 + line / 2,
            area.right() - max(radius * 1.5, digits / 2) - digits * (shape[-1] > 1),
        )
        centres = [
            [
                QPointF(
                    first + (last - first) * k / (len(shape) - 1),
                    area.center().y() + (j - (width - 1) / 2) * pitch,
                )
                for j in range(width)
            ]
            for k, width in enumerate(shape)
        ]
        self._draw_edges(painter, network, centres)
        if pitch < line * 1.05:
            painter.setFont(theme.font(max(pitch / line / 1.05, 0.7)))
        for i, centre in enumerate(centres[0]):
            side = min(line * 1.1, pitch - 3)
            box = QRectF(centre.x() - side / 2, centre.y() - side / 2, side, side)
            whole = QRectF(area.left() - 3, box.top() - 1.5, box.right() - area.left() + 6, side + 3)
            if self.names[i] in self.marked:
                draw_mark(painter, whole)
            write(painter, QRectF(area.left(), box.top(), name_room, side), self.names[i], c.text, RIGHT)
            draw_bit(painter, box, bool(self.entity[i]), str(self.entity[i]))
            self.spots.append(self._input_spot(whole, i))
        roomy = pitch > 2 * radius + line
        for k, points in enumerate(centres[1:]):
            half = max(radius, self.widest(network.neuron_name(k, j) for j in range(len(points))) / 2 + 2)
            for j, centre in enumerate(points):
                box = QRectF(centre.x() - half, centre.y() - radius, 2 * half, 2 * radius)
                if self.selection == Selection("neuron", j, k):
                    draw_mark(painter, box.adjusted(-4, -4, 4, 4), radius + 4, 0.5)
                draw_bit(painter, box, self._fires(network, k, j), network.neuron_name(k, j), radius)
                self.spots.append(self._neuron_spot(network, box, k, j))
                below = roomy or len(points) == 1
                if below or (last - first) / (len(shape) - 1) > 8 * line:
                    text = self._sum(network, k, j)
                    tag = QRectF(0, 0, self.widest([text]) + 2, line - 1)
                    tag.moveCenter(
                        centre + (QPointF(0, radius + line * 0.7) if below else QPointF(half + 5 + tag.width() / 2, 0))
                    )
                    painter.fillRect(tag, QColor(c.paper))
                    write(painter, tag, text, c.dim, CENTRE)

    def _draw_edges(self, painter: QPainter, network: Network, centres: list[list[QPointF]]) -> None:
        c, chosen = theme.colours, self.selection
        groups: dict[tuple[bool, bool, float], list[QLineF]] = {}
        for k, layer in enumerate(network.layers):
            largest = max(int(np.abs(layer.weights).max()), 1)
            for j, weights in enumerate(layer.weights.tolist()):
                for i, w in enumerate(weights):
                    if w:
                        self._edges.append((edge := QLineF(centres[k][i], centres[k + 1][j]), Weight(k, j, i)))
                        lit = chosen == Selection("neuron", j, k) or (not k and chosen == Selection("feature", i))
                        heavy = round(2 * abs(w) / largest) / 2 if largest > 1 else 0
                        groups.setdefault((lit, w > 0, heavy), []).append(edge)
        dense, any_lit = len(self._edges) > 40, any(key[0] for key in groups)
        for (lit, positive, heavy), edges in sorted(groups.items(), key=lambda item: item[0]):
            strength = 1 if lit else 0.2 if any_lit else 0.5 if dense else 0.9
            width = (2 if lit else 1 if dense else 1.6) + heavy
            painter.setPen(pen(c.tint(c.truth(positive), strength), width, not positive))
            painter.drawLines(edges)

    # Weight matrices.

    def _matrix_images(self, network: Network) -> list[QImage]:
        c = theme.colours
        if self._images[0] != (network, c):
            ramp = np.array([c.signed(k / 32).rgb() for k in range(-32, 33)], dtype=np.uint32)
            images = []
            for layer in network.layers:
                shares = layer.weights / np.maximum(np.abs(layer.weights).max(axis=1, keepdims=True), 1)
                # Negative weights are paler, so that lightness tells the signs apart too.
                pixels = np.ascontiguousarray(ramp[np.rint(32 + shares * np.where(shares > 0, 28, 14)).astype(int)])
                images.append(QImage(pixels.data, pixels.shape[1], len(pixels), QImage.Format.Format_RGB32).copy())
            self._images = (network, c), images
        return self._images[1]

    def _draw_matrices(self, painter: QPainter, area: QRectF, network: Network) -> None:
        c, line, top = theme.colours, self.line, area.top()
        header = min(2.9 * line, area.height() / len(network.layers) / 2)
        rows = [min(len(layer), 24) for layer in network.layers]
        unit = min((area.height() - header * len(rows)) / sum(rows), 1.7 * line)
        left = (
            area.left() + self.widest([network.neuron_name(k, len(x) - 1) for k, x in enumerate(network.layers)]) + 10
        )
        room = area.right() - left - self.widest(["−88.88"]) - 8
        for k, (layer, image) in enumerate(zip(network.layers, self._matrix_images(network), strict=True)):
            width, inputs = layer.weights.shape
            box = QRectF(left, top + header - 4, min(room, inputs * 1.7 * line), rows[k] * unit)
            dx, dy = box.width() / inputs, box.height() / width
            self._matrices.append(box)
            painter.drawImage(box, image)
            if header > 2 * line:
                write(
                    painter,
                    QRectF(area.left(), top, area.width(), 1.4 * line),
                    f"Layer {k + 1}: {inputs:,} inputs → {width:,}",
                    c.dim,
                )
            self._draw_inputs(
                painter,
                network,
                k,
                QRectF(left, box.top() - min(line, header / 3) - 3, box.width(), min(line, header / 3)),
            )
            if min(dx, dy) >= 0.55 * line:
                for (j, i), w in np.ndenumerate(layer.weights):
                    cell = QRectF(left + i * dx, box.top() + j * dy, dx, dy)
                    write(
                        painter,
                        cell.adjusted(-9, 0, 9, 0),
                        "−·+"[int(np.sign(w)) + 1],
                        c.paper if w > 0 else c.text,
                        CENTRE,
                    )
            for j in range(width):
                band = QRectF(area.left(), box.top() + j * dy, left - area.left() - 4, dy)
                fires = self._fires(network, k, j)
                if dy >= 0.85 * line:
                    draw_bit(painter, band.adjusted(0, 1, 0, -1), fires, network.neuron_name(k, j), dy / 2)
                    write(
                        painter,
                        QRectF(box.right() + 6, band.top(), area.right() - box.right(), dy),
                        self._sum(network, k, j),
                        c.dim,
                        LEFT,
                    )
                else:
                    painter.fillRect(
                        band.adjusted(band.width() * (0.3 if fires else 0.7), 0, 0, 0), QColor(c.truth(fires))
                    )
                if self.selection == Selection("neuron", j, k):
                    draw_mark(
                        painter,
                        band.united(QRectF(left, band.top(), box.width(), dy)).adjusted(-2, -1, 2, 1),
                        2,
                        0,
                    )
                self.spots.append(self._neuron_spot(network, band, k, j))
            top = box.bottom() + 4

    def _draw_inputs(self, painter: QPainter, network: Network, k: int, strip: QRectF) -> None:
        """Above each column, a tall bar for an input of +1 and a short one for −1."""
        c, count = theme.colours, network.shape[k]
        bits = self.entity if not k else None if self.trace is None else self.trace[k - 1][1]
        dx = strip.width() / count
        painter.setPen(Qt.PenStyle.NoPen)
        for i in range(count):
            cell, value = (
                QRectF(strip.left() + i * dx, strip.top(), dx, strip.height()),
                None if bits is None else bool(bits[i]),
            )
            gap = 0.5 * (dx > 4)
            painter.fillRect(cell.adjusted(gap, 0 if value else strip.height() * 0.7, -gap, 0), QColor(c.truth(value)))
            if not k:
                self.spots.append(self._input_spot(cell, i))
                if self.names[i] in self.marked:
                    draw_mark(
                        painter,
                        QRectF(cell.topLeft(), QPointF(cell.right(), self._matrices[0].bottom())),
                        2,
                        0,
                    )

    def spot_at(self, point: QPointF) -> Spot | None:
        if (spot := super().spot_at(point)) or not self.network:
            return spot
        weight = None
        for k, box in enumerate(self._matrices):
            if box.contains(point):
                rows, columns = self.network.layers[k].weights.shape
                y, x = (point.y() - box.top()) / box.height(), (point.x() - box.left()) / box.width()
                weight = Weight(k, min(int(y * rows), rows - 1), min(int(x * columns), columns - 1))
        distances = {target: _distance(edge, point) for edge, target in self._edges}
        if distances and min(distances.values()) < 4:
            weight = min(distances, key=distances.__getitem__)
        if not weight:
            return None
        k, network = weight.layer, self.network
        source = network.neuron_name(k - 1, weight.source) if k else self.names[weight.source]
        value = number(int(network.layers[k].weights[weight.unit, weight.source]), True)
        return Spot(
            QRectF(),
            f"{source} → {network.neuron_name(k, weight.unit)}\nhas weight {value}. Double-click to flip it.",
            weight,
        )


def _short(value: float) -> str:
    return (
        f"{value:+.2f}".rstrip("0").rstrip(".").replace("-", "−")
        if abs(value) < 100
        else f"{value:+.3g}".replace("-", "−")
    )


def _distance(edge: QLineF, point: QPointF) -> float:
    if not edge.x1() <= point.x() <= edge.x2():
        return float("inf")
    return abs(edge.dx() * (point.y() - edge.y1()) - edge.dy() * (point.x() - edge.x1())) / edge.length()
