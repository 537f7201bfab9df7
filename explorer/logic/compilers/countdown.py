"""How the sweep holds a network half way through its inputs.

A neuron has two *counters*: the weight that must still agree for it to fire, and the weight that must still disagree
for it not to. Each input that becomes known counts one of them down. When a counter runs out, the neuron's output is
known, and counts down its listeners in turn. The neuron is then *settled*, and forgotten.

A neuron is *open* from its first feature to its last, and only open neurons have room in a state. So a convolution's
state has one patch and one running vote, however large the picture is.

Counters are packed into 64-bit words, so that one subtraction serves many. Each is its value less one, under a top bit
of 1 that running out borrows. A neuron's pair stands on a further 1, its foot; the pair's highest bit is its head.
A settled neuron is all zeros, so head less foot marks the bits that are still running.

    1 [to fire] 1 [not to fire] 1

An *event* is a signal taking a value, and has the number 2 × signal + value. So has the counter that leads to it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer import budget
from explorer.logic.compilers.pruning import Pruned

WORD = 64
_MAX_TOTALS = 2**13
_BYTES_PER_WIRE, _SECONDS_PER_WIRE = 200, 6e-7


class Countdown(NamedTuple):
    features: np.ndarray
    """The feature that each level decides."""
    openings: np.ndarray
    """The neurons that open at level l are the signals openers[openings[l] : openings[l + 1]]."""
    openers: np.ndarray
    word: np.ndarray
    """By event: the word that its counter is in."""
    top: np.ndarray
    """By event: the place of its counter's top bit in the whole state."""
    bits: np.ndarray
    """By event: its counter's bits within the word."""
    start: np.ndarray
    """By event: those bits when the neuron opens."""
    tops: np.ndarray
    """By word: all its counters' top bits."""
    heads: np.ndarray
    feet: np.ndarray
    slots: np.ndarray
    """The `top` of one counter of each pair, from the output back to the first layer."""
    effects: np.ndarray
    """Event e subtracts amounts[k] from word targets[k], for k from effects[e] up to effects[e + 1]."""
    targets: np.ndarray
    amounts: np.ndarray
    deeper: int
    """The first signal past the first layer."""
    shift: np.ndarray
    """By event: the place of its counter's lowest bit within the word."""
    totals: np.ndarray
    """See `_totals_to_come`. Level l has those from totals_at[l] up to totals_at[l + 1], and most have none."""
    totals_at: np.ndarray


def lay_out(network: Pruned, features: Sequence[int]) -> Countdown:
    """For a sweep over these features, which are all that the network uses."""
    n, wires = network.n_features, len(network.wiring.sources)
    budget.reserve(_BYTES_PER_WIRE * wires, f"laying out {wires:,} connections")
    budget.expect(_SECONDS_PER_WIRE * wires, f"laying out {wires:,} connections")
    level_of = np.zeros(n, dtype=np.int64)
    level_of[list(features)] = np.arange(len(features))
    opens, closes = network.over_inputs(np.minimum, level_of), network.over_inputs(np.maximum, level_of)

    # Each layer has a pair of counters, or *slot*, for each of its neurons that are open together.
    slot_of: list[int] = []
    for layer in network.layers:
        first = max(slot_of, default=-1) + 1
        slot_of += [first + slot for slot in _share_slots(opens[layer].tolist(), closes[layer].tolist())]
    totals, totals_at = _totals_to_come(network, np.concatenate([level_of, closes]), len(features))
    room = network.needs.copy()  # the largest value that each counter must hold
    # Past the first layer, several inputs can come at once. A counter that has run out must have room for the rest.
    later = room[network.layers[0].stop :]
    later[:] = later.max(axis=1, keepdims=True)
    if len(totals):  # rounding moves weight from one of the output's counters to the other
        room[-1] = network.needs[-1].sum() - 1
    largest = np.zeros((max(slot_of) + 1, 2), dtype=np.int64)
    np.maximum.at(largest, slot_of, room)
    lowest, top, has_foot, is_head = np.array(_pack(largest.tolist()), dtype=np.uint64).T
    word, shift = lowest // WORD, lowest % WORD
    top_bit, foot_bit = 1 << top % WORD, has_foot << shift - 1
    tops, heads, feet = np.zeros((3, int(word[-1]) + 1), dtype=np.uint64)
    np.bitwise_or.at(tops, word, top_bit)
    np.bitwise_or.at(heads, word, top_bit * is_head)
    np.bitwise_or.at(feet, word, foot_bit)

    slot = np.array([0] * n + slot_of)  # by signal; those of the features are never read
    counter = (2 * slot[:, None] + (0, 1)).ravel()  # by event
    needs = np.concatenate([np.ones((n, 2), dtype=np.int64), network.needs]).astype(np.uint64).ravel()

    # A wire's source counts down one of the listener's counters when it is 1, and the other when it is 0.
    neurons, sources, weights = network.wiring
    on_one = 2 * (n + neurons) + (weights > 0)
    events, counted = np.concatenate([2 * sources, 2 * sources + 1]), np.concatenate([on_one ^ 1, on_one])
    sizes = np.minimum(np.tile(np.abs(weights), 2), room.ravel()[counted - 2 * n])
    amounts = sizes.astype(np.uint64) << shift[counter[counted]]
    keys = events * len(tops) + word.astype(np.int64)[counter[counted]]
    by_key = np.argsort(keys)
    keys = keys[by_key]
    firsts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))

    by_opening = np.argsort(opens, kind="stable")
    return Countdown(
        features=np.array(features, dtype=np.uint32),
        openings=np.searchsorted(opens[by_opening], np.arange(len(features) + 1)).astype(np.uint32),
        openers=(n + by_opening).astype(np.uint32),
        word=word[counter].astype(np.uint32),
        top=top[counter].astype(np.uint32),
        bits=(top_bit | top_bit - (1 << shift) | foot_bit)[counter],
        start=(top_bit | foot_bit)[counter] | (needs - 1) << shift[counter],
        tops=tops,
        heads=heads,
        feet=feet,
        slots=top[::-2].astype(np.uint32),
        effects=np.searchsorted(keys[firsts], np.arange(len(counter) + 1) * len(tops)).astype(np.uint32),
        targets=(keys[firsts] % len(tops)).astype(np.uint32),
        amounts=np.add.reduceat(amounts[by_key], firsts),
        deeper=n + network.layers[0].stop,
        shift=shift[counter],
        totals=totals,
        totals_at=totals_at,
    )


