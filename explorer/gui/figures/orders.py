"""Each player's step in many orders, around their mean."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from explorer.figures.map.orders import Orders
from explorer.gui import theme
from explorer.gui.figures.figure import CENTRE, LEFT, RIGHT, Figure, Spot, draw_mark, pen, shortened, write
from explorer.words import signed

_BINS = 40


class OrdersFigure(Figure):
    """A player has two lines: its name and numbers, and a dot for each size of step. Targets are the names."""

    def __init__(self) -> None:
        super().__init__("The steps in other orders")
        self.names: Sequence[str] = ()

    def display(
        self,
        names: Sequence[str],
        orders: Orders,
        own: Mapping[int, float],
        scores: np.ndarray,
        marked: Collection[str],
    ) -> None:
        """`own` has the steps in the SDD's order, if it has one."""
        self.names, self.orders, self.own, self.scores, self.marked = names, orders, own, scores, marked
        self.setMinimumHeight(round((2.1 * len(names) + 3) * self.line))
        self.update()

    def natural_size(self) -> QSizeF:
        return QSizeF(self.widest(self.names) + 28 * self.line, (3 * len(self.names) + 3) * self.line)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not self.names:
            return
        c, line, area = theme.colours, self.line, area.adjusted(7, 4, -7, -4)
        pitch = min((area.height() - 2.4 * line) / len(self.names), 5 * line)
        reach = max(float(np.abs(self.orders.steps).max()), *map(abs, self.own.values()), 1e-9)
        digits = self.widest(["−0.888", "mean"]) + 0.4 * line
        room = area.width() - 3 * digits

        def x(step: float) -> float:
            return area.center().x() + step / reach * (area.width() / 2 - 0.7 * line)

        def write_numbers(top: float, texts: Sequence[str]) -> None:
            for k, (text, colour) in enumerate(zip(texts, (c.mark, c.dim, c.text), strict=True)):
                write(painter, QRectF(area.left() + room + k * digits, top, digits, line), text, colour, RIGHT)

        write_numbers(area.top(), ("step" if self.own else "", "mean", "Shap"))
        names, means = shortened(self.names, room), self.orders.steps.mean(axis=0)
        seen = self.in_sight(area)
        for k, name in enumerate(self.names):
            band = QRectF(area.left(), area.top() + 1.2 * line + k * pitch, area.width(), pitch)
            steps = self.orders.steps[:, k]
            self.spots.append(Spot(band, f"{name}\nsteps by {signed(steps.min())} to {signed(steps.max())}", name))
            if not band.intersects(seen):
                continue
            if name in self.marked:
                draw_mark(painter, band.adjusted(-3, 0.5, 3, -0.5), strength=0.1)
            elif k % 2 == 0:
                painter.fillRect(band.adjusted(-4, 0, 4, 0), c.tint(c.dim, 0.055))
            write(painter, QRectF(band.left(), band.top() + 2, room, line), names[k], c.text)
            write_numbers(
                band.top() + 2, (signed(self.own[k]) if self.own else "", signed(means[k]), signed(self.scores[k]))
            )
            middle, half = (band.top() + line + band.bottom()) / 2, min((pitch - line) / 2 - 1, line)
            painter.setPen(pen(c.line))
            painter.drawLines(
                [QLineF(x(-reach), middle, x(reach), middle), QLineF(x(0), middle - half, x(0), middle + half)]
            )
            painter.setPen(Qt.PenStyle.NoPen)
            for step, share in _gathered(steps, reach):
                painter.setBrush(c.tint(c.dim if abs(step) < 1e-12 else c.truth(step > 0), 0.5))
                radius = 0.1 * line + 0.85 * half * share**0.5
                painter.drawEllipse(QPointF(x(step), middle), radius, radius)
            if self.own:
                painter.setPen(pen(c.paper))
                painter.setBrush(QColor(c.mark))
                painter.drawEllipse(QPointF(x(self.own[k]), middle), 0.3 * line, 0.3 * line)
            painter.setPen(pen(c.text, 0.16 * line))
            painter.drawLine(QLineF(x(self.scores[k]), middle - half, x(self.scores[k]), middle + half))
        axis = QRectF(area.left(), area.top() + 1.3 * line + len(self.names) * pitch, area.width(), line)
        for text, align in ((signed(-reach, 2), LEFT), ("0", CENTRE), (signed(reach, 2), RIGHT)):
            write(painter, axis, text, c.dim, align)


def _gathered(steps: np.ndarray, reach: float) -> list[tuple[float, float]]:
    """Steps that are nearly equal as one: their mean, and their share of the orders. The commonest comes first."""
    _, bin_of, counts = np.unique(np.round(steps / reach * _BINS), return_inverse=True, return_counts=True)
    means = np.bincount(bin_of, steps) / counts
    return [(means[k], counts[k] / len(steps)) for k in np.argsort(-counts)]
