"""Weights alone: the chain of dense layers and batch norms that they suggest, for the user to confirm."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise

import numpy as np

from explorer import budget
from explorer.errors import InputError, located
from explorer.formats.trained import connections, heads, operators
from explorer.formats.trained.inputs import SIGNS, Inputs
from explorer.formats.trained.operators import Function
from explorer.formats.trained.refusals import AssumptionsNeeded
from explorer.formats.trained.signal import Signal, apply
from explorer.model.model import Model

_NORMS = {
    ("weight", "bias", "running_mean", "running_var"): 1e-5,
    ("gamma", "beta", "moving_mean", "moving_variance"): 1e-3,
}
"""The names of γ, β, the mean and the variance in PyTorch and in Keras, with that tool's default ε."""

_OTHER_NETWORKS = {
    r"(^|\.)(weight_quant|act_quant|tensor_quant)": (
        "is Brevitas's, whose quantizers and scales they don't record; export QONNX with brevitas.export.export_qonnx"
    ),
    r"^(q_dense|q_activation|ste_tern|ste_heaviside|do_re_fa|re_lu|rescaling|permute"
    r"|add|subtract|multiply|average|maximum|minimum|concatenate)(_\d+)?$": (
        'is no part of a chain of signs; save the whole model with model.save("model.keras")'
    ),
}
"""Names that the tools give by themselves, and which show that the assumptions are false."""


@dataclass(frozen=True, eq=False)
class Weights:
    tensors: dict[str, np.ndarray]
    """By names such as 'fc1.weight' or 'dense/kernel'."""
    ordered: bool
    """Whether they stand in the order in which the layers were made."""
    advice: str
    """How to save the network so that nothing need be assumed."""
    assumed: tuple[str, ...] = ()
    modules: Sequence[str] = ()
    """The names of the network's parts, also of those without weights, as far as the file lists them."""


@dataclass(frozen=True, eq=False)
class _Dense:
    name: str
    kernel: np.ndarray
    """(inputs, units)."""
    bias: np.ndarray | None
    from_keras: bool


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
    for pattern, cause in _OTHER_NETWORKS.items():
        for part in [*weights.modules, *weights.tensors]:
            if re.search(pattern, part):
                raise InputError(f"the file holds only weights, and {part!r} {cause}")
    try:
        chain = _ordered(_layers(weights.tensors), weights.ordered)
        pruned = _is_pruned(chain)
    except InputError as error:
        raise InputError(f"the file holds only weights, and {error}; {weights.advice}") from None
    at_zero = "sign(0) is 0 (as in PyTorch, since some weights are 0)" if pruned else "sign(0) is +1"
    assumptions = ["every weight is the sign of its stored value", at_zero, *weights.assumed]
    for epsilon in {layer.epsilon for layer in chain if isinstance(layer, _Norm)}:
        assumptions.append(f"batch norm has ε = {epsilon:g}")
    steps = _steps(chain)
    if not assume_sign:
        raise AssumptionsNeeded.of(steps, assumptions, weights.advice)
    model = heads.to_model(_replay(chain, inputs or SIGNS, np.sign if pruned else operators.sign), name)
    if inputs is None:
        assumptions.append("features enter as −1 and +1")
    note = (
        f"The file holds only weights. It is assumed that {', '.join(assumptions)}, in the chain {' → '.join(steps)}."
    )
    return replace(model, notes=(note, *model.notes))


def _is_pruned(chain: Sequence[_Dense | _Norm]) -> bool:
    """Training leaves no weight at exactly 0 by chance."""
    with_zeros = [layer for layer in chain if isinstance(layer, _Dense) and not layer.kernel.all()]
    if with_zeros and with_zeros[0].from_keras:
        raise InputError(f"some of {with_zeros[0].name!r} are 0, which is +1 to Larq but 0 in a pruned network")
    return bool(with_zeros)


def _steps(chain: Sequence[_Dense | _Norm]) -> list[str]:
    steps: list[str] = []
    for k, layer in enumerate(chain):
        if isinstance(layer, _Norm):
            steps.append(f"batch norm {layer.name!r}")
            continue
        if k:
            steps.append("sign")
        inputs, units = layer.kernel.shape
        steps.append(f"dense {layer.name!r} ({inputs} to {units})")
    return steps


def _replay(chain: Sequence[_Dense | _Norm], inputs: Inputs, sign: Function) -> Signal:
    assert isinstance(chain[0], _Dense)
    x = Signal.input([1, len(chain[0].kernel)], inputs)
    for k, layer in enumerate(chain):
        name = f"layer {layer.name!r}"
        with located(name):
            if isinstance(layer, _Norm):
                x = apply(name, partial(operators.batch_norm, epsilon=layer.epsilon), x, *layer.parameters)
                continue
            if k:
                x = apply("sign", sign, x)
            if not np.isfinite(layer.kernel).all():
                raise InputError("its weights include NaN or infinity")
            x = connections.biased(connections.dense(name, x, sign(layer.kernel)), layer.bias)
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
                return _Dense(name, kernel, bias, from_keras=role == "kernel")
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
    placed = dict(zip(_slots(layers, denses, norms, in_order), norms, strict=True))
    if 0 in placed:
        raise InputError(f"they don't tell whether a sign follows batch norm {placed[0].name!r} on the input")
    return [layer for k, dense in enumerate(denses, start=1) for layer in (dense, placed.get(k)) if layer]


def _slots(layers: list[_Dense | _Norm], denses: list[_Dense], norms: list[_Norm], in_order: bool) -> list[int]:
    """For each batch norm, how many dense layers come before it. The file's order tells that, or else the names."""
    widths = [len(denses[0].kernel), *(dense.kernel.shape[1] for dense in denses)]
    as_listed = [sum(isinstance(x, _Dense) for x in layers[: layers.index(norm)]) for norm in norms]
    numbers = [_natural(dense.name)[1::2] for dense in denses]
    own_numbers = [_natural(norm.name)[1::2] for norm in norms]
    by_number = [numbers.index(own) + 1 if numbers.count(own) == 1 else -1 for own in own_numbers]

    def fits(slots: list[int]) -> bool:
        in_place = all(slot >= 0 and widths[slot] == norm.width for slot, norm in zip(slots, norms, strict=True))
        return in_place and len(set(slots)) == len(slots)

    if not denses[0].from_keras:
        is_sequence = in_order or all(re.search(r"(^|\.)\d+$", layer.name) for layer in layers)
        readings = [as_listed, by_number] if is_sequence else [by_number]
    elif in_order:
        readings = [as_listed]
    else:
        # Keras counts each class by itself, so the numbers mislead if a layer of the same width has no batch norm.
        bare = {width for slot, width in enumerate(widths) if slot and slot not in by_number}
        readings = [] if any(norm.width in bare for norm in norms) else [by_number]
    fitting = {tuple(slots) for slots in readings if fits(slots)}
    if len(fitting) != 1:
        raise InputError(f"they don't tell where batch norm {norms[0].name!r} and any others stand")
    return list(fitting.pop())


def _natural(name: str) -> list[str | int]:
    """Text and numbers in turn, so that fc2 sorts before fc10."""
    return [int(part) if k % 2 else part for k, part in enumerate(re.split(r"([0-9]{1,9})", name))]
