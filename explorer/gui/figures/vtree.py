"""A vtree on its side, so that every name has a line of its own: left to right runs top to bottom."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from explorer.gui import theme
from explorer.gui.figures.figure import Figure, Spot, draw_bit, draw_mark, pen, write
from explorer.logic.vtree import Vtree


class VtreeFigure(Figure):
    """Its targets are the features' names."""

    def __init__(self) -> None:
        super().__init__("The vtree")
        self.vtree: Vtree | None = None

    def display(self, vtree: Vtree, names: Sequence[str], marked: Collection[str], node: int | None) -> None:
        self.vtree, self.names, self.marked, self.node = vtree, names, marked, node
        self.setMinimumHeight(round(len(names) * self.line * 1.3) + 12)
        self.update()

    def natural_size(self) -> QSizeF:
        return QSizeF(self.widest(self.names) + 12 * self.line, len(self.names) * 2 * self.line + 12)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not (vtree := self.vtree):
            return
        c, line, area = theme.colours, self.line, area.adjusted(6, 6, -4, -6)
        pitch = min(area.height() / len(self.names), 3 * line)
        room = min(self.widest(self.names), area.width() * (1 if self.exporting else 0.6))
        heights = dict.fromkeys(range(0, 2 * len(self.names), 2), 0)
        for node, below in vtree.children.items():
            heights[node] = 1 + max(heights[child] for child in below)
        painter.setFont(theme.font(0.8))
        half = painter.fontMetrics().horizontalAdvance(str(max(heights))) / 2 + 3
        leaves = min(area.right() - room - 4, area.left() + half + 2.4 * line * heights[vtree.root] + 6)
        step = (leaves - area.left() - 2 * half - 5) / max(heights[vtree.root] - 1, 1)

        def place(node: int) -> QPointF:
            x = area.left() + half + step * (heights[vtree.root] - heights[node]) if heights[node] else leaves
            return QPointF(x, area.top() + pitch * (node + 1) / 2)

        painter.setPen(pen(c.tint(c.dim, 0.75)))
        for node, below in vtree.children.items():
            for child in below:
                corner = QPointF(place(node).x(), place(child).y())
                painter.drawLines([QLineF(place(node), corner), QLineF(corner, place(child))])
        for node in vtree.children:
            box = QRectF(0, 0, 2 * max(half, 0.45 * line), 0.9 * line)
            box.moveCenter(place(node))
            if node == self.node:
                draw_mark(painter, box.adjusted(-3, -3, 3, 3), line, 0.5)
            draw_bit(painter, box, None, str(node), 0.45 * line)
        painter.setFont(theme.font())
        for k, feature in enumerate(vtree.order):
            name, band = (
                self.names[feature],
                QRectF(leaves + 4, place(2 * k).y() - 0.6 * line, area.right() - leaves - 4, 1.2 * line),
            )
            if name in self.marked:
                draw_mark(painter, band.adjusted(-3, 0, 2, 0))
            write(painter, band, name, c.text)
            self.spots.append(Spot(band, name, name))
