"""Keras's activations and Larq's quantizers, from their entries in a model's configuration."""

from functools import partial
from typing import Any, TypeVar

import numpy as np

from explorer.errors import InputError
from explorer.formats.trained import operators
from explorer.formats.trained.signal import Function, Signal, Tensor, apply

T = TypeVar("T", Signal, np.ndarray)
_LIBRARIES = ("keras", "tf_keras", "tensorflow", "larq", "builtins")


def class_of(entry: dict[str, Any]) -> str:
    """A user's own class may share a library's name and do something else, so it keeps its module."""
    module = entry.get("module") or "keras"
    return entry["class_name"] if module.split(".")[0] in _LIBRARIES else f"{module}.{entry['class_name']}"


def _plain(name: str) -> str:
    """'SteSign' and its alias 'ste_sign' alike."""
    return name.replace("_", "").lower()


_FIXED: dict[str, Function] = {
    **dict.fromkeys(["stesign", "approxsign", "swishsign"], operators.sign),
    "steheaviside": lambda x: (x > 0).astype(x.dtype),
    "hardtanh": lambda x: np.clip(x, -1, 1),
    "leakytanh": lambda x: np.clip(x, -1, 1) + 0.2 * (x - np.clip(x, -1, 1)),
    "relu": operators.relu,
    "relu6": lambda x: np.clip(x, 0, 6),
    "sigmoid": operators.sigmoid,
    "softsign": operators.softsign,
    "tanh": np.tanh,
}
QUANTIZERS = frozenset({
    *("SteSign", "ApproxSign", "SwishSign", "MagnitudeAwareSign", "SteTern", "SteHeaviside"),
    *("DoReFa", "DoReFaQuantizer", "NoOp", "NoOpQuantizer"),
})  # fmt: skip


def activate(entry: str | dict[str, Any] | None, x: T, keras_3: bool) -> T:
    """Apply an activation or a quantizer to a layer's signal or to its kernel."""
    if entry is None:
        return x
    if isinstance(entry, dict) and entry["class_name"] == "function":
        entry = entry["config"]
    name, config = (entry, {}) if isinstance(entry, str) else (class_of(entry), entry["config"])
    kind = _plain(name)
    if kind in ("linear", "noop", "noopquantizer"):
        return x
    if kind in ("softmax", "logsoftmax") and not isinstance(x, np.ndarray):
        return x.ranked("softmax", config.get("axis", -1))
    return apply(name, _FIXED.get(kind) or _configured(name, config, x, keras_3), x)


def _configured(name: str, config: dict[str, Any], x: Tensor, keras_3: bool) -> Function:
    def kernel() -> np.ndarray:
        if isinstance(x, Signal):
            raise InputError(f"{name} on activations depends on the whole batch, so an entity has no fixed label")
        return x

    match _plain(name):
        case "hardsigmoid":
            return partial(operators.hard_sigmoid, slope=1 / 6 if keras_3 else 0.2)
        case "leakyrelu":
            return partial(operators.leaky_relu, slope=config.get("negative_slope", config.get("alpha", 0.2)))
        case "magnitudeawaresign":
            scales = np.abs(kernel()).mean(axis=0)
            return lambda w: scales * operators.sign(w)
        case "stetern":
            adaptive = config.get("ternary_weight_networks")
            cut = 0.7 * np.abs(kernel()).mean() if adaptive else np.float32(config.get("threshold_value", 0.05))
            return lambda w: np.sign(np.sign(w + cut) + np.sign(w - cut))
        case "dorefa" | "dorefaquantizer":
            steps = 2.0 ** config.get("k_bit", 2) - 1
            if config.get("mode", "activations") == "activations":
                return lambda a: np.rint(np.clip(a, 0, 1) * steps) / steps
            span = 2 * np.abs(np.tanh(kernel())).max() or 1
            return lambda w: 2 * (np.rint((np.tanh(w) / span + 0.5) * steps) / steps) - 1
    raise InputError(
        f"the activation or quantizer {name!r} is not supported, and code from a model file is never run; "
        "use one of Larq's quantizers, or export the network to ONNX"
    )
