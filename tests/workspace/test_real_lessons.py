"""Lessons on a network with real inputs: new ones, and those of earlier formats, beside the definition of Shap."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import explorer
from explorer import InputError, pipeline
from explorer.model import editing
from explorer.model.entities import EntityTable
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.real import RealNetwork
from explorer.workspace import between, lesson_file, own_rows
from explorer.workspace.lesson import Lesson, Selection, TourStep
from explorer.workspace.results import Results
from explorer.workspace.session import Session
from explorer.workspace.stages import estimates
from explorer.workspace.tour import scene_of
from tests import oracle
from tests.test_cli import run

FILES = Path(__file__).parents[1] / "fixtures" / "lessons"


def by_definition(model, k, entity, reference, players, is_on=None, chances=None):
    """From the real network's own answer for each mixture of the two rows."""
    n, labels = len(players), {}
    for settings in oracle.cube(n):
        row = np.array(reference, dtype=float)
        for features, on in zip(players, settings, strict=True):
            row[features] = np.array(entity)[features] if on else row[features]
        labels[settings] = int(model.classifier.predict(row[None])[0] == k)
    game = oracle.game(labels, is_on or (1,) * n, oracle.product_rows(chances or [0] * n))
    return pytest.approx([float(score) for score in oracle.scores(game)])


def scores(lesson):
    return Results(lesson).value(estimates.scores).explanation.values[0].tolist()


def reopened(lesson):
    return lesson_file.from_text(lesson_file.to_text(lesson).encode())


def numbers(seed, n=5):
    rng = np.random.default_rng(seed)
    model = Model.of(RealNetwork(rng.normal(size=(6, n)), rng.normal(size=6) / 2, Network.random((6, 3), seed)))
    rows = rng.normal(size=(12, n)) * 3
    return between.with_table(Lesson.of(model), EntityTable("mine", rows, np.ones(12, dtype=np.int64)))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["blank", "row", "nearest", "typed"])
def test_every_kind_of_reference_has_the_definitions_scores(seed, kind):
    session = Session(numbers(seed))
    model, rows = session.whole.model, session.whole.table.bits
    classes, typed = model.classifier.predict(rows), (1.5, -2.0, rows[2, 2].item(), 0.25, -7.0)
    distance = (np.abs(rows - rows[2]) / (rows.max(axis=0) - rows.min(axis=0))).sum(axis=1)
    nearest = min(np.flatnonzero(classes != classes[2]), key=distance.__getitem__)
    reference = {"blank": np.zeros(5), "row": rows[5], "nearest": rows[nearest], "typed": typed}[kind]
    session.pick(2)
    session.compare(reference=kind, row=5, values=typed)
    session.flip(1)
    expected = by_definition(model, classes[2], rows[2], reference, [[i] for i in range(5)], (1, 0, 1, 1, 1))
    assert scores(session.lesson) == expected
    assert scores(reopened(session.lesson)) == expected


def test_a_switch_that_is_off_stays_off_under_its_new_name():
    session = Session(numbers(0))
    session.flip(1)
    session.select(Selection("feature", 3))
    session.edit(session.whole.model.renamed(list("abcde")))
    assert (session.lesson.entity, session.lesson.selection.index) == ((1, 0, 1, 1, 1), 3)


def test_a_wide_network_opens_on_groups_and_can_show_every_feature():
    rng, session = np.random.default_rng(0), Session(numbers(0))
    session.start(Lesson.of(Model.of(RealNetwork(rng.normal(size=(16, 60)), np.zeros(16), Network.random((16, 1))))))
    session.compare(reference="typed", values=(-1.0,) * 60)
    assert session.model.n_features == 18
    session.become(between.on_every_feature(session.lesson))
    assert (session.model.n_features, session.lesson.pair.reference.kind) == (60, "typed")
    assert session.results.is_too_large


def test_no_number_of_a_table_that_is_left_out_is_saved():
    lesson = numbers(1)
    rows = lesson.table.bits
    typed = between.against(lesson, reference="typed", values=(0.5, *rows[3, 1:].tolist()))
    lesson, own = replace(lesson, tour=(TourStep("Typed", scene_of(typed)),)), [lesson.table.counts]
    assert own_rows.needs(between.against(replace(lesson, tour=()), reference="blank"), own)
    assert repr(rows[3, 1].item()) in lesson_file.to_text(lesson)
    text = lesson_file.to_text(own_rows.without(lesson, own))
    assert not any(repr(number) in text for number in rows.ravel().tolist())


