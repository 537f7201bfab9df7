"""Figures made of squares: a picture to draw on, its scores as a heat map, and the interaction matrix."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from explorer.gui import theme
from explorer.gui.figures.figure import CENTRE, LEFT, RIGHT, Figure, Spot, draw_mark, pen, shortened, write
from explorer.words import signed

_SHADES = 32


class _Pixels(Figure):
    """A square per feature, row by row. Its targets are the features' numbers."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.grid = 0, 0
        self._laid_out: tuple[object, ...] = ()
        self._laid_spots: list[Spot] = []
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
        """They are also the spots. Both are kept from one repaint to the next."""
        if not all(self.grid):
            return []
        if self._laid_out != (wanted := (area, self.grid, self.names)):
            rows, columns = self.grid
            side = min((area.width() - 12) / columns, (area.height() - 12) / rows)
            left, top = area.center().x() - columns * side / 2, area.center().y() - rows * side / 2
            gap = min(0.5, side / 20)
            self._laid_out, self._laid_spots, self._inner = wanted, [], []
            for i, name in enumerate(self.names):
                square = QRectF(left + i % columns * side, top + i // columns * side, side, side)
                self._laid_spots.append(Spot(square, name, i))
                self._inner.append(square.adjusted(gap, gap, -gap, -gap))
        self.spots = self._laid_spots
        return self._inner

    def _fill(self, painter: QPainter, squares: Sequence[QRectF], colours: Iterable[str]) -> None:
        batches = defaultdict(list)
        for square, colour in zip(squares, colours, strict=True):
            batches[colour].append(square)
        painter.setPen(Qt.PenStyle.NoPen)
        for colour, batch in batches.items():
            painter.setBrush(QColor(colour))
            painter.drawRects(batch)

    def _outline(self, inside: Sequence[int]) -> list[QLineF]:
        """Between the pixels that are inside and those that are not."""
        first, region = self.spots[0].area, np.pad(np.reshape(inside, self.grid), 1)
        left, top, side = first.left(), first.top(), first.width()
        lines = []
        for row, column in np.argwhere(region[1:, 1:-1] != region[:-1, 1:-1]).tolist():
            lines.append(QLineF(0, 0, side, 0).translated(left + column * side, top + row * side))
        for row, column in np.argwhere(region[1:-1, 1:] != region[1:-1, :-1]).tolist():
            lines.append(QLineF(0, 0, 0, side).translated(left + column * side, top + row * side))
        return lines

    def _draw_marks(self, painter: QPainter) -> None:
        if self.marked:
            painter.setPen(QPen(QColor(theme.colours.mark), 2.4 * theme.scale))
            painter.drawLines(self._outline([name in self.marked for name in self.names]))


class Sketch(_Pixels):
    """A stroke gives every pixel that it crosses the opposite of its first pixel's value."""

    painted = Signal(int, int)

    def __init__(self) -> None:
        super().__init__("The entity's pixels")
        self._ink: int | None = None

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if squares := self._squares(area):
            c = theme.colours
            self._fill(painter, squares, (c.yes if bit else c.window for bit in self.entity))
            self._draw_marks(painter)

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
    c, width, height = theme.colours, 5 * theme.scale, 8 * theme.scale
    bar = QRectF(area.center().x() - 10 * width, area.center().y() - height / 2, 20 * width, height)
    for k in range(20):
        painter.fillRect(QRectF(bar.left() + k * width, bar.top(), width + 0.3, height), c.signed((k - 9.5) / 9.5))
    digits = 3 if reach > 0.005 or reach < 1e-6 else 6
    words = QRectF(bar.left(), area.top(), bar.width(), area.height())
    write(painter, words.translated(-bar.width() - 6, 0), signed(-reach, digits), c.dim, RIGHT)
    write(painter, words.translated(bar.width() + 6, 0), signed(reach, digits), c.dim, LEFT)


class HeatMap(_Pixels):
    """Each pixel's score as its colour and sign. The pixels that are set have an outline."""

    def __init__(self) -> None:
        super().__init__("The scores as a heat map")
        self.values: dict[str, float] = {}
        self.errors: dict[str, float] = {}
        """The standard errors, where the values are estimates."""
        self.ghosts: Mapping[str, float] = {}

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not (squares := self._squares(area.adjusted(0, 0, 0, -1.4 * self.line))):
            return
        c, reach = theme.colours, max([1e-9, *map(abs, self.values.values())])
        shares = [self.values[name] / reach if name in self.values else None for name in self.names]
        shades = {k: c.heat(k / _SHADES) for k in range(-_SHADES, _SHADES + 1)}
        self._fill(painter, squares, (c.window if s is None else shades[round(s * _SHADES)] for s in shares))
        side = squares[0].width()
        for square, share in zip(squares, shares, strict=True):
            if share and abs(share) > 0.12 and side > 0.7 * self.line:
                write(painter, square, "+" if share > 0 else "−", c.paper if abs(share) > 0.6 else c.text, CENTRE)
        painter.setPen(pen(c.text, min(1.2 * theme.scale, side / 8)))
        painter.drawLines(self._outline(self.entity))
        self._draw_marks(painter)
        _draw_scale(painter, QRectF(area.left(), squares[-1].bottom() + 3, area.width(), 1.4 * self.line), reach)

    def spot_at(self, point: QPointF) -> Spot | None:
        if (spot := super().spot_at(point)) is None:
            return None
        name = self.names[spot.target]
        fate = f"scores {signed(self.values[name], 6)}" if name in self.values else "is held"
        if name in self.errors:
            fate += f", an estimate with a standard error of {self.errors[name]:.2g}"
        if name in self.ghosts:
            fate += f"\nBefore: {signed(self.ghosts[name], 6)}"
        return Spot(spot.area, f"{name}\nis {self.entity[spot.target]}, and {fate}", spot.target)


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
                text = "+" if value > 0 else "−"
                if side > 2.2 * line:
                    text = signed(value, 3 if side > 3 * line else 2)
                write(painter, cell, text, c.paper if abs(share) > 0.6 else c.text, CENTRE)
        painter.setFont(theme.font())
        for k, (name, text) in enumerate(zip(self.names, shortened(labels, room), strict=True)):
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
