"""What a lecturer sees: nothing cut, overlaid or misleading."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, QRect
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
from explorer.teaching.homework.plan import Plan
from explorer.workspace.lesson import Lesson, Selection
from tests.gui.charted import charted
from tests.gui.driver import go, settle


@pytest.mark.parametrize("presenting", [False, True])
def test_housings_names_stand_beside_the_map_and_the_diagram_has_the_pages_width(open_window, presenting):
    window = open_window("housing")
    window.doc.arrange(presenting=presenting, timing_pane=False)
    page = go(window, "sdd")
    scene = page.map.canvas.scene
    names = [text for text in texts_in(scene.marks) if text.text in window.doc.model.feature_names]
    assert len(names) == 13 and all(text.box.right < scene.zooms.left for text in names)
    assert {"step", "Shap"} <= set(scene.texts)
    assert page.diagram.width() == page.width()
    assert page.facts.isVisible() and "661 decision nodes" in page.facts.text()  # which a tour asks for
    window.doc.arrange(presenting=False, entity_pane=False, shap_pane=False)
    settle(window)
    assert page.diagram.mapTo(page, page.diagram.rect().topLeft()).x() > page.map.width()


def test_the_strips_focus_follows_the_page(open_window):
    window = open_window()
    window.strip.buttons["overview"].setFocus()
    window.doc.arrange(page="cnf")
    assert window.focusWidget() is window.strip.buttons["cnf"]


@pytest.mark.parametrize("width", [1024, 1280, 1900])
def test_the_questions_of_the_analysis_page_are_never_cut(open_window, width):
    window = open_window()
    window.resize(width, 720)
    window.doc.arrange(analysis="reasons")
    bar = go(window, "analysis").questions
    assert all(bar.tabRect(k).width() >= bar.tabSizeHint(k).width() for k in range(bar.count()))


def test_the_headings_of_a_convolution_neither_overlap_nor_are_cut(open_window):
    window = open_window()
    window.resize(1024, 768)
    window.doc.arrange(timing_pane=False)
    window.doc.start(Lesson.of(load("mnist")).playing(focus=(400, 401)))
    settle(window)
    first, *others = texts_in(window.page().layers.canvas.scene.marks)
    headings = [first, *(text for text in others if text.y == first.y)]
    assert [text.text.split()[0] for text in headings] in (
        ["Input", "3", "Weights", "Output"],
        ["Input", "3", "Weights", "Out"],
    )
    assert all(headings[k].box.right < headings[k + 1].box.left for k in range(3))


def test_a_short_text_step_fills_more_of_a_wide_page(open_window):
    window = open_window()
    window.doc.arrange(page="formula", shap_pane=False)
    window.doc.change(derivation="formula", step=4)
    settle(window)
    text = window.middle.steps.board.text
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


def test_following_the_steps_advice_brings_the_chart_to_their_score(open_window):
    window = open_window("housing")
    window.doc.arrange(page="circuit", timing_pane=False)
    window.doc.select(Selection("feature", 12))
    window.doc.change(derivation="gamma-delta", step=10**6)
    settle(window)
    board = window.middle.steps.board
    assert "tick “Score categories apart”" in board.text.toPlainText()
    window.shap.groups.click()
    settle(window)
    assert "To match" not in board.text.toPlainText()
    score = float(board.caption.toPlainText().split()[-1].replace("−", "-"))
    assert score == pytest.approx(charted(window).values[12], rel=1e-5)


def test_exact_scores_are_not_offered_before_any_were_estimated(open_window):
    view = ShapView(open_window().doc)
    assert not view.refocus.isVisibleTo(view)


def test_homework_reports_one_activity(qapp, tmp_path):
    heard = set()
    with budget.within(replace(budget.current(), listener=lambda doing, _: heard.add(doing))):
        homework.write_homework(Plan(1), tmp_path)
    assert heard == {"Writing the homework"}


def test_the_open_tab_stands_out_on_a_dark_window(open_window):
    window = open_window()
    window.set_scheme("dark")
    window.doc.arrange(analysis="coalitions")
    page = go(window, "analysis")
    for bar in (page.questions, page.tabs.tabBar()):
        image, shown = bar.grab().toImage(), [k for k in range(bar.count()) if bar.isTabVisible(k)]
        underlined = [k for k in shown if image.pixelColor(bar.tabRect(k).bottomLeft()).name() != theme.colours.line]
        assert underlined == [bar.currentIndex()]


def test_the_tour_recorder_opens_clear_of_the_windows_left(open_window):
    window = open_window()
    window.move(0, 0)
    editor = TourEditor(window.doc, window)
    editor.show()
    switches = QRect(window.entity.mapToGlobal(QPoint()), window.entity.size())
    assert not editor.geometry().intersects(switches)
    assert editor.x() + editor.width() <= window.screen().availableGeometry().width()
    editor.reject()


def test_captions_fit_what_is_shown(open_window):
    window = open_window("misleading")
    assert window.entity.origin.text() == "of the model's own entities"
    assert "blue" in go(window, "cnf").caption.text()
    window.doc.change(hidden=True)
    assert "blue" not in window.page().caption.text()
    assert "Label 1 for" not in go(window, "sdd").facts.text()
    window.doc.change(hidden=False)
    assert "Label 1 for 16 of the 32 entities." in go(window, "sdd").facts.text()


def test_a_gloss_with_room_for_a_few_letters_is_left_out(qapp):
    def shown(text, width):
        gloss = ShortLabel(text)
        gloss.resize(width, 20)
        return gloss.grab().toImage()

    assert shown("the input", 30) == shown("", 30)
    assert shown("each feature's contribution", 100) != shown("", 100)
