"""The public contract of the command line."""

import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PySide6.QtGui import QImage

from explorer.cli import program
from explorer.formats import json_model
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.shap.methods import METHODS

MAIN = Path(__file__).parents[1] / "main.py"
MODELS = Path(__file__).parent / "fixtures" / "models"


def run(*arguments):
    return CliRunner().invoke(program, list(map(str, arguments)), catch_exceptions=False)


def ask(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def saved(tmp_path, shape):
    path = tmp_path / "model.json"
    path.write_text(json_model.to_text(Model.of(Network.random(shape, 1))), encoding="utf-8")
    return path


def test_predict():
    assert ask("predict", "paper", "--all") == {"labels": [1, 1, 1, 0, 1, 0, 0, 0]}
    assert ask("predict", "paper", "--entity", "-1,yes,false", "--class", 0) == {"labels": [0]}
    assert run("predict", "xor", "--entity", "1,0").stdout.split()[:4] == ["entity", "label", "1", "1"]


def test_several_classes():
    path = MODELS / "larq_d_softmax3.h5"
    expected = np.loadtxt(f"{path}.labels.txt")
    assert ask("predict", path, "--all")["labels"] == expected.tolist()
    assert ask("explain", path, "--all", "--class", 2)["labels"] == (expected == 2).tolist()
    assert ask("compile", path, "--class", 0)["models"] == (expected == 0).sum()
    own = ask("explain", path, "--all")
    assert own["classes"] == expected.tolist() and own["class"] is None
    of_two = np.array(ask("explain", path, "--all", "--class", 2)["values"])
    assert np.allclose(np.array(own["values"])[expected == 2], of_two[expected == 2], rtol=0, atol=1e-12)
    refusal = run("compile", path)
    assert (refusal.exit_code, "the classes are 0, 1, 2" in refusal.stderr) == (2, True)


@pytest.mark.parametrize(("route", "clauses"), [("direct", None), ("cnf", 3)])
def test_compile(route, clauses):
    result = ask("compile", "paper", "--route", route)
    assert [result[key] for key in ("features", "models", "sdd_size", "clauses")] == [3, 4, 6, clauses]
    assert result["seconds"] > 0
    assert "Both routes gave the same SDD" in run("compile", "paper", "--route", route, "--check").stdout


def test_explain(tmp_path):
    (tmp_path / "rows.csv").write_text("x3,x1,x2\n0,0,0\n1,0,0\n", encoding="utf-8")
    result = ask("explain", "paper", "--entities", tmp_path / "rows.csv")
    assert (result["features"], result["labels"]) == (["x1", "x2", "x3"], [1, 1])
    assert result["base_values"] == pytest.approx([0.5, 0.5])
    assert np.array(result["values"]) == pytest.approx(np.array([[1, 1, 1], [2, 2, -1]]) / 6)
    assert ask("explain", "paper", "--entity", "0,0,0", "--probabilities", "1,1,0")["values"] == [
        pytest.approx([0.5, 0.5, 0])
    ]
    assert ask("explain", "paper", "--entity", "1,1,0", "--background", tmp_path / "rows.csv")["base_values"] == [1]
    assert ask("explain", "paper", "--entity", "0,0,1", "--index", "banzhaf")["values"] == [
        pytest.approx([5 / 16, 5 / 16, -3 / 16])
    ]
    focused = ask("explain", "paper", "--entity", "0,0,1", "--focus", "x2")
    assert (focused["features"], focused["values"], focused["focused"]) == (["x2"], [[0.5]], True)
    assert run("explain", "paper", "--all").stdout.splitlines()[3].split() == [
        "2",
        "1",
        "0.5000",
        "+0.3333",
        "+0.3333",
        "-0.1667",
    ]
    assert "Interaction values" in run("explain", "paper", "--entity", "0,0,1", "--interactions").stdout


def test_reasons(tmp_path):
    result = ask("reasons", "paper", "--entity", "0,0,1")
    assert result["sufficient"] == [["x1", "x2"]]
    assert result["flips"] in ([["x1"]], [["x2"]])
    (tmp_path / "true.cnf").write_text("p cnf 2 0\n", encoding="utf-8")
    constant = ask("reasons", tmp_path / "true.cnf", "--entity", "0,1")
    assert (constant["sufficient"], constant["flips"], constant["ignored"]) == ([[]], [None], ["x1", "x2"])
    assert "ignores x4" in run("reasons", "unused", "--all").stdout


def test_race(tmp_path):
    result = ask("race", "paper", "--count", 100, "--csv", tmp_path / "race.csv")
    assert result["compile_seconds"] > 0
    assert tuple(result["methods"]) == METHODS
    for method in result["methods"].values():
        assert (method["entities"], method["estimated"]) == (8, False)
        assert method["max_error"] < 1e-12 < method["seconds"]
    with (tmp_path / "race.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["experiment"] == "race"]
    assert float(rows[-6]["seconds"]) == result["methods"]["circuit"]["seconds"]
    assert rows[0]["numpy"] == np.__version__


@pytest.mark.parametrize(("focus", "is_suggested"), [("ocean_proximity", True), ("total_rooms,population", False)])
def test_a_race_suggests_groups_only_where_one_is_in_play(tmp_path, focus, is_suggested):
    run("export", "housing", "--focus", focus, "-o", tmp_path / "a.lesson")
    assert ("--groups" in run("race", tmp_path / "a.lesson", "--allowance", 0.05).stdout) == is_suggested


@pytest.mark.parametrize(("options", "players", "labels"), [([], 13, 2**13), (["--groups"], 9, 5 * 2**8)])
def test_a_race_has_groups_on_request(tmp_path, options, players, labels):
    result = ask("race", "housing", "--count", 2, "--allowance", 0.05, "--csv", tmp_path / "race.csv", *options)
    with (tmp_path / "race.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["players"] for row in csv.DictReader(file) if row["experiment"] == "race"} == {str(players)}
    assert len(result["players"]) == players
    points = result["points"]
    assert {point["predictions"] for point in points if point["method"] == "network-black-box"} == {labels}
    assert max(point["max_error"] or 0 for point in points) < 1e-12


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["predict", "nothing.json", "--all"], 2, "nothing.json: no such file"),
        (["nothing.json"], 2, "nothing.json: no such file"),
        (["predict", "paper"], 2, "give one of"),
        (["predict", "paper", "--entity", "1,0"], 2, "2 values given for 3 features"),
        (["explain", "paper", "--all", "--probabilities", "0.5,x,1"], 2, "probability 2 is 'x'"),
        (["explain", "paper", "--all", "--probabilities", ""], 2, "0 probabilities given"),
        (
            ["explain", "housing", "--entity", "0,0,0,0,0,0,0,0,0,0,0,0,0"],
            2,
            "the entity breaks the one-hot group 'ocean_proximity'",
        ),
        (["compile", "paper", "--order", "x1,x2"], 2, "every feature once"),
        (["export", "paper", "-o", "x.bmp"], 2, "the suffix picks the format"),
        (["export", "paper", "-o", "absent/x.cnf"], 2, "no such folder"),
        (["export", "paper", "--view", "interactions", "-o", "x.csv"], 2, "has no CSV"),
        (["predict", "paper", "--entity", "1,,0,1"], 2, "value 2 is ''"),
        (["explain", "paper", "--all", "--probabilities", "0.2,,0.5,0.9"], 2, "item 2 is empty"),
        (["compile", "paper", "--memory", "nan"], 2, "not a number"),
        (["explian", "paper", "--all"], 2, "No such command"),
        (["predict", "digits", "--all"], 3, "memory budget"),
        (["compile", "digits", "--route", "cnf"], 3, "too large to list"),
        (["export", "digits", "-o", "x.cnf"], 3, "too large to list"),
        (
            ["explain", "digits", "--entity", ",".join("1" * 64), "--method", "network-black-box"],
            3,
            "black box",
        ),
    ],
)
def test_a_refusal_has_its_exit_code_and_cause(arguments, code, words):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (code, "")
    assert words in result.stderr


