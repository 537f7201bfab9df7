"""What a score means: tell an entity's values one at a time, and average each one's step over many orders.

A row's target is its player's name.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer import words
from explorer.errors import counted
from explorer.figures.headings import body_style
from explorer.figures.parts import first_fitting, inner, stripes
from explorer.figures.scene import Box, Dots, Hotspot, Mark, Point, Rect, Scene, Size, Stroke, Text
from explorer.figures.scores import UNKNOWN, Score, name_column, names_width
from explorer.figures.style import Style

_BINS = 60
_START = "Nothing is known"


@dataclass(frozen=True)
class Telling:
    rows: tuple[Score, ...]
    """In the order of telling, with their Shap scores."""
    chances: tuple[float, ...]
    """Of label 1, with nothing known and after each row that has been told."""
    answer: str
    """What label 1 is called."""
    marked: Collection[str] = ()
    fractions: bool = False

    @property
    def told(self) -> int:
        return len(self.chances) - 1


def chance_text(chance: float, fractions: bool) -> str:
    fraction = words.as_fraction(chance) if fractions else None
    return words.percent(chance) if fraction is None else words.number(fraction)


def telling(shown: Telling, steps: np.ndarray | None, tried: int, size: Size | None, style: Style) -> Scene:
    """`steps` has a row for each order and a column for each of the table's rows. The first `tried` are drawn.

    Without them, the table has only its left half.
    """
    count, plots = len(shown.rows) + 1, 30 if steps is None else 54
    wanted = names_width(shown.rows, style, _START) + plots * style.size
    style = body_style(style, size, wanted, 1.8 * (count + 2) * style.line)
    em, line, names = style.size, style.line, names_width(shown.rows, style, _START)
    size = size or Size(wanted + 4 * em, (2 * count + 4) * line)
    area = inner(size, style)
    pitch = min(max((area.height - 3 * line) / count, 1.25 * em), 4 * line)
    bands = [Box(area.left, area.top + 1.6 * line + k * pitch, area.width, pitch) for k in range(count)]
    names = min(names, (0.45 if steps is None else 0.3) * area.width)

    # The two halves share what the names and the columns of numbers leave.
    number = style.width("−888/888" if shown.fractions else "−0.888", bold=True) + em
    left = area.left + names + 2 * em
    plot = max((area.right - left - number) if steps is None else (area.right - left - 3 * number - 2 * em) / 2, em)
    path = Box(left, bands[0].top, plot - em / 2, count * pitch)

    rows = [row if k < shown.told else row._replace(value=UNKNOWN) for k, row in enumerate(shown.rows)]
    marks = stripes(bands[1:], [row.name in shown.marked for row in rows], style)
    marks.append(Text(area.left, bands[0].centre[1], first_fitting([_START], names, style), style.colours.dim, em))
    marks += name_column(rows, bands[1:], names, style)
    marks += _path(shown, bands, path, left + plot + number, style)
    if steps is not None:
        dots = Box(left + plot + number + 2 * em, bands[1].top, plot, (count - 1) * pitch)
        marks += _many_orders(shown, steps, tried, bands, dots, number, style)

    def hotspots() -> Iterator[Hotspot]:
        yield Hotspot(bands[0], f"With every value drawn at random, the chance is {words.percent(shown.chances[0])}.")
        for k, (row, band) in enumerate(zip(shown.rows, bands[1:], strict=True)):
            tip = f"{row.name}\nis not known yet, so it is drawn at random. Click to tell it."
            if k < shown.told:
                before, after = map(words.percent, shown.chances[k : k + 2])
                tip = f"{row.name}\nis {row.value}. Here that takes the chance from {before} to {after}."
                tip += " Click to forget it."
            yield Hotspot(band, tip, row.name)

    height = max(size.height, bands[-1].bottom + 1.4 * line + area.top)
    return Scene(size.width, height, marks, hotspots, f"{shown.told} of {count - 1} values have been told.")


def _path(shown: Telling, bands: Sequence[Box], plot: Box, right: float, style: Style) -> Iterator[Mark]:
    """The chance after each row, and each row's step as a bar and a number."""
    c, em, heading = style.colours, style.size, plot.top - 0.8 * style.line
    titles = [f"Chance of {shown.answer}", "Chance"]
    yield Text(plot.centre[0], heading, first_fitting(titles, plot.width, style), c.dim, em, "middle")
    yield Text(right, heading, "Step", c.dim, em, "end")
    for chance in (0, 0.5, 1):
        x = plot.left + chance * plot.width
        yield Stroke(((x, plot.top), (x, plot.bottom)), c.line)
        yield Text(x, plot.bottom + 0.75 * style.line, words.percent(chance), c.dim, style.small, "middle")

    points = [(plot.left + p * plot.width, band.centre[1]) for p, band in zip(shown.chances, bands, strict=False)]
    thickness = min(0.5 * bands[0].height, 1.1 * em)
    for k, row in enumerate(shown.rows[: shown.told]):
        (x, y), step = points[k + 1], shown.chances[k + 1] - shown.chances[k]
        box = Box.around([(points[k][0], y - thickness / 2), (x, y + thickness / 2)])
        yield Rect(box, c.thinned(c.truth(step > 0), 0.55), radius=2, key=f"bar {row.name}")
        yield Text(right, y, words.score(step, shown.fractions), c.text, em, "end", key=f"step {row.name}")
    yield from _walk(points, style)
    for k in {0, shown.told}:  # clear of its bar, on a side that has room
        xs, text = [points[k][0], points[max(k - 1, 0)][0]], chance_text(shown.chances[k], shown.fractions)
        needed, y, key = style.width(text, bold=True) + em, points[k][1], "now" if k else "start"
        if k and max(xs) + needed <= plot.right:
            yield Text(max(xs) + 0.8 * em, y, text, c.text, em, "start", k == shown.told, key=key)
        elif min(xs) - needed >= plot.left - em:
            yield Text(min(xs) - 0.8 * em, y, text, c.text, em, "end", k == shown.told, key=key)
        elif not k:
            yield Text(xs[0] + 0.8 * em, y, text, c.text, em, "start", not shown.told, key=key)


