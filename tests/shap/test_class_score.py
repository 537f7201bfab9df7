"""A class's score against the definition, which here works from raw weights and never sees a layer's scale."""

import json
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

import explorer
from explorer import budget
from explorer.errors import InputError, LimitError
from explorer.formats import json_model
from explorer.model import editing
from explorer.model.distribution import Distribution
from explorer.model.features import Feature
from explorer.model.game import Game
from explorer.model.layers import Layer
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.model.score import ClassScore
from explorer.pipeline import Pipeline
from tests import oracle

N = 6
CUBE = np.array(oracle.cube(N), dtype=np.uint8)
WINDOW = {"size": [2, 3], "kernel": [2, 2]}


def first_layers(kind, rng):
    """Hidden layers as a file has them, and the width of the last."""

    def dense(inputs, width, most=1):
        return {"weights": rng.integers(-most, most + 1, (width, inputs)).tolist(), "biases": biases(width)}

    def biases(width):
        return (rng.integers(-4, 5, width) / 2).tolist()

    filters = {"kind": "convolution", **WINDOW, "filters": rng.integers(-2, 3, (2, 4)).tolist(), "biases": biases(2)}
    padded = filters | {"padding": [[1, 0], [0, 1]]}
    rows = np.repeat(rng.integers(-2, 3, (2, N)), 2, axis=0).tolist()
    sources = [rng.permutation(N)[:size].tolist() for size in (1, 2, 3, 5)]
    sparse = {"kind": "sparse", "inputs": N, "sources": sources, "weights": [[(-1) ** i for i in s] for s in sources]}
    return {
        "none": ([], N),
        "ternary": ([dense(N, 5)], 5),
        "whole": ([dense(N, 4, 9)], 4),
        "decimal": ([{"weights": rng.normal(size=(3, N)).round(6).tolist()}], 3),
        "deep": ([dense(N, 4), dense(4, 3, 2)], 3),
        "levels": ([{"weights": rows, "biases": [1, -2, 0, -1], "levels": [3, 3]}], 4),
        "sparse": ([sparse], 4),
        "convolution": ([filters], 4),
        "pooling": (
            [padded, {"kind": "pooling", "channels": 2, "size": [2, 3], "kernel": [2, 2], "stride": [1, 1]}],
            4,
        ),
    }[kind]


KINDS = ["none", "ternary", "whole", "decimal", "deep", "levels", "sparse", "convolution", "pooling"]


