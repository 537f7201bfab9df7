import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from explorer import InputError, load, pipeline
from explorer.figures.network.state import Handle, Node, Weight
from explorer.figures.scene import texts_in
from explorer.gui.document import Document
from explorer.model import editing
from explorer.model.entities import random_entities
from explorer.model.model import Model
from explorer.workspace import selection
from explorer.workspace.lesson import Lesson, Selection
from tests import oracle
from tests.gui.driver import LEFT, click, go, settle, spot, trigger
from tests.model import shapes


def type_into(pane, row, column, text):
    index = pane.cells.index(row, column)
    pane.table.setCurrentIndex(index)
    pane.table.edit(index)
    editor = next(field for field in pane.table.findChildren(QLineEdit) if field.isVisible())
    editor.selectAll()
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    QApplication.processEvents()


def test_a_cell_of_a_map_marks_its_patch_and_its_filter_can_be_edited(open_window):
    network = shapes.convolutional((4, 4), [(2, 2, 2)])
    window = open_window(replace(Model.of(network), grid=(4, 4)))
    view = go(window, "network")
    figure = view.layers.canvas
    points = (QPointF(x, y) for x in range(0, figure.width(), 20) for y in range(0, figure.height(), 20))
    wanted = Node(0, 6)  # the second filter, at the bottom left
    click(
        figure,
        next(point for point in points if (found := figure.hotspot_at(point)) and found.target == wanted).toPoint(),
    )
    assert selection.marked(window.doc.results) == {"x9", "x10", "x13", "x14"}
    figure.repaint()
    QTest.keyClick(figure, Qt.Key.Key_Right)
    assert selection.marked(window.doc.results) == {"x11", "x12", "x15", "x16"}
    view.neuron.editor.flip.click()
    expected = network.layers[0].filters.copy()
    expected[1, 0, 0, 0] *= -1
    assert np.array_equal(window.doc.model.network.layers[0].filters, expected)


def test_building_a_network_with_the_mouse_and_the_tables(open_window):
    window = open_window("paper")
    view, doc, original = go(window, "network"), window.doc, window.doc.model
    figure = view.layers.canvas
    view.edit.click()
    settle(window)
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
    click(figure, spot(figure, Node(-1, 1)))
    QTest.keyClick(figure, Qt.Key.Key_Delete)
    assert doc.model.feature_names == ("x1", "x3", "x4")

    click(view.switch.buttons["weights"])
    type_into(view.grid, 1, 2, "-7")
    assert doc.model.network.layers[0].weights[1, 1] == -7
    type_into(view.grid, 1, 0, "many")
    assert "'many' is not a number" in view.grid.note.text()
    click(view.switch.buttons["names"])
    for row, name in ((0, "Loans"), (3, "unsure"), (4, "<b>rich")):
        type_into(view.names, row, 0, name)
    assert (doc.model.name, doc.model.classes[2], doc.model.network.neuron_name(0, 0)) == ("Loans", "unsure", "<b>rich")
    for _ in range(11):
        assert doc.model != original
        doc.undo()
    assert doc.model == original


def test_editing_recompiles_and_can_be_undone(open_window):
    window = open_window("majority")
    view, original = go(window, "network"), window.doc.model
    figure = view.layers.canvas

    def second_weight():
        number = next(text for text in texts_in(figure.scene.marks) if text.key == "weight 0 0 1")
        return QPoint(round(number.x), round(number.y))

    click(figure, second_weight())
    settle(window)
    point = second_weight()
    assert (view.neuron.editor.source.value, figure.hotspot_at(point.toPointF()).target) == (1, Weight(0, 0, 1))
    QTest.mouseDClick(figure, LEFT, pos=point)
    assert window.doc.model.network.layers[0].weights.tolist() == [[1, -1, 1, 1, 1]]
    window.doc.select(Selection("neuron", 0))
    view.neuron.editor.bias.selectAll()
    QTest.keyClicks(view.neuron.editor.bias, "3,5")
    QTest.keyClick(view.neuron.editor.bias, Qt.Key.Key_Return)
    layers = [([[1, -1, 1, 1, 1]], [Fraction(7, 2)])]
    assert window.doc.results.ask(pipeline.models).result == sum(oracle.truth(layers).values()) == 31
    assert window.isWindowModified()
    trigger(window, "Undo")
    trigger(window, "Undo")
    assert window.doc.model == original
    assert not window.isWindowModified()
    trigger(window, "Redo")
    assert window.doc.results.ask(pipeline.cnf).result.clause(0) == [1, -2, 3]


def test_a_first_layer_of_pictures_has_its_weights_on_the_pixels(open_window):
    window = open_window("digits")
    figure, weights = go(window, "network").layers.canvas, window.doc.model.network.layers[0].weights
    points = [QPointF(x, y) for x in range(0, figure.width(), 7) for y in range(0, figure.height(), 7)]
    cells = {found.target: found.box for point in points if (found := figure.hotspot_at(point))}
    for unit in range(len(weights)):
        boxes = [cells[Weight(0, unit, pixel)] for pixel in range(64)]
        steps = [((box.top - boxes[0].top) / box.height, (box.left - boxes[0].left) / box.width) for box in boxes]
        assert np.allclose(steps, [divmod(pixel, 8) for pixel in range(64)])
    painted = figure.grab().toImage()
    for pixel in range(64):
        box = cells[Weight(0, 1, pixel)]
        colour = painted.pixelColor(round(box.left + 0.25 * box.width), round(box.top + 0.25 * box.height))
        assert (colour.blue() > colour.red()) == (weights[1, pixel] > 0)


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
