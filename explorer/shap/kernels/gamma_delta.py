"""The algorithm of Arenas, Barceló, Bertossi and Monet, gate by gate. `explorer.shap.gamma_delta` defines γ and δ.

It is written once, for any kind of number. As plain Python it works in Fractions. Compiled, it works in floats, or in
lanes that hold eight entities at once.

A node that doesn't mention x has γ = δ, and the same table for every such x. So those tables are worked out once and
called `common`, and each feature then visits only the gates above its literals.

Most gates of a circuit come in threes, as decisions (y ∧ high) ∨ (¬y ∧ low). A plan may list such a three as one gate,
whose two convolutions and sum are then done in one loop.
"""

from typing import Any

import numpy as np

from explorer.logic.gates import AND, OR
from explorer.logic.leaves import FALSE, TRUE
from explorer.runtime.jit import helper, kernel
from explorer.runtime.lanes import lanes
from explorer.shap.kernels.plan import Plan

Numbers = Any
"""An array of Fractions or floats, or rows of lanes."""


@helper
def fill_common(plan: Plan, e: Numbers, p: Numbers, common: Numbers) -> None:
    """Every node's table for a feature that it doesn't mention."""
    gates, _, grouped, size, home, _ = plan
    common[home[FALSE]] = 0
    common[home[TRUE]] = 1
    for y in range(len(grouped)):  # y is drawn when k = 0, and keeps the entity's value when k = 1
        no, yes = home[2 + 2 * y], home[3 + 2 * y]
        common[yes], common[yes + 1] = p[y], e[y]
        if grouped[y]:  # a group's one true literal carries all of its weight
            common[no], common[no + 1] = 1, 0
        else:
            common[no], common[no + 1] = 1 - p[y], 1 - e[y]
    first = len(size) - len(gates)
    for g in range(len(gates)):
        kind, left, right, y = gates[g, 0], gates[g, 1], gates[g, 2], gates[g, 3]
        out, a, b = common[home[first + g] :], common[home[left] :], common[home[right] :]
        if kind == OR:
            add(out, a, b, size[left])
        elif kind == AND:
            convolve(out, a, size[left], b, size[right])
        else:
            decide(out, common[home[3 + 2 * y] :], a, common[home[2 + 2 * y] :], b, size[left])


@helper
def fill_gamma_delta(
    plan: Plan, x: int, common: Numbers, gamma: Numbers, delta: Numbers, mentions_x: np.ndarray
) -> None:
    """γ and δ of every node that mentions x. `mentions_x` comes all false, and gets to say which those are."""
    gates, _, grouped, size, home, place = plan
    no, yes = 2 + 2 * x, 3 + 2 * x
    mentions_x[no] = mentions_x[yes] = True
    gamma[place[yes]], delta[place[yes]] = 1, 0
    gamma[place[no]], delta[place[no]] = (1 if grouped[x] else 0), 1

    first = len(size) - len(gates)
    for g in range(len(gates)):
        kind, left, right, y = gates[g, 0], gates[g, 1], gates[g, 2], gates[g, 3]
        if not (mentions_x[left] or mentions_x[right] or y == x):
            continue
        mentions_x[first + g] = True
        out = place[first + g]
        if kind == OR:  # the circuit is smooth, so both inputs mention x
            add(gamma[out:], gamma[place[left] :], gamma[place[right] :], size[left] - 1)
            add(delta[out:], delta[place[left] :], delta[place[right] :], size[left] - 1)
        elif kind == AND:  # the circuit is decomposable, so only one does
            with_x, other = (left, right) if mentions_x[left] else (right, left)
            convolve(gamma[out:], gamma[place[with_x] :], size[with_x] - 1, common[home[other] :], size[other])
            convolve(delta[out:], delta[place[with_x] :], size[with_x] - 1, common[home[other] :], size[other])
        elif y == x:  # a decision on x itself
            high, low = common[home[left] :], common[home[right] :]
            for k in range(size[left] + 1):
                gamma[out + k] = gamma[place[yes]] * high[k] + gamma[place[no]] * low[k]
                delta[out + k] = delta[place[yes]] * high[k] + delta[place[no]] * low[k]
        else:
            y_is_1, y_is_0 = common[home[3 + 2 * y] :], common[home[2 + 2 * y] :]
            decide(gamma[out:], y_is_1, gamma[place[left] :], y_is_0, gamma[place[right] :], size[left] - 1)
            decide(delta[out:], y_is_1, delta[place[left] :], y_is_0, delta[place[right] :], size[left] - 1)


