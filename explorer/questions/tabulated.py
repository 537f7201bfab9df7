"""Questions about the whole classifier, straight from its truth table.

A wide network over a few features has a diagram nearly as large as its table, and the table is far quicker.
Through the store, inspecting a 16-16-1 network takes 2.5 times as long, and a 20-20-1 network 6 times.
"""

import math
from functools import reduce

import numpy as np

from explorer import budget
from explorer.model.distribution import Mixture
from explorer.questions.diagram import PlayerDiagram

MAX_ENTITIES = 2**24
_ENTITIES_PER_NODE = 200
"""One node of a diagram costs about as much work as so many entities of a table."""


def is_quicker(diagram: PlayerDiagram) -> bool:
    return len(diagram) > 2000 and diagram.total <= min(MAX_ENTITIES, _ENTITIES_PER_NODE * len(diagram))


class Table:
    """Every possible entity's label and probability, counting up with the diagram's last level fastest."""

    def __init__(self, diagram: PlayerDiagram, mixture: Mixture) -> None:
        budget.reserve(32 * diagram.total, "the truth table")
        self.shape = tuple(len(table) for table in diagram.tables)
        nodes = np.array([diagram.root], dtype=np.int32)
        for level in range(len(self.shape)):
            nodes = diagram.children(level, nodes).T.ravel()
        self.labels = nodes.astype(bool)
        if len(mixture.rows) == 1:
            chances = [level[:, 0] for level in diagram.chances(mixture.rows).levels]
            self.probabilities = reduce(np.multiply.outer, chances).ravel()
        else:  # the rows of a background table
            values = diagram.values(mixture.rows[:, : len(diagram.players.feature_names)].astype(np.uint8))
            places = np.ravel_multi_index(tuple(values), self.shape)
            self.probabilities = np.bincount(places, mixture.shares, minlength=diagram.total)

    def by_value(self, entities: np.ndarray, level: int) -> np.ndarray:
        """A view with the level's value as its first axis."""
        return entities.reshape(math.prod(self.shape[:level]), self.shape[level], -1).swapaxes(0, 1)

    def reachable(self, marked: np.ndarray, level: int) -> np.ndarray:
        """The entities that some value at this level turns into marked ones."""
        result = np.empty_like(marked)
        self.by_value(result, level)[:] = reduce(np.logical_or, self.by_value(marked, level))
        return result

    def turning(self, level: int) -> np.ndarray:
        """The entities whose label some other value at this level changes."""
        return self.reachable(self.labels, level) & self.reachable(~self.labels, level)

    def within_one(self, marked: np.ndarray) -> np.ndarray:
        result = marked.copy()
        for level in range(len(self.shape)):
            budget.tick("Finding how many flips are needed")
            result |= self.reachable(marked, level)
        return result

    def measure(self, marked: np.ndarray) -> tuple[int, float]:
        """How many they are, and how probable."""
        return int(np.count_nonzero(marked)), float(self.probabilities @ marked)
