"""Chances, coalitions, cuts and apply: each right number is brute force's, and each wrong one the naive pass's."""

import math
import re
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer import from_formula, pipeline
from explorer.logic.gates import AND, NOT, OR
from explorer.logic.leaves import feature_of, is_positive
from explorer.logic.options import Options
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.model.network import Network
from explorer.teaching.blocks import Illustration
from explorer.teaching.derivations import chances, one_apply, passes, small_functions
from explorer.teaching.derivations.cuts import Cuts
from explorer.teaching.derivations.passes import short
from explorer.teaching.wording import OF_THE_LABEL
from explorer.workspace import lesson_file, quiz
from explorer.workspace.lesson import Lesson, TourStep
from explorer.workspace.results import Results
from explorer.workspace.stages import state, stepping
from explorer.workspace.tour import stops
from tests import oracle

seeds = st.integers(0, 10**6)
quick = settings(max_examples=30)


class Case:
    """A random model, entity and game, with the answers by brute force."""

    def __init__(self, seed, background=False):
        rng = np.random.default_rng(seed)
        n = int(rng.integers(3, 6))
        layers = [(each.weights.tolist(), each.biases) for each in Network.random((n, 3, 1), seed).layers]
        or_none = bool(rng.integers(2))
        groups = [((0, 2), or_none)] if rng.integers(2) else []
        self.players = [(0, 2), (1,), *((i,) for i in range(3, n))] if groups else [(i,) for i in range(n)]
        self.truth = oracle.truth(layers)
        self.possible = [row for row in self.truth if not groups or row[0] + row[2] in (1, 1 - or_none)]
        self.entity = self.possible[rng.integers(len(self.possible))]

        p = [Fraction(int(k), 4) for k in rng.integers(1, 4, size=n)]
        if groups:
            p[0], p[2] = Fraction(1, 4), Fraction(2 if or_none else 3, 4)

        def chance(row, own):
            if len(own) == 1:
                return p[own[0]] if row[own[0]] else 1 - p[own[0]]
            return sum(p[i] for i in own if row[i]) or 1 - p[0] - p[2]

        self.p, distribution = p, Distribution.of_probabilities(p)
        self.weights = {row: math.prod(chance(row, own) for own in self.players) for row in self.possible}
        if background:
            rows = [self.possible[k] for k in rng.choice(len(self.possible), 3, replace=False)]
            table = EntityTable("rows", np.array(rows, dtype=np.uint8), np.ones(3, dtype=np.int64))
            distribution, self.weights = Distribution("background", table=table), dict.fromkeys(rows, Fraction(1, 3))
        model = oracle.model_of(layers, groups)
        self.lesson = Lesson.of(model, np.array(self.entity, dtype=np.uint8)).playing(distribution=distribution)
        self.v = oracle.game(self.truth, self.entity, self.weights, self.players)

    def results(self, **fields):
        return Results(Lesson(**{**vars(self.lesson), **fields}))

    def chance(self, holds):
        return sum(weight for row, weight in self.weights.items() if holds(row))


def panels(step):
    (picture,) = [part for part in step.parts if isinstance(part, Illustration)]
    assert picture.figure().texts
    return picture.figure.data[0]


def stepped(results, name):
    return list(results.value(stepping.BY_NAME[name]))


def one(steps, words):
    return next((step for step in steps if words in str(step.caption)), None)


def naive(formula, node, p):
    if node < formula.first:
        return node if node < 2 else p[feature_of(node)] if is_positive(node) else 1 - p[feature_of(node)]
    kind, left, right = formula.gate(node)
    a = naive(formula, left, p)
    return 1 - a if kind == NOT else a * naive(formula, right, p) if kind == AND else a + naive(formula, right, p)


