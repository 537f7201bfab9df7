"""Charts with a row per player: bars, a waterfall, and a beeswarm. Their targets are the players' names."""

from collections.abc import Collection, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from explorer.gui import theme
from explorer.gui.figures.figure import CENTRE, LEFT, RIGHT, Figure, Spot, draw_bit, draw_mark, pen, write
from explorer.model.players import Players
from explorer.shap.explanation import Explanation


def signed(value: float, digits: int = 3) -> str:
    text = f"{value:+.{digits}f}".replace("-", "−")
    return "0" if abs(value) < 1e-12 else text


class _Rows(Figure):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.names: Sequence[str] = ()
        self.marked: Collection[str] = ()

    def _make_room(self, rows: int) -> None:
        self.setMinimumHeight(round(rows * self.line * 0.98) + 8)
        self.update()

    def _draw_name(self, painter: QPainter, band: QRectF, room: float, name: str, tip: str) -> None:
        if name in self.marked:
            draw_mark(painter, band.adjusted(-3, 0.5, 3, -0.5))
        write(painter, QRectF(band.left(), band.top(), room, band.height()), name, theme.colours.text, RIGHT)
        self.spots.append(Spot(band, tip, name))


class Bars(_Rows):
    """One entity's scores. In a waterfall each bar starts where the last one ended."""

    def __init__(self) -> None:
        super().__init__("The scores")
        self.values = np.empty(0)

    def display(self, found: Explanation, shown: Sequence[str], marked: Collection[str], waterfall: bool) -> None:
        self.names, self.values, self.base = found.feature_names, found.values[0], float(found.base_values[0])
        self.shown, self.marked, self.waterfall = shown, marked, waterfall
        self._make_room(len(self.names) + 2 * waterfall)

    def natural_size(self) -> QSizeF:
        return QSizeF(
            self.widest([*self.names, "base value"]) + 28 * self.line,
            (len(self.names) + 2 * self.waterfall) * 1.6 * self.line + 12,
        )

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not len(self.values):
            return
        c, line, area = theme.colours, self.line, area.adjusted(7, 4, -7, -4)
        count = len(self.names) + 2 * self.waterfall
        pitch = min(area.height() / count, 2.6 * line)
        room = min(
            self.widest([*self.names, *["base value"] * self.waterfall]),
            area.width() * (1 if self.exporting else 0.47),
        )
        digits = self.widest(["−0.888"])
        left, right = area.left() + room + line + 14, area.right() - digits - 6
        ends = self.base + np.cumsum(self.values) if self.waterfall else self.values
        starts = ends - self.values
        low, high = (
            min(starts.min(), ends.min(), 0),
            max(starts.max(), ends.max(), 1 if self.waterfall else 0),
        )
        if not self.waterfall:  # a scale that changes in steps, so that flips can be compared
            low, high = np.floor(low * 10 + 1e-9) / 10, max(np.ceil(high * 10 - 1e-9) / 10, 0.1)

        def x(value: float) -> float:
            return left + (right - left) * (value - low) / (high - low)

        top = area.center().y() - count * pitch / 2
        bands = [QRectF(area.left(), top + k * pitch, area.width(), pitch) for k in range(count)]
        side = min(line, pitch - 3)
        rows = zip(bands[self.waterfall :], self.names, self.shown, self.values.tolist(), starts, ends, strict=False)
        for band, name, shown, value, start, end in rows:
            self._draw_name(painter, band, room, name, f"{name}\nis {shown}, and scores {signed(value, 6)}")
            if shown in ("0", "1"):
                draw_bit(
                    painter,
                    QRectF(band.left() + room + 6, band.center().y() - side / 2, side, side),
                    shown == "1",
                    shown,
                )
            bar = QRectF(x(min(start, end)), band.top() + pitch * 0.17, max(abs(x(end) - x(start)), 0.8), pitch * 0.66)
            painter.fillRect(bar, QColor(c.truth(value >= 0)))
            write(
                painter,
                QRectF(area.right() - digits, band.top(), digits, pitch),
                signed(value),
                c.text,
                RIGHT,
            )
            if self.waterfall:
                painter.setPen(pen(c.dim))
                painter.drawLine(QLineF(x(end), bar.bottom(), x(end), bar.bottom() + pitch * 0.34))
        painter.setPen(pen(c.dim))
        for level in (0, 1)[: 1 + self.waterfall]:
            painter.drawLine(QLineF(x(level), top, x(level), top + count * pitch))
        if self.waterfall:
            for band, name, value in (
                (bands[0], "base value", self.base),
                (bands[-1], "sum", float(ends[-1])),
            ):
                write(painter, QRectF(band.left(), band.top(), room, pitch), name, c.dim, RIGHT)
                write(
                    painter,
                    QRectF(area.right() - digits, band.top(), digits, pitch),
                    f"{abs(value):.3f}",
                    c.dim,
                    RIGHT,
                )
                painter.setBrush(QColor(c.text))
                painter.drawEllipse(QPointF(x(value), band.center().y()), 3, 3)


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
        seen = area if self.exporting else QRectF(self.visibleRegion().boundingRect())
        digits = self.widest(["0.888"]) + 4
        for k, (name, mean) in enumerate(zip(self.names, self.means.tolist(), strict=True)):
            band = QRectF(area.left(), middles[k] - pitch / 2, area.width(), pitch)
            if not band.intersects(seen):
                continue
            self._draw_name(painter, band, room, name, f"{name}\nhas a mean |score| of {mean:.6f}")
            length = (bars.width() - digits) * mean / max(self.means[0], 1e-12)
            painter.fillRect(QRectF(bars.left(), middles[k] - 0.4 * line, length, 0.8 * line), c.tint(c.dim, 0.8))
            write(painter, QRectF(bars.left() + length + 4, band.top(), digits, pitch), f"{mean:.3f}", c.text)
            painter.setPen(pen(c.line))
            painter.drawLine(QLineF(swarm.center().x(), band.top(), swarm.center().x(), band.bottom()))
            for value in np.unique(self.data[k]).tolist():
                dot = pen((c.no, c.yes, c.green, c.gold, c.dim)[value % 5], 3.4 if len(self.rows) > 64 else 7)
                dot.setCapStyle(Qt.PenCapStyle.RoundCap if value else Qt.PenCapStyle.SquareCap)
                painter.setPen(dot)
                painter.drawPointsNp(*np.ascontiguousarray(dots[k, self.data[k] == value].T))
            if self.row is not None:
                painter.setPen(pen(c.text, 1.6))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawEllipse(
                    QPointF(swarm.center().x() + self.scores[self.row, self.order[k]] * scale, middles[k]),
                    5,
                    5,
                )

    def spot_at(self, point: QPointF) -> Spot | None:
        distances = np.hypot(*(self._dots - (point.x(), point.y())).transpose(2, 0, 1))
        if not distances.size or distances.min() > 5:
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
