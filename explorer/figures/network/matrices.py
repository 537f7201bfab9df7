"""A network as weight matrices, with a row for each unit and a column for each of its inputs."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from explorer.errors import counted
from explorer.figures.network.drawing import Drawing, weight_shades
from explorer.figures.network.state import NetworkState, Node, Weight
from explorer.figures.parts import Cells, first_fitting, highlight, name_texts, palette
from explorer.figures.scene import Box, Raster, Size, Text
from explorer.figures.style import Style
from explorer.model.layers import Neurons

_TALLEST = 24
"""A layer gets no more height than this many rows would."""
_MAX_PIXELS = 1024
"""Along each side of a matrix's image."""


def natural_size(state: NetworkState, style: Style) -> Size:
    rows = sum(1.1 * min(len(units), _TALLEST) + 3.2 for units in state.columns[1:])
    return Size(min(2.2 * max(map(len, state.columns)) + 16, 54) * style.line, (rows + 1) * style.line)


def draw(drawing: Drawing, area: Box) -> list[float]:
    state, style = drawing.state, drawing.style
    line, depth = style.line, len(state.network.layers)
    heading = min(2.9 * line, area.height / depth / 3)
    rows = [min(len(units), _TALLEST) for units in state.columns[1:]]
    pitch = min((area.height - heading * depth) / sum(rows), 2.2 * line)
    pitches = [pitch * shown / len(units) for shown, units in zip(rows, state.columns[1:], strict=True)]
    named = [k for k in range(depth) if pitches[k] >= 1.12 * style.size]
    names = [state.network.unit_name(k, unit) for k in named for unit in range(len(state.columns[k + 1]))]
    before = min(max(style.widest(names, style.small) + style.size, line) + 4, area.width / 4)
    tags = [state.tag(k, units) for k in named for units in state.columns[k + 1]]
    after = style.widest(["−88.88", *tags], style.small) + 6 if named else 0
    room = min(area.width - before - after, 2.2 * line * max(map(len, state.columns[:-1])))

    left = area.centre[0] + (before - after - room) / 2
    top = area.centre[1] - (heading * depth + pitch * sum(rows)) / 2
    for k in range(depth):
        inputs, strip = state.columns[k], min(0.8 * line, heading / 2.5)
        box = Box(left, top + heading, min(room, 2.2 * line * len(inputs)), rows[k] * pitch)
        if heading > 2.2 * line:
            sizes = f"{counted(len(inputs), 'input')} → {len(state.columns[k + 1]):,}"
            title = first_fitting([f"Layer {k + 1}: {sizes}", sizes], area.right - left, style, style.small)
            drawing.marks.append(Text(left, box.top - strip - 0.8 * line, title, style.colours.dim, style.small))
        _weights(drawing, k, box)
        _inputs(drawing, k, Box(left, box.top - strip - 2, box.width, strip), box)
        _units(drawing, k, Box(left - before, box.top, before - 4, box.height), box, k in named)
        top = box.bottom
    return []


def _weights(drawing: Drawing, k: int, box: Box) -> None:
    layers, (inputs, units) = drawing.state.network.layers, drawing.state.columns[k : k + 2]
    cells = Cells(
        box, len(units), len(inputs), lambda i, j: drawing.weight_spot(Weight(k, units[i].start, inputs[j].start))
    )
    shades = _shades(layers[k], layers[k - 1].levels if k else ())
    drawing.grid(cells, shades)
    drawing.marks += cells.signs(shades, drawing.style, least=0)


@lru_cache(maxsize=16)
def _shades(layer: Neurons, input_levels: tuple[int, ...]) -> np.ndarray:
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
    return shades


def _levels(drawing: Drawing, layer: int) -> np.ndarray:
    """As pixels with a column for each unit: a tall blue bar for +1, and a short orange one for −1."""
    c, units, levels = drawing.style.colours, drawing.state.columns[layer + 1], drawing.state.levels(layer)
    if levels is None:
        colours, is_on = palette(c.line).repeat(len(units), axis=0), np.zeros(len(units), dtype=bool)
    else:
        is_on = levels[[rows.start for rows in units]] >= 0.5
        colours = palette(c.no, c.yes)[is_on.astype(int)]
    return np.stack([colours * is_on[:, None], colours * is_on[:, None], colours])


def _units(drawing: Drawing, k: int, strip: Box, matrix: Box, named: bool) -> None:
    """Left of each row its unit, and right of it the unit's sum."""
    state, style, units = drawing.state, drawing.style, drawing.state.columns[k + 1]
    cells = Cells(strip, len(units), 1, lambda row, _: drawing.node_spot(Node(k, units[row].start)))
    if named:
        names = name_texts([state.network.unit_name(k, unit) for unit in range(len(units))], strip.width, style)
        for unit, (rows, name) in enumerate(zip(units, names, strict=True)):
            band = cells.cell(unit, 0)
            drawing.unit(Box.about(band.centre, band.width, min(band.height - 2, 1.3 * style.line)), k, rows, name)
            drawing.marks.append(
                Text(matrix.right + 6, band.centre[1], state.tag(k, rows), style.colours.dim, style.small)
            )
    else:
        width = min(strip.width, 0.8 * style.line)
        bars = replace(cells, box=Box(strip.right - width, strip.top, width, strip.height))
        drawing.marks += [Raster(bars.box, _levels(drawing, k).transpose(1, 0, 2)), *bars.rules(style)]
        drawing.probes.append(cells.hotspot_at)
        drawing.offer(cells, 0, 0)
    if state.chosen and state.chosen.layer == k:
        unit = state.network.layers[k].unit_of[state.chosen.index]
        drawing.marks.append(
            highlight(replace(cells.cell(unit, 0), left=matrix.left, width=matrix.width), style, 2, False)
        )
        if not named:
            drawing.offer(cells, unit, 0)


def _inputs(drawing: Drawing, k: int, strip: Box, matrix: Box) -> None:
    """Above each column, its input."""
    state, style = drawing.state, drawing.style
    cells = Cells(strip, 1, len(state.columns[k]), lambda _, i: drawing.node_spot(Node(-1, i)))
    drawing.marks += [Raster(strip, _levels(drawing, k - 1)), *cells.rules(style)]
    if k == 0:
        drawing.probes.append(cells.hotspot_at)
        drawing.offer(cells, 0, 0)
        is_marked = np.array([name in state.marked for name in state.names])
        drawing.marks += replace(cells, box=replace(strip, height=matrix.bottom - strip.top)).selection(
            is_marked, style
        )
        if state.chosen and state.chosen.layer < 0:
            drawing.offer(cells, 0, state.chosen.index)
