"""The rarer ONNX operators and settings, by class scores, which show a wrong value that labels can hide."""

import numpy as np
import pytest
from onnx import TensorProto

from explorer.errors import InputError
from explorer.formats.models import InputsNeeded
from explorer.model.convolution import Convolution
from explorer.model.entities import random_entities
from explorer.tables.table import Table
from tests.formats.trained.graphs import Graph, agrees, reference_labels, run, scores_of
from tests.formats.trained.test_connections import convolved, sign


def checked(imported, g, x, inputs=(-1, 1), like=None):
    """A network with a dense layer on x, whose scores must follow from the reference evaluator's x, or its `like`."""
    bits = random_entities(int(np.prod(g.shape)), 24)
    values = run(g, like or x, np.array(inputs)[bits])
    weights = g.normal(values.shape[1], 3)
    model, expected = imported(g.proto(g.MatMul(g.Flatten(x), weights)), inputs), values @ weights
    assert expected.std(axis=0).min() > 0.01, "a constant network would check nothing"
    assert scores_of(model, bits) == pytest.approx(expected, abs=1e-4)
    return model


ELEMENTWISE = {
    **{
        kind: lambda g, x, kind=kind: getattr(g, kind)(x) for kind in ("Ceil", "Floor", "Exp", "Reciprocal", "Softsign")
    },
    "Sqrt": lambda g, x: g.Sqrt(g.Abs(x)),
    "Pow": lambda g, x: g.Pow(x, 3),
    "LeakyRelu": lambda g, x: g.Add(g.LeakyRelu(x), g.LeakyRelu(x, alpha=0.3)),
    "PRelu": lambda g, x: g.PRelu(x, g.normal(8)),
    "HardSigmoid": lambda g, x: g.HardSigmoid(x, alpha=0.3, beta=0.4),
    "Max": lambda g, x: g.Max(g.normal(8), x, g.Neg(x)),
    "Min": lambda g, x: g.Min(x, g.normal(8), 0.5),
    "Max of one": lambda g, x: g.Max(x),
    "Clip above": lambda g, x: g.Clip(x, "", 0.5),
    "Or, Not": lambda g, x: g.CastLike(g.Or(g.Less(x, -1.0), g.Not(g.Less(x, 1.0))), x),
    "Cast to float": lambda g, x: g.Cast(x, to=TensorProto.FLOAT),
    "Expand": lambda g, x: g.Mul(g.Expand(x, [1, 8]), g.Expand(g.normal(1), [8])),
    "ConstantOfShape": lambda g, x: g.Max(x, g.ConstantOfShape([8])),
    "no axes": lambda g, x: g.ReduceSum(x, noop_with_empty_axes=1),
    "constants reduced": lambda g, x: g.Mul(g.ReduceMin(g.normal(3, 8), [0]), g.Mul(x, g.ReduceProd(g.normal(2)))),
}


@pytest.mark.parametrize("name", ELEMENTWISE)
def test_an_elementwise_operator_gives_its_values(imported, name):
    g = Graph(8)
    checked(imported, g, ELEMENTWISE[name](g, g.Add(g.Mul("x", np.linspace(-2, 2.5, 8)), 0.3)))


@pytest.mark.parametrize(
    "step",
    [lambda g, x: g.Max(g.Min(g.Round(x), 1.0), -2.0), lambda g, x: g.Min(g.Sign(x), g.Sign(g.Sub(x, 2.0)))],
    ids=["clipping", "two steps"],
)
def test_max_and_min_make_a_hidden_step(imported, step):
    g = Graph(7)
    checked(imported, g, step(g, g.Gemm("x", g.normal(7, 5), g.normal(5))))


