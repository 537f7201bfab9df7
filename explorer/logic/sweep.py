"""Sweep a network's inputs in order, keeping the distinct states that they can leave it in."""

import math
from collections.abc import Sequence

import numpy as np

from explorer import budget
from explorer.logic import kernels, sweep_kernels
from explorer.logic.countdown import WORD, Countdown, lay_out
from explorer.logic.levels import Levels
from explorer.logic.pruning import Pruned

_EDGES_AT_A_TIME = 2**19
_SMALL_LEVEL = 2**18
"""In words. Up to here, sweeping a level costs little more than sampling it."""
_FEWEST_WALKERS = 256


def sweep(network: Pruned, features: Sequence[int], max_states: int) -> list[Levels] | None:
    """A level for each of the features, or None if there are more than `max_states` states."""
    plan = lay_out(network, features)
    owners, states = _start(plan, 1)
    watch = budget.Watch("Sweeping the inputs")
    runs: list[Levels] = []
    level = total = 0
    most = min(max_states, budget.current().memory // (16 * states.nbytes))  # in one level
    widest = min(most, _SMALL_LEVEL // len(plan.tops))
    while level < len(features):
        watch.tick(level / len(features))
        if total + len(states) > max_states or len(states) > most:
            return None
        if len(states) > widest:
            if states_at_least(plan, max_states) > max_states:
                return None
            widest = most
        room = max(2 * len(states), min(_EDGES_AT_A_TIME, 2 * (max_states - total)))
        edges = np.empty(room, dtype=np.uint32)
        bounds, states = sweep_kernels.descend(plan, level, owners, states, edges, widest)
        runs.append(Levels(edges, bounds))
        level += len(bounds) - 1
        total += int(bounds[-1]) // 2
    return runs


def states_at_least(plan: Countdown, enough: int) -> int:
    """A cautious estimate of the sweep's states, from random entities. It stops once it has passed `enough`.

    If a level has few states, the entities often meet in one. Chao's lower bound on the number of species
    turns those meetings into a count: seen + once² / (2 × twice). Three more meetings allow for bad luck.
    """
    affordable = budget.current().memory // (64 * len(plan.tops))
    owners, walkers = _start(plan, max(_FEWEST_WALKERS, min(math.isqrt(2 * enough), affordable)))
    rng, total = np.random.default_rng(0), 1
    for level in range(len(plan.features)):
        budget.tick("Estimating the SDD's size", level / len(plan.features))
        outcomes = np.empty(2 * len(walkers), dtype=np.uint32)
        children = sweep_kernels.branch(plan, level, owners, walkers, outcomes)
        taken = np.zeros(len(outcomes), dtype=bool)
        taken[np.arange(0, len(outcomes), 2) + rng.integers(2, size=len(walkers))] = True
        walkers = children.compress(taken[outcomes == sweep_kernels.UNDECIDED], axis=0)
        numbers, seen = kernels.intern(walkers.copy())
        _, once, twice = np.bincount(np.bincount(numbers), minlength=3)[:3].tolist()
        total += seen + once * (once - 1) // (2 * (twice + 3))
        if total > enough:
            break
    return total


def _start(plan: Countdown, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each counter's first owner, and `count` states before any input."""
    owners = np.zeros(WORD * len(plan.tops), dtype=np.uint32)
    neurons = np.arange(2 * int(plan.openers.min()), len(plan.top))
    owners[plan.top[neurons]] = neurons
    return owners, np.zeros((count, len(plan.tops)), dtype=np.uint64)
