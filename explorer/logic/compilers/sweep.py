"""Sweep a network's inputs in order, keeping the distinct states that they can leave it in."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer import budget
from explorer.logic.compilers import kernels
from explorer.logic.compilers.countdown import WORD, Countdown, lay_out
from explorer.logic.compilers.levels import Levels
from explorer.logic.compilers.pruning import Pruned
from explorer.logic.compilers.sweep_kernels import LABELS, Room, branch, descend

_WORDS_AT_A_TIME = 2**19
_FIRST_ROOM = 2**14
"""In words. Below 4 MB numpy asks for no huge pages, which take long to clear."""
_LARGE_LEVEL = 2**20
"""In words. Up to here, sweeping a level costs little more than sampling them all."""
_UNWATCHED = 2**17
"""In words. So many take a few milliseconds, of which a look at the memory would be a fair share."""
_FEWEST_WALKERS = 256


class Forecast(NamedTuple):
    states: int
    """The sweep will very probably need at least this many. The SDD has at most a node per state."""
    hopeless: bool
    """Whether compiling is past the budget. If not, it may still turn out to be."""


def sweep(network: Pruned, features: Sequence[int], max_states: int) -> list[Levels] | None:
    """A level for each of the features, or None if there are more than `max_states` states."""
    plan = lay_out(network, features)
    owners, states = _start(plan, 1)
    watch: budget.Watch | None = None
    runs: list[Levels] = []
    level = total = 0
    most = min(max_states, _widest_level(plan))
    capacity = min(most, 1 + _FIRST_ROOM // len(plan.tops))
    room, sampled = Room.of(plan, capacity), False
    while level < len(features):
        count = len(states) - LABELS
        if (total + count) * len(plan.tops) > _UNWATCHED:
            watch = watch or budget.Watch("Sweeping the inputs")
            watch.tick(level / len(features))
        if total + count > max_states or count > most:
            return None
        is_large = count * len(plan.tops) > _LARGE_LEVEL or total > max(max_states // 5, _LARGE_LEVEL)
        if is_large and not sampled:
            if sample(plan, max_states).hopeless:
                return None
            sampled = True
        if count > capacity:
            capacity = min(most, 8 * count)  # pages that are never touched cost nothing
            room = Room.of(plan, capacity)
        edges = np.empty(
            max(2 * count, min(_WORDS_AT_A_TIME // len(plan.tops), 2 * (max_states - total))), dtype=np.uint32
        )
        bounds = np.zeros(len(features) + 1, dtype=np.int64)
        reached, n_rows = descend(plan, level, owners, states, room, edges, bounds)
        runs.append(Levels(edges, bounds[: reached - level + 1]))
        total += int(bounds[reached - level]) // 2
        level, states = reached, room.rows[reached % 2, :n_rows]
    return runs


def sample(plan: Countdown, max_states: int) -> Forecast:
    """A cautious estimate of the sweep's states, from random entities. It stops once they are too many.

    If a level has few states, the entities often meet in one. Chao's lower bound on the number of species
    turns those meetings into a count: seen + once² / (2 × twice). Three more meetings allow for bad luck.
    """
    widest = _widest_level(plan)
    # Among n entities, about n² / 2 pairs can meet, so that is the most that one level can be seen to have.
    owners, walkers = _start(plan, max(_FEWEST_WALKERS, math.isqrt(2 * min(max_states, 10 * widest))))
    room = Room.of(plan, len(walkers))
    rng, total = np.random.default_rng(0), 1
    for level in range(len(plan.features)):
        budget.tick("Estimating the SDD's size", level / len(plan.features))
        children = room.rows[0, : 2 * len(walkers) - LABELS]
        branch(plan, level, owners, walkers, children, room)
        highs = np.arange(LABELS, len(children), 2)
        walkers = children.take(np.concatenate([range(LABELS), highs + rng.integers(2, size=len(highs))]), axis=0)
        numbers, _ = kernels.intern(walkers.copy())
        visits = np.bincount(numbers)[LABELS:]
        once, twice = int((visits == 1).sum()), int((visits == 2).sum())
        states = len(visits) + once * (once - 1) // (2 * (twice + 3))
        total += states
        if total > max_states or states > widest:
            return Forecast(total, hopeless=True)
        numbers[:LABELS] = LABELS
        walkers = walkers.compress(numbers >= LABELS, axis=0)  # an entity stops once it has its label
    return Forecast(total, hopeless=False)


def _widest_level(plan: Countdown) -> int:
    """How many states of one level fit the memory, beside their children."""
    return budget.current().memory // (16 * plan.tops.nbytes)


def _start(plan: Countdown, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each counter's first owner, and `count` states before any input."""
    owners = np.zeros(WORD * len(plan.tops), dtype=np.uint32)
    neurons = np.arange(2 * int(plan.openers.min()), len(plan.top))
    owners[plan.top[neurons]] = neurons
    return owners, np.zeros((LABELS + count, len(plan.tops)), dtype=np.uint64)
