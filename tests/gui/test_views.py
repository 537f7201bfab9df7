import html
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from explorer import Explainer, budget, load, pipeline
from explorer.figures.network.state import Node, Weight
from explorer.gui import theme
from explorer.gui.dialogs.editing import FocusDialog
from explorer.gui.prose import Prose
from explorer.gui.views.base import Cover
from explorer.gui.widgets import tooltip
from explorer.logic.vtree import KINDS
from explorer.model.cnf import Cnf
from explorer.model.entities import EntityTable
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.workspace.lesson import PAGES, Lesson, Selection
from explorer.workspace.stages import shap_page
from tests import oracle
from tests.gui.charted import charted, network_in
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
)

ANALYSES = (
    "timing",
    "coalitions",
    "reasons",
    "keep",
    "influence",
    "robustness",
    "count",
    "interactions",
    "data",
    "rows",
)


def marked_cells(canvas):
    return {cell.text for _, cell, look in cells(canvas) if look.marked}


def test_one_flip_updates_every_view(open_window):
    window = open_window()
    overview = window.page()
    flip(window, 0)
    flip(window, 1)
    assert [fires.tolist() for _, fires in network_in(overview.layers).trace] == [[0, 0, 1], [0]]
    assert "1 falsified" in overview.clauses.summary.text()
    assert overview.clauses.model.cnf.clause(overview.clauses.model.order[0]) == [-1, -2]
    path = [cell.text for _, cell, look in cells(overview.diagram.canvas) if look.on_path]
    assert path == ["1", "x1", "", "3", "x2", "⊥"]
    assert charted(window).values == pytest.approx([-1 / 3, -1 / 3, 1 / 6])
    assert cells(go(window, "circuit").diagram.canvas)[0][2].value is False


def test_a_selection_is_marked_in_every_view(open_window):
    window = open_window()
    overview, canvas = window.page(), window.page().diagram.canvas
    click(window.shap.canvas, spot(window.shap.canvas, "x2"))
    assert (
        network_in(overview.layers).marked
        == overview.clauses.model.marked
        == window.entity.features.features.marked
        == {"x2"}
    )
    assert marked_cells(canvas) == {"x2", "¬x2"}

    table = overview.clauses.table
    click(table.viewport(), table.visualRect(table.model().index(1)).center())
    assert charted(window).marked == {"x1", "x3"}
    assert "2 of all 8" in go(window, "cnf").detail.toPlainText()

    sdd = go(window, "sdd")
    _, point = cell_position(sdd.diagram.canvas, lambda shape, cell: shape.slot is None and cell.text == "3")
    click(sdd.diagram.canvas, point)
    assert drawn_from(sdd.vtree.canvas)[3] == 3
    assert "of their 4 assignments" in sdd.detail.toPlainText()
    assert marked_cells(go(window, "circuit").diagram.canvas) >= {"g2 ∧"}

    network = go(window, "network")
    click(network.layers.canvas, spot(network.layers.canvas, Node(0, 0)))
    assert "at least 2 of 3" in network.rule.prose.toPlainText()
    network.detail.setCurrentWidget(network.own_cnf)
    assert "(¬x1 ∨ ¬x2) ∧ (¬x1 ∨ x3) ∧ (¬x2 ∨ x3)" in network.own_cnf.prose.toPlainText()
    network.detail.setCurrentWidget(network.own_sdd)
    assert len(drawn_from(network.own_sdd.canvas)[0].graph.shapes) == 9
    assert "h1 = Mh1(3, 2)" in go(window, "formula").table.toPlainText()


def test_the_vtree_changes_the_size_and_not_the_scores(open_window):
    window = open_window(Model.of(Network.random((8, 5, 1), 3)))
    view, scores, sizes = go(window, "sdd"), window.doc.results.ask(shap_page.scores).value, set()
    for kind in reversed(KINDS):
        choose(view.vtree.kind, kind)
        sizes.add(window.doc.results.ask(pipeline.sdd).result.size)
        assert window.doc.results.ask(shap_page.distance_on_vtree).result < 1e-14
    window.doc.arrange(companion="vtree")
    click(view.vtree.canvas, spot(view.vtree.canvas, "x3"))
    click(view.vtree.earlier)
    assert drawn_from(view.vtree.canvas)[0].order == (0, 2, 1, 3, 4, 5, 6, 7)
    assert len(sizes) == 4
    assert window.doc.results.ask(shap_page.scores).value is not scores  # they come from the reordered SDD
    by_black_box = Explainer(window.doc.model, method="network-black-box")(window.doc.lesson.bits).values[0]
    assert charted(window).values == pytest.approx(by_black_box, abs=1e-14)
    assert scores.explanation.values[0] == pytest.approx(by_black_box, abs=1e-14)


