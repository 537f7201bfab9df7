"""A network that gives every row of a truth table its class: a neuron for each term of a DNF."""

import numpy as np

from explorer import budget
from explorer.model.layers import Layer
from explorer.model.network import Network

MAX_ROWS = 4096


def network_of(bits: np.ndarray, classes: np.ndarray, n_classes: int) -> Network:
    """The rows are distinct. Class 0 is the answer where no term holds."""
    terms, owners = [], []
    covered = classes == 0
    while not covered.all():
        budget.tick("Covering the truth table", float(covered.mean()))
        row = int(covered.argmin())
        kept = _prime_implicant(bits, classes, row)
        covered |= (bits[:, kept] == bits[row, kept]).all(axis=1)
        terms.append(np.where(kept, 2 * bits[row].astype(np.int64) - 1, 0))
        owners.append(classes[row])
    hidden = Layer.from_thresholds(np.array(terms), np.count_nonzero(terms, axis=1))
    owned = (np.array(owners) == np.arange(n_classes)[:, None]).astype(np.int64)
    if n_classes == 2:
        return Network((hidden, Layer.from_thresholds(owned[1:], [2 - len(terms)])))
    # Each class scores 2 for each of its terms that holds, and class 0 wins a tie.
    return Network((hidden, Layer.from_thresholds(owned, -owned.sum(axis=1))))


def _prime_implicant(bits: np.ndarray, classes: np.ndarray, row: int) -> np.ndarray:
    """Which of the row's values to keep, so that every row that shares them has its class."""
    differences = bits[classes != classes[row]] != bits[row]
    remaining = differences.sum(axis=1)
    kept = np.ones(bits.shape[1], dtype=bool)
    for i in range(bits.shape[1]):
        if (remaining > differences[:, i]).all():
            kept[i] = False
            remaining -= differences[:, i]
    return kept
