import math
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer import InputError, LimitError, load
from explorer.model.entities import all_entities, distinct, parse_entity, random_entities
from explorer.model.network import Network
from tests import oracle


@given(st.integers(1, 4).flatmap(lambda outputs: oracle.networks(outputs=outputs)))
def test_predictions_and_each_class_network_follow_the_definition(layers):
    network, expected = Network.from_real(layers), list(oracle.truth(layers).values())
    entities = all_entities(network.n_features)
    assert network.predict(entities).tolist() == expected
    for k in range(max(2, network.n_outputs)):
        assert network.for_class(k).predict(entities).tolist() == [label == k for label in expected]


def test_d_is_the_papers():
    layer = load("paper").network.layers[0]
    for weights, bias, d in zip(layer.weights.tolist(), layer.biases, layer.quotas, strict=True):
        assert d == math.ceil((sum(weights) - bias) / 2) + weights.count(-1)
    assert layer.quotas[0] == 2


@pytest.mark.parametrize(
    "row", [["0.1", "0.2", "-0.3"], ["1e15", "1", "-1000000000000001"], ["1e-30", "2e-30", "-3e-30"]]
)
def test_decimal_ties_are_exact(row):
    network = Network.from_real([([[Decimal(w) for w in row]], [0])])
    assert network.predict(np.array([[1, 1, 1], [0, 0, 0], [1, 0, 1]], np.uint8)).tolist() == [1, 1, 0]


def test_real_weights_are_rounded_within_64_bits():
    rng = np.random.default_rng(0)
    layers = [
        ((rng.normal(size=(3, 8)) * 10.0 ** rng.integers(-9, 3, 8)).tolist(), [0.3, -0.1, 0]),
        ([[1, 1, 1]], [0]),
    ]
    network = Network.from_real(layers)
    assert 2**58 < network.layers[0].reach.max() <= 2**60
    assert network.predict(all_entities(8)).tolist() == list(oracle.truth(layers).values())


@pytest.mark.parametrize("shape", [(8193, 1), (2, 4097, 1), (2,) * 66])
def test_a_shape_past_the_limits_is_refused(shape):
    with pytest.raises(LimitError, match="past the limit"):
        Network.random(shape)


def test_all_entities_count_up_with_the_last_feature_fastest():
    for n in (1, 8, 9):
        assert list(map(tuple, all_entities(n).tolist())) == oracle.cube(n)


@pytest.mark.parametrize(("n", "count"), [(3, 100), (7, 100), (12, 100), (70, 100)])
def test_random_entities_are_distinct(n, count):
    assert len(set(map(bytes, random_entities(n, count)))) == min(count, 2**n)


@pytest.mark.parametrize("n", [3, 62, 63, 200])
def test_distinct_rows_keep_their_order(n):
    rows = random_entities(n, 5)
    found, places = distinct(rows[[2, 0, 2, 4, 0]])
    assert np.array_equal(found, rows[[2, 0, 4]])
    assert places.tolist() == [0, 1, 0, 2, 1]


def test_entities_can_be_spelt_in_every_documented_way():
    assert parse_entity("1, -1,TRUE,no,+1,0", 6).tolist() == [1, 0, 1, 0, 1, 0]
    with pytest.raises(InputError, match="value 2 is '2'"):
        parse_entity("1,2", 2)
