"""What a lecturer sees: nothing cut, overlaid or misleading."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtGui import QTextDocument

from explorer import budget, load
from explorer.export.html import rich_text, style_sheet
from explorer.figures.scene import texts_in
from explorer.gui import homework, theme
from explorer.gui.dialogs.tour import TourEditor
from explorer.gui.views.shap import ShapView
from explorer.gui.widgets import ShortLabel
from explorer.teaching import notation
from explorer.teaching.blocks import Paragraph
from explorer.teaching.derivations.names import DERIVATIONS
from explorer.teaching.homework.plan import Plan
from explorer.workspace.lesson import Lesson, Selection
from tests.gui.charted import charted
from tests.gui.driver import close_popups, entity_panel, game, go, settle


@pytest.mark.parametrize("presenting", [False, True])
def test_housings_names_stand_beside_the_map(open_window, presenting):
    window = open_window("housing")
    window.doc.arrange(presenting=presenting)
    page = go(window, "sdd", companion="map")
    scene = page.map.canvas.scene
    names = [text for text in texts_in(scene.marks) if text.text in window.doc.model.feature_names]
    assert len(names) == 13 and all(text.box.right < scene.zooms.left for text in names)
    assert {"step", "Shap"} <= set(scene.texts)
    assert "661 decision" in page.card.gloss.text()  # which a tour asks for


@pytest.mark.parametrize("page", ["network", "formula", "cnf", "sdd", "circuit"])
def test_a_stages_picture_has_two_thirds_of_the_window(open_window, page):
    window = open_window("housing")
    canvas = go(window, page).canvas
    assert canvas.width() * canvas.height() >= 2 / 3 * 1280 * 720


def test_the_choices_of_the_game_have_no_gap_and_no_idle_button(open_window):
    window = open_window("housing")
    panel = game(window)
    assert panel.meaning.height() < 3 * panel.fontMetrics().lineSpacing()
    assert not panel.unfocus.isVisible()
    window.doc.set_focus((5, 6))
    assert panel.unfocus.isVisible()
    close_popups()


def test_the_table_calls_an_answer_what_the_headline_calls_it(open_window):
    window = open_window("paper")
    assert go(window, "overview").headline.answer.text() == "Label 1"
    rows = go(window, "data").view_of("rows").model
    assert rows.data(rows.index(0, 1)) == "label 1"


def test_a_step_states_no_more_gates_than_the_passes_showed(open_window):
    window = open_window("paper")
    assert "8 gates" in go(window, "circuit").card.gloss.text()
    window.doc.change(derivation="chances")
    assert not go(window, "circuit").card.gloss.text()
    window.doc.change(derivation="coalitions", step=100)
    assert "here it made 6 gates" in go(window, "shap").steps.board.canvas.scene.texts


def test_the_headings_of_a_convolution_neither_overlap_nor_are_cut(open_window):
    window = open_window()
    window.resize(1024, 768)
    window.doc.start(Lesson.of(load("mnist")).playing(focus=(400, 401)))
    settle(window)
    first, *others = texts_in(go(window, "network").layers.canvas.scene.marks)
    headings = [first, *(text for text in others if text.y == first.y)]
    assert [text.text.split()[0] for text in headings] in (
        ["Input", "3", "Weights", "Output"],
        ["Input", "3", "Weights", "Out"],
    )
    assert all(headings[k].box.right < headings[k + 1].box.left for k in range(3))


def test_a_short_text_step_fills_more_of_a_wide_page(open_window):
    window = open_window()
    window.doc.arrange(page="formula")
    window.doc.change(derivation="formula", step=4)
    settle(window)
    text = window.page().steps.board.text
    assert text.document().defaultFont().pointSizeF() >= theme.font(2).pointSizeF()
    assert not text.verticalScrollBar().isVisible()


def test_a_line_never_breaks_inside_a_name(qapp):
    names, text = (
        ["NEAR THE BAY", "age > 40", "far from town"],
        QTextDocument(defaultStyleSheet=style_sheet(theme.colours)),
    )
    text.setHtml(rich_text([Paragraph(notation.clause([1, 2, 3], names))]))
    for width in range(130, 260, 10):
        text.setTextWidth(width)
        assert text.size().height() > 0
        layout, plain = text.firstBlock().layout(), text.toPlainText()
        lines = [layout.lineAt(k) for k in range(layout.lineCount())]
        written = [plain[line.textStart() : line.textStart() + line.textLength()] for line in lines]
        assert all(any(name in line for line in written) for name in names)


def test_the_steps_to_a_score_end_on_the_charts(open_window):
    window = open_window("housing")
    game(window).apart.click()
    close_popups()
    window.doc.arrange(page=DERIVATIONS["gamma-delta"].page)
    window.doc.select(Selection("feature", 12))
    window.doc.change(derivation="gamma-delta", step=10**6)
    settle(window)
    score = float(window.page().steps.board.caption.toPlainText().split()[-1].replace("−", "-"))
    window.doc.change(derivation=None)
    assert score == pytest.approx(charted(window).values[12], rel=1e-5)


def test_exact_scores_are_not_offered_before_any_were_estimated(open_window):
    view = ShapView(open_window().doc)
    assert not view.refocus.isVisibleTo(view)


def test_homework_reports_one_activity(qapp, tmp_path):
    heard = set()
    with budget.within(replace(budget.current(), listener=lambda doing, _: heard.add(doing))):
        homework.write_homework(Plan(1), tmp_path)
    assert heard == {"Writing the homework"}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_tick_box_and_the_chosen_segment_stand_out(open_window, scheme):
    window = open_window()
    window.set_scheme(scheme)
    panel = game(window)

    def shades(widget, width):
        image = panel.window().grab(QRect(widget.mapTo(panel.window(), QPoint()), widget.size())).toImage()
        return [image.pixelColor(x, image.height() // 2).lightness() for x in range(width)]

    assert max(shades(panel.fractions, 17)) - min(shades(panel.fractions, 17)) > 100
    chosen, other = (shades(panel.index.buttons[index], 5)[-1] for index in ("shap", "banzhaf"))
    assert abs(chosen - other) > 15
    close_popups()


def test_the_tour_recorder_opens_clear_of_the_windows_left(open_window):
    window = open_window()
    window.move(0, 0)
    editor = TourEditor(window.doc, window)
    editor.show()
    switches = QRect(window.mapToGlobal(QPoint()), QSize(250, window.height()))
    assert not editor.geometry().intersects(switches)
    assert editor.x() + editor.width() <= window.screen().availableGeometry().width()
    editor.reject()


def test_captions_fit_what_is_shown(open_window):
    window = open_window("misleading")
    assert entity_panel(window).origin.text() == "Row 1 of the model's own entities"
    close_popups()
    assert "16 of the 32" in " ".join(go(window, "sdd").diagram.canvas.scene.texts)
    window.doc.change(hidden=True)
    assert "of the 32" not in " ".join(go(window, "sdd").diagram.canvas.scene.texts)


def test_a_gloss_with_room_for_a_few_letters_is_left_out(qapp):
    def shown(text, width):
        gloss = ShortLabel(text)
        gloss.resize(width, 20)
        return gloss.grab().toImage()

    assert shown("the input", 30) == shown("", 30)
    assert shown("each feature's contribution", 100) != shown("", 100)
