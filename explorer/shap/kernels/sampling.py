"""Drawing the samples of `explorer.shap.sampling`, and adding up their effects. Each row is one sample."""

import numpy as np

from explorer.runtime.jit import kernel

NOISE_RANGE = 2.0**16


@kernel
def draw(
    noise: np.ndarray,
    fine: np.ndarray,
    t: np.ndarray,
    e: np.ndarray,
    rows: np.ndarray,
    chosen: np.ndarray,
    group_starts: np.ndarray,
    members: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Entities x from p + t(e − p), and the moves from each that bear on a score. Sample s has p = rows[chosen[s]].

    `noise` has a random uint16 per variable, and `fine` a random fraction per sample that makes each chance exact.
    Group g's variables are members[group_starts[g]:group_starts[g + 1]].
    """
    x, moves = np.empty((len(t), len(e)), dtype=np.uint8), np.empty((len(t), len(e)), dtype=np.uint8)
    for s in range(len(t)):
        p, along, fraction = rows[chosen[s]], t[s], fine[s]
        for v in range(len(e)):
            x[s, v] = noise[s, v] + fraction < (p[v] + along * (e[v] - p[v])) * NOISE_RANGE
            moves[s, v] = e[v] != p[v]
        for g in range(len(group_starts) - 1):
            group = members[group_starts[g] : group_starts[g + 1]]
            category, left = group[0], (noise[s, group[0]] + fraction) / NOISE_RANGE
            for v in group:
                x[s, v] = 0
                chance = p[v] + along * (e[v] - p[v])
                if left >= 0 and chance > 0:
                    category, left = v, left - chance
            x[s, category], moves[s, category] = 1, 0
    return x, moves


@kernel
def tally(
    x: np.ndarray,
    labels: np.ndarray,
    changed: np.ndarray,
    weights: np.ndarray,
    e: np.ndarray,
    rows: np.ndarray,
    chosen: np.ndarray,
    player_of: np.ndarray,
    grouped: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The players' moments, and each sample's own sum of squared effects.

    The moments are three sums over the samples: of the weighted effect, of its square, and of its product with all
    the players' total. `changed` marks the moves that change the sample's label. For a class's score it has what each
    move adds, and the labels are 0.
    """
    n = player_of.max() + 1
    moments, effects, sizes = np.zeros((3, n)), np.empty(n), np.zeros(len(x))
    sums, squares, products = moments[0], moments[1], moments[2]
    for s in range(len(x)):
        any_change = np.uint8(0)
        for v in range(len(e)):
            any_change |= np.uint8(changed[s, v] != 0)
        if not any_change:
            continue
        p, gain = rows[chosen[s]], -1.0 if labels[s] else 1.0
        effects[:], total = 0, 0.0
        for v in range(len(e)):  # a move sets its variable to 1, unless it flips a single feature that is 1
            direction = 1.0 if grouped[v] else 1.0 - 2.0 * x[s, v]
            effect = (e[v] - p[v]) * direction * gain * changed[s, v]
            effects[player_of[v]] += effect
            total += effect
        weight, size = weights[s], 0.0
        for i in range(n):
            sums[i] += weight * effects[i]
            squares[i] += (weight * effects[i]) ** 2
            products[i] += weight * effects[i] * weight * total
            size += effects[i] ** 2
        sizes[s] = size
    return moments, sizes
