from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner
from PySide6.QtCore import QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

import explorer
from explorer import pipeline
from explorer.cli import program
from explorer.figures.pixels import painted
from explorer.figures.reasons import reasons_table
from explorer.figures.shares import shares
from explorer.figures.tally import tally
from explorer.figures.telling import telling
from explorer.gui.pages import data, shap
from explorer.gui.views.base import View
from explorer.gui.views.why import show_why
from explorer.model.entities import all_entities
from explorer.questions import checks
from explorer.teaching.wording import IN_FOCUS
from explorer.workspace import lesson_file
from tests.gui.charted import charted, inside, said, shap_chart
from tests.gui.driver import choose, click, go, settle, spot, trigger

PAIRS = explorer.from_formula("(a & b) | (c & ~d)")
QUESTIONS = {"shap": shap.QUESTIONS, "data": data.QUESTIONS}


def labels(window):
    return window.doc.results.value(pipeline.sdd).predict(all_entities(window.doc.model.n_features)).tolist()


def shown(window, page, question):
    """Its view, reached by clicks."""
    click(go(window, page).switch.buttons[question])
    settle(window)
    return window.page().view_of(question)


def test_each_page_shows_one_question_and_remembers_it(open_window):
    window = open_window()
    for page, questions in QUESTIONS.items():
        for question in questions:
            view = shown(window, page, question)
            assert [
                each for each in window.page().canvas.children() if isinstance(each, View) and each.isVisible()
            ] == [view]
    assert go(window, "shap").view_of("interactions").isVisible()


def test_the_steps_to_a_score_are_on_the_page_shap_and_give_way_to_show_me_why(open_window):
    window = open_window()
    page = go(window, "shap")
    click(page.switch.buttons["steps"])
    choose(page.derivation, "gamma-delta")
    assert (page.steps.isVisible(), page.pictures()) == (True, ["step", "steps-gamma-delta"])
    go(window, "overview")
    show_why(window.doc)
    assert page.view_of("keep").isVisible()


def test_the_chart_has_two_thirds_of_the_window(open_window):
    window = open_window("housing")
    window.resize(1280, 720)
    canvas = shown(window, "shap", "shap").canvas
    assert canvas.width() * canvas.height() >= 2 / 3 * 1280 * 720


def test_the_chart_menu_picks_a_waterfall_and_sorts(open_window):
    window = open_window("housing")
    menu = go(window, "shap").chart_menu.findChild(QMenu)
    for text in ("Waterfall", "Largest first"):
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text() == text).trigger()
    bars, canvas = charted(window), shap_chart(window).canvas
    sizes = [abs(bars.values[bars.names.index(each.target)]) for each in canvas.scene.hotspots]
    assert (sizes, "sum" in canvas.scene.texts) == (sorted(abs(bars.values), reverse=True), True)


def test_reasons_are_listed_and_say_what_a_focus_holds(open_window):
    window = open_window(PAIRS)
    window.doc.set_features({0: 1, 1: 1, 2: 1})
    view = shown(window, "shap", "reasons")
    _, roles, (sufficient, contrastive), _ = inside(view.canvas.figure, reasons_table)
    assert set(sufficient.sets) == {("a", "b"), ("c", "d")}
    assert set(contrastive.sets) == set(product("ab", "cd"))
    assert set(roles.values()) == {"relevant"}
    assert all(part in said(view) for part in ("2 values are enough", "all 2 sufficient reasons", "all 4 contrastive"))
    assert IN_FOCUS not in said(view)
    click(view.apply)
    flipped = {
        name for name, old, new in zip("abcd", (1, 1, 1, 0), window.doc.lesson.entity, strict=True) if old != new
    }
    assert (window.doc.results.label, flipped) == (0, set(contrastive.sets[0]))
    window.doc.set_focus((0, 2))
    for question in ("reasons", "keep", "interactions"):
        assert IN_FOCUS in said(shown(window, "shap", question))
    for question in ("influence", "robustness", "count"):
        assert IN_FOCUS in said(shown(window, "data", question))


