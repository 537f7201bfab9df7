"""A network that doesn't compile, between its entity and a reference."""

import csv
import re
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from explorer import budget, load, save
from explorer.commands.export import export
from explorer.export.views import entity
from explorer.gui.views.game import GamePanel
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.regions import tiles
from explorer.workspace import between, lesson_file, own_rows
from explorer.workspace.lesson import Lesson
from explorer.workspace.results import Results
from explorer.workspace.session import Session
from explorer.workspace.stages import estimates, question_pages
from explorer.workspace.tour import at_step
from tests import oracle
from tests.gui import legible
from tests.gui.driver import LEFT, click, go, settle
from tests.test_cli import run
from tests.workspace.test_real_lessons import FILES, numbers, scores
from tests.workspace.test_real_lessons import by_definition as real_by_definition


def pictures(seed=0):
    """6×6 pixels and three classes."""
    rows = np.random.default_rng(seed).integers(2, size=(8, 36), dtype=np.uint8)
    model = Model.of(Network.random((36, 7, 3), seed))
    return replace(model, grid=(6, 6), entities=EntityTable("mine", rows, np.ones(8, dtype=np.int64)))


def by_definition(model, players, bits, references, class_index):
    """Each player's Shap score, from the whole network's answers."""
    scores = []
    for reference in references:
        mixed = np.tile(reference, (2 ** len(players), 1))
        for row, settings in zip(mixed, oracle.cube(len(players)), strict=True):
            chosen = [i for (_, features), on in zip(players, settings, strict=True) if on for i in features]
            row[chosen] = bits[chosen]
        labels = (model.network.predict(mixed) == class_index).astype(int).tolist()
        table, n = dict(zip(oracle.cube(len(players)), labels, strict=True)), len(players)
        scores.append(oracle.scores(oracle.game(table, (1,) * n, oracle.product_rows([0] * n))))
    return dict(zip(dict(players), np.array(scores, dtype=float).mean(axis=0), strict=True))


def shown_scores(results):
    found = results.value(estimates.scores).explanation
    assert not found.estimated
    return dict(zip(found.feature_names, found.values[0], strict=True))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("reference", ["blank", "row", "nearest"])
def test_the_regions_scores_are_the_definitions(seed, reference):
    model = pictures(seed)
    rows, classes = model.entities.bits, model.network.predict(model.entities.bits)
    others = sorted(np.flatnonzero(classes != classes[0]), key=lambda k: (rows[k] != rows[0]).sum())
    expected = {"blank": 0 * rows[0], "row": rows[3], "nearest": rows[others[0]]}[reference]
    results = Results(between.against(Lesson.of(model), reference=reference, row=3, regions=3))
    assert shown_scores(results) == pytest.approx(
        by_definition(model, tiles(model, 3), rows[0], [expected], classes[0])
    )


@pytest.mark.parametrize("n_rows", [1, 4])
@pytest.mark.parametrize("players", ["regions", "named_groups"])
def test_a_saved_game_with_its_own_players_is_the_one_that_is_played(tmp_path, n_rows, players):
    model = pictures(1)
    rows, halves = model.entities.bits, (("top", tuple(range(18))), ("bottom", tuple(range(18, 36))))
    background = Distribution("background", table=EntityTable("some", rows[-n_rows:], np.ones(n_rows, dtype=np.int64)))
    lesson = Lesson.of(model).playing(distribution=background, **{players: 3 if players == "regions" else halves})
    lesson_file.save(lesson, tmp_path / "a.lesson")
    seats = tiles(model, 3) if players == "regions" else halves
    expected = by_definition(model, seats, rows[0], rows[-n_rows:], lesson.game.class_index)
    assert any(expected.values())
    assert shown_scores(Results(lesson_file.open_lesson(tmp_path / "a.lesson"))) == pytest.approx(expected)


