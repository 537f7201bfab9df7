"""Convolutions, pooling, levels and skip connections in generated graphs, against ONNX's reference evaluator."""

import numpy as np
import pytest
from onnx import helper

from explorer.errors import InputError
from explorer.model.convolution import Convolution, Pooling
from explorer.model.layers import Layer
from tests.formats.trained.graphs import Graph, agrees


def sign(g, x):
    return g.Where(g.GreaterOrEqual(x, 0.0), 1.0, -1.0)


def two_bits(g, x):
    return g.Round(g.Clip(x, -1.0, 2.0))


def convolved(g, x, filters, channels, *kernel, **settings):
    return g.Conv(x, np.sign(g.normal(filters, channels, *kernel)), 0.4 * g.normal(filters), **settings)


def classified(g, x, width):
    """Rows of weights that sum to 0 keep the classes mixed."""
    weights = g.normal(width, 8)
    return g.Gemm(g.Flatten(x), weights - weights.mean(axis=0), 0.1 * g.normal(8))


def kinds(model):
    return [type(layer) for layer in model.network.layers[:-1]]


@pytest.mark.parametrize("inputs", [(-1, 1), (0, 1)])
@pytest.mark.parametrize("activation", [sign, two_bits])
@pytest.mark.parametrize(
    ("settings", "places"),
    [
        ({}, 3 * 4),
        ({"strides": [2, 1], "pads": [1, 0, 2, 1]}, 3 * 5),
        ({"dilations": [2, 1], "pads": [1, 1, 1, 1]}, 3 * 6),
        ({"auto_pad": "SAME_LOWER", "strides": [1, 2]}, 5 * 3),
        ({"group": 2}, 3 * 4),
    ],
)
def test_a_convolution_gives_its_labels(imported, settings, places, activation, inputs):
    g = Graph(2, 5, 5)
    sums = convolved(g, "x", 4, 2 // settings.get("group", 1), 3, 2, **settings)
    output = classified(g, activation(g, g.norm(sums, 4)), 4 * places)
    model = imported(g.proto(output), inputs)
    if "auto_pad" in settings:  # older reference evaluators get it wrong, so they are told the pads that it stands for
        (convolution,) = (node for node in g.nodes if node.op_type == "Conv")
        kept = [attribute for attribute in convolution.attribute if attribute.name != "auto_pad"]
        del convolution.attribute[:]
        convolution.attribute.extend([*kept, helper.make_attribute("pads", [1, 1, 1, 0])])
    assert agrees(model, g, output, inputs=inputs, count=100)
    assert activation is two_bits or kinds(model) == [Convolution]


@pytest.mark.parametrize("activation", [sign, two_bits])
@pytest.mark.parametrize(
    "order", ["pool, norm, step", "norm, pool, step", "norm, step, pool", "pool, pool, norm, step"]
)
@pytest.mark.parametrize("kind", ["MaxPool", "AveragePool"])
def test_pooling_may_stand_anywhere_around_the_step(imported, kind, order, activation):
    g = Graph(1, 9, seed=2)
    x, length = convolved(g, "x", 4, 1, 3), 7
    for part in order.split(", "):
        if part == "pool":
            x, length = getattr(g, kind)(x, kernel_shape=[3], strides=[2]), (length - 3) // 2 + 1
        else:
            x = activation(g, x) if part == "step" else g.norm(x, 4)
    output = classified(g, x, 4 * length)
    model = imported(g.proto(output))
    assert agrees(model, g, output, count=100)
    if kind == "MaxPool" and activation is sign:
        assert kinds(model) == [Convolution, *[Pooling] * order.count("pool")]


def test_channels_last_and_a_padding_layer_leave_a_convolution(imported):
    g = Graph(3, 4, 2)
    padded = g.Pad(g.Transpose("x", perm=[0, 3, 1, 2]), [0, 0, 1, 0, 0, 0, 0, 2], 1.0)
    hidden = g.Transpose(sign(g, convolved(g, sign(g, padded), 3, 2, 2, 2)), perm=[0, 2, 3, 1])
    output = classified(g, hidden, 3 * 3 * 5)
    model = imported(g.proto(output))
    assert agrees(model, g, output, count=100)
    assert model.network.layers[0].window.channels_last


def dense(g, x, inputs, units):
    return g.Gemm(x, np.sign(g.normal(inputs, units)), 0.4 * g.normal(units))


JOINS = {
    "around a step": lambda g, x: g.Add(sign(g, dense(g, x, 7, 7)), x),
    "before a step": lambda g, x: sign(g, g.Sub(g.norm(dense(g, x, 7, 7), 7), x)),
    "from the input": lambda g, x: sign(g, g.Sum(dense(g, sign(g, dense(g, x, 7, 5)), 5, 7), "x", x)),
    "two branches": lambda g, x: sign(g, g.Concat(dense(g, x, 7, 3), dense(g, "x", 7, 4), axis=1)),
    "concatenated": lambda g, x: sign(g, dense(g, g.Concat(x, "x", axis=-1), 14, 7)),
    "no step": lambda g, x: dense(g, x, 7, 7),
    "three levels": lambda g, x: g.Sign(g.MatMul(x, np.sign(g.normal(7, 7)) * (np.arange(7) > 0)[:, None])),
}


@pytest.mark.parametrize("join", JOINS)
def test_branches_may_be_joined(imported, join):
    g = Graph(7)
    output = classified(g, JOINS[join](g, sign(g, dense(g, "x", 7, 7))), 7)
    assert agrees(imported(g.proto(output)), g, output)


def test_finns_thresholds_and_top_k_give_the_class(imported):
    g = Graph(7)
    first, thresholds, second = np.sign(g.normal(7, 5)), np.sort(g.rng.integers(-4, 5, (5, 3))), g.normal(5, 4)
    sums = g.MatMul("x", first)
    levels = g.MultiThreshold(sums, 1.0 * thresholds, domain="qonnx.custom_op.general", out_scale=2.0, out_bias=-3.0)
    g.nodes.append(helper.make_node("TopK", [g.MatMul(levels, second), g.name([1])], ["best", "class"]))
    model = imported(g.proto("class"))
    bits = g.rng.integers(2, size=(200, 7), dtype=np.uint8)
    counts = (((2.0 * bits - 1) @ first)[:, :, None] >= thresholds).sum(axis=2)
    assert np.array_equal(model.classifier.predict(bits), ((2 * counts - 3) @ second).argmax(axis=1))
    assert isinstance(model.network.layers[0], Layer) and max(model.network.layers[0].levels) == 4
    with pytest.raises(InputError, match="its output 1 is used"):
        imported(g.proto("best"))


@pytest.mark.parametrize(
    ("between", "message"),
    [
        (lambda g, x: g.MaxPool(x, kernel_shape=[1]), "more than two values"),
        (lambda g, x: sign(g, g.Sub(g.Abs(g.MaxPool(x, kernel_shape=[1])), 2.0)), "rises and falls"),
        (lambda g, x: g.Round(g.Clip(g.Mul(x, 9.0), -90.0, 90.0)), "up to 16 levels"),
        (lambda g, x: g.Pad(sign(g, x), [0, 0, 0, 0, 0, 0], mode="reflect"), "'reflect' padding"),
        (lambda g, x: g.ConvTranspose(x, g.normal(2, 2, 1)), "ConvTranspose .*not supported"),
    ],
)
def test_what_has_no_neurons_is_refused_by_name(imported, between, message):
    g = Graph(1, 9)
    output = classified(g, between(g, g.Conv("x", g.normal(2, 1, 7))), 6)
    with pytest.raises(InputError, match=message):
        imported(g.proto(output))
