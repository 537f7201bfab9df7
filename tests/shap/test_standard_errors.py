"""Estimates beside exact scores: the standard errors hold, they are not idly wide, and Shap estimates add up."""

from dataclasses import dataclass, field

import numpy as np
import pytest

from explorer import Explainer, load
from explorer.model.entities import random_entities
from explorer.model.model import Model
from explorer.model.network import Network
from tests.model import shapes
from tests.shap.test_real import random_model


@dataclass
class Setting:
    model: Model
    entities: np.ndarray
    game: dict = field(default_factory=dict)
    samples: int = 2000
    index: str = "shap"
    watched: slice = field(default_factory=lambda: slice(None))
    """The players to judge, where the others would hide them."""


def common_or_rare(rare, **others):
    """(a0 & … & a39) | (b0 & …), with every a on and every b off. The b's act only where the a's hardly do."""
    first = [[1] * 40 + [0] * rare, [0] * 40 + [1] * rare]
    model = Model.of(Network.from_real([(first, [-40, -rare]), ([[1, 1]], [0])]))
    return Setting(model, np.array([[1] * 40 + [0] * rare]), watched=slice(40, None), **others)


def conjunction(n, entity, **others):
    return Setting(Model.of(Network.from_real([([[1] * n], [-n])])), np.array([entity]), **others)


def random(shape, game=None, **others):
    return Setting(Model.of(Network.random(shape, 1)), random_entities(shape[0], 4), game or {}, **others)


def housing(samples=2000, **game):
    model = load("housing")
    tables = {name: model.entities for name, value in game.items() if value == "table"}
    return Setting(model, model.entities.bits[:10], game | tables, samples)


def real(shape, numbers, **others):
    rows = numbers(np.random.default_rng(2), (45, shape[0]))
    return Setting(random_model(shape), rows[:5], {"background": rows[5:]}, **others)


def one_odd_row():
    background = np.ones((500, 12), np.uint8)
    background[0], background[1:250, 0] = 0, 0
    return Setting(Model.of(Network.from_real([([[1] * 12], [0])])), background[-1:], {"background": background})


BLANK = {"background": np.zeros((1, 784), np.uint8)}
SETTINGS = {
    "a rare term": lambda: common_or_rare(9, samples=10_000),
    "a less rare term": lambda: common_or_rare(6),
    "a rare term in few samples": lambda: common_or_rare(4, samples=600),
    "a rare label": lambda: conjunction(8, [0] * 8),
    "a rare label, Banzhaf": lambda: conjunction(10, [1] * 10, index="banzhaf"),
    "a rare background row": one_odd_row,
    "skewed": lambda: random((14, 5, 1), {"probabilities": [0.02, 0.97] * 7}),
    "very skewed": lambda: random((14, 5, 1), {"probabilities": [0.001] * 14}),
    "skewed, Banzhaf": lambda: random((14, 5, 1), {"probabilities": [0.05] * 14}, index="banzhaf"),
    "groups": housing,
    "groups and marginals": lambda: housing(marginals="table"),
    "groups and a background": lambda: housing(background="table"),
    "a background in 50 samples": lambda: housing(50, background="table", groups=False),
    "a focus": lambda: random((30, 7, 1), {"focus": [f"x{i}" for i in range(1, 15)]}),
    "a convolution": lambda: Setting(Model.of(shapes.convolutional((4, 5), [(2, 2, 2)], 1)), random_entities(20, 4)),
    "real inputs": lambda: real([8, 6, 1], lambda rng, size: rng.normal(size=size), samples=1000),
    "skewed real inputs": lambda: real([12, 5, 1], lambda rng, size: rng.lognormal(0, 2, size) - 1, samples=1000),
    "real inputs, Banzhaf": lambda: real(
        [8, 6, 1], lambda rng, size: rng.normal(size=size), samples=500, index="banzhaf"
    ),
    "784 features": lambda: random((784, 1)),
    "784 features in 200 samples": lambda: random((784, 1), samples=200),
    "784 features against a blank": lambda: random((784, 2, 1), BLANK),
    "784 features that must all be on": lambda: conjunction(784, [1] * 784, game=BLANK, samples=500),
}
RUNS = 60


def measure(setting, runs=RUNS, first_seed=0):
    """The misses and the standard errors, of the players whose exact score is not 0."""
    exact = Explainer(setting.model, **setting.game)(setting.entities, setting.index)
    counted = np.abs(exact.values[:, setting.watched]) > 1e-14
    misses, errors = [], []
    for seed in range(first_seed, first_seed + runs // len(setting.entities)):
        explainer = Explainer(setting.model, method="sampling", samples=setting.samples, seed=seed, **setting.game)
        found = explainer(setting.entities, setting.index)
        if setting.index == "shap":
            assert found.base_values + found.values.sum(axis=1) == pytest.approx(exact.labels, abs=1e-12)
        misses.append((found.values - exact.values)[:, setting.watched][counted])
        errors.append(found.standard_errors[:, setting.watched][counted])
    return np.abs(np.concatenate(misses)), np.concatenate(errors)


@pytest.mark.parametrize("name", SETTINGS)
def test_nine_in_ten_estimates_lie_within_two_standard_errors(name):
    setting = SETTINGS[name]()
    misses, errors = measure(setting)
    assert len(misses) >= 200
    assert np.mean(misses <= 2 * errors) >= 0.9
    assert np.mean(misses > 4 * errors) <= 0.01
    # No wider than the misses call for, besides a few effects that no sample may have shown.
    assert np.sqrt(np.mean(errors**2)) < 1.25 * np.sqrt(np.mean(misses**2)) + 4 / setting.samples


def test_a_feature_that_never_matters_stays_at_zero():
    model = Model.of(Network.from_real([([[1, 1, 1, 0]], [0])]))
    assert not Explainer(model, method="sampling")(random_entities(4, 8)).values[:, 3].any()
