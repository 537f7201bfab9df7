"""One language for the clause search, the table's filter and Count."""

import itertools

import numpy as np
import pytest

import explorer
from explorer.errors import InputError
from explorer.formats import formula_text, query_text
from explorer.logic.leaves import leaf_text, literal
from explorer.model.cnf import Cnf
from explorer.model.entities import EntityTable, all_entities
from explorer.model.features import Feature
from explorer.questions.clause_search import matching, search
from explorer.workspace.lesson import Inquiry
from explorer.workspace.row_listing import listing
from tests.tables.test_misreads import model_of

HOUSING = explorer.load("housing")
AWKWARD = [
    *("a", "A", "b", "a and b", "a, b", "-x", "!x", "x > 5", "x > 5.5", "x > 50", "2 < x ≤ 5", "n >= -1e-3", "c = red"),
    *("<1H OCEAN", "price (USD)", "(", "# rooms", 'say "hi"', "or", "true", "1", "p|q", "=>", "Łódź"),
    "day > 2024-01-15",
]


def literals_of(names):
    return [(i, sign, leaf_text(literal(i, sign), names)) for i in range(len(names)) for sign in (True, False)]


def rows_for(text, table, model, predicted=None, **asked):
    return listing(table, model, predicted, True, Inquiry(row_filter=text, **asked))


@pytest.mark.parametrize("names", [HOUSING.feature_names, AWKWARD])
def test_every_displayed_literal_is_found_everywhere(names):
    rng = np.random.default_rng(0)
    cnf = Cnf(rng.integers(-1, 2, size=(200, len(names))).astype(np.int8))
    bits = rng.integers(2, size=(200, len(names))).astype(np.uint8)
    model, table = model_of(*map(Feature, names)), EntityTable("t", bits, np.ones(200, dtype=np.int64))
    for i, sign, text in literals_of(names):
        np.testing.assert_array_equal(matching(cnf, names, text), cnf.signs[:, i] == (1 if sign else -1), text)
        np.testing.assert_array_equal(rows_for(text, table, model).order, np.flatnonzero(bits[:, i] == sign), text)
        np.testing.assert_array_equal(query_text.condition(text, names).predict(bits), bits[:, i] == sign, text)


def test_displayed_literals_can_be_joined():
    names = HOUSING.feature_names
    bits = np.random.default_rng(0).integers(2, size=(64, len(names))).astype(np.uint8)
    for (i, a, left), (k, b, right) in itertools.product(literals_of(names)[::3], literals_of(names)):
        for operator, join in ((" ∨ ", np.logical_or), (", ", np.logical_and), ("&&", np.logical_and)):
            found = query_text.condition(left + operator + right, names).predict(bits)
            np.testing.assert_array_equal(found, join(bits[:, i] == a, bits[:, k] == b))


def test_a_formula_means_the_same_as_a_query():
    rng, names, bits = np.random.default_rng(0), ["a", "b c", "d"], all_entities(3)

    def formula(depth):
        if not depth:
            return rng.choice(["a", '"b c"', "d", "true", "0"])
        operator = rng.choice(["&", "&&", " or ", "||", "^", "->", "=>", " <-> ", "<=>", "∧", " # why\n | "])
        text = f"{formula(depth - 1)}{operator}{rng.choice(['', '!', 'not ', '~'])}{formula(depth - 1)}"
        return f"({text})" if rng.random() < 0.5 else text

    for text in (formula(3) for _ in range(150)):
        expected, query = formula_text.parse(text, names).predict(bits), query_text.parse(text, names)
        np.testing.assert_array_equal(query.select(8, lambda i, sign: bits[:, i] == sign), expected, text)


def test_words_are_not_run_together():
    assert query_text.condition("not ice", ["ice", "notice"]).predict(all_entities(2)).tolist() == [1, 1, 0, 0]


