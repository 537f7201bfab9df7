"""What each supported ONNX operator does to constants and signals."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
import onnx

from explorer.errors import InputError
from explorer.formats.trained import connections, operators, qonnx
from explorer.formats.trained.onnx_node import Node, along, number_type
from explorer.formats.trained.onnx_windows import WINDOW_OPERATORS
from explorer.formats.trained.operators import Function
from explorer.formats.trained.signal import Signal, Tensor, apply, check_elements
from explorer.formats.trained.windows import window_over


def _divide(node: Node) -> Tensor:
    """The file's type decides, since a signal of integers is tried as floats."""
    if node.inputs[0].dtype.kind == "f":
        return _elementwise(np.divide, 2, node)
    return _elementwise(lambda a, b: np.trunc(np.rint(a) / np.rint(b)).astype(np.result_type(a, b)), 2, node)


def _add(node: Node) -> Tensor:
    """Add, Sub and Sum, which may also end a skip connection."""
    if node.kind != "Sum":
        _check_arity(2, node)
    return reduce(partial(connections.plus, node.name, subtract=node.kind == "Sub"), node.inputs)


def _cast(node: Node) -> Tensor:
    x = node.inputs[0]
    dtype = number_type(node.attributes["to"]) if node.kind == "Cast" else node.inputs[1].dtype
    # A signal's floats keep the precision in which it is being tried, and a class keeps its number.
    if isinstance(x, Signal) and (dtype.kind == x.dtype.kind == "f" or (x.ranking == "argmax" and dtype.kind != "b")):
        return x
    if isinstance(x, Signal) and x.dtype.kind in "iu" and dtype.kind == "f":
        return node.map(lambda values: values * 1.0, x)
    return node.map(lambda values: values.astype(dtype), x)


def _clip(node: Node) -> Tensor:
    x = node.inputs[0]
    low, high = node.setting("min", 1), node.setting("max", 2)
    for function, bound in [(np.maximum, low), (np.minimum, high)]:
        if bound is not None:
            x = node.map(function, x, np.asarray(bound, x.dtype))
    return x


def _batch_norm(node: Node) -> Tensor:
    _check_inference(node.attributes.get("training_mode"))
    x, epsilon = node.inputs[0], node.attributes.get("epsilon", 1e-5)
    parameters = [along(node.constant(k), 1, x) for k in range(1, 5)]
    return node.map(partial(operators.batch_norm, epsilon=epsilon), x, *parameters)


def _dropout(node: Node) -> Tensor:
    _check_inference(node.setting("training_mode", 2))
    return node.inputs[0]


def _check_inference(training: Any) -> None:
    if training:
        raise InputError("it was exported in training mode; call model.eval() before exporting")


def _top_k(node: Node) -> Tensor:
    """The indices, which are its second output."""
    x = node.inputs[0]
    if not isinstance(x, Signal) or np.ravel(node.setting("k", 1)).tolist() != [1]:
        raise InputError("this operator is supported only to pick the one best class")
    if not node.attributes.get("largest", 1):
        raise InputError("largest=0 is not supported: the class with the largest score wins")
    return x.ranked("argmax", node.attributes.get("axis", -1))


def _linear_quantisation(node: Node) -> Tensor:
    if node.attributes.get("block_size"):
        raise InputError("quantisation in blocks is not supported")
    x, axis = node.inputs[0], node.attributes.get("axis", 1)
    unset = np.zeros((), number_type(node.attributes.get("output_dtype") or onnx.TensorProto.UINT8))
    scale, zero = along(node.constant(1), axis, x), along(node.setting("", 2, unset), axis, x)
    if node.kind == "DequantizeLinear":
        return node.map(lambda x, s, z: (x.astype(s.dtype) - z.astype(s.dtype)) * s, x, scale, zero)
    span = np.iinfo(zero.dtype)
    return node.map(lambda x, s, z: np.clip(np.rint(x / s) + z, span.min, span.max).astype(z.dtype), x, scale, zero)


