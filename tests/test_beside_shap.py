"""What a user of the shap package types first, and what that package's plots then show."""

import gc
import json
import pickle
import weakref
from dataclasses import replace
from math import comb
from unittest.mock import patch

import matplotlib
import numpy as np
import pandas as pd
import pytest
import shap
from click.testing import CliRunner
from matplotlib import pyplot

import explorer
from explorer import Explainer, InputError, budget, load
from explorer.cli import program
from explorer.logic.compilers import direct
from explorer.model.entities import all_entities
from explorer.model.features import Feature
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.real import RealNetwork
from explorer.questions.facts import fact
from explorer.shap.methods import METHODS

matplotlib.use("agg")

FEATURES = (
    Feature("rent", "housing", equals="rent"),
    Feature("own", "housing", equals="own"),
    Feature("age > 35.55", "age", above=35.55),
    Feature("phone"),
)
CREDIT = replace(explorer.from_arrays([[[-1, 1, 3, 1]]], [[-1]]), features=FEATURES, classes=("bad", "good"))
APPLICANTS = pd.DataFrame(
    {"age": [24, 51, 40.5], "housing": ["own", "rent", "own"], "phone": [1, 0, 0]}, index=["Ada", "Bo", "Cy"]
)
THREE = replace(Model.of(Network.random((6, 5, 3), 1)), classes=("red", "green", "blue"))
CUBE = all_entities(6)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def run(*arguments):
    result = CliRunner().invoke(program, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def saved(model, folder):
    explorer.save(model, folder / "model.json")
    return folder / "model.json"


def ticks(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


def by_definition(predict, entity, rows, weights):
    """v(S) is the weighted mean output with S taken from the entity."""
    n, shares = len(entity), np.divide(weights, np.sum(weights))
    v = [shares @ predict(np.where([s >> i & 1 for i in range(n)], entity, rows)) for s in range(2**n)]
    values = np.zeros(n)
    for s in range(2**n):
        for i in (i for i in range(n) if not s >> i & 1):
            values[i] += (v[s | 1 << i] - v[s]) / (n * comb(n - 1, s.bit_count()))
    return values, v[0]


# The first things.


def test_the_background_comes_second_and_the_older_names_work():
    explainer = Explainer(CREDIT.predict, APPLICANTS)
    expected = Explainer(CREDIT, background=APPLICANTS)(APPLICANTS).values
    assert np.array_equal(explainer.shap_values(APPLICANTS), expected[:, [1, 0, 2]])  # as the table has them
    assert np.array_equal(explainer.shap_values([0, 1, 0, 1]), expected[:1])
    with_more = explainer.shap_values(APPLICANTS.assign(name="x").rename(columns={"age": "Age"}))
    assert np.array_equal(with_more, np.column_stack([expected[:, [1, 0, 2]], np.zeros(3)]))
    assert explainer.expected_value == pytest.approx(1 / 3)
    assert Explainer(CREDIT).expected_value == pytest.approx(3 / 8)
    shares = np.bincount(THREE.predict(CUBE), minlength=3) / 64
    assert Explainer(THREE).expected_value == pytest.approx(shares)
    assert Explainer(THREE, CUBE).expected_value == pytest.approx(shares)


def test_a_model_predicts_rows_in_every_form():
    assert CREDIT.predict(APPLICANTS).tolist() == [0, 0, 1]
    for one in (APPLICANTS.iloc[2], APPLICANTS.iloc[2].to_dict(), [0, 1, 1, 0], np.array([[0, 1, 1, 0]])):
        assert CREDIT.predict(one).tolist() == [1]
    assert np.array_equal(THREE.predict(CUBE.reshape(-1, 2, 3)), THREE.network.predict(CUBE))


def test_slices_keep_the_callers_index():
    found = Explainer(CREDIT)(APPLICANTS)
    assert list(found.to_frame().index) == ["Ada", "Bo", "Cy"]
    assert list(found[1].to_frame().index) == list(Explainer(CREDIT)(APPLICANTS.loc["Bo"]).to_frame().index) == ["Bo"]
    assert list(found[APPLICANTS["age"] > 30].to_frame().index) == ["Bo", "Cy"]
    assert found[1:].to_shap().display_data.tolist() == [["rent", 51, 0], ["own", 40.5, 0]]
    for name in ("age", "age > 35.55"):
        assert found[:, name].values.tolist() == found[name].values.tolist() == found.values[:, 1].tolist()
        assert found[2][name].values == found.values[2, 1]
    with pytest.raises(AttributeError, match=r"to_shap\(\)\.abs"):
        _ = found.abs


def test_a_class_goes_by_its_name(tmp_path):
    expected = Explainer(THREE, class_index=2)(CUBE[5]).values
    assert np.array_equal(Explainer(THREE, class_index="blue")(CUBE[5]).values, expected)
    assert explorer.compare(THREE, THREE, "blue").disagreements == 0
    path = saved(THREE, tmp_path)
    for command in (["explain", "--all"], ["predict", "--all"], ["reasons", "--all"], ["count"], ["inspect"]):
        assert run(*command, path, "--class", "blue", "--json") == run(*command, path, "--class", 2, "--json")
    with pytest.raises(InputError, match=r"no class 'pink'; the classes are 0 \(red\)"):
        Explainer(THREE, class_index="pink")


def test_digits_are_a_number_on_the_command_line_and_a_string_is_a_name_in_python(tmp_path):
    wine = replace(THREE, classes=("1", "2", "3"))
    command = ["explain", str(saved(wine, tmp_path)), "--entity", "1,0,1,1,0,0", "--json", "--class"]
    results = [CliRunner().invoke(program, [*command, text]) for text in "0123"]
    assert [json.loads(result.stdout)["class"] for result in results[:3]] == [0, 1, 2]
    assert not results[0].stderr
    assert "1 is the class named 2. For the one named 1, give --class 0" in results[1].stderr
    assert "the classes are 0 (1), 1 (2), 2 (3)" in results[3].stderr
    assert [Explainer(wine, class_index=k).game.class_index for k in ("1", 1)] == [0, 1]
    with pytest.raises(InputError, match="there is no class '0'"):
        Explainer(wine, class_index="0")


def test_a_column_stands_for_its_feature(tmp_path):
    explainer, bo = Explainer(CREDIT), APPLICANTS.loc["Bo"]
    assert explainer.inspect(APPLICANTS, protected="age").protected.rows == 2
    assert Explainer(CREDIT, focus=["age"])(bo).feature_names == ["age > 35.55"]
    assert explainer.counterfactuals(bo, fixed=["housing", "age"])[0].entity == [1, 0, 1, 1]
    assert explainer.probability(bo, kept=["age"]).tolist() == [0.25]
    assert Explainer(CREDIT, APPLICANTS, groups={"who": ["age", "phone"]})(bo).feature_names == ["housing", "who"]
    chances = {"age": 0.1, "rent": 0.5, "own": 0.5, "phone": 0.2}
    assert Explainer(CREDIT, probabilities=chances).distribution.probabilities == (0.5, 0.5, 0.1, 0.2)
    found = json.loads(run("inspect", saved(CREDIT, tmp_path), "--protected", "age", "--json"))
    assert found["protected"]["name"] == "age > 35.55"


def test_every_method_takes_the_same_keyword():
    explainer, row = Explainer(CREDIT), [0, 1, 1, 0]
    assert explainer(entities=row).labels.tolist() == CREDIT.predict(entities=row).tolist() == [1]
    assert explainer.reasons(entities=row)[0].sufficient == ["own", "age > 35.55"]
    for keyword in ({"entities": row}, {"entity": row}):  # the second is that of 0.2.0
        assert explainer.count(radius=0, **keyword).entities == 1
        assert explainer.inspect(**keyword).table_robustness == [1]
        assert explainer.diagram("scores", **keyword)


@pytest.mark.parametrize("options", [{}, {"focus": ["x1", "x2"]}, {"background": CUBE[:2], "groups": {"g": ["x1"]}}])
def test_an_estimate_says_how_many_samples_it_had(options):
    found = Explainer(THREE, method="sampling", samples=300, **options)(CUBE[[9, 40, 63]])
    assert found.samples.tolist() == [300] * 3
    assert "(300 samples each)" in repr(found)
    assert "(300 samples)" in repr(found[0])


def test_the_command_says_how_many_samples():
    command = "explain", "paper", "--entity", "1,0,1", "--method", "sampling", "--samples", 1200
    assert "(1,200 samples)" in run(*command)
    assert json.loads(run(*command, "--json"))["samples"] == [1200]
    assert json.loads(run(*command[:4], "--json"))["samples"] is None


def test_formulas_take_the_signs_of_programs(tmp_path):
    (tmp_path / "f.formula").write_text("(!a && b) || (c => a)", encoding="utf-8")
    truth = [int((not a and b) or not c or a) for a, b, c in all_entities(3).tolist()]
    model = load(tmp_path / "f.formula")
    assert model.predict(all_entities(3)).tolist() == truth
    assert Explainer(model).count("(!a && b) || (c => a)").entities == sum(truth)
    assert Explainer(CREDIT).count("age > 35.55 && !rent => phone || rent").entities == 7


# Reasons.


@pytest.mark.parametrize(
    ("feature", "off", "on"),
    [
        (Feature("x1"), "x1 = 0", "x1 = 1"),
        (FEATURES[0], "housing ≠ rent", "housing = rent"),
        (Feature("age ≥ 40", "age", at_least=40), "age < 40", "age ≥ 40"),
        (Feature("1 < n ≤ 2", "n", above=1, at_most=2), "not (1 < n ≤ 2)", "1 < n ≤ 2"),
        (Feature("old", "age", above=70), "old = 0", "old = 1"),
    ],
)
def test_a_fact_is_true(feature, off, on):
    assert (fact(feature, 0), fact(feature, 1)) == (off, on)


def test_a_reason_reads_as_what_is_true(tmp_path):
    explainer, ada = Explainer(CREDIT), APPLICANTS.loc["Ada"]
    assert repr(explainer.reasons(ada)[0]) == "<Reason: age ≤ 35.55 · fewest flips: age: ≤ 35.55 to > 35.55>"
    assert repr(explainer.every_reason(ada)[0]) == "<EveryReason: 1 sufficient reason · shortest: age ≤ 35.55>"
    assert explainer.reasons(APPLICANTS.loc["Cy"])[0].facts == ["housing = own", "age > 35.55"]
    fixed = "--entity", "0,1,1,0", "--fixed", "age"
    assert "housing: own to rent" in run("counterfactual", saved(CREDIT, tmp_path), *fixed)
    for command in (["reasons", "--every"], ["reasons", "--focus", "phone"], ["counterfactual"]):
        printed = run(*command, saved(CREDIT, tmp_path), "--entity", "0,1,0,1")
        assert "≤ 35.55" in printed
        assert "age > 35.55" not in printed


@pytest.mark.parametrize(
    ("name", "bound", "age", "stated", "change"),
    [
        ("age > 36", 35.55, 36, "age > 35.5", "age: > 35.5 to ≤ 35.5"),
        ("age > 36", 35.55, 37, "age > 36", "age: > 36 to ≤ 36"),
        ("age > 3.87", 3.870671, 3.8705, "age ≤ 3.871", "age: ≤ 3.871 to > 3.871"),
    ],
)
def test_a_rounded_bound_gets_the_digits_that_make_it_true(name, bound, age, stated, change):
    model = replace(explorer.from_arrays([[[1]]], [[0]]), features=(Feature(name, "age", above=bound),))
    explainer = Explainer(model)
    reason = explainer.reasons({"age": age})[0]
    assert (reason.facts, reason.changes) == ([stated], [change])
    assert explainer.every_reason({"age": age})[0].facts == {name: stated}


def test_an_empty_cell_is_not_called_small(tmp_path):
    model = replace(CREDIT, features=(*FEATURES[:2], replace(FEATURES[2], or_empty=True), FEATURES[3]))
    table = APPLICANTS.assign(age=[np.nan, 20, 20])
    with pytest.warns(explorer.TableNote):
        assert [each.facts for each in Explainer(model).reasons(table)[::2]] == [["age is empty"], ["age ≤ 35.55"]]
    table.to_csv(tmp_path / "rows.csv", index=False)
    for command in ("reasons", "counterfactual"):
        assert "age is empty to age > 35.55" in run(
            command, saved(model, tmp_path), "--entities", tmp_path / "rows.csv"
        )


@pytest.mark.parametrize("game", [[], ["--group", "rest=housing,phone", "--background", "cy.csv"]])
def test_the_picture_of_the_reasons_states_facts(game, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    APPLICANTS[2:].to_csv("cy.csv", index=False)
    run("export", saved(CREDIT, tmp_path), "--entity", "0,1,0,1", *game, "--view", "reasons", "-o", "r.svg")
    drawn = (tmp_path / "r.svg").read_text(encoding="utf-8")
    assert ("age ≤ 35.55" in drawn, "age &gt; 35.55" in drawn) == (True, False)


def test_a_reason_between_two_rows_states_the_entitys_values():
    explainer = Explainer(CREDIT, APPLICANTS.loc["Cy"], groups={"rest": ["housing", "phone"]})
    reason = explainer.reasons(APPLICANTS.loc["Ada"])[0]
    assert (reason.facts, reason.changes) == (["age ≤ 35.55"], ["age: ≤ 35.55 to > 35.55"])
    real = Model.of(RealNetwork(np.array([[1.0, 0.0]]), np.array([30.0]), Network.from_real([([[1]], [0])])))
    reason = Explainer(real, [51, 2]).reasons([24.5, 1])[0]
    assert (reason.facts, reason.changes) == (["x1 = 24.5"], ["x1: 24.5 to 51"])


# Backgrounds.

ROWS, WEIGHTS = CUBE[[3, 17, 42, 3, 60, 29]], [0.3, np.pi, 1e-3, 0.5, 0, 1.25]


@pytest.mark.parametrize("groups", [True, {"g": ["x1"]}])
@pytest.mark.parametrize(
    ("method", "model_output"),
    [*((method, "label") for method in (*METHODS, "sampling")), ("circuit", "score"), ("sampling", "score")],
)
def test_a_weighted_background_is_right_by_every_method(method, model_output, groups):
    entity = CUBE[44]
    game = {"class_index": int(THREE.predict(entity)[0]), "model_output": model_output}
    outputs = Explainer(THREE, **game)(CUBE).outputs
    values, base = by_definition(lambda rows: outputs[rows @ 2 ** np.arange(6)[::-1]], entity, ROWS, WEIGHTS)
    explainer = Explainer(THREE, ROWS, weights=WEIGHTS, method=method, groups=groups, **game)
    found = explainer(entity)
    allowed = 1e-12 + (4 * found.standard_errors[0] if found.estimated else 0)
    assert (np.abs(found.values[0] - values) <= allowed).all()
    assert (found.base_values[0], explainer.expected_value) == pytest.approx((base, base))
    assert np.abs(values - Explainer(THREE, ROWS, **game)(entity).values[0]).max() > 0.02 + np.max(allowed)


@pytest.mark.parametrize("options", [{}, {"groups": {"g": ["x1"]}}, {"focus": ["x2", "x3", "x6"]}])
def test_whole_weights_are_repeated_rows(options):
    times = [2, 1, 5, 1, 0, 3]
    weighted, repeated = (
        Explainer(THREE, ROWS, weights=times, **options),
        Explainer(THREE, np.repeat(ROWS, times, axis=0), **options),
    )
    assert weighted(CUBE[::9], "banzhaf").values == pytest.approx(repeated(CUBE[::9], "banzhaf").values)
    assert weighted.interactions(CUBE[::9]) == pytest.approx(repeated.interactions(CUBE[::9]))
    marginals = Explainer(THREE, marginals=ROWS, weights=times)(CUBE[7]).values
    assert marginals == pytest.approx(Explainer(THREE, marginals=np.repeat(ROWS, times, axis=0))(CUBE[7]).values)


@pytest.mark.parametrize("method", ["circuit", "sampling"])
def test_kmeans_is_a_background_for_real_inputs(method):
    rng = np.random.default_rng(2)
    model = Model.of(RealNetwork(rng.normal(size=(5, 4)), rng.normal(size=5), Network.random((5, 1), 3)))
    table = pd.DataFrame(rng.normal(size=(40, 4)) ** 3, columns=model.feature_names)
    means, entity = shap.kmeans(table[["x3", "x1", "x4", "x2"]], 5), table.to_numpy()[0]
    values, base = by_definition(model.predict, entity, means.data[:, [1, 3, 0, 2]], means.weights)
    found = Explainer(model, means, method=method)(entity)
    assert np.abs(values).max() > 0.05
    assert found.values[0] == pytest.approx(values, abs=0.02 if found.estimated else 1e-12)
    assert (found.base_values[0], found.distribution) == (
        pytest.approx(base),
        "background: table (5 weighted rows)",
    )


def test_maskers_and_samples_are_their_rows():
    expected = Explainer(CREDIT, APPLICANTS)(APPLICANTS).values
    for background in (shap.maskers.Independent(APPLICANTS), shap.sample(APPLICANTS, 3)):
        assert Explainer(CREDIT, background)(APPLICANTS).values == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"background": ROWS, "weights": [1, 2]}, r"shape \(2,\) are given for 6 rows"),
        ({"background": ROWS, "weights": [1, -1, 1, 1, 1, 1]}, "from 0 up"),
        ({"background": ROWS, "weights": [0] * 6}, "not all 0"),
        ({"weights": [1]}, "give one of those"),
        ({"background": shap.maskers.Fixed()}, "Fixed is no table of rows"),
    ],
)
def test_a_wrong_background_is_named(options, words):
    with pytest.raises(InputError, match=words):
        Explainer(THREE, **options)


