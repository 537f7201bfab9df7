"""The functions that are left at each cut of an order: a row for each cut, and a box for each function."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.figures.compose import around
from explorer.figures.scene import Box, Hotspot, Lines, Mark, Rect, Scene, Size, Stroke, Text
from explorer.figures.style import Style, text_width
from explorer.figures.working import NUMBERS, WORDS
from explorer.words import amount

_WIDTH, _BAR, _HEIGHT = 270, 220, 220
_BOXES_UP_TO, _NAMED_UP_TO = 40, 16
"""Functions in a row, and rows. Past that a row is a bar, and has no name."""


@dataclass(frozen=True, eq=False)
class Rows:
    names: Sequence[str]
    """What is asked between each row and the next."""
    widths: Sequence[int]
    leads_to: Sequence[np.ndarray]
    """For each row but the last: for each answer and function, the place in the next row of what is left."""
    texts: Sequence[Sequence[str]] = ()
    """Each function, where all are short enough to stand in their boxes."""


def cuts(rows: Rows, reached: int, widest: int, size: Size | None, style: Style) -> Scene:
    """Down to the cut that has been reached. `widest` sets the scale of bars, which two orders share."""
    c, n = style.colours, len(rows.names)
    down = 62 if rows.texts else min(46, _HEIGHT / n)
    has_boxes = widest <= _BOXES_UP_TO and n <= _NAMED_UP_TO
    widest = max(rows.widths) if has_boxes else widest
    across = min(36, (_WIDTH if has_boxes else _BAR) / widest)
    if rows.texts:
        across = max(text_width(text, WORDS) for row in rows.texts for text in row) + 26
    half = across * widest / 2

    def xs(cut: int) -> np.ndarray:
        return across * (np.arange(rows.widths[cut]) - (rows.widths[cut] - 1) / 2)

    right = half + 14 + text_width(amount(widest), NUMBERS, bold=True)
    marks: list[Mark] = [Stroke(((right, -16), (right, down * n + 16)), c.paper)]  # the same size at every cut
    spots = []
    for cut, name in enumerate(rows.names if n <= _NAMED_UP_TO else ()):
        ink = c.text if cut < reached else c.dim
        marks.append(Text(-half - 12, down * (cut + 0.5), name, ink, min(WORDS, 0.8 * down), "end", cut == reached - 1))
    for cut, targets in enumerate(rows.leads_to[:reached] if has_boxes else ()):
        ys = np.full(rows.widths[cut], down * cut)
        for answer, places in enumerate(targets):
            ends = np.column_stack([xs(cut), ys, xs(cut + 1)[places], ys + down])
            marks.append(Lines(ends, c.dim, 1.1, dashed=answer == 0 and len(targets) == 2))
    for cut, width in enumerate(rows.widths[: reached + 1]):
        y, colour = down * cut, c.mark if cut == reached else c.dim
        band = Box.about((0, y), max(across * width, 2), 0.7 * down if n <= _NAMED_UP_TO else down)
        if rows.texts:
            for x, text in zip(xs(cut).tolist(), rows.texts[cut], strict=True):
                box = Box.about((x, y), text_width(text, WORDS) + 16, 28)
                marks.append(Rect(box, c.thinned(colour, 0.1 if cut == reached else 0), colour, 1.5, 6))
                marks.append(Text(x, y, text, c.text, WORDS, "middle"))
        elif has_boxes:
            side = min(0.75 * across, 0.5 * down)
            marks += [Rect(Box.about((x, y), side, side), colour, radius=2) for x in xs(cut).tolist()]
        else:
            marks.append(Rect(band, colour))
        if n <= _NAMED_UP_TO or cut == reached:
            type_size = NUMBERS if cut == reached else min(WORDS, 0.8 * down)
            marks.append(Text(right, y, amount(width), colour, type_size, "end", cut == reached))
        spots.append(Hotspot(band, f"Functions left at cut {cut}: {amount(width)}"))
    return around(marks, spots, "The functions that are left at each cut, from the top down.")


def listed(texts: Sequence[str], lines: int, size: Size | None, style: Style) -> Scene:
    """Some of the functions, in room for so many lines."""
    width = max([_WIDTH, *(text_width(text, WORDS) for text in texts)])
    marks = [Text(width / 2, 20 * k + 10, text, style.colours.mark, WORDS, "middle") for k, text in enumerate(texts)]
    return Scene(width, 20 * lines + 4, marks, description="; ".join(texts))