def test_the_commands_play_the_game_that_the_window_showed(tmp_path, monkeypatch):
    lesson = between.against(Lesson.of(pictures(1)), reference="row", row=5, regions=3)
    lesson_file.save(lesson, tmp_path / "a.lesson")
    monkeypatch.chdir(tmp_path)
    for name in ("a.csv", "a.sdd"):
        assert CliRunner().invoke(export, ["a.lesson", "-o", name]).exit_code == 0
    (written,) = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    shown = shown_scores(Results(lesson))
    assert any(shown.values())
    assert {name: float(written[f"shap({name})"]) for name in shown} == pytest.approx(shown)
    assert "c var 4 tile_2_2" in (tmp_path / "a.sdd").read_text()


def test_a_class_that_a_command_writes_into_a_lesson_is_the_one_shown(tmp_path, monkeypatch):
    lesson = between.against(Lesson.of(pictures(1)), regions=3)
    lesson_file.save(lesson, tmp_path / "a.lesson")
    monkeypatch.chdir(tmp_path)
    other = (lesson.game.class_index + 1) % 3
    assert CliRunner().invoke(export, ["a.lesson", "--class", str(other), "-o", "b.lesson"]).exit_code == 0
    assert between.shown(lesson_file.open_lesson("b.lesson")).game.class_index == other


def test_what_is_saved_and_undone_is_the_whole_model():
    model = pictures()
    session = Session(Lesson.of(model))
    session.compare(reference="row", row=2, regions=2)
    session.flip(1)
    session.change(options=replace(session.lesson.options, order=tuple(range(session.model.n_features))[::-1]))
    assert not session.modified
    again = lesson_file.from_text(lesson_file.to_text(session.lesson).encode())
    assert again.model == model
    shown = between.shown(again)
    assert (shown.entity, shown.options) == (session.lesson.entity, session.lesson.options)
    assert shown.entity[1] == 0
    session.play(class_index=(session.lesson.game.class_index + 1) % 3)
    assert session.history.undos[-1].model is model
    own = [model.entities.counts]
    assert own_rows.needs(session.whole, own)
    assert own_rows.without(session.whole, own).between.reference == "blank"


def test_a_new_reference_is_an_edit_and_a_switch_is_not(tmp_path):
    session = Session(between.against(Lesson.of(pictures()), regions=3), path=tmp_path / "a.lesson")
    session.flip(0)
    assert not session.modified
    session.compare(reference="row", row=2)
    assert session.modified
    session.undo()
    assert (session.lesson.pair.reference.name, session.modified) == ("a blank picture", False)
    session.redo()
    assert session.lesson.pair.reference.name == "row 3"


def test_undo_goes_back_to_the_predicted_class():
    model = pictures()
    session, classes = Session(between.against(Lesson.of(model), regions=3)), model.network.predict(model.entities.bits)
    row = int(np.flatnonzero(classes != classes[0])[0])
    session.pick(row)
    session.play(class_index=int(3 - classes[0] - classes[row]))
    session.undo()
    assert session.lesson.game.class_index == classes[row]


def test_a_reference_that_is_left_out_is_not_saved_as_probabilities():
    model = pictures()
    secret = EntityTable("secret", model.entities.bits[3:4], np.ones(1, dtype=np.int64))
    lesson = Lesson.of(model).playing(distribution=Distribution("background", table=secret), regions=3)
    assert own_rows.without(lesson, [secret.counts]).game.distribution == Distribution()


def test_a_network_goes_between_only_once_compiling_is_refused():
    model, session = Model.of(Network.random((44, 30, 1), 0)), Session(Lesson.of(load("paper")))
    session.start(Lesson.of(load("housing")))
    assert not session.lesson.is_between
    with budget.within(replace(budget.current(), memory=2**22)):
        session.start(Lesson.of(model, np.ones(44, dtype=np.uint8)))
    groups = [features for _, features in session.lesson.pair.game.named_groups]
    assert (len(groups), sorted(sum(groups, ()))) == (18, list(range(44)))


