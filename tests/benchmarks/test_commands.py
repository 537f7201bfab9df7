"""Whole commands, from the start of Python to its end."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from explorer import load
from explorer.formats import json_model
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.words import duration

MAIN = Path(__file__).parents[2] / "main.py"


def timed(*arguments, code=0):
    """Seconds, and peak megabytes."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(
        [sys.executable, MAIN, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        assert process.wait() == code
    return time.perf_counter() - start, peak / 2**20


def saved(folder, shape, seed):
    path = folder / "model.json"
    path.write_text(json_model.to_text(Model.of(Network.random(shape, seed))), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "predict housing --all",
        "compile housing --route cnf",
        "explain housing --all --json",
        "reasons housing --all --json",
        "explain digits --interactions --entity " + ",".join("01" * 32),
        "race housing",
        "export housing --view sdd -o sdd.svg",
        "export housing -o window.png",
        "export digits -o handout.html",
    ],
    ids=lambda command: command[:30],
)
def test_a_command_ends_in_seconds(command, tmp_path, monkeypatch, report):
    monkeypatch.chdir(tmp_path)
    seconds, megabytes = min(timed(*command.split()) for _ in range(2))
    report(f"{command[:45]}: {duration(seconds)}, {megabytes:.0f} MB")
    assert seconds < 10


def test_a_million_entities(tmp_path, seed, report):
    names = load("housing").feature_names
    np.savetxt(
        tmp_path / "rows.csv",
        np.random.default_rng(seed).integers(2, size=(10**6, 13)),
        "%d",
        ",",
        header=",".join(names),
        comments="",
    )
    seconds, megabytes = timed("explain", "housing", "--entities", tmp_path / "rows.csv", "--no-groups", "--json")
    report(f"explain a million entities: {duration(seconds)}, {megabytes:.0f} MB")
    assert megabytes < 1000


def test_a_race_at_64_features(tmp_path, seed, report):
    seconds, _ = timed("race", saved(tmp_path, (64, 3, 1), seed))
    report(f"race 64-3-1: {duration(seconds)}")
    assert seconds < 15


def test_a_focus_on_a_hopeless_network(tmp_path, seed, report):
    arguments = "explain", saved(tmp_path, (784, 256, 256, 1), seed), "--entity", ",".join("01" * 392)
    refused, _ = timed(*arguments, code=3)
    focused, _ = timed(*arguments, "--focus", ",".join(f"x{i}" for i in range(1, 21)))
    report(f"784-256-256-1: refused after {duration(refused)}; with a focus on 20 features, {duration(focused)}")
    assert max(refused, focused) < 11


def test_training(reference_data, tmp_path, seed, report):
    seconds, _ = timed(
        "train",
        reference_data / "housing.csv",
        "--target",
        "median_house_value",
        "--seed",
        seed,
        "-o",
        tmp_path / "m.json",
    )
    report(f"train housing: {duration(seconds)}")
    assert seconds < 10
