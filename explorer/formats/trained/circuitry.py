"""The bits that an import has made so far: first the features, then the neurons, block by block."""

import math
from collections.abc import Sequence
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
        self._real_layer: tuple[np.ndarray, np.ndarray] | None = None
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
            raise InputError("real inputs may be scaled and shifted, or thresholded, but nothing else")
        # The question waits until the end, so that nobody answers it for a file that is then refused.
        self._unstated = True
        try:
            return entering.fed(function, self.width, *SIGNS)
        except InputError:
            raise entering.inputs_needed() from None

    def real_numbers(self) -> Linear:
        """The input's units as they are. They take the place of the features' bits."""
        if self._entrance:
            raise InputError("two branches read the input in different ways, which is not supported")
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
        weights = np.repeat(spread(linear.sources, linear.weights, self.width), counts, axis=0)
        thresholds = cuts - linear.offsets[:, None]
        # A sum that meets a round cut exactly must go the same way, in whatever order its terms are added.
        thresholds = (thresholds + tie_sides(cuts) * 1e-11 * (1 + np.abs(thresholds)))[used]
        constant = ~np.isfinite(thresholds)
        weights[constant], thresholds[constant] = 0, 1
        self._real_layer = weights, thresholds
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
            weights, thresholds = self._real_layer
            later = Network(to_layers(self._blocks, range(self.width, self.width + len(weights)), self._n_bits))
            return Model(name, RealNetwork(weights, thresholds, later), unnamed(self.width), notes=notes)
        assert self._entrance
        features = self._entrance.features
        network = Network(to_layers(self._blocks, range(len(features)), self._n_bits))
        return Model(name, network, features, grid=self._grid(len(features)), notes=notes)

    def _grid(self, n_features: int) -> tuple[int, int] | None:
        """Of a picture with one channel."""
        sides = [side for side in self.shape if side > 1]
        return (sides[0], sides[1]) if len(sides) == 2 and n_features == self.width else None
