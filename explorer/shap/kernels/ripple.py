"""Which moves change a dense network's label, found by following each change through the layers until it dies out.

A neuron's *slack* is the weight of its convenient inputs less the d that it needs, so it fires when its slack is at
least 0. Slacks lie side by side in rows of lanes, and a row's outputs come packed as the bits of one word.

In the first layer few inputs change. One that turns on adds its weights to the slacks, and one that turns off takes
them away. A later layer counts its convenient inputs afresh, a word of packed bits at a time.

The fast evaluator, `model/packed.py`, redoes every neuron that hears a flip: in a dense network, all of them.
Trying each flip takes it 3 times as long on 784-256-256-256-10, and 60 times as long on FINN's TFC.
"""

from typing import NamedTuple

import numpy as np

from explorer.runtime.jit import helper, kernel
from explorer.runtime.lanes import count_ones, lanes, negatives

TOP, BOTTOM, FIRST_MASK, N_WORDS, FIRST_SCALE, N_SCALES = range(6)
MAX_CRITICAL = 12
"""With more first-layer neurons on the edge than this, two flips seldom tip the same ones."""
NO_PATTERNS = NO_FLIP = -1


class Packed(NamedTuple):
    """A network with one output."""

    layers: np.ndarray
    """Each layer's rows from TOP up to BOTTOM, and after the first layer, where its masks and scales are."""
    at_zero: np.ndarray
    """The slacks when every feature is 0."""
    weights: np.ndarray
    """For each feature and row of the first layer, the feature's weight for each neuron in that row."""
    masks: np.ndarray
    """For each row, scale and word of inputs: which weights are positive, and which have that scale in their size."""
    scales: np.ndarray
    quotas: np.ndarray
    """Each neuron's d."""
    first_weights: np.ndarray
    """The first layer's matrix, a row per neuron."""
    largest: np.ndarray
    """Each of those rows' largest absolute weight."""


class State(NamedTuple):
    slack: np.ndarray
    off: np.ndarray
    """For each row, a bit for each neuron that doesn't fire."""
    words: np.ndarray
    """The same bits, in words as wide as a lane."""


class Changes(NamedTuple):
    """A list of features that turn on (sign 1) or off (-1)."""

    sources: np.ndarray
    signs: np.ndarray


@kernel
def try_moves(
    net: Packed, now: State, trial: State, x: np.ndarray, moves: np.ndarray, group_of: np.ndarray
) -> np.ndarray:
    """The label of each row of x. Of the `moves` that are set, only those that change it stay set.

    `group_of` has each variable's group, or -1. `now` starts as the state when every feature is 0.
    """
    n = net.first_weights.shape[1]
    changes = Changes(np.empty(n + 1, dtype=np.uint32), np.empty(n + 1, dtype=net.weights.dtype))
    labels, before = np.empty(len(x), dtype=np.uint8), np.zeros(n, dtype=np.uint8)
    category = np.empty(group_of.max() + 1, dtype=np.int64)  # each group's variable that is 1
    patterns, outcomes = np.empty(n, dtype=np.uint16), np.empty(2**MAX_CRITICAL, dtype=np.int32)
    slack = now.slack.reshape(-1)
    for s in range(len(x)):
        bits, wanted = x[s], moves[s]
        labels[s] = _go_to(net, now, trial, changes, before, bits)
        if not _any(wanted):
            continue
        critical = NO_PATTERNS if len(category) else _find_patterns(net, slack, bits, wanted, patterns)
        if critical == NO_PATTERNS:
            _try_each_move(net, now, trial, changes, bits, wanted, group_of, category)
        else:
            _try_each_pattern(net, now, trial, changes, bits, wanted, patterns, outcomes[: 1 << critical])
    return labels


@helper
def _any(flags: np.ndarray) -> bool:
    """Unlike `flags.any()`, this never stops early, so it runs in vector registers."""
    seen = np.uint8(0)
    for v in range(len(flags)):
        seen = np.uint8(seen | flags[v])
    return seen != 0


@helper
def _go_to(net: Packed, now: State, trial: State, changes: Changes, before: np.ndarray, bits: np.ndarray) -> bool:
    """Bring `now` from the entity `before` to this one, and return its label."""
    count = 0
    for v in range(len(before)):
        changes.sources[np.uint32(count)] = v
        count += bits[v] != before[v]
    for c in range(count):
        v = changes.sources[c]
        changes.signs[c], before[v] = 2 * np.int64(bits[v]) - 1, bits[v]
    reached, _ = _ripple(net, now, trial, changes, count)
    for layer in range(reached):
        for row in range(net.layers[layer, TOP], net.layers[layer, BOTTOM]):
            lanes(now.slack)[row] = lanes(trial.slack)[row]
            now.off[row] = trial.off[row]
    return not now.off[net.layers[-1, TOP]]


