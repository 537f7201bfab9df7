"""Shap exactly as the definition reads, with a call to the model for every coalition: 3ⁿ predictions an entity."""

from fractions import Fraction

import numpy as np

from explorer import budget
from explorer.model.distribution import Mixture
from explorer.model.entities import entity_range
from explorer.model.players import Players
from explorer.shap.black_box import Predict, by_category, label_table
from explorer.shap.definition import Scores, coalition_weights


def uniform_scores(predict: Predict, entities: np.ndarray) -> Scores:
    n = entities.shape[1]
    budget.reserve(4 * n * 2**n, "the textbook black box")
    coalitions = entity_range(n, 0, 2**n).astype(bool)
    sizes, weights = coalitions.sum(axis=1), np.array(coalition_weights(n), dtype=float)
    work = np.cumsum(2.0 ** (n - sizes) + 256)  # a call costs about as much as 256 predictions
    values, v = np.empty(entities.shape), np.empty(2**n)
    for row, entity in enumerate(entities):
        for s, inside in enumerate(coalitions):
            if s % 64 == 63:
                budget.tick("Calling the model for every coalition", (row + work[s] / work[-1]) / len(entities))
            outside = n - sizes[s]
            completions = np.repeat(entity[None], 2**outside, axis=0)
            completions[:, ~inside] = coalitions[: 2**outside, sizes[s] :]
            v[s] = predict(completions).mean()
        for i in range(n):
            without = np.flatnonzero(~coalitions[:, i])
            values[row, i] = weights[sizes[without]] @ (v[without + 2 ** (n - 1 - i)] - v[without])
    return Scores(values, float(v[0]))


def coalition_values(predict: Predict, players: Players, entity: np.ndarray, mixture: Mixture) -> np.ndarray:
    """v(S) in Fractions for a mixture of Fractions, with an axis per player: 0 outside S and 1 inside."""
    inside = by_category(players, players.encode(entity[None]).astype(object))
    labels = label_table(predict, players).astype(object).reshape([e.size for e in inside])
    total = np.full((2,) * len(players), Fraction(0))
    for k, (row, share) in enumerate(zip(mixture.rows, mixture.shares, strict=True)):
        v = labels
        for done, (p, e) in enumerate(zip(by_category(players, row[None]), inside, strict=True)):
            budget.tick("Working out the coalitions", (k + done / len(players)) / len(mixture.rows))
            v = np.tensordot(v, np.vstack([p, e]), axes=(0, 1))
        total += share * v
    return total
