"""Generated graphs, checked against ONNX's own reference evaluator."""

import time
from contextlib import suppress
from itertools import pairwise

import numpy as np
import onnx
import pytest
from onnx import TensorProto

from explorer.errors import InputError, LimitError
from explorer.formats.models import load
from tests.formats.trained.graphs import Graph, agrees, reference_labels

STEPS = {
    "sign": lambda g, x: g.Sign(g.Clip(x, -1.0, 1.0)),
    "larq": lambda g, x: g.Sign(g.Add(g.Sign(x), 0.1)),
    "tenths": lambda g, x: g.Where(g.Less(x, 0.0), -0.1, 0.1),
    "zero-one": lambda g, x: g.Cast(g.Greater(g.Sigmoid(x), 0.5), to=TensorProto.FLOAT),
    "straight-through": lambda g, x: g.Add(g.Tanh(x), g.Sub(g.Sign(x), g.Tanh(x))),
    "rounded": lambda g, x: g.Sub(g.Mul(g.Round(g.HardSigmoid(x)), 2.0), 1.0),
    "divided": lambda g, x: g.Div(x, g.Abs(x)),
    "integer": lambda g, x: g.CastLike(g.Where(g.GreaterOrEqual(x, 0.0), 1, -1), x),
}
WEIGHTS = {
    "binary": lambda g, w: g.Sign(w),
    "noisy": lambda g, w: g.Add(w, g.Sub(g.Sign(w), w)),
    "scaled": lambda g, w: g.Mul(g.Sign(w), g.ReduceMean(g.Abs(w), [0])),
    "ternary": lambda g, w: g.Round(g.Clip(w, -1.0, 1.0)),
    "8-bit": lambda g, w: g.DequantizeLinear(g.QuantizeLinear(w, 0.02, np.int8(0)), 0.02, np.int8(0)),
    "real": lambda g, w: w,
}
HEADS = {
    "linear": (1, 0.0, lambda g, x: g.Squeeze(x, [1])),
    "sliced": (1, 0.5, lambda g, x: g.Slice(g.Sigmoid(x), [0], [1], [1])),
    "sigmoid": (1, 0.5, lambda g, x: g.Sigmoid(x)),
    "hard sigmoid": (1, 0.5, lambda g, x: g.HardSigmoid(x)),
    "tanh": (1, 0.0, lambda g, x: g.Tanh(x)),
    "sign": (1, 0.0, lambda g, x: g.Sign(g.Neg(x))),
    "comparison": (1, 0.5, lambda g, x: g.Greater(x, 0.25)),
    "scores": (2, None, lambda g, x: g.Sigmoid(x)),
    "softmax": (4, None, lambda g, x: g.Log(g.Softmax(g.norm(x, 4)))),
    "log-softmax": (3, None, lambda g, x: g.LogSoftmax(x, axis=1)),
    "argmax": (3, None, lambda g, x: g.Squeeze(g.ArgMax(g.Softmax(x), axis=1), [1])),
}


def chain(g, x, widths, step="sign", weights="binary"):
    for k, (inputs, width) in enumerate(pairwise(widths)):
        x = STEPS[step](g, g.norm(x, inputs)) if k else x
        x = g.Gemm(x, WEIGHTS[weights](g, g.normal(inputs, width)), 0.1 * g.normal(width))
    return x


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("step", STEPS)
def test_any_two_valued_step_loads_with_any_weights(imported, step, weights):
    g = Graph(9, seed=1)
    output = chain(g, "x", [9, 12, 16, 8], step, weights)
    assert agrees(imported(g.proto(output)), g, output)


@pytest.mark.parametrize("head", HEADS)
def test_a_head_gives_its_labels(imported, head):
    width, cut, finish = HEADS[head]
    g = Graph(9)
    output = finish(g, chain(g, "x", [9, 11, width]))
    assert agrees(imported(g.proto(output)), g, output, cut)


def test_a_picture_is_flattened_by_its_computed_shape_and_rescaled(imported):
    g = Graph(1, 2, 4)
    shape = g.Concat(g.Unsqueeze(g.Gather(g.Shape("x"), 0), [0]), [-1], axis=0)
    output = chain(g, g.Reshape(g.Add(g.Mul("x", [[2.0], [-0.7]]), 0.5), shape), [8, 15, 8])
    model = imported(g.proto(output))
    assert agrees(model, g, output)
    assert model.grid == (2, 4)


def test_gemm_keeps_its_factors_and_weights_may_stand_on_the_left(imported):
    g = Graph(8)
    hidden = g.Sign(g.Gemm("x", g.normal(7, 8), g.normal(7), alpha=-0.5, beta=2.0, transB=1))
    output = g.Transpose(g.MatMul(g.normal(3, 7), g.Transpose(hidden)))
    assert agrees(imported(g.proto(output)), g, output)


