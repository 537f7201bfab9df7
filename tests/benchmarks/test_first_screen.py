"""Run these under a display, with BNN_EXPLORER_PLATFORM=xcb on Linux, to count the drawing of real windows."""

import gc
import statistics
import time
from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from explorer.figures.switches import Part
from explorer.gui import theme
from explorer.gui.figures.scene_view import SceneView
from tests.gui.conftest import open_window  # noqa: F401
from tests.gui.driver import LEFT, click, drawn_from, settle, spot

# ruff: noqa: F811


@pytest.fixture
def started(open_window, monkeypatch):
    def start(example, size=(1280, 720)):
        window = open_window(example, live=True)
        window.resize(*size)
        settle(window)
        monkeypatch.setattr(theme, "motion", True)
        gc.freeze()  # as the program does once it has started
        return window

    return start


def timed(action):
    """With the painting that it causes."""
    start = time.perf_counter()
    action()
    QApplication.processEvents()
    return time.perf_counter() - start


def milliseconds(times):
    return f"median {statistics.median(times) * 1e3:.1f} ms, worst {max(times) * 1e3:.1f} ms"


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_a_flip_on_housing_shows_its_values_at_once_and_moves_smoothly(started, size, seed, report):
    window, rng = started("housing", size), np.random.default_rng(seed)
    table, flips, frames = window.page().table.canvas, [], []

    def flip(position):
        click(table, position)
        while not drawn_from(table)[0].scores:
            QApplication.processEvents()

    for feature in rng.integers(5, 13, size=30).tolist():
        position = spot(table, Part(window.doc.model.feature_names[feature], "switch"))
        flips.append(timed(lambda position=position: flip(position)))
        assert drawn_from(table)[0].chances[-1] == window.doc.results.label
        moving = [view for view in window.findChildren(SceneView) if view.isVisible()]
        for moment in (60, 120, 180):
            frames.append(timed(lambda: [view.movement.setCurrentTime(moment) for view in moving]))  # noqa: B023
        settle(window)
    report(f"housing's Overview at {size[0]}×{size[1]}: a flip {milliseconds(flips)}; a frame {milliseconds(frames)}")
    assert statistics.median(flips) < 0.03
    assert statistics.median(frames) < 0.016


def test_a_stroke_on_mnist_follows_the_pointer(started, report):
    window = started("mnist")
    view = window.page().drawing
    click(view.clear)
    settle(window)
    way = [spot(view.pad, 28 * row + column) for row in (6, 12, 18) for column in range(4, 24, 2)]
    QTest.mousePress(view.pad, LEFT, pos=way[0])
    moves = [timed(lambda point=point: QTest.mouseMove(view.pad, point)) for point in way[1:]]
    QTest.mouseRelease(view.pad, LEFT, pos=way[-1])
    report(f"one move of a stroke on mnist: {milliseconds(moves)}")
    assert sum(window.doc.lesson.entity) > 100
    assert statistics.median(moves) < 0.05


def test_neither_page_stalls_on_opening(started, report):
    window, beats = started("paper"), []
    timer = QTimer(interval=1)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    steps = {
        "housing's Overview": lambda: window.files.open_example("housing"),
        "Speed": lambda: click(window.bar.buttons["speed"]),
        "the race": lambda: click(window.page().switch.buttons["timing"]),
        "sampling": lambda: click(window.page().switch.buttons["sampling"]),
        "the Overview again": lambda: click(window.bar.buttons["overview"]),
    }
    stalls = {}
    for name, step in steps.items():
        beats[:] = [time.perf_counter()]
        step()
        settle(window)
        stalls[name] = max(b - a for a, b in pairwise([*beats, time.perf_counter()]))
    report("longest stall: " + "; ".join(f"{name} {stall * 1e3:.0f} ms" for name, stall in stalls.items()))
    assert max(stalls.values()) < 0.05
