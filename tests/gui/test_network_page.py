import random
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from explorer import InputError, load, pipeline
from explorer.gui.document import Document
from explorer.gui.figures import network_graph
from explorer.gui.figures.layers import Layers
from explorer.gui.figures.network_handles import Handle
from explorer.gui.figures.network_scene import Weight
from explorer.model import editing
from explorer.model.entities import random_entities
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.workspace.lesson import Lesson, Selection
from tests.gui.driver import click, go, settle, spot
from tests.model import shapes


def figure_of(network, selection=None, hidden=False, as_matrix=False):
    figure, model = Layers(in_detail=True), Model.of(network)
    figure.resize(640, 360)
    entity = random_entities(network.n_features, 1)[0]
    figure.display(network, model.feature_names, entity, hidden, selection, (), as_matrix)
    figure.grab()
    return figure


def type_into(pane, row, column, text):
    index = pane.cells.index(row, column)
    pane.table.setCurrentIndex(index)
    pane.table.edit(index)
    editor = next(field for field in pane.table.findChildren(QLineEdit) if field.isVisible())
    editor.selectAll()
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    QApplication.processEvents()


def test_each_edge_of_the_papers_network_has_its_weight_in_a_place_of_its_own(qapp):
    network = load("paper").network
    figure = figure_of(network)
    assert len(figure.numbers) == 12
    for box, text in figure.numbers:
        weight = figure.spot_at(box.center()).target
        assert int(text.replace("−", "-")) == network.layers[weight.layer].weights[weight.unit, weight.source]
        assert sum(box.intersects(other) for other, _ in figure.numbers) == 1


