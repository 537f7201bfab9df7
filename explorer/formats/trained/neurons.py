"""Turn a signal into neurons, at the moment when a later layer reads it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from explorer import budget
from explorer.errors import InputError, located
from explorer.formats.trained import inputs, real_steps
from explorer.formats.trained.bounds import bounds
from explorer.formats.trained.linear import NONE, Levels, Linear
from explorer.formats.trained.operators import Operation
from explorer.formats.trained.signal import Maxima, Signal
from explorer.formats.trained.steps import Steps, are_all_sums, find_steps, not_a_staircase, probes


def resolve(signal: Signal) -> Linear:
    """The signal's units, in their stage's order, as sums of bits."""
    signal.check_unranked()
    stage = signal.stage
    if signal.last not in stage.resolved:
        budget.tick(f"Reading {stage.name}")
        with located(f"its input comes from {signal.place}"):
            linear = _without_neurons(signal) or _levels(signal).linear()
            if not np.isfinite([linear.sizes, linear.noise]).all():
                raise InputError("it overflows for some inputs")
        stage.resolved[signal.last] = linear
    return stage.resolved[signal.last]


def straight_line(signal: Signal) -> tuple[np.ndarray, np.ndarray] | None:
    """Each unit's slope and intercept, if the signal is a straight line on all that its stage can give."""
    stage = signal.stage
    if stage.linear is None or takes_real_numbers(signal):
        tried = np.repeat(real_steps.PROBES, stage.width, axis=1)
    else:
        sums = probes(stage.sums)
        tried = stage.sums.products(sums)
        if are_all_sums(sums, stage.sums):
            return _line_through(signal, tried)
    # Operations that are each straight can't hide a spike between the samples. No rounding keeps the added ones.
    tried = np.vstack([tried, tried[:-1] + np.diff(tried, axis=0) / np.pi])
    line = None
    for count in range(min(1, len(signal.operations)), len(signal.operations) + 1):
        line = _line_through(replace(signal, operations=signal.operations[:count]), tried)
        if line is None or not line[0].any():
            return None
    return line


