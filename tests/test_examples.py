from itertools import combinations

import pytest

from explorer import Explainer, load
from tests import oracle


def truth(name):
    return oracle.truth([(layer.weights.tolist(), layer.biases) for layer in load(name).network.layers])


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("majority", lambda e: sum(e) >= 3),
        ("xor", lambda e: e[0] != e[1]),
        ("unused", lambda e: sum(e[:3]) >= 2),
    ],
)
def test_a_small_example_is_what_it_says(name, rule):
    assert all(label == rule(entity) for entity, label in truth(name).items())
    assert load(name).description


def test_the_unused_feature_has_weights_and_is_ignored():
    assert load("unused").network.layers[0].weights[:, 3].all()
    assert Explainer(load("unused")).ignored_features == ["x4"]


def test_a_feature_in_no_sufficient_reason_gets_the_largest_score():
    table, entity = truth("misleading"), tuple(load("misleading").entities.bits[0].tolist())
    scores = oracle.scores(oracle.game(table, entity, oracle.product_rows([0.5] * 5)))
    assert scores[0] > max(map(abs, scores[1:]))
    sufficient = [
        set(kept)
        for size in range(6)
        for kept in combinations(range(5), size)
        if all(label == table[entity] for row, label in table.items() if all(row[i] == entity[i] for i in kept))
    ]
    reasons = [kept for kept in sufficient if not any(other < kept for other in sufficient)]
    assert reasons
    assert not any(0 in reason for reason in reasons)
