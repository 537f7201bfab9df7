"""The peers of the direct compiler. Each builds a neuron's diagram from its inputs', in the order that we use."""

import time
from itertools import accumulate

from pysdd.sdd import SddManager, Vtree


def by_neuron(network, order, variables, threshold):
    """The output's diagram. `threshold(inputs, weights, d)` gets a neuron's inputs with the topmost first."""
    level = {feature: k for k, feature in enumerate(order)}
    inputs, tops = variables, [level[i] for i in range(network.n_features)]
    for layer in network.layers:
        outputs, their_tops = [], []
        for neuron, d in enumerate(layer.quotas.tolist()):
            wires = zip(*(column.tolist() for column in layer.inputs_of(neuron)), strict=True)
            wires = sorted((tops[i], i, w) for i, w in wires if w)
            outputs.append(threshold([inputs[i] for _, i, _ in wires], [w for _, _, w in wires], d))
            their_tops.append(wires[0][0] if wires else 0)
        inputs, tops = outputs, their_tops
    return inputs[0]


def at_least(inputs, weights, d, ite, true, false):
    """From the last input up, with only the thresholds that can still be asked for."""
    before = [0, *accumulate(map(abs, weights))]
    row = {}
    for k in reversed(range(len(inputs))):
        weight, below, row = abs(weights[k]), row, {}
        for t in range(max(1, d - before[k]), min(d, before[-1] - before[k]) + 1):
            agreed, not_agreed = true if t <= weight else below[t - weight], below.get(t, false)
            row[t] = ite(inputs[k], agreed, not_agreed) if weights[k] > 0 else ite(inputs[k], not_agreed, agreed)
    return true if d <= 0 else row.get(d, false)


def pysdd(network, order):
    """PySDD's apply on a right-linear vtree. Gives the seconds and the number of models."""
    manager = SddManager.from_vtree(Vtree(len(order), [i + 1 for i in order], "right"))
    true, false = manager.true(), manager.false()

    def threshold(inputs, weights, d):
        literals = [x if w > 0 else ~x for x, w in zip(inputs, weights, strict=True)]
        # The threshold that is met without an input implies the one that is met with it, which spares an apply.
        return at_least(literals, list(map(abs, weights)), d, lambda x, high, low: low | (x & high), true, false)

    start = time.perf_counter()
    root = by_neuron(network, order, [manager.literal(i + 1) for i in range(len(order))], threshold)
    return time.perf_counter() - start, root.global_model_count()


CUDD_SETTINGS = [(way, cache) for way in ("ite", "compose") for cache in (2**14, 2**18, 2**21)]


def cudd(network, order, way, cache, clock=time.perf_counter):
    """CUDD without reordering or garbage collection. Gives the seconds and the number of models.

    "compose" builds a later neuron over spare variables, and then substitutes all its inputs in one call.
    """
    from dd.cudd import BDD

    bdd = BDD(memory_estimate=2**32, initial_cache_size=cache)
    bdd.configure(reordering=False, garbage_collection=False)
    spare = [f"h{j}" for j in range(max(network.shape[1:]) if way == "compose" else 0)]
    bdd.declare(*(f"x{i}" for i in order), *spare)
    variables = [bdd.var(f"x{i}") for i in range(len(order))]
    is_variable = set(variables).__contains__

    def threshold(inputs, weights, d):
        if way == "ite" or all(map(is_variable, inputs)):
            return at_least(inputs, weights, d, bdd.ite, bdd.true, bdd.false)
        names = spare[: len(inputs)]
        alone = at_least([bdd.var(name) for name in names], weights, d, bdd.ite, bdd.true, bdd.false)
        return bdd.let(dict(zip(names, inputs, strict=True)), alone)

    start = clock()
    root = by_neuron(network, order, variables, threshold)
    return clock() - start, bdd.count(root, len(order))