@quick
@given(seeds)
def test_the_chance_is_right_on_the_circuit_and_naive_on_the_formula_and_the_cnf(seed):
    case = Case(seed)
    results = case.results()
    steps, formula, clauses = stepped(results, "chances"), results.value(pipeline.gates), results.value(pipeline.cnf)
    right = case.chance(case.truth.get)
    assert panels(one(steps, "Go on to the root"))[0].verdict == f"Right: {short(right)}"

    def holds(clause):
        return lambda row: any(row[abs(x) - 1] == (x > 0) for x in clause)

    found = {"same pass on the formula": naive(formula, formula.root, case.p)}
    if len(clauses):
        sums = [sum(case.p[x - 1] if x > 0 else 1 - case.p[-x - 1] for x in own) for own in clauses.clauses()]
        found |= {"Try the CNF": math.prod(sums), "mend": math.prod(case.chance(holds(c)) for c in clauses.clauses())}
    for words, value in found.items():
        step = one(steps, words)
        verdict, shown = panels(step)[0].verdict.split(": ")
        assert shown in (short(value), short(float(value)))
        assert (verdict == "Wrong") == (value != right) == ("happens" not in str(step.caption))

    if step := one(steps, "parts of the CNF"):
        (panel,) = panels(step)
        expected = set()
        for pair in combinations(clauses.clauses(), 2):
            a, b = map(holds, pair)
            both, product_ = case.chance(lambda row, a=a, b=b: a(row) and b(row)), case.chance(a) * case.chance(b)
            for k, own in enumerate(case.players):
                if both != product_ and all(any(abs(x) - 1 in own for x in clause) for clause in pair):
                    expected.add((results.players.names[k], short(product_), short(both)))
        shared = re.search(r"share (\w+)", str(step.caption))[1]
        assert (shared, panel.figures[0].data[0].rows[0][1].split(" = ")[1], panel.verdict.split()[-1]) in expected
    else:
        assert len(clauses) < 2 or all(
            case.chance(lambda row, a=a, b=b: holds(a)(row) and holds(b)(row))
            == case.chance(holds(a)) * case.chance(holds(b))
            for a, b in combinations(clauses.clauses(), 2)
        )


@quick
@given(seeds)
def test_what_is_counted_twice_is_the_error_of_the_gate_to_blame(seed):
    case = Case(seed)
    results = case.results()
    formula, draw = results.value(pipeline.gates), results.value(stepping.draw)
    fault = chances.first_fault(formula, draw, chances.naive_pass(formula, draw))

    def chance(*nodes):
        return case.chance(lambda row: all(formula.value(node, np.array(row), {}) for node in nodes))

    if fault is None:
        assert naive(formula, formula.root, case.p) == chance(formula.root)
        return
    kind, *inputs = formula.gate(fault.gate)
    assert [naive(formula, node, case.p) for node in inputs] == [chance(node) for node in inputs]
    assert fault.chance == chance(fault.gate) != naive(formula, fault.gate, case.p)
    if kind == OR:
        error = naive(formula, fault.gate, case.p) - chance(fault.gate)
        assert fault.cases.chance(fault.counts > 1) == chance(*inputs) == error
    else:
        assert fault.shared


def test_an_and_of_the_formula_shows_its_shared_feature_and_luck_is_called_luck():
    step = one(stepped(Results(Lesson.of(from_formula("(a & b) & (a & c)"))), "chances"), "parts of the formula")
    assert "share a." in str(step.caption)
    assert "1/4 × 1/4 = 1/16" in step.parts[0].figure().texts
    assert panels(step)[0].verdict.endswith("1/8")
    assert one(stepped(Results(Lesson.of(from_formula("a & b"))), "chances"), "happens to give the right number")


