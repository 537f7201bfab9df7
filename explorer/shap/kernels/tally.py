"""Count the coalitions with label 1, by their size and their members. Shap scores are weighted sums of the counts."""

import numpy as np

from explorer.model.packed_kernels import BLOCK, INNER
from explorer.runtime.jit import in_place_kernel
from explorer.runtime.lanes import count_ones, double_lanes, sum_of_lanes

_MEMBERS = np.arange(BLOCK) >> np.arange(INNER)[:, None] & 1
_CHOSEN = np.vstack([_MEMBERS, np.ones(BLOCK, dtype=int), _MEMBERS.sum(axis=0) == np.arange(INNER + 1)[:, None]])
MASKS = np.packbits(_CHOSEN, axis=1, bitorder="little").view(np.uint64)
"""The coalitions of a block that have each inner player; then all of them; then those of each size."""
_AT_ONCE, _FIELD = 5, 12
"""Adding up lanes is slow, so the counts for several players share a word, with so many bits each."""
_FIELD_MASK = 2**_FIELD - 1


@in_place_kernel
def tally(
    labels: np.ndarray, start: int, masks: np.ndarray, slots: np.ndarray, times: np.ndarray, counts: np.ndarray
) -> None:
    """Add to counts[slot, j, size, i] the coalitions of that size that have label 1 and both players.

    Each game has a slot, and counts so many times. The last i and the last j ask for no player.
    There may be just that one j.
    """
    n, having, of_size = counts.shape[3] - 1, double_lanes(masks), double_lanes(masks)[INNER + 1 :]
    for game in range(len(labels)):
        repeats = times[game]
        for block in range(start, start + labels.shape[1]):
            ones = double_lanes(labels[game])[block - start]
            outer_size = 0
            for i in range(n - INNER):
                outer_size += block >> i & 1
            for place in range(counts.shape[1]):
                j = n if place == counts.shape[1] - 1 else place
                if INNER <= j < n and not block >> (j - INNER) & 1:
                    continue
                for inner_size in range(INNER + 1):
                    chosen = ones & having[min(j, INNER)] & of_size[inner_size]
                    total = repeats * np.int64(sum_of_lanes(count_ones(chosen)))
                    if total:
                        own = counts[slots[game], place, outer_size + inner_size]
                        for first in range(0, INNER, _AT_ONCE):
                            fields = count_ones(chosen & having[first])
                            for i in range(1, _AT_ONCE):
                                fields += count_ones(chosen & having[first + i]) * (1 << (_FIELD * i))
                            found = np.int64(sum_of_lanes(fields))
                            for i in range(_AT_ONCE):
                                own[first + i] += repeats * ((found >> (_FIELD * i)) & _FIELD_MASK)
                        for i in range(n - INNER):
                            own[INNER + i] += total * (block >> i & 1)
                        own[n] += total
