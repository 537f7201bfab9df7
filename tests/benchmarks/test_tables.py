"""Reading, training and exporting tables."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from explorer import load
from explorer.tables.reading import read_entities, read_table
from explorer.words import duration
from tests.benchmarks.test_commands import timed

PUBLIC = {
    "iris.csv": "x5",
    "german.csv": "x21",
    "german.data": "CLASSIFICATION",
    "agaricus-lepiota.data": "POI",
    "house-votes-84.data": "Class",
    "vote.arff": "Class",
    "weather.nominal.arff": "play",
}


def test_half_a_million_rows_of_scores_export_within_1_gb(tmp_path, report):
    model, scores = tmp_path / "vote.json", tmp_path / "scores.csv"
    model.write_text(json.dumps({"layers": [{"weights": [[1] * 19]}]}), encoding="utf-8")
    seconds, megabytes = timed("export", model, "--all", "-o", scores)
    report(f"524,288 rows of scores as CSV: {duration(seconds)}, {megabytes:.0f} MB")
    frame = pd.read_csv(scores)
    assert len(frame) == 2**19
    np.testing.assert_allclose(frame.filter(like="shap(").sum(axis=1) + frame["base value"], frame.label, atol=1e-12)
    assert megabytes < 1024


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_table_trains_and_its_first_row_is_explained_within_2_s(reference_data, tmp_path, report, name):
    table, model = Path(reference_data, "tables", name), tmp_path / "model.json"
    training, _ = timed("train", table, "--target", PUBLIC[name], "-o", model)
    entity = ",".join(map(str, read_entities(table, load(model)).bits[0]))
    explaining, _ = timed("explain", model, "--class", 1, "--entity", entity)
    report(f"{name}: train {duration(training)}, explain {duration(explaining)}")
    assert explaining < 2


@pytest.mark.parametrize("style", ["plain", "17 digits", "decimal commas", "quotes and empty cells"])
def test_a_large_table_is_read_within_8_times_pandas(tmp_path, seed, report, best, style):
    rng, n_rows, path = np.random.default_rng(seed), 300_000, tmp_path / "large.csv"
    frame = pd.DataFrame(rng.normal(size=(n_rows, 6)).round(17 if style == "17 digits" else 6)).add_prefix("real")
    frame = frame.assign(whole=rng.integers(100, size=n_rows), word=rng.choice(["red", "green", "blue"], n_rows))
    dialect = {"sep": ";", "decimal": ","} if style == "decimal commas" else {}
    if style == "quotes and empty cells":
        frame = frame.mask(rng.random(frame.shape) < 0.1)
        frame.to_csv(path, index=False, quoting=csv.QUOTE_NONNUMERIC)
    else:
        frame.to_csv(path, index=False, **dialect)
    ours, table = best(lambda: read_table(path))
    peer, _ = best(lambda: pd.read_csv(path, **dialect))
    report(f"{n_rows:,} rows of 8 columns, {style}: {duration(ours)}, pandas {duration(peer)}")
    np.testing.assert_array_equal(table.column("real0").values, frame.real0)
    assert ours < 8 * peer
