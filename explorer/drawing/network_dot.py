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

    budget.at_most(sum(layer.weights.size for layer in network.layers), MAX_EDGES, "weights in a diagram")
    dot = graphviz.Digraph(graph_attr={"rankdir": "LR", "splines": "line", "ranksep": "1.5"})
    for i, name in enumerate(names):
        dot.node(f"n0_{i}", f"<{dot_text(name)}>", shape="box")
    for k, layer in enumerate(network.layers):
        for j, (row, bias) in enumerate(zip(layer.weights.tolist(), layer.biases, strict=True)):
            dot.node(f"n{k + 1}_{j}", f"{network.neuron_name(k, j)}\\nb = {float(bias):g}")
            for i, w in enumerate(row):
                if w:
                    label = str(w) if abs(w) > 1 else None
                    dot.edge(f"n{k}_{i}", f"n{k + 1}_{j}", label, style="solid" if w > 0 else "dashed")
    return dot.source
