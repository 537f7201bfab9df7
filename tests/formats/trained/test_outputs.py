"""Class scores in the file's own units, and real inputs that are quantised or convolved, against ONNX's evaluator."""

from pathlib import Path

import numpy as np
import pytest

import explorer
from explorer.errors import InputError
from explorer.model.entities import random_entities
from explorer.model.regions import tiles
from tests import oracle
from tests.formats.trained.graphs import Graph, run, scores_of

NETWORKS = Path(__file__).parents[2] / "fixtures" / "networks"
pytestmark = pytest.mark.filterwarnings("ignore::explorer.errors.ModelNote")


def saved(model, folder):
    explorer.save(model, folder / "model.json")
    again = explorer.load(folder / "model.json")
    assert (again.classifier, again.grid, again.colour) == (model.classifier, model.grid, model.colour)
    return again


HEADS = {
    "real": lambda g, h, n: g.Gemm(h, g.normal(9, n), g.normal(n)),
    "signs, scaled": lambda g, h, n: g.Add(g.Mul(g.MatMul(h, np.sign(g.normal(9, n))), 0.37), 0.2 * g.normal(n)),
    "batch norm": lambda g, h, n: g.norm(g.MatMul(h, np.sign(g.normal(9, n))), n),
    "negated": lambda g, h, n: g.Div(g.Gemm(h, np.sign(g.normal(9, n)), g.normal(n)), -4.0),
    "from 0 and 1": lambda g, h, n: g.Gemm(g.Relu(h), g.normal(9, n), g.normal(n)),
}


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize(
    ("outputs", "end"), [(1, None), (1, "Sigmoid"), (1, "Sign"), (2, "Softmax"), (2, None), (4, "LogSoftmax")]
)
def test_scores_are_the_tools_own(imported, tmp_path, head, outputs, end):
    g = Graph(7, seed=outputs)
    logits = HEADS[head](g, g.Sign(g.Gemm("x", np.sign(g.normal(7, 9)), 0.5 * g.normal(9))), outputs)
    model, bits = imported(g.proto(getattr(g, end)(logits) if end else logits)), random_entities(7, 64)
    assert scores_of(saved(model, tmp_path), bits) == pytest.approx(run(g, logits, 2.0 * bits - 1), abs=1e-5)


def test_an_output_that_is_linear_in_real_inputs_has_no_class_score(imported):
    g = Graph(3)
    model = imported(g.proto(g.Sigmoid(g.Gemm("x", g.normal(3, 1), g.normal(1)))), "real")
    with pytest.raises(InputError, match="weighted sum of binary neurons"):
        explorer.Explainer(model, background=np.zeros((1, 3)), model_output="score")


def quantised(g, x, step, low, high):
    return g.Mul(g.Round(g.Clip(g.Div(x, step), float(low), float(high))), step)


def dense_on(first):
    def build():
        g = Graph(6)
        hidden = g.Sign(g.Gemm(first(g), g.normal(6, 9), g.normal(9)))
        return g, g.Gemm(hidden, g.normal(9, 3), g.normal(3))

    return build