@quick
@given(seeds)
def test_the_roots_list_sums_the_coalitions_by_size_and_the_scores_count(seed):
    case = Case(seed)
    results, n = case.results(), len(case.players)
    steps, circuit, draw = (
        stepped(results, "coalitions"),
        results.value(pipeline.game_circuit),
        results.value(stepping.draw),
    )
    e = draw.players.encode(np.array([case.entity]))[0].tolist()
    draft = passes.draft_of(circuit)
    for coalition, value in case.v.items():
        assert passes.one_pass(draft, draw.chances(coalition, e))[circuit.root] == value
    sums = [sum(value for s, value in case.v.items() if len(s) == k) for k in range(n + 1)]
    found = passes.lists_by_size(draft, draw.lists(e))[circuit.root].tolist()
    assert found + [0] * (n + 1 - len(found)) == sums

    def rough(node):
        """Each coalition of just the players that a term mentions, with no smoothing."""
        if node < circuit.first:
            return dict(enumerate(draw.lists(e)[node]))
        kind, left, right = circuit.gate(node)
        if kind == OR and circuit.is_smoothing(node):
            return {0: 1}
        a, b = rough(left), rough(right)
        if kind == OR:
            return {k: a.get(k, 0) + b.get(k, 0) for k in range(n + 1)}
        return {k: sum(a.get(i, 0) * b.get(k - i, 0) for i in range(k + 1)) for k in range(n + 1)}

    wrong = [rough(circuit.root).get(k, 0) for k in range(n + 1)]
    step = one(steps, "the root's sums")
    for panel, values in zip(panels(step), (wrong, sums), strict=True):
        assert panel.figures[0].data[0][0].rows[0][1:4] == [short(value) for value in values[:3]]
    assert ("happen to be right" in str(step.caption)) == (wrong == sums)

    _, card = panels(one(steps, "has counted"))[0].figures[0].data[0]
    assert card.rows[0][1] == str(case.truth[case.entity])
    assert float(Fraction(card.rows[2][1])) == pytest.approx(case.v[frozenset()], abs=6e-4)


@quick
@given(seeds, st.sampled_from(["shap", "banzhaf"]), st.booleans())
def test_gamma_and_delta_end_in_the_charts_score(seed, index, background):
    case = Case(seed, background)
    for own, expected in zip(case.players, oracle.scores(case.v, index), strict=True):
        last = stepped(case.results(subject=own[-1], index=index), "gamma-delta")[-1]
        if background:
            shown = re.search(r"background, (\S+)\.$", str(last.parts[-1].text))[1]
            assert float(shown.replace("−", "-")) == pytest.approx(expected, abs=6e-4)
        else:
            assert Fraction(str(last.caption).rpartition("= ")[2].split()[0].replace("−", "-")) == expected


def test_sums_that_are_right_are_not_said_to_count_twice():
    neither = oracle.model_of([([[-1, -1]], [-1])], [((0, 1), True)])
    step = one(stepped(Results(Lesson.of(neither)), "chances"), "Try the CNF")
    assert panels(step)[0].verdict == "Wrong: 4/9"
    assert str(step.caption).endswith("each sum is right, but their product is not.")


@pytest.mark.parametrize("name", ["coalitions", "gamma-delta"])
@pytest.mark.parametrize("output", ["label", "score"])
def test_every_step_says_so_where_the_charts_explain_the_score(name, output):
    steps = stepped(Results(lesson_file.open_lesson("paper").playing(model_output=output)), name)
    noted = {OF_THE_LABEL in str(getattr(step.parts[-1], "text", "")) for step in steps}
    assert noted == {output == "score"}


def test_the_base_value_that_is_asked_for_is_the_charts():
    lesson = lesson_file.open_lesson("paper").playing(model_output="score")
    key = Results(lesson).value(quiz.key_to(TourStep("", lesson, ask="base value")))
    assert key.value == pytest.approx(0)  # each hidden neuron fires for half of the entities, and o has no bias


@pytest.mark.parametrize("groups", [False, True])
def test_the_steps_from_the_cnf_count_no_impossible_entities(groups):
    lesson = Lesson.of(oracle.model_of([([[-1, -1, -1]], [0])], [((0, 1), True)])).playing(groups=groups)
    assert ("4 of 8" in str(stepped(Results(lesson), "sdd-from-cnf")[-1].caption)) != groups


def test_the_first_tour_stays_short_and_its_derivations_show_no_gamma_or_delta():
    tour, screens = lesson_file.open_tour("paper").tour, 0
    for number, step in enumerate(tour):
        shown = stops(tour, number, None) or [step.scene.step]
        screens += len(shown) + (step.ask != "nothing")
        if name := step.scene.open_derivation:
            steps = stepped(Results(step.scene), name)
            assert not any(re.search("[γδ]", str(steps[k - 1].caption)) for k in shown)
    assert screens <= 34