def test_a_hopeless_network_predicts_stops_and_can_be_focused(tmp_path):
    arguments = saved(tmp_path, (60, 60, 1)), "--entity", ",".join("10" * 30)
    refusal = run("explain", *arguments, "--memory", 0.05)
    assert (refusal.exit_code, "--focus" in refusal.stderr) == (3, True)
    result = ask("explain", *arguments, "--focus", "x1,x7,x9")
    assert result["base_values"][0] + sum(result["values"][0]) == pytest.approx(ask("predict", *arguments)["labels"][0])


def test_an_export_never_replaces_its_input(tmp_path):
    path = saved(tmp_path, (2, 1))
    before = path.read_bytes()
    assert run("export", path, "-o", path).exit_code == run("race", path, "--csv", path).exit_code == 2
    assert path.read_bytes() == before


def test_exported_scores_have_every_entity_and_name_their_class(tmp_path):
    run("export", saved(tmp_path, (3, 2, 3)), "--class", 2, "--view", "shap", "--all", "-o", tmp_path / "s.csv")
    rows = (tmp_path / "s.csv").read_text(encoding="utf-8").splitlines()[1:]
    assert [row.endswith("uniform · for class 2") for row in rows] == [True] * 8


def test_rounded_weights_get_a_note(tmp_path):
    for tiny, noted in (("1e-17", False), ("1e-19", True)):
        (tmp_path / "m.json").write_text(f'{{"layers": [{{"weights": [[1, -1, {tiny}]]}}]}}', encoding="utf-8")
        assert ("rounded" in run("predict", tmp_path / "m.json", "--all").stderr) == noted


