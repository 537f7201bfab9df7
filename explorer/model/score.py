"""A class's score: the last layer's w·h + b in the file's own units, before any sigmoid or softmax."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Self

import numpy as np

from explorer.errors import InputError
from explorer.model.classifier import Classifier
from explorer.model.layers import Neurons, Sparse, Wiring
from explorer.model.network import Network
from explorer.model.real import RealNetwork
from explorer.model.switches import Switches


@dataclass(frozen=True)
class ClassScore:
    """It is `constant`, plus the `weights` of the last hidden neurons that fire."""

    network: Network | RealNetwork
    class_index: int

    @classmethod
    def of(cls, classifier: Classifier, class_index: int) -> Self:
        if not isinstance(classifier, Network | RealNetwork):
            raise InputError("only a network has class scores; a formula or a circuit gives just its label")
        if isinstance(classifier, Network) and len(classifier.layers) == 1:  # each feature stands for a hidden neuron
            n = classifier.n_features
            passing = Sparse.from_thresholds(n, Wiring(np.arange(n), np.arange(n), np.ones(n)), [0] * n)
            classifier = Network((passing, *classifier.layers))
        if not has_scores(classifier):
            raise InputError(
                "this network's output is not known as a weighted sum of binary neurons in units of its own, "
                "so it has no class score; its label can be explained"
            )
        return cls(classifier, class_index)

    @property
    def n_features(self) -> int:
        return self.network.n_features

    @property
    def hidden(self) -> tuple[Neurons, ...]:
        """Without a first layer on real numbers."""
        return (self.network.later if isinstance(self.network, RealNetwork) else self.network).layers[:-1]

    @cached_property
    def _terms(self) -> tuple[np.ndarray, float]:
        head = self.network.later_layers[-1]
        # A single output is the score of class 1, and class 0 has the opposite.
        row, sign = (self.class_index, 1) if len(head) > 1 else (0, 1 if self.class_index else -1)
        sources, whole = head.inputs_of(row)
        scale, weights = head.scale or 0.0, np.zeros(head.n_inputs)
        weights[sources] = sign * 2 * scale * whole
        try:
            return weights, sign * (float(Fraction(scale) * (head.biases[row] - int(whole.sum()))) + head.shift)
        except OverflowError:
            raise InputError("the class's bias is too large for its score to be a number") from None

    @property
    def weights(self) -> np.ndarray:
        return self._terms[0]

    @property
    def constant(self) -> float:
        return self._terms[1]

    def predict(self, entities: np.ndarray) -> np.ndarray:
        """The score of each row."""
        scores = np.empty(len(entities))
        step = max(1, 2**20 // max(len(self.weights), *map(len, self.hidden), self.n_features))
        for start in range(0, len(entities), step):
            bits = entities[start : start + step]
            if isinstance(self.network, RealNetwork):
                bits = self.network.fires(bits)
            for layer in self.hidden:
                bits = layer.fires(bits)
            scores[start : start + step] = bits @ self.weights + self.constant
        return scores

    def labels(self, entities: np.ndarray) -> np.ndarray:
        """1 where the class is the predicted one."""
        return self.network.predict(entities) == self.class_index

    def switched(self, switches: Switches) -> Self:
        return replace(self, network=self.network.switched(switches))


def has_scores(classifier: Classifier) -> bool:
    network = classifier.later if isinstance(classifier, RealNetwork) else classifier
    return isinstance(network, Network) and network.layers[-1].scale is not None


def score_name(class_name: str) -> str:
    """The second of two classes may go without a name."""
    return f"the score of {class_name or 'class 1'}"
