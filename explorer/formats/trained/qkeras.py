"""QKeras' quantizers, as they act at inference."""

import ast
from typing import Any, TypeVar

import numpy as np

from explorer.errors import InputError
from explorer.formats.trained import operators
from explorer.formats.trained.operators import Function
from explorer.formats.trained.signal import Signal, Tensor, apply

T = TypeVar("T", Signal, np.ndarray)

LAYERS = frozenset({"QDense", "QConv1D", "QConv2D", "QDepthwiseConv2D", "QActivation"})
KERAS_EPSILON = 1e-7
_ARGUMENTS = {
    "binary": ("use_01", "alpha", "use_stochastic_rounding"),
    "stochastic_binary": ("alpha", "temperature", "use_real_sigmoid"),
    "ternary": ("alpha", "threshold", "use_stochastic_rounding", "number_of_unrolls"),
    "stochastic_ternary": ("alpha", "threshold", "temperature", "use_real_sigmoid", "number_of_unrolls"),
    "quantized_bits": ("bits", "integer", "symmetric", "keep_negative", "alpha", "use_stochastic_rounding"),
    "quantized_relu": ("bits", "integer"),
    "binary_tanh": (),
    "binary_sigmoid": (),
    "hard_sigmoid": (),
}
"""The arguments that are accounted for, in their order."""
_ONLY_IN_TRAINING = ("use_ste", "is_quantized_clip", "use_stochastic_rounding")
_UNSET = {"qnoise_factor": 1} | dict.fromkeys(
    ["scale_axis", "min_po2_exponent", "max_po2_exponent", "relu_upper_bound"]
)
"""The value at which an argument does nothing, for those that do something at 0."""


def parsed(entry: Any, layer: str) -> tuple[str, dict[str, Any]] | None:
    """A quantizer's name and settings, from its configuration or from text such as 'ternary(alpha=1)'."""
    if isinstance(entry, dict):
        name = entry["config"] if entry["class_name"] == "function" else entry["class_name"]
        library = (entry.get("module", "builtins") or "").split(".")[0]
        # Keras has a hard_sigmoid too, with another slope. QKeras's layers look for a name among their own first.
        is_keras = name == "hard_sigmoid" and library != "qkeras" and layer not in LAYERS
        if is_keras or name not in _ARGUMENTS or library not in ("qkeras", "builtins"):
            return None
        return name, {} if entry["class_name"] == "function" else entry["config"]
    name = entry.partition("(")[0].strip() if isinstance(entry, str) and layer in LAYERS else ""
    if name not in _ARGUMENTS:
        return None
    try:
        call = ast.parse(entry[:200].strip(), mode="eval").body
    except SyntaxError:
        raise InputError(f"the quantizer {entry!r} can't be read") from None
    if isinstance(call, ast.Name):
        return name, {}
    if not isinstance(call, ast.Call) or len(call.args) > len(_ARGUMENTS[name]):
        raise InputError(f"the quantizer {entry!r} is not supported")
    given = dict(zip(_ARGUMENTS[name], call.args, strict=False)) | {str(word.arg): word.value for word in call.keywords}
    return name, {key: ast.literal_eval(value) for key, value in given.items()}


def quantize(name: str, settings: dict[str, Any], x: T) -> T:
    for key, value in settings.items():
        is_set = value != _UNSET[key] if key in _UNSET else bool(value)
        if is_set and key not in (*_ARGUMENTS[name], *_ONLY_IN_TRAINING):
            raise InputError(f"{name} with {key}={value!r} is not supported")
    return apply(name, _function(name, settings, x), x)


def _function(name: str, settings: dict[str, Any], x: Tensor) -> Function:
    alpha = settings.get("alpha")
    if isinstance(alpha, str):
        if isinstance(x, Signal):
            raise InputError(f"alpha={alpha!r} on activations depends on the whole batch, so labels are not fixed")
        if alpha not in ("auto", "auto_po2"):
            raise InputError(f"{name} with alpha={alpha!r} is not supported")
        return lambda weights: _with_fitted_scale(name, settings, weights, alpha == "auto_po2")
    scale = 1.0 if alpha is None else float(alpha)
    return lambda values: scale * _unscaled(name, settings, values)


def _unscaled(name: str, settings: dict[str, Any], x: np.ndarray) -> np.ndarray:
    match name.removeprefix("stochastic_"):
        case "binary":
            return (x >= 0).astype(x.dtype) if settings.get("use_01") else operators.sign(x)
        case "ternary":
            threshold = settings.get("threshold")
            return np.sign(x) * (np.abs(x) >= np.float32(0.33 if threshold is None else threshold))
        case "hard_sigmoid":
            return operators.hard_sigmoid(x, 0.5)
        case "binary_sigmoid":
            return np.rint(operators.hard_sigmoid(x, 0.5))
        case "binary_tanh":
            return 2 * np.rint(operators.hard_sigmoid(x, 0.5)) - 1
    signed = name == "quantized_bits" and bool(settings.get("keep_negative", True))
    levels = 2.0 ** (settings.get("bits", 8) - int(signed))
    if levels == 1:
        return operators.sign(x)
    step = 2.0 ** settings.get("integer", 0) / levels
    least = settings.get("symmetric", 0) - levels if signed else 0
    return step * np.clip(np.rint(x / step), least, levels - 1)


def _with_fitted_scale(name: str, settings: dict[str, Any], weights: np.ndarray, power_of_two: bool) -> np.ndarray:
    """Each unit's weights get the scale that brings the quantised ones closest to them."""
    axes = tuple(range(weights.ndim - 1))

    def rounded(scale: np.ndarray) -> np.ndarray:
        return 2 ** np.rint(np.log2(scale + KERAS_EPSILON)) if power_of_two else scale

    def fitted(levels: np.ndarray) -> np.ndarray:
        return rounded((weights * levels).mean(axes) / ((levels * levels).mean(axes) + KERAS_EPSILON))

    if name.endswith("binary"):
        levels = _unscaled(name, settings, weights)
        return fitted(levels) * levels
    if name == "quantized_bits" and settings.get("bits", 8) > 1:
        unit, most = 2.0 ** settings.get("integer", 0), 2 ** (settings.get("bits", 8) - 1) - 1
        weights = weights / unit
        scale = rounded(np.abs(weights).max(axes or None) / most)
        for _ in range(5 if power_of_two else 1):
            levels = np.sign(weights) * np.fmin(np.floor(np.abs(weights) / scale + 0.5), most)
            scale = fitted(levels) if power_of_two else scale
        return unit * scale * levels
    if not name.endswith("ternary") or weights.ndim < 2 or not 0 < settings.get("number_of_unrolls", 5) <= 100:
        raise InputError(f"{name} with a fitted scale is not supported here; give it alpha=1")
    scale = rounded(2 * np.abs(weights).max(axes) / 3)
    for _ in range(settings.get("number_of_unrolls", 5)):
        levels = np.sign(weights) * (np.abs(np.rint(weights / scale)) >= 1)
        scale = fitted(levels)
    return scale * levels
