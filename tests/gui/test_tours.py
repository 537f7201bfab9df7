"""The shipped tours say what is true and play by one key, students answer, and lecturers record their own."""

import json
import re
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import factorial
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox, QTextEdit

from explorer import Explainer, InputError, load
from explorer.gui import app
from explorer.gui.dialogs.reading import Glossary
from explorer.gui.dialogs.tour import TourEditor
from explorer.gui.views.base import Cover
from explorer.model.entities import all_entities
from explorer.teaching.quiz import ClickKey, FormulaKey
from explorer.timing import growth
from explorer.workspace import between, lesson_file, quiz
from explorer.workspace.guided import GuidedSession
from explorer.workspace.lesson import Selection, TourStep
from explorer.workspace.results import Results
from explorer.workspace.stages import question_pages
from explorer.workspace.tour import MOST_PRESSES, TOURS, chapters, scene_of
from tests.gui import legible
from tests.gui.driver import answer, cell_position, choose, circles, click, flip, settle, trigger


def scores(scene):
    """By the black box, which uses no diagram."""
    return Explainer(scene.model, groups=scene.game.groups, method="network-black-box")(scene.bits).values[0]


def chance(scene, *told):
    entities = all_entities(scene.model.n_features)
    agree = (entities[:, told] == scene.bits[list(told)]).all(axis=1)
    return scene.model.classifier.predict(entities[agree]).mean()


def stages(scene):
    return Explainer(scene.model, groups=False).pipeline


def n(scene):
    return scene.model.n_features


def wishes_needed(scene, unit):
    """Of a neuron's wishes, the fewest that make it fire, by trying all entities."""
    layer, entities = scene.model.network.layers[0], all_entities(3)
    fulfilled = ((layer.weights[unit] > 0) == entities).sum(axis=1)
    return fulfilled[layer.fires(entities)[:, unit]].min()


def flips_that_change_the_label(scene):
    predict = scene.model.classifier.predict
    return (predict(scene.bits ^ np.eye(n(scene), dtype=np.uint8)) != predict(scene.bits[None])).sum()


