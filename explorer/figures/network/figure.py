"""A network's layers: as neurons and edges while those can be told apart, else as matrices or as feature maps.

Its targets are Nodes and Weights, and while it is being edited, Handles.
"""

from dataclasses import replace
from itertools import pairwise

from explorer.figures.network import handles, maps, matrices, neurons
from explorer.figures.network.drawing import Drawing
from explorer.figures.network.state import NetworkState
from explorer.figures.parts import enlarged, inner
from explorer.figures.scene import Scene, Size
from explorer.figures.style import Style
from explorer.model.convolution import Convolution
from explorer.model.network import Network

MAX_EDGES, MAX_COLUMN = 260, 20


def has_maps(network: Network) -> bool:
    return any(isinstance(layer, Convolution) for layer in network.layers)


def is_drawable(network: Network) -> bool:
    """Whether its neurons and edges can be told apart."""
    counts = [network.n_features, *(len(layer.units) for layer in network.layers)]
    return not has_maps(network) and max(counts) <= MAX_COLUMN and sum(a * b for a, b in pairwise(counts)) <= MAX_EDGES


def on_pixels(state: NetworkState) -> bool:
    """Whether its weights are painted in the shape of the picture."""
    if has_maps(state.network):
        return True
    return state.grid is not None and not (state.as_matrices or state.editing or is_drawable(state.network))


def layers(state: NetworkState, size: Size | None, style: Style) -> Scene:
    natural_size, draw = neurons.natural_size, neurons.draw
    if on_pixels(state):
        natural_size, draw = maps.natural_size, maps.draw
    elif state.as_matrices or not is_drawable(state.network):
        natural_size, draw = matrices.natural_size, matrices.draw

    natural = natural_size(state, style)
    size = size or natural
    drawing = Drawing(state, enlarged(style, size, natural.width, 1.1 * natural.height))
    area = inner(size, drawing.style)
    top = min(handles.HEIGHT * drawing.style.line, area.height / 2) if state.editing else 0
    xs = draw(drawing, replace(area, top=area.top + top, height=area.height - top))
    if state.editing:
        handles.draw(drawing, area, xs)
    return drawing.scene(size)
