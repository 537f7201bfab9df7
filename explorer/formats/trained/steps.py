"""Find the neurons in a unit: the sums at which its function steps from one value to the next."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer import budget
from explorer.errors import InputError
from explorer.formats.trained.bounds import UnitFunction, first_uneven_unit
from explorer.formats.trained.linear import EPSILON
from explorer.formats.trained.refusals import NotAStaircase
from explorer.formats.trained.sums import Sums, reaches

PROBES = 1025
"""A unit with no more sums than this is tried on all of them. Bisection fills the gaps for the others."""
MAX_LEVELS = 16


@dataclass(frozen=True, eq=False)
class Steps:
    """Unit j is worth values[j, k] when its sum, negated if it is `falling`, reaches k of its thresholds."""

    falling: np.ndarray
    thresholds: np.ndarray
    counts: np.ndarray
    """How many thresholds each unit has. The rest of its row is filling."""
    values: np.ndarray
    noise: np.ndarray
    near_tie: int | None = None
    """The first unit whose output float32 rounding can decide."""


def probe_count(width: int) -> int:
    """Fewer for the many units of a convolution, which repeat one function."""
    return min(PROBES, max(65, PROBES * 4096 // width))


def probes(sums: Sums) -> np.ndarray:
    """Integer sums spread over each unit's range, a column per unit."""
    shares = np.linspace(0, 1, min(probe_count(len(sums.reach)), int(sums.reach.max()) + 1))[:, None]
    return 2 * np.rint(shares * sums.reach) - sums.reach


def are_all_sums(tried: np.ndarray, sums: Sums) -> bool:
    return len(tried) > sums.reach.max()


def find_steps(sums: Sums, function: UnitFunction) -> Steps:
    """Refuse the units unless each is a staircase that only rises or only falls."""
    units = _Units(sums, function)
    start, stop = units.first(units.left_bottom), units.first(units.at_top)
    tried = probes(sums)
    misfits = np.where(tried < start, units.left_bottom(tried), (tried >= stop) & ~units.at_top(tried))
    misfits |= (start < stop) & ~units.differ(units.bottom, units.top)
    if misfits.any():
        raise rises_and_falls(int(misfits.any(axis=0).argmax()))

    graded = np.zeros(len(start), dtype=bool)
    for unit in np.flatnonzero(start < stop).tolist():
        graded[unit] = units.can_have(unit, start[unit], stop[unit])
    falling = units.top < units.bottom
    if graded.any():
        edges, values = _climb(units, graded, start, stop, tried)
    else:
        # Where float32 leaves a third value to chance, it counts as the lower one.
        edges, values = np.where(falling, start, stop)[None], np.array([units.bottom, units.top])

    if not are_all_sums(tried, sums):
        _check_plateaus(units, start, stop, np.where(graded, edges, stop))

    stray = np.abs(units.output(tried, np.float32) - units.output(tried))
    rises = np.abs(np.diff(values, axis=0))
    least_rise = np.where(rises > units.tolerance, rises, np.inf).min(axis=0)
    flipped = stray > least_rise / 4
    noise = np.where(flipped | (stray <= units.tolerance), 0, stray).max(axis=0)
    near_tie = _near_tie(units, edges, flipped.any(axis=0))
    _settle_constants(units, edges, values)
    return _rising(edges.T, values.T, noise, near_tie)


def rises_and_falls(unit: int) -> InputError:
    return InputError(f"unit {unit + 1} rises and falls with its sum, which thresholds can't express")


def not_a_staircase(unit: int | None) -> InputError:
    which = "a unit" if unit is None else f"unit {unit + 1}"
    return NotAStaircase(
        f"{which} takes more than two values, and they are not a staircase of up to {MAX_LEVELS} levels; "
        "hidden units need a sign or a quantiser of up to 4 bits"
    )


class _Units:
    """The units' outputs as functions of their integer sums."""

    def __init__(self, sums: Sums, function: UnitFunction) -> None:
        self.sums, self.function, self.reach = sums, function, sums.reach
        self.bottom = self.output(-self.reach - self.doubt(-self.reach))
        self.top = self.output(self.reach + self.doubt(self.reach))
        self.tolerance = 1e-9 * np.maximum(np.abs(self.bottom), np.abs(self.top))
        self._reached: dict[tuple[bytes, int, int], bool] = {}

    def output(self, s: np.ndarray, precision: type = np.float64) -> np.ndarray:
        return self.function(self.sums.products(s).astype(precision))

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

    def next_edge(self, edge: np.ndarray) -> np.ndarray:
        """The least sum after `edge` that gives another value."""
        value = self.output(edge)
        return self.first(lambda s: (s > edge) & self.differ(self.output(s), value))

    def may_reach(self, unit: int, start: int, stop: int) -> bool:
        """Whether the unit's sum may lie in [start, stop). The positions of a filter share the answer."""
        row = self.sums.weights[unit]
        key = (np.sort(np.abs(row)).tobytes(), start, stop)
        if key not in self._reached:
            budget.tick("Finding the neurons", unit / len(self.reach))
            self._reached[key] = reaches(row, start, stop - 2) is not False
        return self._reached[key]

    def can_have(self, unit: int, start: int, stop: int) -> bool:
        """Whether the value on [start, stop) is a level. Sums finer than float32 can tell apart are a near tie."""
        resolved = (stop - start) * self.sums.scales[unit] > self.sums.slack[unit]
        return bool(resolved) and self.may_reach(unit, start, stop)