WINDOWS = {
    "padded": {"kernel_shape": [3, 2], "strides": [2, 1], "pads": [1, 0, 2, 1]},
    "ceil": {"kernel_shape": [2, 3], "strides": [2, 2], "ceil_mode": 1},
    "ceil, past the pads": {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [0, 1, 1, 1], "ceil_mode": 1},
    "ceil, no start in the pads": {"kernel_shape": [2, 2], "strides": [2, 2], "pads": [1, 0, 1, 0], "ceil_mode": 1},
    "ceil, dilated": {"kernel_shape": [2, 2], "strides": [2, 2], "dilations": [1, 2], "ceil_mode": 1},
    "ceil, larger than the picture": {"kernel_shape": [1, 8], "strides": [2, 3], "pads": [0, 1, 0, 0], "ceil_mode": 1},
    "same": {"kernel_shape": [2, 3], "strides": [2, 2], "auto_pad": "SAME_UPPER"},
    "valid": {"kernel_shape": [2, 3], "strides": [2, 2], "auto_pad": "VALID"},
}


@pytest.mark.parametrize("kind", ["MaxPool", "AveragePool"])
@pytest.mark.parametrize("window", WINDOWS)
def test_a_pooling_window_may_hang_over_the_edge(imported, kind, window):
    g = Graph(2, 5, 6)
    checked(imported, g, getattr(g, kind)("x", **WINDOWS[window]))


@pytest.mark.parametrize("window", WINDOWS)
def test_an_average_may_count_its_pads_but_never_what_hangs_over_them(imported, window):
    g, settings = Graph(2, 5, 6), dict(WINDOWS[window])
    like = pooled = g.AveragePool("x", **settings, count_include_pad=1)
    if settings.get("ceil_mode") and window != "ceil, no start in the pads":
        # Here the reference evaluator departs from ONNX Runtime, so it is given the pads as part of the picture.
        top, left, bottom, right = settings.pop("pads", [0] * 4)
        like = g.AveragePool(g.Pad("x", [0, 0, top, left, 0, 0, bottom, right]), **settings)
    checked(imported, g, pooled, like=like)


@pytest.mark.parametrize(
    "pool",
    [
        lambda g, x: g.ReduceMax(x, [2, 3]),
        lambda g, x: g.ReduceMax(x, [-1, -2], keepdims=0),
        lambda g, x: g.GlobalMaxPool(x),
        lambda g, x: g.GlobalAveragePool(x),
        lambda g, x: g.ReduceSum(x, [2, 3], keepdims=0),
    ],
    ids=["ReduceMax", "without its axes", "GlobalMaxPool", "GlobalAveragePool", "ReduceSum"],
)
@pytest.mark.parametrize("step_first", [False, True])
def test_a_whole_picture_is_pooled(imported, pool, step_first):
    g = Graph(1, 3, 4)
    x = g.Sub(convolved(g, "x", 4, 1, 2, 2), 1.0)
    checked(imported, g, pool(g, sign(g, x)) if step_first else sign(g, g.Mul(g.Flatten(pool(g, x)), [1.0, -1, 1, -1])))


@pytest.mark.parametrize("axes", [[1], [3], [1, 2, 3], [0, 2, 3]])
def test_any_other_maximum_is_refused(imported, axes):
    g = Graph(2, 2, 2)
    with pytest.raises(InputError, match="only over a whole picture"):
        imported(g.proto(g.ReduceMax("x", axes)))


@pytest.mark.parametrize("factors", [[1.0, 1, -1, 1, 1], [1.0, 1, 0, 1, 1]])
def test_a_convolution_whose_places_differ_is_one_no_longer(imported, factors):
    g = Graph(1, 5)
    model = checked(imported, g, sign(g, convolved(g, g.Mul("x", factors), 2, 1, 3)))
    assert not isinstance(model.network.layers[0], Convolution)


def test_a_units_levels_are_not_split_between_two_groups(imported):
    g = Graph(2, 4)
    # Sign has three levels in the first two filters, so the middle of the six neurons lies within the second.
    checked(imported, g, g.Sign(g.Conv("x", [[[1.0, 1]], [[0, 0]], [[1, 0]], [[0, -1]]], group=2)))


def test_branches_may_each_take_the_inputs_sign_and_one_may_count_for_nothing(imported):
    g = Graph(1, 5)
    pruned = g.Mul(g.MaxPool(sign(g, convolved(g, sign(g, "x"), 1, 1, 2)), kernel_shape=[2]), 0.0)
    checked(imported, g, g.Add(pruned, g.MatMul(g.Neg(sign(g, "x")), g.normal(5, 3))))


