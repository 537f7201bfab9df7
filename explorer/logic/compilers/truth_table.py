"""Tabulate a network's every label, and split the table into levels."""

from collections.abc import Sequence

import numpy as np

from explorer import budget
from explorer.logic.compilers import kernels
from explorer.logic.compilers.levels import Levels
from explorer.logic.compilers.pruning import Pruned
from explorer.model.layers import Wiring
from explorer.model.packed import Packed

_IN_A_WORD = 6
"""The labels for this many features fill 64 bits."""
_STEPS_PER_SECOND = 3e10
"""A cautious rate, so that what is refused doesn't depend on the machine's load."""


def steps(network: Pruned) -> int:
    """The work of the whole table."""
    return 2 ** int(network.used.sum()) * _steps_each(network)


def fits_memory(network: Pruned) -> bool:
    return 3 * 2 ** int(network.used.sum()) <= budget.current().memory


def is_affordable(network: Pruned) -> bool:
    return fits_memory(network) and steps(network) <= _STEPS_PER_SECOND * budget.current().seconds


def _steps_each(network: Pruned) -> int:
    """The work of one label: two steps for a first-layer neuron, and one for eight binary digits of later weights."""
    width = len(network.layers[0])
    return 2 * width + int(np.bitwise_count(network.wiring.weights[network.starts[width] :]).sum()) // 8


def tabulate(network: Pruned, features: Sequence[int]) -> list[Levels]:
    """The levels of a decision tree whose last six hold the distinct words of the truth table, halved in turn."""
    n = len(features)
    words = _labels(network, features)[::-1].copy()  # the branch for 1 comes first

    levels = [np.arange(2, 2 + 2**depth, dtype=np.uint32) for depth in range(1, n - _IN_A_WORD)]
    for depth in range(max(n - _IN_A_WORD, 0), n):
        budget.tick("Splitting the truth table", depth / n)
        if depth:
            numbers, count = kernels.intern(words.reshape(-1, 1))
            levels.append(numbers + 2)
            words = words[:count]
        half = 2 ** (n - depth - 1)
        halves = np.empty(2 * len(words), dtype=np.uint64)
        halves[0::2], halves[1::2] = words >> half, words & (2**half - 1)
        words = halves
    levels.append(words.astype(np.uint32))
    if n <= 20:
        return [Levels.of(levels)]
    return [Levels(edges, np.array([0, len(edges)])) for edges in levels]  # too large to copy, or to merge at one go


def _labels(network: Pruned, features: Sequence[int]) -> np.ndarray:
    """64 to a word, counting up with the last feature fastest."""
    n, width = len(features), len(network.layers[0])
    neurons, sources, weights = network.wiring
    wires = network.starts[width]  # those of the first layer
    switch_of = np.zeros(network.n_features, dtype=np.intp)
    switch_of[list(features)] = np.arange(n)[::-1]
    gains = np.zeros((width, n), dtype=np.int64)
    gains[neurons[:wires], switch_of[sources[:wires]]] = weights[:wires]
    needs = network.needs[:width, 1] + np.minimum(gains, 0).sum(axis=1)  # a negative weight agrees from the start

    wiring = Wiring(neurons[wires:] - width, sources[wires:] - network.n_features, weights[wires:])
    later = Packed(width, wiring, network.needs[width:, 1], 1)
    parts = later.coalitions("Tabulating the network", gains[None], needs[None], lambda _, __, words: words.ravel())
    words = np.concatenate(list(parts))
    return words[: 2 ** (n - _IN_A_WORD)] if n >= _IN_A_WORD else words[:1] & (2**2**n - 1)
