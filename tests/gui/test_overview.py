from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QComboBox, QLabel, QLineEdit

from explorer.errors import LimitError
from explorer.figures.folding import Folding
from explorer.figures.motion import between
from explorer.figures.scene import Dots, Group, Raster
from explorer.figures.switches import Part
from explorer.figures.table import Link
from explorer.formats import formula_text
from explorer.gui.figures.plots import Plot
from explorer.gui.figures.scene_view import SceneView
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.real import RealNetwork
from explorer.workspace.between import against
from explorer.workspace.lesson import Lesson, Selection
from explorer.workspace.lesson_file import open_lesson
from tests.gui.driver import LEFT, click, drawn_from, go, settle, spot
from tests.gui.legible import faults

SKETCH_CONTROLS = 30
"""The model, 9 pages, the tour, 3 of the stepper, Random, 9 values, the game, Show me why and 4 cards."""


def shown(window, *kinds):
    return [widget for kind in kinds for widget in window.findChildren(kind) if widget.isVisible()]


def table(window):
    return drawn_from(window.page().table.canvas)[0]


def press(window, target):
    canvas = window.page().table.canvas
    click(canvas, spot(canvas, target))
    settle(window)


def link(window, to):
    targets = (each.target for each in window.page().table.canvas.scene.hotspots)
    return next(target for target in targets if isinstance(target, Link) and target.kind == to)


def plot_texts(plot):
    axes = plot._axes.values()
    ticks = [
        place
        for axis in axes
        for _, places in axis.tickValues(*axis.range, max(axis.size().toTuple()))
        for place in places
    ]
    units = [text for text in plot._axes["left"].tickStrings(ticks, 1, 1) if " " in text]
    return [*(series.name for series in plot.chart.series), *map(str, ticks), *(text.split()[1] for text in units)]


def test_housings_first_screen_is_calm_and_has_all_that_it_must(open_window):
    window = open_window("housing")
    page = window.page()
    assert window.size().toTuple() == (1280, 720)
    texts = [action.text() for action in window.menuBar().actions()]
    texts += [widget.text() for widget in shown(window, QLabel, QAbstractButton, QLineEdit)]
    texts += [text for canvas in shown(window, SceneView) for text in canvas.scene.texts]
    texts += [text for plot in shown(window, Plot) for text in plot_texts(plot)]
    words = [word for text in texts for word in text.split() if any(map(str.isalpha, word))]
    assert 100 < len(words) <= 160

    targets = [each.target for each in page.table.canvas.scene.hotspots]
    drawn = [each for each in targets if isinstance(each, Link) or (each and each.kind == "switch")]
    assert len(shown(window, QAbstractButton, QAbstractSpinBox, QComboBox)) + len(drawn) <= SKETCH_CONTROLS

    for part in (page.layers, page.clauses, page.diagram, page.table, page.bars, page.growth):
        assert part.isVisible()
        assert not part.cover.isVisible()
        assert min(part.size().toTuple()) > 110
    assert page.headline.answer.text() == "Above mean price"
    assert [row.text for row in table(window).rows] == ["NEAR BAY", "no", "yes", "yes", "no", "no", "no", "no", "yes"]
    assert sum(row.score for row in table(window).scores.values()) == pytest.approx(1 - table(window).chances[0])
    assert page.timing.x() > page.main.x()
    assert page.timing.y() == page.main.y()


def stops(scene):
    drawn = next(mark for mark in scene.marks if isinstance(mark, Group) and mark.key == "map")
    return next(mark for mark in drawn.marks if isinstance(mark, Dots)).circles[:, 0]


def test_one_flip_changes_everything_and_the_path_slides(open_window):
    window = open_window("housing")
    page = window.page()
    before = page.table.canvas.scene
    press(window, Part("median_income > 3.87", "switch"))
    after = page.table.canvas.scene
    assert page.headline.answer.text() == "Below mean price"
    assert table(window).chances[-1] == 0
    assert table(window).scores["median_income > 3.87"].score < 0
    assert page.clauses.canvas.scene.texts[-1].endswith("no true part.")
    assert drawn_from(page.layers.canvas)[0].entity == window.doc.lesson.entity
    assert stops(after)[-1] < stops(between(before, after, 0.5))[-1] < stops(before)[-1]


