"""The map, its companions and the Shap chart, in the window."""

from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from PySide6.QtCore import QPoint, QPointF, QSize, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from explorer import Explainer, budget, pipeline
from explorer.commands.export import export
from explorer.export.views import sdd as sdd_views
from explorer.export.waiting import attempt, complete
from explorer.gui import theme
from explorer.logic.vtree import KINDS
from explorer.model.distribution import Distribution
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.words import percent
from explorer.workspace import selection
from explorer.workspace.lesson import PAGES, Lesson
from explorer.workspace.stages import shap_page
from tests import oracle
from tests.gui.charted import charted, shap_chart
from tests.gui.driver import (
    LEFT,
    cell_position,
    cells,
    choose,
    circles,
    click,
    drawn_from,
    flip,
    go,
    settle,
    spot,
    trigger,
    wait_until,
)


def options_of(page):
    options = page.options.popover.content
    options.refresh()
    return options


def marked_cells(canvas):
    return {cell.text for _, cell, look in cells(canvas) if look.marked}


def places(pane):
    return drawn_from(pane.canvas)[0]


def notes(pane):
    return drawn_from(pane.canvas)[1]


def test_housings_map_starts_at_the_charts_base_value_and_ends_at_the_label(open_window):
    window = open_window("housing")
    pane = go(window, "sdd", companion="map").map
    for kind in ("uniform", "marginals", "background"):
        window.doc.play(distribution=Distribution(kind, table=None if kind == "uniform" else window.doc.lesson.table))
        flip(window, 12)
        walk = notes(pane).walk
        assert walk.legs[0][0].probability == pytest.approx(charted(window).base)
        assert walk.legs[-1][1].probability == window.doc.results.label
        assert list(notes(pane).scores.values()) == pytest.approx(charted(window).values)
        assert len(walk.steps) == 9
        assert sum(walk.steps.values()) == pytest.approx(charted(window).values.sum())
    window.doc.play(focus=(5, 8, 12))
    assert places(pane).labels == window.doc.results.names
    assert places(pane).base == pytest.approx(charted(window).base)
    trigger(window, "Hide the answers")
    assert pane.cover.isVisible()


def test_the_map_and_the_diagram_follow_each_other(open_window):
    window = open_window("housing")
    view = go(window, "sdd")
    at_first = circles(view.diagram.canvas)
    click(view.switch.buttons["map"])
    settle(window)
    pane, figure = view.map, view.map.canvas
    deep = np.flatnonzero((places(pane).row == 9) & (places(pane).rank == 0))
    node = max(set(deep.tolist()) - at_first, key=places(pane).flow.__getitem__)
    click(figure, figure.position_of(node).toPoint())
    settle(window)
    assert selection.selected_node(window.doc.results) == node
    tip, chance = figure.hotspot_at(figure.position_of(node)).tip, percent(places(pane).probability[node])
    assert "total_bedrooms" in tip
    assert all(f"chance of “above mean price” is {chance}" in text for text in (tip, view.meaning.prose.toPlainText()))

    click(view.switch.buttons["auto"])
    settle(window)
    assert node in circles(view.diagram.canvas)
    cell, point = cell_position(view.diagram.canvas, lambda shape, cell: shape.slot is None and cell.node != node)
    click(view.diagram.canvas, point)
    click(view.switch.buttons["map"])
    assert notes(pane).chosen == cell.node
    click(figure, figure.position_of(places(pane).root).toPoint())
    QTest.keyClick(figure, Qt.Key.Key_Down)
    assert places(pane).row[selection.selected_node(window.doc.results)] == 1


def test_zoom_keeps_the_node_under_the_pointer_and_a_drag_selects_nothing(open_window):
    window = open_window("housing")
    view = go(window, "sdd", companion="map")
    pane, figure = view.map, view.map.canvas
    node = int(np.flatnonzero((places(pane).row == 7) & (places(pane).rank == 0))[9])
    before = figure.position_of(node)
    figure.zoom(4, before)
    assert (figure.position_of(node) - before).manhattanLength() < 1e-6
    start = before.toPoint()
    QTest.mousePress(figure, LEFT, pos=start)
    QTest.mouseMove(figure, start + QPoint(30, -20))
    QTest.mouseRelease(figure, LEFT, pos=start + QPoint(30, -20))
    assert (figure.position_of(node) - before - QPointF(30, -20)).manhattanLength() < 1e-6
    assert window.doc.lesson.selection is None
    QTest.keyClick(figure, Qt.Key.Key_0)
    assert figure.position_of(node) == before


