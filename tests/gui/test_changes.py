"""Before and after, against brute force."""

from dataclasses import replace

import pytest

from explorer import pipeline
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.workspace import lesson_file
from explorer.workspace.changes import old_scores
from explorer.workspace.lesson import Lesson
from tests import oracle
from tests.gui.charted import charted
from tests.gui.driver import choose, click, flip, game, settle, trigger

OLD = [([[1, 1, 1, 1, 1]], [0])]
NEW = [([[1, -1, 1, 1, 1]], [2])]


def scores_of(layers, entity, probabilities=(0.5,) * 5):
    values = oracle.scores(oracle.game(oracle.truth(layers), entity, oracle.product_rows(probabilities)))
    return {f"x{i + 1}": float(value) for i, value in enumerate(values)}


def differences(one, other):
    return [entity for entity, label in oracle.truth(one).items() if oracle.label(other, entity) != label]


@pytest.mark.parametrize("live", [False, True])
def test_an_edit_shows_the_old_scores_and_sizes_and_who_changed(open_window, live):
    window = open_window(oracle.model_of(OLD), live=live)
    doc, changes = window.doc, window.changes
    old_size = doc.results.ask(pipeline.sdd).result.size
    assert not changes.isVisible()
    doc.edit(oracle.model_of(NEW))
    settle(window)
    assert f"{len(differences(OLD, NEW))} of 32 entities change their label" in changes.text.text()
    assert f"SDD size {old_size} → {doc.results.ask(pipeline.sdd).result.size}" in changes.text.text()
    for act in (lambda: None, lambda: flip(window, 3), lambda: click(changes.jump)):
        act()
        settle(window)
        assert charted(window).ghosts == pytest.approx(scores_of(OLD, doc.lesson.entity))
    assert doc.lesson.entity in differences(OLD, NEW)
    click(changes.dismiss)
    assert (changes.isVisible(), charted(window).ghosts) == (False, {})
    doc.edit(oracle.model_of(OLD))
    settle(window)
    assert charted(window).ghosts == pytest.approx(scores_of(NEW, doc.lesson.entity))


def test_a_reorder_changes_the_size_alone_and_a_new_model_ends_the_comparison(open_window):
    window = open_window("housing")
    doc = window.doc
    doc.change(options=replace(doc.lesson.options, order=tuple(reversed(range(13)))))
    size = doc.results.ask(pipeline.sdd).result.size
    assert size != 1322
    assert f"the same labels and scores · SDD size 1,322 → {size:,}" in window.changes.text.text()
    assert list(charted(window).ghosts.values()) == pytest.approx(charted(window).values)
    trigger(window, "Hide the answers")
    assert old_scores(window.doc.results) == {}
    doc.start(Lesson.of(oracle.model_of(OLD)))
    assert not window.changes.isVisible()


def test_a_rename_is_no_change(open_window):
    window = open_window(oracle.model_of(OLD))
    window.doc.edit(window.doc.model.renamed(list("abcde")))
    assert not window.changes.isVisible()


def test_a_file_is_matched_by_name_and_scored_under_the_open_distribution(open_window, tmp_path):
    window = open_window(oracle.model_of(OLD))
    backwards = Model.of(Network.from_real([([NEW[0][0][0][::-1]], [2])])).renamed(["x5", "x4", "x3", "x2", "x1"])
    lesson_file.save(Lesson.of(backwards), path := tmp_path / "other.lesson")
    panel = game(window)
    choose(panel.distribution, "probabilities")
    panel.sliders.sliders[1].setValue(90)
    window.doc.flip(0)
    window.changes.open_file(window.files, path)
    settle(window)
    assert f"Against other.lesson: {len(differences(OLD, NEW))} of 32 entities" in window.changes.text.text()
    assert charted(window).ghosts == pytest.approx(scores_of(NEW, (1, 0, 0, 0, 0), (0.5, 0.9, 0.5, 0.5, 0.5)))


def test_a_file_with_other_features_says_so_and_lends_no_scores(open_window, tmp_path):
    window = open_window(oracle.model_of(OLD))
    other = oracle.model_of(NEW).renamed(["x1", "x2", "x3", "x4", "age"])
    lesson_file.save(Lesson.of(other), path := tmp_path / "other.lesson")
    window.changes.open_file(window.files, path)
    settle(window)
    assert "matched by name" in window.changes.text.text()
    assert (charted(window).ghosts, window.changes.jump.isVisible()) == ({}, False)
