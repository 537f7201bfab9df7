from pathlib import Path

import numpy as np
from PySide6.QtTest import QTest

import explorer
from explorer.gui.dialogs.importing import ImportDialog
from explorer.workspace import questions
from tests.gui.driver import settle, wait_until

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
    panel = window.entity.contrast
    assert window.entity.meaning.isVisible() and "one reference row" in window.entity.meaning.text()
    panel.boxes[0].setValue(4)
    assert not panel.numbers.setData(panel.numbers.index(0, 1), "many")
    assert panel.numbers.setData(panel.numbers.index(0, 1), "12.5")
    settle(window)
    assert panel.boxes[1].text() == "typed"

    rows = np.loadtxt(WIDER / "raw-a.csv", delimiter=",", skiprows=1)
    shown = window.doc.model.classifier
    assert (shown.entity, shown.reference[0]) == (tuple(rows[3]), 12.5)
    real = explorer.load(WIDER / "torch_real_inputs_a.onnx", inputs="real")
    expected = explorer.Explainer(real, background=[shown.reference])(rows[3]).values[0]
    assert np.abs(expected).max() > 0
    assert np.allclose(window.doc.results.ask(questions.scores).result.explanation.values.ravel(), expected)
