"""A network's layers as DOT."""

import html
from collections.abc import Sequence

from explorer import budget
from explorer.model.network import Network

MAX_EDGES = 100_000
MAX_NUMBERED = 40


def dot_text(text: str) -> str:
    """For an HTML-like label, in which Graphviz would otherwise read <, & and \\N."""
    return html.escape("".join(c if c >= " " else " " for c in text)).replace("\\", "\\\\")


def network_dot(network: Network, names: Sequence[str]) -> str:
    """A negative weight is a dashed edge. In a small network every edge has its weight, and else those past ±1."""
    import graphviz

    n_edges = sum(len(layer.wiring.weights) for layer in network.layers)
    budget.at_most(n_edges, MAX_EDGES, "weights in a diagram")
    dot = graphviz.Digraph(
        graph_attr={"rankdir": "LR", "ranksep": "1.5", "splines": "true" if n_edges <= MAX_NUMBERED else "line"},
        edge_attr={"tailport": "e", "headport": "w"},  # so that no edge crosses a neuron's label
    )
    for i, name in enumerate(names):
        dot.node(f"n0_{i}", f"<{dot_text(name)}>", shape="box")
    for k, layer in enumerate(network.layers):
        for j, bias in enumerate(layer.biases):
            dot.node(f"n{k + 1}_{j}", f"<{dot_text(network.neuron_name(k, j))}<br/>b = {float(bias):g}>")
        for j, i, weight in zip(*(column.tolist() for column in layer.wiring), strict=True):
            label = str(weight) if abs(weight) > 1 or n_edges <= MAX_NUMBERED else None
            dot.edge(f"n{k}_{i}", f"n{k + 1}_{j}", label, style="solid" if weight > 0 else "dashed")
    return dot.source
