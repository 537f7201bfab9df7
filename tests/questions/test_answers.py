"""Every question against brute force, with and without groups, under each distribution, and under a focus."""

import json
import random
from collections import Counter
from dataclasses import replace
from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer import Explainer, InputError, budget
from explorer.errors import Cancelled, LimitError
from explorer.formats import circuit_files, dimacs, nnf_file, sdd_file
from explorer.logic.options import Options
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.pipeline import Pipeline
from explorer.questions import every_reason, robustness, tabulated
from tests import oracle

seeds = st.integers(0, 10**6)
FORMS = ("network", "network", "cnf", "sdd", "circuit")


def in_form(model, form):
    if form == "network":
        return model
    built = Pipeline(model.classifier, Options(vtree="balanced"))
    if form == "cnf":
        other = dimacs.from_text(dimacs.to_text(built.cnf, ()), "")
    elif form == "sdd":
        other = sdd_file.from_text(
            circuit_files.sdd_text(built.sdd, ()), circuit_files.vtree_text(built.sdd.vtree, ()), ""
        )
    else:
        other = nnf_file.from_text(circuit_files.nnf_text(built.circuit), "")
    return replace(model, classifier=other.classifier)


class Case:
    """A model in some form, and its game written out: `table` has the label of each entity that is possible."""

    def __init__(self, layers, grouped, seed):
        rng = self.rng = random.Random(seed)
        labels = oracle.truth(layers)
        n = len(layers[0][0][0])
        shuffled, groups = rng.sample(range(n), n), []
        while grouped and len(shuffled) >= 2 and len(groups) < 2:
            size = rng.randint(2, min(3, len(shuffled)))
            groups.append((tuple(sorted(shuffled[:size])), rng.random() < 0.5))
            shuffled = shuffled[size:]
        self.model = in_form(oracle.model_of(layers, groups), rng.choice(FORMS))
        self.groups = groups
        players = [(members, f"c{g}") for g, (members, _) in enumerate(groups)] + [
            ((i,), f"x{i + 1}") for i in shuffled
        ]
        possible = [
            row for row in labels if all(sum(row[i] for i in m) in ((0, 1) if none else (1,)) for m, none in groups)
        ]
        self.entity, self.arguments = rng.choice(possible), {"order": [f"x{i + 1}" for i in rng.sample(range(n), n)]}
        players.sort()
        self.focused = rng.random() < 0.3
        if self.focused:
            players = rng.sample(players, rng.randint(1, len(players)))
            self.arguments["focus"] = [name for _, name in players]
        self.players = {name: members for members, name in players}
        free = {i for members in self.players.values() for i in members}

        def held(row):
            return tuple(bit if i in free else self.entity[i] for i, bit in enumerate(row))

        self.table = {held(row): labels[held(row)] for row in possible}
        self.weights = dict.fromkeys(self.table, 1 / len(self.table))
        self.rows = [rng.choice(possible) for _ in range(5)]
        kind = rng.choice(["uniform", "background", "marginals"])
        if kind != "uniform":
            self.arguments[kind] = self.rows
            self.weights = {row: [held(each) for each in self.rows].count(row) / 5 for row in self.table}
        if kind == "marginals":
            self.weights = {
                row: np.prod(
                    [np.mean([name not in self.changed(row, each) for each in self.rows]) for name in self.players]
                )
                for row in self.table
            }
        self.explainer = Explainer(self.model, **self.arguments)
        self.held_entity = {"entity": self.entity} if self.focused else {}

    def changed(self, one, other):
        return frozenset(name for name, members in self.players.items() if any(one[i] != other[i] for i in members))

    def ways_out(self, entity):
        return {self.changed(entity, row) for row, label in self.table.items() if label != self.table[entity]}


def minimal(sets):
    return {one for one in sets if not any(other < one for other in sets)}


@given(oracle.networks(max_features=7), st.booleans(), seeds)
def test_every_reason_is_the_definition(layers, grouped, seed):
    case = Case(layers, grouped, seed)
    ways = case.ways_out(case.entity)
    subsets = [frozenset(s) for k in range(len(case.players) + 1) for s in combinations(case.players, k)]
    sufficient = minimal([kept for kept in subsets if all(kept & way for way in ways)])
    (found,) = case.explainer.every_reason(case.entity)
    for listed, count, expected in (
        (found.all_sufficient, found.n_sufficient, sufficient),
        (found.all_contrastive, found.n_contrastive, minimal(ways)),
    ):
        assert set(map(frozenset, listed)) == expected
        assert list(map(len, listed)) == sorted(map(len, expected))
        assert count == len(expected)
    assert frozenset(found.shortest) in sufficient
    assert len(found.shortest) == min(map(len, sufficient))
    assert set(found.necessary) == frozenset.intersection(*sufficient)
    assert set(found.relevant) == frozenset.union(*sufficient)
    assert (found.complete, found.focused) == (True, case.focused)
    (cut,) = case.explainer.every_reason(case.entity, limit=1)
    assert cut.complete == (max(len(sufficient), len(minimal(ways))) == 1)

    (one,) = case.explainer.reasons(case.entity)
    rivals = [row for row, label in case.table.items() if label != case.table[case.entity]]
    differences = [{f"x{i + 1}" for i, bit in enumerate(row) if bit != case.entity[i]} for row in rivals]
    assert all(set(one.sufficient) & changed for changed in differences)
    assert not any(all((set(one.sufficient) - {x}) & changed for changed in differences) for x in one.sufficient)
    assert one.values == {x: case.entity[int(x[1:]) - 1] for x in one.sufficient + (one.flips or [])}


