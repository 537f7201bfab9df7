"""Interval arithmetic, to prove that a unit is flat between its steps. Trying sample sums could miss a spike."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Protocol

import numpy as np

from explorer import budget
from explorer.formats.trained.operators import Function, Operation

Interval = tuple[np.ndarray, np.ndarray]
Terms = dict[Operation | None, np.ndarray | int]
"""A sum of multiples of earlier results."""
MAX_RANGES = 2**18
"""That may be in doubt at once. In a wide layer, each unit may still have 64."""
_FACTORS: dict[Function, list[int]] = {np.add: [1, 1], np.subtract: [1, -1], np.negative: [-1]}


class UnitFunction(Protocol):
    """From matrix products, a column per unit, to the units' outputs, in the precision of its argument."""

    def __call__(self, products: np.ndarray, /) -> np.ndarray: ...

    @property
    def operations(self) -> Sequence[Operation]: ...


def first_uneven_unit(
    function: UnitFunction, number: Callable[[np.ndarray], np.ndarray], plateaus: Interval, tolerance: np.ndarray
) -> int | None:
    """A unit that can't be shown to keep one value on each of its plateaus.

    These are ranges of integers, a column per unit, which `number` turns into rising arguments. A range on which
    the bounds are too loose is halved.
    """
    first, last = plateaus
    value = function(number(first))
    doubted = first < last
    while doubted.any():
        budget.tick("Checking the neurons")
        uneven = doubted & (np.abs(function(number(last)) - value) > tolerance)
        uneven |= doubted & (np.abs(function(number(first)) - value) > tolerance)
        if uneven.any() or len(first) > max(64, MAX_RANGES // first.shape[1]):
            return int((uneven if uneven.any() else doubted).any(axis=0).argmax())
        low, high = bounds(function.operations, number(first), number(last))
        doubted &= (first + 1 < last) & ~((low >= value - tolerance) & (high <= value + tolerance))
        # Each unit's doubted ranges move to the top, and the rows below them go.
        rows = np.argsort(~doubted, axis=0)[: doubted.sum(axis=0).max()]
        first, last, value, doubted = (np.take_along_axis(x, rows, axis=0) for x in (first, last, value, doubted))
        middle = (first >> 1) + (last >> 1) + (first & last & 1)
        first, last = np.vstack([first, middle]), np.vstack([middle, last])
        value, doubted = np.vstack([value, value]), np.vstack([doubted, doubted])
    return None


def bounds(operations: Sequence[Operation], low: np.ndarray, high: np.ndarray) -> Interval:
    """The last operation's result lies between these, for every argument from `low` to `high`.

    Plain intervals would be too loose for two usual spellings of a sign: x + (sign(x) - x), and x / |x|.
    """
    intervals: dict[Operation | None, Interval] = {None: (low, high)}
    sums: dict[Operation | None, Terms] = {None: {None: 1}}
    for operation in _without_repeats(operations):
        varying = [x for x in operation.operands if not isinstance(x, np.ndarray)]
        is_float = all(intervals[x][0].dtype.kind == "f" for x in varying)
        terms = _as_sum(operation, sums) if is_float else None
        sums[operation] = terms or {operation: 1}
        if terms:
            ends = [np.sort(times * np.nan_to_num(intervals[x]), axis=0) for x, times in terms.items()]
            least, most = np.sum(ends, axis=0)
            intervals[operation] = least, most
        elif operation.function is np.divide and len(varying) == 2 and (signed := _beside_its_size(*varying)):
            intervals[operation] = _through(np.sign, [intervals[signed[0]]])
        else:
            operands = [x if isinstance(x, np.ndarray) else intervals[x] for x in operation.operands]
            intervals[operation] = _through(operation.function, operands)
    return list(intervals.values())[-1]


def _as_sum(operation: Operation, sums: dict[Operation | None, Terms]) -> Terms | None:
    """The result as a sum in which opposite terms have cancelled, if the operation is linear."""
    constants = [x for x in operation.operands if isinstance(x, np.ndarray)]
    parts = [sums[x] for x in operation.operands if not isinstance(x, np.ndarray)]
    factors: Sequence[np.ndarray | int]
    if operation.function is np.multiply and constants:
        factors = constants
    elif operation.function in _FACTORS and not constants:
        factors = _FACTORS[operation.function]
    else:
        return None
    terms: Terms = {}
    for part, factor in zip(parts, factors, strict=True):
        for x, times in part.items():
            terms[x] = terms.get(x, 0) + np.asarray(factor, np.float64) * times
    return terms


def _without_repeats(operations: Sequence[Operation]) -> list[Operation]:
    """A graph may work out the same term twice, and it can only cancel if it is known to be the same."""
    distinct: dict[object, Operation] = {}
    kept: dict[Operation | None, Operation | None] = {None: None}
    for operation in operations:
        operands = tuple(x if isinstance(x, np.ndarray) else kept[x] for x in operation.operands)
        key = (operation.function, *(x.tobytes() if isinstance(x, np.ndarray) else x for x in operands))
        kept[operation] = distinct.setdefault(key, Operation(operation.name, operation.function, operands))
    return list(distinct.values())


def _beside_its_size(a: Operation | None, b: Operation | None) -> list[Operation | None]:
    """The one of the two whose absolute value the other is, if any."""
    return [x for x, size in [(a, b), (b, a)] if size and size.function is np.abs and size.operands[0] is x]


def _through(function: Function, operands: Sequence[Interval | np.ndarray]) -> Interval:
    """Every operation but = is monotone in each operand to either side of 0, so it is extreme at an end or at 0."""
    if function is np.equal:
        (a, b), (c, d) = (x if isinstance(x, tuple) else (x, x) for x in operands)
        return (a == b) & (b == c) & (c == d), (a <= d) & (c <= b)
    results = (function(*corner) for corner in product(*map(_extremes, operands)))
    low = high = next(results)
    for result in results:
        low, high = np.minimum(low, result), np.maximum(high, result)
    if low.dtype.kind != "f":
        return low, high
    unknown = np.isnan(low)
    return np.where(unknown, -np.inf, low).astype(np.float64), np.where(unknown, np.inf, high).astype(np.float64)


def _extremes(operand: Interval | np.ndarray) -> list[np.ndarray]:
    if isinstance(operand, np.ndarray):
        return [operand.astype(np.float64) if operand.dtype.kind == "f" else operand]
    low, high = operand
    if low.dtype == bool or not ((low <= 0) & (high >= 0)).any():
        return [low, high]
    least = np.finfo(np.float64).tiny if low.dtype.kind == "f" else 1
    return [low, high, *(np.clip(np.array(x), low, high).astype(low.dtype) for x in (-least, 0, least))]
