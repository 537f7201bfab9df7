"""The shipped tours say what is true, and lecturers can record their own."""

import json
import re
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations

import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from explorer import Explainer, InputError, load
from explorer.gui import app
from explorer.gui.dialogs.tour import TourEditor
from explorer.gui.menus import TOURS
from explorer.gui.views.base import Cover
from explorer.gui.views.tour import TourOffer
from explorer.model.entities import all_entities
from explorer.teaching import quiz
from explorer.timing import growth
from explorer.workspace import lesson_file
from explorer.workspace.lesson import Selection
from tests.gui.driver import answer, cell_position, choose, circles, click, flip, settle, trigger


def score(scene, feature, **game):
    """By the black box, which uses no diagram."""
    explainer = Explainer(scene.model, groups=scene.game.groups, method="network-black-box", **game)
    return explainer(scene.bits).values[0, feature]


def decisions(scene):
    return Explainer(scene.model, groups=False).pipeline.sdd.n_decisions


def clauses(scene):
    return len(Explainer(scene.model, groups=False).pipeline.cnf)


def features(scene):
    return scene.model.n_features


def wishes_needed(scene):
    """Of h1's wishes, the fewest that make it fire, by trying all entities."""
    layer, entities = scene.model.network.layers[0], all_entities(3)
    fulfilled = ((layer.weights[0] > 0) == entities).sum(axis=1)
    return fulfilled[layer.fires(entities)[:, 0]].min()


def flips_that_change_the_label(scene):
    predict = scene.model.classifier.predict
    return sum(
        predict(scene.bits[None] ^ flipped) != predict(scene.bits[None]) for flipped in all_entities(5)[[1, 2, 4, 8]]
    )[0]


CLAIMS = {
    ("paper", 2): lambda s: [score(s, 2)],
    ("paper", 3): lambda s: [sum(len(list(combinations((0, 1), k))) for k in range(features(s)))],
    ("paper", 5): lambda s: [wishes_needed(s), features(s)],
    ("paper", 6): lambda s: [clauses(s)],
    ("paper", 16): lambda s: [features(s), decisions(s), len(s.model.groups[0].members)],
    ("paper", 17): lambda s: [features(s), decisions(s), *map(int, s.model.classes)],
    ("compiling", 1): lambda s: [features(s), 2 ** features(s)],
    ("compiling", 3): lambda s: [clauses(s)],
    ("compiling", 4): lambda s: [features(s)],
    ("compiling", 6): lambda s: [features(s), s.model.network.shape[1], s.model.network.shape[1], decisions(s)],
    ("misleading", 1): lambda s: [max((score(s, i) for i in range(5)), key=abs)],
    ("misleading", 3): lambda s: [flips_that_change_the_label(s)],
    ("misleading", 5): lambda s: list({round(score(s, i), 2) for i in (2, 3)}),
    ("misleading", 6): lambda s: [len(s.model.groups[0].members)],
}
"""Every number of a caption in turn, but for 0 and ±1, which are labels and inputs."""


def numbers_in(caption):
    words = re.findall(r"(?<![\w.])[-+]?\d+(?:[/.,]\d+)?", caption.replace("−", "-"))
    return [float(number) for word in words if (number := Fraction(word.replace(",", ""))) not in (0, 1, -1)]


def press(window, key):
    window.activateWindow()
    settle(window)
    QTest.keyClick(window, key)
    settle(window)


@pytest.mark.parametrize("name", TOURS)
def test_a_tour_plays_and_its_numbers_are_the_models(open_window, name, monkeypatch):
    monkeypatch.setattr(growth, "growth", partial(growth.growth, {"narrow": (4, 8), "square": (4, 8)}))
    window = open_window()
    trigger(window, TOURS[name])
    for number, step in enumerate(window.doc.lesson.tour, start=1):
        assert window.tour.place.text() == f"{number} of {len(window.doc.lesson.tour)}"
        assert (window.doc.model, window.doc.lesson.entity) == (step.scene.model, step.scene.entity)
        assert numbers_in(step.caption) == pytest.approx(CLAIMS.get((name, number), lambda _: [])(step.scene))
        covered = [cover.text.text() for cover in window.findChildren(Cover) if cover.isVisible()]
        assert [text for text in covered if not re.search("idden|too large to list", text)] == []
        assert window.tour.spotlight.pane.isVisible()
        assert not window.isWindowModified()
        press(window, Qt.Key.Key_PageDown)


