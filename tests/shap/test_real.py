"""Networks on real numbers, against the definition of Shap and against the shap package."""

import json
from itertools import product
from math import comb
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import explorer
from explorer.cli import program
from explorer.errors import InputError, LimitError
from explorer.model.entities import EntityTable, all_entities
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.real import RealNetwork
from explorer.model.switches import Switches
from explorer.shap import coalitions
from explorer.tables.reading import read_entities
from explorer.workspace import between, lesson_file
from tests.formats.trained.graphs import Graph, reference_labels

WIDER = Path(__file__).parents[1] / "fixtures" / "models" / "wider"
FILE, TABLE = WIDER / "torch_real_inputs_a.onnx", WIDER / "raw-a.csv"
ROWS = np.loadtxt(TABLE, delimiter=",", skiprows=1)
LABELS = np.loadtxt(f"{FILE}.labels.txt").tolist()


def random_model(shape, seed=0):
    rng = np.random.default_rng(seed)
    first = rng.normal(size=(shape[1], shape[0])), rng.normal(size=shape[1])
    return Model.of(RealNetwork(*first, Network.random(shape[1:], seed)))


def by_definition(label, entity, background, players, index):
    n = len(players)

    def v(coalition):
        rows = np.tile(entity, (len(background), 1))
        outside = [i for i, inside in zip(players, coalition, strict=True) if not inside]
        rows[:, outside] = background[:, outside]
        return label(rows).mean()

    value = {coalition: v(coalition) for coalition in product([0, 1], repeat=n)}
    scores = np.zeros(n)
    for coalition, i in product(value, range(n)):
        if not coalition[i]:
            weight = 1 / (n * comb(n - 1, sum(coalition))) if index == "shap" else 2.0 ** (1 - n)
            scores[i] += weight * (value[(*coalition[:i], 1, *coalition[i + 1 :])] - value[coalition])
    return scores, value[(0,) * n]


@pytest.mark.parametrize(
    ("shape", "focus", "index"),
    [
        ([3, 3, 1], None, "shap"),
        ([5, 7, 4, 3], None, "banzhaf"),
        ([10, 5, 1], None, "shap"),
        ([9, 23, 5, 1], None, "shap"),
        ([9, 131, 1], None, "shap"),
        ([40, 9, 1], [31, 2, 17, 5], "shap"),
    ],
)
def test_scores_are_those_of_the_definition(shape, focus, index):
    model = random_model(shape, 3)
    rows = np.random.default_rng(0).normal(size=(14, shape[0])) * np.geomspace(0.1, 10, shape[0])
    names = focus and [f"x{i + 1}" for i in focus]
    found = explorer.Explainer(model, class_index=1, background=rows[2:], focus=names)(rows[:2], index)
    assert np.abs(found.values).max() > 0.01
    for k in range(2):
        players = focus or list(range(shape[0]))
        scores, base = by_definition(lambda x: model.classifier.predict(x) == 1, rows[k], rows[2:], players, index)
        assert found.values[k] == pytest.approx(scores, abs=1e-12)
        assert found.base_values[k] == pytest.approx(base)


def test_large_weights_in_the_later_layers_do_not_overflow():
    rng = np.random.default_rng(0)
    later = Network.from_real([(rng.normal(size=(3, 20)).tolist(), [0] * 3), ([[1, 1, 1]], [0])])
    real, rows = RealNetwork(rng.normal(size=(20, 4)), np.zeros(20), later), rng.normal(size=(30, 4))
    expected, _ = by_definition(real.predict, rows[0], rows, [0, 1, 2, 3], "shap")
    assert explorer.Explainer(Model.of(real), background=rows)(rows[0]).values[0] == pytest.approx(expected)


@pytest.mark.parametrize("index", ["shap", "banzhaf"])
@pytest.mark.parametrize("focus", [None, ["x5", "x1", "x4"]])
def test_estimates_lie_within_their_standard_errors(index, focus):
    model = explorer.load(FILE, inputs="real")
    game = {"background": ROWS[:60], "focus": focus}
    exact = explorer.Explainer(model, **game)(ROWS[60:66], index)
    found = explorer.Explainer(model, method="sampling", samples=5000, seed=1, **game)(ROWS[60:66], index)
    distances = (found.values - exact.values) / found.standard_errors
    assert found.estimated and found.base_values == pytest.approx(exact.base_values)
    assert np.abs(distances).max() < 4 and distances.std() > 0.3


def test_estimates_need_no_limit_on_the_features():
    rows = np.random.default_rng(0).normal(size=(20, 60))
    found = explorer.Explainer(random_model([60, 9, 1]), background=rows, method="sampling", samples=20_000)(rows[0])
    assert found.values.sum() + found.base_values[0] == pytest.approx(found.labels[0], abs=1e-12)


def test_scores_add_up_across_several_calls_of_the_kernel():
    model, rows = random_model([16, 5, 1], 1), np.random.default_rng(0).normal(size=(75, 16))
    found = explorer.Explainer(model, background=rows[70:])(rows[:70])
    assert found.values.sum(axis=1) + found.base_values == pytest.approx(found.labels, abs=1e-12)
    assert 0 < found.labels.mean() < 1


