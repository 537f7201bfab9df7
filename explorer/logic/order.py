"""The order in which a vtree lists the features."""

from typing import Any

import numpy as np

from explorer.model.classifier import Classifier
from explorer.model.cnf import Cnf
from explorer.model.network import Network

KEEP_UP_TO = 16
"""Small networks keep their own order, which is the one that readers expect."""
_NARROW = 12
_MAX_KINDS = 512


def default_order(classifier: Classifier) -> tuple[int, ...]:
    if classifier.n_features <= KEEP_UP_TO:
        return tuple(range(classifier.n_features))
    by_entry: dict[str, Any] = {"network": _by_columns, "cnf": _by_clauses}
    return by_entry[classifier.enters_at](classifier)


def _by_clauses(cnf: Cnf) -> tuple[int, ...]:
    """Variables that share a clause close together: breadth first, if that at least halves the clauses' spans."""
    present, order = cnf.signs != 0, []
    placed, used = np.zeros(cnf.n_features, dtype=bool), np.zeros(len(cnf), dtype=bool)
    for start in np.argsort(present.sum(axis=0), kind="stable").tolist():
        queue = [start] * (not placed[start])
        placed[start] = True
        for variable in queue:
            clauses = np.flatnonzero(present[:, variable] & ~used)
            neighbours = np.flatnonzero(present[clauses].any(axis=0) & ~placed)
            used[clauses] = placed[neighbours] = True
            queue += neighbours.tolist()
        order += queue

    def spans(columns: np.ndarray) -> int:
        return int((cnf.n_features - columns[:, ::-1].argmax(axis=1) - columns.argmax(axis=1)).sum())

    return tuple(order if 2 * spans(present[:, order]) < spans(present) else range(cnf.n_features))


def _by_columns(classifier: Network) -> tuple[int, ...]:
    """Inputs with equal or opposite weight columns side by side, since then only their sum matters."""
    weights = classifier.layers[0].weights
    leading = weights[(weights != 0).argmax(axis=0), np.arange(weights.shape[1])]
    columns = weights * np.sign(leading)
    if len(weights) <= _NARROW:
        kinds, kind_of, counts = np.unique(columns.T, axis=0, return_inverse=True, return_counts=True)
        if len(kinds) <= _MAX_KINDS:
            places = np.argsort(_by_growing_span(kinds, counts))
            return tuple(np.argsort(places[kind_of.ravel()], kind="stable").tolist())
    return tuple(np.lexsort(-columns[::-1]).tolist())


def _by_growing_span(kinds: np.ndarray, counts: np.ndarray) -> list[int]:
    """Keep the partial sums in as few dimensions as possible, for as long as possible.

    Each round adds the dimension that brings in the most inputs. Rare kinds go first within a round.
    """
    rest = kinds / np.maximum(np.abs(kinds).max(axis=1, keepdims=True), 1)
    order = np.flatnonzero(~kinds.any(axis=1)).tolist()
    waiting = np.flatnonzero(kinds.any(axis=1))
    while len(waiting):
        directions = rest[waiting] / np.maximum(np.linalg.norm(rest[waiting], axis=1, keepdims=True), 1e-300)
        parallel = (np.abs(directions @ directions.T) > 1 - 1e-9) | np.eye(len(waiting), dtype=bool)
        best = np.argmax(parallel @ counts[waiting])
        order += sorted(waiting[parallel[best]].tolist(), key=counts.__getitem__)
        rest -= np.outer(rest @ directions[best], directions[best])
        waiting = waiting[~parallel[best]]
    return order
