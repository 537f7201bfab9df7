"""What all scoring methods share.

v(S) is the expected label when the players in S keep the entity's values and the others are drawn at random.
A player's score is a weighted sum of v(S + i) - v(S) over the coalitions S of the other players.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import comb

import numpy as np

from explorer.model.distribution import Mixture
from explorer.model.players import Players

INDICES = ("shap", "banzhaf")


@dataclass(frozen=True)
class Scores:
    values: np.ndarray
    """A row per entity, a column per player."""
    base: float | np.ndarray
    """v(∅). With estimates, each entity has its own."""
    standard_errors: np.ndarray | None = None
    """One for each value, if the values are estimates."""
    samples: np.ndarray | None = None
    """How many each entity's estimates had."""


def coalition_weights(n_players: int, index: str = "shap") -> list[Fraction]:
    """The weight of a coalition of each size from 0 to n - 1. For Shap it is k!(n-k-1)!/n!."""
    n = n_players
    if index == "banzhaf":
        return [Fraction(1, 2 ** (n - 1))] * n
    return [Fraction(1, n * comb(n - 1, k)) for k in range(n)]


def distances(players: Players, e: np.ndarray, p: np.ndarray) -> np.ndarray:
    """How far apart e and p are on each player, in total variation. No score is larger than that."""
    return players.totals(np.abs(e - p) * np.where(players.grouped, 0.5, 1))


def over_mixture(
    entities: np.ndarray, mixture: Mixture, score: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> np.ndarray:
    """Average score(e, p) over the mixture's rows p. It takes a row of each per pair, and gives a row per pair."""
    k = len(mixture.rows)
    e = np.repeat(entities.astype(mixture.rows.dtype, order="C"), k, axis=0)
    values = score(e, np.tile(mixture.rows, (len(entities), 1)))
    return values if k == 1 else mixture.shares @ values.reshape(len(entities), k, -1)
