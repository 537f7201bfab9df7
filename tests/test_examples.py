from itertools import accumulate, combinations

import numpy as np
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


def test_mnist_reads_every_pixel_and_gets_its_held_out_pictures_right():
    model = load("mnist")
    assert len(model.entities.bits) == 100
    assert np.mean(model.network.predict(model.entities.bits) == model.entities.classes) >= 0.92
    assert Explainer(model).ignored_features == []


def test_mnist10_gets_nine_in_ten_of_its_held_out_pictures_right():
    model = load("mnist10")
    assert (len(model.entities.bits), set(model.entities.classes)) == (100, set(range(10)))
    assert np.mean(model.network.predict(model.entities.bits) == model.entities.classes) >= 0.9


def scores_by_convolving_votes(network, picture):
    """Uniform Shap scores with no diagram: the patches are independent, so their votes' distributions convolve.

    A pixel that joins the coalition with probability t keeps its value with probability (1 + t) / 2.
    """
    convolution, vote = network.layers
    filters, biases = convolution.filters.reshape(3, 16), np.array(convolution.biases[::49], dtype=float)
    patches = np.arange(784).reshape(7, 4, 7, 4).swapaxes(1, 2).reshape(49, 16)
    flips = np.array(oracle.cube(16))
    n_flips = flips.sum(axis=1)
    points, shares = np.polynomial.legendre.leggauss(392)
    flipped = (1 - (points + 1) / 2) / 2

    def chances(pixels):
        return np.array([flipped**k * (1 - flipped) ** (pixels - k) for k in range(pixels + 1)])

    def counts(votes, flips, pixels):
        return np.bincount((votes + 3) * (pixels + 1) + flips, minlength=7 * (pixels + 1)).reshape(7, -1)

    def convolve(total, one):
        return sum(np.pad(total * one[v], ((v, 6 - v), (0, 0))) for v in range(7))

    votes = [
        np.where((2.0 * (picture[patch] ^ flips) - 1) @ filters.T + biases >= 0, 1, -1) @ weights
        for patch, weights in zip(patches, vote.weights.reshape(3, 49).T, strict=True)
    ]
    distributions = [counts(own, n_flips, 16) @ chances(16) for own in votes]
    earlier = list(accumulate(distributions, convolve, initial=np.ones((1, 392))))
    fires = np.tile(np.arange(-147, 148)[:, None] + float(vote.biases[0]) >= 0, 392).astype(float)
    scores = np.empty(784)
    for k in reversed(range(49)):  # `fires` is the chance of label 1, by the total of patches 0 to k
        by_vote = np.array([(earlier[k] * fires[v : v + 6 * k + 1]).sum(axis=0) for v in range(7)])
        for pixel, flip in zip(patches[k], flips.T, strict=True):
            kept, lost = (counts(votes[k][flip == bit], n_flips[flip == bit] - bit, 15) for bit in (0, 1))
            scores[pixel] = ((kept - lost) @ chances(15) * by_vote).sum(axis=0) @ shares / 4
        fires = sum(distributions[k][v] * fires[v : v + 6 * k + 1] for v in range(7))
    return scores


def test_mnists_scores_equal_those_from_convolving_the_patches_votes():
    model = load("mnist")
    picture = model.entities.bits[0].copy()
    picture[14 * 28 + 3 : 14 * 28 + 25] = 1  # a stroke
    expected = scores_by_convolving_votes(model.network, picture)
    assert np.abs(expected).max() > 1e-3
    assert np.abs(Explainer(model)(picture[None]).values[0] - expected).max() < 1e-12