def test_a_groups_menu_sets_one_category(open_window):
    window = open_window("housing")
    press(window, Part("ocean_proximity", "switch"))
    menu, names = window.page().table.switches.menu, window.doc.model.feature_names
    assert [action.text() for action in menu.actions() if action.isChecked()] == ["NEAR BAY"]
    click(menu, menu.actionGeometry(next(a for a in menu.actions() if a.text() == "INLAND")).center())
    settle(window)
    assert [names[i] for i in window.doc.model.groups[0].members if window.doc.lesson.entity[i]] == ["INLAND"]
    assert table(window).rows[0].text == "INLAND"


def test_the_keyboard_selects_flips_and_is_told_the_score(open_window):
    window = open_window("paper")
    canvas = window.page().table.canvas
    canvas.setFocus(Qt.FocusReason.TabFocusReason)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down):
        QTest.keyClick(canvas, key)
    assert window.doc.lesson.selection == Selection("feature", 1)
    assert canvas.accessibleDescription() == "x2: 0. score +0.167"
    QTest.keyClick(canvas, Qt.Key.Key_Space)
    assert window.doc.lesson.entity == (0, 1, 0)


def test_the_selection_is_linked_both_ways(open_window):
    window = open_window("paper")
    page = window.page()
    click(page.clauses.canvas, spot(page.clauses.canvas, 0))
    assert table(window).marked == {"x1", "x2"}
    press(window, Part("x3", "name"))
    assert drawn_from(page.layers.canvas)[0].marked == {"x3"}
    literals = [literal for clause in drawn_from(page.clauses.canvas)[0] for literal in clause.literals]
    assert {literal.text for literal in literals if literal.marked} == {"¬x₃"}


def test_the_cards_and_the_links_lead_on(open_window):
    window = open_window("majority")
    page = window.page()
    for name, card in (*page.cards.items(), ("speed", page.timing)):
        click(card.tools.itemAt(0).widget())
        assert window.doc.lesson.layout.page == name
        window.doc.arrange(page="overview", experiment="timing")
    click(page.layers.canvas, QPoint(2, 2))
    assert window.doc.lesson.layout.page == "network"
    window.doc.arrange(page="overview")
    window.doc.set_focus((0, 1, 2))
    press(window, link(window, "whole game"))
    assert window.doc.lesson.game.focus == ()
    press(window, link(window, "game"))
    click(page.table.game.content.index.buttons["banzhaf"])
    page.table.game.close()
    assert table(window).heading.text == "Banzhaf ▾"
    press(window, link(window, "why"))
    assert window.doc.lesson.layout.page == "shap"


def test_estimates_say_so(open_window):
    window = open_window("majority")
    window.doc.results.score_by("sampling")
    window.doc.publish()
    texts = window.page().table.canvas.scene.texts
    assert "Estimated Shap ▾" in texts
    assert sum(text.startswith("≈") for text in texts) == 5
    assert link(window, "focus")


def test_of_several_classes_the_answer_is_named_and_so_is_the_one_explained(open_window):
    model = replace(Model.of(Network.random((5, 4, 3), 2)), classes=("cat", "dog", "eel"))
    window = open_window(model)
    predicted = int(model.classifier.predict(window.doc.lesson.bits[None])[0])
    window.doc.play(class_index=(predicted + 1) % 3)
    assert window.page().headline.answer.text() == model.classes[predicted].capitalize()
    assert table(window).outcome == f"“{model.classes[(predicted + 1) % 3]}”"
    assert table(window).chances[-1] == 0


def test_a_formula_has_its_editor_in_place_of_the_network(open_window):
    page = open_window(formula_text.model_of("(a & b) | c")).page()
    assert (page.source.isVisible(), page.cards["network"].isVisible()) == (True, False)
    assert page.headline.gloss.text() == "is the formula's answer for this entity"


def picture_box(canvas):
    return next(mark.box for mark in canvas.scene.marks if isinstance(mark, Raster))


