"""Diagrams that are too deep for Python's stack, or large enough that the store of nodes has to grow."""

import math
import sys
from unittest.mock import patch

import numpy as np
import pytest

import explorer
from explorer import Explainer, budget
from explorer.model.entities import all_entities
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.questions import tabulated


def test_a_growing_store_gives_the_answers_of_the_truth_table():
    n, network = 19, Network.random((19, 13, 1), 3)
    with patch.object(tabulated, "is_quicker", return_value=False):
        found = Explainer(Model.of(network)).inspect()

    labels = network.predict(all_entities(n)).reshape((2,) * n).astype(bool)
    assert list(found.decisions.values()) == [np.count_nonzero(labels != np.flip(labels, i)) for i in range(n)]
    ones, zeros, within = labels, ~labels, [0]
    while within[-1] < 2**n:
        ones, zeros = (np.any([near, *(np.flip(near, i) for i in range(n))], axis=0) for near in (ones, zeros))
        within.append(np.count_nonzero(ones & zeros))
    assert (found.robustness, found.complete) == (np.diff(within).tolist(), True)
    for i, pairs in enumerate(found.witnesses.values()):
        for pair in map(np.array, pairs):
            assert (network.predict(pair).tolist(), np.flatnonzero(pair[0] != pair[1]).tolist()) == ([0, 1], [i])


def test_a_vote_of_101_has_the_binomial_counts():
    found = Explainer(explorer.from_arrays([[[1] * 101]], [[0]])).inspect()
    assert found.robustness == [2 * math.comb(101, 50 + k) for k in range(1, 52)]
    assert set(found.decisions.values()) == {2 * math.comb(100, 50)}
    assert set(found.direction.values()) == {"up"}


def test_a_store_past_the_memory_budget_is_refused():
    explainer = Explainer(explorer.load("housing"))
    explainer.count()
    with budget.within(budget.Budget(memory=10**5)), pytest.raises(explorer.LimitError, match="influence"):
        explainer.inspect()


@pytest.mark.parametrize("seed", range(4))
def test_unrelated_networks_differ_where_their_truth_tables_do(seed):
    first, second, rows = Network.random((14, 5, 1), seed), Network.random((14, 3, 1), seed + 9), all_entities(14)
    differing, near = rows[first.predict(rows) != second.predict(rows)], rows[1234 * seed]
    found = explorer.compare(Model.of(first), Model.of(second), near=near.tolist())
    assert found.disagreements == len(differing)
    assert (differing == found.example).all(axis=1).any()
    assert (near != found.example).sum() == (differing != near).sum(axis=1).min()


def test_a_comparison_past_the_memory_budget_is_refused():
    pair = [Model.of(Network.random((48, 3, 1), seed)) for seed in (1, 2)]
    with budget.within(budget.Budget(memory=2**24)), pytest.raises(explorer.LimitError, match="combining"):
        explorer.compare(*pair)


def test_a_deep_diagram_leaves_the_recursion_limit_alone():
    limit, n = sys.getrecursionlimit(), 1200
    explainer = Explainer(explorer.from_formula("~(" + " & ".join(f"v{i}" for i in range(n)) + ") ^ last"))
    assert explainer.count("~last").models == 2**n - 1
    assert explainer.every_reason([1] * (n + 1))[0].n_contrastive == n + 1
    assert sys.getrecursionlimit() == limit