@given(oracle.networks(), st.booleans(), seeds)
def test_the_probability_that_the_label_holds(layers, grouped, seed):
    case = Case(layers, grouped, seed)
    kept = [name for name in case.players if case.rng.random() < 0.5]
    features = {i for name in kept for i in case.players[name]}
    expected = sum(
        weight
        for row, weight in case.weights.items()
        if case.table[tuple(case.entity[i] if i in features else bit for i, bit in enumerate(row))]
        == case.table[case.entity]
    )
    assert case.explainer.probability(case.entity, kept) == pytest.approx([expected], abs=1e-12)


@pytest.mark.parametrize("by_table", [False, True])
@given(oracle.networks(), st.booleans(), seeds)
def test_direction_influence_and_robustness_are_their_definitions(by_table, layers, grouped, seed):
    case = Case(layers, grouped, seed)
    guarded = case.rng.choice(list(case.players))
    with patch.object(tabulated, "is_quicker", return_value=by_table):
        found = case.explainer.inspect(protected=guarded, **case.held_entity or {"table": case.rows})
    ways = {row: case.ways_out(row) for row in case.table}
    assert set(found.direction) == set(case.players)
    for name, members in case.players.items():
        turning = [row for row in case.table if frozenset([name]) in ways[row]]
        assert found.decisions[name] == len(turning)
        assert found.influence[name] == pytest.approx(sum(case.weights[row] for row in turning), abs=1e-12)
        kinds = {"up" if row[members[0]] == case.table[row] else "down" for row in turning}
        expected = "both" if len(kinds) == 2 or (kinds and len(members) > 1) else next(iter(kinds), "none")
        assert found.direction[name] == expected
        assert len(found.witnesses[name]) == (len(kinds) if len(members) == 1 else bool(kinds))
        for zero, one in found.witnesses[name]:
            assert (case.table[tuple(zero)], case.table[tuple(one)], case.changed(zero, one)) == (0, 1, {name})

    needed = {row: min(map(len, ways[row]), default=0) for row in case.table}
    most = max(needed.values())
    assert found.robustness == [list(needed.values()).count(k) for k in range(1, most + 1)]
    shares = [sum(case.weights[row] for row in needed if needed[row] == k) for k in range(1, most + 1)]
    assert found.robustness_shares == pytest.approx(shares, abs=1e-12)
    assert (found.entities, found.complete, found.focused) == (len(case.table), True, case.focused)
    assert (found.protected.example is None) == (found.decisions[guarded] == 0)
    if found.protected.example:
        assert frozenset([guarded]) in ways[tuple(found.protected.example)]
    if not case.focused:
        in_table = Counter(needed[row] for row in case.rows)
        assert found.table_robustness == [in_table[k] for k in range(1, max(in_table) + 1)]
        assert found.protected.rows == sum(frozenset([guarded]) in ways[row] for row in case.rows)


@given(oracle.networks(), st.booleans(), st.none() | st.integers(0, 7), seeds)
def test_counts_under_a_condition_and_within_a_radius(layers, grouped, radius, seed):
    case = Case(layers, grouped, seed)
    a, b, c = (case.rng.randrange(len(case.entity)) for _ in range(3))
    where = case.rng.choice([None, f"x{a + 1} ^ ~x{b + 1} & x{c + 1}"])
    met = [row for row in case.table if where is None or row[a] != (not row[b] and row[c])]
    met = [row for row in met if radius is None or len(case.changed(row, case.entity)) <= radius]
    found = case.explainer.count(where, case.entity if case.focused or radius is not None else None, radius)
    assert (found.entities, found.models) == (len(met), sum(case.table[row] for row in met))
    assert found.probability == pytest.approx(sum(case.weights[row] for row in met), abs=1e-12)
    with_one = sum(case.weights[row] * case.table[row] for row in met)
    assert found.probability * (found.label_probability or 0) == pytest.approx(with_one, abs=1e-12)


