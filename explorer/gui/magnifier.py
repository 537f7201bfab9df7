"""How large the window draws things: Ctrl+plus and Ctrl+minus, and a presentation that fills the screen."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtWidgets import QWidget

ZOOMS = (0.7, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0)
_PRESENTED_IN = QSize(948, 533)
"""A presentation looks like an ordinary window of this size, magnified. That is 1.35 times at 1280×720."""


def presentation_scale(size: QSize) -> float:
    fitting = min(size.width() / _PRESENTED_IN.width(), size.height() / _PRESENTED_IN.height())
    return max(round(20 * fitting) / 20, 1)


class Magnifier(QObject):
    changed = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.window, self.zoom, self.presenting = window, 1.0, False
        self._state_before: Qt.WindowState | None = None
        window.installEventFilter(self)

    @property
    def scale(self) -> float:
        return self.zoom * presentation_scale(self.window.size()) if self.presenting else self.zoom

    def step(self, by: int) -> None:
        self._set_zoom(ZOOMS[min(max(ZOOMS.index(self.zoom) + by, 0), len(ZOOMS) - 1)])

    def reset(self) -> None:
        self._set_zoom(1.0)

    def _set_zoom(self, zoom: float) -> None:
        self.zoom = zoom
        self._hold_size()
        self.changed.emit()

    def present(self, presenting: bool) -> None:
        if presenting == self.presenting:
            return
        self.presenting = presenting
        self._hold_size()
        if presenting and self._can_fill_screen():
            self._state_before = self.window.windowState()
            self.window.setWindowState(self._state_before | Qt.WindowState.WindowFullScreen)
        elif not presenting and self._state_before is not None:
            self.window.setWindowState(self._state_before)
            self._state_before = None

    def _can_fill_screen(self) -> bool:
        """An exported picture keeps its size, and so does a window that reaches past the screen already."""
        screen = self.window.screen().size()
        is_seen = not self.window.testAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        return is_seen and self.window.size().boundedTo(screen) == self.window.size()

    def _hold_size(self) -> None:
        """Large type must not push the window off the screen, nor a presentation grow with its own type."""
        if self.presenting or self.zoom > 1:
            self.window.setMinimumSize(640, 400)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.presenting:
            self.changed.emit()
        return False