def test_counting_near_the_entity_needs_no_circuit():
    lesson = Lesson.of(load("mnist10"))
    lesson = replace(
        lesson, entity=tuple(np.tri(28, dtype=int).ravel().tolist()), inquiry=replace(lesson.inquiry, radius=1)
    )
    labels = lesson.model.network.predict(np.vstack([lesson.bits, lesson.bits ^ np.eye(784, dtype=np.uint8)]))
    found = Results(lesson.playing(class_index=int(labels[0]))).value(question_pages.count)
    assert (found.entities, found.models) == (785, (labels == labels[0]).sum())


def test_mnist10_opens_exactly_and_follows_a_stroke(open_window):
    window = open_window()
    window.files.open_example("mnist10")
    go(window, "sdd")
    doc, drawing = window.doc, go(window, "overview").drawing
    assert "a blank picture only, over 16 regions of 4×4" in entity.whose_circuit(doc.lesson)
    assert window.between.isVisible()
    assert sum(shown_scores(doc.results).values()) == pytest.approx(1)

    click(window.between.choose)
    click(window.between.panel.kind.buttons["nearest"])
    click(window.between.panel.leave)
    settle(window)
    assert "nearest" in entity.whose_circuit(doc.lesson)
    assert not legible.faults(window)

    doc.compare(reference="blank")
    click(drawing.clear)
    assert list(shown_scores(doc.results).values()) == [0]
    QTest.mousePress(drawing.pad, LEFT, pos=drawing.pad.rect().center())
    QTest.mouseMove(drawing.pad, drawing.pad.rect().center() + QPoint(0, 80))
    QTest.mouseRelease(drawing.pad, LEFT)
    predicted, blank = doc.whole.model.network.predict(np.array([doc.whole.bits, 0 * doc.whole.bits]))
    assert doc.whole.bits.any()
    assert doc.lesson.game.class_index == predicted
    assert sum(shown_scores(doc.results).values()) == pytest.approx(int(predicted != blank))
    whole = between.on_every_feature(doc.lesson)
    assert (whole.between, whole.entity, whole.game.class_index) == (None, doc.whole.entity, predicted)


def test_the_tour_of_the_8_points_at_the_right_regions():
    lesson = lesson_file.open_tour("regions")
    blank, three = (Results(at_step(lesson, step)) for step in (2, 3))
    scores = shown_scores(blank)
    assert (len(scores), max(scores, key=scores.get)) == (16, "tile_4_4")
    assert shown_scores(three)["tile_4_3"] > 0.9
    assert three.value(question_pages.why).every.necessary == ["tile_4_3"]


def test_an_exported_picture_says_whose_circuit_it_is(tmp_path):
    assert run("export", "mnist10", "--view", "sdd", "-o", tmp_path / "sdd.svg").exit_code == 0
    words = " ".join(re.findall(r"<text[^>]*>([^<]*)", (tmp_path / "sdd.svg").read_text(encoding="utf-8")))
    assert "between this picture and a blank picture only" in words


def test_an_export_between_two_rows_keeps_the_class_that_was_asked_for(tmp_path):
    assert run("export", "mnist10", "--view", "sdd", "--class", 3, "-o", tmp_path / "sdd.svg").exit_code == 0
    assert "⊤ is “3”" in (tmp_path / "sdd.svg").read_text(encoding="utf-8")
    assert run("export", "mnist10", "--view", "cnf", "-o", tmp_path / "cnf.tex").exit_code == 0
    assert "between this picture and a blank picture" in (tmp_path / "cnf.tex").read_text(encoding="utf-8")
    assert run("export", "mnist10", "--view", "sdd", "--subject", "r9c9", "-o", tmp_path / "x.svg").exit_code == 3


