import multiprocessing

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from explorer.gui.document import Document
from explorer.gui.window import Window
from explorer.runtime.jobs import Runner
from explorer.workspace.lesson import Lesson
from explorer.workspace.lesson_file import open_lesson
from explorer.workspace.stages.workers import WORKERS
from tests.gui.driver import settle


@pytest.fixture
def open_window(qapp):
    """Opens a window on an example, a path or a model. With `live`, its work runs in real worker processes."""
    windows = []

    def opener(source="paper", live=False, wait=True, settings=None):
        lesson = open_lesson(source) if not hasattr(source, "classifier") else Lesson.of(source)
        window = Window(Document(lesson, Runner(WORKERS) if live else None), settings, scheme="light")
        windows.append(window)
        window.show()
        window.activateWindow()
        window.doc.publish()
        if wait:
            settle(window)
        return window

    yield opener
    for window in windows:
        window.doc.mark_saved(window.doc.lesson, None)
        settle(window, files_only=True)
        assert window.close()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not multiprocessing.active_children()
