"""Exact scores against a background, for a network of any size or on real numbers.

v(S) is the mean over the background's rows, so each row is a game of its own. In it, a player that has the same values
in the row and in the entity is a dummy: it scores 0, and changes no other score. So only the players that differ
count, and the fast evaluator goes through all their coalitions. For a class's score, it counts those of each last
hidden neuron.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import chain

import numpy as np

from explorer import budget
from explorer.model.entities import EntityTable
from explorer.model.network import Network
from explorer.model.packed import INNER, MAX_SWITCHES, pack
from explorer.model.real import RealNetwork
from explorer.model.score import ClassScore
from explorer.model.switches import differing
from explorer.shap.definition import Scores, coalition_weights
from explorer.shap.kernels.gains import Listeners, gains_of
from explorer.shap.kernels.tally import MASKS, tally

_NUMBERS_AT_ONCE = 2**21
_PAIRS_SAMPLED = 2**10
_SECONDS_PER_WEIGHT = 2e-10
"""To work out what a switch adds to the first layer's sums."""
_SECONDS_PER_TALLY = 5e-7
"""To count one output's coalitions in a block."""


class Coalitions:
    """A network with one output or a class's score, players as their features, and a background. The rest is held."""

    def __init__(
        self, subject: Network | RealNetwork | ClassScore, members: Sequence[Sequence[int]], background: EntityTable
    ):
        self.subject, self.members, self.background = subject, members, background
        if isinstance(subject, ClassScore):
            network, layers = subject.network, subject.network.later_layers[:-1]
            self.worth, self.constant = subject.weights, subject.constant
        else:
            network, layers = subject, subject.later_layers
            self.worth, self.constant = np.ones(1), 0.0
        self.network = network
        self.rows, self.times = background.bits, background.counts.astype(np.int64)
        self.total = background.masses.sum()
        self.player_of = np.full(network.n_features, -1)
        self.player_of[list(chain.from_iterable(members))] = np.repeat(range(len(members)), list(map(len, members)))
        self.width = network.later.n_features if isinstance(network, RealNetwork) else len(network.layers[0])
        self.later = pack(layers, self.width)

    def over(self, members: Sequence[Sequence[int]]) -> "Coalitions":
        """With other players."""
        return Coalitions(self.subject, members, self.background)

    def seconds(self, entities: np.ndarray) -> float:
        """A cautious estimate for them all. It is infinite if one row alone would pass the time limit."""
        total, limit, some = 0.0, budget.current().seconds, entities
        if self._most_seconds(np.array(len(self.members))) <= limit:  # no row can pass it, so a sample will do
            some = entities[:: max(1, len(entities) * len(self.rows) // _PAIRS_SAMPLED)]
        for owners, _, on, off in self._pairs(some):
            budget.tick("Comparing the entities with the background", owners[0] / len(some))
            differs = differing(on, off, self.members)
            counts = differs.sum(axis=1)
            seconds = self._most_seconds(counts)
            for pair in np.argsort(-seconds)[: np.count_nonzero(seconds > limit)]:
                seconds[pair] = self._seconds_for(on[pair], off[pair], np.flatnonzero(differs[pair]))
                if seconds[pair] > limit:
                    return np.inf
            total += seconds.sum() + counts.sum() * self.width * min(len(self.player_of), 1000) * _SECONDS_PER_WEIGHT
        return total * len(entities) / max(1, len(some))

    def _most_seconds(self, n_players: np.ndarray) -> np.ndarray:
        return self.later.most_seconds(n_players) + self._seconds_to_tally(n_players)

    def _seconds_for(self, on: np.ndarray, off: np.ndarray, players: np.ndarray) -> float:
        if len(players) > MAX_SWITCHES:
            return np.inf
        gains = self._gains(on[None], off[None], players[None])[0]
        return self.later.seconds(gains) + float(self._seconds_to_tally(np.array(len(players))))

    def _seconds_to_tally(self, n_players: np.ndarray) -> np.ndarray:
        """Beyond the one output that the evaluator's own estimate allows for."""
        return 2.0 ** np.clip(n_players - INNER, 0, 100) * (len(self.worth) - 1) * _SECONDS_PER_TALLY

    def scores(self, entities: np.ndarray, index: str = "shap") -> Scores:
        n = len(self.members)
        budget.reserve(16 * len(entities) * (n + 1), f"the scores of {len(entities):,} entities")
        values, bases = np.zeros((len(entities), n)), np.zeros(len(entities))
        for owners, players, counts, weights in self._counts(entities, by_pairs=False):
            own = (self.worth @ _scores(counts[:, :, -1], index))[:, : players.shape[1]]
            np.add.at(values, (owners[:, None], players), weights[:, None] * own)
            np.add.at(bases, owners, weights * (counts[:, :, -1, 0, -1] @ self.worth))
        return Scores(values / self.total, bases / self.total + self.constant)

    def interactions(self, entities: np.ndarray) -> np.ndarray:
        n = len(self.members)
        budget.reserve(16 * len(entities) * n * n, "the interaction values")
        result = np.zeros((len(entities), n, n))
        for owners, players, counts, weights in self._counts(entities, by_pairs=True):
            by_output = _interactions(counts.reshape(-1, *counts.shape[2:]))[:, : players.shape[1], : players.shape[1]]
            own = np.tensordot(self.worth, by_output.reshape(*counts.shape[:2], *by_output.shape[1:]), (0, 1))
            places = owners[:, None, None], players[:, :, None], players[:, None, :]
            np.add.at(result, places, weights[:, None, None] * own / self.total)
        return result

    def _pairs(self, entities: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """Some pairs of an entity and a row at a time: the entity's number, the row's, and the two ends."""
        total, step = len(entities) * len(self.rows), max(1, _NUMBERS_AT_ONCE // len(self.player_of))
        for start in range(0, total, step):
            owners, rows = np.divmod(np.arange(start, min(start + step, total)), len(self.rows))
            on, off = entities.take(owners, axis=0), self.rows.take(rows, axis=0)
            if (self.player_of < 0).any():
                off = np.where(self.player_of >= 0, off, on)
            if isinstance(self.network, RealNetwork):
                on, off = self.network.entered(on), self.network.entered(off)
            yield owners, rows, on, off

    @cached_property
    def _listeners(self) -> Listeners:
        return Listeners.of(self.network)

    def _gains(self, on: np.ndarray, off: np.ndarray, players: np.ndarray) -> np.ndarray:
        """By pair, first-layer neuron and player."""
        changes = np.subtract(on, off, dtype=self._listeners.gains.dtype, order="C", casting="unsafe")
        return gains_of(self._listeners, self.width, self.player_of, np.ascontiguousarray(players), changes)

    def _counts(self, entities: np.ndarray, by_pairs: bool) -> Iterator[tuple[np.ndarray, ...]]:
        """Some games with equally many players: their entities, their players, the kernel's counts and their weights.

        The kernel counts in whole numbers. So a row with a weight is counted once and by itself, and weighed later.
        """
        done, total, given = 0, len(entities) * len(self.rows), self.background.weights
        for owners, rows, on, off in self._pairs(entities):
            ones = np.ones(len(rows), dtype=np.int64)
            times, weights = (self.times[rows], ones) if given is None else (ones, given[rows])
            differs = differing(on, off, self.members)
            sizes = np.maximum(differs.sum(axis=1), min(INNER, len(self.members)))  # dummies fill a block
            for k in np.unique(sizes).tolist():
                alike = np.flatnonzero(sizes == k)
                numbers = k * max(len(self.player_of), self.width, len(self.worth) * k * (k if by_pairs else 1))
                step = max(1, _NUMBERS_AT_ONCE // 4 // numbers)
                for some in np.split(alike, range(step, len(alike), step)):
                    # An entity's rows share their counts, as long as they have the same players and no weights.
                    is_new = (np.diff(owners[some], prepend=-1) != 0) | (given is not None)
                    if k == len(self.members):
                        players = np.tile(np.arange(k), (len(some), 1))
                    else:
                        players = np.sort(np.argsort(~differs[some], axis=1, kind="stable")[:, :k])
                        is_new[1:] |= (players[1:] != players[:-1]).any(axis=1)
                    ends = on.take(some, axis=0), off.take(some, axis=0)
                    gains, needs = self._gains(*ends, players), self.network.needs(*ends)
                    with budget.part(done / total, (done := done + len(some)) / total):
                        counts = self._tally(gains, needs, np.cumsum(is_new) - 1, times[some], by_pairs)
                    yield owners[some][is_new], players[is_new], counts, weights[some][is_new]

    def _tally(
        self, gains: np.ndarray, needs: np.ndarray, slots: np.ndarray, times: np.ndarray, by_pairs: bool
    ) -> np.ndarray:
        """The counts by slot and output."""
        k, n_outputs = max(gains.shape[2], INNER), len(self.worth)
        shape = (n_outputs, k + 1 if by_pairs else 1, k + 1, k + 1)
        budget.reserve(64 * math.prod(shape), "counting the coalitions")

        def count(games: slice, start: int, words: np.ndarray) -> tuple[int, np.ndarray]:
            first, last = slots[games.start], slots[games.stop - 1]
            part = np.zeros((last - first + 1, *shape), dtype=np.int64)
            # The kernel takes each output for a game of its own.
            labels = np.ascontiguousarray(words.swapaxes(1, 2)).reshape(-1, words.shape[1], words.shape[3])
            places = ((slots[games, None] - first) * n_outputs + np.arange(n_outputs)).ravel()
            tally(labels, start, MASKS, places, np.repeat(times[games], n_outputs), part.reshape(-1, *shape[1:]))
            return first, part

        counts = np.zeros((slots[-1] + 1, *shape), dtype=np.int64)
        for first, part in self.later.coalitions("Going through the coalitions", gains, needs, count):
            counts[first : first + len(part)] += part
        return counts


@cache
def _weights(n: int, index: str) -> np.ndarray:
    return np.array(coalition_weights(n, index), dtype=float)


def _scores(counts: np.ndarray, index: str) -> np.ndarray:
    """From counts[…, size, player]. The sums of v(S + i) - v(S) over each size are whole, so a dummy gets just 0."""
    with_player, without = counts[..., :-1], counts[..., -1:] - counts[..., :-1]
    return _weights(counts.shape[-1] - 1, index) @ (with_player[..., 1:, :] - without[..., :-1, :])


def _interactions(counts: np.ndarray) -> np.ndarray:
    """From counts[game, j, size, i]. A pair's effect is split in two, and row i sums to i's score."""
    n = counts.shape[3] - 1
    both = counts[:, :-1, :, :-1]
    with_i, with_j = counts[:, -1:, :, :-1], counts[:, :-1, :, -1:]
    just_one, neither = with_i + with_j - 2 * both, counts[:, -1:, :, -1:] - with_i - with_j + both
    effects = _weights(n - 1, "shap") @ (both[:, :, 2:] - just_one[:, :, 1:-1] + neither[:, :, :-2]) / 2
    effects[:, range(n), range(n)] = 0
    effects[:, range(n), range(n)] = _scores(counts[:, -1], "shap") - effects.sum(axis=2)
    return effects
