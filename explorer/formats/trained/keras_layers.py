"""Replay a Keras model's configuration, layer by layer."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from explorer import budget
from explorer.errors import InputError, located
from explorer.formats.trained import operators
from explorer.formats.trained.keras_activations import QUANTIZERS, activate, class_of
from explorer.formats.trained.refusals import low_precision, malformed
from explorer.formats.trained.signal import Signal, apply

Entry = dict[str, Any]
Variables = Callable[[Entry, Sequence[str]], list[np.ndarray]]
"""Gives a layer's variables. Their names are listed in the order in which Keras creates them."""

DEFAULT_EPSILON = 1e-3
MAX_ENTRIES = 2000
_IDLE = frozenset({
    *("InputLayer", "Identity", "ActivityRegularization"),
    *("Dropout", "AlphaDropout", "GaussianDropout", "GaussianNoise", "SpatialDropout1D", "SpatialDropout2D"),
})  # fmt: skip


def replay(model: Entry, variables: Variables, keras_3: bool) -> Signal:
    """The model's output."""
    if class_of(model) not in ("Sequential", "Functional", "Model") or "layers" not in model["config"]:
        raise InputError(
            f"the model is of the class {class_of(model)}, whose layers are joined by code that the file "
            "doesn't hold; save a Sequential or Functional model, or export it to ONNX"
        )
    layers = model["config"]["layers"]
    budget.at_most(len(layers), MAX_ENTRIES, "Keras layers")
    if model["class_name"] != "Sequential":
        _check_chain(model["config"])
    signal = Signal.input([1, *_input_shape(model)[1:]])
    for layer in layers:
        with located(_name(layer)), malformed("its configuration or weights don't fit"):
            signal = _run(layer, signal, partial(variables, layer), keras_3)
    return signal


def _name(layer: Entry) -> str:
    return f"layer {layer['config']['name']!r} ({class_of(layer)})"


def _input_shape(model: Entry) -> list[int]:
    first = model["config"]["layers"][0]
    shape = (
        first["config"].get("batch_input_shape")
        or first["config"].get("batch_shape")
        or model["config"].get("build_input_shape")
        or model.get("build_config", {}).get("input_shape")
    )
    if not shape or None in shape[1:]:
        raise InputError("the number of features is left open; give the model an Input with a fixed shape")
    return shape


def _check_chain(config: Entry) -> None:
    """Refuse a Functional model unless each layer is fed by the one before it, and by that alone."""
    previous: list[str] = []
    for layer in config["layers"]:
        with located(_name(layer)):
            calls = layer["inbound_nodes"]
            if list(_sources(calls)) != previous:
                raise InputError("skip connections, branches and shared layers are not supported, only a chain")
            if any(isinstance(part, dict) and part.get("training") for part in _parts(calls)):
                raise InputError("it is called with training=True, so an entity has no fixed label")
        previous = [layer["config"]["name"]]
    if list(_sources(config["output_layers"])) != previous:
        raise InputError("the model must have one output, which is that of its last layer")


def _parts(tree: Any) -> Iterator[Any]:
    yield tree
    if isinstance(tree, dict | list):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from _parts(branch)


def _sources(tree: Any) -> Iterator[str]:
    """Keras 2 and 3 nest their references to tensors differently, but each is [layer, call, output, …]."""
    for part in _parts(tree):
        match part:
            case [str(layer), int(), int(), *_]:
                yield layer


def _run(layer: Entry, x: Signal, variables: Callable[[Sequence[str]], list[np.ndarray]], keras_3: bool) -> Signal:
    kind, config, name = class_of(layer), layer["config"], _name(layer)
    policy = config.get("dtype") or "float32"
    policy = policy if isinstance(policy, str) else policy["config"].get("name", policy["class_name"])
    if policy not in ("float32", "float64") and kind != "InputLayer":
        raise low_precision(policy)
    if kind in _IDLE:
        return x
    if kind in QUANTIZERS or kind in ("Softmax", "LeakyReLU"):
        return activate(layer, x, keras_3)
    match kind:
        case "Dense" | "QuantDense":
            kernel, *bias = variables(["kernel", "bias"] if config.get("use_bias", True) else ["kernel"])
            if kernel.shape[1:] != (config["units"],):
                raise InputError(f"it has {config['units']} units, but a kernel of shape {list(kernel.shape)}")
            weights = activate(config.get("kernel_quantizer"), kernel, keras_3)
            y = activate(config.get("input_quantizer"), x, keras_3).times(name, weights)
            return activate(config.get("activation"), apply(name, np.add, y, *bias) if bias else y, keras_3)
        case "BatchNormalization":
            return _batch_norm(config, x, variables)
        case "Activation":
            return activate(config["activation"], x, keras_3)
        case "ReLU":
            return apply(kind, partial(_relu, config), x)
        case "PReLU":
            return apply(kind, operators.leaky_relu, x, *variables(["alpha"]))
        case "Rescaling":
            return apply(kind, lambda v, a, b: v * a + b, x, np.array(config["scale"]), np.array(config["offset"]))
        case "Reshape":
            return x.reshaped([1, *config["target_shape"]])
        case "Flatten":
            if config.get("data_format") == "channels_first" and 1 < x.shape[1] < x.stage.width:
                raise InputError("channels_first reorders the units, which is not supported")
            return x.reshaped([1, -1])
        case "Lambda" | "TFOpLambda":
            raise InputError("it holds code, which is never run from a model file; export the network to ONNX")
        case "Sequential" | "Functional":
            raise InputError("a model inside a model is not supported; save its layers as one chain")
    raise InputError("this kind of layer is not supported; a network must be a chain of dense layers")


def _batch_norm(config: Entry, x: Signal, variables: Callable[[Sequence[str]], list[np.ndarray]]) -> Signal:
    if np.ravel(config.get("axis", -1)).tolist() not in ([-1], [len(x.shape) - 1]):
        raise InputError("only batch norm along the last axis is supported")
    learnt = [name for name, flag in [("gamma", "scale"), ("beta", "center")] if config.get(flag, True)]
    names = [*learnt, "moving_mean", "moving_variance"]
    values = {"gamma": np.ones(1), "beta": np.zeros(1)} | dict(zip(names, variables(names), strict=True))
    function = partial(operators.batch_norm, epsilon=config.get("epsilon", DEFAULT_EPSILON))
    return apply("BatchNormalization", function, x, *values.values())


def _relu(config: Entry, x: np.ndarray) -> np.ndarray:
    threshold, ceiling = config.get("threshold", 0), config.get("max_value")
    rectified = np.where(x > threshold, x, config.get("negative_slope", 0) * (x - threshold))
    return rectified if ceiling is None else np.minimum(rectified, ceiling)
