"""Run these under a display, with BNN_EXPLORER_PLATFORM=xcb on Linux, to count the drawing of real windows."""

import gc
import os
import statistics
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from PySide6.QtWidgets import QApplication

from explorer import pipeline
from explorer.figures.beeswarm import beeswarm
from explorer.logic.options import Options
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.questions import checks
from explorer.runtime import jobs
from explorer.words import duration
from explorer.workspace.lesson import PAGES, Lesson, Selection
from explorer.workspace.stages import shap_page
from tests.benchmarks.stalls import longest_stall
from tests.gui.charted import inside
from tests.gui.conftest import open_window  # noqa: F401
from tests.gui.driver import choose, click, flip, game, go, settle, wait_until

# ruff: noqa: F811

WARM_START = """
def start_and_fill(**given):
    window = start(**given)
    from PySide6.QtWidgets import QApplication
    from explorer.gui.views.base import Cover
    while any(cover.isVisible() for cover in window.findChildren(Cover)):
        QApplication.processEvents()
        time.sleep(0.002)
    window.repaint()
    print(time.time(), flush=True)
    window.close()
    raise SystemExit

if __name__ == "__main__":
    import time
    from explorer import cli
    start, cli.window.start = cli.window.start, start_and_fill
    cli.main()
"""


def repainted(window, action):
    """Seconds from the action until its results have come and every view has been painted."""
    start = time.perf_counter()
    action()
    settle(window)
    window.repaint()
    return time.perf_counter() - start


@pytest.mark.parametrize("example", ["housing", "digits"])
def test_a_flip_repaints_every_visible_view(open_window, example, seed, report):
    window, rng = open_window(example, live=True), np.random.default_rng(seed)
    gc.freeze()  # as the program does once it has started
    slowest = {}
    for page in PAGES:
        go(window, page)
        window.doc.select(Selection("neuron", 0))
        settle(window)
        times = [repainted(window, lambda: flip(window, int(rng.integers(5, 13)))) for _ in range(30)]
        slowest[page] = statistics.median(times), max(times)
    report(
        f"flip on {example}, median and worst of 30: "
        + "; ".join(f"{p} {a * 1e3:.0f}, {b * 1e3:.0f} ms" for p, (a, b) in slowest.items())
    )
    assert max(median for median, _ in slowest.values()) < 0.05


def test_a_slider_moves_the_bars_live(open_window, report):
    window = open_window("housing", live=True)
    panel = game(window)
    choose(panel.distribution, "probabilities")
    times = [repainted(window, lambda value=value: panel.sliders.sliders[12].setValue(value)) for value in range(30)]
    report(f"slider on housing: median {duration(statistics.median(times))}, worst {duration(max(times))}")
    assert statistics.median(times) < 0.05


def test_the_event_loop_never_stalls(open_window, seed, report):
    window = open_window("paper", live=True)
    gc.freeze()  # as the program does once it has started
    steps = {
        "compiling housing": lambda: window.files.open_example("housing"),
        "laying out its SDD": lambda: click(window.bar.buttons["sdd"]),
        "a left-linear vtree": lambda: window.doc.change(options=Options(vtree="left-linear")),
        "opening the lab": lambda: window.doc.arrange(page="speed", experiment="timing"),
        "its race": lambda: click(window.page().race.run),
        "compiling 22-22-1": lambda: window.doc.start(Lesson.of(Model.of(Network.random((22, 22, 1), seed)))),
    }
    assert longest_stall(window, steps, report) < 0.1


def test_cancel_frees_the_worker_within_a_second(open_window, report):
    window = open_window(Model.of(Network.random((28, 500, 1))), live=True, wait=False)
    wait_until(lambda: (window.doc.results.ask(pipeline.right_linear).progress or 0) > 0.2)
    process, start = window.doc.runner._workers["scores"].process, time.perf_counter()
    window.status.cancel_all()
    window.doc.runner.submit("scores", after := jobs.Job(int))
    wait_until(lambda: after.done or not process.is_alive())
    report(f"Cancel: the work had stopped after {duration(time.perf_counter() - start)}")
    assert time.perf_counter() - start < 1


def test_all_housing_rows_and_their_beeswarm(open_window, reference_data, report):
    window = open_window("housing", live=True)
    go(window, "data", data_view="data")
    uniform = repainted(window, lambda: window.files.open_table(reference_data / "housing.csv"))
    panel = game(window)
    background = repainted(window, lambda: choose(panel.distribution, "background"))
    report(
        f"20,640 rows read, scored and drawn: {duration(uniform)}; again with them all as background: "
        f"{duration(background)}"
    )
    assert len(inside(window.page().view_of("data").canvas.figure, beeswarm)[0].found) == 20640
    assert max(uniform, background) < 1.5


def test_a_table_of_200_000_rows_loads_and_scrolls(open_window, reference_data, tmp_path, report):
    header, *lines = (reference_data / "housing.csv").read_text(encoding="utf-8").splitlines()
    (tmp_path / "large.csv").write_text("\n".join([header, *(lines * 10)[:200_000]]), encoding="utf-8")
    window = open_window("housing", live=True)
    view = go(window, "data").view_of("rows")
    loading = repainted(window, lambda: window.files.open_table(tmp_path / "large.csv"))
    bar = view.table.verticalScrollBar()
    scrolling = max(repainted(window, lambda k=k: bar.setValue(k * 9973)) for k in range(20))
    picking = max(repainted(window, lambda k=k: view.table.selectRow(k * 9973)) for k in range(20))
    report(
        f"200,000 rows: loaded in {duration(loading)}; at worst a scroll takes {duration(scrolling)} "
        f"and a pick {duration(picking)}"
    )
    assert view.model.rowCount() == 200_000
    assert scrolling < 0.05
    QApplication.processEvents()


def test_memory_levels_off_over_200_models(open_window, seed, report):
    window, readings = open_window("housing", live=True), []
    for turn in range(1, 201):
        window.files.start(Lesson.of(Model.of(Network.random((8 + turn % 6, 8, 1), seed + turn))))
        window.doc.arrange(page=list(PAGES)[turn % len(PAGES)])
        wait_until(lambda: window.doc.results.ask(shap_page.scores).done and window.doc.results.ask(checks.check).done)
        readings.append(sum(p.memory_info().rss for p in (psutil.Process(), *psutil.Process().children())) / 2**20)
    floors = np.reshape(readings, (4, 50)).min(axis=1)  # the rest is working memory, which comes and goes
    report("the window and its workers at rest, in each 50 models: " + ", ".join(f"{mb:.0f} MB" for mb in floors))
    assert floors[-1] < 1.03 * floors[1]


def test_a_warm_start(tmp_path, report):
    (tmp_path / "start.py").write_text(WARM_START, encoding="utf-8")
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path), "OPENBLAS_NUM_THREADS": "1"}  # for both alike

    def until_printed(*arguments):
        start = time.time()
        return float(subprocess.check_output([sys.executable, *arguments], env=environment)) - start

    imports = "import time, PySide6.QtWidgets, pyqtgraph, numba; print(time.time())"
    pairs = [(until_printed("-c", imports), until_printed(tmp_path / "start.py")) for _ in range(5)]
    floor, start = map(statistics.median, zip(*pairs, strict=True))
    report(
        f"warm start to a filled window: {duration(start)}; the imports alone {duration(floor)}: {start / floor:.1f}×"
    )
    assert start < 3 * floor