def functions_after_every_x(scene):
    table = scene.model.classifier.predict(all_entities(n(scene))).reshape((2,) * n(scene))
    by_x = table.transpose([*range(0, n(scene), 2), *range(1, n(scene), 2)]).reshape(2 ** (n(scene) // 2), -1)
    return len(np.unique(by_x, axis=0))


def read(scene, picture=None):
    return scene.model.network.predict((scene.bits if picture is None else picture)[None])[0]


def other(scene):
    """What the reference is read as."""
    return read(scene, scene.table.bits[scene.between.row])


def read_mixture(scene):
    return read(scene, between.shown(scene).whole_bits)


def regions_with_ink(scene):
    return scene.bits.reshape(7, 4, 7, 4).any(axis=(1, 3)).sum()


def shortest_reason(scene):
    return len(Results(scene).value(question_pages.why).every.all_sufficient[0])


CLAIMS = {
    "Suppose that we know nothing": lambda s: [chance(s)],
    "Now tell the values": lambda s: [chance(s, 0)],
    "Tell x3 first": lambda s: [chance(s, 2)],
    "To be fair": lambda s: [factorial(n(s)), scores(s)[2]],
    "Are a district's": lambda s: [round(max(scores(s)), 2)],
    "Larger models": lambda s: [wishes_needed(s, 0), n(s)],
    "h1 needs": lambda s: [wishes_needed(s, 0)],
    "Simplified": lambda s: [len(stages(s).cnf)],
    "Your turn. h3": lambda s: [wishes_needed(s, 2)],
    "Your turn, on another": lambda s: list(set(s.game.distribution.probabilities)),
    "One pass gives": lambda s: [2 ** n(s), 40],
    "A model has": lambda _: [20],
    "You are given": lambda _: [200],
    "At the top": lambda s: [1 / 3, 1 / 6, 1 / 3, 1 / 2],
    "These 5 pairs": lambda s: [n(s) / 2, functions_after_every_x(s), n(s)],
    "The paper's real example": lambda s: [n(s), 2 ** n(s), stages(s).sdd.n_decisions],
    "This digit": lambda s: [n(s)],
    "A Shap score is often": lambda s: [max(scores(s), key=abs)],
    "A **sufficient reason**": lambda s: [flips_that_change_the_label(s)],
    "**Impossible entities**": lambda s: list({round(scores(s)[i], 2) for i in (2, 3)}),
    "By default": lambda s: [len(s.model.groups[0].members)],
    "This network reads": lambda s: [n(s), read(s)],
    "The two pictures": lambda s: [regions_with_ink(s), read(s), regions_with_ink(s)],
    "That SDD gives": lambda s: [read(s)],
    "Now the **reference**": lambda s: [other(s), read(s), other(s)],
    "The reasons agree": lambda s: [shortest_reason(s), read(s)],
    "Here that one region": lambda s: [
        other(s),
        read(s),
        read_mixture(s),
        read(s),
        read(s),
        other(s),
    ],
    "Those 3 regions": lambda s: [shortest_reason(s), read(s)],
}
"""By a caption's first words, each of its numbers in turn, but for 0 and ±1, which are labels and inputs."""


def numbers_in(caption):
    words = re.findall(r"(?<![\w.])[-+]?\d+(?:[/.,]\d+)?", caption.replace("−", "-"))
    return [float(number) for word in words if (number := Fraction(word.replace(",", ""))) not in (0, 1, -1)]


def press(window, key=Qt.Key.Key_PageDown):
    window.activateWindow()
    settle(window)
    QTest.keyClick(window, key)
    settle(window)


def visit(window, tour, question):
    trigger(window, TOURS[tour])
    window.doc.visit([step.ask for step in window.doc.lesson.tour].index(question))
    settle(window)
    return window.tour


def typed(column, text):
    column.answers.typed.setText(text)
    QTest.keyClick(column.answers.typed, Qt.Key.Key_Return)
    return column.feedback.toPlainText()


def texts_on(page):
    """All that a page shows, also what must be scrolled to."""
    long = [each.toPlainText() for each in legible.in_sight(page.window(), QTextEdit)]
    inside = [words.text for words in legible.words_in(page.window()) if words.box.left < page.geometry().right()]
    return [*long, *inside]


def gives_away(text, key):
    if isinstance(key, FormulaKey):
        try:
            return key.check(text.rpartition("=")[2]).right
        except InputError:
            return False
    return re.search(rf"(?<![\w/.,−]){re.escape(key.solution)}(?![\w/]|[.,]\d)", text, re.IGNORECASE)


def check_question(window, step):
    """The answer is neither in the step's text nor on its page."""
    key = window.doc.results.value(quiz.key_to(step))
    if isinstance(key, ClickKey):
        assert window.doc.lesson.selection is None
        assert window.doc.lesson.hidden
        return
    shown = texts_on(window.page())
    assert len(shown) > 5
    assert [text for text in (step.caption, step.hint, *shown) if gives_away(text, key)] == []
    assert gives_away(f"So it is = {key.solution}", key)


def test_every_tour_plays_by_page_down_alone_and_is_true_and_hides_its_answers(open_window, monkeypatch):
    few = partial(growth.growth, {"narrow": (4, 8), "square": (4, 8)})
    monkeypatch.setattr(growth, "growth", lambda *_: few())
    window = open_window()
    doc, claims = window.doc, dict(CLAIMS)
    click(window.bar.tour)
    for name in TOURS:
        tour = lesson_file.open_tour(name).tour
        assert all(tour[chapter.steps[-1]].ask != "nothing" for chapter in chapters(tour))
        for number, step in enumerate(tour):
            settle(window)
            assert (doc.lesson.tour_step, scene_of(doc.lesson).model, doc.current_step) == (
                number,
                step.scene.model,
                step,
            )
            start = next((start for start in claims if step.caption.startswith(start)), "")
            assert numbers_in(step.caption) == pytest.approx(claims.pop(start, lambda _: [])(step.scene))
            covers = [cover.text.text() for cover in window.findChildren(Cover) if cover.isVisible()]
            assert [text for text in covers if "too many clauses" not in text or n(step.scene) < 784] == []
            assert not window.isWindowModified()
            if step.ask != "nothing":
                check_question(window, step)
                press(window)
                assert "Answer:" in window.tour.feedback.toPlainText()
            while doc.tour_move(1) == "derivation":
                before = doc.lesson.step
                press(window)
                assert doc.lesson.step == before + 1
            press(window)
    assert not claims
    assert (doc.current_step, window.tour.next.isEnabled()) == (step, False)


def test_the_first_tour_needs_no_gamma_or_delta():
    tour = lesson_file.open_tour("paper").tour
    assert not any(re.search("[γδ]", step.caption + step.working) for step in tour)
    assert "gamma-delta" not in {step.scene.derivation for step in tour}


def test_page_down_takes_a_long_derivation_in_strides_and_page_up_goes_back():
    lesson = lesson_file.open_lesson("housing")
    scene = replace(lesson, derivation="sdd-from-cnf", layout=replace(lesson.layout, page="sdd"))
    session, seen = GuidedSession(replace(lesson, tour=(TourStep("", scene), TourStep("", lesson)))), []
    session.tour_by(1)
    while session.lesson.tour_step == 0:
        seen.append(session.lesson.step)
        session.tour_by(1)
    assert (seen[0], len(seen)) == (1, MOST_PRESSES + 1)
    assert seen[-1] > 702
    session.tour_by(-1)
    session.tour_by(1)
    session.tour_by(-1)
    assert (session.lesson.tour_step, session.lesson.step, session.tour_move(-1)) == (0, 1, None)


def test_a_wrong_formula_gets_an_entity_and_a_hint_and_the_second_the_working(open_window):
    window = open_window()
    column = visit(window, "paper", "formula")
    step = window.doc.current_step
    assert "no feature is named 'x₉'" in typed(column, "x9")
    first = typed(column, "x1 & x2")
    assert "x₁ = 0, x₂ = 1, x₃ = 1, yours gives 0" in first
    assert ("Hint: Any pair" in first, step.working in first, window.doc.lesson.hidden) == (True, False, True)
    second = typed(column, "x1")
    assert (step.working in second, "Answer: (x" in second, window.doc.lesson.hidden) == (True, True, False)
    window.doc.return_to_step()
    assert (column.feedback.isVisible(), column.answers.typed.text(), window.doc.lesson.hidden) == (False, "", True)
    assert typed(column, "x1 & (x2 | x3) | x2 & x3").startswith("✓")


def test_page_down_passes_a_question_while_its_field_has_the_focus(open_window):
    window = open_window()
    column = visit(window, "paper", "formula")
    number = window.doc.lesson.tour_step
    column.answers.typed.setFocus()
    for _ in range(2):
        assert window.focusWidget()
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_PageDown)
        settle(window)
    assert window.doc.lesson.tour_step == number + 1
    assert not window.page().steps.stepper.isVisible()


def test_a_cnf_a_chance_and_a_score_are_checked(open_window):
    window = open_window()
    column = visit(window, "compiling", "cnf")
    assert "no CNF" in typed(column, "a & ~b | ~a & b")
    assert typed(column, "(a | b) & (~a | ~b)").startswith("✓")
    for tour, question, wrong, right in (("paper", "chance", "1/2", "6/16"), ("algorithm", "score", "1/6", "-0.17")):
        column = visit(window, tour, question)
        assert [typed(column, text)[0] for text in (wrong, right)] == ["✗", "✓"]


@pytest.mark.parametrize("example", ["paper", "majority", "unused"])
def test_each_gates_chance_is_its_share_of_the_entities(example):
    session = GuidedSession(lesson_file.open_lesson(example))
    circuit, entities = stages(session.lesson).circuit, all_entities(n(session.lesson))
    for gate, *_ in circuit.gates():
        scene = replace(session.lesson, selection=Selection("gate", gate), hidden=True)
        key = session.results.value(quiz.key_to(TourStep("", scene, ask="chance")))
        assert key.value == pytest.approx(np.mean([circuit.value(gate, entity, {}) for entity in entities]))
        assert key.working.startswith(("An ∧ multiplies", "An ∨ adds"))


def test_answers_are_checked_against_the_step_even_after_clicking_around(open_window):
    window = open_window()
    column = visit(window, "misleading", "label")
    for feature in (0, 1):
        flip(window, feature)  # now the label is 1, but the question was about the step's entity
    assert window.doc.model.classifier.predict(window.doc.lesson.bits[None]) == [1]
    assert column.come_back.isVisible()
    click(column.answers.options[1])
    assert column.feedback.toPlainText().startswith("✗")
    click(column.answers.options[0])
    assert column.feedback.toPlainText().startswith("✓")
    assert (window.doc.lesson.entity, column.come_back.isVisible()) == ((1, 0, 1, 1, 1), False)


def test_a_click_on_a_node_or_a_gate_answers(open_window):
    window = open_window()

    def right_ones(tour, question, nodes):
        column, found = visit(window, tour, question), []
        click(column.answers.check)
        assert "First click" in column.feedback.toPlainText()
        canvas = window.page().diagram.canvas
        for node in nodes(canvas):
            window.doc.return_to_step()
            settle(window)
            click(canvas, cell_position(canvas, lambda shape, _, k=node: (shape.node, shape.slot) == (k, None))[1])
            settle(window)
            click(column.answers.check)
            found += [node] * column.feedback.toPlainText().startswith("✓")
        return found

    built = stages(window.doc.lesson)
    after_x1 = built.sdd.elements_of(built.sdd.root)[0][1]
    assert right_ones("compiling", "last node", circles) == [after_x1]
    (gate,) = right_ones("algorithm", "selected gate", lambda _: [gate for gate, *_ in built.circuit.gates()])
    truths = [built.circuit.value(gate, entity, {}) for entity in all_entities(3)]
    assert truths == [not (x2 and x3) for _, x2, x3 in all_entities(3)]


def test_a_lecturer_records_reorders_and_saves_a_tour_over_two_models(open_window, tmp_path):
    window = open_window()
    doc, path = window.doc, tmp_path / "tour.lesson"
    trigger(window, "Record a tour, or edit this one")
    editor = window.findChild(TourEditor)
    doc.arrange(page="network")
    doc.select(Selection("neuron", 1))
    click(editor.record)
    QTest.keyClicks(editor.caption, "<b>First</b> & **bold**")
    choose(editor.ask, "d")
    assert "The answer is 2." in editor.answer.text()
    assert doc.lesson.hidden
    assert window.tour.caption.html == "<p>&lt;b&gt;First&lt;/b&gt; &amp; <b>bold</b></p>"
    window.files.save_to(path)
    settle(window)

    undos = len(doc.history.undos)
    window.files.open_example("xor")
    assert (window.isWindowModified(), len(doc.history.undos), doc.results.before) == (False, undos, None)
    flip(window, 0)
    click(editor.record)
    assert doc.results.before is None
    QTest.keyClicks(editor.caption, "Second")
    QTest.keyClicks(editor.lines["chapter"], "XOR")
    choose(editor.look_at, "scores")
    choose(editor.ask, "choice")
    editor.choices.setPlainText("One\nTwo")
    choose(editor.right, 1)
    editor.choices.setPlainText("None\n\nOne\nTwo\n")
    QTest.keyClicks(editor.lines["hint"], "Count them")
    click(editor.earlier)
    click(editor.remove)
    trigger(window, "Undo")
    editor.close()

    assert window.isWindowModified()
    doc.visit(1)
    window.files.save_to(path)
    settle(window)
    window.files.open(path)
    settle(window)
    first, second = doc.lesson.tour
    assert (doc.lesson.tour_step, doc.model, doc.lesson.entity) == (0, load("xor"), (1, 0))
    assert not window.isWindowModified()
    assert (first.caption, first.chapter, first.look_at, first.hint) == ("Second", "XOR", "scores", "Count them")
    assert (second.ask, second.scene.model, second.scene.selection) == ("d", load("paper"), Selection("neuron", 1))
    assert (first.scene.hidden, second.scene.hidden) == (False, True)
    none, _, two = window.tour.answers.options
    click(none)
    assert "Count them" in window.tour.feedback.toPlainText()
    click(two)
    assert window.tour.feedback.toPlainText().startswith("✓")


def test_an_edit_during_a_tour_is_not_lost(open_window):
    window = open_window()
    trigger(window, TOURS["paper"])
    doc = window.doc
    doc.edit(edited := replace(doc.model, classifier=doc.model.network.with_neuron(0, 0, [1, 1, 1], 0)))
    assert window.isWindowModified()
    trigger(window, TOURS["misleading"])
    assert "unsaved changes" in answer(window, QMessageBox.StandardButton.Cancel)
    press(window)
    assert doc.model == load("paper")
    trigger(window, "Undo")
    assert (doc.model, doc.lesson.tour_step) == (edited, 0)


def test_leaving_a_tour_closes_the_column_and_shows_the_answers(open_window):
    window = open_window()
    for leave in (lambda: click(window.tour.leave), lambda: window.files.open_example("xor")):
        visit(window, "paper", "formula")
        leave()
        assert (window.tour.isVisible(), window.doc.lesson.hidden) == (False, False)


def test_a_tour_of_an_earlier_release_starts_on_its_first_step_and_plays(qapp, tmp_path):
    path = Path(__file__).parents[1] / "fixtures" / "lessons" / "format-2.lesson"
    lesson = replace(lesson_file.open_lesson(path), tour_step=1)
    window = app.open_window(lesson, None, path, QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat))
    seen = {}
    for _ in range(30):
        seen[window.doc.lesson.tour_step] = window.doc.current_step.caption
        press(window)
    assert list(seen.items()) == list(enumerate(step["caption"] for step in json.loads(path.read_bytes())["tour"]))
    assert window.close()
    window.deleteLater()


def test_the_glossary_is_searched(open_window):
    window = open_window()
    trigger(window, "Glossary")
    glossary = window.findChild(Glossary)
    assert "Vtree" in glossary.page.toPlainText()
    QTest.keyClicks(glossary.search, "gradient")
    assert glossary.page.toPlainText().startswith("Gradient method.")
    assert "Vtree" not in glossary.page.toPlainText()


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ({"scene": {}}, "tour: .*'caption'"),
        ({"caption": "", "ask": "age"}, "tour: .*'age'"),
        ({"caption": "", "ask": "choice", "choices": ["a", "b"], "right": 2}, "step 1: 'right' must"),
        ({"caption": "", "then": "../paper"}, "tour: .*'../paper'"),
        ({"caption": "", "scene": {"entity": [1]}}, "step 1: 'entity' must"),
        ({"caption": "", "scene": {"model": "../paper"}}, "step 1: model: this must be a model"),
    ],
)
def test_a_wrong_step_is_refused_with_its_place(step, words):
    with pytest.raises(InputError, match=words):
        lesson_file.from_text(json.dumps({"lesson": 2, "model": "paper", "tour": [step]}).encode())
