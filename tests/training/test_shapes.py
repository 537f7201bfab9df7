"""The shape that is chosen, bins, the comparison with logistic regression, and training from Python."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import explorer
from explorer.errors import InputError, TableNote
from explorer.formats import json_model, json_text
from explorer.model.entities import all_entities
from explorer.model.features import Group
from explorer.model.layers import Layer
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.tables.reading import read_table
from explorer.tables.table import Table
from explorer.training import bins, exact
from explorer.training.logistic import Logistic
from explorer.training.recipe import plan_for
from explorer.training.trainer import Settings, train
from tests.tables.test_misreads import run


def fitted(frame, target="y", n_bins=None, **settings):
    table = Table.of_frame(frame)
    return train(table, plan_for(table, target, bins=n_bins), Settings(**settings))


def votes(n_features, n_rows=300):
    bits = np.random.default_rng(0).integers(2, size=(n_rows, n_features))
    return pd.DataFrame(bits).add_prefix("b").assign(y=bits[:, :3].sum(axis=1) >= 2)


def test_the_default_shape_compiles_and_a_wide_one_is_said_not_to(tmp_path):
    votes(80).to_csv(tmp_path / "t.csv", index=False)
    command = ["train", tmp_path / "t.csv", "--target", "y", "-o", tmp_path / "m.json", "--json", "--epochs", 10]
    facts = json.loads(run(*command).stdout)
    assert facts["sdd_nodes"] == json.loads(run("compile", tmp_path / "m.json", "--json").stdout)["sdd_nodes"]
    assert facts["test_accuracy"] > 0.95
    result = run(*command, "--hidden", 30, "--memory", 0.2)
    assert json.loads(result.stdout)["sdd_nodes"] is None
    assert "past the frontier" in result.stderr


def test_the_held_out_rows_do_not_choose_the_shape():
    frame = votes(6, 120)
    frame["y"] = frame.b0 != frame.b1
    trained = fitted(frame, epochs=10)
    assert trained.test_accuracy > 0.9 > trained.logistic.accuracy
    frame.iloc[list(trained.held_out), :6] = 0
    assert fitted(frame, epochs=10).model == trained.model


def test_the_held_out_rows_are_written_and_give_the_accuracy(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"size": rng.integers(9000, size=60) / 1000, "kind": rng.choice(["=a", "b;c"], 60)})
    frame = frame.assign(rate=rng.integers(99, size=60) / 10, y=rng.choice(["cat", "dog"], 60))
    frame.to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False)
    model, rows = tmp_path / "m.json", tmp_path / "rows.csv"
    options = ["--target", "y", "--hidden", 3, "--epochs", 2, "--held-out", rows, "--json"]
    facts = json.loads(run("train", tmp_path / "t.csv", "-o", model, *options).stdout)
    [match] = json.loads(run("predict", model, "--entities", rows, "--json").stdout)["matches"]
    assert (match["rows"], match["matched"] / match["rows"]) == (facts["test_rows"], facts["test_accuracy"])
    assert pd.read_csv(rows)["size"].isin(frame["size"]).all()


@pytest.mark.parametrize("labels", [[0, 1, 1, 0], np.random.default_rng(0).integers(2, size=64)])
def test_a_whole_truth_table_trains_on_all_its_rows(labels):
    bits = all_entities(len(labels).bit_length() - 1)
    trained = fitted(pd.DataFrame(bits).add_prefix("b").assign(y=labels), epochs=5)
    assert (trained.n_train, trained.n_test) == (len(labels), 0)
    np.testing.assert_array_equal(trained.model.classifier.predict(bits), labels)


@given(st.integers(2, 4), st.integers(0, 999))
def test_any_truth_table_has_an_exact_network(n_classes, seed):
    classes = np.random.default_rng(seed).permutation(np.arange(32) % n_classes)
    np.testing.assert_array_equal(
        exact.network_of(all_entities(5), classes, n_classes).predict(all_entities(5)), classes
    )


@given(st.integers(0, 999), st.booleans())
def test_a_network_over_bins_is_the_one_trained_on_their_thermometer_code(seed, or_none):
    rng = np.random.default_rng(seed)
    groups = (Group("a", (0, 1, 2, 3), or_none), Group("b", (5, 6, 7), False))
    weights = rng.integers(-1, 2, size=(3, 8))
    weights[:, [0, 5]] = 0
    first = Layer.from_thresholds(weights, rng.integers(-3, 4, size=3))
    rewritten = bins.over_bins(Network((first, Layer.from_thresholds(np.ones((1, 3)), [0]))), groups)
    rows = Players(tuple("abcdefgh"), groups).possible_entities()
    thermometer = rows.copy()
    for group in groups:
        for k, member in enumerate(group.members):
            thermometer[:, member] = rows[:, group.members[k:]].any(axis=1)
    np.testing.assert_array_equal(rewritten.layers[0].fires(rows), first.fires(thermometer))


@given(st.lists(st.integers(-5, 5) | st.floats(-1e9, 1e9), min_size=1, max_size=60), st.integers(2, 9))
def test_no_bin_is_empty(values, n_bins):
    cuts = bins.cuts(sorted(map(float, values)), n_bins)
    assert len(cuts) < n_bins
    assert bool(cuts) == (len(set(values)) > 1)
    assert np.bincount(np.searchsorted(cuts, values), minlength=len(cuts) + 1).all()


def test_a_binned_column_is_one_player_and_takes_any_number():
    size = np.random.default_rng(0).uniform(0, 100, 400)
    frame = pd.DataFrame({"size": size, "noise": size[::-1], "y": (size > 25) & (size < 75)})
    model = explorer.train(frame, "y", bins=4, epochs=10)
    assert json_model.from_document(json_text.parse(json_model.to_text(model).encode()), "") == model
    edge = model.features[0].at_most
    explanation = explorer.Explainer(model)(pd.DataFrame({"size": [-1e9, edge, edge + 0.01, 1e9], "noise": 5}))
    assert explanation.feature_names == ["size", "noise"]
    assert explanation.data[:, 0].tolist() == [0, 0, 1, 3]
    assert explanation.labels.tolist() == [0, 0, 1, 0]
    assert "Held-out accuracy" in model.description


@pytest.mark.parametrize("load", [datasets.load_wine, datasets.load_breast_cancer])
def test_our_logistic_regression_is_scikit_learns_and_the_network_is_near_it(load):
    """One run moves by two points with a processor's rounding. The benchmarks hold the mean of five to three points."""
    frame = load(as_frame=True).frame
    trained = fitted(frame, "target")
    held = np.isin(np.arange(len(frame)), trained.held_out)
    numbers, classes = frame.drop(columns="target").to_numpy(), frame.target.to_numpy()
    scaled = StandardScaler().fit(numbers[~held]).transform(numbers)
    peer = LogisticRegression(tol=1e-8, max_iter=1000).fit(scaled[~held], classes[~held])
    ours = Logistic.fit(numbers[~held], classes[~held], np.ones(classes.max() + 1))
    np.testing.assert_allclose(ours.probabilities(numbers), peer.predict_proba(scaled), atol=5e-3)
    assert trained.logistic.accuracy == peer.score(scaled[held], classes[held])
    assert trained.test_accuracy >= trained.logistic.accuracy - 0.05


