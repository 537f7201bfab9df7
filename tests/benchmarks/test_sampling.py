"""Estimates past the frontier, beside `shap.PermutationExplainer`. Times are CPU time, since the peer uses one core."""

import time

import numpy as np
import pytest
import shap

from explorer import load
from explorer.model.distribution import Mixture
from explorer.model.entities import random_entities
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.shap import sampling
from explorer.shap.moves import mover_for
from explorer.shap.sample_space import SampleSpace
from explorer.words import duration

PIXELS = Players(("",) * 784)
BLANK = np.zeros((1, 784), np.uint8)
PEER_SECONDS = 4
RUNS = 4


def cpu_time(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def permutation_estimate(predict, entity, game, rng):
    """The peer's seconds and scores. It gets bytes, and under the uniform distribution a new row for each call."""
    parts, spent = [], 0.0
    walks = 64 if game == "blank" else 1  # more walks from one random row would cost it more than they gain
    while spent < PEER_SECONDS:
        row = BLANK if game == "blank" else rng.integers(2, size=(1, 784), dtype=np.uint8)
        peer = shap.PermutationExplainer(predict, shap.maskers.Independent(row), seed=int(rng.integers(2**31)))
        evaluations = walks * (2 * int(np.count_nonzero(row != entity)) + 1)
        seconds, found = cpu_time(lambda p=peer, k=evaluations: p(entity[None], max_evals=k, batch_size=k, silent=True))
        if parts:  # the first call loads its kernels
            spent += seconds
        parts.append(found.values[0])
    return spent, np.mean(parts[1:], axis=0)


def time_to_reach(error, game, entity, reference, seed):
    """Our seconds until the root mean square error of RUNS independent estimates is no larger."""
    samplers, samples, spent = [sampling.Sampler(game, entity, seed + 1 + run) for run in range(RUNS)], 256, 0.0
    while True:
        spent += cpu_time(lambda count=samples: [sampler.draw_until(samples=count) for sampler in samplers])[0]
        if np.mean([np.sum((sampler.estimate().values - reference) ** 2) for sampler in samplers]) <= error**2:
            return spent / RUNS
        assert spent < RUNS * PEER_SECONDS, "the peer's error was not reached in the peer's time"
        samples = round(1.2 * samples)


def lead_over_the_peer(name, network, entity, game_name, seed, report):
    classifier = network.for_class(int(network.predict(entity[None])[0]))
    mixture = Mixture(np.full((1, 784), 0.0 if game_name == "blank" else 0.5), np.ones(1))
    game, rng = SampleSpace.of(classifier, PIXELS, mixture), np.random.default_rng(seed)
    sampler = sampling.Sampler(game, entity, seed)
    sampler.draw_until(seconds=8)
    reference = sampler.estimate()
    mover = mover_for(classifier, PIXELS)

    def predict_by_ripple(rows):
        """Our fastest prediction. It works from the row before, which in a walk differs by one feature."""
        return mover(np.ascontiguousarray(rows, np.uint8), np.zeros(rows.shape, np.uint8), None).astype(float)

    leads = []
    for how, predict in (
        ("BLAS", lambda rows: classifier.predict(rows).astype(float)),
        ("our kernel", predict_by_ripple),
    ):
        theirs, values = permutation_estimate(predict, entity, game_name, rng)
        error = np.linalg.norm(values - reference.values)
        assert np.linalg.norm(reference.standard_errors) < error / 2
        assert np.corrcoef(values, reference.values)[0, 1] > 0.2
        ours = time_to_reach(error, game, entity, reference.values, seed)
        leads.append(theirs / ours)
        report(
            f"{name}, {game_name}, to {error / np.linalg.norm(reference.values):.0%} error: sampling {duration(ours)}, "
            f"PermutationExplainer predicting by {how} {duration(theirs)}: {theirs / ours:.0f}×"
        )
    return min(leads)


@pytest.mark.parametrize("game", ["uniform", "blank"])
def test_finns_mnist_network_against_permutation_explainer(game, reference_data, seed, report):
    network = load(reference_data / "networks" / "TFC_1W1A.onnx").classifier
    digits = np.loadtxt(reference_data / "networks" / "mnist-100.csv", delimiter=",", dtype=np.uint8)
    assert lead_over_the_peer("TFC_1W1A", network, digits[seed % 100], game, seed, report) >= 100


@pytest.mark.parametrize("game", ["uniform", "blank"])
def test_a_wide_random_network_against_permutation_explainer(game, seed, report):
    network, entity = Network.random((784, 256, 256, 256, 10), seed), random_entities(784, 1, seed)[0]
    assert lead_over_the_peer("784-256-256-256-10", network, entity, game, seed, report) >= 10
