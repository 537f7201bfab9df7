"""Pieces that several figures share: a bit, the selection's highlight, a grid of cells, and heat."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from explorer import words
from explorer.figures.colours import Colours, channels
from explorer.figures.scene import Box, Hotspot, Lines, Mark, Point, Raster, Rect, Size, Text
from explorer.figures.style import Style

_GROWTHS = (2.0, 1.5, 1.25)
_DARK = 0.65
"""The heat from which ink must be pale."""
_SHADES = 32
"""Of each sign, in a heat map."""


def enlarged(style: Style, size: Size | None, width: float, height: float) -> Style:
    """Larger type, where there is much more room than a figure needs."""
    spare = min(size.width / width, size.height / height) if size else 1
    return replace(style, size=style.size * next((growth for growth in _GROWTHS if growth <= spare), 1))


def roomy(style: Style, size: Size, across: float, down: float) -> Style:
    """The large type, where the room holds so many multiples of it."""
    fits = size.width >= across * style.large and size.height >= down * style.large
    return replace(style, size=style.large) if fits else style


def inner(size: Size, style: Style) -> Box:
    """All but the margin."""
    return Box(0, 0, size.width, size.height).grown(-min(8 * style.unit, size.width / 4, size.height / 4))


def name_texts(names: Sequence[str], room: float, style: Style) -> list[str]:
    """As figures write names: x1 as x₁, and cut to fit."""
    return words.shortened([words.subscripted(name) for name in names], room + 0.01, style.width)


def first_fitting(texts: Sequence[str], room: float, style: Style, size: float | None = None) -> str:
    """Empty if none fits."""
    return next((text for text in texts if style.width(text, size) <= room), "")


def bit(box: Box, level: float | None, text: str, style: Style, key: str, radius: float = 3) -> list[Mark]:
    """Solid for true, hollow for false, tinted between them, and grey if it is not known."""
    c = style.colours
    if level is None:
        fill, outline, ink = c.paper, c.dim, c.text
    elif level == 0:
        fill, outline, ink = c.paper, c.no, c.no
    elif level == 1:
        fill, outline, ink = c.yes, c.yes, c.paper
    else:
        fill, outline, ink = c.thinned(c.yes, 0.55 * level), c.yes, c.text
    shape = Rect(box, fill, outline, 1.2 * style.unit, min(radius, box.width / 2, box.height / 2), key=key)
    return [shape, Text(*box.centre, text, ink, style.small, "middle", key=f"{key} text")] if text else [shape]


def highlight(box: Box, style: Style, radius: float = 4, filled: bool = True) -> Rect:
    """Around what is selected."""
    c = style.colours
    return Rect(box, c.thinned(c.mark, 0.16) if filled else None, c.mark, 1.4 * style.unit, radius)


def stripes(bands: Sequence[Box], marked: Sequence[bool], style: Style) -> list[Mark]:
    """Behind a table's rows: every other one is tinted, and the selected ones are highlighted."""
    tint = style.colours.thinned(style.colours.dim, 0.07)
    bands = [Box(band.left - 4, band.top, band.width + 8, band.height) for band in bands]
    marks: list[Mark] = [Rect(band, tint, radius=4) for band in bands[::2]]
    return marks + [highlight(band.grown(-0.7), style) for band, is_on in zip(bands, marked, strict=True) if is_on]


