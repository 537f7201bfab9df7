"""Tab goes through the controls in the order in which they stand, and a ring shows where it is."""

from collections.abc import Iterator

from PySide6.QtCore import QPoint, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QApplication, QLayout, QWidget
from shiboken6 import isValid

from explorer.gui import theme


def _laid_out(layout: QLayout | None) -> Iterator[QWidget]:
    for k in range(layout.count() if layout else 0):
        if layout and (item := layout.itemAt(k)):
            widget = item.widget()
            yield from [widget] if widget else _laid_out(item.layout())


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    """In the order of the layouts. Qt's own is the order in which they were made."""
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
        yield widget
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    for child in dict.fromkeys([*_laid_out(widget.layout()), *children]):
        if child.isVisible() and child.isEnabled() and not child.isWindow():
            yield from tab_stops(child)


class Ring(QWidget):
    """A frame around one widget. It follows that widget, and lets every click through."""

    def __init__(self, window: QWidget, colour: str) -> None:
        """`colour` is the name of one of the theme's."""
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.colour = colour
        self.pane: QWidget | None = None
        self._follow = QTimer(self, interval=40)
        self._follow.timeout.connect(self._place)
        self.hide()

    def surround(self, pane: QWidget | None) -> None:
        self.pane = pane
        self._follow.start()
        self._place()

    def _place(self) -> None:
        if self.pane is None or not isValid(self.pane):
            self._follow.stop()
            self.hide()
            return
        area = QRect(self.pane.mapTo(self.window(), QPoint()), self.pane.size()).adjusted(-3, -3, 3, 3)
        if (area := area & self.window().rect()) != self.geometry():
            self.setGeometry(area)
            self.setMask(QRegion(self.rect()).subtracted(QRegion(self.rect().adjusted(6, 6, -6, -6))))
            self.raise_()
        self.setVisible(self.pane.isVisible())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(getattr(theme.colours, self.colour)), 2))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 9, 9)


class Focus(Ring):
    """Rings the control that Tab has reached. A window hands its `focusNextPrevChild` to `move_on`."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window, "yes")

    def _place(self) -> None:
        """It follows the focus, until the mouse is used."""
        if self.pane is not None:
            is_clicking = QApplication.mouseButtons() != Qt.MouseButton.NoButton
            self.pane = None if is_clicking else self.window().focusWidget()
        super()._place()

    def move_on(self, forwards: bool) -> bool:
        stops = list(tab_stops(self.window()))
        focused: QWidget | None = self.window().focusWidget()
        if not stops:
            return False
        while focused is not None and focused not in stops:  # it may be a part of a control, such as a cell's editor
            focused = focused.parentWidget()
        place = stops.index(focused) if focused else -1 if forwards else 0
        stop = stops[(place + (1 if forwards else -1)) % len(stops)]
        stop.setFocus(Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason)
        self.surround(stop)
        return True
