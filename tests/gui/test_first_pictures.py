"""A picture that has to wait for its workers shows what the finished view shows."""

import re

import numpy as np
from PySide6.QtCore import QMetaObject, Qt
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtWidgets import QApplication

from explorer.export.catalogue import PICTURES
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.workspace.lesson import Lesson
from tests.gui.driver import wait_until
from tests.gui.test_files import svg_texts

MEASURED = ("window", "timing", "growth", "sampling")
"""These show times, so no two of their pictures are the same."""


def unseen_lesson(number):
    """Of a function that the window has computed nothing for."""
    first, second = [3 + number, 2 + number, 2, -1], [1, -1, 1, 1]
    network = Network.from_real([([first, second], [0, 0]), ([[1, 1]], [0])])
    return Lesson.of(Model.of(network).renamed(["age", "debt", "job", "home"]))


def ink(image):
    pixels = np.array((grey := image.convertToFormat(QImage.Format.Format_Grayscale8)).constBits())
    return np.count_nonzero(pixels.reshape(grey.height(), -1)[:, : grey.width()] < 128)


def test_the_first_export_and_the_first_copy_of_every_view_hold_its_text(open_window, tmp_path, subtests):
    window, clipboard = open_window(live=True, wait=False), QApplication.clipboard()

    def exported(view, name):
        window.exports.export(path := tmp_path / f"{name} {view}.svg", view)
        wait_until(path.exists)
        return svg_texts(path)

    def copied(view):
        clipboard.clear()
        window.exports.copy(view)
        wait_until(lambda: not clipboard.image().isNull())
        return clipboard.image()

    for number, view in enumerate(PICTURES):
        with subtests.test(view):
            window.doc.open(unseen_lesson(2 * number))
            first, second = exported(view, "first"), exported(view, "second")
            assert re.search("[a-z]{3}", " ".join(first))
            assert view in MEASURED or first == second

            window.doc.open(unseen_lesson(2 * number + 1))
            first, second = copied(view), copied(view)
            assert ink(first) > 500
            assert view in MEASURED or first == second


def test_news_during_a_picture_of_the_window_does_not_deliver_it_twice(open_window, monkeypatch):
    window, notes = open_window(), []
    monkeypatch.setattr(window.status, "say", notes.append)
    QMetaObject.invokeMethod(window.doc, "progressed", Qt.ConnectionType.QueuedConnection)
    window.exports.copy("window")
    assert notes == ["The picture is on the clipboard."]


def test_the_platforms_own_keys_work_and_none_is_taken_twice(open_window):
    actions, key = open_window().menus.actions, QKeySequence.StandardKey
    for name, standard in (("Quit", key.Quit), ("Full screen", key.FullScreen), ("Glossary", key.HelpContents)):
        assert set(QKeySequence.keyBindings(standard)) <= set(actions[name].shortcuts())
    taken = [shortcut for action in actions.values() for shortcut in action.shortcuts()]
    assert len(taken) == len(set(taken))
