"""The `circuit` method: scores as an integral of the SDD's gradient.

Let f(q) be the probability of label 1 when variable i is 1 with probability q_i. For entity e and distribution p,

    Shap_i = (e_i - p_i) × ∫₀¹ ∂f/∂q_i (p + t(e - p)) dt.

The integrand is a polynomial of degree below n, so ⌈n/2⌉ Gauss-Legendre points give it exactly. One pass up
and one pass down the SDD give all n derivatives at a point. The single point t = ½ gives Banzhaf values.
"""

import threading
from functools import cache

import numpy as np

from explorer.logic.sdd import Sdd
from explorer.model.distribution import Mixture
from explorer.model.players import Players
from explorer.runtime import threads
from explorer.runtime.jit import LANES, lane_rows
from explorer.shap.game import Scores, over_mixture
from explorer.shap.kernels import integrate


def scores(sdd: Sdd, players: Players, entities: np.ndarray, mixture: Mixture, index: str = "shap") -> Scores:
    values = over_mixture(entities, mixture, lambda e, p: _score_pairs(sdd, players, e, p, index))
    expectations = _integrals(sdd, players, mixture.rows, mixture.rows, 1)[:, -1]
    return Scores(values, float(mixture.shares @ expectations))


def interactions(sdd: Sdd, players: Players, entities: np.ndarray, mixture: Mixture) -> np.ndarray:
    """A matrix per entity, as in the `shap` package: a pair's effect is split in two, and row i sums to Shap_i.

    The effect of i and j is i's score with j held at the entity's value, less that with j always drawn.
    """
    n = len(players)
    own = np.array([np.isin(np.arange(players.n_variables), members) for members in players.members])

    def matrices(e: np.ndarray, p: np.ndarray) -> np.ndarray:
        e_each, p_each = np.repeat(e, n, axis=0), np.repeat(p, n, axis=0)
        mask = np.tile(own, (len(e), 1))
        held = _score_pairs(sdd, players, e_each, np.where(mask, e_each, p_each), "shap")
        drawn = _score_pairs(sdd, players, np.where(mask, p_each, e_each), p_each, "shap")
        effects = (held - drawn).reshape(-1, n, n) / 2
        effects[:, range(n), range(n)] = _score_pairs(sdd, players, e, p, "shap") - effects.sum(axis=2)
        return effects.reshape(len(e), -1)

    total = np.zeros((len(entities), n * n))
    for start in range(0, len(mixture.rows), step := max(1, 2**22 // total.size)):
        rows, shares = mixture.rows[start : start + step], mixture.shares[start : start + step]
        total += shares.sum() * over_mixture(entities, Mixture(rows, shares / shares.sum()), matrices)
    return total.reshape(-1, n, n)


def _score_pairs(sdd: Sdd, players: Players, e: np.ndarray, p: np.ndarray, index: str) -> np.ndarray:
    # Only the players on which e and p differ raise the degree, and a background row often differs in few.
    degree = min(len(players), int(np.count_nonzero(e != p, axis=1).max()))
    n_points = max(1, (degree + 1) // 2) if index == "shap" else 1
    return players.totals((e - p) * _integrals(sdd, players, e, p, n_points)[:, :-1]) + 0.0  # no -0.0


def _integrals(sdd: Sdd, players: Players, e: np.ndarray, p: np.ndarray, n_points: int) -> np.ndarray:
    """For each pair, the mean of ∂f/∂q over the line from p to e, and then that of f."""
    e, p = np.ascontiguousarray(e), np.ascontiguousarray(p)  # any other layout would compile a second kernel
    n_rows = 2 * (sdd.first + sdd.n_decisions)
    arguments = (
        sdd.blocks,
        sdd.starts,
        sdd.elements,
        sdd.root,
        players.grouped,
        e,
        p,
        *_gauss_legendre(n_points),
    )
    scratch = threading.local()

    def work(start: int, stop: int) -> tuple[int, np.ndarray]:
        if not hasattr(scratch, "rows"):
            scratch.rows = lane_rows(n_rows)
        return start // n_points, integrate(*arguments, start, stop, scratch.rows)

    out = np.zeros((len(e), sdd.n_features + 1))
    step = LANES * max(1, 2**20 // (n_rows + 20 * sdd.n_features))
    for pair, part in threads.in_slices("Scoring", work, len(e) * n_points, step, n_rows * LANES * 8 + sdd.size * 10):
        out[pair : pair + len(part)] += part
    return out


@cache
def _gauss_legendre(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Points and weights on [0, 1]."""
    points, weights = np.polynomial.legendre.leggauss(count)
    return (points + 1) / 2, weights / 2
