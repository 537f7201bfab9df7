"""Binary neural networks, and the one definition of a neuron.

Inputs are ±1. A neuron gives +1 if w·x + b ≥ 0, else -1. Weights are integers, so that is
w·x ≥ threshold with an integer threshold. Prediction, the formula and the compilers read that form alone.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted

Real = int | float | Decimal | Fraction

WEIGHT_GRID = 2**60
"""A row's absolute weights sum to at most this, so sums and their differences fit in 64 bits."""
NARROW_REACH = 2**14 - 1
"""Below this Σ|w|, the compilers keep sums in 16 bits."""
BIAS_GRID = 10**24
"""Biases are rounded down to multiples of 1/BIAS_GRID. That keeps the threshold and prints as a decimal."""


@dataclass(frozen=True, eq=False)
class Layer:
    weights: np.ndarray
    """int64, a row per neuron."""
    biases: tuple[Fraction, ...]
    rounded: bool = False
    """Whether the weights that it was made from had no exact form within WEIGHT_GRID."""

    @classmethod
    def from_real(cls, weights: Sequence[Sequence[Real]], biases: Sequence[Real], *, one_scale: bool = False) -> Self:
        """Scale each row to integers. Class scores are compared across rows, so they need `one_scale`."""
        blocks = [range(len(weights))] if one_scale else [range(j, j + 1) for j in range(len(weights))]
        rows: list[list[int]] = []
        scaled: list[Fraction] = []
        rounded = False
        for block in blocks:
            integers, scale, exact = _to_integers([weights[j] for j in block])
            rounded |= not exact
            rows += integers
            scaled += [Fraction(math.floor(Fraction(biases[j]) * scale * BIAS_GRID), BIAS_GRID) for j in block]
        return cls(np.array(rows, dtype=np.int64), tuple(scaled), rounded)

    @classmethod
    def from_thresholds(cls, weights: np.ndarray, thresholds: Iterable[int]) -> Self:
        """Neurons that fire when w·x ≥ threshold."""
        return cls(np.array(weights, dtype=np.int64), tuple(Fraction(-int(t)) for t in thresholds))

    def __eq__(self, other: object) -> bool:
        same_biases = isinstance(other, Layer) and self.biases == other.biases
        return same_biases and isinstance(other, Layer) and np.array_equal(self.weights, other.weights)

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def reach(self) -> np.ndarray:
        """Σ|w| per neuron: its sum lies in [-reach, reach]."""
        return np.abs(self.weights).sum(axis=1)

    @cached_property
    def thresholds(self) -> np.ndarray:
        """The least sum that fires, brought within one of the neuron's reach."""
        pairs = zip(self.biases, self.reach.tolist(), strict=True)
        return np.array([min(max(math.ceil(-b), -reach), reach + 1) for b, reach in pairs], dtype=np.int64)

    @cached_property
    def quotas(self) -> np.ndarray:
        """The paper's d: a neuron fires when the inputs with the sign of their weight weigh at least d."""
        return (self.thresholds + self.reach + 1) // 2

    @cached_property
    def _matrix(self) -> np.ndarray:
        # BLAS multiplies floats only, and they are exact while the sums fit the mantissa.
        reach = self.reach.max()
        return self.weights.T.astype(np.float32 if reach < 2**23 else np.float64 if reach < 2**52 else np.int64)

    def sums(self, bits: np.ndarray) -> np.ndarray:
        """w·x for each row of 0/1 inputs, where 0 stands for -1."""
        signs = bits.astype(self._matrix.dtype)
        signs *= 2
        signs -= 1
        return signs @ self._matrix

    def fires(self, bits: np.ndarray) -> np.ndarray:
        return self.sums(bits) >= self.thresholds.astype(self._matrix.dtype)


