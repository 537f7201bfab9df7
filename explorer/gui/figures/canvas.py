"""A Graphviz drawing that can be zoomed, dragged, hovered and walked with the keyboard."""

import math
from functools import reduce
from typing import Any

from PySide6.QtCore import QPoint, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QGraphicsItem, QGraphicsPathItem, QGraphicsScene, QGraphicsView

from explorer.figures.graph import FONT_SIZE, HEIGHT, NOTE_INSET, NOTE_SIZE, Shape
from explorer.figures.layout import Drawing
from explorer.figures.looks import Look, Styles, cell_paint, edge_paint
from explorer.gui import theme
from explorer.gui.figures.figure import ACTIVATE, ARROWS, CENTRE, draw_mark, nearest, pen, write
from explorer.gui.figures.picture import Picture
from explorer.gui.widgets import tooltip

LEGIBLE, LARGEST_FIT = 0.77, 2.0
_STILL_READABLE = 0.5
"""The zoom down to which seeing the entity's whole path matters more than the size of its text."""
_NO_TEXT_BELOW = 0.35
_MARGIN = 14


class _ShapeItem(QGraphicsItem):
    def __init__(self, figure: Shape, centre: tuple[float, float], font: QFont, foldable: bool) -> None:
        super().__init__()
        self.figure, self.font, self.foldable = figure, font, foldable
        self.looks = [Look()] * len(figure.cells)
        widths = [cell.width + 2 for cell in figure.cells]
        width, height = sum(widths) + figure.room, figure.height + 2
        self.area = QRectF(-width / 2, -height / 2, width, height)
        left = self.area.left() + (NOTE_INSET if figure.room else 0)
        self.boxes = [QRectF(left + sum(widths[:k]), -HEIGHT / 2 - 1, w, HEIGHT + 2) for k, w in enumerate(widths)]
        self.setPos(*centre)
        self.setZValue(1)
        self.setToolTip(tooltip("\n".join(filter(None, self._tips()))))

    def _tips(self) -> list[str]:
        tips = []
        for cell in self.figure.cells:
            tip = cell.tip if cell.text else "the node that the edge leads to"
            tips.append(f"{tip}: click to open" if cell.stub and self.foldable else tip)
        return (
            [f"{role}: {tip}" for role, tip in zip(("prime", "sub"), tips, strict=True)]
            if len(tips) == 2 and all(tips)
            else tips
        )

    def boundingRect(self) -> QRectF:
        return self.area.adjusted(-5, -10, 9, 5)

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        c = theme.colours
        radius = HEIGHT / 2 + 1 if self.figure.slot is None else 0
        detailed = painter.worldTransform().m11() >= _NO_TEXT_BELOW
        if self.figure.room:
            self._paint_notes(painter)
        elif all(look.marked for look in self.looks):
            draw_mark(painter, self.area.adjusted(-4, -4, 4, 4), radius + 4, 0.5)
        else:
            for box, look in zip(self.boxes, self.looks, strict=True):
                if look.marked:
                    draw_mark(painter, box.adjusted(-4, -4, 4, 4), radius + 4, 0.5)
        for cell, box, look in zip(self.figure.cells, self.boxes, self.looks, strict=True):
            paint = cell_paint(cell, look, c)
            painter.setPen(pen(paint.outline, paint.outline_width, look.dashed) if detailed else pen(paint.outline, 0))
            painter.setBrush(QColor(paint.fill))
            painter.drawRoundedRect(box, radius, radius)
            if detailed and cell.text:
                painter.setFont(self._fitted(cell.text, box.width() - 4))
                write(painter, box, cell.text, paint.ink, CENTRE)
            elif detailed:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(paint.ink))
                painter.drawEllipse(box.center(), 2.5, 2.5)

            if look.badge:
                corner = QRectF(box.right() - 8, box.top() - 9, 16, 16)
                draw_mark(painter, corner, 8)
                painter.setFont(self._fitted(look.badge, corner.width(), NOTE_SIZE))
                write(painter, corner, look.badge, c.text, CENTRE)

        if len(self.boxes) == 2 and all(look.value for look in self.looks):
            painter.setPen(pen(c.paper))
            painter.drawLine(self.boxes[1].topLeft(), self.boxes[1].bottomLeft())

    def _paint_notes(self, painter: QPainter) -> None:
        """The frame round the cell and its notes carries the mark."""
        c, look = theme.colours, self.looks[0]
        if look.marked:
            draw_mark(painter, self.area, 6, 0.2)
        else:
            painter.setPen(pen(c.line if look.faint else c.dim))
            painter.setBrush(QColor(c.paper if look.faint else c.window))
            painter.drawRoundedRect(self.area, 6, 6)
        left, line = self.boxes[-1].right() + NOTE_INSET, (self.area.height() - 4) / 2
        for k, note in enumerate(look.notes):
            box = QRectF(left, (k - len(look.notes) / 2) * line, self.area.right() - left - 1, line)
            painter.setFont(self._fitted(note, box.width(), NOTE_SIZE))
            write(painter, box, note, c.dim if look.faint else c.text)

    def _fitted(self, text: str, room: float, size: int = FONT_SIZE) -> QFont:
        font = QFont(self.font)
        font.setPixelSize(size)
        while QFontMetricsF(font).horizontalAdvance(text) > room and font.pixelSize() > 7:
            font.setPixelSize(font.pixelSize() - 1)
        return font


