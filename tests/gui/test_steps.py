"""The derivations in the window, with the mouse."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint

from explorer import from_formula
from explorer.gui import stepper as stepper_module
from explorer.gui import theme
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.teaching.derivations.names import DERIVATIONS
from explorer.workspace import lesson_file
from tests.gui.charted import charted
from tests.gui.driver import cell_position, choose, click, flip, go, settle, trigger, wait_until


def open_steps(window, name):
    go(window, DERIVATIONS[name].page)
    tabs = window.middle.tabs
    (index,) = [k for k in range(tabs.count()) if tabs.tabText(k) == DERIVATIONS[name].tab]
    click(tabs, tabs.tabRect(index).center())
    settle(window)
    return window.middle.steps


def places(window, stepper):
    buttons = stepper.back, stepper.forward, stepper.play, stepper.end
    return [(each.mapTo(window, QPoint()), each.size()) for each in buttons]


def test_every_derivation_steps_to_its_end_under_buttons_that_never_move(open_window):
    window, first_places = open_window(), None
    for name in DERIVATIONS:
        view = open_steps(window, name)
        stepper, shown = view.stepper, []
        first_places = first_places or places(window, stepper)
        for number in range(1, stepper.count + 1):
            assert stepper.place.text() == f"{number} of {stepper.count}"
            assert places(window, stepper) == first_places
            assert not view.cover.isVisible()
            assert not view.board.text.isVisible() or not view.board.text.verticalScrollBar().maximum()
            shown.append(view.board.caption.toPlainText() + view.board.text.toPlainText())
            click(stepper.forward)
            settle(window)
        assert stepper.count > 3 and not stepper.forward.isEnabled()
        click(stepper.back)
        assert view.board.caption.toPlainText() + view.board.text.toPlainText() == shown[-2] != shown[-1]
    click(window.middle.tabs, window.middle.tabs.tabRect(0).center())
    assert window.page().isVisible() and not view.isVisible()


def test_gamma_delta_steps_forwards_and_back_to_the_score(open_window):
    window = open_window()
    flip(window, 2)
    view = open_steps(window, "gamma-delta")
    choose(window.middle.subject, 2)
    for _ in range(10):
        click(view.stepper.forward)
    assert "= −1/6" in view.board.caption.toPlainText()
    assert charted(window).marked == {"x3"}
    flip(window, 2)
    assert "= +1/6" in view.board.caption.toPlainText()
    click(view.stepper.back)
    assert view.stepper.place.text() == "10 of 11"
    assert "Shap(" not in view.board.caption.toPlainText()
    trigger(window, "Hide the answers")
    assert view.cover.isVisible() and not view.stepper.forward.isEnabled()


def test_a_selected_gate_leads_to_its_step(open_window):
    window = open_window()
    page = go(window, "circuit")
    click(page.diagram.canvas, cell_position(page.diagram.canvas, lambda _, cell: cell.text == "g6 ∧")[1])
    assert page.meaning.toPlainText().startswith("g6 = x1 ∧ g1")
    settle(window)
    click(page.work_out)
    assert window.middle.steps.board.caption.toPlainText().startswith("g6 = x1 ∧ g1")


def test_play_waits_for_each_step_and_stops_at_the_end(open_window, monkeypatch):
    monkeypatch.setattr(stepper_module, "_SLOWEST", 1)
    window = open_window(live=True)
    view, captions = open_steps(window, "sdd-from-cnf"), set()
    window.doc.progressed.connect(lambda: captions.add(view.board.caption.toPlainText()[:16]))
    click(view.stepper.play)
    assert view.stepper.play.text() == "Pause"
    wait_until(lambda: not view.stepper.playing)
    settle(window)
    assert captions >= {"Conjoin clause 1", "Conjoin clause 2", "Conjoin clause 3"}
    assert (view.stepper.place.text(), view.stepper.play.text()) == ("4 of 4", "Play")


@pytest.mark.parametrize(("step", "place"), [(3, "3 of 4"), (999, "4 of 4"), (-5, "1 of 4")])
def test_a_saved_lesson_opens_on_its_step(open_window, step, place):
    window = open_window()
    open_steps(window, "sdd-from-tree")
    saved = lesson_file.to_text(replace(window.doc.lesson, step=step))
    go(window, "overview")
    window.doc.open(lesson_file.from_text(saved.encode()))
    assert window.middle.steps.isVisible()
    assert window.middle.steps.stepper.place.text() == place


def test_a_model_that_is_too_large_says_so_and_offers_a_focus(open_window):
    window = open_window(Model.of(Network.random((30, 1), 0)))
    view = open_steps(window, "sdd-from-tree")
    assert view.cover.isVisible() and "30 features" in view.cover.text.text()
    window.doc.set_focus((0, 1, 2))
    assert not view.cover.isVisible() and "each of the 8 entities" in view.board.caption.toPlainText()


def test_a_model_that_is_a_formula_shows_it_and_has_every_later_derivation(open_window):
    window = open_window(from_formula('"<b>old</b>" & ~(b | c)'))
    assert go(window, "formula").prose.toPlainText().replace("\xa0", " ") == '"<b>old</b>" ∧ ¬(b ∨ c)'
    for name in DERIVATIONS:
        view = open_steps(window, name)
        click(view.stepper.end)
        assert view.cover.isVisible() == (name == "formula")
    assert "Shap(<b>old</b>)" in view.board.caption.toPlainText()


@pytest.mark.parametrize("page", ["overview", "sdd", "circuit"])
def test_a_diagram_opens_whole_and_stays_so_after_a_flip_or_a_click(open_window, page):
    window = open_window("housing")
    canvas = go(window, page).diagram.canvas
    for act in (
        lambda: None,
        lambda: flip(window, 12),
        lambda: click(canvas, cell_position(canvas, lambda *_: True)[1]),
    ):
        act()
        settle(window)
        corners = [corner for each in canvas.scene.hotspots for corner in each.box.corners]
        assert len(corners) >= 20
        assert all(0 <= x <= canvas.width() and 0 <= y <= canvas.height() for x, y in corners)


def test_three_clauses_are_written_large(open_window):
    window = open_window()
    table = go(window, "cnf").clauses.table
    assert table.rowHeight(0) >= 1.6 * window.fontMetrics().height()
    window.doc.start(lesson_file.open_lesson("housing"))
    assert table.model().type_size == 1


def test_clauses_that_come_into_sight_get_rows_of_their_own_height(open_window):
    window = open_window("housing")
    clauses = window.page().clauses
    clauses.table.setFixedHeight(60)
    clauses.setFixedHeight(500)
    settle(window)
    clauses.table.setFixedHeight(450)  # the list grows inside a view that doesn't
    settle(window)
    heights = [clauses.table.rowHeight(row) for row in range(clauses.table.rowAt(440) + 1)]
    assert len(heights) > 5 and min(heights) >= 2 * window.fontMetrics().height()


def test_a_diagram_that_the_user_has_zoomed_stays_so_in_a_presentation(open_window):
    window = open_window()
    canvas = go(window, "circuit").diagram.canvas
    canvas.zoom(2)
    window.doc.arrange(presenting=True)
    settle(window)
    assert theme.scale != 1
    assert canvas.sight.zoom == 2
    window.doc.arrange(presenting=False)
