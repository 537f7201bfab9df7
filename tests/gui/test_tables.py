"""The training dialog and the Table tab."""

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from explorer.export.views import entity
from explorer.gui.dialogs import train
from explorer.gui.dialogs.choice import ChoiceDialog
from tests.gui.charted import charted
from tests.gui.driver import choose, click, go, settle
from tests.tables.test_misreads import FILES
from tests.tables.test_reading import as_xlsx


def titles(view):
    return [column.title for column in view.model.columns]


def test_hidden_answers_hide_the_true_classes(open_window):
    window = open_window("digits")
    view = go(window, "data").view_of("rows")
    assert titles(view)[2:4] == ["predicted", "true"]
    window.doc.change(hidden=True)
    view.refresh()
    assert not {"predicted", "true"} & set(titles(view))
    assert "misclassified" not in view.summary.text()


def test_a_chosen_sheet_is_compared_with_its_predictions(open_window, tmp_path):
    sheets = {"old": [["income"], [1]], "new": [["income", "prediction"], [3000, 1], [10, 1]]}
    (tmp_path / "t.xlsx").write_bytes(as_xlsx(**sheets))
    window = open_window(FILES / "income.json")
    window.files.open_table(tmp_path / "t.xlsx")
    settle(window)
    dialog = window.findChild(ChoiceDialog)
    choose(dialog.choice, "new")
    click(dialog.ok)
    assert "matches the column 'prediction' in 1 of 2 rows" in go(window, "data").view_of("rows").summary.text()


def test_the_window_asks_for_an_encoding_that_the_file_leaves_open(open_window):
    window = open_window()
    train.TrainDialog(window.files).read(FILES / "pl.csv")
    settle(window)
    dialog = window.findChild(ChoiceDialog)
    choose(dialog.choice, "cp1250")
    assert "Łódź" in dialog.choice.currentText()
    click(dialog.ok)
    settle(window)
    table = window.findChild(train.TrainDialog).table
    assert (table.column("miasto").values.tolist(), table.notes) == (["Łódź", "Kraków", "Gdańsk"], ())


def test_the_built_in_table_trains_with_no_file(open_window):
    window = open_window()
    dialog = train.TrainDialog(window.files)
    dialog.open()
    assert dialog.rules.item(1, train.OUTCOME).text() == "bins that training will choose"
    QTest.keyClicks(dialog.hidden, "3")
    assert dialog.rules.item(1, train.OUTCOME).text().startswith("above the mean")
    choose(dialog.bins, 8)
    click(dialog.balanced)
    click(dialog.start)
    settle(window)
    trained = dialog.trained[0]
    assert trained.balanced_accuracy > 0.85
    shown = [[int(dialog.confusion.item(row, column).text()) for column in (1, 2)] for row in (0, 1)]
    assert shown == trained.confusion_matrix.tolist()
    click(dialog.ok)
    settle(window)
    assert list(charted(window).names) == ["x", "y"]
    x = entity.values(window.doc.lesson)[0]
    assert (x.options[0][0], x.options[1].split()[::2], x.options[-1][0]) == ("≤", [">", "≤"], ">")
    drawn = window.doc.lesson.game.distribution
    assert drawn.kind == "marginals" and drawn.table is window.doc.lesson.table


def test_the_dialog_takes_a_sheet_without_a_header_and_trains_on_bins(open_window, tmp_path):
    sizes = np.random.default_rng(0).integers(100, size=200).tolist()
    rows = [[size, "mid" if 25 <= size < 75 else "end"] for size in sizes]
    (tmp_path / "t.xlsx").write_bytes(as_xlsx(cover=[["A title"]], data=[["NA", "mid"], *rows]))
    window = open_window()
    dialog = train.TrainDialog(window.files)
    dialog.open()
    dialog.read(tmp_path / "t.xlsx")
    settle(window)
    assert (dialog.sheet.value, dialog.no_header.isChecked(), len(dialog.table)) == ("data", True, 201)
    choose(dialog.sheet, "cover")
    assert "empty" in dialog.problem.text()
    for names in (["NA", "mid"], ["x1", "x2"]):
        click(dialog.no_header)
        settle(window)
        assert dialog.table.names == names
    choose(dialog.target, "x2")
    settle(window)
    choose(dialog.bins, 4)
    assert dialog.rules.item(1, train.OUTCOME).text().startswith("4 bins")
    click(dialog.start)
    settle(window)
    trained = dialog.trained[0]
    assert f"SDD has {trained.sdd_nodes} node" in dialog.outcome.text()
    assert trained.test_accuracy > 0.85 > trained.logistic.accuracy
    dialog.save_held_out(tmp_path / "held.csv")
    settle(window)
    assert pd.read_csv(tmp_path / "held.csv").x1.dropna().tolist() == [
        sizes[row - 1] for row in trained.held_out if row
    ]
    click(dialog.ok)
    settle(window)
    assert list(charted(window).names) == ["x1"]
    view = go(window, "data").view_of("rows")
    assert titles(view) == ["row", "predicted", "true", "x1"]
    assert [view.model.columns[-1].text(row) for row in (0, 1)] == ["empty", str(sizes[0])]


def test_the_row_that_is_explained_is_marked(open_window):
    window = open_window("housing")
    rows = go(window, "data").view_of("rows").model

    def marked():
        return [k for k in range(rows.rowCount()) if rows.index(k, 0).data(Qt.ItemDataRole.BackgroundRole)]

    assert marked() == [0]
    window.doc.pick(7)
    assert marked() == [7]
    window.doc.flip(12)
    assert marked() == []
