"""What each supported layer of Keras, Larq and QKeras does to a signal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from explorer.errors import InputError, counted
from explorer.formats.trained import connections, operators, qkeras
from explorer.formats.trained.keras_activations import LARQ_QUANTIZERS, Dialect, Entry, T, activate, not_run
from explorer.formats.trained.keras_store import Address, Store
from explorer.formats.trained.operators import Function
from explorer.formats.trained.refusals import low_precision
from explorer.formats.trained.signal import Signal, Tensor, apply
from explorer.formats.trained.windows import Padding, window_over
from explorer.model.convolution import Window

DEFAULT_EPSILON = 1e-3
_IDLE = frozenset({
    *("InputLayer", "Identity", "ActivityRegularization"),
    *("Dropout", "AlphaDropout", "GaussianDropout", "GaussianNoise", "SpatialDropout1D", "SpatialDropout2D"),
})  # fmt: skip
_HARMLESS = frozenset({
    *("name", "trainable", "dtype", "autocast", "batch_input_shape", "batch_shape", "input_shape", "metrics"),
    *("momentum", "renorm_momentum", "synchronized", "fused", "kernel_range", "bias_range", "depthwise_range"),
    *("shared_axes", "clip_value", "beta", "precision"),
})  # fmt: skip
"""Settings that change nothing at inference. So do initializers, regularizers and constraints."""


class _Settings(dict[str, Any]):
    """A layer's configuration, which remembers what was looked at."""

    def __init__(self, config: Entry) -> None:
        super().__init__(config)
        self.read: set[str] = set()

    def __getitem__(self, key: str) -> Any:
        self.read.add(key)
        return super().__getitem__(key)

    def get(self, key: str, default: Any = None) -> Any:
        self.read.add(key)
        return super().get(key, default)

    def check_all_read(self) -> None:
        for key, value in self.items():
            harmless = key in _HARMLESS or key.endswith(("_initializer", "_regularizer", "_constraint"))
            if value and key not in self.read and not harmless:
                raise InputError(f"its setting {key!r} is not supported; if the class is your own, export to ONNX")


@dataclass
class Call:
    """A layer with its operands."""

    entry: Entry
    kind: str
    name: str
    operands: list[Tensor]
    dialect: Dialect
    store: Store
    address: Address

    def __post_init__(self) -> None:
        self.config = _Settings(self.entry["config"])

    @property
    def x(self) -> Signal:
        (x,) = self.exactly(1)
        if not isinstance(x, Signal):
            raise InputError("it is called on a constant, which is not supported")
        return x

    def exactly(self, count: int) -> list[Tensor]:
        if len(self.operands) != count:
            raise InputError(f"it is given {counted(len(self.operands), 'tensor')} instead of {count}")
        return self.operands

    def variables(self, *names: str) -> list[np.ndarray]:
        """The names are listed in the order in which Keras creates the variables."""
        return self.store.variables(self.address, names)

    def through(self, key: str, x: T) -> T:
        """After the activation or quantizer under this key, if there is one."""
        entry = self.config.get(key)
        quantizer = qkeras.parsed(entry, self.kind)
        if not quantizer:
            return activate(entry, x, self.dialect)
        name, settings = quantizer
        if isinstance(settings.get("alpha"), str) and "channels_first" in self.dialect.layouts:
            raise InputError("with channels first, the file doesn't say along which axes QKeras fits its scales")
        return qkeras.quantize(name, settings, x)

    @property
    def channels_last(self) -> bool:
        return self.config.get("data_format") != "channels_first"

    def channels_first(self, x: Signal) -> Signal:
        return x.moved(-1, 1) if self.channels_last else x

    def as_given(self, x: Signal) -> Signal:
        return x.moved(1, -1) if self.channels_last else x


def run(call: Call) -> Signal:
    policy = call.config.get("dtype") or "float32"
    policy = policy if isinstance(policy, str) else policy["config"].get("name", policy["class_name"])
    if policy not in ("float32", "float64") and call.kind != "InputLayer":
        raise low_precision(policy)
    if call.kind in _IDLE:
        return call.x
    if call.kind in ("Lambda", "TFOpLambda"):
        raise InputError("it holds code, which is never run from a model file; export the network to ONNX")
    # Only its module tells one of keras.ops from a layer, or from a user's class, of the same name.
    known = _OPERATIONS if (call.entry.get("module") or "").startswith("keras.src.ops") else _LAYERS
    if call.kind not in known:
        raise not_run("this kind of layer", call.kind)
    result = known[call.kind](call)
    call.config.check_all_read()
    if not isinstance(result, Signal) or result.shape[0] != 1:
        raise InputError("its result doesn't have a row for each entity")
    return result


