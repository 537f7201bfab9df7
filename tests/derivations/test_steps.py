"""Each step is the function that its caption claims, and the last one is the stage."""

import re
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from explorer import from_formula, load
from explorer.errors import LimitError
from explorer.export.html import rich_text
from explorer.figures.layout import lay_out
from explorer.logic.gates import AND, features_in
from explorer.logic.leaves import holds
from explorer.logic.options import Options
from explorer.logic.vtree import KINDS
from explorer.model.distribution import Distribution
from explorer.model.network import Network
from explorer.pipeline import Pipeline
from explorer.teaching.blocks import Illustration, Paragraph
from explorer.teaching.derivations import to_circuit, to_cnf, to_formula, to_score, to_sdd_by_clauses, to_sdd_by_tree
from explorer.teaching.derivations.passes import Draw, short
from explorer.teaching.derivations.pictures import Mapped
from explorer.teaching.neuron import Neuron
from explorer.words import subscripted
from tests import oracle
from tests.derivations.reading import (
    NAMES,
    drawn_value,
    evaluate,
    is_whole,
    marked,
    named,
    pictures,
    table,
    text,
    texts,
)

seeds, vtrees = st.integers(0, 10**6), st.sampled_from(KINDS)
ALWAYS, NEVER, ONE_LITERAL = [([[1, 1]], [9])], [([[1, 1]], [-9])], [([[0, -1, 0]], [0])]


@st.composite
def lively(draw, max_features=5):
    """Networks of ±1 weights, which are seldom constant."""
    shape = draw(st.integers(3, max_features)), draw(st.integers(2, 3)), 1
    return [(each.weights.tolist(), each.biases) for each in Network.random(shape, draw(seeds)).layers]


networks = oracle.networks(max_features=5) | lively()


def corner_cases(**more):
    def decorate(test):
        for layers in (ALWAYS, NEVER, ONE_LITERAL):
            test = example(layers=layers, **more)(test)
        return settings(max_examples=40)(test)

    return decorate


def built(layers, vtree="right-linear"):
    pipeline = Pipeline(Network.from_real(layers), Options(vtree=vtree))
    return pipeline, NAMES[: pipeline.network.n_features], oracle.truth(layers)


def formulas(step):
    return [block for block in step.text[1:] if isinstance(block, Paragraph)]


def clause_lines(blocks):
    """A long list stands in two columns."""
    return [row[k : k + 3] for k in (0, 3) for row in table(blocks) if any(row[k : k + 3])]


def shows(panel, truth):
    if isinstance(panel, Mapped):
        return panel.sdd.predict(np.array(list(truth), dtype=np.uint8)).tolist() == list(truth.values())
    return all(drawn_value(panel, row) == label for row, label in truth.items())


@corner_cases()
@given(layers=networks)
def test_from_a_neuron_to_its_formula(layers):
    pipeline, names, _ = built(layers)
    neuron = Neuron(pipeline.network, names, 0, 0)
    fires = oracle.truth([(layers[0][0][:1], layers[0][1][:1])])
    terms = [(i, w) for i, w in enumerate(neuron.weights) if w]

    def weight(row, k):
        return sum(abs(w) for i, w in terms[:k] if row[i] == (w > 0))

    def function(formula):
        return [evaluate(formula, named(row) | {"M": lambda k, t, row=row: weight(row, k) >= t}) for row in fires]

    steps = list(to_formula.derive(neuron))
    inequality = re.search("when (.*) ≥ 0", text(texts(steps[0])["The neuron"]))[1].replace("·", "*")
    for row, fired in fires.items():
        assert (eval(inequality, {}, named([2 * bit - 1 for bit in row])) >= 0) == fired
    for step in steps:
        if quota := re.search(r"d = ([\d,]+)", text(step.caption)):
            d = int(quota[1].replace(",", ""))
            assert all((weight(row, len(terms)) >= d) == fired for row, fired in fires.items())
        for line in text(list(texts(step).values())).splitlines():
            if re.match(rf"({neuron.name}|M\(\d+, -?\d+\)) = (?!at least)", line) and "…" not in line:
                left, *sides = re.sub(r"\([a-z ]+\)", "", line).split(" = ")
                expected = list(map(bool, fires.values())) if left == neuron.name else function(left)
                assert all(function(side) == expected for side in sides)
    assert function(text(texts(steps[-1])["After"]).split(" = ")[1]) == list(map(bool, fires.values()))


