"""One entity's scores as bars or as a waterfall. A row's target is its player's name."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from explorer import words
from explorer.figures.headings import body_style
from explorer.figures.parts import bit, first_fitting, inner, name_texts, stripes
from explorer.figures.scene import Box, Hotspot, Mark, Rect, Scene, Size, Stroke, Text
from explorer.figures.style import Style
from explorer.model.players import Players
from explorer.shap.explanation import Explanation

MAX_ROWS = 60
UNKNOWN = "?"
"""In place of a value that has not been told."""
_BITS = {"0": 0, "1": 1, UNKNOWN: None}
_END = "sum"


class Score(NamedTuple):
    name: str
    value: str
    """The player's own value, in words."""
    score: float
    error: float | None = None
    """The standard error of an estimate. Its whisker reaches two of them either way."""
    ghost: float | None = None
    """The score to compare with, such as the one before an edit."""
    irrelevant: bool = False
    """Whether it is in no sufficient reason. Then its bar is hollow."""
    categories: tuple[str, ...] = ()
    """Of a group. Room is kept for the longest, so that nothing moves when the value changes."""
    model_output: str = "label"

    def text(self, fractions: bool = False) -> str:
        return words.score(self.score, fractions) if self.error is None else f"≈ {words.signed(self.score)}"

    @property
    def tip(self) -> str:
        tip = f"{self.name}\n{f'is {self.value}, and scores' if self.value else 'score'} {words.signed(self.score, 6)}"
        if self.error:
            tip += f", an estimate with a standard error of {words.number(self.error, digits=2)}"
        if self.value and self.model_output == "label" and (points := round(100 * self.score, 1)):
            way = "raises" if points > 0 else "lowers"
            tip += f"\nOn average, learning this {way} the chance by {abs(points):g} percentage points"
        if self.irrelevant:
            tip += "\nIt is irrelevant: in no sufficient reason for this label"
        return tip if self.ghost is None else f"{tip}\nBefore: {words.signed(self.ghost, 6)}"


def scores_of(
    found: Explanation, players: Players, ghosts: Mapping[str, float] | None = None, irrelevant: Collection[str] = ()
) -> tuple[Score, ...]:
    """Those of the explanation's first entity."""
    scores, ghosts = found.values[0].tolist(), ghosts or {}
    errors = [None] * len(scores) if found.standard_errors is None else found.standard_errors[0].tolist()
    categories = {
        group.column: (*(players.feature_names[i] for i in group.members), *["none of these"] * group.or_none)
        for group in players.groups
    }
    kind = found.model_output
    return tuple(
        Score(name, value, score, error, ghosts.get(name), name in irrelevant, categories.get(name, ()), kind)
        for name, value, score, error in zip(
            players.names, players.describe(found.data[0]), scores, errors, strict=True
        )
    )


@dataclass(frozen=True)
class Bars:
    scores: tuple[Score, ...]
    base: float = 0.0
    marked: Collection[str] = ()
    waterfall: bool = False
    """Each bar starts where the last one ended, from the average label or score to the entity's."""
    by_size: bool = False
    fractions: bool = False
    scrolls: bool = False
    """Otherwise only as many rows are shown as fit."""

    @property
    def of_label(self) -> bool:
        return self.scores[0].model_output == "label"

    @property
    def start(self) -> str:
        return "average label" if self.of_label else "average score"

    def rows(self, most: int) -> list[Score]:
        """Of too many, the selected and the largest are kept, and a last row has the sum of the others."""
        by_size = sorted(self.scores, key=lambda row: -round(abs(row.score), 12))
        ordered = by_size if self.by_size else list(self.scores)
        if len(ordered) <= most:
            return ordered
        kept = {row.name for row in sorted(by_size, key=lambda row: row.name not in self.marked)[: most - 1]}
        others = [row for row in ordered if row.name not in kept]
        error = None if others[0].error is None else 0.0  # their errors are not independent
        rest = Score(f"{len(others):,} others", "", sum(row.score for row in others), error)
        return [*(row for row in ordered if row.name in kept), rest]


