"""An entity that is a picture: the pad to draw it on, and what is painted on its pixels.

A pixel's target is its number on the pad, and elsewhere its player's name. A player is a pixel, or a region.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.figures.compose import Swatch, legend, shifted
from explorer.figures.parts import Cells, heat_pixels, heat_scale, inner, palette
from explorer.figures.scene import Box, Hotspot, Mark, Point, Raster, Rect, Scene, Size
from explorer.figures.scores import Score
from explorer.figures.style import Style


@dataclass(frozen=True)
class Regions:
    picture: tuple[int, ...]
    owners: tuple[int, ...]
    """Each pixel's region, or -1 where nothing differs from the reference."""


@dataclass(frozen=True)
class Pixels:
    grid: tuple[int, int]
    names: Sequence[str]
    entity: Sequence[int]
    marked: Collection[str] = ()
    regions: Regions | None = None
    """With these, the names and the entity's values are the regions' own."""

    @property
    def picture(self) -> np.ndarray:
        return np.array(self.regions.picture if self.regions else self.entity)

    @property
    def owners(self) -> np.ndarray:
        """Each pixel's player, or -1."""
        return np.array(self.regions.owners) if self.regions else np.arange(len(self.names))

    def spread(self, values: Sequence[Any] | np.ndarray, elsewhere: Any) -> np.ndarray:
        """From a value for each player, one for each pixel."""
        return np.array([*values, elsewhere])[self.owners]

    @property
    def is_marked(self) -> np.ndarray:
        return self.spread([name in self.marked for name in self.names], False)

    def selection(self, cells: Cells, style: Style) -> list[Mark]:
        return cells.selection(self.is_marked, style) if self.marked else []

    def edges(self, cells: Cells, colour: str, width: float) -> list[Mark]:
        """Of the regions."""
        return cells.border(self.owners + 1, colour, width) if self.regions else []

    def signs(self, cells: Cells, shares: np.ndarray, style: Style) -> list[Mark]:
        """One for each player. A region's stands in its middle."""
        if self.regions is None:
            return cells.signs(shares.reshape(self.grid), style)
        marks, owners = list[Mark](), self.owners.reshape(self.grid)
        for k, share in enumerate(shares.tolist()):
            rows, columns = np.nonzero(owners == k)
            first, last = cells.cell(rows.min(), columns.min()), cells.cell(rows.max(), columns.max())
            box = Box(first.left, first.top, last.right - first.left, last.bottom - first.top)
            marks += Cells(box, 1, 1).signs(np.array([[share]]), style)
        return marks

    def hotspots(self, cells: Cells, tips: Sequence[str]) -> Iterator[Hotspot]:
        for i, k in enumerate(self.owners.tolist()):
            if k >= 0:
                yield Hotspot(cells.cell(*divmod(i, cells.columns)), tips[k], self.names[k])


def pad_cells(grid: tuple[int, int], size: Size, style: Style) -> Cells:
    return Cells.square(inner(size, style), *grid)


def pad(pixels: Pixels, size: Size | None, style: Style) -> Scene:
    c, size = style.colours, size or _natural_size(pixels.grid, 14 * style.size, 0)
    cells = pad_cells(pixels.grid, size, style)
    picture = pixels.picture
    colours = palette(c.thinned(c.dim, 0.12), c.yes)[picture.reshape(pixels.grid)]
    marks = [Raster(cells.box, colours, key="pixels"), *cells.rules(style)]
    marks += [*pixels.edges(cells, c.thinned(c.dim, 0.6), style.unit), *pixels.selection(cells, style)]

    def hotspots() -> Iterator[Hotspot]:
        for i, name in enumerate(pixels.spread(pixels.names, "").tolist()):
            pixel = f"This pixel{name and ' of '}{name}" if pixels.regions else name
            yield Hotspot(cells.cell(*divmod(i, cells.columns)), f"{pixel} is {picture[i]}", i)

    return Scene(size.width, size.height, marks, hotspots, f"A picture in which {picture.sum():,} pixels are 1.")


def plain_picture(grid: tuple[int, int], picture: Sequence[int], size: Size | None, style: Style) -> Scene:
    """Small, and in grey."""
    c, size = style.colours, size or _natural_size(grid, 7 * style.size, 0)
    colours = palette(c.thinned(c.dim, 0.12), c.dim)[np.reshape(picture, grid)]
    marks = [Raster(pad_cells(grid, size, style).box, colours)]
    return Scene(size.width, size.height, marks, [], f"A picture in which {sum(picture):,} pixels are 1.")


def crossed(cells: Cells, start: Point, end: Point) -> list[int]:
    """The pixels on the way from one point to the other, in order and with no gap, however far apart they are."""
    ends = (np.array([start, end]) - (cells.box.left, cells.box.top)) / cells.side
    steps = int(2 * np.abs(ends[1] - ends[0]).max()) + 2
    columns, rows = np.floor(np.linspace(ends[0], ends[1], steps)).astype(int).T
    inside = (rows >= 0) & (rows < cells.rows) & (columns >= 0) & (columns < cells.columns)
    return list(dict.fromkeys((rows * cells.columns + columns)[inside].tolist()))


