"""The map of an SDD, to zoom, drag, hover and walk with the keyboard."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPixmap, QRegion, QWheelEvent

from explorer.errors import counted
from explorer.figures.colours import Colours
from explorer.figures.map import scene
from explorer.figures.map.frame import Frame, Sight, type_size_for
from explorer.figures.map.places import SPOTS, SddMap
from explorer.figures.map.scene import Notes
from explorer.figures.marks import Box
from explorer.gui import theme
from explorer.gui.figures import marks
from explorer.gui.figures.figure import ACTIVATE, ARROWS, Figure, Spot
from explorer.logic.leaves import TRUE

_REST = 120
"""Milliseconds without a move, after which the nodes are drawn anew."""
_ROOMY = 30
"""A width, in multiples of the type's size."""
_ZOOM_KEYS = {Qt.Key.Key_Plus: 1.5, Qt.Key.Key_Equal: 1.5, Qt.Key.Key_Minus: 1 / 1.5}


def least_type() -> float:
    """The size, in pixels, down to which a map's type may shrink."""
    return theme.pixel_size() * min(max(0.75, 1 / theme.scale), 1)


@dataclass(frozen=True)
class _Terrain:
    """The nodes and edges as they were last drawn. A flip reuses them, and a drag or a zoom stretches them."""

    frame: Frame
    colours: Colours
    pixmap: QPixmap

    def place_in(self, frame: Frame) -> QRectF:
        old, clip = self.frame, self.frame.clip
        size = self.pixmap.deviceIndependentSize()
        left, right = frame.x(old.probability_at(clip.left + np.array([0, size.width()]))).tolist()
        top, bottom = frame.y(old.row_at(clip.top + np.array([0, size.height()]))).tolist()
        return QRectF(left, top, right - left, bottom - top)


