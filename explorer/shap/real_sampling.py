"""Estimated scores for a network on real numbers, where there are too many coalitions to try.

A sample is a background row and a coalition, in which each player stands with probability t. For Shap, t is uniform
(Owen's multilinear extension), and for Banzhaf it is ½. Every player's effect is taken from that one sample.
"""

import time
from collections.abc import Sequence

import numpy as np

from explorer import budget
from explorer.model.real import RealNetwork
from explorer.shap.sampling import DEFAULT_SAMPLES, Effort

SUMS_AT_ONCE = 2**20


def estimated_scores(
    network: RealNetwork,
    entities: np.ndarray,
    background: np.ndarray,
    players: Sequence[int],
    index: str,
    effort: Effort,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each entity's scores, its exact v(∅), and the scores' standard errors."""
    n, began = len(players), time.perf_counter()
    budget.reserve(24 * len(entities) * n + 32 * n * len(network.weights), "the estimates")
    values, errors = np.empty((2, len(entities), n))
    bases = np.empty(len(entities))
    at_once = max(2, min(1024, SUMS_AT_ONCE // (n * len(network.weights))))
    for k, entity in enumerate(entities):
        references = np.tile(entity, (len(background), 1))
        references[:, players] = background[:, players]
        bases[k] = network.predict(references).mean()
        rng = np.random.default_rng(effort.seed)
        totals, changes, count = np.zeros(n), np.zeros(n), 0
        wanted = effort.samples or DEFAULT_SAMPLES
        while True:
            budget.tick("Estimating", k / len(entities))
            size = at_once if effort.seconds else min(at_once, wanted - count)
            effects = _effects(
                network, entity, references[rng.integers(len(references), size=size)], players, index, rng
            )
            totals, changes, count = totals + effects.sum(axis=0), changes + np.abs(effects).sum(axis=0), count + size
            if effort.seconds and time.perf_counter() >= began + effort.seconds * (k + 1) / len(entities):
                break
            if not effort.seconds and count == wanted:
                break
        values[k] = totals / count
        # An effect is -1, 0 or 1, so its square is its size. One more is counted, as an effect may not have shown yet.
        errors[k] = np.sqrt(((changes + 1) / count - values[k] ** 2) / (count - 1))
    return values, bases, errors


def _effects(
    network: RealNetwork,
    entity: np.ndarray,
    rows: np.ndarray,
    players: Sequence[int],
    index: str,
    rng: np.random.Generator,
) -> np.ndarray:
    """By sample and player: the label with the entity's number, less the label with the row's."""
    t = rng.random((len(rows), 1)) if index == "shap" else 0.5
    inside = rng.random((len(rows), len(players))) < t
    gaps, weights = entity[players] - rows[:, players], network.weights[:, players].T
    sums = rows @ network.weights.T + (inside * gaps) @ weights
    direction = np.where(inside, -1, 1)
    flipped = sums[:, None, :] + (direction * gaps)[:, :, None] * weights
    labels = network.later.predict(sums >= network.thresholds).astype(np.int64)
    others = network.later.predict(flipped.reshape(-1, sums.shape[1]) >= network.thresholds).reshape(inside.shape)
    return direction * (others - labels[:, None])