def test_an_sdd_of_100_000_nodes_can_be_browsed(open_window):
    window = open_window(Model.of(Network.random((22, 22, 1))), wait=False, live=True)
    window.doc.arrange(page="sdd", shap_pane=False)
    window.strip.hide()  # which would ask for the CNF too
    window.doc.publish()
    settle(window)
    view, sdd = window.page(), window.doc.results.ask(pipeline.sdd).result
    canvas = view.diagram.canvas
    assert sdd.n_decisions > 100_000

    def shown():
        settle(window)
        return circles(canvas)

    before = shown()
    assert before >= set(list(sdd.path(window.doc.entity))[:6])
    stub, point = cell_position(canvas, lambda _, cell: cell.stub)
    click(canvas, point)
    assert shown() == before | {stub.node}
    QTest.keyClick(canvas, Qt.Key.Key_Space)
    assert shown() == before
    window.doc.select(None)
    click(view.options.popover.content.path_only, QPoint(8, 8))
    assert shown() == sdd.path(window.doc.entity).keys()
    window.doc.select_feature(name := f"x{sdd.vtree.order[-1] + 1}")
    settle(window)
    assert marked_cells(canvas) & {name, f"¬{name}"}


def test_editing_recompiles_and_can_be_undone(open_window):
    window = open_window("majority")
    view, original = go(window, "network"), window.doc.model
    figure = view.layers.canvas
    number = next(mark for mark in figure.scene.marks if mark.key == "weight 0 0 1")
    click(figure, point := QPoint(round(number.x), round(number.y)))
    settle(window)
    assert (view.rule.source.value, figure.hotspot_at(point.toPointF()).target) == (1, Weight(0, 0, 1))
    QTest.mouseDClick(figure, LEFT, pos=point)
    assert window.doc.model.network.layers[0].weights.tolist() == [[1, -1, 1, 1, 1]]
    window.doc.select(Selection("neuron", 0))
    view.rule.bias.selectAll()
    QTest.keyClicks(view.rule.bias, "3,5")
    QTest.keyClick(view.rule.bias, Qt.Key.Key_Return)
    layers = [([[1, -1, 1, 1, 1]], [Fraction(7, 2)])]
    assert window.doc.results.ask(pipeline.models).result == sum(oracle.truth(layers).values()) == 31
    assert window.isWindowModified()
    trigger(window, "Undo")
    trigger(window, "Undo")
    assert window.doc.model == original
    assert not window.isWindowModified()
    trigger(window, "Redo")
    assert window.doc.results.ask(pipeline.cnf).result.clause(0) == [1, -2, 3]


def test_hidden_answers_show_nowhere(open_window):
    window = open_window()
    trigger(window, "Hide the answers")
    assert window.entity.verdict.text().endswith("?")
    assert window.shap.cover.isVisible()
    overview = window.page()
    assert network_in(overview.layers).trace is None
    assert overview.clauses.summary.text() == ""
    for page in ("sdd", "circuit"):
        assert not any(look.value is not None or look.on_path for _, _, look in cells(go(window, page).diagram.canvas))
    assert go(window, "formula").cover.isVisible()
    for analysis in ANALYSES[1:-1]:
        assert {cover.isVisible() for cover in go(window, "analysis", analysis).findChildren(Cover)} == {True}
    assert "predicted" not in [column.title for column in go(window, "analysis", "rows").model.columns]
    trigger(window, "Hide the answers")
    assert not window.shap.cover.isVisible()


def test_the_keyboard_flips_selects_and_steps_through_a_presentation(open_window):
    window = open_window()
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Space):
        QTest.keyClick(window.entity.features, key)
    assert window.doc.lesson.entity == (0, 1, 0)
    QTest.keyClick(window.page().layers.canvas, Qt.Key.Key_Right)
    assert window.doc.lesson.selection == Selection("neuron", 1)
    QTest.keyClick(window.page().diagram.canvas, Qt.Key.Key_Down)
    assert window.doc.lesson.selection == Selection("node", window.doc.results.ask(pipeline.sdd).result.root)

    small = window.entity.verdict.font().pointSizeF()
    QTest.keyClick(window, Qt.Key.Key_F5)
    assert window.entity.verdict.font().pointSizeF() > 1.3 * small
    for page in list(PAGES)[1:]:
        QTest.keyClick(window, Qt.Key.Key_PageDown)
        settle(window)
        assert window.doc.lesson.layout.page == page
        assert (window.width(), window.height()) == (1280, 720)
    trigger(window, "Dark")
    assert window.palette().window().color().name() == theme.DARK.window