def test_a_unit_with_zero_gamma_is_constant(imported):
    g = Graph(7)
    gamma, beta = [0.0, 0.0, 1.0, -1.0, 1.0], [0.5, -0.5, 0.1, 0.1, 0.1]
    normed = g.BatchNormalization(chain(g, "x", [7, 5]), gamma, beta, np.zeros(5), np.ones(5))
    output = g.MatMul(g.Sign(normed), g.normal(5, 3))
    assert agrees(imported(g.proto(output)), g, output)


def test_a_wide_network_with_a_real_first_layer_loads_in_seconds(imported):
    g = Graph(784)
    hidden = g.Sign(g.norm(chain(g, "x", [784, 256], weights="real"), 256))
    output = g.Softmax(g.norm(chain(g, hidden, [256, 256, 10]), 10))
    start = time.process_time()
    model = imported(g.proto(output))
    assert time.process_time() - start < 5
    assert agrees(model, g, output)


def test_a_masked_assignment_settles_the_ties_of_sign(imported):
    g = Graph(6)
    signs = g.Sign(g.MatMul("x", np.sign(g.normal(6, 5))))
    zero = g.Equal(signs, 0.0)
    count = g.ReduceSum(g.Cast(g.Reshape(zero, [-1]), to=TensorProto.INT64))
    filled = g.ScatterND(signs, g.Transpose(g.NonZero(zero)), g.Expand(-1.0, count))
    output = g.MatMul(filled, g.normal(5, 3))
    assert agrees(imported(g.proto(output)), g, output)


def test_sign_is_binary_where_its_zero_lies_between_reachable_sums(imported):
    g = Graph(3)
    output = g.MatMul(g.Sign(g.MatMul("x", [[1.0], [1.0], [4.0]])), [[1.0]])
    assert agrees(imported(g.proto(output)), g, output)


@pytest.mark.parametrize(("scale", "noted"), [(1.0, False), (0.25, False), (0.1, True)])
@pytest.mark.parametrize("outputs", [1, 2])
def test_a_tie_is_noted_only_where_float32_sums_are_inexact(imported, scale, noted, outputs):
    g = Graph(6)
    model = imported(g.proto(g.MatMul("x", scale * np.array([[1, -1]] * 6)[:, :outputs])))
    assert any("float32 rounding" in note for note in model.notes) == noted


@pytest.mark.parametrize(("last_bias", "noted"), [(68.5, False), (68.0, True)])
def test_a_near_tie_is_noted_among_any_number_of_classes(imported, last_bias, noted):
    g = Graph(2)
    weights = np.zeros((2, 70))
    weights[:, -1] = 0.1, -0.1
    model = imported(g.proto(g.Gemm("x", weights, [*np.arange(69.0), last_bias])))
    assert ["class 68" in note and "class 69" in note for note in model.notes] == [True] * noted


@pytest.mark.parametrize(
    ("between", "message"),
    [
        (lambda g, x: g.Relu(x), "more than two values"),
        (lambda g, x: g.Tanh(x), "Tanh: unit 1 takes more than two values"),
        (lambda g, x: g.Clip(g.Mul(x, 0.3), -1.0, 1.0), "more than two values"),
        (lambda g, x: g.Sign(g.Sub(g.Abs(x), 1.5)), "Abs, Sub, Sign: unit 1 rises and falls"),
        (lambda g, x: g.Sign(g.Mul(x, "x")), r"Mul \(node \d+\): it joins"),
        (lambda g, x: g.Sign(g.Sub(x, g.ReduceMean(x))), "ReduceMean .*depends on the network's input"),
        (lambda g, x: g.Softmax(x), "follows a softmax"),
        (lambda g, x: g.Sign(g.LayerNormalization(x, np.ones(6))), "LayerNormalization .*not supported"),
        (lambda g, x: g.Sign(g.Negative(x)), "Negative .*not supported"),
        (lambda g, x: g.Sign(x, domain="custom"), "Sign .*domain 'custom' is not supported"),
        (lambda g, x: g.Sign(g.Cast(x, to=TensorProto.FLOAT16)), "float16"),
        (lambda g, x: g.Sign(g.Add(x, np.nan)), "NaN"),
        (lambda g, x: g.Dropout(g.Sign(x), 0.5, True), r"model\.eval"),
        (lambda g, x: g.Sign(x, mirrored=1), "Sign .*attribute 'mirrored'"),
        (lambda g, x: g.Reshape(g.Sign(x), [2, 3]), "one axis"),
    ],
)
@pytest.mark.parametrize("weights", ["binary", "real"])
def test_what_is_not_a_binary_chain_is_refused(imported, between, message, weights):
    g = Graph(6)
    output = g.MatMul(between(g, chain(g, "x", [6, 6], weights=weights)), g.normal(6, 1))
    with pytest.raises(InputError, match=message):
        imported(g.proto(output))


