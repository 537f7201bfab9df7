"""Shap exactly as the definition reads, with a call to the model for every coalition: 3ⁿ predictions an entity."""

from fractions import Fraction

import numpy as np

from explorer import budget
from explorer.model.distribution import Mixture
from explorer.model.entities import entity_range
from explorer.model.players import Players
from explorer.shap.black_box import Predict, by_category, label_table
from explorer.shap.definition import Scores, coalition_weights


def uniform_scores(predict: Predict, players: Players, entities: np.ndarray) -> Scores:
    n, entities = len(players), players.encode(entities)
    budget.reserve(table_bytes(players), "the textbook black box")
    coalitions = entity_range(n, 0, 2**n).astype(bool)
    sizes, weights = coalitions.sum(axis=1), np.array(coalition_weights(n), dtype=float)
    work = np.cumsum(np.exp(~coalitions @ np.log(players.arities)) + 256)  # a call costs about 256 predictions
    drawn_bits = ~coalitions[:, players.player_of] & ~players.grouped
    groups = [(players.player_of[members[0]], members) for members in players.categories]
    values, v = np.empty((len(entities), n)), np.empty(2**n)
    for row, entity in enumerate(entities):
        for s, inside in enumerate(coalitions):
            outside = np.count_nonzero(drawn_bits[s])
            completions = np.repeat(entity[None], 2**outside, axis=0)
            completions[:, drawn_bits[s]] = coalitions[: 2**outside, n - outside :]
            for player, members in groups:
                if not inside[player]:
                    completions = _with_each_category(completions, members)
            v[s] = predict(completions[:, : len(players.feature_names)]).mean()
            if s % 64 == 63 or len(completions) > 4096:
                budget.tick("Calling the model for every coalition", (row + work[s] / work[-1]) / len(entities))
        for i in range(n):
            without = np.flatnonzero(~coalitions[:, i])
            values[row, i] = weights[sizes[without]] @ (v[without + 2 ** (n - 1 - i)] - v[without])
    return Scores(values, float(v[0]))


def table_bytes(players: Players) -> int:
    """The empty coalition is completed to every possible entity."""
    return 4 * players.n_variables * players.n_possible


def _with_each_category(rows: np.ndarray, members: tuple[int, ...]) -> np.ndarray:
    copies = np.repeat(rows[None], len(members), axis=0)
    copies[:, :, members] = np.eye(len(members), dtype=rows.dtype)[:, None]
    return copies.reshape(-1, rows.shape[1])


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