def _climb(
    units: _Units, graded: np.ndarray, start: np.ndarray, stop: np.ndarray, tried: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The sums at which a new level starts, and the levels' values, with a column per unit."""
    edges, values = [np.where(graded, start, stop)], [units.bottom]
    while (climbing := edges[-1] < stop).any():
        edge = edges[-1]
        # Beside a step the function is flat. That tells a quantiser from a ReLU with few sums.
        nudge = 1e-4 * (1 + units.doubt(edge))
        sloping = climbing.copy()
        for side in (-nudge, nudge):
            sloping &= units.differ(units.output(edge + side), units.output(edge + 2 * side))
        if sloping.any() or len(edges) == MAX_LEVELS - 1:
            raise not_a_staircase(int(np.argmax(sloping if sloping.any() else climbing)))
        values.append(np.where(climbing, units.output(edge), units.top))
        edges.append(np.minimum(units.next_edge(edge), stop))
    levels = np.array([*values, units.top])

    expected = np.take_along_axis(levels, np.sum([tried >= edge for edge in edges], axis=0), axis=0)
    misfits = units.differ(units.output(tried), expected).any(axis=0)
    misfits |= (np.diff(levels, axis=0) * (units.top - units.bottom) < 0).any(axis=0)
    if (misfits & graded).any():
        raise rises_and_falls(int(np.argmax(misfits & graded)))
    return np.array(edges), levels


def _check_plateaus(units: _Units, start: np.ndarray, stop: np.ndarray, edges: np.ndarray) -> None:
    """Between its steps, a unit must be flat on the sums that were not tried, too."""
    reach = units.reach
    firsts, ends = np.vstack([-reach, edges, stop]), np.vstack([start, edges[1:], stop, reach + 2])
    # The sums -reach, 2 - reach, …, reach are counted from 0.
    plateaus = np.minimum((firsts + reach) // 2, reach), np.maximum((ends + reach) // 2 - 1, 0)
    unit = first_uneven_unit(units.function, lambda k: units.sums.products(2 * k - reach), plateaus, units.tolerance)
    if unit is not None:
        raise InputError(
            f"unit {unit + 1} rises and falls with its sum, or can't be shown not to; "
            "write its step as a sign, a comparison or a quantiser"
        )


def _near_tie(units: _Units, edges: np.ndarray, flipped: np.ndarray) -> int | None:
    """The first unit with a sum that lies within float32's doubt of one of its steps."""
    doubted = flipped.copy()
    for edge in edges:
        value = units.output(edge - 2)
        direction = np.sign(units.top - units.bottom)

        def passed(s: np.ndarray, value: np.ndarray = value, direction: np.ndarray = direction) -> np.ndarray:
            return direction * (units.output(s) - value) > units.tolerance

        start = units.first(lambda s: passed(s + units.doubt(s)))
        stop = units.first(lambda s: passed(s - units.doubt(s)))
        # An exact sum that meets its threshold exactly is an ordinary tie, which every tool settles alike.
        exact = (
            (units.sums.slack == 0)
            & (stop - start == 2)
            & units.differ(units.output(start - 1e-10), units.output(start + 1e-10))
        )
        for unit in np.flatnonzero((start < stop) & ~exact).tolist():
            if doubted[: unit + 1].any():
                break
            doubted[unit] = units.may_reach(unit, start[unit], stop[unit])
    return int(doubted.argmax()) if doubted.any() else None


def _settle_constants(units: _Units, edges: np.ndarray, values: np.ndarray) -> None:
    """A unit whose step lies beyond its sums keeps both values, so that the next layer keeps its weights."""
    constant = ~units.differ(units.bottom, units.top)
    if not constant.any():
        return
    far = 1000.0 * (units.reach + 1) + np.abs(units.sums.offsets / units.sums.scales)
    low, high = units.output(-far), units.output(far)
    flat = np.isclose(low, units.output(-2 * far), atol=0) & np.isclose(high, units.output(2 * far), atol=0)
    at_low, at_high = np.isclose(low, units.top, atol=0), np.isclose(high, units.top, atol=0)
    stepping = constant & flat & (at_low != at_high)
    values[0, stepping], values[1:, stepping] = low[stepping], high[stepping]
    is_on = np.where(stepping, at_high, units.top > 0)
    edges[:, constant] = np.where(is_on, -units.reach, units.reach + 2)[constant]


def _rising(edges: np.ndarray, values: np.ndarray, noise: np.ndarray, near_tie: int | None) -> Steps:
    """A falling unit (γ < 0) is mirrored, so that its neurons fire where the tool's unit is high."""
    values = values.astype(np.float32).astype(np.float64)
    counts = np.maximum(1, (np.diff(values) != 0).sum(axis=1))
    falling = values[:, -1] < values[:, 0]
    thresholds = edges.copy()
    for unit in np.flatnonzero(falling).tolist():
        count = counts[unit]
        thresholds[unit, :count] = 2 - edges[unit, :count][::-1]
        values[unit, : count + 1] = values[unit, : count + 1][::-1].copy()
        values[unit, count + 1 :] = values[unit, count]
    return Steps(falling, thresholds, counts, values, noise, near_tie)
