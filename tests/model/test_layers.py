import pickle
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from explorer import InputError, LimitError
from explorer.formats import json_layers
from explorer.formats.json_text import dumps, parse
from explorer.logic.compilers.formula import formula_of
from explorer.model.convolution import Convolution, Pooling, Window
from explorer.model.entities import all_entities
from explorer.model.layers import Layer
from explorer.model.network import Network
from explorer.model.switches import Switches
from tests.model import shapes

SEEDS = range(25)


def patches_by_the_definition(window, bits):
    """For each place, the values under the kernel by channel and tap, with 0 in the padding."""
    signs = 2 * bits.astype(int) - 1
    if window.channels_last:
        picture = np.moveaxis(signs.reshape(*window.size, window.channels), -1, 0)
    else:
        picture = signs.reshape(window.channels, *window.size)
    padded = np.pad(picture, ((0, 0), *window.padding))
    spans = [d * (k - 1) + 1 for d, k in zip(window.dilation, window.kernel, strict=True)]
    corners = [range(0, n - span + 1, s) for n, span, s in zip(padded.shape[1:], spans, window.stride, strict=True)]
    for corner in product(*corners):
        yield padded[:, *(slice(c, c + span, d) for c, span, d in zip(corner, spans, window.dilation, strict=True))]


def flattened(by_place, window):
    return (np.array(by_place) if window.channels_last else np.array(by_place).T).ravel().tolist()


@pytest.mark.parametrize("seed", SEEDS)
def test_convolution_and_pooling_follow_their_definitions(seed):
    rng = np.random.default_rng(seed)
    size, last = [(5, 6), (9,)][seed % 2], seed % 3 == 0
    layer, pool = shapes.convolution(rng, shapes.window(rng, 2, size, last)), shapes.pooling(rng, 2, size, last)
    rows = rng.integers(0, 2, (4, layer.n_inputs))
    for bits, sums, pooled in zip(rows, layer.sums(rows), pool.fires(rows), strict=True):
        expected = []
        for patch in patches_by_the_definition(layer.window, bits):
            pairs = zip(np.split(patch, layer.groups), np.split(layer.filters, layer.groups), strict=True)
            expected.append([(part * weights).sum() for part, filters in pairs for weights in filters])
        assert sums.tolist() == flattened(expected, layer.window)
        extremes = [min if minimum else max for minimum in pool.minimum]
        expected = [
            [extreme(part[part != 0]) > 0 for extreme, part in zip(extremes, patch, strict=True)]
            for patch in patches_by_the_definition(pool.window, bits)
        ]
        assert pooled.tolist() == flattened(expected, pool.window)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_way_to_read_a_layer_gives_the_same_weights(seed):
    for layer in shapes.mixed(seed).layers:
        bits = np.random.default_rng(seed).integers(0, 2, (5, layer.n_inputs))
        assert np.array_equal(layer.sums(bits), (2 * bits - 1) @ layer.weights.T)
        assert np.array_equal(layer.reach, np.abs(layer.weights).sum(axis=1))
        for neuron, row in enumerate(layer.weights):
            sources, weights = layer.inputs_of(neuron)
            assert np.array_equal(row[sources], weights)
            assert not np.delete(row, sources).any()
        some = np.arange(0, len(layer), 3)
        assert layer.inputs_of_any(some).tolist() == sorted({i for j in some for i in layer.inputs_of(j)[0]})


