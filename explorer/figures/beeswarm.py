"""A whole table's scores: each player's mean |score| beside a dot for every entity.

A row's target is its player's name, and a dot's is its row of the table.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from explorer import words
from explorer.figures.compose import Swatch
from explorer.figures.headings import body_style
from explorer.figures.parts import first_fitting, inner, name_texts, stripes
from explorer.figures.scene import Box, Dots, Hotspot, Layer, Mark, Point, Rect, Scene, Size, Stroke, Text
from explorer.figures.style import Style
from explorer.model.features import Group
from explorer.model.players import Players
from explorer.shap.explanation import Explanation

MAX_DOTS = 1000
"""Distinct entities that are drawn. The means use all."""
MAX_PLAYERS = 30
_BITS = (Swatch("it is 0", "no", "ring"), Swatch("the feature is 1", "yes", "dot"))
_NONE = Swatch("empty, or none of these", "dim", "dot", 0.45)
_LEVELS = ("lowest bin", "middle", "highest bin")
_CATEGORY_COLOURS = ("green", "gold", "text", "yes", "no")
_MOST_NAMED = 10
"""Categories in the legend. So many look different: each colour solid, and then as a ring."""
_SPREAD = 0.47
"""From 0 to the largest score, as a share of the plot's width."""


@dataclass(frozen=True)
class Swarm:
    """Two of the same explanation are equal, so a click places no dot again."""

    found: Explanation
    players: Players = field(compare=False)
    counts: np.ndarray = field(compare=False)
    """How many rows each of the explanation's stands for."""
    firsts: np.ndarray = field(compare=False)
    """The first row of each distinct entity."""

    @cached_property
    def means(self) -> np.ndarray:
        return self.counts @ np.abs(self.found.values) / self.counts.sum()

    @cached_property
    def order(self) -> list[int]:
        """The players, with the largest mean first."""
        return np.argsort(-self.means, kind="stable").tolist()

    @cached_property
    def rows(self) -> np.ndarray:
        """Those that get a dot."""
        return self.firsts[np.linspace(0, len(self.firsts) - 1, min(len(self.firsts), MAX_DOTS)).astype(int)]

    @cached_property
    def reach(self) -> float:
        return max(float(np.abs(self.found.values).max()), 1e-9)

    def places(self, player: int, plot: Box) -> np.ndarray:
        """Each dot's x and y. Dots at nearly one score pile up, in turn above and below."""
        scores = self.found.values[self.rows, player] / self.reach
        bins = np.rint(scores * 60).astype(int)
        order = np.argsort(bins, kind="stable")
        ranks = np.empty(len(bins))
        ranks[order] = np.arange(len(bins)) - np.searchsorted(bins[order], bins[order])
        offsets = np.ceil(ranks / 2) * (-1) ** ranks
        offsets /= max(np.abs(offsets).max(), 4)
        return np.column_stack([_SPREAD * plot.width * scores, 0.36 * plot.height * offsets]) + plot.centre


def _level(share: float, text: str = "") -> Swatch:
    """Bins run from the look of a 0 to that of a 1."""
    return Swatch(text, "yes", "ring" if share < 0.5 else "dot", share, ground="no")


def _looks(players: Players, group: Group) -> list[Swatch]:
    """One for each of the group's values."""
    looks = [_level(rank / max(group.ranks)) for rank in group.ranks]
    for k, i in enumerate(() if group.ranks else group.members):
        turn, colour = divmod(k, len(_CATEGORY_COLOURS))
        looks.append(Swatch(players.feature_names[i], _CATEGORY_COLOURS[colour], "ring" if turn % 2 else "dot"))
    return [*looks, _NONE]


def swarm_legend(swarm: Swarm) -> tuple[list[Swatch], str]:
    """With a note, if it leaves categories out. Those of the groups with the largest scores come first."""
    players, unnamed = swarm.players, False
    groups, names = {group.column: group for group in players.groups}, players.names
    swatches = list(_BITS[::-1]) if len(players) > len(groups) else []
    if any(group.ranks for group in players.groups):
        swatches += [_level(k / (len(_LEVELS) - 1), text) for k, text in enumerate(_LEVELS)]
    if any(group.or_none for group in players.groups):
        swatches.append(_NONE)
    most = len(swatches) + _MOST_NAMED
    for player in swarm.order[:MAX_PLAYERS]:
        if (group := groups.get(names[player])) and not group.ranks:
            if len(swatches) + len(group.members) <= most:
                swatches += [replace(look, text=words.elided(look.text, 40)) for look in _looks(players, group)[:-1]]
            else:
                unnamed = True
    return swatches, " The legend leaves out some categories." * unnamed


