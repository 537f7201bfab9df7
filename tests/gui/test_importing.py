import multiprocessing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest

import explorer
from explorer.commands.window import start
from explorer.gui import settings
from explorer.gui.dialogs.importing import ImportDialog
from explorer.workspace import between
from explorer.workspace.stages import shap_page
from tests.gui.driver import click, settle, wait_until
from tests.gui.monkey import lesson_of

WIDER = Path(__file__).parents[1] / "fixtures" / "models" / "wider"


def import_dialog(window):
    def shown():
        return [dialog for dialog in window.findChildren(ImportDialog) if dialog.isVisible()]

    wait_until(shown)
    return shown()[0]


def test_the_window_asks_what_a_network_was_fed_and_presumes_nothing(open_window):
    window = open_window()
    window.files.open(WIDER / "torch_fed_0_1_a.onnx")
    dialog = import_dialog(window)
    assert not dialog.ok.isEnabled()
    QTest.keyClicks(dialog.pair, "0")
    dialog.ok.click()
    assert "two different numbers" in dialog.problem.text()
    QTest.keyClicks(dialog.pair, ", 1")
    dialog.ok.click()
    settle(window)
    rows = np.loadtxt(WIDER / "rows-16.csv", delimiter=",", dtype=np.uint8)
    expected = np.loadtxt(WIDER / "torch_fed_0_1_a.onnx.labels.txt")
    assert np.array_equal(window.doc.model.classifier.predict(rows), expected)


def test_real_inputs_show_the_circuit_against_one_reference_row(open_window):
    window = open_window()
    window.files.open(WIDER / "torch_real_inputs_a.onnx")
    import_dialog(window).real.click()
    import_dialog(window).ok.click()
    settle(window)
    window.files.open_table(WIDER / "raw-a.csv")
    settle(window)
    click(window.between.choose)
    panel, rows = window.between.panel, np.loadtxt(WIDER / "raw-a.csv", delimiter=",", skiprows=1)
    assert window.between.isVisible() and "between this entity and row" in window.between.text.text()
    panel.picker.number.setValue(4)
    panel.row.setValue(7)
    cells = panel.values.model()
    assert not any(cells.setData(cells.index(0, 1), text) for text in ("many", "nan", "1e200"))
    assert cells.setData(cells.index(0, 1), "12.5")
    settle(window)
    assert panel.kind.value == "typed"
    click(window.between.panel.leave)

    assert window.doc.whole.entity == tuple(rows[3])
    real = explorer.load(WIDER / "torch_real_inputs_a.onnx", inputs="real")
    expected = explorer.Explainer(real, background=[[12.5, *rows[6, 1:]]])(rows[3]).values[0]
    assert np.abs(expected).max() > 0
    assert np.allclose(window.doc.results.ask(shap_page.scores).result.explanation.values.ravel(), expected)


def test_picking_other_rows_of_real_inputs_is_no_edit(open_window, tmp_path):
    window = open_window()
    doc = window.doc
    doc.start(lesson_of("real", tmp_path))
    doc.pick(3)
    assert not doc.history.undos
    doc.compare(row=6)
    assert not doc.modified and not window.changes.isVisible()

    doc.play(focus=(0, 1))
    doc.pick(4)
    assert not window.changes.isVisible() and doc.results.names == ("x1", "x2")
    doc.undo()
    assert (doc.lesson.game.focus, doc.whole.row, doc.lesson.pair.reference.name) == ((), 4, "row 7")

    table = doc.whole.table
    doc.become(
        between.with_table(doc.whole, replace(table, bits=table.bits[:3], counts=table.counts[:3], classes=None))
    )
    doc.undo()
    assert (doc.whole.table, doc.lesson.pair.reference.name) == (table, "row 7")


@pytest.mark.filterwarnings("ignore:.*only weights")
@pytest.mark.parametrize("name", ["torch_fed_0_1_a.onnx", "../larq_e_plain_weights_only.h5"])
def test_a_file_on_the_command_line_that_leaves_something_unsaid_is_asked_about(qapp, monkeypatch, tmp_path, name):
    monkeypatch.setattr(settings, "user_settings", lambda: QSettings(str(tmp_path / "s.ini"), QSettings.IniFormat))
    monkeypatch.setattr("gc.freeze", lambda: None)
    window = start(str(WIDER / name))
    try:
        dialog = import_dialog(window)
        dialog.signs.click()
        dialog.ok.click()
        settle(window, files_only=True)
        assert window.doc.model == explorer.load(WIDER / name, assume_sign=name.endswith(".h5"), inputs=(-1, 1))
    finally:
        window.close()
        window.doc.publish()
        window.deleteLater()
    assert not multiprocessing.active_children()