def test_a_shuffle_changes_the_steps_and_leaves_the_scores(open_window, monkeypatch):
    monkeypatch.setattr("random.sample", lambda players, _: players[::-1])
    window = open_window("housing")
    view = go(window, "sdd", companion="map")
    before = notes(view.map)
    click(view.shuffle)
    after = notes(view.map)
    assert places(view.map).vtree.order == (12, 11, 10, 9, 8, 7, 6, 5, 0, 1, 2, 3, 4)
    assert after.scores == pytest.approx(before.scores)
    assert after.walk.steps != pytest.approx(before.walk.steps, abs=0.1)


def test_a_good_order_keeps_each_group_together(open_window):
    layers = [(np.random.default_rng(1).choice([-1, 1], (2, 18)).tolist(), [0, 1]), ([[1, 1]], [-1])]
    window = open_window(oracle.model_of(layers, [(range(5), False), (range(5, 9), True)]))
    walk = notes(go(window, "sdd", companion="map").map).walk
    assert len(walk.steps) == 11
    assert sum(walk.steps.values()) == pytest.approx(charted(window).values.sum())


def test_every_vtree_is_upright_with_its_leaves_in_order(open_window):
    window = open_window(Model.of(Network.random((6, 1), 0)).renamed([f"a rather long name, {k}" for k in range(6)]))
    window.doc.arrange(companion="vtree")
    view = go(window, "sdd")
    for kind in KINDS[:3]:
        choose(options_of(view).kind, kind)
        QApplication.processEvents()
        click(view.vtree.canvas, spot(view.vtree.canvas, "a rather long name, 1"))
        assert selection.marked(window.doc.results) == {"a rather long name, 1"}
        window.doc.select(None)
    across = [each.box.left for each in view.vtree.canvas.scene.hotspots if isinstance(each.target, str)]
    assert len(across) == 6 and across == sorted(across)


def test_the_vtree_changes_the_size_and_not_the_scores(open_window):
    window = open_window(Model.of(Network.random((8, 5, 1), 3)))
    view, scores, sizes = go(window, "sdd"), window.doc.results.ask(shap_page.scores).value, set()
    for kind in reversed(KINDS):
        choose(options_of(view).kind, kind)
        sizes.add(window.doc.results.ask(pipeline.sdd).result.size)
        assert window.doc.results.ask(shap_page.distance_on_vtree).result < 1e-14
    click(view.switch.buttons["vtree"])
    settle(window)
    click(view.vtree.canvas, spot(view.vtree.canvas, "x3"))
    click(view.earlier)
    assert drawn_from(view.vtree.canvas)[0].order == (0, 2, 1, 3, 4, 5, 6, 7)
    assert len(sizes) == 4
    assert window.doc.results.ask(shap_page.scores).value is not scores  # they come from the reordered SDD
    by_black_box = Explainer(window.doc.model, method="network-black-box")(window.doc.lesson.bits).values[0]
    assert charted(window).values == pytest.approx(by_black_box, abs=1e-14)
    assert scores.explanation.values[0] == pytest.approx(by_black_box, abs=1e-14)


def test_an_sdd_of_100_000_nodes_can_be_browsed(open_window):
    window = open_window(Model.of(Network.random((22, 22, 1))), wait=False, live=True)
    window.doc.arrange(page="sdd")
    wait_until(lambda: window.page().diagram.canvas.figure)
    view, sdd = window.page(), window.doc.results.ask(pipeline.sdd).result
    canvas = view.diagram.canvas
    assert sdd.n_decisions > 100_000

    def laid_out(results):
        """The check of the stages takes long, and isn't waited for."""
        return complete(sdd_views.sdd, results)

    def shown():
        wait_until(lambda: not attempt(laid_out, window.doc.results).working)
        return circles(canvas)

    before = shown()
    assert before >= set(list(sdd.path(window.doc.entity))[:6])
    stub, point = cell_position(canvas, lambda _, cell: cell.stub)
    click(canvas, point)
    assert shown() == before | {stub.node}
    QTest.keyClick(canvas, Qt.Key.Key_Space)
    assert shown() == before
    window.doc.select(None)
    options_of(view).path_only.click()
    assert shown() == sdd.path(window.doc.entity).keys()
    window.doc.select_feature(name := f"x{sdd.vtree.order[-1] + 1}")
    shown()
    assert marked_cells(canvas) & {name, f"¬{name}"}


def test_both_routes_lead_to_the_same_sdd(open_window):
    window = open_window(Model.of(Network.random((6, 3, 1), 3)))
    view, direct = go(window, "sdd"), window.doc.results.value(pipeline.sdd)
    choose(options_of(view).route, "cnf")
    through_cnf = window.doc.results.value(pipeline.sdd)
    assert through_cnf is window.doc.results.value(pipeline.sdd_from_cnf) is not direct
    assert through_cnf.same_as(direct)


