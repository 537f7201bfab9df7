"""A network as the `layers` of a model file."""

import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from explorer import budget
from explorer.errors import InputError, counted, located
from explorer.formats.json_text import convert, is_number, not_a_number
from explorer.model.convolution import Convolution, Pooling, Window, times
from explorer.model.layers import MAX_NEURONS, Layer, Neurons, Sparse
from explorer.model.network import Network

Size = Annotated[int, msgspec.Meta(ge=1, le=MAX_NEURONS)]
Index = Annotated[int, msgspec.Meta(ge=0, le=MAX_NEURONS)]


class _Entry(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    kind: str = "dense"
    levels: tuple[Size, ...] = ()
    names: tuple[str, ...] = ()
    scale: Annotated[float, msgspec.Meta(gt=1e-100, lt=1e100)] | None = 1.0
    shift: Annotated[float, msgspec.Meta(gt=-1e300, lt=1e300)] = 0.0

    @property
    def marks(self) -> dict[str, Any]:
        return {"levels": self.levels, "names": self.names}

    def layer(self, place: str, one_scale: bool) -> Neurons:
        raise NotImplementedError


class _Dense(_Entry):
    weights: list[list[Any]]
    biases: list[Any] | None = None

    def layer(self, place: str, one_scale: bool) -> Neurons:
        if not self.weights or not self.weights[0]:
            raise InputError(f"{place} has no weights")
        budget.at_most(len(self.weights), budget.MAX_WIDTH, "neurons in a layer")
        inputs = len(self.weights[0])
        for unit, row in enumerate(self.weights, start=1):
            with located(f"{place}, neuron {unit}"):
                if len(row) != inputs:
                    raise InputError(f"its row has {counted(len(row), 'weight')}, but neuron 1 has {inputs}")
                _check_numbers(row, "weight")
        with located(place):
            biases = _biases(self.biases, len(self.weights))
            return Layer.from_real(self.weights, biases, one_scale=one_scale, **self.marks)


class _Sparse(_Entry):
    inputs: Size
    sources: Annotated[list[list[Index]], msgspec.Meta(min_length=1, max_length=MAX_NEURONS)]
    weights: list[list[Any]]
    biases: list[Any] | None = None

    def layer(self, place: str, one_scale: bool) -> Neurons:
        if len(self.weights) != len(self.sources):
            raise InputError(f"{place}: {counted(len(self.weights), 'row')} of weights for {len(self.sources)} sources")
        for unit, (sources, row) in enumerate(zip(self.sources, self.weights, strict=True), start=1):
            with located(f"{place}, neuron {unit}"):
                if len(row) != len(sources):
                    raise InputError(f"it has {counted(len(row), 'weight')} for {counted(len(sources), 'source')}")
                if len(set(sources)) != len(sources) or max(sources, default=0) >= self.inputs:
                    raise InputError(f"its sources must be distinct, and from 0 to {self.inputs - 1}")
                _check_numbers(row, "weight")
        with located(place):
            biases = _biases(self.biases, len(self.weights))
            return Sparse.from_real(self.inputs, self.sources, self.weights, biases, one_scale=one_scale, **self.marks)


class _Sliding(_Entry, kw_only=True):
    size: tuple[Size, ...]
    kernel: tuple[Size, ...]
    channels: Size = 1
    stride: tuple[Size, ...] = ()
    padding: tuple[tuple[Index, Index], ...] = ()
    dilation: tuple[Size, ...] = ()
    channels_last: bool = False

    def window(self, stride: tuple[int, ...]) -> Window:
        return Window(self.channels, self.size, self.kernel, stride, self.padding, self.dilation, self.channels_last)


class _Convolution(_Sliding):
    filters: Annotated[list[list[Any]], msgspec.Meta(min_length=1)]
    biases: list[Any] | None = None
    groups: Size = 1

    def layer(self, place: str, one_scale: bool) -> Neurons:
        with located(place):
            window = self.window(self.stride)
            if self.channels % self.groups:
                raise InputError(f"{counted(self.channels, 'channel')} can't be shared out among {self.groups} groups")
        shape = (self.channels // self.groups, *window.kernel)
        for number, row in enumerate(self.filters, start=1):
            with located(f"{place}, filter {number}"):
                if len(row) != math.prod(shape):
                    raise InputError(f"it has {counted(len(row), 'weight')}, but must have {times(shape)}")
                _check_numbers(row, "weight")
        with located(place):
            biases = [0] * len(self.filters) if self.biases is None else self.biases
            _check_numbers(biases, "bias")
            filters = np.array(self.filters, dtype=object).reshape(-1, *shape)
            return Convolution.from_real(window, filters, biases, self.groups, one_scale=one_scale, **self.marks)


class _Pooling(_Sliding):
    take: Literal["max", "min"] | list[Literal["max", "min"]] = "max"

    def layer(self, place: str, one_scale: bool) -> Neurons:
        takes = [self.take] * self.channels if isinstance(self.take, str) else self.take
        with located(place):
            return Pooling.of(self.window(self.stride or self.kernel), [take == "min" for take in takes], **self.marks)


_KINDS: dict[str, type[_Entry]] = {"dense": _Dense, "sparse": _Sparse, "convolution": _Convolution, "pooling": _Pooling}


def from_document(document: Any) -> Network:
    with located("layers"):
        entries = convert(document, list[dict[str, Any]])
    if not entries:
        raise InputError("'layers' is empty")
    budget.at_most(len(entries), budget.MAX_LAYERS, "layers")
    layers = []
    for number, entry in enumerate(entries, start=1):
        with located(f"layer {number}"):
            kind = entry.get("kind", "dense")
            if not isinstance(kind, str) or kind not in _KINDS:
                raise InputError(f"its 'kind' must be one of {', '.join(_KINDS)}")
            checked = convert(entry, _KINDS[kind])
            if number < len(entries) and (checked.scale, checked.shift) != (1, 0):
                raise InputError("only the last layer can have a 'scale' or a 'shift'")
        layer = checked.layer(f"layer {number}", one_scale=number == len(entries))
        if (checked.scale, checked.shift) != (1, 0):
            layer = replace(
                layer, scale=checked.scale and layer.scale and checked.scale * layer.scale, shift=checked.shift
            )
        layers.append(layer)
    return Network(tuple(layers))


def _biases(biases: list[Any] | None, neurons: int) -> list[Any]:
    if biases is None:
        return [0] * neurons
    if len(biases) != neurons:
        raise InputError(f"{counted(len(biases), 'bias', 'biases')} for {counted(neurons, 'neuron')}")
    _check_numbers(biases, "bias")
    return biases


def _check_numbers(values: Sequence[Any], noun: str) -> None:
    budget.tick("Checking the weights")
    if set(map(type, values)) <= {int, Decimal} and all(map(is_number, set(values))):
        return
    for number, value in enumerate(values, start=1):
        if not is_number(value):
            raise not_a_number(value, f"{noun} {number}")


def to_document(network: Network) -> list[dict[str, Any]]:
    entries = [_entry(layer) | _given(levels=layer.levels, names=layer.names) for layer in network.layers]
    last = network.layers[-1]
    entries[-1] |= ({} if last.scale == 1 else {"scale": last.scale}) | _given(shift=last.shift)
    return entries


def _entry(layer: Neurons) -> dict[str, Any]:
    if isinstance(layer, Pooling):
        takes = ["min" if minimum else "max" for minimum in layer.minimum]
        return {"kind": "pooling", **_window(layer.window), "take": takes[0] if len(set(takes)) == 1 else takes}
    if isinstance(layer, Convolution):
        by_filter = [{layer.biases[j] for j in neurons.ravel().tolist()} for neurons in layer.maps]
        shared = all(len(biases) == 1 for biases in by_filter)
        return {
            "kind": "convolution",
            **_window(layer.window),
            **({"groups": layer.groups} if layer.groups > 1 else {}),
            "filters": layer.filters.reshape(layer.n_rows, -1).tolist(),
            "biases": _decimals([biases.pop() for biases in by_filter] if shared else layer.biases),
        }
    if isinstance(layer, Sparse):
        rows = [layer.inputs_of(neuron) for neuron in range(len(layer))]
        return {
            "kind": "sparse",
            "inputs": layer.n_inputs,
            "sources": [sources.tolist() for sources, _ in rows],
            "weights": [weights.tolist() for _, weights in rows],
            "biases": _decimals(layer.biases),
        }
    return {"weights": layer.weights.tolist(), "biases": _decimals(layer.biases)}


def _window(window: Window) -> dict[str, Any]:
    entry = {"channels": window.channels, "size": window.size, "kernel": window.kernel, "stride": window.stride}
    return entry | _given(
        padding=window.padding if any(map(any, window.padding)) else (),
        dilation=window.dilation if max(window.dilation) > 1 else (),
        channels_last=window.channels_last,
    )


def _given(**entries: Any) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value}


def _decimals(biases: Sequence[Fraction]) -> list[Decimal]:
    exact = {bias: decimal(bias) for bias in set(biases)}
    return [exact[bias] for bias in biases]


def decimal(value: Fraction) -> Decimal:
    """A bias, exactly. Biases lie on a decimal grid."""
    places = next(k for k in range(25) if 10**k % value.denominator == 0)
    return Decimal(f"{value * 10**places}e-{places}")