@pytest.mark.parametrize(
    ("width", "head", "message"),
    [
        (1, lambda g, x: [g.Relu(x)], "no evident threshold"),
        (1, lambda g, x: [g.Softmax(x)], "single output is constant"),
        (3, lambda g, x: [g.Sign(x)], "must be linear"),
        (3, lambda g, x: [g.Neg(g.Softmax(x))], "follows a softmax"),
        (3, lambda g, x: [g.Softmax(x, axis=0)], "one axis"),
        (3, lambda g, x: [g.ArgMax(x, axis=1, select_last_index=1)], "select_last_index"),
        (3, lambda g, x: [g.Gather(g.Softmax(x), 1, axis=1)], "leaves out"),
        (3, lambda g, x: [g.Gather(x, [2, 0, 1], axis=1)], "reorders the classes"),
        (3, lambda g, x: [x, g.Neg(x)], "2 outputs"),
    ],
)
def test_a_head_without_an_evident_label_is_refused(imported, width, head, message):
    g = Graph(6)
    with pytest.raises(InputError, match=message):
        imported(g.proto(*head(g, chain(g, "x", [6, 5, width]))))


@pytest.mark.parametrize("inputs", [(-1, 1), "real", None])
@pytest.mark.parametrize("outputs", [1, 3])
def test_layers_from_pytorch_with_no_step_between_them_are_refused(imported, inputs, outputs):
    g = Graph(6)
    proto = g.proto(g.MatMul(g.norm(chain(g, "x", [6, 5]), 5), g.normal(5, outputs)))
    proto.producer_name = "pytorch"
    with pytest.raises(InputError, match=r"no step lies between its layers.*x\.data"):
        imported(proto, inputs)


@pytest.mark.parametrize(
    ("producer", "network"),
    [
        ("pytorch", lambda g: g.Add(chain(g, "x", [6, 3]), chain(g, "x", [6, 3]))),
        ("pytorch", lambda g: chain(g, chain(g, "x", [6, 4]), [4, 9, 3])),
        ("tf2onnx", lambda g: chain(g, chain(g, "x", [6, 4]), [4, 3])),
    ],
    ids=["side by side", "before a step", "another tool"],
)
def test_other_linear_layers_are_read_as_one(imported, producer, network):
    g = Graph(6)
    output = network(g)
    proto = g.proto(output)
    proto.producer_name = producer
    assert agrees(imported(proto), g, output)


def test_a_layer_on_real_inputs_has_its_near_ties_noted(imported):
    g = Graph(2)
    output = g.MatMul(g.Where(g.GreaterOrEqual(g.MatMul("x", [[1.0], [1.0]]), 1.0), 1.0, -1.0), [[1.0]])
    model = imported(g.proto(output), "real")
    rows = np.array([[1, -(2.0**-30)], [0, 0]])
    assert (model.classifier.predict(rows).tolist(), reference_labels(g, output, rows).tolist()) == ([0, 0], [1, 0])
    assert "a sum of real inputs can come within float32 rounding" in model.notes[0]


def test_a_huge_declared_tensor_passes_a_limit(imported):
    g = Graph(6)
    proto = g.proto(g.MatMul("x", g.ConstantOfShape([6, 2**40])))
    with pytest.raises(LimitError, match="ConstantOfShape"):
        imported(proto)
    proto.graph.initializer[0].dims[0] = 2**40
    with pytest.raises(LimitError, match="tensor 'c0'"):
        imported(proto)


def test_a_side_file_is_read_only_inside_the_models_folder(tmp_path):
    folder, outside = tmp_path / "model", tmp_path / "outside.data"
    folder.mkdir()
    outside.write_bytes(np.array([9, 1, -1, 1], dtype="<f4").tobytes())
    (folder / "inside.data").write_bytes(outside.read_bytes())
    (folder / "short.data").write_bytes(outside.read_bytes()[:8])

    def with_side_file(location):
        g = Graph(3)
        proto = g.proto(g.MatMul("x", np.zeros((3, 1))))
        onnx.external_data_helper.set_external_data(proto.graph.initializer[0], location, offset=4)
        (folder / "model.onnx").write_bytes(proto.SerializeToString())
        return load(folder / "model.onnx", inputs=(-1, 1))

    assert with_side_file("inside.data").network.layers[0].weights.tolist() == [[1, -1, 1]]
    causes = {
        "../outside.data": "outside",
        str(outside): "outside",
        "gone": "missing",
        "short.data": "cut off",
    }
    with suppress(OSError):  # Windows needs a privilege for links
        (folder / "link.data").symlink_to(outside)
        causes["link.data"] = "outside"
    for location, cause in causes.items():
        with pytest.raises(InputError, match=f"side file .*: it .*{cause}"):
            with_side_file(location)