# Layers with weights.


def _weights(call: Call, kernel_name: str, quantizer: str) -> tuple[np.ndarray, np.ndarray | None]:
    """The kernel and the bias, as the layer uses them."""
    names = [kernel_name, "bias"] if call.config.get("use_bias", True) else [kernel_name]
    rank, alpha = call.config.get("lora_rank"), call.config.get("lora_alpha")
    # An archive has LoRA's product added to the kernel already.
    apart = ["lora_kernel_a", "lora_kernel_b"] if rank and call.store.is_named else []
    values = dict(zip([*names, *apart], call.variables(*names, *apart), strict=True))
    kernel = values[kernel_name]
    if apart:
        kernel = kernel + (alpha or rank) / rank * (values["lora_kernel_a"] @ values["lora_kernel_b"])
    bias = values.get("bias")
    call.config.read.add("bias_quantizer")
    return call.through(quantizer, kernel), None if bias is None else call.through("bias_quantizer", bias)


def _dense(call: Call) -> Signal:
    kernel, bias = _weights(call, "kernel", "kernel_quantizer")
    if kernel.shape[1:] != (call.config["units"],):
        raise InputError(f"it has {call.config['units']} units, but a kernel of shape {list(kernel.shape)}")
    y = connections.dense(call.name, call.through("input_quantizer", call.x), kernel)
    return call.through("activation", connections.biased(y, bias))


def _convolution(call: Call) -> Signal:
    x = call.channels_first(call.through("input_quantizer", call.x))
    if "Depthwise" in call.kind:
        kernel, bias = _weights(call, "kernel" if call.dialect.keras_3 else "depthwise_kernel", "depthwise_quantizer")
        return _finished(call, _depthwise(call, x, kernel), bias)
    kernel, bias = _weights(call, "kernel", "kernel_quantizer")
    return _finished(call, _slid(call, x, kernel, call.config["filters"], call.config.get("groups", 1)), bias)


def _separable(call: Call) -> Signal:
    """A depthwise convolution, and then one that mixes the channels at each place."""
    x = call.channels_first(call.through("input_quantizer", call.x))
    names = ["depthwise_kernel", "pointwise_kernel", *["bias"] * call.config.get("use_bias", True)]
    depthwise, pointwise, *bias = call.variables(*names)
    if pointwise.shape[-1] != call.config["filters"]:
        raise InputError(f"its kernel of shape {list(pointwise.shape)} doesn't fit its filters")
    y = _depthwise(call, x, call.through("depthwise_quantizer", depthwise))
    kernel = np.moveaxis(call.through("pointwise_quantizer", pointwise), [-1, -2], [0, 1])
    y = connections.convolution(call.name, y, kernel, window_over(y.shape, kernel.shape[2:]))
    return _finished(call, y, bias[0] if bias else None)


def _depthwise(call: Call, x: Signal, kernel: np.ndarray) -> Signal:
    call.config.read.add("groups")  # Keras 2 saves it, but doesn't use it
    filters = x.shape[1] * call.config.get("depth_multiplier", 1)
    return _slid(call, x, kernel.reshape(*kernel.shape[:-2], 1, -1), filters, groups=x.shape[1])


def _slid(call: Call, x: Signal, kernel: np.ndarray, filters: int, groups: int) -> Signal:
    config = call.config
    if (*kernel.shape[:-2], kernel.shape[-1]) != (*np.ravel(config["kernel_size"]), filters):
        raise InputError(f"its kernel of shape {list(kernel.shape)} doesn't fit its filters and kernel size")
    window = _window(call, x, kernel.shape[:-2], config.get("strides"), config.get("dilation_rate"))
    kernel = np.moveaxis(kernel, [-1, -2], [0, 1])
    fill = config.get("pad_values", 0.0)
    return connections.convolution(call.name, x, kernel, window, groups, fill if config["padding"] == "same" else 0.0)


def _finished(call: Call, y: Signal, bias: np.ndarray | None) -> Signal:
    return call.through("activation", call.as_given(connections.biased(y, bias, axis=1)))