def _line_through(signal: Signal, tried: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    try:
        # So far out the intercept is lost in rounding, and equal slopes come out exactly equal.
        intercepts, far = signal(np.repeat([[0.0], [2.0**200]], signal.stage.width, axis=1))
    except InputError:  # NaN, as x / |x| gives at 0
        return None
    slopes = far / 2.0**200
    sizes = np.abs(slopes * tried) + np.abs(intercepts)
    if (np.isfinite(sizes) & (np.abs(signal(tried) - (slopes * tried + intercepts)) <= 1e-9 * sizes)).all():
        return slopes, intercepts
    return None


def takes_real_numbers(signal: Signal) -> bool:
    stage = signal.stage
    return stage.linear is not None and stage.circuitry.is_real(stage.linear.sources)


def _without_neurons(signal: Signal) -> Linear | None:
    """A signal that only scales its stage's sums goes into the next layer's, as an average or a skip does."""
    stage = signal.stage
    if stage.maxima or (stage.linear is None and stage.circuitry.inputs != "real"):
        return None
    line = straight_line(signal)
    if line is None or not (np.abs(line[0]) > 1e-40).any():
        return None if stage.linear else _quantised(signal)
    return (stage.linear or stage.circuitry.real_numbers()).scaled(*line)


def _quantised(signal: Signal) -> Linear | None:
    """Real inputs after a staircase. If that is one step, they are bits instead."""
    circuitry, width = signal.stage.circuitry, signal.stage.width
    constants = [x for operation in signal.operations for x in operation.operands if isinstance(x, np.ndarray)]
    _, firsts, kinds = np.unique([np.zeros(width), *constants], axis=1, return_index=True, return_inverse=True)
    operations = _carried_over(signal.operations, None, lambda constant: constant[firsts])
    one_of_each_kind = replace(signal, operations=operations)
    if inputs.own_steps(one_of_each_kind, len(firsts), circuitry.dtype, raw=True):
        return None
    return circuitry.real_numbers(inputs.quantiser(one_of_each_kind, kinds.ravel(), circuitry.dtype))


def _levels(signal: Signal) -> Levels:
    stage = signal.stage
    if stage.maxima:
        return _pooled(signal, stage.maxima)
    if stage.linear is None:
        return stage.circuitry.enter(signal)
    if takes_real_numbers(signal):
        return real_neurons(signal)
    if stage.linear.weights.shape[1] == 1 and not stage.sliding:
        # A function of one bit, as after padding or a concatenation, needs no neuron of its own.
        values = signal(stage.linear.offsets + np.array([[-1], [1]]) * stage.linear.weights[:, 0])
        return Levels(stage.linear.sources, values.T, np.zeros(stage.width))
    return add_neurons(signal, find_steps(stage.sums, signal))


def add_neurons(signal: Signal, steps: Steps) -> Levels:
    """A unit with k levels is k - 1 neurons on the same sum."""
    stage, sums = signal.stage, signal.stage.sums
    if steps.near_tie is not None:
        stage.circuitry.note_near_tie(stage.name, f"the sum of unit {steps.near_tie + 1}", "its threshold")
    weights = np.where(steps.falling[:, None], -sums.weights, sums.weights)
    bits = stage.circuitry.add(sums.sources, weights, steps.thresholds, steps.counts, stage.sliding)
    return Levels(bits, steps.values, steps.noise)


def real_neurons(signal: Signal) -> Levels:
    """The neurons of a layer that adds up real inputs."""
    stage = signal.stage
    assert stage.linear
    steps = real_steps.find_real_steps(signal, stage.width)
    if steps is None:
        raise not_a_staircase(None)
    steps = steps.without_chance_ties()
    # Real numbers can bring a sum as close to its threshold as they like.
    stage.circuitry.note_near_tie(stage.name, "a sum of real inputs", "its threshold")
    counts = np.maximum(steps.counts, 1)
    bits = stage.circuitry.add_real(stage.linear, steps.cuts, counts)
    return Levels(bits, steps.values, np.zeros(stage.width))


def _pooled(signal: Signal, maxima: Maxima) -> Levels:
    """What follows a max pooling is done before it. If that falls, the largest value has become the least."""
    tried = np.repeat(real_steps.PROBES, signal.stage.width, axis=1)
    outputs = signal(tried)
    rising = outputs[-1] >= outputs[0]
    least, most = np.where(rising, outputs[:-1], outputs[1:]), np.where(rising, outputs[1:], outputs[:-1])
    low, high = bounds(signal.operations, tried[:-1], tried[1:])
    leeway = 1e-3 * np.abs(outputs[1:]) + 1e-4
    if ((low < least - leeway) | (high > most + leeway)).any():
        raise InputError("what follows the max pooling both rises and falls, which thresholds can't express")
    members = _levels(_moved_before(signal, maxima))

    levels = [np.unique(members.values[row[row != NONE]]) for row in maxima.members]
    counts = np.array([max(1, len(found) - 1) for found in levels])
    values = np.array([np.pad(found, (0, counts.max() + 1 - len(found)), mode="edge") for found in levels])
    present = maxima.members != NONE
    sources, weights, thresholds = [], [], []
    for level in values.T[1:]:
        # Whether a member reaches this level is either settled, or told by one of its bits.
        reached = members.values[maxima.members] >= level[:, None, None]
        turns = reached[:, :, 1:] != reached[:, :, :-1]
        open_ = turns.any(axis=2) & present
        settled_true = (reached[:, :, 0] & ~open_ & present).sum(axis=1)
        needed = np.where(rising, 1, present.sum(axis=1)) - settled_true  # an "or", or else an "and"
        sources.append(np.where(open_, members.bits[maxima.members, turns.argmax(axis=2)], NONE))
        weights.append(np.where(reached[:, :, -1], 1, -1) * open_)
        thresholds.append(2 * needed - open_.sum(axis=1))
    used = np.arange(counts.max()) < counts[:, None]
    rows = [np.stack(part, axis=1)[used] for part in (sources, weights)]
    bits = signal.stage.circuitry.add(rows[0], rows[1], np.stack(thresholds, axis=1), counts, signal.stage.sliding)
    return Levels(bits, values, members.noise[maxima.members].max(axis=1))


def _moved_before(signal: Signal, maxima: Maxima) -> Signal:
    """The pooled signal's operations, applied to each member of its windows."""
    inner = maxima.signal

    def for_members(operand: np.ndarray) -> np.ndarray:
        constants = operand[maxima.owners]
        if ((constants[maxima.members] != operand[:, None]) & (maxima.members != NONE)).any():
            raise InputError("overlapping windows of the max pooling are then treated differently")
        return constants

    return replace(inner, operations=(*inner.operations, *_carried_over(signal.operations, inner.last, for_members)))


def _carried_over(
    operations: Sequence[Operation], start: Operation | None, constants: Callable[[np.ndarray], np.ndarray]
) -> tuple[Operation, ...]:
    """The same operations on other units, which begin as `start` and have other constants."""
    moved: dict[Operation | None, Operation] = {}
    for operation in operations:
        operands = (constants(x) if isinstance(x, np.ndarray) else moved.get(x, start) for x in operation.operands)
        moved[operation] = replace(operation, operands=tuple(operands))
    return tuple(moved.values())