def test_a_command_writes_a_lesson_between_the_rows_that_it_is_given(tmp_path):
    lesson = numbers(2)
    model, rows = lesson.model, lesson.table.bits
    explorer.save(model, tmp_path / "net.json")
    np.savetxt(tmp_path / "one.csv", rows[4:5], delimiter=",", fmt="%.17g")
    given = [f"--entity={','.join(map(repr, rows[1].tolist()))}", "--background", tmp_path / "one.csv"]
    assert run("export", tmp_path / "net.json", *given, "--class", 2, "-o", tmp_path / "a.lesson").exit_code == 0
    expected = by_definition(model, 2, rows[1], rows[4], [[i] for i in range(5)])
    assert json.loads(run("explain", tmp_path / "a.lesson", "--json").stdout)["values"][0] == expected


def test_a_lesson_of_version_0_2_0_opens_whole():
    old = json.loads((FILES / "format-2-real.lesson").read_text())["model"]["real"]
    lesson = lesson_file.open_lesson(FILES / "format-2-real.lesson")
    rows, model, single = old["rows"], lesson.model, [[i] for i in range(4)]
    assert (lesson.table.bits.tolist(), lesson.row, lesson.between.reference, lesson.between.row) == (rows, 2, "row", 4)
    assert (between.shown(lesson).options.order, lesson.selection) == ((3, 1, 0, 2), Selection("feature", 3))
    assert [step.ask for step in lesson.tour] == ["nothing", "score", "nothing", "nothing", "nothing", "label"]
    typed = [2.5, -1, 0.25, 3], [-3, 1.5, 0, -2]
    expected = [
        by_definition(model, 1, rows[2], rows[4], single),
        by_definition(model, 1, rows[2], rows[4], single, (1, 0, 1, 1)),
        by_definition(model, 1, typed[0], [-3, -1, 0.25, -2], [[0], [3]]),
        by_definition(model, 1, *typed, single, chances=[0.5] * 4),
        by_definition(model, 1, *typed, single, chances=[0.1, 0.5, 0.7, 1]),
        by_definition(model, 1, rows[2], rows[4], single),
    ]
    assert [scores(step.scene) for step in lesson.tour] == expected
    assert between.shown(lesson).entity == (1, 0, 1, 1)
    assert reopened(lesson) == lesson


def test_a_model_of_version_0_2_0_opens_between_the_rows_that_it_holds():
    lesson = lesson_file.open_lesson(FILES / "format-2-real.json")
    step = lesson_file.open_lesson(FILES / "format-2-real.lesson").tour[0].scene
    assert (lesson.model, lesson.table, scores(lesson)) == (step.model, step.table, scores(step))
    assert explorer.load(FILES / "format-2-real.json") == step.model


def test_a_lesson_of_format_3_keeps_its_regions():
    old = json.loads((FILES / "format-3-real.lesson").read_text())["model"]["real"]
    lesson = lesson_file.open_lesson(FILES / "format-3-real.lesson")
    pixels, regions, one_off, own_regions, again = (step.scene for step in lesson.tour)
    entity, reference, model = old["entity"], old["reference"], lesson.model
    tiles, first_off = [[0, 1, 4, 5], [2, 3, 6, 7], [8, 9, 12, 13], [10, 11, 14, 15]], [reference[0], *entity[1:]]
    assert scores(regions) == by_definition(model, 0, first_off, reference, tiles)
    assert scores(own_regions) == by_definition(model, 0, entity, reference, tiles)
    assert between.shown(one_off).entity == between.shown(lesson).entity == (1, 0, 1, 1)
    assert again == pixels and Results(pixels).value(pipeline.sdd).size == 1478
    assert reopened(lesson) == lesson


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"reference": [-3.0, ', '"reference": [', "for each feature"),
        ('"reference": [-3.0', '"reference": ["much"', "between"),
        ('"entity": [2.5', '"entity": [1e200', "finite number"),
    ],
)
def test_a_damaged_pair_is_named(old, new, message):
    text = (FILES / "format-2-real.lesson").read_text()
    assert old in text
    with pytest.raises(InputError, match=message):
        lesson_file.from_text(text.replace(old, new).encode())


def test_a_selected_neuron_is_saved_and_outlasts_an_edit():
    session = Session(numbers(0))
    session.select(neuron := Selection("neuron", 2, 1))
    session.edit(editing.flip_weight(session.model, 1, 2, 0))
    assert session.lesson.selection == reopened(session.lesson).selection == neuron
    assert between.shown(replace(session.whole, selection=Selection("neuron", 3, 1))).selection is None


