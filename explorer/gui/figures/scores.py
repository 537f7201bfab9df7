"""Charts with a row per player: bars, a waterfall, and a beeswarm. Their targets are the players' names."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from explorer.gui import theme
from explorer.gui.figures.figure import CENTRE, LEFT, RIGHT, Figure, Spot, draw_bit, draw_mark, pen, shortened, write
from explorer.model.players import Players
from explorer.shap.explanation import Explanation
from explorer.words import score, signed

_BITS = ("0", "1")
_START = "average label"


class _Rows(Figure):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.names: Sequence[str] = ()
        self.marked: Collection[str] = ()

    def _make_room(self, rows: int) -> None:
        self.setMinimumHeight(round(rows * self.line * 1.05) + 8)
        self.update()

    def _draw_name(self, painter: QPainter, band: QRectF, room: float, name: str, text: str) -> None:
        if name in self.marked:
            draw_mark(painter, band.adjusted(-3, 0.5, 3, -0.5))
        write(painter, QRectF(band.left(), band.top(), room, band.height()), text, theme.colours.text, RIGHT)


@dataclass(frozen=True)
class Style:
    waterfall: bool = False
    """Each bar starts where the last one ended, from the average label to the entity's."""
    by_size: bool = False
    fractions: bool = False


class Bars(_Rows):
    """One entity's scores. A ghost is the score that a player had before an edit."""

    def __init__(self) -> None:
        super().__init__("The scores")
        self.values = np.empty(0)
        self.errors: dict[str, float] = {}
        """Each estimated score's standard error. Its whisker reaches two of them either way."""
        self.irrelevant: Collection[str] = ()
        """The players in no sufficient reason. Their bars are hollow, and their numbers dim."""

    def display(
        self,
        found: Explanation,
        shown: Sequence[str],
        marked: Collection[str],
        look: Style,
        ghosts: Mapping[str, float],
    ) -> None:
        """`shown` has each player's value in words."""
        self.names, self.values, self.base = found.feature_names, found.values[0], float(found.base_values[0])
        self.shown, self.marked, self.look, self.ghosts = shown, marked, look, ghosts
        self.errors = {}
        if found.standard_errors is not None:
            self.errors = dict(zip(self.names, found.standard_errors[0].tolist(), strict=True))
        self.order = np.arange(len(self.names))
        if look.by_size:
            self.order = np.argsort(-np.abs(self.values).round(12), kind="stable")
        self._make_room(self._count)

    @property
    def _count(self) -> int:
        return len(self.names) + 2 if self.look.waterfall else len(self.names)

    @property
    def numbers(self) -> list[str]:
        if self.errors:
            return [f"≈ {signed(value)}" for value in self.values.tolist()]
        return [score(value, self.look.fractions) for value in self.values.tolist()]

    @property
    def _labels(self) -> list[str]:
        """A group is named with its category, where a feature has its bit beside it."""
        pairs = zip(self.names, self.shown, strict=True)
        return [name if shown in _BITS else f"{name}: {shown}" for name, shown in pairs]

    def natural_size(self) -> QSizeF:
        return QSizeF(self.widest([*self._labels, _START]) + 28 * self.line, self._count * 1.6 * self.line + 12)

    def snug_size(self) -> QSizeF | None:
        if not 0 < len(self.values) <= 12:
            return None
        return QSizeF(self.widest(self._labels) + 15 * self.line, 2.2 * self._count * self.line)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not len(self.values):
            return
        c, line, area, waterfall = theme.colours, self.line, _inset(area), self.look.waterfall
        pitch = min(area.height() / self._count, 2.6 * line)
        labels, numbers = self._labels, self.numbers
        room = self.widest([*labels, _START] if waterfall else labels)
        if not self.exporting:
            room = min(room, 0.53 * area.width())
            for k, shown in enumerate(self.shown):
                if shown not in _BITS and self.widest([labels[k]]) > room:
                    labels[k] = self.names[k]
        digits = self.widest(["−0.888", max(numbers, key=len)])
        left, right = area.left() + room + 1.9 * line, area.right() - digits - 0.4 * line
        starts, ends, low, high = self._extents()

        def x(value: float) -> float:
            return left + (right - left) * (value - low) / (high - low)

        def write_number(band: QRectF, text: str, colour: str) -> None:
            write(painter, QRectF(band.right() - digits, band.top(), digits, pitch), text, colour, RIGHT)

        top = area.center().y() - self._count * pitch / 2
        bands = [QRectF(area.left(), top + k * pitch, area.width(), pitch) for k in range(self._count)]
        seen, texts = self.in_sight(area), shortened(labels, room)
        for k, band in zip(self.order.tolist(), bands[1:-1] if waterfall else bands, strict=True):
            self.spots.append(Spot(band, self._tip(k), self.names[k]))
            if not band.intersects(seen):
                continue
            self._draw_name(painter, band, room, self.names[k], texts[k])
            if self.shown[k] in _BITS:
                side = min(line, pitch - 2)
                bit = QRectF(band.left() + room + 0.4 * line, band.center().y() - side / 2, side, side)
                draw_bit(painter, bit, self.shown[k] == "1", self.shown[k])
            bar = _bar(x(starts[k]), x(ends[k]), band, 0.66)
            colour, is_relevant = c.truth(self.values[k] >= 0), self.names[k] not in self.irrelevant
            if is_relevant:
                painter.fillRect(bar, QColor(colour))
            else:
                painter.setPen(pen(colour, theme.scale))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(bar)
            if self.names[k] in self.ghosts:
                painter.setPen(pen(c.text, theme.scale, dashed=True))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(_bar(x(starts[k]), x(starts[k] + self.ghosts[self.names[k]]), band, 0.8))
            if error := self.errors.get(self.names[k]):
                lower, upper = (x(np.clip(ends[k] + side * 2 * error, low, high)) for side in (-1, 1))
                painter.setPen(pen(c.text, 1.2 * theme.scale))
                painter.drawLine(QLineF(lower, band.center().y(), upper, band.center().y()))
            write_number(band, numbers[k], c.text if is_relevant else c.dim)
            if waterfall:
                painter.setPen(pen(c.dim))
                painter.drawLine(QLineF(x(ends[k]), bar.bottom(), x(ends[k]), bar.bottom() + pitch * 0.34))
        painter.setPen(pen(c.dim))
        for level in (0, 1) if waterfall else (0,):
            painter.drawLine(QLineF(x(level), top, x(level), bands[-1].bottom()))
        if waterfall:
            for band, name, value in ((bands[0], _START, self.base), (bands[-1], "sum", ends[self.order[-1]])):
                write(painter, QRectF(band.left(), band.top(), room, pitch), name, c.dim, RIGHT)
                write_number(band, score(value, self.look.fractions, sign=False), c.dim)
                painter.setBrush(QColor(c.text))
                painter.drawEllipse(QPointF(x(value), band.center().y()), 0.2 * line, 0.2 * line)

    def _extents(self) -> tuple[np.ndarray, np.ndarray, float, float]:
        """Where each bar starts and ends, and the two ends of the scale."""
        ends = self.values.copy()
        if self.look.waterfall:
            ends[self.order] = self.base + np.cumsum(self.values[self.order])
        starts = ends - self.values
        ghost_ends = starts + [self.ghosts.get(name, 0) for name in self.names]
        reached = np.concatenate([starts, ends, ghost_ends, [0]])
        if self.look.waterfall:
            return starts, ends, reached.min(), max(reached.max(), 1)
        step = 0.1 if np.abs(reached).max() > 0.05 else 0.01  # a scale that changes in steps lets flips be compared
        low, high = np.floor(reached.min() / step + 1e-9), max(np.ceil(reached.max() / step - 1e-9), 1)
        return starts, ends, low * step, high * step

    def _tip(self, k: int) -> str:
        name = self.names[k]
        tip = f"{name}\nis {self.shown[k]}, and scores {signed(self.values[k], 6)}"
        if name in self.errors:
            tip += f", an estimate with a standard error of {self.errors[name]:.2g}"
        if name in self.irrelevant:
            tip += "\nIt is irrelevant: in no sufficient reason for this label"
        return f"{tip}\nBefore: {signed(self.ghosts[name], 6)}" if name in self.ghosts else tip


