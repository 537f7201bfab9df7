from dataclasses import replace
from functools import reduce
from operator import and_

import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from pysdd.sdd import SddManager, Vtree

from explorer import LimitError, budget, load
from explorer import pipeline as stages
from explorer.logic import equivalence
from explorer.logic.compilers import cover, levels, sweep, truth_table
from explorer.logic.compilers.pruning import prune
from explorer.logic.gates import AND, OR
from explorer.logic.leaves import FALSE, holds
from explorer.logic.options import Options
from explorer.logic.vtree import KINDS
from explorer.model.cnf import Cnf
from explorer.model.entities import all_entities
from explorer.model.network import Network
from explorer.pipeline import Pipeline
from explorer.questions import checks
from tests import oracle

TRUE_NET, FALSE_NET = [([[1, 1]], [5])], [([[1, 1]], [-5])]
LITERAL_NETS = [([[0, 1, 0]], [0])], [([[-1]], [0])]


def corner_cases(**others):
    def decorate(test):
        for layers in (TRUE_NET, FALSE_NET, *LITERAL_NETS):
            test = example(layers=layers, **others)(test)
        return test

    return decorate


def pipeline_of(layers, vtree="right-linear", seed=0, route="direct"):
    network = Network.from_real(layers)
    order = tuple(np.random.default_rng(seed).permutation(network.n_features).tolist())
    return Pipeline(network, Options(route, vtree, order))


def test_the_running_example_has_the_papers_cnf():
    assert Pipeline.of(load("paper")).cnf.clauses() == [[-1, -2], [-1, -3], [-2, -3]]


@corner_cases(vtree="balanced", seed=0)
@given(layers=oracle.networks(max_features=8), vtree=st.sampled_from(KINDS), seed=st.integers(0, 99))
def test_every_stage_equals_the_network_and_both_routes_agree(layers, vtree, seed):
    pipeline, table = pipeline_of(layers, vtree, seed), oracle.truth(layers)
    entities = np.array(list(table), np.uint8)
    for stage in (pipeline.formula, pipeline.cnf, pipeline.sdd_from_cnf, pipeline.sdd, pipeline.circuit):
        assert stage.predict(entities).tolist() == list(table.values())
    assert pipeline.sdd_from_cnf.same_as(pipeline.sdd_from_network)
    assert pipeline.models == sum(table.values())
    assert pipeline.value(checks.check).holds


@given(layers=oracle.networks(), vtree=st.sampled_from(KINDS[:3]), seed=st.integers(0, 99))
def test_every_sdd_has_the_size_that_pysdd_gives_it(layers, vtree, seed):
    pipeline = pipeline_of(layers, vtree, seed)
    manager = SddManager.from_vtree(Vtree(len(pipeline.order), [i + 1 for i in pipeline.order], vtree.split("-")[0]))
    root = manager.false()
    for row, label in oracle.truth(layers).items():
        if label:
            root |= reduce(and_, (manager.literal(i if bit else -i) for i, bit in enumerate(row, start=1)))
    assert (pipeline.sdd.size, pipeline.sdd.n_decisions) == (root.size(), root.count())


@given(layers=oracle.networks(max_features=11))
def test_the_sweep_and_the_table_give_one_sdd(layers):
    network = Network.from_real(layers)
    pruned, order = prune(network), range(network.n_features)
    assume(not isinstance(pruned, bool))
    used = [i for i in order if pruned.used[i]]
    swept, tabulated = (
        levels.reduce(way, used, order)
        for way in (sweep.sweep(pruned, used, 10**6), truth_table.tabulate(pruned, used))
    )
    assert swept.same_as(tabulated)
    entities = all_entities(network.n_features)
    assert np.array_equal(swept.predict(entities), network.predict(entities))


