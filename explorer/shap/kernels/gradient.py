"""One pass up the SDD for f(q), and one pass down for all its derivatives. Each lane holds another point q.

`value` has each node's probability, and `slope` the root's derivative with respect to that.
"""

from typing import Any

import numpy as np

from explorer.logic.leaves import FALSE, TRUE
from explorer.runtime.jit import helper, kernel
from explorer.runtime.lanes import LANES, lanes

Rows = Any
PRIME, SUB = 0, 1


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
    value: np.ndarray,
    slope: np.ndarray,
) -> np.ndarray:
    """Sum weight × ∂f/∂q at q = p + t(e − p), for each of the points t.

    Sample s is pair s // len(points) at point s % len(points). The result has a row for each pair that the samples
    from `start` to `stop` touch. `slope` must be zeros, and is left so. Its length less the leaves is a `ring_size`.
    """
    n, n_points = e.shape[1], len(points)
    first, first_pair = 2 + 2 * n, start // n_points
    out = np.zeros(((stop - 1) // n_points - first_pair + 1, n))
    for sample in range(start, stop, LANES):
        used = min(LANES, stop - sample)
        for lane in range(used):
            pair, point = divmod(sample + lane, n_points)
            for x in range(n):
                _set_literals(value, lane, x, p[pair, x] + points[point] * (e[pair, x] - p[pair, x]), grouped[x])
        _up(blocks, starts, elements, first, lanes(value))
        _down(blocks, starts, elements, first, root, lanes(value), lanes(slope), len(slope) - first)
        for lane in range(used):
            pair, point = divmod(sample + lane, n_points)
            for x in range(n):
                derivative = slope[_positive(x), lane]
                if not grouped[x]:
                    derivative -= slope[_negative(x), lane]
                out[pair - first_pair, x] += weights[point] * derivative
        for leaf in range(first):
            lanes(slope)[leaf] = 0
    return out


@kernel
def probabilities(
    blocks: np.ndarray,
    starts: np.ndarray,
    elements: np.ndarray,
    root: int,
    grouped: np.ndarray,
    q: np.ndarray,
    value: np.ndarray,
) -> np.ndarray:
    """f at each row of q."""
    n, out = q.shape[1], np.empty(len(q))
    for row in range(0, len(q), LANES):
        used = min(LANES, len(q) - row)
        for lane in range(used):
            for x in range(n):
                _set_literals(value, lane, x, q[row + lane, x], grouped[x])
        _up(blocks, starts, elements, 2 + 2 * n, lanes(value))
        for lane in range(used):
            out[row + lane] = value[root, lane]
    return out


@helper
def _negative(x: int) -> int:
    return 2 + 2 * x


@helper
def _positive(x: int) -> int:
    return 3 + 2 * x


@helper
def _set_literals(value: np.ndarray, lane: int, x: int, q: float, grouped: bool) -> None:
    value[_positive(x), lane] = q
    value[_negative(x), lane] = 1.0 if grouped else 1.0 - q  # a group's one true literal carries all of its weight


@helper
def _up(blocks: np.ndarray, starts: np.ndarray, elements: np.ndarray, first: int, value: Rows) -> None:
    """A decision node's probability is Σ prime × sub."""
    value[FALSE] = 0
    value[TRUE] = 1
    for b in range(len(blocks)):
        begin, end, x = blocks[b, 0], blocks[b, 1], blocks[b, 2]
        if x >= 0:  # every node here is (x, high), (¬x, low), so the primes stay in registers
            yes, no, k = value[_positive(x)], value[_negative(x)], np.uint64(starts[begin])
            for node in range(first + begin, first + end):
                high, low = elements[k, SUB], elements[k + np.uint64(1), SUB]
                value[node] = yes * value[high] + no * value[low]
                k += np.uint64(2)
        else:
            for d in range(begin, end):
                total = value[FALSE]
                for element in range(starts[d], starts[d + 1]):
                    total += value[elements[element, PRIME]] * value[elements[element, SUB]]
                value[first + d] = total


@helper
def _down(
    blocks: np.ndarray,
    starts: np.ndarray,
    elements: np.ndarray,
    first: int,
    root: int,
    value: Rows,
    slope: Rows,
    ring: int,
) -> None:
    """The chain rule: each node hands its slope to its primes and subs, and frees its row."""
    slope[_row(root, first, ring)] = 1
    for b in range(len(blocks) - 1, -1, -1):
        begin, end, x = blocks[b, 0], blocks[b, 1], blocks[b, 2]
        if x >= 0:
            yes, no, k = value[_positive(x)], value[_negative(x)], np.uint64(starts[begin])
            slope_yes = slope_no = value[FALSE]
            for node in range(first + begin, first + end):
                high, low = elements[k, SUB], elements[k + np.uint64(1), SUB]
                own = slope[_row(node, first, ring)]
                slope[_row(node, first, ring)] = 0
                slope_yes += own * value[high]
                slope_no += own * value[low]
                slope[_row(high, first, ring)] += own * yes
                slope[_row(low, first, ring)] += own * no
                k += np.uint64(2)
            slope[_positive(x)] += slope_yes
            slope[_negative(x)] += slope_no
        else:
            for d in range(begin, end):
                own = slope[_row(first + d, first, ring)]
                slope[_row(first + d, first, ring)] = 0
                for element in range(starts[d], starts[d + 1]):
                    prime, sub = elements[element, PRIME], elements[element, SUB]
                    slope[_row(prime, first, ring)] += own * value[sub]
                    slope[_row(sub, first, ring)] += own * value[prime]


@helper
def _row(node: int, first: int, ring: int) -> int:
    """Where a node's slope is kept. Leaves have their own rows, and decision nodes take turns in a ring."""
    if node < first:
        return node
    return first + (node & (ring - 1))


@kernel
def ring_size(blocks: np.ndarray, starts: np.ndarray, elements: np.ndarray, root: int, first: int) -> int:
    """A power of two that spans each block and the decision nodes that it points to, so that no slope is overwritten.

    On a wide network that is a small part of the SDD, which stays in the processor's cache.
    """
    size = 1
    for b in range(len(blocks)):
        begin, end = blocks[b, 0], blocks[b, 1]
        lowest = min(first + begin, max(root, first))
        for node in elements[starts[begin] : starts[end]].ravel():
            if node >= first:
                lowest = min(lowest, node)
        while size < first + end - lowest:
            size *= 2
    return size
