"""How a size grows and shrinks in the course of a derivation."""

from collections.abc import Sequence

import numpy as np

from explorer.figures.parts import first_fitting, inner
from explorer.figures.scene import Box, Dots, Hotspot, Mark, Scene, Size, Stroke, Text
from explorer.figures.style import Style
from explorer.words import amount, elided

_DOTTED_UP_TO = 30
"""Points that each get a dot."""
_MOST_POINTS = 400


def curve(title: str, values: Sequence[int], reached: int, x_label: str, size: Size | None, style: Style) -> Scene:
    """values[i] against i, drawn as far as values[reached]."""
    c, line, last, peak = style.colours, style.line, len(values) - 1, max(*values, 1)
    heading = f"{title}: {amount(values[reached])}"
    size = size or Size(max(22 * line, style.width(heading) + line), 10 * line)
    area, gutter = inner(size, style), style.width(amount(peak), style.small) + line / 2
    plot = Box(area.left + gutter, area.top + 1.8 * line, area.width - gutter - line / 3, area.height - 3.1 * line)

    marks: list[Mark] = [
        Text(area.left, area.top + line / 2, elided(heading, area.width, style.width), c.text, style.size)
    ]
    for value, y in ((0, plot.bottom), (peak, plot.top)):
        marks.append(Stroke(((plot.left, y), (plot.right, y)), c.line))
        marks.append(Text(plot.left - line / 2, y, amount(value), c.dim, style.small, "end"))
    y, room = plot.bottom + 0.85 * line, plot.width - 2 * style.width(f"{last:,} ", style.small)
    marks.append(Text(plot.left, y, "0", c.dim, style.small))
    marks.append(
        Text(plot.centre[0], y, first_fitting([x_label], room, style, style.small), c.dim, style.small, "middle")
    )
    marks.append(Text(plot.right, y, f"{last:,}", c.dim, style.small, "end"))

    points = [
        (plot.left + plot.width * k / max(last, 1), plot.bottom - plot.height * (values[k] / peak))
        for k in _drawn(values, reached)
    ]
    marks.append(Stroke([points[0], *points], c.text, 1.5 * style.unit, key="curve"))
    if last < _DOTTED_UP_TO:
        marks.append(Dots(np.array([(*point, line / 7) for point in points]), c.text, key="steps"))
    marks.append(Dots(np.array([(*points[-1], line / 3.6)]), c.mark, c.paper, key="reached"))
    said = f"{heading}, at {reached:,} of {last:,} {x_label}. The most is {amount(peak)}."
    return Scene(size.width, size.height, marks, [Hotspot(plot, said)], said)


def _drawn(values: Sequence[int], reached: int) -> list[int]:
    """Of a long curve, the lowest and the highest point of each stretch, so that no peak is lost."""
    step, kept = 1 + 2 * len(values) // _MOST_POINTS, {0, reached}
    for start in range(0, reached, step):
        stretch = range(start, min(start + step, reached))
        kept |= {min(stretch, key=values.__getitem__), max(stretch, key=values.__getitem__)}
    return sorted(kept)
