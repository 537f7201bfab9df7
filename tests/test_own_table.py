"""From a table of one's own to scores that can be joined back to it."""

import csv

import numpy as np
import pandas as pd
import polars as pl
import pytest
import threadpoolctl

import explorer
from explorer.errors import InputError
from explorer.training import trainer
from explorer.training.confusion import Confusion
from tests.test_cli import ask, run

QUICK = {"hidden": 2, "epochs": 2}


@pytest.fixture
def frame():
    a, b = np.random.default_rng(0).normal(size=(2, 60))
    return pd.DataFrame({"a": a, "b": b, "churn": np.where(a > 0, "yes", "no")}, index=np.arange(60)[::-1])


def test_a_target_of_values_gives_the_model_of_the_named_column(frame):
    X, y = frame[["a", "b"]], frame["churn"]
    named = explorer.train(frame, "churn", **QUICK)
    forms = [(X, y), (X, y.to_numpy()), (X, list(y)), (X, y.to_frame()), (frame, y), (X.to_numpy(), y)]
    for table, target in [*forms, (pl.from_pandas(X), pl.Series(list(y)))]:
        model = explorer.train(table, target, **QUICK)
        assert (model.n_features, model.classes, model.description) == (2, named.classes, named.description)
        assert np.array_equal(model.predict(table), named.predict(X))


def test_rows_whose_target_is_missing_are_left_out(frame):
    X, y, missing = frame[["a", "b"]], (frame.a > frame.a.mean()).astype(int), np.arange(60) < 20
    gappy = y.astype("Int64").mask(missing)
    for target in [gappy, list(gappy), np.where(missing, np.nan, y), np.ma.array(y, mask=missing)]:
        report = explorer.train(X, target, hidden=2, epochs=5, return_report=True)[1]
        assert (report.n_train + report.n_test, report.test_accuracy) == (40, 1)
        assert min(report.held_out) >= 20


def test_a_target_that_does_not_fit_the_rows_is_refused(frame):
    X, y = frame[["a", "b"]], frame["churn"]
    for target, cause in [(y.sort_index(), "index"), (y[:9], "9 values for 60"), (X, "2 columns"), (None, "name")]:
        with pytest.raises(InputError, match=cause):
            explorer.train(X, target, **QUICK)


def test_blas_has_one_thread_while_training_only(frame, monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas"}

    seen, train = [], trainer.train
    monkeypatch.setattr(trainer, "train", lambda *given: seen.append(threads()) or train(*given))
    with threadpoolctl.threadpool_limits(2, "blas"):
        before = threads()
        explorer.train(frame, "churn", **QUICK)
        assert threads() == before
    assert seen[0] <= {1}


@pytest.mark.parametrize(("n_rows", "game"), [(1, "--marginals"), (5000, "--marginals"), (3, "--background")])
def test_ids_come_first_as_they_were_written(n_rows, game, tmp_path):
    table, plain, joined = (tmp_path / name for name in ("t.csv", "plain.csv", "joined.csv"))
    codes = [f"{10**18 + n_rows - k:022}" for k in range(n_rows)]
    lines = [f'{k % 2},{code},{k // 2 % 2},1,"=a,{k}"\n' for k, code in enumerate(codes)]
    table.write_text("x1,code,x2,x3,who\n" + "".join(lines))
    given, ids = ("paper", "--entities", table, game, table), ("--id", "code", "--id", "who")
    run("export", *given, "-o", plain)
    run("export", *given, *ids, "-o", joined)
    before, after = (list(csv.reader(path.read_text("utf-8-sig").splitlines())) for path in (plain, joined))
    assert [row[2:] for row in after] == before
    assert [row[:3] for row in after[1:]] == [[code, f"'=a,{k}", str(k % 2)] for k, code in enumerate(codes)]
    assert ask("explain", *given, *ids)["ids"] == {"code": codes, "who": [f"=a,{k}" for k in range(n_rows)]}
    assert [word for word in run("explain", *given, *ids).stdout.split() if len(word) == 22] == codes


def test_an_id_needs_its_column_and_a_file_of_scores(tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("x1,x2,x3\n0,1,1\n")
    assert "'code'" in run("explain", "paper", "--entities", table, "--id", "code").stderr
    assert "--entities" in run("explain", "paper", "--all", "--id", "code").stderr
    assert ".csv" in run("export", "paper", "--entities", table, "--id", "x1", "-o", tmp_path / "a.svg").stderr


def test_a_note_is_said_once_and_balancing_is_suggested_once(tmp_path):
    table, model = tmp_path / "t.csv", tmp_path / "m.json"
    table.write_text("a,y\n,no\n" + "".join(f"{k % 7},{'no' if k % 10 else 'yes'}\n" for k in range(140)))
    train = ("train", table, "--target", "y", "--hidden", 2, "-o", model)
    assert "--balanced" not in run(*train, "--balanced").stdout
    assert "It finds 0 of 7 rows of 'yes'" in run(*train).stdout
    assert run("explain", model, "--entities", table, "--marginals", table).stderr.count("empty cell") == 1


def test_a_class_is_neglected_if_it_is_rare_and_poorly_found():
    assert Confusion(((564, 36), (90, 60))).neglected == 1
    assert Confusion(((564, 36), (20, 130))).neglected is None
    assert Confusion(((140, 10), (90, 60))).neglected is None
