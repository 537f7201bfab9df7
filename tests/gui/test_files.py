import base64
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QSettings
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QMessageBox

from explorer import load, pipeline
from explorer.export.catalogue import PICTURES
from explorer.gui import app, theme
from explorer.gui.dialogs import editing, train
from explorer.gui.pages.frame import offer_exports
from explorer.gui.prose import Prose
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.workspace import lesson_file
from explorer.workspace.lesson import Selection
from tests.gui.charted import charted
from tests.gui.driver import answer, choose, click, close_popups, flip, game, go, settle, trigger, wait_until
from tests.gui.monkey import VIEWS
from tests.gui.test_importing import import_dialog
from tests.gui.test_views import AWKWARD
from tests.tables.test_reading import as_xlsx

Button = QMessageBox.StandardButton
MODELS = Path(__file__).parents[1] / "fixtures" / "models"


def pick_file(window, path):
    dialog = next(dialog for dialog in window.findChildren(QFileDialog) if dialog.isVisible())
    dialog.setDirectory(str(path.parent))
    dialog.focusWidget().setText(path.name)
    dialog.accept()
    settle(window)


def svg_texts(path):
    return ["".join(element.itertext()) for element in ElementTree.parse(path).iterfind(".//{*}text")]


def test_a_student_sees_what_the_lecturer_saved(open_window, tmp_path):
    lecturer = open_window("housing")
    flip(lecturer, 12)
    choose(game(lecturer).distribution, "background")
    close_popups()
    lecturer.doc.arrange(companion="vtree")
    go(lecturer, "sdd").options.open()
    choose(lecturer.page().options.popover.content.kind, "balanced")
    close_popups()
    lecturer.doc.select(Selection("node", lecturer.doc.results.ask(pipeline.sdd).result.root - 3))
    trigger(lecturer, "Hide the answers")
    trigger(lecturer, "Save the lesson")
    pick_file(lecturer, tmp_path / "week 3")

    student = open_window()
    trigger(student, "Open")
    pick_file(student, tmp_path / "week 3.lesson")
    assert student.doc.lesson == lecturer.doc.lesson
    while_hidden = student.page().meaning.prose.html  # without the count of the node's models
    for window in (student, lecturer):
        trigger(window, "Hide the answers")
    assert student.page().meaning.prose.html == lecturer.page().meaning.prose.html != while_hidden
    assert student.page().diagram.canvas.scene.texts == lecturer.page().diagram.canvas.scene.texts != []

    cut = tmp_path / "cut.lesson"
    cut.write_bytes((tmp_path / "week 3.lesson").read_bytes()[:3000])
    student.files.open(cut)
    assert "cut off" in answer(student)
    assert student.doc.lesson == lecturer.doc.lesson


def test_unsaved_edits_are_asked_about(open_window, tmp_path):
    window = open_window(live=True)
    window.doc.edit(window.doc.model.renamed(["a", "b", "c"]))
    assert not window.close()
    answer(window, Button.Cancel)
    window.files.open_example("xor")
    answer(window, Button.Cancel)
    assert window.isVisible()
    assert window.doc.model.feature_names == ("a", "b", "c")

    window.doc.path = tmp_path / "missing" / "x.lesson"
    window.close()
    answer(window, Button.Save)
    assert "x.lesson" in answer(window)
    assert window.isVisible()

    window.doc.path = tmp_path / "x.lesson"
    window.close()
    answer(window, Button.Save)
    wait_until(lambda: not window.isVisible())
    assert lesson_file.open_lesson(tmp_path / "x.lesson").model.feature_names == ("a", "b", "c")


def test_recent_files_and_the_colours_are_remembered(open_window, tmp_path):
    def settings():
        return QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)

    window = open_window(settings=settings())
    window.files.open(MODELS / "larq_a_plain.h5")
    trigger(window, "Dark")
    window.close()
    again = app.open_window(lesson_file.open_lesson("xor"), None, None, settings())
    assert again.scheme == "dark"
    again.menus.recent.aboutToShow.emit()
    again.menus.recent.actions()[0].trigger()
    assert again.doc.model.network.shape == (8, 7, 1)
    again.close()
    again.deleteLater()


