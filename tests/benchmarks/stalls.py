"""How long the window's event loop is kept from turning."""

import time
from itertools import pairwise

from PySide6.QtCore import QTimer

from tests.gui.driver import settle


def stall_during(work):
    """The longest gap between two beats of a timer, while `work` runs and lets the events in."""
    beats, timer = [time.perf_counter()], QTimer(interval=1)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    work()
    timer.stop()
    return max(b - a for a, b in pairwise([*beats, time.perf_counter()]))


def longest_stall(window, steps, report):
    """Of named actions, each from its start until its results have come."""

    def take(step):
        step()
        settle(window)

    stalls = {name: stall_during(lambda step=step: take(step)) for name, step in steps.items()}
    report("longest stall: " + "; ".join(f"{name} {stall * 1e3:.0f} ms" for name, stall in stalls.items()))
    return max(stalls.values())