def _window(call: Call, x: Signal, kernel: Any, strides: Any, dilations: Any = None) -> Window:
    def per_axis(setting: Any) -> list[int]:
        return np.broadcast_to(setting, len(x.shape) - 2).tolist()

    kernel, dilations = per_axis(kernel), per_axis(dilations or 1)
    padding: Padding = call.config["padding"]
    if call.config["padding"] == "causal":
        padding = [((kernel[0] - 1) * dilations[0], 0)]
    elif padding not in ("valid", "same"):
        raise InputError(f"the padding {padding!r} is not supported")
    return window_over(x.shape, kernel, per_axis(strides or 1), dilations, padding)


def _batch_norm(call: Call) -> Signal:
    config = call.config
    learnt = [name for name, flag in [("gamma", "scale"), ("beta", "center")] if config.get(flag, True)]
    names = [*learnt, "moving_mean", "moving_variance"]
    values = {"gamma": np.ones(1), "beta": np.zeros(1)} | dict(zip(names, call.variables(*names), strict=True))
    function = partial(operators.batch_norm, epsilon=config.get("epsilon", DEFAULT_EPSILON))
    return apply("BatchNormalization", function, call.x, *(_along_axes(call, v) for v in values.values()))


def _normalization(call: Call) -> Signal:
    config = call.config
    mean, variance = config.get("mean"), config.get("variance")
    if mean is None:
        mean, variance, _ = call.variables("mean", "variance", "count")
    mean, variance = (_along_axes(call, numbers(values)) for values in (mean, variance))
    deviation = np.maximum(np.sqrt(variance), np.float32(1e-7))
    if config.get("invert"):
        return apply("Normalization", lambda x, m, d: m + x * d, call.x, mean, deviation)
    return apply("Normalization", lambda x, m, d: (x - m) / d, call.x, mean, deviation)


def _along_axes(call: Call, values: np.ndarray) -> np.ndarray:
    """Parameters, shaped to run along the layer's axes."""
    shape, given = call.x.shape, call.config.get("axis", -1)
    axes = [] if given is None else [axis % len(shape) for axis in np.ravel(given).tolist()]
    if values.size == 1:
        return values.reshape(())
    return values.reshape([size if axis in axes else 1 for axis, size in enumerate(shape)])


def numbers(value: Any) -> np.ndarray:
    """Keras 3 wraps an array in a configuration."""
    return np.array(value["config"]["value"] if isinstance(value, dict) else value, dtype=np.float32)


# Layers without weights.


def _pooling(call: Call) -> Signal:
    x, is_global = call.channels_first(call.x), call.kind.startswith("Global")
    if is_global:
        window = window_over(x.shape, x.shape[2:])
    else:
        size = call.config["pool_size"]
        window = _window(call, x, size, call.config.get("strides") or size)
    pool = connections.max_pooling if "Max" in call.kind else connections.average_pooling
    y = call.as_given(pool(call.name, x, window))
    return y.reshaped([1, -1]) if is_global and not call.config.get("keepdims") else y


def _zero_padding(call: Call) -> Signal:
    amounts = [(before, after) for before, after in np.reshape(call.config["padding"], (-1, 2)).tolist()]
    return call.as_given(connections.padded(call.name, call.channels_first(call.x), [(0, 0), (0, 0), *amounts], 0.0))


def _flatten(call: Call) -> Signal:
    return (call.x if call.channels_last else call.x.moved(1, -1)).reshaped([1, -1])


def _add(call: Call) -> Tensor:
    return reduce(partial(connections.plus, call.name), call.operands)


def _subtract(call: Call) -> Tensor:
    a, b = call.exactly(2)
    return connections.plus(call.name, a, b, subtract=True)


def _average(call: Call) -> Tensor:
    if "axis" in call.config:  # keras.ops.average, in a file that names no modules
        raise not_run("an average along an axis", call.kind)
    return apply(call.name, np.divide, _add(call), numbers(len(call.operands)))


def _merge(function: Function, call: Call) -> Tensor:
    return reduce(partial(apply, call.kind, function), call.operands)


def _concatenate(call: Call) -> Signal:
    branches = [operand for operand in call.operands if isinstance(operand, Signal)]
    if len(branches) != len(call.operands):
        raise InputError("it joins a constant to a branch, which is not supported")
    return connections.concatenated(call.name, branches, call.config.get("axis", -1))


