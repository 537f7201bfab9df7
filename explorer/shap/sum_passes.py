"""The passes of `gradient.py` for a class's score: those of each last hidden neuron, weighted and added up."""

from itertools import chain

import numpy as np

from explorer import budget
from explorer.model.players import Players
from explorer.runtime import threads
from explorer.shap.kernels.sums import TAIL, integrate
from explorer.shap.neuron_sum import Compiled, NeuronSum
from explorer.shap.passes import SddPasses
from explorer.shap.quadrature import gauss_legendre

_NUMBERS_AT_ONCE = 2**20


class SumPasses:
    def __init__(self, total: NeuronSum, players: Players) -> None:
        self.total, self.players = total, players
        # A single feature's outcomes are its 0, whose column follows all the variables, and its 1.
        outcomes = [own if len(own) > 1 else (players.n_variables + own[0], own[0]) for own in players.members]
        self.firsts = np.cumsum([0, *map(len, outcomes)])
        self.outcomes = np.fromiter(chain.from_iterable(outcomes), dtype=np.int64)

    def integrals(self, e: np.ndarray, p: np.ndarray, points: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each pair, the weighted sum of each player's effects at the points."""
        result = self._of_sums(e, p, points, weights)[:, :-1]
        for part in self.total.compiled:
            passes = SddPasses(part.sdd, part.players)
            for pairs in _slices(len(e), part):
                own = passes.integrals(_seen(e[pairs], part), _seen(p[pairs], part), points, weights)
                own = own.reshape(-1, *part.seats.shape) * part.weights[:, None]
                np.add.at(result, (pairs[:, None, None], part.seats), own)
        return result + 0.0  # no -0.0

    def expected(self, q: np.ndarray) -> np.ndarray:
        """The mean score, for each row of the variables' probabilities."""
        result = self.total.constant + self._of_sums(q, q, *gauss_legendre(1))[:, -1]
        for part in self.total.compiled:
            passes = SddPasses(part.sdd, part.players)
            for rows in _slices(len(q), part):
                result[rows] += passes.expected(_seen(q[rows], part)).reshape(len(rows), -1) @ part.weights
        return result

    def _of_sums(self, e: np.ndarray, p: np.ndarray, points: np.ndarray, weights: np.ndarray) -> np.ndarray:
        neurons, result = self.total.summed, np.zeros((len(e), len(self.players) + 1))
        if not (count := len(neurons.needs)):
            return result
        e, p = (np.ascontiguousarray(np.hstack([rows, 1 - rows]), dtype=float) for rows in (e, p))

        def work(start: int, stop: int) -> tuple[int, np.ndarray]:
            return start // count, integrate(neurons, self.firsts, self.outcomes, e, p, points, weights, start, stop)

        owners = np.repeat(np.arange(count), np.diff(neurons.wires))
        band = np.sqrt(2 * TAIL * np.bincount(owners, neurons.values**2.0, count).max()) + 1
        cells = int(band * max(np.diff(neurons.seats).max(), 1))
        step = max(1, 2**25 // (cells * len(points)))
        for pair, part in threads.in_slices("Scoring", work, len(e) * count, step, 10 * cells):
            result[pair : pair + len(part)] += part
        return result


def _slices(n_rows: int, part: Compiled) -> list[np.ndarray]:
    budget.tick("Scoring")
    step = max(1, _NUMBERS_AT_ONCE // part.variables.size)
    return [np.arange(start, min(start + step, n_rows)) for start in range(0, n_rows, step)]


def _seen(rows: np.ndarray, part: Compiled) -> np.ndarray:
    """What each of the neurons sees of each row."""
    return rows[:, part.variables].reshape(-1, part.variables.shape[1])
