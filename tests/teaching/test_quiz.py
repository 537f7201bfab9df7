"""The checking of what a student types."""

import random
from itertools import product

import pytest

from explorer import InputError, load
from explorer.teaching.quiz import FormulaKey, is_right


@pytest.mark.parametrize(
    ("typed", "answer", "right"),
    [
        ("0.016", 16, False),
        ("70,691", 70_691, True),
        ("70.691", 70_691, True),
        ("70690", 70_691, False),
        ("−0,17", -1 / 6, True),
        ("-0.2", -1 / 6, False),
        ("-0.16", -1 / 6, False),
        ("37.5 %", 3 / 8, True),
        ("38%", 3 / 8, True),
        ("39%", 3 / 8, False),
        ("16.000", 16, True),
        ("16.000", 16_000, True),
        ("1,234,567", 1_234_567, True),
        ("1,234,568", 1_234_567, False),
    ],
)
def test_a_number_may_be_rounded_and_have_thousands_marks(typed, answer, right):
    assert is_right(typed, answer) == right


NAMES = ("x1", "x2", "x3")
ROWS = list(product((0, 1), repeat=3))


def table_of(text):
    """By Python's own evaluation."""
    for symbol, word in zip("~¬&∧|∨⊤⊥", ("not", "not", "and", "and", "or", "or", "True", "False"), strict=True):
        text = text.replace(symbol, f" {word} ")
    return tuple(int(eval(text.strip(), dict(zip(NAMES, row, strict=True)))) for row in ROWS)


def random_formula(rng, depth=3):
    if not depth or rng.random() < 0.2:
        return rng.choice(["", "~"]) + rng.choice(NAMES)
    left, right = random_formula(rng, depth - 1), random_formula(rng, depth - 1)
    return f"{rng.choice(['', '', '~'])}({left} {rng.choice('&|')} {right})"


def test_a_formula_is_right_if_equivalent_and_else_gets_an_entity_on_which_it_differs():
    rng = random.Random(0)
    for _ in range(200):
        wanted, typed = random_formula(rng), random_formula(rng)
        key = FormulaKey(NAMES, table_of(wanted))
        assert key.check(f"~~{wanted}").right
        verdict = key.check(typed)
        assert verdict.right == (table_of(typed) == key.labels)
        if not verdict.right:
            row = ROWS.index(tuple(int(part[0]) for part in verdict.reason.split(" = ")[1:]))
            assert f"yours gives {table_of(typed)[row]}, but it should give {key.labels[row]}" in verdict.reason


@pytest.mark.parametrize("as_cnf", [False, True])
def test_every_functions_solution_is_right(as_cnf):
    for labels in product((0, 1), repeat=8):
        key = FormulaKey(NAMES, labels, as_cnf)
        assert table_of(key.solution) == labels
        assert key.check(key.solution).right


@pytest.mark.parametrize(
    ("typed", "flaw"),
    [
        ("(¬x₃ ∨ ¬x₂) ∧ (¬x₁ ∨ ¬x₂) ∧ (¬x₁ ∨ ¬x₃)", ""),
        ("(not x1 or not x2) and (!x1 || !x3) && (~x2 | ~x3 | ~x2)", ""),
        ("~x1 & ~x2 | ~x1 & ~x3 | ~x2 & ~x3", "an ∧ stands inside an ∨"),
        ("~(x1 & x2) & ~(x1 & x3) & ~(x2 & x3)", "a ¬ stands before a bracket"),
        ("(x1 -> ~x2) & (x1 -> ~x3) & (x2 -> ~x3)", "it uses ->"),
    ],
)
def test_a_cnf_must_be_one(typed, flaw):
    classifier = load("paper").classifier
    assert FormulaKey.of(classifier, NAMES).check(typed).right
    verdict = FormulaKey.of(classifier, NAMES, as_cnf=True).check(typed)
    assert verdict.right == (not flaw)
    assert flaw in verdict.reason


@pytest.mark.parametrize(("typed", "cause"), [("", "empty"), ("x1 & x4", "character 6.*x4"), ("(x1", "never closed")])
def test_what_cant_be_read_is_refused_with_its_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        FormulaKey(NAMES, (0,) * 8).check(typed)
