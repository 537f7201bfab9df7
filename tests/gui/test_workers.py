"""The window with its real worker processes."""

import gc
import multiprocessing
import random
from dataclasses import replace

import numpy as np
import psutil
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from explorer import Explainer, load, pipeline
from explorer.formats import json_model
from explorer.gui.document import Document
from explorer.gui.figures.scene_view import SceneView
from explorer.gui.views.base import Cover
from explorer.gui.views.cnf import ClauseList
from explorer.gui.views.network import change_neuron
from explorer.gui.window import Window
from explorer.logic.vtree import KINDS
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.questions import checks
from explorer.teaching.neuron import Neuron
from explorer.workspace.lesson import PAGES, Lesson, Selection
from explorer.workspace.stages import lab, shap_page
from tests.gui.charted import charted
from tests.gui.driver import LEFT, answer, cells, click, flip, go, open_example, settle, wait_until
from tests.gui.legible import in_sight
from tests.gui.monkey import words

SLOW = Model.of(Network.random((28, 500, 1)), "slow")
"""It compiles for seconds, so a test has time to step in."""


def test_open_a_file_flip_a_feature_and_close_with_no_process_left(open_window, tmp_path):
    window = open_window("housing", live=True)
    assert not any(cover.isVisible() for cover in window.findChildren(Cover))
    assert window.doc.results.ask(lab.race).result.points
    assert "✓" in go(window, "sdd").card.gloss.text()

    path = tmp_path / "größe 年齢.json"
    path.write_text(json_model.to_text(load("paper")), encoding="utf-8")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(path))])
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, LEFT, Qt.KeyboardModifier.NoModifier))
    settle(window)
    assert charted(window).values == pytest.approx([1 / 6] * 3)
    flip(window, 2)
    settle(window)
    assert charted(window).values == pytest.approx([1 / 3, 1 / 3, -1 / 6])
    assert "→ label 1" in window.page().strip.switches.scene.texts
    flip(window, 0)
    assert "→ label 0" in window.page().strip.switches.scene.texts

    path.write_text('{"layers": [{"weights": [[1, 1], [1]]}]}', encoding="utf-8")
    window.files.open(path)
    assert "layer 1, neuron 2" in answer(window)
    assert window.doc.model.name == "Running example"

    workers = [psutil.Process(child.pid) for child in multiprocessing.active_children()]
    assert len(workers) >= 3
    assert window.close()
    assert not any(worker.is_running() for worker in workers)


def test_a_compile_can_be_cancelled_resumed_and_replaced(open_window):
    window = open_window(SLOW, live=True, wait=False)
    results = window.doc.results
    wait_until(lambda: results.ask(pipeline.right_linear).progress)
    cover = window.page().diagram.cover
    click(cover.remedies["cancel"])
    assert not results.working
    assert cover.text.text() == window.status.text.text() == "Cancelled."

    click(window.status.resume)
    wait_until(lambda: results.ask(pipeline.right_linear).progress)
    open_example(window, "paper")
    settle(window)
    assert charted(window).values == pytest.approx([1 / 6] * 3)
    assert results.ask(pipeline.sdd).result.size == 6


def test_a_killed_worker_gives_a_message_and_a_working_window(open_window):
    window = open_window(SLOW, live=True, wait=False)
    wait_until(lambda: window.doc.results.ask(pipeline.right_linear).progress)
    window.doc.runner._workers["scores"].process.kill()
    wait_until(lambda: "stopped unexpectedly" in window.page().diagram.cover.text.text())
    open_example(window, "paper")
    settle(window)
    window.doc.runner._workers["scores"].process.kill()  # while it is idle
    window.doc.runner._workers["scores"].process.join()
    flip(window, 2)
    settle(window)
    assert charted(window).values == pytest.approx([1 / 3, 1 / 3, -1 / 6])


def test_a_cancelled_race_keeps_its_points_and_never_draws_on_another_model(open_window):
    window = open_window("housing", live=True)
    race_view = go(window, "speed", experiment="timing", our_methods=True).race
    click(race_view.run)
    wait_until(lambda: (race := window.doc.results.peek(lab.race)) and len(race.points) >= 2)
    window.menus.actions["Cancel, or clear the selection"].trigger()
    settle(window)
    assert 2 <= sum(len(series.dots) for series in race_view.plot.chart.series) < 30
    assert not race_view.cover.isVisible()

    click(race_view.run)
    wait_until(lambda: window.doc.results.peek(lab.race))
    open_example(window, "paper")

    def only_this_model():
        for view in [race_view]:
            assert view.cover.isVisible() or max(dot.x for s in view.plot.chart.series for dot in s.dots) <= 8
        return not window.doc.results.working

    wait_until(only_this_model)
    assert not race_view.cover.isVisible()