def _totals_to_come(network: Pruned, closes: np.ndarray, n_levels: int) -> tuple[np.ndarray, np.ndarray]:
    """For each level at which one of the output's inputs closes, the weights that the later ones can add up to.

    With real weights, no two votes so far are equal. But two that fall between the same totals end alike, so the sweep
    rounds each up to a total. That begins where the totals are few enough to list. `closes` is by signal.
    """
    own = slice(network.starts[-2], None)
    sizes, levels = np.abs(network.wiring.weights[own]), closes[network.wiring.sources[own]]
    tables: list[np.ndarray] = []
    counts = np.zeros(n_levels + 1, dtype=np.uint32)
    if sizes.min() < sizes.max() and sizes.sum() > _MAX_TOTALS:  # small integers meet by themselves
        totals, last_level = np.zeros(1, dtype=np.int64), levels.max()
        for wire in np.argsort(-levels):
            if levels[wire] < last_level:
                last_level = levels[wire]
                tables.insert(0, totals)
                counts[last_level + 1] = len(totals)
            both = np.concatenate([totals, totals + sizes[wire]])
            both.sort(kind="stable")  # which merges the two runs; np.union1d takes ten times as long
            totals = both.compress(np.concatenate([[True], both[1:] != both[:-1]]))
            if len(totals) > _MAX_TOTALS:
                break
    return np.concatenate([np.zeros(0, np.int64), *tables]).astype(np.uint64), np.cumsum(counts, dtype=np.uint32)


def _pack(largest: list[list[int]]) -> list[tuple[int, int, bool, bool]]:
    """For each counter, from its largest value: its lowest bit, its top bit, and whether it has a foot and a head."""
    counters, free = [], 0
    for pair in largest:
        sizes = [(need - 1).bit_length() + 1 for need in pair]
        together = sum(sizes) < WORD  # with real weights, each of the two needs a word of its own
        for group in [sizes] if together else [sizes[:1], sizes[1:]]:
            if free % WORD + 1 + sum(group) > WORD:
                free += -free % WORD
            free += 1
            for k, size in enumerate(group):
                counters.append((free, free + size - 1, k == 0, k == len(group) - 1))
                free += size
    return counters


def _share_slots(opens: list[int], closes: list[int]) -> list[int]:
    """A slot for each neuron, with as few as can be: one that has closed leaves its slot to a later one."""
    slots, count = [0] * len(opens), 0
    by_closing, closed = sorted(range(len(opens)), key=closes.__getitem__), 0
    for neuron in sorted(range(len(opens)), key=opens.__getitem__):
        if closes[by_closing[closed]] < opens[neuron]:
            slots[neuron] = slots[by_closing[closed]]
            closed += 1
        else:
            slots[neuron] = count
            count += 1
    return slots
