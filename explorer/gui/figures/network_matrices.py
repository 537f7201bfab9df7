"""A network as weight matrices, with a row for each unit and a column for each of its inputs."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPainter

from explorer.gui import theme
from explorer.gui.figures.figure import LEFT, Spot, draw_mark, write
from explorer.gui.figures.network_graph import nodes_of
from explorer.gui.figures.network_scene import Cells, Scene, Weight, draw_unit, heat_image, weight_shades, write_signs
from explorer.model.layers import Neurons

if TYPE_CHECKING:
    from explorer.gui.figures.layers import Layers

_TALLEST = 24
"""A layer gets no more height than this many rows would."""
_MAX_PIXELS = 1024
"""Along each side of a matrix's image."""


def natural_size(figure: "Layers", scene: Scene) -> QSizeF:
    rows = sum(min(len(layer.units), _TALLEST) + 3.2 for layer in scene.network.layers)
    return QSizeF(900, (1.1 * rows + 1) * figure.line)


def draw(figure: "Layers", painter: QPainter, area: QRectF, scene: Scene) -> None:
    network, line, top, nodes = scene.network, figure.line, area.top(), nodes_of(scene.network)
    header = min(2.9 * line, area.height() / len(network.layers) / 2)
    rows = [min(len(units), _TALLEST) for units in nodes[1:]]
    row_height = min((area.height() - header * len(rows)) / sum(rows), 2.4 * line)
    top += (area.height() - header * len(rows) - row_height * sum(rows)) / 2
    names = [network.unit_name(k, unit) for k, units in enumerate(nodes[1:]) for unit in range(len(units))[-_TALLEST:]]
    left = area.left() + min(max(figure.widest(names) + 10, row_height + 2), area.width() / 4)
    room = area.right() - left - figure.widest(["−88.88"]) - 8
    for k in range(len(network.layers)):
        inputs, units = nodes[k], nodes[k + 1]
        box = QRectF(left, top + header - 4, min(room, len(inputs) * 2.4 * line), rows[k] * row_height)
        if header > 2 * line:
            title = f"Layer {k + 1}: {len(inputs):,} inputs → {len(units):,}"
            write(painter, QRectF(area.left(), top, area.width(), 1.4 * line), title, theme.colours.dim)
        _draw_matrix(figure, painter, box, scene, k, inputs)
        height = min(line, header / 3)
        _draw_inputs(figure, painter, QRectF(left, box.top() - height - 3, box.width(), height), box, scene, k, inputs)
        _draw_units(
            figure, painter, QRectF(area.left(), box.top(), left - area.left() - 4, box.height()), box, scene, k
        )
        top = box.bottom() + 4


def _draw_matrix(figure: "Layers", painter: QPainter, box: QRectF, scene: Scene, k: int, inputs: list[range]) -> None:
    layer = scene.network.layers[k]
    painter.drawImage(box, _image(layer, scene.network.layers[k - 1].levels if k else (), theme.colours))

    def describe(area: QRectF, row: int, column: int) -> Spot | None:
        return scene.weight_spot(area, Weight(k, layer.units[row].start, inputs[column].start))

    cells = Cells(box, len(layer.units), len(inputs), describe)
    figure.cells.append(cells)
    if min(box.width() / cells.columns, box.height() / cells.rows) >= 0.55 * figure.line:
        rows, columns = [unit.start for unit in layer.units], [unit.start for unit in inputs]
        write_signs(painter, cells, layer.weights[rows][:, columns])


@lru_cache(maxsize=16)
def _image(layer: Neurons, input_levels: tuple[int, ...], _colours: theme.Colours) -> QImage:
    neurons, sources, weights = layer.wiring
    largest = np.zeros(len(layer), dtype=np.int64)
    np.maximum.at(largest, neurons, np.abs(weights))
    rows, n_rows = np.array(layer.unit_of)[neurons], len(layer.units)
    columns, n_columns = sources, layer.n_inputs
    if input_levels:
        columns, n_columns = np.repeat(range(len(input_levels)), np.array(input_levels) - 1)[sources], len(input_levels)
    shades = np.zeros((min(n_rows, _MAX_PIXELS), min(n_columns, _MAX_PIXELS)))
    places = rows * len(shades) // n_rows, columns * shades.shape[1] // n_columns
    shades[places] = weight_shades(weights, largest[neurons])
    return heat_image(shades)


def _draw_units(figure: "Layers", painter: QPainter, strip: QRectF, matrix: QRectF, scene: Scene, k: int) -> None:
    """Left of each row its unit, and right of it the unit's sum. Where they don't fit, a long bar fires."""
    layer = scene.network.layers[k]
    units = layer.units
    cells = Cells(strip, len(units), 1, lambda area, row, _: scene.neuron_spot(area, k, units[row].start))
    figure.cells.append(cells)
    height = strip.height() / len(units)
    if height >= 0.85 * figure.line:
        for unit, rows in enumerate(units):
            band, name = cells.box(unit, 0), scene.network.unit_name(k, unit)
            draw_unit(painter, band.adjusted(0, 1, 0, -1), scene.level(k, rows.start), name, height / 2)
            tag = QRectF(matrix.right() + 6, band.top(), 5 * figure.line, height)
            write(painter, tag, scene.tag(k, rows), theme.colours.dim, LEFT)
            figure.spots += scene.unit_spots(band, k, rows)
    else:
        for unit in range(0, len(units), step := max(1, int(1 / max(height, 1e-3)))):
            band, level = cells.box(unit, 0), scene.level(k, units[unit].start)
            bar = band.adjusted(band.width() * (0.7 - 0.4 * (level or 0)), 0, 0, (step - 1) * height)
            painter.fillRect(bar, QColor(theme.colours.truth(None if level is None else level >= 0.5)))
        figure.spots += cells.spots_around(0, 0)
    if scene.chosen and scene.chosen[0] == k:
        unit = layer.unit_of[scene.chosen[1]]
        band = cells.box(unit, 0)
        draw_mark(painter, band.adjusted(-2, -1, matrix.right() - band.right() + 2, 1), 2, 0)
        if height < 0.85 * figure.line:
            figure.spots += cells.spots_around(unit, 0)


def _draw_inputs(
    figure: "Layers", painter: QPainter, strip: QRectF, matrix: QRectF, scene: Scene, k: int, inputs: list[range]
) -> None:
    """Above each column, a tall bar for an input of +1 and a short one for −1."""
    cells = Cells(strip, 1, len(inputs), lambda area, _, column: scene.input_spot(area, column))
    width = strip.width() / len(inputs)
    gap = 0.5 if width > 4 else 0
    for i in range(0, len(inputs), step := max(1, int(1 / max(width, 1e-3)))):
        level = scene.level(k - 1, inputs[i].start) if k else float(scene.entity[i])
        bar = cells.box(0, i).adjusted(gap, 0.7 * strip.height() * (1 - (level or 0)), (step - 1) * width - gap, 0)
        painter.fillRect(bar, QColor(theme.colours.truth(None if level is None else level >= 0.5)))
    if k:
        return
    figure.cells.append(cells)
    figure.spots += cells.spots_around(0, 0)
    for i, name in enumerate(scene.names):
        if name in scene.marked:
            draw_mark(painter, cells.box(0, i).adjusted(0, 0, 0, matrix.bottom() - strip.bottom()), 2, 0)
            figure.spots += cells.spots_around(0, i)
