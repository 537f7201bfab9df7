"""The numbers are read back out of the blocks that users see."""

import math
import re
from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from explorer import load
from explorer.logic.options import Options
from explorer.logic.vtree import KINDS
from explorer.model.distribution import Distribution
from explorer.model.network import Network
from explorer.pipeline import Pipeline
from explorer.teaching import meanings, scores
from explorer.teaching.neuron import Neuron, rule, table_of_m, written
from tests import oracle
from tests.derivations.reading import NAMES, evaluate, table, text
from tests.model import shapes

seeds = st.integers(0, 10**6)


def case(layers, seed, vtree="right-linear"):
    network, rng = Network.from_real(layers), np.random.default_rng(seed)
    return (
        Pipeline(network, Options(vtree=vtree)),
        rng.integers(2, size=network.n_features, dtype=np.uint8),
        rng,
    )


@given(oracle.networks(), seeds)
def test_a_neurons_d_formula_and_m_table(layers, seed):
    pipeline, entity, _ = case(layers, seed)
    neuron = Neuron(pipeline.network, NAMES[: len(entity)], 0, 0)
    terms = [(i, w) for i, w in enumerate(neuron.weights) if w]

    def weight(row, k):
        return sum(abs(w) for i, w in terms[:k] if row[i] == (w > 0))

    shown = text(rule(neuron, entity))
    fires = {row: oracle.label([(layers[0][0][:1], layers[0][1][:1])], row) for row in oracle.cube(len(entity))}
    if len(set(fires.values())) == 1:
        assert f"is always {'+1' if fires[tuple(entity)] else '-1'}" in shown
    else:
        d = int(re.search(r"⌉ \+ \d+ = (-?\d+)", shown)[1])
        assert all((weight(row, len(terms)) >= d) == fired for row, fired in fires.items())
        assert f"For this entity {weight(entity, len(terms)):,} " in shown
    assert f"= {'+1' if fires[tuple(entity)] else '-1'}." in shown

    for room in (2, 99):
        formula = text(written(neuron, entity, room=room))
        for row, fired in fires.items():
            values = dict(zip(NAMES, row, strict=False)) | {"M": lambda k, t, row=row: weight(row, k) >= t}
            assert evaluate(formula, values) == fired

    header, *rows = table(table_of_m(neuron, entity)) or [[]]
    for k, row in enumerate(rows):
        for title, cell in zip(header[1:], row[1:], strict=True):
            t = int(title.removeprefix("t="))
            assert cell not in ("0", "1") or (weight(entity, k) >= t) == int(cell)
            assert cell not in ("⊥", "⊤") or {weight(other, k) >= t for other in fires} == {cell == "⊤"}


@given(oracle.networks(), seeds, st.sampled_from(KINDS))
def test_what_clauses_and_nodes_mean(layers, seed, vtree):
    pipeline, entity, _ = case(layers, seed, vtree)
    rows, sdd = oracle.cube(len(entity)), pipeline.sdd
    for clause in pipeline.cnf.clauses()[:3]:
        ruled_out = [row for row in rows if all(row[abs(x) - 1] != (x > 0) for x in clause)]
        shown = text(meanings.of_clause(clause, pipeline.players, entity))
        assert f"That is {len(ruled_out)} of the {len(rows)} entities" in shown
        assert ("is one of them" in shown) == (tuple(entity) in ruled_out)

    def holds(node, row):
        if node < sdd.first:
            return node == 1 or (node > 1 and row[node // 2 - 1] == node % 2)
        return any(holds(prime, row) and holds(sub, row) for prime, sub in sdd.elements_of(node))

    for node in range(sdd.first, sdd.first + sdd.n_decisions)[-4:]:
        shown = text([*meanings.of_node(sdd, node, NAMES, entity), meanings.extent_of_node(sdd, node, NAMES, ())])
        models, total = map(int, re.search(r"true for (\d+) of their (\d+)", shown).groups())
        assert Fraction(models, total) == Fraction(sum(holds(node, row) for row in rows), len(rows))
        formula = re.search("means (.*)", shown)[1]
        if "further down" not in formula and "…" not in formula:
            assert all(evaluate(formula, dict(zip(NAMES, row, strict=False))) == holds(node, row) for row in rows)


@given(oracle.networks(max_features=7), seeds, st.sampled_from(["shap", "banzhaf"]))
def test_the_coalition_table(layers, seed, index):
    pipeline, entity, rng = case(layers, seed)
    n = len(entity)
    x, quarters = int(rng.integers(n)), rng.integers(5, size=n).tolist()
    v = oracle.game(oracle.truth(layers), tuple(entity), oracle.product_rows([Fraction(q, 4) for q in quarters]))
    values = scores.coalition_values(pipeline, entity, Distribution.of_probabilities([q / 4 for q in quarters]))
    shown = list(scores.worked_score(scores.coalition_rows(values, x, index), NAMES, x, index))
    for name, *numbers in table(shown)[1:]:
        weight, without, with_x, term = map(Fraction, numbers)
        listed = frozenset(int(digit) - 1 for digit in re.findall(r"x(\d)", name))
        some = [s for s in v if x not in s and len(s) == int(name[5:])] if name.startswith("size") else [listed]
        assert weight == (Fraction(1, n * math.comb(n - 1, len(some[0]))) if index == "shap" else Fraction(2, 2**n))
        assert (without, with_x) == (sum(v[s] for s in some), sum(v[s | {x}] for s in some))
        assert term == weight * (with_x - without)
    assert Fraction(re.search(r"\(x\d\) = (\S+)", text(shown))[1]) == oracle.scores(v, index)[x]


def test_a_node_names_its_subs_apart():
    model = load("housing")
    sdd, names = Pipeline.of(model).sdd, model.feature_names
    shown = text(meanings.of_node(sdd, sdd.root, names, None))
    assert "(<1H OCEAN ∧ A) ∨ (¬(<1H OCEAN) ∧ B), where A and B are different nodes" in shown
    assert list(meanings.letters(sdd, sdd.root)) == [sub for _, sub in sdd.elements_of(sdd.root)]


def test_a_neuron_of_a_sparse_layer_speaks_of_its_own_inputs():
    for seed in range(6):
        network = shapes.mixed(seed)
        names = [f"x{i + 1}" for i in range(network.n_features)]
        entity = np.random.default_rng(seed).integers(2, size=network.n_features, dtype=np.uint8)
        for layer, (_, outputs) in enumerate(network.trace(entity)[:-1]):
            for unit, fired in enumerate(outputs):
                neuron = Neuron(network, names, layer, unit)
                assert f"{neuron.name} = {'+1' if fired else '-1'}." in text(rule(neuron, entity))
