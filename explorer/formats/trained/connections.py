"""The layers that mix units: dense, convolution, pooling, padding, and the joining of branches."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted
from explorer.formats.trained.layering import Sliding
from explorer.formats.trained.linear import NONE, Linear
from explorer.formats.trained.neurons import resolve
from explorer.formats.trained.signal import Maxima, Signal, Stage, Tensor, apply, check_elements, unit_by_unit
from explorer.model.convolution import Window
from explorer.model.layers import check_size
from explorer.model.network import check_shape


def dense(name: str, x: Signal, kernel: np.ndarray) -> Signal:
    """The product with an (inputs, units) matrix."""
    x.check_unranked()
    x.check_axis(-1)
    if kernel.ndim != 2 or len(kernel) != x.stage.width:
        raise InputError(f"its weights have the shape {list(kernel.shape)} for {counted(x.stage.width, 'input')}")
    check_shape([1, kernel.shape[1]])
    linear = resolve(x).combined(x.order()[None], _checked(kernel).T)
    return _stage(name, x, linear, (*x.shape[:-1], kernel.shape[1]))


def convolution(name: str, x: Signal, kernel: np.ndarray, window: Window, groups: int = 1, fill: float = 0.0) -> Signal:
    """x is (batch, channels, …), the kernel is (filters, channels per group, …), and the padding holds `fill`."""
    channels, filters = x.shape[1], len(kernel)
    if groups < 1 or not filters or filters % groups or kernel.shape[1] * groups != channels:
        raise InputError(
            f"its weights have the shape {list(kernel.shape)} for {counted(channels, 'channel')} "
            f"in {counted(groups, 'group')}"
        )
    taps = _taps(x, window)
    positions = taps.shape[1]
    check_size(filters * positions, positions * kernel.size)
    budget.reserve(64 * positions * kernel.size, "the convolution")
    by_group = taps.reshape(groups, channels // groups, positions, -1).swapaxes(1, 2).reshape(groups, positions, -1)
    rows = np.repeat(by_group, filters // groups, axis=0).reshape(filters * positions, -1)
    weights = np.repeat(_checked(kernel).reshape(filters, -1), positions, axis=0)
    linear = _filled(x, fill).combined(rows, weights)
    sliding = Sliding(_with_border(window, x.stage.border[2:]), groups)
    return _stage(name, x, linear, (x.batch, filters, *window.output_size), sliding=sliding)


def biased(y: Signal, bias: np.ndarray | None, axis: int = -1) -> Signal:
    """A layer's sums plus its bias, if it has one, which runs along the axis of its units or filters."""
    return y if bias is None else apply(y.stage.name, np.add, y, bias.reshape(-1, *[1] * len(y.shape[axis:][1:])))


def average_pooling(name: str, x: Signal, window: Window, counted_padding: Sequence[Sequence[int]] = ()) -> Signal:
    """The padding holds 0, and counts towards the divisor only as far as `counted_padding` reaches."""
    taps = _pooling_taps(x, window)
    counts = (taps != NONE).sum(axis=1)
    if counted_padding:
        size = [length + sum(pair) for length, pair in zip(window.size, counted_padding, strict=True)]
        rest = [(0, pair[1] - own[1]) for pair, own in zip(window.padding, counted_padding, strict=True)]
        patches = replace(window, size=tuple(size), padding=tuple(rest)).patches()
        counts = (patches != NONE).sum(axis=2).T.ravel()
    linear = _filled(x, 0.0).combined(taps, (taps != NONE) / counts[:, None])
    return _stage(name, x, linear, (*x.shape[:2], *window.output_size))


