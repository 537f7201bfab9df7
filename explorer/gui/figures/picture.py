"""What a view shows, at its natural size, ready for SVG, PDF, PNG or the clipboard."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from xml.etree import ElementTree

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import (
    QColor,
    QFontInfo,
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
from explorer.figures.chart import Chart
from explorer.figures.scene import Figure
from explorer.figures.style import Style
from explorer.gui import theme
from explorer.gui.figures.painting import paint
from explorer.gui.figures.pdf import in_one_piece
from explorer.teaching.blocks import Block

_MAX_PIXELS = 60e6
_PAIR = re.compile(r"([-+.\de]+),([-+.\de]+)")
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_XLINK = "http://www.w3.org/1999/xlink"
ElementTree.register_namespace("", "http://www.w3.org/2000/svg")
ElementTree.register_namespace("xlink", _XLINK)


@dataclass(frozen=True)
class Picture:
    width: float
    height: float
    draw: Callable[[QPainter], object]
    sharpness: float = 2.0
    """A PNG's pixels per unit."""

    @classmethod
    def of(cls, shown: Figure | Sequence[Block] | Chart) -> "Picture":
        if isinstance(shown, Figure):
            scene = shown(None, Style(theme.colours))
            return cls(scene.width, scene.height, lambda painter: paint(painter, scene.marks))
        if isinstance(shown, Chart):
            from explorer.gui.figures.plots import laid_out  # pyqtgraph is slow to import

            plot = laid_out(shown)
            area = QRectF(plot.rect())
            return cls(area.width(), area.height(), lambda painter: plot.scene().render(painter, area, area))
        return cls(*in_one_piece(shown, theme.colours))

    @classmethod
    def of_widget(cls, widget: QWidget, sharpness: float = 2.0) -> "Picture":
        for _ in range(2):  # charts settle their layout when they are first painted
            QApplication.sendPostedEvents()
            widget.grab()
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
        return _portable(data) if suffix == ".svg" else data


def _portable(svg: bytes) -> bytes:
    """Make Qt's SVG look the same in browsers, editors and slide programs."""
    root = ElementTree.fromstring(_NOT_XML.sub(b" ", svg))
    for unwanted in root.findall("{*}title") + root.findall("{*}desc"):
        root.remove(unwanted)
    # Qt names its default font "Sans Serif", which others don't know.
    family = f"'{QFontInfo(theme.font()).family()}', Verdana, sans-serif"
    for element in root.iter():
        if "font-family" in element.attrib:
            element.set("font-family", family)
        if any(child.get("vector-effect") == "non-scaling-stroke" for child in element):
            _apply_transform(element)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)


def _apply_transform(group: ElementTree.Element) -> None:
    """Move the points themselves. Many programs ignore non-scaling-stroke, and would scale a chart's lines."""
    matrix = group.attrib.pop("transform", "matrix(1,0,0,1,0,0)")
    a, b, c, d, e, f = map(float, matrix.removeprefix("matrix(").removesuffix(")").split(","))

    def moved(pair: re.Match[str]) -> str:
        x, y = float(pair[1]), float(pair[2])
        return f"{a * x + c * y + e:.2f},{b * x + d * y + f:.2f}"

    for shape in group:
        key = next((key for key in ("d", "points") if key in shape.attrib), None)
        shape.attrib.pop("vector-effect", None)
        if key:
            shape.set(key, _PAIR.sub(moved, shape.attrib[key]))
        else:
            shape.set("transform", matrix)
