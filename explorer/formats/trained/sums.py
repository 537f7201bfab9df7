"""A matrix product over bits of ±1, restated with integer weights."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from explorer.formats.trained.linear import EPSILON, Linear

MAX_LEVEL = 255
"""Rows that are one scale times integers up to this, as 8-bit quantisers give, become those integers."""
GRID_BITS = 50
"""Other rows are rounded so that Σ|w| ≤ 2^GRID_BITS, which keeps their sums exact in float64."""
MAX_HALF_SUMS = 2**14
MAX_DENSE_REACH = 2**18
"""Up to this Σ|w|, a row's sums are listed with a bit for each whole number."""


@dataclass(frozen=True, eq=False)
class Sums:
    """Unit j's product is scales[j] × (weights[j]·x) + offsets[j], where x holds the bits in sources[j]."""

    sources: np.ndarray
    weights: np.ndarray
    scales: np.ndarray
    offsets: np.ndarray
    slack: np.ndarray
    """How far the product may be from that in float32. It is 0 where float32 adds exactly."""

    @classmethod
    def of(cls, linear: Linear, together: int = 1) -> Self:
        """Each run of `together` units gets one scale, as the positions of a filter must."""
        real = linear.weights
        runs, run_scales = zip(*map(to_integers, real.reshape(-1, together, real.shape[1])), strict=True)
        weights, scales = np.vstack(runs), np.repeat(run_scales, together)
        moved = np.abs(real - weights * scales[:, None]).sum(axis=1)
        return cls(linear.sources, weights, scales, linear.offsets, moved + linear.noise)

    @cached_property
    def reach(self) -> np.ndarray:
        return np.abs(self.weights).sum(axis=1)

    def products(self, sums: np.ndarray) -> np.ndarray:
        return sums * self.scales + self.offsets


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
    sizes, counts = np.unique(np.abs(row[row != 0]), return_counts=True)
    if reach <= MAX_DENSE_REACH:
        sums = 1  # bit k stands for the sum 2k − reach
        for size, count in zip(sizes.tolist(), counts.tolist(), strict=True):
            for power in range(count.bit_length()):  # lots of 1, 2, 4, … and the rest make up any count
                sums |= sums << size * min(2**power, count + 1 - 2**power)
        first, last = max(least + reach + 1, 0) // 2, (most + reach) // 2
        return bool((sums & (1 << last + 1) - 1) >> first)
    # Meet in the middle: list the sums of two halves of the row, and look for a matching pair.
    halves = [np.zeros(1, dtype=np.int64)] * 2
    for size, count in zip(sizes, counts, strict=True):
        halves.sort(key=len)
        if len(halves[0]) >= MAX_HALF_SUMS:
            return None
        halves[0] = np.unique(np.add.outer(halves[0], size * np.arange(-count, count + 1, 2)))
    left, right = halves
    return bool((np.searchsorted(right, least - left) < np.searchsorted(right, most - left, "right")).any())
