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
from explorer.gui import theme
from explorer.logic.vtree import KINDS
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.workspace import selection
from explorer.workspace.lesson import PAGES, Lesson
from tests import oracle
from tests.gui.charted import charted
from tests.gui.driver import (
    LEFT,
    cell_position,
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


def places(pane):
    return drawn_from(pane.canvas)[0]


def notes(pane):
    return drawn_from(pane.canvas)[1]


def test_housings_map_starts_at_the_charts_base_value_and_ends_at_the_label(open_window):
    window = open_window("housing")
    assert window.page().map.isVisible()
    assert window.page().diagram.height() > 150
    pane = go(window, "sdd").map
    for kind in ("uniform", "marginals", "background"):
        choose(window.shap.distribution, kind)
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
    pane, figure = view.map, view.map.canvas
    assert notes(pane).ringed == circles(view.diagram.canvas)
    deep = np.flatnonzero((places(pane).row == 6) & (places(pane).rank == 0))
    node = max(set(deep.tolist()) - circles(view.diagram.canvas), key=places(pane).flow.__getitem__)
    click(figure, figure.position_of(node).toPoint())
    assert selection.selected_node(window.doc.results) == node
    assert node in circles(view.diagram.canvas) == notes(pane).ringed
    assert "latitude" in figure.hotspot_at(figure.position_of(node)).tip

    cell, point = cell_position(view.diagram.canvas, lambda shape, cell: shape.slot is None and cell.node != node)
    click(view.diagram.canvas, point)
    assert notes(pane).chosen == cell.node
    QTest.keyClick(figure, Qt.Key.Key_Down)
    assert places(pane).row[selection.selected_node(window.doc.results)] == places(pane).row[cell.node] + 1


def test_zoom_keeps_the_node_under_the_pointer_and_a_drag_selects_nothing(open_window):
    window = open_window("housing")
    view = go(window, "sdd")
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
    click(view.tools.fit)
    assert figure.position_of(node) == before


def test_a_shuffle_changes_the_steps_and_leaves_the_scores(open_window, monkeypatch):
    monkeypatch.setattr("random.sample", lambda players, _: players[::-1])
    window = open_window("housing")
    view = go(window, "sdd")
    before = notes(view.map)
    click(view.shuffle)
    after = notes(view.map)
    assert places(view.map).vtree.order == (12, 11, 10, 9, 8, 7, 6, 5, 0, 1, 2, 3, 4)
    assert after.scores == pytest.approx(before.scores)
    assert after.walk.steps != pytest.approx(before.walk.steps, abs=0.1)
    click(view.tabs, view.tabs.tabRect(2).center())
    assert drawn_from(view.orders.canvas)[1].steps.mean(axis=0) == pytest.approx(charted(window).values, abs=0.01)


def test_a_good_order_keeps_each_group_together(open_window):
    layers = [(np.random.default_rng(1).choice([-1, 1], (2, 18)).tolist(), [0, 1]), ([[1, 1]], [-1])]
    window = open_window(oracle.model_of(layers, [(range(5), False), (range(5, 9), True)]))
    walk = notes(go(window, "sdd").map).walk
    assert len(walk.steps) == 11
    assert sum(walk.steps.values()) == pytest.approx(charted(window).values.sum())


def test_every_vtree_is_upright_with_its_leaves_in_order(open_window):
    window = open_window(Model.of(Network.random((6, 1), 0)).renamed([f"a rather long name, {k}" for k in range(6)]))
    window.doc.arrange(companion="vtree")
    view = go(window, "sdd")
    for kind in KINDS[:3]:
        choose(view.vtree.kind, kind)
        QApplication.processEvents()
        click(view.vtree.canvas, spot(view.vtree.canvas, "a rather long name, 1"))
        assert selection.marked(window.doc.results) == {"a rather long name, 1"}
        window.doc.select(None)
    across = [each.box.left for each in view.vtree.canvas.scene.hotspots]
    assert across == sorted(across)


def test_show_all_draws_every_node(open_window):
    window = open_window(Model.of(Network.random((8, 5, 1), 3)))
    view, sdd = go(window, "sdd"), window.doc.results.ask(pipeline.sdd).result
    assert len(circles(view.diagram.canvas)) < sdd.n_decisions
    click(view.tools.show_all, QPoint(8, 8))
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
    click(window.shap.fractions)
    assert charted(window).numbers == ["−1/3", "−1/3", "+1/6"]
    assert "average label 1/2 + scores (−1/2) = label 0" in window.shap.footer.text()
    window.files.open_example("housing")
    settle(window)
    click(window.shap.by_size)
    bars = charted(window)
    sizes = [abs(bars.values[bars.names.index(each.target)]) for each in window.shap.canvas.scene.hotspots]
    assert sizes == pytest.approx(sorted(sizes, reverse=True))


def test_what_is_covered_takes_no_keys_or_clicks(open_window):
    with budget.within(budget.Budget(memory=2**22)):
        window = open_window("housing")
        view = go(window, "sdd")
        window.repaint()
        point = spot(window.shap.canvas, "latitude > 35.63")
        root = view.map.canvas.position_of(places(view.map).root).toPoint()
        window.doc.start(Lesson.of(Model.of(Network.random((60, 60, 1), 1))))
        trigger(window, "Hide the answers")  # or the chart would show estimates
        assert all(cover.isVisible() for cover in (window.shap.cover, view.map.cover, view.diagram.cover))
        for figure in (window.shap.canvas, view.map.canvas, view.diagram.canvas):
            for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Space):
                QTest.keyClick(figure, key)
        click(window.shap.canvas, point)
        click(view.map.cover, root)
        assert window.doc.lesson.selection is None
        assert window.doc.lesson.layout.page == "sdd"


def test_ctrl_plus_and_minus_magnify_the_window(open_window):
    window = open_window()
    usual = window.entity.verdict.font().pointSizeF()
    for key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal):
        QTest.keyClick(window.page().diagram.canvas, key, Qt.KeyboardModifier.ControlModifier)
    assert window.entity.verdict.font().pointSizeF() == pytest.approx(1.25 * usual, rel=0.01)
    for _ in range(2):
        QTest.keyClick(window.entity.row_box, Qt.Key.Key_Minus, Qt.KeyboardModifier.ControlModifier)
    assert window.entity.verdict.font().pointSizeF() == usual


def test_a_presentation_fills_the_screen_and_gives_it_back(open_window):
    window = open_window()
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
    assert view.vtree.kind.value == "own"
    window.doc.arrange(companion="map")
    assert places(view.map).labels == ("vtree node 3", "vtree node 1")
    click(view.shuffle)
    assert sorted(places(view.map).labels) == ["x1", "x2", "x3"]
    assert sum(notes(view.map).walk.steps.values()) == pytest.approx(0.5)