def test_a_picture_is_drawn_erased_cleared_and_reset_beside_an_equally_large_heat_map(open_window):
    window = open_window("digits")
    view, doc = window.page().drawing, window.doc
    first, box = doc.lesson.entity, picture_box(view.pad)
    assert box.width > 280
    assert picture_box(view.heat.canvas).width == pytest.approx(box.width, abs=1.5)

    def stroke(start, end):
        QTest.mousePress(view.pad, LEFT, pos=spot(view.pad, start))
        QTest.mouseMove(view.pad, spot(view.pad, end) + QPoint(1, 0))
        QTest.mouseRelease(view.pad, LEFT, pos=spot(view.pad, end))
        return np.flatnonzero(doc.lesson.bits).tolist()

    click(view.clear)
    assert stroke(8, 15) == list(range(8, 16))
    click(view.tool.buttons[0])
    assert stroke(10, 13) == [8, 9, 14, 15]
    assert drawn_from(view.heat.canvas)[0].entity == doc.lesson.entity
    click(view.reset)
    assert doc.lesson.entity == first
    click(window.page().headline.picker.random)
    assert doc.lesson.row != 0
    assert doc.lesson.entity == tuple(doc.lesson.table.bits[doc.lesson.row])


def test_the_table_comes_back_for_a_model_that_was_opened_on_another_page(open_window):
    window = open_window("digits")
    go(window, "network")
    window.doc.start(open_lesson("xor"))
    page = go(window, "overview")
    assert (page.table.isVisible(), page.drawing.isVisible()) == (True, False)
    assert [row.name for row in table(window).rows] == ["a", "b"]


def test_real_inputs_switch_between_their_two_numbers(open_window):
    real = RealNetwork(np.array([[1.0, -1.0]]), np.zeros(1), Network.random((1, 1), 1))
    window = open_window()
    window.doc.start(against(Lesson.of(Model.of(real), np.array([2.5, 1])), reference="typed", values=(-3, 40)))
    settle(window)
    assert window.between.choose.isVisible()
    press(window, Part("x1", "switch"))
    assert [row.text for row in table(window).rows] == ["−3", "1"]


def test_the_sdds_card_stays_small_however_its_page_is_unfolded(open_window):
    window = open_window("majority")
    canvas = window.page().diagram.canvas
    at_first = canvas.scene.texts
    window.doc.change(sdd_folding=Folding(show_all=True), selection=Selection("feature", 4))
    assert canvas.scene.texts == at_first


def test_a_long_tables_heading_stays_while_its_rows_scroll(open_window):
    window = open_window(Model.of(Network.random((40, 1))))
    canvas, game = window.page().table.canvas, link(window, "game")
    heading = QRect(0, 0, canvas.width() - canvas.down.width(), int(canvas.scene.heading))
    before, place = canvas.grab(heading).toImage(), canvas.position_of(game)
    canvas.down.setValue(200)
    assert canvas.down.value() == 200
    assert canvas.grab(heading).toImage() == before
    assert canvas.position_of(game) == place
    assert canvas.hotspot_at(place).target == game
    third = Part(table(window).rows[2].name, "switch")
    canvas.reveal(third)
    assert canvas.hotspot_at(canvas.position_of(third)).target == third


def test_a_cnf_past_a_limit_keeps_its_card_and_says_so(open_window, monkeypatch):
    def refuse(_):
        raise LimitError("the CNF would need 3 GB")

    monkeypatch.setattr("explorer.logic.compilers.cover.cnf_of", refuse)
    cover = open_window().page().clauses.cover
    assert cover.isVisible()
    assert cover.text.text() == "This model has too many clauses to list. The scores don't need them."


def test_the_cards_say_what_they_count_and_stay_legible_without_the_answers(open_window):
    window = open_window("housing")
    cards = window.page().cards
    assert cards["network"].gloss.text() == "13 inputs, 13 + 1 neurons"
    assert cards["cnf"].gloss.text() == "the same, as 702 clauses"
    window.doc.change(hidden=True)
    settle(window)
    assert not faults(window)
    window.doc.change(hidden=False)
    window.doc.play(focus=(5, 6, 12))
    settle(window)
    assert cards["cnf"].gloss.text() == "the focus, as 1 clause"
