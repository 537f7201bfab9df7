"""Formula → an equivalent network. A neuron with d equal to its number of inputs is an ∧, and with d = 1 an ∨."""

from dataclasses import dataclass

import numpy as np

from explorer import budget
from explorer.logic.gates import AND, NOT, Gates
from explorer.logic.leaves import TRUE, feature_of, is_positive, literal
from explorer.model.network import Layer, Network


@dataclass(frozen=True)
class _Neuron:
    inputs: list[tuple[int, int]]
    """(node, +1 or -1). A feature's node is its positive literal."""
    threshold: int
    depth: int


def network_of(gates: Gates) -> Network:
    """A neuron for each run of ∧s or of ∨s. A value that a later layer needs is passed on by a neuron of its own."""
    top, sign = _signed(gates, gates.root)
    if top <= TRUE:
        always = (top == TRUE) == (sign > 0)
        return Network((Layer.from_thresholds(np.zeros((1, gates.n_features)), [0 if always else 1]),))
    neurons = _neurons(gates, top)
    depth = neurons[top].depth if top in neurons else 1
    budget.at_most(depth, budget.MAX_LAYERS, "layers")

    layers, outputs = [], [top]
    for level in range(depth, 0, -1):
        own = [
            neurons[node] if node in neurons and neurons[node].depth == level else _Neuron([(node, 1)], 0, level)
            for node in outputs
        ]
        if level == 1:
            inputs = [literal(feature) for feature in range(gates.n_features)]
        else:
            inputs = sorted({node for neuron in own for node, _ in neuron.inputs})
        budget.at_most(len(inputs), budget.MAX_WIDTH, "neurons in a layer")
        columns = {node: column for column, node in enumerate(inputs)}
        weights = np.zeros((len(own), len(inputs)), dtype=np.int64)
        for row, neuron in enumerate(own):
            for node, weight in neuron.inputs:
                weights[row, columns[node]] += weight
        layers.append(Layer.from_thresholds(weights, [neuron.threshold for neuron in own]))
        outputs = inputs
    return Network(tuple(reversed(layers))).for_class(int(sign > 0))


def _signed(gates: Gates, node: int) -> tuple[int, int]:
    """The node under any ¬s, and -1 if they negate it."""
    sign = 1
    while node >= gates.first and gates.gate(node)[0] == NOT:
        node, sign = gates.gate(node)[1], -sign
    if TRUE < node < gates.first and not is_positive(node):
        return literal(feature_of(node)), -sign
    return node, sign


def _neurons(gates: Gates, top: int) -> dict[int, _Neuron]:
    inputs_of: dict[int, list[tuple[int, int]]] = {}
    queue = [top]
    for node in queue:
        if node < gates.first or node in inputs_of:
            continue
        kind, found, seen, run = gates.gate(node)[0], [], set(), [node]
        for member in run:
            if member in seen:
                continue
            seen.add(member)
            if member >= gates.first and gates.gate(member)[0] == kind:
                run += gates.inputs(member)
            else:
                found.append(_signed(gates, member))
        inputs_of[node] = found
        queue += [source for source, _ in found]

    neurons: dict[int, _Neuron] = {}
    for node, inputs in sorted(inputs_of.items()):
        d = len(inputs) if gates.gate(node)[0] == AND else 1
        depth = 1 + max(neurons[source].depth if source in neurons else 0 for source, _ in inputs)
        neurons[node] = _Neuron(inputs, 2 * d - len(inputs), depth)  # d inputs at +1 and the others at -1
    return neurons
