"""The rows that a network learns from. They keep their raw numbers, so that they can be blurred."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from explorer import budget
from explorer.model.network import Network

_MOST_BLUR = 0.5
_MOST_BLURRED_CELLS = 2**23


class Input(NamedTuple):
    """It is 1 where a column's value lies above one bound, and not above the other."""

    column: int
    above: float
    at_most: float = np.inf
    optional: bool = False
    """Whether it is one of the many thresholds of a column whose bins are automatic."""


@dataclass(frozen=True, eq=False)
class Examples:
    values: np.ndarray
    """For each column, every row's number, bit or category's index."""
    spreads: np.ndarray
    """Each column's standard deviation, or NaN if it does not hold numbers."""
    inputs: tuple[Input, ...]
    classes: np.ndarray
    class_weights: np.ndarray
    """How much a row of each class counts."""

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return replace(self, values=self.values[:, rows], classes=self.classes[rows])

    @property
    def n_classes(self) -> int:
        return len(self.class_weights)

    @property
    def weights(self) -> np.ndarray:
        return self.class_weights[self.classes]

    def with_inputs(self, places: np.ndarray) -> Self:
        return replace(self, inputs=tuple(self.inputs[i] for i in places))

    def bits(self) -> np.ndarray:
        budget.reserve(2 * len(self) * len(self.inputs), "training")
        bits = np.empty((len(self.inputs), len(self)), dtype=np.uint8)
        for i, (column, above, at_most, _) in enumerate(self.inputs):
            bits[i] = (self.values[column] > above) & (self.values[column] <= at_most)
        return np.ascontiguousarray(bits.T)

    def right(self, network: Network) -> np.ndarray:
        return network.predict(self.bits()) == self.classes

    def blurred(self, n_rows: int, rng: np.random.Generator) -> Self:
        """About that many noisy copies of the rows, and one of each at least.

        Numbers get Gaussian noise, and some of the other cells come from another row. That tells the network how near
        a number is to a threshold, which its bits do not, and keeps it from learning the rows by heart.
        Few rows in many columns get the most noise. Its constants were found by experiment.
        """
        n_columns = len(self.values)
        blur = min(0.4 * n_columns**0.5 / len(self) ** 0.3, _MOST_BLUR)
        n_copies = max(1, min(n_rows, _MOST_BLURRED_CELLS // n_columns) // len(self))
        budget.reserve(8 * n_copies * self.values.size, "training")
        copies = self[np.repeat(np.arange(len(self)), n_copies)]
        for values, spread in zip(copies.values, self.spreads, strict=True):
            if np.isnan(spread):
                swapped = rng.random(len(values)) < blur / 8
                values[swapped] = rng.choice(values, swapped.sum())
            else:
                values += blur * spread * rng.standard_normal(len(values))
        return copies
