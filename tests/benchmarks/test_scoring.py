import tracemalloc

import numpy as np
import pytest
import shap

from explorer import Explainer, load
from explorer.model.distribution import Distribution
from explorer.model.entities import all_entities, random_entities
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.pipeline import Pipeline
from explorer.runtime import threads
from explorer.shap.methods import METHODS
from explorer.timing.stopwatch import BlackBoxCost
from explorer.timing.warm_up import warm_up
from explorer.words import duration
from tests.oracle import tree_explainer


@pytest.fixture(autouse=True)
def warm():
    warm_up("cnf", *METHODS)


@pytest.fixture
def one_core(monkeypatch):
    monkeypatch.setattr(threads, "CORES", 1)


def against_the_tree(model, count, peer_count, best, report):
    """The peer uses one core, so we do too. Our own black box is the stronger rival, and stands beside it."""
    entities = random_entities(model.n_features, count)
    peer = tree_explainer(model.classifier)
    opened, boxed = (Explainer(model, method=method) for method in ("circuit", "network-black-box"))
    theirs, expected = best(lambda: peer.shap_values(entities[:peer_count], check_additivity=False), 1)
    ours, found = best(lambda: opened(entities), 7)
    own_rival, _ = best(lambda: boxed(entities))
    assert np.abs(found.values[:peer_count] - expected).max() < 1e-9
    ours, own_rival, theirs = ours / len(entities), own_rival / len(entities), theirs / len(expected)
    report(
        f"{model.name}, an entity on one core: circuit {duration(ours)}; our black box {duration(own_rival)}: "
        f"{own_rival / ours:.1f}×; TreeExplainer {duration(theirs)}: {theirs / ours:.0f}×"
    )
    assert ours < own_rival
    return theirs / ours


def test_the_papers_classifier_against_tree_explainer(reference_data, one_core, best, report):
    assert against_the_tree(load(reference_data / "paper-housing.cnf"), 8192, 8192, best, report) >= 200


@pytest.mark.parametrize(
    ("n", "count", "peer_count", "target"),
    [(8, 256, 256, 1), (13, 8192, 8192, 200), (16, 8192, 256, 1), (20, 1024, 16, 1)],
)
def test_random_networks_against_tree_explainer(n, count, peer_count, target, seed, one_core, best, report):
    model = Model.of(Network.random((n, n, 1), seed), f"{n}-{n}-1")
    assert against_the_tree(model, count, peer_count, best, report) >= target


def exact_explainer(model, background):
    masker = shap.maskers.Independent(background.astype(float), max_samples=len(background))
    peer = shap.ExactExplainer(lambda rows: model.classifier.predict(rows).astype(float), masker)
    peer(np.zeros((1, model.n_features)))  # its own JIT
    return peer


def test_a_background_and_our_black_box_against_exact_explainer(seed, one_core, best, report):
    model = load("housing")
    rows = np.repeat(model.entities.bits, model.entities.counts, axis=0)
    background, entities = np.random.default_rng(seed).permutation(rows)[:500], model.entities.bits[:20]
    peer = exact_explainer(model, background)
    theirs, expected = best(lambda: peer(entities.astype(float), silent=True).values, 1)
    for method, target in (("circuit", 100), ("network-black-box", 1)):
        ours, found = best(
            lambda method=method: Explainer(model, background=background, groups=False, method=method)(entities)
        )
        error = np.abs(found.values - expected).max()
        report(
            f"500 background rows, 20 entities: {method} {duration(ours)}, ExactExplainer "
            f"{duration(theirs)}: {theirs / ours:.0f}×, error {error:.0e}"
        )
        assert error < 1e-9
        assert theirs / ours >= target


def test_our_black_box_against_exact_explainer_on_uniform_scores(seed, one_core, best, report):
    model, entities = Model.of(Network.random((10, 10, 1), seed)), random_entities(10, 20)
    peer = exact_explainer(model, all_entities(10))
    theirs, expected = best(lambda: peer(entities.astype(float), silent=True).values, 1)
    ours, found = best(lambda: Explainer(model, method="network-black-box")(entities))
    report(f"10-10-1, uniform, 20 entities: network-black-box {duration(ours)}, ExactExplainer {duration(theirs)}")
    assert np.abs(found.values - expected).max() < 1e-9
    assert ours < theirs


