"""A step of a derivation is answered like any other click."""

import statistics
import time

import pytest

from explorer.teaching.derivations.names import DERIVATIONS
from explorer.words import duration
from tests.benchmarks.test_window import repainted
from tests.gui.conftest import open_window  # noqa: F401
from tests.gui.driver import click, settle, wait_until

# ruff: noqa: F811


def stepped(window):
    """Seconds from a click on Step until the next step is painted."""
    view = window.page().steps
    before, start = view.board.blocks, time.perf_counter()
    click(view.stepper.forward)
    wait_until(lambda: view.board.blocks is not before)
    window.repaint()
    seconds = time.perf_counter() - start
    settle(window)
    return seconds


@pytest.mark.parametrize("example", ["paper", "housing", "digits"])
def test_a_step_repaints_within_50_ms(open_window, example, report):
    window, medians = open_window(example, live=True), {}
    window.doc.arrange(page="formula")
    repainted(window, lambda: window.doc.change(derivation="formula"))  # the program starts this worker by itself
    window.doc.change(derivation=None)
    for name, about in DERIVATIONS.items():
        window.doc.arrange(page=about.page)
        opening = repainted(window, lambda name=name: window.doc.change(derivation=name, step=1))
        stepper = window.page().steps.stepper
        assert opening < 2, name
        if not stepper.count:
            report(f"{example}, {name}: refused in {duration(opening)}")
            continue
        window.doc.change(step=max(1, stepper.count - 20))
        settle(window)
        clicks = stepper.count - stepper.number
        times = [stepped(window) for _ in range(clicks)]
        medians[name] = statistics.median(times)
        report(f"{example}, {name}: opens in {duration(opening)}, and a step takes {duration(medians[name])}")
    assert max(medians.values()) < 0.05
