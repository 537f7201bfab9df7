"""Find the neuron in a unit: the sum at which its function steps from one value to another."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer.errors import InputError
from explorer.formats.trained.sums import EPSILON, Levels, Sums, reaches
from explorer.model.network import Layer

UnitFunction = Callable[[np.ndarray], np.ndarray]
"""From matrix products, a column per unit, to the units' outputs, in the precision of its argument."""

PROBES = 1025
"""A unit with no more sums than this is tried on all of them. Bisection fills the gaps for the others."""


@dataclass(frozen=True, eq=False)
class Steps:
    layer: Layer
    levels: Levels
    near_tie: int | None
    """The first unit whose output float32 rounding can decide."""


def probes(sums: Sums) -> np.ndarray:
    """Integer sums spread over each unit's range, a column per unit."""
    shares = np.linspace(0, 1, min(PROBES, int(sums.reach.max()) + 1))[:, None]
    return 2 * np.rint(shares * sums.reach) - sums.reach


def find_steps(sums: Sums, function: UnitFunction) -> Steps:
    """Refuse the units unless each takes one value below a threshold and one from there on."""
    units = _Units(sums, function)
    start, stop = units.first(units.left_bottom), units.first(units.at_top)
    tried = probes(sums)
    values = units.output(tried)
    misfits = np.where(tried < start, units.left_bottom(tried), (tried >= stop) & ~units.at_top(tried))
    misfits |= (start < stop) & ~units.differ(units.bottom, units.top)
    if misfits.any():
        unit = int(misfits.any(axis=0).argmax())
        raise InputError(f"unit {unit + 1} rises and falls with its sum, which one threshold can't express")
    for unit in np.flatnonzero(start < stop).tolist():
        # Sums finer than float32 can tell apart leave a third value to chance. That is a near tie.
        resolved = (stop[unit] - start[unit]) * sums.scales[unit] > sums.slack[unit]
        if resolved and reaches(sums.weights[unit], start[unit], stop[unit] - 2) is not False:
            raise _third_value(unit, units, start)

    stray = np.abs(units.output(tried, np.float32) - values)
    gap = np.abs(units.top - units.bottom)
    flipped = (stray > gap / 4) & (gap > 0)
    noise = np.where(flipped | (stray <= units.tolerance), 0, stray).max(axis=0)
    ends = np.sort([units.bottom, units.top], axis=0).astype(np.float32).astype(np.float64)
    # A falling step (γ < 0) is mirrored, so that a neuron fires where the tool's unit is high.
    falling = units.top < units.bottom
    always = np.where(units.top > 0, -sums.reach, sums.reach + 1)
    thresholds = np.where(gap <= units.tolerance, always, np.where(falling, 2 - start, stop))
    layer = Layer.from_thresholds(np.where(falling[:, None], -sums.weights, sums.weights), thresholds)
    return Steps(layer, Levels(ends[0], ends[1], noise), _near_tie(units, flipped.any(axis=0)))


class _Units:
    """The units' outputs as functions of their integer sums."""

    def __init__(self, sums: Sums, function: UnitFunction) -> None:
        self.sums, self.function, self.reach = sums, function, sums.reach
        self.bottom = self.output(-self.reach - self.doubt(-self.reach))
        self.top = self.output(self.reach + self.doubt(self.reach))
        self.tolerance = 1e-9 * np.maximum(np.abs(self.bottom), np.abs(self.top))

    def output(self, s: np.ndarray, precision: type = np.float64) -> np.ndarray:
        return self.function((s * self.sums.scales + self.sums.offsets).astype(precision))

    def doubt(self, s: np.ndarray) -> np.ndarray:
        """How far float32 may in effect move the sum s, in the product and in what follows it."""
        sums = self.sums
        return sums.slack / sums.scales + 4 * EPSILON * (np.abs(s + sums.offsets / sums.scales) + 1)

    def differ(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.abs(a - b) > self.tolerance

    def left_bottom(self, s: np.ndarray) -> np.ndarray:
        return self.differ(self.output(s), self.bottom)

    def at_top(self, s: np.ndarray) -> np.ndarray:
        return ~self.differ(self.output(s), self.top)

    def first(self, holds: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Per unit, the least of -reach, 2 - reach, …, reach from which `holds`, or else reach + 2."""
        low, high = np.zeros_like(self.reach), self.reach + 1
        while (searching := low < high).any():
            middle = (low + high) // 2
            found = holds(2 * middle - self.reach)
            low, high = np.where(searching & ~found, middle + 1, low), np.where(found, middle, high)
        return 2 * low - self.reach


def _near_tie(units: _Units, flipped: np.ndarray) -> int | None:
    start = units.first(lambda s: units.left_bottom(s + units.doubt(s)))
    stop = units.first(lambda s: units.at_top(s - units.doubt(s)))
    # An exact sum that meets its threshold exactly is an ordinary tie, which every tool settles alike.
    exact = (
        (units.sums.slack == 0)
        & (stop - start == 2)
        & units.differ(units.output(start - 1e-10), units.output(start + 1e-10))
    )
    for unit in np.flatnonzero(flipped | ((start < stop) & ~exact)).tolist():
        if flipped[unit] or reaches(units.sums.weights[unit], start[unit], stop[unit] - 2) is not False:
            return unit
    return None


def _third_value(unit: int, units: _Units, start: np.ndarray) -> InputError:
    low, middle, high = sorted(v[unit] for v in (units.bottom, units.output(start), units.top))
    tie = middle == 0 and low == -high and units.at_top(start + 2)[unit]
    advice = (
        "Sign gives 0 where a sum meets its threshold exactly; use torch.where(x >= 0, 1.0, -1.0) instead"
        if tie
        else "hidden units must be binary, as after a sign"
    )
    return InputError(f"unit {unit + 1} takes more than two values ({low:.3g}, {middle:.3g}, {high:.3g}): {advice}")
