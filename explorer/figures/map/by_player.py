"""The map with a row for each player, so that it can stand in a table. A one-hot group takes a single step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from explorer import budget
from explorer.errors import InputError
from explorer.figures.colours import mix
from explorer.figures.map.terrain import shade
from explorer.figures.scene import Box, Dots, Layer, Lines, Mark, Stroke
from explorer.figures.style import Style
from explorer.logic.flows import flows_of, turns_of
from explorer.logic.obdd import Obdd
from explorer.logic.sdd import Sdd
from explorer.model.distribution import Mixture
from explorer.model.players import Players

_SPOTS = 400
"""Nodes whose chances are closer than one part in this many are drawn as one."""
_MOST_STEPS = 1500
"""Of more, those that carry the most entities are drawn."""
_LEAST_CHANCE = 0.01
"""A value that the distribution never draws is still a value that an entity can have, so it gets a thin line."""
_SHADES = 8


@dataclass(frozen=True, eq=False)
class PlayerMap:
    asked: tuple[Sequence[int], ...]
    """The features of each player, in the order in which the SDD asks them."""
    steps: np.ndarray
    """Each has a row of the table, the chances before and after it, and the share of entities that take it."""
    root: int
    feature: np.ndarray
    branch: np.ndarray
    """As in `Obdd`."""
    truth: np.ndarray

    def chances(self, entity: np.ndarray) -> tuple[float, ...]:
        """Of label 1: at first, and after each player's value is known."""
        nodes = [node := self.root]
        for features in self.asked:
            for x in features:
                node = self.branch[entity[x], node] if self.feature[node] == x else node
            nodes.append(node)
        return tuple(self.truth[nodes].tolist())


def player_map(sdd: Sdd, players: Players, mixture: Mixture) -> PlayerMap:
    if not turns_of(sdd, players):
        raise InputError("this SDD doesn't ask the players one after the other")
    flows, obdd = flows_of(sdd, players, mixture), Obdd(sdd)
    asked = tuple(sdd.vtree.order[turn.levels.start : turn.levels.stop] for turn in flows.turns)
    p, spot = mixture.shares @ mixture.rows, np.rint(flows.truth * _SPOTS).astype(np.int64)
    nodes, shares, steps = np.array([sdd.root]), np.ones(1), [np.empty((0, 4))]
    for row, (turn, features) in enumerate(zip(flows.turns, asked, strict=True)):
        budget.tick("Mapping the SDD")
        values = list(_values(features, players.members[turn.player], p))
        ends = np.concatenate([obdd.follow(nodes, features, bits)[-1] for bits, _ in values])
        carried = np.concatenate([shares * max(chance, _LEAST_CHANCE) for _, chance in values])
        carried /= carried.sum()
        pairs, totals = _summed(np.tile(spot[nodes], len(values)) * (_SPOTS + 1) + spot[ends], carried)
        kept = np.argsort(-totals, kind="stable")[: max(_MOST_STEPS // len(asked), 2)]
        before, after = np.divmod(pairs[kept], _SPOTS + 1)
        steps.append(np.column_stack([np.full(len(kept), row), before / _SPOTS, after / _SPOTS, totals[kept]]))
        nodes, shares = _summed(ends, carried)
    return PlayerMap(asked, np.vstack(steps), sdd.root, obdd.feature, obdd.branch, flows.truth)


def _values(features: Sequence[int], members: Sequence[int], p: np.ndarray) -> Iterator[tuple[list[int], float]]:
    """Each value of a player, as the bits of its features, with its probability."""
    for variable in members:
        yield [int(feature == variable) for feature in features], p[variable]
    if len(members) == 1:
        yield [0], 1 - p[members[0]]


def _summed(keys: np.ndarray, amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, places = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(places, amounts)


@lru_cache(maxsize=4)
def every_path(places: PlayerMap, plot: Box, style: Style) -> Layer:
    """The same for every entity. The chance runs across the plot, and each player's step goes down its row."""
    c, unit, pitch = style.colours, style.unit, plot.height / len(places.asked)
    rows, before, after, shares = places.steps.T
    xs, top = plot.left + plot.width * np.column_stack([before, after]), plot.top + pitch * rows
    ends = np.column_stack([xs[:, 0], top, xs[:, 1], top + pitch])
    weights, shades = np.clip(np.round(np.log2(np.maximum(shares, 1e-9))), -8, -1), np.round(after * _SHADES)
    marks: list[Mark] = []
    for weight, step in np.unique(np.column_stack([weights, shades]), axis=0).tolist():
        colour = mix(c.dim, shade(step / _SHADES, c), 0.7)
        batch, width = ends[(weights == weight) & (shades == step)], unit * max(3.6 * 2 ** (weight / 2), 0.8)
        marks.append(Lines(batch, colour, width, 0.68 + 0.05 * weight))

    stops, place = np.unique(np.column_stack([rows + 1, after]), axis=0, return_inverse=True)
    radii = np.minimum(unit * (1.3 + 4.2 * np.sqrt(np.bincount(place.ravel(), shares))), pitch / 4)
    circles = np.column_stack([plot.left + plot.width * stops[:, 1], plot.top + pitch * stops[:, 0], radii])
    shades = np.round(stops[:, 1] * 2 * _SHADES) / (2 * _SHADES)
    marks += [Dots(circles[shades == step], shade(step, c)) for step in np.unique(shades).tolist()]
    return Layer(marks, Box.around(np.round(plot.grown(7 * unit).corners).tolist()))


def own_path(chances: Sequence[float], plot: Box, style: Style) -> list[Mark]:
    """The entity's, in ink with a pale outline."""
    c, unit = style.colours, style.unit
    xs, ys = plot.left + plot.width * np.array(chances), np.linspace(plot.top, plot.bottom, len(chances))
    points = tuple(zip(xs.tolist(), ys.tolist(), strict=True))
    return [
        Stroke(points, c.paper, 5 * unit, key="outline"),
        Stroke(points, c.text, 2.5 * unit, key="path"),
        Dots(np.column_stack([xs, ys, np.full(len(xs), 3.8 * unit)]), c.text, c.paper, unit, key="stops"),
    ]
