"""The charts can play a class's score, while the circuit stays the label's."""

import pytest

import explorer
from explorer.workspace import lesson_file
from explorer.workspace.stages import mapping
from tests.gui.charted import charted, shap_chart
from tests.gui.driver import click, close_popups, drawn_from, game, go, settle


def test_the_popover_turns_the_charts_to_the_score_and_a_lesson_keeps_that(open_window, tmp_path):
    # 2.5 (x1 and x2) - 0.5 x3 + 0.25, with every value as ±1.
    model = explorer.from_arrays([[[1, 1, 0], [0, 0, 1]], [[2.5, -0.5]]], [[-2, 0], [0.25]])
    window = open_window(model)
    window.doc.change(entity=(1, 1, 1))
    click(game(window).output.buttons["score"])
    close_popups()
    settle(window)
    chart = charted(window)
    assert [*chart.values, chart.base] == pytest.approx([1.875, 1.875, -0.5, -1])
    said = " ".join(shap_chart(window).canvas.scene.texts)
    assert "the score of class 1" in said
    assert "chance" not in said
    assert window.doc.results.value(mapping.shap_scores).explanation.values[0] == pytest.approx([0.375, 0.375, 0])
    (tmp_path / "score.lesson").write_text(lesson_file.to_text(window.doc.lesson), encoding="utf-8")
    assert lesson_file.open_lesson(tmp_path / "score.lesson").game.model_output == "score"


def test_a_formula_has_no_such_choice(open_window):
    panel = game(open_window(explorer.from_formula("a & b")))
    assert not panel.output.isVisible()
    close_popups()


def test_no_page_passes_the_labels_numbers_off_as_the_scores(open_window):
    window = open_window("housing")
    window.doc.play(model_output="score")
    settle(window)
    (table,) = drawn_from(window.page().table.canvas)
    assert (table.mapped, table.chances) == (0, ())
    assert table.scores["ocean_proximity"].score > 1
    page = go(window, "shap")
    assert page.game.button.text().startswith("Shap of the score")
    go(window, "shap", shap_view="keep")
    assert page.game.button.text().startswith("Shap of the label")
    assert "This explains the label" in " ".join(page.view_of("keep").chart.canvas.scene.texts)
