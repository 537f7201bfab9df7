"""Exact scores for a network on real numbers, in the interventional game.

v(S) is the mean label over the background when the players in S take the entity's numbers. No one circuit serves
all the pairs of an entity and a background row, and with real weights each would be nearly as large as its truth
table. So the kernel goes through the coalitions, a block at a time.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from explorer import budget
from explorer.errors import InputError, LimitError, check_choice
from explorer.logic.options import Options
from explorer.model.entities import all_entities
from explorer.model.game import Game
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.real import RealNetwork
from explorer.shap import sampling
from explorer.shap.definition import INDICES, Scores, coalition_weights
from explorer.shap.explanation import Explanation
from explorer.shap.methods import SAMPLING, WAY_OUT

MAX_PLAYERS = 24
BLOCK_PLAYERS = 8
"""The coalitions of a block differ in this many players."""
WORK_PER_CALL = 2**25
"""Coalitions times background rows, between two reports of progress."""
MAX_TABULATED = 15
"""Up to this many neurons in the first layer, the later ones are looked up in their truth table."""


def check(game: Game, n_players: int, options: Options, method: str) -> None:
    """Refuse what needs a circuit, and too many players."""
    if method not in ("circuit", SAMPLING):
        raise InputError(f"a network on real numbers is scored by the default method or by {SAMPLING!r}")
    if (kind := game.distribution.kind) in ("probabilities", "marginals"):
        raise InputError(f"a network on real numbers is scored against a background, with no {kind!r}")
    if options != Options():
        raise InputError("a network on real numbers is not compiled, so it takes no 'route', 'vtree' or 'order'")
    if method != SAMPLING and n_players > MAX_PLAYERS:
        raise LimitError(
            f"with real inputs all 2^{n_players} coalitions would be tried, and the limit is {MAX_PLAYERS} features; "
            f"choose some with --focus (focus= in Python). {WAY_OUT}"
        )


def explain(model: Model, game: Game, rows: np.ndarray, index: str, effort: sampling.Effort | None) -> Explanation:
    """Exact scores, or with an `effort`, estimates."""
    check_choice("index", index, INDICES)
    network, table = model.for_class(game.class_index), game.distribution.table
    assert isinstance(network, RealNetwork)
    if table is None:
        raise InputError("scores for real inputs need a table as --background (background= in Python)")
    background, features = np.repeat(table.bits, table.counts, axis=0), list(game.focus or range(model.n_features))
    if effort is None:
        found = _exact_scores(network, rows, background, features, index)
    else:
        found = sampling.real_scores(network, rows, background, features, index, effort)
    labels, names = network.predict(rows).astype(np.int64), [model.feature_names[i] for i in features]
    bases, data = np.asarray(found.base), rows[:, features]
    return Explanation(found.values, bases, labels, data, names, index=index, standard_errors=found.standard_errors)


def _exact_scores(
    network: RealNetwork, entities: np.ndarray, background: np.ndarray, players: Sequence[int], index: str
) -> Scores:
    """Features that are not `players` keep the entity's numbers."""
    from explorer.shap.real_kernel import Later, add_coalition_values

    n = len(players)
    budget.reserve(16 * len(entities) * (n + 1), f"the scores of {len(entities):,} entities")
    # A block has the players that sway the sums least, so that many neurons are settled throughout it.
    sway = np.abs(network.weights[:, players]).sum(axis=0) * background[:, players].std(axis=0)
    order = np.argsort(sway, kind="stable")
    features = np.array(players)[order]
    later = Later(*_flattened(network.later))

    plays = np.isin(np.arange(network.n_features), players)
    block = 2 ** min(n, BLOCK_PLAYERS)
    at_once = min(2**n, 2**14)
    most = 2**22 // max(network.weights.shape)  # rows whose first sums are held at once
    batch = max(1, min(min(WORK_PER_CALL // len(background), 2**20) // at_once, most))
    rows = max(1, min(WORK_PER_CALL // at_once, most))
    values, bases = np.zeros((len(entities), n)), np.zeros(len(entities))
    for first in range(0, 2**n, at_once):
        factors = _factors(first, at_once, n, index)
        for start in range(0, len(entities), batch):
            some = np.ascontiguousarray(entities[start : start + batch], dtype=np.float64)
            needed = network.least_sums - network.leeway(np.abs(some)) - (some * ~plays) @ network.weights.T
            totals = np.zeros((len(some), at_once // block, block), dtype=np.int32)
            for row in range(0, len(background), rows):
                budget.tick("Scoring", (first + at_once * start / len(entities)) / 2**n)
                references = np.ascontiguousarray(background[row : row + rows], dtype=np.float64)
                supplied = (references * plays) @ network.weights.T + network.leeway(np.abs(references * plays))
                add_coalition_values(
                    network.weights, later, some, references, needed, supplied, features, first, totals
                )
            v = totals.reshape(len(some), -1) / len(background)
            values[start : start + batch, order] += v @ factors
            if first == 0:
                bases[start : start + batch] = v[:, 0]
    # A feature that changes no label gets terms that cancel only to within rounding.
    values[np.abs(values) < 1e-15] = 0
    return Scores(values, bases)


def _factors(first: int, count: int, n: int, index: str) -> np.ndarray:
    """What v(S) adds to each player's score: + w(|S| - 1) for those in S, and - w(|S|) for the others."""
    members = (np.arange(first, first + count)[:, None] >> np.arange(n)) & 1
    sizes = members.sum(axis=1, keepdims=True)
    weights = np.array([*map(float, coalition_weights(n, index)), 0.0])
    return np.where(members, weights[sizes - 1], -weights[sizes])


@lru_cache(maxsize=2)
def _flattened(later: Network) -> tuple[np.ndarray, ...]:
    """The fields of the kernel's `Later`."""
    n = later.n_features
    if n <= MAX_TABULATED and later.shape[1] > 1:
        # One neuron reads the first layer as a binary number, which is the row of the truth table.
        digits = 2 ** np.arange(n - 1, -1, -1, dtype=np.int16)
        return np.array([n, 1]), digits, np.zeros(1, dtype=np.int64), later.predict(all_entities(n))
    matrices = [layer.weights for layer in later.layers]
    # w·(2x - 1) ≥ t is w·x ≥ (t + Σw) / 2.
    thresholds = [(layer.thresholds + w.sum(axis=1) + 1) // 2 for layer, w in zip(later.layers, matrices, strict=True)]
    weights = np.concatenate([matrix.ravel() for matrix in matrices])
    if max(layer.reach.max() for layer in later.layers) < 2**15:  # four times as many sums fit a vector
        weights = weights.astype(np.int16)
    return np.array(later.shape), weights, np.concatenate(thresholds), np.empty(0, dtype=np.uint8)
