"""The base of the figures that paint themselves: tooltips, clicks and the keyboard all go through their spots."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QTransform,
)
from PySide6.QtWidgets import QToolTip, QWidget

from explorer import words
from explorer.gui import theme
from explorer.gui.figures.picture import Picture
from explorer.gui.widgets import tooltip

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
MOST_GROWTH = 1.6
ACTIVATE = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)


@dataclass(frozen=True)
class Spot:
    area: QRectF
    tip: str
    target: Any = None


def pen(colour: str | QColor, width: float = 1.0, dashed: bool = False) -> QPen:
    return QPen(
        QColor(colour),
        width,
        Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine,
        Qt.PenCapStyle.FlatCap,
    )


def write(painter: QPainter, area: QRectF, text: str, colour: str | QColor, align: Any = LEFT) -> None:
    """One line of plain text, elided in the middle if it doesn't fit."""
    metrics, text = QFontMetricsF(painter.font()), " ".join(text.splitlines())
    if metrics.horizontalAdvance(text) > area.width():
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
    painter.setPen(QColor(colour))
    painter.drawText(area, align | Qt.TextFlag.TextDontClip, text)


def shortened(names: Sequence[str], room: float) -> list[str]:
    """Cut to fit in the window's type, and still different from each other."""
    return _shortened(tuple(names), room, theme.font().toString())


@lru_cache(maxsize=16)
def _shortened(names: tuple[str, ...], room: float, font_description: str) -> list[str]:
    font = QFont()
    font.fromString(font_description)
    return words.shortened(names, room, QFontMetricsF(font).horizontalAdvance)


def draw_bit(painter: QPainter, area: QRectF, value: bool | None, text: str, radius: float = 3) -> None:
    """Solid for true, and hollow for false."""
    c = theme.colours
    painter.setPen(pen(c.truth(value), 1.3 * theme.scale))
    painter.setBrush(QColor(c.yes if value else c.paper))
    painter.drawRoundedRect(area, radius, radius)
    ink = {True: c.paper, False: c.no, None: c.text}[value]
    write(painter, area.adjusted(-20, 0, 20, 0), text, ink, CENTRE)


def draw_mark(painter: QPainter, area: QRectF, radius: float = 4, strength: float = 0.22) -> None:
    painter.setPen(pen(theme.colours.mark, 1.4 * theme.scale))
    painter.setBrush(theme.colours.tint(theme.colours.mark, strength) if strength else Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(area, radius, radius)


def nearest(origin: QPointF, direction: tuple[int, int], places: dict[Any, QPointF]) -> Any:
    """The key of the closest place in that direction, if there is one."""
    dx, dy = direction
    steps = {key: (place.x() - origin.x(), place.y() - origin.y()) for key, place in places.items()}
    costs = {key: x * dx + y * dy + 2 * abs(x * dy - y * dx) for key, (x, y) in steps.items() if x * dx + y * dy > 1}
    return min(costs, key=costs.__getitem__, default=None)


class Figure(QWidget):
    chosen = Signal(object)
    """A click or an arrow key, with the spot's target."""
    activated = Signal(object)
    """A double click, Enter or Space."""

    def __init__(self, name: str) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.spots: list[Spot] = []
        self.current: Any = None
        """The target that the keyboard moves from."""
        self._pressed: Any = None
        self.exporting = False
        self._growth = 1.0

    def draw(self, painter: QPainter, area: QRectF) -> None:
        raise NotImplementedError

    def natural_size(self) -> QSizeF:
        """Large enough that no name is elided."""
        raise NotImplementedError

    def snug_size(self) -> QSizeF | None:
        """A figure that gives one is magnified where it has more room than that."""
        return None

    @property
    def line(self) -> float:
        return QFontMetricsF(theme.font()).height()

    def widest(self, texts: Any) -> float:
        return max(map(QFontMetricsF(theme.font()).horizontalAdvance, texts), default=0) + 2

    def in_sight(self, area: QRectF) -> QRectF:
        """The part of the area that is not scrolled away."""
        visible = QRectF(self.visibleRegion().boundingRect())
        return area if self.exporting or self._growth > 1 or visible.isEmpty() else visible

    def picture(self, title: str = "") -> Picture:
        size = self.natural_size()
        top = 2 * self.line if title else 0
        width = max(size.width(), self.widest([title]) + 24)

        def draw(painter: QPainter) -> None:
            spots, self.spots, self.exporting = self.spots, [], True
            write(painter, QRectF(10, 0, width - 20, top), title, theme.colours.text)
            self.draw(painter, QRectF(0, top, width, size.height()))
            self.spots, self.exporting = spots, False

        return Picture(width, size.height() + top, draw)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.paper))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.spots = []
            self._growth = growth = self._room_to_grow()
            painter.scale(growth, growth)
            self.draw(painter, QRectF(0, 0, self.width() / growth, self.height() / growth))
        if growth > 1:
            grown = QTransform.fromScale(growth, growth)
            self.spots = [replace(spot, area=grown.mapRect(spot.area)) for spot in self.spots]

    def _room_to_grow(self) -> float:
        if (size := self.snug_size()) is None:
            return 1
        return min(max(min(self.width() / size.width(), self.height() / size.height()), 1), MOST_GROWTH)

    def spot_at(self, point: QPointF) -> Spot | None:
        return next((spot for spot in reversed(self.spots) if spot.area.contains(point)), None)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            spot = self.spot_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(spot.tip if spot else ""), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        spot = self.spot_at(event.position())
        self.current = self._pressed = spot.target if spot else None
        self.chosen.emit(self.current)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None:  # the first click may have moved things
            self.activated.emit(self._pressed)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        places = {spot.target: spot.area.center() for spot in self.spots if spot.target is not None}
        if event.key() in ARROWS and places:
            target = (
                nearest(places[self.current], ARROWS[Qt.Key(event.key())], places)
                if self.current in places
                else next(iter(places))
            )
            if target is not None:
                self.current = target
                self.chosen.emit(target)
                self.update()
        elif event.key() in ACTIVATE and self.current in places:
            self.activated.emit(self.current)
        else:
            super().keyPressEvent(event)
