"""Tensors that depend on the input, and the element-wise operations that they have passed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, overload

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted
from explorer.formats.trained.circuitry import Circuitry
from explorer.formats.trained.inputs import Inputs
from explorer.formats.trained.layering import Sliding
from explorer.formats.trained.linear import Linear
from explorer.formats.trained.operators import Function, Operation
from explorer.formats.trained.steps import probe_count
from explorer.formats.trained.sums import Sums
from explorer.model.network import check_shape

MAX_OPERATIONS = 200
FLOAT = np.dtype(np.float32)


@dataclass(frozen=True, eq=False)
class Stage:
    """A place where units are mixed. The input is a stage with neither `linear` nor `maxima`."""

    circuitry: Circuitry
    name: str
    width: int
    linear: Linear | None = None
    maxima: "Maxima | None" = None
    sliding: Sliding | None = None
    border: Sequence[tuple[int, int]] = ()
    """Of a padding: how much it added before and after each axis."""
    resolved: "dict[Operation | None, Linear]" = field(default_factory=dict)
    """What each signal of this stage turned out to be, so that two layers that read it share its neurons."""

    @cached_property
    def sums(self) -> Sums:
        assert self.linear
        return Sums.of(self.linear, self.sliding.window.n_places if self.sliding else 1)


@dataclass(frozen=True, eq=False)
class Maxima:
    """A max pooling: unit j is the largest of the signal's units in members[j]."""

    signal: "Signal"
    members: np.ndarray
    owners: np.ndarray
    """For each of the signal's units, a window of its channel. That is one which holds it, if any does."""


