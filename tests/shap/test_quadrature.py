from fractions import Fraction
from math import comb

import numpy as np
import pytest

from explorer import Explainer, load
from explorer.model.entities import random_entities
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.shap import gradient
from explorer.shap.quadrature import gauss_legendre, points_needed
from tests.shap import votes


def test_wide_games_need_far_fewer_points_and_small_ones_keep_the_exact_rule():
    assert points_needed(784, 392) == 87
    assert [points_needed(n, n / 2) for n in range(1, 21)] == [(n + 1) // 2 for n in range(1, 21)]


@pytest.mark.parametrize("tolerance", [1e-3, 1e-7, 1e-11])
@pytest.mark.parametrize("n", [30, 200, 784])
def test_the_bound_holds_on_every_vote(n, tolerance):
    """With e all 1 and p all 0, "at least k + 1" has ∫ C(n − 1, k) tᵏ (1 − t)ⁿ⁻¹⁻ᵏ dt = 1/n."""
    t, weights = gauss_legendre(points_needed(n, n, tolerance))
    for k in range(n):
        integrand = np.exp(np.log(float(comb(n - 1, k))) + k * np.log(t) + (n - 1 - k) * np.log1p(-t))
        assert abs(weights @ integrand - 1 / n) < tolerance


def test_a_vote_of_785_has_its_closed_form():
    network = Network.from_real([([[1] * 785], [0])])
    found = Explainer(Model.of(network))(np.ones(785, np.uint8))
    assert np.abs(found.values - float(Fraction(1, 2 * 785))).max() < 1e-15


@pytest.mark.parametrize("p", [0.5, 0.05, 1.0])
def test_fewer_points_give_the_scores_of_the_exact_rule(p, monkeypatch):
    explainer = Explainer(Model.of(Network.random((240, 2, 1), 3)), probabilities=[p] * 240)
    entities = random_entities(240, 2)
    found = explainer(entities).values
    monkeypatch.setattr(gradient, "points_needed", lambda n, _: 120)
    assert np.abs(found).max() > 1e-3
    assert np.abs(found - explainer(entities).values).max() < 1e-14


def test_mnists_784_scores_equal_a_convolution_of_its_patches_votes():
    model = load("mnist")
    entity, table = model.entities.bits[0], model.entities
    chances = 0.25 + table.counts @ table.bits / table.counts.sum() / 2
    found = Explainer(model, probabilities=chances)(entity).values[0]
    assert np.abs(found).max() > 0.01
    assert np.abs(found - votes.scores(model.network, entity, chances)).max() < 1e-12
