import pickle

import numpy as np
import pytest

from explorer.errors import InputError
from explorer.model.features import Feature
from explorer.tables.table import Table
from explorer.training.plan import propose
from explorer.training.rules import Kind

N = 60
rng = np.random.default_rng(0)
AGE = np.where(np.arange(N) < 3, np.nan, rng.integers(18, 90, N))
COLUMNS = {
    "age": AGE,
    "colour": ["red", "blue", "red", "", "RED ", "blue"] * 10,
    "smoker": ["yes", "no"] * 30,
    "insured": ["true", "NA", "false"] * 20,
    "number": rng.permutation(N) + 100,
    "customer_id": rng.choice(10**6, N, replace=False),
    "name": [f"person {i}" for i in range(N)],
    "ticket": [f"{7 * i}" if i % 4 else f"PC {i}" for i in range(N)],
    "country": ["Chile"] * N,
    "blank": [""] * N,
    "price": rng.choice(10**6, N, replace=False),
}
PLAN = propose(Table.of(COLUMNS), "Price")


def test_one_hot_features_come_first_and_numbers_are_cut_at_the_mean():
    blue, red, age, smoker, insured = PLAN.features()
    assert [blue, red] == [Feature(c, "colour", equals=c, or_none=True) for c in ("blue", "red")]
    assert age.above == pytest.approx(np.nanmean(AGE))
    assert smoker == Feature("smoker")
    assert insured == Feature("insured = yes", "insured", equals="yes")
    assert PLAN.model_target().above == pytest.approx(COLUMNS["price"].mean())


def test_identifiers_and_constants_are_left_out_with_a_reason():
    reasons = {rule.column: rule.describe() for rule in PLAN.rules if not rule.included}
    assert list(reasons) == ["number", "customer_id", "name", "ticket", "country", "blank"]
    assert all("identifier" in reasons[column] for column in ("number", "customer_id", "name"))
    assert propose(Table.of(COLUMNS), "age").rule("price").included


def test_empty_cells_are_counted_with_their_fate():
    assert PLAN.rule("age").describe_empty() == f"{np.isnan(AGE).sum()} empty cells, read as not above"
    assert PLAN.rule("colour").empty == COLUMNS["colour"].count("")
    assert PLAN.rule("insured").empty == COLUMNS["insured"].count("NA")
    assert "3 rows without a value" in propose(Table.of(COLUMNS), "age").describe_target()


def test_rules_can_be_changed_and_survive_pickling():
    age = PLAN.rule("age")
    assert age.above("median").threshold == np.nanmedian(AGE)
    plan = PLAN.with_rule(age.above(40.125)).with_rule(PLAN.rule("colour").left_out())
    plan = plan.with_rule(plan.rule("number").put_back())
    assert plan.features()[0] == Feature("age > 40.125", "age", above=40.125, or_empty=True)
    assert plan.features()[-1].column == "number"
    assert pickle.loads(pickle.dumps(plan)) == plan
    for change in (
        lambda: age.above(np.nan),
        lambda: PLAN.rule("colour").above(1),
        PLAN.rule("blank").put_back,
    ):
        with pytest.raises(InputError):
            change()


def test_one_stray_word_does_not_turn_numbers_into_categories():
    plan = propose(Table.of({**COLUMNS, "age": [*AGE[:-1], "old"]}), "price")
    with pytest.raises(InputError, match=f"row {N}, column 'age': 'old' is not a plain number"):
        plan.check()
    plan.with_rule(plan.rule("age").left_out()).check()
    plan.with_rule(plan.rule("age").as_categories()).check()


def test_made_features_never_take_the_name_of_a_column_or_of_each_other():
    columns = {"a": ["big", "low"], "b": ["big", "a"], "x": [1, 3], "x > 2": [1, 0], "y": [0, 1]}
    features = propose(Table.of(columns), "y").features()
    names = [feature.name for feature in features if feature.column] + list(columns)
    assert len(set(names)) == len(names)


@pytest.mark.parametrize(
    ("values", "kind", "classes"),
    [
        ([3, 8, 10], Kind.CATEGORIES, ("3", "8", "10")),
        (["dog", "cat", "cat"], Kind.CATEGORIES, ("cat", "dog")),
        ([-1, 1, 1], Kind.YES_NO, ("no", "yes")),
        ([0.5, 1.5, 2.5], Kind.NUMBER, ("y ≤ 1.5", "y > 1.5")),
    ],
)
def test_a_target_holds_classes_or_amounts(values, kind, classes):
    plan = propose(Table.of({"x": [0, 1, 1] * 4, "y": values * 4}), "y")
    assert (plan.target.kind, plan.classes()) == (kind, classes)


@pytest.mark.parametrize(
    ("target", "message"), [("cost", "the columns are"), ("name", "identifier"), ("country", "one value")]
)
def test_an_unusable_target_is_refused(target, message):
    with pytest.raises(InputError, match=message):
        propose(Table.of(COLUMNS), target).check()
