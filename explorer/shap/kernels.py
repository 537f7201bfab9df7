"""The inner loops of the open box and of the black box."""

import numpy as np

from explorer.runtime.jit import LANES, kernel, load, store, zeros


@kernel
def integrate(
    blocks: np.ndarray,
    starts: np.ndarray,
    elements: np.ndarray,
    root: int,
    grouped: np.ndarray,
    e: np.ndarray,
    p: np.ndarray,
    points: np.ndarray,
    weights: np.ndarray,
    start: int,
    stop: int,
    rows: np.ndarray,
) -> np.ndarray:
    """Sum weight × ∂f/∂q, and in a last column weight × f, at q = p + t(e - p).

    Sample s is pair s // len(points) at point s % len(points). Each lane takes one sample, and the result has
    a row for each pair that the samples from `start` to `stop` touch. In `rows`, row 2i is node i's
    probability, and row 2i + 1 is the root's derivative with respect to it.
    """
    n, n_points = e.shape[1], len(points)
    first = 2 + 2 * n
    out = np.zeros(((stop - 1) // n_points - start // n_points + 1, n + 1))
    for base in range(start, stop, LANES):
        for leaf in range(2 * first):
            store(rows, leaf, zeros())
        for lane in range(LANES):
            pair, point = divmod(min(base + lane, stop - 1), n_points)
            rows[2, lane] = 1.0
            for i in range(n):
                q = p[pair, i] + points[point] * (e[pair, i] - p[pair, i])
                rows[4 + 4 * i, lane] = 1.0 if grouped[i] else 1.0 - q
                rows[6 + 4 * i, lane] = q

        for b in range(len(blocks)):
            begin, end, x = blocks[b, 0], blocks[b, 1], blocks[b, 2]
            if x >= 0:  # every node here is (x, high), (¬x, low), so the primes stay in registers
                no, yes = load(rows, 4 + 4 * x), load(rows, 6 + 4 * x)
                at = np.int64(starts[begin]) - 2 * begin
                for d in range(begin, end):
                    high, low = elements[np.uint64(at + 2 * d), 1], elements[np.uint64(at + 2 * d + 1), 1]
                    store(rows, 2 * (first + d), yes * load(rows, 2 * high) + no * load(rows, 2 * low))
                    store(rows, 2 * (first + d) + 1, zeros())
            else:
                for d in range(begin, end):
                    total = zeros()
                    for k in range(starts[d], starts[d + 1]):
                        total = total + load(rows, 2 * elements[k, 0]) * load(rows, 2 * elements[k, 1])
                    store(rows, 2 * (first + d), total)
                    store(rows, 2 * (first + d) + 1, zeros())

        store(rows, 2 * root + 1, load(rows, 2))
        for b in range(len(blocks) - 1, -1, -1):
            begin, end, x = blocks[b, 0], blocks[b, 1], blocks[b, 2]
            if x >= 0:
                no, yes = load(rows, 4 + 4 * x), load(rows, 6 + 4 * x)
                d_no, d_yes = load(rows, 5 + 4 * x), load(rows, 7 + 4 * x)
                at = np.int64(starts[begin]) - 2 * begin
                for d in range(begin, end):
                    high, low = elements[np.uint64(at + 2 * d), 1], elements[np.uint64(at + 2 * d + 1), 1]
                    slope = load(rows, 2 * (first + d) + 1)
                    d_yes = d_yes + slope * load(rows, 2 * high)
                    d_no = d_no + slope * load(rows, 2 * low)
                    store(rows, 2 * high + 1, load(rows, 2 * high + 1) + slope * yes)
                    store(rows, 2 * low + 1, load(rows, 2 * low + 1) + slope * no)
                store(rows, 5 + 4 * x, d_no)
                store(rows, 7 + 4 * x, d_yes)
            else:
                for d in range(begin, end):
                    slope = load(rows, 2 * (first + d) + 1)
                    for k in range(starts[d], starts[d + 1]):
                        prime, sub = 2 * elements[k, 0], 2 * elements[k, 1]
                        store(rows, prime + 1, load(rows, prime + 1) + slope * load(rows, sub))
                        store(rows, sub + 1, load(rows, sub + 1) + slope * load(rows, prime))

        for lane in range(min(LANES, stop - base)):
            pair, point = divmod(base + lane, n_points)
            pair -= start // n_points
            for i in range(n):
                out[pair, i] += weights[point] * (
                    rows[7 + 4 * i, lane] - (0.0 if grouped[i] else rows[5 + 4 * i, lane])
                )
            out[pair, n] += weights[point] * rows[2 * root, lane]
    return out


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
        # Turn the leading axis from a player's categories into (outside S, inside S), and move it to the end.
        length, at = len(table), 0
        for arity in arities:
            rest = length // arity
            for c in range(0, arity, 2):
                other = min(c + 1, arity - 1)
                one, two = v[c * rest : (c + 1) * rest], v[other * rest : (other + 1) * rest]
                p1, p2 = p[pair, at + c], p[pair, at + other] * (other > c)
                e1, e2 = e[pair, at + c], e[pair, at + other] * (other > c)
                if c == 0:
                    for x in range(rest):
                        spare[2 * x] = p1 * one[x] + p2 * two[x]
                        spare[2 * x + 1] = e1 * one[x] + e2 * two[x]
                else:
                    for x in range(rest):
                        spare[2 * x] += p1 * one[x] + p2 * two[x]
                        spare[2 * x + 1] += e1 * one[x] + e2 * two[x]
            v, spare = spare, v
            length, at = 2 * rest, at + arity
        out[pair, n] = v[0]

        # v(S) counts with weight w(|S| - 1) for the players in S, and -w(|S|) for the others.
        against = 0.0
        for block in range(0, length, 1024):  # summed in blocks, so that rounding errors stay small
            part = 0.0
            for x in range(np.uint64(block), np.uint64(min(block + 1024, length))):
                part += v[x] * weights[sizes[x] + 1]
                v[x] *= weights[sizes[x]] + weights[sizes[x] + 1]
            against += part
        for i in range(n):
            length //= 2
            outside, inside = v[:length], v[length : 2 * length]
            total = 0.0
            for x in range(length):
                total += inside[x]
                outside[x] += inside[x]
            out[pair, i] = total - against
    return out
