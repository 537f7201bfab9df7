"""One operator of an ONNX graph, with its operands."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx

from explorer.errors import InputError
from explorer.formats.trained.operators import Function
from explorer.formats.trained.refusals import low_precision
from explorer.formats.trained.signal import Signal, Tensor, apply


@dataclass(frozen=True)
class Node:
    kind: str
    name: str
    inputs: list[Any]
    """Tensors, with None for an optional input that was left out."""
    attributes: dict[str, Any]
    opset: int

    def setting(self, key: str, position: int, default: Any = None) -> Any:
        """An attribute in early opsets, and a constant input in later ones."""
        if position < len(self.inputs) and self.inputs[position] is not None:
            return self.constant(position)
        return self.attributes.get(key, default)

    def constant(self, position: int) -> np.ndarray:
        if isinstance(self.inputs[position], Signal):
            raise InputError(
                f"its operand {position + 1} depends on the network's input; this operator is supported "
                "only where that is a constant"
            )
        return self.inputs[position]

    def signal(self) -> Signal:
        if not isinstance(self.inputs[0], Signal):
            raise InputError("this operator is supported only where its first operand depends on the network's input")
        return self.inputs[0]

    def map(self, function: Function, *operands: Tensor) -> Tensor:
        return apply(self.kind, function, *(operands or self.inputs))


def along(parameter: np.ndarray, axis: int, x: Tensor) -> np.ndarray:
    """A vector of parameters, shaped to run along one axis of x."""
    return parameter.reshape(-1, *[1] * len(x.shape[axis:][1:])) if parameter.size > 1 else parameter


def number_type(code: int) -> np.dtype:
    name = onnx.TensorProto.DataType.Name(code).lower()
    if "float" in name and name != "float":
        raise low_precision(name)
    dtype = onnx.helper.tensor_dtype_to_np_dtype(code)
    if dtype.kind not in "biuf":
        raise InputError(f"tensors of the type {name} are not supported")
    return dtype