def beeswarm(swarm: Swarm, marked: Collection[str], row: int | None, size: Size | None, style: Style) -> Scene:
    """The entity in `row` has a ring. Only the largest players are shown, and no more than fit."""
    c, all_names = style.colours, swarm.found.feature_names
    count = min(len(all_names), MAX_PLAYERS)
    style = body_style(style, size, style.widest(all_names) + 56 * style.size, (2.6 * count + 3) * style.line)
    size = size or Size(style.widest(all_names) + 52 * style.size, (2.2 * count + 3) * style.line)
    area, heading = inner(size, style), 1.3 * style.line
    shown = swarm.order[: min(count, max(int((area.height - heading) / (1.6 * style.size)), 1))]
    names = [all_names[i] for i in shown]

    pitch = min((area.height - heading) / len(shown), 4 * style.line)
    bands = [Box(area.left, area.top + heading + k * pitch, area.width, pitch) for k in range(len(shown))]
    room = min(style.widest([*names, "60 of 1,000"]), max(0.36 * area.width, area.width - 40 * style.size))
    means = Box(area.left + room + style.size, area.top, 0.28 * (area.width - room), heading)
    left = means.right + style.size
    plots = tuple(Box(left, band.top, area.right - left, pitch) for band in bands)

    y, middle = means.centre[1], plots[0].centre[0]
    marks = stripes(bands, [name in marked for name in names], style)
    marks.append(Stroke(((middle, bands[0].top), (middle, bands[-1].bottom)), c.dim, 0.8))
    title = first_fitting(["mean |score|", "mean"], means.width, style, style.small)
    marks.append(Text(means.left, y, title, c.dim, style.small))
    marks.append(Text(left, y, words.signed(-swarm.reach, 2), c.dim, style.small))
    marks.append(Text(middle, y, "0", c.dim, style.small, "middle"))
    marks.append(Text(area.right, y, words.signed(swarm.reach, 2), c.dim, style.small, "end"))
    if len(shown) < len(all_names):
        part = f"{len(shown)} of {len(all_names):,}"
        marks.append(Text(area.left, y, first_fitting([f"The largest {part}", part], room, style), c.dim, style.small))

    numbers = [words.decimal(swarm.means[i]) for i in shown]
    scale = max(means.width - style.widest(numbers, style.small) - 5, 0) / max(swarm.means.max(), 1e-12)
    for i, text, number, band in zip(shown, name_texts(names, room, style), numbers, bands, strict=True):
        y, length, name = band.centre[1], scale * swarm.means[i], all_names[i]
        marks.append(Text(band.left, y, text, c.text, style.size, key=f"name {name}"))
        box = Box(means.left, y - 0.4 * style.size, length, 0.8 * style.size)
        marks.append(Rect(box, c.thinned(c.dim, 0.75), radius=2, key=f"mean {name}"))
        marks.append(Text(box.right + 5, y, number, c.text, style.small, key=f"number {name}"))
    marks.append(_dots(swarm, plots, style))
    if row is not None:
        xs = middle + _SPREAD * plots[0].width * swarm.found.values[row, shown] / swarm.reach
        rings = np.array([(x, plot.centre[1], 0.45 * style.size) for x, plot in zip(xs, plots, strict=True)])
        marks.append(Dots(rings, None, c.paper, 4 * style.unit, key="halos"))
        marks.append(Dots(rings, None, c.text, 1.8 * style.unit, key="rings"))

    def hotspots() -> Iterator[Hotspot]:
        for i, name, band in zip(shown, names, bands, strict=True):
            yield Hotspot(band, f"{name}\nhas a mean |score| of {words.decimal(swarm.means[i], 6)}", name)

    probe = partial(_dot_at, swarm, plots, 0.45 * style.size)
    return Scene(size.width, size.height, marks, hotspots, "Every entity's score, for each player.", probe=probe)


@lru_cache(maxsize=2)
def _dots(swarm: Swarm, plots: tuple[Box, ...], style: Style) -> Layer:
    groups, marks = {group.column: group for group in swarm.players.groups}, list[Mark]()
    radius = min((0.15 if len(swarm.rows) > 64 else 0.3) * style.size, 0.14 * plots[0].height)
    for player, plot in zip(swarm.order, plots, strict=False):
        places = swarm.places(player, plot)
        values, group = swarm.found.data[swarm.rows, player], groups.get(swarm.found.feature_names[player])
        looks = _looks(swarm.players, group) if group else _BITS
        for value in np.unique(values).tolist():
            centres = np.unique(places[values == value].round(), axis=0)
            circles = np.column_stack([centres, np.full(len(centres), radius)])
            ink, is_solid = looks[value].ink(style), looks[value].shape == "dot"
            marks.append(Dots(circles, ink) if is_solid else Dots(circles, None, ink, 0.9 * style.unit))
    corners = np.round([plots[0].grown(4).corners[0], plots[-1].grown(4).corners[1]])
    return Layer(marks, Box.around(corners.tolist()))


def _dot_at(swarm: Swarm, plots: tuple[Box, ...], near: float, point: Point) -> Hotspot | None:
    for player, plot in zip(swarm.order, plots, strict=False):
        if plot.contains(point):
            distances = np.hypot(*(swarm.places(player, plot) - point).T)
            row, found = int(swarm.rows[distances.argmin()]), swarm.found
            value, score = swarm.players.describe(found.data[row])[player], words.signed(found.values[row, player])
            tip = f"Row {row + 1:,}\n{found.feature_names[player]} is {value}, and scores {score}"
            return Hotspot(Box.about(point, near, near), tip, row) if distances.min() <= near else None
    return None
