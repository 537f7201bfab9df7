"""Figures made of squares: a picture to draw on, its scores as a heat map, and the interaction matrix."""

from collections.abc import Collection, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from explorer.gui import theme
from explorer.gui.figures.figure import CENTRE, LEFT, RIGHT, Figure, Spot, draw_mark, pen, write
from explorer.gui.figures.scores import signed


class _Pixels(Figure):
    """A square per feature, row by row. Its targets are the features' numbers."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.grid = 0, 0
        self.setMinimumSize(120, 120)

    def display(
        self, grid: tuple[int, int], names: Sequence[str], entity: Sequence[int], marked: Collection[str]
    ) -> None:
        self.grid, self.names, self.entity, self.marked = grid, names, entity, marked
        self.update()

    def natural_size(self) -> QSizeF:
        side = 420 / max(self.grid)
        return QSizeF(self.grid[1] * side + 12, self.grid[0] * side + 12 + 2 * self.line)

    def _squares(self, area: QRectF) -> list[QRectF]:
        rows, columns = self.grid
        side = min((area.width() - 12) / max(columns, 1), (area.height() - 12) / max(rows, 1))
        corner = area.center() - QPointF(columns, rows) * side / 2
        return [
            QRectF(corner.x() + i % columns * side, corner.y() + i // columns * side, side, side)
            for i in range(rows * columns)
        ]

    def _draw_marks(self, painter: QPainter, squares: list[QRectF]) -> None:
        for name, square in zip(self.names, squares, strict=True):
            if name in self.marked:
                draw_mark(painter, square, 2, 0)
                draw_mark(painter, square.adjusted(1.4, 1.4, -1.4, -1.4), 2, 0)


class Sketch(_Pixels):
    """A stroke gives every pixel that it crosses the opposite of its first pixel's value."""

    painted = Signal(int, int)

    def __init__(self) -> None:
        super().__init__("The entity's pixels")
        self._ink: int | None = None

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if squares := self._squares(area):
            c = theme.colours
            for i, square in enumerate(squares):
                painter.fillRect(square.adjusted(0.5, 0.5, -0.5, -0.5), QColor(c.yes if self.entity[i] else c.window))
                self.spots.append(Spot(square, self.names[i], i))
            self._draw_marks(painter, squares)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        spot = self.spot_at(event.position())
        self._ink = None if spot is None else 1 - self.entity[spot.target]
        self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._ink is not None and (spot := self.spot_at(event.position())):
            self.current = spot.target
            self.painted.emit(spot.target, self._ink)


def _draw_scale(painter: QPainter, area: QRectF, reach: float) -> None:
    c, bar = theme.colours, QRectF(area.center().x() - 50, area.center().y() - 4, 100, 8)
    for k in range(20):
        painter.fillRect(QRectF(bar.left() + 5 * k, bar.top(), 5.3, 8), c.signed((k - 9.5) / 9.5))
    write(painter, QRectF(bar.left() - 106, area.top(), 100, area.height()), signed(-reach), c.dim, RIGHT)
    write(painter, QRectF(bar.right() + 6, area.top(), 100, area.height()), signed(reach), c.dim, LEFT)