def test_scores_equal_the_shap_packages():
    shap = pytest.importorskip("shap")
    model = explorer.load(FILE, inputs="real")
    masker = shap.maskers.Independent(ROWS[:50], max_samples=50)
    expected = shap.ExactExplainer(lambda x: model.classifier.predict(x).astype(float), masker)(ROWS[50:53])
    frame = pd.read_csv(TABLE).iloc[:, ::-1]
    found = explorer.Explainer(model, background=frame[:50])(frame[50:53])
    assert np.abs(found.values - expected.values).max() < 1e-9
    assert np.array_equal(found.data, ROWS[50:53])


@pytest.mark.parametrize(
    "hidden",
    [
        lambda g, x: g.Sign(g.norm(x, 6)),
        lambda g, x: g.Sign(x),
        lambda g, x: g.Where(g.Greater(x, 1.0), -1.0, 1.0),
        lambda g, x: g.Round(g.Clip(g.norm(x, 6), -1.0, 2.0)),
        None,
    ],
    ids=["sign", "ties", "strict", "two bits", "none"],
)
def test_an_imported_real_layer_gives_the_graphs_labels(tmp_path, hidden):
    g = Graph(5)
    sums = g.MatMul(g.Div(g.Sub("x", 3.0), 2.0), np.sign(g.normal(5, 6)))
    output = g.MatMul(hidden(g, sums), g.normal(6, 3)) if hidden else g.Neg(g.Gemm(sums, g.normal(6, 1), [0.3]))
    (tmp_path / "real.onnx").write_bytes(g.proto(output).SerializeToString())
    rows = g.rng.integers(-2, 9, size=(300, 5)).astype(float)
    model = explorer.load(tmp_path / "real.onnx", inputs="real")
    assert np.array_equal(model.classifier.predict(rows), reference_labels(g, output, rows))


def test_the_network_between_two_rows_labels_their_mixtures():
    real = explorer.load(FILE, inputs="real").classifier
    choices = all_entities(8)
    for entity, reference in zip(ROWS[:20], ROWS[20:], strict=False):
        expected = real.predict(np.where(choices, entity, reference))
        assert np.array_equal(real.switched(Switches.between(entity, reference)).predict(choices), expected)


def run(*arguments):
    return CliRunner().invoke(program, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("suffix", [".json", ".lesson"])
def test_the_command_line_predicts_explains_and_saves(tmp_path, suffix):
    assert json.loads(run("predict", FILE, "--inputs=real", "--entities", TABLE, "--json").stdout)["labels"] == LABELS
    saved = tmp_path / f"saved{suffix}"
    assert run("export", FILE, "--inputs=real", "-o", saved).exit_code == 0
    model = explorer.load(saved)
    assert model == explorer.load(FILE, inputs="real")
    entity = ",".join(map(str, ROWS[3]))
    found = json.loads(run("explain", saved, "--entity", entity, "--background", TABLE, "--json").stdout)
    assert found["values"] == explorer.Explainer(model, background=ROWS)(ROWS[3]).values.tolist()
    assert found["base_values"] == pytest.approx([np.mean(LABELS)])
    assert "-19.487" in run("explain", saved, "--entity", entity, "--background", TABLE).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["explain", "--entities", TABLE], "--background"),
        (["explain", "--entities", TABLE, "--background", TABLE, "--method", "gamma-delta"], "default method"),
        (["reasons", "--entities", TABLE, "--background", TABLE], "no Boolean circuit"),
        (["predict", "--all"], "can't be listed"),
        (["predict", "--entity", "1,2,3,4,5,6,7,nan"], "value 8 is nan"),
        (["compile"], "no Boolean circuit"),
        (["reasons", "--entities", TABLE], "no Boolean circuit"),
        (["export", "-o", "circuit.sdd"], "no Boolean circuit"),
    ],
)
def test_what_needs_a_circuit_or_bits_is_refused(arguments, message):
    result = run(arguments[0], FILE, "--inputs=real", *arguments[1:])
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_an_empty_cell_is_named_and_too_many_features_are_refused_at_once(tmp_path):
    (tmp_path / "gap.csv").write_text("x1,x2\n1.5,2\n3,\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"line 3.*x2"):
        explorer.Explainer(random_model([2, 3, 1]), background=tmp_path / "gap.csv")
    with pytest.raises(LimitError, match="focus"):
        explorer.Explainer(random_model([50, 3, 1]), background=np.zeros((1, 50)))(np.ones(50))


def test_a_lesson_keeps_its_two_rows_and_its_table():
    lesson = lesson_file.open_lesson(FILE, inputs="real")
    lesson = between.with_table(lesson, read_entities(TABLE, lesson.model))
    again = lesson_file.from_text(lesson_file.to_text(lesson).encode())
    assert again == lesson
    assert np.array_equal(again.table.bits, ROWS)


def test_the_time_for_a_large_background_is_told_from_a_sample_of_the_entities(monkeypatch):
    rows = np.random.default_rng(0).normal(size=(2000, 6)).round()
    game = coalitions.Coalitions(
        random_model((6, 4, 1)).classifier, [(i,) for i in range(6)], EntityTable("", rows, np.ones(len(rows)))
    )
    one_by_one = sum(game.seconds(entity[None]) for entity in rows[:200])
    pairs, differing = [], coalitions.differing
    monkeypatch.setattr(coalitions, "differing", lambda on, *rest: pairs.append(len(on)) or differing(on, *rest))
    assert game.seconds(rows) == pytest.approx(10 * one_by_one, rel=0.1)
    assert sum(pairs) < len(rows) ** 2 / 100
