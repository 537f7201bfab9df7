"""What a network was fed, and the thresholds that it applies itself."""

import numpy as np
import pytest
from onnx import TensorProto

from explorer.errors import InputError
from explorer.formats.models import InputsNeeded, load
from explorer.tables.table import Table
from tests.formats.trained.graphs import Graph, agrees, reference_labels


def network(g, x):
    hidden = g.Sign(g.Gemm(x, np.sign(g.normal(g.shape[0], 9)), 0.5 * g.normal(9)))
    return g.MatMul(hidden, g.normal(9, 4))


def step(g, condition):
    return g.Where(condition, 1.0, -1.0)


@pytest.mark.parametrize("inputs", [(0, 1), (-1, 1), (1, 0), (-0.5, 2)])
@pytest.mark.parametrize(
    "first",
    [lambda g: "x", lambda g: g.Tanh("x"), lambda g: g.Round(g.Clip(g.Sub(g.Mul("x", 2.0), 1.0), -1.0, 1.0))],
    ids=["none", "tanh", "ternary"],
)
def test_without_a_two_valued_step_the_inputs_must_be_given(imported, first, inputs):
    g = Graph(7)
    output = network(g, first(g))
    with pytest.raises(InputsNeeded, match=r"--inputs.*inputs=\(0, 1\)"):
        imported(g.proto(output), None)
    assert agrees(imported(g.proto(output), inputs), g, output, inputs=inputs)


@pytest.mark.parametrize(
    "sign",
    [
        lambda g: g.Sign("x"),
        lambda g: step(g, g.Greater(g.Div("x", 255.0), 0.0)),
        lambda g: g.Add("x", g.Sub(g.Sign("x"), "x")),
        lambda g: g.Neg(g.Sign(g.Add(g.Sign("x"), 0.1))),
    ],
)
def test_a_plain_sign_keeps_the_names_and_takes_bits(imported, sign):
    g = Graph(7)
    output = network(g, sign(g))
    model = imported(g.proto(output), None)
    assert [(feature.name, feature.column) for feature in model.features] == [(f"x{i}", None) for i in range(1, 8)]
    assert agrees(model, g, output)


THRESHOLDS = np.array([40, 0.1, -2.5, 0, 1234.567, 1 / 3, 1e6])


@pytest.mark.parametrize(
    ("first", "names"),
    [
        (lambda g: step(g, g.GreaterOrEqual("x", THRESHOLDS)), ["x1 ≥ 40", "x2 ≥ 0.1", "x3 ≥ -2.5", "x4 ≥ 0"]),
        (lambda g: step(g, g.Greater(g.Sub("x", THRESHOLDS), 0.0)), ["x1 > 40", "x2 > 0.1", "x3 > -2.5", "x4 > 0"]),
        (lambda g: step(g, g.LessOrEqual("x", THRESHOLDS)), ["x1 > 40", "x2 > 0.1"]),
        (lambda g: g.Sign(g.Sub("x", THRESHOLDS)), ["x1 ≥ 40", "x1 > 40", "x2 ≥ 0.1", "x2 > 0.1"]),
    ],
)
def test_a_networks_own_thresholds_become_rules(imported, first, names):
    g = Graph(7)
    output = network(g, first(g))
    model = imported(g.proto(output), None)
    assert list(model.feature_names[: len(names)]) == names
    # On each threshold, as typed and as float32 has it, and to either side.
    stored = THRESHOLDS.astype(np.float32)
    choices = np.array([THRESHOLDS, stored, np.nextafter(stored, 1e7), THRESHOLDS - 1, THRESHOLDS + 1])
    numbers = np.take_along_axis(choices, g.rng.integers(5, size=(400, 7)), axis=0)
    table = Table.of({f"x{i + 1}": column for i, column in enumerate(numbers.T)})
    assert np.array_equal(model.classifier.predict(table.entities(model).bits), reference_labels(g, output, numbers))


def test_names_go_to_the_columns_of_the_rules(imported):
    g = Graph(2)
    model = imported(g.proto(network(g, step(g, g.Greater("x", [40.0, 7.5])))), None).renamed(["age", "pay"])
    assert model.feature_names == ("age > 40", "pay > 7.5")
    assert Table.of({"pay": [8, 7.5], "age": [40, 41]}).entities(model).bits.tolist() == [[0, 1], [1, 0]]


def test_inputs_that_the_network_cannot_tell_apart_are_refused_or_noted(imported):
    g = Graph(3)
    with pytest.raises(InputError, match="treats 0 and 1 alike"):
        imported(g.proto(network(g, step(g, g.GreaterOrEqual("x", 0.0)))), (0, 1))
    model = imported(g.proto(network(g, step(g, g.Greater("x", [0.5, 40.0, 0.5])))), (0, 1))
    assert "1 feature, the first of which is x2" in model.notes[0]


def test_a_band_of_values_is_not_taken_for_a_threshold(imported):
    g = Graph(3)
    band = g.And(g.Greater("x", [-9.0, 40.0, 1.0]), g.Less("x", [np.inf, 41.0, np.inf]))
    with pytest.raises(InputsNeeded):
        imported(g.proto(network(g, g.Cast(band, to=TensorProto.FLOAT))), None)


@pytest.mark.parametrize("inputs", ["0", "1,1", "a,b", "0,1,2", (0, np.nan), 5, ""])
def test_inputs_are_two_different_numbers(inputs):
    with pytest.raises(InputError, match="two different numbers"):
        load("paper", inputs=inputs)
