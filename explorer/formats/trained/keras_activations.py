"""Keras's activations and Larq's quantizers, from their entries in a model's configuration."""

from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np

from explorer.errors import InputError
from explorer.formats.trained import operators, qkeras
from explorer.formats.trained.operators import Function
from explorer.formats.trained.signal import Signal, Tensor, apply

T = TypeVar("T", Signal, np.ndarray)
Entry = dict[str, Any]

_LIBRARIES = ("keras", "tf_keras", "tensorflow", "larq", "qkeras", "builtins")
LARQ_LAYERS = frozenset({
    "QuantDense", "QuantConv1D", "QuantConv2D", "QuantDepthwiseConv2D", "QuantSeparableConv1D", "QuantSeparableConv2D",
})  # fmt: skip
LARQ_QUANTIZERS = frozenset({
    *("SteSign", "ApproxSign", "SwishSign", "MagnitudeAwareSign", "SteTern", "SteHeaviside"),
    *("DoReFa", "DoReFaQuantizer", "NoOp", "NoOpQuantizer"),
})  # fmt: skip
_LARQ_FUNCTIONS = {
    "ste_sign": "SteSign",
    "approx_sign": "ApproxSign",
    "swish_sign": "SwishSign",
    "magnitude_aware_sign": "MagnitudeAwareSign",
    "ste_tern": "SteTern",
    "ste_heaviside": "SteHeaviside",
    "dorefa_quantizer": "DoReFa",
    "leaky_tanh": "LeakyTanh",
    "hard_tanh": "HardTanh",
}
_ALWAYS_SAVED = {
    **dict.fromkeys(["Dense", "Conv1D", "Conv2D"], "use_bias"),
    **dict.fromkeys(LARQ_LAYERS, "input_quantizer"),
    **dict.fromkeys(qkeras.LAYERS - {"QActivation"}, "bias_quantizer"),
    **dict.fromkeys(["SteSign", "SteHeaviside", "MagnitudeAwareSign"], "clip_value"),
    "SteTern": "threshold_value",
    "SwishSign": "beta",
}
"""A setting that the library's class of this name has in every file. A class without it is the user's own."""


@dataclass(frozen=True)
class Dialect:
    """Which libraries wrote a file. A user's own class or function may share a name with one of theirs."""

    keras_3: bool
    names_modules: bool
    """Whether the file says where each class comes from, as an archive does and an HDF5 file doesn't."""
    larq: bool = False
    """Whether the model has layers of Larq's."""
    layouts: frozenset[str] = frozenset()
    """Its layers' data formats. They are the only trace of Keras's global setting, which a few layers obey."""

    def class_of(self, entry: Entry) -> str:
        """The class's name, with a prefix that matches nothing if it is the user's own."""
        name, module = entry["class_name"], entry.get("module", "keras")
        if module is None:
            return f"own {name}"
        if module.split(".")[0] not in _LIBRARIES:
            return f"{module}.{name}"
        if self.names_modules:
            return name
        # Larq and QKeras are built on Keras 2.
        is_borrowed = self.keras_3 and name in LARQ_LAYERS | LARQ_QUANTIZERS | qkeras.LAYERS
        lacks_setting = name in _ALWAYS_SAVED and _ALWAYS_SAVED[name] not in entry["config"]
        return f"own {name}" if is_borrowed or lacks_setting else name


def _hard_tanh(x: np.ndarray) -> np.ndarray:
    return np.clip(x, -1, 1)


_FIXED: dict[str, Function] = {
    **dict.fromkeys(["SteSign", "ApproxSign", "SwishSign"], operators.sign),
    **dict.fromkeys(["HardTanh", "keras.hard_tanh"], _hard_tanh),
    "SteHeaviside": lambda x: (x > 0).astype(x.dtype),
    "LeakyTanh": lambda x: _hard_tanh(x) + 0.2 * (x - _hard_tanh(x)),
    "keras.ops.sign": np.sign,
    "relu": operators.relu,
    "relu6": lambda x: np.clip(x, 0, 6),
    "sigmoid": operators.sigmoid,
    "softsign": operators.softsign,
    "tanh": np.tanh,
}


def activate(entry: str | Entry | None, x: T, dialect: Dialect) -> T:
    """Apply an activation or a quantizer to a layer's signal or to its kernel."""
    if entry is None:
        return x
    name, config = _identified(entry, dialect)
    if name in ("linear", "NoOp", "NoOpQuantizer"):
        return x
    if name in ("softmax", "log_softmax", "Softmax") and not isinstance(x, np.ndarray):
        return x.ranked("softmax", config.get("axis", -1))
    return apply(name, _FIXED.get(name) or _configured(name, config, x, dialect), x)


def _identified(entry: str | Entry, dialect: Dialect) -> tuple[str, Entry]:
    if isinstance(entry, dict) and entry["class_name"] != "function":
        return dialect.class_of(entry), entry["config"]
    name, module = (entry, "builtins") if isinstance(entry, str) else (entry["config"], entry.get("module"))
    library = (module or "").split(".")[0]
    if library not in _LIBRARIES:
        return f"own {name}", {}
    if library == "keras" and name == "sign":
        return "keras.ops.sign", {}
    if dialect.keras_3 and name == "hard_tanh":
        return "keras.hard_tanh", {}
    if name in _LARQ_FUNCTIONS and (dialect.larq or library == "larq"):
        return _LARQ_FUNCTIONS[name], {}
    # Only a class is spelt with capitals, so a function of that name is the user's.
    return (name if name.islower() and "." not in name else f"own {name}"), {}


def _configured(name: str, config: Entry, x: Tensor, dialect: Dialect) -> Function:
    def kernel() -> np.ndarray:
        if isinstance(x, Signal):
            raise InputError(f"{name} on activations depends on the whole batch, so an entity has no fixed label")
        return x

    match name:
        case "hard_sigmoid":
            return partial(operators.hard_sigmoid, slope=1 / 6 if dialect.keras_3 else 0.2)
        case "leaky_relu" | "LeakyReLU":
            slope: Any = config.get("negative_slope", config.get("alpha", 0.2))
            return partial(operators.leaky_relu, slope=slope)
        case "MagnitudeAwareSign":
            scales = np.abs(kernel()).mean(axis=tuple(range(len(x.shape) - 1)))
            return lambda w: scales * operators.sign(w)
        case "SteTern":
            adaptive = config.get("ternary_weight_networks")
            cut = 0.7 * np.abs(kernel()).mean() if adaptive else np.float32(config.get("threshold_value", 0.05))
            return lambda w: np.sign(np.sign(w + cut) + np.sign(w - cut))
        case "DoReFa" | "DoReFaQuantizer":
            steps = 2.0 ** config.get("k_bit", 2) - 1
            if config.get("mode", "activations") == "activations":
                return lambda a: np.rint(np.clip(a, 0, 1) * steps) / steps
            span = 2 * np.abs(np.tanh(kernel())).max() or 1
            return lambda w: 2 * (np.rint((np.tanh(w) / span + 0.5) * steps) / steps) - 1
    raise not_run(f"the activation or quantizer {name.removeprefix('own ')!r}", name)


def not_run(what: str, kind: str) -> InputError:
    """`kind` is what `Dialect.class_of` gives."""
    if kind.startswith("own ") or "." in kind or ">" in kind:
        cause = "is your own code and not supported, whatever its name: code from a model file is never run"
    else:
        cause = "is not supported, and if it is your own, code from a model file is never run"
    return InputError(f"{what} {cause}; export the network to ONNX")
