"""Find the steps of a function of real numbers: a threshold on a raw input, or a unit that adds up such inputs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer import budget
from explorer.formats.trained.bounds import UnitFunction, first_uneven_unit
from explorer.formats.trained.steps import MAX_LEVELS

SPAN = 2.0**40
"""Steps are looked for this far from 0. Further out, x + (sign(x) - x) loses its sign in rounding."""
_SIZES = np.geomspace(1e-5, 1e11, 129)
PROBES = np.concatenate([-_SIZES[::-1], _SIZES])[:, None]


@dataclass(frozen=True, eq=False)
class RealSteps:
    """Unit j is worth values[j, k] when its argument is at least k of cuts[j]. Infinity fills a row of cuts."""

    cuts: np.ndarray
    values: np.ndarray

    @property
    def counts(self) -> np.ndarray:
        return np.isfinite(self.cuts).sum(axis=1)

    @property
    def ties(self) -> np.ndarray:
        """Whether each level between two cuts is a single point, like the 0 of torch.sign."""
        return np.diff(self.cuts) <= 1e-9 * (np.abs(self.cuts[:, :-1]) + 1)

    def without_chance_ties(self) -> "RealSteps":
        """Sums of a table's numbers can meet a round threshold exactly. Any other they meet only by rounding."""
        cuts, values = self.cuts.copy(), self.values.copy()
        is_round = tie_sides(cuts) != 0
        for unit, k in np.argwhere(self.ties & ~is_round[:, :-1])[::-1].tolist():
            cuts[unit] = [*np.delete(cuts[unit], k + 1), np.inf]
            values[unit] = [*np.delete(values[unit], k + 1), values[unit, -1]]
        return RealSteps(cuts, values)


def tie_sides(cuts: np.ndarray) -> np.ndarray:
    """-1 for a cut that means ≥ a round number, +1 for one that means > it, and 0 for any other."""
    nearest = np.rint(cuts * 1024) / 1024
    is_round = np.abs(cuts - nearest) < 1e-12 * (1 + np.abs(cuts))
    return np.where(cuts > nearest, 1, -1) * is_round


def find_real_steps(
    function: UnitFunction, width: int, span: float = SPAN, most_levels: int = MAX_LEVELS
) -> RealSteps | None:
    """None unless each unit is a staircase that only rises or only falls."""
    ends = np.full(width, span)
    bottom, top = function(-ends), function(ends)
    tolerance = 1e-3 * np.abs(top - bottom)
    cut = -ends
    cuts: list[np.ndarray] = []
    while (climbing := np.abs(function(cut) - top) > tolerance).any():
        budget.tick("Finding the steps")
        if len(cuts) == most_levels - 1:
            return None
        cut = np.where(climbing, _next_cut(function, cut, ends, tolerance), cut)
        cuts.append(np.where(climbing, cut, np.inf))
    edges = np.array(cuts or [np.full(width, np.inf)])

    # Each level is measured near the cuts, where the arithmetic is at its most exact.
    first = np.where(np.isfinite(edges[0]), edges[0], 0)
    last = np.where(np.isfinite(edges), edges, first).max(axis=0)
    inner = np.where(np.isfinite(edges[1:]), edges[:-1], last + np.abs(last) + 1)
    values = function(np.vstack([first - np.abs(first) - 1, inner, last + np.abs(last) + 1]))
    if not np.isfinite(values).all() or (np.diff(values, axis=0) * (top - bottom) < -(tolerance**2)).any():
        return None
    # The proof below would miss a cast to integers that overflows far out. These samples catch it.
    tried = np.clip(first + PROBES * (np.abs(first) + 1), -span, span)
    expected = np.take_along_axis(values, np.sum([tried >= edge for edge in edges], axis=0), axis=0)
    leeway = tolerance + 1e-3 * np.abs(values).max(axis=0)
    if not (np.abs(function(tried) - expected) <= leeway).all():
        return None
    borders = _rank(np.vstack([-ends, np.minimum(edges, span), ends]))
    if first_uneven_unit(function, _number, (borders[:-1], borders[1:] - 1), leeway) is not None:
        return None
    return RealSteps(edges.T, values.T.astype(np.float32).astype(np.float64))


def _next_cut(function: UnitFunction, cut: np.ndarray, ends: np.ndarray, tolerance: np.ndarray) -> np.ndarray:
    value = function(cut)
    return first_float(lambda x: np.abs(function(x) - value) > tolerance, cut, ends)


def first_float(holds: Callable[[np.ndarray], np.ndarray], after: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Per unit, the least number in (after, last] from which `holds`, by bisection among the floats of their type."""
    low, high = _rank(after), _rank(last)
    while (searching := low + 1 < high).any():
        middle = (low >> 1) + (high >> 1) + (low & high & 1)
        found = holds(_number(middle))
        low, high = np.where(searching & ~found, middle, low), np.where(searching & found, middle, high)
    return _number(high)


def _rank(x: np.ndarray) -> np.ndarray:
    """The bits of a positive float, read as an integer, count the floats below it."""
    integer = np.dtype(f"i{x.itemsize}")
    return np.where(x < 0, -1, 1).astype(integer) * np.abs(x).view(integer)


def _number(ranks: np.ndarray) -> np.ndarray:
    precision = np.dtype(f"f{ranks.itemsize}")
    return np.copysign(np.abs(ranks).view(precision), ranks).astype(precision)
