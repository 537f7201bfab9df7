"""The operators that QONNX and FINN add to ONNX."""

from collections.abc import Callable

import numpy as np

from explorer import budget
from explorer.errors import InputError
from explorer.formats.trained import connections, operators
from explorer.formats.trained.onnx_node import Node, along
from explorer.formats.trained.operators import Function
from explorer.formats.trained.signal import Tensor

DOMAINS = ("qonnx.custom_op.general", "finn.custom_op.general", "finn", "onnx.brevitas")
ATTRIBUTES = frozenset({"signed", "narrow", "rounding_mode", "out_dtype", "out_scale", "out_bias", "data_layout"})
_ROUNDINGS: dict[str, Function] = {
    "ROUND": np.rint,
    "HALF_EVEN": np.rint,
    "FLOOR": np.floor,
    "CEIL": np.ceil,
    "DOWN": np.trunc,
    "UP": lambda x: np.sign(x) * np.ceil(np.abs(x)),
    "HALF_UP": lambda x: np.sign(x) * np.floor(np.abs(x) + 0.5),
    "HALF_DOWN": lambda x: np.sign(x) * np.ceil(np.abs(x) - 0.5),
}


def _rounding(node: Node, default: bytes) -> Function:
    mode = node.attributes.get("rounding_mode", default).decode().upper()
    if mode not in _ROUNDINGS:
        raise InputError(f"the rounding mode {mode} is not supported")
    return _ROUNDINGS[mode]


def _span(bits: float, signed: int, narrow: int) -> tuple[float, float]:
    """The least and the greatest integer."""
    return (narrow - 2.0 ** (bits - 1), 2.0 ** (bits - 1) - 1) if signed else (0, 2.0**bits - 1 - narrow)


def _bipolar_quant(node: Node) -> Tensor:
    x, scale = node.inputs
    return node.map(lambda x, scale: operators.sign(x) * scale, x, scale)


def _quant(node: Node) -> Tensor:
    bits, signed = node.constant(3).item(), node.attributes["signed"]
    rounding, (least, most) = _rounding(node, b"ROUND"), _span(bits, signed, node.attributes["narrow"])

    def quantise(x: np.ndarray, scale: np.ndarray, zero: np.ndarray) -> np.ndarray:
        x = x / scale + zero
        level = operators.sign(x) if signed and bits == 1 else rounding(np.clip(x, least, most))
        return (level - zero) * scale

    return node.map(quantise, node.inputs[0], node.constant(1), node.constant(2))


def _trunc(node: Node) -> Tensor:
    """Drops an integer's low bits. The second version has a further operand, for the result's scale, and clips."""
    scale, zero, bits = node.constant(1), node.constant(2), node.constant(-1).item()
    if len(node.inputs) == 5:
        least, most = -np.inf, np.inf
        divisor, new_scale, new_zero = 2.0 ** (node.constant(3) - bits), scale, zero
    else:
        least, most = _span(bits, node.attributes.get("signed", 1), node.attributes.get("narrow", 0))
        new_scale = node.constant(4)
        divisor = 2.0 ** np.rint(np.log2(new_scale / scale))
        new_zero = zero / divisor
    rounding = _rounding(node, b"FLOOR")
    integer = node.map(lambda x, scale, zero: np.rint(x / scale + zero), node.inputs[0], scale, zero)
    level = node.map(lambda x, divisor: rounding(np.clip(x / divisor, least, most)), integer, np.asarray(divisor))
    return node.map(lambda x, zero, scale: (x - zero) * scale, level, np.asarray(new_zero), new_scale)


def _multi_threshold(node: Node) -> Tensor:
    """FINN's quantiser counts the thresholds that a value reaches. They have a row for each channel, or one for all."""
    x, thresholds = node.inputs[0], node.constant(1)
    scale, bias = node.attributes.get("out_scale", 1.0), node.attributes.get("out_bias", 0.0)
    budget.at_most(thresholds.shape[1], 255, "thresholds")

    def count(x: np.ndarray, *columns: np.ndarray) -> np.ndarray:
        return scale * np.sum([x >= column for column in columns], axis=0, dtype=x.dtype) + bias

    axis = _channel_axis(node.attributes.get("data_layout", b"").decode(), x.shape, thresholds)
    return node.map(count, x, *(along(column, axis, x) for column in thresholds.T))


def _channel_axis(layout: str, shape: tuple[int, ...], thresholds: np.ndarray) -> int:
    if layout:
        return -1 if layout.endswith("C") and len(layout) > 2 else layout.index("C")
    if len(shape) != 3:
        return 1
    if shape[1] == shape[2] and (thresholds != thresholds[0]).any():
        raise InputError(
            f"it has no data_layout, and qonnx's versions disagree on where the channels are in the shape "
            f"{list(shape)}; set its data_layout to NCW or NWC"
        )
    return 1 if shape[1] == len(thresholds) else 2


def _xnor_popcount(node: Node) -> Tensor:
    """How many of the bits, which are 0 and 1, equal their weights: Σ xw + (1 - x)(1 - w)."""
    weights = node.constant(1).astype(np.float32)
    products = connections.dense(node.name, node.signal(), 2 * weights - 1)
    return connections.biased(products, (1 - weights).sum(axis=0))


OPERATORS: dict[str, Callable[[Node], Tensor]] = {
    **dict.fromkeys(["IntQuant", "Quant"], _quant),
    "BipolarQuant": _bipolar_quant,
    "MultiThreshold": _multi_threshold,
    "Trunc": _trunc,
    "XnorPopcountMatMul": _xnor_popcount,
}
