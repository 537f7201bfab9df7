"""Finds text that can't be read, in any widget and any scene."""

from dataclasses import dataclass

from PySide6.QtGui import QFontInfo
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QComboBox,
    QLabel,
    QTextEdit,
    QWidget,
)

from explorer.figures.scene import Box, Group, Layer, Text
from explorer.gui import theme
from explorer.gui.figures.scene_view import SceneView
from explorer.gui.status import Status
from explorer.gui.views.base import Cover
from explorer.gui.widgets import ShortLabel

SMALLEST_TYPE = 9
"""Pixels, before the window is magnified."""
_SLACK = 1.5


@dataclass
class Words:
    text: str
    box: Box
    """In the window."""
    size: float
    pane: str
    is_cut: bool


def _box(widget, rect=None):
    rect = rect or widget.rect()
    corner = widget.mapTo(widget.window(), rect.topLeft())
    return Box(corner.x(), corner.y(), rect.width(), rect.height())


def _inside(inner, outer):
    return all(map(outer.grown(_SLACK).contains, inner.corners))


def _texts(marks, dx=0.0, dy=0.0, scale=1.0, clip=None):
    """Each with its box, its size and what clips it."""
    for mark in marks:
        if isinstance(mark, Text) and mark.text.strip():
            yield mark.text, mark.box.placed(dx, dy, scale), mark.size * scale, clip
        elif isinstance(mark, Layer):
            yield from _texts(mark.marks, dx, dy, scale, clip)
        elif isinstance(mark, Group) and mark.opacity > 0:
            inner = mark.clip.placed(dx, dy, scale) if mark.clip else clip
            yield from _texts(mark.marks, dx + scale * mark.dx, dy + scale * mark.dy, scale * mark.scale, inner)


def _of_scene(view):
    """What lies beyond the edge of a scene that scrolls is not cut, and not in sight."""
    scene, pane = view.scene, _box(view)
    dx, dy = pane.left - view.across.value(), pane.top - view.down.value()
    whole = Box(dx, dy, max(scene.width, pane.width), max(scene.height, pane.height))
    for text, box, size, clip in _texts(scene.marks, dx, dy):
        is_cut = not _inside(box, whole) or bool(clip and not _inside(box, clip))
        if is_cut or _inside(box, pane):
            yield Words(text, box, size, view.accessibleName(), is_cut)


def _of_widget(widget):
    size, name = QFontInfo(widget.font()).pixelSize(), widget.accessibleName() or type(widget).__name__
    if isinstance(widget, QTextEdit):
        size = QFontInfo(widget.document().defaultFont()).pixelSize()
        text, is_cut = widget.toPlainText()[:40], widget.horizontalScrollBar().maximum() > 0
    elif isinstance(widget, ShortLabel):
        text, is_cut = widget.text(), False
    elif isinstance(widget, QLabel):
        needed = widget.heightForWidth(widget.width()) if widget.wordWrap() else widget.sizeHint().height()
        is_narrow = not widget.wordWrap() and widget.sizeHint().width() > widget.width() + _SLACK
        text, is_cut = widget.text(), is_narrow or needed > widget.height() + _SLACK
    elif isinstance(widget, QAbstractButton):
        text = widget.text()
        is_cut = widget.minimumSizeHint().width() > widget.width() + 8 * theme.scale  # some padding may go
    elif isinstance(widget, QComboBox):
        text, is_cut = widget.currentText(), False
    else:
        return
    parents = list(_parents(widget))
    scrolls = any(isinstance(parent, QAbstractScrollArea) for parent in parents)
    is_outside = not all(_inside(_box(widget), _box(parent)) for parent in parents)
    if text.strip() and not (scrolls and is_outside):
        yield Words(text, _box(widget), size, name, is_cut or is_outside)


def _parents(widget):
    while not widget.isWindow():
        widget = widget.parentWidget()
        yield widget


def in_sight(window, kind=QWidget):
    """Not what lies under a cover, nor the note that floats over the page."""
    covers = [cover for cover in window.findChildren(Cover) if cover.isVisible()]
    for widget in window.findChildren(kind):
        line = [widget, *_parents(widget)]
        is_covered = any(cover.parent() in line and cover not in line for cover in covers)
        if (
            widget.isVisible()
            and widget.window() is window.window()
            and not is_covered
            and not any(isinstance(each, Status) for each in line)
        ):
            yield widget


def words_in(window):
    window.grab()
    return [
        words
        for widget in in_sight(window)
        for words in (_of_scene(widget) if isinstance(widget, SceneView) else _of_widget(widget))
    ]


def faults(window):
    """One line for each text that is too small, leaves its pane or overlaps another."""
    found, texts = [], words_in(window)
    for words in texts:
        if words.size < SMALLEST_TYPE * theme.scale - 0.01:
            found.append(f"{words.pane}: {words.text!r} is in type of {words.size:.1f} px")
        if words.is_cut:
            found.append(f"{words.pane}: {words.text!r} is cut off")
    earlier = []
    for words in sorted(texts, key=lambda words: words.box.top):
        earlier = [other for other in earlier if other.box.bottom > words.box.top]
        found += [
            f"{words.pane}: {words.text!r} overlaps {other.text!r}"
            for other in earlier
            if words.box.grown(-_SLACK / 2).overlaps(other.box.grown(-_SLACK / 2))
        ]
        earlier.append(words)
    return found