def test_answers_are_checked_against_the_step_even_after_clicking_around(open_window):
    window = open_window()
    trigger(window, TOURS["paper"])
    doc, answers = window.doc, window.tour.answers

    def typed(text):
        answers.number.setText(text)
        QTest.keyClick(answers.number, Qt.Key.Key_Return)
        return answers.verdict.text()

    doc.visit(3)
    assert [typed(text)[0] for text in ("3", "2", "two")] == ["✗", "✓", "W"]
    doc.visit(5)
    assert not answers.verdict.text()
    flip(window, 0)  # now the label is 1, but the question was about the step's entity
    click(answers.labels[1])
    assert answers.verdict.text().startswith("✗")
    click(answers.labels[0])
    assert answers.verdict.text().startswith("✓")
    click(window.tour.come_back)
    assert doc.lesson.entity == (1, 0, 1)
    assert not window.tour.come_back.isVisible()

    doc.visit(9)
    settle(window)
    canvas, verdicts = window.page().diagram.canvas, {}
    for node in circles(canvas):
        click(canvas, cell_position(canvas, lambda shape, _, n=node: (shape.node, shape.slot) == (n, None))[1])
        settle(window)
        click(answers.check)
        verdicts[node] = answers.verdict.text()[0]
    sdd = Explainer(doc.model).pipeline.sdd
    after_not_x1 = sdd.elements_of(sdd.root)[1][1]
    assert verdicts == {node: "✓" if node == after_not_x1 else "✗" for node in range(sdd.first, sdd.first + 3)}

    doc.visit(14)
    assert [typed(text)[0] for text in ("-1/6", "−0,17", "-0.167", "-0.2", "1/6", "-0.16")] == list("✓✓✓✗✗✗")


@pytest.mark.parametrize(("text", "right"), [("70,691", True), ("70691", True), ("70.691", True), ("70690", False)])
def test_a_count_may_have_a_thousands_mark(text, right):
    assert quiz.is_right(text, 70691) == right


def test_a_lecturer_records_reorders_and_saves_a_tour_over_two_models(open_window, tmp_path):
    window = open_window()
    doc = window.doc
    trigger(window, "Record a tour, or edit this one")
    editor = window.findChild(TourEditor)
    doc.arrange(page="network")
    doc.select(Selection("neuron", 1))
    click(editor.record)
    QTest.keyClicks(editor.caption, "<b>First</b> & **bold**")
    choose(editor.ask, "d")
    assert "The answer is 2." in editor.answer.text()
    assert doc.lesson.hidden
    assert window.tour.caption.text() == "<p>&lt;b&gt;First&lt;/b&gt; &amp; <b>bold</b></p>"
    trigger(window, "XOR: why a hidden layer is needed")
    flip(window, 0)
    click(editor.record)
    QTest.keyClicks(editor.caption, "Second")
    choose(editor.look_at, "scores")
    click(editor.earlier)
    click(editor.remove)
    trigger(window, "Undo")
    editor.close()

    assert window.isWindowModified()
    window.files.save_to(tmp_path / "tour.lesson")
    settle(window)
    assert not window.isWindowModified()
    first, second = lesson_file.open_lesson(tmp_path / "tour.lesson").tour
    assert (first.caption, first.look_at, first.scene.model, first.scene.entity) == (
        "Second",
        "scores",
        load("xor"),
        (1, 0),
    )
    assert (second.ask, second.scene.model, second.scene.selection) == ("d", load("paper"), Selection("neuron", 1))
    assert (first.scene.hidden, second.scene.hidden) == (False, True)


def test_an_edit_during_a_tour_is_not_lost(open_window):
    window = open_window()
    trigger(window, TOURS["paper"])
    doc = window.doc
    doc.edit(edited := replace(doc.model, classifier=doc.model.network.with_neuron(0, 0, [1, 1, 1], 0)))
    assert window.isWindowModified()
    trigger(window, TOURS["misleading"])
    assert "unsaved changes" in answer(window, QMessageBox.StandardButton.Cancel)
    press(window, Qt.Key.Key_PageDown)
    assert doc.model == load("paper")
    trigger(window, "Undo")
    assert (doc.model, doc.lesson.tour_step) == (edited, 0)


def test_leaving_a_tour_brings_the_panes_back(open_window):
    window = open_window()
    for leave in (lambda: click(window.tour.leave), lambda: trigger(window, "California housing")):
        trigger(window, TOURS["paper"])
        window.doc.visit(4)
        assert not window.shap.isVisible()
        leave()
        assert (window.shap.isVisible(), window.timing.isVisible(), window.tour.isVisible()) == (True, True, False)


def test_the_first_start_offers_the_tour_once(qapp, tmp_path):
    settings, offers = QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat), []
    for _ in range(2):
        window = app.open_window(lesson_file.open_lesson("xor"), None, None, settings)
        offers.append(len(window.findChildren(TourOffer)))
        assert window.doc.model.name == "XOR"
        for offer in window.findChildren(TourOffer):
            click(offer.accept)
            window.doc.visit(4)
        assert window.shap.isVisible() != offers[-1]
        assert window.close()
        window.deleteLater()
    assert offers == [1, 0]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ({"scene": {}}, "tour: .*'caption'"),
        ({"caption": "", "ask": "age"}, "tour: .*'age'"),
        ({"caption": "", "scene": {"entity": [1]}}, "step 1: 'entity' must"),
        ({"caption": "", "scene": {"model": "../paper"}}, "step 1: model: this must be a model"),
    ],
)
def test_a_wrong_step_is_refused_with_its_place(step, words):
    with pytest.raises(InputError, match=words):
        lesson_file.from_text(json.dumps({"lesson": 2, "model": "paper", "tour": [step]}).encode())
