"""Greedy repairs after training.

The straight-through gradient only approximates the effect of flipping a sign, so training ends near a
good network and not on it. Here every flip and threshold is judged by the rows it really gets right.
"""

from fractions import Fraction

import numpy as np

from explorer import budget
from explorer.model.layers import Layer, Neurons
from explorer.model.network import Network

SWEEPS = 8
MAX_ROWS = 2**13
MAX_WORK = 2**26
"""Rows × weights × hidden neurons, past which a sweep would take longer than training did."""


def correct(network: Network, bits: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each distinct row, how many of the rows that it stands for get their true class."""
    return counts[np.arange(len(bits)), network.predict(bits)]


def polish(network: Network, bits: np.ndarray, counts: np.ndarray) -> Network:
    """Improve one hidden neuron at a time. The result never gets fewer of these rows right."""
    layers = list(network.layers)
    # Judging every flip at every quota also takes a table of inputs × inputs.
    rows = len(bits) + max(network.shape)
    work = rows * sum(layer.weights.size for layer in layers) * sum(network.shape[1:-1])
    if rows > MAX_ROWS or work > MAX_WORK:
        return network
    for _ in range(SWEEPS):
        before, inputs = list(layers), bits
        for k in range(len(layers) - 1):
            rest = Network(tuple(layers[k + 1 :]))
            for unit in range(len(layers[k])):
                budget.tick("Polishing")
                outputs = layers[k].fires(inputs)
                outputs[:, unit] = True
                stakes = correct(rest, outputs, counts)
                outputs[:, unit] = False
                layers[k] = _improved(layers[k], unit, inputs, stakes - correct(rest, outputs, counts))
            inputs = layers[k].fires(inputs)
        if layers == before:
            break
    return Network(tuple(layers))


def _improved(layer: Neurons, unit: int, inputs: np.ndarray, stakes: np.ndarray) -> Neurons:
    """With a neuron's best threshold and at most one flip. A row gains its stake if the neuron fires."""
    inputs, stakes = inputs[stakes != 0], stakes[stakes != 0]
    n = inputs.shape[1]
    agree = inputs == (layer.weights[unit] > 0)
    present = agree.sum(axis=1, keepdims=True)
    # How many inputs agree with their weight: column 0 as things are, column i after flipping weight i - 1.
    agreeing = np.hstack([present, present + 1 - 2 * agree])
    slots = agreeing + (n + 2) * np.arange(n + 1)
    totals = np.bincount(slots.ravel(), np.repeat(stakes, n + 1), (n + 1) * (n + 2)).reshape(n + 1, n + 2)
    gains = totals[:, ::-1].cumsum(axis=1)[:, ::-1]  # by flip and by quota d: "at least d agree"
    flip, quota = map(int, np.unravel_index(gains.argmax(), gains.shape))
    if gains[flip, quota] <= gains[0, layer.quotas[unit]]:
        return layer
    weights, biases = layer.weights.copy(), list(layer.biases)
    if flip:
        weights[unit, flip - 1] *= -1
    biases[unit] = Fraction(n - 2 * quota + 1)
    return Layer(weights, tuple(biases))