def heat_map(pixels: Pixels, scores: Sequence[Score], size: Size | None, style: Style) -> Scene:
    """Each pixel's score is its colour and its sign. The pixels that are 1 have an outline, and held ones are grey."""
    c, foot = style.colours, 1.5 * style.line
    size = size or _natural_size(pixels.grid, 32 * style.size, foot)
    area = inner(size, style)
    cells = Cells.square(Box(area.left, area.top, area.width, area.height - foot), *pixels.grid)

    by_name = {row.name: row for row in scores}
    values = np.array([by_name[name].score if name in by_name else np.nan for name in pixels.names])
    reach = max(abs(row.score) for row in scores)
    shares = np.nan_to_num(values) / max(reach, 1e-9)
    colours = heat_pixels(pixels.spread(shares, 0).reshape(pixels.grid), c)
    colours[pixels.spread(np.isnan(values), False).reshape(pixels.grid)] = palette(c.thinned(c.dim, 0.12))
    marks: list[Mark] = [Raster(cells.box, colours, key="heat"), Rect(cells.box, None, c.line)]
    marks += [*pixels.edges(cells, c.line, style.unit), *pixels.signs(cells, shares, style)]
    marks += cells.border(pixels.picture, c.text, min(1.2 * style.unit, cells.side / 8))
    marks += pixels.selection(cells, style)
    marks += heat_scale(Box(area.left, cells.box.bottom + 2, area.width, foot), reach, style)

    def hotspots() -> Iterator[Hotspot]:
        pairs = zip(pixels.names, pixels.entity, strict=True)
        tips = [by_name[name].tip if name in by_name else f"{name}\nis {bit}, and is held" for name, bit in pairs]
        return pixels.hotspots(cells, tips)

    return Scene(size.width, size.height, marks, hotspots, "The pixels' scores, as a heat map.")


@dataclass(frozen=True)
class Paint:
    meaning: str
    colour: str
    """The name of a field of `Colours`."""
    strength: float = 1.0
    sign: int = 0
    """Its pixels show + or −, where they have room."""


def painted(
    pixels: Pixels,
    paints: Sequence[Paint],
    chosen: Sequence[int | None],
    strengths: Sequence[float],
    tips: Sequence[str],
    size: Size | None,
    style: Style,
) -> Scene:
    """Each pixel in its chosen paint, over the entity in grey. `strengths` and `tips` may be empty."""
    c, foot = style.colours, 1.5 * style.line
    size = size or _natural_size(pixels.grid, 32 * style.size, foot)
    area, entity = inner(size, style), pixels.picture
    cells = Cells.square(Box(area.left, area.top, area.width, area.height - foot), *pixels.grid)

    colours, signs = palette(c.paper, c.thinned(c.dim, 0.14))[entity].astype(float), np.zeros(len(chosen))
    for k, paint in enumerate(paints):
        own = np.array([choice == k for choice in chosen])
        shares = paint.strength * (np.array(strengths) if strengths else np.ones(len(own)))
        covered = pixels.spread(own, False)
        cover = pixels.spread(shares, 0)[covered, None]
        colours[covered] = palette(c.paper) * (1 - cover) + palette(getattr(c, paint.colour)) * cover
        signs[own] = paint.sign * shares[own]
    raster = Raster(cells.box, colours.round().astype(np.uint8).reshape(*pixels.grid, 4), key="paint")
    marks = [raster, Rect(cells.box, None, c.line), *pixels.edges(cells, c.line, style.unit)]
    marks += pixels.signs(cells, signs, style)
    marks += cells.border(entity, c.text, min(1.2 * style.unit, cells.side / 8))
    marks += pixels.selection(cells, style)
    swatches = [Swatch(paint.meaning, paint.colour, strength=paint.strength) for paint in paints]
    key = legend(swatches, size.width, style)
    marks += shifted(key, (size.width - key.width) / 2, cells.box.bottom + 0.3 * style.line).marks

    def hotspots() -> Iterator[Hotspot]:
        meanings = tips or ["" if choice is None else paints[choice].meaning.capitalize() for choice in chosen]
        said = zip(pixels.names, pixels.entity, meanings, strict=True)
        return pixels.hotspots(cells, [f"{name} is {bit}\n{meaning}".strip() for name, bit, meaning in said])

    said = ", ".join(f"{chosen.count(k):,} {paint.meaning}" for k, paint in enumerate(paints))
    return Scene(size.width, size.height, marks, hotspots, f"Pixels: {said}.")


def _natural_size(grid: tuple[int, int], longest: float, foot: float) -> Size:
    side = longest / max(grid)
    return Size(max(grid[1] * side, longest / 2) + 16, grid[0] * side + 16 + foot)
