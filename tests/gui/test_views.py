import html
import re
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from explorer import Explainer, budget, load, pipeline
from explorer.figures import interactions
from explorer.figures.beeswarm import beeswarm
from explorer.figures.network.state import Node
from explorer.figures.switches import Part
from explorer.gui import theme
from explorer.gui.dialogs.editing import FocusDialog
from explorer.gui.prose import Prose
from explorer.gui.views.base import Cover
from explorer.gui.widgets import tooltip
from explorer.model.cnf import Cnf
from explorer.model.entities import EntityTable
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.workspace.lesson import PAGES, DataView, Lesson, Selection, ShapView
from explorer.workspace.stages import shap_page
from tests.gui.charted import charted, inside, network_in, said, shap_chart
from tests.gui.driver import (
    LEFT,
    cells,
    choose,
    click,
    close_popups,
    game,
    go,
    settle,
    spot,
    trigger,
)

QUESTIONS = [
    *(("shap", {"shap_view": view}) for view in get_args(ShapView)),
    *(("data", {"data_view": view}) for view in get_args(DataView)),
]


def test_hidden_answers_show_nowhere(open_window):
    window = open_window()
    trigger(window, "Hide the answers")
    assert "?" in window.page().headline.answer.text()
    assert network_in(window.page().layers).trace is None
    assert "→ label ?" in go(window, "cnf").strip.switches.scene.texts
    for page in ("sdd", "circuit"):
        assert not any(look.value is not None or look.on_path for _, _, look in cells(go(window, page).diagram.canvas))
    assert not re.search(r"at least \d|[∧∨]", go(window, "formula").formulas.prose.toPlainText())
    for page, layout in QUESTIONS:
        is_covered = any(cover.isVisible() for cover in go(window, page, **layout).findChildren(Cover))
        assert is_covered == (layout != {"data_view": "rows"}), layout
    assert "predicted" not in [
        column.title for column in go(window, "data", data_view="rows").view_of("rows").model.columns
    ]
    trigger(window, "Hide the answers")
    assert not shap_chart(window).cover.isVisible()


def test_the_keyboard_flips_selects_and_steps_through_a_presentation(open_window):
    window = open_window()
    QTest.keyClick(window.page().layers.canvas, Qt.Key.Key_Right)
    assert window.doc.lesson.selection is not None
    QTest.keyClick(window.page().diagram.canvas, Qt.Key.Key_Down)
    assert window.doc.lesson.selection == Selection("node", window.doc.results.ask(pipeline.sdd).result.root)
    switches = go(window, "network").strip.switches
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Space):
        QTest.keyClick(switches, key)
    assert window.doc.lesson.entity == (0, 1, 0)

    window.doc.select(None)
    small = go(window, "overview").headline.answer.font().pointSizeF()
    QTest.keyClick(window, Qt.Key.Key_F5)
    assert window.page().headline.answer.font().pointSizeF() > 1.3 * small
    assert not window.menuBar().isVisible()
    for page in list(PAGES)[1:]:
        QTest.keyClick(window, Qt.Key.Key_PageDown)
        settle(window)
        assert window.doc.lesson.layout.page == page
        assert (window.width(), window.height()) == (1280, 720)
    QTest.keyClick(window, Qt.Key.Key_Escape)
    assert window.menuBar().isVisible()
    trigger(window, "Dark")
    assert window.palette().window().color().name() == theme.DARK.window


def test_distributions_and_groups_are_chosen_in_one_popover(open_window):
    window, model = open_window("housing"), load("housing")

    def agrees(**arguments):
        return charted(window).values == pytest.approx(Explainer(model, **arguments)(window.doc.lesson.bits).values[0])

    chart, panel = shap_chart(window), game(window)
    for kind in ("marginals", "background"):
        choose(panel.distribution, kind)
        assert agrees(**{kind: model.entities})
        assert "20,640 rows" in said(shap_chart(window))
    click(panel.apart, QPoint(8, 8))
    choose(panel.distribution, "probabilities")
    panel.sliders.sliders[12].setValue(90)
    assert agrees(probabilities=[0.5] * 12 + [0.9], groups=False)
    click(panel.apart, QPoint(8, 8))
    panel.sliders.sliders[0].setValue(60)
    assert agrees(probabilities=[0.6] + [0.1] * 4 + [0.5] * 7 + [0.9], groups=True)
    window.doc.flip(0)
    assert "breaks the one-hot group 'ocean_proximity'" in chart.cover.text.text()
    close_popups()
    switches = window.page().strip.switches
    switches.activated.emit(Part("ocean_proximity", "switch"))
    switches.menu.actions()[1].trigger()
    close_popups()
    assert window.doc.lesson.entity[:5] == (0, 1, 0, 0, 0)
    go(window, "network").layers.canvas.activated.emit(Node(-1, 4))
    assert window.doc.lesson.entity[:5] == (0, 0, 0, 0, 1)