@corner_cases()
@given(layers=networks)
def test_from_the_formulas_to_the_cnf(layers):
    pipeline, names, truth = built(layers)
    network = pipeline.network
    values = {row: named(row) for row in truth}
    for k, (weights, biases) in enumerate(layers):
        for j in range(len(weights)):
            for row, label in oracle.truth([*layers[:k], (weights[j : j + 1], biases[j : j + 1])]).items():
                values[row][network.neuron_name(k, j).replace(".", "_")] = label

    steps = list(to_cnf.derive(pipeline.formula, pipeline.cnf, names, network))
    for step in steps:
        if rows := clause_lines(texts(step).get("", [])) if "Drop" in text(step.caption) else []:
            literals = [set(row[1].split(" ∨ ")) for row in rows]
            for own, (_, _, why) in zip(literals, rows, strict=True):
                if found := re.fullmatch(r"subsumed by clause (\d+)", why):
                    other = int(found[1]) - 1
                    assert other >= 24 or (literals[other] - {"⊥"} <= own and not rows[other][2])
                elif found := re.fullmatch(r"has ¬(\w+) and \1", why):
                    assert {found[1], f"¬{found[1]}"} <= own
                else:
                    assert why in ("", "implied by the others")
        if "Distribute" in text(step.caption):
            for _, clause, source in clause_lines(texts(step)["Before"]):
                assert not source or set(re.findall(r"¬?x\d", clause)) == set(re.findall(r"¬?x\d", source))
        for line in text(formulas(step)).replace("∧\n", "∧ ").splitlines():
            if line and "…" not in line and "M(" not in line:
                name, formula = line.split(" = ")
                assert all(evaluate(formula, known) == known[name.replace(".", "_")] for known in values.values())
        if {"Before", "After"} <= texts(step).keys():
            assert texts(step)["Before"] != texts(step)["After"]
            assert "mark" in rich_text(step.text[1:]) or "…" in text(texts(step)["Before"])
    last = text(texts(steps[-1])["The CNF"]).replace("\n", " ").removeprefix("o = ")
    if "…" not in last:
        clauses = [] if last == "⊤" else last.split(" ∧ ")
        found = [[int(n) * (-1 if no else 1) for no, n in re.findall(r"(¬?)x(\d)", clause)] for clause in clauses]
        assert found == pipeline.cnf.clauses()


def test_the_running_example_shows_the_papers_dnf_and_its_formula_9():
    model = load("paper")
    pipeline, names = Pipeline.of(model), model.feature_names
    shown = [
        text(blocks)
        for step in to_formula.derive(Neuron(model.network, names, 0, 0))
        for blocks in texts(step).values()
    ]
    assert "h1 = (¬x1 ∧ ¬x2) ∨ (¬x1 ∧ x3) ∨ (¬x2 ∧ x3)" in shown
    assert shown[-1] == "h1 = (x3 ∧ (¬x2 ∨ ¬x1)) ∨ (¬x2 ∧ ¬x1)"

    h1, h2 = "[(x3 ∧ (¬x2 ∨ ¬x1)) ∨ (¬x2 ∧ ¬x1)]", "[(¬x3 ∧ (¬x2 ∨ ¬x1)) ∨ (¬x2 ∧ ¬x1)]"
    steps = list(to_cnf.derive(pipeline.formula, pipeline.cnf, names, model.network))
    (substituted,) = [step for step in steps if "formula (9)" in text(step.caption)]
    expected = f"o = (¬[(x3 ∧ (x2 ∨ x1)) ∨ (x2 ∧ x1)] ∧ ({h2} ∨ {h1})) ∨ ({h2} ∧ {h1})"
    assert text(texts(substituted)["After"]) == expected
    assert text(texts(steps[-1])["The CNF"]) == "o = (¬x1 ∨ ¬x2) ∧\n(¬x1 ∨ ¬x3) ∧\n(¬x2 ∨ ¬x3)"


@corner_cases(vtree="right-linear")
@given(layers=networks, vtree=vtrees)
def test_from_the_cnf_to_the_sdd(layers, vtree):
    pipeline, names, truth = built(layers, vtree)
    clauses = pipeline.cnf.clauses()
    derivation = to_sdd_by_clauses.derive(pipeline.cnf, pipeline.sdd, names)

    def first(count):
        return {row: int(all(any(row[abs(x) - 1] == (x > 0) for x in c) for c in clauses[:count])) for row in truth}

    for count, step in enumerate(derivation):
        *before, after = [panel for panel in step.parts if isinstance(panel, Mapped)] or pictures(step)
        assert shows(after, first(count))
        assert all(shows(panel, first(count - 1)) for panel in before)
        if 0 < count <= len(clauses):
            assert f"leaves {sum(first(count).values())} of {len(truth)} " in text(step.caption)
            (curve,) = [block for block in step.text if isinstance(block, Illustration)]
            assert f"Size of the diagram: {derivation.so_far(count).size}" in curve.figure().texts
            assert not before or marked(after) or marked(before[0])
    assert first(len(clauses)) == truth
    assert len(derivation) == len(clauses) + 2 or derivation.so_far(len(clauses)).same_as(pipeline.sdd)


