"""Binary neural networks. `layers.py` defines a neuron."""

import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted
from explorer.model.classifier import Entry
from explorer.model.convolution import Pooling
from explorer.model.layers import MAX_CONNECTIONS, Layer, Neurons, Sparse, Wiring
from explorer.model.scaling import Real
from explorer.model.switches import Switches
from explorer.runtime import threads

NARROW_REACH = 2**14 - 1
"""Below this Σ|w|, the compilers keep sums in 16 bits."""


@dataclass(frozen=True)
class Network:
    """Layers of neurons. Several outputs are class scores: the largest wins, and the first wins a tie."""

    layers: tuple[Neurons, ...]
    enters_at: ClassVar[Entry] = "network"

    def __post_init__(self) -> None:
        if not self.layers:
            raise InputError("a network needs at least one layer")
        dense = [layer for layer in self.layers if isinstance(layer, Layer)]
        # Only dense layers and the outputs are held to MAX_WIDTH. The other kinds check their own limits.
        widths = [len(layer) if isinstance(layer, Layer) else min(len(layer), 1) for layer in self.layers[:-1]]
        check_shape([min(self.n_features, 1), *widths, self.n_outputs])  # it may follow a wide layer on real numbers
        budget.at_most(max((layer.weights.size for layer in dense), default=0), MAX_CONNECTIONS, "weights in a layer")
        for number, (before, layer) in enumerate(pairwise(self.layers), start=2):
            if layer.n_inputs != len(before):
                has = counted(layer.n_inputs, "input")
                if isinstance(layer, Layer):
                    has = f"{counted(layer.n_inputs, 'weight')} per neuron"
                raise InputError(
                    f"layer {number} has {has}, but layer {number - 1} has {counted(len(before), 'neuron')}"
                )
        if self.layers[-1].levels:
            raise InputError("only hidden units can have 'levels'")
        if self.n_outputs > 1 and isinstance(self.layers[-1], Pooling):
            raise InputError("the last layer's neurons are class scores, which pooling does not give")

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

    def __repr__(self) -> str:
        return f"<Network {'-'.join(map(str, self.shape))}>"

    @property
    def n_features(self) -> int:
        return self.layers[0].n_inputs

    @property
    def n_outputs(self) -> int:
        return len(self.layers[-1])

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.n_features, *map(len, self.layers))

    @property
    def unit_shape(self) -> tuple[int, ...]:
        """As it is shown: a unit with several levels counts once."""
        return (self.n_features, *(len(layer) // layer.n_rows * len(layer.units) for layer in self.layers))

    def predict(self, entities: np.ndarray) -> np.ndarray:
        """The label of each row of 0/1 features, or its class where there are several outputs."""
        labels = np.empty(len(entities), dtype=np.uint8 if self.n_outputs <= 256 else np.uint16)
        if self._is_worth_packing(len(entities)):
            return np.concatenate(list(self._predict_packed(entities)), out=labels, casting="unsafe")
        step = max(64, 2**16 // max(self.shape))
        for start in range(0, len(entities), step):
            bits = entities[start : start + step]
            for layer in self.layers[:-1]:
                bits = layer.fires(bits)
            labels[start : start + step] = self._decide(bits)
        return labels

    @cached_property
    def _n_wires(self) -> int:
        return sum(layer.n_wires for layer in self.layers)

    def _is_worth_packing(self, n_entities: int) -> bool:
        """Loading numba takes as long as numpy needs for 2³² weights. The window's process never asks for so many."""
        if n_entities < 1024 or len(self.layers) == 1 or self._n_wires < 2048:
            return False
        if "explorer.model.packed" in sys.modules:
            return True
        return n_entities >= 2**14 and n_entities * self._n_wires >= 2**32

    def _predict_packed(self, entities: np.ndarray) -> Iterator[np.ndarray]:
        from explorer.model.packed import BLOCK, pack

        hidden = pack(self.layers[:-1], self.n_features)

        def work(start: int, stop: int) -> np.ndarray:
            return self._decide(hidden.fires(entities[start:stop]))

        step = BLOCK * max(1, 2**11 // max(self.n_features, hidden.n_outputs))
        return threads.in_slices("Predicting", work, len(entities), step)

    def _decide(self, bits: np.ndarray) -> np.ndarray:
        if self.n_outputs == 1:
            return self.layers[-1].fires(bits)[:, 0]
        classes, whole_biases = self._tie_order
        return classes[(self.layers[-1].sums(bits)[:, classes].astype(np.int64) + whole_biases).argmax(axis=1)]

    @cached_property
    def _tie_order(self) -> tuple[np.ndarray, np.ndarray]:
        """The classes, in the order in which they win where the scores' whole parts tie, and their biases' whole parts.

        Sums are integers, so a bias's fraction matters only then. The whole parts are shifted to fit 64 bits.
        """
        biases, hopeless = self.layers[-1].biases, -2 * int(self.layers[-1].reach.max()) - 1
        classes, highest = sorted(range(len(biases)), key=lambda k: -(biases[k] % 1)), math.floor(max(biases))
        return np.array(classes), np.array([max(math.floor(biases[k]) - highest, hopeless) for k in classes])

    def _duel(self, k: int) -> Layer:
        """A neuron per rival of class k, which fires when k beats that rival."""
        scores = self.layers[-1]
        rivals = [j for j in range(len(scores)) if j != k]
        leads = [scores.biases[k] - scores.biases[j] for j in rivals]
        thresholds = [
            math.floor(-lead) + 1 if j < k else math.ceil(-lead) for j, lead in zip(rivals, leads, strict=True)
        ]
        weights = scores.weights
        return Layer.from_thresholds(weights[k] - weights[rivals], thresholds)

    def for_class(self, k: int) -> "Network":
        """The network with one output, which fires when this one predicts class k."""
        hidden, last = self.layers[:-1], self.layers[-1]
        if self.n_outputs == 1:
            return self if k else Network((*hidden, Layer.from_thresholds(-last.weights, 1 - last.thresholds)))
        duel = self._duel(k)
        return Network((*hidden, duel) if len(duel) == 1 else (*hidden, duel, _all_of(len(duel))))

    def switched(self, switches: Switches) -> "Network":
        return Network((self.layers[0].switched(switches), *self.layers[1:]))

    @property
    def later_layers(self) -> tuple[Neurons, ...]:
        return self.layers[1:]

    def gains(self, changes: np.ndarray) -> np.ndarray:
        """What each row of changes to the features adds to the first layer's sums."""
        return self.layers[0].gains(changes)

    def needs(self, on: np.ndarray, off: np.ndarray) -> np.ndarray:
        """What each first-layer neuron must gain to fire, on the way from each row of `off` to that of `on`."""
        return self.layers[0].thresholds - self.layers[0].sums(off).astype(np.int64)

    def requiring(self, checks: Layer) -> "Network":
        """The network that fires when this one does and all the `checks` do. They may have further inputs."""
        layers: list[Neurons] = []
        guard: Layer = checks
        for layer in self.layers:  # the guard's neurons, and its inputs after the first layer, come first
            own, shift = layer.wiring, guard.n_inputs if layers else 0
            moved = Wiring(own.neurons + len(guard), own.sources + shift, own.weights)
            both = Wiring(*map(np.concatenate, zip(guard.wiring, moved, strict=True)))
            inputs = len(layers[-1]) if layers else checks.n_inputs
            layers.append(Sparse.from_thresholds(inputs, both, [*guard.thresholds, *layer.thresholds]))
            guard = _all_of(len(guard))
        return Network((*layers, _all_of(len(layers[-1]))))

    def with_layer(self, number: int, layer: Neurons) -> "Network":
        return Network((*self.layers[:number], layer, *self.layers[number + 1 :]))

    def with_neuron(self, layer: int, unit: int, weights: Sequence[Real], bias: Real) -> "Network":
        """With new weights for one neuron's `inputs_of`, in lowest integer terms again."""
        is_last = layer == len(self.layers) - 1
        return self.with_layer(layer, self.layers[layer].with_neuron(unit, weights, bias, one_scale=is_last))

    def trace(self, entity: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each layer's sums w·x and 0/1 outputs for one entity."""
        bits, steps = entity[None], []
        for layer in self.layers:
            sums, bits = layer.sums(bits), layer.fires(bits)
            steps.append((sums[0].astype(np.int64), bits[0]))
        return steps

    def neuron_name(self, layer: int, unit: int) -> str:
        """Its own name; or h3 with one hidden layer, h2.3 with several; o, or o0, o1… by class."""
        own = self.layers[layer]
        if layer < len(self.layers) - 1:
            return own.name(unit, self._prefix(layer))
        if own.names and own.names[own.row_of(unit)]:
            return own.name(unit, "o")
        return "o" if self.n_outputs == 1 else f"o{unit}"

    def unit_name(self, layer: int, unit: int) -> str:
        """The name of one of the layer's `units`: a neuron, a filter, or the rows of a unit with several levels."""
        if layer == len(self.layers) - 1 and self.layers[layer].n_rows == self.n_outputs:
            return self.neuron_name(layer, unit)
        return self.layers[layer].unit_name(unit, self._prefix(layer))

    def _prefix(self, layer: int) -> str:
        return "h" if len(self.layers) == 2 else f"h{layer + 1}."

    def seen_by(self, layer: int, neuron: int) -> list[np.ndarray]:
        """What a neuron's output rests on: some features, and then some neurons of each layer before its own."""
        seen = [self.layers[layer].inputs_of(neuron)[0]]
        for before in reversed(self.layers[:layer]):
            seen.insert(0, before.inputs_of_any(seen[0]))
        return seen


def _all_of(inputs: int) -> Layer:
    """One neuron, the "and" of its inputs."""
    return Layer.from_thresholds(np.ones((1, inputs)), [inputs])


def check_shape(shape: Sequence[int]) -> None:
    """Refuse a dense network of these widths, inputs first, if it is empty or past the limits."""
    if len(shape) < 2 or min(shape) < 1:
        raise InputError("a network needs at least one feature, and at least one neuron in each layer")
    budget.at_most(shape[0], budget.MAX_FEATURES, "features")
    budget.at_most(len(shape) - 1, budget.MAX_LAYERS, "layers")
    budget.at_most(max(shape[1:]), budget.MAX_WIDTH, "neurons in a layer")