def _walk(points: Sequence[Point], style: Style, radius: float = 0.32) -> Iterator[Mark]:
    """In ink with a pale outline, like the entity's path on the map."""
    c = style.colours
    if len(points) > 1:
        yield Stroke(points, c.paper, 4.4 * style.unit, key="outline")
        yield Stroke(points, c.text, 2.2 * style.unit, key="path")
    yield Dots(np.array([(x, y, radius * style.size) for x, y in points]), c.text, c.paper, style.unit, key="stops")


def _many_orders(
    shown: Telling, steps: np.ndarray, tried: int, bands: Sequence[Box], plot: Box, number: float, style: Style
) -> Iterator[Mark]:
    """A dot for each size of step, a ring at their mean, and an upright line at the score."""
    c, em, heading = style.colours, style.size, bands[0].top - 0.8 * style.line
    half, scores = min(0.42 * bands[0].height, style.line), [row.score for row in shown.rows]
    low, high = float(steps.min(initial=min(0, *scores))), float(steps.max(initial=max(0, *scores)))
    reach = max(high - low, 1e-9)

    def x(step: float) -> float:
        return plot.left + half + (step - low) / reach * max(plot.width - 2 * half, 1)

    def ring(x: float, y: float, key: str = "") -> Rect:
        return Rect(Box.about((x, y), 0.7 * em, 0.7 * em), c.paper, c.text, 1.6 * style.unit, 0.35 * em, key=key)

    def upright(x: float, y: float, half: float, key: str = "") -> Stroke:
        return Stroke(((x, y - half), (x, y + half)), c.text, 1.6 * style.unit, key=key)

    title = f"Steps in {counted(tried, 'order')}" if tried else "Steps in other orders"
    yield Text(plot.centre[0], heading, first_fitting([title, "Steps"], plot.width, style), c.dim, em, "middle")
    yield Text(plot.right + number, heading, "Mean", c.dim, em, "end")
    yield Text(plot.right + 2 * number, heading, "Shap", c.dim, em, "end")
    if tried:
        yield ring(plot.right + number - 1.3 * em, bands[0].centre[1])
        yield upright(plot.right + 2 * number - 1.3 * em, bands[0].centre[1], min(half, 0.6 * em))
        yield Stroke(((x(0), plot.top), (x(0), plot.bottom)), c.line)
        for step in [0, *(end for end in (low, high) if abs(x(end) - x(0)) > 3 * em)]:
            yield Text(x(step), plot.bottom + 0.75 * style.line, words.signed(step, 2), c.dim, style.small, "middle")
    else:
        hint = first_fitting(["Shuffle to collect them"], plot.width, style, style.small)
        yield Text(plot.centre[0], bands[0].centre[1], hint, c.dim, style.small, "middle")

    for row, band, own in zip(shown.rows, bands[1:], steps[:tried].T, strict=True):
        y, score = band.centre[1], row.text(shown.fractions)
        yield Text(plot.right + 2 * number, y, score, c.text, em, "end", True, key=f"score {row.name}")
        if tried:
            centres, shares = _gathered(own, reach)
            circles = np.column_stack([[*map(x, centres)], 0 * shares + y, 0.12 * em + 0.7 * half * shares**0.5])
            for sign, colour in ((0, c.dim), (-1, c.no), (1, c.yes)):
                yield Dots(circles[np.sign(centres.round(12)) == sign], c.thinned(colour, 0.45))
            mean = float(own.mean())
            yield ring(x(mean), y, f"ring {row.name}")
            yield upright(x(row.score), y, half, f"line {row.name}")
            text = words.score(mean, shown.fractions)
            yield Text(plot.right + number, y, text, c.text, em, "end", key=f"mean {row.name}")


