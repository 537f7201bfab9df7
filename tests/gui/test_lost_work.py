"""Nothing that the user made or asked for disappears in silence."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMessageBox

from explorer import load
from explorer.gui import app
from explorer.runtime.jobs import Job
from explorer.workspace import lesson_file
from tests.gui.driver import answer, click, settle, trigger, wait_until

Button = QMessageBox.StandardButton
CUT_OFF = (Path(__file__).parents[1] / "fixtures" / "settings" / "cut_off.ini").read_bytes()


def rename(window, *names):
    window.doc.edit(window.doc.model.renamed(names))


def messages(window):
    return [box.text() for box in window.findChildren(QMessageBox) if box.isVisible()]


@pytest.fixture
def start(qapp, tmp_path):
    """Opens the window as the program does, with its settings in tmp_path."""
    windows = []

    def starter():
        settings = QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)
        windows.append(app.open_window(lesson_file.open_lesson("xor"), None, None, settings))
        return windows[-1]

    yield starter
    for window in windows:
        window.doc.mark_saved(window.doc.lesson, None)
        assert window.close()
        window.deleteLater()


def test_a_lesson_that_another_window_saved_is_not_replaced_unasked(open_window, tmp_path):
    path = tmp_path / "week.lesson"
    lesson_file.save(lesson_file.open_lesson("paper"), path)
    first, second = open_window(), open_window()
    first.files.open(path)
    second.files.open(path)
    for names in ("abc", "def"):  # a window's own saves ask nothing
        rename(first, *names)
        trigger(first, "Save the lesson")
    rename(second, "p", "q", "r")
    trigger(second, "Save the lesson")
    assert load(path).feature_names == ("d", "e", "f")
    assert "changed by another window" in answer(second, Button.Cancel)
    assert second.doc.modified

    trigger(second, "Save the lesson")
    answer(second, Button.Yes)
    assert load(path).feature_names == ("p", "q", "r")
    assert not second.doc.modified


KILLED = """
import sys, time
from pathlib import Path
from PySide6.QtCore import QSettings
from explorer.gui.start import application
qt = application(offscreen=True)
from explorer.gui import app
from explorer.workspace.lesson_file import open_lesson
folder = Path(sys.argv[1])
settings = QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat)
window = app.open_window(open_lesson(folder / "week.lesson"), None, folder / "week.lesson", settings)
window.doc.edit(window.doc.model.renamed(["a", "b", "c"]))
end = time.monotonic() + 5
while not list(folder.glob("*/*/[!.]*.lesson")) and time.monotonic() < end:
    qt.processEvents()
print("edited", flush=True)
sys.stdin.read()
"""


def test_the_edits_of_a_killed_window_are_offered_at_the_next_start(start, tmp_path):
    lesson_file.save(lesson_file.open_lesson("paper"), tmp_path / "week.lesson")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", KILLED, tmp_path], **pipes) as process:
        assert process.stdout.readline().strip() == b"edited"
        assert not messages(start())  # its window is still running
        process.kill()

    window = start()
    assert "changes to week.lesson" in " ".join(messages(window))
    answer(window, Button.Open)
    assert (window.doc.model.feature_names, window.doc.modified) == (("a", "b", "c"), True)
    trigger(window, "Save the lesson")
    assert load(tmp_path / "week.lesson").feature_names == ("a", "b", "c")
    assert not list((tmp_path / "recovery").iterdir())


def test_edits_that_were_given_up_are_not_offered_again(start, tmp_path):
    window = start()
    rename(window, "p", "q")
    wait_until(lambda: list(tmp_path.glob("recovery/*/draft.lesson")), 10)
    window.close()
    answer(window, Button.Discard)
    assert not messages(start())


def test_a_damaged_draft_is_named_and_can_be_discarded(start, tmp_path):
    (folder := tmp_path / "recovery" / "old").mkdir(parents=True)
    (folder / "draft.lesson").write_text('{"lesson": 1, "mod', encoding="utf-8")
    window = start()
    assert "draft.lesson" in " ".join(messages(window))
    answer(window, Button.Discard)
    assert not folder.exists()


def test_writing_survives_escape_and_a_save_survives_cancel(open_window, tmp_path):
    window = open_window(live=True)
    rename(window, "a", "b", "c")
    window.doc.runner.submit("files", Job(time.sleep, (0.3,)))  # as on a slow disk
    window.files.save_to(tmp_path / "a.lesson")
    window.exports.export(tmp_path / "a.json")
    trigger(window, "Cancel, or clear the selection")
    assert load(tmp_path / "a.lesson").feature_names == load(tmp_path / "a.json").feature_names == ("a", "b", "c")

    window.doc.runner.submit("files", Job(time.sleep, (0.3,)))
    window.files.save_to(tmp_path / "b.lesson")
    window.exports.export(tmp_path / "b.json")
    click(window.status.cancel)
    assert "b.json was cancelled" in window.status.text.text()
    settle(window)
    assert load(tmp_path / "b.lesson").feature_names == ("a", "b", "c")
    assert not (tmp_path / "b.json").exists()


def test_quitting_waits_for_an_export_unless_it_is_given_up(open_window, tmp_path):
    window = open_window(live=True, wait=False)
    window.exports.export(tmp_path / "given up.nnf")
    assert not window.close()
    assert not window.close()
    assert "given up.nnf" in answer(window, Button.Yes)
    wait_until(lambda: not window.isVisible())
    assert not (tmp_path / "given up.nnf").exists()

    window = open_window(live=True, wait=False)
    window.exports.export(tmp_path / "late.cnf")
    window.close()
    wait_until(lambda: not window.isVisible())
    assert "p cnf 3 " in (tmp_path / "late.cnf").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "text",
    [
        CUT_OFF,
        b"[General]\ngeometry=12\nscheme=pink, green\npanes=1 1 5\nrecent=@ByteArray(x)\n",
        b"[General]\ngeometry=@Size(1 2)\nscheme=@Invalid()\npanes=@Rect(1 2 3 4)\nrecent=@Point(1 2), a\\0b\n",
        b"[General]\ngeometry=@Variant(\\0\\0\\0\\x7f\\0\\0\\0\\x3no)\nrecent=@Variant(\\0\\0\\0\\x7f)\npanes=x\n",
        b"\xff\xfe\0[Gene",
    ],
)
def test_damaged_settings_give_the_default_layout(start, tmp_path, text):
    (tmp_path / "settings.ini").write_bytes(text)
    window = start()
    assert window.isVisible()
    assert (window.scheme, window.files.recent) == ("system", [])
    assert window.doc.lesson.layout == lesson_file.open_lesson("xor").layout


def test_on_windows_fonts_are_found_and_apt_is_not_advised(monkeypatch):
    from explorer.errors import ExplorerError
    from explorer.gui import start

    monkeypatch.setattr(os, "environ", {"WINDIR": "windows"})
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setitem(sys.modules, "PySide6", None)
    with pytest.raises(ExplorerError, match="pip install") as caught:
        start.require_qt()
    assert "apt" not in str(caught.value)
    assert Path(os.environ["QT_QPA_FONTDIR"]) == Path("windows", "Fonts")
