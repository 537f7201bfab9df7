"""Weights alone: the chain of dense layers and batch norms that they suggest, for the user to confirm."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise

import numpy as np

from explorer import budget
from explorer.errors import InputError, located
from explorer.formats.trained import connections, heads, operators
from explorer.formats.trained.inputs import SIGNS, Inputs
from explorer.formats.trained.refusals import AssumptionsNeeded
from explorer.formats.trained.signal import Signal, apply
from explorer.model.model import Model

_NORMS = {
    ("weight", "bias", "running_mean", "running_var"): 1e-5,
    ("gamma", "beta", "moving_mean", "moving_variance"): 1e-3,
}
"""The names of γ, β, the mean and the variance in PyTorch and in Keras, with that tool's default ε."""


@dataclass(frozen=True, eq=False)
class Weights:
    tensors: dict[str, np.ndarray]
    """By names such as 'fc1.weight' or 'dense/kernel'."""
    ordered: bool
    """Whether they stand in the order in which the layers were made."""
    advice: str
    """How to save the network so that nothing need be assumed."""
    assumed: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class _Dense:
    name: str
    kernel: np.ndarray
    """(inputs, units)."""
    bias: np.ndarray | None


@dataclass(frozen=True, eq=False)
class _Norm:
    name: str
    parameters: tuple[np.ndarray, ...]
    epsilon: float

    @property
    def width(self) -> int:
        return len(self.parameters[0])


@np.errstate(all="ignore")
def to_model(weights: Weights, name: str, assume_sign: bool, inputs: Inputs) -> Model:
    try:
        chain = _ordered(_layers(weights.tensors), weights.ordered)
    except InputError as error:
        raise InputError(f"the file holds only weights, and {error}; {weights.advice}") from None
    assumptions = ["every weight is the sign of its stored value", "sign(0) is +1", *weights.assumed]
    for epsilon in {layer.epsilon for layer in chain if isinstance(layer, _Norm)}:
        assumptions.append(f"batch norm has ε = {epsilon:g}")
    steps = _steps(chain)
    if not assume_sign:
        raise AssumptionsNeeded.of(steps, assumptions, weights.advice)
    model = heads.to_model(_replay(chain, inputs or SIGNS), name)
    if inputs is None:
        assumptions.append("features enter as −1 and +1")
    note = (
        f"The file holds only weights. It is assumed that {', '.join(assumptions)}, in the chain {' → '.join(steps)}."
    )
    return replace(model, notes=(note, *model.notes))


def _steps(chain: Sequence[_Dense | _Norm]) -> list[str]:
    steps: list[str] = []
    for k, layer in enumerate(chain):
        if isinstance(layer, _Norm):
            steps.append(f"batch norm {layer.name!r}")
            continue
        if _is_hidden(chain, k):
            steps.append("sign")
        inputs, units = layer.kernel.shape
        steps.append(f"dense {layer.name!r} ({inputs} to {units})")
    return steps


def _is_hidden(chain: Sequence[_Dense | _Norm], k: int) -> bool:
    """Whether layer k reads hidden units."""
    return any(isinstance(layer, _Dense) for layer in chain[:k])


def _replay(chain: Sequence[_Dense | _Norm], inputs: Inputs) -> Signal:
    first = next(layer for layer in chain if isinstance(layer, _Dense))
    x = Signal.input([1, len(first.kernel)], inputs)
    for k, layer in enumerate(chain):
        name = f"layer {layer.name!r}"
        with located(name):
            if isinstance(layer, _Norm):
                x = apply(name, partial(operators.batch_norm, epsilon=layer.epsilon), x, *layer.parameters)
                continue
            if _is_hidden(chain, k):
                x = apply("sign", operators.sign, x)
            if not np.isfinite(layer.kernel).all():
                raise InputError("its weights include NaN or infinity")
            x = connections.dense(name, x, operators.sign(layer.kernel))
            if layer.bias is not None:
                x = apply(name, np.add, x, layer.bias)
    return x


def _layers(tensors: dict[str, np.ndarray]) -> list[_Dense | _Norm]:
    grouped: dict[str, dict[str, np.ndarray]] = {}
    for key, tensor in tensors.items():
        *layer, role = re.split(r"[./](?=[^./]*$)", key)
        role = role.removesuffix(":0")
        if role != "num_batches_tracked":
            grouped.setdefault("".join(layer), {})[role] = tensor.astype(np.float64 if tensor.itemsize > 4 else "f4")
    budget.at_most(len(grouped), 2 * budget.MAX_LAYERS + 1, "layers")
    return [_layer(name, parts) for name, parts in grouped.items()]


