import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.errors import InputError, LimitError
from explorer.formats import formula_text
from explorer.logic.options import Options
from explorer.model.entities import all_entities
from explorer.pipeline import Pipeline
from explorer.questions import checks
from explorer.workspace import lesson_file
from explorer.workspace.lesson import Lesson
from tests import oracle

NAMES = {"a": "a", "b2": "b2", "año": "año", "near bay": '"near bay"', 'say "or"': '"say ""or"""', "or": '"or"'}
OPERATORS = [  # loosest first: spellings, and Python's form
    (("<->", "↔"), "({}) == ({})"),
    (("->", "→"), "(not ({})) or ({})"),
    (("^", "⊕", "xor"), "({}) != ({})"),
    (("|", "∨", "or"), "({}) or ({})"),
    (("&", "∧", "and"), "({}) and ({})"),
]


def expression(rng, depth, loosest=0):
    """Our text, with only the brackets that the order of binding needs, and Python's with all."""
    if depth == 0:
        name = rng.choice(list(NAMES))
        return rng.choice([(NAMES[name], f"v[{name!r}]")] * 15 + [("true", "True"), ("⊥", "False")])
    if rng.random() < 0.2:
        ours, python = expression(rng, depth - 1, len(OPERATORS))
        return rng.choice(["~", "¬", "not "]) + ours, f"not ({python})"
    level = rng.randrange(len(OPERATORS))
    spellings, form = OPERATORS[level]
    left = expression(rng, rng.randrange(depth), level + (level == 1))
    right = expression(rng, depth - 1, level + (level != 1))
    ours = f"{left[0]} {rng.choice(spellings)} {right[0]}"
    return f"({ours})" if level < loosest else ours, form.format(left[1], right[1])


@given(st.integers(0, 10**6))
def test_a_formula_has_the_labels_that_python_gives_it_at_every_stage(seed):
    rng = random.Random(seed)
    ours, python = expression(rng, rng.randrange(7))
    model = explorer.from_formula(f"({ours}) & (a | true)")
    names, entities = model.feature_names, all_entities(model.n_features)
    expected = [int(eval(python, {"v": dict(zip(names, map(bool, row), strict=True))})) for row in entities.tolist()]
    built = Pipeline(model.classifier, Options(vtree=rng.choice(["right-linear", "balanced"])))
    for stage in (model.classifier, built.cnf, built.sdd, built.circuit, explorer.as_network(model).classifier):
        assert stage.predict(entities).tolist() == expected
    assert built.value(checks.check).same_sdd
    assert model.for_class(0).predict(entities).tolist() == [1 - label for label in expected]
    assert lesson_file.from_text(lesson_file.to_text(Lesson.of(model)).encode()).model == model
    table = formula_text.parse(formula_text.of_truth_table(expected, names), names)
    assert table.predict(entities).tolist() == expected


def test_features_stand_as_they_first_appear_and_get_their_scores(tmp_path):
    (tmp_path / "rule.formula").write_text("# a rule\nc & b\n  | a\n", encoding="utf-8-sig")
    model = explorer.load(tmp_path / "rule.formula")
    assert (model.name, model.feature_names) == ("rule", ("c", "b", "a"))
    table = {(c, b, a): int((c and b) or a) for c, b, a in oracle.cube(3)}
    expected = oracle.scores(oracle.game(table, (1, 1, 0), oracle.product_rows([0.5] * 3)))
    assert explorer.Explainer(model)([1, 1, 0]).values[0] == pytest.approx(expected)


def test_a_renamed_formula_is_saved_and_shown_with_its_new_names():
    model = explorer.from_formula("a & ~b").renamed(["b", "my c"])
    assert lesson_file.from_text(lesson_file.to_text(Lesson.of(model)).encode()).model == model
    assert formula_text.renamed(model.classifier, model.feature_names) == 'b & ~"my c"'


def test_each_run_of_one_operator_is_one_neuron():
    assert explorer.as_network(explorer.from_formula("a & b & e | c & d")).network.shape == (5, 2, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1, column 1: the formula is empty"),
        ("a &", "column 4: the formula ends after '&'"),
        ("a &| b", r"column 4: expected a name.*\n  a &\| b\n     \^$"),
        ("a |\n (b & c", "line 2, column 2: this bracket is never closed"),
        ("a) | b", "column 2: this bracket was never opened"),
        ("near bay", "column 6: an operator is missing before 'bay'; a name with spaces goes in double quotes"),
        ('a & "b', "column 5: this quotation mark is never closed"),
        ("age > 40", "column 5: '>' is no operator"),
        ('a | ""', "column 5: a name can't be empty"),
        ("true", "at least one feature"),
    ],
)
def test_an_error_points_at_its_place(text, message):
    with pytest.raises(InputError, match=message):
        explorer.from_formula(text)


@pytest.mark.parametrize(
    "text",
    ["a & " * 10**6 + "a", "(" * 5000 + "a" + ")" * 5000, "|".join(f"x{i}" for i in range(9000))],
    ids=["long", "deep", "wide"],
)
def test_a_formula_past_a_limit_is_refused(text):
    with pytest.raises(LimitError):
        explorer.from_formula(text)


def test_formulas_at_the_limits_compile():
    assert Pipeline(explorer.from_formula("~(" * 100 + "a" + ")" * 100).classifier).models == 1
    assert Pipeline(explorer.from_formula("~" * 9999 + "a & a").classifier).models == 0
    assert Pipeline(explorer.from_formula(" -> ".join(f"x{i}" for i in range(4096))).classifier).models == 2**4096 - 1
