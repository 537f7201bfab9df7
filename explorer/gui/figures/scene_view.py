"""The one widget that shows figures. Its clicks, tooltips, keys and spoken text all come from the scene's hotspots."""

from typing import Any

from PySide6.QtCore import QEasingCurve, QEvent, QPointF, QRectF, Qt, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import (
    QAccessible,
    QColor,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QScrollBar, QToolTip, QWidget

from explorer.figures.motion import between
from explorer.figures.scene import Box, Figure, Group, Hotspot, Point, Rect, Scene, Sight, Size
from explorer.figures.style import Style
from explorer.gui import theme
from explorer.gui.figures.painting import paint, rectangle
from explorer.gui.widgets import boxed, row, tool_button, tooltip

ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
ACTIVATE = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
ZOOM_STEP = 1.4
_ZOOM_KEYS = {Qt.Key.Key_Plus: ZOOM_STEP, Qt.Key.Key_Equal: ZOOM_STEP, Qt.Key.Key_Minus: 1 / ZOOM_STEP}
_MOVEMENT, _REST = 250, 120
"""Milliseconds: that marks take to their new places, and after which a drag or a zoom counts as over."""
_ROOM_FOR_BUTTONS = 400
_MOST_SPOKEN = 60
"""Hotspots that are read out with the whole. The arrow keys reach the others."""


def nearest(origin: Point, direction: tuple[int, int], hotspots: list[Hotspot]) -> Hotspot | None:
    """The closest one in that direction."""

    def cost(spot: Hotspot) -> tuple[float, float]:
        x, y = spot.box.centre[0] - origin[0], spot.box.centre[1] - origin[1]
        return x * direction[0] + y * direction[1], abs(x * direction[1] - y * direction[0])

    ahead = [spot for spot in hotspots if cost(spot)[0] > 0.01]
    return min(ahead, key=lambda spot: cost(spot)[0] + 2 * cost(spot)[1], default=None)


class SceneView(QWidget):
    chosen = Signal(object)
    """A click or an arrow key, with the hotspot's target. None is the background."""
    activated = Signal(object)
    """A double click, Enter or Space."""
    deleted = Signal(object)
    dragged = Signal(object, object)
    """From one point of the scene to the next, while the button is down. A press is a drag that goes nowhere."""

    def __init__(self, name: str) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(60, 40)
        self.figure: Figure | None = None
        self.sight = Sight()
        self.current: Any = None
        """The target that was last chosen, from which the keyboard moves."""
        self._scene, self._before = Scene(0, 0), Scene(0, 0)
        self._drawn_for: tuple[Size, Style] | None = None
        self._moving_from: Sight | None = None
        self._grip: tuple[QPointF, Sight] | None = None
        self._clicked: Any = None
        self._pointer: Point = (0, 0)
        self._dragged = self.by_keyboard = False
        self._rest = QTimer(self, singleShot=True, interval=_REST)
        self._rest.timeout.connect(self._come_to_rest)
        self.movement = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_MOVEMENT)
        self.movement.setEasingCurve(QEasingCurve.Type.OutCubic)
        self.movement.valueChanged.connect(self._repaint)
        self.across, self.down = QScrollBar(Qt.Orientation.Horizontal, self), QScrollBar(Qt.Orientation.Vertical, self)
        for bar in (self.across, self.down):
            bar.hide()
            bar.setSingleStep(20)
            bar.valueChanged.connect(self._repaint)
        self.zoom_buttons: QWidget | None = None

    # What it shows.

    def display(self, figure: Figure) -> None:
        if figure != self.figure:
            if theme.motion and self._drawn_for and self.isVisible():
                self._before = self._frame()
                self.movement.stop()
                self.movement.start()
            self.figure, self._drawn_for = figure, None
        if self._drawn_for is None or self._drawn_for[1] != theme.style():
            self.update()

    def clear(self) -> None:
        self.figure = self.current = self._clicked = self._drawn_for = self._moving_from = None
        self.sight, self._scene = Sight(), Scene(0, 0)
        self.movement.stop()

    @property
    def scene(self) -> Scene:
        """It is drawn when it is first needed, and again for another size, sight or style."""
        size, style = Size(self.width(), self.height(), self.sight, self._moving_from), theme.style()
        if self.figure is not None and self._drawn_for != (size, style):
            self._drawn_for, thickness = (size, style), self.down.sizeHint().width()
            self._scene = self.figure(size.less(thickness) if self.down.maximum() else size, style)
            if (self._scene.height > size.height + 1) != bool(self.down.maximum()):
                self._scene = self.figure(size if self.down.maximum() else size.less(thickness), style)
            self._place_bars(thickness)
            self._place_zoom_buttons()
            if self.hasFocus() or QAccessible.isActive():
                QTimer.singleShot(_REST, self, self._describe)
        return self._scene

    def _place_bars(self, thickness: int) -> None:
        width, height = self.width(), self.height()
        self.across.setGeometry(0, height - thickness, width - thickness, thickness)
        self.down.setGeometry(width - thickness, 0, thickness, height)
        for bar, length, room in ((self.across, self._scene.width, width), (self.down, self._scene.height, height)):
            bar.setMaximum(round(length - room) + thickness if length > room + 1 else 0)
            bar.setPageStep(room)
            bar.setVisible(bar.maximum() > 0)

    def _place_zoom_buttons(self) -> None:
        """In the corner of what they zoom. A small or presented picture has them only once it is zoomed."""
        area = self._scene.zooms
        is_roomy = min(self.width(), 1.4 * self.height()) >= _ROOM_FOR_BUTTONS * theme.scale
        is_wanted = self.sight.zoom > 1 or (is_roomy and not self.window().property("presenting"))
        if area and is_wanted and self.zoom_buttons is None:
            zoom_out = tool_button("−", lambda: self.zoom(1 / ZOOM_STEP), "Zoom out (−)")
            zoom_in = tool_button("+", lambda: self.zoom(ZOOM_STEP), "Zoom in (+)")
            self.zoom_buttons = boxed(
                row(zoom_out, zoom_in, tool_button("Fit", self.fit, "Zoom to fit (0)"), spacing=3)
            )
            self.zoom_buttons.setCursor(Qt.CursorShape.ArrowCursor)
            self.zoom_buttons.setParent(self)
        if buttons := self.zoom_buttons:
            buttons.setVisible(area is not None and is_wanted)
            buttons.adjustSize()
            if area:  # beside the legend, where they hide nothing, or else at the top, where a diagram is narrow
                top = min(area.bottom - buttons.height() / 7, self.height() - buttons.height())
                buttons.move(self.width() - buttons.width(), round(top if area.bottom < self.height() - 1 else 0))

    def _frame(self) -> Scene:
        if self.movement.state() != QVariantAnimation.State.Running:
            return self._scene
        return between(self._before, self._scene, self.movement.currentValue())

    def _repaint(self) -> None:
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        scene, c = self.scene, theme.colours
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(c.paper))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(-self._scrolled)
            frame = self._frame()
            paint(painter, frame.marks, QRectF(self.rect()), hurry=self._moving_from is not None or frame is not scene)
            painter.translate(self._scrolled)
            if scene.heading and self.down.value():
                heading = Box(0, 0, self.width(), scene.heading)
                pinned = Group(frame.marks, -self.across.value(), clip=heading)
                paint(painter, [Rect(heading, c.paper), pinned], rectangle(heading))
            if self.by_keyboard and self.hasFocus():
                spot, whole = scene.hotspot_of(self.current), Box(0, 0, self.width(), self.height())
                paint(painter, [Rect(self._in_view(spot).grown(2) if spot else whole.grown(-1), None, c.mark, 2, 4)])

    def _describe(self) -> None:
        scene = self.scene
        spot = scene.hotspot_of(self.current) if self.by_keyboard else None
        words = [spot.spoken or spot.tip for spot in ([spot] if spot else scene.hotspots[:_MOST_SPOKEN])]
        self.setAccessibleDescription("\n".join(words if spot else [scene.description, *words]).strip())

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.by_keyboard = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        self._describe()
        self.update()

    # What is where.

    @property
    def _scrolled(self) -> QPointF:
        return QPointF(self.across.value(), self.down.value())

    def point_at(self, position: QPointF) -> Point:
        """The scene's point under a place in the widget."""
        down = 0 if position.y() < self._scene.heading else self.down.value()
        return position.x() + self.across.value(), position.y() + down

    def _in_view(self, spot: Hotspot) -> Box:
        down = 0 if spot.box.centre[1] < self._scene.heading else self.down.value()
        return spot.box.placed(-self.across.value(), -down)

    def hotspot_at(self, position: QPointF) -> Hotspot | None:
        return self.scene.hotspot_at(self.point_at(position))

    def position_of(self, target: Any) -> QPointF | None:
        spot = self.scene.hotspot_of(target)
        return QPointF(*self._in_view(spot).centre) if spot else None

    # Zooming and panning.

    def look_at(self, sight: Sight) -> None:
        if sight != self.sight:
            self._moving_from, self.sight = self._moving_from or self.sight, sight
            self.setCursor(Qt.CursorShape.OpenHandCursor if sight.zoom > 1 else Qt.CursorShape.ArrowCursor)
            self.movement.stop()
            self._rest.start()
            self.update()

    def _come_to_rest(self) -> None:
        self._moving_from = None
        self.update()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        if area := self.scene.zooms:
            x, y = area.centre if about is None else self.point_at(about)
            self.look_at(self.sight.zoomed(factor, (x - area.left) / area.width, (y - area.top) / area.height))

    def fit(self) -> None:
        self.look_at(Sight())

    def reveal(self, target: Any) -> None:
        """Bring its hotspot into sight."""
        if not (self.sight.zoom > 1 or self.across.maximum() or self.down.maximum()):
            return
        if (spot := self.scene.hotspot_of(target)) is None:
            return
        (x, y), area = spot.box.centre, self.scene.zooms
        if area and self.sight.zoom > 1 and not area.contains((x, y)):
            self.look_at(self.sight.moved((x - area.centre[0]) / area.width, (y - area.centre[1]) / area.height))
        for bar, start, end in (
            (self.across, spot.box.left, spot.box.right),
            (self.down, spot.box.top - self.scene.heading, spot.box.bottom),
        ):
            bar.setValue(round(min(max(bar.value(), end - bar.pageStep()), start)))

    # Input.

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            spot = self.hotspot_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(spot.tip if spot else ""), self)
            return True
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar = self.across if event.angleDelta().x() else self.down
        if self.scene.zooms:
            self.zoom(1.002 ** event.angleDelta().y(), event.position())
        elif bar.maximum():
            QApplication.sendEvent(bar, event)
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip, self._dragged, self.by_keyboard = (event.position(), self.sight), False, False
        self._pointer = self.point_at(event.position())
        self.dragged.emit(self._pointer, self._pointer)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip:
            before, self._pointer = self._pointer, self.point_at(event.position())
            self.dragged.emit(before, self._pointer)
        if self._grip and (area := self.scene.zooms):
            start, sight = self._grip
            shift = start - event.position()
            self._dragged |= shift.manhattanLength() > 4
            if self._dragged:
                self.look_at(sight.moved(shift.x() / area.width, shift.y() / area.height))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        grip, self._grip = self._grip, None
        if grip and not self._dragged:
            self._choose(self.hotspot_at(event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._clicked is not None:  # and not what is under the pointer, since the first click may have moved things
            self.activated.emit(self._clicked)
        else:
            self.zoom(2, event.position())

    def _choose(self, spot: Hotspot | None) -> None:
        self.current = self._clicked = spot.target if spot else None
        self.update()
        self.chosen.emit(self.current)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier):
            event.ignore()
            return
        key, scene = Qt.Key(event.key()), self.scene
        here, targets = scene.hotspot_of(self.current), [spot for spot in scene.hotspots if spot.target is not None]
        if key in ARROWS and targets:
            self.by_keyboard = True
            if spot := nearest(here.box.centre, ARROWS[key], targets) if here else targets[0]:
                self.reveal(spot.target)
                self._choose(spot)
                self._describe()
        elif key in ACTIVATE and here:
            self.activated.emit(self.current)
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self.current is not None:
            self.deleted.emit(self.current)
        elif key in _ZOOM_KEYS and scene.zooms:
            self.zoom(_ZOOM_KEYS[key])
        elif key == Qt.Key.Key_0 and scene.zooms:
            self.fit()
        else:
            super().keyPressEvent(event)
