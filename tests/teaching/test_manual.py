"""What the manual works out by hand is what the program computes."""

import re
import runpy
from fractions import Fraction
from pathlib import Path

from explorer import load
from tests import oracle
from tests.derivations.reading import evaluate, named

DOCS = Path(__file__).parents[2] / "docs"


def test_the_generated_pages_are_current(monkeypatch):
    monkeypatch.syspath_prepend(DOCS)
    for name, write in runpy.run_path(str(DOCS / "make_pages.py"))["PAGES"].items():
        assert (DOCS / name).read_text(encoding="utf-8") == write(), "run docs/make_pages.py"


def test_the_running_examples_formulas_and_coalitions():
    page = (DOCS / "how-it-works.md").read_text(encoding="utf-8")
    layers = [(layer.weights.tolist(), layer.biases) for layer in load("paper").network.layers]
    truths = {"o": oracle.truth(layers), "h1": oracle.truth([(layers[0][0][:1], layers[0][1][:1])])}
    formulas = re.findall(r"^    (h1|o) = (?:M.* = )?(.*)", page, re.MULTILINE)
    assert len(formulas) == 3
    for name, formula in formulas:
        assert all(evaluate(formula, named(row)) == label for row, label in truths[name].items())

    v = oracle.game(truths["o"], (0, 0, 1), oracle.product_rows([Fraction(1, 2)] * 3))
    rows = re.findall(r"^\| (none|x[\dx, ]+) \| (\S+) \| (\S+) \| (\S+) \|$", page, re.MULTILINE)
    total = 0
    for members, *numbers in rows:
        weight, without, with_x3 = map(Fraction, numbers)
        coalition = frozenset(int(digit) - 1 for digit in re.findall(r"\d", members))
        assert (without, with_x3) == (v[coalition], v[coalition | {2}])
        total += weight * (with_x3 - without)
    assert total == oracle.scores(v)[2] == Fraction(-1, 6)
