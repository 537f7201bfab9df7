"""From real weights to integers. Scaling a neuron's weights and bias by one positive number keeps its output."""

import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from explorer import budget

Real = int | float | Decimal | Fraction

WEIGHT_GRID = 2**60
"""A row's absolute weights sum to at most this, so sums and their differences fit in 64 bits."""
BIAS_GRID = 10**24
"""Biases are rounded down to multiples of 1/BIAS_GRID. That keeps the threshold and prints as a decimal."""


def biases_for(thresholds: Iterable[int]) -> tuple[Fraction, ...]:
    integers = [int(t) for t in thresholds]
    fractions = {t: Fraction(-t) for t in set(integers)}
    return tuple(fractions[t] for t in integers)


def scaled_bias(bias: Real, scale: Fraction) -> Fraction:
    return Fraction(math.floor(Fraction(bias) * scale * BIAS_GRID), BIAS_GRID)


def output_scale(factor: Fraction) -> float | None:
    """What takes sums that were multiplied by `factor` back to their own units. None if floats can't hold the sums."""
    return float(1 / factor) if 1e-100 < factor < 1e100 else None


def integer_rows(rows: Sequence[Sequence[Real]], one_scale: bool) -> tuple[list[list[int]], list[Fraction], bool]:
    """The rows in lowest integer terms, the scale that took each there, and whether any had to be rounded."""
    integers: list[list[int]] = []
    scales: list[Fraction] = []
    rounded = False
    for block in [rows] if one_scale else [[row] for row in rows]:
        scaled, scale, exact = _to_integers(block)
        integers += scaled
        scales += [scale] * len(block)
        rounded |= not exact
    return integers, scales, rounded


def _to_integers(rows: Sequence[Sequence[Real]]) -> tuple[list[list[int]], Fraction, bool]:
    """The rows in lowest integer terms, the one scale that took them there, and whether that was exact."""
    ratios = {weight: _ratio(weight) for row in _ticking(rows) for weight in set(row)}
    multiple = math.lcm(*{denominator for _, denominator in ratios.values()})
    integers = {weight: numerator * (multiple // denominator) for weight, (numerator, denominator) in ratios.items()}
    scale, common = Fraction(multiple), math.gcd(*integers.values()) or 1
    reach = max(map(abs, integers.values()), default=0) * max(map(len, rows))  # a bound, which mostly will do
    if reach > WEIGHT_GRID * common:
        reach = max(sum(map(abs, map(integers.__getitem__, row))) for row in _ticking(rows))
    fits = reach <= WEIGHT_GRID * common
    if not fits:
        shrink = Fraction(WEIGHT_GRID - max(map(len, rows)), reach)
        integers = {weight: round(value * shrink) for weight, value in integers.items()}
        scale *= shrink
        common = math.gcd(*integers.values())
    lowest = {weight: value // common for weight, value in integers.items()}
    return [list(map(lowest.__getitem__, row)) for row in _ticking(rows)], scale / common, fits


@lru_cache(maxsize=2**14)
def _ratio(weight: Real) -> tuple[int, int]:
    exact = Fraction(weight)
    return int(exact.numerator), int(exact.denominator)


def _ticking(rows: Sequence[Sequence[Real]]) -> Iterator[Sequence[Real]]:
    for row in rows:
        budget.tick("Scaling the weights")
        yield row