@pytest.mark.parametrize("options", [{}, {"model_output": "score"}])
def test_means_with_no_category_are_played_as_they_are(options):
    model = load("housing")
    means, entity = shap.kmeans(model.entities.bits, 3), model.entities.bits[7]
    assert not means.data[:, :5].any(axis=1).all()
    outputs = Explainer(model, groups=False, **options)

    def predict(switches):  # the first is for the whole group
        rows = np.where(switches[:, [0] * 4 + list(range(9))], entity, means.data)
        return outputs(rows).outputs

    values, base = by_definition(predict, np.ones(9), np.zeros((3, 9)), means.weights)
    explainer = Explainer(model, means, **options)
    assert explainer(entity).values[0] == pytest.approx(values)
    assert explainer.expected_value == pytest.approx(base)
    assert explainer.reasons(entity) == Explainer(model).reasons(entity)
    with pytest.raises(InputError, match="the entity breaks the one-hot group"):
        explainer(np.zeros(13))
    with pytest.raises(InputError, match=r"background row \d breaks the one-hot group .* is set$"):
        Explainer(model, means.data, weights=means.weights)


def test_means_that_break_a_group_are_refused_with_the_way_out():
    means = shap.kmeans(np.eye(13)[:5], 1)
    means.data[0, :2] = 1  # as where two categories have half of a cluster each
    with pytest.raises(InputError, match=r"breaks the one-hot group 'ocean_proximity'.*shap\.sample"):
        Explainer(load("housing"), means)


