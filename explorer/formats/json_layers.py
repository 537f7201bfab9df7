"""A network as the `layers` of a model file."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import msgspec

from explorer.errors import InputError, counted, located
from explorer.formats.json_text import convert, is_number, not_a_number
from explorer.model.network import Network, check_shape


class _Layer(msgspec.Struct, forbid_unknown_fields=True):
    weights: list[list[Any]]
    biases: list[Any] | None = None


def from_document(document: Any) -> Network:
    with located("layers"):
        layers = convert(document, list[_Layer])
    if not layers:
        raise InputError("'layers' is empty")
    for number, layer in enumerate(layers, start=1):
        if not layer.weights or not layer.weights[0]:
            raise InputError(f"layer {number} has no weights")
    check_shape([len(layers[0].weights[0]), *(len(layer.weights) for layer in layers)])
    checked = []
    for number, layer in enumerate(layers, start=1):
        width, inputs = len(layer.weights), len(layer.weights[0])
        for unit, row in enumerate(layer.weights, start=1):
            with located(f"layer {number}, neuron {unit}"):
                if len(row) != inputs:
                    raise InputError(f"its row has {counted(len(row), 'weight')}, but neuron 1 has {inputs}")
                _check_numbers(row, "weight")
        biases = [0] * width if layer.biases is None else layer.biases
        with located(f"layer {number}"):
            if len(biases) != width:
                raise InputError(f"{counted(len(biases), 'bias', 'biases')} for {counted(width, 'neuron')}")
            _check_numbers(biases, "bias")
        checked.append((layer.weights, biases))
    return Network.from_real(checked)


def _check_numbers(values: Sequence[Any], noun: str) -> None:
    for number, value in enumerate(values, start=1):
        if not is_number(value):
            raise not_a_number(value, f"{noun} {number}")


def to_document(network: Network) -> list[dict[str, Any]]:
    return [
        {"weights": layer.weights.tolist(), "biases": [decimal(b) for b in layer.biases]} for layer in network.layers
    ]


def decimal(value: Fraction) -> Decimal:
    """A bias, exactly. Biases lie on a decimal grid."""
    places = next(k for k in range(25) if 10**k % value.denominator == 0)
    return Decimal(f"{value * 10**places}e-{places}")
