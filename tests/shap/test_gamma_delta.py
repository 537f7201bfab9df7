import numpy as np
import pytest

from explorer import Explainer
from explorer.model.entities import random_entities
from explorer.model.model import Model
from explorer.model.network import Network


@pytest.mark.parametrize(
    ("shape", "vtree"), [((14, 6, 1), "right-linear"), ((10, 3, 1), "balanced"), ((45, 2, 1), "right-linear")]
)
def test_many_slices_and_a_part_filled_vector_equal_the_gradient_method(shape, vtree):
    model, entities = Model.of(Network.random(shape, 1)), random_entities(shape[0], 301)
    arguments = {"probabilities": np.linspace(0, 1, shape[0]), "vtree": vtree}
    found, expected = (Explainer(model, method=m, **arguments)(entities) for m in ("gamma-delta", "circuit"))
    assert np.abs(found.values - expected.values).max() < 1e-13
    assert found.base_values == pytest.approx(expected.base_values)
