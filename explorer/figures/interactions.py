"""Interaction values as a matrix. Its columns go by number, so that no name is turned on its side."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer import words
from explorer.figures.headings import body_style
from explorer.figures.parts import (
    Cells,
    heat_pixels,
    heat_scale,
    highlight,
    ink_on,
    inner,
    name_texts,
)
from explorer.figures.scene import Box, Hotspot, Mark, Raster, Rect, Scene, Size, Text
from explorer.figures.style import Style


def matrix(names: Sequence[str], values: np.ndarray, marked: Collection[str], size: Size | None, style: Style) -> Scene:
    """A row's target is its player's name."""
    c, n = style.colours, len(names)
    wanted = n * (3.2 if n <= 16 else 1.1) * style.line
    style = body_style(style, size, style.widest(names) + wanted + 4 * style.line, wanted + 4 * style.line)
    line, digits = style.line, style.width(str(n), style.small) + style.size
    size = size or Size(style.widest(names) + digits + max(wanted, 10 * line) + 2 * line, wanted + 4 * line)
    area = inner(size, style)
    tallest = min(area.height - 2.7 * line, 5 * line * n)
    room = min(style.widest(names), max(0.36 * area.width, area.width - digits - tallest))
    side = max(min(area.width - room - digits, tallest), 1)
    top = area.top + 1.2 * line + (area.height - 2.7 * line - side) / 2
    box = Box(area.centre[0] + (room + digits - side) / 2, top, side, side)

    def describe(i: int, j: int) -> tuple[str, Any]:
        pair = f"{names[i]}, alone" if i == j else f"{names[i]}\nwith {names[j]}"
        return f"{pair}\n{words.signed(values[i, j], 6)}", names[i]

    # Main effects are often far larger, so the pairs set the scale.
    reach = float(np.abs(values - np.diag(values.diagonal())).max())
    reach = reach if reach > 1e-12 else float(np.abs(values).max()) or 1.0
    cells, shares = Cells(box, n, n, describe), values / reach
    marks: list[Mark] = [Raster(box, heat_pixels(shares, c)), *cells.rules(style), Rect(box, None, c.line)]
    marks += _numbers(cells, values, shares, style)
    bands = [replace(cells.cell(k, 0), left=box.left - room - digits, width=room + digits) for k in range(n)]
    for k, (name, text, band) in enumerate(zip(names, name_texts(names, room, style), bands, strict=True)):
        first, y = cells.cell(k, k), band.centre[1]
        if name in marked:
            marks.append(highlight(replace(first, left=box.left, width=side), style, 2, filled=False))
            marks.append(highlight(replace(first, top=box.top, height=side), style, 2, filled=False))
        if k % math.ceil(1.15 * style.size / cells.side) == 0:
            marks.append(Text(box.left - digits, y, text, c.text, style.size, "end"))
            marks.append(Text(box.left - 0.4 * style.size, y, str(k + 1), c.dim, style.small, "end"))
        if k % math.ceil((digits - 0.6 * style.size) / cells.side) == 0:
            marks.append(Text(first.centre[0], top - 0.65 * line, str(k + 1), c.dim, style.small, "middle"))
    half = min(box.centre[0] - area.left, area.right - box.centre[0])
    marks += heat_scale(Box.about((box.centre[0], box.bottom + 0.9 * line), max(2 * half, side), line), reach, style)

    def hotspots() -> Iterator[Hotspot]:
        for k, (name, band) in enumerate(zip(names, bands, strict=True)):
            yield Hotspot(band, f"{name}\nIts row sums to {words.signed(values[k].sum(), 6)}", name)

    said = f"The interactions of {n:,} players, as a matrix."
    return Scene(size.width, size.height, marks, hotspots, said, probe=cells.hotspot_at)


def _numbers(cells: Cells, values: np.ndarray, shares: np.ndarray, style: Style) -> list[Mark]:
    """With as many decimals as fit, or else only the signs."""
    for places in (3, 2):
        texts = {(i, j): words.signed(float(values[i, j]), places) for i, j in np.ndindex(values[:32, :32].shape)}
        if cells.rows <= 32 and style.widest(texts.values(), style.small) + 3 <= cells.side:
            return [
                Text(*cells.cell(i, j).centre, text, ink_on(float(shares[i, j]), style), style.small, "middle")
                for (i, j), text in texts.items()
                if round(float(values[i, j]), places)
            ]
    return cells.signs(shares, style)