def _around(items: list[_ShapeItem]) -> QRectF:
    return reduce(QRectF.united, (item.sceneBoundingRect() for item in items)).adjusted(-3, -3, 3, 3)


class Canvas(QGraphicsView):
    chosen = Signal(object)
    """The node that was clicked or reached with an arrow key, or None for the background."""
    toggled = Signal(int, bool)
    """A node to open or close, and whether it is open now."""

    def __init__(self, name: str, *, foldable: bool = True) -> None:
        """A drawing that is not `foldable` is made to be seen whole."""
        super().__init__()
        self.foldable = foldable
        self.largest_zoom: float | None = None
        """Of its first sight, to match a diagram beside it."""
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName(name)
        self.setScene(QGraphicsScene(self))
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.drawing: Drawing | None = None
        self.shapes: list[_ShapeItem] = []
        self._edges: list[QGraphicsPathItem] = []
        self._bounds, self._pressed = QRectF(), QPoint()
        self.moved = False  # by the user, who then keeps the place
        self._current: tuple[_ShapeItem, int] | None = None
        self._anchor: int | None = None
        self._scale = theme.scale

    # Content.

    def display(self, drawing: Drawing, *, keep_place: bool) -> None:
        """With `keep_place`, the node last clicked, or else the root, stays where it is on the screen."""
        anchors = [node for node in (self._anchor, drawing.graph.shapes[0].node) if node is not None]
        before = {node: self.mapFromScene(point) for node in anchors if (point := self._place_of(node)) is not None}
        self.drawing, self._current = drawing, None
        self.scene().clear()
        font = theme.font()
        font.setPixelSize(FONT_SIZE)
        items = {
            shape.name: _ShapeItem(shape, centre, font, self.foldable)
            for shape, centre in zip(drawing.graph.shapes, drawing.centres, strict=True)
        }
        self.shapes, self._edges = list(items.values()), []
        for item in self.shapes:
            self.scene().addItem(item)
        for points in drawing.curves:
            path = QPainterPath(QPointF(*points[0]))
            for k in range(1, len(points), 3):
                path.cubicTo(*points[k], *points[k + 1], *points[k + 2])
            self._edges.append(self.scene().addPath(path))
        self._bounds = self.scene().itemsBoundingRect().adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)
        self.setSceneRect(self._bounds.adjusted(-4000, -4000, 4000, 4000))
        self.moved &= keep_place
        held = next((node for node in before if self._place_of(node) is not None), None)
        if self.moved and held is not None:
            self._bring(self._place_of(held), before[held])
            self._current = self._cell_of(held)
        else:
            self.first_sight()

    def restyle(self, styles: Styles) -> None:
        assert self.drawing
        c = theme.colours
        self.setBackgroundBrush(QColor(c.paper))
        for item in self.shapes:
            item.looks = [styles.cell(item.figure, cell) for cell in item.figure.cells]
        for line, edge in zip(self._edges, self.drawing.graph.edges, strict=True):
            line.setPen(pen(*edge_paint(styles.edge(edge), c), edge.dashed))
        if not self.moved:
            self.first_sight()  # the path may have changed
        elif self._scale != theme.scale:
            self.zoom(theme.scale / self._scale)
        self._scale = theme.scale
        self.viewport().update()

    @property
    def extent(self) -> QSizeF:
        return self._bounds.size()

    def picture(self) -> Picture:
        bounds, target = self._bounds, QRectF(0, 0, self._bounds.width(), self._bounds.height())
        return Picture(bounds.width(), bounds.height(), lambda painter: self.scene().render(painter, target, bounds))

    def _cell_of(self, node: int) -> tuple[_ShapeItem, int] | None:
        """The node's circle, or else a cell that names it."""
        cells = [
            (item, k)
            for item in self.shapes
            for k, cell in enumerate(item.figure.cells)
            if cell.node == node and cell.text
        ]
        return cells[0] if cells else None

    def _place_of(self, node: int) -> Any:
        found = self._cell_of(node)
        return found and found[0].pos() + found[0].boxes[found[1]].center()

    # The place and the zoom.

    def _fitting(self, area: QRectF | None = None) -> float:
        """The zoom at which the area, or the whole drawing, just fits."""
        area = self._bounds if area is None else area
        return min(self.viewport().width() / area.width(), self.viewport().height() / area.height())

    def _bring(self, point: QPointF, to: QPoint) -> None:
        shift = self.mapFromScene(point) - to
        self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() + shift.x())
        self.verticalScrollBar().setValue(self.verticalScrollBar().value() + shift.y())

    def first_sight(self) -> None:
        """All of it if that is legible; else a small diagram's path; else the top at a legible size."""
        if not self.shapes:
            return
        if self._fitting() >= LEGIBLE * min(theme.scale, 1) or not self.foldable:
            self._frame(self._bounds, self.largest_zoom)
            return
        path = [item for item in self.shapes if any(look.value is not None for look in item.looks)]
        is_whole = not any(cell.stub for item in self.shapes for cell in item.figure.cells)
        if is_whole and path and self._fitting(_around(path)) >= _STILL_READABLE:
            zoom = min(self._fitting(_around(path)), LEGIBLE * theme.scale)
            self._look_at(self._bounds, _around(path), zoom)
            return
        sight, least = self.viewport().size(), LEGIBLE * theme.scale
        top = [item for item in self.shapes if item.y() < self._bounds.top() + sight.height() / least]
        area = _around([self.shapes[0], *top])
        zoom = min(max(sight.width() / area.width(), least), theme.scale)
        leading = [item for item in top if item.figure.on_spine] or self.shapes[:1]
        self._look_at(area, _around(leading), zoom)

    def _look_at(self, area: QRectF, essential: QRectF, zoom: float) -> None:
        """As near the middle of the area as keeps the essential part in sight, or at least its top left."""
        half_width, half_height = self.viewport().width() / zoom / 2, self.viewport().height() / zoom / 2
        x = min(max(area.center().x(), essential.right() - half_width), essential.left() + half_width)
        y = min(max(area.center().y(), essential.bottom() - half_height), essential.top() + half_height)
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.centerOn(x, y)

    def _frame(self, area: QRectF, largest: float | None = None) -> None:
        zoom = min(self._fitting(area), largest or math.inf, LARGEST_FIT * theme.scale)
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.centerOn(area.center())

    def fit(self) -> None:
        if self.shapes:
            self.moved = True
            self._frame(self._bounds)

    def zoom(self, factor: float, about: QPoint | None = None) -> None:
        if self.shapes:
            about = self.viewport().rect().center() if about is None else about
            point, now = self.mapToScene(about), self.transform().m11()
            zoom = min(max(now * factor, min(self._fitting(), 0.2)), 5 * theme.scale)
            self.moved = True
            self.setTransform(QTransform.fromScale(zoom, zoom))
            self._bring(point, about)

    def reveal_marks(self) -> None:
        """Scroll to a marked cell, unless one is in sight."""
        marked = [item for item in self.shapes if any(look.marked for look in item.looks)]
        sight = self.mapToScene(self.viewport().rect()).boundingRect()
        if marked and not any(sight.contains(item.pos()) for item in marked):
            self.moved = True
            self.centerOn(marked[0])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self.moved:
            self.first_sight()

    # Input.

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(math.pow(1.0015, event.angleDelta().y()), event.position().toPoint())

    def _cell_at(self, position: QPoint) -> tuple[_ShapeItem, int] | None:
        point = self.mapToScene(position)
        hits = (
            (item, k) for item in self.shapes for k, box in enumerate(item.boxes) if box.contains(point - item.pos())
        )
        return next(hits, None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        position = event.position().toPoint()
        if self._pressed.isNull():
            return
        if (position - self._pressed).manhattanLength() > 4:
            self.moved = True
            return
        self._current = hit = self._cell_at(position)
        if hit and hit[0].figure.cells[hit[1]].stub:
            self._toggle(hit)
        else:
            self._choose(hit)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed = QPoint()
        if (hit := self._cell_at(event.position().toPoint())) and hit[0].figure.slot is None:
            self._toggle(hit)

    def _choose(self, hit: tuple[_ShapeItem, int] | None) -> None:
        self.moved |= hit is not None  # a detail pane may open, and the node should stay under the pointer
        self._anchor = hit[0].figure.cells[hit[1]].node if hit else None
        self.chosen.emit(self._anchor)

    def _toggle(self, hit: tuple[_ShapeItem, int]) -> None:
        cell = hit[0].figure.cells[hit[1]]
        if cell.stub or hit[0].figure.slot is None:
            self.moved, self._anchor = True, cell.node
            self.toggled.emit(cell.node, not cell.stub)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        zooms = {Qt.Key.Key_Plus: 1.25, Qt.Key.Key_Equal: 1.25, Qt.Key.Key_Minus: 0.8}
        if event.key() in ARROWS and self.shapes:
            self._step(ARROWS[Qt.Key(event.key())])
        elif event.key() in ACTIVATE and self._current:
            self._toggle(self._current)
        elif event.key() in zooms:
            self.zoom(zooms[Qt.Key(event.key())])
        elif event.key() == Qt.Key.Key_0:
            self.fit()
        else:
            super().keyPressEvent(event)

    def _step(self, direction: tuple[int, int]) -> None:
        """To the next circle or stub."""
        places = {
            (item, k): item.pos() + item.boxes[k].center()
            for item in self.shapes
            for k, cell in enumerate(item.figure.cells)
            if cell.stub or item.figure.slot is None
        }
        target = (
            nearest(places[self._current], direction, places) if self._current in places else next(iter(places), None)
        )
        if target:
            self._current = target
            self.ensureVisible(target[0], 60, 60)
            self._choose(target)
