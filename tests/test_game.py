"""A question has one answer: the window, the commands and Python play the same game."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import explorer
from explorer import Explainer, InputError, pipeline
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.model.features import Feature
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.workspace import lesson_file
from explorer.workspace.lesson import Lesson
from explorer.workspace.results import Results
from explorer.workspace.stages import question_pages, shap_page
from tests import oracle
from tests.test_cli import ask, run

FILES = Path(__file__).parent / "fixtures" / "games"
FEATURES = (*(Feature(c, "colour", c) for c in ("red", "green", "blue")), *map(Feature, "abcd"))
MODEL = Model("colours", Network.random((7, 5, 3), 4), FEATURES, classes=("cat", "dog", "owl"))
CHANCES = Distribution.of_probabilities([0.2, 0.3, 0.5, 0.1, 0.7, 0.4, 0.9])


def saved(tmp_path, lesson):
    lesson_file.save(lesson, tmp_path / "saved.lesson")
    return tmp_path / "saved.lesson"


@pytest.mark.parametrize(
    "game",
    [
        {"class_index": 2, "distribution": CHANCES},
        {"class_index": 0, "distribution": CHANCES, "groups": False},
        {"class_index": 2, "distribution": CHANCES, "focus": (5, 0, 1, 2, 3, 4)},
    ],
)
def test_every_command_plays_a_lessons_game(tmp_path, game):
    lesson = replace(Lesson.of(MODEL, np.array([0, 1, 0, 1, 0, 1, 1])), index="banzhaf").playing(**game)
    path, window = saved(tmp_path, lesson), Results(lesson)
    shown, found = window.value(shap_page.scores).explanation, ask("explain", path)
    assert np.abs(shown.values).max() > 0.01
    assert np.array(found["values"]) == pytest.approx(shown.values)
    assert (found["index"], found["class"], found["features"]) == ("banzhaf", game["class_index"], shown.feature_names)
    assert ask("compile", path)["models"] == window.value(pipeline.models)
    assert ask("reasons", path)["labels"] == [window.label]
    assert ask("count", path)["label_probability"] == pytest.approx(shown.base_values[0])
    assert ask("inspect", path)["features"] == shown.feature_names
    assert ask("inspect", path)["distribution"] == "chosen probabilities"
    assert ask("race", path, "--count", 4, "--allowance", 0)["methods"]["circuit"]["entities"] == 4

    other = replace(MODEL, classifier=Network.random((7, 5, 3), 5))
    explorer.save(other, tmp_path / "other.json")
    expected = explorer.compare(MODEL, other, game["class_index"], game.get("groups", True))
    assert ask("compare", path, tmp_path / "other.json")["disagreements"] == expected.disagreements


def test_options_change_just_their_part_of_a_lessons_game(tmp_path):
    path = saved(tmp_path, Lesson.of(MODEL).playing(class_index=2, distribution=CHANCES))
    expected = Explainer(MODEL, class_index=0, probabilities=CHANCES.probabilities)([0, 0, 1, 1, 1, 0, 0])
    found = ask("explain", path, "--class", 0, "--entity", "0,0,1,1,1,0,0")
    assert np.array(found["values"]) == pytest.approx(expected.values)
    assert "chosen probabilities · for owl" in run("count", path).stderr


def test_a_lesson_that_hides_its_answers_does_not_offer_its_entity(tmp_path):
    result = run("explain", saved(tmp_path, replace(Lesson.of(MODEL), hidden=True)))
    assert (result.exit_code, "give one of --entity" in result.stderr) == (2, True)
    result = run("compile", tmp_path / "saved.lesson")
    assert "the lesson's game" in result.stderr and not any(name in result.output for name in MODEL.classes)


def test_a_view_has_the_windows_game_in_every_format(tmp_path):
    model = explorer.load("digits")
    expected = Explainer(model, marginals=model.entities)(model.entities.bits[0])
    assert run("export", "digits", "--view", "shap", "-o", tmp_path / "s.csv").exit_code == 0
    (row,) = csv.DictReader((tmp_path / "s.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [float(row[f"shap({name})"]) for name in model.feature_names] == pytest.approx(expected.values[0])
    assert row["distribution"] == expected.distribution
    assert ask("explain", "digits", "--entity", ",".join("0" * model.n_features))["distribution"] == "uniform"


@pytest.mark.parametrize(
    "arguments",
    [
        ["tie.lesson"],
        ["tie.lesson", "--entities", FILES / "tie.csv"],
        ["tie.lesson", "--background", FILES / "tie-ref.csv"],
        ["tie.json", "--entities", FILES / "tie.csv", "--background", FILES / "tie-ref.csv"],
    ],
)
def test_the_window_and_the_commands_agree_on_a_tie(arguments):
    window = Results(lesson_file.open_lesson(FILES / "tie.lesson"))
    assert (window.label, window.value(shap_page.scores).explanation.values.tolist()) == (1, [[0, 1]])
    found = ask("explain", FILES / arguments[0], *arguments[1:])
    assert (found["labels"][0], found["values"][0]) == (1, [0, 1])


def test_reasons_compile_only_the_possible_entities():
    model = explorer.load(FILES / "four_groups.json")
    rows = Explainer(model, method="sampling").players.possible_entities()
    labels = model.classifier.predict(rows)
    found = ask("reasons", FILES / "four_groups.json", "--entity", ",".join(map(str, rows[0])))
    kept, flipped = model.indices(found["sufficient"][0]), rows[0].copy()
    flipped[model.indices(found["flips"][0])] ^= 1
    assert set(labels[(rows[:, kept] == rows[0, kept]).all(axis=1)]) == {labels[0]} == set(found["labels"])
    assert model.classifier.predict(flipped[None])[0] != labels[0]
    assert Results(Lesson.of(model, rows[0])).value(question_pages.why).found.flips


def test_ignored_features_are_those_of_players_that_change_no_possible_label():
    rng, counts = np.random.default_rng(0), set()
    for _ in range(40):
        layers = [(rng.choice([-2, 0, 0, 1, 3], (2, 7)).tolist(), rng.integers(-4, 5, 2).tolist()), ([[1, 1]], [-1])]
        model = oracle.model_of(layers, [((1, 2, 3), False), ((5, 6), True)])
        explainer, expected = Explainer(model), []
        rows = explainer.players.possible_entities()
        for members in ([0], [1, 2, 3], [4], [5, 6]):
            others = [tuple(np.delete(row, members)) for row in rows]
            if len(set(zip(others, model.classifier.predict(rows), strict=True))) == len(set(others)):
                expected += [f"x{i + 1}" for i in members]
        assert explainer.ignored_features == expected
        counts.add(len(expected))
    assert len(counts) > 3


@pytest.mark.parametrize("groups", [[["x1", "x2"]], "no"])
def test_groups_are_true_or_false(groups):
    with pytest.raises(InputError, match="groups must be True or False"):
        Explainer(explorer.load("paper"), groups=groups)


def test_real_inputs_have_the_same_explainer():
    explainer = Explainer(explorer.load(FILES / "tie.json"), background=FILES / "tie-ref.csv", focus=["spend"])
    assert type(explainer) is Explainer and explainer([0, 0]).values.tolist() == [[1]]
    assert explainer.interactions([0, 0]).tolist() == [[[1]]]
    assert explainer.reasons([0, 0])[0].sufficient == ["spend"]
    with pytest.raises(InputError, match="no Boolean circuit"):
        Explainer(explainer.model, background=[[0, 1], [1, 0]]).reasons([0, 0])


@pytest.mark.parametrize("name", ["weighted.cnf", "pysdd_weights.cnf"])
@pytest.mark.parametrize("view", [[], ["--view", "cnf"], ["--view", "network"]])
def test_weights_are_the_distribution_and_survive_an_export(tmp_path, name, view):
    assert run("export", FILES / name, *view, "-o", tmp_path / "again.cnf").exit_code == 0
    for path in (FILES / name, tmp_path / "again.cnf"):
        assert explorer.load(path).weights == (0.9, 0.2)
        assert ask("count", path)["label_probability"] == pytest.approx(1 - 0.1 * 0.8)


def test_an_exported_cnf_names_its_game_and_plays_it(tmp_path):
    lesson = Lesson.of(MODEL, np.array([0, 1, 0, 1, 0, 1, 1]))
    path = saved(tmp_path, lesson.playing(class_index=2, distribution=CHANCES, focus=(5, 0, 1, 2, 3, 4)))
    assert run("export", path, "-o", tmp_path / "owl.cnf").exit_code == 0
    assert "c label 1 is owl\nc focus on 6 of 7" in (tmp_path / "owl.cnf").read_text(encoding="utf-8")
    found = ask("explain", tmp_path / "owl.cnf", "--entity", "0,0,1,0,1,0")
    assert np.array(found["values"]) == pytest.approx(
        np.array(ask("explain", path, "--entity", "0,1,0,1,0,0,1")["values"])
    )


def test_a_line_of_weights_must_be_whole_and_prose_stays_prose(tmp_path):
    path = tmp_path / "m.cnf"
    path.write_text("c weights are not given\np cnf 2 1\n1 2 0\n", encoding="utf-8")
    assert explorer.load(path).weights == ()
    path.write_text("c weights 0.9 0.1 0.2\np cnf 2 1\n1 2 0\n", encoding="utf-8")
    with pytest.raises(InputError, match="line 1: 'c weights' has 3 numbers"):
        explorer.load(path)


@pytest.mark.parametrize(("groups", "flips"), [(True, {"red", "green"}), (False, {"red"})])
def test_the_window_and_the_commands_flip_the_same_players(tmp_path, groups, flips):
    is_red = Model("red", Network.from_real([([[1, 0]], [0])]), FEATURES[:2])
    lesson = Lesson.of(is_red, np.array([1, 0], dtype=np.uint8)).playing(groups=groups)
    assert {is_red.feature_names[i] for i in Results(lesson).value(question_pages.why).found.flips} == flips
    assert set(ask("reasons", saved(tmp_path, lesson))["flips"][0]) == flips


def test_inspect_goes_through_a_lessons_table(tmp_path):
    votes = EntityTable("votes.csv", np.array([[1, 1, 1, 0, 0], [1, 1, 1, 1, 1]], dtype=np.uint8), np.array([4, 1]))
    lesson = replace(lesson_file.open_lesson("majority"), table=votes)
    assert Results(lesson).value(question_pages.robustness)[1] == [4, 0, 1]
    assert ask("inspect", saved(tmp_path, lesson))["table_robustness"] == [4, 0, 1]


def test_weights_survive_as_a_saved_network(tmp_path):
    explorer.save(explorer.as_network(explorer.load(FILES / "weighted.cnf")), tmp_path / "network.json")
    assert ask("explain", tmp_path / "network.json", "--entity", "1,1")["base_values"] == pytest.approx([1 - 0.1 * 0.8])
