"""An order of a CNF's variables in which its right-linear SDD stays small.

Cut the order anywhere. A variable before the cut is open if it shares a clause with one after it. The diagram has
to remember only the open variables, so with w of them it has at most 2^w nodes at that cut. The least possible w is
the pathwidth of the CNF's primal graph, which is NP-hard to find: we are greedy, from a few starts.
"""

import numpy as np

from explorer import budget

_MAX_WORK = 2 * 10**9
"""Literals × variables. Past this, nearly all variables share a clause and no order is better than another."""


def order_of(present: np.ndarray) -> tuple[int, ...]:
    """`present` is not 0 where a clause has a variable. Their own order stays unless it is far worse."""
    n = present.shape[1]
    own = tuple(range(n))
    if np.count_nonzero(present) * n > _MAX_WORK:
        return own
    neighbours = _primal_graph(present)
    by_degree = np.argsort(neighbours.sum(axis=1), kind="stable")
    tries = min(n, max(1, 4000 // n))
    starts = by_degree[:: n // tries]
    best = min(_fewest_open(neighbours, starts), key=lambda order: _bound(neighbours, order))
    return best if _bound(neighbours, best) + 2 < _bound(neighbours, own) else own


def _primal_graph(present: np.ndarray) -> np.ndarray:
    """Whether each two variables share a clause."""
    n, by_clause = present.shape[1], np.packbits(present, axis=1)
    packed = np.empty((n, by_clause.shape[1]), dtype=np.uint8)
    for byte, first in enumerate(range(0, n, 8)):
        budget.tick("Ordering the variables", 0)
        near = by_clause[by_clause[:, byte] != 0]  # the clauses with any of these eight
        for variable in range(first, min(first + 8, n)):
            packed[variable] = np.bitwise_or.reduce(near[near[:, byte] & (128 >> variable % 8) != 0], axis=0)
    neighbours = np.unpackbits(packed, axis=1, count=n).view(bool)
    np.fill_diagonal(neighbours, False)
    return neighbours


def _bound(neighbours: np.ndarray, order: tuple[int, ...]) -> float:
    """log₂ of the bound on the diagram's size: the sum of 2^w over all cuts."""
    n, places = len(order), np.arange(len(order))
    place_of = np.argsort(order).astype(np.int16)
    last_neighbour = np.maximum((neighbours * place_of).max(axis=1), place_of)
    closed = np.cumsum(np.bincount(last_neighbour, minlength=n))
    return float(np.logaddexp2.reduce((places + 1 - closed).astype(float)))


def _fewest_open(neighbours: np.ndarray, starts: np.ndarray) -> list[tuple[int, ...]]:
    """Each time, place the variable that leaves the fewest open. Ties go to one with many neighbours in place.

    The orders from all starts grow side by side, each in a row.
    """
    n, each = len(neighbours), np.arange(len(starts))
    placed = np.zeros((len(starts), n), dtype=bool)
    degree = neighbours.sum(axis=1)
    waiting = np.tile(degree, (len(starts), 1))  # each variable's neighbours that are not placed yet
    closes = np.zeros_like(waiting)  # the open variables that wait for this one alone
    steps, variables = [], starts
    for step in range(n):
        if step % 256 == 255:
            budget.tick("Ordering the variables", step / n)
        steps.append(variables)
        placed[each, variables] = True
        touched = neighbours[variables]
        waiting -= touched
        touched[each, variables] = True
        for row, closing in np.argwhere(touched & placed & (waiting == 1)).tolist():
            closes[row] += neighbours[closing]

        in_place = degree - waiting
        growth = (waiting > 0) - closes
        cost = growth + np.where(in_place == 0, 0.5, -0.01 * in_place) + 0.005 * waiting
        variables = np.where(placed, np.inf, cost).argmin(axis=1)
    return list(map(tuple, np.transpose(steps).tolist()))
