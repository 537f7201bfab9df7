"""The derivations in the window, with the mouse."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from explorer import from_formula
from explorer.gui import stepper as stepper_module
from explorer.gui import theme
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.teaching.derivations.names import DERIVATIONS
from explorer.workspace import lesson_file
from explorer.workspace.lesson import Selection
from tests.gui.charted import charted
from tests.gui.driver import cell_position, choose, click, flip, go, settle, trigger, wait_until


def open_steps(window, name):
    page = go(window, DERIVATIONS[name].page)
    click(page.switch.buttons["steps"])
    choose(page.derivation, name)
    settle(window)
    return page.steps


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
            assert not view.board.text.isVisible() or not view.board.text.verticalScrollBar().maximum(), (name, number)
            shown.append(view.board.caption.toPlainText() + view.board.text.toPlainText())
            click(stepper.forward)
            settle(window)
        assert stepper.count > 3 and not stepper.forward.isEnabled()
        click(stepper.back)
        assert view.board.caption.toPlainText() + view.board.text.toPlainText() == shown[-2] != shown[-1]
    click(next(iter(window.page().switch.buttons.values())))
    assert window.doc.lesson.derivation is None and not view.isVisible()


def test_page_down_and_page_up_go_through_the_steps_and_a_presentation_goes_on(open_window):
    window = open_window()
    view = open_steps(window, "sdd-from-tree")

    def after(*keys):
        for key in keys:
            QTest.keyClick(window, key)
            settle(window)
        return window.doc.lesson.layout.page, view.stepper.number

    down, up = Qt.Key.Key_PageDown, Qt.Key.Key_PageUp
    assert [after(down, down), after(up), after(up, up), after(*[down] * 5)] == [("sdd", k) for k in (3, 2, 1, 4)]
    window.doc.arrange(presenting=True)
    assert [after(up), after(down), after(down)] == [("sdd", 3), ("sdd", 4), ("circuit", 4)]
    window.doc.arrange(presenting=False)


def test_gamma_delta_steps_forwards_and_back_to_the_score(open_window):
    window = open_window()
    flip(window, 2)
    view = open_steps(window, "gamma-delta")
    choose(window.page().subject, Selection("feature", 2))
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
    assert page.meaning.prose.toPlainText().startswith("g6 = x1 ∧ g1")
    settle(window)
    click(page.work_out)
    assert window.page().steps.board.caption.toPlainText().startswith("g₆ = x₁ ∧ g₁")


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
    assert window.page().steps.isVisible()
    assert window.page().steps.stepper.place.text() == place


def test_a_model_that_is_too_large_says_so_and_offers_a_focus(open_window):
    window = open_window(Model.of(Network.random((30, 1), 0)))
    view = open_steps(window, "sdd-from-tree")
    assert view.cover.isVisible() and "30 features" in view.cover.text.text()
    window.doc.set_focus((0, 1, 2))
    assert not view.cover.isVisible() and "each of the 8 ways" in view.board.caption.toPlainText()


def test_a_model_that_is_a_formula_shows_it_and_has_every_later_derivation(open_window):
    window = open_window(from_formula('"<b>old</b>" & ~(b | c)'))
    assert go(window, "formula").editor.text.toPlainText() == '"<b>old</b>" & ~(b | c)'
    for name in DERIVATIONS:
        view = open_steps(window, name)
        click(view.stepper.end)
        assert view.cover.isVisible() == (name == "formula")
    assert "Shap(<b>old</b>)" in view.board.caption.toPlainText()


def test_a_diagram_that_the_user_has_zoomed_stays_so_in_a_presentation(open_window):
    window = open_window()
    canvas = go(window, "circuit").diagram.canvas
    canvas.zoom(2)
    window.doc.arrange(presenting=True)
    settle(window)
    assert theme.scale != 1
    assert canvas.sight.zoom == 2
    window.doc.arrange(presenting=False)
