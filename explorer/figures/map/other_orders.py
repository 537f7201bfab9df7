"""Each player's step in many orders, around their mean."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from explorer.figures.compose import MARGIN
from explorer.figures.map.orders import Orders
from explorer.figures.scene import Anchor, Box, Dots, Hotspot, Mark, Rect, Scene, Size, Stroke, Text
from explorer.figures.style import Style
from explorer.words import shortened, signed, subscripted

_BINS = 40


def orders_figure(
    names: Sequence[str],
    orders: Orders,
    own: Mapping[int, float],
    scores: np.ndarray,
    marked: Collection[str],
    size: Size | None,
    style: Style,
) -> Scene:
    """A player has two lines: its name and numbers, and a dot for each size of step. Its targets are the names.

    `own` has the steps in the SDD's order, if it has one.
    """
    c, line = style.colours, style.line
    width = size.width if size else style.widest(names) + 28 * line
    pitch = min(max((size.height - 2.8 * line) / len(names), 2 * line), 5 * line) if size else 3 * line
    reach = max(float(np.abs(orders.steps).max()), *map(abs, own.values()), 1e-9)
    digits, means = style.widest(["−0.888", "mean"]) + 0.5 * line, orders.steps.mean(axis=0)
    texts = shortened([subscripted(name) for name in names], width - 2 * MARGIN - 3 * digits, style.width)

    def x(step: float) -> float:
        return width / 2 + step / reach * (width / 2 - MARGIN - 0.7 * line)

    def numbers(y: float, *cells: str) -> Iterator[Text]:
        for k, (text, colour) in enumerate(zip(cells, (c.text, c.dim, c.text), strict=True)):
            if text:
                yield Text(width - MARGIN - (2 - k) * digits, y, text, colour, style.size, "end")

    marks: list[Mark] = [*numbers(0.75 * line, "step" if own else "", "mean", "Shap")]
    hotspots = []
    for k, name in enumerate(names):
        band, steps = Box(MARGIN / 2, 1.4 * line + k * pitch, width - MARGIN, pitch), orders.steps[:, k]
        tip = f"{name}\nsteps by {signed(steps.min())} to {signed(steps.max())}, and Shap is {signed(scores[k])}"
        hotspots.append(Hotspot(band, tip, name))
        if name in marked:
            marks.append(Rect(band, c.thinned(c.mark, 0.1), c.mark, 1.4 * style.unit, 4))
        elif k % 2 == 0:
            marks.append(Rect(band, c.thinned(c.dim, 0.055)))
        y = band.top + 0.6 * line
        marks.append(Text(MARGIN, y, texts[k], c.text, style.size))
        marks += numbers(y, signed(own[k]) if own else "", signed(means[k]), signed(scores[k]))
        middle, half = (band.top + line + band.bottom) / 2, min((pitch - line) / 2 - 1, line)
        marks.append(Stroke(((x(-reach), middle), (x(reach), middle)), c.line))
        marks.append(Stroke(((x(0), middle - half), (x(0), middle + half)), c.line))
        centres, shares = _gathered(steps, reach)
        circles = np.column_stack([[*map(x, centres)], 0 * shares + middle, 0.1 * line + 0.85 * half * shares**0.5])
        for sign, colour in ((0, c.dim), (-1, c.no), (1, c.yes)):
            marks.append(Dots(circles[np.sign(centres.round(12)) == sign], c.thinned(colour, 0.5)))
        if own:
            marks.append(Dots(np.array([[x(own[k]), middle, 0.3 * line]]), c.text, c.paper, key=f"step {name}"))
        upright = (x(scores[k]), middle - half), (x(scores[k]), middle + half)
        marks.append(Stroke(upright, c.text, 0.14 * line, key=f"score {name}"))
    y = 2.1 * line + len(names) * pitch
    ticks: list[tuple[float, Anchor]] = [(-reach, "start"), (0, "middle"), (reach, "end")]
    marks += [Text(x(step), y, signed(step, 2), c.dim, style.small, anchor) for step, anchor in ticks]
    return Scene(width, y + 0.7 * line, marks, hotspots, "Each feature's steps in other orders.")


def _gathered(steps: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Steps that are nearly equal as one: their means, and their shares of the orders."""
    _, bin_of, counts = np.unique(np.round(steps / reach * _BINS), return_inverse=True, return_counts=True)
    return np.bincount(bin_of, steps) / counts, counts / len(steps)
