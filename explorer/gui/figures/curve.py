"""How a size grows and shrinks in the course of a derivation."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from explorer.gui import theme
from explorer.gui.figures.figure import CENTRE, LEFT, RIGHT, Figure, pen, write
from explorer.teaching.derivations.step import Curve

_DOTTED_UP_TO = 30
"""Points that each get a dot."""


class CurveFigure(Figure):
    def __init__(self) -> None:
        super().__init__("The size at each step")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.curve: Curve | None = None

    def display(self, curve: Curve) -> None:
        self.curve = curve
        self.update()

    def natural_size(self) -> QSizeF:
        return QSizeF(24 * self.line, 10 * self.line)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if self.curve is None:
            return
        c, curve, line = theme.colours, self.curve, self.line
        last, peak = len(curve.values) - 1, max(*curve.values, 1)
        gutter = self.widest([f"{peak:,}"]) + line / 2
        plot = area.adjusted(gutter + 6, 2 * line, -line, -1.5 * line)
        title = f"{curve.title}: {curve.values[curve.reached]:,}"
        write(painter, QRectF(area.left() + 8, area.top() + 4, area.width() - 12, line), title, c.dim)

        for value, y in ((0, plot.bottom()), (peak, plot.top())):
            painter.setPen(pen(c.line))
            painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y))
            write(painter, QRectF(area.left(), y - line / 2, gutter, line), f"{value:,}", c.dim, RIGHT)
        below = QRectF(plot.left(), plot.bottom() + 3, plot.width(), line)
        for text, align in (("0", LEFT), (curve.x_label, CENTRE), (f"{last:,}", RIGHT)):
            write(painter, below, text, c.dim, align)

        points = [
            QPointF(plot.left() + plot.width() * k / max(last, 1), plot.bottom() - plot.height() * value / peak)
            for k, value in enumerate(curve.values[: curve.reached + 1])
        ]
        painter.setPen(pen(c.text, 1.5 * theme.scale))
        painter.drawPolyline(points)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(c.text))
        for point in points if last < _DOTTED_UP_TO else ():
            painter.drawEllipse(point, line / 6, line / 6)
        painter.setBrush(QColor(c.mark))
        painter.drawEllipse(points[-1], line / 3.2, line / 3.2)
