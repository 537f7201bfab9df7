"""Convolution and pooling: layers whose neurons each see one patch of a picture, or of a sequence."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np

from explorer.errors import InputError, counted
from explorer.model.layers import GATHERED, Neurons, Wiring, check_size
from explorer.model.scaling import Real, biases_for, integer_rows, output_scale, scaled_bias

PADDING = -1
"""Stands for an input where a patch hangs over the edge. It adds nothing to the sum."""


@dataclass(frozen=True)
class Window:
    """How a kernel slides over its input. Each tuple has an entry per dimension, and () means the default.

    The inputs are numbered channel by channel, or with `channels_last` place by place. So are the layer's neurons.
    """

    channels: int
    size: tuple[int, ...]
    kernel: tuple[int, ...]
    stride: tuple[int, ...] = ()
    padding: tuple[tuple[int, int], ...] = ()
    """Before and after."""
    dilation: tuple[int, ...] = ()
    channels_last: bool = False

    def __post_init__(self) -> None:
        dimensions = len(self.size)
        if dimensions not in (1, 2):
            raise InputError(f"a window slides in one or two dimensions, not {dimensions}")
        settled: dict[str, Any] = {"channels": int(self.channels), "channels_last": bool(self.channels_last)}
        for name in ("size", "kernel", "stride", "dilation"):
            settled[name] = tuple(map(int, getattr(self, name))) or (1,) * dimensions
            if len(settled[name]) != dimensions or min(settled[name]) < 1:
                raise InputError(f"{name!r} must be {counted(dimensions, 'positive number')}, one per dimension")
        settled["padding"] = tuple((int(a), int(b)) for a, b in self.padding) or ((0, 0),) * dimensions
        if len(settled["padding"]) != dimensions or min(map(min, settled["padding"])) < 0:
            raise InputError(f"'padding' must be {counted(dimensions, 'pair')} of numbers from 0 up")
        for name, value in settled.items():
            object.__setattr__(self, name, value)
        if self.channels < 1:
            raise InputError("'channels' must be at least 1")
        if min(self.output_size) < 1:
            raise InputError(f"a kernel of {times(self.kernel)} does not fit an input of {times(self.size)}")
        check_size(self.n_inputs, self.n_places * self.channels * math.prod(self.kernel))

    @property
    def n_inputs(self) -> int:
        return self.channels * math.prod(self.size)

    @cached_property
    def output_size(self) -> tuple[int, ...]:
        dimensions = zip(self.size, self.kernel, self.stride, self.padding, self.dilation, strict=True)
        return tuple(
            (size + sum(padding) - dilation * (kernel - 1) - 1) // stride + 1
            for size, kernel, stride, padding, dilation in dimensions
        )

    @property
    def n_places(self) -> int:
        return math.prod(self.output_size)

    def numbering(self, channels: int, size: tuple[int, ...]) -> np.ndarray:
        """The number of each value in a stack of maps, by channel and then by place."""
        numbers = np.arange(channels * math.prod(size))
        if self.channels_last:
            return np.moveaxis(numbers.reshape(*size, channels), -1, 0)
        return numbers.reshape(channels, *size)

    def patches(self) -> np.ndarray:
        """The input under each tap of the kernel, or PADDING: by place, channel and tap."""
        corners = np.indices(self.output_size).reshape(len(self.size), -1, 1)
        taps = np.indices(self.kernel).reshape(len(self.size), 1, -1)
        inside, coordinates = np.True_, []
        for axis, size in enumerate(self.size):
            along = corners[axis] * self.stride[axis] + taps[axis] * self.dilation[axis] - self.padding[axis][0]
            inside = inside & (along >= 0) & (along < size)
            coordinates.append(np.clip(along, 0, size - 1))
        inputs = self.numbering(self.channels, self.size)[:, *coordinates]
        return np.where(inside, inputs, PADDING).transpose(1, 0, 2)


@dataclass(frozen=True, eq=False)
class Convolution(Neurons):
    """A neuron per filter and place. The filters and the channels fall into `groups`, which don't mix.

    Every neuron has its own bias, since padding with a constant shifts the sums at the border.
    """

    window: Window
    filters: np.ndarray
    """int64, by filter, channel within its group, and the kernel's dimensions."""
    biases: tuple[Fraction, ...] = field()
    """Given per filter or per neuron, and kept per neuron."""
    groups: int = 1

    def __post_init__(self) -> None:
        window, count = self.window, len(self.filters)
        object.__setattr__(self, "groups", int(self.groups))
        if self.groups < 1 or count % self.groups or window.channels % self.groups:
            raise InputError(
                f"{counted(count, 'filter')} and {counted(window.channels, 'channel')} "
                f"can't be shared out among {counted(self.groups, 'group')}"
            )
        expected = (window.channels // self.groups, *window.kernel)
        if self.filters.shape[1:] != expected:
            raise InputError(f"each filter is {times(self.filters.shape[1:])}, but must be {times(expected)}")
        check_size(count * window.n_places, self.filters.size * window.n_places)
        object.__setattr__(self, "biases", _per_neuron(self.biases, window, count))
        self._check_rows()

    @classmethod
    def from_thresholds(
        cls, window: Window, filters: np.ndarray, thresholds: Iterable[int], groups: int = 1, **marks: Any
    ) -> Self:
        """Neurons that fire when w·x ≥ threshold, with a threshold per filter or per neuron."""
        return cls(window, np.array(filters, dtype=np.int64), biases_for(thresholds), groups, **marks)

    @classmethod
    def from_real(
        cls,
        window: Window,
        filters: np.ndarray,
        biases: Sequence[Real],
        groups: int = 1,
        *,
        one_scale: bool = False,
        **marks: Any,
    ) -> Self:
        """Scale each filter to integers, as `Layer.from_real` does with a row."""
        rows, scales, rounded = integer_rows(filters.reshape(len(filters), -1).tolist(), one_scale)
        check_size(len(filters) * window.n_places, 0)
        owners = _per_neuron(range(len(rows)), window, len(rows))
        pairs = list(zip(_per_neuron(biases, window, len(rows)), owners, strict=True))
        scaled = {(bias, row): scaled_bias(bias, scales[row]) for bias, row in set(pairs)}
        integers = np.array(rows, dtype=np.int64).reshape(filters.shape)
        marks |= {"rounded": rounded, "scale": output_scale(scales[0]) if one_scale else 1.0}
        return cls(window, integers, tuple(scaled[pair] for pair in pairs), groups, **marks)

    @property
    def n_inputs(self) -> int:
        return self.window.n_inputs

    @property
    def weights(self) -> np.ndarray:
        return self._as_matrix()

    @property
    def n_rows(self) -> int:
        return len(self.filters)

    @cached_property
    def maps(self) -> np.ndarray:
        """The feature maps: each neuron's number, by filter and then by place."""
        return self.window.numbering(self.n_rows, self.window.output_size)

    def _filter_and_place(self, neuron: int) -> tuple[int, int]:
        if self.window.channels_last:
            return neuron % self.n_rows, neuron // self.n_rows
        return divmod(neuron, self.window.n_places)

    def row_of(self, neuron: int) -> int:
        return self._filter_and_place(neuron)[0]

    def place_of(self, neuron: int) -> tuple[int, ...]:
        """Where the neuron stands in its feature map."""
        return tuple(map(int, np.unravel_index(self._filter_and_place(neuron)[1], self.window.output_size)))

    def name(self, neuron: int, prefix: str) -> str:
        """h2(3,4) is filter 2 at row 3 and column 4 of its map."""
        return f"{super().name(neuron, prefix)}({','.join(str(i + 1) for i in self.place_of(neuron))})"

    def _row_weights(self, row: int) -> Any:
        return np.append(self.filters[row], self._group_of(row))

    def _group_of(self, row: int) -> int:
        return row // (self.n_rows // self.groups)

    @cached_property
    def patches(self) -> np.ndarray:
        """The inputs that a flattened filter meets, or PADDING: by place, group and weight."""
        return self.window.patches().reshape(self.window.n_places, self.groups, -1)

    def patch(self, neuron: int) -> np.ndarray:
        """The input under each weight of the neuron's filter, or PADDING."""
        row, place = self._filter_and_place(neuron)
        return self.patches[place, self._group_of(row)]

    def inputs_of(self, neuron: int) -> tuple[np.ndarray, np.ndarray]:
        patch = self.patch(neuron)
        return patch[patch != PADDING], self.filters[self.row_of(neuron)].ravel()[patch != PADDING]

    def inputs_of_any(self, neurons: np.ndarray) -> np.ndarray:
        chosen = np.bincount(neurons, minlength=len(self)) > 0
        by_group = chosen[self.maps].reshape(self.groups, -1, self.window.n_places).any(axis=1)
        sources = self.patches[by_group.T]
        return np.flatnonzero(np.bincount(sources[sources != PADDING]))

    def with_neuron(self, neuron: int, weights: Sequence[Real], bias: Real, *, one_scale: bool = False) -> Neurons:
        """The neuron's filter changes everywhere, and the biases of its whole map move with its own."""
        row = self.row_of(neuron)
        unit = self.units[self.unit_of[row]]
        real = self.filters.reshape(self.n_rows, -1).astype(object)
        real[unit.start : unit.stop, self.patch(neuron) != PADDING] = list(weights)
        changed = range(self.n_rows) if one_scale else unit
        rows, scales, rounded = integer_rows(real[changed.start : changed.stop].tolist(), one_scale)
        filters, biases = self.filters.copy(), list(self.biases)
        for j, integers, scale in zip(changed, rows, scales, strict=True):
            filters[j] = np.reshape(integers, filters.shape[1:])
            shift = Fraction(bias) - self.biases[neuron] if j == row else 0
            for member in self.maps[j].ravel().tolist():
                biases[member] = scaled_bias(biases[member] + shift, scale)
        own_scale = self._rescaled(scales, one_scale)
        return replace(self, filters=filters, biases=tuple(biases), rounded=self.rounded or rounded, scale=own_scale)

    @property
    def n_wires(self) -> int:
        return int(np.count_nonzero(self.filters)) * self.window.n_places

    def _wiring(self) -> Wiring:
        sources = self.patches[:, [self._group_of(row) for row in range(self.n_rows)]]  # by place, filter and weight
        weights = np.broadcast_to(self.filters.reshape(self.n_rows, -1), sources.shape)
        if not self.window.channels_last:
            sources, weights = sources.swapaxes(0, 1), weights.swapaxes(0, 1)
        present = (sources != PADDING) & (weights != 0)
        neurons = np.repeat(np.arange(len(self)), present.sum(axis=2).ravel())
        return Wiring(neurons, sources[present], weights[present])

    def _reach(self) -> np.ndarray:
        return self._slide(np.ones((1, self.n_inputs), dtype=np.int64), np.abs(self.filters))[0]

    def _products(self, signs: np.ndarray) -> np.ndarray:
        sums = np.empty((len(signs), len(self)), dtype=signs.dtype)
        step = max(1, GATHERED // self.patches.size)
        for start in range(0, len(signs), step):
            sums[start : start + step] = self._slide(signs[start : start + step], self.filters.astype(signs.dtype))
        return sums

    def _slide(self, values: np.ndarray, filters: np.ndarray) -> np.ndarray:
        """Each filter's product with each patch, for each row of values."""
        padded = np.pad(values, ((0, 0), (0, 1)))  # PADDING is the last column
        seen = padded.take(self.patches, axis=1).reshape(-1, *self.patches.shape[1:])
        by_group = filters.reshape(self.groups, -1, self.patches.shape[2])
        sums = (seen.swapaxes(0, 1) @ by_group.swapaxes(1, 2)).swapaxes(0, 1).reshape(len(values), -1, self.n_rows)
        if not self.window.channels_last:
            sums = sums.swapaxes(1, 2)
        return sums.reshape(len(values), -1)


class Pooling(Convolution):
    """Each channel's maximum over a patch, which for bits is their "or"; or their minimum, which is "and".

    So it is a convolution with a filter of ones for each channel. Make one with `Pooling.of`.
    """

    @classmethod
    def of(cls, window: Window, minimum: Sequence[bool] = (), **marks: Any) -> Self:
        """`minimum` says for each channel whether it takes the minimum. By default none does."""
        takes_minimum = np.array(minimum, dtype=bool) if len(minimum) else np.zeros(window.channels, dtype=bool)
        if len(takes_minimum) != window.channels:
            raise InputError(f"{counted(len(minimum), 'choice')} of maximum or minimum for {window.channels} channels")
        seen = (window.patches() != PADDING).sum(axis=2)  # by place and channel
        if not seen.all():
            raise InputError("a patch lies wholly in the padding, so it has no maximum")
        thresholds = np.where(takes_minimum, seen, 2 - seen)
        if not window.channels_last:
            thresholds = thresholds.T
        ones = np.ones((window.channels, 1, *window.kernel))
        return cls.from_thresholds(window, ones, thresholds.ravel().tolist(), window.channels, **marks)

    @property
    def minimum(self) -> list[bool]:
        """For each channel, whether it takes the minimum. Where patches have one input, that is the maximum too."""
        return (self.quotas[self.maps] > 1).reshape(self.n_rows, -1).any(axis=1).tolist()

    def _row_weights(self, row: int) -> Any:
        return self.filters[row]  # the maximum of a unit with several levels is that of each of its rows

    def with_neuron(self, neuron: int, weights: Sequence[Real], bias: Real, *, one_scale: bool = False) -> Neurons:
        raise InputError("a pooling layer has no weights to change")


def _per_neuron(values: Sequence[Any], window: Window, filters: int) -> tuple[Any, ...]:
    """Biases or the like, given per filter or per neuron."""
    if len(values) == filters * window.n_places:
        return tuple(values)
    if len(values) != filters:
        raise InputError(
            f"{counted(len(values), 'bias', 'biases')} for {counted(filters, 'filter')} "
            f"and {counted(filters * window.n_places, 'neuron')}"
        )
    if window.channels_last:
        return tuple(values) * window.n_places
    return tuple(value for value in values for _ in range(window.n_places))


def times(size: Sequence[int]) -> str:
    return "×".join(map(str, size))
