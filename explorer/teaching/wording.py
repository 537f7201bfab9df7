"""Sentences that several documents share. None of them gives an answer away."""

from collections.abc import Iterator, Sequence

from explorer.figures.network.state import NetworkState, Node
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.teaching.blocks import Paragraph, Table, grid, paragraph
from explorer.teaching.spans import Inline, bold, line, listing, name
from explorer.words import number

STAGES = {"network": "network", "formula": "formula", "cnf": "CNF", "sdd": "SDD", "circuit": "circuit"}
UNIFORM = "The distribution is uniform: each feature is 0 or 1 with equal chance, independently of the others."
NEURONS = (
    "A feature that is 1 enters the network as +1, and a 0 enters as −1. A neuron with weights w and bias b gives +1 "
    "if w·x + b ≥ 0, and −1 otherwise. An output of +1 is label 1, and −1 is label 0."
)
CLASS_SCORES = "The neurons of the last layer are the classes' scores instead, and the largest w·x + b wins."
READING_AN_SDD = "At each circle, take the box whose left half holds, and follow its right half."
V = "v(S) is the expected label when the features in S keep the entity's values and the others are drawn at random."
OF_THE_LABEL = "This explains the label, while the charts explain the class's score."
IN_FOCUS = "All this holds only with the features outside the focus held at this entity's values."

ASK_LABEL = "Which label does the entity get? Show your working."
ASK_D = line(
    "An input is ",
    bold("convenient"),
    " for a neuron if it has the sign of its weight. For each neuron, find d: how many convenient inputs, counted by "
    "the size of their weights, it takes to give +1.",
)
ASK_CNF = "Write the whole classifier as a CNF over the features, with no clause or literal to spare."

Labels = tuple[str, str]
"""What the labels 0 and 1 are called, in words that can follow "gets"."""
UNNAMED: Labels = "label 0", "label 1"


def answer_name(model: Model, k: int) -> str:
    """What the model's answer k is called. Two classes that have no names are the labels."""
    return UNNAMED[k] if model.n_classes == 2 and not model.classes else model.class_name(k)


def labels_of(model: Model, class_index: int) -> Labels:
    if model.n_classes == 2 and not model.classes and class_index == 1:
        return UNNAMED

    def called(k: int) -> str:
        return f"“{model.class_name(k)}”" if model.classes else model.class_name(k)

    other = called(1 - class_index) if model.n_classes == 2 else f"a class other than {called(class_index)}"
    return other, called(class_index)


def question(place: int, text: Inline) -> Paragraph:
    return paragraph(bold(f"{place}."), " ", text, leads=True, spaced=place > 1)


def ask_sdd(names: Sequence[str]) -> Inline:
    return line("Draw the classifier's SDD, on the right-linear vtree with the order ", listing(names), ".")


def gamma_and_delta(x: Inline) -> Inline:
    return line(
        *("Fix the feature ", x, " at 1. Keep ", bold("k"), " of a gate's other features at the entity's values, "),
        *("and draw the rest at random. ", bold("γ[k]"), " is the gate's chance of being true, summed over all ways "),
        *("to choose those k. ", bold("δ[k]"), " is the same with ", x, " at 0."),
    )


def weight_tables(network: Network, names: Sequence[str]) -> Iterator[Table]:
    """One for each layer, with a row per neuron. The numbers are in the units of the network's picture."""
    drawn = NetworkState(network, names)
    for k, layer in enumerate(network.layers):
        neurons, rows = [network.neuron_name(k, j) for j in range(len(layer))], []
        for j, weights in enumerate(layer.weights.tolist()):
            numbers = (float(value / drawn.scale(Node(k, j))) for value in (*weights, layer.biases[j]))
            rows.append([bold(name(neurons[j])), *(number(value, sign=True) for value in numbers)])
        yield grid(["weights", *map(name, names), "bias b"], rows)
        names = neurons


def index_name(index: str, model_output: str) -> str:
    return index.capitalize() + (" of the score" if model_output == "score" else "")