def test_housing_in_eight_bins_reaches_83_percent_and_compiles(reference_data):
    table = read_table(reference_data / "housing.csv")
    trained = train(table, plan_for(table, "median_house_value", bins=8))
    assert trained.test_accuracy >= 0.83
    assert len(explorer.Explainer(trained.model).players) == 9


def test_a_frame_and_its_file_give_the_same_model(tmp_path):
    frame = votes(4, 80).assign(id=range(80), colour=["red", "blue"] * 40)
    frame.to_csv(tmp_path / "t.csv", index=False)
    with pytest.warns(TableNote, match="'id' is left out"):
        models = [explorer.train(source, "y", hidden=3, epochs=5, name="t") for source in (frame, tmp_path / "t.csv")]
    assert models[0] == models[1]
    assert models[0].feature_names == ("blue", "red", "b0", "b1", "b2", "b3")
    numbered = pd.DataFrame(votes(4, 80).to_numpy(dtype=float) * 7)
    model = explorer.train(numbered, 4, hidden=[3], epochs=5)
    assert len(explorer.Explainer(model)(numbered.iloc[:2])) == 2
    assert explorer.train(numbered.to_numpy(), -1, hidden=[3], epochs=5).classifier == model.classifier


@pytest.mark.parametrize(
    ("table", "target", "options", "message"),
    [
        (np.zeros(4), "y", {}, "DataFrame"),
        (np.zeros((4, 2)), "y", {}, "the columns are 'x1', 'x2'"),
        (votes(3), "z", {}, "no column is named 'z'"),
        (votes(3), "y", {"hidden": "many"}, "hidden is a number"),
        (votes(3), "y", {"bins": 1}, "from 2 to 32 bins"),
        (votes(3), "y", {"bins": 2.0}, "bins must be a whole number, not 2.0"),
        (votes(3), "y", {"bins": np.array([2, 3])}, "bins must be a whole number"),
        (votes(3), "y", {"seed": None}, "seed must be a whole number"),
        (votes(3)[:0], "y", {}, "empty"),
    ],
)
def test_python_gets_clear_errors(table, target, options, message):
    with pytest.raises(InputError, match=message):
        explorer.train(table, target, **options)