def test_the_input_may_have_no_batch(imported):
    g = Graph(7)
    output = g.MatMul(sign(g, g.MatMul("x", g.normal(7, 5))), g.normal(5, 3))
    proto = g.proto(output)
    del proto.graph.input[0].type.tensor_type.shape.dim[0]
    assert agrees(imported(proto), g, output)


def test_weights_may_be_a_vector(imported):
    g = Graph(7)
    output = g.MatMul(sign(g, g.MatMul("x", g.normal(7, 5))), g.normal(5))
    assert agrees(imported(g.proto(output)), g, output)


def test_a_class_may_be_cast(imported):
    g = Graph(7)
    best = g.ArgMax(g.MatMul("x", g.normal(7, 3)), axis=1)
    assert agrees(imported(g.proto(g.Cast(best, to=TensorProto.INT32))), g, best)


def test_an_operator_may_be_newer_than_the_files_opset(imported):
    g = Graph(7)
    output = g.MatMul(sign(g, g.MatMul("x", g.normal(7, 5))), g.normal(5, 3))
    proto = g.proto(output)
    proto.opset_import[0].version = 11  # GreaterOrEqual came with 12
    assert agrees(imported(proto), g, output)


@pytest.mark.parametrize(("mode", "expected"), [("DOWN", [-2, -1, 0, 0, 1, 2]), ("HALF_EVEN", [-2, -2, -1, 0, 2, 3])])
def test_a_qonnx_quantiser_rounds_as_it_is_told(imported, mode, expected):
    g = Graph(6)
    x = g.Mul("x", [-2.5, -1.5, -0.7, 0.5, 1.5, 2.7])
    x = g.IntQuant(x, 1.0, 0.0, 4.0, domain="qonnx.custom_op.general", signed=1, narrow=0, rounding_mode=mode)
    model = imported(g.proto(g.MatMul(x, np.eye(6))))
    assert scores_of(model, np.ones((1, 6), np.uint8))[0] == pytest.approx(expected)


@pytest.mark.parametrize(("biases", "noted"), [([20.3, 20], True), ([-120.3, -120], True), ([0.3, 0], False)])
def test_outputs_that_float32_saturates_alike_are_noted(imported, biases, noted):
    g = Graph(2)
    output = g.Sigmoid(g.Gemm("x", [[1.0, -1], [1, 1]], biases))
    with np.errstate(over="ignore"):
        first, second = run(g, output, [[1, 1]])[0]
    assert (first == second) == noted
    assert any("saturated" in note for note in imported(g.proto(output)).notes) == noted


def test_a_function_that_some_numbers_make_nan_takes_the_inputs_that_are_given(imported):
    g = Graph(6)
    roots = g.Sqrt("x")
    checked(imported, g, roots, inputs=(0, 4))
    with pytest.raises(InputsNeeded):
        imported(g.proto(g.MatMul(roots, g.normal(6, 3))), None)


def test_a_tie_that_no_float32_meets_makes_no_feature(imported):
    g = Graph(1)
    output = g.MatMul(g.Sign(g.Sub(g.Mul("x", 41.0), 41 * 2.125 + 2.0**-16)), [[-1.0, 1]])
    model = imported(g.proto(output), None)
    numbers = (2.125 + 2.0**-22 * np.arange(-4, 5))[:, None]  # consecutive in float32
    assert run(g, output, numbers).all() and model.n_features == 1
    bits = Table.of({"x1": numbers[:, 0]}).entities(model).bits
    assert np.array_equal(model.classifier.predict(bits), reference_labels(g, output, numbers))


def test_a_quantiser_of_real_inputs_that_rises_and_falls_is_refused(imported):
    g = Graph(3)
    levels = g.Where(g.Less("x", 0.0), 0.0, g.Where(g.Less("x", 1.0), 2.0, 1.0))
    with pytest.raises(InputError, match="but nothing else"):
        imported(g.proto(g.MatMul(levels, g.normal(3, 1))), "real")
