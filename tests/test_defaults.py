"""What a user gets without asking."""

import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from explorer import Explainer, InputError, ModelNote, load
from explorer.cli import program
from explorer.logic.options import Options
from explorer.model.entities import all_entities
from explorer.model.features import Feature, one_hot_groups
from explorer.model.players import Players
from explorer.workspace import lesson_file
from explorer.workspace.history import History
from explorer.workspace.lesson import Lesson
from explorer.workspace.results import Results
from explorer.workspace.stages import shap_page


def run(*arguments):
    return json.loads(CliRunner().invoke(program, [*arguments, "--json"], catch_exceptions=False).stdout)


def test_groups_are_the_players_in_python_on_the_command_line_and_in_the_window():
    model = load("housing")
    entity = model.entities.bits[0]
    typed = ",".join(map(str, entity))
    grouped = Explainer(model, groups=True, method="network-black-box")(entity)
    assert grouped.feature_names[0] == "ocean_proximity"
    for values in (
        Explainer(model)(entity).values,
        run("explain", "housing", "--entity", typed)["values"],
        Results(Lesson.of(model)).value(shap_page.scores).explanation.values,
    ):
        assert np.array(values) == pytest.approx(grouped.values, abs=1e-14)
    assert run("explain", "housing", "--entity", typed, "--no-groups")["features"] == list(model.feature_names)


def test_all_lists_the_possible_entities_except_in_predict():
    every = all_entities(13)
    labels = np.array(run("predict", "housing", "--all")["labels"])
    assert len(labels) == 8192
    assert run("explain", "housing", "--all")["labels"] == labels[every[:, :5].sum(axis=1) == 1].tolist()
    assert run("explain", "housing", "--all", "--no-groups")["labels"] == labels.tolist()


def test_possible_entities_count_up_in_binary_when_groups_are_scattered():
    features = [Feature("a", "g", "a"), Feature("x"), Feature("p", "h", "p", or_none=True), Feature("b", "g", "b")]
    features += [Feature("q", "h", "q"), Feature("y")]
    every = all_entities(6)
    expected = every[(every[:, 0] + every[:, 3] == 1) & (every[:, 2] + every[:, 4] <= 1)]
    players = Players(tuple(f.name for f in features), one_hot_groups(features))
    assert players.possible_entities().tolist() == expected.tolist()


def test_a_focus_that_splits_a_group_is_refused_in_python_and_in_a_lesson():
    model = load("housing")
    with pytest.raises(InputError, match="splits the one-hot group"):
        Explainer(model, focus=["INLAND"])
    with pytest.raises(InputError, match="splits the one-hot group"):
        Lesson.of(model).playing(focus=(1,)).check()


@pytest.mark.parametrize(
    ("saved", "groups", "players"),
    [
        ({}, False, 13),
        ({"groups": False}, False, 13),
        ({"groups": True}, True, 9),
        ({"groups": True, "focus": [1, 2, 7]}, False, 3),
    ],
)
def test_a_lesson_of_format_1_keeps_its_game(saved, groups, players):
    document = json.loads(lesson_file.to_text(Lesson.of(load("housing"))))
    del document["groups"]
    lesson = lesson_file.from_text(json.dumps(document | {"lesson": 1} | saved).encode())
    assert (lesson.game.groups, len(Results(lesson).players)) == (groups, players)


def test_a_models_notes_are_warnings_in_python(tmp_path):
    (tmp_path / "m.json").write_text(
        '{"notes": ["Mind the tie."], "layers": [{"weights": [[1, 1]]}]}', encoding="utf-8"
    )
    with pytest.warns(ModelNote, match="Mind the tie"):
        load(tmp_path / "m.json")


def test_undo_after_a_reorder_undoes_the_reorder():
    first, history = Lesson.of(load("paper")), History()
    edited = replace(first, model=replace(first.model, classifier=first.model.network.with_neuron(0, 0, [1, 1, 1], 0)))
    reordered = replace(edited, options=Options(order=(2, 0, 1)))
    history.record(first, edited)
    history.record(edited, reordered)
    assert history.undo(reordered) == edited
    assert history.undo(edited) == first
    assert history.redo(history.redo(first)) == reordered
