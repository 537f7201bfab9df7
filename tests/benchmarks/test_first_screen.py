"""Run these under a display, with BNN_EXPLORER_PLATFORM=xcb on Linux, to count the drawing of real windows."""

import gc
import statistics
import time

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from explorer import pipeline
from explorer.figures.switches import Part
from explorer.gui import theme
from explorer.gui.figures.scene_view import SceneView
from explorer.workspace.stages import estimates
from tests.benchmarks.stalls import longest_stall, stall_during
from tests.gui.conftest import open_window  # noqa: F401
from tests.gui.driver import LEFT, click, drawn_from, settle, spot, wait_until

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


def test_a_stroke_on_mnist10_has_exact_scores_within_50_ms_and_then_its_circuit(started, report):
    window = started("paper")
    window.files.open_example("mnist10")
    settle(window)
    results, pad = window.doc.results, window.page().drawing.pad
    window.doc.pick(25)
    settle(window)
    way, scored = [spot(pad, 28 * row + 9) for row in range(6, 23)], []
    QTest.mousePress(pad, LEFT, pos=way[0])
    for point in way[1:]:
        before, start = window.doc.whole.entity, time.perf_counter()
        QTest.mouseMove(pad, point)
        wait_until(lambda: results.ask(estimates.scores).done)
        scored += [time.perf_counter() - start] * (window.doc.whole.entity != before)
        assert not results.ask(estimates.scores).result.explanation.estimated
    QTest.mouseRelease(pad, LEFT, pos=way[-1])
    released, followed = time.perf_counter(), None

    def follow():
        nonlocal followed
        wait_until(lambda: results.ask(pipeline.circuit).done)
        followed = time.perf_counter() - released
        settle(window)

    stall = stall_during(follow)
    report(
        f"a stroke on mnist10: exact scores in {milliseconds(scored)}; the circuit {followed * 1e3:.0f} ms later; "
        f"longest stall {stall * 1e3:.0f} ms"
    )
    assert len(scored) > 8
    assert statistics.median(scored) < 0.05
    assert stall < 0.05


def test_neither_page_stalls_on_opening(started, report):
    window = started("paper")
    steps = {
        "housing's Overview": lambda: window.files.open_example("housing"),
        "Speed": lambda: click(window.bar.buttons["speed"]),
        "the race": lambda: click(window.page().switch.buttons["timing"]),
        "sampling": lambda: click(window.page().switch.buttons["sampling"]),
        "the Overview again": lambda: click(window.bar.buttons["overview"]),
    }
    assert longest_stall(window, steps, report) < 0.05
