"""Run these under a display, with BNN_EXPLORER_PLATFORM=xcb on Linux, to count the drawing of real windows."""

import statistics
import time

import pytest
from PySide6.QtCore import QAbstractAnimation, QPoint
from PySide6.QtTest import QTest

from explorer import pipeline
from explorer.gui import theme
from explorer.gui.figures.scene_view import SceneView
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.words import duration
from explorer.workspace.lesson import Lesson
from tests.gui.conftest import open_window  # noqa: F401
from tests.gui.driver import LEFT, drawn_from, go, settle, wait_until

# ruff: noqa: F811

RUNNING = QAbstractAnimation.State.Running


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
    figure = go(open_window(example, live=True), "sdd").map.canvas
    times = pan_times(figure)
    report(f"pan on {example}'s map: median {duration(statistics.median(times))}, worst {duration(max(times))}")
    assert figure.sight.left < 1 / 3
    assert statistics.median(times) < 0.016


@pytest.mark.parametrize("page", ["overview", "sdd", "circuit"])
def test_the_frames_of_a_movement_are_quick(open_window, page, report, monkeypatch):
    window, times = open_window("housing", live=True), []
    go(window, page)
    monkeypatch.setattr(theme, "motion", True)
    for feature in (12, 6, 9, 12):
        window.repaint()
        window.doc.flip(feature)
        settle(window)
        window.doc.toggle(feature % 5)
        moving = [view for view in window.findChildren(SceneView) if view.movement.state() == RUNNING]
        window.repaint()
        for elapsed in range(10, 240, 25):
            began = time.perf_counter()
            for view in moving:
                view.movement.setCurrentTime(elapsed)
                view.repaint()
            times += [time.perf_counter() - began] * bool(moving)
    report(f"a frame of housing's {page}: median {duration(statistics.median(times))}, worst {duration(max(times))}")
    assert statistics.median(times) < 0.016


def test_a_million_nodes_have_their_map_within_a_second_of_compiling(open_window, report):
    window = open_window("housing", live=True)
    pane = go(window, "sdd").map
    window.doc.start(Lesson.of(Model.of(Network.random((25, 25, 1), 1))))
    wait_until(lambda: window.doc.results.ask(pipeline.sdd).done)
    compiled = time.perf_counter()
    wait_until(lambda: not pane.cover.isVisible())
    pane.canvas.repaint()
    seconds, nodes = time.perf_counter() - compiled, len(drawn_from(pane.canvas)[0].nodes)
    pan = statistics.median(pan_times(pane.canvas))
    report(f"the map of {nodes:,} nodes: painted {duration(seconds)} after compiling; a pan takes {duration(pan)}")
    window.doc.cancel()
    assert nodes > 1_000_000
    assert seconds < 1
    assert pan < 0.016


def test_pixel_figures_repaint_quickly_at_28_by_28(open_window, report):
    window, times = open_window("mnist", live=True), []
    for pixel in range(400, 420):
        window.doc.flip(pixel)
        settle(window)
        began = time.perf_counter()
        for figure in (window.entity.pad, window.shap.canvas, window.page().map.canvas):
            figure.repaint()
        times.append(time.perf_counter() - began)
    report(f"the pad, the heat map and the map of 784 pixels: repainted in {duration(statistics.median(times))}")
    assert statistics.median(times) < 0.025
