"""The fast evaluator against the layers' own sums."""

import numpy as np
import pytest

from explorer.model.entities import all_entities
from explorer.model.layers import Layer
from explorer.model.network import Network
from explorer.model.packed import pack, unpacked
from tests.model import shapes


def outputs(layers, bits):
    for layer in layers:
        bits = layer.fires(bits)
    return bits


def heavy(seed):
    """Weights of every size, even ones only, and thresholds that are met exactly or never."""
    rng = np.random.default_rng(seed)
    layers = []
    for inputs, width in ((11, 9), (9, 7), (7, 3)):
        weights = rng.integers(-(2**55), 2**55, (width, inputs)) >> rng.integers(0, 56, (width, 1)) << seed % 2
        thresholds = (weights * rng.choice([-1, 1], weights.shape)).sum(axis=1) + rng.integers(0, 2, width)
        thresholds[0] = rng.choice([-1, 1]) * np.abs(weights[0]).sum() + seed % 3 - 1
        layers.append(Layer.from_thresholds(weights, thresholds.tolist()))
    return Network(tuple(layers))


KINDS = [shapes.mixed, shapes.with_levels, heavy, lambda seed: shapes.with_real_head(shapes.mixed(seed), seed)]


@pytest.mark.parametrize("make", KINDS)
def test_rows_flips_and_coalitions_give_what_the_layers_do(make):
    for seed in range(12):
        network = make(seed)
        n, layers = network.n_features, network.layers
        bits = all_entities(n)[:, ::-1]  # feature k is bit k
        expected = outputs(layers, bits)
        assert np.array_equal(pack(layers, n).fires(bits[:-3]), expected[:-3])

        some = np.random.default_rng(seed).integers(len(bits), size=1100)
        flipped = some[:, None] ^ np.append(1 << np.arange(n), 0)
        assert np.array_equal(pack(layers, n).after_each_flip(bits[some]), expected[flipped, -1])

        gains, needs = network.gains(np.eye(n)).T[None], network.needs(bits[-1:], bits[:1])
        parts = pack(layers[1:], len(layers[0])).coalitions("", gains, needs, lambda _, __, words: words[0])
        found = unpacked(np.concatenate(list(parts))).swapaxes(1, 2).reshape(-1, expected.shape[1])
        assert np.array_equal(found[: len(bits)], expected)


@pytest.mark.parametrize("classes", [1, 5])
def test_a_large_batch_has_the_labels_of_small_ones(classes):
    network = Network.random((70, 40, 9, classes), seed=1)
    bits = np.random.default_rng(0).integers(2, size=(30_000, 70), dtype=np.uint8)
    assert network._is_worth_packing(len(bits))
    expected = np.concatenate([network.predict(part) for part in np.split(bits, 100)])
    assert len(set(expected.tolist())) > 1
    assert np.array_equal(network.predict(bits), expected)
