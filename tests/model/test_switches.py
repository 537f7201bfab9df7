"""A switched classifier labels each setting as the whole classifier labels the entity that it stands for."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from explorer import Explainer, load
from explorer.logic.given import Formula, GivenCircuit, GivenSdd
from explorer.model.entities import all_entities
from explorer.model.layers import Sparse
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.real import RealNetwork
from explorer.model.switches import Switches
from explorer.pipeline import Pipeline

N = 9


def some_members(rng, n):
    """Switches of several features each, in no order, which leave two features held."""
    features = rng.permutation(n)[2:]
    cuts = np.sort(rng.choice(np.arange(1, len(features)), 3, replace=False))
    return [part.tolist() for part in np.split(features, cuts)]


def mixtures(members, entity, reference):
    settings = all_entities(len(members))
    rows = np.tile(entity, (len(settings), 1))
    for row, setting in zip(rows, settings, strict=True):
        for features, is_on in zip(members, setting, strict=True):
            row[features] = (entity if is_on else reference)[features]
    return settings, rows


def every_kind(seed):
    dense = Network.random((N, 3, 1), seed)
    first, built = dense.layers[0], Pipeline(dense)
    sparse = dense.with_layer(0, Sparse.from_thresholds(N, first.wiring, first.thresholds))
    order = tuple(range(N))
    return (
        dense,
        sparse,
        built.cnf,
        Formula(built.formula, order),
        GivenSdd(built.sdd),
        GivenCircuit(built.circuit, order),
    )


@pytest.mark.parametrize("seed", range(3))
def test_every_kind_of_classifier_between_two_entities(seed):
    rng, kinds, labels_seen = np.random.default_rng(seed), every_kind(seed), set()
    for _ in range(15):
        members, (entity, reference) = some_members(rng, N), rng.integers(2, size=(2, N), dtype=np.uint8)
        settings, rows = mixtures(members, entity, reference)
        switches, expected = Switches.between(entity, reference, members), kinds[0].predict(rows)
        labels_seen.add(len(set(expected)))
        assert np.array_equal(switches.entities(settings), rows)
        for classifier in kinds:
            smaller = classifier.switched(switches)
            assert np.array_equal(smaller.predict(settings), expected), type(classifier)
            assert np.array_equal(Pipeline(smaller).sdd.predict(settings), expected), type(classifier)
    assert 2 in labels_seen


def test_a_picture_by_regions():
    model = load("mnist")
    regions = np.arange(784).reshape(4, 7, 4, 7).swapaxes(1, 2).reshape(16, 49)[4:12].tolist()
    classes = model.classifier.predict(model.entities.bits)
    entity, reference = model.entities.bits[[classes.argmax(), classes.argmin()]]
    settings, rows = mixtures(regions, entity, reference)
    found = model.classifier.switched(Switches.between(entity, reference, regions)).predict(settings)
    assert np.array_equal(found, model.classifier.predict(rows)) and len(set(found)) > 1


@pytest.mark.parametrize("seed", range(5))
def test_real_numbers_by_groups_of_features(seed):
    rng = np.random.default_rng(seed)
    real = RealNetwork(rng.normal(size=(5, N)), rng.normal(size=5), Network.random((5, 3), seed))
    members, (entity, reference) = some_members(rng, N), rng.normal(size=(2, N))
    settings, rows = mixtures(members, entity, reference)
    assert np.array_equal(
        real.switched(Switches.between(entity, reference, members)).predict(settings), real.predict(rows)
    )


@pytest.mark.parametrize(
    ("scale", "is_strict"),
    [*product([Fraction(1, 10), Fraction(1234567, 100)], [False, True]), (Fraction(1, 10**14), False)],
)
def test_ties_of_decimals_go_the_same_way_everywhere(scale, is_strict):
    """Labels, the window's network, exact scores and estimates, against arithmetic in fractions."""
    rng, weights, ties = np.random.default_rng(0), [1, -1, 2, -1], 0
    later = Network.from_real([([[1]], [0])])
    real = RealNetwork(np.array([weights], dtype=float), np.array([1e-11 * is_strict]), later)
    for _ in range(25):
        exact = rng.integers(0, 5, size=(2, 4)).astype(object) * scale
        settings, rows = mixtures([[0], [1], [2], [3]], *exact)
        sums, (entity, reference) = rows @ weights, exact.astype(float)
        expected, ties = (sums > 0) if is_strict else (sums >= 0), ties + (sums == 0).sum()
        between = real.switched(Switches.between(entity, reference))
        assert np.array_equal(real.predict(rows.astype(float)), expected)
        assert np.array_equal(between.predict(settings), expected)
        scores = Explainer(Model.of(between), background=[[0] * 4])([1] * 4).values
        assert Explainer(Model.of(real), background=[reference])(entity).values == pytest.approx(scores, abs=1e-12)
        rough = Explainer(Model.of(real), background=[reference], method="sampling", samples=2000)(entity)
        assert rough.values == pytest.approx(scores, abs=0.08)
    assert ties > 10
