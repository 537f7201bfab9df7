"""Open the window and run it."""

import gc
import signal
from pathlib import Path

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from explorer.gui import theme
from explorer.gui.dialogs.recovering import offer_recovery
from explorer.gui.document import Document
from explorer.gui.settings import drop_damaged
from explorer.gui.window import Window
from explorer.runtime.jobs import Runner
from explorer.workspace.lesson import Lesson


def open_window(lesson: Lesson, runner: Runner | None, path: Path | None, settings: QSettings) -> Window:
    drop_damaged(settings)
    document = Document(lesson, runner, path)
    if path is None:
        document.try_compiling()
    window = Window(document, settings)
    window.doc.rewind_tour()
    room = window.screen().availableSize()
    if window.width() >= room.width() or window.height() >= room.height():
        window.resize(window.size().boundedTo(room))
        window.setWindowState(Qt.WindowState.WindowMaximized)  # so that the frame pushes nothing off the screen
    window.show()
    window.doc.publish(0)
    offer_recovery(window.files)

    def warm_the_rest() -> None:
        if runner and window.isVisible() and not window.doc.results.working:
            window.doc.progressed.disconnect(warm_the_rest)
            runner.start("analysis", "files")
            gc.freeze()  # or each full collection would stall the window to look through every module

    window.doc.progressed.connect(warm_the_rest)
    return window


def run(window: Window) -> None:
    theme.motion = not window.settings or window.settings.value("motion") != "off"
    window.doc.publish(0)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    heartbeat = QTimer(interval=250)  # Python only sees Ctrl-C while it is running
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    QApplication.exec()
