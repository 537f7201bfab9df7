"""How a classifier's answers compare with the true classes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_POOR_RECALL = 0.6


@dataclass(frozen=True)
class Confusion:
    counts: tuple[tuple[int, ...], ...]
    """A row for each true class, and a column for each predicted one."""

    @classmethod
    def of(cls, classes: np.ndarray, predicted: np.ndarray, n_classes: int) -> Self:
        counts = np.zeros((n_classes, n_classes), dtype=np.int64)
        np.add.at(counts, (classes, predicted), 1)
        return cls(tuple(map(tuple, counts.tolist())))

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.counts) / np.sum(self.counts))

    @property
    def balanced_accuracy(self) -> float:
        """The mean, over the classes that have rows, of the share of their rows that is right."""
        return float(np.mean([row[k] / sum(row) for k, row in enumerate(self.counts) if any(row)]))

    @property
    def neglected(self) -> int | None:
        """The worst found of the classes that have at most 2/3 of the largest one's rows, if it is poorly found."""
        sizes = list(map(sum, self.counts))
        recalls = {k: self.counts[k][k] / size for k, size in enumerate(sizes) if 0 < 3 * size <= 2 * max(sizes)}
        poor = [k for k, recall in recalls.items() if recall < min(_POOR_RECALL, self.accuracy)]
        return min(poor, key=recalls.__getitem__, default=None)

    @property
    def majority(self) -> float:
        """The accuracy of always answering the commonest class."""
        return float(max(map(sum, self.counts)) / np.sum(self.counts))