def test_distributions_and_groups_are_chosen_at_the_chart(open_window):
    window, model = open_window("housing"), load("housing")

    def agrees(**arguments):
        return charted(window).values == pytest.approx(Explainer(model, **arguments)(window.doc.lesson.bits).values[0])

    for kind in ("marginals", "background"):
        choose(window.shap.distribution, kind)
        assert agrees(**{kind: model.entities})
        assert "20,640 rows" in window.shap.footer.text()
    click(window.shap.groups, QPoint(8, 8))
    choose(window.shap.distribution, "probabilities")
    window.entity.sliders.sliders[12].setValue(90)
    assert agrees(probabilities=[0.5] * 12 + [0.9], groups=False)
    click(window.shap.groups, QPoint(8, 8))
    window.entity.sliders.sliders[0].setValue(60)
    assert agrees(probabilities=[0.6] + [0.1] * 4 + [0.5] * 7 + [0.9], groups=True)
    window.doc.flip(0)
    assert "breaks the one-hot group 'ocean_proximity'" in window.shap.cover.text.text()
    choose(window.entity.features.menus[model.groups[0]], 1)
    assert window.doc.lesson.entity[:5] == (0, 1, 0, 0, 0)
    window.page().layers.canvas.activated.emit(Node(-1, 4))
    assert window.doc.lesson.entity[:5] == (0, 0, 0, 0, 1)


@pytest.mark.parametrize("example", ["housing", "digits"])
def test_every_analysis_works(open_window, example):
    window = open_window(example)
    doc, data = window.doc, go(window, "analysis", "data").canvas
    table = doc.lesson.table
    explainer = Explainer(doc.model, marginals=table) if doc.model.grid else Explainer(doc.model)
    expected = np.average(np.abs(explainer(table).values), axis=0, weights=table.counts)
    swarm = drawn_from(data)[0]
    assert swarm.means == pytest.approx(expected)
    band = data.scene.hotspot_of(swarm.found.feature_names[expected.argmax()]).box
    xs = np.arange(band.right, band.left, -1)
    x = next(x for x in xs if isinstance(data.scene.hotspot_at((x, band.centre[1])).target, int))
    click(data, QPoint(int(x) - 1, round(band.centre[1])))
    scores = doc.results.ask(shap_page.scores).result.explanation.values
    assert scores[0, expected.argmax()] == pytest.approx(explainer(table).values[:, expected.argmax()].max(), abs=0.02)
    assert drawn_from(go(window, "analysis", "interactions").canvas)[1].sum(axis=1) == pytest.approx(
        charted(window).values
    )
    before = doc.model.classifier.predict(doc.lesson.bits[None])
    click(go(window, "analysis", "reasons").apply)
    assert doc.model.classifier.predict(doc.lesson.bits[None]) != before
    assert all(group.admits(doc.lesson.bits[None]) for group in doc.model.groups)


def test_drawing_a_digit_moves_the_heat_map(open_window):
    window = open_window("digits")
    sketch, before = window.entity.pad, window.doc.lesson.entity
    QTest.mousePress(sketch, LEFT, pos=spot(sketch, 24))
    QTest.mouseMove(sketch, spot(sketch, 25))
    QTest.mouseRelease(sketch, LEFT, pos=spot(sketch, 25))
    assert np.flatnonzero(window.doc.lesson.bits != before).tolist() == [24, 25]
    QTest.mousePress(sketch, LEFT, pos=spot(sketch, 0))
    QTest.mouseMove(sketch, spot(sketch, 7))  # one fast move along the top row
    QTest.mouseRelease(sketch, LEFT, pos=spot(sketch, 7))
    assert (window.doc.lesson.entity[:8], window.doc.lesson.selection) == ((1 - before[0],) * 8, None)
    assert charted(window).values == pytest.approx(
        Explainer(window.doc.model, marginals=window.doc.lesson.table)(window.doc.lesson.bits).values[0]
    )
    assert window.strip.buttons["cnf"].detail == "too large"


def test_a_table_of_200_000_rows_sorts_filters_and_shows_its_mistakes(open_window):
    window, rng = open_window("housing"), np.random.default_rng(0)
    model, income = window.doc.model, rng.random(200_000) * 8
    bits = model.entities.bits[rng.integers(454, size=200_000)]
    bits[:, 12] = income > 3.87
    truth = model.classifier.predict(bits).astype(np.int64)
    truth[[5, 150_000]] ^= 1
    window.doc.change(table=EntityTable("large", bits, np.ones(200_000, np.int64), truth, {"median_income": income}))
    view = go(window, "analysis", "rows")
    view.header.setSortIndicator(15, Qt.SortOrder.DescendingOrder)
    assert view.model.order[0] == income.argmax()
    assert view.model.data(view.model.index(0, 15)) == f"1   {income.max():.10g}"
    view.filter.setText("median_income < 2, -inland, <1H OCEAN")
    assert view.model.rowCount() == ((income < 2) & (bits[:, 0] == 1)).sum()
    view.filter.setText("nonsense")
    assert "No column matches 'nonsense'" in view.summary.text()
    view.filter.clear()
    view.only_wrong.click()
    assert sorted(view.model.order) == [5, 150_000]
    click(view.table.viewport(), view.table.visualRect(view.model.index(1, 0)).center())
    assert window.doc.lesson.row == view.model.order[1]