def test_weights_in_another_order_than_their_rows_are_refused():
    weights = pd.Series([1, 2, 5], index=APPLICANTS.index)
    assert Explainer(CREDIT, APPLICANTS, weights=weights).expected_value == pytest.approx(5 / 8)
    with pytest.raises(InputError, match="index in another order"):
        Explainer(CREDIT, APPLICANTS, weights=weights[::-1])


def test_the_caller_may_change_its_arrays_afterwards():
    real = Model.of(RealNetwork(np.array([[1.0, 0.0]]), np.array([30.0]), Network.from_real([([[1]], [0])])))
    background, entity = np.array([[51.0, 2]]), np.array([24.5, 1])
    explainer = Explainer(real, background)
    background[:] = 0
    found, reason = explainer(entity), explainer.reasons(entity)[0]
    entity[:] = 7
    assert (found.values.tolist(), found.data.tolist()) == ([[-1, 0]], [[24.5, 1]])
    assert pickle.loads(pickle.dumps(reason)).changes == ["x1: 24.5 to 51"]


# Every class.


def test_the_classes_are_the_last_axis_and_still_a_list():
    found = explorer.explain_classes(THREE, CUBE[:6])
    converted = found.to_shap()
    assert (converted.shape, list(converted.output_names)) == ((6, 6, 3), ["red", "green", "blue"])
    assert np.array_equal(converted.values, found.values)
    assert found.values.sum(axis=1) + converted.base_values == pytest.approx(np.eye(3)[THREE.predict(CUBE[:6])])
    assert found.shape == converted.shape
    assert np.array_equal(found[:, :, "blue"].values, found[2].values)
    assert found["blue"] is found[2] is list(found)[2]
    assert np.array_equal(found[4, :, "blue"].values, found[2].values[4])
    assert np.array_equal(found.to_frame()["green"], found[1].values)
    assert [each.classes[0] for each in explorer.explain_classes(CREDIT, APPLICANTS)] == [0, 1]


