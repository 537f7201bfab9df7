"""Start Qt, or say what it lacks. Left to itself, Qt would abort and blame the wrong library."""

import atexit
import ctypes
import os
import sys
from pathlib import Path
from typing import Any

from explorer.errors import ExplorerError
from explorer.runtime import paths

APT_PACKAGES = (
    "libglib2.0-0 libx11-6 libxext6 libxrender1 libgl1 libegl1 libdbus-1-3 libfontconfig1 libxkbcommon0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0 fonts-dejavu-core"
)


def _lacking(cause: object) -> ExplorerError:
    if sys.platform == "linux":
        remedy = f"On Debian or Ubuntu, run:\n\n    sudo apt install {APT_PACKAGES}"
    else:
        remedy = (
            "Check that this system meets the README's minimums, then install Qt again:\n\n"
            "    uv sync --reinstall-package pyside6-essentials\n\n"
            "or, with pip:\n\n"
            "    pip install --force-reinstall pyside6-essentials"
        )
    return ExplorerError(f"Qt can't start: {cause}\n{remedy}")


def require_qt() -> None:
    if sys.platform == "win32":  # where Qt's offscreen platform finds no fonts by itself
        os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts")))
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401
    except ImportError as error:
        raise _lacking(error) from error
    if (
        sys.platform != "linux"
        or os.environ.get("QT_QPA_PLATFORM", "xcb") != "xcb"
        or os.environ.get("WAYLAND_DISPLAY")
    ):
        return
    if not os.environ.get("DISPLAY"):
        raise ExplorerError("there is no display to open the window on; the commands (see --help) need none")
    plugins = Path(QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath))
    try:
        ctypes.CDLL(str(plugins / "platforms" / "libqxcb.so"))
    except OSError as error:
        raise _lacking(error) from error


def _delete_charts() -> None:
    """At exit PySide deletes widgets in any order, and crashes if a chart's hidden options form goes before it."""
    from PySide6.QtCore import QEvent
    from PySide6.QtWidgets import QApplication, QGraphicsView

    for window in {widget.window() for widget in QApplication.allWidgets() if isinstance(widget, QGraphicsView)}:
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def application(*, offscreen: bool = False) -> Any:
    if offscreen and sys.platform == "linux":  # elsewhere there is always a display, and offscreen has no fonts
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    require_qt()
    from PySide6.QtCore import QLoggingCategory
    from PySide6.QtGui import QFontDatabase, QIcon
    from PySide6.QtWidgets import QApplication

    app: Any = QApplication.instance()
    if app is None:
        app = QApplication(sys.argv[:1])
        atexit.register(_delete_charts)
    if not QFontDatabase.families():
        raise _lacking("no fonts are installed")
    if offscreen:
        QLoggingCategory.setFilterRules("default.warning=false")  # about window features that offscreen lacks
    app.setApplicationName("BNN Explorer")
    app.setWindowIcon(QIcon(str(paths.RESOURCES / "icon.svg")))
    return app
