from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest

from explorer.export.views import overview
from explorer.figures.scene import Size, texts_in
from explorer.figures.style import Style
from explorer.figures.switches import Part
from explorer.model.distribution import Distribution
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.workspace.lesson import Lesson, Selection
from explorer.workspace.lesson_file import open_lesson
from explorer.workspace.results import Results

PANE = Size(900, 350)


def figure_of(lesson):
    return overview.players_table(Results(lesson))


def table_of(lesson):
    return figure_of(lesson).data[0]


@pytest.mark.parametrize("kind", ["uniform", "background"])
def test_the_path_has_the_chances_of_the_definition(kind):
    lesson = open_lesson("housing")
    model, results = lesson.model, Results(lesson)
    others, counts = results.players.possible_entities(), None
    if kind == "background":
        others, counts = lesson.table.bits, lesson.table.counts
        results.follow(lesson := lesson.playing(distribution=Distribution(kind, table=lesson.table)))
    for bits in lesson.table.bits[::90]:
        results.follow(replace(lesson, entity=tuple(bits.tolist())))
        shown, mixed = overview.players_table(results).data[0], others.copy()
        expected = [np.average(model.classifier.predict(mixed), weights=counts)]
        for row in shown.rows:
            known = model.indices([row.name])
            mixed[:, known] = bits[known]
            expected.append(np.average(model.classifier.predict(mixed), weights=counts))
        assert shown.chances == pytest.approx(expected)
        drawn = shown.places.steps
        for k, step in enumerate(pairwise(expected)):
            assert np.abs(drawn[drawn[:, 0] == k, 1:3] - step).max(axis=1).min() < 0.002


def test_a_group_is_one_line_with_its_category_and_its_score():
    texts = list(texts_in(figure_of(open_lesson("housing"))(PANE).marks))
    y = next(text.y for text in texts if text.text == "ocean_proximity")
    assert {text.text for text in texts if abs(text.y - y) < 1} == {"ocean_proximity", "NEAR BAY", "▾", "+0.321"}


def test_the_rows_follow_the_sdds_order_and_each_keeps_its_score():
    lesson = open_lesson("misleading")
    scores = {row.name: row.score for row in table_of(lesson).scores.values()}
    turned = table_of(replace(lesson, options=replace(lesson.options, order=(4, 2, 0, 1, 3))))
    assert [row.name for row in turned.rows] == ["x5", "x3", "x1", "x2", "x4"]
    assert {row.name: row.score for row in turned.scores.values()} == pytest.approx(scores)


def test_a_vtree_that_is_not_right_linear_has_no_map():
    lesson = open_lesson("majority")
    shown = table_of(replace(lesson, options=replace(lesson.options, vtree="balanced")))
    assert shown.places is None
    assert [row.score for row in shown.scores.values()] == pytest.approx([-0.1] * 5)


def test_hidden_answers_leave_only_the_values():
    lesson = replace(open_lesson("housing"), hidden=True)
    texts = " ".join(figure_of(lesson)(PANE).texts)
    assert "NEAR BAY" in texts
    assert "%" not in texts
    assert "+0." not in texts
    assert overview.answer(Results(lesson)).headline == "?"


def test_features_outside_a_focus_come_last_and_can_still_be_flipped():
    figure = figure_of(open_lesson("majority").playing(focus=(1, 3, 4)))
    assert [(row.name, row.held) for row in figure.data[0].rows][2:] == [("e", False), ("a", True), ("c", True)]
    assert len(figure.data[0].chances) == 4
    assert figure(PANE).hotspot_of(Part("a", "switch")).spoken == "a: 0. held, outside the focus"


def test_fractions_are_exact():
    lesson = open_lesson("paper")
    assert figure_of(replace(lesson, layout=replace(lesson.layout, fractions=True)))(PANE).texts.count("+1/6") == 3


def test_many_players_scroll_and_of_very_many_the_largest_and_the_selected_stay():
    assert figure_of(Lesson.of(Model.of(Network.random((40, 1), 1))))(PANE).height > 2 * PANE.height
    lesson = replace(open_lesson("mnist"), selection=Selection("feature", 783))
    results = Results(lesson)
    shown = overview.players_table(results).data[0]
    every = sorted(abs(score.score) for score in overview._scores(results))
    listed = sorted(abs(row.score) for row in shown.scores.values())
    assert listed[1:] == every[1 - overview.MOST_ROWS :]
    assert shown.rows[-1].name == lesson.model.feature_names[783]


@pytest.mark.parametrize("example", ["housing", "paper", "majority"])
def test_no_text_covers_another_or_leaves_the_picture(example):
    results = Results(open_lesson(example))
    for size, em in [(PANE, 13), (Size(560, 300), 13), (Size(1400, 620), 13), (Size(900, 520), 21), (None, 13)]:
        for figure in (overview.players_table(results), overview.clauses(results)):
            scene = figure(size, Style(size=em))
            boxes = [(text.text, text.box) for text in texts_in(scene.marks) if text.text]
            assert [text for text, box in boxes if not all(map(scene.box.contains, box.corners))] == []
            assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)] == []


def test_the_cnf_card_keeps_names_whole_and_shows_why_each_clause_holds():
    results = Results(open_lesson("housing"))
    figure = overview.clauses(results)
    texts = figure(Size(380, 150)).texts
    assert [text for text in texts if "…" in text and text != "…"] == []
    for clause in figure.data[0][:3]:
        assert any(literal.holds and literal.text in texts for literal in clause.literals)
    assert texts[-1] == "Every clause has a true part."
