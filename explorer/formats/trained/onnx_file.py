"""ONNX and QONNX files: their tensors, side files and graph."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]

from explorer import budget
from explorer.errors import InputError, counted, located
from explorer.formats.trained import qonnx
from explorer.formats.trained.heads import to_model
from explorer.formats.trained.inputs import Inputs
from explorer.formats.trained.onnx_node import Node, number_type
from explorer.formats.trained.onnx_operators import OPERATORS
from explorer.formats.trained.refusals import NotAStaircase, check_unpacked, malformed
from explorer.formats.trained.signal import Signal, Tensor
from explorer.model.model import Model

_STANDARD_DOMAINS: tuple[str, ...] = ("", "ai.onnx")
OLDEST_OPSET = 7
"""Before this, broadcasting had other rules."""
MAX_NODES = 20_000
_LOST_SIGN = (
    "If the module does take signs, by assigning to .data as in x.data = x.data.sign(), then PyTorch's export has "
    "left them out: write x = x.sign() instead, pass on weight.sign() likewise, and export again"
)


def read(path: Path, inputs: Inputs) -> Model:
    return from_bytes(path.read_bytes(), path.stem, path.parent, inputs)


@np.errstate(all="ignore")
def from_bytes(data: bytes, name: str, folder: Path | None, inputs: Inputs) -> Model:
    """`folder` is where side files may lie."""
    try:
        proto = onnx.ModelProto.FromString(data)
    except DecodeError as error:
        raise InputError("not an ONNX file, or one that is damaged or cut off") from error
    opsets = [entry.version for entry in proto.opset_import if entry.domain in _STANDARD_DOMAINS]
    if not opsets or not proto.graph.output:
        raise InputError("not a complete ONNX file, so it may have been cut off")
    if opsets[0] < OLDEST_OPSET:
        raise InputError(f"opset {opsets[0]} is too old; export with opset {OLDEST_OPSET} or later")
    from_pytorch = proto.producer_name == "pytorch"
    try:
        with malformed("the ONNX graph is malformed"):
            output = _Graph(proto.graph, opsets[0], folder).output(inputs)
            is_linear = isinstance(output, Signal) and not output.stage.circuitry.has_neurons
            if from_pytorch and is_linear and _layers_in_a_row(proto.graph) > 1:
                raise NotAStaircase("no step lies between its layers; if it is meant to be linear, merge them into one")
            return to_model(output, name)
    except NotAStaircase as error:
        if not from_pytorch:
            raise
        raise InputError(f"{error}. {_LOST_SIGN}") from None


def _layers_in_a_row(graph: onnx.GraphProto) -> int:
    """The most layers with weights on any path to the output."""
    depths: dict[str, int] = {}
    for node in graph.node:
        before = max((depths.get(source, 0) for source in node.input), default=0)
        depths |= dict.fromkeys(node.output, before + (node.op_type in ("Conv", "Gemm", "MatMul")))
    return depths.get(graph.output[0].name, 0)


class _Graph:
    def __init__(self, graph: onnx.GraphProto, opset: int, folder: Path | None) -> None:
        self.graph, self.opset, self.folder = graph, opset, folder
        self.unpacked = self.folded = 0
        self.tensors: dict[str, Tensor] = {tensor.name: self._array(tensor) for tensor in graph.initializer}

    def output(self, inputs: Inputs) -> Tensor:
        graph = self.graph
        entry = _only([entry for entry in graph.input if entry.name not in self.tensors], "input")
        result = _only(list(graph.output), "output").name
        with located(f"input {entry.name!r}"):
            self.tensors[entry.name] = _input(entry.type.tensor_type, inputs)
        budget.at_most(len(graph.node), MAX_NODES, "operators")
        _restore_masks(graph)
        needed = {result}
        for node in reversed(graph.node):
            if needed.intersection(node.output):
                needed.update(node.input)
        for number, node in enumerate(graph.node, start=1):
            if needed.intersection(node.output):
                name = f"{node.op_type} {node.name!r}" if node.name else f"{node.op_type} (node {number})"
                with located(name), malformed("its operands or attributes don't fit"):
                    self.tensors[_result(node, needed)] = self._run(node, name)
        return self._tensor(result)

    def _run(self, node: onnx.NodeProto, name: str) -> Tensor:
        domains = _STANDARD_DOMAINS if onnx.defs.has(node.op_type) else ()
        if node.op_type in qonnx.OPERATORS:
            domains = qonnx.DOMAINS
        if node.op_type not in OPERATORS or node.domain not in domains:
            origin = f" of the domain {node.domain!r}" if node.domain else ""
            raise InputError(f"this operator{origin} is not supported")
        if node.op_type == "BatchNormalization" and any(node.output[1:]):
            raise InputError("it uses the batch's own statistics; call model.eval() before exporting")
        inputs = [self._tensor(source) if source else None for source in node.input]
        attributes = {attribute.name: self._attribute(attribute) for attribute in node.attribute}
        self._check_attributes(node)
        result = OPERATORS[node.op_type](Node(node.op_type, name, inputs, attributes, self.opset))
        if not isinstance(result, Signal):
            self.folded += result.nbytes
            budget.reserve(self.folded, "folding the constants")
        return result

    def _check_attributes(self, node: onnx.NodeProto) -> None:
        if node.op_type in qonnx.OPERATORS:
            known = set(qonnx.ATTRIBUTES)
        else:
            try:
                known = set(onnx.defs.get_schema(node.op_type, min(self.opset, 1000)).attributes)
            except onnx.defs.SchemaError:  # exporters do use operators from later opsets
                known = set(onnx.defs.get_schema(node.op_type).attributes)
        for attribute in node.attribute:
            if attribute.name not in known:
                raise InputError(f"its attribute {attribute.name!r} is not supported")

    def _tensor(self, name: str) -> Tensor:
        if name not in self.tensors:
            raise InputError(f"the tensor {name!r} is used but never defined")
        return self.tensors[name]

    def _attribute(self, attribute: onnx.AttributeProto) -> Any:
        value = onnx.helper.get_attribute_value(attribute)
        return self._array(value) if isinstance(value, onnx.TensorProto) else value

    def _array(self, tensor: onnx.TensorProto) -> np.ndarray:
        with located(f"tensor {tensor.name!r}"), malformed("its data doesn't match its shape and type"):
            if min(tensor.dims, default=0) < 0:
                raise InputError("its shape is negative")
            dtype = number_type(tensor.data_type)
            size = math.prod(tensor.dims) * dtype.itemsize
            self.unpacked += size
            check_unpacked(self.unpacked)
            if tensor.data_location != onnx.TensorProto.EXTERNAL:
                return onnx.numpy_helper.to_array(tensor)
            data = self._side_data({entry.key: entry.value for entry in tensor.external_data}, size)
            return np.frombuffer(data, dtype.newbyteorder("<")).reshape(tensor.dims)

    def _side_data(self, entry: dict[str, str], size: int) -> bytes:
        with located(f"side file {entry['location']!r}"):
            if self.folder is None:
                raise InputError("the model has no folder to hold it")
            path = (self.folder / entry["location"]).resolve()
            if not path.is_relative_to(self.folder.resolve()):
                raise InputError("it lies outside the model's folder, so it is not read")
            if not path.is_file():
                raise InputError("it is missing; keep it in the same folder as the model")
            with path.open("rb") as file:
                file.seek(int(entry.get("offset", 0)))
                data = file.read(size)
            if len(data) != size:
                raise InputError("it ends too early, so it may have been cut off")
            return data


def _result(node: onnx.NodeProto, needed: set[str]) -> str:
    """The one output of a node that is worked out."""
    position = 1 if node.op_type == "TopK" else 0
    for other, name in enumerate(node.output):
        if name and name in needed and other != position:
            raise InputError(f"its output {other + 1} is used, which is not supported")
    return node.output[position]


def _restore_masks(graph: onnx.GraphProto) -> None:
    """PyTorch exports x[mask] = value as a scatter to positions. Give it the mask and value back."""
    makers: dict[str, onnx.NodeProto] = {}
    fillers: dict[str, str] = {}
    masks: dict[str, str] = {}
    for node in graph.node:
        if node.domain not in _STANDARD_DOMAINS or not node.input:
            continue
        source, result = node.input[0], node.output[0]
        makers[result] = node
        if node.op_type in ("Expand", "Reshape", "Slice"):
            fillers[result] = fillers.get(source, source)
        elif node.op_type == "Transpose" and source in makers and makers[source].op_type == "NonZero":
            masks[result] = makers[source].input[0]
        elif node.op_type == "ScatterND" and node.input[1] in masks and _overwrites(node):
            node.input[1:] = [masks[node.input[1]], fillers.get(node.input[2], node.input[2])]


def _overwrites(scatter: onnx.NodeProto) -> bool:
    return all(attribute.s == b"none" for attribute in scatter.attribute if attribute.name == "reduction")


def _only(entries: list[onnx.ValueInfoProto], noun: str) -> onnx.ValueInfoProto:
    if len(entries) != 1:
        names = ", ".join(repr(entry.name) for entry in entries[:5]) or "none"
        raise InputError(f"the graph has {counted(len(entries), noun)} ({names}); export it with exactly one")
    return entries[0]


def _input(tensor: onnx.TypeProto.Tensor, inputs: Inputs) -> Tensor:
    dtype = number_type(tensor.elem_type)
    shape = [dimension.dim_value for dimension in tensor.shape.dim]
    if len(shape) > 1:
        shape[0] = max(shape[0], 1)
    if not shape or min(shape) < 1:
        raise InputError("the number of features is left open; export it with only the batch size dynamic")
    return Signal.input(shape, inputs, dtype)
