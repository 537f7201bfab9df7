"""Inputs at the stated limits stop within twice a small budget. Whole commands, from the start of Python to its end."""

import json

import numpy as np
import pytest

from explorer.words import duration
from tests.benchmarks.test_commands import timed

SECONDS, MEGABYTES = 2, 512


def cnf(rng, n, count, length):
    variables = (rng.integers(n, size=(count, 1)) + rng.permutation(n)[:length]) % n
    if length == 3:
        variables = rng.integers(n, size=(count, length))
    clauses = ((variables + 1) * rng.choice([-1, 1], variables.shape)).tolist()
    return f"p cnf {n} {count}\n" + "".join(" ".join(map(str, clause)) + " 0\n" for clause in clauses)


def network(*layers):
    entries = [layer if isinstance(layer, dict) else {"weights": layer.tolist()} for layer in layers]
    return json.dumps({"format": 2, "layers": entries}, separators=(",", ":"))


def signs(rng, *size):
    return rng.choice([-1, 1], size)


FILES = {
    "3-CNF of 4096 × 65536.cnf": lambda rng: cnf(rng, 4096, 65_536, 3),
    "4 million clauses.cnf": lambda rng: cnf(rng, 64, 4_000_000, 3),
    "clauses of 2000 literals.cnf": lambda rng: cnf(rng, 4096, 4000, 2000),
    "4096-4096-1.json": lambda rng: network(signs(rng, 4096, 4096), signs(rng, 1, 4096)),
    "64 layers of 600.json": lambda rng: network(*signs(rng, 63, 600, 600), signs(rng, 1, 600)),
    "8 million decimals.json": lambda rng: network(rng.normal(size=(2000, 4096)).round(3), signs(rng, 1, 2000)),
    "64 filters on 64 × 64.json": lambda rng: network(
        {"kind": "convolution", "size": [64, 64], "kernel": [7, 7], "filters": signs(rng, 64, 49).tolist()},
        signs(rng, 1, 64 * 58 * 58),
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_model_too_large_for_the_budget_stops_within_twice_it(name, tmp_path, seed, report):
    path = tmp_path / name
    path.write_text(FILES[name](np.random.default_rng(seed)), encoding="utf-8")
    seconds, peak = timed("compile", path, "--time-limit", SECONDS, "--memory", MEGABYTES / 1024, code=3)
    report(f"{name}: refused after {duration(seconds)} and {peak:.0f} MB")
    assert seconds < 2 * SECONDS and peak < 2 * MEGABYTES


def test_one_entity_among_4096_classes_is_predicted_at_once(tmp_path, seed, report):
    path = tmp_path / "classes.json"
    path.write_text(network(signs(np.random.default_rng(seed), 4096, 8)))
    seconds, peak = timed("predict", path, "--entity", "1,0,1,0,1,0,1,0")
    report(f"4,096 classes: {duration(seconds)} and {peak:.0f} MB")
    assert seconds < 1 and peak < 150


def test_reading_simplifying_and_compiling_a_cnf_share_one_time_limit(tmp_path, seed, report):
    rng, path = np.random.default_rng(seed), tmp_path / "long.cnf"
    clauses = (np.argsort(rng.random((250_000, 24)))[:, :18] + 1) * signs(rng, 250_000, 18)
    np.savetxt(path, np.pad(clauses, [(0, 0), (0, 1)]), "%d", header="p cnf 24 250000", comments="")
    seconds, _ = timed("compile", path, "--time-limit", SECONDS, code=3)
    report(f"250,000 clauses on 24 variables: refused after {duration(seconds)}")
    assert seconds < 2 * SECONDS
