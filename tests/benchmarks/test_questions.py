import time
import tracemalloc

import numpy as np
import pytest

import explorer
from explorer import Explainer
from explorer.formats import auxiliary_cnf
from explorer.model.entities import random_entities
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.pipeline import Pipeline
from explorer.timing.warm_up import warm_up, warm_up_for
from explorer.words import duration


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def like_a_trained_one(seed):
    """784-3-1, with neurons that agree on most pixels. With independent signs it is past the memory budget."""
    rng = np.random.default_rng(seed)
    weights = rng.choice([-1, 1], 784) * rng.choice([-1, 1], (3, 784), p=[0.08, 0.92])
    return Network.from_real([(weights.tolist(), [0.5] * 3), ([[1, 1, 1]], [0])])


def test_a_reason_costs_less_than_compiling(seed, report):
    warm_up("circuit")
    model, entity = Model.of(like_a_trained_one(seed)), random_entities(784, 1, seed)
    compiling, explainer = timed(lambda: Explainer(model))
    asking, (reason,) = timed(lambda: explainer.reasons(entity))
    nodes = explainer.pipeline.sdd.n_decisions
    report(f"784-3-1, {nodes:,} nodes: compiling {duration(compiling)}, the first reason {duration(asking)}")
    others = random_entities(784, 1000, seed + 1)
    kept = model.indices(reason.sufficient)
    others[:, kept] = entity[0, kept]
    assert set(explainer.predict(others)) == set(explainer.predict(entity))
    assert asking < compiling


@pytest.mark.parametrize(("example", "about_one", "about_all"), [("housing", 0.05, 1), ("digits", 5, 5)])
@pytest.mark.parametrize("groups", [True, False])
def test_each_question_is_answered_soon(example, about_one, about_all, groups, seed, best, report):
    model = explorer.load(example)
    explainer, names = Explainer(model, groups=groups, background=model.entities), model.feature_names
    entity = model.entities.bits[seed % len(model.entities)]
    questions = {
        "a reason": (lambda: explainer.reasons(entity), about_one),
        "every reason": (lambda: explainer.every_reason(entity), about_one),
        "a probability": (lambda: explainer.probability(entity, names[-3:]), about_one),
        "a count within 3 flips": (lambda: explainer.count(entity=entity, radius=3), about_one),
        "inspect": (lambda: explainer.inspect(protected=names[-1]), about_all),
        "a count under a condition": (lambda: explainer.count(f'"{names[0]}" ^ "{names[-1]}"'), about_all),
    }
    seconds = {name: best(ask)[0] for name, (ask, _) in questions.items()}
    report(f"{example}, groups={groups}: " + ", ".join(f"{name} {duration(s)}" for name, s in seconds.items()))
    assert [name for name, (_, limit) in questions.items() if seconds[name] > limit] == []


def check_share(pair, found, seed):
    sample = random_entities(64, 40_000, seed)
    share = (pair[0].predict(sample) != pair[1].predict(sample)).mean()
    assert found.disagreements / 2**64 == pytest.approx(share, abs=0.015)


def test_compare_at_64_features(seed, report):
    network = Network.random((64, 4, 1), seed)
    warm_up_for(Pipeline(network))
    weights = network.layers[0].weights[0].tolist()
    edited = network.with_neuron(0, 0, [-weights[0], *weights[1:]], network.layers[0].biases[0])
    unrelated = Network.random((64, 2, 1), seed + 1), Network.random((64, 3, 1), seed + 2)
    for title, pair in (("64-4-1 after an edit", (network, edited)), ("64-2-1 against 64-3-1", unrelated)):
        seconds, found = timed(lambda pair=pair: explorer.compare(*map(Model.of, pair)))
        report(f"compare {title}: {duration(seconds)}")
        check_share(pair, found, seed)
        assert seconds < 5


@pytest.mark.parametrize(("hidden", "most_seconds", "most_megabytes"), [(3, 3, 400), (4, 15, 2000)])
def test_compare_large_unrelated_networks(hidden, most_seconds, most_megabytes, seed, report):
    """Their diagrams have millions of pairs of nodes. The default budget must allow it."""
    pair = Network.random((64, 3, 1), seed), Network.random((64, hidden, 1), seed + 1)
    warm_up_for(Pipeline(pair[0]))
    tracemalloc.start()
    try:
        seconds, found = timed(lambda: explorer.compare(*map(Model.of, pair)))
        megabytes = tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()
    report(f"compare 64-3-1 against 64-{hidden}-1: {duration(seconds)}, {megabytes:.0f} MB")
    check_share(pair, found, seed)
    assert seconds < most_seconds
    assert megabytes < most_megabytes


@pytest.mark.parametrize(("name", "models"), [("s208.1.scan", 262_144), ("s298.scan", 131_072), ("flat30-1", 900)])
def test_public_cnfs_compile_within_a_second(reference_data, name, models, report):
    warm_up("cnf")
    built = Pipeline(explorer.load(reference_data / "circuits" / f"{name}.cnf").classifier)
    seconds, sdd = timed(lambda: built.sdd)
    report(f"{name}: size {sdd.size:,} in {duration(seconds)}")
    assert built.models == models
    assert seconds < 1


def test_a_full_size_network_as_a_cnf_with_auxiliary_variables(tmp_path, seed, report):
    network, path = Network.random((784, 256, 256, 256, 10), seed).for_class(0), tmp_path / "network.cnf"
    seconds, _ = timed(lambda: auxiliary_cnf.write(path, network, ()))
    with path.open(encoding="utf-8") as file:
        clauses = int(next(file).split()[3])
        assert sum(1 for line in file if line[0] != "c") == clauses
    report(f"784-256-256-256-10: {clauses:,} clauses, {path.stat().st_size / 1e6:.0f} MB, {duration(seconds)}")
    assert seconds < 10


def test_inspect_is_complete_at_40_features(seed, report):
    Explainer(explorer.load("paper")).inspect()
    explainer = Explainer(Model.of(Network.random((40, 5, 1), seed)))
    seconds, found = timed(explainer.inspect)
    report(f"inspect 40-5-1: up to {len(found.robustness)} flips in {duration(seconds)}")
    assert (found.complete, sum(found.robustness)) == (True, 2**40)
    assert seconds < 10