def test_values_are_told_one_at_a_time_and_the_mean_step_settles_on_the_score(open_window):
    window = open_window(PAIRS)
    window.doc.set_features({0: 1, 1: 1})
    view = shown(window, "shap", "keep")
    canvas = view.chart.canvas

    def chances():
        return list(inside(canvas.figure, telling)[0].chances)

    assert chances() == [7 / 16]
    click(view.tell)
    click(canvas, spot(canvas, "d"))
    assert (chances(), said(view)[:3]) == ([7 / 16, 5 / 8, 3 / 4], "75%")
    click(canvas, spot(canvas, "a"))
    assert chances() == [7 / 16, 5 / 8]

    orders = {tuple("abcd")}
    for tried in (2, 3, 4):
        click(view.shuffle)
        table, steps, drawn = inside(canvas.figure, telling)
        orders.add(tuple(row.name for row in table.rows))
        assert (drawn, len(orders)) == (tried, tried)
        assert steps[tried - 1] == pytest.approx(np.diff(chances()))
    click(view.many)
    table, steps, drawn = inside(canvas.figure, telling)
    scores = dict(zip("abcd", explorer.Explainer(PAIRS)([1, 1, 0, 0]).values[0], strict=True))
    assert steps[:drawn].mean(axis=0) == pytest.approx([scores[row.name] for row in table.rows])
    assert "all 24 orders" in said(view)
    assert lesson_file.from_text(lesson_file.to_text(window.doc.lesson).encode()).inquiry == window.doc.lesson.inquiry

    click(view.as_sum)
    click(canvas, spot(canvas, "b"))
    assert f"Shap(b) = +{Fraction(scores['b']).limit_denominator(1000)}" in view.sum.prose.toPlainText()
    click(view.again)
    assert chances() == [7 / 16]


def test_on_a_picture_the_answers_are_painted_on_its_pixels(open_window):
    window = open_window("digits")
    model, entity = window.doc.model, window.doc.lesson.bits
    label, view = model.classifier.predict(entity[None])[0], shown(window, "shap", "reasons")
    assert not any("r1c1" in text for text in view.canvas.scene.texts)
    seen = set()
    for _ in range(3):
        panels = view.canvas.figure.data[0].data[0].data[0]
        kept, turned = (np.array([paint is not None for paint in figure.data[2]]) for _, figure in panels[:2])
        others = np.where(kept, entity, np.random.default_rng(0).integers(2, size=(300, 64)))
        assert (model.classifier.predict(others) == label).all()
        assert model.classifier.predict((entity ^ turned)[None])[0] != label
        seen.add(kept.tobytes())
        click(view.another)
    assert len(seen) == 3

    found = explorer.Explainer(model).inspect()
    _, paints, chosen, *_ = inside(shown(window, "data", "influence").canvas.figure, painted)
    signs = {"up": 1, "down": -1, "both": 0, "none": None}
    assert [k if k is None else paints[k].sign for k in chosen] == [signs[way] for way in found.direction.values()]

    wall = shown(window, "data", "rows").wall
    click(wall.viewport(), wall.visualRect(wall.model().index(4)).center())
    assert window.doc.lesson.entity == tuple(model.entities.bits[4])


def test_conditions_and_a_radius_are_counted_and_saved(open_window):
    window = open_window(PAIRS)
    window.doc.set_features({0: 1, 1: 1})
    count = shown(window, "data", "count")
    QTest.keyClicks(count.where, "~d &")
    assert "column 5" in count.cover.text.text()
    QTest.keyClicks(count.where, " true")
    count.near.click()
    assert said(count).startswith("4 possible entities satisfy ~d & true and lie within 1 flip")
    assert inside(count.canvas.figure, tally)[0] == [2, 2, 12]
    assert lesson_file.from_text(lesson_file.to_text(window.doc.lesson).encode()).inquiry == window.doc.lesson.inquiry


