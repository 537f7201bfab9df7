"""Paint the marks of `drawing.marks` with Qt."""

from collections.abc import Iterable
from functools import lru_cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPen

from explorer.figures.map.frame import Lettering
from explorer.figures.marks import Box, Clipped, Dots, Fill, Lines, Mark, Raster, Text
from explorer.gui import theme


def rectangle(box: Box) -> QRectF:
    return QRectF(box.left, box.top, box.width, box.height)


def lettering(share: float = 1.0) -> Lettering:
    """The window's type."""
    return Lettering(share * theme.pixel_size(), _ems)


@lru_cache(maxsize=4096)
def _ems(text: str) -> float:
    return QFontMetricsF(_font(100)).horizontalAdvance(text) / 100


def _font(size: float, bold: bool = False) -> QFont:
    font = theme.font(bold=bold)
    font.setPixelSize(max(1, round(size)))
    return font


def paint(painter: QPainter, marks: Iterable[Mark]) -> None:
    for mark in marks:
        match mark:
            case Fill():
                painter.fillRect(rectangle(mark.box), QColor(mark.colour))
            case Lines():
                _lines(painter, mark)
            case Dots():
                painter.setPen(QPen(QColor(mark.outline), mark.width) if mark.outline else Qt.PenStyle.NoPen)
                painter.setBrush(QColor(mark.fill) if mark.fill else Qt.BrushStyle.NoBrush)
                for x, y, radius in mark.circles.tolist():
                    painter.drawEllipse(QPointF(x, y), radius, radius)
            case Text():
                _text(painter, mark)
            case Raster():
                height, width, _ = mark.pixels.shape
                image = QImage(mark.pixels.tobytes(), width, height, QImage.Format.Format_RGBA8888)
                painter.drawImage(rectangle(mark.box), image.copy())
            case Clipped():
                painter.save()
                painter.setClipRect(rectangle(mark.box))
                paint(painter, mark.marks)
                painter.restore()


def _lines(painter: QPainter, mark: Lines) -> None:
    colour = QColor(mark.colour)
    colour.setAlphaF(mark.opacity)
    pen = QPen(colour, mark.width)
    pen.setCapStyle(Qt.PenCapStyle.RoundCap if mark.opacity == 1 and not mark.dashed else Qt.PenCapStyle.FlatCap)
    if mark.dashed:
        pen.setDashPattern([5 / max(mark.width, 1), 4 / max(mark.width, 1)])
    painter.setPen(pen)
    if len(mark.ends):
        painter.drawLines([QLineF(*ends) for ends in mark.ends.tolist()])


def _text(painter: QPainter, mark: Text) -> None:
    painter.setFont(font := _font(mark.size, mark.bold))
    width = QFontMetricsF(font).horizontalAdvance(mark.text)
    left = mark.x - width * {"start": 0, "middle": 0.5, "end": 1}[mark.anchor]
    if mark.halo:
        backing = QColor(mark.halo)
        backing.setAlphaF(0.7)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(backing)
        painter.drawRoundedRect(QRectF(left - 2, mark.y - 0.55 * mark.size, width + 4, 1.1 * mark.size), 3, 3)
    painter.setPen(QColor(mark.colour))
    painter.drawText(QPointF(left, mark.y + 0.36 * mark.size), mark.text)