def convolution_on(first, channels=1, side=4, pooled=False):
    def build():
        g = Graph(channels, side, side)
        sums = g.Conv(first(g), g.normal(3, channels, 2, 2), 0.3 * g.normal(3), pads=[1, 0, 0, 1])
        if pooled:
            sums = g.MaxPool(sums, kernel_shape=[2, 2], strides=[2, 2])
        hidden = g.Flatten(g.Sign(g.norm(sums, 3)))
        return g, g.Gemm(hidden, g.normal(3 * (side // 2 if pooled else side) ** 2, 3), g.normal(3))

    return build


REAL = {
    "4 bits": dense_on(lambda g: quantised(g, "x", 0.0625, 0, 15)),
    "8 bits": dense_on(lambda g: quantised(g, g.Sub(g.Mul("x", 2.0), 1.0), 2 / 255, -127, 127)),
    "a step for each input": dense_on(lambda g: quantised(g, "x", np.array([0.1, 0.2, 0.1, 0.3, -0.1, 0.2]), -3, 4)),
    "grey": convolution_on(lambda g: g.Sub("x", 0.5)),
    "pooled": convolution_on(lambda g: g.Sub("x", 0.5), pooled=True),
    "colour, quantised": convolution_on(lambda g: quantised(g, g.Sub("x", 0.5), 0.125, -4, 3), channels=3),
}


@pytest.mark.parametrize("name", REAL)
def test_real_inputs_are_predicted_and_explained_as_the_tool_has_them(imported, tmp_path, name):
    g, output = REAL[name]()
    model = saved(imported(g.proto(output), "real"), tmp_path)
    rows = g.rng.integers(-20, 280, (300, model.n_features)) / np.where(np.arange(300)[:, None] % 2, 255, 160)  # ties
    outputs = run(g, output, rows)
    assert scores_of(model, rows) == pytest.approx(outputs, abs=1e-5)
    assert model.classifier.predict(rows).tolist() == outputs.argmax(axis=1).tolist()

    choice = {"regions": 2} if len(g.shape) > 1 else {}
    players = [own for _, own in tiles(model, 2)] if choice else [(i,) for i in range(6)]
    entity, background, k = rows[0], rows[1:4], int(outputs[0].argmax())
    v = {"score": {}, "label": {}}
    for kept in oracle.cube(len(players)):
        coalition = frozenset(np.flatnonzero(kept).tolist())
        own = np.isin(np.arange(len(entity)), [i for player in coalition for i in players[player]])
        found = run(g, output, np.where(own, entity, background))
        v["score"][coalition], v["label"][coalition] = found[:, k].mean(), (found.argmax(axis=1) == k).mean()
    for kind, values in v.items():
        expected = np.array(oracle.scores(values), dtype=float)
        game = {"background": background, "model_output": kind, **choice}
        assert explorer.Explainer(model, **game)([entity]).values[0] == pytest.approx(expected, abs=1e-5)
        estimate = explorer.Explainer(model, method="sampling", samples=3000, **game)([entity])
        assert (np.abs(estimate.values[0] - expected) <= 4.5 * estimate.standard_errors[0] + 1e-5).all()
    small = explorer.Explainer(model, background=background[:1], **choice).between(entity).model
    assert small.classifier.predict(np.array([[1] * small.n_features, [0] * small.n_features])).tolist() == [
        k,
        outputs[1].argmax(),
    ]


def test_whole_weights_stay_small_after_a_quantiser_whose_steps_float32_rounds(imported):
    g = Graph(7)
    hidden = quantised(g, g.Gemm("x", g.normal(7, 9), g.normal(9)), 1 / 7, 0, 15)
    output = g.Gemm(hidden, g.rng.integers(-3, 4, (9, 3)) * 0.3, g.normal(3))
    model, bits = imported(g.proto(output)), random_entities(7, 64)
    assert np.abs(model.network.layers[-1].weights).max() == 3
    assert scores_of(model, bits) == pytest.approx(run(g, output, 2.0 * bits - 1), abs=1e-5)


def test_a_qonnx_quantiser_on_the_inputs_is_read():
    model = explorer.load(NETWORKS / "quantised-input.onnx", inputs="real")
    assert model.classifier.predict(np.array([[0.3, 0.6]])).tolist() == [0]
    assert model.classifier.entered(np.array([[0.3, 2.0], [-1, 0.09375]])).tolist() == [[0.3125, 0.9375], [0, 0.125]]


def test_a_convolution_on_grey_pixels_is_read():
    model = explorer.load(NETWORKS / "real-convolution.onnx", inputs="real")
    assert (model.n_features, model.grid, model.classifier.later.n_features) == (784, (28, 28), 5408)
