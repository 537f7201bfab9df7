"""Paint a scene's marks with Qt: on the screen, and for PNG and PDF."""

import math
from collections.abc import Iterable
from functools import lru_cache
from weakref import WeakKeyDictionary

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPainterPath, QPen, QPixmap

from explorer.figures.scene import Box, Dots, Group, Layer, Lines, Mark, Raster, Rect, Stroke, Text

_SMALLEST_TEXT = 3.0
"""In pixels. On a screen, smaller text is left out."""
_LARGEST_LAYER = 16_000_000
"""In pixels."""
_FONT_SIZE = 13
"""Qt has only whole sizes, so text is set at this one and scaled."""
_layers: "WeakKeyDictionary[Layer, tuple[float, QPixmap]]" = WeakKeyDictionary()
"""Each layer's pixels, with the scale at which they were painted."""


def rectangle(box: Box) -> QRectF:
    return QRectF(box.left, box.top, box.width, box.height)


def paint(painter: QPainter, marks: Iterable[Mark], screen: QRectF | None = None, hurry: bool = False) -> None:
    """On a `screen`, what lies outside it is skipped and layers are kept as pixels. In a `hurry`, they may blur."""
    transform = painter.worldTransform()
    seen = transform.inverted()[0].mapRect(screen) if screen else None
    top, bottom = (seen.top() - 40, seen.bottom() + 40) if seen else (-math.inf, math.inf)
    smallest = _SMALLEST_TEXT / transform.m11() if screen else 0
    for mark in marks:
        match mark:
            case Text():
                if top < mark.y < bottom and mark.size > smallest:
                    _text(painter, mark)
            case Rect():
                if mark.box.top < bottom and mark.box.bottom > top:
                    _rect(painter, mark)
            case Stroke():
                painter.strokePath(_path(mark), _pen(mark.colour, mark.width, mark.dashed))
            case Lines():
                painter.setPen(_pen(mark.colour, mark.width, mark.dashed, mark.opacity))
                if len(mark.ends):
                    painter.drawLines([QLineF(*ends) for ends in mark.ends.tolist()])
            case Dots():
                _dip(painter, mark.fill, mark.outline, mark.width)
                for x, y, radius in mark.circles.tolist():
                    painter.drawEllipse(QPointF(x, y), radius, radius)
            case Raster():
                height, width, _ = mark.pixels.shape
                image = QImage(mark.pixels.tobytes(), width, height, QImage.Format.Format_RGBA8888).copy()
                if screen is None and max(width, height) < 256:  # readers of PDF would blur so few pixels
                    image = image.scaled(image.size() * (512 // max(width, height)))
                painter.drawImage(rectangle(mark.box), image)
            case Group():
                painter.save()
                if mark.clip:
                    painter.setClipRect(rectangle(mark.clip), Qt.ClipOperation.IntersectClip)
                painter.translate(mark.dx, mark.dy)
                painter.scale(mark.scale, mark.scale)
                painter.setOpacity(painter.opacity() * mark.opacity)
                paint(painter, mark.marks, screen, hurry)
                painter.restore()
            case Layer():
                if screen and (pixmap := _pixels(mark, transform.m11() * painter.device().devicePixelRatioF(), hurry)):
                    painter.drawPixmap(rectangle(mark.box), pixmap, QRectF(pixmap.rect()))
                else:
                    paint(painter, mark.marks, screen, hurry)


def _pixels(layer: Layer, scale: float, hurry: bool) -> QPixmap | None:
    if layer in _layers and (hurry or math.isclose(_layers[layer][0], scale)):
        return _layers[layer][1]
    width, height = max(round(layer.box.width * scale), 1), max(round(layer.box.height * scale), 1)
    if width * height > _LARGEST_LAYER:
        return None
    pixmap = QPixmap(width, height)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(scale, scale)
        painter.translate(-layer.box.left, -layer.box.top)
        paint(painter, layer.marks, QRectF(pixmap.rect()))
    _layers[layer] = scale, pixmap
    return pixmap


@lru_cache(maxsize=1024)
def _pen(colour: str, width: float, dashed: bool = False, opacity: float = 1.0) -> QPen:
    ink = QColor(colour)
    ink.setAlphaF(opacity)
    cap = Qt.PenCapStyle.RoundCap if opacity == 1 and not dashed else Qt.PenCapStyle.FlatCap
    pen = QPen(ink, width, Qt.PenStyle.SolidLine, cap, Qt.PenJoinStyle.RoundJoin)
    if dashed:
        pen.setDashPattern([5 / max(width, 1), 3 / max(width, 1)])
    return pen


def _dip(painter: QPainter, fill: str | None, outline: str | None, width: float, dashed: bool = False) -> None:
    painter.setPen(_pen(outline, width, dashed) if outline else Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)


def _rect(painter: QPainter, mark: Rect) -> None:
    if mark.fill and not (mark.outline or mark.radius):
        painter.fillRect(rectangle(mark.box), QColor(mark.fill))
    else:
        _dip(painter, mark.fill, mark.outline, mark.width, mark.dashed)
        painter.drawRoundedRect(rectangle(mark.box), mark.radius, mark.radius)


def _path(mark: Stroke) -> QPainterPath:
    points = mark.points
    path = QPainterPath(QPointF(*points[0]))
    if mark.curved:
        for k in range(1, len(points), 3):
            path.cubicTo(*points[k], *points[k + 1], *points[k + 2])
    else:
        for point in points[1:]:
            path.lineTo(*point)
    return path


@lru_cache(maxsize=2)
def _font(bold: bool) -> QFont:
    font = QFont()
    font.setPixelSize(_FONT_SIZE)
    font.setBold(bold)
    font.setFeature(QFont.Tag("liga"), 0)  # so that a search of a PDF finds "fi"
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)  # which keeps the widths at any scale
    return font


@lru_cache(maxsize=4096)
def _advance(text: str, bold: bool) -> float:
    return QFontMetricsF(_font(bold)).horizontalAdvance(text)


def _text(painter: QPainter, mark: Text) -> None:
    text, scale = " ".join(mark.text.splitlines()), mark.size / _FONT_SIZE
    width = scale * _advance(text, mark.bold)
    left = mark.x - width * {"start": 0, "middle": 0.5, "end": 1}[mark.anchor]
    if mark.halo:
        backing = QColor(mark.halo)
        backing.setAlphaF(0.75)
        painter.fillRect(QRectF(left - 2, mark.y - 0.55 * mark.size, width + 4, 1.1 * mark.size), backing)
    before = painter.worldTransform()
    painter.translate(left, mark.baseline)
    painter.scale(scale, scale)
    painter.setFont(_font(mark.bold))
    painter.setPen(_pen(mark.colour, 1))
    painter.drawText(0, 0, text)
    painter.setWorldTransform(before)
