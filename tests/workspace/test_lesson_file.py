import errno
import json
import os
from dataclasses import fields, replace
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer import ExplorerError, InputError, load
from explorer.figures.folding import Folding
from explorer.logic.options import Options
from explorer.logic.vtree import KINDS
from explorer.model.cnf import Cnf
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.model.game import Game
from explorer.model.model import Model
from explorer.teaching.derivations.names import DERIVATIONS
from explorer.workspace import lesson_file
from explorer.workspace.lesson import Between, Inquiry, Layout, Lesson, Question, Selection, TourStep
from explorer.workspace.tour import scene_of
from tests import oracle

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "lessons" / "format-1.lesson"


@st.composite
def scenes(draw):
    model = oracle.model_of(
        draw(oracle.networks(min_features=2, outputs=draw(st.integers(1, 3)))),
        [([0, 1], draw(st.booleans()))],
    )
    n = model.n_features
    if draw(st.booleans()):
        model = Model.of(Cnf.from_clauses(n, draw(st.lists(st.lists(st.sampled_from([1, -2, n]))))))
    words, feature = st.text(min_size=1).filter(str.strip), st.integers(0, n - 1)
    rows = st.lists(st.integers(0, 1), min_size=n, max_size=n)

    def table():
        bits = np.array(draw(st.lists(rows, min_size=1, max_size=3)), np.uint8)

        def column(values, dtype):
            return np.array(draw(st.lists(values, min_size=len(bits), max_size=len(bits))), dtype)

        raw = {"c0": column(st.text(), object), "size": column(st.floats(), float)}
        return EntityTable(
            draw(words), bits, column(st.integers(1, 9), np.int64), column(st.integers(-1, 1), np.int64), raw
        )

    model = model.renamed(draw(st.lists(words, min_size=n, max_size=n, unique=True)))
    model = replace(
        model,
        name=draw(words),
        notes=(draw(words),),
        grid=(1, n),
        entities=draw(st.sampled_from([None, table()])),
    )
    entities = draw(st.sampled_from([None, model.entities, table()]))
    distributions = [
        Distribution(),
        Distribution.of_probabilities(draw(st.lists(st.floats(0, 1), min_size=n, max_size=n))),
    ]
    distributions += [
        Distribution("marginals", table=entities or table()),
        Distribution("background", table=table()),
    ]
    foldings = st.builds(Folding, st.frozensets(st.integers(0, 99)), st.frozensets(st.integers(0, 99)), st.booleans())
    values = {
        "model": model,
        "entity": tuple(draw(rows)),
        "table": entities,
        "row": draw(st.integers(0, len(entities) - 1)) if entities else 0,
        "class_index": draw(st.integers(0, model.n_classes - 1)) if model.network else 1,
        "distribution": draw(st.sampled_from(distributions)),
        "index": draw(st.sampled_from(["shap", "banzhaf"])),
        "groups": draw(st.booleans()),
        "focus": tuple(draw(st.lists(feature, unique=True))),
        "options": Options(
            "direct", draw(st.sampled_from(KINDS)), draw(st.none() | st.permutations(range(n)).map(tuple))
        ),
        "selection": draw(
            st.none() | st.builds(Selection, st.sampled_from(["feature", "clause", "node", "gate"]), feature)
        ),
        "subject": draw(feature),
        "derivation": draw(st.sampled_from([None, *DERIVATIONS])),
        "step": draw(st.integers(1, 99)),
        "sdd_folding": draw(foldings),
        "circuit_folding": draw(foldings),
        "neuron_folding": draw(foldings),
        "layout": draw(st.builds(Layout, **{field.name: ... for field in fields(Layout)})),
        "inquiry": draw(st.sampled_from([Inquiry(), Inquiry(("x1",), "~x1", 2, "x2", "x1", True, "x2", True, 1)])),
        "hidden": draw(st.booleans()),
    }
    if values["groups"]:
        values["focus"] = model.with_whole_groups(values["focus"])
    plays_regions = values["distribution"].kind == "background" and not values["focus"] and not model.groups
    own_players = [{}, {"regions": 2}, {"named_groups": (("first", (0,)),)}] if plays_regions else [{}]
    values |= {"regions": 0, "named_groups": ()} | draw(st.sampled_from(own_players))
    values["model_output"] = draw(st.sampled_from(["label", "score"] if model.network else ["label"]))
    chosen = st.builds(Between, st.sampled_from(["blank", "nearest"]), off=st.just(("a",)), follows_class=st.booleans())
    values["between"] = draw(st.none() | chosen)
    values["game"] = Game(**{field.name: values.pop(field.name) for field in fields(Game)})
    assert {*values, "tour", "tour_step"} == {field.name for field in fields(Lesson)}
    return Lesson(**values)


@st.composite
def lessons(draw):
    lesson, tour = draw(scenes()), []
    scene = lesson
    for _ in range(draw(st.integers(0, 3))):
        same_model = replace(scene, hidden=not scene.hidden, table=scene.model.entities, row=0)
        scene = scene_of(draw(st.just(same_model) | scenes()))
        tour.append(TourStep(draw(st.text()), scene, "page", draw(st.sampled_from(get_args(Question)))))
    return replace(lesson, tour=tuple(tour), tour_step=draw(st.sampled_from([None, *range(len(tour))])))


@given(lessons())
def test_saving_and_opening_restores_every_field(lesson):
    opened = lesson_file.from_text(lesson_file.to_text(lesson).encode())
    for field in fields(Lesson):
        assert getattr(opened, field.name) == getattr(lesson, field.name), field.name


