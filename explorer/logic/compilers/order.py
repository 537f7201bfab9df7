"""The order in which a vtree lists the features."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from explorer.logic.compilers import clause_order
from explorer.logic.compilers.pruning import Pruned, prune
from explorer.model.classifier import Classifier
from explorer.model.cnf import Cnf
from explorer.model.network import Network

KEEP_UP_TO = 16
"""Small networks keep their own order, which is the one that readers expect."""
_NARROW = 12
_MAX_KINDS = 512
_MAX_WIRES_BY_FEATURES = 2**27
"""A larger network keeps its own order: finding one would take long, and none would make it compile."""


def default_order(classifier: Classifier) -> tuple[int, ...]:
    if classifier.n_features <= KEEP_UP_TO:
        return tuple(range(classifier.n_features))
    by_entry: dict[str, Any] = {"network": _by_structure, "cnf": _by_clauses}
    return by_entry[classifier.enters_at](classifier)


def _by_clauses(cnf: Cnf) -> tuple[int, ...]:
    return clause_order.order_of(cnf.signs)


def _by_structure(network: Network) -> tuple[int, ...]:
    """Finish a neuron before starting another, so that few are open at once. Idle features come last."""
    n = network.n_features
    if network.n_outputs > 1:
        network = network.for_class(0)
    if n * sum(layer.n_wires for layer in network.layers) > _MAX_WIRES_BY_FEATURES:
        return tuple(range(n))
    pruned = prune(network)
    if isinstance(pruned, bool):
        return tuple(range(n))
    wires = pruned.starts[len(pruned.layers[0])]
    neurons, sources, weights = (column[:wires] for column in pruned.wiring)
    columns = np.zeros((n, len(pruned.layers[0])), dtype=np.int64)
    columns[sources, neurons] = weights

    order: list[int] = []
    known: dict[tuple[int, bytes], np.ndarray] = {}  # a convolution has the same block at every place
    for block in _blocks(pruned, columns != 0):
        own = columns[block]
        own = own[:, own.any(axis=0)]
        key = len(block), own.tobytes()
        if key not in known:
            known[key] = by_columns(own.T)
        order += block[known[key]].tolist()
    return (*order, *np.flatnonzero(~pruned.used).tolist())


def _blocks(network: Pruned, wired: np.ndarray) -> Iterator[np.ndarray]:
    """The features, a few at a time. `wired` says which first-layer neurons each feature has a weight in."""
    n, width = wired.shape
    if wired[network.used].all():  # a dense layer
        yield np.flatnonzero(network.used)
        return
    packed = network.over_inputs(np.bitwise_or, np.packbits(np.eye(n, dtype=bool), axis=1))
    reaches = np.ascontiguousarray(np.unpackbits(packed, axis=1, count=n).T)  # by feature and neuron
    total = reaches.sum(axis=0, dtype=np.int32)
    missing, waiting = total.copy(), network.used.copy()
    while missing[-1]:
        # The open neuron that is nearest to closing, and below it the inputs that are.
        neuron = int(np.argmin(np.where((missing > 0) & (missing < total), missing, n + 1)))
        if not 0 < missing[neuron] < total[neuron]:
            neuron = len(network) - 1
        while neuron >= width:
            below = network.wiring.sources[network.starts[neuron] : network.starts[neuron + 1]] - n
            below = below[missing[below] > 0]
            neuron = int(below[np.argmin(missing[below])])
        if missing[-1] == total[-1]:
            neuron = _farthest(wired, neuron)  # overlapping windows are best swept from one end
        block = np.flatnonzero(_patch(wired, neuron) & waiting)
        yield block
        waiting[block] = False
        missing -= reaches[block].sum(axis=0, dtype=np.int32)


def _farthest(wired: np.ndarray, neuron: int) -> int:
    """Of the last neurons that a breadth-first search reaches by shared features, the one that shares fewest."""
    seen = newest = np.arange(wired.shape[1]) == neuron
    while (further := wired[wired[:, newest].any(axis=1)].any(axis=0) & ~seen).any():
        seen, newest = seen | further, further
    last = np.flatnonzero(newest)
    return int(last[np.argmin(wired.sum(axis=1) @ wired[:, last])])


def _patch(wired: np.ndarray, neuron: int) -> np.ndarray:
    """The features that a few first-layer neurons have to themselves, with this one; or else just its own."""
    features = wired[:, neuron]
    while (neurons := wired[features].any(axis=0)).sum() <= _NARROW:
        wider = np.count_nonzero(wired[:, neurons], axis=1) > 0
        if np.array_equal(wider, features):
            return features
        features = wider
    return wired[:, neuron]


def by_columns(weights: np.ndarray) -> np.ndarray:
    """Inputs with equal or opposite weight columns side by side, since then only their sum matters."""
    leading = weights[(weights != 0).argmax(axis=0), np.arange(weights.shape[1])]
    columns = weights * np.sign(leading)
    if len(weights) <= _NARROW:
        kinds, kind_of, counts = np.unique(columns.T, axis=0, return_inverse=True, return_counts=True)
        if len(kinds) <= _MAX_KINDS:
            places = np.argsort(_by_growing_span(kinds, counts))
            return np.argsort(places[kind_of.ravel()], kind="stable")
    return np.lexsort(-columns[::-1])


def _by_growing_span(kinds: np.ndarray, counts: np.ndarray) -> list[int]:
    """Keep the partial sums in as few dimensions as possible, for as long as possible.

    Each round adds the dimension that brings in the most inputs. Rare kinds go first within a round.
    """
    rest = kinds / np.maximum(np.abs(kinds).max(axis=1, keepdims=True), 1)
    order: list[int] = []
    waiting = np.arange(len(kinds))
    while len(waiting):
        directions = rest[waiting] / np.maximum(np.linalg.norm(rest[waiting], axis=1, keepdims=True), 1e-300)
        parallel = (np.abs(directions @ directions.T) > 1 - 1e-9) | np.eye(len(waiting), dtype=bool)
        best = np.argmax(parallel @ counts[waiting])
        order += sorted(waiting[parallel[best]].tolist(), key=counts.__getitem__)
        rest -= np.outer(rest @ directions[best], directions[best])
        waiting = waiting[~parallel[best]]
    return order
