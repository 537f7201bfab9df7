"""The steps of the map in other orders of the players. Their mean over all orders is Shap."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from explorer import budget
from explorer.errors import LimitError
from explorer.logic.leaves import leaf_values
from explorer.logic.sdd import Sdd
from explorer.model.distribution import Mixture
from explorer.model.entities import distinct
from explorer.model.players import Players

ALL_UP_TO = 6
"""Players whose orders are all tried."""
MOST_ORDERS, _FEWEST_ORDERS = 400, 8
_MOST_VISITS = 300_000_000
"""Of the SDD's elements. That is about a second."""


@dataclass(frozen=True, eq=False)
class Orders:
    players: np.ndarray
    """A row per order, with the players from first to last. The first row has them as they stand."""
    steps: np.ndarray
    """A row per order, a column per player."""
    complete: bool
    """Whether these are all the orders, and not a sample."""


def steps_in_orders(game: Sdd, players: Players, entity: np.ndarray, mixture: Mixture) -> Orders:
    """`game` is the SDD over the players' variables, which holds only where each group has one category."""
    players.check(entity[None])
    n = len(players)
    affordable = _MOST_VISITS // ((game.first + game.size) * len(mixture.rows))
    count = MOST_ORDERS if 2**n <= affordable else min(MOST_ORDERS, affordable // n)
    complete = n <= ALL_UP_TO and 2**n <= affordable
    if complete:
        orders = np.array(list(permutations(range(n))))
        np.random.default_rng(0).shuffle(orders[1:])  # so that the first few are a fair sample
    elif count >= _FEWEST_ORDERS:
        some = np.random.default_rng(0).permuted(np.tile(np.arange(n), (count // 2, 1)), axis=1)
        some[0] = np.arange(n)
        orders = np.vstack([some, some[:, ::-1]])  # an order and its reverse tend to err in opposite directions
    else:
        raise LimitError("the SDD is too large to walk in many orders")

    turn = np.argsort(orders, axis=1)
    coalitions = turn[:, None, :] < np.arange(n + 1)[None, :, None]  # by order, size and player
    unique, places = distinct(coalitions.reshape(-1, n).astype(np.uint8))
    v = _worths(game, players, entity, mixture, unique)[places].reshape(len(orders), n + 1)
    return Orders(orders, np.take_along_axis(np.diff(v, axis=1), turn, axis=1), complete)


def chances_in_order(
    game: Sdd, players: Players, entity: np.ndarray, mixture: Mixture, order: Sequence[int], stops: Sequence[int]
) -> list[float]:
    """For each stop, the chance of label 1 when that many players of the order are known."""
    players.check(entity[None])
    coalitions = np.argsort(order)[None, :] < np.array(stops)[:, None]
    return _worths(game, players, entity, mixture, coalitions).clip(0, 1).tolist()


def _worths(game: Sdd, players: Players, entity: np.ndarray, mixture: Mixture, coalitions: np.ndarray) -> np.ndarray:
    """v(S) for each row, which says of each player whether it is in S."""
    player_of = np.empty(players.n_variables, dtype=np.int64)
    for k, members in enumerate(players.members):
        player_of[list(members)] = k
    own_values, n_rows = players.encode(entity[None]), len(mixture.rows)
    v, total, step = np.zeros(len(coalitions)), len(coalitions) * n_rows, game.batch(8)
    for start in range(0, total, step):
        budget.tick("Telling the values", start / total)
        coalition, row = np.divmod(np.arange(start, min(start + step, total)), n_rows)
        q = np.where(coalitions[coalition][:, player_of], own_values, mixture.rows[row]).T
        negative = np.where(players.grouped[:, None], 1.0, 1 - q)  # a category's probability is on its literal alone
        expected = game.fold(leaf_values(0, 1, negative, q), np.add, np.multiply)[game.root]
        np.add.at(v, coalition, expected * mixture.shares[row])
    return v