def bars(chart: Bars, size: Size | None, style: Style) -> Scene:
    ends, start = (2, chart.start) if chart.waterfall else (0, "")
    count = min(len(chart.scores), MAX_ROWS) + ends
    style = body_style(
        style, size, names_width(chart.scores, style, start) + 20 * style.size, 2 * (count + 0.5) * style.line
    )
    names, least = names_width(chart.scores, style, start), 1.2 * style.size
    size = size or Size(names + 28 * style.size, (1.6 * count + 1) * style.line)
    area = inner(size, style)
    rows = chart.rows(MAX_ROWS if chart.scrolls else min(max(int(area.height / least) - ends, 2), MAX_ROWS))

    count = len(rows) + ends
    pitch = min(max(area.height / count, least), 3.4 * style.line)
    top = area.top + max(area.height - count * pitch, 0) / 2
    bands = [Box(area.left, top + k * pitch, area.width, pitch) for k in range(count)]
    own = bands[1:-1] if chart.waterfall else bands
    names = min(names, max(0.52 * area.width, area.width - 16 * style.size))
    columns = [
        Box(band.left + names + 0.6 * style.size, band.top, band.width - names - 0.6 * style.size, pitch)
        for band in bands
    ]

    marks = stripes(own, [row.name in chart.marked for row in rows], style)
    marks += name_column(rows, own, names, style)
    if chart.waterfall:
        marks += _waterfall(chart, rows, columns, style)
        for text, band in zip(name_texts([chart.start, _END], names, style), (bands[0], bands[-1]), strict=True):
            marks.append(Text(band.left, band.centre[1], text, style.colours.dim, style.size))
    else:
        marks += score_column(rows, columns, style, chart.fractions)

    def hotspots() -> Iterator[Hotspot]:
        return (Hotspot(band, row.tip, row.name if row.value else None) for row, band in zip(rows, own, strict=True))

    height = size.height + max(count * pitch - area.height, 0)
    return Scene(size.width, height, marks, hotspots, f"The scores of {len(chart.scores):,} players, as bars.")


def score_column(rows: Sequence[Score], cells: Sequence[Box], style: Style, fractions: bool = False) -> list[Mark]:
    """A bar and a number for each row, in cells that stand one above the other. Any table can have this column.

    Zero is always in the middle, and the scale changes only in steps, so flips can be compared.
    """
    largest = max(max(abs(row.score), abs(row.ghost or 0)) for row in rows)
    x = _axis(rows, cells, -_rounded_up(largest), _rounded_up(largest), fractions, style)
    zero = Stroke(((x(0), cells[0].top), (x(0), cells[-1].bottom)), style.colours.dim, 0.8, key="zero")
    return [*_bars(rows, [0.0] * len(rows), cells, x, fractions, style), zero]


def _rounded_up(value: float) -> float:
    power = 10.0 ** math.floor(math.log10(max(value, 0.01)))
    return next(step * power for step in (1, 2, 3.5, 5, 7.5, 10) if step * power >= value - 1e-9)


def _axis(
    rows: Sequence[Score], cells: Sequence[Box], low: float, high: float, fractions: bool, style: Style
) -> Callable[[float], float]:
    """From a score to its x. The numbers stand to the right, in a room that doesn't depend on their signs."""
    usual = "≈ −0.888" if rows[0].error is not None else "−88/888" if fractions else "−0.888"
    numbers = max(style.width(text, bold=True) for text in (usual, *(row.text(fractions) for row in rows)))
    left, width = cells[0].left, max(cells[0].width - numbers - 0.4 * style.size, 1)
    return lambda value: left + width * (min(max(value, low), high) - low) / (high - low)


