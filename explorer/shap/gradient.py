"""The `circuit` method: scores as an integral of the SDD's gradient.

Let f(q) be the probability of label 1 when variable i is 1 with probability q_i. For entity e and distribution p,

    Shap_i = (e_i - p_i) × ∫₀¹ ∂f/∂q_i (p + t(e - p)) dt.

Gauss-Legendre points give the integral up to rounding; `quadrature.py` says how many it takes. One pass up and one
pass down the SDD give all n derivatives at a point. The single point t = ½ gives Banzhaf values.
"""

import numpy as np

from explorer.logic.sdd import Sdd
from explorer.model.distribution import Mixture
from explorer.model.players import Players
from explorer.runtime import threads
from explorer.runtime.lanes import LANES, LINE_BYTES, lane_rows
from explorer.shap.definition import Scores, distances, over_mixture
from explorer.shap.kernels.gradient import integrate, probabilities, ring_size
from explorer.shap.quadrature import gauss_legendre, points_needed


def scores(sdd: Sdd, players: Players, entities: np.ndarray, mixture: Mixture, index: str = "shap") -> Scores:
    passes = _Passes(sdd, players)
    values = over_mixture(entities, mixture, lambda e, p: passes.scores(e, p, index))
    return Scores(values, float(mixture.shares @ passes.probabilities(mixture.rows)))


def interactions(sdd: Sdd, players: Players, entities: np.ndarray, mixture: Mixture) -> np.ndarray:
    """A matrix per entity, as in the `shap` package: a pair's effect is split in two, and row i sums to Shap_i.

    The effect of i and j is i's score with j held at the entity's value, less that with j always drawn.
    At a point t, i's own effect is t parts of the first and 1 - t of the second. So their difference is the first
    less i's own effect, over 1 - t, and one pass for each j gives it.
    """
    n, passes = len(players), _Passes(sdd, players)
    own = np.array([np.isin(np.arange(players.n_variables), members) for members in players.members])
    used = np.isin(np.arange(players.n_variables), sdd.used_features())

    def matrices(e: np.ndarray, p: np.ndarray) -> np.ndarray:
        pairs, held = np.nonzero(distances(players, e, p) * (own & used).any(axis=1))  # the others are dummies
        points, weights = passes.rule(e, p)
        rule, effects = (points, weights / (1 - points)), np.zeros((len(e), n, n))
        with_held = passes.integrals(e[pairs], np.where(own[held], e[pairs], p[pairs]), *rule)
        effects[pairs, held] = (with_held - passes.integrals(e, p, *rule)[pairs]) / 2
        effects[:, range(n), range(n)] = 0
        effects[:, range(n), range(n)] = passes.integrals(e, p, points, weights) - effects.sum(axis=2)
        return effects.reshape(len(e), -1)

    total = np.zeros((len(entities), n * n))
    step = max(1, 2**22 // total.size)
    for start in range(0, len(mixture.rows), step):
        rows, shares = mixture.rows[start : start + step], mixture.shares[start : start + step]
        total += shares.sum() * over_mixture(entities, Mixture(rows, shares / shares.sum()), matrices)
    return total.reshape(-1, n, n)


class _Passes:
    """Runs the kernels on one SDD, on all cores. The room that they work in is made once for each."""

    def __init__(self, sdd: Sdd, players: Players) -> None:
        self.players = players
        self.arrays = sdd.blocks, sdd.starts, sdd.elements, sdd.root, players.grouped
        n_values = sdd.first + sdd.n_decisions
        n_slopes = sdd.first + ring_size(sdd.blocks, sdd.starts, sdd.elements, sdd.root, sdd.first)
        self.room = threads.Spares(lambda: (lane_rows(n_values), lane_rows(n_slopes)))
        self.memory = (n_values + n_slopes) * LINE_BYTES + 10 * sdd.size
        self.step = LANES * max(1, 2**19 // (n_values + 10 * sdd.n_features))

    def scores(self, e: np.ndarray, p: np.ndarray, index: str = "shap") -> np.ndarray:
        """A row of scores for each pair of an entity and a distribution."""
        return self.integrals(e, p, *(self.rule(e, p) if index == "shap" else gauss_legendre(1)))

    def integrals(self, e: np.ndarray, p: np.ndarray, points: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each pair, the weighted sum of each player's effects at the points."""
        e, p = np.ascontiguousarray(e), np.ascontiguousarray(p)  # any other layout would compile a second kernel
        n_points = len(points)

        def work(start: int, stop: int) -> tuple[int, np.ndarray]:
            with self.room.borrow() as (value, slope):
                return start // n_points, integrate(*self.arrays, e, p, points, weights, start, stop, value, slope)

        integrals = np.zeros(e.shape)
        for pair, part in threads.in_slices("Scoring", work, len(e) * n_points, self.step, self.memory):
            integrals[pair : pair + len(part)] += part
        return self.players.totals((e - p) * integrals) + 0.0  # no -0.0

    def probabilities(self, q: np.ndarray) -> np.ndarray:
        """f at each row of q."""
        q = np.ascontiguousarray(q)

        def work(start: int, stop: int) -> np.ndarray:
            with self.room.borrow() as (value, _):
                return probabilities(*self.arrays, q[start:stop], value)

        return np.concatenate(list(threads.in_slices("Scoring", work, len(q), self.step, self.memory)))

    def rule(self, e: np.ndarray, p: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The points and weights that give Shap scores."""
        # Only the players on which e and p differ raise the degree, and a background row often differs in few.
        apart = distances(self.players, e, p)
        return gauss_legendre(points_needed(int(np.count_nonzero(apart, axis=1).max()), float(apart.sum(axis=1).max())))
