"""The numbers are read back out of the HTML that users see."""

import html
import math
import re
from fractions import Fraction
from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from explorer import load
from explorer.logic.vtree import KINDS
from explorer.model.distribution import Distribution
from explorer.model.network import Network
from explorer.pipeline import Options, Pipeline
from explorer.teaching import distributing, meanings, scores
from explorer.teaching.neuron import Neuron, formula_html, m_table_html, rule_html
from tests import oracle

NAMES = [f"x{i}" for i in range(1, 10)]
seeds = st.integers(0, 10**6)


def text(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup)).replace("−", "-")


def table(markup):
    return [
        [text(cell) for cell in re.findall("<t[dh][^>]*>(.*?)</t[dh]>", row)]
        for row in re.findall("<tr>(.*?)</tr>", markup)
    ]


def case(layers, seed, vtree="right-linear"):
    network, rng = Network.from_real(layers), np.random.default_rng(seed)
    return (
        Pipeline(network, Options(vtree=vtree)),
        rng.integers(2, size=network.n_features, dtype=np.uint8),
        rng,
    )


def evaluate(formula, values):
    return bool(
        eval(
            formula.translate(str.maketrans({"∧": " and ", "∨": " or ", "¬": " not ", "⊤": "1", "⊥": "0"})),
            {},
            values,
        )
    )


@given(oracle.networks(), seeds)
def test_a_neurons_d_formula_and_m_table(layers, seed):
    pipeline, entity, _ = case(layers, seed)
    neuron = Neuron(pipeline.network, NAMES[: len(entity)], 0, 0)
    terms = [(i, w) for i, w in enumerate(neuron.weights) if w]

    def weight(row, k):
        return sum(abs(w) for i, w in terms[:k] if row[i] == (w > 0))

    shown = text(rule_html(neuron, entity))
    d = int(re.search(r"⌉ \+ \d+ = (-?\d+)", shown)[1])
    fires = {row: oracle.label([(layers[0][0][:1], layers[0][1][:1])], row) for row in oracle.cube(len(entity))}
    assert all((weight(row, len(terms)) >= d) == fired for row, fired in fires.items())
    assert f"For this entity {weight(entity, len(terms)):,} " in shown
    assert f"= {'+1' if fires[tuple(entity)] else '-1'}." in shown

    for room in (2, 99):
        formula = text(formula_html(neuron, entity, room=room))
        for row, fired in fires.items():
            values = dict(zip(NAMES, row, strict=False)) | {"M": lambda k, t, row=row: weight(row, k) >= t}
            assert evaluate(formula, values) == fired

    header, *rows = table(m_table_html(neuron, entity)) or [[]]
    for k, row in enumerate(rows):
        for title, cell in zip(header[1:], row[1:], strict=True):
            t = int(title[2:])
            assert cell not in ("0", "1") or (weight(entity, k) >= t) == int(cell)
            assert cell not in ("⊥", "⊤") or {weight(other, k) >= t for other in fires} == {cell == "⊤"}


@given(oracle.networks(max_features=4))
def test_every_step_of_distributing_is_equivalent(layers):
    steps = distributing.derive(Network.from_real(layers), NAMES[: len(layers[0][0][0])])
    assert steps or len(layers) > 1
    for step in steps or ():
        k, j = step.neuron.layer, step.neuron.unit
        expected = oracle.truth([*layers[:k], (layers[k][0][j : j + 1], layers[k][1][j : j + 1])])
        for clauses in (step.distributed, step.without_tautologies, step.absorbed, step.resolved):
            for row, label in expected.items():
                assert all(any(row[abs(x) - 1] == (x > 0) for x in clause) for clause in clauses) == label


def test_distributing_the_running_example_ends_in_the_papers_cnf():
    shown = text(distributing.derivation_html(distributing.derive(load("paper").network, NAMES[:3])))
    assert "for 27 clauses" in shown  # three clauses, each an ∨ of two CNFs of three clauses
    assert shown.endswith("leaving 3: (¬x1 ∨ ¬x2) ∧ (¬x1 ∨ ¬x3) ∧ (¬x2 ∨ ¬x3)")


