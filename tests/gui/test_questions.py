import pytest
from click.testing import CliRunner
from PySide6.QtCore import Qt, QUrl
from PySide6.QtTest import QTest

import explorer
from explorer import pipeline
from explorer.cli import program
from explorer.gui.figures.scene_view import SceneView
from explorer.gui.views.analysis import QUESTIONS
from explorer.model.entities import all_entities
from explorer.questions import checks
from explorer.teaching.wording import IN_FOCUS
from explorer.workspace import lesson_file
from tests.gui.charted import charted
from tests.gui.driver import click, drawn_from, go, settle, spot, trigger

PAIRS = explorer.from_formula("(a & b) | (c & ~d)")


def labels(window):
    return window.doc.results.value(pipeline.sdd).predict(all_entities(window.doc.model.n_features)).tolist()


def test_a_question_shows_its_own_tabs_and_remembers_the_last(open_window):
    page = go(open_window(), "analysis")
    for index, titles in enumerate(QUESTIONS.values()):
        click(page.questions, page.questions.tabRect(index).center())
        shown = [page.tabs.tabText(k) for k in range(page.tabs.count()) if page.tabs.isTabVisible(k)]
        assert shown == list(titles.values())
        assert page.tabs.currentWidget() is getattr(page, next(iter(titles)))
    page.doc.arrange(analysis="count")
    click(page.questions, page.questions.tabRect(0).center())
    click(page.questions, page.questions.tabRect(1).center())
    assert page.count.isVisible()


def test_reasons_are_listed_and_say_what_a_focus_holds(open_window):
    window = open_window(PAIRS)
    window.doc.set_features({0: 1, 1: 1, 2: 1})
    text = go(window, "analysis", "reasons").prose.toPlainText()
    assert all(part in text for part in ("All 2 sufficient reasons", "a ∧ b", "c ∧ ¬d", "All 4 contrastive"))
    assert IN_FOCUS not in text
    window.doc.set_focus((0, 2))
    for tab in ("reasons", "keep", "count"):
        assert IN_FOCUS in go(window, "analysis", tab).prose.toPlainText()
    for tab in ("influence", "robustness"):
        canvas = go(window, "analysis", tab).findChild(SceneView)
        assert "with the other features held" in " ".join(canvas.scene.texts)


def test_ticks_conditions_and_a_radius_are_answered_and_saved(open_window):
    window = open_window(PAIRS)
    window.doc.set_features({0: 1, 1: 1})
    keep = go(window, "analysis", "keep")
    keep.ticks.setCurrentRow(0)
    QTest.keyClick(keep.ticks, Qt.Key.Key_Space)
    assert keep.prose.toPlainText().startswith("62.5%")
    count = go(window, "analysis", "count")
    QTest.keyClicks(count.where, "~d &")
    assert "column 5" in count.cover.text.text()
    QTest.keyClicks(count.where, " true")
    count.near.click()
    assert count.prose.toPlainText().startswith("4 possible entities that satisfy ~d & true and lie within 1 flip")
    assert lesson_file.from_text(lesson_file.to_text(window.doc.lesson).encode()).inquiry == window.doc.lesson.inquiry


def test_one_can_jump_to_a_decision_that_turns_on_a_feature(open_window):
    window = open_window("housing")
    doc, view = window.doc, go(window, "analysis", "influence")
    name = doc.model.feature_names[-1]
    click(view.chart.canvas, spot(view.chart.canvas, name))
    found = explorer.Explainer(doc.model).inspect(protected=name)
    assert [row.shares[0] for row in drawn_from(view.chart.canvas)[0]] == pytest.approx(list(found.influence.values()))
    assert f"{found.protected.rows:,} rows" in view.detail.toPlainText()
    for link in ("example", "witness:0.0", "witness:0.1"):
        view.detail.anchorClicked.emit(QUrl(link))
        before = doc.results.label
        doc.flip(doc.model.n_features - 1)
        assert doc.results.label != before
    shown = drawn_from(go(window, "analysis", "robustness").canvas)[0]
    assert [row.shares[1] * 20_640 for row in shown] == pytest.approx(found.table_robustness)


def test_a_large_score_on_an_irrelevant_feature_shows(open_window):
    bars = charted(open_window("misleading"))
    assert bars.names[abs(bars.values).argmax()] in bars.irrelevant
    assert len(bars.irrelevant) < len(bars.names)


def test_a_formula_goes_down_the_pipeline_as_it_is_typed(open_window):
    window = open_window()
    trigger(window, "Start from a formula or a truth table")
    doc, editor = window.doc, window.page().formula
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
    assert editor.isVisible()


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
        for tab in (tab for titles in QUESTIONS.values() for tab in titles):
            go(window, "analysis", tab).grab()
        names = [PAIRS.feature_names[i] for i in focus] or None
        expected = explorer.Explainer(PAIRS, focus=names)(window.doc.lesson.entity).values[0]
        assert charted(window).values == pytest.approx(expected)
        assert window.doc.results.value(checks.check).holds
