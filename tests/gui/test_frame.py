"""What stands around every page: the bar, the gallery, the entity's strip, covers, terms and Export."""

import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from explorer import budget
from explorer.export import catalogue
from explorer.figures.switches import MORE, Part
from explorer.formats.models import example_names
from explorer.gui.prose import Prose
from explorer.gui.views.gallery import EXAMPLES
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.teaching.blocks import Paragraph
from explorer.teaching.derivations.names import DERIVATIONS
from explorer.workspace import lesson_file
from explorer.workspace.lesson import PAGES, Selection
from tests.gui.driver import click, close_popups, flip, go, open_example, settle, spot, trigger
from tests.gui.legible import faults
from tests.gui.monkey import VIEWS, lesson_of


def test_the_bar_turns_the_page_by_click_and_by_arrow(open_window):
    window = open_window()
    window.bar.buttons["overview"].setFocus()
    go(window, "cnf")
    assert window.focusWidget() is window.bar.buttons["cnf"]
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Right)
    assert [page for page, pill in window.bar.buttons.items() if pill.isChecked()] == ["sdd"]
    for number, page in enumerate(PAGES, start=1):
        if page != "speed":
            QTest.keyClick(window, str(number), Qt.KeyboardModifier.ControlModifier)
            assert window.doc.lesson.layout.page == page


def test_the_gallery_has_every_example_and_the_pages_stay_in_place(open_window):
    window = open_window()
    assert set(EXAMPLES) == set(example_names())
    place = window.bar.buttons["sdd"].pos()
    open_example(window, "xor")
    settle(window)
    assert window.doc.model == lesson_file.open_lesson("xor").model
    assert (QApplication.activePopupWidget(), window.bar.buttons["sdd"].pos()) == (None, place)
    window.bar.model.open()
    click(window.bar.model.popover.content.others["New…"])
    assert window.findChild(QDialog).isVisible()


@pytest.mark.parametrize(("width", "presenting"), [(1280, False), (1093, False), (1280, True)])
def test_the_strip_has_all_of_housings_players_and_none_moves_on_a_flip(open_window, width, presenting):
    window = open_window("housing")
    window.resize(width, 720)
    window.doc.arrange(presenting=presenting)
    switches = go(window, "cnf").strip.switches

    def places():
        return {each.target.name: each.box for each in switches.scene.hotspots if each.target.kind == "switch"}

    before = places()
    assert len(before) == 9 and "→ above mean price" in switches.scene.texts
    flip(window, 12)
    click(switches, spot(switches, Part("ocean_proximity", "switch")))
    switches.menu.actions()[1].trigger()
    close_popups()
    assert window.doc.lesson.entity[:5] + window.doc.lesson.entity[12:] == (0, 1, 0, 0, 0, 0)
    assert {"INLAND", "→ below mean price"} <= set(switches.scene.texts)
    assert places() == before
    click(switches, spot(switches, Part("latitude > 35.63", "name")))
    assert window.doc.lesson.selection == Selection("feature", 6)


def test_hundreds_of_features_are_all_within_reach(open_window):
    window = open_window(Model.of(Network.random((300, 1))), wait=False)
    strip = go(window, "network").strip
    shown = sum(each.target.kind == "switch" for each in strip.switches.scene.hotspots)
    assert f"{300 - shown} more…" in strip.switches.scene.texts
    click(strip.switches, spot(strip.switches, MORE))
    every = QApplication.activePopupWidget().content.switches
    every.reveal(last := Part("x300", "switch"))
    click(every, spot(every, last))
    assert window.doc.lesson.entity == (0,) * 299 + (1,)
    close_popups()


def test_a_thumbnail_opens_a_pad_and_real_inputs_open_their_numbers(open_window, tmp_path):
    window = open_window("digits")
    strip, before = go(window, "network").strip, window.doc.lesson.entity
    click(strip.switches, spot(strip.switches, MORE))
    pad = QApplication.activePopupWidget().content.pad
    click(pad, spot(pad, 0))
    assert window.doc.lesson.entity == (1 - before[0], *before[1:])
    close_popups()
    window.doc.start(lesson_of("real", tmp_path))
    click(window.between.choose)
    settle(window)
    assert window.between.panel.values.isVisible() and not faults(window)
    close_popups()


