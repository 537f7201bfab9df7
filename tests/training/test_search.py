"""The bins that the search chooses, wide networks, balanced classes and the report."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import explorer
from explorer.formats import json_model, json_text
from explorer.tables.table import Table
from explorer.training import selection, shapes, trainer
from explorer.training.coding import Coding
from explorer.training.examples import Examples, Input
from explorer.training.logistic import Logistic
from explorer.training.recipe import plan_for
from tests.tables.test_misreads import run


@pytest.fixture(autouse=True)
def short_trials(monkeypatch):
    monkeypatch.setattr(shapes, "_TRIAL_EPOCHS", 3)


def disc(n_rows=300):
    u, v = np.random.default_rng(0).uniform(-1, 1, (2, n_rows)).round(3)
    return pd.DataFrame({"u": u, "v": v, "y": u**2 + v**2 < 0.64})


def test_the_search_chooses_bins_and_never_sees_the_held_out_rows():
    frame = disc()
    model, report = explorer.train(frame, "y", epochs=10, return_report=True)
    assert report.test_accuracy > 0.85 > report.logistic.accuracy
    assert explorer.Explainer(model)(frame[:1]).feature_names == ["u", "v"]
    assert model.n_features <= 2 * (selection.MOST_THRESHOLDS + 1)
    assert json_model.from_document(json_text.parse(json_model.to_text(model).encode()), "") == model
    frame.loc[list(report.held_out), ["u", "v"]] *= 50
    again = explorer.train(frame, "y", epochs=10)
    assert (again.features, again.network) == (model.features, model.network)


@pytest.mark.parametrize("options", [{"hidden": 13}, {"bins": 0}])
def test_numbers_are_cut_at_their_means_with_hidden_or_with_no_bins(options):
    frame = disc(40)
    model = explorer.train(frame, "y", epochs=1, **options)
    assert [feature.above for feature in model.features] == pytest.approx([frame.u.mean(), frame.v.mean()])


@pytest.mark.parametrize("seed", range(8))
def test_the_saved_model_is_the_network_that_was_trained(seed):
    rng = np.random.default_rng(seed)
    columns = {
        "gappy": np.where(rng.random(80) < 0.2, np.nan, rng.normal(size=80)),
        "few": rng.integers(3, size=80),
        "huge": rng.normal(size=80) * 1e300,
        "day": [f"2024-03-{day:02}" for day in rng.integers(1, 29, 80)],
        "kind": rng.choice(["red", "green", "blue", ""], 80),
        "bit": rng.integers(2, size=80),
        "fixed": rng.normal(size=80),
    }
    table = Table.of({**columns, "y": rng.integers(3, size=80)})
    plan = plan_for(table, "y", median=["fixed"])
    model = trainer._untrained(table, plan, trainer.Settings())
    entities, rows = table.entities(model), np.arange(0, 80, 2)
    coding = Coding(plan, model, table.header_for(model), entities.bits, rows)
    examples = coding.examples(entities.classes[rows], np.ones(3))
    (network,), _ = shapes.fit(shapes.Shape((4,), 3 + 4 * seed, blurred=True), examples, 1, rng, starts=1)
    saved = coding.decoded(network)[1]
    hidden = saved.network.layers[0].fires(table.entities(saved).bits[rows])
    np.testing.assert_array_equal(hidden, network.layers[0].fires(examples.bits()))


def test_selection_passes_over_a_copy_of_an_input_that_it_has():
    bits = np.random.default_rng(0).integers(2, size=(5, 500))
    bits[1] = bits[0]
    classes = (2 * bits[0] + bits[3] + bits[4] > 2).astype(int)
    examples = Examples(bits, np.full(5, np.nan), tuple(Input(i, 0) for i in range(5)), classes, np.ones(2))
    assert selection.most_telling(examples, 3).tolist() == [0, 3, 4]


def test_a_network_is_preferred_to_a_lone_neuron_that_is_as_good():
    bits = np.random.default_rng(0).integers(2, size=(200, 5))
    noise = np.random.default_rng(1).random(200) < 0.1
    frame = pd.DataFrame(bits).add_prefix("b").assign(y=(bits.sum(axis=1) > 2) ^ noise)
    assert len(explorer.train(frame, "y", epochs=3).network.shape) == 3


def test_only_a_wide_network_has_weights_of_zero_and_none_if_asked():
    def weights(**options):
        return set(explorer.train(disc(40), "y", epochs=1, **options).network.layers[0].weights.flat)

    assert weights(hidden=shapes.WIDE + 1) == {-1, 0, 1}
    assert weights(hidden=shapes.WIDE) == weights(hidden=shapes.WIDE + 1, zeros=False) == {-1, 1}


def rare():
    """The rare class is likelier with the sign than without, but never likelier than the other."""
    rng = np.random.default_rng(0)
    sign = rng.random(1000) < 0.2
    return pd.DataFrame({"sign": sign, "y": np.where(rng.random(1000) < np.where(sign, 0.3, 0.01), "ill", "well")})


def test_balanced_classes_find_the_rare_one():
    plain, balanced = (
        explorer.train(rare(), "y", hidden=3, epochs=5, balanced=balanced, return_report=True)[1]
        for balanced in (False, True)
    )
    assert plain.balanced_accuracy == plain.logistic.balanced_accuracy == 0.5
    assert balanced.balanced_accuracy == balanced.logistic.balanced_accuracy > 0.8


def test_balanced_logistic_regression_is_scikit_learns():
    inputs, classes = rare()[["sign"]].to_numpy(float), (rare().y == "ill").to_numpy(int)
    peer = LogisticRegression(class_weight="balanced", tol=1e-8).fit(inputs, classes)
    ours = Logistic.fit(inputs, classes, len(classes) / 2 / np.bincount(classes))
    np.testing.assert_allclose(ours.probabilities(inputs), peer.predict_proba(inputs), atol=1e-3)


def test_the_report_is_scikit_learns_on_the_held_out_rows(tmp_path):
    frame = disc(200).assign(y=lambda rows: np.digitize(rows.u + rows.v / 2, [-0.2, 0.9]))
    frame.to_csv(tmp_path / "t.csv", index=False)
    command = ["train", tmp_path / "t.csv", "--target", "y", "--hidden", 3, "--epochs", 3, "--balanced"]
    command += ["-o", tmp_path / "m.json", "--held-out", tmp_path / "held.csv"]
    facts = json.loads(run(*command, "--json").stdout)
    held = pd.read_csv(tmp_path / "held.csv")
    predicted = explorer.load(tmp_path / "m.json").predict(held)
    assert facts["confusion_matrix"] == metrics.confusion_matrix(held.y, predicted).tolist()
    assert facts["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(held.y, predicted))
    printed = [list(map(int, line.split()[1:])) for line in run(*command).stdout.splitlines()[-3:]]
    assert printed == facts["confusion_matrix"]