@given(st.sampled_from([1, 1, 3]), st.booleans(), seeds, st.data())
def test_compare_counts_the_disagreements(outputs, grouped, seed, data):
    rng = random.Random(seed)
    first = data.draw(oracle.networks(min_features=3, outputs=outputs))
    n = len(first[0][0][0])
    second = data.draw(oracle.networks(n - 1, n, outputs=outputs))
    places = rng.sample(range(n), len(second[0][0][0]))
    groups = [((0, 2), seed % 2 == 0)] if grouped else []
    one, other = oracle.model_of(first, groups), oracle.model_of(second).renamed([f"x{i + 1}" for i in places])
    if outputs == 1:
        other = in_form(other, rng.choice(FORMS))
    possible = [row for row in oracle.cube(n) if not grouped or row[0] + row[2] in ((0, 1) if groups[0][1] else (1,))]
    said = {row: (oracle.label(first, row), oracle.label(second, [row[i] for i in places])) for row in possible}
    differing = [row for row, (a, b) in said.items() if a != b]
    found = explorer.compare(one, other)
    assert (found.entities, found.disagreements) == (len(possible), len(differing))
    assert explorer.compare(other, one).disagreements == len(differing)
    assert (found.example is None) == (not differing)
    if differing:
        assert tuple(found.example) in differing
        assert found.labels == said[tuple(found.example)]
    assert explorer.compare(one, other, class_index=1).disagreements == sum(
        (a == 1) != (b == 1) for a, b in said.values()
    )


def test_counts_are_exact_at_64_features():
    names = [f"x{i + 1}" for i in range(64)]
    at_least = [Model.of(Network.from_real([([[1] * 64], [64 - 2 * k])])) for k in (32, 33)]
    middle = 1832624140942590534  # 64 choose 32
    found = explorer.compare(*at_least)
    assert (found.disagreements, sum(found.example)) == (middle, 32)
    explainer = Explainer(at_least[1])
    assert explainer.count().models == (2**64 - middle) // 2
    assert explainer.count(" & ".join(names[:33])).models == 2**31
    near = explainer.count(entity=[1] * 32 + [0] * 32, radius=1)
    assert (near.entities, near.models) == (65, 32)
    (reasons,) = explainer.every_reason([1] * 64, limit=5)
    assert (reasons.n_sufficient, len(reasons.shortest), reasons.complete) == (middle * 32 // 33, 33, False)
    whole_classifier = explainer.inspect()
    assert sum(whole_classifier.robustness) == 2**64
    assert whole_classifier.decisions["x7"] == middle
    json.dumps(whole_classifier.robustness)


@pytest.mark.parametrize("order", [[1, 0], [1, 2, 0]])
def test_compare_matches_classes_by_name(order):
    weights, names = np.array([[2, 1], [-2, 1], [0, -3]])[: len(order)], np.array(["cat", "dog", "eel"])[: len(order)]

    def model(rows, classes):
        return replace(explorer.from_arrays([rows], [[0] * len(rows)]), classes=tuple(classes.tolist()))

    first, shuffled = model(weights, names), model(weights[order], names[order])
    assert [explorer.compare(first, shuffled, k).disagreements for k in (None, 0, 1)] == [0, 0, 0]
    renamed = model(weights, names[order])
    found = explorer.compare(first, renamed)
    said = first.classifier.predict(np.array([found.example], np.uint8))[0]
    assert (found.disagreements, found.labels) == (4, (said, order[said]))


@pytest.mark.parametrize("near", [[1, 0, 0], [1, -1, -1], np.array([1, -1, -1]), ["yes", "no", "no"]])
def test_compare_reads_near_as_any_other_entity(near):
    every, some = explorer.from_formula("a & b & c"), explorer.from_formula("a | b | c")
    assert explorer.compare(every, some, near=near).example == [1, 0, 0]
    with pytest.raises(InputError, match="'2' is not 0/1"):
        explorer.compare(every, some, near=[2, 0, 0])


def test_models_with_other_features_are_not_compared():
    with pytest.raises(InputError, match="only the first model has 'b', and only the second has 'c'"):
        explorer.compare(explorer.from_formula("a & b"), explorer.from_formula("a & c"))


def run_out(*_):
    raise LimitError("out of time")


def test_answers_past_a_limit_are_true_and_marked(monkeypatch):
    model = explorer.load("housing")
    explainer, entity = Explainer(model), model.entities.bits[0]
    (full,), whole_classifier = explainer.every_reason(entity), explainer.inspect()
    monkeypatch.setattr(every_reason, "_complete_reason", run_out)
    (cut,) = explainer.every_reason(entity)
    assert (cut.complete, cut.n_sufficient, cut.necessary) == (False, None, full.necessary)
    assert all(reason in full.all_sufficient for reason in cut.all_sufficient)
    assert cut.all_contrastive and all(reason in full.all_contrastive for reason in cut.all_contrastive)
    steps = iter([robustness._dilate, robustness._dilate, run_out])
    monkeypatch.setattr(robustness, "_dilate", lambda *arguments: next(steps)(*arguments))
    partial = explainer.inspect()
    assert (partial.complete, partial.robustness) == (False, whole_classifier.robustness[:1])


@pytest.mark.parametrize("question", ["inspect", "count", "every_reason"])
def test_a_question_can_be_cancelled(question):
    model = explorer.load("digits")
    explainer = Explainer(model)
    explainer.reasons(model.entities.bits[0])

    def cancel(*_):
        raise Cancelled

    with budget.within(budget.Budget(listener=cancel)), pytest.raises(Cancelled):
        getattr(explainer, question)(*[model.entities.bits[0]] if question == "every_reason" else [])
