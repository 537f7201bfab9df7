"""The paper's algorithm, by Arenas, Barceló, Bertossi and Monet.

Fix a feature x. For a gate g and a size k, γ[k] is the sum, over the k-subsets S of g's other variables, of g's
expected value when S keeps the entity's values and x is 1. δ[k] is the same with x at 0. Then at the root

    Shap_x = (e_x - p_x) × Σ_k k!(n-k-1)!/n! × (γ[k] - δ[k]).

The tables hold floats or Fractions, as e and p do. Their axes are k, then (γ, δ), then the questions asked at once.
"""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from explorer import budget
from explorer.logic.circuit import Circuit
from explorer.logic.gates import OR
from explorer.logic.leaves import TRUE, feature_of, is_positive
from explorer.model.distribution import Mixture
from explorer.model.players import Players
from explorer.shap.game import Scores, coalition_weights, over_mixture

MAX_FLOAT_PLAYERS = 1000
"""Past this, the number of coalitions overflows a float."""


def tables(
    circuit: Circuit, grouped: np.ndarray, x: np.ndarray, e: np.ndarray, p: np.ndarray
) -> Iterator[tuple[int, np.ndarray]]:
    """Each node with its table, inputs first. Question j is about feature x[j], entity e[j] and distribution p[j]."""
    last_reader = _last_readers(circuit)
    table = {}
    for leaf in range(circuit.first):
        table[leaf] = _leaf_table(leaf, grouped, x, e, p)
        yield leaf, table[leaf]
    for gate, (kind, left, right) in enumerate(circuit.table.tolist(), start=circuit.first):
        # An ∨'s inputs are exclusive and have the same variables. An ∧'s inputs share out S between them.
        table[gate] = table[left] + table[right] if kind == OR else _convolve(table[left], table[right])
        yield gate, table[gate]
        for node in (left, right):
            if last_reader[node] == gate:
                del table[node]


def _leaf_table(leaf: int, grouped: np.ndarray, x: np.ndarray, e: np.ndarray, p: np.ndarray) -> np.ndarray:
    if leaf <= TRUE:
        return np.full((1, 2, len(x)), leaf, dtype=e.dtype)
    y = feature_of(leaf)
    table = np.zeros((2, 2, len(x)), dtype=e.dtype)
    if is_positive(leaf):
        table[0], table[1] = p[:, y], e[:, y]
    elif grouped[y]:  # the group's one true literal carries all of its weight
        table[0] = 1
        return table
    else:
        table[0], table[1] = 1 - p[:, y], 1 - e[:, y]
    table[:, :, x == y] = 0
    table[0, 0 if is_positive(leaf) else 1, x == y] = 1
    return table


def _convolve(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    if len(a) > len(b):
        a, b = b, a
    result = np.empty((len(a) + len(b) - 1, *a.shape[1:]), dtype=a.dtype)
    np.multiply(a[0], b, out=result[: len(b)])
    result[len(b) :] = 0
    for k in range(1, len(a)):
        result[k : k + len(b)] += a[k] * b
    return result


def _last_readers(circuit: Circuit) -> list[int]:
    last = np.zeros(circuit.first + len(circuit), dtype=np.int64)
    np.maximum.at(last, circuit.table[:, 1:], circuit.first + np.arange(len(circuit))[:, None])
    return last.tolist()


def scores(circuit: Circuit, players: Players, entities: np.ndarray, mixture: Mixture, index: str = "shap") -> Scores:
    exact = mixture.rows.dtype == object
    if not exact:
        budget.at_most(len(players), MAX_FLOAT_PLAYERS, "players for gamma-delta")
    n, weights = (
        players.n_variables,
        np.array(coalition_weights(len(players), index), dtype=mixture.rows.dtype),
    )
    alive = np.cumsum(1 - np.bincount(_last_readers(circuit), minlength=circuit.first + len(circuit))[1:]).max()
    question_bytes = int(max(alive, circuit.first)) * (n + 1) * (200 if exact else 16)
    budget.reserve(question_bytes, "the γ and δ tables")
    step = max(1, min(2**14 // n, budget.current().memory // 4 // question_bytes))
    work = np.cumsum([1 + mask.bit_count() for mask in circuit.variables])

    def score_pairs(e: np.ndarray, p: np.ndarray) -> np.ndarray:
        sums, expectations = np.zeros((2, e.size), dtype=e.dtype)
        for start in range(0, e.size, step):
            pair, x = np.divmod(np.arange(start, min(start + step, e.size)), n)
            for node, table in tables(circuit, players.grouped, x, e[pair], p[pair]):
                if node % 512 == 0:
                    budget.tick("Scoring gate by gate", (start + len(x) * work[node] / work[-1]) / e.size)
                if node == circuit.root:
                    gamma, delta = table[: len(weights), 0], table[: len(weights), 1]
                    sums[start : start + step] = weights[: len(gamma)] @ (gamma - delta)
                    expectations[start : start + step] = delta[0] + p[pair, x] * (gamma[0] - delta[0])
                    break
        return np.column_stack([players.totals((e - p) * sums.reshape(e.shape)), expectations[::n]])

    result = over_mixture(entities, mixture, score_pairs) + 0
    return Scores(result[:, :-1], result[0, -1])


def in_fractions(mixture: Mixture) -> Mixture:
    """The mixture with each number as the simple fraction that it stands for, such as 1/5 for 0.2."""
    exact = np.frompyfunc(lambda value: Fraction(value).limit_denominator(10**7), 1, 1)
    return Mixture(exact(mixture.rows), exact(mixture.shares))