def test_formulas_take_the_operators_of_programs():
    a, b, c = all_entities(3).T.astype(bool)
    labels = formula_text.parse("!a && b || c => a").predict(all_entities(3))
    np.testing.assert_array_equal(labels, ~((~a & b) | c) | a)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("income, -inland", [1]),
        ("income", [0, 1, 2]),
        ("-income", [1]),
        ("MEDIAN_INCOME<=3.87", [1]),
        ("median_income ≤", [1]),
        ("INLAND | ~INLAND", [0, 1, 3]),
        ("~(INLAND | income)", [1]),
    ],
)
def test_the_clause_search(text, expected):
    cnf = Cnf(np.array([[1, 1], [-1, -1], [0, 1], [-1, 0]], dtype=np.int8))
    assert search(cnf, ["INLAND", "median_income > 3.87"], None, text).order.tolist() == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("INLAND, income > 5", [2]),
        ("-inland | income<=1", [0, 1, 3]),
        ("income = empty", [3]),
        ("!(income >= 2) && row != 4", [0]),
        ("place = Trinidad and Tobago and income > 0", [1]),
        ("predicted = 1 => true = 0", [0, 2, 3]),
        ('"income" == 2', [1]),
    ],
)
def test_the_tables_filter(text, expected):
    model = model_of(Feature("INLAND", "place", equals="INLAND"), Feature("T", "place", equals="Trinidad and Tobago"))
    places = np.array(["INLAND", "Trinidad and Tobago"] * 2, dtype=object)
    raw = {"income": np.array([1, 2, 7, np.nan]), "place": places}
    table = EntityTable("t", np.eye(2, dtype=np.uint8)[[0, 1, 0, 1]], np.ones(4, int), np.array([0, 1, 0, 0]), raw)
    assert rows_for(text, table, model, np.array([0, 1, 1, 0])).order.tolist() == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("day >= 2024-5-1", [1, 2]),
        ("day < 13 May 2024", [0, 1]),
        ("day = empty", [3]),
        ("day > 1/3/2024", "not one certain date"),
        ("day > NA", "not one certain date"),
        ("smoker = yes", [0, 3]),
        ("smoker != No", [0, 3]),
        ("rooms = 1", [0]),
        ("place = empty", [2]),
        ("predicted = true", "not a number"),
    ],
)
def test_the_filter_compares_dates_bits_and_empty_cells(text, expected):
    late = Feature("late", "day", above=1.72e9, is_date=True, or_empty=True)
    model = model_of(late, Feature("smoker"), Feature("large", "rooms", above=3))
    raw = {
        "day": np.array(["2024-01-13", "2024-05-01", "2024-10-02 09:30:00", ""], dtype=object),
        "rooms": np.array([1.0, 2, 4, 5]),
        "place": np.array(["a", "b", "", "a"], dtype=object),
    }
    bits = np.array([[0, 1, 0], [0, 0, 0], [1, 0, 1], [0, 1, 1]], dtype=np.uint8)
    found = rows_for(text, EntityTable("t", bits, np.ones(4, int), raw=raw), model, bits[:, 0])
    assert expected in found.summary if isinstance(expected, str) else found.order.tolist() == expected


def test_count_takes_a_displayed_literal():
    explainer = explorer.Explainer(HOUSING)
    quoted = explainer.count('~"households > 500" & "NEAR BAY"')
    assert explainer.count("households ≤ 500, near bay") == quoted != explainer.count()


@pytest.mark.parametrize(
    ("text", "message"),
    [("a & incom", "did you mean income"), ("a &", "ends after"), ('a & "b', "never closed"), ("(a", "never closed")],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(InputError, match=message):
        query_text.condition(text, ["a", "income"])


def test_whatever_is_typed_gives_a_result_or_a_sentence():
    rng, cnf = np.random.default_rng(0), Cnf(np.eye(13, dtype=np.int8))
    table = EntityTable("t", np.eye(13, dtype=np.uint8), np.ones(13, int), np.zeros(13, int))
    pieces = [*' \n"“#,-+!~&|()<>=≤.1x\0', "INLAND", "row", "true", "not", " and ", "predicted", "empty", "1e999"]
    for _ in range(1500):
        text = "".join(rng.choice(pieces, rng.integers(1, 7)))
        found = search(cnf, HOUSING.feature_names, None, text)
        assert not (found.problem and len(found.order))
        assert rows_for(text, table, HOUSING, table.bits[:, 0]).summary
