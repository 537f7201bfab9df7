"""Layers of neurons, and the one definition of a neuron.

Inputs are ±1. A neuron gives +1 if w·x + b ≥ 0, else -1. Weights are integers, so that is
w·x ≥ threshold with an integer threshold. Prediction, the formula and the compilers read that form alone.
The kinds of layer differ only in how they store their weights.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted
from explorer.model.scaling import Real, biases_for, integer_rows, output_scale, scaled_bias
from explorer.model.switches import Switches

MAX_NEURONS = 2**18
"""In a layer that is not dense."""
MAX_CONNECTIONS = 2**24
"""Between one layer and the next."""
GATHERED = 2**22
"""How many inputs `sums` gathers at a time, in layers that are not dense."""


class Wiring(NamedTuple):
    """A layer's nonzero weights, neuron by neuron: `neurons[k]` gives input `sources[k]` the weight `weights[k]`."""

    neurons: np.ndarray
    sources: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False, kw_only=True)
class Neurons(ABC):
    """What every kind of layer has. A *row* is a neuron, or in a convolution a filter."""

    levels: tuple[int, ...] = ()
    """How many levels each unit has, if any has more than two. A unit with k is k - 1 rows in turn, on one sum."""
    names: tuple[str, ...] = ()
    """The units' own names, if any has one. The others have ""."""
    rounded: bool = False
    """Whether the weights that it was made from had no exact form within WEIGHT_GRID."""
    scale: float | None = 1.0
    shift: float = 0.0
    """In the last layer, scale × (w·x + b) + shift is the output in the file's own units. None: it has none."""

    if TYPE_CHECKING:

        @property
        def biases(self) -> tuple[Fraction, ...]:
            """One per neuron."""

        @property
        def weights(self) -> np.ndarray:
            """int64, a row per neuron and a column per input. Only a dense layer stores this."""

        @property
        def n_inputs(self) -> int: ...

    @abstractmethod
    def inputs_of(self, neuron: int) -> tuple[np.ndarray, np.ndarray]:
        """The inputs that one neuron is connected to, and its weight for each. A weight may be 0."""

    @abstractmethod
    def inputs_of_any(self, neurons: np.ndarray) -> np.ndarray:
        """The inputs that at least one of these neurons is connected to."""

    @abstractmethod
    def with_neuron(self, neuron: int, weights: Sequence[Real], bias: Real, *, one_scale: bool = False) -> "Neurons":
        """With new weights for the neuron's `inputs_of`. They also go to the neurons that share them."""

    @property
    @abstractmethod
    def n_wires(self) -> int:
        """The length of the `wiring` at most, without making it."""

    @abstractmethod
    def _wiring(self) -> Wiring: ...

    @abstractmethod
    def _reach(self) -> np.ndarray: ...

    @abstractmethod
    def _products(self, signs: np.ndarray) -> np.ndarray:
        """w·x for each row of ±1 inputs."""

    def __len__(self) -> int:
        return len(self.biases)

    @cached_property
    def wiring(self) -> Wiring:
        return self._wiring()

    @cached_property
    def reach(self) -> np.ndarray:
        """Σ|w| per neuron: its sum lies in [-reach, reach]."""
        return self._reach()

    @cached_property
    def thresholds(self) -> np.ndarray:
        """The least sum that fires, ⌈-b⌉, brought within one of the neuron's reach."""
        least = np.array([-(b.numerator // b.denominator) for b in self.biases], dtype=object)
        return _fixed(np.clip(least, -self.reach, self.reach + 1).astype(np.int64))

    @cached_property
    def quotas(self) -> np.ndarray:
        """The paper's d: a neuron fires when the inputs with the sign of their weight weigh at least d."""
        return (self.thresholds + self.reach + 1) // 2

    @cached_property
    def _exact_type(self) -> type[np.number]:
        """BLAS multiplies floats only, and they are exact while the sums fit the mantissa."""
        if self.reach.max() < 2**23:
            return np.float32
        return np.float64 if self.reach.max() < 2**52 else np.int64

    def sums(self, bits: np.ndarray) -> np.ndarray:
        """w·x for each row of 0/1 inputs, where 0 stands for -1."""
        signs = bits.astype(self._exact_type)
        signs *= 2
        signs -= 1
        return self._products(signs)

    def gains(self, changes: np.ndarray) -> np.ndarray:
        """What each row of changes adds to the sums. A change is 1 where an input turns on, and -1 for off."""
        return 2 * self._products(changes.astype(self._exact_type)).astype(np.int64)

    def fires(self, bits: np.ndarray) -> np.ndarray:
        return self.sums(bits) >= self.thresholds.astype(self._exact_type)

    def switched(self, switches: Switches) -> "Neurons":
        """The layer whose inputs are the switches. A switch's weight is the sum over the inputs that follow it."""
        neurons, sources, weights = self.wiring
        fixed = np.zeros(len(self), dtype=np.int64)
        np.add.at(fixed, neurons, weights * switches.fixed[sources])
        moving = switches.follows[sources] != 0
        neurons, weights = neurons[moving], (weights * switches.follows[sources])[moving]
        sources = switches.switch_of[sources[moving]]
        if not switches.are_single:
            pairs, places = np.unique(neurons * len(switches) + sources, return_inverse=True)
            totals = np.zeros(len(pairs), dtype=np.int64)
            np.add.at(totals, places, weights)
            (neurons, sources), weights = np.divmod(pairs, len(switches)), totals
        biases = self._biases_plus(fixed)
        return Sparse(len(switches), neurons, sources, weights, biases, scale=self.scale, shift=self.shift)

    def in_units_of(self, other: "Neurons", factor: Real = 1) -> Self:
        """Where its own output is `factor` times the other layer's w·x + b."""
        known = self.scale is not None and other.scale is not None
        scale = output_scale(Fraction(factor) / Fraction(self.scale or 1) / Fraction(other.scale or 1))
        return replace(self, scale=scale if known else None, shift=other.shift)

    def _rescaled(self, scales: Sequence[Fraction], one_scale: bool) -> float | None:
        """Its `scale`, after an edit that multiplied the rows by those."""
        return output_scale(scales[0] / Fraction(self.scale)) if one_scale and self.scale else self.scale

    def _biases_plus(self, sums: np.ndarray) -> tuple[Fraction, ...]:
        return tuple(bias + added for bias, added in zip(self.biases, sums.tolist(), strict=True))

    def _as_matrix(self) -> np.ndarray:
        budget.at_most(len(self) * self.n_inputs, MAX_CONNECTIONS, "weights in one matrix")
        matrix = np.zeros((len(self), self.n_inputs), dtype=np.int64)
        matrix[self.wiring.neurons, self.wiring.sources] = self.wiring.weights
        return _fixed(matrix)

    # Units and names.

    @property
    def n_rows(self) -> int:
        return len(self)

    def row_of(self, neuron: int) -> int:
        return neuron

    @cached_property
    def units(self) -> list[range]:
        """Each unit's rows. A unit's level is the number of them that fire."""
        bounds = np.cumsum([0, *(k - 1 for k in self.levels)]).tolist() if self.levels else range(self.n_rows + 1)
        return [range(start, stop) for start, stop in pairwise(bounds)]

    @cached_property
    def unit_of(self) -> list[int]:
        """Each row's unit."""
        return [unit for unit, rows in enumerate(self.units) for _ in rows]

    def unit_name(self, unit: int, prefix: str) -> str:
        """Its own name, or the prefix and its number."""
        if self.names and self.names[unit]:
            return self.names[unit]
        return f"{prefix}{unit + 1}"

    def name(self, neuron: int, prefix: str) -> str:
        """Its unit's name, as in h3; or h3:2 for the second threshold of a unit with several levels."""
        row = self.row_of(neuron)
        unit = self.unit_of[row]
        if len(self.units[unit]) == 1:
            return self.unit_name(unit, prefix)
        return f"{self.unit_name(unit, prefix)}:{row - self.units[unit].start + 1}"

    def _row_weights(self, row: int) -> Any:
        return self.inputs_of(row)

    def _check_rows(self) -> None:
        if self.levels and (min(self.levels) < 2 or sum(self.levels) - len(self.levels) != self.n_rows):
            raise InputError(f"'levels' must use up the {counted(self.n_rows, 'row')}, k − 1 for a unit with k ≥ 2")
        units = len(self.levels) or self.n_rows
        if self.names and len(self.names) != units:
            raise InputError(f"'names' has {counted(len(self.names), 'name')} for {counted(units, 'unit')}")
        # Lists that say nothing are dropped, so that equal layers compare equal.
        object.__setattr__(self, "names", tuple(self.names) if any(self.names) else ())
        object.__setattr__(self, "levels", tuple(map(int, self.levels)) if len(self.levels) < self.n_rows else ())
        if not self.levels:
            return
        for unit, rows in enumerate(self.units, start=1):
            if not all(np.array_equal(self._row_weights(rows[0]), self._row_weights(row)) for row in rows[1:]):
                raise InputError(f"unit {unit} has {len(rows) + 1} levels, so its rows must have the same weights")

    # Layers are compared on every click, and sent to other processes.

    @cached_property
    def _digest(self) -> bytes:
        digest = hashlib.sha256(type(self).__name__.encode())
        for name in (entry.name for entry in fields(self) if entry.compare and entry.name != "rounded"):
            value = getattr(self, name)
            if isinstance(value, np.ndarray):
                digest.update(np.ascontiguousarray(value, dtype=np.int64).data)
                value = value.shape
            elif name == "biases":
                value = [(int(b.numerator), int(b.denominator)) for b in value]
            digest.update(repr(value).encode())
        return digest.digest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Neurons) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    def __getstate__(self) -> dict[str, Any]:
        """Without the cached arrays, which can be far larger than the layer."""
        return {entry.name: getattr(self, entry.name) for entry in fields(self)}


@dataclass(frozen=True, eq=False)
class Layer(Neurons):
    """A dense layer: every neuron has a weight for every input."""

    weights: np.ndarray = field()
    biases: tuple[Fraction, ...] = field()

    def __post_init__(self) -> None:
        self._check_rows()
        _fixed(self.weights)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, weights=_fixed(state["weights"]))  # the copy of an array can be written

    @classmethod
    def from_real(
        cls, weights: Sequence[Sequence[Real]], biases: Sequence[Real], *, one_scale: bool = False, **marks: Any
    ) -> Self:
        """Scale each row to integers. Class scores are compared across rows, so they need `one_scale`."""
        rows, scales, rounded = integer_rows(weights, one_scale)
        marks |= {"rounded": rounded, "scale": output_scale(scales[0]) if one_scale else 1.0}
        return cls(np.array(rows, dtype=np.int64), tuple(map(scaled_bias, biases, scales)), **marks)

    @classmethod
    def from_thresholds(cls, weights: np.ndarray, thresholds: Iterable[int], **marks: Any) -> Self:
        """Neurons that fire when w·x ≥ threshold. The `marks` are `levels` and `names`."""
        return cls(np.array(weights, dtype=np.int64), biases_for(thresholds), **marks)

    @property
    def n_inputs(self) -> int:
        return self.weights.shape[1]

    def inputs_of(self, neuron: int) -> tuple[np.ndarray, np.ndarray]:
        return np.arange(self.n_inputs), self.weights[neuron]

    def inputs_of_any(self, neurons: np.ndarray) -> np.ndarray:
        return np.arange(self.n_inputs if len(neurons) else 0)

    def with_neuron(self, neuron: int, weights: Sequence[Real], bias: Real, *, one_scale: bool = False) -> "Layer":
        changed = range(len(self)) if one_scale else self.units[self.unit_of[neuron]]
        rows = [weights if self.unit_of[j] == self.unit_of[neuron] else self.weights[j].tolist() for j in changed]
        part = Layer.from_real(rows, [bias if j == neuron else self.biases[j] for j in changed], one_scale=one_scale)
        matrix = self.weights.copy()
        matrix[changed.start : changed.stop] = part.weights
        biases = (*self.biases[: changed.start], *part.biases, *self.biases[changed.stop :])
        scale = part.in_units_of(self).scale
        return replace(self, weights=matrix, biases=biases, rounded=self.rounded or part.rounded, scale=scale)

    def switched(self, switches: Switches) -> "Layer":
        features = switches.features
        weights = switches.totals(self.weights[:, features] * switches.follows[features])
        return replace(self, weights=weights, biases=self._biases_plus(self.weights @ switches.fixed))

    @property
    def n_wires(self) -> int:
        return int(np.count_nonzero(self.weights))

    def _wiring(self) -> Wiring:
        neurons, sources = np.nonzero(self.weights)
        return Wiring(neurons, sources, self.weights[neurons, sources])

    def _reach(self) -> np.ndarray:
        return np.abs(self.weights).sum(axis=1)

    @cached_property
    def _matrix(self) -> np.ndarray:
        return self.weights.T.astype(self._exact_type)

    def _products(self, signs: np.ndarray) -> np.ndarray:
        return signs @ self._matrix


@dataclass(frozen=True, eq=False)
class Sparse(Neurons):
    """Each neuron has inputs of its own: `neurons[k]` gives its input `sources[k]` the weight `values[k]`.

    `neurons` never falls, and no neuron has an input twice.
    """

    n_inputs: int = field()
    neurons: np.ndarray
    sources: np.ndarray
    values: np.ndarray
    biases: tuple[Fraction, ...] = field()

    def __post_init__(self) -> None:
        object.__setattr__(self, "n_inputs", int(self.n_inputs))
        check_size(len(self), len(self.sources))
        self._check_rows()

    @classmethod
    def from_real(
        cls,
        n_inputs: int,
        sources: Sequence[Sequence[int]],
        weights: Sequence[Sequence[Real]],
        biases: Sequence[Real],
        *,
        one_scale: bool = False,
        **marks: Any,
    ) -> Self:
        """From each neuron's inputs, its weights for them and its bias."""
        rows, scales, rounded = integer_rows(weights, one_scale)
        neurons = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        inputs, values = (np.fromiter(chain.from_iterable(lists), dtype=np.int64) for lists in (sources, rows))
        marks |= {"rounded": rounded, "scale": output_scale(scales[0]) if one_scale else 1.0}
        return cls(n_inputs, neurons, inputs, values, tuple(map(scaled_bias, biases, scales)), **marks)

    @classmethod
    def from_thresholds(cls, n_inputs: int, wiring: Wiring, thresholds: Iterable[int], **marks: Any) -> Self:
        """Neurons that fire when w·x ≥ threshold. The wiring may be in any order."""
        order = np.argsort(wiring.neurons, kind="stable")
        neurons, sources, values = (np.asarray(column, dtype=np.int64)[order] for column in wiring)
        return cls(n_inputs, neurons, sources, values, biases_for(thresholds), **marks)

    @property
    def weights(self) -> np.ndarray:
        return self._as_matrix()

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.searchsorted(self.neurons, np.arange(len(self) + 1))

    def inputs_of(self, neuron: int) -> tuple[np.ndarray, np.ndarray]:
        own = slice(self._starts[neuron], self._starts[neuron + 1])
        return self.sources[own], self.values[own]

    def inputs_of_any(self, neurons: np.ndarray) -> np.ndarray:
        chosen = np.bincount(neurons, minlength=len(self)) > 0
        return np.flatnonzero(np.bincount(self.sources[chosen[self.neurons]]))

    def with_neuron(self, neuron: int, weights: Sequence[Real], bias: Real, *, one_scale: bool = False) -> "Sparse":
        changed, unit = range(len(self)) if one_scale else self.units[self.unit_of[neuron]], self.unit_of[neuron]
        real = [weights if self.unit_of[j] == unit else self.inputs_of(j)[1].tolist() for j in changed]
        rows, scales, rounded = integer_rows(real, one_scale)
        values, biases = self.values.copy(), list(self.biases)
        values[self._starts[changed.start] : self._starts[changed.stop]] = list(chain.from_iterable(rows))
        for j, scale in zip(changed, scales, strict=True):
            biases[j] = scaled_bias(bias if j == neuron else biases[j], scale)
        own_scale = self._rescaled(scales, one_scale)
        return replace(self, values=values, biases=tuple(biases), rounded=self.rounded or rounded, scale=own_scale)

    @property
    def n_wires(self) -> int:
        return len(self.values)

    def _wiring(self) -> Wiring:
        present = self.values != 0
        return Wiring(self.neurons[present], self.sources[present], self.values[present])

    def _reach(self) -> np.ndarray:
        reach = np.zeros(len(self), dtype=np.int64)
        np.add.at(reach, self.neurons, np.abs(self.values))
        return reach

    @cached_property
    def _blocks(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """The neurons with equally many inputs, with a row of sources and a row of weights for each."""
        counts, blocks = np.diff(self._starts), []
        for count in np.unique(counts[counts > 0]).tolist():
            neurons = np.flatnonzero(counts == count)
            places = self._starts[neurons, None] + np.arange(count)
            blocks.append((neurons, self.sources[places], self.values[places].astype(self._exact_type)))
        return blocks

    def _products(self, signs: np.ndarray) -> np.ndarray:
        by_input, sums = np.ascontiguousarray(signs.T), np.zeros((len(self), len(signs)), dtype=signs.dtype)
        for neurons, sources, weights in self._blocks:
            step = max(1, GATHERED // max(1, sources.shape[1] * len(signs)))
            for start in range(0, len(neurons), step):
                some = slice(start, start + step)
                sums[neurons[some]] = np.einsum("ji,jir->jr", weights[some], by_input[sources[some]])
        return sums.T


def _fixed(array: np.ndarray) -> np.ndarray:
    """Made read-only, since what a layer has worked out would not follow an edit."""
    array.flags.writeable = False
    return array


def merged(sources: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows of terms, with one for each source that a row has several times. A source of -1 fills a row."""
    order = np.argsort(sources, axis=1, kind="stable")
    ordered = np.take_along_axis(sources, order, axis=1)
    repeated = ordered[:, 1:] == ordered[:, :-1]
    if not (repeated & (ordered[:, 1:] != -1)).any():
        return sources, weights
    slots = np.pad(np.cumsum(~repeated, axis=1), [(0, 0), (1, 0)])
    terms = int(slots.max()) + 1
    distinct = np.full((len(sources), terms), -1)
    np.put_along_axis(distinct, slots, ordered, axis=1)
    cells = np.arange(len(weights))[:, None] * terms + slots
    totals = np.bincount(cells.ravel(), np.take_along_axis(weights, order, axis=1).ravel(), len(weights) * terms)
    return distinct, totals.reshape(-1, terms)


def check_size(neurons: int, connections: int) -> None:
    """Refuse a layer that is not dense if it is past the limits."""
    budget.at_most(neurons, MAX_NEURONS, "neurons in a layer")
    budget.at_most(connections, MAX_CONNECTIONS, "connections in a layer")
