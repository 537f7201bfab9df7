"""Sort blocks of neurons into layers, each of which reads only the one before it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from explorer import budget
from explorer.formats.trained.linear import NONE
from explorer.model.convolution import PADDING, Convolution, Pooling, Window
from explorer.model.layers import MAX_CONNECTIONS, Layer, Neurons, Sparse, Wiring
from explorer.model.scaling import scaled_bias


@dataclass(frozen=True)
class Sliding:
    """How a convolution or a max pooling was stated. Its units run channel by channel."""

    window: Window
    groups: int = 1
    is_pooling: bool = False


@dataclass(frozen=True, eq=False)
class Block:
    """Neurons that were made at once. Their bits are numbered from `first`, and each has a row of the arrays."""

    first: int
    sources: np.ndarray
    weights: np.ndarray
    biases: tuple[Fraction, ...]
    counts: np.ndarray
    """How many of the neurons each unit has."""
    sliding: Sliding | None = None

    @property
    def bits(self) -> np.ndarray:
        return self.first + np.arange(len(self.weights))


def to_layers(blocks: Sequence[Block], features: range, n_bits: int) -> tuple[Neurons, ...]:
    """The last block is the output. A bit that skips a layer gets a neuron there which passes it on."""
    born = np.zeros(n_bits + 1, dtype=np.int64)  # each bit's layer; NONE lands in the spare place
    for block in blocks:
        born[block.bits] = 1 + born[block.sources].max(initial=0)
    last_read = np.zeros(n_bits + 1, dtype=np.int64)
    by_depth: dict[int, list[Block]] = {}
    for block in reversed(blocks):
        if block is blocks[-1] or last_read[block.bits].any():
            depth = int(born[block.first])
            by_depth.setdefault(depth, []).insert(0, block)
            last_read[block.sources] = np.maximum(last_read[block.sources], depth)
    budget.at_most(max(by_depth), budget.MAX_LAYERS, "layers")

    layers: list[Neurons] = []
    bits = np.array(features)
    for depth in range(1, max(by_depth) + 1):
        places = np.full(n_bits + 1, NONE)
        places[bits] = np.arange(len(bits))
        own, passed = by_depth[depth], bits[last_read[bits] > depth]
        layer = _sparse(own, passed, places, len(bits))
        bits = np.concatenate([*(block.bits for block in own), passed])
        if len(own) == 1 and not len(passed) and (found := _as_sliding(layer, own[0])):
            sliding, numbers = found
            layers.append(sliding)
            bits = bits[np.argsort(numbers)]
        else:
            layers.append(_dense_if_full(layer, own))
    return tuple(layers)


def _sparse(blocks: Sequence[Block], passed: np.ndarray, places: np.ndarray, n_inputs: int) -> Sparse:
    ones = np.ones(len(passed), dtype=np.int64)
    passing = Block(0, passed[:, None], ones[:, None], (Fraction(0),) * len(passed), ones)
    parts, levels = [], []
    biases: list[Fraction] = []
    for block in [*blocks, passing]:
        rows, columns = np.nonzero(block.weights)
        parts.append((len(biases) + rows, places[block.sources[rows, columns]], block.weights[rows, columns]))
        biases += [bias if bias.denominator == 1 else scaled_bias(bias, Fraction(1)) for bias in block.biases]
        levels += _levels(block)
    neurons, sources, weights = map(np.concatenate, zip(*parts, strict=True))
    return Sparse(n_inputs, neurons, sources, weights, tuple(biases), levels=tuple(levels))


def _levels(block: Block) -> list[int]:
    """A pooling's neurons read a bit each of their members, so they share no sum."""
    if block.sliding and block.sliding.is_pooling:
        return [2] * len(block.weights)
    return (block.counts + 1).tolist()


def _dense_if_full(layer: Sparse, blocks: Sequence[Block]) -> Neurons:
    """A dense layer of the file stays one, however many of its weights are 0."""
    taps = sum(int((block.sources != NONE).sum()) for block in blocks)
    size = len(layer) * layer.n_inputs
    if 2 * taps < size or len(layer) > budget.MAX_WIDTH or size > MAX_CONNECTIONS:
        return layer
    return Layer(layer.weights, layer.biases, levels=layer.levels)


def _as_sliding(layer: Sparse, block: Block) -> tuple[Convolution, np.ndarray] | None:
    """The same layer as a convolution or a pooling if it still is one, and each neuron's number there."""
    if block.sliding is None:
        return None
    stated = block.sliding.window
    counts = block.counts.reshape(-1, stated.n_places)
    channels, spare = divmod(layer.n_inputs, stated.n_inputs // stated.channels)
    groups = channels if block.sliding.is_pooling else block.sliding.groups
    if spare or (counts != counts[:, :1]).any() or channels % groups or counts[:, 0].sum() % groups:
        return None
    # A unit with several levels takes a filter for each of its neurons.
    units = np.repeat(np.arange(counts.size), block.counts)
    first_filters = np.cumsum(counts[:, 0]) - counts[:, 0]
    level = np.arange(len(layer)) - (np.cumsum(block.counts) - block.counts)[units]
    rows, places = first_filters[units // stated.n_places] + level, units % stated.n_places
    levels = tuple((counts[:, 0] + 1).tolist())

    for channels_last in (False, True):
        window = replace(stated, channels=channels, channels_last=channels_last)
        filters = _filters(layer.wiring, window, groups, rows, places)
        if filters is None:
            continue
        numbers = window.numbering(len(filters), window.output_size).reshape(len(filters), -1)[rows, places]
        biases = tuple(layer.biases[j] for j in np.argsort(numbers).tolist())
        found = Convolution(window, filters, biases, groups)
        if len(found.wiring.weights) != len(layer.wiring.weights):
            continue
        if block.sliding.is_pooling:
            return _as_pooling(found, levels), numbers
        last_filters, per_group = first_filters + counts[:, 0] - 1, len(filters) // groups
        if np.array_equal(first_filters // per_group, last_filters // per_group):
            return replace(found, levels=levels), numbers
    return None


def _filters(wiring: Wiring, window: Window, groups: int, rows: np.ndarray, places: np.ndarray) -> np.ndarray | None:
    """Each filter's weights, if every weight lies under the window and is the same at every place."""
    patches = window.patches().reshape(window.n_places, -1)
    at_place, tap = np.nonzero(patches != PADDING)
    keys = at_place * window.n_inputs + patches[at_place, tap]
    wanted = places[wiring.neurons] * window.n_inputs + wiring.sources
    if not np.isin(wanted, keys).all():
        return None
    order = np.argsort(keys)
    taps = tap[order[np.searchsorted(keys, wanted, sorter=order)]]
    n_filters, filter_of = int(rows.max()) + 1, rows[wiring.neurons]
    group, taps = np.divmod(taps, patches.shape[1] // groups)
    filters = np.zeros((n_filters, patches.shape[1] // groups), dtype=np.int64)
    filters[filter_of, taps] = wiring.weights
    if (group != filter_of // (n_filters // groups)).any() or (filters[filter_of, taps] != wiring.weights).any():
        return None
    return filters.reshape(n_filters, -1, *window.kernel)


def _as_pooling(layer: Convolution, levels: tuple[int, ...]) -> Convolution:
    if layer.n_rows != layer.window.channels or (layer.filters != 1).any():
        return layer
    takes_minimum = (layer.quotas[layer.maps] > 1).reshape(layer.n_rows, -1).any(axis=1)
    pooling = Pooling.of(layer.window, takes_minimum.tolist(), levels=levels)
    return pooling if np.array_equal(pooling.quotas, layer.quotas) else layer
