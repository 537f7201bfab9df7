"""Each player's effect on single neurons with whole weights, from the distribution of their sums.

A neuron hears its players one by one, and each adds one of a few values. Going forwards, f_i(s) is the chance that
the first i add up to s. Going backwards, g_i(s) is the chance that the neuron fires from there. If player i adds v,
the neuron then fires with the chance Σ_s f_i(s) g_{i+1}(s + v).

Only a band of sums matters at each step. By Hoeffding's and Bernstein's inequalities, one outside it is either
reached with a chance below e^-TAIL, or leaves the outcome in no more doubt than that. That is less than rounding.
"""

import numpy as np

from explorer.runtime.jit import helper, kernel
from explorer.shap.neuron_sum import Summed

TAIL = 40.0


@kernel
def integrate(
    neurons: Summed,
    firsts: np.ndarray,
    outcomes: np.ndarray,
    e: np.ndarray,
    p: np.ndarray,
    points: np.ndarray,
    weights: np.ndarray,
    start: int,
    stop: int,
) -> np.ndarray:
    """The weighted effects at the points, and last the weighted chance of firing, for a slice of (pair, neuron).

    Player i's outcomes are the columns outcomes[firsts[i]:firsts[i + 1]] of e and p. The variables come first there.
    """
    count, n_players = len(neurons.needs), len(firsts) - 1
    out = np.zeros(((stop - 1) // count - start // count + 1, n_players + 1))
    value_of = np.zeros(e.shape[1], dtype=np.int64)
    # By step: its player, its largest value, and where its outcomes start. By outcome: its value, p, e - p and q.
    player, span, at = np.empty((3, n_players + 1), dtype=np.int64)
    value = np.empty(len(outcomes), dtype=np.int64)
    drawn, change, q = np.empty((3, len(outcomes)))
    low, high, row = np.empty((3, n_players + 2), dtype=np.int64)
    moments, effects = np.zeros((4, n_players + 1)), np.empty(n_players)
    f, g, spare = np.empty(0), np.empty(0), np.empty(0)
    for job in range(start, stop):
        pair, neuron = job // count, job % count
        for wire in range(neurons.wires[neuron], neurons.wires[neuron + 1]):
            value_of[neurons.variables[wire]] = neurons.values[wire]
        need, n, used, reach = neurons.needs[neuron], 0, 0, 0
        for seat in range(neurons.seats[neuron], neurons.seats[neuron + 1]):
            i, begin, least, most = neurons.players[seat], used, 2**62, -(2**62)
            for k in range(firsts[i], firsts[i + 1]):
                column = outcomes[k]
                if e[pair, column] != 0 or p[pair, column] != 0:
                    value[used], drawn[used] = value_of[column], p[pair, column]
                    change[used] = e[pair, column] - p[pair, column]
                    least, most, used = min(least, value[used]), max(most, value[used]), used + 1
            need -= least
            if least == most:  # it always adds the same
                used = begin
                continue
            for k in range(begin, used):
                value[k] -= least
            player[n], span[n], at[n] = i, most - least, begin
            n, reach = n + 1, reach + most - least
        at[n] = used
        for wire in range(neurons.wires[neuron], neurons.wires[neuron + 1]):
            value_of[neurons.variables[wire]] = 0

        if len(g) <= reach:
            g, spare = np.empty(reach + 1), np.empty(reach + 1)
        for point in range(len(points)):
            for k in range(used):
                q[k] = drawn[k] + points[point] * change[k]
            steps = _bands(n, need, span, at, value, q, moments, low, high)
            size = _rows(steps, span, low, high, row)
            if len(f) < size:
                f = np.empty(size + size // 4)
            _forwards(steps, span, at, value, q, low, high, row, f)
            chance = _backwards(steps, span, at, value, q, change, low, high, row, f, g, spare, effects)
            own, weight = pair - start // count, weights[point] * neurons.weights[neuron]
            for step in range(steps):
                out[own, player[step]] += weight * effects[step]
            out[own, n_players] += weight * chance
    return out


@helper
def _bands(
    n: int,
    need: int,
    span: np.ndarray,
    at: np.ndarray,
    value: np.ndarray,
    q: np.ndarray,
    moments: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
) -> int:
    """The sums that matter before each step, up to the first step that has none. Its number is returned."""
    mean, variance, squares, reach, widest = 0.0, 0.0, 0.0, 0.0, 0.0
    for i in range(n + 1):
        moments[0, i], moments[1, i], moments[2, i], moments[3, i] = mean, variance, squares, reach
        if i < n:
            first, second = 0.0, 0.0
            for k in range(at[i], at[i + 1]):
                first, second = first + q[k] * value[k], second + q[k] * value[k] ** 2
            mean, variance = mean + first, variance + max(second - first**2, 0.0)
            squares, reach, widest = squares + span[i] ** 2, reach + span[i], max(widest, span[i])
    for i in range(n + 1):
        so_far = _radius(moments[1, i], moments[2, i], widest)
        rest = _radius(variance - moments[1, i], squares - moments[2, i], widest)
        middle, turn = moments[0, i], need - (mean - moments[0, i])
        low[i] = max(0.0, middle - so_far, turn - rest, need - (reach - moments[3, i]))
        high[i] = np.floor(min(moments[3, i], middle + so_far, turn + rest, need - 1.0))
        if low[i] > high[i]:
            return i
    return n


@helper
def _radius(variance: float, squares: float, widest: float) -> float:
    """How far a sum strays from its mean, also where one player's value is fixed."""
    third = TAIL * widest / 3
    return min(third + np.sqrt(third**2 + 2 * TAIL * variance), np.sqrt(TAIL * squares / 2)) + widest + 1


@helper
def _rows(steps: int, span: np.ndarray, low: np.ndarray, high: np.ndarray, row: np.ndarray) -> int:
    """f_i(s) will be f[row[i] + s], with room for all that the next step reads. Returns the size of f."""
    size = 0
    for i in range(steps):
        after = min(i + 1, steps - 1)
        row[i] = size - min(low[i], low[after] - span[i])
        size = row[i] + max(high[i], high[after]) + 1
    return size


@helper
def _forwards(
    steps: int,
    span: np.ndarray,
    at: np.ndarray,
    value: np.ndarray,
    q: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    row: np.ndarray,
    f: np.ndarray,
) -> None:
    if steps:
        f[row[0]] = 1.0
    for i in range(steps - 1):
        for s in range(low[i + 1] - span[i], low[i]):
            f[row[i] + s] = 0.0
        for s in range(high[i] + 1, high[i + 1] + 1):
            f[row[i] + s] = 0.0
        # Unsigned indices let the loops use vectors.
        k, width = at[i], np.uint64(high[i + 1] - low[i + 1] + 1)
        here, to = row[i] + low[i + 1], np.uint64(row[i + 1] + low[i + 1])
        a, b, q_a, q_b = np.uint64(here - value[k]), np.uint64(here - value[k + 1]), q[k], q[k + 1]
        for s in range(width):
            f[to + s] = q_a * f[a + s] + q_b * f[b + s]
        for k in range(at[i] + 2, at[i + 1]):
            b, q_b = np.uint64(here - value[k]), q[k]
            for s in range(width):
                f[to + s] += q_b * f[b + s]


@helper
def _backwards(
    steps: int,
    span: np.ndarray,
    at: np.ndarray,
    value: np.ndarray,
    q: np.ndarray,
    change: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    row: np.ndarray,
    f: np.ndarray,
    after: np.ndarray,
    g: np.ndarray,
    effects: np.ndarray,
) -> float:
    """Fill in each step's effect, and return the chance that the neuron fires. g is 0 below its band and 1 above."""
    if not steps:
        return 1.0 if high[0] < 0 else 0.0
    for i in range(steps - 1, -1, -1):
        last = high[i] + span[i]
        for s in range(low[i], min(low[i + 1], last + 1)):
            after[s] = 0.0
        for s in range(max(high[i + 1] + 1, low[i]), last + 1):
            after[s] = 1.0
        width, own, to = np.uint64(high[i] - low[i] + 1), np.uint64(row[i] + low[i]), np.uint64(low[i])
        a, effect = np.uint64(low[i] + value[at[i]]), 0.0
        for k in range(at[i] + 1, at[i + 1]):  # each further outcome, against the first
            b, q_b, total = np.uint64(low[i] + value[k]), q[k], 0.0
            if k == at[i] + 1:
                for s in range(width):
                    gain = after[b + s] - after[a + s]
                    g[to + s] = after[a + s] + q_b * gain
                    total += f[own + s] * gain
            else:
                for s in range(width):
                    gain = after[b + s] - after[a + s]
                    g[to + s] += q_b * gain
                    total += f[own + s] * gain
            effect += change[k] * total
        effects[i] = effect
        after, g = g, after
    return after[0]
