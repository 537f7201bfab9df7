"""A matrix product over two-valued inputs, restated with integer weights and inputs of ±1."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

EPSILON = float(np.finfo(np.float32).eps)
MAX_LEVEL = 255
"""Rows that are one scale times integers up to this, as 8-bit quantisers give, become those integers."""
GRID_BITS = 50
"""Other rows are rounded so that Σ|w| ≤ 2^GRID_BITS, which keeps their sums exact in float64."""
MAX_HALF_SUMS = 2**14


@dataclass(frozen=True, eq=False)
class Levels:
    """What each unit passes on: `low` where its neuron gives -1, and `high` where it gives +1."""

    low: np.ndarray
    high: np.ndarray
    noise: np.ndarray
    """How far float32 strays from these values, as it does in x + (sign(x) - x)."""


@dataclass(frozen=True, eq=False)
class Sums:
    """Unit j's product is scales[j] × (weights[j]·x) + offsets[j], for x of ±1."""

    weights: np.ndarray
    scales: np.ndarray
    offsets: np.ndarray
    slack: np.ndarray
    """How far the product may be from that in float32. It is 0 where float32 adds exactly."""

    @classmethod
    def of(cls, matrix: np.ndarray, inputs: Levels) -> Self:
        """`matrix` has a row per unit."""
        real = matrix * ((inputs.high - inputs.low) / 2)
        rows, scales = zip(*map(to_integers, real), strict=True)
        weights = np.array(rows)
        moved = np.abs(real - weights * np.array(scales)[:, None]).sum(axis=1)
        slack = moved + np.abs(matrix) @ inputs.noise + _rounding(matrix * inputs.low, matrix * inputs.high)
        return cls(weights, np.array(scales), matrix @ ((inputs.high + inputs.low) / 2), slack)

    @property
    def reach(self) -> np.ndarray:
        return np.abs(self.weights).sum(axis=1)


def _rounding(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The float32 error in a sum of one term from `low` or `high` per column."""
    total = np.maximum(np.abs(low), np.abs(high)).sum(axis=1)
    last_bit = np.ldexp(1.0, np.frexp(total)[1] - 24)[:, None]
    low, high = low / last_bit, high / last_bit
    exact = ((low == np.rint(low)) & (high == np.rint(high))).all(axis=1)
    return np.where(exact, 0, EPSILON * total)


def to_integers(values: np.ndarray) -> tuple[np.ndarray, float]:
    """Integers and a positive scale whose product is `values`, to within float32 rounding."""
    largest = np.abs(values).max()
    if not largest:
        return np.zeros(values.shape, dtype=np.int64), 1.0
    shares = values.ravel() / largest
    levels = np.arange(1, MAX_LEVEL + 1)[:, None]

    def fits(part: np.ndarray, level: np.ndarray) -> np.ndarray:
        return (np.abs(part - np.rint(part * level) / level) <= 4 * EPSILON).all(axis=-1)

    for level in levels[fits(shares[:32], levels)]:
        if fits(shares, level):
            integers = np.rint(shares * level).astype(np.int64).reshape(values.shape)
            return integers, float(largest / level[0])
    scale = math.ldexp(1, math.frexp(np.abs(values).sum(axis=-1).max())[1] - GRID_BITS)
    integers = np.rint(values / scale).astype(np.int64)
    common = int(np.gcd.reduce(integers, axis=None))
    return integers // common, scale * common


def reaches(row: np.ndarray, least: float, most: float) -> bool | None:
    """Whether some x of ±1 has least ≤ row·x ≤ most, or None where there are too many sums to tell."""
    reach = int(np.abs(row).sum())
    least, most = math.ceil(max(least, -reach - 1)), math.floor(min(most, reach + 1))
    if least + (least + reach) % 2 > min(most, reach):  # every sum has the parity of the reach
        return False
    # Meet in the middle: list the sums of two halves of the row, and look for a matching pair.
    halves = [np.zeros(1, dtype=np.int64)] * 2
    for size, count in zip(*np.unique(np.abs(row[row != 0]), return_counts=True), strict=True):
        halves.sort(key=len)
        if len(halves[0]) >= MAX_HALF_SUMS:
            return None
        halves[0] = np.unique(np.add.outer(halves[0], size * np.arange(-count, count + 1, 2)))
    left, right = halves
    return bool((np.searchsorted(right, least - left) < np.searchsorted(right, most - left, "right")).any())