class HeatMap(_Pixels):
    """Each pixel's score as its colour and sign. The pixels that are set have a frame."""

    def __init__(self) -> None:
        super().__init__("The scores as a heat map")
        self.values: dict[str, float] = {}

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not (squares := self._squares(area.adjusted(0, 0, 0, -1.4 * self.line))):
            return
        c, reach = theme.colours, max([1e-9, *map(abs, self.values.values())])
        for i, (name, square) in enumerate(zip(self.names, squares, strict=True)):
            value, inner = self.values.get(name), square.adjusted(0.5, 0.5, -0.5, -0.5)
            painter.fillRect(inner, QColor(c.window) if value is None else c.signed(value / reach))
            if value and abs(value) > 0.12 * reach and square.width() > 0.7 * self.line:
                write(
                    painter,
                    square,
                    "+" if value > 0 else "−",
                    c.paper if abs(value) > 0.6 * reach else c.text,
                    CENTRE,
                )
            if self.entity[i]:
                painter.setPen(pen(c.text, 1.2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(inner.adjusted(0.6, 0.6, -0.6, -0.6))
            fate = "is held" if value is None else f"scores {signed(value, 6)}"
            self.spots.append(Spot(square, f"{name}\nis {self.entity[i]}, and {fate}", i))
        self._draw_marks(painter, squares)
        _draw_scale(painter, QRectF(area.left(), squares[-1].bottom() + 3, area.width(), 1.4 * self.line), reach)


class Matrix(Figure):
    """Interaction values. Columns go by number, so that no name is turned on its side."""

    def __init__(self) -> None:
        super().__init__("The interaction values")
        self.names: Sequence[str] = ()
        self._box = QRectF()

    def display(self, names: Sequence[str], values: np.ndarray, marked: Collection[str]) -> None:
        self.names, self.values, self.marked = names, values, marked
        self.update()

    def natural_size(self) -> QSizeF:
        side = len(self.names) * self.line * (3.2 if len(self.names) <= 16 else 1.05)
        return QSizeF(self.widest(self.names) + 4 * self.line + max(side, 220), side + 4 * self.line)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not (n := len(self.names)):
            return
        c, line, area = theme.colours, self.line, area.adjusted(8, 4, -8, -4)
        labels = [f"{name}  {k + 1}" for k, name in enumerate(self.names)]
        room = min(self.widest(labels), area.width() * (1 if self.exporting else 0.36))
        side = min((area.width() - room - 6) / n, (area.height() - 3 * line) / n, 5 * line)
        box = QRectF(area.center().x() + (room + 6 - n * side) / 2, area.top() + 1.3 * line, n * side, n * side)
        self._box = self._box if self.exporting else box
        # Main effects are often far larger, so the pairs set the scale.
        reach = (
            float(np.abs(self.values - np.diag(self.values.diagonal())).max())
            or float(np.abs(self.values).max())
            or 1.0
        )
        painter.setFont(theme.font(0.85))
        for (i, j), value in np.ndenumerate(self.values):
            cell, share = (
                QRectF(box.left() + j * side, box.top() + i * side, side, side),
                float(value) / reach,
            )
            painter.fillRect(cell.adjusted(0.4, 0.4, -0.4, -0.4), c.signed(share))
            if side > line and abs(share) > 0.1:
                text = signed(value, 3 if side > 3 * line else 2) if side > 2.2 * line else "+" if value > 0 else "−"
                write(painter, cell, text, c.paper if abs(share) > 0.6 else c.text, CENTRE)
        painter.setFont(theme.font())
        for k, (name, text) in enumerate(zip(self.names, labels, strict=True)):
            band = QRectF(box.left() - room - 6, box.top() + k * side, room, side)
            if name in self.marked:
                draw_mark(painter, QRectF(box.left(), band.top(), box.width(), side), 2, 0)
                draw_mark(painter, QRectF(box.left() + k * side, box.top(), side, box.height()), 2, 0)
            if k % int(np.ceil(line / side)) == 0:
                write(painter, band, text, c.text, RIGHT)
            if k % int(np.ceil(1.5 * line / side)) == 0:
                write(
                    painter,
                    QRectF(box.left() + (k + 0.5) * side - 20, area.top(), 40, 1.2 * line),
                    str(k + 1),
                    c.dim,
                    CENTRE,
                )
            self.spots.append(Spot(band, name, name))
        _draw_scale(painter, QRectF(box.left(), box.bottom() + 3, box.width(), 1.4 * line), reach)

    def spot_at(self, point: QPointF) -> Spot | None:
        if not self._box.contains(point):
            return super().spot_at(point)
        n, offset = len(self.names), (point - self._box.topLeft()) / self._box.width()
        i, j = (min(int(share * n), n - 1) for share in (offset.y(), offset.x()))
        pair = f"{self.names[i]}, alone" if i == j else f"{self.names[i]}\nwith {self.names[j]}"
        return Spot(QRectF(), f"{pair}\n{signed(self.values[i, j], 6)}", self.names[i])
