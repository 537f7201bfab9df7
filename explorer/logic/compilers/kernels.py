"""The inner loops of the compilers."""

import numpy as np

from explorer.logic.leaves import FALSE, TRUE
from explorer.runtime.jit import helper, in_place_kernel, kernel, prefetch

ONE = np.uint64(1)
"""numba makes a float of an unsigned number plus a plain 1."""
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_CACHED_ROWS = 2**14
_FREE = np.uint32(2**32 - 1)


def intern(rows: np.ndarray) -> tuple[np.ndarray, int]:
    """Number the distinct uint64 rows as they first appear, and move them to the front.

    Returns each row's number, and how many there are.
    """
    numbers = np.empty(len(rows), dtype=np.uint32)
    return numbers, intern_into(rows, numbers, slots_for(len(rows)))


def slots_for(n_rows: int) -> np.ndarray:
    """Room for the hash table of up to that many rows."""
    return np.empty(_table_size(n_rows), dtype=np.uint32)


@helper
def _table_size(n_rows: int) -> int:
    """Collisions are dear, and a small table is cheap."""
    return 2 * n_rows + 14 * min(n_rows, _CACHED_ROWS)


@in_place_kernel
def intern_into(rows: np.ndarray, numbers: np.ndarray, slots: np.ndarray) -> int:
    """`intern`, in memory that the caller can use again: a fresh page costs more than the work on it."""
    if rows.shape[1] == 1:  # told the width, the compiler drops the loops over a row
        return _intern(rows, ONE, numbers, slots)
    if rows.shape[1] == 2:
        return _intern(rows, ONE + ONE, numbers, slots)
    return _intern(rows, np.uint64(rows.shape[1]), numbers, slots)


@helper
def _intern(rows: np.ndarray, width: np.uint64, numbers: np.ndarray, slots: np.ndarray) -> int:
    size, total, count = np.uint64(_table_size(len(rows))), np.uint64(len(rows)), np.uint64(0)
    for slot in range(size):
        slots[slot] = _FREE  # or else a row's number
    for r in range(total):  # until its turn, a row's entry holds its first slot
        mixed = np.uint64(0)
        for w in range(width):
            mixed = (mixed ^ rows[r, w]) * _GOLDEN
            mixed ^= mixed >> np.uint64(32)
        numbers[r] = ((mixed * _GOLDEN) >> np.uint64(32)) * size >> np.uint64(32)
    fetch_until = np.uint64(len(rows) - 32 if len(rows) > _CACHED_ROWS else 0)
    for r in range(total):
        if r < fetch_until:  # the slots and rows are larger than the cache
            prefetch(slots, numbers[r + np.uint64(32)])
            prefetch(rows, min(slots[numbers[r + np.uint64(16)]], count) * width)
        # The processor can't guess whether a row is new, so both cases take the same steps:
        # the row is put down as the next new one, and a free slot stands for that.
        for w in range(width):
            rows[count, w] = rows[r, w]
        at = np.uint64(numbers[r])
        while True:
            number, differences = min(slots[at], count), np.uint64(0)
            for w in range(width):
                differences |= rows[number, w] ^ rows[r, w]
            if not differences:
                break
            at = at + ONE if at + ONE < size else np.uint64(0)
        slots[at] = numbers[r] = number
        count += np.uint64(number == count)
    return int(np.int64(count))


@kernel
def merge(
    edges: np.ndarray,
    bounds: np.ndarray,
    features: np.ndarray,
    below: np.ndarray,
    elements: np.ndarray,
    counts: np.ndarray,
    first: int,
    slots: np.ndarray,
) -> np.ndarray:
    """Turn some levels' states into nodes, from the last level up. This overwrites `edges`.

    `below` has FALSE, TRUE and the node of each state of the level below; the result has the same for the top level.
    New decision nodes are numbered on from `first`, added to `elements`, and counted by feature in `counts`.
    """
    made, widest = np.uint64(0), 2
    for earlier in counts:
        made += np.uint64(earlier)
    for level in range(len(features)):
        widest = max(widest, 2 + (bounds[level + 1] - bounds[level]) // 2)
    all_pairs = np.empty((widest, 1), np.uint64)  # each state's two children, in one word
    nodes = np.empty(widest, np.uint32)  # by distinct pair
    node_of = np.empty(widest, np.uint32)  # by state, after the two labels
    node_of[FALSE], node_of[TRUE] = FALSE, TRUE

    for level in range(len(features) - 1, -1, -1):
        own = edges[bounds[level] : bounds[level + 1]]
        pairs = all_pairs[: len(own) // 2]
        for state in range(np.uint64(len(pairs))):
            pairs[state, 0] = np.uint64(below[own[state + state]]) << np.uint64(32) | below[own[state + state + ONE]]
        numbers = own[: len(pairs)]  # the edges have been read
        count = _intern(pairs, ONE, numbers, slots)

        negative, before = 2 + 2 * features[level], made
        for k in range(count):
            high, low = np.uint32(pairs[k, 0] >> np.uint64(32)), np.uint32(pairs[k, 0])
            if (high | low) == TRUE and high != low:  # (⊤, ⊥) is x and (⊥, ⊤) is ¬x
                nodes[k] = negative + high
            else:  # the processor can't guess whether the test is idle, so its elements are put down either way
                row = made + made
                elements[row, 0], elements[row, 1] = negative + 1, high
                elements[row + ONE, 0], elements[row + ONE, 1] = negative, low
                nodes[k] = np.uint64(high) if high == low else np.uint64(first) + made
                made += np.uint64(high != low)
        counts[features[level]] = made - before

        below = node_of[: 2 + len(pairs)]
        for state in range(len(pairs)):
            below[2 + state] = nodes[numbers[state]]
    return below
