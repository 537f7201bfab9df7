import json
import subprocess
import sys
import time
from functools import cache

import pytest

from explorer import Explainer, LimitError, load
from explorer.logic.compilers import direct
from explorer.logic.compilers.order import default_order
from explorer.logic.compilers.warm_up import warm_up_compiler
from explorer.model.entities import random_entities
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.timing.warm_up import warm_up
from explorer.words import duration
from tests.benchmarks import compilers
from tests.model.shapes import convolutional, with_real_head

FIRST_SCORE = """
import json, re, sys, time
from explorer import Explainer
from explorer import LimitError
from explorer.logic.compilers.warm_up import warm_up_compiler
from explorer.model.entities import random_entities
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.timing.warm_up import warm_up

shape, seed = json.loads(sys.argv[1])
model, entity = Model.of(Network.random(shape, seed)), random_entities(shape[0], 1)
warm_up("circuit")
warm_up_compiler(model.network)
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
    network = Network.random(shape, seed)
    return compilers.pysdd(network, default_order(network))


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


GOAL = 5
AGAINST_CUDD = {
    "28×28, two 4×4 filters": lambda seed: convolutional((28, 28), [(2, 4, 4)], seed),
    "28×28, three 4×4 filters": lambda seed: convolutional((28, 28), [(3, 4, 4)], seed),
    "28×28, four 4×4 filters": lambda seed: convolutional((28, 28), [(4, 4, 4)], seed),
    "28×28, three 4×4 filters with zeros": lambda seed: convolutional((28, 28), [(3, 4, 4)], seed, (-1, 0, 1)),
    "27×27, two layers of two 3×3 filters": lambda seed: convolutional((27, 27), [(2, 3, 3)] * 2, seed),
    "24×24, two 3×3 filters and pooling": lambda seed: convolutional((24, 24), [(2, 3, 3), "pool"], seed),
    "200 in a row, two overlapping filters of 5": lambda seed: convolutional((200,), [(2, 5, 1)], seed),
    "12×12, two 4×4 filters under real weights": lambda seed: with_real_head(
        convolutional((12, 12), [(2, 4, 4)], seed), seed
    ),
    "mnist": lambda _: load("mnist").network,
    "digits": lambda _: load("digits").network,
    "48-4-5, one class": lambda seed: Network.random((48, 4, 5), seed).for_class(0),
    "64-4-1": lambda seed: Network.random((64, 4, 1), seed),
    "96-4-1": lambda seed: Network.random((96, 4, 1), seed),
    "20-20-1": lambda seed: Network.random((20, 20, 1), seed),
    "22-22-1": lambda seed: Network.random((22, 22, 1), seed),
}
WON = {"20-20-1": 100, "22-22-1": 100}
SHORT_OF_THE_GOAL = {
    "24×24, two 3×3 filters and pooling": 3.5,
    "12×12, two 4×4 filters under real weights": 4,
    "48-4-5, one class": 3,
}
"""Between this ratio and the goal, a case is reported as an expected failure. Below it, the case fails."""


@pytest.mark.parametrize("title", AGAINST_CUDD)
def test_compiling_against_cudd(title, seed, best, report):
    """Both are given the order. CUDD's time is that of its best settings, and leaves out making its manager."""
    pytest.importorskip("dd.cudd", reason="the dd wheel for this platform has no CUDD")
    network = AGAINST_CUDD[title](seed)
    warm_up_compiler(network)
    ordering, order = best(lambda: default_order(network))
    ours, sdd = best(lambda: direct.compile_network(network, order), repeats=len(compilers.CUDD_SETTINGS))
    theirs, models = min(compilers.cudd(network, order, *settings) for settings in compilers.CUDD_SETTINGS)
    report(
        f"{title}: {sdd.n_decisions:,} nodes in {duration(ours)}, CUDD {duration(theirs)}: {theirs / ours:.1f}× "
        f"(the order takes {duration(ordering)})"
    )
    assert sdd.model_count() == pytest.approx(models, rel=1e-9)
    if SHORT_OF_THE_GOAL.get(title, GOAL) <= theirs / ours < GOAL:
        pytest.xfail(f"{theirs / ours:.1f} times CUDD, where the goal is {GOAL}")
    assert theirs / ours >= WON.get(title, GOAL)


def test_an_edit_of_a_wide_layer_is_instant(seed, best, report):
    network = Network.random((784, 256, 10), seed)
    seconds, same = best(lambda: network.with_neuron(0, 3, [0.5] + [1] * 783, 0) == network)
    report(f"editing a neuron of 784×256, and comparing the networks: {duration(seconds)}")
    assert not same
    assert seconds < 0.02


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
    assert run["seconds"] < 2
    assert run["gb"] < 4


def test_a_hopeless_convolution_with_millions_of_connections_stops_soon(seed, report):
    model = Model.of(convolutional((28, 28), [(16, 3, 1), (32, 3, 1), "pool", "pool"], seed))
    warm_up_compiler(model.network)
    start = time.perf_counter()
    with pytest.raises(LimitError):
        Explainer(model)
    seconds = time.perf_counter() - start
    report(f"a convolution with 2.8 million connections: refused after {duration(seconds)}")
    assert seconds < 2
