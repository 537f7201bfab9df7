"""The labels of all the mixtures of an entity and a reference row. Inner loops run along a block of coalitions."""

from typing import NamedTuple

import numpy as np

from explorer.runtime.jit import helper, kernel


class Later(NamedTuple):
    """The layers after the first, on inputs of 0 and 1, with their weights and thresholds one after another."""

    widths: np.ndarray
    weights: np.ndarray
    thresholds: np.ndarray
    table: np.ndarray
    """If it isn't empty, there is just one neuron, and this has the label for each of its sums."""


@kernel
def add_coalition_values(
    weights: np.ndarray,
    later: Later,
    entities: np.ndarray,
    references: np.ndarray,
    needed: np.ndarray,
    supplied: np.ndarray,
    features: np.ndarray,
    first: int,
    totals: np.ndarray,
) -> None:
    """To totals[e, b, s], add each reference's label under the coalition first + b × block + s.

    Bit k of a coalition gives features[k] the entity's number. Under the empty coalition, neuron j lacks
    needed[e, j] - supplied[r, j] to fire.
    """
    n_neurons, n_players, block = len(weights), len(features), totals.shape[2]
    inner, n_second = int(np.log2(block) + 0.5), later.widths[1]
    gains, needs = np.empty((n_neurons, n_players)), np.empty(n_neurons)
    sums, lowest, highest = np.zeros((n_neurons, block)), np.empty(n_neurons), np.empty(n_neurons)
    later_sums = np.empty((2, later.widths[1:].max(), block), dtype=later.weights.dtype)
    fires = np.empty(block, dtype=later.weights.dtype)
    settled = np.empty(n_second, dtype=np.int64)

    for e in range(len(entities)):
        for r in range(len(references)):
            for j in range(n_neurons):
                needs[j] = needed[e, j] - supplied[r, j]
                for k in range(n_players):
                    gains[j, k] = weights[j, features[k]] * (entities[e, features[k]] - references[r, features[k]])
                lowest[j], highest[j] = _subset_sums(gains, j, inner, sums)

            for b in range(totals.shape[1]):
                coalition = first + b * block
                later_sums[0, :n_second], settled[:] = 0, 0
                for j in range(n_neurons):
                    need = needs[j]
                    for k in range(inner, n_players):
                        need -= gains[j, k] * (coalition >> k & 1)
                    if need > highest[j]:  # it fires nowhere in this block
                        continue
                    if need <= lowest[j]:  # it fires throughout
                        for second in range(n_second):
                            settled[second] += later.weights[second * n_neurons + j]
                        continue
                    for s in range(block):
                        fires[s] = sums[j, s] >= need
                    for second in range(n_second):
                        _add_weighted(fires, later.weights[second * n_neurons + j], later_sums, 0, second)
                _add_labels(later, later_sums, settled, totals, e, b)


@helper
def _subset_sums(gains: np.ndarray, j: int, count: int, sums: np.ndarray) -> tuple[float, float]:
    """The sum of each subset of neuron j's first `count` gains. The result is the least and the largest of them."""
    lowest = highest = 0.0
    for k in range(count):
        gain, size = gains[j, k], 1 << k
        without, within = sums[j, :size], sums[j, size : 2 * size]
        for s in range(size):
            within[s] = without[s] + gain
        lowest, highest = lowest + min(gain, 0.0), highest + max(gain, 0.0)
    return lowest, highest


@helper
def _add_weighted(bits: np.ndarray, weight: int, later_sums: np.ndarray, side: int, j: int) -> None:
    sums = later_sums[side, j]
    for s in range(len(bits)):
        sums[s] += weight * bits[s]


@helper
def _add_labels(later: Later, later_sums: np.ndarray, settled: np.ndarray, totals: np.ndarray, e: int, b: int) -> None:
    """From the second layer's sums, which are later_sums[0] plus what is settled, to the output."""
    widths, block = later.widths, totals.shape[2]
    if len(later.table):
        for s in range(block):
            totals[e, b, s] += later.table[np.uint64(later_sums[0, 0, s] + settled[0])]
        return
    for j in range(widths[1]):
        need = later.thresholds[j] - settled[j]
        for s in range(block):
            later_sums[0, j, s] = later_sums[0, j, s] >= need
    now, at, neuron = 0, widths[0] * widths[1], widths[1]
    for layer in range(2, len(widths)):
        for j in range(widths[layer]):
            outputs, threshold = later_sums[1 - now, j], later.thresholds[neuron]
            for s in range(block):
                outputs[s] = 0
            for i in range(widths[layer - 1]):
                _add_weighted(later_sums[now, i], later.weights[at + i], later_sums, 1 - now, j)
            for s in range(block):
                outputs[s] = outputs[s] >= threshold
            at, neuron = at + widths[layer - 1], neuron + 1
        now = 1 - now
    for s in range(block):
        totals[e, b, s] += later_sums[now, 0, s]
