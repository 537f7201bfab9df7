from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer import Explainer
from explorer.logic.vtree import KINDS
from explorer.model.entities import random_entities
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.shap.gamma_delta import node_tables
from tests import oracle


@settings(max_examples=25)
@given(oracle.networks(max_features=4), st.sampled_from(KINDS), st.integers(0, 10**6))
def test_every_nodes_table_is_its_definition(layers, vtree, seed):
    circuit, rng = Explainer(oracle.model_of(layers), vtree=vtree).pipeline.circuit, np.random.default_rng(seed)
    n = circuit.n_features
    x, e = int(rng.integers(n)), rng.integers(2, size=n, dtype=np.uint8)
    p = np.array([Fraction(int(k), 5) for k in rng.integers(6, size=n)])

    def expected_value(node, kept, value_of_x):
        chances = [value_of_x if y == x else int(e[y]) if y in kept else p[y] for y in range(n)]
        rows = oracle.product_rows(chances).items()
        return sum(weight * circuit.value(node, np.array(row), {}) for row, weight in rows)

    exact, rounded = (node_tables(circuit, np.zeros(n, bool), x, e, numbers) for numbers in (p, p.astype(float)))
    assert len(exact) == circuit.first + len(circuit)
    for node, table in enumerate(exact):
        others = [y for y in range(n) if circuit.variables[node] >> y & 1 and y != x]
        assert table.tolist() == [
            [sum(expected_value(node, kept, value) for kept in combinations(others, k)) for value in (1, 0)]
            for k in range(len(others) + 1)
        ]
        assert rounded[node] == pytest.approx(table.astype(float))


@pytest.mark.parametrize(
    ("shape", "vtree"), [((14, 6, 1), "right-linear"), ((10, 3, 1), "balanced"), ((45, 2, 1), "right-linear")]
)
def test_many_slices_and_a_part_filled_vector_equal_the_gradient_method(shape, vtree):
    model, entities = Model.of(Network.random(shape, 1)), random_entities(shape[0], 301)
    arguments = {"probabilities": np.linspace(0, 1, shape[0]), "vtree": vtree}
    found, expected = (Explainer(model, method=m, **arguments)(entities) for m in ("gamma-delta", "circuit"))
    assert np.abs(found.values - expected.values).max() < 1e-13
    assert found.base_values == pytest.approx(expected.base_values)
