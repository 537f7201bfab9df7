"""Networks whose first layer takes real numbers, and whose later layers are binary.

Such a network has no Boolean circuit of its own. But in a game between an entity and a reference row, each feature is
a switch between two numbers, and over the switches it is an ordinary binary network. `Contrast` remembers the rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted
from explorer.model.classifier import Entry
from explorer.model.layers import Layer, Neurons
from explorer.model.model import Model
from explorer.model.network import Network, check_shape
from explorer.model.switches import Switches

GRID_BITS = 50
"""Between two rows, a neuron's weights are rounded so that Σ|w| ≤ 2^GRID_BITS."""


@dataclass(frozen=True, eq=False)
class RealNetwork:
    """Neuron j of the first layer fires when weights[j]·x ≥ thresholds[j]. The `later` layers read those neurons."""

    weights: np.ndarray
    thresholds: np.ndarray
    later: Network
    names: tuple[str, ...] = ()
    """Of the first layer's neurons, if any has one."""
    enters_at: ClassVar[Entry] = "numbers"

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

    def _identity(self) -> tuple[object, ...]:
        return self.weights.tobytes(), self.thresholds.tobytes(), self.later, self.names

    @property
    def n_features(self) -> int:
        return self.weights.shape[1]

    @property
    def n_outputs(self) -> int:
        return self.later.n_outputs

    @cached_property
    def slack(self) -> np.ndarray:
        """How far each neuron gives way, as a share of the sizes of its terms. It is more than they can round by.

        So a sum that meets its threshold fires, in whatever order its terms are added. A threshold just above a round
        number is how a file says "more than", and there the slack goes the other way.
        """
        above = self.thresholds - np.rint(self.thresholds * 1024) / 1024
        is_strict = (above > 0) & (above < 2e-11 * (1 + np.abs(self.thresholds)))
        return np.where(is_strict, -1, 1) * (self.n_features + 2) * 2.0**-GRID_BITS

    def leeway(self, sizes: np.ndarray) -> np.ndarray:
        """What the slack adds to each sum that is worked out from numbers of these sizes."""
        return sizes @ (self.slack * np.abs(self.weights).T)

    @property
    def least_sums(self) -> np.ndarray:
        """A neuron fires when its sum and the leeway reach this."""
        return self.thresholds - self.slack * np.abs(self.thresholds)

    def predict(self, entities: np.ndarray) -> np.ndarray:
        """The label or the class of each row of numbers."""
        budget.reserve(len(entities) * len(self.weights), "the first layer's outputs")
        fires = np.empty((len(entities), len(self.weights)), dtype=bool)
        step = max(256, 2**15 // max(self.weights.shape))
        for start in range(0, len(entities), step):
            rows = entities[start : start + step]
            fires[start : start + step] = rows @ self.weights.T + self.leeway(np.abs(rows)) >= self.least_sums
        return self.later.predict(fires)

    def for_class(self, k: int) -> "RealNetwork":
        return replace(self, later=self.later.for_class(k))

    @property
    def later_layers(self) -> tuple[Neurons, ...]:
        return self.later.layers

    def gains(self, changes: np.ndarray) -> np.ndarray:
        """What each row of changes to the features adds to the first layer's sums."""
        return changes @ self.weights.T

    def needs(self, on: np.ndarray, off: np.ndarray) -> np.ndarray:
        """What each first-layer neuron must gain to fire, on the way from each row of `off` to that of `on`."""
        return self.least_sums - self.leeway(np.abs(on) + np.abs(off)) - off @ self.weights.T

    def switched(self, switches: Switches) -> Network:
        on, off, features = switches.on, switches.off, switches.features
        halves = switches.totals(self.weights[:, features] * (on - off)[features] / 2)
        needed = self.least_sums - self.leeway(np.abs(on) + np.abs(off)) - self.weights @ ((on + off) / 2)
        reach = np.abs(halves).sum(axis=1)
        step = np.ldexp(1.0, np.frexp(reach)[1] - GRID_BITS)
        weights = np.rint(halves / step[:, None]).astype(np.int64)
        thresholds = np.ceil(np.clip(needed / step, -(2.0**52), 2.0**52)).astype(np.int64)
        common = np.maximum(np.gcd.reduce(weights, axis=1), 1)
        first = Layer.from_thresholds(weights // common[:, None], -(-thresholds // common), names=self.names)
        return Network((first, *self.later.layers))


@dataclass(frozen=True)
class Contrast(Network):
    """A real network between two rows."""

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
        layers = real.switched(Switches.between(pair[0], pair[1])).layers
        return cls(layers, real, tuple(pair[0].tolist()), tuple(pair[1].tolist()), rows)

    @property
    def whole(self) -> RealNetwork:
        return self.real

    @property
    def switches(self) -> Switches:
        return Switches.between(np.array(self.entity), np.array(self.reference))


def check_numbers(rows: np.ndarray) -> np.ndarray:
    """Refuse what would overflow a neuron's sum."""
    wrong = np.argwhere(~(np.abs(rows) < 1e100))
    if len(wrong):
        row, column = wrong[0].tolist()
        raise InputError(f"row {row + 1}, value {column + 1} is {rows[row, column]}, which is not a usable number")
    return rows


def is_real(model: Model) -> bool:
    return isinstance(model.classifier, RealNetwork)