def _to_integers(rows: Sequence[Sequence[Real]]) -> tuple[list[list[int]], Fraction, bool]:
    """The rows in lowest integer terms, the scale that took them there, and whether that was exact."""
    exact = {weight: Fraction(weight) for row in rows for weight in row}
    scale = Fraction(math.lcm(*(weight.denominator for weight in exact.values())))
    integers = {weight: int(value * scale) for weight, value in exact.items()}
    common = math.gcd(*integers.values()) or 1
    reach = max(sum(abs(integers[weight]) for weight in row) for row in rows)
    if not (fits := reach <= WEIGHT_GRID * common):
        shrink = Fraction(WEIGHT_GRID - len(rows[0]), reach)
        integers = {weight: round(value * shrink) for weight, value in integers.items()}
        scale *= shrink
        common = math.gcd(*integers.values())
    return [[integers[weight] // common for weight in row] for row in rows], scale / common, fits


@dataclass(frozen=True)
class Network:
    """Layers of neurons. Several outputs are class scores: the largest wins, and the first wins a tie."""

    layers: tuple[Layer, ...]

    def __post_init__(self) -> None:
        if not self.layers:
            raise InputError("a network needs at least one layer")
        check_shape(self.shape)
        for number, (before, layer) in enumerate(pairwise(self.layers), start=2):
            if layer.weights.shape[1] != len(before):
                raise InputError(
                    f"layer {number} has {counted(layer.weights.shape[1], 'weight')} per neuron, "
                    f"but layer {number - 1} has {counted(len(before), 'neuron')}"
                )

    @classmethod
    def from_real(cls, layers: Sequence[tuple[Sequence[Sequence[Real]], Sequence[Real]]]) -> Self:
        """From each layer's weights (a row per neuron) and biases."""
        last = len(layers) - 1
        return cls(tuple(Layer.from_real(*layer, one_scale=k == last) for k, layer in enumerate(layers)))

    @classmethod
    def random(cls, shape: Sequence[int], seed: int = 0) -> Self:
        """Weights of ±1, and biases uniform in (-1, 1)."""
        check_shape(shape)
        rng = np.random.default_rng(seed)
        layers = []
        for inputs, width in pairwise(shape):
            weights = rng.choice([-1, 1], size=(width, inputs))
            layers.append(Layer(weights, tuple(Fraction(int(b), 100) for b in rng.integers(-99, 100, width))))
        return cls(tuple(layers))

    @property
    def n_features(self) -> int:
        return self.layers[0].weights.shape[1]

    @property
    def n_outputs(self) -> int:
        return len(self.layers[-1])

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.n_features, *map(len, self.layers))

    def predict(self, entities: np.ndarray) -> np.ndarray:
        """The label of each row of 0/1 features, or its class where there are several outputs."""
        labels = np.empty(len(entities), dtype=np.uint8 if self.n_outputs <= 256 else np.uint16)
        step = max(64, 2**16 // max(self.shape))
        for start in range(0, len(entities), step):
            bits = entities[start : start + step]
            for layer in self.layers[:-1]:
                bits = layer.fires(bits)
            labels[start : start + step] = self._decide(bits)
        return labels

    def _decide(self, bits: np.ndarray) -> np.ndarray:
        if self.n_outputs == 1:
            return self.layers[-1].fires(bits)[:, 0]
        return np.argmax([duel.fires(bits).all(axis=1) for duel in self._duels], axis=0)

    @cached_property
    def _duels(self) -> list[Layer]:
        return [self._duel(k) for k in range(self.n_outputs)]

    def _duel(self, k: int) -> Layer:
        """A neuron per rival of class k, which fires when k beats that rival."""
        scores = self.layers[-1]
        rivals = [j for j in range(len(scores)) if j != k]
        leads = [scores.biases[k] - scores.biases[j] for j in rivals]
        thresholds = [
            math.floor(-lead) + 1 if j < k else math.ceil(-lead) for j, lead in zip(rivals, leads, strict=True)
        ]
        return Layer.from_thresholds(scores.weights[k] - scores.weights[rivals], thresholds)

    def for_class(self, k: int) -> "Network":
        """The network with one output, which fires when this one predicts class k."""
        hidden, last = self.layers[:-1], self.layers[-1]
        if self.n_outputs == 1:
            return self if k else Network((*hidden, Layer.from_thresholds(-last.weights, 1 - last.thresholds)))
        duel = self._duel(k)
        beats_all = Layer.from_thresholds(np.ones((1, len(duel))), [len(duel)])
        return Network((*hidden, duel) if len(duel) == 1 else (*hidden, duel, beats_all))

    def focused(self, free: Sequence[int], entity: np.ndarray) -> "Network":
        """The network over the features in `free`, with the others held at the entity's values."""
        first = self.layers[0]
        signs = 2 * entity.astype(np.int64) - 1
        signs[list(free)] = 0
        biases = tuple(b + held for b, held in zip(first.biases, (first.weights @ signs).tolist(), strict=True))
        return Network((Layer(first.weights[:, list(free)], biases), *self.layers[1:]))

    def with_neuron(self, layer: int, unit: int, weights: Sequence[Real], bias: Real) -> "Network":
        """With one neuron changed, and in lowest integer terms again."""
        old = self.layers[layer]
        rows, biases = old.weights.tolist(), list(old.biases)
        rows[unit], biases[unit] = list(weights), Fraction(bias)
        new = Layer.from_real(rows, biases, one_scale=layer == len(self.layers) - 1)
        return Network((*self.layers[:layer], new, *self.layers[layer + 1 :]))

    def most_swaying(self, entity: np.ndarray, count: int) -> list[int]:
        """The features whose flips each move the one output's sum furthest towards the other label."""
        bits = entity ^ np.eye(self.n_features, dtype=np.uint8)
        for layer in self.layers[:-1]:
            bits = layer.fires(bits)
        sums = self.layers[-1].sums(bits)[:, 0]
        return np.argsort(sums if self.predict(entity[None])[0] else -sums, kind="stable")[:count].tolist()

    def trace(self, entity: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each layer's sums w·x and 0/1 outputs for one entity."""
        bits, steps = entity[None], []
        for layer in self.layers:
            sums, bits = layer.sums(bits), layer.fires(bits)
            steps.append((sums[0].astype(np.int64), bits[0]))
        return steps

    def neuron_name(self, layer: int, unit: int) -> str:
        """h3 with one hidden layer, h2.3 with several; o, or o0, o1… by class."""
        if layer == len(self.layers) - 1:
            return "o" if self.n_outputs == 1 else f"o{unit}"
        return f"h{unit + 1}" if len(self.layers) == 2 else f"h{layer + 1}.{unit + 1}"


def check_shape(shape: Sequence[int]) -> None:
    """Refuse a network of these widths, inputs first, if it is empty or past the limits."""
    if len(shape) < 2 or min(shape) < 1:
        raise InputError("a network needs at least one feature, and at least one neuron in each layer")
    budget.at_most(shape[0], budget.MAX_FEATURES, "features")
    budget.at_most(len(shape) - 1, budget.MAX_LAYERS, "layers")
    budget.at_most(max(shape[1:]), budget.MAX_WIDTH, "neurons in a layer")
