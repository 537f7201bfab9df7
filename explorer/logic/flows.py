"""How the entities of a distribution flow through an SDD.

An entity passes through the nodes on its path: the root, and from each node the prime that holds and the sub beside it.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np

from explorer import budget
from explorer.logic.leaves import FALSE, TRUE, leaf_values
from explorer.logic.obdd import Obdd
from explorer.logic.sdd import Sdd
from explorer.model.distribution import Mixture
from explorer.model.players import Players

_DOING = "Mapping the SDD"
_MOST_VISITS = 20_000_000
"""Of elements, for the combinations of categories where a vtree pulls the one-hot groups apart."""
_FEWEST_COMBINATIONS = 64
_TINY = np.finfo(float).tiny

Choice = tuple[list[int], float]
"""One value of a player, as the bits of its features, with its probability."""


@dataclass(frozen=True)
class Turn:
    """A player, and the levels of a right-linear SDD that test its features."""

    player: int
    levels: range


@dataclass(frozen=True, eq=False)
class Flows:
    """A leaf counts as passed only where it gives the label, and not as a prime."""

    truth: np.ndarray
    """By node: the probability that its function is true."""
    flow: np.ndarray
    """By node: the share of entities that pass through it."""
    ones: np.ndarray
    """By node: the share of entities that pass through it and have label 1."""
    carried: np.ndarray
    """By element: the share of entities that take it."""
    estimated: bool = False
    turns: tuple[Turn, ...] = ()
    """The players in the order in which the SDD asks them. Empty if it has no such order."""


def flows_of(sdd: Sdd, players: Players, mixture: Mixture) -> Flows:
    budget.reserve(100 * (sdd.first + sdd.size), "the map")
    turns = turns_of(sdd, players)
    if len(mixture.rows) > 1:
        flows = _over_rows(sdd, mixture.rows[:, : sdd.n_features], mixture.shares)
    elif turns:
        flows = _player_by_player(sdd, players, turns, mixture.rows[0])
    else:
        flows = _over_categories(sdd, players, mixture.rows[0])
    return replace(flows, turns=tuple(turns))


def turns_of(sdd: Sdd, players: Players) -> list[Turn]:
    if not sdd.vtree.is_right_linear:
        return []
    player_of = players.player_of.tolist()
    asked = [player_of[feature] for feature in sdd.vtree.order]
    starts = [level for level, player in enumerate(asked) if level == 0 or player != asked[level - 1]]
    if len(starts) != len(players):  # another player stands among a group's members
        return []
    return [Turn(asked[start], range(start, stop)) for start, stop in pairwise([*starts, len(asked)])]


def _choices(features: Sequence[int], members: Sequence[int], p: np.ndarray) -> list[Choice]:
    """The values that a player can take. `members` are its variables, and `p` has their probabilities."""
    if len(members) == 1:
        choices = [([0], 1 - p[members[0]]), ([1], p[members[0]])]
    else:
        choices = [([int(feature == category) for feature in features], p[category]) for category in members]
    return [(bits, float(chance)) for bits, chance in choices if chance > 1e-15]


def _player_by_player(sdd: Sdd, players: Players, turns: Sequence[Turn], p: np.ndarray) -> Flows:
    """The players are independent, so one pass up gives the probabilities and one pass down the flows."""
    obdd, members = Obdd(sdd), players.members
    tested = {turn: sdd.vtree.order[turn.levels.start : turn.levels.stop] for turn in turns}
    choices = {turn: _choices(tested[turn], members[turn.player], p) for turn in turns}
    count = sdd.first + sdd.n_decisions

    truth = np.zeros(count)
    truth[TRUE] = 1
    for turn in reversed(turns):
        budget.tick(_DOING)
        nodes = obdd.testing(tested[turn])
        truth[nodes] = sum(chance * truth[obdd.follow(nodes, tested[turn], bits)[-1]] for bits, chance in choices[turn])

    arriving, ones, leaving = np.zeros(count), np.zeros(count), np.zeros((count, 2))
    arriving[sdd.root] = 1  # `leaving` has the branch for 1 first, as the elements do
    for turn in turns:
        budget.tick(_DOING)
        nodes = obdd.testing(tested[turn])
        nodes = nodes[arriving[nodes] > 0]
        for bits, chance in choices[turn]:
            *places, exits = obdd.follow(nodes, tested[turn], bits)
            share = np.maximum(chance * arriving[nodes], _TINY)  # rare is not impossible
            share_of_ones = share * truth[exits]
            np.add.at(arriving, exits, share)
            for x, bit, here in zip(tested[turn], bits, places, strict=True):
                asked = obdd.feature[here] == x
                np.add.at(leaving[:, 1 - bit], here[asked], share[asked])
                np.add.at(ones, here[asked], share_of_ones[asked])

    flow = np.add(leaving[:, 0], leaving[:, 1], out=arriving)
    return _with_labels(sdd, truth, flow, ones, carried=leaving[sdd.first :].ravel())


def _with_labels(
    sdd: Sdd, truth: np.ndarray, flow: np.ndarray, ones: np.ndarray, carried: np.ndarray, estimated: bool = False
) -> Flows:
    """Every entity ends at ⊥ or ⊤."""
    truth[TRUE] = 1  # the shares of a table may sum to a hair less
    base = min(truth[sdd.root], 1)
    flow[FALSE], flow[TRUE] = 1 - base, base
    ones[FALSE], ones[TRUE] = 0, base
    return Flows(truth, flow, ones, carried, estimated)


# Any vtree, and any mixture of distributions in which the features are independent.


def _over_categories(sdd: Sdd, players: Players, p: np.ndarray) -> Flows:
    """Once each group's category is fixed, the features are independent. Too many combinations are sampled."""
    features = [list(group.members) for group in players.groups]
    choices = [_choices(own, members, p) for own, members in zip(features, players.categories, strict=True)]
    most = max(_FEWEST_COMBINATIONS, _MOST_VISITS // (sdd.first + sdd.size + 1000))
    estimated = math.prod(map(len, choices)) > most
    combinations = list(_drawn(choices, most) if estimated else product(*choices))
    rows = np.tile(p[: sdd.n_features], (len(combinations), 1))
    for row, combination in zip(rows, combinations, strict=True):
        for own, (bits, _) in zip(features, combination, strict=True):
            row[own] = bits
    if estimated:
        shares = np.full(most, 1 / most)
    else:
        shares = np.array([math.prod(chance for _, chance in combination) for combination in combinations], float)
    return _over_rows(sdd, rows, shares, estimated)


def _drawn(choices: Sequence[Sequence[Choice]], count: int) -> Iterator[tuple[Choice, ...]]:
    rng = np.random.default_rng(0)
    columns = []
    for options in choices:
        chances = np.array([chance for _, chance in options])
        columns.append([options[k] for k in rng.choice(len(options), count, p=chances / chances.sum())])
    return zip(*columns, strict=True)


def _over_rows(sdd: Sdd, rows: np.ndarray, shares: np.ndarray, estimated: bool = False) -> Flows:
    count = sdd.first + sdd.n_decisions
    totals = [np.zeros(count), np.zeros(count), np.zeros(count), np.zeros(sdd.size)]
    step = sdd.batch(16)
    for start in range(0, len(rows), step):
        budget.tick(_DOING, start / len(rows))
        for total, part in zip(totals, _by_row(sdd, rows[start : start + step].T.astype(float)), strict=True):
            total += part @ shares[start : start + step]
    truth, flow, ones, carried = totals
    return _with_labels(sdd, truth, flow, ones, carried, estimated)


def _by_row(sdd: Sdd, q: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The arrays of `Flows`, with a column for each column of feature probabilities in q.

    On the way down, each node gathers three probabilities that concern only the features outside it:
    that it gives the label; that it lies in a prime which is taken if the node is true; and that it is
    passed with label 1 if it is true, which is the root's derivative with respect to it.
    """
    truth = sdd.fold(leaf_values(0, 1, 1 - q, q), np.add, np.multiply)
    gives_label, in_prime, slope = np.zeros((3, *truth.shape))
    gives_label[sdd.root] = slope[sdd.root] = 1
    carried = np.zeros((sdd.size, q.shape[1]))
    for start, stop, _ in sdd.blocks[::-1].tolist():
        starts = sdd.starts[start : stop + 1].astype(np.int64)
        own = slice(starts[0], starts[-1])
        node = np.repeat(np.arange(start, stop) + sdd.first, np.diff(starts))
        prime, sub = sdd.elements[own].T.astype(np.int64)
        taken_if_prime_holds = gives_label[node] + in_prime[node] * truth[sub]
        carried[own] = truth[prime] * taken_if_prime_holds
        _add_rows(in_prime, prime, taken_if_prime_holds)
        _add_rows(slope, prime, slope[node] * truth[sub])
        for gathered in (gives_label, in_prime, slope):
            _add_rows(gathered, sub, gathered[node] * truth[prime])
    in_prime[: sdd.first] = 0
    slope[: sdd.first] = gives_label[: sdd.first]
    return truth, gives_label + in_prime * truth, slope * truth, carried


def _add_rows(table: np.ndarray, rows: np.ndarray, values: np.ndarray) -> None:
    """table[rows] += values, where a row may come twice. numpy is far quicker at that on a flat array."""
    width = table.shape[1]
    np.add.at(table.reshape(-1), (rows[:, None] * width + np.arange(width)).ravel(), values.ravel())
