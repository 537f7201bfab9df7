"""The paper's algorithm, by Arenas, Barceló, Bertossi and Monet.

Fix a feature x. For a gate g and a size k, γ[k] is the sum, over the k-subsets S of g's other variables, of g's
expected value when S keeps the entity's values and x is 1. δ[k] is the same with x at 0. Then at the root

    Shap_x = (e_x - p_x) × Σ_k k!(n-k-1)!/n! × (γ[k] - δ[k]).

The algorithm itself is in `kernels/gamma_delta.py`. It gives Fractions if p holds Fractions, and floats otherwise.
"""

from fractions import Fraction

import numpy as np

from explorer import budget
from explorer.logic.compilers.circuit import Circuit
from explorer.model.distribution import Mixture
from explorer.model.players import Players
from explorer.runtime import threads
from explorer.shap.definition import Scores, coalition_weights, over_mixture

MAX_FLOAT_PLAYERS = 1000
"""Past this, the number of coalitions overflows a float."""
FRACTION_BYTES = 100


def scores(circuit: Circuit, players: Players, entities: np.ndarray, mixture: Mixture, index: str = "shap") -> Scores:
    exact = mixture.rows.dtype == object
    if not exact:
        budget.at_most(len(players), MAX_FLOAT_PLAYERS, "players for gamma-delta")
    weights = np.array(coalition_weights(len(players), index), dtype=mixture.rows.dtype)
    sum_at_root = _sums_in_fractions if exact else _sums_in_floats

    def score_pairs(e: np.ndarray, p: np.ndarray) -> np.ndarray:
        sums, bases = sum_at_root(circuit, players.grouped, weights, e, p)
        return np.column_stack([players.totals((e - p) * sums), bases])

    result = over_mixture(entities, mixture, score_pairs) + 0  # no -0.0
    return Scores(result[:, :-1], result[0, -1])


def work(circuit: Circuit) -> int:
    """About how many entries of γ and δ an entity takes: a gate has a table for each feature that it mentions."""
    from explorer.shap.kernels.plan import compact

    size = compact(circuit, np.zeros(circuit.n_features, dtype=bool)).size
    return int(size @ size)


def _sums_in_fractions(
    circuit: Circuit, grouped: np.ndarray, weights: np.ndarray, e: np.ndarray, p: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair (e, p): Σ weight × (γ − δ) for each feature, and v(∅)."""
    from explorer.shap.kernels.gamma_delta import fill_common, weighted_difference
    from explorer.shap.kernels.plan import compact

    plan = compact(circuit, grouped)
    n_common, n_own = plan.entries()
    budget.reserve((n_common + 2 * n_own) * FRACTION_BYTES, "the γ and δ tables")
    common, gamma, delta = (np.zeros(count, dtype=object) for count in (n_common, n_own, n_own))
    sums, bases = np.zeros(e.shape, dtype=object), np.zeros(len(e), dtype=object)
    for pair in range(len(e)):
        fill_common(plan, e[pair], p[pair], common)
        bases[pair] = common[plan.home[plan.root]]
        for x in range(circuit.n_features):
            budget.tick("Scoring gate by gate", (pair + x / circuit.n_features) / len(e))
            mentions_x = np.zeros(len(plan.size), dtype=bool)
            sums[pair, x] = weighted_difference(plan, x, weights, common, gamma, delta, mentions_x)
    return sums, bases


def _sums_in_floats(
    circuit: Circuit, grouped: np.ndarray, weights: np.ndarray, e: np.ndarray, p: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The same, eight pairs at a time and on all cores."""
    from explorer.runtime.lanes import LANES, LINE_BYTES, lane_rows
    from explorer.shap.kernels.gamma_delta import sums_in_lanes
    from explorer.shap.kernels.plan import compact

    count, n = e.shape
    plan = compact(circuit, grouped)
    n_common, n_own = plan.entries()

    def to_lanes(pairs: np.ndarray) -> np.ndarray:
        """For each eight pairs, a row per feature."""
        padded = np.vstack([pairs, np.zeros((-count % LANES, n))])
        return np.ascontiguousarray(padded.reshape(-1, LANES, n).transpose(0, 2, 1)).reshape(-1, LANES)

    def from_lanes(rows: np.ndarray) -> np.ndarray:
        return rows.reshape(-1, n, LANES).transpose(0, 2, 1).reshape(-1, n)[:count]

    e, p = to_lanes(e), to_lanes(p)
    sums, bases = np.empty_like(e), np.empty_like(e)
    spares = threads.Spares(lambda: (lane_rows(n_common), lane_rows(n_own), lane_rows(n_own)))

    def fill(start: int, stop: int) -> None:
        with spares.borrow() as room:
            sums_in_lanes(plan, weights, e, p, room, start, stop, sums, bases)

    step = max(2**21 // n_common, min(32, 2**26 // n_common), 1)  # each slice works `common` out afresh
    list(threads.in_slices("Scoring gate by gate", fill, len(e), step, (n_common + 2 * n_own) * LINE_BYTES))
    return from_lanes(sums), from_lanes(bases)[:, 0]


def in_fractions(mixture: Mixture) -> Mixture:
    """The mixture with each number as the simple fraction that it stands for, such as 1/5 for 0.2."""
    exact = np.frompyfunc(lambda value: Fraction(value).limit_denominator(10**7), 1, 1)
    return Mixture(exact(mixture.rows), exact(mixture.shares))