def test_commands_take_the_switches_of_a_lesson_and_rows_for_its_network(tmp_path):
    path = FILES / "format-2-real.lesson"
    lesson = lesson_file.open_lesson(path)
    assert json.loads(run("inspect", path, "--json").stdout)["entities"] == 16
    (tmp_path / "names.csv").write_text("a,b,c,d\n1,2,3,4\n")
    found = json.loads(run("explain", path, "--names", tmp_path / "names.csv", "--json").stdout)
    assert found["values"][0] == scores(lesson) != scores(lesson.tour[0].scene)

    found = json.loads(run("explain", path, "--entity=-3,1,0,2", "--json").stdout)  # the lesson has an order
    single = [[i] for i in range(4)]
    assert found["values"][0] == by_definition(lesson.model, 1, [-3, 1, 0, 2], lesson.table.bits[4], single)


def test_a_typed_entity_is_an_edit_and_picking_a_row_is_not(tmp_path):
    session = Session(numbers(0), path=tmp_path / "a.lesson")
    session.pick(3)
    picked, typed = session.whole.entity, (1.5, -2.0, 7.0, 0.25, -7.0)
    assert not session.modified and not session.history.undos
    session.become(between.with_entity(session.whole, np.array(typed)))
    assert session.modified
    session.pick(5)
    session.undo()
    assert session.whole.entity == typed
    session.undo()
    assert (session.whole.entity, session.whole.row, session.modified) == (picked, 3, False)
    session.redo()
    assert session.whole.entity == typed


def test_random_keeps_typed_numbers_and_throws_the_switches():
    typed, seen = (1.5, -2.0, 7.0, 0.25, -7.0), set()
    session = Session(Lesson.of(numbers(0).model, np.array(typed)))
    for _ in range(12):
        session.randomise()
        seen.add(session.lesson.entity)
    assert session.whole.entity == typed and len(seen) > 1


def test_a_switch_stays_off_when_its_renaming_is_undone():
    session = Session(numbers(0))
    session.flip(1)
    session.edit(session.whole.model.renamed(list("abcde")))
    session.undo()
    assert session.lesson.entity == (1, 0, 1, 1, 1)


def test_a_constant_column_has_no_say_in_which_row_is_nearest():
    lesson = numbers(0)
    rows, predict = lesson.table.bits, lesson.model.classifier.predict
    rows[:, 0] = 0
    for own in rows:
        entity = np.array([0.01, *own[1:]])
        distance = (np.abs(rows - entity)[:, 1:] / np.ptp(rows[:, 1:], axis=0)).sum(axis=1)
        nearest = min(np.flatnonzero(predict(rows) != predict(entity[None])), key=distance.__getitem__)
        small = between.shown(between.against(between.with_entity(lesson, entity), reference="nearest"))
        assert small.pair.reference.values.tolist() == rows[nearest].tolist()


def test_an_export_with_other_entities_keeps_the_lessons_reference(tmp_path):
    path, rows = FILES / "format-2-real.lesson", [[-3, 1, 0, 2], [2, -1, 1, 3], [0, 5, -4, 1]]
    np.savetxt(tmp_path / "rows.csv", rows, delimiter=",")
    assert run("export", path, "--entities", tmp_path / "rows.csv", "-o", tmp_path / "a.lesson").exit_code == 0
    old, single = lesson_file.open_lesson(path), [[i] for i in range(4)]
    expected = by_definition(old.model, 1, rows[0], old.table.bits[4], single)
    assert scores(lesson_file.open_lesson(tmp_path / "a.lesson")) == expected


def test_a_web_page_has_a_background_row_only_by_choice(tmp_path):
    (tmp_path / "one.csv").write_text("1.25,-7.5,3,4\n")
    given = ["--background", tmp_path / "one.csv", "--view", "page", "-o", tmp_path / "a.html"]
    assert "--with-rows" in run("export", FILES / "format-2-real.lesson", *given).output
    assert not (tmp_path / "a.html").exists()


@pytest.mark.parametrize("has_table", [False, True])
def test_typed_numbers_are_saved_only_by_choice(tmp_path, has_table):
    entity, reference = (1.5125, -2.0, 7.0, 0.25, -7.0), (0.0, 3.0625, 1.0, 1.0, 1.0)
    session = Session(numbers(0) if has_table else Lesson.of(numbers(0).model), path=tmp_path / "a.lesson")
    assert not session.private_rows
    session.become(between.with_entity(session.whole, np.array(entity)))
    session.compare(reference="typed", values=reference)
    session.change(tour=(TourStep("Typed", scene_of(session.lesson)),))
    lesson, own = session.whole, session.private_rows
    assert own_rows.needs(lesson, own)
    for number in ("1.5125", "3.0625"):
        assert number in lesson_file.to_text(lesson)
        assert number not in lesson_file.to_text(reopened(own_rows.without(lesson, own)))
    session.open(reopened(lesson), tmp_path / "a.lesson")
    session.edit(session.whole.model.renamed(list("abcde")))
    assert not session.private_rows