@dataclass(frozen=True)
class Cells:
    """A grid of things to point at. There can be too many for a hotspot each, so those are made when asked for."""

    box: Box
    rows: int
    columns: int
    describe: Callable[[int, int], tuple[str, Any]] = lambda row, column: ("", None)
    """A cell's tooltip and target. The tooltip is empty where there is nothing."""

    @classmethod
    def square(cls, area: Box, rows: int, columns: int) -> "Cells":
        """The largest square cells in the middle of the area."""
        side = max(min(area.width / columns, area.height / rows), 1e-3)
        return cls(Box.about(area.centre, columns * side, rows * side), rows, columns)

    @property
    def side(self) -> float:
        """The shorter one of a cell."""
        return min(self.box.width / self.columns, self.box.height / self.rows)

    def cell(self, row: int, column: int) -> Box:
        width, height = self.box.width / self.columns, self.box.height / self.rows
        return Box(self.box.left + column * width, self.box.top + row * height, width, height)

    def hotspot(self, row: int, column: int) -> Hotspot | None:
        if not (0 <= row < self.rows and 0 <= column < self.columns):
            return None
        tip, target = self.describe(row, column)
        return Hotspot(self.cell(row, column), tip, target) if tip else None

    def hotspot_at(self, point: Point) -> Hotspot | None:
        if not self.box.contains(point):
            return None
        down, across = (point[1] - self.box.top) / self.box.height, (point[0] - self.box.left) / self.box.width
        return self.hotspot(int(down * self.rows), int(across * self.columns))

    def hotspots_around(self, row: int, column: int) -> Iterator[Hotspot]:
        """One cell and its neighbours, for the arrow keys."""
        steps = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1))
        return filter(None, (self.hotspot(row + down, column + right) for down, right in steps))

    def rules(self, style: Style) -> list[Mark]:
        """Gaps between the cells, if they are large enough."""
        if self.side < 7:
            return []
        box = self.box
        ends = [(x, box.top, x, box.bottom) for x in np.linspace(box.left, box.right, self.columns + 1)[1:-1]]
        ends += [(box.left, y, box.right, y) for y in np.linspace(box.top, box.bottom, self.rows + 1)[1:-1]]
        return [Lines(np.array(ends), style.colours.paper, 1.0)] if ends else []

    def border(self, inside: np.ndarray, colour: str, width: float) -> list[Mark]:
        """Between the cells that are inside and those that are not."""
        framed = np.pad(np.reshape(inside, (self.rows, self.columns)), 1)
        above = np.argwhere(framed[:-1, 1:-1] != framed[1:, 1:-1])[:, ::-1]
        left_of = np.argwhere(framed[1:-1, :-1] != framed[1:-1, 1:])[:, ::-1]
        ends = np.vstack(
            [np.hstack([above, above + np.array([1, 0])]), np.hstack([left_of, left_of + np.array([0, 1])])]
        )
        first = self.cell(0, 0)
        placed = ends * ([first.width, first.height] * 2) + [first.left, first.top] * 2
        return [Lines(placed, colour, width)] if len(ends) else []

    def selection(self, inside: np.ndarray, style: Style) -> list[Mark]:
        if not inside.any():
            return []
        c = style.colours
        return self.border(inside, c.paper, 4.2 * style.unit) + self.border(inside, c.mark, 2.2 * style.unit)

    def signs(self, shares: np.ndarray, style: Style, least: float = 0.12) -> list[Mark]:
        """+ or − in each cell of a heat map that has room and is dark enough, so that colour is not the only cue."""
        if self.side < style.small:
            return []
        first, arm, marks = self.cell(0, 0), min(0.24 * self.side, 0.32 * style.size), list[Mark]()
        is_dark = np.abs(shares) > _DARK
        for ink, chosen in ((style.colours.paper, is_dark), (style.colours.text, (np.abs(shares) > least) & ~is_dark)):
            centres = np.argwhere(chosen)[:, ::-1] * (first.width, first.height) + first.centre
            across = np.tile(centres, 2) + np.array([-arm, 0, arm, 0])
            upright = np.tile(centres[shares[chosen] > 0], 2) + np.array([0, -arm, 0, arm])
            marks += [Lines(np.vstack([across, upright]), ink, style.unit, opacity=0.9)] if len(centres) else []
        return marks


def palette(*colours: str) -> np.ndarray:
    """A row of red, green, blue and alpha for each. Indexing it makes a Raster's pixels."""
    return np.array([(*channels(colour), 255) for colour in colours], dtype=np.uint8)


def heat_pixels(shares: np.ndarray, colours: Colours) -> np.ndarray:
    """Orange at -1, the paper at 0 and blue at 1."""
    return _ramp(colours)[np.rint(_SHADES * (1 + np.clip(shares, -1, 1))).astype(np.intp)]


@cache
def _ramp(colours: Colours) -> np.ndarray:
    return palette(*(colours.heat(k / _SHADES) for k in range(-_SHADES, _SHADES + 1)))


def ink_on(share: float, style: Style) -> str:
    """For text on that much heat."""
    return style.colours.paper if abs(share) > _DARK else style.colours.text


def heat_scale(area: Box, reach: float, style: Style) -> list[Mark]:
    """The legend of a heat map, in the middle of the area."""
    c, places = style.colours, 3 if reach > 0.005 else 6
    low, high = words.signed(-reach, places), words.signed(reach, places)
    room = area.width - 2 * style.width(low, style.small) - style.size
    bar = Box.about(area.centre, min(max(room, 4), 9 * style.size), 0.6 * style.size)
    return [
        Raster(bar, heat_pixels(np.linspace(-1, 1, 21)[None], c)),
        Text(bar.left - style.size / 2, area.centre[1], low, c.dim, style.small, "end"),
        Text(bar.right + style.size / 2, area.centre[1], high, c.dim, style.small),
    ]
