"""Figures that the pointer changes: one whose hotspots are buttons, and the pad for drawing."""

from collections.abc import Callable
from itertools import chain, product
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from explorer.figures import pixels
from explorer.figures.scene import Figure, Point, Size
from explorer.gui import theme
from explorer.gui.figures.scene_view import SceneView

_STROKES_ACROSS = 14
"""On a large picture the brush is wider than a pixel, as the lines of a handwritten digit are."""


class ButtonScene(SceneView):
    """One click activates a target that `is_button`, as Enter does. The arrows only move."""

    def __init__(self, name: str, is_button: Callable[[Any], bool] = lambda target: target is not None) -> None:
        super().__init__(name)
        self.is_button = is_button

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = self._grip is not None  # and not the end of a double click, which has activated it
        super().mouseReleaseEvent(event)
        if is_click and self.is_button(self.current):
            self.activated.emit(self.current)


class Pad(SceneView):
    """A stroke gives its ink to every pixel that it crosses. The right button has the other ink."""

    painted = Signal(object)
    """With the new values, by feature."""

    def __init__(self) -> None:
        super().__init__("The entity's pixels")
        self.setMinimumSize(120, 120)
        self.pixels: pixels.Pixels | None = None
        self._tool = self._ink = 1
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.dragged.connect(self._paint)

    def take(self, ink: int) -> None:
        """1 is the brush, and 0 the eraser."""
        self._tool = ink

    def show_pixels(self, shown: pixels.Pixels) -> None:
        self.pixels = shown
        self.display(Figure(pixels.pad, shown))
        self.movement.stop()  # no pixel slides

    def _paint(self, start: Point, end: Point) -> None:
        if self.pixels is None:
            return
        cells = pixels.pad_cells(self.pixels.grid, Size(self.width(), self.height()), theme.style())
        width = max(min(self.pixels.grid) // _STROKES_ACROSS, 1)
        shifts = [(k - (width - 1) / 2) * cells.side for k in range(width)]
        ways = (
            pixels.crossed(cells, (start[0] + dx, start[1] + dy), (end[0] + dx, end[1] + dy))
            for dx, dy in product(shifts, repeat=2)
        )
        if way := list(chain.from_iterable(ways)):
            self.current = way[-1]
            self.painted.emit(dict.fromkeys(way, self._ink))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._ink = 1 - self._tool if event.button() == Qt.MouseButton.RightButton else self._tool
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """A stroke selects nothing."""
        self._grip = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