@helper
def add(out: Numbers, a: Numbers, b: Numbers, size: int) -> None:
    """An ∨'s inputs exclude each other, so out[k] = a[k] + b[k]."""
    for k in range(size + 1):
        out[k] = a[k] + b[k]


@helper
def convolve(out: Numbers, a: Numbers, size_a: int, b: Numbers, size_b: int) -> None:
    """An ∧'s inputs share out S between them, so out[k] = Σ a[i] × b[k − i]."""
    if size_a < size_b:
        a, size_a, b, size_b = b, size_b, a, size_a
    if size_b == 1:  # the usual case: a literal, or the (y ∨ ¬y) of smoothing
        drawn, kept = b[0], b[1]
        out[0] = drawn * a[0]
        for k in range(1, size_a + 1):
            out[k] = drawn * a[k] + kept * a[k - 1]
        out[size_a + 1] = kept * a[size_a]
        return
    for k in range(size_a + size_b + 1):
        lowest, highest = max(0, k - size_b), min(k, size_a)
        total = a[lowest] * b[k - lowest]
        for i in range(lowest + 1, highest + 1):
            total += a[i] * b[k - i]
        out[k] = total


@helper
def decide(out: Numbers, yes: Numbers, high: Numbers, no: Numbers, low: Numbers, size: int) -> None:
    """(yes ∧ high) ∨ (no ∧ low), where `yes` and `no` are the tables of a variable's two literals."""
    yes_drawn, yes_kept, no_drawn, no_kept = yes[0], yes[1], no[0], no[1]
    out[0] = yes_drawn * high[0] + no_drawn * low[0]
    kept = yes_kept * high[0] + no_kept * low[0]  # the coalitions with the variable in them count for the next size
    for k in range(1, size + 1):
        high_k, low_k = high[k], low[k]
        out[k] = kept + yes_drawn * high_k + no_drawn * low_k
        kept = yes_kept * high_k + no_kept * low_k
    out[size + 1] = kept


@helper
def weighted_difference(
    plan: Plan, x: int, weights: np.ndarray, common: Numbers, gamma: Numbers, delta: Numbers, mentions_x: np.ndarray
) -> Any:
    """Σ weight[k] × (γ[k] − δ[k]) at the root."""
    fill_gamma_delta(plan, x, common, gamma, delta, mentions_x)
    total, root = common[plan.home[FALSE]], plan.place[plan.root]
    if mentions_x[plan.root]:
        for k in range(min(plan.size[plan.root], len(weights))):
            total += weights[k] * (gamma[root + k] - delta[root + k])
    return total


@kernel
def sums_in_lanes(
    plan: Plan,
    weights: np.ndarray,
    e: np.ndarray,
    p: np.ndarray,
    room: tuple[np.ndarray, np.ndarray, np.ndarray],
    start: int,
    stop: int,
    sums: np.ndarray,
    bases: np.ndarray,
) -> None:
    """Fill rows `start` to `stop` of `sums` and `bases`. Like e and p, they have a row per feature for each eight."""
    common, gamma, delta = lanes(room[0]), lanes(room[1]), lanes(room[2])
    for row in range(start, stop):
        x = row % len(plan.grouped)
        if x == 0 or row == start:
            fill_common(plan, lanes(e)[row - x :], lanes(p)[row - x :], common)
        mentions_x = np.zeros(len(plan.size), dtype=np.bool_)
        lanes(sums)[row] = weighted_difference(plan, x, weights, common, gamma, delta, mentions_x)
        lanes(bases)[row] = common[plan.home[plan.root]]
