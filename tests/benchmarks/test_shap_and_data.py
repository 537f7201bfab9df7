"""Run these under a display, with BNN_EXPLORER_PLATFORM=xcb on Linux, to count the drawing of real windows."""

import statistics
from functools import partial

import numpy as np

from explorer.gui.figures.scene_view import SceneView
from explorer.gui.pages import data, shap
from explorer.gui.views.base import Cover
from explorer.runtime.jobs import Job
from tests.benchmarks.stalls import longest_stall
from tests.benchmarks.test_first_screen import milliseconds, started, timed  # noqa: F401
from tests.gui.conftest import open_window  # noqa: F401
from tests.gui.driver import click, flip, go, settle, wait_until

# ruff: noqa: F811

QUESTIONS = [(page, key) for page, module in (("shap", shap), ("data", data)) for key in module.QUESTIONS]


def test_a_flip_on_housing_shows_its_values_at_once(started, seed, report):
    window, rng, medians = started("housing"), np.random.default_rng(seed), {}
    window.doc.inquire(kept=window.doc.results.players.names, orders=400, radius=2)
    for page, key in QUESTIONS:
        view, flips, frames = go(window, page, **{f"{page}_view": key}).view_of(key), [], []
        covers, canvases = view.findChildren(Cover), view.findChildren(SceneView)

        def flipped(feature, covers=covers):
            flip(window, feature)
            if any(cover.isVisible() for cover in covers):
                wait_until(lambda: not any(cover.isVisible() for cover in covers))

        for feature in rng.integers(5, 13, size=20).tolist():
            flips.append(timed(lambda feature=feature: flipped(feature)))
            frames.append(timed(lambda: [each.movement.setCurrentTime(120) for each in canvases]))  # noqa: B023
            settle(window)
        report(f"{page}, {key}: a flip {milliseconds(flips)}; a frame {milliseconds(frames)}")
        medians[key] = statistics.median(flips), statistics.median(frames)
    assert max(seconds for seconds, _ in medians.values()) < 0.03
    assert max(seconds for _, seconds in medians.values()) < 0.016


def test_no_question_stalls_on_opening(started, report):
    window = started("housing")
    window.doc.runner.submit("analysis", ready := Job(int))  # the program starts this worker once it is idle
    wait_until(lambda: ready.done)

    def show(page, key):
        is_open = window.doc.lesson.layout.page == page
        click(window.page().switch.buttons[key] if is_open else window.bar.buttons[page])

    assert longest_stall(window, {key: partial(show, page, key) for page, key in QUESTIONS}, report) < 0.05
