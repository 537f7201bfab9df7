"""A network's layers: as neurons and edges while those can be told apart, else as matrices or as feature maps."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from explorer.gui.figures import network_graph, network_handles, network_maps, network_matrices
from explorer.gui.figures.figure import Figure, Spot
from explorer.gui.figures.network_handles import Handle
from explorer.gui.figures.network_scene import Cells, Scene, Weight
from explorer.model.convolution import Convolution
from explorer.model.network import Network
from explorer.workspace.lesson import Selection

MAX_EDGES, MAX_COLUMN = 260, 20


def has_maps(network: Network) -> bool:
    return any(isinstance(layer, Convolution) for layer in network.layers)


def is_drawable(network: Network) -> bool:
    """Whether its neurons and edges can be told apart."""
    if has_maps(network) or max(network.n_features, *(len(layer.units) for layer in network.layers)) > MAX_COLUMN:
        return False
    inputs = [network.n_features, *(len(layer.units) for layer in network.layers)]
    return sum(before * len(layer.units) for before, layer in zip(inputs, network.layers, strict=False)) <= MAX_EDGES


class Layers(Figure):
    """Its targets are Selections of features and neurons, Weights, and while it is being edited, Handles."""

    deleted = Signal(object)
    """Delete or Backspace, with the selection."""

    def __init__(self, *, in_detail: bool = False) -> None:
        super().__init__("The network")
        self.scene: Scene | None = None
        self.in_detail = in_detail
        self.editing = False
        self._way: Any = network_graph
        self._forget()

    def _forget(self) -> None:
        self._edges: list[tuple[QLineF, Weight]] = []
        self.cells: list[Cells] = []
        self.numbers: list[tuple[QRectF, str]] = []
        """The weights that are written on edges."""
        self.pointable: list[Spot] = []
        """Spots that the arrow keys pass over."""

    @property
    def detailed(self) -> bool:
        """Whether edges have their numbers, and inputs their ±1."""
        return self.in_detail or self.exporting

    @property
    def trace(self) -> list[tuple[np.ndarray, np.ndarray]] | None:
        return self.scene.trace if self.scene else None

    @property
    def marked(self) -> Collection[str]:
        return self.scene.marked if self.scene else ()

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
        self.scene = Scene(network, names, entity, hidden, selection, marked)
        if has_maps(network):
            self._way = network_maps
        elif as_matrix or not is_drawable(network):
            self._way = network_matrices
        else:
            self._way = network_graph
        if not isinstance(self.current, Handle):
            self.current = selection or self.current
        self._forget()
        self.update()

    def natural_size(self) -> QSizeF:
        return self._way.natural_size(self, self.scene)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        on_screen = self._edges, self.cells, self.numbers, self.pointable
        self._forget()
        if self.scene:
            area, has_handles = area.adjusted(8, 6, -8, -6), self.editing and not self.exporting
            top = network_handles.HEIGHT * self.line if has_handles else 0
            painter.save()
            xs = self._way.draw(self, painter, area.adjusted(0, top, 0, 0), self.scene)
            painter.restore()
            if has_handles:
                self.spots += network_handles.draw(painter, area, self.scene, xs, self.line)
        if self.exporting:
            self._edges, self.cells, self.numbers, self.pointable = on_screen

    def spot_at(self, point: QPointF) -> Spot | None:
        found = [
            super().spot_at(point),
            *(spot for spot in self.pointable if spot.area.contains(point)),
            *(cells.spot_at(point) for cells in self.cells),
        ]
        distances = {target: _distance(edge, point) for edge, target in self._edges}
        if self.scene and distances and min(distances.values()) < 4:
            found.append(self.scene.weight_spot(QRectF(), min(distances, key=distances.__getitem__)))
        return next(filter(None, found), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A handle acts on each press. So does the second press of a double click, as an activation."""
        super().mousePressEvent(event)
        if isinstance(self.current, Handle):
            self.activated.emit(self.current)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.editing and self.scene and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.deleted.emit(self.scene.selection)
        else:
            super().keyPressEvent(event)


def _distance(edge: QLineF, point: QPointF) -> float:
    if not edge.x1() <= point.x() <= edge.x2():
        return float("inf")
    return abs(edge.dx() * (point.y() - edge.y1()) - edge.dy() * (point.x() - edge.x1())) / edge.length()
