"""The pages of the five stages: one large picture each, and an inspector for the selection."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from explorer import Explainer, from_formula, load, pipeline
from explorer.export import catalogue
from explorer.figures.clause_list import clause_list
from explorer.figures.network.state import Node
from explorer.figures.scene import texts_in
from explorer.gui import theme
from explorer.model.players import Players
from explorer.teaching.derivations.names import DERIVATIONS
from explorer.workspace.lesson import Selection
from tests.gui.charted import charted, inside, network_in
from tests.gui.driver import cell_position, cells, circles, click, drawn_from, flip, go, settle, spot, trigger
from tests.gui.legible import faults

STAGES = "network", "formula", "cnf", "sdd", "circuit"


def listed(page):
    return inside(page.clauses.canvas.figure, clause_list)[0]


def marked_cells(canvas):
    return {cell.text for _, cell, look in cells(canvas) if look.marked}


def words(view):
    return " ".join(view.prose.toPlainText().split())


@pytest.mark.parametrize("example", ["paper", "housing", "digits"])
def test_the_picture_has_two_thirds_of_the_window(open_window, example):
    window = open_window(example)
    for size in ((1280, 720), (1920, 1080)):
        window.resize(*size)
        for stage in STAGES:
            for derivation in (None, *[name for name, about in DERIVATIONS.items() if about.page == stage][:1]):
                window.doc.change(derivation=derivation)
                canvas = go(window, stage).canvas.currentWidget()
                assert canvas.width() * canvas.height() >= 2 / 3 * size[0] * size[1], (stage, derivation, size)


def test_one_flip_updates_every_stage(open_window):
    window = open_window()
    network = go(window, "network")
    flip(window, 0)
    flip(window, 1)
    assert [fires.tolist() for _, fires in network_in(network.layers).trace] == [[0, 0, 1], [0]]
    assert re.findall("true|false", words(go(window, "formula").formulas)) == ["false", "false", "true", "false"]
    clauses = listed(go(window, "cnf"))
    assert [clause.is_false for clause in clauses] == [True, False, False]
    assert [literal.text for literal in clauses[0].literals] == ["¬x₁", "¬x₂"]
    path = [cell.text for _, cell, look in cells(go(window, "sdd").diagram.canvas) if look.on_path]
    assert path == ["1", "x1", "", "3", "x2", "⊥"]
    assert cells(go(window, "circuit").diagram.canvas)[0][2].value is False


def test_a_selection_is_marked_in_every_stage_and_opens_the_inspector_of_its_own(open_window):
    window = open_window()
    window.doc.select_feature("x2")
    assert network_in(go(window, "network").layers).marked == {"x2"}
    assert marked_cells(go(window, "sdd").diagram.canvas) == {"x2", "¬x2"}
    cnf = go(window, "cnf")
    assert {literal.text for clause in listed(cnf) for literal in clause.literals if literal.marked} == {"¬x₂"}
    assert not cnf.inspector.isVisible()

    click(cnf.clauses.canvas, spot(cnf.clauses.canvas, 1))
    assert (cnf.inspector.title.text(), charted(window).marked) == ("Clause 2", {"x1", "x3"})
    assert "rules out the entities with x1 ∧ x3. That is 2 of the 8 entities" in words(cnf.meaning)
    click(cnf.inspector.dismiss)
    assert not cnf.inspector.isVisible()

    sdd = go(window, "sdd", companion="vtree")
    _, point = cell_position(sdd.diagram.canvas, lambda shape, cell: shape.slot is None and cell.text == "3")
    click(sdd.diagram.canvas, point)
    assert drawn_from(sdd.vtree.canvas)[3] == 3
    assert "of their 4 assignments" in words(sdd.meaning)
    assert marked_cells(go(window, "circuit").diagram.canvas) >= {"g2 ∧"}

    network = go(window, "network")
    click(network.layers.canvas, spot(network.layers.canvas, Node(0, 0)))
    neuron = network.neuron
    assert network.inspector.title.text() == "Neuron h₁"
    assert "at least 2 of 3" in words(neuron.rule)
    click(neuron.switch.buttons["cnf"])
    assert "(¬x1 ∨ ¬x2) ∧ (¬x1 ∨ x3) ∧ (¬x2 ∨ x3)" in words(neuron.own_cnf)
    click(neuron.switch.buttons["sdd"])
    assert len(drawn_from(neuron.own_sdd.canvas)[0].graph.shapes) == 9
    assert "h1 = Mh1(3, 2)" in words(go(window, "formula").table)


@pytest.mark.parametrize("page", ["sdd", "circuit"])
@pytest.mark.parametrize("example", ["housing", "digits"])
def test_a_diagram_is_whole_and_legible_whatever_is_selected(open_window, example, page):
    window = open_window(example)
    view, built = go(window, page), window.doc.results.value(getattr(pipeline, page))
    canvas, kind = view.diagram.canvas, "node" if page == "sdd" else "gate"
    deep = [Selection(kind, int(node)) for node in np.random.default_rng(0).integers(built.first, built.root, 4)]
    acts = [lambda: None, lambda: flip(window, 12), lambda: click(canvas, cell_position(canvas, lambda *_: True)[1])]
    for act in (*acts, *(lambda chosen=chosen: window.doc.select(chosen) for chosen in deep)):
        act()
        settle(window)
        corners = [corner for each in canvas.scene.hotspots for corner in each.box.corners]
        assert len(corners) >= 12
        assert all(0 <= x <= canvas.width() and 0 <= y <= canvas.height() for x, y in corners)
        assert not faults(window)
        if chosen := window.doc.lesson.selection:
            assert view.inspector.isVisible()
            assert chosen.index in {cell.node for _, cell, look in cells(canvas) if look.marked}


def test_housings_counts_and_its_average_are_of_one_game(open_window):
    window, model = open_window("housing"), load("housing")
    possible = Players(model.feature_names, model.groups).possible_entities()
    ones = int(model.classifier.predict(possible).sum())
    page = go(window, "sdd")
    assert f"{ones} of the 1,280 possible entities" in " ".join(page.diagram.canvas.scene.texts)
    assert f"average label {ones / 1280:.3f}" in go(window, "sdd", companion="map").map.canvas.scene.texts

    cnf, page = window.doc.results.value(pipeline.cnf), go(window, "cnf")
    for index, ruled_out in list(enumerate(cnf.falsified(possible).sum(axis=0)))[::50]:
        window.doc.select(Selection("clause", index))
        assert (f"That is {ruled_out} of the 1,280" if ruled_out else "No possible entity") in words(page.meaning)

    window.doc.play(groups=False)
    assert "4,433 of the 8,192 entities" in " ".join(go(window, "sdd", companion="auto").diagram.canvas.scene.texts)


def test_a_node_of_a_large_model_has_no_long_number_and_no_count_of_another_game(open_window):
    window = open_window("digits")
    page, model = go(window, "sdd"), window.doc.model
    window.doc.select(Selection("node", window.doc.results.value(pipeline.sdd).root))
    base = Explainer(model, marginals=model.entities)(window.doc.lesson.bits).base_values[0]
    assert re.findall(r"[\d.]+%", words(page.meaning)) == ["100%", f"{base:.1%}"]
    window.doc.play(distribution=replace(window.doc.lesson.game.distribution, kind="uniform", table=None))
    share = window.doc.results.value(pipeline.models) / 2**64
    assert words(page.meaning).count(f"{share:.0%}") == 2
    assert not re.search(r"[\d,]{8}", words(page.meaning))


def test_the_clauses_scroll_are_searched_and_are_exported_as_they_are_shown(open_window):
    window = open_window("housing")
    page = go(window, "cnf")
    canvas, cnf = page.clauses.canvas, window.doc.results.value(pipeline.cnf)
    assert canvas.figure == catalogue.function_of("cnf")(window.doc.results)
    in_sight = len(canvas.scene.hotspots)
    for _ in range(in_sight + 5):
        QTest.keyClick(canvas, Qt.Key.Key_Down)
        settle(window)
    assert window.doc.lesson.selection == Selection("clause", in_sight + 4)
    assert canvas.scene.hotspot_of(in_sight + 4)

    before, middle = page.clauses.bar.value(), QPointF(canvas.rect().center())
    wheel = QWheelEvent(middle, middle, QPoint(), QPoint(0, -120), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False)
    QApplication.sendEvent(page.clauses, wheel)
    assert page.clauses.bar.value() > before
    page.clauses.bar.setValue(10**6)
    assert canvas.scene.hotspots[-1].target == 701

    QTest.keyClicks(page.search, "income & ~INLAND")
    expected = np.flatnonzero((cnf.signs[:, 12] != 0) & (cnf.signs[:, 1] < 0))
    assert [clause.number for clause in listed(page)] == expected[:40].tolist()


def test_three_clauses_are_written_large(open_window):
    canvas = go(open_window(), "cnf").clauses.canvas
    assert {text.size for text in texts_in(canvas.scene.marks) if "x" in text.text} == {2.4 * theme.pixel_size()}


def test_folded_nodes_tell_no_size_while_the_answers_are_hidden(open_window, tmp_path):
    window = open_window("housing")

    def sizes():
        """On the SDD's page, on its card, for one neuron, and in a file."""
        canvases = [go(window, "overview").diagram.canvas, go(window, "sdd").diagram.canvas]
        window.doc.select(Selection("neuron", 0))
        canvases.append(go(window, "network", neuron_tab="sdd").neuron.own_sdd.canvas)
        assert all(circles(canvas) for canvas in canvases)
        texts = [" ".join([*each.scene.texts, *(spot.tip for spot in each.scene.hotspots)]) for each in canvases]
        window.exports.export(tmp_path / "sdd.dot", "sdd")
        settle(window)
        return [bool(re.search(r"\d nodes?\b", text)) for text in (*texts, (tmp_path / "sdd.dot").read_text("utf-8"))]

    assert sizes() == [True] * 4
    trigger(window, "Hide the answers")
    assert sizes() == [False] * 4


def test_hidden_pages_set_the_task(open_window):
    window = open_window()
    trigger(window, "Hide the answers")
    task = words(go(window, "formula").formulas)
    assert task.startswith("Work it out") and "bias b" in task and "at least 2" not in task
    assert not any(literal.holds is not None for clause in listed(go(window, "cnf")) for literal in clause.literals)
    window.doc.select(Selection("node", window.doc.results.value(pipeline.sdd).root))
    meaning = words(go(window, "sdd").meaning)
    assert "This node means" in meaning and "assignments" not in meaning and "%" not in meaning


def test_the_network_page_of_a_formula_offers_to_make_one(open_window):
    window = open_window(from_formula("a & ~b"))
    page = go(window, "network")
    assert page.layers.cover.isVisible()
    click(page.convert)
    assert network_in(page.layers).network.predict(np.array([[0, 0], [0, 1], [1, 0], [1, 1]])).tolist() == [0, 0, 1, 0]
    assert not page.convert.isVisible()