def everything_shown(window):
    """What every page shows, as plain values."""
    shown = {}
    for page in PAGES.keys() - {"speed"}:
        view = go(window, page)
        canvases = [each for each in in_sight(view, SceneView) if each.accessibleName() != "The timings"]
        shown[page] = words(view), [canvas.scene.texts for canvas in canvases]
        if diagram := getattr(view, "diagram", None):
            shown[page] += (cells(diagram.canvas),)
    shown["scores"] = charted(window).names, (charted(window).values.round(10) + 0).tolist()
    return shown


def test_random_actions_end_with_every_view_equal_to_a_fresh_computation(open_window):
    window, rng = open_window(live=True), random.Random(7)
    doc = window.doc

    def edit():
        layer = rng.randrange(len(doc.model.network.layers))
        neuron = Neuron(doc.model.network, doc.model.feature_names, layer, 0)
        change_neuron(doc, neuron, {rng.randrange(len(neuron.weights)): rng.choice([-1, 0, 1, 2])}, rng.randint(-2, 2))

    actions = [
        lambda: doc.start(
            Lesson.of(Model.of(Network.random((rng.randint(3, 9), rng.randint(1, 4), 1), rng.randrange(99))))
        ),
        lambda: doc.start(Lesson.of(load(rng.choice(["paper", "xor", "housing"])))),
        *[lambda: doc.flip(rng.randrange(doc.model.n_features))] * 3,
        edit,
        edit,
        doc.undo,
        doc.redo,
        doc.cancel,
        lambda: doc.change(
            options=replace(doc.lesson.options, vtree=rng.choice([k for k in KINDS if k != "left-linear"]))
        ),
        lambda: doc.arrange(page=rng.choice(list(PAGES))),
        lambda: doc.select(Selection("feature", rng.randrange(doc.model.n_features))),
    ]
    for _ in range(5):
        for _ in range(25):
            rng.choice(actions)()
            for _ in range(rng.randrange(4)):
                QApplication.processEvents()
        doc.stop_comparing()  # a fresh window has no earlier model
        doc.resume()
        settle(window)
        fresh = Window(Document(doc.lesson), scheme="light")
        fresh.show()
        assert everything_shown(window) == everything_shown(fresh)
        assert charted(window).values == pytest.approx(
            Explainer(doc.model, method="network-black-box")(doc.lesson.bits).values[0]
        )
        fresh.close()
        fresh.deleteLater()


def test_opening_200_models_leaks_no_processes_widgets_or_objects(open_window):
    window, counts = open_window(live=True), []
    models = [Model.of(Network.random((n, 3, 1), n)) for n in range(3, 8)] + [load("housing")]
    for turn in range(204):
        window.files.start(Lesson.of(models[turn % 6]))
        window.doc.arrange(page=list(PAGES)[turn % len(PAGES)])
        wait_until(lambda: window.doc.results.ask(shap_page.scores).done and window.doc.results.ask(checks.check).done)
        if turn in (59, 203):
            settle(window)
            gc.collect()
            counts.append(
                (
                    len(multiprocessing.active_children()),
                    len(QApplication.allWidgets()),
                    len(gc.get_objects()),
                )
            )
    (processes, widgets, objects), after = counts
    assert after[:2] == (processes, widgets)
    assert after[2] - objects < 1000
    assert np.isfinite(charted(window).values).all()


def test_a_change_made_while_the_views_refresh_compiles_nothing_again(open_window, tmp_path):
    """A table arrives in the middle of a round, after the bar has asked for the SDD."""
    window = open_window("housing", live=True)
    results, housing = window.doc.results, load("housing")
    before = results.ask(pipeline.sdd), results.ask(lab.race)
    rows = [housing.feature_names, *housing.entities.bits[:200].tolist()]
    (tmp_path / "rows.csv").write_text("\n".join(",".join(map(str, row)) for row in rows), encoding="utf-8")
    window.files.open_table(tmp_path / "rows.csv")
    settle(window)
    assert len(window.doc.lesson.table) == 200
    assert (results.ask(pipeline.sdd), results.ask(lab.race)) == before


def test_the_clauses_can_be_resized_between_a_change_and_their_refresh(open_window):
    """As when an edit brings up the line about what has changed."""
    window = open_window(live=True)
    clauses = go(window, "cnf").findChild(ClauseList)
    window.doc.results.follow(replace(Lesson.of(load("housing")), layout=window.doc.lesson.layout))
    clauses.resize(clauses.width(), clauses.height() - 40)
    window.doc.publish()
    settle(window)
    assert clauses.bar.maximum() == len(window.doc.results.value(pipeline.cnf)) - 1
