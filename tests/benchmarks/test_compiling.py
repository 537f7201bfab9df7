import json
import subprocess
import sys
import time
from functools import cache

import pytest
from pysdd.sdd import SddManager, Vtree

from explorer import Explainer
from explorer.model.entities import random_entities
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.timing.stopwatch import duration
from explorer.timing.warm_up import warm_up

FIRST_SCORE = """
import json, re, sys, time
from explorer import Explainer
from explorer import LimitError
from explorer.model.entities import random_entities
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.timing.warm_up import warm_up

shape, seed = json.loads(sys.argv[1])
model, entity = Model.of(Network.random(shape, seed)), random_entities(shape[0], 1)
warm_up("circuit")
start, result = time.perf_counter(), {}
try:
    explainer = Explainer(model)
    found = explainer(entity)
    result["nodes"] = explainer.pipeline.sdd.n_decisions
    result["error"] = abs(found.base_values + found.values.sum() - found.labels).item()
except LimitError:
    pass
peak = int(re.search(r"VmHWM:(.*) kB", open("/proc/self/status").read())[1]) / 2**20  # Linux only
print(json.dumps(result | {"seconds": time.perf_counter() - start, "gb": peak}))
"""


@cache
def pysdd_apply(shape, seed):
    """The peer: each neuron's SDD from those of its inputs, on a right-linear vtree. Gives seconds and models."""
    network, start = Network.random(shape, seed), time.perf_counter()
    manager = SddManager.from_vtree(Vtree(shape[0], list(range(1, shape[0] + 1)), "right"))
    inputs = [manager.literal(i + 1) for i in range(shape[0])]
    for layer in network.layers:
        outputs = []
        for weights, d in zip(layer.weights.tolist(), layer.quotas.tolist(), strict=True):
            at_least = [manager.true()] + [manager.false()] * d
            for k in reversed(range(len(inputs))):
                literal = inputs[k] if weights[k] > 0 else ~inputs[k]
                for t in range(d, max(d - k - 1, 0), -1):
                    at_least[t] |= literal & at_least[t - 1]
            outputs.append(at_least[d])
        inputs = outputs
    return time.perf_counter() - start, inputs[0].global_model_count()


def first_score(shape, seed):
    run = subprocess.run(
        [sys.executable, "-c", FIRST_SCORE, json.dumps([shape, seed])], capture_output=True, check=True
    )
    return json.loads(run.stdout)


def name(shape):
    return "-".join(map(str, shape))


@pytest.mark.parametrize("shape", [(20, 20, 1), (22, 22, 1), (64, 4, 1)], ids=name)
def test_first_score_against_pysdds_compile(shape, seed, best, report):
    warm_up("circuit")
    model, entity = Model.of(Network.random(shape, seed)), random_entities(shape[0], 1)
    ours, _ = best(lambda: Explainer(model)(entity))
    theirs, models = pysdd_apply(shape, seed)
    report(f"{name(shape)}: first score {duration(ours)}, PySDD's compile {duration(theirs)}: {theirs / ours:.0f}×")
    assert Explainer(model).pipeline.models == pytest.approx(models, rel=1e-12)
    assert theirs / ours >= 10


REACH = [(24, 24, 1), (20, 20, 20, 1), (64, 5, 1), (128, 4, 1), (200, 3, 1)]
FRONTIER = [(28, 28, 1), (64, 6, 1), (256, 3, 1)]


@pytest.mark.parametrize("shape", REACH + FRONTIER, ids=name)
def test_reach(shape, seed, report):
    run = first_score(shape, seed)
    report(
        f"{name(shape)}: {run['nodes']:,} nodes, {duration(run['seconds'])}, {run['gb']:.2f} GB, "
        f"error {run['error']:.0e}"
    )
    assert run["seconds"] < (pysdd_apply((20, 20, 1), seed)[0] if shape in REACH else 20)
    assert run["gb"] < 4
    assert run["error"] < 1e-9


@pytest.mark.parametrize("shape", [(784, 256, 256, 1), (60, 60, 1), (100, 10, 1), (32, 32, 1)], ids=name)
def test_a_hopeless_network_stops_soon(shape, seed, report):
    run = first_score(shape, seed)
    report(f"{name(shape)}: refused after {duration(run['seconds'])}, {run['gb']:.2f} GB")
    assert "nodes" not in run
    assert run["seconds"] < 11
    assert run["gb"] < 4
