"""From real weights to integers. Scaling a neuron's weights and bias by one positive number keeps its output."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import chain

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
    exact = {weight: Fraction(weight) for weight in set(chain.from_iterable(rows))}
    scale = Fraction(math.lcm(*(weight.denominator for weight in exact.values())))
    integers = {weight: int(value * scale) for weight, value in exact.items()}
    common = math.gcd(*integers.values()) or 1
    reach = max(sum(map(abs, map(integers.__getitem__, row))) for row in rows)
    fits = reach <= WEIGHT_GRID * common
    if not fits:
        shrink = Fraction(WEIGHT_GRID - max(map(len, rows)), reach)
        integers = {weight: round(value * shrink) for weight, value in integers.items()}
        scale *= shrink
        common = math.gcd(*integers.values())
    lowest = {weight: value // common for weight, value in integers.items()}
    return [[lowest[weight] for weight in row] for row in rows], scale / common, fits
