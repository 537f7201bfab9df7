"""A figure at its natural size, ready for SVG, PDF, PNG or the clipboard."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import (
    QColor,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QWidget

from explorer.errors import InputError
from explorer.export.catalogue import PICTURE_SUFFIXES
from explorer.figures.scene import Scene
from explorer.gui import theme
from explorer.gui.figures.painting import paint
from explorer.gui.figures.pdf import in_one_piece
from explorer.gui.figures.svg import portable
from explorer.teaching.blocks import Block

_MAX_PIXELS = 60e6


@dataclass(frozen=True)
class Picture:
    width: float
    height: float
    draw: Callable[[QPainter], object]
    sharpness: float = 2.0
    """A PNG's pixels per unit."""

    @classmethod
    def of_blocks(cls, blocks: Sequence[Block]) -> "Picture":
        return cls(*in_one_piece(blocks, theme.colours))

    @classmethod
    def of_scene(cls, scene: Scene) -> "Picture":
        return cls(scene.width, scene.height, lambda painter: paint(painter, scene.marks))

    @classmethod
    def of_widget(cls, widget: QWidget, sharpness: float = 2.0) -> "Picture":
        return cls(widget.width(), widget.height(), lambda painter: widget.render(painter, QPoint()), sharpness)

    @property
    def _size(self) -> QSize:
        return QSize(math.ceil(self.width), math.ceil(self.height))

    def _paint(self, device: QPaintDevice, zoom: float = 1.0) -> None:
        with QPainter(device) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
            painter.scale(zoom, zoom)
            painter.setFont(theme.font())
            painter.fillRect(QRectF(0, 0, self._size.width(), self._size.height()), QColor(theme.colours.paper))
            self.draw(painter)

    def image(self) -> QImage:
        zoom = min(
            self.sharpness,
            math.sqrt(_MAX_PIXELS / (self.width * self.height)),
            30_000 / max(self.width, self.height),
        )
        image = QImage(self._size * zoom, QImage.Format.Format_RGB32)
        self._paint(image, zoom)
        return image

    def encoded(self, suffix: str) -> bytes:
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        dpi = round(QApplication.primaryScreen().logicalDotsPerInch())  # so that type keeps its size among the shapes
        if suffix == ".svg":
            svg = QSvgGenerator()
            svg.setOutputDevice(buffer)
            svg.setResolution(dpi)
            svg.setSize(self._size)
            svg.setViewBox(QRect(0, 0, self._size.width(), self._size.height()))
            self._paint(svg)
        elif suffix == ".pdf":
            pdf = QPdfWriter(buffer)
            pdf.setResolution(dpi)
            pdf.setPageSize(
                QPageSize(
                    QSizeF(self._size) * (72 / dpi),
                    QPageSize.Unit.Point,
                    "",
                    QPageSize.SizeMatchPolicy.ExactMatch,
                )
            )
            pdf.setPageMargins(QMarginsF())
            self._paint(pdf)
        elif suffix == ".png":
            self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        else:
            raise InputError(f"a picture's name must end in {', '.join(PICTURE_SUFFIXES)}")
        data = bytes(buffer.data().data())
        return portable(data) if suffix == ".svg" else data
