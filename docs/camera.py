"""Pictures of the real window for the manual: stills, numbered call-outs, and a film with a pointer."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from explorer.figures.scene import Box
from explorer.gui import theme
from explorer.gui.figures.painting import rectangle
from explorer.gui.figures.picture import Picture
from explorer.gui.figures.scene_view import SceneView

CALL_OUT = "#c2185b"
"""The window itself has no such colour."""
ARROW = ((0, 0), (0, 21), (5, 17), (9, 25), (12, 24), (9, 16), (15, 16))
FRAME = 60
"""Milliseconds."""
_LAYOUT_PASSES = 4
"""A change of size reaches one more of the nested layouts in each."""
_COLOURS, _EXACT_COLOURS = 127, 32


def shot(widget: QWidget) -> QImage:
    for _ in range(_LAYOUT_PASSES):
        QApplication.processEvents()
    return Picture.of_widget(widget, 1).image()


def framed(image: QImage) -> QImage:
    """With a thin edge, so that it stands out on a white page."""
    with QPainter(image) as painter:
        painter.setPen(QColor("#c4c9d0"))
        painter.drawRect(image.rect().adjusted(0, 0, -1, -1))
    return image


def side_by_side(images: Sequence[QImage], gap: int = 16) -> QImage:
    width = sum(image.width() + gap for image in images) - gap
    whole = QImage(width, max(image.height() for image in images), QImage.Format.Format_RGB32)
    whole.fill(QColor("white"))
    with QPainter(whole) as painter:
        left = 0
        for image in images:
            painter.drawImage(left, 0, image)
            left += image.width() + gap
    return whole


def with_popup(button: QWidget, popup: QWidget) -> QImage:
    """The window, with a button's open menu or popover. That is then closed."""
    image, inset, corner = shot(button.window()), framed(shot(popup)), area(button).bottomLeft()
    with QPainter(image) as painter:
        painter.drawImage(QPointF(min(corner.x(), image.width() - inset.width() - 4), corner.y() + 4), inset)
    popup.close()
    return image


def area(widget: QWidget, box: Box | None = None) -> QRectF:
    """Where a widget, or a box of its scene, lies in the window."""
    inside = rectangle(box) if box else QRectF(widget.rect())
    return inside.translated(widget.mapTo(widget.window(), QPointF()))


def with_call_outs(image: QImage, areas: Sequence[QRectF]) -> QImage:
    """Each area gets an outline, and its number on the outline's top left corner."""
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font(bold=True))
        painter.setPen(QPen(QColor(CALL_OUT), 1.5))
        for outline in areas:
            painter.drawRoundedRect(outline, 8, 8)
        painter.setPen(QPen(QColor("white"), 1.5))
        painter.setBrush(QColor(CALL_OUT))
        for number, outline in enumerate(areas, start=1):
            badge = QRectF(0, 0, 22, 22)
            badge.moveCenter(outline.topLeft())
            painter.drawEllipse(badge)
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, str(number))
    return image


def _indexed(images: Sequence[QImage]) -> list[Image.Image]:
    """In one palette, which makes a file a third of the size. The commonest colours stay exactly as they are."""
    pixels = [np.frombuffer(image.constBits(), np.uint32) & 0xFFFFFF for image in images]
    counts = np.bincount(np.concatenate([each[np.diff(each, append=0) != 0] for each in pixels]))  # of runs
    colours = np.flatnonzero(counts)
    colours = colours[np.argsort(-counts[colours], kind="stable")]
    rgb = np.stack([colours >> 16, colours >> 8 & 255, colours & 255], axis=1)
    nearest, distance, palette = np.zeros(len(rgb), np.uint8), np.full(len(rgb), np.inf), []
    for index in range(min(_COLOURS, len(rgb))):
        palette.append(rgb[index if index < _EXACT_COLOURS else np.argmax(distance * counts[colours] ** 0.5)])
        to_new = ((rgb - palette[-1]) ** 2).sum(axis=1)
        nearest[to_new < distance] = index
        distance = np.minimum(distance, to_new)
    index_of = np.zeros(len(counts), np.uint8)
    index_of[colours] = nearest
    frames = [Image.frombytes("P", images[0].size().toTuple(), index_of[each].tobytes()) for each in pixels]
    for frame in frames:
        frame.putpalette(np.uint8(palette).tobytes())
    return frames


def save(image: QImage, path: Path) -> None:
    _indexed([image])[0].save(path)


class Film:
    """It works the window with real mouse events, and draws the pointer where they happen."""

    def __init__(self, window: QWidget) -> None:
        self.window, self.pointer = window, QPointF(window.rect().center())
        self.screen = framed(shot(window))
        self.frames: list[QImage] = []
        self.durations: list[int] = []

    def hold(self, milliseconds: int, pressed: bool = False) -> None:
        image = self.screen.copy()
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(self.pointer)
            if pressed:
                painter.setPen(QPen(QColor(CALL_OUT), 3))
                painter.drawEllipse(QPoint(), 15, 15)
            painter.setPen(QPen(QColor("white"), 1.5))
            painter.setBrush(QColor("black"))
            painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in ARROW]))
        self.frames.append(image)
        self.durations.append(milliseconds)

    def look(self) -> None:
        self.screen = framed(shot(self.window))

    def move_to(self, widget: QWidget, point: QPointF, frames: int) -> None:
        start, end = self.pointer, widget.mapTo(self.window, point)
        for k in range(1, frames + 1):
            self.pointer = start + (end - start) * (1 - (1 - k / frames) ** 2)
            self.hold(FRAME)

    def click(self, widget: QWidget, point: QPointF | None = None, frames: int = 4) -> None:
        point = point or QRectF(widget.rect()).center() + QPointF(8, 5)
        self.move_to(widget, point, frames)
        self.hold(2 * FRAME, pressed=True)
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point.toPoint())
        self._let_marks_move()

    def _let_marks_move(self) -> None:
        """The window's own movement, by the film's clock."""
        running = QVariantAnimation.State.Running
        movements = [view.movement for view in self.window.findChildren(SceneView) if view.movement.state() == running]
        for time in range(FRAME, max((each.duration() for each in movements), default=0) - FRAME, FRAME):
            for movement in movements:
                movement.setCurrentTime(time)
            self.screen = framed(Picture.of_widget(self.window, 1).image())
            self.hold(FRAME)
        for movement in movements:
            movement.stop()
        self.look()

    def drag(self, widget: QWidget, points: Sequence[QPointF]) -> None:
        self.move_to(widget, points[0], 4)
        QTest.mousePress(widget, Qt.MouseButton.LeftButton, pos=points[0].toPoint())
        for point in points[1:]:
            QTest.mouseMove(widget, point.toPoint())
            self.pointer = widget.mapTo(self.window, point)
            self.look()
            self.hold(3 * FRAME)
        QTest.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=points[-1].toPoint())

    def save(self, path: Path) -> None:
        first, *others = _indexed(self.frames)
        first.save(path, save_all=True, append_images=others, duration=self.durations, loop=0)
