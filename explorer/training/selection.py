"""Which inputs tell the most about the class."""

import numpy as np

from explorer import budget
from explorer.training.examples import Examples

MAX_DECISIVE = 8
MOST_THRESHOLDS = 7
"""For a column whose bins are automatic."""
_MAX_ROWS = 10_000
_RIDGE = 0.01
_PAIR_WORK = 2**26
"""Bits to look at in search of the best pair. In a large table, only the best single inputs can begin one."""


def most_telling(examples: Examples, count: int) -> np.ndarray:
    """Up to that many inputs, each of which most improves a least-squares fit of the class, given those before it.

    So of several thresholds or columns that say nearly the same, the others gain little once one is taken.
    """
    examples = _sample(examples)
    bits, weights = examples.bits(), examples.weights
    varying = np.flatnonzero(bits.any(axis=0) & ~bits.all(axis=0))
    columns = np.array([examples.inputs[i].column for i in varying])
    optional = np.array([examples.inputs[i].optional for i in varying])
    if len(varying) <= count and not optional.any():
        return varying if len(varying) else np.arange(1)
    budget.reserve(12 * bits.size, "selecting features")
    design = _centred(bits[:, varying], weights)
    targets = _centred(np.eye(examples.n_classes)[examples.classes], weights)
    # What is left of each input's squared length, and of its product with the targets, beside those taken.
    lengths = (design**2).sum(axis=0) + _RIDGE * weights.sum()
    products = design.T @ targets
    chosen: list[int] = []
    cholesky = np.zeros((count, len(varying)), dtype=np.float32)
    is_open = np.ones(len(varying), dtype=bool)
    while (k := len(chosen)) < count and is_open.any():
        budget.tick("Selecting features")
        best = int(np.where(is_open, (products**2).sum(axis=1) / lengths, -1).argmax())
        chosen.append(best)
        is_open[best] = False
        if optional[best] and (columns[chosen] == columns[best]).sum() == MOST_THRESHOLDS:
            is_open[columns == columns[best]] = False
        length = np.sqrt(lengths[best])
        cholesky[k] = (design[:, best] @ design - cholesky[:, best] @ cholesky) / length
        products -= np.outer(cholesky[k], products[best] / length)
        lengths[is_open] -= cholesky[k, is_open] ** 2
    return np.sort(varying[chosen])


def _sample(examples: Examples) -> Examples:
    return examples[:: len(examples) // _MAX_ROWS + 1]


def _centred(columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Scaled so that a product of two columns counts each row by its weight."""
    centred, weights = columns.astype(np.float32), weights.astype(np.float32)
    centred -= weights @ centred / weights.sum()
    centred *= np.sqrt(weights)[:, None]
    return centred


def decisive(examples: Examples, count: int) -> np.ndarray:
    """The few inputs, up to that many, whose values together best predict the class, by forward selection.

    It starts from the best pair, since either half of an exclusive or tells nothing alone.
    """
    examples = _sample(examples)
    bits, classes, n_classes = examples.bits(), examples.classes, examples.n_classes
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
    while len(chosen) < count and (scores := evidence_with_each(chosen)).max() > best:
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
