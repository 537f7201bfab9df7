"""Run these under a display, with BNN_EXPLORER_PLATFORM=xcb on Linux, to count the drawing of real windows."""

import statistics
import time

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from explorer import pipeline
from explorer.figures.map.picture import map_figure
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.words import duration
from explorer.workspace.lesson import Lesson
from tests.gui.charted import inside
from tests.gui.conftest import open_window  # noqa: F401
from tests.gui.driver import LEFT, go, wait_until

# ruff: noqa: F811


def pan_times(figure):
    """Seconds from each move of a drag until the map has been repainted."""
    figure.zoom(3)
    figure.repaint()
    start, times = figure.rect().center(), []
    QTest.mousePress(figure, LEFT, pos=start)
    for k in range(1, 61):
        began = time.perf_counter()
        QTest.mouseMove(figure, start + QPoint(3 * k, 2 * k))
        figure.repaint()
        times.append(time.perf_counter() - began)
    QTest.mouseRelease(figure, LEFT, pos=start)
    return times


@pytest.mark.parametrize("example", ["housing", "digits"])
def test_the_map_pans_within_a_frame(open_window, example, report):
    figure = go(open_window(example, live=True), "sdd", companion="map").map.canvas
    times = pan_times(figure)
    report(f"pan on {example}'s map: median {duration(statistics.median(times))}, worst {duration(max(times))}")
    assert figure.sight.left < 1 / 3
    assert statistics.median(times) < 0.016


def test_a_million_nodes_have_their_map_within_a_second_of_compiling(open_window, report):
    window = open_window("housing", live=True)
    pane = go(window, "sdd", companion="map").map
    window.doc.start(Lesson.of(Model.of(Network.random((25, 25, 1), 1))))
    wait_until(lambda: window.doc.results.ask(pipeline.sdd).done)
    compiled = time.perf_counter()
    wait_until(lambda: not pane.cover.isVisible())
    pane.canvas.repaint()
    seconds, nodes = time.perf_counter() - compiled, len(inside(pane.canvas.figure, map_figure)[0].nodes)
    pan = statistics.median(pan_times(pane.canvas))
    report(f"the map of {nodes:,} nodes: painted {duration(seconds)} after compiling; a pan takes {duration(pan)}")
    window.doc.cancel()
    assert nodes > 1_000_000
    assert seconds < 1
    assert pan < 0.016


def test_pixel_figures_repaint_quickly_at_28_by_28(open_window, report):
    window, times = open_window("mnist", live=True), []
    drawing, sdd_map = window.page().drawing, go(window, "sdd", companion="map").map
    for pixel in range(400, 420):
        window.doc.flip(pixel)
        times.append(0)
        for page, figures in (("overview", [drawing.pad, drawing.heat.canvas]), ("sdd", [sdd_map.canvas])):
            go(window, page)
            assert all(figure.isVisible() for figure in figures)
            began = time.perf_counter()
            for figure in figures:
                figure.repaint()
            times[-1] += time.perf_counter() - began
    report(f"the pad, the heat map and the map of 784 pixels: repainted in {duration(statistics.median(times))}")
    assert statistics.median(times) < 0.025