def _layer(name: str, parts: dict[str, np.ndarray]) -> _Dense | _Norm:
    for roles, epsilon in _NORMS.items():
        if set(roles[2:]) <= parts.keys() <= set(roles):
            shape = parts[roles[2]].shape
            values = {roles[0]: np.ones(shape), roles[1]: np.zeros(shape)} | parts
            if len(shape) == 1 and all(value.shape == shape for value in values.values()):
                return _Norm(name, tuple(values[role] for role in roles), epsilon)
    for role in ("weight", "kernel"):
        if {role} <= parts.keys() <= {role, "bias"} and parts[role].ndim > 2:
            raise InputError(f"{name!r} is a convolution, whose stride, padding and pooling they don't record")
        if {role} <= parts.keys() <= {role, "bias"} and parts[role].ndim == 2 and parts[role].size:
            kernel, bias = parts[role].T if role == "weight" else parts[role], parts.get("bias")
            if bias is None or bias.shape == kernel.shape[1:]:
                return _Dense(name, kernel, bias)
    listing = ", ".join(f"{role} {list(part.shape)}" for role, part in islice(parts.items(), 6))
    raise InputError(f"those of {name or 'the model itself'!r} ({listing}) are not a dense layer's or a batch norm's")


def _ordered(layers: list[_Dense | _Norm], in_order: bool) -> list[_Dense | _Norm]:
    if not in_order:
        layers = sorted(layers, key=lambda layer: _natural(layer.name))
    denses = [layer for layer in layers if isinstance(layer, _Dense)]
    norms = [layer for layer in layers if isinstance(layer, _Norm)]
    if not denses:
        raise InputError("there is no dense layer among them")
    for before, layer in pairwise(denses):
        if before.kernel.shape[1] != len(layer.kernel):
            raise InputError(
                f"they form no chain: {before.name!r} has {before.kernel.shape[1]} units, "
                f"but {layer.name!r} takes {len(layer.kernel)} inputs"
            )
    # Slot 0 lies before the first dense layer, and slot k after the kth.
    widths = [len(denses[0].kernel), *(dense.kernel.shape[1] for dense in denses)]
    as_listed = [sum(isinstance(x, _Dense) for x in layers[: layers.index(norm)]) for norm in norms]
    interleaved = in_order or all(re.search(r"(^|\.)\d+$", layer.name) for layer in layers)
    numbers = [_natural(dense.name)[1::2] for dense in denses]
    by_number = [numbers.index(own) + 1 if (own := _natural(norm.name)[1::2]) in numbers else -1 for norm in norms]

    def fits(slots: list[int]) -> bool:
        in_place = all(slot >= 0 and widths[slot] == norm.width for slot, norm in zip(slots, norms, strict=True))
        return in_place and len(set(slots)) == len(slots)

    possible = list(islice(_placements([norm.width for norm in norms], widths), 2))
    if interleaved and fits(as_listed):
        slots = as_listed
    elif len(possible) == 1:
        slots = possible[0]
    elif fits(by_number):
        slots = by_number
    else:
        raise InputError(f"they don't tell where batch norm {norms[0].name!r} and any others stand")
    placed = dict(zip(slots, norms, strict=True))
    chain = [placed.get(0), *(x for k, dense in enumerate(denses, start=1) for x in (dense, placed.get(k)))]
    return [layer for layer in chain if layer]


def _placements(needs: Sequence[int], widths: Sequence[int], start: int = 0) -> Iterator[list[int]]:
    """Each way to give the batch norms rising slots of their widths."""
    if not needs:
        yield []
        return
    for slot in range(start, len(widths)):
        if widths[slot] == needs[0]:
            found = False
            for rest in _placements(needs[1:], widths, slot + 1):
                found = True
                yield [slot, *rest]
            if not found:  # a later slot leaves even less room
                return


def _natural(name: str) -> list[str | int]:
    """Text and numbers in turn, so that fc2 sorts before fc10."""
    return [int(part) if k % 2 else part for k, part in enumerate(re.split(r"([0-9]{1,9})", name))]
