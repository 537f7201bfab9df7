"""Sweep a network's inputs in order, keeping the distinct states that they can leave it in."""

import math
from collections.abc import Sequence

import numpy as np

from explorer import budget
from explorer.logic import kernels
from explorer.logic.countdown import WORD, Countdown, lay_out
from explorer.logic.levels import Levels
from explorer.logic.pruning import Pruned
from explorer.logic.sweep_kernels import LABELS, Room, branch, descend

_WORDS_AT_A_TIME = 2**19
_FIRST_ROOM = 2**14
"""In words. Below 4 MB numpy asks for no huge pages, which take long to clear."""
_LARGE_LEVEL = 2**20
"""In words. Up to here, sweeping a level costs little more than sampling them all."""
_FEWEST_WALKERS = 256


def sweep(network: Pruned, features: Sequence[int], max_states: int) -> list[Levels] | None:
    """A level for each of the features, or None if there are more than `max_states` states."""
    plan = lay_out(network, features)
    owners, states = _start(plan, 1)
    watch = budget.Watch("Sweeping the inputs")
    runs: list[Levels] = []
    level = total = 0
    most = min(max_states, budget.current().memory // (16 * plan.tops.nbytes))  # in one level
    capacity = min(most, 1 + _FIRST_ROOM // len(plan.tops))
    room, sampled = Room.of(plan, capacity), False
    while level < len(features):
        watch.tick(level / len(features))
        count = len(states) - LABELS
        if total + count > max_states or count > most:
            return None
        is_large = count * len(plan.tops) > _LARGE_LEVEL or total > max(max_states // 5, _LARGE_LEVEL)
        if is_large and not sampled:
            if states_at_least(plan, max_states) > max_states:
                return None
            sampled = True
        if count > capacity:
            capacity = min(most, 8 * count)  # pages that are never touched cost nothing
            room = Room.of(plan, capacity)
        edges = np.empty(
            max(2 * count, min(_WORDS_AT_A_TIME // len(plan.tops), 2 * (max_states - total))), dtype=np.uint32
        )
        bounds = np.zeros(len(features) + 1, dtype=np.int64)
        done, states = descend(plan, level, owners, states, room, edges, bounds)
        runs.append(Levels(edges, bounds[: done + 1]))
        level += done
        total += int(bounds[done]) // 2
    return runs


def states_at_least(plan: Countdown, enough: int) -> int:
    """A cautious estimate of the sweep's states, from random entities. It stops once it has passed `enough`.

    If a level has few states, the entities often meet in one. Chao's lower bound on the number of species
    turns those meetings into a count: seen + once² / (2 × twice). Three more meetings allow for bad luck.
    """
    affordable = budget.current().memory // (16 * plan.tops.nbytes)
    owners, walkers = _start(plan, max(_FEWEST_WALKERS, min(math.isqrt(2 * enough), affordable)))
    room = Room.of(plan, len(walkers))
    rng, total = np.random.default_rng(0), 1
    for level in range(len(plan.features)):
        budget.tick("Estimating the SDD's size", level / len(plan.features))
        children = branch(plan, level, owners, walkers, room)
        highs = np.arange(LABELS, len(children), 2)
        walkers = children.take(np.concatenate([range(LABELS), highs + rng.integers(2, size=len(highs))]), axis=0)
        numbers, _ = kernels.intern(walkers.copy())
        visits = np.bincount(numbers)[LABELS:]
        once, twice = int((visits == 1).sum()), int((visits == 2).sum())
        total += len(visits) + once * (once - 1) // (2 * (twice + 3))
        numbers[:LABELS] = LABELS
        walkers = walkers.compress(numbers >= LABELS, axis=0)  # an entity stops once it has its label
        if total > enough:
            break
    return total


def _start(plan: Countdown, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each counter's first owner, and `count` states before any input."""
    owners = np.zeros(WORD * len(plan.tops), dtype=np.uint32)
    neurons = np.arange(2 * int(plan.openers.min()), len(plan.top))
    owners[plan.top[neurons]] = neurons
    return owners, np.zeros((LABELS + count, len(plan.tops)), dtype=np.uint64)