def _product(node: Node) -> Tensor:
    a, b = (
        _transposed(x) if node.attributes.get(flag) else x
        for x, flag in zip(node.inputs, ["transA", "transB"], strict=False)
    )
    if isinstance(a, Signal) == isinstance(b, Signal):
        raise InputError("exactly one of its factors must be a constant matrix of weights")
    result: Tensor
    if not isinstance(a, Signal):
        result = connections.dense(node.name, b.transposed(), a.T).transposed()
    elif b.ndim == 1:
        result = connections.dense(node.name, a, b[:, None]).reshaped(a.shape[:-1])
    else:
        result = connections.dense(node.name, a, b)
    if (alpha := node.attributes.get("alpha", 1.0)) != 1:
        result = apply(node.name, np.multiply, result, np.array(alpha))
    if (bias := node.setting("", 2)) is not None:
        result = apply(node.name, np.add, result, bias * node.attributes.get("beta", 1.0))
    return result


def _transposed(x: Any, order: list[int] | None = None) -> Any:
    return x.transposed(order) if isinstance(x, Signal) else x.transpose(order)


def _blank(x: Tensor) -> np.ndarray:
    return np.broadcast_to(0, x.shape)


def _reshape(node: Node) -> Tensor:
    x = node.inputs[0]
    if isinstance(x, Signal) and x.ranking == "argmax":
        return x
    if node.kind == "Reshape":
        shape = [size or x.shape[k] for k, size in enumerate(node.constant(1).tolist())]
    elif node.kind == "Flatten":
        shape = [math.prod(x.shape[: node.attributes.get("axis", 1)]), -1]
    else:
        change: Function = np.squeeze if node.kind == "Squeeze" else np.expand_dims
        shape = list(change(_blank(x), _axes(node)).shape)
    return x.reshaped(shape) if isinstance(x, Signal) else x.reshape(shape)


def _axes(node: Node) -> tuple[int, ...] | None:
    return tuple(np.ravel(node.setting("axes", 1, [])).tolist()) or None


def _softmax(node: Node) -> Tensor:
    x = node.inputs[0]
    if not isinstance(x, Signal):
        raise InputError("this operator is supported only on the network's output")
    if node.kind != "ArgMax":
        return x.ranked("softmax", node.attributes.get("axis", -1 if node.opset >= 13 else 1))
    if node.attributes.get("select_last_index"):
        raise InputError("select_last_index is not supported: the first class wins a tie")
    return x.ranked("argmax", node.attributes.get("axis", 0))


def _increasing(function: Function, node: Node) -> Tensor:
    x = node.inputs[0]
    return x if isinstance(x, Signal) and x.ranking == "softmax" else node.map(function, x)


def _reduction(function: Function, node: Node) -> Tensor:
    if node.attributes.get("noop_with_empty_axes") and _axes(node) is None:
        return node.inputs[0]
    x, axes, keep = node.inputs[0], _axes(node), bool(node.attributes.get("keepdims", 1))
    if not isinstance(x, Signal) or node.kind not in ("ReduceMean", "ReduceSum", "ReduceMax"):
        return np.asarray(function(node.constant(0), axes, keepdims=keep))
    axes = tuple(sorted(axis % len(x.shape) for axis in axes or range(len(x.shape))))
    if node.kind == "ReduceMax":
        if axes != tuple(range(2, len(x.shape))):
            raise InputError("a maximum is supported only over a whole picture, channel by channel")
        result = connections.max_pooling(node.name, x, window_over(x.shape, x.shape[2:]))
    elif node.kind == "ReduceMean" and x.dtype.kind != "f":
        raise InputError("a mean of integers is rounded, which is not supported")
    else:
        result = connections.summed(node.name, x, axes, mean=node.kind == "ReduceMean")
    return result if keep else result.reshaped(_blank(result).squeeze(axes).shape)


def _constant(node: Node) -> Tensor:
    ((key, value),) = node.attributes.items()
    return value if key == "value" else np.array(value, np.float32 if "float" in key else np.int64)


def _expand(node: Node) -> Tensor:
    filling = node.kind == "ConstantOfShape"
    x = node.attributes.get("value", np.zeros(1, np.float32)).reshape(()) if filling else node.inputs[0]
    shape = np.broadcast_shapes(x.shape, node.constant(0 if filling else 1).tolist())
    check_elements(shape)
    return node.map(lambda x, ones: x * ones, x, np.broadcast_to(True, shape))


def _masked_fill(node: Node) -> Tensor:
    """A ScatterND whose operands `onnx_file` traced back to x[mask] = value."""
    x, mask, value = node.inputs
    if mask.dtype != bool or mask.shape != x.shape or math.prod(value.shape) != 1:
        raise InputError("assigning to elements is supported only in the form x[mask] = number")
    return node.map(np.where, mask, node.constant(2).reshape(()), x)


