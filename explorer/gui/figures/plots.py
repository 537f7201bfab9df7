"""Line charts with a logarithmic y axis, in pyqtgraph."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QSizePolicy

from explorer.figures.chart import NUMBER_TICKS, Chart, Dot, Series, Ticks
from explorer.figures.compose import wrapped
from explorer.figures.scene import Text
from explorer.gui import theme
from explorer.gui.figures.painting import paint

_LABELS = 0.28
"""The share of the width that the lines' names may take."""


class _LogAxis(pg.AxisItem):
    """Labels as many of the given ticks as have room."""

    marks: Ticks = ()

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        gap = (
            (high - low)
            / max(size, 1)
            * QFontMetricsF(theme.font()).height()
            * (1.8 if self.orientation == "left" else 4)
        )
        kept: list[float] = []
        for place in (math.log10(value) for value, _ in self.marks):
            if low <= place <= high and (not kept or place - kept[-1] >= gap):
                kept.append(place)
        return [(1.0, kept)] if self.marks else super().tickValues(low, high, size)[: 2 if size > 300 else 1]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        texts = {math.log10(value): text for value, text in self.marks}
        return [texts.get(value, f"{value:,.0f}" if value == round(value) else "") for value in values]


def _items(series: Series, across: Callable[[float], float]) -> list[Any]:
    """Its lines, the spread of each point, and its markers."""
    dots, colour = series.dots, getattr(theme.colours, series.colour)
    xs, ys = [across(dot.x) for dot in dots], [math.log10(dot.y) for dot in dots]
    guessed = [a.estimated or b.estimated for a, b in pairwise(dots)]
    items = []
    for dashed in set(guessed):
        line = pg.mkPen(colour, width=2 * theme.scale, style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        items.append(pg.PlotCurveItem(xs, ys, pen=line, connect=np.array([*guessed, dashed]) == dashed, antialias=True))
    spread = [math.log10(value) for dot in dots for value in (dot.low, dot.high)]
    items.append(
        pg.PlotCurveItem(
            np.repeat(xs, 2), spread, pen=pg.mkPen(colour, width=1.2 * theme.scale), connect="pairs", antialias=True
        )
    )
    fills = [QColor(theme.colours.paper if dot.estimated else colour) for dot in dots]
    look = {"symbol": series.symbol, "size": 8 * theme.scale, "pen": colour, "brush": fills, "useCache": False}
    tips = {"hoverable": True, "data": [dot.tip for dot in dots], "tip": lambda x, y, data: data}
    return [*items, pg.ScatterPlotItem(xs, ys, antialias=True, **look, **tips)]


def _spread(middles: list[float], heights: list[float], bottom: float) -> list[float]:
    """The tops of boxes that would like these middles, given from the top down, so that none covers another."""
    tops, free = [], 0.0
    for middle, height in zip(middles, heights, strict=True):
        tops.append(max(middle - height / 2, free))
        free = tops[-1] + height
    for k in reversed(range(len(tops))):
        bottom = tops[k] = min(tops[k], bottom - heights[k])
    return tops


def _inside(series: Series, end: QPointF, is_highest: bool) -> Text:
    """A small plot has no margin for names. The highest line's stands before its end, and any other's above it."""
    em, c = theme.pixel_size(), theme.colours
    x, y = (end.x() - 1.5 * em, end.y()) if is_highest else (end.x() + 0.3 * em, end.y() - 1.1 * em)
    return Text(x, y, series.name, getattr(c, series.colour), em, "end", bold=True, halo=c.paper)


class _Names(pg.GraphicsObject):
    """Lies over the whole plot."""

    def __init__(self) -> None:
        super().__init__()
        self.area = QRectF()
        self.texts: list[Text] = []

    def display(self, area: QRectF, texts: list[Text]) -> None:
        self.prepareGeometryChange()
        self.area, self.texts = area, texts
        self.update()

    def boundingRect(self) -> QRectF:
        return self.area

    def paint(self, painter: QPainter, *_: Any) -> None:
        paint(painter, self.texts)


class Plot(pg.GraphicsLayoutWidget):
    """Each line has its name at its end. An estimate has a hollow marker and a dashed line."""

    def __init__(self, name: str, small: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.chart: Chart | None = None
        self._small = small
        self._style: tuple[Any, ...] = ()
        self._drawn: dict[Series, list[Any]] = {}
        self._labels: dict[Series, list[Text]] = {}
        self.names = _Names()
        self.scene().addItem(self.names)
        self.ci.setSpacing(0)
        self._axes = {side: _LogAxis(side) for side in ("left", "bottom")}
        self._plot = self.addPlot(row=0, col=0, axisItems=self._axes, enableMenu=False)
        self._plot.setMouseEnabled(False, False)
        self._plot.hideButtons()
        self._plot.showGrid(y=True, alpha=0.6)
        self._plot.vb.sigTransformChanged.connect(self._place_labels)

    def display(self, chart: Chart) -> None:
        """Points arrive one at a time, so only the series that changed are redrawn."""
        self.chart = chart
        if self._style != (style := (theme.colours, theme.scale, chart.x_title, chart.y_title)):
            self._style, self._drawn = style, {}
            self._plot.clear()
            self._restyle(chart)
        shown = [series for series in chart.series if series.dots]
        for series in self._drawn.keys() - set(shown):
            for item in self._drawn.pop(series):
                self._plot.removeItem(item)
        for series in shown:
            if series not in self._drawn:
                self._drawn[series] = _items(series, self._across)
                for item in self._drawn[series]:
                    self._plot.addItem(item, ignoreBounds=True)
        if dots := [dot for series in shown for dot in series.dots]:
            self._frame(chart, dots)
        self._label(shown)
        self.setAccessibleDescription("\n".join(f"{each.name}. {each.dots[-1].tip}" for each in shown))

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if vars(self).get("chart") and self.chart:  # pyqtgraph resizes once while it is being built
            self.display(self.chart)

    def _across(self, x: float) -> float:
        return math.log10(x) if self.chart and self.chart.log_x else x

    def _label(self, shown: list[Series]) -> None:
        """The names stand in a margin on the right. They are large, and have the last values, where there is room."""
        style, self._labels = theme.style(), {}
        lines_each = self.height() / (max(len(shown), 1) * style.line)
        size = style.large if lines_each > 6 else style.size
        room = max(_LABELS * self.width(), 6 * size)
        for series in shown:
            lines = [(line, True) for line in wrapped(series.name, room, style, size, bold=True)]
            lines += [(series.ends_at, False)] if series.ends_at and lines_each > len(lines) + 2 else []
            colour = getattr(style.colours, series.colour)
            self._labels[series] = [
                Text(0, 1.25 * size * (k + 0.6), line, colour, size, bold=bold) for k, (line, bold) in enumerate(lines)
            ]
        widths = [text.box.width for texts in self._labels.values() for text in texts]
        margin = 0 if self._small else max(widths, default=0) + 0.8 * style.size
        self.ci.setContentsMargins(0 if self._small else 2, 0.7 * style.size, margin, 0)
        self._place_labels()

    def _place_labels(self) -> None:
        view = self._plot.vb
        ends = {
            series: view.mapViewToScene(QPointF(self._across(series.dots[-1].x), math.log10(series.dots[-1].y)))
            for series in self._labels
        }
        order = sorted(ends, key=lambda series: ends[series].y())
        if self._small:
            self.names.display(QRectF(self.rect()), [_inside(each, ends[each], each is order[0]) for each in order])
            return
        heights = [last.y + 0.75 * last.size for *_, last in map(self._labels.__getitem__, order)]
        tops = _spread([ends[series].y() for series in order], heights, self.height())
        x, placed = view.sceneBoundingRect().right() + 4 * theme.scale, zip(order, tops, strict=True)
        texts = [replace(text, x=x, y=top + text.y) for series, top in placed for text in self._labels[series]]
        self.names.display(QRectF(self.rect()), texts)

    def _restyle(self, chart: Chart) -> None:
        c, font = theme.colours, self._font()
        size = f"{font.pointSizeF():.1f}pt"
        self.setBackground(c.paper)
        self._axes["left"].marks, self._axes["bottom"].marks = (
            chart.y_ticks,
            NUMBER_TICKS if chart.log_x else (),
        )
        for side, title in (("left", chart.y_title), ("bottom", chart.x_title)):
            axis = self._axes[side]
            axis.enableAutoSIPrefix(False)
            axis.setZValue(-1000)  # so that its grid lies under the lines
            axis.setTickFont(font)
            axis.setPen(c.line)
            axis.setStyle(tickLength=0 if side == "bottom" else -5, tickTextOffset=6, tickAlpha=150)
            axis.setTextPen(c.dim)
            axis.setLabel("" if self._small else title, **{"font-size": size, "color": c.dim})

    def _font(self) -> QFont:
        return theme.font(0.9 if self._small else 1)

    def _frame(self, chart: Chart, dots: list[Dot]) -> None:
        low = math.floor(math.log10(min(dot.low for dot in dots)))
        high = max(math.log10(max(dot.high for dot in dots)), low + 1)
        self._plot.setYRange(low, high, padding=0.05)
        xs = [self._across(dot.x) for dot in dots]
        self._plot.setXRange(min(xs), max(xs), padding=0.04)
        labels = [text for value, text in chart.y_ticks if low - 1 <= math.log10(value) <= high + (high - low) * 0.07]
        metrics = QFontMetricsF(self._font())
        title = 0 if self._small else 1.4 * metrics.height()
        self._axes["left"].setWidth(max(map(metrics.horizontalAdvance, labels), default=0) + 10 * theme.scale + title)


def laid_out(chart: Chart) -> Plot:
    """For a file. pyqtgraph lays a chart out only in a widget, so this makes one that is never on the screen."""
    plot = Plot(chart.y_title)
    plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    plot.resize(round(860 * theme.scale), round(520 * theme.scale))
    plot.show()
    plot.display(chart)
    plot.grab()  # the axes find their sizes when they are first painted
    plot.ci.layout.activate()
    plot.hide()
    return plot
