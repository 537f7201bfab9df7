"""Questions about the entities near one, for a network of any size: they are all tried, nearest first.

A *move* gives one player another value. An entity at distance d is d moves of different players away. Its first moves
are a *head* and the others a *tail*. The first layer's sums are linear, so one table of tails serves every head.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from explorer import budget
from explorer.errors import LimitError
from explorer.logic.compilers.as_network import network_of
from explorer.logic.gates import Gates
from explorer.model.distribution import Mixture
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.pipeline import Pipeline
from explorer.questions import counts
from explorer.questions.compiled_game import ALWAYS_COMPILED
from explorer.questions.counts import Count
from explorer.questions.diagram import player_diagram
from explorer.runtime import threads

T = TypeVar("T")
_SECONDS_TO_TALLY = 2e-6
"""One head with a block of tails."""
_QUICK = 2.0
"""Seconds. If trying the entities takes less, compiling is not tried first."""


@dataclass(frozen=True, eq=False)
class Moves:
    entity: np.ndarray
    players: np.ndarray
    """Each move's player. They never fall."""
    changes: np.ndarray
    """A row for each move: 1 where a feature turns on, and -1 where it turns off."""

    @classmethod
    def of(cls, entity: np.ndarray, players: Players, fixed: Collection[int] = ()) -> "Moves":
        """A feature flips, and a group changes to another category. The `fixed` players stay."""
        values = players.encode(entity[None])[0].astype(np.int8)
        owners, changes = [], []
        for player, members in enumerate(players.members):
            for variable in members:
                if player not in fixed and (len(members) == 1 or not values[variable]):
                    change = np.zeros_like(values)
                    change[list(members)] = -values[list(members)]
                    change[variable] = 1 - 2 * values[variable]
                    owners.append(player)
                    changes.append(change[: len(entity)])
        return cls(entity, np.array(owners, dtype=np.intp), np.array(changes, np.int8).reshape(-1, len(entity)))

    @cached_property
    def farthest(self) -> int:
        return len(np.unique(self.players))

    def after(self, moves: Sequence[int] | np.ndarray) -> np.ndarray:
        return (self.entity + self.changes[list(moves)].sum(axis=0)).astype(np.uint8)

    def sizes(self, radius: int) -> list[int]:
        """How many entities lie at each distance from 0 up to the radius."""
        sizes = [1] + [0] * min(radius, self.farthest)
        for ways in np.bincount(self.players).tolist():
            sizes = [same + ways * nearer for same, nearer in zip(sizes, [0, *sizes], strict=False)]
        return sizes

    def sets(self, size: int) -> np.ndarray:
        """A row for each way to make so many moves, in the order of their players."""
        sets, first_open = np.empty((1, 0), dtype=np.intp), np.zeros(1, dtype=np.intp)
        for _ in range(size):
            ways = len(self.players) - first_open
            budget.reserve(24 * size * ways.sum(), "listing the entities nearby")
            last = np.arange(ways.sum()) + np.repeat(first_open - (np.cumsum(ways) - ways), ways)
            sets = np.column_stack([np.repeat(sets, ways, axis=0), last])
            first_open = np.searchsorted(self.players, self.players[last], side="right")
        return sets


class Block(NamedTuple):
    """Some heads with some tails. The matrices have a row for each head and a column for each tail."""

    heads: np.ndarray
    tails: np.ndarray
    exists: np.ndarray
    """Whether the tail's players all come after the head's. Other pairs are no entities."""
    labels: list[np.ndarray]
    """From each network."""


