"""An entity that is a picture: the pad to draw it on, and what is painted on its pixels.

A pixel's target is its number on the pad, and elsewhere its name.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.figures.compose import Swatch, legend, shifted
from explorer.figures.parts import Cells, heat_pixels, heat_scale, inner, palette
from explorer.figures.scene import Box, Hotspot, Mark, Point, Raster, Rect, Scene, Size
from explorer.figures.scores import Score
from explorer.figures.style import Style


@dataclass(frozen=True)
class Pixels:
    grid: tuple[int, int]
    names: Sequence[str]
    entity: Sequence[int]
    marked: Collection[str] = ()

    def selection(self, cells: Cells, style: Style) -> list[Mark]:
        return cells.selection(np.array([name in self.marked for name in self.names]), style) if self.marked else []


def pad_cells(grid: tuple[int, int], size: Size, style: Style) -> Cells:
    return Cells.square(inner(size, style), *grid)


def pad(pixels: Pixels, size: Size | None, style: Style) -> Scene:
    c, size = style.colours, size or _natural_size(pixels.grid, 14 * style.size, 0)
    cells = pad_cells(pixels.grid, size, style)
    colours = palette(c.thinned(c.dim, 0.12), c.yes)[np.reshape(pixels.entity, pixels.grid)]
    marks = [Raster(cells.box, colours, key="pixels"), *cells.rules(style), *pixels.selection(cells, style)]

    def hotspots() -> Iterator[Hotspot]:
        for i, name in enumerate(pixels.names):
            yield Hotspot(cells.cell(*divmod(i, cells.columns)), f"{name} is {pixels.entity[i]}", i)

    return Scene(size.width, size.height, marks, hotspots, f"A picture in which {sum(pixels.entity):,} pixels are 1.")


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
    values = np.reshape([by_name[name].score if name in by_name else np.nan for name in pixels.names], pixels.grid)
    reach = max(abs(row.score) for row in scores)
    shares = np.nan_to_num(values) / max(reach, 1e-9)
    colours = heat_pixels(shares, c)
    colours[np.isnan(values)] = palette(c.thinned(c.dim, 0.12))
    marks = [Raster(cells.box, colours, key="heat"), Rect(cells.box, None, c.line), *cells.signs(shares, style)]
    marks += cells.border(np.array(pixels.entity), c.text, min(1.2 * style.unit, cells.side / 8))
    marks += pixels.selection(cells, style)
    marks += heat_scale(Box(area.left, cells.box.bottom + 2, area.width, foot), reach, style)

    def hotspots() -> Iterator[Hotspot]:
        for i, name in enumerate(pixels.names):
            tip = by_name[name].tip if name in by_name else f"{name}\nis {pixels.entity[i]}, and is held"
            yield Hotspot(cells.cell(*divmod(i, cells.columns)), tip, name)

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
    area, entity = inner(size, style), np.array(pixels.entity)
    cells = Cells.square(Box(area.left, area.top, area.width, area.height - foot), *pixels.grid)

    colours, signs = palette(c.paper, c.thinned(c.dim, 0.14))[entity].astype(float), np.zeros(len(entity))
    for k, paint in enumerate(paints):
        own = np.array([choice == k for choice in chosen])
        shares = paint.strength * (np.array(strengths)[own] if strengths else np.ones(own.sum()))
        colours[own] = palette(c.paper) * (1 - shares[:, None]) + palette(getattr(c, paint.colour)) * shares[:, None]
        signs[own] = paint.sign * shares
    raster = Raster(cells.box, colours.round().astype(np.uint8).reshape(*pixels.grid, 4), key="paint")
    marks = [raster, Rect(cells.box, None, c.line), *cells.signs(signs.reshape(pixels.grid), style)]
    marks += cells.border(entity, c.text, min(1.2 * style.unit, cells.side / 8))
    marks += pixels.selection(cells, style)
    swatches = [Swatch(paint.meaning, paint.colour, strength=paint.strength) for paint in paints]
    key = legend(swatches, size.width, style)
    marks += shifted(key, (size.width - key.width) / 2, cells.box.bottom + 0.3 * style.line).marks

    def hotspots() -> Iterator[Hotspot]:
        for i, (name, choice) in enumerate(zip(pixels.names, chosen, strict=True)):
            meaning = tips[i] if tips else "" if choice is None else paints[choice].meaning.capitalize()
            yield Hotspot(cells.cell(*divmod(i, cells.columns)), f"{name} is {entity[i]}\n{meaning}".strip(), name)

    said = ", ".join(f"{chosen.count(k):,} {paint.meaning}" for k, paint in enumerate(paints))
    return Scene(size.width, size.height, marks, hotspots, f"Pixels: {said}.")


def _natural_size(grid: tuple[int, int], longest: float, foot: float) -> Size:
    side = longest / max(grid)
    return Size(max(grid[1] * side, longest / 2) + 16, grid[0] * side + 16 + foot)
