"""How the window shows a model whose columns are bins and categories."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from explorer.export.views import entity, scores
from explorer.figures.colours import channels
from explorer.figures.scene import Dots, Layer, Size
from explorer.figures.switches import Part
from explorer.gui import theme
from explorer.model.entities import EntityTable, random_entities
from explorer.model.features import Feature
from explorer.model.game import Game
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.questions.facts import Facts
from explorer.workspace import between
from explorer.workspace.lesson import Lesson
from explorer.workspace.session import Session
from tests.gui.driver import click, close_popups, go, spot
from tests.gui.test_tables import titles

CALLS = (  # a file may list them in any order
    Feature("calls > 5", "calls", above=5),
    Feature("calls ≤ 1", "calls", at_most=1, or_empty=True),
    Feature("1 < calls ≤ 2", "calls", above=1, at_most=2),
    Feature("2 < calls ≤ 5", "calls", above=2, at_most=5),
)
PLANS = tuple(Feature(f"plan = {word}", "plan", equals=word, or_none=True) for word in ("free", "paid"))


def model_with(calls=(2, 0, 5, 6, np.nan)):
    """Its table has the raw numbers, and only the bits of the categories."""
    numbers, plans = np.array(calls, dtype=float), [[1, 0], [0, 1], [0, 0], [0, 1], [1, 0]]
    bits = np.column_stack([*(feature.holds(numbers) for feature in CALLS), plans]).astype(np.uint8)
    table = EntityTable("t", bits, np.ones(5, dtype=np.int64), raw={"calls": numbers})
    return replace(Model.of(Network.random((6, 3, 1), 1)), features=CALLS + PLANS, entities=table)


@pytest.mark.parametrize(("calls", "text"), [((2, 0, 5, 6, np.nan), "2"), ((2, 0, 4.5, 6, 1), "> 1, ≤ 2")])
def test_a_bin_says_which_ends_it_has(calls, text):
    lesson = Lesson.of(model_with(calls))
    assert entity.values(lesson)[0].options == ("> 5", "≤ 1", text, "> 2, ≤ 5", "none of these")
    assert entity.values(replace(lesson, table=None))[0].text == "> 1, ≤ 2"


def test_a_change_of_bin_keeps_its_two_intervals_apart():
    model = model_with()
    told = Facts(model, Game()).changes(["calls"], model.entities.bits[0], model.entities.bits[2], {})
    assert told == ["(1 < calls ≤ 2) to (2 < calls ≤ 5)"]


@pytest.mark.parametrize("width", [330, 500, 1200])
def test_a_menu_in_the_strip_keeps_its_columns_name(open_window, width):
    switches = go(open_window(model_with()), "cnf").strip.switches
    scene = switches.figure(Size(width, 80), theme.style())
    assert {"calls", "2", "plan", "free"} <= set(scene.texts)


def test_a_menu_offers_the_words_that_it_shows(open_window):
    window = open_window(model_with())
    switches = go(window, "cnf").strip.switches
    click(switches, spot(switches, Part("calls", "switch")))
    actions = {action.text(): action for action in switches.menu.actions()}
    assert actions["2"].isChecked()
    for text, bits in (("> 2, ≤ 5", (0, 0, 0, 1)), ("none of these", (0, 0, 0, 0))):
        actions[text].trigger()
        assert window.doc.lesson.entity[:4] == bits
    close_popups()


def test_the_dots_of_bins_run_from_low_to_high(open_window):
    window = open_window(model_with())
    go(window, "data", data_view="data")
    scene, c = scores.data_set(window.doc.results)(None, theme.style()), theme.colours
    dots = list(dots_in(scene.marks))
    highest, lowest, low, high, empty = dots[:5] if scene.texts.index("calls") < scene.texts.index("plan") else dots[3:]
    assert (lowest.fill, lowest.outline, highest.fill) == (None, c.no, c.yes)
    blues = [channels(dots.fill or dots.outline)[2] for dots in (lowest, low, high, highest)]
    assert all(a < b for a, b in pairwise(blues))
    assert empty.fill == c.thinned(c.dim, 0.45)
    assert {"lowest bin", "highest bin", "plan = paid"} <= set(scene.texts) and "the feature is 1" not in scene.texts


def dots_in(marks):
    for mark in marks:
        if isinstance(mark, Layer):
            yield from (each for each in mark.marks if isinstance(each, Dots))
        else:
            yield from dots_in(getattr(mark, "marks", ()))


def test_a_group_that_is_a_player_is_one_column(open_window):
    window = open_window(model_with())
    view = go(window, "data").view_of("rows")
    assert titles(view) == ["row", "predicted", "calls", "plan"]
    assert [view.model.columns[-1].text(row) for row in range(3)] == ["free", "paid", "empty"]
    for text, rows in (("plan = paid", [1, 3]), ("plan = empty", [2]), ("plan != free & calls > 4", [2, 3])):
        window.doc.inquire(row_filter=text)
        assert view.model.order.tolist() == rows
    window.doc.inquire(row_filter="")
    window.doc.set_groups(False)
    assert titles(view)[2:] == list(window.doc.model.feature_names)


def test_rows_stay_sorted_by_a_category_whose_group_is_one_column(open_window):
    window = open_window(model_with())
    window.doc.inquire(sort_by="plan = paid", descending=True)
    assert go(window, "data").view_of("rows").model.order.tolist() == [1, 3, 0, 2, 4]


WIDE, ROWS = Network.random((64, 64, 1), 2), random_entities(64, 30)
ALIKE = WIDE.predict(ROWS) == WIDE.predict(ROWS)[0]


def table_of(rows):
    return EntityTable("t", rows, np.ones(len(rows), dtype=np.int64))


def opened_on(rows):
    session = Session(Lesson.of(replace(Model.of(WIDE), entities=table_of(rows))))
    session.try_compiling()
    return session.lesson


@pytest.mark.parametrize(
    ("rows", "reference"), [(ROWS, ROWS[~ALIKE][0]), (ROWS[ALIKE], ROWS[ALIKE][-1]), (ROWS[:1], np.zeros(64))]
)
def test_a_network_too_large_to_compile_opens_against_a_row_of_another_class(rows, reference):
    assert opened_on(rows).pair.reference.values.tolist() == reference.tolist()


def test_another_table_gives_a_reference_of_another_class_and_not_the_row_of_the_same_number():
    lesson = between.with_table(opened_on(ROWS).whole, table_of(np.vstack([ROWS[ALIKE], ROWS[~ALIKE]])))
    assert between.shown(lesson).pair.reference.values.tolist() == ROWS[~ALIKE][0].tolist()
