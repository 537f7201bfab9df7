"""What the program needs of a classifier, whatever form it comes in."""

from collections.abc import Sequence
from typing import Literal, Protocol

import numpy as np

Entry = Literal["network", "formula", "cnf", "sdd", "circuit"]


class Classifier(Protocol):
    @property
    def enters_at(self) -> Entry:
        """The stage of the pipeline that this classifier already is."""

    @property
    def n_features(self) -> int: ...

    @property
    def n_outputs(self) -> int:
        """1 for a Boolean classifier, and else the number of classes."""

    def predict(self, entities: np.ndarray) -> np.ndarray:
        """The label or the class of each row of 0/1 features."""

    def for_class(self, k: int) -> "Classifier":
        """The Boolean classifier whose label is 1 for class k."""

    def focused(self, free: Sequence[int], entity: np.ndarray) -> "Classifier":
        """The classifier over the features in `free`, with the others held at the entity's values."""