def test_a_weights_only_file_opens_once_its_assumptions_are_confirmed(open_window):
    window = open_window()
    window.files.open(MODELS / "larq_e_plain_weights_only.h5")
    assert import_dialog(window).chain.item(1).text() == "sign"
    import_dialog(window).reject()
    assert window.doc.model.n_features == 3
    window.files.open(MODELS / "larq_e_plain_weights_only.h5")
    import_dialog(window).ok.click()
    settle(window)
    assert window.doc.model.n_features == 8
    assert window.doc.model.notes[0][:50] in window.page().about.text()
    assert window.page().about.isVisible()


def test_a_new_network_of_any_shape_takes_its_names_from_a_table(open_window, tmp_path):
    window = open_window()
    trigger(window, "New network")
    dialog = window.findChild(editing.NewNetworkDialog)
    for text, words in (
        ("3", "at least one"),
        ("3-a", "whole numbers"),
        ("3-9999-1", "past the limit"),
        ("2, 4, 2, 1", ""),
    ):
        dialog.shape.setText(text)
        click(dialog.ok)
        assert words in dialog.problem.text()
    settle(window)
    assert window.doc.model.network.shape == (2, 4, 2, 1)

    (tmp_path / "names.csv").write_text("größe;年齢\n1;0\n", encoding="utf-8")
    trigger(window, "Rename the features")
    dialog = window.findChild(editing.RenameDialog)
    dialog.read_names(tmp_path / "names.csv")
    click(dialog.ok)
    assert charted(window).names == ["größe", "年齢"]


def test_a_table_is_trained_on_with_reviewed_rules(open_window, tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        (k, size, colour, size > 20)
        for k, size, colour in zip(
            range(400), rng.integers(100, size=400), rng.choice(["red", "blue"], 400), strict=True
        )
    ]
    (tmp_path / "t.csv").write_text(
        "id,size,colour,sold\n" + "".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8"
    )
    window = open_window(live=True)
    trigger(window, "Train from a table")
    dialog = window.findChild(train.TrainDialog)
    dialog.read(tmp_path / "t.csv")
    settle(window)
    choose(dialog.target, "sold")
    settle(window)
    assert "identifier" in dialog.rules.item(1, train.OUTCOME).text()
    dialog.treat(dialog.plan.rule("size"), "above a number", "20")
    click(dialog.start)
    click(dialog.start)
    assert (dialog.start.text(), dialog.ok.isEnabled()) == ("Train", False)
    click(dialog.start)
    wait_until(dialog.ok.isEnabled)
    assert "accuracy 100%" in dialog.outcome.text()
    assert len(dialog.curve.yData) > 10
    click(dialog.ok)
    settle(window)
    assert "size > 20" in charted(window).names
    assert len(window.doc.lesson.table) == 400
    assert window.doc.modified


@pytest.mark.parametrize("view", [view for view in PICTURES if view != "growth"])
def test_every_picture_exports_with_its_text_as_text(open_window, tmp_path, view):
    window = open_window(Model.of(Network.random((8, 1), 0)).renamed(AWKWARD))
    window.doc.select(Selection("neuron", 0))
    for suffix in (".svg", ".pdf", ".png"):
        window.exports.export(tmp_path / f"figure{suffix}", view)
    texts = " ".join(svg_texts(tmp_path / "figure.svg"))
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert QImage(str(tmp_path / "figure.png")).width() > 300
    assert b"Sans Serif" not in (svg := (tmp_path / "figure.svg").read_bytes())
    if view in ("timing", "sampling"):
        assert b"non-scaling-stroke" not in svg
        assert {"timing": "our open box: gradient", "sampling": "sampling median of 7 runs"}[view] in texts
    elif view in ("network", "vtree", "sdd", "shap", "data", "interactions"):
        assert "…" not in texts
        assert all(name in texts for name in AWKWARD if view != "sdd" or name.isascii())


def test_each_copy_entry_of_each_page_copies_its_own_picture(open_window):
    window, images = open_window(), {}

    def copy_all():
        menu = QMenu(window)
        offer_exports(window.doc, window.page().pictures, menu)
        entries = [action for action in menu.actions() if action.text().startswith("Copy")]
        for view, entry in zip([view for view in window.page().pictures() if view in PICTURES], entries, strict=True):
            if view not in images:
                QApplication.clipboard().clear()
                entry.trigger()
                image = QApplication.clipboard().image()
                assert image.width() > 100 and image not in images.values(), view
                images[view] = image

    for layout in [*VIEWS, *({"page": "speed", "experiment": name} for name in ("timing", "sampling"))]:
        window.doc.arrange(**layout)
        copy_all()
    window.doc.change(derivation="formula")
    go(window, "formula")
    copy_all()
    assert PICTURES.keys() - images.keys() == {"growth"}  # which takes seconds to measure


