"""A network of pictures: the picture, the weights or filters in its shape, and the feature maps."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from explorer.errors import counted
from explorer.figures.network.drawing import Drawing, weight_shades
from explorer.figures.network.state import NetworkState, Node, Weight
from explorer.figures.parts import Cells, first_fitting, highlight, name_texts
from explorer.figures.scene import Box, Mark, Size, Text
from explorer.figures.style import Style
from explorer.model.convolution import Convolution, Pooling, times

_MAX_TILES = 64
"""A layer with more maps shows the run of this many that has the selected one."""
_MAX_BUBBLES = 12
_MAX_FILTER_CHANNELS = 4
_NOTHING = -1
_OFF = -0.1
"""The shade of a cell that is 0."""


@dataclass(frozen=True)
class _Column:
    titles: list[str]
    """The first that fits is written, and so for the subtitles."""
    subtitles: list[str]
    width: float
    """Relative to the others."""
    draw: Callable[[Box], None]


def natural_size(state: NetworkState, style: Style) -> Size:
    return Size((20 + 13 * len(state.network.layers)) * style.line, 22 * style.line)


def draw(drawing: Drawing, area: Box) -> list[float]:
    style, columns = drawing.style, _columns(drawing)
    c, line, left = style.colours, style.line, area.left
    unit, has_subtitles = area.width / sum(column.width for column in columns), area.height > 10 * line
    heading = (2.3 if has_subtitles else 1.2) * line
    for column in columns:
        width = unit * column.width
        title, subtitle = (
            first_fitting(texts, width - 4, style, style.small) for texts in (column.titles, column.subtitles)
        )
        drawing.marks.append(Text(left + width / 2, area.top + line / 2, title, c.text, style.small, "middle"))
        if has_subtitles:
            drawing.marks.append(Text(left + width / 2, area.top + 1.5 * line, subtitle, c.dim, style.small, "middle"))
        margin = min(line / 2, width / 12)
        column.draw(Box(left + margin, area.top + heading, width - 2 * margin, max(area.height - heading, 1)))
        left += width
    return []


def _columns(drawing: Drawing) -> list[_Column]:
    network, chosen, outlined = drawing.state.network, drawing.state.chosen, _outlined(drawing.state)
    has_maps = any(isinstance(layer, Convolution) for layer in network.layers)
    picture, about = partial(_draw_stack, drawing, -1, outlined[0]), [times(_stack(drawing.state, -1).shape[1:])]
    if chosen and chosen.layer == 0:
        about.insert(0, f"under the weights of {drawing.state.name(chosen)}")
    columns = [_Column(["Input"], about, 1.5, picture)]
    for k, layer in enumerate(network.layers):
        units, stack = len(layer.units), partial(_draw_stack, drawing, k, outlined[k + 1])
        if isinstance(layer, Pooling):
            columns.append(_Column(["Pooling", "Pool"], [times(layer.window.output_size)], 0.9, stack))
        elif isinstance(layer, Convolution):
            filters, size = counted(units, "filter"), times(layer.window.output_size)
            sizes = [f"{times(layer.window.kernel)} → {size}", size]
            columns.append(_Column([f"{filters} → maps", filters, "Maps"], sizes, 1.7, stack))
        else:
            if k == 0:
                titles = ["Each neuron's weights, on the pixels", "Weights", "w"]
                outline = ["The outline is the input"] if drawing.state.bits is not None else []
                columns.append(_Column(titles, outline, 2.2 if units > 3 else 1.1, partial(_draw_templates, drawing)))
            elif isinstance(network.layers[k - 1], Convolution) or not has_maps:
                neuron = Node(k, chosen.index if chosen and chosen.layer == k else 0)
                weights = partial(_draw_weights, drawing, neuron)
                columns.append(_Column(["Weights", "w"], [f"of {drawing.state.name(neuron)}"], 0.9, weights))
            titles = ["Output", "Out"] if k == len(network.layers) - 1 else [f"Layer {k + 1}", str(k + 1)]
            units_drawn = partial(_draw_bubbles, drawing, k) if units <= _MAX_BUBBLES else stack
            columns.append(_Column(titles, [f"{units:,}"] if units > 1 else [], 0.8, units_drawn))
    return columns


def _outlined(state: NetworkState) -> list[np.ndarray]:
    """Among the features and then in each layer: the selected neuron, and what it rests on."""
    masks = [np.zeros(size, dtype=bool) for size in state.network.shape]
    if state.marked:
        masks[0][:] = [name in state.marked for name in state.names]
    if state.chosen and state.chosen.layer >= 0:
        for mask, seen in zip(masks, state.network.seen_by(state.chosen.layer, state.chosen.index), strict=False):
            mask[seen] = len(seen) < len(mask)
        masks[state.chosen.layer + 1][state.chosen.index] = True
    return masks


def _stack(state: NetworkState, k: int) -> np.ndarray:
    """The numbers of layer k's units, or for -1 of the features: by map, row and column."""
    network = state.network
    own = network.layers[k] if k >= 0 else None
    following = network.layers[k + 1] if k + 1 < len(network.layers) else None
    if isinstance(own, Convolution):
        numbers = own.maps[[rows.start for rows in own.units]]
    elif isinstance(following, Convolution):
        numbers = following.window.numbering(following.window.channels, following.window.size)
    elif own is None and state.grid:
        numbers = np.arange(network.n_features).reshape(-1, *state.grid)
    else:  # they have no shape of their own, so they fill a tall block
        firsts = [rows.start for rows in own.units] if own else list(range(network.n_features))
        width = math.ceil(math.sqrt(len(firsts) / 4))
        numbers = np.array(firsts + [_NOTHING] * (-len(firsts) % width)).reshape(1, -1, width)
    return numbers.reshape(len(numbers), -1, numbers.shape[-1])