def test_the_window_is_exported_with_no_display(tmp_path):
    environment = {key: value for key, value in os.environ.items() if key not in ("DISPLAY", "QT_QPA_PLATFORM")}
    subprocess.run(
        [sys.executable, MAIN, "export", "housing", "--view", "window", "-o", "shot.png"],
        cwd=tmp_path,
        env=environment,
        check=True,
    )
    image = QImage(str(tmp_path / "shot.png"))
    assert (image.width(), image.height()) == (1280, 720)
    assert [path.name for path in tmp_path.iterdir()] == ["shot.png"]


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("program(['--help'], standalone_mode=False)", ["PySide6", "numba", "numpy"]),
        (
            "program(['predict', 'housing', '--all'], standalone_mode=False)",
            ["PySide6", "numba", "explorer.tables.reading", "explorer.logic.sdd"],
        ),
        ("program(['export', 'paper', '-o', 'x.dot'], standalone_mode=False)", ["PySide6"]),
        (
            "import explorer; explorer.Explainer(explorer.load('paper'))([0, 0, 1])",
            ["PySide6", "multiprocessing.spawn"],
        ),
    ],
)
def test_only_what_is_needed_is_imported(tmp_path, code, unwanted):
    script = (
        f"import sys; from explorer.cli import program; {code}; sys.exit(any(m in sys.modules for m in {unwanted}))"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)


def test_a_console_that_lacks_a_character_still_gets_the_result(tmp_path):
    (tmp_path / "m.json").write_text('{"features": ["¬年"], "layers": [{"weights": [[1]]}]}', encoding="utf-8")
    command = [sys.executable, MAIN, "explain", tmp_path / "m.json", "--entity", "1"]
    shown = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True, check=True)
    assert b"+0.500000" in shown.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_a_long_run_without_a_traceback(tmp_path):
    def heed_ctrl_c():
        """Tests that a shell started in the background pass on its order to ignore the signal."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [sys.executable, MAIN, "explain", saved(tmp_path, (20, 20, 1)), "--all", "--json"]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
    ) as process:
        assert any("Scoring" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read().splitlines()[-1], process.wait()) == ("Error: cancelled", 130)


def test_running_out_of_memory_is_named(monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(Network, "predict", exhausted)
    result = run("predict", "paper", "--all")
    assert (result.exit_code, result.stderr) == (3, "Error: out of memory\n")


def test_the_text_says_what_its_numbers_belong_to():
    table = [line.split() for line in run("predict", "paper", "--all").stdout.splitlines()]
    assert (table[0], table[4]) == (["entity", "x1", "x2", "x3", "label"], ["4", "0", "1", "1", "0"])
    kept = run("reasons", "paper", "--entity", "1,0,1", "--keep", "x1").stdout
    assert "keeping x1, the label stays with probability 0.75 (uniform)" in kept