def _inset(area: QRectF) -> QRectF:
    return area.marginsRemoved(QMarginsF(7, 4, 7, 4) * theme.scale)


def _bar(start: float, end: float, band: QRectF, thickness: float) -> QRectF:
    height = thickness * band.height()
    return QRectF(min(start, end), band.center().y() - height / 2, max(abs(end - start), 0.8), height)


class Beeswarm(_Rows):
    """Mean |score| beside every entity's score, largest first. A dot's target is its row of the table."""

    MAX_DOTS = 1000
    """Distinct entities that are drawn. The means use all."""

    def __init__(self) -> None:
        super().__init__("The whole data set")
        self.row: int | None = None
        self._dots = np.empty((0, 0, 2))

    def display(self, found: Explanation, players: Players, counts: np.ndarray, firsts: np.ndarray) -> None:
        """`firsts` has the first row of each distinct entity."""
        means = counts @ np.abs(found.values) / counts.sum()
        order = np.argsort(-means, kind="stable")
        self.distinct, self.rows = (
            len(firsts),
            firsts[np.linspace(0, len(firsts) - 1, min(len(firsts), self.MAX_DOTS)).astype(int)],
        )
        self.names, self.means = [found.feature_names[i] for i in order], means[order]
        self.scores, self.order = found.values, order
        self._describe = lambda row: players.describe(found.data[row])
        self.values, self.data = found.values[self.rows][:, order].T, found.data[self.rows][:, order].T
        self.reach = max(float(np.abs(found.values).max()), 1e-9)
        self.offsets = np.array([_swarm(values / self.reach) for values in self.values])
        self._make_room(round(1.5 * len(self.names)) + 2)

    def natural_size(self) -> QSizeF:
        return QSizeF(self.widest(self.names) + 42 * self.line, (2.2 * len(self.names) + 2) * self.line)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not self.names:
            return
        c, line, area = theme.colours, self.line, area.adjusted(7, 4, -10, -4)
        pitch = min((area.height() - 1.5 * line) / len(self.names), 4 * line)
        room = min(self.widest(self.names), area.width() * (1 if self.exporting else 0.33))
        bars = QRectF(area.left() + room + 8, area.top(), (area.width() - room) * 0.27, 1.5 * line)
        swarm = QRectF(bars.right() + 12, area.top(), area.right() - bars.right() - 12, 1.5 * line)
        write(painter, bars, "mean |score|", c.dim)
        for text, align in ((signed(-self.reach, 2), LEFT), ("0", CENTRE), (signed(self.reach, 2), RIGHT)):
            write(painter, swarm, text, c.dim, align)
        middles = swarm.bottom() + pitch * (np.arange(len(self.names)) + 0.5)
        scale = swarm.width() / 2 / self.reach
        dots = np.stack(
            [swarm.center().x() + self.values * scale, middles[:, None] + self.offsets * pitch * 0.42], axis=2
        )
        self._dots = self._dots if self.exporting else dots
        seen, texts = self.in_sight(area), shortened(self.names, room)
        digits = self.widest(["0.888"]) + 4
        for k, (name, mean) in enumerate(zip(self.names, self.means.tolist(), strict=True)):
            band = QRectF(area.left(), middles[k] - pitch / 2, area.width(), pitch)
            if not band.intersects(seen):
                continue
            self._draw_name(painter, band, room, name, texts[k])
            self.spots.append(Spot(band, f"{name}\nhas a mean |score| of {mean:.6f}", name))
            length = (bars.width() - digits) * mean / max(self.means[0], 1e-12)
            painter.fillRect(QRectF(bars.left(), middles[k] - 0.4 * line, length, 0.8 * line), c.tint(c.dim, 0.8))
            write(painter, QRectF(bars.left() + length + 4, band.top(), digits, pitch), f"{mean:.3f}", c.text)
            painter.setPen(pen(c.line))
            painter.drawLine(QLineF(swarm.center().x(), band.top(), swarm.center().x(), band.bottom()))
            for value in np.unique(self.data[k]).tolist():
                dot = pen(
                    (c.no, c.yes, c.green, c.gold, c.dim)[value % 5], (0.24 if len(self.rows) > 64 else 0.5) * line
                )
                dot.setCapStyle(Qt.PenCapStyle.RoundCap if value else Qt.PenCapStyle.SquareCap)
                painter.setPen(dot)
                painter.drawPointsNp(*np.ascontiguousarray(dots[k, self.data[k] == value].T))
            if self.row is not None:
                painter.setPen(pen(c.text, 0.11 * line))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawEllipse(
                    QPointF(swarm.center().x() + self.scores[self.row, self.order[k]] * scale, middles[k]),
                    0.36 * line,
                    0.36 * line,
                )

    def spot_at(self, point: QPointF) -> Spot | None:
        distances = np.hypot(*(self._dots - (point.x(), point.y())).transpose(2, 0, 1))
        if not distances.size or distances.min() > 0.36 * self.line:
            return super().spot_at(point)
        k, dot = np.unravel_index(distances.argmin(), distances.shape)
        shown = self._describe(self.rows[dot])[self.order[k]]
        tip = f"Row {self.rows[dot] + 1:,}\n{self.names[k]} is {shown}, and scores {signed(self.values[k, dot])}"
        return Spot(QRectF(), tip, int(self.rows[dot]))


def _swarm(positions: np.ndarray) -> np.ndarray:
    """Offsets in [-1, 1] that pile up dots at nearly the same place, alternately above and below."""
    bins = np.rint(positions * 60).astype(int)
    order = np.argsort(bins, kind="stable")
    ranks = np.empty(len(bins))
    ranks[order] = np.arange(len(bins)) - np.searchsorted(bins[order], bins[order])
    offsets = np.ceil(ranks / 2) * (-1) ** ranks
    return offsets / max(np.abs(offsets).max(), 4)
