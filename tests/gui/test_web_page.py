"""Teach ▸ Export as a web page."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox

from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from tests.gui.driver import trigger, wait_until
from tests.gui.test_files import pick_file
from tests.web.test_page import pieces_of


@pytest.mark.parametrize("with_rows", [False, True])
def test_the_page_holds_a_users_rows_only_by_choice(open_window, tmp_path, with_rows):
    window, path = open_window("xor", live=with_rows), tmp_path / "lesson.html"
    rows = EntityTable("secret.csv", np.array([[0, 1], [1, 1]], dtype=np.uint8), np.ones(2, dtype=np.int64))
    window.doc.become(
        replace(window.doc.lesson, table=rows).playing(distribution=Distribution("background", table=rows))
    )
    trigger(window, "Export as a web page")
    pick_file(window, path)
    box = window.findChild(QMessageBox)
    assert not path.exists() and box.defaultButton().text() == "Leave them out"
    (box.button(QMessageBox.StandardButton.Yes) if with_rows else box.defaultButton()).click()
    wait_until(path.exists)
    assert ("secret.csv" in "".join(pieces_of(path.read_text(encoding="utf-8")))) == with_rows