def test_a_covered_picture_has_a_button_that_helps(open_window):
    window = open_window()
    trigger(window, "Hide the answers")
    cover = go(window, "shap").view_of("shap").cover
    assert [name for name, each in cover.remedies.items() if each.isVisible()] == ["reveal"]
    click(cover.remedies["reveal"])
    assert not cover.isVisible()
    with budget.within(budget.Budget(memory=2**26)):
        window = open_window(Model.of(Network.random((60, 60, 1), 1)))
        cover = go(window, "sdd").diagram.cover
        assert [name for name, each in cover.remedies.items() if each.isVisible()] == ["focus"]


def test_zoom_buttons_zoom_the_canvas_that_they_stand_on(open_window):
    canvas = go(open_window(), "sdd").diagram.canvas
    canvas.repaint()
    _, zoom_in, fit = (canvas.zoom_buttons.layout().itemAt(k).widget() for k in range(3))
    click(zoom_in)
    assert canvas.sight.zoom > 1
    click(fit)
    assert canvas.sight.zoom == 1


def test_a_term_opens_its_definition(open_window):
    window = open_window()
    click(go(window, "sdd").card.title)
    assert "sentential decision diagram" in QApplication.activePopupWidget().content.text()
    close_popups()
    prose = Prose("Text")
    prose.display([Paragraph("🙂🙂🙂🙂🙂🙂 Something on a vtree.")])
    prose.show()
    for word, is_defined in (("Something", False), ("vtree", True)):
        cursor = prose.document().find(word)
        cursor.setPosition(cursor.selectionStart() + 2)
        click(prose.viewport(), prose.cursorRect(cursor).center() + QPoint(1, 0))
        assert (QApplication.activePopupWidget() is not None) == is_defined
    assert "binary tree" in QApplication.activePopupWidget().content.text()
    close_popups()
    prose.close()


def test_every_view_can_be_exported_from_the_page_that_shows_it(open_window):
    window, offered = open_window(), set()
    for layout in VIEWS:
        window.doc.arrange(**layout)
        offered.update(window.page().pictures())
    for name, about in DERIVATIONS.items():
        window.doc.arrange(page=about.page)
        window.doc.change(derivation=name)
        offered.update(window.page().pictures())
    assert set(catalogue.VIEWS) - offered == {"handout", "page", "timing", "growth", "sampling"}  # Speed has three


def test_copy_this_picture_fills_the_clipboard(open_window):
    window = open_window()
    QApplication.clipboard().clear()
    click(go(window, "circuit").export)
    menu = QApplication.activePopupWidget()
    assert [action.text() for action in menu.actions() if action.text()] == [
        "Export this picture…",
        "Copy this picture",
    ]
    menu.actions()[1].trigger()
    close_popups()
    settle(window)
    assert QApplication.clipboard().image().width() > 200 and window.status.isVisible()


@pytest.mark.parametrize(
    ("layout", "look_at", "expected"),
    [
        ({"page": "analysis"}, "page", {"page": "speed", "experiment": "timing"}),
        ({"page": "analysis", "experiment": "growth"}, "page", {"page": "speed", "experiment": "growth"}),
        ({"page": "analysis", "analysis": "reasons"}, "page", {"page": "shap", "shap_view": "reasons"}),
        ({"page": "analysis", "analysis": "influence"}, "page", {"page": "data", "data_view": "influence"}),
        ({"page": "cnf", "fractions": True}, "scores", {"page": "shap", "fractions": True}),
        ({"page": "cnf"}, "timing", {"page": "speed", "experiment": "timing"}),
        ({"page": "overview", "shap_pane": False}, "scores", {"page": "overview"}),
    ],
)
def test_an_earlier_tours_step_opens_on_the_nearest_page(layout, look_at, expected):
    steps = [{"caption": "", "scene": {"layout": layout}, "look_at": look_at}, {"caption": "", "look_at": "page"}]
    lesson = lesson_file.from_text(json.dumps({"lesson": 2, "model": "paper", "tour": steps}).encode())
    first, second = (step.scene.layout for step in lesson.tour)
    assert {key: getattr(first, key) for key in expected} == expected
    assert second.page == (first.page if layout["page"] == "analysis" else layout["page"])
