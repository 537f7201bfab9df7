"""The black box's inner loop: from the table of all labels to v(S) for every coalition, and then to the scores."""

import numpy as np

from explorer.runtime.jit import helper, kernel

BLOCK = 1024
"""Long sums are added up in blocks, so that rounding errors stay small."""


@kernel
def sum_coalitions(
    table: np.ndarray,
    arities: np.ndarray,
    e: np.ndarray,
    p: np.ndarray,
    sizes: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """The definition, from the table of all labels: a row of scores, then v(∅), for each pair (e, p).

    Player i has arities[i] categories, and e and p list their probabilities player by player. `sizes` has |S|
    for each coalition S. `weights` is by size, with a 0 added at each end.
    """
    n = len(arities)
    out = np.empty((len(e), n + 1))
    v, spare = np.empty(len(table)), np.empty(len(table))
    for pair in range(len(e)):
        for x in range(len(table)):
            v[x] = table[x]
        length, at = len(table), 0
        for arity in arities:
            rest = length // arity
            _average_player(v, rest, e[pair, at : at + arity], p[pair, at : at + arity], spare)
            v, spare = spare, v
            length, at = 2 * rest, at + arity
        out[pair, n] = v[0]
        _weigh_coalitions(v[:length], sizes, weights, out[pair, :n])
    return out


@helper
def _average_player(v: np.ndarray, rest: int, e: np.ndarray, p: np.ndarray, out: np.ndarray) -> None:
    """Turn v's leading axis from a player's categories into (outside S, inside S), and move it to the end."""
    first, second = v[:rest], v[rest : 2 * rest]
    p_first, p_second, e_first, e_second = p[0], p[1], e[0], e[1]
    for x in range(rest):
        out[2 * x] = p_first * first[x] + p_second * second[x]
        out[2 * x + 1] = e_first * first[x] + e_second * second[x]
    for category in range(2, len(p)):
        further, drawn, kept = v[category * rest : (category + 1) * rest], p[category], e[category]
        for x in range(rest):
            out[2 * x] += drawn * further[x]
            out[2 * x + 1] += kept * further[x]


@helper
def _weigh_coalitions(v: np.ndarray, sizes: np.ndarray, weights: np.ndarray, scores: np.ndarray) -> None:
    """v(S) counts with weight w(|S| − 1) for the players in S, and −w(|S|) for the others. This overwrites v."""
    # Every player gets −w(|S|), and those in S get it back.
    length, against = len(v), 0.0
    for block in range(0, length, BLOCK):
        part = 0.0
        for x in range(np.uint64(block), np.uint64(min(block + BLOCK, length))):
            part += v[x] * weights[sizes[x] + 1]
            v[x] *= weights[sizes[x]] + weights[sizes[x] + 1]
        against += part
    for i in range(len(scores)):
        length //= 2
        outside, inside = v[:length], v[length : 2 * length]
        total = 0.0
        for x in range(length):
            total += inside[x]
            outside[x] += inside[x]
        scores[i] = total - against
