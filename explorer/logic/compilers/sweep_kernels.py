"""The inner loops of the sweep. `countdown.py` explains the states.

A level's states are rows of words. Rows 0 and 1 stand for the two labels, so a row's number is also an edge to it.

What happens to one state is too varied for the processor to guess. So children are made in batches, and whatever
happens to any of a batch is done to all of it, under a mask. Those loops have no branches, and run in vector registers.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from explorer.logic.compilers.countdown import WORD, Countdown
from explorer.logic.compilers.kernels import ONE, intern_into, slots_for
from explorer.runtime.jit import helper, in_place_kernel
from explorer.runtime.lanes import LANES, lane_rows, lanes, mask_of, union_of_lanes

LABELS = 2
"""A label's row has the label in its first word, and zeros after it. No state looks like that."""
_BATCH = 256
_NONE, _ALL, _UNDECIDED = np.uint64(0), np.uint64(2**WORD - 1), np.uint64(LABELS)


class Batch(NamedTuple):
    """Some children, with a column for each."""

    counters: np.ndarray
    """A row for each word of a state."""
    running: np.ndarray
    """Likewise: the bits of the neurons that are open and not settled."""
    chosen: np.ndarray
    """All ones for the children that the present step applies to."""
    labels: np.ndarray


class Room(NamedTuple):
    """The memory for sweeping levels of up to some number of states."""

    rows: np.ndarray
    """Two blocks, which take turns to hold the states and their children."""
    numbers: np.ndarray
    slots: np.ndarray
    batch: Batch
    changes: np.ndarray
    """For each word: what a level's feature subtracts at 0 and at 1, and the counters that open there."""

    @classmethod
    def of(cls, plan: Countdown, states: int) -> "Room":
        rows, width = LABELS + 2 * states, len(plan.tops)
        block = lane_rows((2 * width + 2) * _BATCH // LANES, np.uint64).reshape(-1, _BATCH)
        return cls(
            rows=np.empty((2, rows, width), np.uint64),
            numbers=np.empty(rows, np.uint32),
            slots=slots_for(rows),
            batch=Batch(block[:width], block[width:-2], block[-2], block[-1]),
            changes=np.empty((width, 3), np.uint64),
        )


@in_place_kernel
def descend(
    plan: Countdown,
    level: int,
    owners: np.ndarray,
    states: np.ndarray,
    room: Room,
    edges: np.ndarray,
    bounds: np.ndarray,
) -> tuple[int, int]:
    """Sweep on from `level`, while the levels fit in `room` and `edges`. Notes in `bounds` where each stops in `edges`.

    Returns the level that it has come to, and how many rows that has. They are in room.rows[level % 2].
    """
    first = level
    while level < len(plan.features):
        start, n_edges = bounds[level - first], 2 * (len(states) - LABELS)
        if LABELS + n_edges > len(room.numbers) or start + n_edges > len(edges):
            break
        children = room.rows[(level + 1) % 2, : LABELS + n_edges]
        branch(plan, level, owners, states, children, room)
        states = children[: intern_into(children, room.numbers, room.slots)]
        own, numbers = edges[start:], room.numbers[LABELS:]
        for edge in range(n_edges):
            own[edge] = numbers[edge]
        level += 1
        bounds[level - first] = start + n_edges
    return level, len(states)


@in_place_kernel
def branch(
    plan: Countdown, level: int, owners: np.ndarray, states: np.ndarray, children: np.ndarray, room: Room
) -> None:
    """Fill `children` with the labels' rows, and then each state's two: with the level's feature at 1, and at 0.

    `owners` has the event that each top bit now stands for, and is kept up to date.
    """
    width, batch, changes = len(plan.tops), room.batch, room.changes
    for w in range(width):
        changes[w, 0] = changes[w, 1] = changes[w, 2] = children[0, w] = children[1, w] = 0
    children[1, 0] = 1
    for value in range(2):
        event = 2 * plan.features[level] + value
        for effect in range(plan.effects[event], plan.effects[event + 1]):
            changes[plan.targets[effect], value] = plan.amounts[effect]
    for k in range(plan.openings[level], plan.openings[level + 1]):
        for counter in range(2 * plan.openers[k], 2 * plan.openers[k] + 2):
            changes[plan.word[counter], 2] |= plan.start[counter]
            owners[plan.top[counter]] = counter
    # With two hidden layers, a neuron's listeners can all have settled before it opens.
    may_open_unheard = plan.openings[level] < plan.openings[level + 1] and plan.deeper < len(plan.word) // 2 - 1

    for first in range(LABELS, len(states), _BATCH // 2):
        parents = states[first : first + _BATCH // 2]
        size = 2 * len(parents)
        n_rows = -(-size // LANES)
        _decide_feature(plan, changes, parents, batch, n_rows)
        if _settle(plan, owners, batch, n_rows) or may_open_unheard:
            _forget_unheard(plan, owners, batch, n_rows)
        if plan.totals_at[level] < plan.totals_at[level + 1]:
            _round_vote(plan, plan.totals[plan.totals_at[level] : plan.totals_at[level + 1]], batch, size)
        _write(batch, children[2 * first - LABELS :], size)


@helper
def _decide_feature(plan: Countdown, changes: np.ndarray, parents: np.ndarray, batch: Batch, n_rows: int) -> None:
    """The children fill `n_rows` rows of lanes. Nothing is running in the lanes that are left over."""
    for w in range(len(changes)):
        at_zero, at_one, opened = changes[w, 0], changes[w, 1], changes[w, 2]
        heads, feet, counters, running = plan.heads[w], plan.feet[w], batch.counters[w], batch.running[w]
        lanes(running)[n_rows - 1] = _NONE
        for state in range(np.uint64(len(parents))):
            word, high = parents[state, w] | opened, state + state
            unsettled = ((word & heads) - (word & feet)) | (word & heads)
            counters[high], counters[high + ONE] = word - (at_one & unsettled), word - (at_zero & unsettled)
            running[high] = running[high + ONE] = unsettled
    labels = lanes(batch.labels)
    for r in range(n_rows):
        labels[r] = _UNDECIDED


@helper
def _settle(plan: Countdown, owners: np.ndarray, batch: Batch, n_rows: int) -> bool:
    """Settle the neurons whose counters have run out, and pass their outputs on. True if one was a deeper one."""
    output, any_deeper = len(plan.word) // 2 - 1, False
    chosen, labels = lanes(batch.chosen), lanes(batch.labels)
    for w in range(len(plan.tops)):  # a neuron's listeners are in its own word or later ones
        counters, running, waiting = lanes(batch.counters[w]), lanes(batch.running[w]), _NONE
        while True:
            if not waiting:
                run_out = running[0] & _NONE
                for r in range(n_rows):
                    run_out |= running[r] & (counters[r] ^ _ALL)
                waiting = union_of_lanes(run_out) & plan.tops[w]
            if not waiting:
                break
            top = waiting & -waiting  # the lowest
            event = owners[WORD * w + np.int64(trailing_zeros(top))]
            waiting ^= top
            for r in range(n_rows):
                chosen[r] = mask_of(running[r] & (counters[r] ^ _ALL) & top)
            _stop(plan, event, batch, n_rows)
            if event // 2 == output:
                for r in range(n_rows):
                    labels[r] ^= chosen[r] & (_UNDECIDED ^ np.uint64(event % 2))
            else:
                _tell_listeners(plan, event, batch, n_rows)
                any_deeper |= event // 2 >= plan.deeper
    return any_deeper


@helper
def _tell_listeners(plan: Countdown, event: int, batch: Batch, n_rows: int) -> None:
    chosen = lanes(batch.chosen)
    for effect in range(plan.effects[event], plan.effects[event + 1]):
        amounts, target = plan.amounts[effect], plan.targets[effect]
        counters, running = lanes(batch.counters[target]), lanes(batch.running[target])
        for r in range(n_rows):
            counters[r] -= running[r] & chosen[r] & amounts


@helper
def _stop(plan: Countdown, event: int, batch: Batch, n_rows: int) -> None:
    """In the chosen children, stop both counters of the event's neuron. They are nearly always in one word."""
    first, chosen = event // 2 * 2, lanes(batch.chosen)
    for w in range(plan.word[first], plan.word[first + 1] + 1):
        bits, running = _NONE, lanes(batch.running[w])
        for counter in range(first, first + 2):
            bits |= plan.bits[counter] if plan.word[counter] == w else _NONE
        for r in range(n_rows):
            running[r] &= (chosen[r] & bits) ^ _ALL


@helper
def _forget_unheard(plan: Countdown, owners: np.ndarray, batch: Batch, n_rows: int) -> None:
    """Stop each neuron whose listeners have all settled, from the last hidden layer back."""
    chosen = lanes(batch.chosen)
    for slot in range(1, len(plan.slots)):
        event = owners[plan.slots[slot]]
        for effect in range(plan.effects[event], plan.effects[event + 1]):
            amounts, running = plan.amounts[effect], lanes(batch.running[plan.targets[effect]])
            at_first = _ALL if effect == plan.effects[event] else _NONE
            for r in range(n_rows):
                chosen[r] = (chosen[r] | at_first) & (mask_of(running[r] & amounts) ^ _ALL)
        _stop(plan, event, batch, n_rows)


@helper
def _round_vote(plan: Countdown, totals: np.ndarray, batch: Batch, size: int) -> None:
    """Raise the weight that the output needs for firing to the next of the totals that can still come."""
    fire, stay = len(plan.word) - 1, len(plan.word) - 2
    to_fire, to_stay = batch.counters[plan.word[fire]], batch.counters[plan.word[stay]]
    digits, shift = plan.bits[fire] & ~plan.tops[plan.word[fire]], plan.shift[fire]
    # A binary search for the last total below each need, by all children in step. The first total is 0.
    lows, count = batch.chosen, np.uint64(len(totals))
    for child in range(size):
        lows[child] = 0
    while count > ONE:
        half = count >> ONE
        for child in range(size):
            lows[child] += half * np.uint64(totals[lows[child] + half] <= (to_fire[child] & digits) >> shift)
        count -= half
    for child in range(size):
        if batch.labels[child] == _UNDECIDED:
            rise = totals[lows[child] + ONE] - ((to_fire[child] & digits) >> shift) - ONE
            to_fire[child] += rise << shift
            to_stay[child] -= rise << plan.shift[stay]


@helper
def _write(batch: Batch, children: np.ndarray, size: int) -> None:
    for w in range(children.shape[1]):
        counters, running, labels = batch.counters[w], batch.running[w], batch.labels
        of_label = _NONE if w else _ALL
        for child in range(size):
            state, label = counters[child] & running[child], labels[child]
            children[child, w] = state if label == _UNDECIDED else label & of_label