def test_the_classes_are_compiled_once_and_not_kept_for_ever():
    model, background = replace(THREE), CUBE[:4].copy()
    first = explorer.explain_classes(model, CUBE[9], background=background).values
    with patch.object(direct, "compile_network", side_effect=AssertionError("compiled again")):
        assert np.array_equal(explorer.explain_classes(model, CUBE[9], background=background.copy()).values, first)
        with budget.within(budget.Budget(seconds=77)), pytest.raises(AssertionError, match="compiled again"):
            explorer.explain_classes(model, CUBE[9], background=background)
    background[:] = CUBE[-4:]
    changed = explorer.explain_classes(model, CUBE[9], background=background).values
    assert changed == pytest.approx(Explainer(model, CUBE[-4:]).explain_classes(CUBE[9]).values)
    assert changed != pytest.approx(first)
    kept = weakref.ref(explorer.api._KEPT[id(model)][1])
    del model
    gc.collect()
    assert kept() is None


# Pictures.


@pytest.mark.parametrize("colour", [(2, 2, 3), (2, 3, 2), (3, 2, 2)])
def test_channels_may_come_first_or_last(colour):
    model = replace(Model.of(Network.random((12, 3, 1), 4)), colour=colour)
    rows = np.random.default_rng(0).integers(2, size=(4, 12))
    explainer, own = Explainer(model), rows.reshape(4, *colour)
    expected, is_first = explainer(rows).values, colour[0] <= colour[2]
    last = np.moveaxis(expected.reshape(own.shape), 1, 3) if is_first else expected.reshape(own.shape)
    for turned in (lambda a: a, lambda a: np.moveaxis(a, *((1, 3) if is_first else (3, 1)))):
        found = explainer(turned(own))
        assert np.array_equal(found.values, turned(expected.reshape(own.shape)))
        assert np.array_equal(found.to_frame(), expected)
        assert np.array_equal(found.to_shap().values, last)


