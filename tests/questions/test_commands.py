import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import explorer
from explorer.cli import program

FILES = Path(__file__).parents[1] / "fixtures" / "logic"


def run(*arguments):
    return CliRunner().invoke(program, list(map(str, arguments)))


def ask(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.fixture
def pairs(tmp_path):
    (tmp_path / "pairs.formula").write_text("(a & b) | (c & ~d)\n", encoding="utf-8")
    return tmp_path / "pairs.formula"


def test_auxiliary_variables_are_no_features():
    found = ask("compile", FILES / "projected.cnf")
    assert (found["features"], found["models"]) == (2, 4)


def test_a_files_weights_are_its_distribution_unless_another_is_given():
    found = ask("explain", FILES / "weighted.cnf", "--all")
    assert found["distribution"] == "the weights in the model's file"
    assert found["base_values"] == pytest.approx([0.95] * 4)
    assert found["values"][0] == pytest.approx([-0.675, -0.275])
    assert ask("explain", FILES / "weighted.cnf", "--all", "--probabilities", "0.5,0.5")["base_values"][0] == 0.75


def test_reasons_under_a_focus_say_what_is_held():
    arguments = "reasons", FILES / "and3.json", "--entity", "1,1,1"
    assert (
        "only with the other features held at the entity's values: b = 1, c = 1"
        in run(*arguments, "--focus", "a").stdout
    )
    assert ask(*arguments, "--focus", "a")["focused"] is True
    assert ask(*arguments)["focused"] is False
    (reason,) = explorer.Explainer(explorer.load(FILES / "and3.json"), focus=["a"]).reasons([1, 1, 1])
    assert (reason.values, reason.focused) == ({"a": 1}, True)
    assert reason == explorer.Reason(["a"], ["a"])


def test_every_reason(pairs):
    arguments = "reasons", pairs, "--entity", "1,1,1,0", "--every", "--keep", "a"
    found = ask(*arguments)
    assert sorted(found["all_sufficient"][0]) == [["a", "b"], ["c", "d"]]
    assert sorted(found["all_contrastive"][0]) == [["a", "c"], ["a", "d"], ["b", "c"], ["b", "d"]]
    assert (found["necessary"], found["relevant"], found["complete"]) == ([[]], [list("abcd")], [True])
    assert found["probability"] == [0.625]
    assert ask(*arguments, "--limit", "2")["complete"] == [False]
    assert "4 contrastive explanations, of which the 2 shortest are" in run(*arguments, "--limit", "2").stdout


def test_inspect(pairs):
    found = ask("inspect", pairs, "--protected", "d")
    assert found["direction"] == {"a": "up", "b": "up", "c": "up", "d": "down"}
    assert found["influence"] == dict.fromkeys("abcd", 0.375)
    assert (found["robustness"], found["protected"]["decisions"]) == ([14, 2], 6)
    assert "d alone decides 6 entities" in run("inspect", pairs, "--protected", "d").stdout
    assert ask("inspect", "housing")["entities"] == 1280
    assert ask("inspect", "housing", "--no-groups")["entities"] == 8192


def test_count(pairs):
    found = ask("count", pairs, "--where", "a and not b")
    assert (found["entities"], found["models"]) == (4, 1)
    found = ask("count", pairs, "--entity", "1,1,0,0", "--radius", "1", "--where", "¬d")
    assert (found["entities"], found["models"]) == (4, 2)
    assert "7" in run("count", pairs).stdout


def test_compare(pairs, tmp_path):
    (tmp_path / "other.formula").write_text("~d & c | b & a & d", encoding="utf-8")
    found = ask("compare", pairs, tmp_path / "other.formula")
    assert (found["disagreements"], found["example"]) == (1, [1, 1, 0, 0])
    assert ask("compare", "housing", "housing")["example"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("count", "--where", "a & e"), "column 5: no feature is named 'e'"),
        (("count", "--radius", "1"), "needs an entity"),
        (("count", "--entity", "1,1,1,1"), "needs --radius"),
        (("inspect", "--focus", "a"), "a focus needs an entity"),
        (("inspect", "--protected", "e"), "no feature is named 'e'"),
    ],
)
def test_a_question_that_makes_no_sense_is_refused(pairs, arguments, message):
    result = run(arguments[0], pairs, *arguments[1:])
    assert result.exit_code == 2
    assert message in result.stderr
