"""A network's layers as DOT, with the same numbers as in its pictures."""

from explorer import budget
from explorer.figures.layout import dot_text
from explorer.figures.network.state import NetworkState, Node, scaled

MAX_EDGES = 100_000


def network_dot(state: NetworkState) -> str:
    """A negative weight is a dashed edge, and a weight other than ±1 has a label."""
    import graphviz

    layers = state.network.layers
    budget.at_most(sum(len(layer.wiring.weights) for layer in layers), MAX_EDGES, "weights in a diagram")
    dot = graphviz.Digraph(graph_attr={"rankdir": "LR", "splines": "line", "ranksep": "1.5"})
    for i, name in enumerate(state.names):
        dot.node(f"n0_{i}", f"<{dot_text(name)}>", shape="box")
    for k, layer in enumerate(layers):
        neurons = [Node(k, j) for j in range(len(layer))]
        scales = list(map(state.scale, neurons))
        for neuron in neurons:
            dot.node(f"n{k + 1}_{neuron.index}", f"<{dot_text(state.name(neuron))}<br/>b = {state.bias_text(neuron)}>")
        for j, i, weight in zip(*(column.tolist() for column in layer.wiring), strict=True):
            label = scaled(weight, scales[j]) if abs(weight) != scales[j] else None
            dot.edge(f"n{k}_{i}", f"n{k + 1}_{j}", label, style="solid" if weight > 0 else "dashed")
    return dot.source