def test_a_hopeless_network_predicts_and_offers_a_focus(open_window):
    model = Model.of(Network.random((60, 60, 1), 1))
    with budget.within(budget.Budget(memory=2**26)):
        window = open_window(model)
        assert "too large" in window.strip.buttons["sdd"].detail
        click(window.shap.refocus)
        dialog = window.findChild(FocusDialog)
        click(dialog.suggest)
        assert len(dialog.chosen) == 12
        for i in range(60):
            dialog.features.item(i).setCheckState(Qt.CheckState.Checked if i in (3, 9, 20) else Qt.CheckState.Unchecked)
        click(dialog.ok)
        for feature in (0, 3):
            window.doc.flip(feature)
            expected = Explainer(model, focus=["x4", "x10", "x21"], method="network-black-box")(window.doc.lesson.bits)
            assert charted(window).values == pytest.approx(expected.values[0])
        assert "focus on 3" in window.shap.footer.text()


def test_several_classes_start_on_the_predicted_one(open_window):
    model = Model.of(Network.random((5, 4, 3), 1))
    window = open_window(model)
    assert window.entity.class_choice.value == model.classifier.predict(np.zeros((1, 5), np.uint8))[0] != 1
    choose(window.entity.class_choice, 1)
    assert charted(window).values == pytest.approx(Explainer(model, class_index=1)([0] * 5).values[0])


AWKWARD = ["<1H OCEAN", "a|b", '"q"', "<b>x</b>", "größe", "年齢", "a&amp;b \\N", "long " * 15 + "name."]


def test_awkward_names_show_as_typed(open_window):
    window = open_window(Model.of(Network.random((8, 1), 0), "<i>m</i>").renamed(AWKWARD))
    window.doc.change(sdd_folding=replace(window.doc.lesson.sdd_folding, opened=frozenset(range(99))))
    scene = go(window, "sdd").diagram.canvas.scene
    tips = [QTextDocumentFragment.fromHtml(tooltip(each.tip)).toPlainText() for each in scene.hotspots]
    window.doc.select(Selection("neuron", 0))
    prose = go(window, "network").rule.prose.toPlainText(), go(window, "formula").table.toPlainText()
    for name, bar in zip(AWKWARD, window.shap.canvas.scene.hotspots, strict=True):
        assert any(name in tip for tip in tips)
        assert any(name in text for text in scene.texts)
        assert all(name in text for text in prose)
        assert name in html.unescape(tooltip(bar.tip))
    labels = [label for label in window.findChildren(QLabel) if label.text()]
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}
    assert window.width() == 1280


ODD_MODELS = {
    "true": Network.from_real([([[1, 1]], [9])]),
    "false": Network.from_real([([[1, 1]], [-9])]),
    "one feature": Network.from_real([([[-1]], [0])]),
    "deep": Network.random((4, 3, 3, 2, 1), 2),
    "classes": Network.random((4, 3, 4), 2),
    "real weights": Network.from_real(
        [(np.random.default_rng(0).normal(size=(2, 14)).tolist(), [0.1, 1e30]), ([[0.3, 1]], [-1])]
    ),
    "cnf": Cnf.from_clauses(4, [[1, -2], [3]]),
    "empty clause": Cnf.from_clauses(2, [[]]),
    "no clauses": Cnf.from_clauses(2, []),
}


def test_every_page_copes_with_odd_models_and_stale_selections(open_window):
    window = open_window()
    for name, classifier in ODD_MODELS.items():
        window.doc.start(Lesson.of(Model.of(classifier, name)))
        expected = Explainer(
            window.doc.model, class_index=window.doc.lesson.game.class_index, method="network-black-box"
        )
        assert charted(window).values == pytest.approx(expected(window.doc.lesson.bits).values[0]), name
        first = window.doc.results.ask(pipeline.sdd).result.first
        selections = [Selection(kind, index) for kind in ("clause", "node", "gate") for index in (0, first, 10**6)]
        selections += [Selection("neuron", 0, k) for k in range(len(getattr(classifier, "layers", ())))]
        for page, analysis in [
            *((page, None) for page in PAGES),
            *(("analysis", tab) for tab in ANALYSES),
        ]:
            view = go(window, page, analysis)
            for selection in [Selection("feature", 0), *selections * (not analysis)]:
                window.doc.select(selection)
                view.repaint()
                QApplication.processEvents()
            for cover in view.findChildren(Cover):
                assert not cover.isVisible() or any(
                    w in cover.text.text() for w in ("no network", "past the limit", "no table", "Open a table")
                ), name
        assert all("nan" not in prose.toPlainText() for prose in window.findChildren(Prose))