@helper
def _try_each_move(
    net: Packed,
    now: State,
    trial: State,
    changes: Changes,
    bits: np.ndarray,
    wanted: np.ndarray,
    group_of: np.ndarray,
    category: np.ndarray,
) -> None:
    n = net.first_weights.shape[1]  # a later variable is a group's "none of these", which the network doesn't see
    for v in range(len(bits)):
        if group_of[v] >= 0 and bits[v]:
            category[group_of[v]] = v
    for v in range(len(bits)):
        if wanted[v]:
            count = 0
            if v < n:
                changes.sources[0], changes.signs[0], count = v, 1 - 2 * np.int64(bits[v]), 1
            if group_of[v] >= 0 and category[group_of[v]] < n:
                changes.sources[count], changes.signs[count] = category[group_of[v]], -1
                count += 1
            _, wanted[v] = _ripple(net, now, trial, changes, count)


@helper
def _try_each_pattern(
    net: Packed,
    now: State,
    trial: State,
    changes: Changes,
    bits: np.ndarray,
    wanted: np.ndarray,
    patterns: np.ndarray,
    outcomes: np.ndarray,
) -> None:
    """Flips with the same pattern have the same outcome. Until that is known, `outcomes` holds one such flip."""
    for pattern in range(len(outcomes)):
        outcomes[pattern] = NO_FLIP
    for v in range(len(patterns)):
        outcomes[patterns[v]] = v
    outcomes[0] = any_changed = 0
    for pattern in range(1, len(outcomes)):
        v = outcomes[pattern]
        if v != NO_FLIP:
            changes.sources[0], changes.signs[0] = v, 1 - 2 * np.int64(bits[v])
            _, outcomes[pattern] = _ripple(net, now, trial, changes, 1)
            any_changed |= outcomes[pattern]
    if any_changed:
        for v in range(len(patterns)):
            wanted[v] = outcomes[patterns[v]]
    else:
        for v in range(len(patterns)):
            wanted[v] = 0


@helper
def _ripple(net: Packed, now: State, trial: State, changes: Changes, count: int) -> tuple[int, int]:
    """Write to `trial` what follows from the first `count` changes.

    Returns how many layers they reached, and 1 if the output changed.
    """
    for layer in range(len(net.layers)):
        if layer:
            _count(net, trial, layer)
        else:
            _update(net, now, trial, changes, count)
        tipped = np.int64(0)
        for row in range(np.uint32(net.layers[layer, TOP]), np.uint32(net.layers[layer, BOTTOM])):
            trial.off[row] = negatives(lanes(trial.slack)[row])
            tipped |= np.int64(trial.off[row] ^ now.off[row])
        if not tipped:
            return layer + 1, 0
    return len(net.layers), 1


@helper
def _update(net: Packed, now: State, trial: State, changes: Changes, count: int) -> None:
    height = net.layers[0, BOTTOM]
    for row in range(height):
        total = lanes(now.slack)[row]
        for c in range(count):
            total += changes.signs[c] * lanes(net.weights)[changes.sources[c] * height + row]
        lanes(trial.slack)[row] = total


@helper
def _count(net: Packed, trial: State, layer: int) -> None:
    """An input is convenient if it is on and its weight positive, or off and its weight negative."""
    first_word = net.layers[layer - 1, TOP] * len(trial.words) // len(trial.off)
    words = trial.words[first_word : first_word + net.layers[layer, N_WORDS]]
    scales = net.scales[net.layers[layer, FIRST_SCALE] :]
    masks = lanes(net.masks)[net.layers[layer, FIRST_MASK] :]
    for row in range(net.layers[layer, TOP], net.layers[layer, BOTTOM]):
        total = 0 - lanes(net.quotas)[row]
        for plane in range(net.layers[layer, N_SCALES]):
            convenient = total & 0
            for w in range(len(words)):
                positive, present = masks[2 * w], masks[2 * w + 1]
                convenient += count_ones((words[w] ^ positive) & present)
            total += scales[plane] * convenient
            masks = masks[2 * len(words) :]
        lanes(trial.slack)[row] = total


@helper
def _find_patterns(net: Packed, slack: np.ndarray, bits: np.ndarray, wanted: np.ndarray, patterns: np.ndarray) -> int:
    """Count the first-layer neurons that one flip can tip. Each wanted flip gets a bit for each that it tips."""
    critical = 0
    for v in range(len(patterns)):
        patterns[v] = 0
    for j in range(len(net.largest)):
        own, weights = slack[j], net.first_weights[j]
        if -net.largest[j] <= own < net.largest[j]:
            if critical == MAX_CRITICAL:
                return NO_PATTERNS
            bit = np.uint16(1 << critical)
            for v in range(len(weights)):
                # The slack ends below 0. ~own is −own − 1, in a form that keeps the comparison as narrow as the lanes.
                ends_off = weights[v] > own if bits[v] else weights[v] <= ~own
                patterns[v] |= bit if (ends_off != (own < 0)) & (wanted[v] != 0) else np.uint16(0)
            critical += 1
    return critical
