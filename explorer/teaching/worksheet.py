"""What a handout asks, in place of the later stages, while the answers are hidden."""

from collections.abc import Iterator, Sequence

from explorer.figures.network.state import NetworkState, Node
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.teaching import wording
from explorer.teaching.blocks import Block, Paragraph, Space
from explorer.teaching.spans import Inline

_MOST_NEURONS = 16
"""Per layer, in a table of weights."""
_BY_HAND = 6
"""The most features for which it asks for the CNF, the SDD and the scores."""


def rules(model: Model) -> Iterator[Block]:
    """How to read the model as it is given."""
    if (network := model.network) is None:
        yield Paragraph("A feature is true where it is 1, and the label is 1 where the whole is true.")
        return
    yield Paragraph(wording.NEURONS if network.n_outputs == 1 else f"{wording.NEURONS} {wording.CLASS_SCORES}")
    if max(network.shape) <= _MOST_NEURONS:
        yield from wording.weight_tables(network, model.feature_names)


def questions(model: Model, names: Sequence[str], index: str) -> Iterator[Block]:
    """`names` are the features in focus."""
    entry = model.classifier.enters_at
    first = wording.ASK_LABEL if model.n_classes == 2 else "Which class does the entity get? Show your working."
    asked: list[tuple[Inline, Space]] = [(first, Space(3))]
    if model.network and model.network.n_outputs == 1 and _prints_whole_weights(model.network):
        asked.append((wording.ASK_D, Space(min(sum(model.network.shape[1:]), 12))))
    if len(names) <= _BY_HAND:
        if entry in ("network", "formula"):
            asked.append((wording.ASK_CNF, Space(5)))
        if entry in ("network", "formula", "cnf"):
            asked.append((wording.ask_sdd(names), Space(10, ruled=False)))
        asked.append((f"Work out the {index.capitalize()} score of each feature for the entity.", Space(8)))
    else:
        asked.append(("Which features do you expect to score highest for the entity, and why?", Space(5)))
    for place, (question, space) in enumerate(asked, start=1):
        yield wording.question(place, question)
        yield space


def _prints_whole_weights(network: Network) -> bool:
    """Otherwise d would count in units that the sheet doesn't show."""
    drawn = NetworkState(network, ())
    neurons = (Node(k, j) for k, layer in enumerate(network.layers) for j in range(len(layer)))
    return max(network.shape) <= _MOST_NEURONS and all(drawn.scale(neuron) == 1 for neuron in neurons)
