"""The inner loops of the compilers and of gate evaluation."""

import numpy as np

from explorer.logic.gates import AND, OR
from explorer.runtime.jit import kernel, prefetch

WORDS = 16
"""Gates are evaluated for 64 × WORDS entities at a time."""
DEAD = -1
"""What a neuron still needs once it can't fire. One that has fired needs 0."""


@kernel
def evaluate_gates(table: np.ndarray, root: int, leaves: np.ndarray, start: int, stop: int) -> np.ndarray:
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
            if kind == AND:
                for w in range(WORDS):
                    values[node, w] = values[left, w] & values[right, w]
            elif kind == OR:
                for w in range(WORDS):
                    values[node, w] = values[left, w] | values[right, w]
            else:
                for w in range(WORDS):
                    values[node, w] = ~values[left, w]
        for w in range(min(WORDS, stop - base)):
            out[base - start + w] = values[root, w]
    return out


@kernel
def intern(rows: np.ndarray) -> tuple[np.ndarray, int]:
    """Number the distinct uint64 rows as they first appear, and move them to the front.

    Returns each row's number, and how many there are.
    """
    bits = 4
    while 1 << bits < 2 * len(rows):
        bits += 1
    slots = np.zeros(1 << bits, dtype=np.uint32)  # a row's number + 1, or 0 for a free slot
    numbers = np.empty(len(rows), dtype=np.uint32)
    width, count = rows.shape[1], 0
    for r in range(len(rows)):  # until its turn, a row's entry holds its first slot
        mixed = np.uint64(0)
        for w in range(width):
            mixed = (mixed ^ rows[r, w]) * np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(32)
        numbers[r] = (mixed * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - bits)
    for r in range(len(rows)):
        if r + 32 < len(rows):  # the slots and rows are far larger than the cache
            prefetch(slots, numbers[r + 32])
            prefetch(rows, (np.int64(slots[numbers[r + 16]]) - 1) * width)
        slot = np.uint64(numbers[r])
        while slots[slot]:
            other, differences = np.uint32(slots[slot] - 1), np.uint64(0)
            for w in range(width):
                differences |= rows[other, w] ^ rows[r, w]
            if not differences:
                break
            slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
        if not slots[slot]:
            for w in range(width):
                rows[count, w] = rows[r, w]
            count += 1
            slots[slot] = count
        numbers[r] = slots[slot] - 1
    return numbers, count


@kernel
def expand(
    needs: np.ndarray,
    column: np.ndarray,
    left: np.ndarray,
    widths: np.ndarray,
    weights: np.ndarray,
    thresholds: np.ndarray,
    children: np.ndarray,
    outcomes: np.ndarray,
) -> int:
    """Give the next input the values 1 and 0 in each state.

    A state holds the weight that each first-layer neuron still `needs`; `column` has this input's weights and
    `left` the weight of the inputs after it. `weights` and `thresholds` are the later layers', end to end.
    Sets each of the `outcomes` to 0 or 1 where the label is decided, else to 2 and appends to `children`.
    """
    signs = np.empty(widths.sum(), dtype=np.int64)  # each neuron's output, or 0 while it is open
    count = 0
    for s in range(len(needs)):
        for branch in range(2):
            changed = len(needs) == 1
            for j in range(needs.shape[1]):
                need = before = needs[s, j]
                if need > 0:
                    need = max(need - max(-column[j] if branch else column[j], 0), 0)
                    need = DEAD if need > left[j] else need
                changed |= (need <= 0) & (before > 0)
                children[count, j] = need
            output = 0
            if changed:
                for j in range(widths[0]):
                    signs[j] = (children[count, j] == 0) - (children[count, j] == DEAD)
                source, unit, at = 0, widths[0], 0
                for layer in range(1, len(widths)):
                    for _ in range(widths[layer]):
                        total = slack = 0
                        for j in range(widths[layer - 1]):
                            total += weights[at + j] * signs[source + j]
                            slack += abs(weights[at + j]) * (signs[source + j] == 0)
                        threshold = thresholds[unit - widths[0]]
                        signs[unit] = (total - slack >= threshold) - (total + slack < threshold)
                        unit, at = unit + 1, at + widths[layer - 1]
                    source += widths[layer - 1]
                output = signs[-1]
            outcomes[2 * s + branch] = 2 if output == 0 else output > 0
            count += output == 0
    return count


@kernel
def tabulate(
    low: np.ndarray,
    high: np.ndarray,
    widths: np.ndarray,
    weights: np.ndarray,
    thresholds: np.ndarray,
    start: int,
    stop: int,
) -> np.ndarray:
    """The labels for values `start` to `stop` of the leading inputs, a row each over the trailing ones.

    `low` has each first-layer neuron's sum over the trailing inputs, less its threshold, for all their values.
    `high` has its weights for the leading inputs. The later layers are as in `expand`.
    """
    size = low.shape[1]
    signs = np.empty((widths.sum(), size), dtype=low.dtype)
    total = np.empty(size, dtype=low.dtype)
    scalar = np.empty(1, dtype=low.dtype)  # numba widens scalars; read from here, they stay as narrow as `low`
    labels = np.empty((stop - start, size), dtype=np.uint8)
    for prefix in range(start, stop):
        for j in range(widths[0]):
            scalar[0] = 0
            for i in range(high.shape[1]):
                scalar[0] -= high[j, i] * (2 * (prefix >> (high.shape[1] - 1 - i) & 1) - 1)
            need = scalar[0]
            for x in range(size):
                signs[j, x] = 1 if low[j, x] >= need else -1
        source, unit, at = 0, widths[0], 0
        for layer in range(1, len(widths)):
            for _ in range(widths[layer]):
                for x in range(size):
                    total[x] = 0
                for j in range(widths[layer - 1]):
                    weight, row = weights[at + j], np.uint32(source + j)
                    for x in range(size):
                        total[x] += weight * signs[row, x]
                threshold, row = thresholds[unit - widths[0]], np.uint32(unit)
                for x in range(size):
                    signs[row, x] = 1 if total[x] >= threshold else -1
                unit, at = unit + 1, at + widths[layer - 1]
            source += widths[layer - 1]
        row, out = np.uint32(unit - 1), np.uint32(prefix - start)
        for x in range(size):
            labels[out, x] = signs[row, x] > 0
    return labels
