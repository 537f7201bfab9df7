"""The bits that an import has made so far: first the features, then the neurons, block by block."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from explorer import budget
from explorer.errors import InputError
from explorer.formats.trained import inputs as entering
from explorer.formats.trained.bounds import UnitFunction
from explorer.formats.trained.inputs import SIGNS, Entrance, Inputs
from explorer.formats.trained.layering import Block, Sliding, to_layers
from explorer.formats.trained.linear import NONE, Levels, Linear, spread
from explorer.formats.trained.real_steps import tie_sides
from explorer.model.features import unnamed
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.quantiser import Quantiser
from explorer.model.real import RealNetwork
from explorer.model.scaling import biases_for

MAX_STAGES = 256


class Circuitry:
    def __init__(self, shape: tuple[int, ...], inputs: Inputs, dtype: np.dtype) -> None:
        """`shape` and `dtype` are those of one entity."""
        self.shape, self.inputs, self.dtype = shape, inputs, dtype
        self.width = math.prod(shape)
        self._entrance: Entrance | None = None
        self._is_real = False
        self._unstated = False
        self._n_bits = 0
        self._blocks: list[Block] = []
        self._real_layer: tuple[np.ndarray, np.ndarray, np.ndarray | None] | None = None
        self._quantiser: Quantiser | None = None
        self.units: tuple[float | None, float] = None, 0.0
        """The last layer's scale and shift."""
        self._notes: list[str] = []
        self._stages = self._held = 0

    # The input.

    def enter(self, function: UnitFunction) -> Levels:
        """The input's units as bits, after the function that the network applies to each."""
        entrance = self._entrance_for(function)
        if self._is_real or (self._entrance and self._entrance.features != entrance.features):
            raise InputError("two branches read the input in different ways, which is not supported")
        if self._entrance is None:
            self._entrance, self._n_bits = entrance, len(entrance.features)
            self._notes += entrance.notes
        return entrance.levels

    def _entrance_for(self, function: UnitFunction) -> Entrance:
        if isinstance(self.inputs, tuple):
            if self.dtype.kind != "f" and any(np.array(self.inputs).astype(self.dtype) != self.inputs):
                raise InputError(f"its type {self.dtype} can't hold {self.inputs[0]:g} and {self.inputs[1]:g}")
            return entering.fed(function, self.width, *self.inputs)
        if entrance := entering.own_steps(function, self.width, self.dtype, raw=self.inputs == "real"):
            return entrance
        if self.inputs == "real":
            raise InputError("real inputs that are pooled by their maximum must be thresholded, and not quantised")
        # The question waits until the end, so that nobody answers it for a file that is then refused.
        self._unstated = True
        try:
            return entering.fed(function, self.width, *SIGNS)
        except InputError:
            raise entering.inputs_needed() from None

    def real_numbers(self, quantiser: Quantiser | None = None) -> Linear:
        """The input's units as they are, or as the quantiser leaves them. They take the place of the features' bits."""
        if self._entrance or (self._is_real and quantiser != self._quantiser):
            raise InputError("two branches read the input in different ways, which is not supported")
        self._quantiser = quantiser
        self._is_real, self._n_bits = True, max(self._n_bits, self.width)
        zeros, ones = np.zeros(self.width), np.ones(self.width)
        return Linear(np.arange(self.width)[:, None], ones[:, None], zeros, ones, zeros, zeros)

    def is_real(self, sources: np.ndarray) -> bool:
        return self._is_real and bool(((sources != NONE) & (sources < self.width)).any())

    # Neurons.

    @property
    def has_neurons(self) -> bool:
        return bool(self._blocks or self._real_layer)

    def add(
        self,
        sources: np.ndarray,
        weights: np.ndarray,
        thresholds: np.ndarray,
        counts: np.ndarray,
        sliding: Sliding | None = None,
    ) -> np.ndarray:
        """Neurons with the first counts[j] of unit j's thresholds. The result has their bits in the same places.

        `sources` and `weights` have a row for each unit, or else for each neuron.
        """
        used = np.arange(thresholds.shape[1]) < counts[:, None]
        if len(weights) < used.sum():
            sources, weights = np.repeat(sources, counts, axis=0), np.repeat(weights, counts, axis=0)
        self.hold(weights)
        self._blocks.append(Block(self._n_bits, sources, weights, biases_for(thresholds[used]), counts, sliding))
        return self._new_bits(used)

    def add_scores(self, bits: np.ndarray, weights: np.ndarray, biases: Sequence[Fraction]) -> None:
        """The output layer, in which every neuron reads the same bits."""
        counts = np.ones(len(weights), dtype=np.int64)
        self._blocks.append(Block(self._n_bits, np.broadcast_to(bits, weights.shape), weights, tuple(biases), counts))
        self._n_bits += len(weights)

    def add_real(self, linear: Linear, cuts: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Neurons that fire when a sum of real inputs is at least a cut."""
        if self._real_layer or (linear.sources >= self.width).any():
            raise InputError("real inputs may feed only the first layer, and no skip connection")
        used = np.arange(cuts.shape[1]) < counts[:, None]
        if 2 * linear.sources.shape[1] < self.width:  # as in a convolution
            weights = np.repeat(np.where(linear.sources == NONE, 0, linear.weights), counts, axis=0)
            sources = np.repeat(np.maximum(linear.sources, 0), counts, axis=0)
        else:
            weights, sources = np.repeat(spread(linear.sources, linear.weights, self.width), counts, axis=0), None
        thresholds = cuts - linear.offsets[:, None]
        # A sum that meets a round cut exactly must go the same way, in whatever order its terms are added.
        thresholds = (thresholds + tie_sides(cuts) * 1e-11 * (1 + np.abs(thresholds)))[used]
        constant = ~np.isfinite(thresholds)
        weights[constant], thresholds[constant] = 0, 1
        self._real_layer = weights, thresholds, sources
        return self._new_bits(used)

    def _new_bits(self, used: np.ndarray) -> np.ndarray:
        bits = np.full(used.shape, NONE)
        bits[used] = self._n_bits + np.arange(used.sum())
        self._n_bits += int(used.sum())
        return bits

    # Limits and notes.

    def count_stage(self) -> None:
        self._stages += 1
        budget.at_most(self._stages, MAX_STAGES, "layers and joins")

    def hold(self, weights: np.ndarray) -> None:
        self._held += 3 * weights.nbytes
        budget.reserve(self._held, "the network's weights")

    def note_near_tie(self, place: str, one: str, other: str) -> None:
        self._notes.append(
            f"Near tie in {place}: {one} can come within float32 rounding of {other}. Labels here follow "
            "exact arithmetic, and the tool that trained the network may round such inputs the other way."
        )

    def model(self, name: str) -> Model:
        """The last block that was added is the output."""
        if self._unstated:
            raise entering.inputs_needed()
        notes = tuple(self._notes)
        if self._real_layer:
            weights, thresholds, sources = self._real_layer
            later = self._network(range(self.width, self.width + len(weights)))
            n_inputs = 0 if sources is None else self.width
            real = RealNetwork(weights, thresholds, later, (), sources, n_inputs, self._quantiser)
            return self._as_picture(Model(name, real, unnamed(self.width), notes=notes))
        assert self._entrance
        features = self._entrance.features
        return self._as_picture(Model(name, self._network(range(len(features))), features, notes=notes))

    def _network(self, inputs: range) -> Network:
        *hidden, last = to_layers(self._blocks, inputs, self._n_bits)
        return Network((*hidden, replace(last, scale=self.units[0], shift=self.units[1])))

    def _as_picture(self, model: Model) -> Model:
        """With the input's shape, if that is a picture's."""
        sides = [side for side in self.shape if side > 1]
        if model.n_features == self.width and len(sides) == 2:
            return model.on_grid(sides)
        if model.n_features == self.width and len(sides) == 3 and sides[0] != sides[2]:
            return replace(model, colour=tuple(sides))
        return model