def test_a_picture_of_another_shape_is_refused():
    with pytest.raises(InputError, match=r"have the shape \(2, 3\) or .* shape \(64, 3, 2\)"):
        THREE.on_grid((2, 3)).predict(CUBE.reshape(-1, 3, 2))


@pytest.mark.parametrize(
    "options", [{}, {"method": "sampling", "samples": 300}, {"regions": 2}, {"focus": ["x2", "x6"]}]
)
def test_the_image_plot_shows_each_pixels_share(options):
    model, pictures = THREE.on_grid((2, 3)), CUBE[[44, 21]].reshape(2, 2, 3)
    explainer = Explainer(model, ROWS.reshape(-1, 2, 3), **options)
    flat = explainer(pictures.reshape(2, 6)).values
    shares = np.eye(6)[model.indices(options.get("focus", model.feature_names))]
    if "regions" in options:
        shares = np.array([[1, 1, 0, 1, 1, 0], [0, 0, 2, 0, 0, 2]]) / 4
    shap.plots.image(explainer(pictures).to_shap(), show=False)
    axes = pyplot.gcf().axes
    for row in range(2):
        assert np.array_equal(axes[2 * row].images[0].get_array(), pictures[row])
        assert np.asarray(axes[2 * row + 1].images[1].get_array()).ravel() == pytest.approx(flat[row] @ shares)
    assert np.abs(flat).max() > 0.05
    assert explainer(pictures[0])[0].to_shap().shape == (2, 3, 1)