@corner_cases(vtree="right-linear")
@given(layers=networks, vtree=vtrees)
def test_from_a_decision_tree_to_the_sdd(layers, vtree):
    pipeline, names, truth = built(layers, vtree)
    steps = list(to_sdd_by_tree.derive(pipeline.classifier, pipeline.sdd, names))

    def tests(panel):
        return sum(shape.slot is None for shape in panel.graph.shapes)

    assert tests(pictures(steps[0])[0]) == len(truth) - 1
    for step in steps:
        assert all(shows(panel, truth) for panel in step.parts)
        caption = text(step.caption)
        if removed := re.match(r"Remove (\d+)", caption):
            before, after = pictures(step)
            assert tests(before) - tests(after) == int(removed[1]) == len(marked(before))
        elif merged := re.match(r"Merge .*?(\d+) tests become (\d+)", caption):
            before, after = pictures(step)
            assert tests(before) - tests(after) == int(merged[1]) - int(merged[2])
            assert (len(marked(before)), len(marked(after))) == (int(merged[1]), int(merged[2]))
            assert len(lay_out(before.graph).curves) == len(before.graph.edges)
    last = steps[-1].parts[-1]
    size = last.sdd.size if isinstance(last, Mapped) else sum(len(shape.cells) == 2 for shape in last.graph.shapes)
    assert size == pipeline.sdd.size


def draft_value(draft, node, row):
    if node not in draft.gates:
        return holds(node, row)
    kind, inputs = draft.gates[node]
    return (all if kind == AND else any)(draft_value(draft, each, row) for each in inputs)


@corner_cases(vtree="right-linear")
@given(layers=networks, vtree=vtrees)
def test_from_the_sdd_to_the_circuit(layers, vtree):
    pipeline, names, truth = built(layers, vtree)
    sdd, circuit = pipeline.sdd, pipeline.circuit
    raw, places = to_circuit.as_they_come(sdd), to_circuit.places_to_smooth(circuit)
    plain, _ = to_circuit.without_constants(raw)
    smoothed = [to_circuit.partly_smoothed(circuit, places[done:]) for done in range(len(places) + 1)]
    for draft in (raw, plain, *smoothed):
        assert all(draft_value(draft, draft.root, row) == label for row, label in truth.items())
    assert all(node > 1 for _, inputs in plain.gates.values() for node in inputs)
    assert not any(map(circuit.is_smoothing, smoothed[0].gates))
    assert smoothed[-1].gates == {gate: (kind, (left, right)) for gate, kind, left, right in circuit.gates()}

    steps = list(to_circuit.derive(sdd, circuit, names))
    for step in steps:
        if "The marked decision node" in text(step.caption):
            continue
        shown = [panel for panel in pictures(step) if is_whole(panel)]
        if sdd.size <= to_circuit.WHOLE_UP_TO:
            assert all(shows(panel, truth) for panel in shown) and len(shown) == len(step.parts)
        elif len(shown) == 2:  # one place, before and after
            assert all(drawn_value(shown[0], row) == drawn_value(shown[1], row) for row in truth)
        faces = {
            cell.text.split()[0]
            for panel in pictures(step)
            for shape in panel.graph.shapes
            for cell in shape.cells
            if cell.text
        }
        assert set(re.findall(r"\bg\d+", text(step.caption))) <= faces
    assert f"with {len(circuit)} gate" in text(steps[-1].caption)


