"""A vtree, upright as in the literature: the root on top, and the features from left to right."""

from collections.abc import Collection, Sequence
from typing import Any

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from explorer.gui import theme
from explorer.gui.figures.figure import CENTRE, LEFT, RIGHT, Figure, Spot, draw_bit, draw_mark, pen, shortened, write
from explorer.logic.vtree import Vtree

_SHORT = 2.2
"""Names up to this many lines wide fit under their leaves."""


class VtreeFigure(Figure):
    """Its targets are the features' names. Long ones stand beside a linear vtree, and hang from any other."""

    def __init__(self) -> None:
        super().__init__("The vtree")
        self.vtree: Vtree | None = None

    def display(self, vtree: Vtree, names: Sequence[str], marked: Collection[str], node: int | None) -> None:
        self.vtree, self.names, self.marked, self.node = vtree, names, marked, node
        self.depths = {vtree.root: 0}
        for parent, children in reversed(vtree.children.items()):
            self.depths |= dict.fromkeys(children, self.depths[parent] + 1)
        self.levels = max(*self.depths.values(), 1)
        self._widest = self.widest(names)
        self._is_left_linear = all(right % 2 == 0 for _, right in vtree.children.values())
        self._is_linear = vtree.is_right_linear or self._is_left_linear
        line = self.line
        if self._is_linear:
            self.setMinimumSize(0, round((1.25 * self.levels + 3) * line))
        else:
            self.setMinimumSize(round((1.15 * len(names) + 1) * line), round((1.25 * self.levels + 7) * line))
        self.update()

    def natural_size(self) -> QSizeF:
        line, n = self.line, len(self.names)
        if self._widest <= _SHORT * line and (n <= 8 or not self._is_linear):
            return QSizeF((2.8 * n + 1) * line, (3 * self.levels + 3) * line)
        if self._is_linear:
            return QSizeF(2 * self._widest + (min(n, 16) + 6) * line, (2 * self.levels + 3) * line)
        return QSizeF((2 * n + 2) * line, (2.6 * self.levels + 3) * line + 2 * self._widest)

    def snug_size(self) -> QSizeF | None:
        return self.natural_size() if self.vtree else None

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not (vtree := self.vtree):
            return
        line = self.line
        area = area.adjusted(0.4 * line, line, -0.4 * line, -line)
        if self._widest + 2 <= area.width() / len(self.names):
            places = self._spread(area, 0)
            boxes = {leaf: self._around(places[leaf], self._widest) for leaf in self._leaves}
            self._draw_tree(painter, vtree, places)
            self._draw_names(painter, vtree, boxes, CENTRE)
        elif self._is_linear:
            self._draw_linear(painter, vtree, area)
        else:
            self._draw_hanging(painter, vtree, area)

    @property
    def _leaves(self) -> range:
        return range(0, 2 * len(self.names), 2)

    def _around(self, centre: QPointF, width: float) -> QRectF:
        return QRectF(centre.x() - width / 2, centre.y() - 0.55 * self.line, width, 1.1 * self.line)

    def _spread(self, area: QRectF, below: float) -> dict[int, QPointF]:
        """The leaves evenly from left to right, and each inner node midway over its children."""
        assert self.vtree
        across = min(area.width() / len(self.names), max(5 * self.line, 1.3 * self._widest))
        down = min((area.height() - below) / self.levels, 4 * self.line)
        left = area.center().x() - across * (len(self.names) - 1) / 2
        top = area.center().y() - (down * self.levels + below) / 2
        xs = {leaf: left + across * leaf / 2 for leaf in self._leaves}
        for node, (first, second) in self.vtree.children.items():
            xs[node] = (xs[first] + xs[second]) / 2
        return {node: QPointF(x, top + down * self.depths[node]) for node, x in xs.items()}

    def _draw_linear(self, painter: QPainter, vtree: Vtree, area: QRectF) -> None:
        """A staircase. The two deepest leaves are siblings, so the outer one stands a step lower."""
        line, side = self.line, 1 if vtree.is_right_linear else -1
        room = min(self._widest, 0.7 * area.width())
        down = min(area.height() / (self.levels + 1), 3 * line)
        across = min(max(area.width() - room - 2.6 * line, 0) / self.levels, 1.5 * line)
        top = area.center().y() - down * (self.levels + 1) / 2
        start = area.center().x() + side * (room + 0.6 * line - across * self.levels) / 2
        places = {
            node: QPointF(start + side * across * self.depths[node], top + down * self.depths[node])
            for node in vtree.children
        }
        boxes, outer = {}, self._leaves[-1] if side > 0 else 0
        for leaf in self._leaves:
            depth = self.depths[leaf]
            places[leaf] = QPointF(start + side * (across * (depth - 1) - line), top + down * (depth - 0.25))
            if leaf == outer:
                places[leaf] += QPointF(side * 1.8 * line, down)
            boxes[leaf] = self._around(places[leaf] - QPointF(side * (room / 2 + 2), 0), room)
        self._draw_tree(painter, vtree, places)
        self._draw_names(painter, vtree, boxes, RIGHT if side > 0 else LEFT)

    def _draw_hanging(self, painter: QPainter, vtree: Vtree, area: QRectF) -> None:
        room = min(self._widest, max(area.height() - 1.25 * self.levels * self.line, 0), 0.6 * area.height())
        places = self._spread(area, room)
        self._draw_tree(painter, vtree, places)
        painter.save()
        painter.rotate(-90)
        turned = {leaf: QPointF(-places[leaf].y() - room / 2 - 2, places[leaf].x()) for leaf in self._leaves}
        boxes = {leaf: self._around(centre, room) for leaf, centre in turned.items()}
        self._draw_names(painter, vtree, boxes, RIGHT)
        painter.restore()
        upright = [QRectF(box.top(), -box.right(), box.height(), box.width()) for box in boxes.values()]
        self.spots = [Spot(box, spot.tip, spot.target) for box, spot in zip(upright, self.spots, strict=True)]

    def _draw_tree(self, painter: QPainter, vtree: Vtree, places: dict[int, QPointF]) -> None:
        c, line = theme.colours, self.line
        painter.setPen(pen(c.tint(c.dim, 0.75), theme.scale))
        for node, children in vtree.children.items():
            painter.drawLines([QLineF(places[node], places[child]) for child in children])
        painter.setFont(theme.font(0.8))
        width = max(painter.fontMetrics().horizontalAdvance(str(max(self.depths))) + 5, 1.1 * line)
        for node in vtree.children:
            box = self._around(places[node], width)
            if node == self.node:
                draw_mark(painter, box.adjusted(-3, -3, 3, 3), line, 0.5)
            draw_bit(painter, box, None, str(node), 0.55 * line)
        painter.setFont(theme.font())

    def _draw_names(self, painter: QPainter, vtree: Vtree, boxes: dict[int, QRectF], align: Any) -> None:
        names = [self.names[feature] for feature in vtree.order]
        texts = shortened(names, boxes[0].width())
        for box, name, text in zip(boxes.values(), names, texts, strict=True):
            painter.fillRect(box, QColor(theme.colours.paper))
            if name in self.marked:
                draw_mark(painter, box.adjusted(-2, 0, 2, 0))
            write(painter, box, text, theme.colours.text, align)
            self.spots.append(Spot(box, name, name))