@given(oracle.networks(), seeds, st.sampled_from(KINDS))
def test_what_clauses_and_nodes_mean(layers, seed, vtree):
    pipeline, entity, _ = case(layers, seed, vtree)
    rows, sdd = oracle.cube(len(entity)), pipeline.sdd
    for index, clause in enumerate(pipeline.cnf.clauses()[:3]):
        ruled_out = [row for row in rows if all(row[abs(x) - 1] != (x > 0) for x in clause)]
        shown = text(meanings.clause_html(pipeline.cnf, index, NAMES, entity))
        assert f"That is {len(ruled_out)} of all {len(rows)}" in shown
        assert ("is one of them" in shown) == (tuple(entity) in ruled_out)

    def holds(node, row):
        if node < sdd.first:
            return node == 1 or (node > 1 and row[node // 2 - 1] == node % 2)
        return any(holds(prime, row) and holds(sub, row) for prime, sub in sdd.elements_of(node))

    for node in range(sdd.first, sdd.first + sdd.n_decisions)[-4:]:
        shown = text(meanings.node_html(sdd, node, NAMES, entity))
        models, total = map(int, re.search(r"true for (\d+) of their (\d+)", shown).groups())
        assert Fraction(models, total) == Fraction(sum(holds(node, row) for row in rows), len(rows))
        formula = re.search("means (.*)It sits", shown)[1]
        if "decision" not in formula and "…" not in formula:
            assert all(evaluate(formula, dict(zip(NAMES, row, strict=False))) == holds(node, row) for row in rows)


@given(oracle.networks(max_features=7), seeds, st.sampled_from(["shap", "banzhaf"]))
def test_the_coalition_table(layers, seed, index):
    pipeline, entity, rng = case(layers, seed)
    n = len(entity)
    x, quarters = int(rng.integers(n)), rng.integers(5, size=n).tolist()
    v = oracle.game(oracle.truth(layers), tuple(entity), oracle.product_rows([Fraction(q, 4) for q in quarters]))
    rows = scores.coalition_rows(pipeline, entity, Distribution.of_probabilities([q / 4 for q in quarters]), x, index)
    shown = scores.coalitions_html(rows, NAMES, x, index)
    for name, *numbers in table(shown)[1:]:
        weight, without, with_x, term = map(Fraction, numbers)
        listed = frozenset(int(digit) - 1 for digit in re.findall(r"x(\d)", name))
        some = [s for s in v if x not in s and len(s) == int(name[5:])] if name.startswith("size") else [listed]
        assert weight == (Fraction(1, n * math.comb(n - 1, len(some[0]))) if index == "shap" else Fraction(2, 2**n))
        assert (without, with_x) == (sum(v[s] for s in some), sum(v[s | {x}] for s in some))
        assert term == weight * (with_x - without)
    assert Fraction(re.search(r"\(x\d\) = (\S+)", text(shown))[1]) == oracle.scores(v, index)[x]


@given(oracle.networks(max_features=4), seeds, st.sampled_from(KINDS))
def test_gamma_and_delta_at_every_gate(layers, seed, vtree):
    pipeline, entity, rng = case(layers, seed, vtree)
    circuit, n = pipeline.circuit, len(entity)
    x, p = int(rng.integers(n)), [Fraction(int(k), 5) for k in rng.integers(6, size=n)]
    worked = scores.steps(pipeline, entity, Distribution.of_probabilities(p), x)
    for gate in range(circuit.first, circuit.first + len(circuit)):
        values = {row: circuit.value(gate, np.array(row), {}) for row in oracle.cube(n)}
        others = [i for i in meanings.features_below(circuit, gate) if i != x]
        shown = scores.step_html(circuit, worked, gate, NAMES)
        rows = {row[0]: row[1:] for row in table(shown)}
        for letter, fixed in (("γ", 1), ("δ", 0)):
            v = oracle.game(values, (*tuple(entity[:x]), fixed, *tuple(entity[x + 1 :])), oracle.product_rows(p))
            expected = [sum(v[frozenset((*s, x))] for s in combinations(others, k)) for k in range(len(others) + 1)]
            assert list(map(Fraction, rows[f"{letter} of gate {gate - circuit.first + 1}"])) == expected
        if gate == circuit.root:
            score = oracle.scores(oracle.game(values, tuple(entity), oracle.product_rows(p)))[x]
            assert Fraction(re.search(r"= <b>(\S+?)[ <]", shown)[1].replace("−", "-")) == score