def blocks_at(distance: int, networks: Sequence[Network], moves: Moves, use: Callable[[Block], T]) -> Iterator[T]:
    """What `use` makes of each block of the entities at a distance of at least 1. It runs on all cores."""
    from explorer.model.packed import BLOCK, pack

    heads, tails = moves.sets(distance // 2), moves.sets(distance - distance // 2)
    ends = moves.players[heads].max(axis=1, initial=-1)
    by_end = np.argsort(ends, kind="stable")
    heads, ends, entity = heads[by_end], ends[by_end], moves.entity[None]
    evaluators = []
    for network in networks:
        width = len(network.layers[0])
        budget.reserve(16 * width * (len(moves.players) + len(heads) + 2 * BLOCK), "trying the entities nearby")
        gains = network.gains(moves.changes)
        needs = network.needs(entity, entity) - sum(gains[column] for column in heads.T)
        evaluators.append((pack(network.later_layers, width), gains, needs))

    def work(start: int, stop: int) -> T:
        starts = moves.players[tails[start:stop, 0]]
        count = np.searchsorted(ends, starts[-1])
        labels = [
            packed.crossed(needs[:count], gains[tails[start:stop]].sum(axis=1)) for packed, gains, needs in evaluators
        ]
        return use(Block(heads[:count], tails[start:stop], ends[:count, None] < starts, labels))

    return threads.in_slices(
        f"Trying the entities at distance {distance}", work, len(tails), BLOCK, 8 * BLOCK * len(heads)
    )


def radius_within(seconds: float, network: Network, moves: Moves, radius: int) -> int:
    """How far, up to `radius`, all the entities can be tried in that time."""
    from explorer.model.packed import BLOCK, pack

    packed = pack(network.later_layers, len(network.layers[0]))
    most, total = BLOCK * seconds / (float(packed.most_seconds(np.zeros(1))[0]) + _SECONDS_TO_TALLY), 0
    for distance, count in enumerate(moves.sizes(min(radius, 64))):  # no time is enough for 2⁶⁴
        total += count
        if total > most and distance:
            return distance - 1
    return radius


# Counting.


def count(pipeline: Pipeline, mixture: Mixture, where: Gates | None, centre: np.ndarray, radius: int) -> Count:
    """As `counts.count`: on the diagram, or by trying the entities, whichever is in reach."""
    network, players = pipeline.classifier, pipeline.players
    if not isinstance(network, Network):
        return counts.count(pipeline.value(player_diagram), mixture, where, centre, radius)
    is_large = network.n_features > ALWAYS_COMPILED
    if not (is_large and radius_within(_QUICK, network, Moves.of(centre, players), radius) == radius):
        with suppress(LimitError):
            return counts.count(pipeline.value(player_diagram), mixture, where, centre, radius)
    return count_by_trying(network, players, mixture, None if where is None else network_of(where), centre, radius)


def count_by_trying(
    network: Network, players: Players, mixture: Mixture, where: Network | None, centre: np.ndarray, radius: int
) -> Count:
    moves, seconds = Moves.of(centre, players), budget.current().seconds
    if (reach := radius_within(seconds, network, moves, radius)) < radius:
        raise LimitError(
            f"trying every entity within {radius} flips would pass the time limit of {seconds:g} s; "
            f"a radius of {reach} fits"
        )
    networks = [network] if where is None else [network, where]
    odds = _Odds(moves, players, mixture.rows[0])

    def tally(block: Block) -> np.ndarray:
        """How many meet the condition and how many of them are models, and the same two by their odds."""
        met = block.exists if where is None else block.exists & block.labels[1]
        return np.array(
            [(np.count_nonzero(chosen), odds.total(block, chosen)) for chosen in (met, met & block.labels[0])]
        )

    none, labels = moves.sets(0), [each.predict(centre[None])[None] > 0 for each in networks]
    totals = tally(Block(none, none, np.ones((1, 1), dtype=bool), labels))
    for distance in range(1, min(radius, moves.farthest) + 1):
        totals += sum(blocks_at(distance, networks, moves, tally))
    entities, weights = totals.T
    if len(mixture.rows) > 1:  # a background, whose rows are entities
        rows = mixture.rows[:, : len(centre)].astype(np.uint8)
        met = (players.values(rows) != players.values(centre[None])).sum(axis=1) <= radius
        if where is not None:
            met &= where.predict(rows) > 0
        weights, unit = np.array([met, met & (network.predict(rows) > 0)]) @ mixture.shares, 1.0
    else:
        unit = odds.unit
    label_probability = min(float(weights[1] / weights[0]), 1.0) if weights[0] else None
    return Count(int(entities[0]), int(entities[1]), min(float(unit * weights[0]), 1.0), label_probability)


class _Odds:
    """Entities' probabilities with independent players, as multiples of a `unit`. Each move multiplies by its ratio.

    A player whose own value has no chance counts as 1 in the unit, and must be among those that move.
    """

    def __init__(self, moves: Moves, players: Players, p: np.ndarray) -> None:
        def chances(entities: np.ndarray) -> np.ndarray:
            """Of each player's value."""
            values = players.encode(entities)
            return players.totals(np.where(players.grouped, values * p, np.where(values, p, 1 - p)))

        own = chances(moves.entity[None])[0]
        new = chances((moves.entity + moves.changes).astype(np.uint8))[np.arange(len(moves.players)), moves.players]
        self._n_bound, self._is_bound = np.count_nonzero(own == 0), (own == 0)[moves.players]
        own = np.where(own == 0, 1, own)
        self.unit, self._ratios = float(own.prod()), new / own[moves.players]

    def total(self, block: Block, chosen: np.ndarray) -> float:
        if self._n_bound:
            in_head, in_tail = (self._is_bound[moves].sum(axis=1) for moves in (block.heads, block.tails))
            chosen = chosen & (in_head[:, None] + in_tail == self._n_bound)
        of_heads, of_tails = (self._ratios[moves].prod(axis=1) for moves in (block.heads, block.tails))
        if (of_tails == of_tails[0]).all():
            return float(of_heads @ chosen.sum(axis=1, dtype=np.uint16) * of_tails[0])
        return float(of_heads @ np.einsum("ht,t->h", chosen, of_tails))