def test_one_can_jump_to_a_decision_that_turns_on_a_feature(open_window):
    window = open_window("housing")
    doc, view = window.doc, shown(window, "data", "influence")
    name, detail = doc.model.feature_names[-1], window.page().turning.prose
    assert not detail.isVisible()
    click(view.canvas, spot(view.canvas, name))
    found = explorer.Explainer(doc.model).inspect(protected=name)
    rows = inside(view.canvas.figure, shares)[0]
    assert [row.shares[0] for row in rows] == pytest.approx(list(found.influence.values()))
    assert f"{found.protected.rows:,} rows" in detail.toPlainText()
    for link in ("example", "witness:0.0", "witness:0.1"):
        detail.anchorClicked.emit(QUrl(link))
        before = doc.results.label
        doc.flip(doc.model.n_features - 1)
        assert doc.results.label != before
    rows = inside(shown(window, "data", "robustness").canvas.figure, shares)[0]
    assert [row.shares[1] * 20_640 for row in rows] == pytest.approx(found.table_robustness)


def test_a_large_score_on_an_irrelevant_feature_shows(open_window):
    bars = charted(open_window("misleading"))
    assert bars.names[abs(bars.values).argmax()] in bars.irrelevant
    assert len(bars.irrelevant) < len(bars.names)


def test_a_formula_goes_down_the_pipeline_as_it_is_typed(open_window):
    window = open_window()
    trigger(window, "Start from a formula or a truth table")
    doc, editor = window.doc, window.page().editor
    assert editor.isVisible()
    QTest.keyClicks(editor.text, "p ^ (q")
    assert "never closed" in editor.message.text()
    assert [mark.cursor.selectedText() for mark in editor.text.extraSelections()] == ["("]
    assert doc.model.feature_names == ("p",)
    QTest.keyClicks(editor.text, ")")
    assert (doc.model.feature_names, labels(window)) == (("p", "q"), [0, 1, 1, 0])

    click(editor.table.canvas, spot(editor.table.canvas, 3))
    assert (editor.text.toPlainText(), labels(window)) == ("p | q", [0, 1, 1, 1])
    editor.size_box.setValue(3)
    assert (doc.model.feature_names, labels(window)) == (("p", "q", "a"), [0, 0, 1, 1, 1, 1, 1, 1])
    click(editor.convert)
    settle(window)
    assert (doc.model.network.shape, labels(window)) == ((3, 1), [0, 0, 1, 1, 1, 1, 1, 1])
    assert not editor.isVisible()
    doc.undo()
    assert go(window, "formula").editor.isVisible()


@pytest.mark.parametrize("suffix", [".formula", ".sdd", ".nnf"])
def test_every_page_works_on_a_model_that_is_no_network(open_window, tmp_path, suffix):
    source, path = tmp_path / "pairs.formula", tmp_path / f"pairs{suffix}"
    source.write_text(PAIRS.classifier.text, encoding="utf-8")
    if path != source:
        assert (
            CliRunner().invoke(program, ["export", str(source), "-o", str(path), "--vtree", "balanced"]).exit_code == 0
        )
    window = open_window(path)
    for focus in ((), (1, 2)):
        window.doc.become(window.doc.lesson.playing(focus=focus))
        for page in ("overview", "network", "formula", "cnf", "sdd", "circuit"):
            go(window, page).grab()
        for page, questions in QUESTIONS.items():
            for question in questions:
                shown(window, page, question).grab()
        names = [PAIRS.feature_names[i] for i in focus] or None
        expected = explorer.Explainer(PAIRS, focus=names)(window.doc.lesson.entity).values[0]
        assert charted(window).values == pytest.approx(expected)
        assert window.doc.results.value(checks.check).holds