@dataclass(frozen=True, eq=False)
class Signal:
    """A function of one stage's values, unit by unit."""

    stage: Stage
    units: np.ndarray
    """In the tensor's shape, with the batch: the unit at each place, plus the width for each earlier row."""
    operations: tuple[Operation, ...] = ()
    """Operands come before their users, and the last gives the signal."""
    ranking: str = ""
    """The softmax or argmax that was applied, after which only the order of the units is known."""
    dtype: np.dtype = FLOAT
    """The type that the file gives the tensor. Its values are tried as floats all the same."""

    @classmethod
    def input(cls, shape: Sequence[int], inputs: Inputs, dtype: np.dtype = FLOAT) -> Self:
        """`shape` starts with the batch, unless it has one dimension."""
        if not shape or min(shape) < 1:
            raise InputError(f"the input has the shape {list(shape)}, which holds no features")
        entity = tuple(shape[1:] or shape)
        check_shape([math.prod(entity), 1])
        return cls.of(Stage(Circuitry(entity, inputs, dtype), "the input", math.prod(entity)), shape, dtype)

    @classmethod
    def of(cls, stage: Stage, shape: Sequence[int], dtype: np.dtype = FLOAT) -> Self:
        """The stage's own values, in their order."""
        budget.at_most(math.prod(shape), 2**24, "numbers in the example batch")
        return cls(stage, np.arange(math.prod(shape)).reshape(shape), dtype=FLOAT if dtype.kind == "f" else dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.units.shape

    @property
    def batch(self) -> int:
        return self.units.size // self.stage.width

    @property
    def last(self) -> Operation | None:
        return self.operations[-1] if self.operations else None

    @property
    def place(self) -> str:
        """For messages: the stage and what follows it."""
        names = [name for name in dict.fromkeys(op.name for op in self.operations) if name != self.stage.name]
        return self.stage.name + (f", then {', '.join(names)}" if names else "")

    def __call__(self, products: np.ndarray) -> np.ndarray:
        values: dict[Operation | None, np.ndarray] = {None: products}

        def value(operand: Operation | np.ndarray | None) -> np.ndarray:
            if not isinstance(operand, np.ndarray):
                return values[operand]
            return operand.astype(products.dtype) if operand.dtype.kind == "f" else operand

        result = products
        for operation in self.operations:
            result = operation.function(*map(value, operation.operands))
            values[operation] = result = result.astype(products.dtype) if result.dtype.kind == "f" else result
        if products.dtype == np.float64 and np.isnan(result).any():
            raise InputError("it gives NaN for some inputs")
        return result.astype(np.float64)

    def order(self) -> np.ndarray:
        """The stage's units as they run in one row of the batch."""
        rows = self.units.reshape(self.batch, -1) - self.stage.width * np.arange(self.batch)[:, None]
        if (rows != rows[0]).any():
            raise InputError("it mixes the rows of a batch")
        return rows[0]

    def reshaped(self, shape: Sequence[int]) -> "Signal":
        return self if self.ranking == "argmax" else replace(self, units=self.units.reshape(shape))

    def transposed(self, axes: Sequence[int] | None = None) -> "Signal":
        return self if self.ranking == "argmax" else replace(self, units=self.units.transpose(axes))

    def moved(self, source: int, destination: int) -> "Signal":
        return replace(self, units=np.moveaxis(self.units, source, destination))

    def ranked(self, ranking: str, axis: int) -> "Signal":
        """After a softmax or an argmax along `axis`."""
        if self.ranking == "argmax" or self.stage.width == 1:
            raise InputError(f"a {ranking} of a single output is constant")
        self.check_axis(axis)
        return replace(self, ranking=ranking)

    def check_axis(self, axis: int) -> None:
        if self.shape[axis] != self.stage.width or math.prod(self.shape[axis:]) != self.stage.width:
            raise InputError(
                f"it works along one axis of the shape {list(self.shape)}, and not on all "
                f"{counted(self.stage.width, 'unit')}; flatten them first"
            )

    def check_unranked(self) -> None:
        if self.ranking:
            raise InputError(f"it follows a {self.ranking}, which can only be the last step of a network")


Tensor = Signal | np.ndarray


def unit_by_unit(*operands: Tensor) -> bool:
    """Whether the signals among these have the same unit at each place, so that combining them mixes none."""
    signals = [operand for operand in operands if isinstance(operand, Signal)]
    return all(
        signal.stage is signals[0].stage and np.array_equal(signal.units.ravel(), signals[0].units.ravel())
        for signal in signals[1:]
    )


@overload
def apply(name: str, function: Function, x: Signal, /, *others: Tensor) -> Signal: ...
@overload
def apply(name: str, function: Function, x: np.ndarray, /) -> np.ndarray: ...
@overload
def apply(name: str, function: Function, /, *operands: Tensor) -> Tensor: ...
def apply(name: str, function: Function, /, *operands: Tensor) -> Tensor:
    """An element-wise function: computed now on constants, and recorded on signals."""
    shape = np.broadcast_shapes(*(operand.shape for operand in operands))
    signals = [operand for operand in operands if isinstance(operand, Signal)]
    if not signals:
        check_elements(shape)
        return np.asarray(function(*operands))
    if not unit_by_unit(*signals):
        places = " with ".join(dict.fromkeys(signal.stage.name for signal in signals))
        raise InputError(f"it joins {places}; branches can only be added, subtracted or concatenated")
    for signal in signals:
        signal.check_unranked()
        if math.prod(shape) != math.prod(signal.shape):
            raise InputError(f"it spreads the shape {list(signal.shape)} to {list(shape)}, which mixes units")
    stage, units = signals[0].stage, signals[0].units.reshape(shape)
    inputs = tuple(x.last if isinstance(x, Signal) else _per_unit(x, units, stage.width) for x in operands)
    earlier = dict.fromkeys(operation for signal in signals for operation in signal.operations)
    budget.at_most(len(earlier) + 1, MAX_OPERATIONS, "operations between two matrix products")
    budget.reserve(8 * probe_count(stage.width) * stage.width * len(earlier), "trying each unit on its sums")
    # A trial gives the result's type, and makes a faulty operation fail while its name is at hand.
    dtype = function(*(np.ones(1, operand.dtype) for operand in operands)).dtype
    operations = (*earlier, Operation(name, function, inputs))
    return Signal(stage, units, operations, dtype=FLOAT if dtype.kind == "f" else dtype)


def _per_unit(constant: np.ndarray, units: np.ndarray, width: int) -> np.ndarray:
    if np.isnan(constant).any():
        raise InputError("its parameters include NaN")
    values = np.empty(width, constant.dtype)
    values[units % width] = constant
    if (values[units % width] != constant).any():
        raise InputError("it treats the rows of a batch differently")
    return values


def check_elements(shape: Sequence[int]) -> None:
    budget.at_most(math.prod(map(int, shape)), budget.MAX_WIDTH**2, "numbers in one tensor")
