"""Figures that the pointer changes: one whose hotspots are buttons, and the pad for drawing."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent

from explorer.figures import pixels
from explorer.figures.scene import Figure, Point, Size
from explorer.gui import theme
from explorer.gui.figures.scene_view import SceneView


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
    """A stroke gives every pixel that it crosses the opposite of its first pixel's value."""

    painted = Signal(object)
    """With the new values, by feature."""

    def __init__(self) -> None:
        super().__init__("The entity's pixels")
        self.setMinimumSize(120, 120)
        self.pixels: pixels.Pixels | None = None
        self._ink: int | None = None
        self.dragged.connect(self._paint)

    def show_pixels(self, shown: pixels.Pixels) -> None:
        self.pixels = shown
        self.display(Figure(pixels.pad, shown))
        self.movement.stop()  # no pixel slides

    def _paint(self, start: Point, end: Point) -> None:
        if self.pixels is None:
            return
        cells = pixels.pad_cells(self.pixels.grid, Size(self.width(), self.height()), theme.style())
        if way := pixels.crossed(cells, start, end):
            self._ink = 1 - self.pixels.entity[way[0]] if self._ink is None else self._ink
            self.current = way[-1]
            self.painted.emit(dict.fromkeys(way, self._ink))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """A stroke selects nothing."""
        self._grip = self._ink = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
