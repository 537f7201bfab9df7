"""How many Gauss-Legendre points give a Shap score to the last digit.

A player's score is ∫₀¹ g(t) dt, where g(t) is its effect on the expected label while every other player j is drawn
from q_j = p_j + t(e_j − p_j). With n players, g is a polynomial of degree below n, so ⌈n/2⌉ points are exact.
Far fewer come within 2⁻⁵³, the rounding error of a float near 1:

1. Let d_j be the total variation distance between e_j and p_j, which for a single feature is |e_j − p_j|, and let
   D = Σ d_j. The two share a mass of 1 − d_j. So for any complex t, the absolute values of q_j's probabilities sum to
   at most 1 − d_j + d_j (|t| + |1 − t|).
2. On the ellipse with foci 0 and 1 and parameter e^δ, |t| + |1 − t| = cosh δ. Effects lie in [−1, 1], so there
   |g| ≤ Π (1 + d_j (cosh δ − 1)) ≤ (1 + (cosh δ − 1) D/n)ⁿ = M, as a geometric mean is at most the arithmetic one.
3. By Cauchy's estimate, the Chebyshev coefficients of g on [0, 1] then have |a_k| ≤ 2M e^(−kδ).
4. m points integrate T_k exactly if k < 2m or k is odd. Any other T_k has a mean of at most 1/(k² − 1) ≤ 1/3 in size,
   and the rule gives it at most 1, since the weights are positive and sum to 1. Summing over k = 2m, 2m + 2, …,

       error ≤ (8/3) M e^(−2mδ) / (1 − e^(−2δ)),    for every δ > 0.

For large D that takes about 4.4 √D points: 87 for 784 features under the uniform distribution, in place of 392.
"""

from functools import cache

import numpy as np

TOLERANCE = 2.0**-53
_DELTAS = np.geomspace(0.02, 8, 100)
"""The bound holds for each of these, and the best is taken."""


def points_needed(n_players: int, distance: float, tolerance: float = TOLERANCE) -> int:
    """For this many players whose e and p differ, at a total distance D."""
    if n_players <= 2:
        return 1
    log_m = n_players * np.log1p((np.cosh(_DELTAS) - 1) * distance / n_players)
    log_factor = np.log(8 / 3) + log_m - np.log1p(-np.exp(-2 * _DELTAS))
    enough = np.ceil((log_factor - np.log(tolerance)) / (2 * _DELTAS)).min()
    return min(int(enough), (n_players + 1) // 2)


@cache
def gauss_legendre(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Points and weights on [0, 1]."""
    points, weights = np.polynomial.legendre.leggauss(count)
    return (points + 1) / 2, weights / 2
