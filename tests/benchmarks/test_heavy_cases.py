"""Work that takes seconds must not be done in the window's own process."""

import gc
import time
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtTest import QTest

from explorer import load
from explorer.model.cnf import Cnf
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.workspace import between
from explorer.workspace.lesson import Lesson
from tests.benchmarks.stalls import stall_during
from tests.gui.conftest import open_window  # noqa: F401
from tests.gui.driver import wait_until

# ruff: noqa: F811


def longest_stall(window, action, seconds=6):
    """Of the event loop, from the action until the work is over or has run for some seconds."""
    gc.freeze()  # as the program does once it has started

    def work():
        end = time.perf_counter() + seconds
        action()
        QTest.qWait(20)
        wait_until(lambda: not window.doc.results.working or time.perf_counter() > end)

    return stall_during(work)


def ordering_2000_variables(window, rng):
    chain = (rng.permutation(2000) + 1).tolist()
    lesson = Lesson.of(Model.of(Cnf.from_clauses(2000, [[-a, b] for a, b in pairwise(chain)])))
    return lambda: window.doc.start(lesson)


def marginals_of_a_million_rows(window, rng):
    housing = load("housing")
    rows = housing.entities.bits[rng.integers(454, size=10**6)]
    table = EntityTable("many", rows, np.ones(len(rows), dtype=np.int64))
    window.doc.start(replace(Lesson.of(housing, rows[0]), table=table))
    wait_until(lambda: not window.doc.results.working)
    return lambda: window.doc.play(distribution=Distribution("marginals", table=table))


def editing_a_784_by_256_layer(window, rng):
    network = Network.random((784, 256, 1), int(rng.integers(1000)))
    window.doc.start(Lesson.of(Model.of(network)))
    window.doc.become(between.on_every_feature(window.doc.lesson))  # where the network can be edited
    window.doc.arrange(page="network")
    longest_stall(window, lambda: None, seconds=3)

    def edit():
        edited = network.with_neuron(0, 7, (-network.layers[0].weights[7]).tolist(), 0)
        window.doc.edit(replace(window.doc.model, classifier=edited))

    return edit


@pytest.mark.parametrize("case", [ordering_2000_variables, marginals_of_a_million_rows, editing_a_784_by_256_layer])
def test_a_heavy_case_leaves_the_window_moving(open_window, case, seed, report):
    window = open_window("paper", live=True)
    stall = longest_stall(window, case(window, np.random.default_rng(seed)))
    report(f"{case.__name__.replace('_', ' ')}: longest stall {stall * 1e3:.0f} ms")
    assert stall < 0.1