class MapFigure(Figure):
    """Its targets are the SDD's nodes. A `brief` map has no names or numbers."""

    feature_chosen = Signal(str)

    def __init__(self, brief: bool = False) -> None:
        super().__init__("The map of the SDD")
        self.setMinimumSize(120, 100)
        self.brief = brief
        self.places: SddMap | None = None
        self.notes, self.sight = Notes(), Sight()
        self._terrain: _Terrain | None = None
        self._whole: _Terrain | None = None
        self._moving = QTimer(self, singleShot=True, interval=_REST)
        self._moving.timeout.connect(self.update)
        self._grip: tuple[QPointF, Sight] | None = None
        self._dragged = False

    def display(self, places: SddMap, notes: Notes | None = None) -> None:
        if places is not self.places:
            if self.places is None or (places.vtree, len(places.row)) != (self.places.vtree, len(self.places.row)):
                self.sight = Sight()
            self.places, self._terrain, self._whole = places, None, None
        self.notes = notes or Notes()
        self.current = self.notes.chosen
        self.update()

    def frame(self, area: QRectF | None = None, sight: Sight | None = None) -> Frame:
        assert self.places
        area = area or QRectF(self.rect())
        box = Box(area.left(), area.top(), area.width(), area.height())
        # Magnified type gives way where the map would be squeezed.
        size = box.width / _ROOMY
        if (
            not self.brief
            and (for_every_name := type_size_for(len(self.places.labels), box.height)) > 0.9 * least_type()
        ):
            size = min(size, for_every_name)
        lettering = marks.lettering(min(max(size, least_type()) / theme.pixel_size(), 1))
        return Frame(self.places, box, lettering, sight or self.sight, self.notes.columns, self.brief)

    def natural_size(self) -> QSizeF:
        assert self.places
        return QSizeF(*scene.natural_size(self.places, marks.lettering()))

    # Drawing.

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if self.places is None:
            return
        c = theme.colours
        if self.exporting:
            marks.paint(painter, scene.scene(self.frame(area, Sight()), self.notes, c))
            return
        frame = self.frame(area)
        marks.paint(painter, scene.grid(frame, self.notes.marked, c))
        self._draw_terrain(painter, frame)
        marks.paint(painter, scene.overlay(frame, self.notes, c))

    def _draw_terrain(self, painter: QPainter, frame: Frame) -> None:
        terrain = self._terrain
        if terrain is None or terrain.colours != theme.colours or not (self._moving.isActive() or self._fits(frame)):
            terrain = self._terrain = self._rendered(frame)
            if frame.sight.zoom == 1:
                self._whole = terrain
        clip, place = marks.rectangle(frame.clip), terrain.place_in(frame)
        painter.save()
        if self._whole and not self._fits(frame):  # a rough picture of what is coming into sight
            painter.setClipRegion(QRegion(clip.toRect()).subtracted(QRegion(place.toRect())))
            painter.drawPixmap(self._whole.place_in(frame), self._whole.pixmap, QRectF(self._whole.pixmap.rect()))
        painter.setClipRect(clip)
        painter.drawPixmap(place, terrain.pixmap, QRectF(terrain.pixmap.rect()))
        painter.restore()

    def _fits(self, frame: Frame) -> bool:
        if self._terrain is None or self._terrain.pixmap.devicePixelRatio() != self.devicePixelRatioF():
            return False
        drawn = self._terrain.frame
        return (drawn.clip, drawn.sight) == (frame.clip, frame.sight)

    def _rendered(self, frame: Frame) -> _Terrain:
        clip, ratio = frame.clip, self.devicePixelRatioF()
        pixmap = QPixmap(round(clip.width * ratio), round(clip.height * ratio))
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(-clip.left, -clip.top)
            marks.paint(painter, scene.terrain(frame, theme.colours))
        return _Terrain(frame, theme.colours, pixmap)

    # What is where.

    def position_of(self, node: int) -> QPointF:
        x, y, _ = self.frame().circles(np.array([node]))[0].tolist()
        return QPointF(x, y)

    def spot_at(self, point: QPointF) -> Spot | None:
        if self.places is None:
            return None
        frame = self.frame()
        node = frame.node_at(point.x(), point.y()) if marks.rectangle(frame.clip).contains(point) else None
        if node is not None:
            return Spot(QRectF(), self._about(self.places, node), node)
        row = self._row_at(point)
        is_wanted = self.brief or point.x() < frame.area.left + frame.name_room
        return Spot(QRectF(), self.places.labels[row]) if row is not None and is_wanted else None

    def _row_at(self, point: QPointF) -> int | None:
        frame = self.frame()
        row = int(np.floor(frame.row_at(point.y())))
        return row if 0 <= row < len(frame.places.labels) else None

    @staticmethod
    def _about(places: SddMap, node: int) -> str:
        flow = places.flow[node]
        if node <= TRUE:
            return f"Label {node}: {100 * flow:.3g}% of entities end here"
        lines = [f"A decision on {places.labels[places.row[node]]}"]
        lines.append(f"From here, label 1 has probability {places.probability[node]:.3f}")
        if flow > 0 or places.estimated:
            lines.append(f"{100 * flow:.3g}% of entities pass through")
        else:
            lines.append("No entity of this distribution comes here")
        spot = places.spots(np.array([node]))[0]
        if others := int(places.spot_starts[spot + 1] - places.spot_starts[spot]) - 1:
            lines.append(f"It shares its spot with {counted(others, 'other node')}: zoom in to spread them")
        return "\n".join(lines)

    # Moving.

    def look_at(self, sight: Sight) -> None:
        self.sight = sight
        self.setCursor(Qt.CursorShape.OpenHandCursor if sight.zoom > 1 else Qt.CursorShape.ArrowCursor)
        self._moving.start()
        self.update()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        if self.places is not None:
            plot = self.frame().plot
            about = marks.rectangle(plot).center() if about is None else about
            across, down = (about.x() - plot.left) / plot.width, (about.y() - plot.top) / plot.height
            self.look_at(self.sight.zoomed(factor, across, down))

    def fit(self) -> None:
        self.look_at(Sight())

    def reveal(self, node: int) -> None:
        """Bring a node to the middle, unless it is in sight."""
        if self.places is not None and self.places.has(node):
            frame, point = self.frame(), self.position_of(node)
            if not marks.rectangle(frame.clip).contains(point):
                shift = point - marks.rectangle(frame.plot).center()
                self.look_at(self.sight.moved(shift.x() / frame.plot.width, shift.y() / frame.plot.height))

    # Input.

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.002 ** event.angleDelta().y(), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.places is not None:
            self._grip, self._dragged = (event.position(), self.sight), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip:
            (start, sight), plot = self._grip, self.frame().plot
            shift = start - event.position()
            self._dragged |= shift.manhattanLength() > 4
            if self._dragged:
                self.look_at(sight.moved(shift.x() / plot.width, shift.y() / plot.height))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        grip, self._grip = self._grip, None
        if grip is None or self._dragged:
            return
        frame, spot = self.frame(), self.spot_at(event.position())
        node, row = spot.target if spot else None, self._row_at(event.position())
        names_end = frame.area.left + frame.name_room + frame.lettering.size
        on_a_name = not self.brief and event.position().x() < names_end and frame.places.vtree.is_right_linear
        if node is None and row is not None and on_a_name:
            self.feature_chosen.emit(frame.places.labels[row])
        else:
            self.chosen.emit(node)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.zoom(2, event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if self.places is None or key in ACTIVATE:
            event.ignore()
        elif key in ARROWS:
            self.current = self._neighbour(self.places, *ARROWS[key])
            self.chosen.emit(self.current)
        elif key in _ZOOM_KEYS:
            self.zoom(_ZOOM_KEYS[key])
        elif key == Qt.Key.Key_0:
            self.fit()
        else:
            event.ignore()

    def _neighbour(self, places: SddMap, across: int, down: int) -> int:
        """The next node of the row, or the nearest decision node of the next row that has one."""
        if self.current is None or not places.has(self.current):
            return places.root
        row = int(places.row[self.current])
        while 0 <= (row := row + down) < len(places.labels):
            nodes = places.nodes[places.spot_starts[row * SPOTS] : places.spot_starts[(row + 1) * SPOTS]]
            nodes = nodes[nodes >= places.first]
            if across:
                place = int(np.argmax(nodes == self.current)) + across
                return int(nodes[place]) if 0 <= place < len(nodes) else self.current
            if len(nodes):
                return int(nodes[np.argmin(np.abs(places.probability[nodes] - places.probability[self.current]))])
        return self.current
