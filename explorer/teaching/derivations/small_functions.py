"""A function of a few features, from its truth table to a short formula."""

from collections.abc import Sequence

import numpy as np

from explorer.logic.leaves import leaf_text, literal
from explorer.words import subscripted

MAX_FEATURES = 10


def prime_implicants(table: np.ndarray) -> list[list[tuple[int, bool]]]:
    """Of a table with an axis for each feature. Each is a list of (axis, value)."""
    holds = table.astype(bool)
    for axis in range(table.ndim):  # a third place on each axis stands for "either value"
        holds = np.concatenate([holds, holds.all(axis=axis, keepdims=True)], axis=axis)
    is_prime = holds.copy()
    for axis in range(table.ndim):
        wider = holds.take([2], axis=axis)
        is_prime &= ~np.concatenate([wider, wider, np.zeros_like(wider)], axis=axis)
    terms = [[(axis, bool(v)) for axis, v in enumerate(term) if v < 2] for term in np.argwhere(is_prime).tolist()]
    return sorted(terms, key=lambda term: (len(term), term))


def written(table: np.ndarray, features: Sequence[int], names: Sequence[str], longest: int = 50) -> str:
    """As a DNF or a CNF, whichever is shorter. If both are too long, its cases are counted."""
    if table.all() or not table.any():
        return "⊤" if table.all() else "⊥"

    def joined(terms: list[list[tuple[int, bool]]], inner: str, outer: str) -> str:
        parts = []
        for term in terms:
            leaves = (literal(features[axis], value == (inner == " ∧ ")) for axis, value in term)
            text = inner.join(subscripted(leaf_text(leaf, names)) for leaf in leaves)
            parts.append(f"({text})" if len(term) > 1 and len(terms) > 1 else text)
        return outer.join(parts)

    dnf, cnf = joined(prime_implicants(table), " ∧ ", " ∨ "), joined(prime_implicants(table == 0), " ∨ ", " ∧ ")
    text = min(dnf, cnf, key=len)
    return text if len(text) <= longest else f"true in {np.count_nonzero(table):,} of {table.size:,} cases"
