import itertools

import numpy as np
import pytest

from explorer import LimitError, budget
from explorer.logic.compilers import direct, levels, sweep, truth_table
from explorer.logic.compilers.countdown import lay_out
from explorer.logic.compilers.order import default_order
from explorer.logic.compilers.pruning import prune
from explorer.model.entities import all_entities, random_entities
from explorer.model.layers import Layer
from explorer.model.network import Network
from tests.model import shapes


def deep(seed):
    """Sparse or dense, with weights from 1 up to those that fill a word."""
    rng = np.random.default_rng(seed)
    shape = [int(rng.integers(1, 11)), *rng.integers(2, 14, rng.integers(0, 4)).tolist(), 1]
    largest, density = int(rng.choice([1, 3, 1000, 2**56])), rng.choice([0.3, 1])
    layers = []
    for inputs, width in itertools.pairwise(shape):
        weights = rng.integers(-largest, largest + 1, (width, inputs)) * (rng.random((width, inputs)) < density)
        layers.append(Layer.from_thresholds(weights, rng.integers(-largest, largest + 1, width)))
    return Network(tuple(layers))


def distinct_subfunctions(labels):
    """The size of the reduced diagram, by its definition: the subfunctions that depend on their first feature."""
    count = 0
    for depth in range(int(np.log2(len(labels)))):
        for row in np.unique(labels.reshape(2**depth, 2, -1), axis=0):
            is_literal = len(set(row[0])) == len(set(row[1])) == 1
            count += not np.array_equal(*row) and not is_literal
    return count


@pytest.mark.parametrize("make", [deep, shapes.mixed])
def test_the_sweep_and_the_table_give_the_reduced_diagram_of_any_network(make):
    varying = 0
    for seed in range(150):
        network = make(seed)
        entities = all_entities(network.n_features)
        order = np.random.default_rng(seed).permutation(network.n_features).tolist()
        sdd = direct.compile_network(network, order)
        assert np.array_equal(sdd.predict(entities), network.predict(entities))
        if isinstance(pruned := prune(network), bool):
            continue
        varying += 1
        features = [i for i in order if pruned.used[i]]
        for runs in (sweep.sweep(pruned, features, 10**6), truth_table.tabulate(pruned, features)):
            assert levels.reduce(runs, features, order).same_as(sdd)
        if network.n_features < 10:
            assert sdd.n_decisions == distinct_subfunctions(network.predict(entities[:, np.argsort(order)]))
    assert varying > 90


def shuffled(network, seed):
    """As dense layers with zeros, and with the features and the neurons in any order."""
    rng = np.random.default_rng(seed)
    layers, inputs = [], rng.permutation(network.n_features)
    for layer in network.layers:
        neurons = rng.permutation(len(layer))
        layers.append(Layer.from_thresholds(layer.weights[neurons][:, inputs], layer.thresholds[neurons]))
        inputs = neurons
    return Network(tuple(layers))


@pytest.mark.parametrize(
    ("size", "layers"),
    [
        ((8, 8), [(4, 2, 2)]),
        ((18, 18), [(2, 3, 3), (2, 3, 3)]),
        ((16, 16), [(2, 2, 2), "pool"]),
        ((120,), [(2, 4, 1)]),
    ],
)
def test_the_structure_is_found_in_a_convolution_and_in_its_shuffled_matrices(size, layers):
    network = shapes.convolutional(size, layers, seed=1)
    entities, sizes = random_entities(network.n_features, 2000), []
    for form in (network, shuffled(network, 0)):
        with budget.within(budget.Budget(memory=2**27)):
            sdd = direct.compile_network(form, default_order(form))
        assert 0 < form.predict(entities).sum() < len(entities)
        assert np.array_equal(sdd.predict(entities), form.predict(entities))
        sizes.append(sdd.n_decisions)
    assert max(sizes) < 2 * min(sizes)


