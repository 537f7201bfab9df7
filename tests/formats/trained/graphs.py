"""Build ONNX graphs, and run them on ONNX's own reference evaluator."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from explorer.model.entities import random_entities
from explorer.model.score import ClassScore


class Graph:
    """g.Add(x, 1.0) adds a node and returns its output's name. Anything but a name is a constant."""

    def __init__(self, *shape, seed=0):
        self.shape, self.nodes, self.constants, self.rng = shape, [], [], np.random.default_rng(seed)

    def __getattr__(self, kind):
        def add(*operands, **attributes):
            output = f"v{len(self.nodes)}"
            self.nodes.append(helper.make_node(kind, list(map(self.name, operands)), [output], **attributes))
            return output

        return add

    def name(self, operand):
        if isinstance(operand, str):
            return operand
        array = np.array(operand)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def normal(self, *shape):
        return self.rng.normal(size=shape)

    def norm(self, x, width):
        shifts = 0.1 * self.normal(2, width)
        return self.BatchNormalization(x, self.normal(width), *shifts, self.rng.uniform(0.5, 3, width))

    def proto(self, *outputs):
        entry = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", *self.shape])
        results = [helper.make_empty_tensor_value_info(output) for output in outputs]
        graph = helper.make_graph(self.nodes, "graph", [entry], results, self.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)])


def run(g, output, numbers):
    x = np.asarray(numbers, dtype=np.float32).reshape(-1, *g.shape)
    return ReferenceEvaluator(g.proto(output)).run(None, {"x": x})[0].reshape(len(x), -1).astype(float)


def scores_of(model, rows):
    classes = range(model.n_classes) if model.classifier.n_outputs > 1 else [1]
    return np.column_stack([ClassScore.of(model.classifier, k).predict(rows) for k in classes])


def reference_labels(graph, output, numbers, cut=0.0):
    x = numbers.astype(np.float32).reshape(-1, *graph.shape)
    y = ReferenceEvaluator(graph.proto(output)).run(None, {"x": x})[0].reshape(len(x), -1)
    if y.dtype == np.int64:
        expected = y[:, 0]
    elif y.shape[1] > 1:
        expected = y.argmax(axis=1)
    else:
        expected = y[:, 0] >= cut
    assert len(set(expected.tolist())) > 1, "a constant network would check nothing"
    return expected


def agrees(model, graph, output, cut=0.0, inputs=(-1, 1), count=512):
    entities = random_entities(model.n_features, count)
    expected = reference_labels(graph, output, np.array(inputs)[entities], cut)
    return np.array_equal(model.classifier.predict(entities), expected)