@pytest.mark.parametrize(("n", "least", "most"), [(4, 0.2, 1), (8, 0.2, 1), (13, 0.5, 2), (18, 2, 20)])
def test_where_the_black_box_wins(n, least, most, seed, best, report):
    """For one entity, with compiling counted: the black box's time over ours. The two cross near 13 features."""
    model, entity = Model.of(Network.random((n, n, 1), seed)), random_entities(n, 1)
    opened, _ = best(lambda: Explainer(model)(entity), 9)
    boxed, _ = best(lambda: Explainer(model, method="network-black-box")(entity), 9)
    report(f"one entity on {n}-{n}-1: compile and circuit {duration(opened)}, network-black-box {duration(boxed)}")
    assert least < boxed / opened < most


@pytest.mark.parametrize("cores", [1, threads.CORES])
def test_the_papers_algorithm_beats_both_black_boxes_on_100_housing_entities(cores, best, report, monkeypatch):
    monkeypatch.setattr(threads, "CORES", cores)
    model = load("housing")
    pipeline, entities = Pipeline(model.classifier), model.entities.bits[:100]
    uniform, seconds, values = Distribution().mixture(pipeline.players), {}, {}
    for method in ("gamma-delta", "network-black-box", "circuit-black-box"):
        seconds[method], found = best(lambda method=method: pipeline.score(entities, uniform, method), 30)
        values[method] = found.values
    lead = min(seconds["network-black-box"], seconds["circuit-black-box"]) / seconds["gamma-delta"]
    times = ", ".join(f"{method} {duration(time)}" for method, time in seconds.items())
    report(f"100 housing entities on {cores} of the cores: {times}: {lead:.1f}×")
    assert np.abs(values["gamma-delta"] - values["network-black-box"]).max() < 1e-12
    assert lead >= 1


def test_the_papers_experiment_takes_under_a_second(best, report):
    model = load("housing")
    for method in ("circuit", "gamma-delta"):

        def experiment(method=method):
            explainer = Explainer(model, route="cnf", groups=False, method=method)
            return explainer.pipeline.circuit, explainer(model.entities.bits[:100])

        seconds, _ = best(experiment)
        report(f"housing → formula → CNF → SDD → circuit → 100 entities by {method}: {duration(seconds)}")
        assert seconds < 1


def test_time_is_linear_in_the_entities_and_memory_grows_by_the_result(seed, best, report):
    explainer, entities = Explainer(Model.of(Network.random((20, 3, 1), seed))), all_entities(20)
    times, overheads = [], []
    for count in (100_000, 1_000_000):
        times.append(best(lambda count=count: explainer(entities[:count]), 7)[0])
        tracemalloc.start()
        found = explainer(entities[:count])
        kept, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        overheads.append((peak - kept) / 2**20)
        assert len(found) == count
    report(
        f"10× the entities: {times[1] / times[0]:.1f}× the time; {overheads[0]:.0f} MB, then "
        f"{overheads[1]:.0f} MB beside the result"
    )
    assert times[1] <= 11 * times[0]
    assert overheads[1] < 1.5 * overheads[0]


@pytest.mark.parametrize("hidden", [3, 20])
def test_an_extrapolation_from_16_features_is_near_the_time_at_20(hidden, seed, best, report):
    network, entities = Network.random((20, hidden, 1), seed), random_entities(20, 100)
    estimate = BlackBoxCost.sample(network.predict, Players(("",) * 20)).vectorised(100)
    measured, _ = best(lambda: Explainer(Model.of(network), method="network-black-box")(entities))
    report(f"black box on 20-{hidden}-1, 100 entities: estimated {duration(estimate)}, measured {duration(measured)}")
    assert 1 / 3 < estimate / measured < 3
