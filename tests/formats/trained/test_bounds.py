"""A unit with too many sums to try is proved flat between its steps, or refused."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import TensorProto

from explorer.errors import InputError
from explorer.formats.models import InputsNeeded
from explorer.formats.trained import operators
from explorer.formats.trained.bounds import bounds
from explorer.formats.trained.signal import Signal, apply
from explorer.model.entities import all_entities
from tests.formats.trained.graphs import Graph, reference_labels

POWERS = 2.0 ** np.arange(12)[:, None]
"""Every odd sum from -4,095 to 4,095 can be had, and about a quarter of them are tried."""
SPIKES = {
    "equal": lambda g, x, at: g.Equal(x, at),
    "near": lambda g, x, at: g.Less(g.Abs(g.Sub(x, at)), 0.5),
    "between": lambda g, x, at: g.And(g.Greater(x, at - 0.5), g.Less(x, at + 0.5)),
    "parabola": lambda g, x, at: g.Less(g.Mul(x, g.Sub(x, 2 * at)), 1 - at * at),
}
CARRIERS = {
    "step": lambda g, x: g.Sign(x),
    "levels": lambda g, x: g.Round(g.Clip(g.Div(x, 1000.0), -2.0, 2.0)),
    "line": lambda g, x: x,
}


@pytest.mark.parametrize("at", [-1203.0, 1205.0, 1207.0])
@pytest.mark.parametrize("carrier", CARRIERS)
@pytest.mark.parametrize("spike", SPIKES)
@pytest.mark.parametrize("inputs", [(-1, 1), "real"])
def test_a_spike_at_one_sum_is_never_missed(imported, inputs, spike, carrier, at):
    g = Graph(12)
    x = g.MatMul("x", POWERS)
    hidden = g.Where(SPIKES[spike](g, x, at), -float(np.sign(at)), CARRIERS[carrier](g, x))
    with pytest.raises(InputError, match=r"rises and falls|not a staircase"):
        imported(g.proto(g.MatMul(hidden, [[1.0]])), inputs)


def test_a_spike_in_the_label_or_in_a_class_score_is_not_missed(imported):
    for weights in (POWERS, np.hstack([POWERS, -POWERS])):
        g = Graph(12)
        x = g.MatMul("x", weights)
        with pytest.raises(InputError, match=r"rises and falls|must be linear"):
            imported(g.proto(g.Where(g.Equal(x, 1205.0), -1.0, x)))


def test_a_spike_on_the_input_is_not_taken_for_a_sign(imported):
    g = Graph(3)
    with pytest.raises(InputsNeeded):
        imported(g.proto(g.MatMul(g.Where(g.Equal("x", 7.0), -1.0, g.Sign("x")), np.ones((3, 1)))), None)


def test_a_cast_that_overflows_is_not_taken_for_a_constant(imported):
    g = Graph(3)
    whole = g.Cast(g.MatMul("x", np.ones((3, 1))), to=TensorProto.INT32)
    hidden = g.Where(g.Greater(whole, np.int32(0)), 1.0, -1.0)
    with pytest.raises(InputError, match="not a staircase"):
        imported(g.proto(g.MatMul(hidden, [[1.0]])), "real")


def test_a_spike_after_a_max_pooling_is_not_missed(imported):
    g = Graph(1, 4)
    bits = g.Cast(g.Greater(g.Conv("x", [[[1.0]]]), 0.0), to=TensorProto.FLOAT)
    empty = g.Cast(g.Equal(g.MaxPool(bits, kernel_shape=[2], strides=[2]), 0.0), to=TensorProto.FLOAT)
    with pytest.raises(InputError, match="rises and falls"):
        imported(g.proto(g.MatMul(g.Flatten(empty), [[1.0], [-2.0]])))


@pytest.mark.parametrize(
    "step",
    [
        lambda g, x: g.Add(g.Sub(g.Sign(x), g.Clip(x, -1.0, 1.0)), g.Clip(x, -1.0, 1.0)),
        lambda g, x: g.Add(x, g.Sub(g.Sign(x), x)),
        lambda g, x: g.Add(x, g.Mul(1.0, g.Add(g.Neg(x), g.Sign(x)))),
        lambda g, x: g.Where(g.Equal(g.Sign(x), 0.0), -1.0, g.Sign(x)),
        lambda g, x: g.Where(g.Less(x, 0.0), -1.0, g.Where(g.GreaterOrEqual(x, 0.0), 1.0, x)),
    ],
)
@pytest.mark.parametrize("inputs", [(-1, 1), "real"])
def test_the_usual_spellings_of_a_sign_are_proved_flat(imported, step, inputs):
    g = Graph(9)
    output = g.MatMul(step(g, g.Gemm("x", g.normal(9, 6), g.normal(6))), g.normal(6, 3))
    numbers = 2.0 * all_entities(9) - 1
    found = imported(g.proto(output), inputs).classifier.predict(numbers if inputs == "real" else all_entities(9))
    assert np.array_equal(found, reference_labels(g, output, numbers))


UNARY = [np.abs, np.sign, np.rint, np.tanh, np.negative, np.square, lambda x: operators.leaky_relu(x, -0.5)]
BINARY = [np.add, np.subtract, np.multiply, np.maximum, np.equal, np.greater]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(UNARY + BINARY), st.integers(0, 9), st.integers(0, 9)), max_size=6))
def test_bounds_hold_for_every_argument_between_the_ends(steps):
    terms = [Signal.input([1, 1], None)]
    for function, a, b in steps:
        second = terms[b % len(terms)] if b > 2 else np.array(b - 0.5)
        result = apply("f", function, terms[a % len(terms)], *[second] * (function in BINARY))
        terms.append(apply("cast", lambda x: x * 1.0, result) if result.dtype == bool else result)
    grid = np.arange(-24, 25)[:, None] / 8
    values = terms[-1](grid)
    for start, stop in [(0, 48), (5, 24), (20, 31), (26, 40)]:
        low, high = bounds(terms[-1].operations, grid[[start]], grid[[stop]])
        assert low.item() - 1e-6 <= values[start : stop + 1].min()
        assert values[start : stop + 1].max() <= high.item() + 1e-6
