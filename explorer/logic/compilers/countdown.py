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
from explorer.logic.compilers.kernels import ONE
from explorer.logic.compilers.pruning import Pruned
from explorer.model.layers import Wiring
from explorer.runtime.jit import helper, kernel

WORD = 64
_MAX_TOTALS = 2**13
_BYTES_PER_WIRE, _SECONDS_PER_WIRE = 200, 6e-7
# What `_pack` says of a counter.
_LOWEST, _TOP, _HAS_FOOT, _IS_HEAD = 0, 1, 2, 3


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
    level_of, in_order = np.zeros(n, dtype=np.int64), np.array(features, dtype=np.uint32)
    level_of[in_order] = np.arange(len(features))
    opens, closes = network.over_inputs(np.minimum, level_of), network.over_inputs(np.maximum, level_of)
    totals, totals_at = _totals_to_come(network, np.concatenate([level_of, closes]), len(features))

    room = network.needs.copy()  # the largest value that each counter must hold
    # Past the first layer, several inputs can come at once. A counter that has run out must have room for the rest.
    later = room[network.layers[0].stop :]
    later[:] = later.max(axis=1, keepdims=True)
    if len(totals):  # rounding moves weight from one of the output's counters to the other
        room[-1] = network.needs[-1].sum() - 1

    # Each layer has a pair of counters, or *slot*, for each of its neurons that are open together.
    slot_of, n_slots = np.empty(len(network), dtype=np.int64), 0
    for layer in network.layers:
        own = slice(layer.start, layer.stop)
        n_slots = _share_slots(opens[own], closes[own], len(features), n_slots, slot_of[own])
    places = _pack(room, slot_of, n_slots)
    word, shift, top, bits, start, tops, heads, feet = _counters(n, network.needs, slot_of, places)
    effects, targets, amounts = _effects(n, network.wiring, room, word, shift)
    openings, by_opening = _grouped(opens, len(features))
    return Countdown(
        features=in_order,
        openings=openings,
        openers=by_opening + np.uint32(n),
        word=word,
        top=top,
        bits=bits,
        start=start,
        tops=tops,
        heads=heads,
        feet=feet,
        slots=places[::-1, 1, _TOP].astype(np.uint32),
        effects=effects,
        targets=targets,
        amounts=amounts,
        deeper=n + network.layers[0].stop,
        shift=shift,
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
            totals = _with_and_without(totals, sizes[wire])
            if len(totals) > _MAX_TOTALS:
                break
    return np.concatenate([np.zeros(0, np.int64), *tables]).astype(np.uint64), np.cumsum(counts, dtype=np.uint32)


@kernel
def _with_and_without(totals: np.ndarray, size: int) -> np.ndarray:
    """The rising totals, merged with the same ones plus `size`."""
    merged = np.empty(2 * len(totals), dtype=np.int64)
    without = within = count = 0
    while without < len(totals):
        plain, raised = totals[without], totals[within] + size
        merged[count] = min(plain, raised)
        without, within, count = without + (plain <= raised), within + (raised <= plain), count + 1
    for k in range(within, len(totals)):
        merged[count] = totals[k] + size
        count += 1
    return merged[:count]


@kernel
def _grouped(keys: np.ndarray, n_keys: int) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort: (starts, items), where items[starts[k] : starts[k + 1]] are the places of the key k."""
    starts, items = np.zeros(n_keys + 1, dtype=np.uint32), np.empty(len(keys), dtype=np.uint32)
    for key in keys:
        starts[key] += 1
    for k in range(n_keys):
        starts[k + 1] += starts[k]
    for item in range(len(keys) - 1, -1, -1):
        starts[keys[item]] -= 1
        items[starts[keys[item]]] = item
    return starts, items


@kernel
def _share_slots(opens: np.ndarray, closes: np.ndarray, n_levels: int, n_slots: int, slot_of: np.ndarray) -> int:
    """Give each neuron a slot from `n_slots` on, and return their new number. One that has closed passes its own on."""
    by_closing, closed = _grouped(closes, n_levels)[1], 0
    for neuron in _grouped(opens, n_levels)[1]:
        if closes[by_closing[closed]] < opens[neuron]:
            slot_of[neuron] = slot_of[by_closing[closed]]
            closed += 1
        else:
            slot_of[neuron] = n_slots
            n_slots += 1
    return n_slots


@helper
def _counter_size(largest: int) -> int:
    """The bits of its largest value less one, and the top bit."""
    size = 1
    while (largest - 1) >> (size - 1) > 0:
        size += 1
    return size


@kernel
def _pack(room: np.ndarray, slot_of: np.ndarray, n_slots: int) -> np.ndarray:
    """By slot and counter: its lowest bit and its top bit in the state, and whether it has a foot and a head."""
    sizes = np.zeros((n_slots, 2), dtype=np.int64)
    for neuron in range(len(room)):
        for k in range(2):
            sizes[slot_of[neuron], k] = max(sizes[slot_of[neuron], k], _counter_size(room[neuron, k]))
    places, free = np.empty((n_slots, 2, 4), dtype=np.int64), 0
    for slot in range(n_slots):
        both = sizes[slot, 0] + sizes[slot, 1]
        apart = both >= WORD  # with real weights, each of the two needs a word of its own
        for k in range(2):
            has_foot = apart or k == 0
            if has_foot:
                if free % WORD + 1 + (sizes[slot, k] if apart else both) > WORD:
                    free += -free % WORD
                free += 1
            place = places[slot, k]
            place[_LOWEST], place[_TOP] = free, free + sizes[slot, k] - 1
            place[_HAS_FOOT], place[_IS_HEAD] = has_foot, apart or k == 1
            free += sizes[slot, k]
    return places


@kernel
def _counters(n: int, needs: np.ndarray, slot_of: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, ...]:
    """The `Countdown`'s arrays by event and by word. The events of the n features have no counters."""
    n_events, n_words = 2 * (n + len(needs)), places[-1, 1, _TOP] // WORD + 1
    word, top = np.zeros(n_events, np.uint32), np.zeros(n_events, np.uint32)
    shift, bits, start = np.zeros(n_events, np.uint64), np.zeros(n_events, np.uint64), np.zeros(n_events, np.uint64)
    tops, heads, feet = np.zeros(n_words, np.uint64), np.zeros(n_words, np.uint64), np.zeros(n_words, np.uint64)
    for neuron in range(len(needs)):
        for k in range(2):
            event, place = 2 * (n + neuron) + k, places[slot_of[neuron], k]
            word[event], shift[event], top[event] = place[_LOWEST] // WORD, place[_LOWEST] % WORD, place[_TOP]
            lowest_bit, top_bit = ONE << shift[event], ONE << np.uint64(place[_TOP] % WORD)
            foot_bit = (lowest_bit >> ONE) * np.uint64(place[_HAS_FOOT])
            bits[event] = top_bit | (top_bit - lowest_bit) | foot_bit
            start[event] = top_bit | np.uint64(needs[neuron, k] - 1) << shift[event] | foot_bit
            tops[word[event]] |= top_bit
            heads[word[event]] |= top_bit * np.uint64(place[_IS_HEAD])
            feet[word[event]] |= foot_bit
    return word, shift, top, bits, start, tops, heads, feet


@kernel
def _effects(n: int, wiring: Wiring, room: np.ndarray, word: np.ndarray, shift: np.ndarray) -> tuple[np.ndarray, ...]:
    """The `Countdown`'s effects, targets and amounts. An event has one effect for each word that it changes."""
    neurons, sources, weights = wiring
    starts, by_source = _grouped(sources, len(word) // 2)
    effects, count = np.zeros(len(word) + 1, np.uint32), 0
    targets, amounts = np.empty(2 * len(sources), np.uint32), np.empty(2 * len(sources), np.uint64)
    after_latest = np.zeros(word[-1] + 1, np.uint32)  # by word: the number of effects, when it got its latest
    for event in range(len(word)):
        for wire in by_source[starts[event // 2] : starts[event // 2 + 1]]:
            # A source counts down the listener's counter for firing if it agrees with the weight, and else the other.
            agrees = int((weights[wire] > 0) == (event % 2 == 1))
            counter = 2 * (n + neurons[wire]) + agrees
            if after_latest[word[counter]] <= effects[event]:
                targets[count], amounts[count] = word[counter], 0
                count += 1
                after_latest[word[counter]] = count
            size = min(abs(weights[wire]), room[neurons[wire], agrees])
            amounts[after_latest[word[counter]] - 1] += np.uint64(size) << shift[counter]
        effects[event + 1] = count
    return effects, targets[:count], amounts[:count]