def test_the_image_plot_has_a_column_for_each_class():
    found = explorer.explain_classes(THREE.on_grid((2, 3)), CUBE[44].reshape(2, 3))
    assert found.values.shape == (1, 2, 3, 3)
    shap.plots.image(found.to_shap(), show=False)
    for axes, each in zip(pyplot.gcf().axes[1:4], found, strict=True):
        assert axes.get_title() == each.class_name
        assert np.array_equal(axes.images[1].get_array(), each.values[0])


# The plots of tables.


def test_the_waterfall_names_categories_and_raw_values():
    shap.plots.waterfall(Explainer(CREDIT)(APPLICANTS)[0].to_shap(), show=False)
    assert {"24 = age", "own = housing", "1 = phone"} <= set(ticks(pyplot.gcf().axes[0]))
    pyplot.close()
    shap.plots.waterfall(Explainer(CREDIT)([0, 1, 0, 1]).to_shap()[0], show=False)
    assert {"0 = age > 35.55", "own = housing"} <= set(ticks(pyplot.gcf().axes[0]))


def test_the_bars_and_the_swarm_have_the_scores():
    found = Explainer(CREDIT)(APPLICANTS)
    means = dict(zip(["housing", "age", "phone"], np.abs(found.values).mean(axis=0), strict=True))
    axes = shap.plots.bar(found.to_shap(), show=False)
    assert dict(zip(ticks(axes), [bar.get_width() for bar in axes.patches], strict=False)) == pytest.approx(means)
    pyplot.close()
    axes = shap.plots.beeswarm(found.to_shap(), show=False)
    assert ticks(axes)[-1] == "age"
    dots = axes.collections[-1]
    by_age = dict(zip(dots.get_offsets()[:, 0].round(9), dots.get_array(), strict=True))
    assert by_age[found.values[0, 1].round(9)] < 30


@pytest.mark.parametrize("as_it_is", [True, False])
def test_the_summary_plot_stacks_the_classes(as_it_is):
    found = explorer.explain_classes(THREE, CUBE)
    names = {"feature_names": found.feature_names, "class_names": found.class_names}
    shap.summary_plot(found if as_it_is else found.to_shap(), **names, show=False)
    axes = pyplot.gca()
    for bars in axes.containers:
        means = np.abs(found[bars.get_label()].to_frame()).mean()
        assert [bar.get_width() for bar in bars] == pytest.approx(means[ticks(axes)].tolist())
    assert len(axes.containers) == 3


def test_the_bar_plot_names_the_classes():
    found = explorer.explain_classes(THREE, CUBE)
    axes = shap.plots.bar({each.class_name: each.to_shap() for each in found}, show=False)
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["red [64]", "green [64]", "blue [64]"]
