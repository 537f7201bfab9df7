"""What flipping each feature does to a class's score, for a block of samples."""

import numpy as np

from explorer.runtime.jit import kernel


@kernel
def weigh_flips(words: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """words[i, j] has neuron j's outputs with feature i flipped, and the last i with none. `out` is by i and sample."""
    one = np.uint64(1)
    for i in range(len(out)):
        for j in range(len(weights)):
            for word in range(words.shape[2]):
                now = words[i, j, word]
                changed = now ^ words[-1, j, word]
                while changed:
                    lowest = changed & (~changed + one)
                    place = np.float64(lowest).view(np.int64) >> 52  # its exponent
                    out[i, 64 * word + place - 1023] += weights[j] if now & lowest else -weights[j]
                    changed ^= lowest
