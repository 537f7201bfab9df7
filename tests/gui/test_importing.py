from pathlib import Path

import numpy as np
from PySide6.QtTest import QTest

from explorer.gui.dialogs.importing import ImportDialog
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