def _gathered(steps: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Steps that are nearly equal as one: their means, and their shares of the orders."""
    _, bin_of, counts = np.unique(np.round(steps / reach * _BINS), return_inverse=True, return_counts=True)
    return np.bincount(bin_of, steps) / counts, counts / len(steps)


def chance_curve(stops: Sequence[tuple[int, float]], total: int, noun: str, size: Size | None, style: Style) -> Scene:
    """For a picture, whose pixels are too many for a row each: the chance against how many are known."""
    c, em, size = style.colours, style.size, size or Size(22 * style.size, 22 * style.size)
    area = inner(size, style)
    plot = Box(area.left + 3.4 * em, area.top + em / 2, area.width - 4.8 * em, min(area.height, area.width) - 2 * em)
    plot = replace(plot, width=max(plot.width, 1), height=max(plot.height, 1))
    marks: list[Mark] = []
    for chance in (0, 0.5, 1):
        y = plot.bottom - chance * plot.height
        marks.append(Stroke(((plot.left, y), (plot.right, y)), c.line))
        marks.append(Text(plot.left - em / 2, y, words.percent(chance), c.dim, style.small, "end"))
    axis = first_fitting([f"{noun}s known", "known"], plot.width - 4 * em, style, style.small)
    for x, text in ((plot.left, "0"), (plot.centre[0], axis), (plot.right, f"{total:,}")):
        marks.append(Text(x, plot.bottom + style.line, text, c.dim, style.small, "middle"))
    points = [(plot.left + known / total * plot.width, plot.bottom - p * plot.height) for known, p in stops]
    marks += _walk(points, style, 0.26)
    hotspots = [
        Hotspot(Box.about(point, em, em), f"With {known:,} pixels known, the chance is {words.percent(p)}.")
        for point, (known, p) in zip(points, stops, strict=True)
    ]
    return Scene(size.width, size.height, marks, hotspots, "The chance, as more pixels become known.")