def test_a_lesson_of_format_1_opens_whole():
    lesson = lesson_file.open_lesson(FORMAT_1)
    assert lesson.model.network == load("paper").network
    assert (lesson.entity, lesson.row, lesson.hidden, lesson.index) == ((0, 0, 1), 1, True, "banzhaf")
    assert lesson.table.bits.tolist() == [[1, 1, 0], [0, 0, 1]]
    assert lesson.table.raw["size"][0] == 2.5
    assert lesson.game.distribution == Distribution("background", table=lesson.table)
    assert lesson.options == Options("direct", "balanced", (2, 0, 1))
    assert (lesson.selection, lesson.sdd_folding.closed) == (Selection("neuron", 2), {8})
    assert (lesson.layout.page, lesson.layout.chart) == ("sdd", "waterfall")


def test_a_newer_format_is_refused():
    with pytest.raises(InputError, match=r"unknown format version 5.*newer"):
        lesson_file.from_text(FORMAT_1.read_bytes().replace(b'"lesson": 1', b'"lesson": 5'))


def test_a_lesson_cut_off_anywhere_is_refused():
    data = FORMAT_1.read_bytes().rstrip()
    for length in range(len(data)):
        with pytest.raises(InputError):
            lesson_file.from_text(data[:length])


def test_a_wrong_value_anywhere_gives_our_error_or_a_usable_lesson():
    def variations(node):
        yield from (None, -1, 10**30, 1.5, "x", [], [7], {}, True)
        for key, child in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
            for value in variations(child):
                changed = node.copy()
                changed[key] = value
                yield changed

    refused = 0
    for document in variations(json.loads(FORMAT_1.read_bytes())):
        try:
            lesson = lesson_file.from_text(json.dumps(document).encode())
        except ExplorerError:
            refused += 1
        else:
            assert lesson_file.from_text(lesson_file.to_text(lesson).encode()) == lesson
    assert refused > 500


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "week.lesson"
    lesson_file.save(Lesson.of(load("paper")), path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"week\.lesson: No space left"):
        lesson_file.save(Lesson.of(load("housing")), path)
    assert lesson_file.open_lesson(path).model == load("paper")
    assert list(tmp_path.iterdir()) == [path]


def test_a_lesson_of_format_2_opens_whole():
    lesson = lesson_file.open_lesson(FORMAT_1.with_name("format-2.lesson"))
    first, second = lesson.tour
    assert (lesson.model.name, lesson.tour_step, lesson.derivation, lesson.step) == ("Running example", 0, "cnf", 4)
    assert (first.caption, first.ask, first.scene.entity) == ("Which **label**?", "label", (1, 0, 1))
    assert (second.look_at, second.scene.model.feature_names) == ("scores", ("a", "b c"))
    assert second.scene.model.classifier.predict(np.array([[1, 0], [1, 1]], np.uint8)).tolist() == [1, 0]
    assert second.scene.game.distribution.probabilities == (0.25, 0.5)


def test_a_lesson_of_format_2_keeps_the_game_of_each_step():
    lesson = lesson_file.open_lesson(FORMAT_1.with_name("format-2-game.lesson"))
    table = EntityTable("week.csv", np.array([[1, 1, 0], [0, 0, 1]], np.uint8), np.array([3, 1]), np.array([1, 0]))
    marginals, background = Distribution("marginals", table=table), Distribution("background", table=table)
    assert (lesson.table, lesson.row, lesson.inquiry) == (table, 1, Inquiry(("x1",), "~x3", 1))
    assert lesson.layout == Layout(page="data", data_view="count", experiment="timing")
    games = [scene.game for scene in (lesson, *(step.scene for step in lesson.tour))]
    assert [(game.class_index, game.groups, game.focus, game.distribution) for game in games] == [
        (0, False, (0, 2), marginals),
        (1, False, (), marginals),
        (1, False, (), background),
    ]
    assert lesson_file.from_text(lesson_file.to_text(lesson).encode()) == lesson


def test_a_lesson_that_was_saved_after_removing_a_class_opens_without_its_shifted_classes():
    lesson = lesson_file.open_lesson(FORMAT_1.with_name("format-2-class-removed.lesson"))
    assert lesson.model.classes == ("dog", "fox")
    assert (lesson.table.bits.tolist(), lesson.table.classes) == ([[1, 1, 0], [0, 1, 1], [1, 0, 1]], None)


def test_the_steps_to_a_score_and_the_other_orders_open_on_the_page_shap():
    document = json.loads(lesson_file.to_text(lesson_file.open_lesson("paper")))
    scenes = [
        {"layout": {"page": "circuit"}, "derivation": "gamma-delta", "step": 4},
        {"layout": {"page": "analysis", "analysis": "reasons"}},
        {"layout": {"page": "circuit"}},
        {"layout": {"page": "sdd", "companion": "orders"}},
    ]
    old = {"lesson": 2, "model": document["model"], "tour": [{"caption": "", "scene": scene} for scene in scenes]}
    opened = [step.scene for step in lesson_file.from_text(json.dumps(old).encode()).tour]
    assert {scene.layout.page for scene in opened} == {"shap"}
    shown = [scene.open_derivation or scene.layout.shap_view for scene in opened]
    assert (shown, opened[2].step) == (["gamma-delta", "reasons", "gamma-delta", "keep"], 4)
    assert opened[3].inquiry.orders >= 6