@pytest.mark.parametrize(
    ("example", "name", "shown"), [("pairs", "cuts", slice(None)), ("paper", "chances", slice(4, 5))]
)
def test_wide_pictures_are_enlarged_beside_a_tour(example, name, shown):
    for step in stepped(Results(lesson_file.open_lesson(example)), name)[shown]:
        assert step.parts[0].figure().width < (740 if name == "cuts" else 900)


def test_a_background_and_a_focus_are_played():
    case = Case(3, background=True)
    assert f"rows is {short(float(case.v[frozenset()]))}." in str(stepped(case.results(), "chances")[3].caption)
    results = Results(lesson_file.open_lesson("paper").playing(focus=(0, 1)))
    assert panels(one(stepped(results, "chances"), "Go on to the root"))[0].verdict == "Right: 3/4"
    assert results.value(state.names) == ("x1", "x2")


@quick
@given(seeds)
def test_the_functions_at_each_cut_are_the_distinct_ones(seed):
    case = Case(seed)
    order = tuple(np.random.default_rng(seed).permutation(len(case.entity)).tolist())
    results = case.results(options=Options(order=order))
    cuts = Cuts.of(results.value(pipeline.game_sdd), results.players)
    for cut, width in enumerate(cuts.widths):
        asked = [i for k in cuts.order[:cut] for i in case.players[k]]
        rest = [i for k in cuts.order[cut:] for i in case.players[k]]
        left = {}
        for row in case.possible:
            left.setdefault(tuple(row[i] for i in asked), set()).add((tuple(row[i] for i in rest), case.truth[row]))
        distinct = set(map(frozenset, left.values()))
        assert width == len(distinct)
        if not results.players.groups:
            tables = (np.array([label for _, label in sorted(each)]).reshape((2,) * len(rest)) for each in distinct)
            expected = [small_functions.written(table, rest, results.names) for table in tables]
            assert sorted(cuts.written(cut, width)) == sorted(expected)
    assert all(map(panels, stepped(results, "cuts")))


def test_the_pairs_are_narrow_in_one_order_and_double_in_the_other():
    good, bad = panels(stepped(Results(lesson_file.open_lesson("pairs")), "cuts")[-1])
    assert max(good.figures[0].data[0].widths) == 3
    assert bad.figures[0].data[0].widths[:6] == [1, 2, 4, 8, 16, 32]


@quick
@given(st.lists(st.booleans(), min_size=16, max_size=16))
def test_a_small_function_is_written_as_what_it_is(labels):
    text = small_functions.written(np.array(labels).reshape(2, 2, 2, 2), range(4), "abcd", longest=999)
    for symbol, word in {"∧": "and", "∨": "or", "¬": "not ", "⊤": "True", "⊥": "False"}.items():
        text = text.replace(symbol, word)
    assert [bool(eval(text, dict(zip("abcd", row, strict=True)))) for row in product((0, 1), repeat=4)] == labels


@quick
@given(seeds)
def test_one_apply_gives_the_elements_that_the_sdd_package_does(seed):
    from explorer.logic.compilers import apply
    from explorer.model.cnf import Cnf

    signs = np.random.default_rng(seed).integers(-1, 2, size=(3, 4), dtype=np.int8)
    f, g = (one_apply.elements_of(Cnf(part), (0, 1), (2, 3)) for part in (signs[:2], signs[2:]))
    found = one_apply.compressed([pair for pair in one_apply.products(f, g) if pair.prime.any()])
    assert (sum(each.prime.astype(int) for each in found) == 1).all()
    assert sum(np.outer(each.prime, each.sub) for each in found).ravel().tolist() == Cnf(signs).truth_table().tolist()
    sdd = apply.compile_cnf(Cnf(signs), "balanced", range(4))
    if sdd.root >= sdd.first and sdd.vtree_node(sdd.root) == sdd.vtree.root:
        assert len(found) == len(sdd.elements_of(sdd.root))


@pytest.mark.parametrize("source", ["a & ~a", "a | ~a", "a", "(a | ~a) & (b | ~b) & c"])
@pytest.mark.parametrize("name", ["chances", "coalitions", "cuts", "gamma-delta"])
def test_the_smallest_models_have_a_picture_at_every_step(source, name):
    assert all(map(panels, stepped(Results(Lesson.of(from_formula(source))), name)))
