"""Tensors that depend on the input, and the layers that they have passed."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self, overload

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted, located
from explorer.formats.trained.steps import PROBES, Steps, find_steps
from explorer.formats.trained.sums import Levels, Sums
from explorer.model.network import Layer, check_shape

MAX_OPERATIONS = 200
FLOAT = np.dtype(np.float32)
Function = Callable[..., np.ndarray]


@dataclass(frozen=True, eq=False)
class Stage:
    """A matrix product with all that came before it. The input is a stage without `sums`."""

    name: str
    width: int
    sums: Sums | None = None
    layers: tuple[Layer, ...] = ()
    notes: tuple[str, ...] = ()

    def notes_with(self, steps: Steps) -> tuple[str, ...]:
        if steps.near_tie is None:
            return self.notes
        return (*self.notes, self.near_tie(f"the sum of unit {steps.near_tie + 1}", "its threshold"))

    def near_tie(self, one: str, other: str) -> str:
        return (
            f"Near tie in {self.name}: {one} can come within float32 rounding of {other}. Labels here follow "
            "exact arithmetic, and the tool that trained the network may round such inputs the other way."
        )


@dataclass(frozen=True, eq=False)
class Operation:
    name: str
    function: Function
    operands: tuple["Operation | np.ndarray | None", ...]
    """None stands for the stage's matrix product, and an array holds a constant per unit."""


@dataclass(frozen=True, eq=False)
class Signal:
    """A function of one stage's matrix product, unit by unit."""

    stage: Stage
    shape: tuple[int, ...]
    """With the batch. Only reshaping is allowed, so the units stay in their order."""
    operations: tuple[Operation, ...] = ()
    """Operands come before their users, and the last gives the signal."""
    ranking: str = ""
    """The softmax or argmax that was applied, after which only the order of the units is known."""
    dtype: np.dtype = FLOAT

    @classmethod
    def input(cls, shape: Sequence[int]) -> Self:
        """`shape` starts with the batch, unless it has one dimension."""
        if not shape or min(shape) < 1:
            raise InputError(f"the input has the shape {list(shape)}, which holds no features")
        width = math.prod(shape[1:] or shape)
        check_shape([width, 1])
        budget.at_most(math.prod(shape), 2**24, "numbers in the example batch")
        return cls(Stage("the input", width), tuple(shape))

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

    @property
    def _last(self) -> Operation | None:
        return self.operations[-1] if self.operations else None

    def reshaped(self, shape: Sequence[int]) -> "Signal":
        if self.ranking == "argmax":
            return self
        return replace(self, shape=np.broadcast_to(0, self.shape).reshape(shape).shape)

    def ranked(self, ranking: str, axis: int) -> "Signal":
        """After a softmax or an argmax along `axis`."""
        if self.ranking == "argmax" or self.stage.width == 1:
            raise InputError(f"a {ranking} of a single output is constant")
        self._check_axis(axis)
        return replace(self, ranking=ranking)

    def _check_axis(self, axis: int) -> None:
        if self.shape[axis] != self.stage.width or math.prod(self.shape[axis:]) != self.stage.width:
            raise InputError(
                f"it works along one axis of the shape {list(self.shape)}, and not on all "
                f"{counted(self.stage.width, 'unit')}; flatten them first"
            )

    def _check_unranked(self) -> None:
        if self.ranking:
            raise InputError(f"it follows a {self.ranking}, which can only be the last step of a network")

    def times(self, name: str, kernel: np.ndarray) -> "Signal":
        """The product with an (inputs, units) matrix. This is where the units so far become neurons."""
        self._check_unranked()
        self._check_axis(-1)
        stage = self.stage
        if kernel.ndim != 2 or len(kernel) != stage.width:
            raise InputError(f"its weights have the shape {list(kernel.shape)} for {counted(stage.width, 'input')}")
        check_shape([*[1] * (len(stage.layers) + 1), kernel.shape[1]])
        if not (np.abs(kernel) <= np.finfo(np.float32).max).all():
            raise InputError("its weights include NaN or infinity")
        budget.tick(f"Reading {name}")
        with located(f"its input comes from {self.place}"):
            layers, levels, notes = self._as_neurons()
            if not np.isfinite([levels.low, levels.high, levels.noise]).all():
                raise InputError("it overflows for some inputs")
        sums = Sums.of(kernel.T.astype(np.float64), levels)
        width = kernel.shape[1]
        return Signal(Stage(name, width, sums, layers, notes), (*self.shape[:-1], width))

    def _as_neurons(self) -> tuple[tuple[Layer, ...], Levels, tuple[str, ...]]:
        stage = self.stage
        if stage.sums:
            steps = find_steps(stage.sums, self)
            return (*stage.layers, steps.layer), steps.levels, stage.notes_with(steps)
        low, high = self(np.repeat([[-1.0], [1.0]], stage.width, axis=1))
        # With a sign on the input there is no doubt. Without one, the file doesn't say what it was fed.
        signed = np.allclose(self(np.full((1, stage.width), -0.5)), low)
        note = "Features enter as −1 and +1. A network that was trained on 0 and 1 would be misread."
        return (), Levels(low, high, np.zeros(stage.width)), () if signed else (note,)


Tensor = Signal | np.ndarray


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
    first = signals[0]
    for signal in signals:
        signal._check_unranked()
        if signal.stage is not first.stage:
            raise InputError(
                f"it joins {first.stage.name} with {signal.stage.name}; skip connections and branches "
                "are not supported, only a chain of layers"
            )
        if math.prod(shape) != math.prod(signal.shape):
            raise InputError(f"it spreads the shape {list(signal.shape)} to {list(shape)}, which mixes units")
    width = first.stage.width
    inputs = tuple(x._last if isinstance(x, Signal) else _per_unit(x, shape, width) for x in operands)
    earlier = dict.fromkeys(operation for signal in signals for operation in signal.operations)
    budget.at_most(len(earlier) + 1, MAX_OPERATIONS, "operations between two matrix products")
    budget.reserve(8 * PROBES * width * len(earlier), "trying each unit on its sums")
    # A trial gives the result's type, and makes a faulty operation fail while its name is at hand.
    dtype = function(*(np.ones(width, operand.dtype) for operand in operands)).dtype
    operations = (*earlier, Operation(name, function, inputs))
    return Signal(first.stage, shape, operations, dtype=FLOAT if dtype.kind == "f" else dtype)


def _per_unit(constant: np.ndarray, shape: tuple[int, ...], width: int) -> np.ndarray:
    rows = np.broadcast_to(constant, shape).reshape(-1, width)
    if np.isnan(rows).any():
        raise InputError("its parameters include NaN")
    if (rows != rows[0]).any():
        raise InputError("it treats the rows of a batch differently")
    return rows[0]


def check_elements(shape: Sequence[int]) -> None:
    budget.at_most(math.prod(map(int, shape)), budget.MAX_WIDTH**2, "numbers in one tensor")
