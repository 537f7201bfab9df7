"""The `circuit` method: scores as an integral of the SDD's gradient.

Let f(q) be the probability of label 1 when variable i is 1 with probability q_i. For entity e and distribution p,

    Shap_i = (e_i - p_i) × ∫₀¹ ∂f/∂q_i (p + t(e - p)) dt.

Gauss-Legendre points give the integral up to rounding; `quadrature.py` says how many it takes. One pass up and one
pass down the SDD give all n derivatives at a point. The single point t = ½ gives Banzhaf values.

For a class's score, f is a weighted sum of such probabilities, one for each last hidden neuron.
"""

import numpy as np

from explorer import budget
from explorer.logic.sdd import Sdd
from explorer.model.distribution import Mixture
from explorer.model.players import Players
from explorer.shap.definition import Scores, distances, over_mixture
from explorer.shap.neuron_sum import NeuronSum
from explorer.shap.passes import SddPasses
from explorer.shap.quadrature import gauss_legendre, points_needed
from explorer.shap.sum_passes import SumPasses

_SECONDS_PER_ELEMENT = 1e-9
_TOO_MANY = "a class's score needs a pass for each player to give interactions; use fewer players, since that"


def scores(
    subject: Sdd | NeuronSum, players: Players, entities: np.ndarray, mixture: Mixture, index: str = "shap"
) -> Scores:
    passes = _passes(subject, players)

    def of_pairs(e: np.ndarray, p: np.ndarray) -> np.ndarray:
        return passes.integrals(e, p, *(_rule(players, e, p) if index == "shap" else gauss_legendre(1)))

    return Scores(over_mixture(entities, mixture, of_pairs), float(mixture.shares @ passes.expected(mixture.rows)))


def interactions(subject: Sdd | NeuronSum, players: Players, entities: np.ndarray, mixture: Mixture) -> np.ndarray:
    """A matrix per entity, as in the `shap` package: a pair's effect is split in two, and row i sums to Shap_i.

    The effect of i and j is i's score with j held at the entity's value, less that with j always drawn.
    At a point t, i's own effect is t parts of the first and 1 - t of the second. So their difference is the first
    less i's own effect, over 1 - t, and one pass for each j gives it.
    """
    n, passes = len(players), _passes(subject, players)
    own = np.array([np.isin(np.arange(players.n_variables), members) for members in players.members])
    used = np.isin(np.arange(players.n_variables), subject.used_features())

    def matrices(e: np.ndarray, p: np.ndarray) -> np.ndarray:
        pairs, held = np.nonzero(distances(players, e, p) * (own & used).any(axis=1))  # the others are dummies
        points, weights = _rule(players, e, p)
        if isinstance(subject, NeuronSum):
            budget.expect(_SECONDS_PER_ELEMENT * subject.size * len(points) * len(pairs) / len(e), _TOO_MANY)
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


def _passes(subject: Sdd | NeuronSum, players: Players) -> SddPasses | SumPasses:
    return SddPasses(subject, players) if isinstance(subject, Sdd) else SumPasses(subject, players)


def _rule(players: Players, e: np.ndarray, p: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points and weights that give Shap scores."""
    # Only the players on which e and p differ raise the degree, and a background row often differs in few.
    apart = distances(players, e, p)
    return gauss_legendre(points_needed(int(np.count_nonzero(apart, axis=1).max()), float(apart.sum(axis=1).max())))
