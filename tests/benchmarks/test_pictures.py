"""Scores for 784 pixels: exact where the network compiles, and estimated in the window where it doesn't."""

import gc
import statistics
import time
from itertools import count

import numpy as np
import pytest
from PySide6.QtTest import QTest

from explorer import Explainer, load
from explorer.model.entities import random_entities
from explorer.model.model import Model
from explorer.words import duration
from explorer.workspace.lesson import Lesson
from tests.benchmarks.stalls import stall_during
from tests.gui.charted import charted, shap_chart
from tests.gui.conftest import open_window  # noqa: F401
from tests.gui.driver import choose, click, close_popups, game, settle, wait_until
from tests.model.shapes import convolutional
from tests.shap import votes

# ruff: noqa: F811


def test_784_exact_scores_on_600000_nodes(seed, best, report):
    models = (Model.of(convolutional((28, 28), [(3, 4, 4)], trial)) for trial in count(seed))
    explainer = next(found for found in map(Explainer, models) if 550_000 < found.pipeline.sdd.n_decisions < 800_000)
    entity = random_entities(784, 1, seed)[0]
    seconds, found = best(lambda: explainer(entity), 7)
    error = np.abs(found.values[0] - votes.scores(explainer.model.network, entity, np.full(784, 0.5))).max()
    report(f"784 scores on {explainer.pipeline.sdd.n_decisions:,} nodes: {duration(seconds)}, error {error:.0e}")
    assert error < 1e-12
    assert seconds < 0.1


@pytest.mark.parametrize("distribution", ["marginals", "uniform"])
def test_a_stroke_on_mnist(distribution, open_window, seed, report):
    window, times = open_window("mnist", live=True), []
    choose(game(window).distribution, distribution)
    close_popups()
    window.doc.pick(seed % 100)
    settle(window)
    gc.freeze()  # as the program does once it has started

    def stroke():
        for pixel in range(14 * 28 + 4, 14 * 28 + 24):
            start = time.perf_counter()
            window.doc.flip(pixel)
            settle(window)
            window.repaint()
            times.append(time.perf_counter() - start)
            QTest.qWait(5)

    stall, lesson = stall_during(stroke), window.doc.lesson
    assert lesson.game.distribution.kind == distribution
    chances = lesson.game.distribution.mixture(window.doc.results.players).rows[0]
    error = np.abs(charted(window).values - votes.scores(lesson.model.network, lesson.bits, chances)).max()
    report(
        f"a stroke on mnist, {distribution}: median {duration(statistics.median(times))}, "
        f"worst {duration(max(times))}, longest stall {duration(stall)}, error {error:.0e}"
    )
    assert error < 1e-12
    assert statistics.median(times) < 0.15
    assert stall < 0.1


def test_a_readable_heat_map_of_finns_mnist_network(open_window, reference_data, seed, report):
    """From the model's arrival in a running window. Readable means that it correlates 0.95 with a long estimate."""
    model = load(reference_data / "networks" / "TFC_1W1A.onnx")
    digit = np.loadtxt(reference_data / "networks" / "mnist-100.csv", delimiter=",", dtype=np.uint8)[seed % 100]
    lesson = Lesson.of(model, digit)
    reference = Explainer(model, class_index=lesson.game.class_index, method="sampling", seconds=3, seed=1)(
        digit
    ).values[0]
    window = open_window("paper", live=True)
    shap, start = shap_chart(window), time.perf_counter()
    window.doc.start(lesson)
    click(window.between.other_way)  # from the exact scores of regions to estimates by pixel
    wait_until(
        lambda: len(charted(window).values) == 784 and np.corrcoef(charted(window).values, reference)[0, 1] > 0.95
    )
    window.repaint()
    readable = time.perf_counter() - start
    settle(window)
    report(
        f"TFC_1W1A: a readable heat map after {duration(readable)}, final after {duration(time.perf_counter() - start)}"
    )
    assert "heat map" in shap.canvas.scene.description
    assert not shap.cover.isVisible()
    assert readable < 2
