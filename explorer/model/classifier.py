"""What the program needs of a classifier, whatever form it comes in."""

from typing import Literal, Protocol

import numpy as np

from explorer.errors import InputError
from explorer.model.switches import Switches

Entry = Literal["network", "formula", "cnf", "sdd", "circuit", "numbers"]
"""A network on real numbers enters the pipeline only once it is `switched`."""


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

    def switched(self, switches: Switches) -> "Classifier":
        """The classifier whose features are the switches."""


def check_boolean(classifier: Classifier) -> None:
    if classifier.enters_at == "numbers":
        raise InputError(
            "this network takes real numbers, so it has no Boolean circuit of its own. It can predict, and be "
            "explained against a background; the window shows its circuit between an entity and one reference row"
        )