def test_show_all_draws_every_node(open_window):
    window = open_window(Model.of(Network.random((8, 5, 1), 3)))
    view, sdd = go(window, "sdd"), window.doc.results.ask(pipeline.sdd).result
    assert len(circles(view.diagram.canvas)) < sdd.n_decisions
    options_of(view).show_all.click()
    assert len(circles(view.diagram.canvas)) == sdd.n_decisions


def test_the_exported_map_has_the_names_the_steps_and_the_scores(open_window, tmp_path):
    window = open_window("housing")
    window.exports.export(tmp_path / "map.svg", "map")
    texts = {text.text for text in ElementTree.parse(tmp_path / "map.svg").iter()}
    first = Explainer(window.doc.model)(window.doc.lesson.bits).values[0, 0]
    assert texts >= {*window.doc.model.feature_names, "step", "Shap", f"{first:+.3f}", "average label 0.411"}


def test_the_chart_sorts_by_size_and_shows_fractions(open_window):
    window = open_window()
    flip(window, 0)
    flip(window, 1)
    window.doc.arrange(fractions=True)
    assert charted(window).numbers == ["−1/3", "−1/3", "+1/6"]
    assert "average label 1/2 + scores (−1/2) = label 0" in " ".join(shap_chart(window).canvas.scene.texts)
    window.files.open_example("housing")
    settle(window)
    window.doc.arrange(by_size=True)
    bars = charted(window)
    sizes = [
        abs(bars.values[bars.names.index(each.target)])
        for each in shap_chart(window).canvas.scene.hotspots
        if each.target
    ]
    assert sizes == pytest.approx(sorted(sizes, reverse=True))


def test_what_is_covered_takes_no_keys_or_clicks(open_window):
    with budget.within(budget.Budget(memory=2**22)):
        window = open_window("housing")
        view = go(window, "sdd", companion="map")
        root = view.map.canvas.position_of(places(view.map).root).toPoint()
        window.doc.start(Lesson.of(Model.of(Network.random((60, 60, 1), 1))))
        click(window.between.other_way)  # to the whole network, which has no SDD
        for form, pane in (("map", view.map), ("auto", view.diagram)):
            click(view.switch.buttons[form])
            assert pane.cover.isVisible()
            for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Space):
                QTest.keyClick(pane.canvas, key)
            click(pane.cover, root)
        assert window.doc.lesson.selection is None
        assert window.doc.lesson.layout.page == "sdd"


def test_ctrl_plus_and_minus_magnify_the_window(open_window):
    window = open_window()
    go(window, "sdd")
    usual = window.page().card.gloss.font().pointSizeF()
    for key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal):
        QTest.keyClick(window.page().diagram.canvas, key, Qt.KeyboardModifier.ControlModifier)
    assert window.page().card.gloss.font().pointSizeF() == pytest.approx(1.25 * usual, rel=0.01)
    for _ in range(2):
        QTest.keyClick(window.page().strip.switches, Qt.Key.Key_Minus, Qt.KeyboardModifier.ControlModifier)
    assert window.page().card.gloss.font().pointSizeF() == usual


def test_a_presentation_fills_the_screen_and_gives_it_back(open_window):
    window = open_window()
    window.setMinimumSize(640, 400)  # the screen of the tests is narrower than the bar
    window.resize(size := window.screen().size() - QSize(10, 100))
    trigger(window, "Presentation")
    assert window.isFullScreen()
    trigger(window, "Presentation")
    assert (window.isFullScreen(), window.size(), theme.scale) == (False, size, 1)


@pytest.mark.parametrize(("size", "scale"), [((1024, 768), 1.1), ((1920, 1080), 2.05), ((3840, 2160), 4.05)])
def test_a_presentation_scales_with_the_screen_and_every_page_fits(open_window, size, scale):
    window = open_window()
    trigger(window, "Presentation")
    window.resize(*size)
    for page in PAGES:
        window.doc.arrange(page=page)
        settle(window)
        assert theme.scale == scale
        wait_until(lambda: window.layout().minimumSize().expandedTo(window.size()) == QSize(*size), seconds=10)


def test_an_sdd_file_is_mapped_on_its_own_vtree_until_it_is_reordered(open_window, tmp_path):
    path = tmp_path / "paper.sdd"
    assert CliRunner().invoke(export, ["paper", "--vtree", "left-linear", "-o", str(path)]).exit_code == 0
    window = open_window(path)
    view = go(window, "sdd")
    assert options_of(view).kind.value == "own"
    window.doc.arrange(companion="map")
    assert places(view.map).labels == ("vtree node 3", "vtree node 1")
    click(view.shuffle)
    assert sorted(places(view.map).labels) == ["x1", "x2", "x3"]
    assert sum(notes(view.map).walk.steps.values()) == pytest.approx(0.5)