def _relu(call: Call) -> Signal:
    config = call.config
    threshold, ceiling, slope = config.get("threshold", 0), config.get("max_value"), config.get("negative_slope", 0)

    def rectify(x: np.ndarray) -> np.ndarray:
        rectified = np.where(x > threshold, x, slope * (x - threshold))
        return rectified if ceiling is None else np.minimum(rectified, ceiling)

    return apply("ReLU", rectify, call.x)


def _rescaling(call: Call) -> Signal:
    scale, offset = numbers(call.config["scale"]), numbers(call.config["offset"])
    if scale.size > 1 and len(call.x.shape) > 3:
        # Under the global setting channels_first, Keras turns the scale that way. It never turns the offset.
        turned = scale.reshape(scale.shape + (1,) * (3 - scale.ndim))
        fits_last, fits_first = (_fits(values, call.x) for values in (scale, turned))
        if fits_first and fits_last and scale.ndim < 3 and len(call.dialect.layouts) != 1:
            raise InputError("the file doesn't say whether its scales run along the first axis or the last")
        if fits_first and (not fits_last or "channels_first" in call.dialect.layouts):
            scale = turned
    return apply("Rescaling", lambda x, a, b: x * a + b, call.x, scale, offset)


def _fits(values: np.ndarray, x: Signal) -> bool:
    return all(size in (1, own) for size, own in zip(values.shape[::-1], x.shape[::-1], strict=False))


def _activation_layer(call: Call) -> Signal:
    return activate(call.entry | {"config": call.config}, call.x, call.dialect)


def _elementwise(function: Function, arity: int, call: Call) -> Tensor:
    return apply(call.kind, function, *call.exactly(arity))


def _clip(call: Call) -> Signal:
    x = apply("Clip", np.maximum, call.x, numbers(call.config["x_min"]))
    return apply("Clip", np.minimum, x, numbers(call.config["x_max"]))


def _in_both_dimensions(*prefixes: str) -> Sequence[str]:
    return [f"{prefix}{dimensions}D" for prefix in prefixes for dimensions in (1, 2)]


_MERGES: dict[str, Callable[[Call], Tensor]] = {
    "Add": _add,
    "Concatenate": _concatenate,
    "Maximum": partial(_merge, np.maximum),
    "Minimum": partial(_merge, np.minimum),
    "Multiply": partial(_merge, np.multiply),
    "Subtract": _subtract,
}
_LAYERS: dict[str, Callable[[Call], Tensor]] = {
    **_MERGES,
    **dict.fromkeys(["Dense", "QuantDense", "QDense"], _dense),
    **dict.fromkeys(_in_both_dimensions("Conv", "QuantConv", "QConv", "DepthwiseConv"), _convolution),
    **dict.fromkeys(["QuantDepthwiseConv2D", "QDepthwiseConv2D"], _convolution),
    **dict.fromkeys(_in_both_dimensions("SeparableConv", "QuantSeparableConv"), _separable),
    **dict.fromkeys(_in_both_dimensions("MaxPooling", "GlobalMaxPooling"), _pooling),
    **dict.fromkeys(_in_both_dimensions("AveragePooling", "GlobalAveragePooling"), _pooling),
    **dict.fromkeys(_in_both_dimensions("ZeroPadding"), _zero_padding),
    **dict.fromkeys([*LARQ_QUANTIZERS, "Softmax", "LeakyReLU"], _activation_layer),
    **dict.fromkeys(["Activation", "QActivation"], lambda call: call.through("activation", call.x)),
    "Average": _average,
    "BatchNormalization": _batch_norm,
    "Flatten": _flatten,
    "Normalization": _normalization,
    "Permute": lambda call: call.x.transposed([0, *call.config["dims"]]),
    "PReLU": lambda call: apply("PReLU", operators.leaky_relu, call.x, *call.variables("alpha")),
    "ReLU": _relu,
    "Rescaling": _rescaling,
    "Reshape": lambda call: call.x.reshaped([1, *call.config["target_shape"]]),
}

_OPERATIONS: dict[str, Callable[[Call], Tensor]] = {
    **_MERGES,
    **{kind: partial(_elementwise, function, arity) for kind, function, arity in operators.ELEMENTWISE},
    "Cast": partial(_elementwise, lambda x: x * 1.0, 1),  # to a float, since other types are refused
    "Clip": _clip,
    "Reshape": lambda call: call.x.reshaped(call.config["newshape"]),
    "Softmax": _activation_layer,
    "StopGradient": lambda call: call.x,
}
"""keras.ops, and arithmetic such as x + 0.5, between the layers of a Functional model."""
