"""Which small moves change an entity's label.

There is a move for each variable. It flips a single feature, or makes its group take that category.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from explorer import budget
from explorer.model import packed
from explorer.model.classifier import Classifier
from explorer.model.layers import Layer
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.model.real import RealNetwork
from explorer.model.score import ClassScore
from explorer.shap.kernels.flips import weigh_flips
from explorer.shap.kernels.ripple import try_moves
from explorer.shap.packing import pack, state_for


class Mover(Protocol):
    batch: int
    """How many entities to take at once: some milliseconds of work."""

    def __call__(self, x: np.ndarray, moves: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """The label of each row of x. Of the `moves` that are set, only those that change it stay set.

        `chosen` has the distribution's row that each was drawn with.
        """


def mover_for(classifier: Classifier | ClassScore, players: Players) -> Mover:
    if isinstance(classifier, ClassScore):
        return OfScore(classifier, players)
    if isinstance(classifier, Network) and all(isinstance(layer, Layer) for layer in classifier.layers):
        return ThroughLayers(classifier, players)
    if isinstance(classifier, Network) and not players.groups:
        return ByFlipping(classifier)
    return ByPredicting(classifier, players)


def _group_of(players: Players) -> np.ndarray:
    group_of = np.full(players.n_variables, -1)
    for group, variables in enumerate(players.categories):
        group_of[list(variables)] = group
    return group_of


def _moved(x: np.ndarray, moves: np.ndarray, players: Players) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each move's sample and variable, and the entity that it leads to."""
    samples, variables = np.nonzero(moves)
    moved = x[samples]
    for group in players.categories:
        moved[np.ix_(np.flatnonzero(np.isin(variables, group)), np.array(group))] = 0
    moved[np.arange(len(moved)), variables] ^= 1
    return samples, variables, moved


class OfScore:
    """For a class's score, which a move changes by any amount. A call gives the scores, and `changes` the amounts."""

    def __init__(self, score: ClassScore, players: Players) -> None:
        self.score, self.players = score, players
        fits = players.n_variables * len(score.weights) * packed.ROW_BYTES <= budget.current().memory // 16
        self.packed = packed.pack(score.hidden, score.n_features) if fits and not players.groups else None
        self.batch = packed.BLOCK if self.packed else int(np.clip(2**22 // players.n_variables**2, 1, 4096))

    def __call__(self, x: np.ndarray, moves: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        return self.score.predict(x[:, : self.score.n_features])

    def changes(self, x: np.ndarray, moves: np.ndarray) -> np.ndarray:
        if self.packed:
            changes = np.zeros((x.shape[1], packed.BLOCK))
            [words] = self.packed.flipped(x, self.packed.n_outputs)
            weigh_flips(words, self.score.weights, changes)
            return np.ascontiguousarray(changes.T[: len(x)])
        samples, variables, moved = _moved(x, moves, self.players)
        before, after = (self.score.predict(rows[:, : self.score.n_features]) for rows in (x, moved))
        changes = np.zeros(x.shape)
        changes[samples, variables] = after - before[samples]
        return changes


class ByPredicting:
    """For any classifier: make each move, and ask for the label."""

    def __init__(self, classifier: Classifier, players: Players) -> None:
        self.classifier, self.players = classifier, players
        self.batch = int(np.clip(2**22 // players.n_variables**2, 1, 4096))

    def __call__(self, x: np.ndarray, moves: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        samples, variables, moved = _moved(x, moves, self.players)
        labels = self.classifier.predict(np.vstack([x, moved])[:, : self.classifier.n_features]).astype(np.uint8)
        moves[samples, variables] = labels[len(x) :] != labels[samples]
        return labels[: len(x)]


class ByFlipping:
    """For convolutions and sparse layers: flip each feature in a whole block of samples, and redo what it reaches."""

    batch = packed.BLOCK

    def __init__(self, network: Network) -> None:
        self.packed = packed.pack(network.layers, network.n_features)

    def __call__(self, x: np.ndarray, moves: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        if not moves.any():
            return self.packed.fires(x)[:, 0].copy()
        labels = self.packed.after_each_flip(x)
        moves &= labels[:, :-1] ^ labels[:, -1:]
        return labels[:, -1].copy()


class ThroughLayers:
    """For a dense network: work on packed bits, and only as far as a move reaches."""

    def __init__(self, network: Network, players: Players) -> None:
        self.packed, self.group_of = pack(network), _group_of(players)
        n, rows = players.n_variables, len(self.packed.weights) + 8 * len(self.packed.masks)
        self.batch = int(np.clip(2**30 // (n * max(rows, 1)), 2, min(2**19 // n, 4096)))

    def __call__(self, x: np.ndarray, moves: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        return try_moves(self.packed, state_for(self.packed), state_for(self.packed), x, moves, self.group_of)


class BetweenRows:
    """For a network on real numbers: x is 1 where a feature has the entity's number, and 0 for a reference's."""

    def __init__(
        self, network: RealNetwork, entity: np.ndarray, references: np.ndarray, features: Sequence[int]
    ) -> None:
        self.network, self.entity, self.references, self.features = network, entity, references, np.array(features)
        self.weights = np.ascontiguousarray(network.weights[:, features].T)
        self.batch = int(np.clip(2**20 // self.weights.size, 1, 1024))

    def __call__(self, x: np.ndarray, moves: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        network, rows = self.network, self.references[chosen]
        least = network.least_sums - network.leeway(np.abs(rows) + np.abs(self.entity))
        own, theirs = self.entity[self.features], rows[:, self.features]
        rows[:, self.features] = np.where(x, own, theirs)
        sums = rows @ network.weights.T
        moved = np.where(x, theirs - own, own - theirs)[:, :, None] * self.weights
        moved += sums[:, None, :]
        labels = network.later.predict(sums >= least)
        others = network.later.predict((moved >= least[:, None, :]).reshape(-1, sums.shape[1]))
        moves &= others.reshape(x.shape) != labels[:, None]
        return labels
