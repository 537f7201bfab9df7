"""The inner loops of the sweep. `countdown.py` explains the states.

Indices are unsigned throughout, which spares numba a test for negative ones at every step.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from explorer.logic.countdown import WORD, Countdown
from explorer.logic.kernels import intern
from explorer.runtime.jit import kernel

UNDECIDED = 2
"""An outcome that is neither label."""
ONE = np.uint64(1)


@kernel
def _running(word: int, tops: int, bottoms: int) -> int:
    """The bits of a word's counters that have not been settled."""
    return ((word & tops) - (word & bottoms)) | (word & tops)


@kernel
def branch(plan: Countdown, level: int, owners: np.ndarray, states: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """Give the level's feature the values 1 and 0 in each state.

    Sets each of the `outcomes` to the label, or to UNDECIDED; returns the states of the undecided ones.
    `owners` has the event that each top bit now stands for, and is kept up to date.
    """
    word, bits, tops, bottoms = plan.word, plan.bits, plan.tops, plan.bottoms
    effects, targets, amounts, slots = plan.effects, plan.targets, plan.amounts, plan.slots
    width, output = np.uint64(len(tops)), np.uint64(len(word) // 2 - 1)

    opened = np.zeros(len(tops), dtype=np.uint64)
    for k in range(plan.openings[level], plan.openings[level + 1]):
        for event in range(2 * plan.openers[k], 2 * plan.openers[k] + 2):
            opened[word[event]] |= plan.start[event]
            owners[plan.top[event]] = event
    # In a deep network, a neuron may open after all its listeners have settled.
    may_open_unheard = plan.deeper < output and opened.any()

    children = np.empty((len(outcomes), len(tops)), dtype=np.uint64)
    pending = np.empty(len(slots) + 1, dtype=np.uint64)
    count, on_one = np.uint64(0), np.uint64(2 * plan.features[level] + 1)
    for edge in range(np.uint64(len(outcomes))):
        for w in range(width):
            children[count, w] = states[edge >> ONE, w] | opened[w]
        event, waiting = on_one - (edge & ONE), np.uint64(0)
        outcome, some_unheard = np.uint64(UNDECIDED), may_open_unheard
        while True:
            for effect in range(effects[event], effects[event + ONE]):
                k = np.uint64(effect)
                target = targets[k]
                before = children[count, target]
                after = before - (amounts[k] & _running(before, tops[target], bottoms[target]))
                children[count, target] = after
                run_out = before & ~after & tops[target]
                while run_out:
                    settled = owners[np.uint64(WORD) * target + trailing_zeros(run_out)]
                    run_out &= run_out - ONE
                    children[count, word[settled]] &= ~bits[settled]
                    children[count, word[settled ^ ONE]] &= ~bits[settled ^ ONE]
                    pending[waiting] = settled
                    waiting += ONE
            if not waiting:
                break
            waiting -= ONE
            event = pending[waiting]
            if event >> ONE == output:
                outcome = event & ONE
                break
            some_unheard |= event >> ONE >= np.uint64(plan.deeper)
        outcomes[edge] = outcome
        if outcome != UNDECIDED:
            continue
        if some_unheard:  # forget each neuron whose listeners have all settled
            for slot in range(ONE, np.uint64(len(slots))):
                event = np.uint64(owners[slots[slot]])
                if not children[count, word[event]] & bits[event]:
                    continue
                for effect in range(effects[event], effects[event + ONE]):
                    target = targets[effect]
                    if amounts[effect] & _running(children[count, target], tops[target], bottoms[target]):
                        break
                else:
                    children[count, word[event]] &= ~bits[event]
                    children[count, word[event ^ ONE]] &= ~bits[event ^ ONE]
        count += ONE
    return children[:count]


@kernel
def descend(
    plan: Countdown, level: int, owners: np.ndarray, states: np.ndarray, edges: np.ndarray, widest: int
) -> tuple[np.ndarray, np.ndarray]:
    """Sweep on from `level`, while the levels fit in `edges` and have at most `widest` states.

    Returns where each level starts and stops in `edges`, and the states of the next level.
    """
    bounds = [0]
    while level < len(plan.features) and len(states) <= widest and bounds[-1] + 2 * len(states) <= len(edges):
        outcomes = edges[bounds[-1] : bounds[-1] + 2 * len(states)]
        children = branch(plan, level, owners, states, outcomes)
        numbers, count = intern(children)
        child = np.uint64(0)
        for edge in range(len(outcomes)):
            if outcomes[edge] == UNDECIDED:
                outcomes[edge] += numbers[child]
                child += ONE
        bounds.append(bounds[-1] + len(outcomes))
        states, level = children[:count], level + 1
    return np.array(bounds), states
