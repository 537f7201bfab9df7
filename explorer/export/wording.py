"""What a worksheet and the homework both say. It is all HTML, and none of it gives an answer away."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

from explorer.export.pages import Text
from explorer.model.network import Network
from explorer.words import number

STAGES = {"network": "network", "formula": "formula", "cnf": "CNF", "sdd": "SDD", "circuit": "circuit"}
UNIFORM = "The distribution is uniform: each feature is 0 or 1 with equal chance, independently of the others."
NEURONS = (
    "A feature that is 1 enters the network as +1, and a 0 enters as −1. A neuron with weights w and bias b gives +1 "
    "if w·x + b ≥ 0, and −1 otherwise. An output of +1 is label 1, and −1 is label 0."
)
CLASS_SCORES = "The neurons of the last layer are the classes' scores instead, and the largest w·x + b wins."
READING_AN_SDD = "At each circle, take the box whose left half holds, and follow its right half."
LABEL = "Which label does the entity get? Show your working."
D = (
    "An input is <i>convenient</i> for a neuron if it has the sign of its weight. For each neuron, find d: "
    "how many convenient inputs, counted by the size of their weights, it takes to give +1."
)
CNF = "Write the whole classifier as a CNF over the features, with no clause or literal to spare."
BLANK = None
"""In a grid, a cell to be filled in by hand."""


def sdd_question(names: Sequence[str]) -> str:
    return f"Draw the classifier's SDD, on the right-linear vtree with the order {escape(', '.join(names))}."


def grid(header: Sequence[str], rows: Iterable[Sequence[object]], widths: Sequence[int] = (), lines: int = 1) -> Text:
    """A table with rules, whose cells are HTML. With `widths`, in percent, it is as wide as the page."""

    def cell(content: object) -> str:
        if content is BLANK:
            return f'<td class="blank">{"<br>".join(["&nbsp;"] * lines)}</td>'
        return f'<td align="center" valign="middle">{content}</td>'

    sizes = [f' width="{width}%"' for width in widths] or [""] * len(header)
    head = "".join(f'<th align="center"{size}>{text}</th>' for text, size in zip(header, sizes, strict=True))
    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in rows)
    whole = ' width="100%"' if widths else ""
    return Text(f'<table class="grid" cellspacing="0"{whole}><tr>{head}</tr>{body}</table>')


def weight_tables(network: Network, names: Sequence[str]) -> Iterator[Text]:
    """One for each layer, with a row per neuron."""
    for k, layer in enumerate(network.layers):
        neurons = [network.neuron_name(k, j) for j in range(len(layer))]
        rows = (
            [f"<b>{escape(name)}</b>", *(number(w, sign=True) for w in weights), number(float(bias), sign=True)]
            for name, weights, bias in zip(neurons, layer.weights.tolist(), layer.biases, strict=True)
        )
        yield grid(["weights", *map(escape, names), "bias b"], rows)
        names = neurons
