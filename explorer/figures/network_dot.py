"""A network's layers as DOT."""

import html
from collections.abc import Sequence

from explorer import budget
from explorer.model.network import Network

MAX_EDGES = 100_000


def dot_text(text: str) -> str:
    """For an HTML-like label, in which Graphviz would otherwise read <, & and \\N."""
    return html.escape("".join(c if c >= " " else " " for c in text)).replace("\\", "\\\\")


def network_dot(network: Network, names: Sequence[str]) -> str:
    """A negative weight is a dashed edge, and a weight other than ±1 has a label."""
    import graphviz

    n_edges = sum(len(layer.wiring.weights) for layer in network.layers)
    budget.at_most(n_edges, MAX_EDGES, "weights in a diagram")
    dot = graphviz.Digraph(graph_attr={"rankdir": "LR", "splines": "line", "ranksep": "1.5"})
    for i, name in enumerate(names):
        dot.node(f"n0_{i}", f"<{dot_text(name)}>", shape="box")
    for k, layer in enumerate(network.layers):
        for j, bias in enumerate(layer.biases):
            dot.node(f"n{k + 1}_{j}", f"<{dot_text(network.neuron_name(k, j))}<br/>b = {float(bias):g}>")
        for j, i, weight in zip(*(column.tolist() for column in layer.wiring), strict=True):
            label = str(weight) if abs(weight) > 1 else None
            dot.edge(f"n{k}_{i}", f"n{k + 1}_{j}", label, style="solid" if weight > 0 else "dashed")
    return dot.source
