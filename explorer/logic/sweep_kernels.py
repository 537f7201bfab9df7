"""The inner loops of the sweep. `countdown.py` explains the states.

A level's states are rows of words. Rows 0 and 1 stand for the two labels, so a row's number is also an edge to it.
Indices are unsigned throughout, which spares numba a test for negative ones at every step.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from explorer.logic.countdown import WORD, Countdown
from explorer.logic.kernels import ONE, intern_into, slots_for
from explorer.runtime.jit import kernel

LABELS = 2
"""A label's row has the label in its first word, and zeros after it. No state looks like that."""


class Room(NamedTuple):
    """The memory for sweeping levels of up to some number of states."""

    rows: np.ndarray
    """Two blocks, which take turns to hold the states and their children."""
    numbers: np.ndarray
    slots: np.ndarray

    @classmethod
    def of(cls, plan: Countdown, states: int) -> "Room":
        rows = LABELS + 2 * states
        return cls(np.empty((2, rows, len(plan.tops)), np.uint64), np.empty(rows, np.uint32), slots_for(rows))


@kernel
def _count_down(word: int, amounts: int, heads: int, feet: int) -> int:
    """Subtract from those of a word's counters that have not been settled."""
    running = ((word & heads) - (word & feet)) | (word & heads)
    return word - (amounts & running)


@kernel
def branch(plan: Countdown, level: int, owners: np.ndarray, states: np.ndarray, room: Room) -> np.ndarray:
    """The labels' rows, and then each state's two children: with the level's feature at 1, and at 0.

    `owners` has the event that each top bit now stands for, and is kept up to date.
    """
    word, bits, tops, heads, feet = plan.word, plan.bits, plan.tops, plan.heads, plan.feet
    effects, targets, amounts, slots = plan.effects, plan.targets, plan.amounts, plan.slots
    width, output = np.uint64(len(tops)), np.uint64(len(word) // 2 - 1)

    opened = np.zeros(len(tops), dtype=np.uint64)
    any_opened = plan.openings[level] < plan.openings[level + 1]
    for k in range(plan.openings[level], plan.openings[level + 1]):
        for counter in range(2 * plan.openers[k], 2 * plan.openers[k] + 2):
            opened[word[counter]] |= plan.start[counter]
            owners[plan.top[counter]] = counter
    own = np.zeros(2 * len(tops), dtype=np.uint64)  # what the feature subtracts from each word, at 0 and at 1
    at_0 = 2 * plan.features[level]
    for value in range(2):
        for k in range(effects[at_0 + value], effects[at_0 + value + 1]):
            own[2 * targets[k] + value] = amounts[k]

    # Most often the feature only counts down. Note the rows in which a counter runs out.
    children = room.rows[level % 2, : 2 * len(states) - LABELS]
    eventful, n_eventful = room.numbers, np.uint64(0)
    may_open_unheard = any_opened and plan.deeper < output  # a neuron's listeners can settle before it opens
    parents, offspring = states[LABELS:].reshape(-1), children[LABELS:].reshape(-1)
    count, borrowed = np.uint64(len(states) - LABELS), room.slots
    for edge in range(count + count):
        borrowed[edge] = may_open_unheard
    for w in range(width):
        new, top, head, foot = opened[w], tops[w], heads[w], feet[w]
        at_zero, at_one = own[w + w], own[w + w + ONE]
        for state in range(count):
            before, edge = parents[state * width + w] | new, state + state
            high, low = _count_down(before, at_one, head, foot), _count_down(before, at_zero, head, foot)
            offspring[edge * width + w], offspring[(edge + ONE) * width + w] = high, low
            borrowed[edge] |= ((before ^ high) & top) != 0
            borrowed[edge + ONE] |= ((before ^ low) & top) != 0
    for edge in range(count + count):
        eventful[n_eventful] = edge + np.uint64(LABELS)
        n_eventful += borrowed[edge]
    for label in range(LABELS):
        for w in range(width):
            children[label, w] = 0 if w else label

    # In those rows, settle each neuron whose counter has run out, and pass its output on.
    pending = np.empty(len(slots) + 1, dtype=np.uint32)
    for k in range(n_eventful):
        row, waiting, some_unheard = np.uint64(eventful[k]), np.uint64(0), may_open_unheard
        for w in range(width):
            children[row, w] = states[(row >> ONE) + ONE, w] | opened[w]
        event = np.uint64(at_0 + 1) - (row & ONE)
        while event >> ONE != output:
            for effect in range(effects[event], effects[event + ONE]):
                target = targets[effect]
                before = children[row, target]
                after = _count_down(before, amounts[effect], heads[target], feet[target])
                children[row, target] = after
                run_out = (before ^ after) & tops[target]
                while run_out:
                    settled = owners[np.uint64(WORD) * target + trailing_zeros(run_out)]
                    run_out &= run_out - ONE
                    children[row, word[settled]] &= ~bits[settled]
                    children[row, word[settled ^ ONE]] &= ~bits[settled ^ ONE]
                    pending[waiting] = settled
                    waiting += ONE
            if not waiting:
                break
            waiting -= ONE
            event = np.uint64(pending[waiting])
            some_unheard |= event >> ONE >= np.uint64(plan.deeper)

        if event >> ONE == output:
            for w in range(width):
                children[row, w] = children[event & ONE, w]
        elif some_unheard:  # forget each neuron whose listeners have all settled
            for slot in range(ONE, np.uint64(len(slots))):
                event = np.uint64(owners[slots[slot]])
                if not children[row, word[event]] & bits[event]:
                    continue
                for effect in range(effects[event], effects[event + ONE]):
                    target = targets[effect]
                    before = children[row, target]
                    if _count_down(before, amounts[effect], heads[target], feet[target]) != before:
                        break
                else:
                    children[row, word[event]] &= ~bits[event]
                    children[row, word[event ^ ONE]] &= ~bits[event ^ ONE]
    return children


@kernel
def descend(
    plan: Countdown,
    level: int,
    owners: np.ndarray,
    states: np.ndarray,
    room: Room,
    edges: np.ndarray,
    bounds: np.ndarray,
) -> tuple[int, np.ndarray]:
    """Sweep on from `level`, while the levels fit in `room` and `edges`.

    Notes in `bounds` where each level stops in `edges`. Returns how many levels it did, and the next one's states.
    """
    done = 0
    while level + done < len(plan.features):
        start, count = bounds[done], len(states) - LABELS
        if LABELS + 2 * count > len(room.numbers) or start + 2 * count > len(edges):
            break
        children = branch(plan, level + done, owners, states, room)
        states = children[: intern_into(children, room.numbers, room.slots)]
        for edge in range(np.uint64(2 * count)):
            edges[np.uint64(start) + edge] = room.numbers[np.uint64(LABELS) + edge]
        done += 1
        bounds[done] = start + 2 * count
    return done, states
