"""Which inputs tell the most about the class."""

import numpy as np

from explorer import budget
from explorer.training.logistic import Logistic

MAX_DECISIVE = 8
_MAX_ROWS = 10_000
_PAIR_WORK = 2**26
"""Bits to look at in search of the best pair. In a large table, only the best single inputs can begin one."""


def most_telling(bits: np.ndarray, classes: np.ndarray, n_classes: int) -> np.ndarray:
    """All the inputs, by how far they move the scores of a logistic regression."""
    step = len(bits) // _MAX_ROWS + 1
    bits, classes = bits[::step], classes[::step]
    weights = Logistic.fit(bits.astype(np.float64), classes, n_classes).weights[:, :-1]
    return np.argsort(-np.linalg.norm(weights, axis=0) * bits.std(axis=0), kind="stable")


def decisive(bits: np.ndarray, classes: np.ndarray, n_classes: int) -> np.ndarray:
    """The few inputs whose values together best predict the class, by forward selection.

    It starts from the best pair, since either half of an exclusive or tells nothing alone.
    """
    step = len(bits) // _MAX_ROWS + 1
    bits, classes = bits[::step], classes[::step]
    values = bits.astype(np.float32)

    def evidence_with_each(chosen: list[int]) -> np.ndarray:
        budget.tick("Selecting features")
        cells = bits[:, chosen] @ (1 << np.arange(len(chosen)))
        slots = cells * n_classes + classes
        budget.reserve(48 * (n_classes << len(chosen)) * bits.shape[1], "selecting features")
        ones = np.zeros((n_classes << len(chosen), bits.shape[1]), dtype=np.int64)
        for slot in np.unique(slots):
            ones[slot] = values[slots == slot].sum(axis=0)
        zeros = np.bincount(slots, minlength=len(ones))[:, None] - ones
        scores = _evidence(np.vstack([ones, zeros]).reshape(-1, n_classes, bits.shape[1]))
        scores[chosen] = -np.inf
        return scores

    firsts = np.argsort(-evidence_with_each([]), kind="stable")[: _PAIR_WORK // bits.size + 1].tolist()
    chosen, best = [max(firsts, key=lambda first: evidence_with_each([first]).max())], -np.inf
    while len(chosen) < MAX_DECISIVE and (scores := evidence_with_each(chosen)).max() > best:
        chosen.append(int(scores.argmax()))
        best = scores.max()
    return np.sort(chosen)


def _evidence(counts: np.ndarray) -> np.ndarray:
    """The log probability of counts by cell, class and candidate, under the Krichevsky-Trofimov estimator.

    It rewards pure cells and charges for each cell, so that an input which only splits the rows loses.
    """
    totals, n_classes = counts.sum(axis=1), counts.shape[1]
    seen = np.arange(totals.max())
    numerators = np.concatenate([[0], np.cumsum(np.log(seen + 1 / 2))])
    denominators = np.concatenate([[0], np.cumsum(np.log(seen + n_classes / 2))])
    return numerators[counts].sum(axis=(0, 1)) - denominators[totals].sum(axis=0)
