"""Tabulate a network's every label, and split the table into levels."""

from collections.abc import Sequence

import numpy as np

from explorer import budget
from explorer.logic.compilers import kernels
from explorer.logic.compilers.levels import Levels
from explorer.logic.compilers.pruning import Pruned
from explorer.model.entities import all_entities
from explorer.model.network import NARROW_REACH
from explorer.runtime import threads

_TRAILING = 9
"""The kernel takes all the values of this many features at once."""
_IN_A_WORD = 6
"""The labels for this many features fill 64 bits."""
_STEPS_PER_SECOND = 1e10
"""A cautious rate for `kernels.tabulate`, so that what is refused doesn't depend on the machine's load."""


def steps(network: Pruned) -> int:
    """The work of the whole table."""
    slowness = 1 if _sum_type(network) == np.int16 else 4
    return 2 ** int(network.used.sum()) * _steps_each(network) * slowness


def fits_memory(network: Pruned) -> bool:
    return 3 * 2 ** int(network.used.sum()) <= budget.current().memory


def is_affordable(network: Pruned) -> bool:
    return fits_memory(network) and steps(network) <= _STEPS_PER_SECOND * budget.current().seconds


def _steps_each(network: Pruned) -> int:
    """The work of one label, once the first layer's sums are known."""
    width = len(network.layers[0])
    return width + int(network.starts[-1] - network.starts[width])


def _sum_type(network: Pruned) -> type[np.signedinteger]:
    reach = network.needs.sum(axis=1).max() - 1
    return np.int16 if reach < NARROW_REACH else np.int64


def tabulate(network: Pruned, features: Sequence[int]) -> list[Levels]:
    """The levels of a decision tree whose last six hold the distinct words of the truth table, halved in turn."""
    n = len(features)
    table = _labels(network, features)
    words = np.zeros(-(-len(table) // 8), dtype="<u8")
    words.view(np.uint8)[: len(table)] = table
    words = words[::-1].copy()  # the branch for 1 comes first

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
    """Eight to a byte, counting up with the last feature fastest."""
    dtype, width = _sum_type(network), len(network.layers[0])
    budget.reserve(8 * 2**_TRAILING * len(network) * (2 + threads.CORES), "tabulating the network")
    neurons, sources, weights = network.wiring
    thresholds = network.needs[:, 1] - network.needs[:, 0] + 1
    wires = network.starts[width]  # those of the first layer
    column_of = np.zeros(network.n_features, dtype=np.intp)
    column_of[list(features)] = np.arange(len(features))
    first = np.zeros((width, len(features)), dtype=np.int64)
    first[neurons[:wires], column_of[sources[:wires]]] = weights[:wires]

    leading = max(len(features) - _TRAILING, 0)
    signs = 2 * all_entities(len(features) - leading).astype(np.int64) - 1
    low = (first[:, leading:] @ signs.T - thresholds[:width, None]).astype(dtype, order="C")
    high = first[:, :leading].astype(dtype, order="C")
    later = (
        network.starts[width:] - wires,
        (sources[wires:] - network.n_features).astype(np.uint32),
        weights[wires:].astype(dtype),
        thresholds[width:].astype(dtype),
    )

    def packed(start: int, stop: int) -> np.ndarray:
        return np.packbits(kernels.tabulate(low, high, *later, start, stop), bitorder="little")

    step = max(1, 2**16 // _steps_each(network))
    return np.concatenate(list(threads.in_slices("Tabulating the network", packed, 2**leading, step)))