def case(kind, seed, outputs=3):
    """A model, and each class's score for each entity."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    layers, width = first_layers(kind, rng)
    weights, biases = rng.normal(size=(outputs, width)).round(3), rng.normal(size=outputs).round(3)
    document = {"grid": [2, 3], "layers": [*layers, {"weights": weights.tolist(), "biases": biases.tolist()}]}
    model = from_json(json.dumps(document))
    bits = CUBE
    for layer in model.network.layers[:-1]:
        bits = layer.fires(bits)
    scores = (2.0 * bits - 1) @ weights.T + biases
    return model, np.hstack([-scores, scores]) if outputs == 1 else scores, rng


def from_json(text):
    return json_model.from_document(json_model.parse(text.encode()), "test")


def definition(scores, entity, weights, players=None):
    return oracle.game(dict(zip(oracle.cube(N), scores.tolist(), strict=True)), tuple(entity), weights, players)


def of_rows(rows):
    return {row: sum(tuple(other) == row for other in rows.tolist()) / len(rows) for row in map(tuple, rows.tolist())}


def check(explainer, entity, v, interactions=True):
    for index in ("shap", "banzhaf"):
        found = explainer([entity], index)
        assert found.values[0] == pytest.approx(np.array(oracle.scores(v, index), dtype=float), abs=1e-12)
        assert found.base_values[0] == pytest.approx(v[min(v, key=len)], abs=1e-12)
        assert found.outputs[0] == pytest.approx(v[max(v, key=len)], abs=1e-12)
    if interactions:
        assert explainer.interactions([entity])[0] == pytest.approx(oracle.interactions(v), abs=1e-12)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(3))
def test_every_distribution_gives_the_definitions_scores(kind, seed):
    model, scores, rng = case(kind, seed, outputs=seed + 1)
    k, entity, rows = rng.integers(model.n_classes), CUBE[rng.integers(64)], CUBE[rng.integers(64, size=4)]
    chances = rng.choice([0, 1, 0.001, *rng.random(6)], N)
    for choice, weights in [
        ({}, oracle.product_rows([0.5] * N)),
        ({"probabilities": chances}, oracle.product_rows(chances)),
        ({"marginals": rows}, oracle.product_rows(rows.mean(axis=0))),
        ({"background": rows}, of_rows(rows)),
    ]:
        explainer = explorer.Explainer(model, class_index=k, model_output="score", **choice)
        check(explainer, entity, definition(scores[:, k], entity, weights))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("by_coalitions", [True, False])
def test_regions_and_named_groups_give_the_definitions_scores(kind, by_coalitions, monkeypatch):
    monkeypatch.setattr("explorer.questions.row_by_row.RowByRow._counts_coalitions", lambda *_: by_coalitions)
    model, scores, rng = case(kind, 3)
    entity, rows = CUBE[rng.integers(64)], CUBE[rng.integers(64, size=5)]
    for choice, players in [
        ({"regions": 1}, None),
        ({"regions": 2}, [(0, 1, 3, 4), (2, 5)]),
        ({"groups": {"a": ["x2", "x6"], "b": ["x3", "x4"]}}, [(0,), (1, 5), (2, 3), (4,)]),
    ]:
        explainer = explorer.Explainer(model, class_index=2, model_output="score", background=rows, **choice)
        check(explainer, entity, definition(scores[:, 2], entity, of_rows(rows), players))


def with_groups(model):
    """Features 0, 2 and 3 are one column's categories. 1 and 5 are another's, which may have neither."""
    columns = {0: "a", 2: "a", 3: "a", 1: "b", 5: "b"}
    features = [Feature(f"x{i}", columns.get(i), f"v{i}" if i in columns else None) for i in range(N)]
    model = replace(model, features=tuple(replace(f, or_none=f.column == "b") for f in features))
    possible = CUBE[(CUBE[:, [0, 2, 3]].sum(axis=1) == 1) & (CUBE[:, [1, 5]].sum(axis=1) <= 1)]
    return model, possible, [(0, 2, 3), (1, 5), (4,)]


@pytest.mark.parametrize("kind", KINDS)
def test_one_hot_groups_play_as_one(kind):
    model, scores, rng = case(kind, 4)
    model, possible, players = with_groups(model)
    entity, rows = rng.choice(possible), rng.choice(possible, 3)
    for choice, drawn in [({}, possible), ({"background": rows}, rows)]:
        explainer = explorer.Explainer(model, class_index=0, model_output="score", **choice)
        check(explainer, entity, definition(scores[:, 0], entity, of_rows(drawn), players))


@pytest.mark.parametrize("kind", ["none", "whole", "pooling"])
def test_a_focus_holds_the_other_features(kind):
    model, scores, _ = case(kind, 5)
    entity = CUBE[37]
    explainer = explorer.Explainer(model, class_index=1, model_output="score", focus=["x2", "x3", "x6"])
    held = oracle.product_rows([0.5 if i in (1, 2, 5) else int(bit) for i, bit in enumerate(entity)])
    check(explainer, entity, definition(scores[:, 1], entity, held, [(1,), (2,), (5,)]))


@pytest.mark.parametrize("kind", ["none", "whole", "deep", "pooling"])
@pytest.mark.parametrize("players", ["features", "groups", "regions"])
def test_estimates_lie_within_their_errors_and_add_up(kind, players):
    model, _, rng = case(kind, 6)
    choice = {"regions": 2, "background": CUBE[[3, 40, 41]]} if players == "regions" else {}
    model, possible = with_groups(model)[:2] if players == "groups" else (model, CUBE)
    entities = rng.choice(possible, 3)
    exact = explorer.Explainer(model, model_output="score", **choice)(entities)
    found = explorer.Explainer(model, model_output="score", method="sampling", samples=4000, **choice)(entities)
    assert (np.abs(found.values - exact.values) <= 4.5 * found.standard_errors + 1e-12).all()
    assert found.standard_errors.max() < 0.05 * np.abs(exact.values).max()
    assert found.values.sum(axis=1) + found.base_values == pytest.approx(exact.outputs)


@pytest.mark.parametrize("seed", range(4))
def test_long_sums_agree_with_each_neurons_own_circuit(seed):
    """With this many inputs, the unlikely sums are left out."""
    rng, n = np.random.default_rng(seed), 220
    weights = rng.integers(-1 - seed % 2, 2 + seed % 2, (4, n))
    biases, head = np.array([0, 9, -25, 90]), rng.normal(size=(1, 4))
    model = explorer.from_arrays([weights, head], [biases, [0.5]])
    chances, entity = np.full(n, 0.5) if seed < 2 else rng.random(n) ** 6, rng.integers(2, size=(1, n), dtype=np.uint8)
    mixture = Distribution.of_probabilities(chances).mixture(Players(model.feature_names))
    neurons = [Pipeline(Network((Layer.from_thresholds(w[None], [-b]),))) for w, b in zip(weights, biases, strict=True)]
    expected = 2 * head[0] @ np.vstack([neuron.score(entity, mixture).values for neuron in neurons])
    found = explorer.Explainer(model, probabilities=chances, model_output="score")(entity)
    assert found.values[0] == pytest.approx(expected, abs=1e-13)
    assert found.values.sum() + found.base_values[0] == pytest.approx(found.outputs[0], abs=1e-12)


def scores_of(model, rows=CUBE):
    return np.column_stack([ClassScore.of(model.classifier, k).predict(rows) for k in range(model.n_classes)])


@pytest.mark.parametrize("outputs", [1, 2, 3])
def test_saving_and_editing_keep_the_units(outputs):
    model, scores, _ = case("deep", 7, outputs)
    assert from_json(json_model.to_text(model)).classifier == model.classifier
    assert scores_of(model) == pytest.approx(scores)
    assert scores_of(editing.remove_layer(editing.add_layer(model, 2), 2)) == pytest.approx(scores)
    more = editing.add_neuron(model, 2)
    assert scores_of(more)[:, 1] == pytest.approx(scores[:, 1])
    assert scores_of(editing.remove_neuron(more, 2, 0))[:, 0] == pytest.approx(scores[:, 1])
    assert scores_of(editing.remove_neuron(editing.add_neuron(model, 1), 1, 3)) == pytest.approx(scores)
    head = model.network.layers[-1]
    thirds = {i: Fraction(w, 3) for i, w in enumerate(head.weights[-1].tolist())}
    edited = editing.set_weights(model, 2, outputs - 1, thirds, head.biases[-1] / 3)
    assert scores_of(edited)[:, -1] == pytest.approx(scores[:, -1] / 3)


def test_the_output_is_named_and_each_class_has_its_own():
    model, scores, _ = case("ternary", 8, outputs=2)
    explanations = explorer.explain_classes(model, CUBE[:3], model_output="score")
    assert np.column_stack([found.outputs for found in explanations]) == pytest.approx(scores[:3])
    assert explanations[0].title == "Shap · uniform · for the score of class 0"
    assert explanations[1].labels.tolist() == scores[:3].argmax(axis=1).tolist()
    assert Game(model_output="score").describe(model) == "uniform · for the score of class 1"


def test_what_has_no_score_is_refused_with_the_cause():
    with pytest.raises(InputError, match="only a network has class scores"):
        explorer.Explainer(explorer.from_formula("a & b"), model_output="score")
    unknown = from_json('{"layers": [{"weights": [[1, 2]], "scale": null}]}')
    with pytest.raises(InputError, match="units of its own"):
        explorer.Explainer(from_json(json_model.to_text(unknown)), model_output="score")
    model = case("deep", 0)[0]
    with pytest.raises(InputError, match="model_output"):
        explorer.Explainer(model, model_output="probability")
    with pytest.raises(InputError, match="default method"):
        explorer.Explainer(model, class_index=0, model_output="score", method="gamma-delta")
    with pytest.raises(InputError, match="only the last layer"):
        from_json('{"layers": [{"weights": [[1]], "scale": 2}, {"weights": [[1]]}]}')


def test_a_neuron_that_does_not_compile_is_refused_with_the_way_out():
    rng = np.random.default_rng(0)
    weights = [rng.choice([-1, 1], (width, inputs)) for inputs, width in pairwise([200, 40, 8, 1])]
    model = explorer.from_arrays(weights, [np.zeros(len(matrix)) for matrix in weights])
    with budget.within(budget.Budget(memory=2**22)), pytest.raises(LimitError, match=r"last hidden neuron.*sampling"):
        explorer.Explainer(model, model_output="score")