def test_zeros_in_a_filter_do_not_split_its_patch():
    network = shapes.convolutional((12, 12), [(3, 3, 3)], seed=2, weights=(-1, 0, 1))
    used = prune(network).used
    patches = [(i // 36, i % 12 // 3) for i in default_order(network) if used[i]]
    assert sum(a != b for a, b in itertools.pairwise(patches)) == 15


def forecast_of(network):
    pruned = prune(network)
    plan = lay_out(pruned, [i for i in default_order(network) if pruned.used[i]])
    return sweep.sample(plan, budget.current().memory // 100)


@pytest.mark.parametrize("seed", range(4))
def test_the_forecast_is_below_the_true_number_of_states_and_not_far_below(seed):
    for network in (Network.random((40, 4, 1), seed), shapes.convolutional((8, 8), [(3, 2, 2)], seed)):
        order, pruned = default_order(network), prune(network)
        runs = sweep.sweep(pruned, [i for i in order if pruned.used[i]], 10**7)
        states = sum(int(run.bounds[-1]) // 2 for run in runs)
        forecast = forecast_of(network)
        assert states / 10 < forecast.states < 1.1 * states
        assert not forecast.hopeless


@pytest.mark.parametrize(
    "network", [Network.random((60, 60, 1)), Network.random((100, 10, 1)), shapes.convolutional((20, 20), [(2, 3, 1)])]
)
def test_a_hopeless_network_is_known_before_the_work(network):
    assert forecast_of(network).hopeless
    doing = []
    with budget.within(budget.Budget(listener=lambda what, _: doing.append(what))), pytest.raises(LimitError):
        direct.compile_network(network, default_order(network))
    assert doing[-1] == "Estimating the SDD's size"


def test_a_network_that_can_be_tabulated_is_never_hopeless():
    network = Network.random((22, 22, 1))
    with budget.within(budget.Budget(memory=2**24)):
        assert forecast_of(network).hopeless
        sdd = direct.compile_network(network, range(22))
    entities = random_entities(22, 1000)
    assert np.array_equal(sdd.predict(entities), network.predict(entities))


def test_inputs_that_never_tip_the_output_are_pruned():
    """Three heavy inputs leave the sum at ±10 or ±30. From there the light ones can pass 8, but not 0."""
    hidden = Network.random((9, 5, 1)).layers[0]
    for threshold, heard in ((0, 3), (8, 5)):
        network = Network((hidden, Layer.from_thresholds([[1, 10, -10, 2, 10]], [threshold])))
        assert len(prune(network).layers[0]) == heard
        entities = all_entities(9)
        assert np.array_equal(direct.compile_network(network, range(9)).predict(entities), network.predict(entities))


@pytest.mark.parametrize(
    ("limits", "cause"),
    [({"seconds": 0.01}, "time limit of 0.01 s"), ({"memory": 2**26}, "memory budget of 0.0625 GB")],
)
def test_a_refusal_names_the_limit_that_stands_in_the_way(limits, cause):
    with budget.within(budget.Budget(**limits)), pytest.raises(LimitError, match=cause):
        direct.compile_network(Network.random((30, 30, 1)), range(30))


def test_votes_of_real_weights_that_end_alike_are_one_state():
    for seed in range(20):
        network = shapes.with_real_head(shapes.convolutional((14,), [(2, 3, 1 + seed % 3)], seed), seed)
        entities, pruned = all_entities(14), prune(network)
        features = [i for i in range(14) if pruned.used[i]]
        sdd = levels.reduce(sweep.sweep(pruned, features, 10**6), features, range(14))
        assert np.array_equal(sdd.predict(entities), network.predict(entities))

    network = shapes.with_real_head(shapes.convolutional((12, 12), [(2, 4, 4)]), 0)  # its 2¹⁸ votes all differ
    with budget.within(budget.Budget(memory=2**26)):
        sdd = direct.compile_network(network, default_order(network))
    entities = random_entities(144, 5000)
    assert np.array_equal(sdd.predict(entities), network.predict(entities))


def test_a_vote_keeps_its_labels_when_its_weights_lose_digits():
    for seed in range(200):
        rng = np.random.default_rng(seed)
        n = int(rng.integers(1, 11))
        weights = rng.integers(-(2**45), 2**45, n) >> rng.integers(0, 30, n) * (seed % 2)
        entities = all_entities(n)
        sums = (2 * entities.astype(np.int64) - 1) @ weights
        threshold = rng.choice(sums) + rng.integers(-1, 2)  # on a tie, or just beside one
        network = Network((Layer.from_thresholds([weights], [threshold]),))
        assert np.array_equal(direct.compile_network(network, range(n)).predict(entities), sums >= threshold)

    network = shapes.with_real_head(shapes.convolutional((12, 12), [(2, 4, 4)]), 0)
    assert np.abs(prune(network).wiring.weights).max() < 2**30 < np.abs(network.layers[-1].weights).max()