def test_exports_wait_for_their_workers(open_window, tmp_path):
    window = open_window("housing", live=True)
    go(window, "sdd")
    trigger(window, "Dark")
    window.exports.export(tmp_path / "scores.csv", "data")
    window.exports.export(tmp_path / "handout.html")
    window.exports.export(tmp_path / "model.json")
    window.exports.copy("circuit")
    wait_until((tmp_path / "handout.html").exists)
    settle(window)
    page = (tmp_path / "handout.html").read_text(encoding="utf-8")
    assert page.count('src="data:image/svg+xml') == page.count("src=") == 5
    assert "&lt;1H OCEAN" in page
    assert load(tmp_path / "model.json") == load("housing")
    assert QApplication.clipboard().image().width() > 1000
    assert len((tmp_path / "scores.csv").read_text(encoding="utf-8").splitlines()) == 455
    assert not any(theme.DARK.paper.encode() in base64.b64decode(svg) for svg in re.findall('base64,(.*?)"', page))

    window.exports.export(tmp_path / "late.svg", "growth")
    window.files.open_example("xor")
    assert "changed before" in answer(window)
    settle(window)
    assert not (tmp_path / "late.svg").exists()


def test_a_typed_number_is_saved_without_enter_under_a_name_with_a_dot(open_window, tmp_path):
    window = open_window()
    window.doc.select(Selection("neuron", 0))
    bias = go(window, "network", editing=True).neuron.editor.bias
    assert bias.isVisible()
    window.doc.path = tmp_path / "a.lesson"
    bias.setFocus()
    bias.selectAll()
    QTest.keyClicks(bias, "7")
    trigger(window, "Save the lesson")
    assert load(tmp_path / "a.lesson").network.layers[0].biases[0] == 7
    trigger(window, "Save the lesson as")
    pick_file(window, tmp_path / "week 1.2")
    assert (tmp_path / "week 1.2.lesson").exists()


def test_the_help_pages_open(open_window):
    window = open_window()
    for title, words in (("Glossary", "Vtree"), ("Keys", "Ctrl+R"), ("About", "Bertossi")):
        trigger(window, title)
        assert any(words in page.toPlainText() for page in window.findChildren(Prose) if page.window() is not window)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack Qt's libraries")
@pytest.mark.parametrize(
    ("sabotage", "display", "words"),
    [
        ("sys.modules['PySide6.QtWidgets'] = None", ":0", "sudo apt install"),
        (
            "import ctypes; real = ctypes.CDLL; ctypes.CDLL = lambda name: real('libabsent.so')",
            ":0",
            "sudo apt install",
        ),
        ("pass", "", "no display"),
    ],
)
def test_what_qt_lacks_is_named_instead_of_an_abort(sabotage, display, words):
    environment = {key: value for key, value in os.environ.items() if key not in ("QT_QPA_PLATFORM", "WAYLAND_DISPLAY")}
    code = f"import sys; {sabotage}; from explorer.cli import main; main()"
    run = subprocess.run(
        [sys.executable, "-c", code],
        env=environment | {"DISPLAY": display},
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert (run.returncode, words in run.stderr, "Traceback" in run.stderr) == (1, True, False), run.stderr


def test_charts_that_outlive_the_program_are_deleted_before_qt_ends():
    code = """
import atexit
from PySide6.QtWidgets import QApplication, QGraphicsView
atexit.register(lambda: print(sum(isinstance(w, QGraphicsView) for w in QApplication.allWidgets())))
from explorer.gui.start import application
application(offscreen=True)
from explorer.workspace.lesson_file import open_lesson
from explorer.gui.document import Document
from explorer.gui.window import Window
window = Window(Document(open_lesson("paper")))
window.show()
"""
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=100)
    assert (run.returncode, run.stdout.strip(), "Traceback" in run.stderr) == (0, "0", False)


@pytest.mark.parametrize("suffix", [".xlsx", ".xlsm"])
def test_a_dropped_workbook_becomes_the_entities(open_window, tmp_path, suffix):
    (path := tmp_path / f"rows{suffix}").write_bytes(as_xlsx(rows=[["x1", "x2", "x3"], [1, 0, 1], [0, 1, 1]]))
    window = open_window()
    window.files.open_any(str(path))
    assert window.doc.lesson.table.bits.tolist() == [[1, 0, 1], [0, 1, 1]]