@corner_cases(vtree="right-linear")
@given(layers=oracle.networks(), vtree=st.sampled_from(KINDS))
def test_the_circuit_is_deterministic_decomposable_and_smooth(layers, vtree):
    circuit = pipeline_of(layers, vtree).circuit
    rows = oracle.cube(circuit.n_features)
    models = [{row for row in rows if holds(leaf, row)} for leaf in range(circuit.first)]
    variables = [set(), set(), *({leaf // 2} for leaf in range(2, circuit.first))]
    for kind, left, right in circuit.table.tolist():
        if kind == OR:
            assert not models[left] & models[right]
            assert variables[left] == variables[right]
        else:
            assert kind == AND
            assert not variables[left] & variables[right]
        models.append(models[left] | models[right] if kind == OR else models[left] & models[right])
        variables.append(variables[left] | variables[right])
    assert circuit.marks_below([circuit.root])[circuit.first :].all()
    assert circuit.root == FALSE or len(variables[circuit.root]) == circuit.n_features
    for node, true_for in enumerate(models):
        assert circuit.value(node, np.array(rows[-1]), {}) == (rows[-1] in true_for)


@corner_cases()
@given(layers=oracle.networks(max_features=7))
def test_derived_cnfs_are_prime_and_irredundant(layers):
    table, clauses = oracle.truth(layers), pipeline_of(layers).cnf.clauses()

    def ruled_out(clause):
        return {row for row in table if all(row[abs(literal) - 1] != (literal > 0) for literal in clause)}

    cubes = [ruled_out(clause) for clause in clauses]
    for k, clause in enumerate(clauses):
        assert cubes[k] - set().union(*cubes[:k], *cubes[k + 1 :])
        for literal in clause:
            assert any(table[row] for row in ruled_out(set(clause) - {literal}))


@given(layers=oracle.networks(), vtree=st.sampled_from(KINDS))
def test_the_path_takes_true_primes_and_used_features_are_those_that_matter(layers, vtree):
    sdd, table = pipeline_of(layers, vtree).sdd, oracle.truth(layers)
    matter = [
        i for i in range(sdd.n_features) if any(table[r] != table[(*r[:i], 1 - r[i], *r[i + 1 :])] for r in table)
    ]
    assert sdd.used_features() == sdd.used_features(sdd.root) == matter
    for row, label in table.items():
        path, node = sdd.path(np.array(row)), sdd.root
        while node in path:
            node = sdd.elements_of(node)[path[node]][1]
        assert holds(node, row) == label


def test_the_papers_cnf_simplifies_to_under_1500_clauses(reference_data):
    for name in ("paper-housing.cnf", "paper-housing-unsimplified.cnf"):
        given_cnf = load(reference_data / name).classifier
        simpler = cover.simplify(given_cnf)
        assert len(simpler) < 1500
        assert np.array_equal(simpler.truth_table(), given_cnf.truth_table())
        assert simpler.truth_table().sum() == 4096


def test_a_wrong_stage_gives_a_counterexample():
    right = Pipeline.of(load("paper"))
    verdict = Pipeline(right.classifier, given={stages.cnf: Cnf(right.cnf.signs[1:])}).value(checks.check)
    assert verdict.counterexample == equivalence.Counterexample("CNF", (1, 1, 0), 0)
    assert "1,1,0" in str(verdict)


def test_different_sdds_are_told_apart():
    sdd = Pipeline.of(load("paper")).sdd
    changed = sdd.elements.copy()
    changed[0, 1] ^= 1
    assert not sdd.same_as(replace(sdd, elements=changed))


@pytest.mark.parametrize(("n", "words"), [(20, "all 1,048,576 entities"), (21, "sampled")])
def test_the_check_is_exhaustive_up_to_20_features(n, words):
    pipeline = Pipeline(Network.from_real([([[1, 1] + [0] * (n - 2)], [0])]))
    assert pipeline.circuit
    assert words in str(pipeline.value(checks.check))


@pytest.mark.parametrize("vtree", ["right-linear", "balanced"])
def test_model_counts_are_exact_beyond_64_bits(vtree):
    network = Network.random((90, 2, 1), seed=3)
    sums = oracle.hidden_sum_counts(network, range(90))
    expected = sum(count for key, count in sums.items() if oracle.label_from_sums(network, key))
    assert Pipeline(network, Options(vtree=vtree)).models == expected > 2**64


def test_a_wide_dimacs_model_compiles():
    chain = Cnf.from_clauses(3000, [[-i, i + 1] for i in range(1, 3000)])
    assert Pipeline(chain).models == 3001
    far_pairs = Cnf.from_clauses(80, [[i, i + 40] for i in range(1, 41)])
    assert Pipeline(far_pairs).models == 3**40
    with budget.within(budget.Budget(memory=2**26)), pytest.raises(LimitError):
        Pipeline(far_pairs, Options(order=tuple(range(80)))).prepare("circuit")


def test_a_cnf_that_is_too_large_leaves_the_sdd_working():
    pipeline = Pipeline(Network.random((64, 3, 1)))
    with pytest.raises(LimitError, match="too large to list"):
        len(pipeline.cnf)
    assert pipeline.sdd.size
    assert pipeline.value(checks.check).holds


@pytest.mark.parametrize("shape", [(60, 60, 1), (784, 256, 256, 1), (100, 10, 1)])
def test_a_hopeless_network_is_refused(shape):
    with budget.within(budget.Budget(memory=2**26)), pytest.raises(LimitError, match="memory budget"):
        Pipeline(Network.random(shape)).prepare("circuit")
