"""Network → SDD on a right-linear vtree, with no formula or CNF between.

Going down, a level has a state for each way that the inputs so far can leave the network. Going up, states with
the same two children become one node. Narrow networks have few distinct partial sums, and are swept.
In wide ones the sums hardly ever coincide, and it is quicker to tabulate every label.
"""

from collections.abc import Sequence

import numpy as np

from explorer import budget
from explorer.errors import LimitError
from explorer.logic import kernels
from explorer.logic.leaves import FALSE, TRUE, leaf_count, literal
from explorer.logic.sdd import Sdd
from explorer.logic.vtree import Vtree
from explorer.model.entities import all_entities
from explorer.model.network import NARROW_REACH, Layer, Network
from explorer.runtime import threads

Level = np.ndarray
"""uint32, two entries per state, for the input at 1 and at 0: FALSE, TRUE, or 2 + a state of the next level."""

_BYTES_PER_STATE = 100
"""A state's edges, and its share of the SDD and of the room to score it."""
_TABLE_STEPS_PER_SECOND = 1e10
"""A cautious rate for `kernels.tabulate`, so that what is refused doesn't depend on the machine's load."""


def compile_network(network: Network, order: Sequence[int]) -> Sdd:
    """The SDD of a network with one output, deciding the features in `order`."""
    network = _without_idle_neurons(network)
    first = network.layers[0]
    used = [i for i in order if first.weights[:, i].any()] or [order[0]]
    network = Network((Layer(first.weights[:, used], first.biases), *network.layers[1:]))

    steps = 2 ** len(used) * _steps_each(network)
    steps *= 1 if _narrowest(network) == np.int16 else 4
    limits = budget.current()
    if 3 * 2 ** len(used) <= limits.memory and steps <= _TABLE_STEPS_PER_SECOND * limits.seconds:
        # Try the sweep for a fraction of what the table would cost.
        levels = _sweep(network, steps // (2000 * (_steps_each(network) + 8))) or _tabulate(network)
    elif not (levels := _sweep(network, limits.memory // _BYTES_PER_STATE)):
        raise LimitError(
            f"the SDD is too large to compile within the memory budget of {limits.memory / budget.GB:.3g} GB, "
            "because the first layer's partial sums take too many values"
        )
    return _merge(levels, used, order)


def _without_idle_neurons(network: Network) -> Network:
    """Silence the neurons that nothing listens to, so that their sums don't tell states apart."""
    layers = [network.layers[-1]]
    for layer in reversed(network.layers[:-1]):
        heard = np.count_nonzero(layers[0].weights, axis=0) > 0
        layers.insert(0, layer if heard.all() else Layer(layer.weights * heard[:, None], layer.biases))
    return Network(tuple(layers))


def _steps_each(network: Network) -> int:
    """The work of one state or one label, once the first layer's sums are known."""
    return len(network.layers[0]) + sum(layer.weights.size for layer in network.layers[1:])


def _narrowest(network: Network) -> type[np.signedinteger]:
    return np.int16 if max(layer.reach.max() for layer in network.layers) < NARROW_REACH else np.int64


def _later_layers(network: Network, dtype: type[np.signedinteger]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    later, nothing = network.layers[1:], np.empty(0, dtype)
    return (
        np.array(network.shape[1:], dtype=np.int64),
        np.concatenate([nothing, *(layer.weights.ravel() for layer in later)]).astype(dtype),
        np.concatenate([nothing, *(layer.thresholds for layer in later)]).astype(dtype),
    )


def _sweep(network: Network, max_states: int) -> list[Level]:
    """The levels of distinct first-layer sums, or none if there are too many."""
    first, dtype = network.layers[0], _narrowest(network)
    later = _later_layers(network, dtype)
    padding = (0, -len(first) % (8 // np.dtype(dtype).itemsize))  # states are compared as 64-bit words
    columns = np.ascontiguousarray(np.pad(first.weights.T, ((0, 0), padding)), dtype=dtype)
    left = (np.abs(columns).sum(axis=0) - np.abs(columns).cumsum(axis=0)).astype(dtype)
    needs = np.pad(first.quotas, padding).astype(dtype)[None]

    watch = budget.Watch("Sweeping the inputs")
    levels, states = [], 0
    for depth in range(network.n_features):
        states += len(needs)
        if states > max_states or 16 * needs.nbytes > budget.current().memory:
            return []
        children = np.empty((2 * len(needs), needs.shape[1]), dtype=dtype)
        level = np.empty(2 * len(needs), dtype=np.uint32)
        count = 0
        for start in range(0, len(needs), step := 1 + 2**24 // (_steps_each(network) + 8)):
            watch.tick(depth / network.n_features)
            some, out = needs[start : start + step], (children[count:], level[2 * start :])
            count += kernels.expand(some, columns[depth], left[depth], *later, *out)
        numbers, count = kernels.intern(children[:count].view(np.uint64))
        level[level == 2] = numbers + 2
        levels.append(level)
        needs = children[:count]
    return levels


def _tabulate(network: Network) -> list[Level]:
    """The levels of a decision tree whose last six hold the distinct words of the truth table, halved in turn."""
    first, dtype, n = network.layers[0], _narrowest(network), network.n_features
    leading = max(n - 9, 0)
    trailing = Layer(first.weights[:, leading:], first.biases).sums(all_entities(n - leading)).astype(np.int64)
    low = np.ascontiguousarray((trailing - first.thresholds).T, dtype=dtype)
    high = np.ascontiguousarray(first.weights[:, :leading], dtype=dtype)
    later = _later_layers(network, dtype)

    def packed(start: int, stop: int) -> np.ndarray:
        return np.packbits(kernels.tabulate(low, high, *later, start, stop), bitorder="little")

    step = max(1, 2**16 // _steps_each(network))
    table = np.concatenate(list(threads.in_slices("Tabulating the network", packed, 2**leading, step)))
    words = np.pad(table, (0, -len(table) % 8)).view("<u8")[::-1].copy()  # the branch for 1 comes first

    levels = [np.arange(2, 2 + 2**depth, dtype=np.uint32) for depth in range(1, n - 6)]
    for depth in range(max(n - 6, 0), n):
        budget.tick("Splitting the truth table", depth / n)
        if depth:
            numbers, count = kernels.intern(words.reshape(-1, 1))
            levels.append(numbers + 2)
            words = words[:count]
        half = 2 ** (n - depth - 1)
        words = np.stack([words >> half, words & (2**half - 1)], axis=1).ravel()
    return [*levels, words.astype(np.uint32)]


def _merge(levels: list[Level], features: Sequence[int], order: Sequence[int]) -> Sdd:
    """From the last level up, make one node of the states with the same two children."""
    first = next_number = leaf_count(len(order))
    below = np.empty(0, dtype=np.uint32)  # the node of each state of the level below
    decisions: dict[int, np.ndarray] = {}
    for feature in reversed(features):
        budget.tick("Merging equal nodes", len(decisions) / len(features))
        pairs = np.concatenate([np.array([FALSE, TRUE], dtype=np.uint32), below]).take(levels.pop()).reshape(-1, 2)
        numbers, count = kernels.intern(pairs.view(np.uint64))
        high, low = pairs[:count].T
        real = (high != low) & ((high | low) > TRUE)
        nodes = np.where(high == low, high, literal(feature, False) + high)  # (⊤, ⊥) is x and (⊥, ⊤) is ¬x
        decisions[feature] = pairs[:count].view(np.uint64)[real, 0].view(np.uint32).reshape(-1, 2)
        nodes[real] = np.arange(next_number, next_number + len(decisions[feature]), dtype=np.uint32)
        next_number += len(decisions[feature])
        below = nodes.take(numbers)

    bounds = np.cumsum([0, *(len(decisions.get(feature, ())) for feature in order[-2::-1])])
    elements = np.empty((next_number - first, 2, 2), dtype=np.uint32)
    for feature, start, stop in zip(order[-2::-1], bounds, bounds[1:], strict=False):
        if start < stop:
            block, pairs = elements[start:stop], decisions.pop(feature)
            block[:, 0, 0], block[:, 0, 1] = literal(feature), pairs[:, 0]
            block[:, 1, 0], block[:, 1, 1] = literal(feature, False), pairs[:, 1]
    starts = np.arange(0, 2 * len(elements) + 1, 2, dtype=np.uint32)
    return Sdd(Vtree.of_kind("right-linear", order), bounds, starts, elements.reshape(-1, 2), int(below[0]))
