"""ONNX's convolution, pooling and padding. Their pictures are (batch, channels, …)."""

from collections.abc import Callable, Sequence

import numpy as np

from explorer.errors import InputError
from explorer.formats.trained import connections
from explorer.formats.trained.onnx_node import Node
from explorer.formats.trained.signal import Signal, Tensor
from explorer.formats.trained.windows import Padding, window_over
from explorer.model.convolution import Window

_AUTOMATIC: dict[bytes, Padding] = {b"VALID": "valid", b"SAME_UPPER": "same", b"SAME_LOWER": "same, odd one first"}


def _pairs(pads: Sequence[int]) -> list[tuple[int, int]]:
    """ONNX lists all the beginnings, and then all the ends."""
    return list(zip(pads[: len(pads) // 2], pads[len(pads) // 2 :], strict=True))


def _padding(node: Node, kernel: Sequence[int]) -> Padding:
    automatic, pads = node.attributes.get("auto_pad", b"NOTSET"), node.attributes.get("pads", [0, 0] * len(kernel))
    return _pairs(pads) if automatic == b"NOTSET" else _AUTOMATIC[automatic]


def _window(node: Node, kernel: Sequence[int], round_up: bool = False) -> Window:
    settings, shape, padding = node.attributes, node.signal().shape, _padding(node, kernel)
    return window_over(shape, kernel, settings.get("strides"), settings.get("dilations"), padding, round_up)


def _convolution(node: Node) -> Tensor:
    kernel = node.constant(1)
    window = _window(node, kernel.shape[2:])
    result = connections.convolution(node.name, node.signal(), kernel, window, node.attributes.get("group", 1))
    return connections.biased(result, node.setting("", 2), axis=1)


def _pooling(node: Node) -> Tensor:
    x, settings = node.signal(), node.attributes
    kernel = x.shape[2:] if node.kind.startswith("Global") else settings["kernel_shape"]
    window = _window(node, kernel, bool(settings.get("ceil_mode")))
    if node.kind.endswith("MaxPool"):
        return connections.max_pooling(node.name, x, window)
    stated = _padding(node, kernel)  # what ceil_mode adds to it never counts
    if stated == "valid" or not settings.get("count_include_pad"):
        return connections.average_pooling(node.name, x, window)
    return connections.average_pooling(node.name, x, window, window.padding if isinstance(stated, str) else stated)


def _pad(node: Node) -> Tensor:
    x, mode = node.inputs[0], node.attributes.get("mode", b"constant").decode()
    if mode != "constant" or not isinstance(x, Signal):
        raise InputError(f"only activations can be padded, and only with a constant; this is {mode!r} padding")
    amounts = [(0, 0)] * len(x.shape)
    given = _pairs(np.ravel(node.setting("pads", 1)).tolist())
    for axis, amount in zip(node.setting("axes", 3, range(len(amounts))), given, strict=True):
        amounts[axis] = amount
    return connections.padded(node.name, x, amounts, np.asarray(node.setting("value", 2, 0.0)).item())


WINDOW_OPERATORS: dict[str, Callable[[Node], Tensor]] = {
    **dict.fromkeys(["AveragePool", "GlobalAveragePool", "GlobalMaxPool", "MaxPool"], _pooling),
    "Conv": _convolution,
    "Pad": _pad,
}
