"""Exact scores from predictions alone: one table of all labels, then the definition, in O(n·2ⁿ) an entity."""

import math
from collections.abc import Callable
from itertools import product

import numpy as np

from explorer import budget
from explorer.model.distribution import Mixture
from explorer.model.players import Players
from explorer.runtime import threads
from explorer.shap.definition import Scores, coalition_weights, over_mixture

Predict = Callable[[np.ndarray], np.ndarray]
BATCH = 2**16
_SLICE = 2**19
"""Labels that a thread goes through at a time. For two such slices, starting threads costs more than it saves."""


def scores(predict: Predict, players: Players, entities: np.ndarray, mixture: Mixture, index: str = "shap") -> Scores:
    from explorer.shap.kernels.coalitions import sum_coalitions

    memory = reserve_table(players)
    table = label_table(predict, players)
    arities = np.array(players.arities)
    sizes = np.zeros(1, dtype=np.uint8)  # |S| for each coalition S, counting up in binary
    for _ in arities:
        sizes = np.concatenate([sizes, sizes + 1])
    weights = np.array([0, *coalition_weights(len(players), index), 0], dtype=float)

    def score_pairs(e: np.ndarray, p: np.ndarray) -> np.ndarray:
        e, p = (np.ascontiguousarray(np.hstack(by_category(players, rows))) for rows in (e, p))

        def work(start: int, stop: int) -> np.ndarray:
            return sum_coalitions(table, arities, e[start:stop], p[start:stop], sizes, weights)

        step = max(1, len(e) if len(e) * len(table) <= 2 * _SLICE else _SLICE // len(table))
        return np.vstack(list(threads.in_slices("Summing coalitions", work, len(e), step, memory)))

    result = over_mixture(entities, mixture, score_pairs)
    return Scores(result[:, :-1], float(result[0, -1]))


def table_bytes(players: Players) -> int:
    return 18 * players.n_possible


def reserve_table(players: Players) -> int:
    """The bytes that the black box needs, if the budget has them."""
    memory = table_bytes(players)
    budget.reserve(memory, f"the black box's table for {len(players)} players")
    return memory


def by_category(players: Players, rows: np.ndarray) -> list[np.ndarray]:
    """For each player, the probability of each of its categories. A single feature's are 0 and 1."""
    off_and_on = np.stack([1 - rows, rows], axis=2)
    return [rows[:, members] if len(members) > 1 else off_and_on[:, members[0]] for members in players.members]


def label_table(predict: Predict, players: Players) -> np.ndarray:
    """The label of every possible entity, with an axis per player, flattened."""
    options = [
        np.eye(len(m), dtype=np.uint8) if len(m) > 1 else np.array([[0], [1]], np.uint8) for m in players.members
    ]
    split, size = len(options), 1
    while split and size < BATCH:
        split -= 1
        size *= len(options[split])

    # One batch runs through the trailing players' categories. The leading players change from batch to batch.
    batch = np.zeros((players.n_variables, *map(len, options[split:])), dtype=np.uint8)
    for axis, (members, option) in enumerate(zip(players.members[split:], options[split:], strict=True), start=1):
        batch[list(members)] = np.expand_dims(option.T, [a for a in range(1, batch.ndim) if a != axis])
    batch = batch.reshape(players.n_variables, size)
    table = np.empty((math.prod(map(len, options[:split])), size), dtype=np.uint8)
    for row, choice in enumerate(product(*options[:split])):
        budget.tick("Predicting every entity", row / len(table))
        for members, values in zip(players.members, choice, strict=False):
            batch[list(members)] = values[:, None]
        table[row] = predict(batch[: len(players.feature_names)].T)
    return table.reshape(-1)