@pytest.mark.parametrize("example", ["housing", "digits"])
def test_every_analysis_works(open_window, example):
    window = open_window(example)
    doc, data = window.doc, go(window, "data", data_view="data").view_of("data").canvas
    table = doc.lesson.table
    explainer = Explainer(doc.model, marginals=table) if doc.model.grid else Explainer(doc.model)
    expected = np.average(np.abs(explainer(table).values), axis=0, weights=table.counts)
    swarm = inside(data.figure, beeswarm)[0]
    assert swarm.means == pytest.approx(expected)
    name = swarm.found.feature_names[expected.argmax()]
    boxes = [each.box for each in data.scene.hotspots if each.target == name]  # its line of dots, and any pixel
    band = max(boxes, key=lambda box: box.width)
    xs = np.arange(band.right, band.left, -1)
    x = next(x for x in xs if isinstance(data.scene.hotspot_at((x, band.centre[1])).target, int))
    click(data, QPoint(int(x) - 1, round(band.centre[1])))
    scores = doc.results.ask(shap_page.scores).result.explanation.values
    assert scores[0, expected.argmax()] == pytest.approx(explainer(table).values[:, expected.argmax()].max(), abs=0.02)
    pairs = go(window, "shap", shap_view="interactions").view_of("interactions").canvas.figure
    assert inside(pairs, interactions.matrix)[1].sum(axis=1) == pytest.approx(charted(window).values)
    before = doc.model.classifier.predict(doc.lesson.bits[None])
    click(go(window, "shap", shap_view="reasons").view_of("reasons").apply)
    assert doc.model.classifier.predict(doc.lesson.bits[None]) != before
    assert all(group.admits(doc.lesson.bits[None]) for group in doc.model.groups)


def test_drawing_a_digit_moves_the_heat_map(open_window):
    window = open_window("digits")
    sketch, before = window.page().drawing.pad, window.doc.lesson.entity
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
    assert go(window, "cnf").clauses.cover.remedies["focus"].isVisible()


def test_a_table_of_200_000_rows_sorts_filters_and_shows_its_mistakes(open_window):
    window, rng = open_window("housing"), np.random.default_rng(0)
    model, income = window.doc.model, rng.random(200_000) * 8
    bits = model.entities.bits[rng.integers(454, size=200_000)]
    bits[:, 12] = income > 3.87
    truth = model.classifier.predict(bits).astype(np.int64)
    truth[[5, 150_000]] ^= 1
    window.doc.change(table=EntityTable("large", bits, np.ones(200_000, np.int64), truth, {"median_income": income}))
    view = go(window, "data").view_of("rows")
    view.header.setSortIndicator(11, Qt.SortOrder.DescendingOrder)
    assert view.model.order[0] == income.argmax()
    assert view.model.data(view.model.index(0, 11)) == f"1   {income.max():.10g}"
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
        assert go(window, "sdd").diagram.cover.remedies["focus"].isVisible()
        click(shap_chart(window).refocus)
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
        assert "focus on 3" in said(shap_chart(window))


def test_several_classes_start_on_the_predicted_one(open_window):
    model = Model.of(Network.random((5, 4, 3), 1))
    window = open_window(model)
    panel = game(window)
    assert panel.explained.value == model.classifier.predict(np.zeros((1, 5), np.uint8))[0] != 1
    choose(panel.explained, 1)
    assert charted(window).values == pytest.approx(Explainer(model, class_index=1)([0] * 5).values[0])


AWKWARD = ["<1H OCEAN", "a|b", '"q"', "<b>x</b>", "größe", "年齢", "a&amp;b \\N", "long " * 15 + "name."]


def test_awkward_names_show_as_typed(open_window):
    window = open_window(Model.of(Network.random((8, 1), 0), "<i>m</i>").renamed(AWKWARD))
    window.doc.change(sdd_folding=replace(window.doc.lesson.sdd_folding, opened=frozenset(range(99))))
    scene = go(window, "sdd").diagram.canvas.scene
    tips = [QTextDocumentFragment.fromHtml(tooltip(each.tip)).toPlainText() for each in scene.hotspots]
    window.doc.select(Selection("neuron", 0))
    prose = go(window, "network").neuron.rule.prose.toPlainText(), go(window, "formula").table.prose.toPlainText()
    bars = [each for each in shap_chart(window).canvas.scene.hotspots if each.target]
    for name, bar in zip(AWKWARD, bars, strict=True):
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
        for page, layout in [
            *((page, {}) for page in list(PAGES)[:6]),
            ("speed", {"experiment": "timing"}),
            *QUESTIONS,
        ]:
            view = go(window, page, **layout)
            for selection in [Selection("feature", 0), *selections * (not layout)]:
                window.doc.select(selection)
                view.repaint()
                QApplication.processEvents()
            for cover in view.findChildren(Cover):
                assert not cover.isVisible() or any(
                    w in cover.text.text() for w in ("no network", "past the limit", "no table", "Open a table")
                ), name
        assert all("nan" not in prose.toPlainText() for prose in window.findChildren(Prose))
