"""Networks whose first layer takes real numbers, and whose later layers are binary.

Such a network has no Boolean circuit of its own. But in a game between an entity and a reference row, each feature is
a switch between two numbers, and over the switches it is an ordinary binary network.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted
from explorer.model.classifier import Entry
from explorer.model.layers import GATHERED, Layer, Neurons, Sparse, Wiring, check_size, merged
from explorer.model.network import Network, check_shape
from explorer.model.quantiser import Quantiser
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
    sources: np.ndarray | None = None
    """The feature that each weight is for, where each neuron reads a few of `n_inputs`, as in a convolution."""
    n_inputs: int = 0
    quantiser: Quantiser | None = None
    """What the features pass first. `gains` and `needs` take the numbers that have `entered`."""
    enters_at: ClassVar[Entry] = "numbers"

    def __post_init__(self) -> None:
        if self.weights.ndim != 2 or self.thresholds.shape != (len(self.weights),):
            raise InputError("the real layer needs a row of weights and a threshold for each neuron")
        check_shape([self.n_features, len(self.weights) if self.sources is None else 1, *[1] * len(self.later.layers)])
        if self.sources is not None:
            check_size(len(self.weights), self.weights.size)
            if self.sources.shape != self.weights.shape or not np.isin(self.sources, range(self.n_inputs)).all():
                raise InputError(f"the real layer needs a source from 0 to {self.n_inputs - 1} for each weight")
        if self.quantiser and len(self.quantiser.kinds) != self.n_features:
            raise InputError(f"the quantiser needs a staircase for each of {counted(self.n_features, 'feature')}")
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
        wiring = None if self.sources is None else (self.sources.tobytes(), self.n_inputs)
        return self.weights.tobytes(), self.thresholds.tobytes(), self.later, self.names, wiring, self.quantiser

    @property
    def n_features(self) -> int:
        return self.weights.shape[1] if self.sources is None else self.n_inputs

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
        return np.where(is_strict, -1, 1) * (self.weights.shape[1] + 2) * 2.0**-GRID_BITS

    def entered(self, rows: np.ndarray) -> np.ndarray:
        """The numbers that the first layer adds up."""
        return self.quantiser(rows) if self.quantiser else rows

    def _products(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each neuron's sum for each row, with these weights in the place of its own."""
        if self.sources is None:
            return rows @ weights.T
        flat, step = rows.reshape(-1, self.n_inputs), max(1, GATHERED // weights.size)
        sums = np.empty((len(flat), len(weights)))
        for start in range(0, len(flat), step):
            some = slice(start, start + step)
            sums[some] = np.einsum("rjk,jk->rj", flat[some].take(self.sources, axis=1), weights)
        return sums.reshape(*rows.shape[:-1], len(weights))

    def leeway(self, sizes: np.ndarray) -> np.ndarray:
        """What the slack adds to each sum that is worked out from numbers of these sizes."""
        return self.slack * self._products(sizes, np.abs(self.weights))

    @property
    def least_sums(self) -> np.ndarray:
        """A neuron fires when its sum and the leeway reach this."""
        return self.thresholds - self.slack * np.abs(self.thresholds)

    def predict(self, entities: np.ndarray) -> np.ndarray:
        """The label or the class of each row of numbers."""
        step = max(1, 2**24 // len(self.weights))
        parts = np.split(entities, range(step, len(entities), step))
        return np.concatenate([self.later.predict(self.fires(part)) for part in parts])

    def fires(self, entities: np.ndarray) -> np.ndarray:
        """The first layer's outputs."""
        budget.reserve(len(entities) * len(self.weights), "the first layer's outputs")
        fires = np.empty((len(entities), len(self.weights)), dtype=bool)
        step = min(max(256, 2**15 // max(self.weights.shape)), max(1, 2**21 // len(self.weights)))
        for start in range(0, len(entities), step):
            budget.tick("Predicting")
            rows = self.entered(entities[start : start + step])
            fires[start : start + step] = self.gains(rows) + self.leeway(np.abs(rows)) >= self.least_sums
        return fires

    def for_class(self, k: int) -> "RealNetwork":
        return replace(self, later=self.later.for_class(k))

    @property
    def later_layers(self) -> tuple[Neurons, ...]:
        return self.later.layers

    def gains(self, changes: np.ndarray) -> np.ndarray:
        """What each row of changes to the features adds to the first layer's sums."""
        return self._products(changes, self.weights)

    def needs(self, on: np.ndarray, off: np.ndarray) -> np.ndarray:
        """What each first-layer neuron must gain to fire, on the way from each row of `off` to that of `on`."""
        return self.least_sums - self.leeway(np.abs(on) + np.abs(off)) - self.gains(off)

    def switched(self, switches: Switches) -> Network:
        on, off = self.entered(switches.on), self.entered(switches.off)
        heard, halves = self._halves(switches, (on - off) / 2)
        needed = self.least_sums - self.leeway(np.abs(on) + np.abs(off)) - self.gains((on + off) / 2)
        reach = np.abs(halves).sum(axis=1)
        step = np.ldexp(1.0, np.frexp(reach)[1] - GRID_BITS)
        weights = np.rint(halves / step[:, None]).astype(np.int64)
        thresholds = np.ceil(np.clip(needed / step, -(2.0**52), 2.0**52)).astype(np.int64)
        common = np.maximum(np.gcd.reduce(weights, axis=1), 1)
        weights, thresholds = weights // common[:, None], -(-thresholds // common)
        if heard is None:
            return Network((Layer.from_thresholds(weights, thresholds, names=self.names), *self.later.layers))
        neurons, places = np.nonzero(weights)
        wiring = Wiring(neurons, heard[neurons, places], weights[neurons, places])
        return Network(
            (Sparse.from_thresholds(len(switches), wiring, thresholds, names=self.names), *self.later.layers)
        )

    def edited_as(self, before: Network, after: Network) -> "RealNetwork":
        """With an edit that was made to its `switched` network. The first layer of that holds for two rows only."""
        if after is before:
            return self
        first, *later = after.layers
        if not later or replace(first, names=()) != replace(before.layers[0], names=()):
            raise InputError("the first layer takes real numbers, so only its neurons' names can be changed here")
        return replace(self, later=Network(tuple(later)), names=first.names)

    def _halves(self, switches: Switches, changes: np.ndarray) -> tuple[np.ndarray | None, np.ndarray]:
        """The switches that each neuron hears, or None for all of them, and its weight for each."""
        if self.sources is None:
            return None, switches.totals((self.weights * changes)[:, switches.features])
        return merged(switches.switch_of[self.sources], self.weights * changes[self.sources])


def check_numbers(rows: np.ndarray) -> np.ndarray:
    """Refuse what would overflow a neuron's sum."""
    wrong = np.argwhere(~(np.abs(rows) < 1e100))
    if len(wrong):
        row, column = wrong[0].tolist()
        raise InputError(f"row {row + 1}, value {column + 1} is {rows[row, column]}, which is not a usable number")
    return rows