def _aspect(grid: np.ndarray) -> float:
    return min(max(grid.shape[-1] / grid.shape[-2], 1 / 6), 6)


def _fitted(area: Box, aspect: float) -> Box:
    height = min(area.height, area.width / aspect)
    return Box.about(area.centre, height * aspect, height)


def _tiles(area: Box, count: int, aspect: float) -> list[Box]:
    """Boxes of that shape, in as many columns as makes them largest."""

    def height(columns: int) -> float:
        return min(area.height / math.ceil(count / columns), area.width / columns / aspect)

    columns = max(range(1, count + 1), key=height)
    rows, gap = math.ceil(count / columns), min(height(columns) * 0.06, 5)
    cells = Cells(_fitted(area, aspect * columns / rows), rows, columns)
    return [_fitted(cells.cell(*divmod(k, columns)).grown(-gap), aspect) for k in range(count)]


def _shown(state: NetworkState, k: int, count: int) -> range:
    first = 0
    if k >= 0 and state.chosen and state.chosen.layer == k and count > _MAX_TILES:
        layer = state.network.layers[k]
        first = min(layer.unit_of[layer.row_of(state.chosen.index)], count - 1) // _MAX_TILES * _MAX_TILES
    return range(first, min(first + _MAX_TILES, count))


def _draw_stack(drawing: Drawing, k: int, outlined: np.ndarray, area: Box) -> None:
    state, stack = drawing.state, _stack(drawing.state, k)
    layer, levels = state.network.layers[k] if k >= 0 else None, state.levels(k)
    if isinstance(layer, Convolution):  # a unit's map stands for all its rows
        for rows in layer.units if layer.levels else ():
            outlined[layer.maps[rows.start]] = outlined[layer.maps[rows.start : rows.stop]].any(axis=0)
    filter_room = 0.0
    if type(layer) is Convolution and layer.filters.shape[1] <= _MAX_FILTER_CHANNELS:
        filter_room = max(0.8, _aspect(stack) / 3, 0.45 * layer.filters.shape[1])

    def describe(numbers: np.ndarray, row: int, column: int) -> tuple[str, Node | None]:
        number = int(numbers[row, column])
        return ("", None) if number == _NOTHING else drawing.node_spot(Node(k, number))

    shown = _shown(state, k, len(stack))
    for unit, tile in zip(shown, _tiles(area, len(shown), _aspect(stack) + filter_room), strict=True):
        numbers, taken = stack[unit], filter_room * tile.height
        box = replace(tile, left=tile.left + taken, width=tile.width - taken)
        cells, exists = Cells(box, len(numbers), numbers.shape[1], partial(describe, numbers)), numbers != _NOTHING
        shades = np.zeros(numbers.shape) if levels is None else np.where(levels[numbers], levels[numbers], _OFF)
        if k < 0 and state.chosen and state.chosen.layer == 0:
            weights = _shades_of(state, state.chosen)[numbers]
            drawing.grid(cells, weights * exists)
            drawing.marks += [*cells.signs(weights * exists, drawing.style, least=0), *_ink(drawing, cells, numbers)]
        else:
            drawing.grid(cells, shades * exists)
        drawing.marks += cells.selection(outlined[numbers] & exists, drawing.style)
        drawing.offer(cells, cells.rows // 2, cells.columns // 2)
        if state.chosen and state.chosen.layer == k:
            for row, column in np.argwhere(numbers == state.chosen.index).tolist():
                drawing.offer(cells, row, column)
        if filter_room and isinstance(layer, Convolution):
            _draw_filter(drawing, k, layer, unit, replace(tile, width=taken - 0.14 * tile.height))


def _draw_filter(drawing: Drawing, k: int, layer: Convolution, unit: int, area: Box) -> None:
    """Its channels stand side by side."""
    style, chosen, row = drawing.style, drawing.state.chosen, layer.units[unit].start
    kernel = layer.filters[row].reshape(layer.filters.shape[1], -1, layer.filters.shape[-1])
    if area.height > 3 * style.line:
        (name,) = name_texts([drawing.state.network.unit_name(k, unit)], area.width, style)
        drawing.marks.append(
            Text(area.centre[0], area.top + style.line / 2, name, style.colours.text, style.small, "middle")
        )
        area = replace(area, top=area.top + style.line, height=area.height - style.line)
    # Its weights are edited through one neuron: the selected one, or else the map's middle one.
    neuron = Node(k, int(layer.maps[row][tuple(size // 2 for size in layer.window.output_size)]))
    if chosen and chosen.layer == k and layer.row_of(chosen.index) == row:
        neuron = chosen
    patch = layer.patch(neuron.index).reshape(kernel.shape)
    for weights, sources, box in zip(kernel, patch, _tiles(area, len(kernel), _aspect(kernel)), strict=True):
        _draw_weight_cells(drawing, box, neuron, sources, weight_shades(weights, int(np.abs(kernel).max())))


def _shades_of(state: NetworkState, neuron: Node) -> np.ndarray:
    """Of its weights, for every input of its layer."""
    layer = state.network.layers[neuron.layer]
    sources, weights = layer.inputs_of(neuron.index)
    shades = np.zeros(layer.n_inputs)
    shades[sources] = weight_shades(weights, int(np.abs(weights).max(initial=0)))
    return shades


def _ink(drawing: Drawing, cells: Cells, features: np.ndarray) -> list[Mark]:
    """The outline of the pixels that are 1."""
    bits, style = drawing.state.bits, drawing.style
    return [] if bits is None else cells.border(bits[features], style.colours.text, min(2 * style.unit, cells.side / 6))


def _draw_templates(drawing: Drawing, area: Box) -> None:
    """The weights of each neuron of a dense first layer. Of a picture with several channels, the first."""
    state, features = drawing.state, _stack(drawing.state, -1)[0]
    units = state.columns[1]
    shown = _shown(state, 0, len(units))
    for unit, box in zip(shown, _tiles(area, len(shown), _aspect(features)), strict=True):
        neuron = Node(0, units[unit].start)
        cells = _draw_weight_cells(drawing, box, neuron, features, _shades_of(state, neuron)[features])
        if cells.side >= 4:
            drawing.marks += _ink(drawing, cells, features)
        if state.is_chosen(0, units[unit]):
            drawing.marks.append(highlight(box.grown(2), drawing.style, filled=False))


def _draw_weights(drawing: Drawing, neuron: Node, area: Box) -> None:
    """One neuron's weights, laid out like the layer before it."""
    stack, shades = _stack(drawing.state, neuron.layer - 1), _shades_of(drawing.state, neuron)
    if len(stack) == 1 and stack.shape[2] == 1:  # a short column stands level with its neurons
        height = stack.size * _pitch(drawing, stack.size, area)
        area = Box.about(area.centre, min(area.width, 2 * drawing.style.line), height)
        for place, source in enumerate(stack.ravel().tolist()):
            cell = Cells(area, stack.size, 1).cell(place, 0)
            _draw_weight_cells(drawing, _fitted(cell, 1), neuron, np.array([[source]]), np.array([[shades[source]]]))
        return
    shown = _shown(drawing.state, neuron.layer - 1, len(stack))
    for unit, box in zip(shown, _tiles(area, len(shown), _aspect(stack)), strict=True):
        _draw_weight_cells(drawing, box, neuron, stack[unit], shades[stack[unit]] * (stack[unit] != _NOTHING))


def _draw_weight_cells(drawing: Drawing, box: Box, neuron: Node, sources: np.ndarray, shades: np.ndarray) -> Cells:
    def describe(row: int, column: int) -> tuple[str, Weight]:
        return drawing.weight_spot(Weight(neuron.layer, neuron.index, int(sources[row, column])))

    cells = Cells(box, len(shades), shades.shape[1], describe)
    drawing.grid(cells, shades)
    drawing.marks += cells.signs(shades, drawing.style, least=0)
    return cells


def _pitch(drawing: Drawing, count: int, area: Box) -> float:
    """From one neuron to the next. A few stand level with their weights."""
    return area.height / count if count <= 3 else min(area.height / count, 4 * drawing.style.line)


def _draw_bubbles(drawing: Drawing, k: int, area: Box) -> None:
    state, style, units = drawing.state, drawing.style, drawing.state.columns[k + 1]
    pitch = _pitch(drawing, len(units), area)
    height = min(0.9 * pitch, 2.2 * style.line, area.width)
    names = name_texts([state.network.unit_name(k, unit) for unit in range(len(units))], area.width - 4, style)
    if height < 1.05 * style.size:
        names = [""] * len(units)
    width = min(max(height, style.widest(names, style.small) + 0.7 * style.size), area.width)
    for unit, (rows, name) in enumerate(zip(units, names, strict=True)):
        x, y = area.centre[0], area.centre[1] + (unit - (len(units) - 1) / 2) * pitch
        drawing.unit(Box.about((x, y), width, height), k, rows, name)
        if pitch > height + 1.5 * style.line:
            tag = first_fitting([state.tag(k, rows)], area.width, style, style.small)
            drawing.marks.append(
                Text(x, y + height / 2 + 0.62 * style.line, tag, style.colours.dim, style.small, "middle")
            )
