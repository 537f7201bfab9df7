"""Networks whose first layer takes real numbers, and whose later layers are binary.

Such a network has no Boolean circuit of its own. But in a game between an entity and a reference row, each feature
only chooses between two numbers, and over those choices it is an ordinary binary network: a `Contrast`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NoReturn, Self

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted
from explorer.model.layers import Layer
from explorer.model.model import Model
from explorer.model.network import Network, check_shape

GRID_BITS = 50
"""Between two rows, a neuron's weights are rounded so that Σ|w| ≤ 2^GRID_BITS."""


@dataclass(frozen=True, eq=False)
class RealNetwork:
    """Neuron j of the first layer fires when weights[j]·x ≥ thresholds[j]. The `later` layers read those neurons."""

    weights: np.ndarray
    thresholds: np.ndarray
    later: Network

    def __post_init__(self) -> None:
        if self.weights.ndim != 2 or self.thresholds.shape != (len(self.weights),):
            raise InputError("the real layer needs a row of weights and a threshold for each neuron")
        check_shape([self.n_features, len(self.weights), *[1] * len(self.later.layers)])
        if not (np.abs(self.weights) < 1e100).all() or not (np.abs(self.thresholds) < 1e100).all():
            raise InputError("the real layer's weights and thresholds must be finite")
        if self.later.n_features != len(self.weights):
            raise InputError(
                f"the real layer has {counted(len(self.weights), 'neuron')}, "
                f"but the next one has {counted(self.later.n_features, 'input')}"
            )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RealNetwork) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[bytes, bytes, Network]:
        return self.weights.tobytes(), self.thresholds.tobytes(), self.later

    @property
    def enters_at(self) -> NoReturn:
        raise only_scores()

    @property
    def n_features(self) -> int:
        return self.weights.shape[1]

    @property
    def n_outputs(self) -> int:
        return self.later.n_outputs

    def predict(self, entities: np.ndarray) -> np.ndarray:
        """The label or the class of each row of numbers."""
        budget.reserve(10 * len(entities) * len(self.weights), "the first layer's sums")
        return self.later.predict(entities @ self.weights.T >= self.thresholds)

    def for_class(self, k: int) -> "RealNetwork":
        return RealNetwork(self.weights, self.thresholds, self.later.for_class(k))

    def focused(self, free: Sequence[int], entity: np.ndarray) -> NoReturn:
        raise only_scores()

    def between(self, entity: np.ndarray, reference: np.ndarray) -> Network:
        """The binary network whose feature i is 1 for the entity's number, and 0 for the reference's."""
        halves = self.weights * (entity - reference) / 2
        needed = self.thresholds - self.weights @ ((entity + reference) / 2)
        reach = np.abs(halves).sum(axis=1)
        step = np.ldexp(1.0, np.frexp(reach)[1] - GRID_BITS)
        weights = np.rint(halves / step[:, None]).astype(np.int64)
        thresholds = np.ceil(np.clip(needed / step, -(2.0**52), 2.0**52)).astype(np.int64)
        common = np.maximum(np.gcd.reduce(weights, axis=1), 1)
        first = Layer.from_thresholds(weights // common[:, None], -(-thresholds // common))
        return Network((first, *self.later.layers))


def only_scores() -> InputError:
    return InputError(
        "this network takes real numbers, so it has no Boolean circuit of its own. It can predict, and be explained "
        "against a background; the window shows its circuit between an entity and one reference row"
    )


@dataclass(frozen=True)
class Contrast(Network):
    """A real network between two rows. Editing it gives a plain network, which has forgotten where it came from."""

    real: RealNetwork
    entity: tuple[float, ...]
    reference: tuple[float, ...]
    rows: np.ndarray = field(compare=False)
    """The table that the two may be picked from. It can be empty."""

    @classmethod
    def of(cls, real: RealNetwork, entity: Sequence[float], reference: Sequence[float], rows: np.ndarray) -> Self:
        if len(entity) != real.n_features or len(reference) != real.n_features:
            raise InputError(f"the entity and the reference need {counted(real.n_features, 'number')} each")
        pair = check_numbers(np.array([entity, reference], dtype=np.float64))
        layers = real.between(pair[0], pair[1]).layers
        return cls(layers, real, tuple(pair[0].tolist()), tuple(pair[1].tolist()), rows)


def check_numbers(rows: np.ndarray) -> np.ndarray:
    """Refuse what would overflow a neuron's sum."""
    wrong = np.argwhere(~(np.abs(rows) < 1e100))
    if len(wrong):
        row, column = wrong[0].tolist()
        raise InputError(f"row {row + 1}, value {column + 1} is {rows[row, column]}, which is not a usable number")
    return rows


def is_real(model: Model) -> bool:
    return isinstance(model.classifier, RealNetwork)


def without_contrast(model: Model) -> Model:
    """The network on real numbers, where the model shows one between two rows."""
    return replace(model, classifier=model.classifier.real) if isinstance(model.classifier, Contrast) else model
