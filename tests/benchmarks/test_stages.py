"""Run these under a display, with BNN_EXPLORER_PLATFORM=xcb on Linux, to count the drawing of real windows."""

import statistics
import time

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from explorer.gui.figures.scene_view import SceneView
from explorer.workspace.lesson import Selection
from tests.benchmarks.test_first_screen import milliseconds, started, timed  # noqa: F401
from tests.gui.conftest import open_window  # noqa: F401
from tests.gui.driver import click, flip, go, settle

# ruff: noqa: F811

VIEWS = [
    ("network", "auto"),
    ("formula", "auto"),
    ("cnf", "auto"),
    ("sdd", "auto"),
    ("sdd", "map"),
    ("circuit", "auto"),
]


def frames_of(window):
    """The time of three frames of whatever is moving."""
    moving = [view for view in window.findChildren(SceneView) if view.isVisible()]

    def show(share):
        for view in moving:
            view.movement.setCurrentTime(round(share * view.movement.duration()))

    for view in moving:
        view.movement.start()
    times = [timed(lambda share=share: show(share)) for share in (0.25, 0.5, 0.75)]
    show(1)
    return times


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_a_flip_on_housing_is_shown_at_once_and_moves_smoothly(started, size, seed, report):
    """Timed until every result has come, Graphviz's layout too. Network and Formula have their inspector open."""
    window, rng, medians = started("housing", size), np.random.default_rng(seed), []
    window.doc.select(Selection("neuron", 0))

    def flipped(feature):
        flip(window, feature)
        while window.doc.results.working:
            QApplication.processEvents()

    for page, companion in VIEWS:
        go(window, page, companion=companion)
        flips, frames = [], []
        for feature in rng.integers(5, 13, size=20).tolist():
            flips.append(timed(lambda feature=feature: flipped(feature)))
            frames += frames_of(window)
            settle(window)
        name = "map" if companion == "map" else page
        report(f"{name} at {size[0]}×{size[1]}: a flip {milliseconds(flips)}; a frame {milliseconds(frames)}")
        medians.append((statistics.median(flips), statistics.median(frames)))
    assert (np.max(medians, axis=0) < (0.03, 0.016)).all()


def test_the_steps_move_smoothly(started, report):
    window, frames = started("majority"), []
    for page, name in (("sdd", "sdd-from-tree"), ("sdd", "sdd-from-cnf"), ("circuit", "circuit")):
        window.doc.change(derivation=name, step=1)
        stepper = go(window, page).steps.stepper
        while stepper.number < stepper.count:
            click(stepper.forward)
            settle(window)
            frames += frames_of(window)
    report(f"a frame of a step: {milliseconds(frames)}")
    assert statistics.median(frames) < 0.016


def test_no_form_of_a_stage_stalls_on_opening(started, report):
    """The first time, which builds its widgets. The time is that of the window's own thread."""
    window, stalls = started("housing"), {}

    def longest_turn(act):
        turns = []
        while window.doc.results.working or len(turns) < 4:
            start = time.thread_time()
            act()
            turns.append(time.thread_time() - start)
            act = QApplication.processEvents
            time.sleep(0.002)
        return max(turns)

    for page in dict(VIEWS):
        stalls[page] = longest_turn(lambda page=page: click(window.bar.buttons[page]))
        for form, segment in list(window.page().switch.buttons.items())[1:]:
            stalls[f"its {form} ({page})"] = longest_turn(lambda segment=segment: click(segment))
    report("opening: " + "; ".join(f"{name} {stall * 1e3:.0f} ms" for name, stall in stalls.items()))
    assert max(stalls.values()) < 0.05
