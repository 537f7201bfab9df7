"""Pens and lettering for the lists and buttons that paint themselves."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QPainter,
    QPen,
)

from explorer import words
from explorer.gui import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
ACTIVATE = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)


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


def draw_mark(painter: QPainter, area: QRectF, radius: float = 4, strength: float = 0.22) -> None:
    painter.setPen(pen(theme.colours.mark, 1.4 * theme.scale))
    painter.setBrush(theme.colours.tint(theme.colours.mark, strength) if strength else Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(area, radius, radius)
