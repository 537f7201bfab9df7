"""Seeded random networks with every kind of layer."""

import numpy as np

from explorer import InputError
from explorer.model.convolution import Convolution, Pooling, Window
from explorer.model.layers import Layer, Sparse, Wiring
from explorer.model.network import Network


def window(rng, channels, size, channels_last):
    while True:
        kernel, stride, dilation = (tuple(rng.integers(1, top, len(size))) for top in (4, 3, 3))
        padding = tuple(map(tuple, rng.integers(0, 2, (len(size), 2))))
        try:
            return Window(channels, size, kernel, stride, padding, dilation, channels_last)
        except InputError:
            continue


def convolution(rng, window):
    groups = int(rng.choice([1, window.channels]))
    filters = rng.integers(-2, 3, (groups * rng.integers(1, 3), window.channels // groups, *window.kernel))
    count = len(filters) * rng.choice([1, window.n_places])
    return Convolution.from_thresholds(window, filters, rng.integers(-2, 3, count), groups)


def pooling(rng, channels, size, channels_last):
    while True:
        try:
            return Pooling.of(window(rng, channels, size, channels_last), rng.random(channels) < 0.5)
        except InputError:
            continue


def sparse(rng, inputs, width):
    neurons, sources = np.nonzero(rng.random((width, inputs)) < 3 / inputs)
    wiring = Wiring(neurons, sources, rng.integers(-3, 4, len(neurons)))
    return Sparse.from_thresholds(inputs, wiring, rng.integers(-2, 3, width))


def mixed(seed, outputs=1):
    """At most 12 features, under a convolution and perhaps pooling and a sparse layer."""
    rng = np.random.default_rng(seed)
    channels, size = [(1, (3, 4)), (2, (2, 3)), (2, (5,)), (1, (9,))][rng.integers(4)]
    last = bool(rng.integers(2))
    layers = [convolution(rng, window(rng, channels, size, last))]
    if rng.random() < 0.5:
        layers.append(pooling(rng, layers[0].n_rows, layers[0].window.output_size, last))
    if rng.random() < 0.5:
        layers.append(sparse(rng, len(layers[-1]), int(rng.integers(2, 7))))
    head = Layer.from_thresholds(rng.integers(-2, 3, (outputs, len(layers[-1]))), rng.integers(-1, 2, outputs))
    return Network((*layers, head))


def convolutional(size, layers, seed=0, weights=(-1, 1)):
    """One channel under layers given as (filters, kernel, stride), or "pool" for 2×2 maxima; then a vote."""
    rng, channels, made = np.random.default_rng(seed), 1, []
    for layer in layers:
        if layer == "pool":
            made.append(Pooling.of(Window(channels, size, (2,) * len(size), (2,) * len(size))))
        else:
            count, kernel, stride = layer
            frame = Window(channels, size, (kernel,) * len(size), (stride,) * len(size))
            filters = rng.choice(weights, (count, channels, *frame.kernel))
            made.append(Convolution.from_thresholds(frame, filters, rng.integers(0, 2, count)))
        channels, size = made[-1].n_rows, made[-1].window.output_size
    return Network((*made, Layer.from_thresholds(rng.choice([-1, 1], (1, len(made[-1]))), [0])))


def with_levels(seed):
    """Four features under units of four, three and two levels."""
    rows = np.repeat(np.random.default_rng(seed).choice([-1, 1], (3, 4)), [3, 2, 1], axis=0)
    hidden = Layer.from_thresholds(rows, [-2, 0, 2, -1, 1, 0], levels=(4, 3, 2))
    return Network((hidden, Layer.from_thresholds([[1, 1, 1, -1, -1, 2]], [0])))


def with_real_head(network, seed):
    weights = np.random.default_rng(seed).normal(size=(1, len(network.layers[-2])))
    return network.with_layer(len(network.layers) - 1, Layer.from_real(weights.tolist(), [0.1]))
