"""A nearest entity with the other label. Where the search can't finish, an example and a proved lower bound."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from explorer import budget
from explorer.errors import LimitError
from explorer.model.network import Network
from explorer.pipeline import Pipeline
from explorer.questions import near
from explorer.questions.diagram import PlayerDiagram, player_diagram
from explorer.questions.reasons import nearest

_SOFTNESS = (0.1, 0.3, 1.0, 3.0)
"""How far a neuron's step is blurred, in standard deviations of its sum. The greedy search tries each."""


@dataclass(frozen=True)
class Counterfactual:
    """A nearest entity with the other label, as `Explainer.counterfactuals` gives it."""

    entity: list[int] | None
    """The nearest that was found, or None."""
    flips: int | None
    """Its distance. A group's change of category counts once."""
    at_least: int
    """No entity with the other label is nearer. If there is none at all, this is one more than the free players."""
    is_impossible: bool = False
    """Whether it is proved that there is none at all."""


def counterfactuals(
    pipeline: Pipeline, entities: np.ndarray, fixed: Collection[int], seconds: float
) -> list[Counterfactual]:
    """With the `fixed` players held. A network that doesn't compile is searched, for so many seconds an entity."""
    try:
        diagram = pipeline.value(player_diagram)
    except LimitError:
        if not isinstance(network := pipeline.classifier, Network):
            raise
        return [by_search(network, near.Moves.of(entity, pipeline.players, fixed), seconds) for entity in entities]
    return [on_diagram(diagram, entity, fixed) for entity in entities]


def on_diagram(diagram: PlayerDiagram, entity: np.ndarray, fixed: Collection[int]) -> Counterfactual:
    budget.tick("Looking for another class")
    values = diagram.values(entity[None])
    found, exists = nearest(diagram, values, 1 - diagram.labels(values), fixed)
    if not exists[0]:
        return Counterfactual(None, None, len(values) - len(fixed) + 1, is_impossible=True)
    flips = int(np.count_nonzero(found != values))
    return Counterfactual(diagram.entities(found)[0].tolist(), flips, flips)


def by_search(network: Network, moves: near.Moves, seconds: float) -> Counterfactual:
    """A greedy search gives an example. Then all that is nearer is tried, as far as the seconds allow."""
    label = bool(network.predict(moves.entity[None])[0])
    examples = [_greedy(network, moves, label, softness) for softness in _SOFTNESS]
    best = min((example for example in examples if example), key=len, default=None)
    radius = near.radius_within(seconds, network, moves, len(best) - 1 if best else moves.farthest)

    def other_in(block: near.Block) -> list[int]:
        others = block.exists & (block.labels[0] != label)
        if not others.any():
            return []
        head, tail = np.unravel_index(others.argmax(), others.shape)
        return [*block.heads[head], *block.tails[tail]]

    finished = 0
    with suppress(LimitError):  # the memory may end the search before the seconds do
        for distance in range(1, radius + 1):
            if found := next(filter(None, near.blocks_at(distance, [network], moves, other_in)), None):
                return Counterfactual(moves.after(found).tolist(), distance, distance)
            finished = distance
    if best is None:
        return Counterfactual(None, None, finished + 1, is_impossible=finished == moves.farthest)
    return Counterfactual(moves.after(best).tolist(), len(best), finished + 1)


def _greedy(network: Network, moves: near.Moves, label: bool, softness: float) -> list[int]:
    """Make the most promising moves until the label changes, then take back any not needed. Empty if it never does."""
    taken: list[int] = []
    is_open = np.ones(len(moves.players), dtype=bool)
    changes = moves.changes.astype(np.float32)
    while network.predict(moves.after(taken)[None])[0] == label:
        if not is_open.any():
            return []
        budget.tick("Looking for another class")
        promise = changes @ _slopes(network, moves.after(taken), softness) * (-1 if label else 1)
        for _ in range(1 + len(taken) // 16):  # a long way is taken in longer strides
            if is_open.any():
                taken.append(int(np.where(is_open, promise, -np.inf).argmax()))
                is_open &= moves.players != moves.players[taken[-1]]
    while True:
        without_each = (moves.after(taken) - moves.changes[taken]).astype(np.uint8)
        spare = np.flatnonzero(network.predict(without_each) != label)
        if not len(spare):
            return taken
        del taken[spare[-1]]


def _slopes(network: Network, entity: np.ndarray, softness: float) -> np.ndarray:
    """The output's gradient in the features, if each neuron's sign were the soft z / (1 + |z|)."""
    signs, steepness = 2.0 * entity - 1, []
    for layer in network.layers:
        neurons, sources, weights = layer.wiring
        spread = softness * np.sqrt(np.bincount(neurons, np.square(weights, dtype=float), len(layer))) + 0.5
        z = (np.bincount(neurons, weights * signs[sources], len(layer)) - layer.thresholds + 0.5) / spread
        signs = z / (1 + np.abs(z))
        steepness.append(1 / (spread * (1 + np.abs(z)) ** 2))
    slopes: np.ndarray = np.ones(1)
    for layer, steep in zip(reversed(network.layers), reversed(steepness), strict=True):
        neurons, sources, weights = layer.wiring
        slopes = np.bincount(sources, weights * (slopes * steep)[neurons], layer.n_inputs)
    return slopes.astype(np.float32)
