"""The peers of the direct compiler. Each builds a neuron's diagram from its inputs', in the order that we use.

They get the network pruned, as we do. Which calls to make is worked out before the clock starts, so that the time is
the library's own and not that of our Python around it.
"""

import time
from typing import NamedTuple

import numpy as np
from pysdd.sdd import SddManager, Vtree

from explorer.logic.compilers.pruning import prune
from explorer.logic.leaves import FALSE, TRUE


class Neuron(NamedTuple):
    sources: list[int]
    """Its inputs, topmost first. Features are numbered first, and then the neurons."""
    steps: list[tuple[int, bool, int, int]]
    """(input, whether its weight is positive, result if it agrees, result if not). Results are ⊥, ⊤ and the steps."""


def neurons_of(network, order):
    pruned = prune(network)
    assert not isinstance(pruned, bool), "the network is constant"
    levels = np.argsort(order)
    tops = np.concatenate([levels, pruned.over_inputs(np.minimum, levels)])
    neurons = []
    for j, d in enumerate(pruned.needs[:, 1].tolist()):
        wires = np.arange(pruned.starts[j], pruned.starts[j + 1])
        wires = wires[np.argsort(tops[pruned.wiring.sources[wires]], kind="stable")]
        neurons.append(
            Neuron(pruned.wiring.sources[wires].tolist(), at_least(pruned.wiring.weights[wires].tolist(), d))
        )
    return neurons


def at_least(weights, d):
    """The steps for "inputs that agree weigh at least d", from the last input up, with the thresholds that occur."""
    asked, rest = [{d}], sum(map(abs, weights))
    for weight in map(abs, weights):
        rest -= weight
        asked.append({t for before in asked[-1] for t in (before, before - weight) if 0 < t <= rest})
    numbers, row = {}, {}
    for k in reversed(range(len(weights))):
        weight, below, row = abs(weights[k]), row, {}
        for t in asked[k]:
            agreed, not_agreed = TRUE if t <= weight else below.get(t - weight, FALSE), below.get(t, FALSE)
            if agreed == not_agreed:
                row[t] = agreed
            else:
                row[t] = numbers.setdefault((k, weights[k] > 0, agreed, not_agreed), 2 + len(numbers))
    return list(numbers)


def pysdd(network, order):
    """PySDD's apply on a right-linear vtree. Gives the seconds and the number of models."""
    manager = SddManager.from_vtree(Vtree(len(order), [i + 1 for i in order], "right"))
    neurons, signals = neurons_of(network, order), [manager.literal(i + 1) for i in range(len(order))]
    start = time.perf_counter()
    for sources, steps in neurons:
        results = [manager.false(), manager.true()]
        for k, positive, agreed, not_agreed in steps:
            x = signals[sources[k]] if positive else ~signals[sources[k]]
            # The threshold that is met without an input implies the one that is met with it, which spares an apply.
            results.append(results[not_agreed] | (x & results[agreed]))
        signals.append(results[-1])
    return time.perf_counter() - start, signals[-1].global_model_count()


CUDD_SETTINGS = [(way, cache) for way in ("ite", "compose") for cache in (2**14, 2**18, 2**21)]


def cudd(network, order, way, cache, clock=time.perf_counter):
    """CUDD without reordering or garbage collection. Gives the seconds and the number of models.

    "compose" builds a later neuron over spare variables, and then substitutes all its inputs in one call.
    """
    from dd.cudd import BDD

    bdd = BDD(memory_estimate=2**32, initial_cache_size=cache)
    bdd.configure(reordering=False, garbage_collection=False)
    names = [f"h{j}" for j in range(max(network.shape[1:]) if way == "compose" else 0)]
    bdd.declare(*(f"x{i}" for i in order), *names)
    neurons, signals = neurons_of(network, order), [bdd.var(f"x{i}") for i in range(len(order))]
    spares, ite = [bdd.var(name) for name in names], bdd.ite

    def build(inputs, steps):
        results = [bdd.false, bdd.true]
        for k, positive, agreed, not_agreed in steps:
            if positive:
                results.append(ite(inputs[k], results[agreed], results[not_agreed]))
            else:
                results.append(ite(inputs[k], results[not_agreed], results[agreed]))
        return results[-1]

    start = clock()
    for sources, steps in neurons:
        inputs = [signals[source] for source in sources]
        if way == "ite" or sources[0] < len(order):
            signals.append(build(inputs, steps))
        else:
            signals.append(bdd.let(dict(zip(names, inputs, strict=False)), build(spares, steps)))
    return clock() - start, bdd.count(signals[-1], len(order))
