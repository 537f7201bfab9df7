"""The passes of `gradient.py` up and down an SDD."""

import numpy as np

from explorer.logic.sdd import Sdd
from explorer.model.players import Players
from explorer.runtime import threads
from explorer.runtime.lanes import LANES, LINE_BYTES, lane_rows
from explorer.shap.kernels.gradient import integrate, probabilities, ring_size


class SddPasses:
    """Runs the kernels on one SDD, on all cores. The room that they work in is made once for each."""

    def __init__(self, sdd: Sdd, players: Players) -> None:
        self.players = players
        self.arrays = sdd.blocks, sdd.starts, sdd.elements, sdd.root, players.grouped
        n_values = sdd.first + sdd.n_decisions
        n_slopes = sdd.first + ring_size(sdd.blocks, sdd.starts, sdd.elements, sdd.root, sdd.first)
        self.room = threads.Spares(lambda: (lane_rows(n_values), lane_rows(n_slopes)))
        self.memory = (n_values + n_slopes) * LINE_BYTES + 10 * sdd.size
        self.step = LANES * max(1, 2**19 // (n_values + 10 * sdd.n_features))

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

    def expected(self, q: np.ndarray) -> np.ndarray:
        """The probability of label 1, for each row of the variables' probabilities."""
        q = np.ascontiguousarray(q)

        def work(start: int, stop: int) -> np.ndarray:
            with self.room.borrow() as (value, _):
                return probabilities(*self.arrays, q[start:stop], value)

        return np.concatenate(list(threads.in_slices("Scoring", work, len(q), self.step, self.memory)))
