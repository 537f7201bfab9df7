"""Bars of shares between 0 and 1, a row for each thing and a bar for each series."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from explorer.gui import theme
from explorer.gui.figures.figure import RIGHT, Figure, Spot, draw_mark, pen, write
from explorer.words import percent


@dataclass(frozen=True)
class Row:
    name: str
    shares: Sequence[float | None]
    """None where it was not worked out."""
    tip: str
    note: str = ""


class Shares(Figure):
    """The first series is solid and the second hollow. They take no colour that stands for true or false."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.rows: Sequence[Row] = ()
        self.series: Sequence[str] = ()
        self.marked: Collection[str] = ()

    def display(self, rows: Sequence[Row], series: Sequence[str], marked: Collection[str] = ()) -> None:
        self.rows, self.series, self.marked = rows, series, marked
        self.setMinimumHeight(round(self._height))
        self.update()

    @property
    def _pitch(self) -> float:
        return self.line * (0.4 + len(self.series))

    @property
    def _height(self) -> float:
        return len(self.rows) * self._pitch + (len(self.series) + 1) * self.line

    def natural_size(self) -> QSizeF:
        texts = self.widest(row.name for row in self.rows) + self.widest(row.note for row in self.rows)
        return QSizeF(texts + max(22 * self.line, self.widest(self.series) + 4 * self.line), self._height)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        c, line, area = theme.colours, self.line, area.adjusted(8, 4, -8, -4)
        painter.setFont(theme.font())
        names = self.widest(row.name for row in self.rows)
        names = names if self.exporting else min(names, 0.4 * area.width())
        notes = self.widest(row.note for row in self.rows)
        left, numbers = area.left() + names + notes + 1.2 * line, self.widest(["under 0.1%"])
        largest = max((share or 0 for row in self.rows for share in row.shares), default=0) or 1
        scale = (area.right() - left - numbers - 6) / largest

        for k, text in enumerate(self.series):
            top = area.top() + k * line
            self._bar(painter, QRectF(left, top + 0.2 * line, line, 0.6 * line), k)
            write(painter, QRectF(left + 1.3 * line, top, area.right() - left - 1.3 * line, line), text, c.dim)
        for number, row in enumerate(self.rows):
            band = QRectF(
                area.left(),
                area.top() + (len(self.series) + 0.3) * line + number * self._pitch,
                area.width(),
                self._pitch,
            )
            self.spots.append(Spot(band, row.tip, row.name))
            if row.name in self.marked:
                draw_mark(painter, band)
            write(painter, QRectF(band.left(), band.top(), names, band.height()), row.name, c.text, RIGHT)
            write(painter, QRectF(band.left() + names + 0.6 * line, band.top(), notes, band.height()), row.note, c.dim)
            for k, share in enumerate(row.shares):
                top = band.top() + (0.2 + k) * line
                if share is None:
                    write(painter, QRectF(left, top, area.right() - left, line), "not worked out", c.dim)
                    continue
                self._bar(painter, QRectF(left, top + 0.1 * line, share * scale, 0.8 * line), k)
                write(painter, QRectF(left + share * scale + 5, top, numbers, line), percent(share), c.text)

    def _bar(self, painter: QPainter, area: QRectF, series: int) -> None:
        painter.setPen(pen(theme.colours.green))
        painter.setBrush(QColor(theme.colours.green) if series == 0 else Qt.BrushStyle.NoBrush)
        painter.drawRect(area)
