"""A convolutional network as its picture, its filters and its feature maps."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFont, QPainter

from explorer.errors import counted
from explorer.gui import theme
from explorer.gui.figures.figure import CENTRE, Spot, draw_mark, pen, write
from explorer.gui.figures.network_scene import Cells, Scene, Weight, draw_unit, heat_image, weight_shades, write_signs
from explorer.model.convolution import Convolution, Pooling, times
from explorer.model.network import Network

if TYPE_CHECKING:
    from explorer.gui.figures.layers import Layers

_MAX_TILES = 64
"""A layer with more maps shows the run of this many that has the selected one."""
_MAX_BUBBLES = 12
_MAX_FILTER_CHANNELS = 4
_SMALLEST_HEADINGS = 0.7
_NOTHING = -1
_OFF = -0.1
"""The shade of a cell that is 0."""


@dataclass(frozen=True)
class Column:
    title: str
    subtitle: str
    width: float
    """Relative to the others."""
    draw: Callable[[QRectF], None]


def natural_size(figure: "Layers", scene: Scene) -> QSizeF:
    return QSizeF((22 + 14 * len(scene.network.layers)) * figure.line, 24 * figure.line)


def draw(figure: "Layers", painter: QPainter, area: QRectF, scene: Scene) -> None:
    columns = Maps(figure, painter, scene).columns()
    line, left = figure.line, area.left()
    unit = area.width() / sum(column.width for column in columns)
    font, headings = painter.font(), QFont(painter.font())
    shrink = min(unit * column.width / (figure.widest([column.title, column.subtitle]) + 5) for column in columns)
    headings.setPointSizeF(font.pointSizeF() * min(max(shrink, _SMALLEST_HEADINGS), 1))
    for column in columns:
        width = unit * column.width
        heading = QRectF(left - line / 4, area.top(), width + line / 2, line)
        painter.setFont(headings)
        write(painter, heading, column.title, theme.colours.text, CENTRE)
        write(painter, heading.translated(0, line), column.subtitle, theme.colours.dim, CENTRE)
        painter.setFont(font)
        margin = min(line / 2, width / 12)
        column.draw(QRectF(left, area.top(), width, area.height()).adjusted(margin, 2.3 * line, -margin, 0))
        left += width


def _stack(network: Network, k: int) -> np.ndarray:
    """The numbers of layer k's units, or for -1 of the features: by map, row and column."""
    own = network.layers[k] if k >= 0 else None
    following = network.layers[k + 1] if k + 1 < len(network.layers) else None
    if isinstance(own, Convolution):
        numbers = own.maps[[rows.start for rows in own.units]]
    elif isinstance(following, Convolution):
        numbers = following.window.numbering(following.window.channels, following.window.size)
    else:  # they have no shape of their own, so they fill a tall block
        firsts = [rows.start for rows in own.units] if own else list(range(network.n_features))
        width = math.ceil(math.sqrt(len(firsts) / 4))
        numbers = np.array(firsts + [_NOTHING] * (-len(firsts) % width)).reshape(1, -1, width)
    return numbers.reshape(len(numbers), -1, numbers.shape[-1])


def _aspect(grid: np.ndarray) -> float:
    return min(max(grid.shape[-1] / grid.shape[-2], 1 / 6), 6)


def _fitted(area: QRectF, aspect: float) -> QRectF:
    height = min(area.height(), area.width() / aspect)
    box = QRectF(0, 0, height * aspect, height)
    box.moveCenter(area.center())
    return box


def _tiles(area: QRectF, count: int, aspect: float) -> list[QRectF]:
    """Boxes of that shape, in as many columns as makes them largest."""

    def height(columns: int) -> float:
        return min(area.height() / math.ceil(count / columns), area.width() / columns / aspect)

    columns = max(range(1, count + 1), key=height)
    rows, gap = math.ceil(count / columns), min(height(columns) * 0.06, 5)
    cells = Cells(_fitted(area, aspect * columns / rows), rows, columns, lambda *_: None)
    return [_fitted(cells.box(*divmod(k, columns)).adjusted(gap, gap, -gap, -gap), aspect) for k in range(count)]