@pytest.mark.parametrize("example", ["paper", "housing", "xor"])
def test_no_edge_crosses_a_label_in_an_exported_network(qapp, monkeypatch, example):
    figure, labels, edges = figure_of(load(example).network), [], []

    def note_label(painter, area, text, colour, align=Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter):
        labels.append(painter.boundingRect(area, align, text).adjusted(1, 2, -1, -2))

    monkeypatch.setattr(network_graph, "write", note_label)
    monkeypatch.setattr(network_graph, "_draw_edges", lambda _, drawn: edges.extend(edge.line for edge in drawn))
    picture, image = figure.picture(), QImage(9, 9, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        picture.draw(painter)
    assert len(labels) > sum(figure.scene.network.shape)
    for box in labels:
        points = [[edge.pointAt(t) for t in np.linspace(0, 1, 60)] for edge in edges]
        crossing = [edge for edge, along in zip(edges, points, strict=True) if any(map(box.contains, along))]
        # A weight stands in a gap of its own edge.
        own = [edge for edge in crossing if abs(edge.angleTo(QLineF(edge.p1(), box.center())) - 180) > 179]
        assert crossing == own[:1]


def test_a_unit_with_several_levels_is_one_node_with_its_level(qapp):
    network = shapes.with_levels(0)
    figure = figure_of(network)
    assert len(figure._edges) == 4 * 3 + 3
    fires = figure.trace[0][1]
    assert figure.scene.tag(0, range(3)) == f"{fires[:3].sum()} of 3"
    first, second, third = (s.area for s in figure.spots if s.target in [Selection("neuron", j) for j in range(3)])
    assert (first.right(), second.right()) == pytest.approx((second.left(), third.left()))
    assert (figure_of(network, as_matrix=True).cells[0].rows, network.unit_shape) == (3, (4, 3, 1))


@pytest.mark.parametrize("seed", range(12))
def test_every_cell_of_every_picture_points_at_something_that_exists(qapp, seed):
    rng = np.random.default_rng(seed)
    sparse = Network((shapes.sparse(rng, 30, 400), shapes.sparse(rng, 400, 2)))
    network = sparse if seed == 0 else shapes.mixed(seed, outputs=1 + seed % 3)
    k = seed % len(network.layers)
    figure = figure_of(network, Selection("neuron", len(network.layers[k]) - 1, k), hidden=seed % 4 == 1)
    spots = [
        figure.spot_at(grid.box(*place).center())
        for grid in figure.cells
        for place in np.ndindex(min(grid.rows, 20), min(grid.columns, 30))
    ]
    targets = {spot.target for spot in spots if spot}
    assert {Selection("feature", i) for i in range(network.n_features)} <= targets
    for weight in (target for target in targets if isinstance(target, Weight)):
        assert weight.source in network.layers[weight.layer].inputs_of(weight.unit)[0]


def test_a_cell_of_a_map_marks_its_patch_and_its_filter_can_be_edited(open_window):
    network = shapes.convolutional((4, 4), [(2, 2, 2)])
    window = open_window(replace(Model.of(network), grid=(4, 4)))
    view = go(window, "network")
    figure, wanted = view.layers.figure, Selection("neuron", 6)  # the second filter, at the bottom left
    figure.repaint()
    cell = next(s for grid in figure.cells if (s := grid.spot(1, 0)) and s.target == wanted)
    click(figure, cell.area.center().toPoint())
    assert window.doc.marked() == {"x9", "x10", "x13", "x14"}
    figure.repaint()
    QTest.keyClick(figure, Qt.Key.Key_Right)
    assert window.doc.marked() == {"x11", "x12", "x15", "x16"}
    view.rule.flip.click()
    expected = network.layers[0].filters.copy()
    expected[1, 0, 0, 0] *= -1
    assert np.array_equal(window.doc.model.network.layers[0].filters, expected)


def test_building_a_network_with_the_mouse_and_the_tables(open_window):
    window = open_window("paper")
    view, doc, original = go(window, "network"), window.doc, window.doc.model
    figure = view.layers.figure
    view.edit.click()
    for handle, shape in [
        (Handle("add", -1), (4, 3, 1)),
        (Handle("add", 0), (4, 4, 1)),
        (Handle("add layer", 1), (4, 4, 4, 1)),
        (Handle("remove", 1), (4, 4, 3, 1)),
        (Handle("add", 2), (4, 4, 3, 3)),
        (Handle("remove layer", 0), (4, 3, 3)),
    ]:
        click(figure, spot(figure, handle))
        settle(window)
        assert doc.model.network.shape == shape
    click(figure, spot(figure, Selection("feature", 1)))
    QTest.keyClick(figure, Qt.Key.Key_Delete)
    assert doc.model.feature_names == ("x1", "x3", "x4")

    view.detail.setCurrentWidget(view.grid)
    type_into(view.grid, 1, 2, "-7")
    assert doc.model.network.layers[0].weights[1, 1] == -7
    type_into(view.grid, 1, 0, "many")
    assert "'many' is not a number" in view.grid.note.text()
    view.detail.setCurrentWidget(view.names)
    for row, name in ((0, "Loans"), (3, "unsure"), (4, "<b>rich")):
        type_into(view.names, row, 0, name)
    assert (doc.model.name, doc.model.classes[2], doc.model.network.neuron_name(0, 0)) == ("Loans", "unsure", "<b>rich")
    for _ in range(11):
        assert doc.model != original
        doc.undo()
    assert doc.model == original


def random_edit(model, rng):
    network = model.network
    k = rng.randrange(len(network.layers))
    neuron, name = rng.randrange(len(network.layers[k])), rng.choice(["", "a", "b", "h2", "x1"])
    source = rng.randrange(network.shape[k])
    return rng.choice(
        [
            lambda: editing.add_input(model),
            lambda: editing.remove_input(model, rng.randrange(model.n_features)),
            lambda: editing.add_neuron(model, k),
            lambda: editing.remove_neuron(model, k, neuron),
            lambda: editing.add_layer(model, k),
            lambda: editing.remove_layer(model, k),
            lambda: editing.flip_weight(model, k, neuron, source),
            lambda: editing.set_weights(model, k, neuron, {source: rng.choice([0, 0.5, -3])}, rng.randint(-2, 2)),
            lambda: editing.name_model(model, name),
            lambda: editing.name_class(model, rng.randrange(model.n_classes), name),
            lambda: editing.name_unit(model, k, network.layers[k].unit_of[neuron], name),
        ]
    )()


@pytest.mark.parametrize("seed", range(15))
def test_any_sequence_of_edits_can_be_undone_to_the_start_and_done_again(qapp, seed):
    rng = random.Random(seed)
    model = [load("paper"), load("housing"), Model.of(shapes.with_levels(seed))][seed % 3]
    start = Lesson.of(model)
    doc = Document(start.playing(focus=(model.n_features - 1,)) if seed % 2 else start)
    states = [doc.lesson]
    while len(states) < 20:
        try:
            doc.edit(random_edit(doc.model, rng))
        except InputError:
            continue
        if doc.lesson is not states[-1]:
            doc.lesson.check()
            states.append(doc.lesson)
    if not doc.lesson.game.focus:
        entities = random_entities(doc.model.n_features, 200)
        expected = doc.model.network.predict(entities) == doc.lesson.game.class_index
        assert np.array_equal(doc.results.ask(pipeline.sdd).result.predict(entities), expected)
    for state in reversed(states[:-1]):
        doc.undo()
        assert doc.lesson == state
    assert not doc.modified
    for state in states[1:]:
        doc.redo()
        assert doc.lesson == state
