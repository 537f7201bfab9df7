"""Entities counted as dots: solid for label 1, a ring for label 0, and a speck for one that is not counted."""

import math
from collections.abc import Sequence

import numpy as np

from explorer.figures.compose import wrapped
from explorer.figures.headings import body_style
from explorer.figures.parts import inner
from explorer.figures.scene import Box, Dots, Hotspot, Layer, Mark, Scene, Size, Text
from explorer.figures.style import Style

MOST_DOTS = 2048


def tally(dots: Sequence[int], captions: Sequence[tuple[str, str]], size: Size | None, style: Style) -> Scene:
    """`dots` says how many are of each kind. Each caption is a number and what it counts."""
    style = body_style(style, size, 70 * style.size, 20 * style.size)
    c, em, total = style.colours, style.size, max(sum(dots), 1)
    size = size or Size(60 * em, 24 * em)
    area = inner(size, style).grown(-em / 2)
    width = min(max(20 * em, *(style.width(number, style.headline, True) for number, _ in captions)), area.width / 2)
    marks: list[Mark] = []
    y, colours = area.centre[1] - 2.6 * style.line * len(captions), (c.yes, c.no, c.dim)
    for (number, meaning), colour in zip(captions, colours, strict=False):
        large = style.width(number, style.headline, True) <= width + 0.01
        marks.append(Text(area.left, y + style.line, number, colour, style.headline if large else em, bold=True))
        lines = wrapped(meaning, width, style)
        marks += [Text(area.left, y + (2.4 + k) * style.line, line, c.text, em) for k, line in enumerate(lines)]
        y += max(5.2, 3.2 + len(lines)) * style.line

    room = Box(area.left + width + em, area.top, max(area.width - width - em, 1), max(area.height, 1))
    rows = max(round(math.sqrt(total * room.height / room.width)), 1)
    columns = math.ceil(total / rows)
    side = min(room.width / columns, room.height / rows, 8 * em)
    grid = Box.about(room.centre, columns * side, rows * side)
    centres = (np.column_stack(np.divmod(np.arange(sum(dots)), rows)) + 0.5) * side + (grid.left, grid.top)
    ones, zeros, others = np.split(centres, np.cumsum(dots)[:2])

    def circles(places: np.ndarray, radius: float) -> np.ndarray:
        return np.column_stack([places, np.full(len(places), radius * side)])

    drawn = [
        Dots(circles(ones, 0.38), c.yes),
        Dots(circles(zeros, 0.34), None, c.no, max(0.07 * side, style.unit)),
        Dots(circles(others, 0.14), c.line),
    ]
    marks.append(Layer([each for each in drawn if len(each.circles)], grid))
    said = "\n".join(" ".join(caption) for caption in captions)
    return Scene(size.width, size.height, marks, [Hotspot(grid, said)], "The entities, as dots.")
