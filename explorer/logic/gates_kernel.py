"""The inner loop that evaluates gates, with a bit for each entity."""

import numpy as np

from explorer.runtime.jit import kernel

WORDS = 16
"""Gates are evaluated for 64 × WORDS entities at a time."""


@kernel
def evaluate_gates(
    table: np.ndarray, root: int, leaves: np.ndarray, start: int, stop: int, kinds: tuple[int, int]
) -> np.ndarray:
    """The root's words from `start` to `stop`. `kinds` has the table's codes for ∧ and ∨."""
    conjunction, disjunction = kinds
    first = len(leaves)
    values = np.empty((first + len(table), WORDS), dtype=np.uint64)
    out = np.empty(stop - start, dtype=np.uint64)
    for base in range(start, stop, WORDS):
        for leaf in range(first):
            for w in range(WORDS):
                values[leaf, w] = leaves[leaf, min(base + w, stop - 1)]
        for g in range(len(table)):
            kind, left, right = table[g, 0], np.uint32(table[g, 1]), np.uint32(table[g, 2])
            node = np.uint32(first + g)
            if kind == conjunction:
                for w in range(WORDS):
                    values[node, w] = values[left, w] & values[right, w]
            elif kind == disjunction:
                for w in range(WORDS):
                    values[node, w] = values[left, w] | values[right, w]
            else:
                for w in range(WORDS):
                    values[node, w] = ~values[left, w]
        for w in range(min(WORDS, stop - base)):
            out[base - start + w] = values[root, w]
    return out