def test_a_reference_that_is_not_to_be_had_is_shown_as_blank_and_says_why(open_window):
    window, model = open_window(), pictures()
    alike = model.entities.bits[
        model.network.predict(model.entities.bits) == model.network.predict(model.entities.bits)[0]
    ]
    table = EntityTable("alike", alike, np.ones(len(alike), dtype=np.int64))
    window.doc.open(between.with_table(between.against(Lesson.of(model), reference="row", row=7, regions=3), table))
    click(window.between.choose)
    panel = window.between.panel
    assert (panel.kind.value, panel.row.isVisible()) == ("blank", False)
    assert panel.instead.text() == "There is no row 8, so the reference is blank."
    assert entity.whose_circuit(window.doc.lesson).startswith("There is no row 8, so this is the circuit between")
    for _ in range(2):
        click(panel.kind.buttons["nearest"])
        assert panel.kind.buttons["blank"].isChecked() and "No row has another class" in panel.instead.text()
    click(panel.kind.buttons["row"])
    assert (panel.kind.value, panel.row.value(), panel.instead.isVisible()) == ("row", len(alike), False)
    click(window.between.panel.leave)


def test_a_circuit_against_the_first_of_several_rows_says_so(open_window):
    window, model = open_window(), pictures(1)
    window.doc.open(Lesson.of(model).playing(distribution=Distribution("background", table=model.entities), regions=3))
    click(window.between.choose)
    assert "the background's first row" in window.between.text.text()
    assert "first row, and the scores all" in window.between.panel.instead.text()
    click(window.between.panel.leave)


@pytest.mark.parametrize(("view", "name"), [("sdd", "a.svg"), ("page", "a.html")])
def test_every_export_goes_between_by_the_windows_rule(tmp_path, monkeypatch, view, name):
    """This network is not plainly too large, and is only refused."""
    monkeypatch.setattr("explorer.export.web.page.write_page", lambda path, lesson, scoring: shown.append(lesson))
    save(Model.of(Network.random((44, 30, 1), 0)), tmp_path / "net.json")
    shown, session = [], Session(Lesson.of(load("paper")))
    with budget.within(replace(budget.current(), memory=2**22)):
        session.start(lesson_file.open_lesson(tmp_path / "net.json"))
        result = CliRunner().invoke(export, [str(tmp_path / "net.json"), "--view", view, "-o", str(tmp_path / name)])
    assert (result.exit_code, result.stderr) == (0, f"Note: {entity.whose_circuit(session.lesson)}\n")
    assert shown == [session.whole] * (view == "page")


def test_the_references_panel_covers_nothing_and_stands_in_for_a_tours_column(open_window):
    window = open_window()
    window.doc.open(lesson_file.open_lesson(FILES / "format-2-real.lesson"))
    window.doc.rewind_tour()
    size = window.size()
    click(window.between.choose)
    panel = window.between.panel
    for page in ("sdd", "shap", "data", "overview"):
        go(window, page)
        assert window.stack.geometry().right() < panel.x() and window.size() == size
    assert panel.isVisible() and not window.tour.isVisible()
    window.files.turn_tour(1)
    assert window.tour.isVisible() and not panel.isVisible()


def test_real_inputs_go_to_sliders_and_back(open_window):
    window, single = open_window(), [[i] for i in range(5)]
    window.doc.open(lesson := numbers(1))
    doc, game, rows = window.doc, GamePanel(window.doc), lesson.table.bits
    game.show()
    click(game.distribution.buttons["probabilities"])
    game.sliders.sliders[2].setValue(90)
    doc.compare(row=7)
    pair = lesson.model, doc.lesson.game.class_index, rows[0], rows[7], single
    assert scores(doc.lesson) == real_by_definition(*pair, chances=[0.5, 0.5, 0.9, 0.5, 0.5])
    click(game.distribution.buttons["background"])
    assert scores(doc.lesson) == real_by_definition(*pair) and game.distribution.value == "background"
    game.close()
