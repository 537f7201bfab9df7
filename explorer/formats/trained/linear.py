"""What units pass on, as weighted sums of bits. A bit is a feature or a neuron, and is worth ±1."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from explorer import budget
from explorer.model.layers import merged

EPSILON = float(np.finfo(np.float32).eps)
NONE = -1
"""Fills a row of bits or of taps that is shorter than the others."""


@dataclass(frozen=True, eq=False)
class Linear:
    """Unit j is worth offsets[j] + Σₖ weights[j, k] × (the bit with the number sources[j, k])."""

    sources: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray
    sizes: np.ndarray
    """A bound on the unit's absolute value, and on each partial sum."""
    grains: np.ndarray
    """A power of two that divides every value. With the size, it tells whether float32 adds exactly."""
    noise: np.ndarray
    """How far the training tool's float32 may stray from the value."""

    @classmethod
    def constant(cls, value: float) -> Self:
        values = np.array([value], dtype=np.float64)
        return cls(np.full((1, 1), NONE), np.zeros((1, 1)), values, np.abs(values), _grain(values), np.zeros(1))

    @classmethod
    def stacked(cls, parts: Sequence["Linear"]) -> Self:
        """The units of all the parts, one after another."""
        terms = max(part.weights.shape[1] for part in parts)
        budget.reserve(32 * terms * sum(map(len, parts)), "joining the units")

        def widened(rows: np.ndarray, fill: int) -> np.ndarray:
            return np.pad(rows, [(0, 0), (0, terms - rows.shape[1])], constant_values=fill)

        return cls(
            np.vstack([widened(part.sources, NONE) for part in parts]),
            np.vstack([widened(part.weights, 0) for part in parts]),
            np.concatenate([part.offsets for part in parts]),
            np.concatenate([part.sizes for part in parts]),
            np.concatenate([part.grains for part in parts]),
            np.concatenate([part.noise for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.weights)

    def scaled(self, slopes: np.ndarray, intercepts: np.ndarray) -> "Linear":
        sizes = np.abs(slopes) * self.sizes + np.abs(intercepts)
        grains = np.minimum(_grain(slopes) * self.grains, _grain(intercepts))
        noise = np.abs(slopes) * self.noise + _rounding(sizes, grains)
        offsets = slopes * self.offsets + intercepts
        return Linear(self.sources, slopes[:, None] * self.weights, offsets, sizes, grains, noise)

    def combined(self, taps: np.ndarray, kernel: np.ndarray) -> "Linear":
        """New unit j is Σₜ kernel[j, t] × (unit taps[j, t]). One row of taps serves all the new units."""
        budget.reserve(64 * kernel.size * self.weights.shape[1], "multiplying by the weights")
        sources, weights = merged(
            self.sources[taps].reshape(len(taps), -1),
            (kernel[:, :, None] * self.weights[taps]).reshape(len(kernel), -1),
        )
        sizes = (np.abs(kernel) * self.sizes[taps]).sum(axis=1)
        grains = (_grain(kernel) * self.grains[taps]).min(axis=1)
        noise = (np.abs(kernel) * self.noise[taps]).sum(axis=1) + _rounding(sizes, grains)
        offsets = (kernel * self.offsets[taps]).sum(axis=1)
        return Linear(np.broadcast_to(sources, weights.shape), weights, offsets, sizes, grains, noise)


@dataclass(frozen=True, eq=False)
class Levels:
    """Units with a few values each. Unit j is worth values[j, k] when the first k of its bits are on."""

    bits: np.ndarray
    values: np.ndarray
    """A unit with fewer levels than the others repeats its last."""
    noise: np.ndarray
    """How far float32 strays from these values, as it does in x + (sign(x) - x)."""

    def linear(self) -> Linear:
        values = self.values
        middles = (values[:, 0] + values[:, -1]) / 2
        sizes, grains = np.abs(values).max(axis=1), _grain(values).min(axis=1)
        # A quantiser's steps differ only by float32's rounding. Made equal again, they keep the next weights small.
        steps = np.diff(values)
        even = (steps != 0) * ((values[:, -1] - values[:, 0]) / np.maximum((steps != 0).sum(axis=1), 1))[:, None]
        moved = np.abs(np.cumsum(steps - even, axis=1)).max(axis=1)
        is_even = moved <= 2 * EPSILON * sizes
        steps = np.where(is_even[:, None], even, steps)
        return Linear(self.bits, steps / 2, middles, sizes, grains, self.noise + moved * is_even)


def spread(sources: np.ndarray, weights: np.ndarray, columns: int) -> np.ndarray:
    """The rows as a full matrix."""
    budget.reserve(8 * len(weights) * columns, "the matrix of weights")
    matrix = np.zeros((len(weights), columns + 1), dtype=weights.dtype)
    np.put_along_axis(matrix, sources, weights, axis=1)  # NONE lands in the spare column
    return matrix[:, :columns]


def _grain(values: np.ndarray) -> np.ndarray:
    """The largest power of two that divides each value."""
    fractions, exponents = np.frexp(values)
    digits = np.ldexp(fractions, 53).astype(np.int64)
    return np.where(values == 0, np.inf, np.ldexp((digits & -digits).astype(np.float64), exponents - 53))


def _rounding(sizes: np.ndarray, grains: np.ndarray) -> np.ndarray:
    """The float32 error in a sum, which is 0 if all its terms fit the 24 bits of one number."""
    last_bit = np.ldexp(1.0, np.frexp(sizes)[1] - 24)
    return np.where(grains >= last_bit, 0, EPSILON * sizes)
