"""Line charts with a logarithmic y axis, in pyqtgraph."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF

from explorer.figures.chart import NUMBER_TICKS, Chart, Dot, Series, Ticks
from explorer.gui import theme

_LEGEND_MARGINS = 92
"""Pixels beside the legend's text, for its markers and gaps."""


class _LogAxis(pg.AxisItem):
    """Labels as many of the given ticks as have room."""

    marks: Ticks = ()

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        gap = (
            (high - low)
            / max(size, 1)
            * QFontMetricsF(theme.font()).height()
            * (1.3 if self.orientation == "left" else 4)
        )
        kept: list[float] = []
        for place in (math.log10(value) for value, _ in self.marks):
            if low <= place <= high and (not kept or place - kept[-1] >= gap):
                kept.append(place)
        return [(1.0, kept)] if self.marks else super().tickValues(low, high, size)[:2]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        texts = {math.log10(value): text for value, text in self.marks}
        return [texts.get(value, f"{value:,.0f}" if value == round(value) else "") for value in values]


def _markers(series: Series) -> Any:
    colour = getattr(theme.colours, series.colour)
    style = {"symbol": series.symbol, "size": 8 * theme.scale, "pen": colour, "brush": colour}
    return pg.ScatterPlotItem(**style, hoverable=True, tip=lambda x, y, data: data, useCache=False)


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
        pg.PlotCurveItem(np.repeat(xs, 2), spread, pen=pg.mkPen(colour, width=1.2 * theme.scale), connect="pairs")
    )
    fills = [QColor(theme.colours.paper if dot.estimated else colour) for dot in dots]
    items.append(markers := _markers(series))
    markers.setData(xs, ys, brush=fills, data=[dot.tip for dot in dots])
    return items


class Plot(pg.GraphicsLayoutWidget):
    """An estimate has a hollow marker, a dashed line, and a word in the legend."""

    def __init__(self, name: str, small: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.chart: Chart | None = None
        self._small = small
        self._style: tuple[Any, ...] = ()
        self._drawn: dict[Series, list[Any]] = {}
        self._labels: tuple[Any, ...] = ()
        self.ci.setContentsMargins(2, 6, 10, 0)
        self.ci.setSpacing(0)
        self._axes = {side: _LogAxis(side) for side in ("left", "bottom")}
        self._plot = self.addPlot(row=0, col=0, axisItems=self._axes, enableMenu=False)
        self._plot.setMouseEnabled(False, False)
        self._plot.hideButtons()
        self._plot.showGrid(y=True, alpha=0.15)
        self._legend = pg.LegendItem(frame=False, verSpacing=-7, horSpacing=2)
        self._legend.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self._legend.setFlag(self._legend.GraphicsItemFlag.ItemIgnoresTransformations, False)  # or a PNG halves it
        self.addItem(self._legend, row=1, col=0)
        self.ci.layout.setRowStretchFactor(0, 1000)
        self._legend.layout.setContentsMargins(6, 0, 0, 0)

    def display(self, chart: Chart) -> None:
        """Points arrive one at a time, so only the series that changed are redrawn."""
        self.chart = chart
        if self._style != (style := (theme.colours, theme.scale, chart.x_title, chart.y_title)):
            self._style, self._drawn, self._labels = style, {}, ()
            self._plot.clear()
            self._restyle(chart)
        shown = [series for series in chart.series if series.dots]
        for series in self._drawn.keys() - set(shown):
            for item in self._drawn.pop(series):
                self._plot.removeItem(item)
        across: Callable[[float], float] = math.log10 if chart.log_x else float
        for series in shown:
            if series not in self._drawn:
                self._drawn[series] = _items(series, across)
                for item in self._drawn[series]:
                    self._plot.addItem(item, ignoreBounds=True)
        labels = [self._label(series) for series in shown]
        size = self._legend_size(labels)
        if self._labels != (labels, size):
            self._labels = labels, size
            self._legend.opts.update(labelTextSize=f"{size:.1f}pt")
            self._legend.clear()
            self._fill_legend(list(zip(shown, labels, strict=True)))
        if dots := [dot for series in shown for dot in series.dots]:
            self._frame(chart, dots, across)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if vars(self).get("chart") and self.chart:  # pyqtgraph resizes once while it is being built
            self.display(self.chart)

    def _legend_size(self, labels: list[str]) -> float:
        """The type's size in points. A legend wider than the plot would push the lines out of sight."""
        font, height = self._font(), math.ceil(len(labels) / 2)
        columns = labels[:height], labels[height:]
        needed = sum(max(map(QFontMetricsF(font).horizontalAdvance, column), default=1) for column in columns)
        return font.pointSizeF() * float(np.clip((self.width() - _LEGEND_MARGINS) / needed, 0.6, 1))

    def _fill_legend(self, entries: list[tuple[Series, str]]) -> None:
        """Two columns, filled downwards, so that the paper's three methods stand together."""
        height = math.ceil(len(entries) / 2)
        self._legend.setColumnCount(min(2, max(len(entries), 1)))
        for row in range(height):
            for series, label in entries[row::height]:
                self._legend.addItem(_markers(series), label)

    def _restyle(self, chart: Chart) -> None:
        c, font = theme.colours, self._font()
        size = f"{font.pointSizeF():.1f}pt"
        self.setBackground(c.paper)
        self._legend.opts.update(labelTextColor=c.text)
        self._axes["left"].marks, self._axes["bottom"].marks = (
            chart.y_ticks,
            NUMBER_TICKS if chart.log_x else (),
        )
        for side, title in (("left", chart.y_title), ("bottom", chart.x_title)):
            axis = self._axes[side]
            axis.enableAutoSIPrefix(False)
            axis.setTickFont(font)
            axis.setPen(c.dim)
            axis.setTextPen(c.dim)
            axis.setLabel("" if self._small else title, **{"font-size": size, "color": c.dim})

    def _font(self) -> QFont:
        return theme.font(0.9 / min(theme.scale, 1.35) ** 0.7 if self._small else 1)

    def _label(self, series: Series) -> str:
        guesses = [dot.estimated for dot in series.dots]
        if not any(guesses):
            return series.name
        if self._small:
            return f"{series.name} (est.)"
        return f"{series.name} (estimated)" if all(guesses) else f"{series.name} (dashed: est.)"

    def _frame(self, chart: Chart, dots: list[Dot], across: Callable[[float], float]) -> None:
        low = math.floor(math.log10(min(dot.low for dot in dots)))
        high = max(math.log10(max(dot.high for dot in dots)), low + 1)
        self._plot.setYRange(low, high, padding=0.07)
        self._plot.setXRange(across(min(dot.x for dot in dots)), across(max(dot.x for dot in dots)), padding=0.05)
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
    plot.grab()  # axes and the legend find their sizes when they are first painted
    plot.ci.layout.activate()
    plot.hide()
    return plot