def _bars(
    rows: Sequence[Score],
    starts: Sequence[float],
    cells: Sequence[Box],
    x: Callable[[float], float],
    fractions: bool,
    style: Style,
) -> Iterator[Mark]:
    c, largest = style.colours, max(abs(row.score) for row in rows)
    thickness = min(0.62 * cells[0].height, 1.2 * style.size)

    def bar(start: float, length: float, y: float, height: float) -> Box:
        return Box.around([(x(start), y - height / 2), (x(start + length), y + height / 2)])

    for row, start, cell in zip(rows, starts, cells, strict=True):
        y, colour, end = cell.centre[1], c.truth(row.score >= 0), start + row.score
        fill, outline = (None, colour) if row.irrelevant else (colour, None)
        yield Rect(bar(start, row.score, y, thickness), fill, outline, style.unit, 2, key=f"bar {row.name}")
        if row.ghost is not None:
            box = bar(start, row.ghost, y, 1.3 * thickness)
            yield Rect(box, None, c.text, style.unit, dashed=True, key=f"ghost {row.name}")
        if row.error:
            whisker = (x(end - 2 * row.error), y), (x(end + 2 * row.error), y)
            yield Stroke(whisker, c.text, 1.2 * style.unit, key=f"error {row.name}")
        ink, bold = c.dim if row.irrelevant else c.text, abs(row.score) > max(largest / 2, 1e-9)
        yield Text(cell.right, y, row.text(fractions), ink, style.size, "end", bold, key=f"score {row.name}")


def _waterfall(chart: Bars, rows: Sequence[Score], cells: Sequence[Box], style: Style) -> Iterator[Mark]:
    c, levels = style.colours, list(accumulate((row.score for row in rows), initial=chart.base))
    reached = levels + [start + (row.ghost or 0) for start, row in zip(levels, rows, strict=False)]
    low, high = min(math.floor(4 * min(reached)) / 4, -0.25), max(math.ceil(4 * max(reached)) / 4, 1.25)
    if not chart.of_label:
        margin = 0.04 * (max(reached) - min(reached)) or 1.0
        low, high = min(reached) - margin, max(reached) + margin
    x = _axis(rows, cells, low, high, chart.fractions, style)
    for label in (0, 1) if chart.of_label else ():
        yield Stroke(((x(label), cells[0].top), (x(label), cells[-1].bottom)), c.line, key=f"label {label}")
        if x(0) - x(low) > style.size:
            beside = x(label) + (0.7 if label else -0.7) * style.size
            yield Text(beside, cells[0].centre[1], str(label), c.dim, style.small, "middle")
    for k, level in enumerate(levels):
        yield Stroke(((x(level), cells[k].centre[1]), (x(level), cells[k + 1].centre[1])), c.dim, 0.8, key=f"link {k}")
    yield from _bars(rows, levels[:-1], cells[1:-1], x, chart.fractions, style)
    for name, level, cell in ((chart.start, levels[0], cells[0]), (_END, levels[-1], cells[-1])):
        y, side = cell.centre[1], 0.55 * style.size
        yield Rect(Box.about((x(level), y), side, side), c.text, radius=side / 2, key=name)
        yield Text(cell.right, y, words.score(level, chart.fractions, sign=False), c.dim, style.size, "end")


def names_width(rows: Sequence[Score], style: Style, also: str = "") -> float:
    """Of the names with their values."""
    names = max(style.widest(row.name for row in rows) + 1.6 * style.size, style.width(also))
    if len(rows) > 2:
        names = max(names, style.width(f"{len(rows):,} others"))
    groups = (row for row in rows if row.categories)
    return max([names, *(style.width(f"{row.name}  ") + style.widest(row.categories) for row in groups)])


def name_column(rows: Sequence[Score], bands: Sequence[Box], room: float, style: Style) -> Iterator[Mark]:
    """Each name, and at the right end of the room a feature's bit or a group's category."""
    c, side = style.colours, min(1.2 * style.size, bands[0].height - 2)
    texts = name_texts([row.name for row in rows], room - 1.6 * style.size, style)
    for row, text, band in zip(rows, texts, bands, strict=True):
        y, right = band.centre[1], band.left + room
        if row.value == UNKNOWN or (row.value in _BITS and not row.categories):
            box = Box.about((right - side / 2, y), side, side)
            yield from bit(box, _BITS[row.value], row.value, style, f"bit {row.name}")
        elif row.value:
            (value,) = name_texts([row.value], max(room / 2, room - style.width(f"{text}  ")), style)
            (text,) = name_texts([row.name], room - style.width(f"  {value}"), style)
            yield Text(right, y, value, c.yes, style.small, "end", key=f"value {row.name}")
        else:
            text = first_fitting([row.name, "others"], room, style)
        yield Text(
            band.left, y, text, c.dim if row.value in ("", UNKNOWN) else c.text, style.size, key=f"name {row.name}"
        )