@pytest.mark.parametrize("seed", SEEDS)
def test_classes_focus_checks_and_formula_on_every_kind_of_layer(seed):
    network = shapes.mixed(seed, outputs=3)
    entities, free = all_entities(network.n_features), [5, 0, 3]
    labels, one = network.predict(entities), network.for_class(seed % 3)
    assert np.array_equal(one.predict(entities), labels == seed % 3)
    assert np.array_equal(formula_of(one).predict(entities), labels == seed % 3)

    around = np.tile(entities[seed * 7], (8, 1))
    around[:, free] = all_entities(3)
    assert np.array_equal(
        network.switched(Switches.of_focus(free, entities[seed * 7])).predict(all_entities(3)), network.predict(around)
    )

    checks = Layer.from_thresholds(np.random.default_rng(seed).integers(-1, 2, (2, network.n_features + 1)), [0, -1])
    wider = all_entities(network.n_features + 1)
    expected = one.predict(wider[:, :-1]) & checks.fires(wider).all(axis=1)
    assert np.array_equal(one.requiring(checks).predict(wider), expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_json_keeps_each_kind_of_layer(seed):
    network = shapes.mixed(seed, outputs=2)
    read = json_layers.from_document(parse(dumps(json_layers.to_document(network)).encode()))
    assert list(map(type, read.layers)) == list(map(type, network.layers))
    entities = all_entities(network.n_features)
    assert np.array_equal(read.predict(entities), network.predict(entities))
    assert json_layers.from_document(parse(dumps(json_layers.to_document(read)).encode())) == read
    assert pickle.loads(pickle.dumps(read)) == read != shapes.mixed(seed + 1, outputs=2)


CONVOLUTION = {"kind": "convolution", "size": [4], "kernel": [2], "filters": [[1, -1]]}
SPARSE = {"kind": "sparse", "inputs": 3, "sources": [[0, 2]], "weights": [[1, 1]]}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"kind": "lstm"}, "layer 1: its 'kind' must be one of"),
        (CONVOLUTION | {"kernel": [5]}, "a kernel of 5 does not fit an input of 4"),
        (CONVOLUTION | {"stride": [1, 1]}, "'stride' must be 1 positive number"),
        (CONVOLUTION | {"filters": [[1, 1, 1]]}, "filter 1: it has 3 weights, but must have 1×2"),
        (CONVOLUTION | {"filters": [[1, "a"]]}, "filter 1: weight 2 is"),
        (CONVOLUTION | {"biases": [0, 0]}, "2 biases for 1 filter and 3 neurons"),
        (CONVOLUTION | {"groups": 2}, "can't be shared out"),
        (CONVOLUTION | {"size": [2**18, 2**18], "kernel": [1, 2]}, "past the limit"),
        ({"kind": "pooling", "size": [4], "kernel": [2], "padding": [[2, 0]]}, "wholly in the padding"),
        ({"kind": "pooling", "size": [4], "kernel": [2]}, "class scores"),
        (SPARSE | {"sources": [[0, 3]]}, "neuron 1: its sources must be distinct, and from 0 to 2"),
        (SPARSE | {"sources": [[1, 1]]}, "must be distinct"),
        (SPARSE | {"weights": [[1]]}, "1 weight for 2 sources"),
        ({"weights": [[1, 1], [1, -1]], "levels": [3]}, "must have the same weights"),
        ({"weights": [[1, 1], [1, 1]], "levels": [4]}, "'levels' must use up the 2 rows"),
        ({"weights": [[1, 1]], "names": ["a", "b"]}, "2 names for 1 unit"),
    ],
)
def test_a_faulty_layer_is_refused_with_its_place_and_cause(entry, message):
    with pytest.raises((InputError, LimitError), match=message):
        json_layers.from_document([entry])


def test_a_wide_convolution_keeps_only_its_filters():
    layer = Convolution.from_thresholds(Window(1, (28, 28), (3, 3)), np.ones((32, 1, 3, 3)), [9] * 32)
    pool = Pooling.of(Window(32, (26, 26), (26, 26)))
    network = Network((layer, pool, Layer.from_thresholds(np.ones((1, 32)), [32])))
    pictures = np.zeros((2, 28, 28), dtype=np.uint8)
    pictures[1, 4:7, 20:23] = 1
    assert network.predict(pictures.reshape(2, -1)).tolist() == [0, 1]
    assert len(pickle.dumps(network)) < 300_000  # the first layer's matrix would take 136 MB


def test_an_edit_reaches_the_neurons_that_share_the_weights():
    layer = Convolution.from_thresholds(Window(1, (3,), (2,), padding=((1, 0),)), [[[1, -1]], [[1, 1]]], [0, 2])
    edited = layer.with_neuron(0, [Fraction(1, 2)], 1)  # its first tap lies in the padding
    assert edited.filters.tolist() == [[[2, 1]], [[1, 1]]]
    assert edited.biases == (2, 2, 2, -2, -2, -2)

    ternary = Layer.from_thresholds([[1, 1], [1, 1], [1, -1]], [0, 2, 0], levels=(3, 2))
    edited = ternary.with_neuron(1, [2, -4], -1)
    assert edited.weights.tolist() == [[1, -2], [1, -2], [1, -1]]
    assert edited.biases == (0, Fraction(-1, 2), 0)
    assert [ternary.name(j, "h") for j in range(3)] == ["h1:1", "h1:2", "h2"]


def test_the_manuals_sample_finds_an_edge():
    page = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")
    sample = page.partition('title="edge.json"')[2].partition("```")[0]
    network = json_layers.from_document(parse(sample.encode())["layers"])
    pictures = all_entities(16).reshape(-1, 4, 4)
    assert np.array_equal(network.predict(all_entities(16)), (pictures[..., :-1] > pictures[..., 1:]).any(axis=(1, 2)))
    assert network.neuron_name(0, 5) == "edge(2,3)"
