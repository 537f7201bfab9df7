import json
import pickle

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from explorer import budget
from explorer.commands.train import train as command
from explorer.errors import Cancelled, InputError
from explorer.formats import json_model, models
from explorer.model.entities import all_entities
from explorer.model.network import Network
from explorer.tables.reading import read_entities, read_table
from explorer.tables.table import Table
from explorer.training.plan import propose
from explorer.training.polish import correct, polish
from explorer.training.trainer import Settings, split, train
from resources import make_digits

QUICK = Settings(hidden=(5,), epochs=8)
BITS = np.random.default_rng(0).integers(2, size=(400, 6))
VOTE = BITS[:, :3].sum(axis=1) >= 2


def table_of(labels, bits=BITS):
    return Table.of({**{f"b{i}": column for i, column in enumerate(bits.T)}, "y": labels})


def fitted(table, settings=QUICK, **more):
    return train(table, propose(table, "y"), settings, **more)


@pytest.mark.parametrize("hidden", [(), (5,), (7, 5)])
def test_a_majority_vote_is_learnt(hidden):
    bits = BITS if hidden else BITS[:, :3]
    assert fitted(table_of(VOTE, bits), Settings(hidden=hidden, epochs=10)).test_accuracy > 0.95


def test_several_classes_are_learnt():
    names = np.array(["ant", "bee", "cat"])[BITS[:, 0] + BITS[:, 1]]
    model = fitted(table_of(names), Settings(hidden=(12,), epochs=15)).model
    assert (np.array(model.classes)[model.network.predict(BITS)] == names).mean() > 0.9


def test_more_distinct_rows_than_a_batch_are_learnt():
    bits = np.random.default_rng(1).integers(2, size=(2000, 15))
    assert fitted(table_of(bits.sum(axis=1) > 7, bits), Settings(hidden=(3,), epochs=5)).test_accuracy > 0.9


def test_accuracy_is_that_of_the_saved_network_on_the_held_out_rows():
    labels = (VOTE ^ (np.random.default_rng(1).random(len(VOTE)) < 0.2)).astype(int)
    trained = fitted(table_of(labels))
    saved = json.loads(json_model.to_text(trained.model))
    signs = 2 * BITS - 1
    for layer in saved["layers"]:
        signs = np.where(signs @ np.array(layer["weights"]).T + layer["biases"] >= 0, 1, -1)
    training, test = split(labels, 0.5, np.random.default_rng(QUICK.seed))
    assert sorted([*training, *test]) == list(range(len(labels)))
    assert trained.test_accuracy == ((signs[:, 0] > 0) == labels)[test].mean()
    assert trained.test.majority == pytest.approx(max(labels[test].mean(), 1 - labels[test].mean()))
    assert "entities" not in saved


def test_the_seed_decides_the_result_and_the_column_order_does_not():
    table, heard = table_of(VOTE), []
    trained = fitted(table, on_epoch=lambda *report: heard.append(report))
    assert heard == list(enumerate(trained.losses, start=1))
    assert pickle.loads(pickle.dumps(trained)) == fitted(pickle.loads(pickle.dumps(table)))
    assert fitted(table, Settings(hidden=(5,), epochs=8, seed=1)).model != trained.model
    mirrored = fitted(Table(table.name, table.columns[::-1])).model.network
    np.testing.assert_array_equal(mirrored.layers[0].weights[:, ::-1], trained.model.network.layers[0].weights)


def test_training_can_be_cancelled():
    def listener(doing, done):
        if doing == "Training" and done:
            raise Cancelled

    with budget.within(budget.Budget(listener=listener)), pytest.raises(Cancelled):
        fitted(table_of(VOTE))


@pytest.mark.parametrize("shape", [(6, 4, 1), (6, 5, 3, 1), (6, 5, 3)])
def test_polishing_gets_more_rows_right(shape):
    bits, network = all_entities(6), Network.random(shape)
    counts = np.random.default_rng(0).integers(9, size=(len(bits), max(2, shape[-1])))
    assert correct(polish(network, bits, counts), bits, counts).sum() > correct(network, bits, counts).sum()


@pytest.mark.parametrize(("labels", "message"), [([1, 1], "same class"), ([0, 1], "too few")])
def test_too_little_to_learn_from_is_refused(labels, message):
    with pytest.raises(InputError, match=message):
        fitted(table_of(labels, all_entities(1)))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame({"id": range(len(BITS)), "size": BITS @ 2 ** np.arange(6), "a": BITS[:, 0], "y": VOTE})
    frame.to_csv("table.csv", index=False)
    arguments = ["table.csv", "--target", "y", "--epochs", "1", "-o", "model.json"]
    return lambda *more: CliRunner().invoke(command, [*arguments, *more])


def test_the_command_saves_a_model_that_reads_its_raw_table(run):
    facts = json.loads(run("--json", "--hidden", "3,2", "--above", "Size=10", "--keep-rows").stdout)
    model = models.load("model.json")
    assert facts["features"] == list(model.feature_names) == ["size > 10", "a"]
    assert model.network.shape == (2, 3, 2, 1)
    assert 0.5 <= facts["majority"] <= 1
    assert read_entities("table.csv", model).classes.tolist() == VOTE.tolist()
    assert model.entities.counts.sum() == len(BITS)


def test_the_command_says_what_it_did(run):
    text = run("--median", "size", "--leave-out", "a").stdout
    assert all(words in text for words in ("identifier", "the median", "Held-out accuracy", "Majority"))


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["-o", "./table.csv"], "one of the input files"),
        (["-o", "absent/model.json"], "no such folder"),
        (["--hidden", "3,,2"], "--hidden"),
        (["--above", "size"], "COLUMN=NUMBER"),
        (["--grid", "3x3"], "does not hold"),
        (["--seed", "-1"], "seed"),
        (["--leave-out", "size", "--leave-out", "a"], "no column is left"),
    ],
)
def test_the_command_refuses_bad_options(run, more, message):
    result = run(*more)
    assert isinstance(result.exception, InputError | SystemExit)
    assert message in f"{result.exception} {result.output}"


def test_housing_gives_the_papers_features_and_accuracy(reference_data):
    table = read_table(reference_data / "housing.csv")
    trained = train(table, propose(table, "median_house_value"), Settings(seed=7))
    assert trained.test_accuracy >= 0.785

    frame = pd.read_csv(reference_data / "housing.csv")
    numbers = frame.drop(columns=["ocean_proximity", "median_house_value"])
    expected = pd.get_dummies(frame.ocean_proximity).join(numbers > numbers.mean())
    np.testing.assert_array_equal(table.entities(trained.model).bits, expected)

    shipped = models.load("housing")
    assert shipped.feature_names == trained.model.feature_names
    np.testing.assert_array_equal(shipped.entities.bits, expected.drop_duplicates())
    np.testing.assert_array_equal(shipped.entities.counts, expected.groupby(list(expected), sort=False).size())
    dear = frame.median_house_value > frame.median_house_value.mean()
    assert (shipped.network.predict(expected.to_numpy()) == dear).mean() >= 0.785


def test_the_digits_example_is_right_on_rows_that_it_never_saw():
    shipped = models.load("digits")
    rows = make_digits.digits_table().entities(shipped)
    assert (shipped.grid, shipped.network.shape) == ((8, 8), (64, 3, 1))
    assert shipped.entities == make_digits.train_digits().model.entities
    _, test = split(rows.classes, 0.5, np.random.default_rng(make_digits.SETTINGS.seed))
    assert (shipped.network.predict(rows.bits) == rows.classes)[test].mean() >= 0.93