def _gather(node: Node) -> Tensor:
    x, indices, axis = node.inputs[0], node.constant(1), node.attributes.get("axis", 0)
    check_elements([math.prod(x.shape) // x.shape[axis], indices.size])
    return _picked(x, lambda values: np.asarray(values.take(indices, axis)))


def _picked(x: Tensor, pick: Function) -> Tensor:
    """From a signal all the units must be picked, as y[:, 0] does of a single output."""
    if not isinstance(x, Signal):
        return pick(x)
    units = pick(x.units)
    if x.ranking == "argmax" or not np.array_equal(np.sort(units, axis=None), np.arange(x.units.size)):
        raise InputError("it leaves out or repeats some of the units, which is not supported")
    return replace(x, units=units)


def _concat(node: Node) -> Tensor:
    if all(isinstance(x, Signal) for x in node.inputs):
        return connections.concatenated(node.name, node.inputs, node.attributes["axis"])
    parts = [node.constant(k) for k in range(len(node.inputs))]
    check_elements([sum(part.size for part in parts)])
    return np.concatenate(parts, node.attributes["axis"])


def _slice(node: Node) -> Tensor:
    x, starts, ends = node.inputs[0], node.setting("starts", 1), node.setting("ends", 2)
    axes, steps = node.setting("axes", 3, range(len(starts))), node.setting("steps", 4, [1] * len(starts))
    index = [slice(None)] * len(x.shape)
    for axis, *bounds in zip(axes, starts, ends, steps, strict=True):
        index[axis] = slice(*bounds)
    return _picked(x, lambda values: values[tuple(index)])


def _shape(node: Node) -> Tensor:
    x = node.inputs[0]
    return np.array(x.shape[node.attributes.get("start") : node.attributes.get("end")], dtype=np.int64)


_REDUCTIONS: dict[str, Function] = {
    "ReduceMax": np.max,
    "ReduceMean": np.mean,
    "ReduceMin": np.min,
    "ReduceProd": np.prod,
    "ReduceSum": np.sum,
}


def _elementwise(function: Function, arity: int, node: Node) -> Tensor:
    _check_arity(arity, node)
    return node.map(function)


def _check_arity(arity: int, node: Node) -> None:
    # numpy would take a surplus operand as the array to write into.
    if len(node.inputs) != arity:
        raise InputError(f"it has {len(node.inputs)} operands instead of {arity}")


def _variadic(function: Function, node: Node) -> Tensor:
    return reduce(partial(node.map, function), node.inputs)


OPERATORS: dict[str, Callable[[Node], Tensor]] = {
    **{kind: partial(_elementwise, function, arity) for kind, function, arity in operators.ELEMENTWISE},
    **{kind: partial(_reduction, function) for kind, function in _REDUCTIONS.items()},
    **WINDOW_OPERATORS,
    **qonnx.OPERATORS,
    **dict.fromkeys(["Add", "Sub", "Sum"], _add),
    **dict.fromkeys(["ArgMax", "LogSoftmax", "Softmax"], _softmax),
    **dict.fromkeys(["Cast", "CastLike"], _cast),
    **dict.fromkeys(["ConstantOfShape", "Expand"], _expand),
    **dict.fromkeys(["DequantizeLinear", "QuantizeLinear"], _linear_quantisation),
    **dict.fromkeys(["Flatten", "Reshape", "Squeeze", "Unsqueeze"], _reshape),
    **dict.fromkeys(["Gemm", "MatMul"], _product),
    "BatchNormalization": _batch_norm,
    "Clip": _clip,
    "Concat": _concat,
    "Constant": _constant,
    "Div": _divide,
    "Dropout": _dropout,
    "Exp": partial(_increasing, np.exp),
    "Gather": _gather,
    "HardSigmoid": lambda node: node.map(
        partial(
            operators.hard_sigmoid,
            slope=node.attributes.get("alpha", 0.2),
            offset=node.attributes.get("beta", 0.5),
        )
    ),
    "Identity": lambda node: node.inputs[0],
    "LeakyRelu": lambda node: node.map(partial(operators.leaky_relu, slope=node.attributes.get("alpha", 0.01))),
    "Log": partial(_increasing, np.log),
    "Max": partial(_variadic, np.maximum),
    "Min": partial(_variadic, np.minimum),
    "ScatterND": _masked_fill,
    "Shape": _shape,
    "Slice": _slice,
    "TopK": _top_k,
    "Transpose": lambda node: _transposed(node.inputs[0], node.attributes.get("perm")),
}