class Maps:
    """One painting."""

    def __init__(self, figure: "Layers", painter: QPainter, scene: Scene) -> None:
        self.figure, self.painter, self.scene, self.network = figure, painter, scene, scene.network
        # What is outlined, among the features and then in each layer: the selected neuron, and what it rests on.
        self.outlined = [np.zeros(size, dtype=bool) for size in self.network.shape]
        self.outlined[0][:] = [name in scene.marked for name in scene.names]
        if scene.chosen:
            layer, neuron = scene.chosen
            for mask, seen in zip(self.outlined, self.network.seen_by(layer, neuron), strict=False):
                mask[seen] = len(seen) < len(mask)
            self.outlined[layer + 1][neuron] = True

    def columns(self) -> list[Column]:
        network, picture = self.network, _stack(self.network, -1)
        columns = [Column("Input", times(picture.shape[1:]), 1.3, partial(self._draw_stack, -1))]
        for k, layer in enumerate(network.layers):
            units, draw_stack = len(layer.units), partial(self._draw_stack, k)
            if isinstance(layer, Pooling):
                columns.append(Column("Pooling", times(layer.window.output_size), 0.9, draw_stack))
            elif isinstance(layer, Convolution):
                sizes = f"{times(layer.window.kernel)} → {times(layer.window.output_size)}"
                columns.append(Column(f"{counted(units, 'filter')} → maps", sizes, 1.7, draw_stack))
            else:
                neuron = self._weighing(k)
                if neuron is not None:
                    title = f"of {network.neuron_name(k, neuron)}"
                    columns.append(Column("Weights", title, 0.9, partial(self._draw_weights, k, neuron)))
                drawing = partial(self._draw_bubbles, k) if units <= _MAX_BUBBLES else draw_stack
                title = "Output" if k == len(network.layers) - 1 else f"Layer {k + 1}"
                columns.append(Column(title, f"{units:,}" if units > 1 else "", 0.8, drawing))
        return columns

    def _weighing(self, k: int) -> int | None:
        """The neuron whose weights are laid out like the maps before it: the selected one, or else the first."""
        if not k or not isinstance(self.network.layers[k - 1], Convolution):
            return None
        chosen = self.scene.chosen
        return chosen[1] if chosen and chosen[0] == k else 0

    def _shown(self, k: int, count: int) -> range:
        first = 0
        if k >= 0 and self.scene.chosen and self.scene.chosen[0] == k and count > _MAX_TILES:
            layer = self.network.layers[k]
            first = min(layer.unit_of[layer.row_of(self.scene.chosen[1])], count - 1) // _MAX_TILES * _MAX_TILES
        return range(first, min(first + _MAX_TILES, count))

    def _draw_stack(self, k: int, area: QRectF) -> None:
        scene, stack = self.scene, _stack(self.network, k)
        layer = self.network.layers[k] if k >= 0 else None
        levels = scene.entity if k < 0 else scene.levels and scene.levels[k]
        outlined = self.outlined[k + 1].copy()
        if isinstance(layer, Convolution):  # a unit's map stands for all its rows
            for rows in layer.units if layer.levels else ():
                outlined[layer.maps[rows.start]] = outlined[layer.maps[rows.start : rows.stop]].any(axis=0)
        filter_room = 0.0
        if type(layer) is Convolution and layer.filters.shape[1] <= _MAX_FILTER_CHANNELS:
            filter_room = max(0.8, _aspect(stack) / 3, 0.45 * layer.filters.shape[1])
        shown = self._shown(k, len(stack))
        for unit, tile in zip(shown, _tiles(area, len(shown), _aspect(stack) + filter_room), strict=True):
            numbers, box = stack[unit], tile.adjusted(filter_room * tile.height(), 0, 0, 0)
            shades = np.zeros(numbers.shape) if levels is None else np.where(levels[numbers], levels[numbers], _OFF)
            cells = Cells(box, len(numbers), numbers.shape[1], partial(self._cell_spot, k, numbers))
            self._draw_cells(cells, np.where(numbers == _NOTHING, 0, shades))
            self._outline(cells, outlined[numbers] & (numbers != _NOTHING))
            self._offer_to_keyboard(k, cells, numbers)
            if filter_room and isinstance(layer, Convolution):
                self._draw_filter(k, layer, unit, tile.adjusted(0, 0, -box.width() - 0.14 * tile.height(), 0))

    def _cell_spot(self, k: int, numbers: np.ndarray, area: QRectF, row: int, column: int) -> Spot | None:
        number = int(numbers[row, column])
        if number == _NOTHING:
            return None
        return self.scene.input_spot(area, number) if k < 0 else self.scene.neuron_spot(area, k, number)

    def _offer_to_keyboard(self, k: int, cells: Cells, numbers: np.ndarray) -> None:
        """The map's middle, and the selected cell with its neighbours."""
        chosen = self.scene.selection
        if middle := cells.spot(cells.rows // 2, cells.columns // 2):
            self.figure.spots.append(middle)
        if chosen and (self.scene.chosen == (k, chosen.index) or (k < 0 and chosen.kind == "feature")):
            for row, column in np.argwhere(numbers == chosen.index).tolist():
                self.figure.spots += cells.spots_around(row, column)

    def _draw_filter(self, k: int, layer: Convolution, unit: int, area: QRectF) -> None:
        """Its channels stand side by side."""
        row, line = layer.units[unit].start, self.figure.line
        kernel = layer.filters[row].reshape(layer.filters.shape[1], -1, layer.filters.shape[-1])
        if area.height() > 3 * line:
            name = self.network.unit_name(k, unit)
            write(self.painter, QRectF(area.left(), area.top(), area.width(), line), name, theme.colours.text, CENTRE)
            area = area.adjusted(0, line, 0, 0)
        # Its weights are edited through one neuron: the selected one, or else the map's middle one.
        neuron = int(layer.maps[row][tuple(size // 2 for size in layer.window.output_size)])
        if self.scene.chosen and self.scene.chosen[0] == k and layer.row_of(self.scene.chosen[1]) == row:
            neuron = self.scene.chosen[1]
        patch = layer.patch(neuron).reshape(kernel.shape)
        boxes = _tiles(area, len(kernel), _aspect(kernel))
        for weights, sources, box in zip(kernel, patch, boxes, strict=True):
            self._draw_weight_cells(box, k, neuron, sources, weights, int(np.abs(kernel).max()))

    def _draw_weights(self, k: int, neuron: int, area: QRectF) -> None:
        stack, layer = _stack(self.network, k - 1), self.network.layers[k]
        sources, weights = layer.inputs_of(neuron)
        row = np.zeros(layer.n_inputs, dtype=np.int64)
        row[sources] = weights
        shown, largest = self._shown(k - 1, len(stack)), int(np.abs(row).max())
        for unit, box in zip(shown, _tiles(area, len(shown), _aspect(stack)), strict=True):
            self._draw_weight_cells(box, k, neuron, stack[unit], row[stack[unit]], largest)

    def _draw_weight_cells(
        self, box: QRectF, k: int, neuron: int, sources: np.ndarray, weights: np.ndarray, largest: int
    ) -> None:
        def describe(area: QRectF, row: int, column: int) -> Spot | None:
            return self.scene.weight_spot(area, Weight(k, neuron, int(sources[row, column])))

        cells = Cells(box, len(weights), weights.shape[1], describe)
        self._draw_cells(cells, weight_shades(weights, largest))
        if min(box.width() / cells.columns, box.height() / cells.rows) >= 0.55 * self.figure.line:
            write_signs(self.painter, cells, weights)

    def _draw_cells(self, cells: Cells, shades: np.ndarray) -> None:
        self.painter.drawImage(cells.area, heat_image(shades))
        self.painter.setPen(pen(theme.colours.line))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawRect(cells.area)
        self.figure.cells.append(cells)

    def _outline(self, cells: Cells, inside: np.ndarray) -> None:
        if not inside.any():
            return
        framed = np.pad(inside, 1)
        above = np.argwhere(framed[:-1, 1:-1] != framed[1:, 1:-1]).tolist()
        left_of = np.argwhere(framed[1:-1, :-1] != framed[1:-1, 1:]).tolist()
        lines = [QLineF((box := cells.box(*place)).topLeft(), box.topRight()) for place in above]
        lines += [QLineF((box := cells.box(*place)).topLeft(), box.bottomLeft()) for place in left_of]
        for colour, width in ((theme.colours.paper, 4.5), (theme.colours.mark, 2.2)):
            outline = pen(colour, width)
            outline.setCapStyle(Qt.PenCapStyle.SquareCap)
            self.painter.setPen(outline)
            self.painter.drawLines(lines)

    def _draw_bubbles(self, k: int, area: QRectF) -> None:
        scene, line, units = self.scene, self.figure.line, self.network.layers[k].units
        pitch = min(area.height() / len(units), 4 * line)
        radius = min(0.45 * pitch, 1.1 * line, area.width() / 2)
        for unit, rows in enumerate(units):
            name, y = self.network.unit_name(k, unit), area.center().y() + (unit - (len(units) - 1) / 2) * pitch
            half = min(max(radius, self.figure.widest([name]) / 2 + 3), area.width() / 2)
            box = QRectF(area.center().x() - half, y - radius, 2 * half, 2 * radius)
            if scene.is_chosen(k, rows):
                draw_mark(self.painter, box.adjusted(-4, -4, 4, 4), radius + 4, 0.5)
            draw_unit(self.painter, box, scene.level(k, rows.start), name, radius)
            self.figure.spots += scene.unit_spots(box, k, rows)
            if pitch > 2 * radius + line:
                tag = QRectF(area.left() - line, box.bottom() + 2, area.width() + 2 * line, line)
                write(self.painter, tag, scene.tag(k, rows), theme.colours.dim, CENTRE)
