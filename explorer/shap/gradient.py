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
    """
    n, passes = len(players), _Passes(sdd, players)
    own = np.array([np.isin(np.arange(players.n_variables), members) for members in players.members])

    def matrices(e: np.ndarray, p: np.ndarray) -> np.ndarray:
        e_each, p_each = np.repeat(e, n, axis=0), np.repeat(p, n, axis=0)
        mask = np.tile(own, (len(e), 1))
        held = passes.scores(e_each, np.where(mask, e_each, p_each))
        drawn = passes.scores(np.where(mask, p_each, e_each), p_each)
        effects = (held - drawn).reshape(-1, n, n) / 2
        effects[:, range(n), range(n)] = passes.scores(e, p) - effects.sum(axis=2)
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
        e, p = np.ascontiguousarray(e), np.ascontiguousarray(p)  # any other layout would compile a second kernel
        n_points = self._n_points(e, p) if index == "shap" else 1
        points, weights = gauss_legendre(n_points)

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

    def _n_points(self, e: np.ndarray, p: np.ndarray) -> int:
        # Only the players on which e and p differ raise the degree, and a background row often differs in few.
        apart = distances(self.players, e, p)
        return points_needed(int(np.count_nonzero(apart, axis=1).max()), float(apart.sum(axis=1).max()))