def max_pooling(name: str, x: Signal, window: Window) -> Signal:
    """Its neurons wait for the step that follows it, which decides between "or" and "and"."""
    x.check_unranked()
    members = _pooling_taps(x, window)
    channels, positions = x.shape[1], window.n_places
    owners = np.empty(x.stage.width + 1, dtype=np.int64)  # NONE lands in the spare place
    owners[x.order()] = np.repeat(np.arange(channels) * positions, x.stage.width // channels)
    owners[members] = np.arange(len(members))[:, None]
    x.stage.circuitry.count_stage()
    sliding = Sliding(window, is_pooling=True)
    stage = Stage(x.stage.circuitry, name, len(members), maxima=Maxima(x, members, owners[:-1]), sliding=sliding)
    return Signal.of(stage, (x.batch, channels, *window.output_size), x.dtype)


def summed(name: str, x: Signal, axes: Sequence[int], mean: bool) -> Signal:
    """The sum or the mean along some axes, which are kept with a size of 1."""
    places = _places(x)
    axes = np.lib.array_utils.normalize_axis_tuple(axes, places.ndim)
    if 0 in axes:
        raise InputError("it depends on the network's input across the whole batch, so an entity has no fixed label")
    count = math.prod(places.shape[axis] for axis in axes)
    taps = np.moveaxis(places, axes, range(-len(axes), 0)).reshape(-1, count)
    linear = resolve(x).combined(taps, np.full(taps.shape, 1 / count if mean else 1.0))
    return _stage(name, x, linear, [1 if axis in axes else size for axis, size in enumerate(x.shape)])


def padded(name: str, x: Signal, amounts: Sequence[tuple[int, int]], fill: float) -> Signal:
    """`amounts` has the padding before and after each axis, starting with the batch."""
    if any(amounts[0]) or min(map(min, amounts)) < 0:
        raise InputError("it crops the picture or pads the batch, which is not supported")
    check_elements([size + sum(amount) for size, amount in zip(x.shape, amounts, strict=True)])
    places = np.pad(_places(x), amounts, constant_values=NONE)
    return _copied(name, x, _filled(x, fill), places, border=amounts)


def concatenated(name: str, parts: Sequence[Signal], axis: int) -> Signal:
    if axis % len(parts[0].shape) == 0:
        raise InputError("it joins tensors along the batch, which is not supported")
    linear, places = _side_by_side(parts)
    return _copied(name, parts[0], linear, np.concatenate(places, axis))


def plus(name: str, a: Tensor, b: Tensor, subtract: bool = False) -> Tensor:
    """A sum or difference of constants, of functions of the same units, or of two branches."""
    if isinstance(a, Signal) and isinstance(b, Signal) and not unit_by_unit(a, b):
        return added(name, [a, b], [1, -1 if subtract else 1])
    return apply("Sub", np.subtract, a, b) if subtract else apply("Add", np.add, a, b)


def added(name: str, parts: Sequence[Signal], factors: Sequence[float]) -> Signal:
    """The end of a skip connection: Σ factor × part."""
    if any(part.shape != parts[0].shape for part in parts):
        shapes = " and ".join(str(list(part.shape)) for part in parts)
        raise InputError(f"it spreads one branch over another, of the shapes {shapes}, which is not supported")
    linear, places = _side_by_side(parts)
    taps = np.stack([place.ravel() for place in places], axis=1)
    kernel = np.broadcast_to(np.array(factors, dtype=np.float64), taps.shape)
    return _stage(name, parts[0], linear.combined(taps, kernel), parts[0].shape)


def _side_by_side(parts: Sequence[Signal]) -> tuple[Linear, list[np.ndarray]]:
    """The units of all the parts, and where each part's own lie among them."""
    starts = np.cumsum([0, *(part.stage.width for part in parts)])
    places = [_places(part) + start for part, start in zip(parts, starts[:-1], strict=True)]
    return Linear.stacked([resolve(part) for part in parts]), places


def _copied(name: str, x: Signal, linear: Linear, places: np.ndarray, **marks: Any) -> Signal:
    taps = places.reshape(-1, 1)
    return _stage(name, x, linear.combined(taps, np.ones(taps.shape)), (x.shape[0], *places.shape[1:]), **marks)


def _places(x: Signal) -> np.ndarray:
    """The units of one entity, in the tensor's shape with a batch of 1."""
    if len(x.shape) < 2 or x.shape[0] != x.batch:
        raise InputError(f"its input has the shape {list(x.shape)}, which doesn't start with the batch")
    return x.order().reshape(1, *x.shape[1:])


def _taps(x: Signal, window: Window) -> np.ndarray:
    """The units under the window, or NONE in the padding: by channel, place and tap."""
    return np.append(_places(x).ravel(), NONE)[window.patches().swapaxes(0, 1)]


def _pooling_taps(x: Signal, window: Window) -> np.ndarray:
    taps = _taps(x, window).reshape(-1, math.prod(window.kernel))
    if (taps == NONE).all(axis=1).any():
        raise InputError("one of its windows lies wholly in the padding")
    return taps


def _filled(x: Signal, fill: float) -> Linear:
    """With a constant as the last unit, which is the one that a tap of NONE reads."""
    return Linear.stacked([resolve(x), Linear.constant(_checked(np.array(fill)).item())])


def _checked(weights: np.ndarray) -> np.ndarray:
    if not (np.abs(weights) <= np.finfo(np.float32).max).all():
        raise InputError("its weights include NaN or infinity")
    return weights.astype(np.float64)


def _with_border(window: Window, border: Sequence[tuple[int, int]]) -> Window:
    """A padding layer before a convolution becomes the convolution's own padding."""
    size = [length - sum(amount) for length, amount in zip(window.size, border, strict=False)]
    if len(border) != len(window.size) or min(size) < 1:
        return window
    padding = [(a + c, b + d) for (a, b), (c, d) in zip(window.padding, border, strict=True)]
    return replace(window, size=tuple(size), padding=tuple(padding))


def _stage(name: str, x: Signal, linear: Linear, shape: Sequence[int], **marks: Any) -> Signal:
    circuitry = x.stage.circuitry
    check_size(len(linear), 0)
    circuitry.count_stage()
    circuitry.hold(linear.weights)
    return Signal.of(Stage(circuitry, name, len(linear), linear, **marks), shape, x.dtype)