@corner_cases(seed=0, vtree="right-linear")
@given(layers=oracle.networks(max_features=4) | lively(4), seed=seeds, vtree=vtrees)
def test_gamma_and_delta_at_every_gate(layers, seed, vtree):
    (pipeline, names, truth), rng = built(layers, vtree), np.random.default_rng(seed)
    circuit, n = pipeline.circuit, len(names)
    entity, x = rng.integers(2, size=n, dtype=np.uint8), int(rng.integers(n))
    p = [Fraction(int(k), 5) for k in rng.integers(6, size=n)]
    draw = Draw.of(circuit, pipeline.players, Distribution.of_probabilities(p).mixture(pipeline.players))
    derivation = to_score.GammaDelta(circuit, draw, entity.tolist(), x)

    def by_definition(node, fixed):
        values = {row: circuit.value(node, np.array(row), {}) for row in truth}
        others = [i for i in features_in(circuit.variables[node]) if i != x]
        v = oracle.game(values, (*entity[:x], fixed, *entity[x + 1 :]), oracle.product_rows(p))
        return [sum(v[frozenset((*s, x))] for s in combinations(others, k)) for k in range(len(others) + 1)]

    expected = {node: (by_definition(node, 1), by_definition(node, 0)) for node in range(circuit.root + 1)}
    for gate in range(circuit.first, circuit.first + len(circuit)):
        step = derivation.step(to_score.step_of(circuit, gate))
        close_up, _ = step.parts[0].figure.data[0]
        for worked, lists in zip(close_up.verdict.splitlines(), expected[gate], strict=True):
            entry, working, result = worked.split(" = ")
            total = sum(np.prod([Fraction(f) for f in term.split("×")]) for term in working.split("+"))
            right = lists[int(entry[2])]
            assert (result, float(total)) == (short(right), pytest.approx(float(right), rel=0.011))
        top, inputs = close_up.figures[0].data
        assert top.title.startswith(subscripted(circuit.name(gate)))
        for node, card in zip((gate, *circuit.gate(gate)[1:]), (top, *inputs), strict=True):
            assert (derivation.gamma[node].tolist(), derivation.delta[node].tolist()) == expected[node]
            assert [row[1:] for row in card.rows] == [list(map(short, side)) for side in expected[node]]

    score = oracle.scores(oracle.game(truth, tuple(entity), oracle.product_rows(p)))[x]
    last = derivation.step(len(derivation) - 1)
    assert Fraction(text(last.caption).rpartition("= ")[2].split()[0]) == score
    assert all(derivation.step(index).parts[0].figure().texts for index in (0, 1))


def test_the_digits_top_gate_ends_in_the_score_of_either_sign():
    """Its numbers are numpy's floats, which compare to numpy's own booleans."""
    model = load("digits")
    pipeline, entity = Pipeline.of(model), model.entities.bits[0]
    values = pipeline.score(entity[None], Distribution().mixture(pipeline.players)).values[0]
    for x in (int(values.argmax()), int(values.argmin())):
        draw = Draw.of(pipeline.circuit, pipeline.players, Distribution().mixture(pipeline.players))
        derivation = to_score.GammaDelta(pipeline.circuit, draw, entity.tolist(), x)
        assert len(derivation.gamma[pipeline.circuit.root]) == 64
        caption = text(derivation.step(len(derivation) - 1).caption)
        assert float(caption.rpartition("= ")[2]) == pytest.approx(values[x], rel=1e-5)


def test_housing_gets_the_curve_and_the_map_and_larger_models_a_clear_answer():
    model = load("housing")
    pipeline, names = Pipeline.of(model), model.feature_names
    for derivation in (
        to_sdd_by_clauses.derive(pipeline.cnf, pipeline.sdd, names),
        to_sdd_by_tree.derive(pipeline.classifier, pipeline.sdd, names),
    ):
        assert derivation.step(len(derivation) - 1).parts[0].sdd.same_as(pipeline.sdd)
        assert derivation.step(5).parts[-1].aside
    _, summary = to_cnf.derive(pipeline.formula, pipeline.cnf, names, model.network)
    assert f"{len(pipeline.cnf)} clauses" in text(summary.caption)
    assert "&lt;1H OCEAN" in rich_text(to_formula.derive(Neuron(model.network, names, 0, 0)).step(0).text)

    wide = Pipeline(Network.random((30, 1), 0))
    with pytest.raises(LimitError, match="30 features in a full decision tree"):
        to_sdd_by_tree.derive(wide.classifier, wide.sdd, wide.players.feature_names)


@pytest.mark.parametrize(
    ("source", "is_worked_through"),
    [
        ("(x1 -> x2) ^ ~(x3 | ~(x1 <-> x4))", True),
        ("~(~(x1 & x2) | x3) | (x3 & ~x3)", True),
        (" & ".join(f"(x{k % 3 + 1} | ~x4 | x{k % 2 + 1})" for k in range(90)), True),
        ("x1 & (x2 | " * 55 + "x3" + ")" * 55, False),
    ],
    ids=["operators", "negations", "long", "deep"],
)
def test_a_model_that_is_a_formula_reaches_its_cnf_too(source, is_worked_through):
    model = from_formula(source)
    pipeline, names = Pipeline.of(model), model.feature_names
    rows = oracle.cube(len(names))
    labels = model.classifier.predict(np.array(rows, dtype=np.uint8)).tolist()
    steps = list(to_cnf.derive(pipeline.formula, pipeline.cnf, names))
    assert ("That is the" in text(steps[-1].caption)) == is_worked_through
    for formula in (text(block).replace("\n", " ") for step in steps for block in formulas(step)):
        if "…" not in formula and "gates" not in formula:
            assert [evaluate(formula, dict(zip(names, row, strict=True))) for row in rows] == labels
