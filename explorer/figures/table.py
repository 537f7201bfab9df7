"""The Overview's table. Each player's value, its row of the map and its score share a line."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from explorer import words
from explorer.figures.compose import wrapped
from explorer.figures.map.by_player import PlayerMap, every_path, own_path
from explorer.figures.parts import first_fitting, name_texts, roomy, stripes
from explorer.figures.scene import Box, Group, Hotspot, Mark, Rect, Scene, Size, Text
from explorer.figures.scores import Score, score_column
from explorer.figures.style import Style

_LEAST_PITCH, _ROOMY_PITCH, _MOST_PITCH = 1.55, 2.75, 8
"""From one row to the next, in multiples of the type's size. Roomy rows have larger type."""
_LEAST_MAP = 9
"""A width, in multiples of the type's size."""


@dataclass(frozen=True)
class Cell:
    """A target in a player's row."""

    player: str
    column: Literal["name", "value", "score"]


@dataclass(frozen=True)
class Link:
    """A target that leads elsewhere."""

    to: Literal["game", "why", "focus", "whole game"]
    text: str
    tip: str


class Row(NamedTuple):
    name: str
    options: tuple[str, ...]
    """The words for a switch's 0 and 1, or a group's categories."""
    value: str
    is_on: bool | None
    """None for a group, which has a menu."""
    score: Score | None = None
    held: bool = False
    """Whether it is outside the focus."""
    source: str = ""
    """The table's number behind the value."""


@dataclass(frozen=True)
class Table:
    rows: tuple[Row, ...]
    heading: Link
    """Of the scores."""
    places: PlayerMap | None = None
    """It belongs to the first rows. Those that are held come after them."""
    chances: tuple[float, ...] = ()
    outcome: str = "label 1"
    """What the chances are of."""
    marked: Collection[str] = ()
    fractions: bool = False
    problem: str = ""
    """Why there are no scores."""
    hint: str = ""
    links: tuple[Link, ...] = ()


@dataclass(frozen=True)
class _Columns:
    """Each spans all rows."""

    whole: Box
    names: Box
    values: Box
    plot: Box | None
    scores: Box
    pitch: float

    def cell(self, column: Box, row: int) -> Box:
        return Box(column.left, column.top + row * self.pitch, column.width, self.pitch)


def table(shown: Table, size: Size | None, style: Style) -> Scene:
    """It scrolls where its rows don't fit. A file has no hint and no links."""
    count, em = len(shown.rows), style.size
    head, foot = (3.4 if shown.places else 2.2) * em, 2.4 * em
    if size is None:
        size = Size(_widths(shown.rows, style)[1] + 48 * em, head + 2.4 * em * count + foot)
        shown = replace(shown, hint="", links=(), heading=replace(shown.heading, text=shown.heading.text.strip(" ▾")))
    pitch = min(max((size.height - head - foot) / count, _LEAST_PITCH * em), _MOST_PITCH * em)
    lettering = roomy(style, Size(size.width, pitch), _widths(shown.rows, style)[1] / em + 30, _ROOMY_PITCH)
    columns = _columns(shown, Box(0.4 * em, head, size.width - 0.8 * em, count * pitch), pitch, lettering)

    bands = [columns.cell(columns.whole, k) for k in range(count)]
    marks = stripes(bands, [row.name in shown.marked for row in shown.rows], style)
    marks.append(Group(list(_names(shown.rows, columns, lettering)), key="names"))
    marks.append(Group(list(_values(shown.rows, columns, lettering)), key="values"))
    marks.append(Group(list(_scores(shown, columns, lettering)), key="scores"))
    if shown.places and columns.plot:
        marks.append(
            Group(list(_map(shown, shown.places, columns.plot, columns.whole.bottom, style, lettering)), key="map")
        )
    margins, links = _margins(shown, columns, style)

    def hotspots() -> Iterator[Hotspot]:
        for k in range(count):
            yield from _hotspots(shown, columns, k)
        yield from (Hotspot(text.box.grown(4), link.tip, link) for link, text in links)

    description = f"A table of {count:,} players, each with its value and its score. Space changes a value."
    height = max(size.height, columns.whole.bottom + foot)
    return Scene(size.width, height, [*marks, *margins, *(text for _, text in links)], hotspots, description)


def _control_width(row: Row, style: Style) -> float:
    """Whatever its value, so that nothing moves."""
    return (
        min(style.widest(row.options, style.small), 11 * style.size) + (2.6 if row.is_on is None else 2.4) * style.size
    )


def _widths(rows: Sequence[Row], style: Style) -> tuple[float, float]:
    """Of the switches, and of the names together with their controls."""
    switch = max((_control_width(row, style) for row in rows if row.is_on is not None), default=0)
    both = max(style.width(row.name) + (_control_width(row, style) if row.is_on is None else switch) for row in rows)
    return switch, both + 1.5 * style.size


def _columns(shown: Table, whole: Box, pitch: float, style: Style) -> _Columns:
    em, (switch, needed) = style.size, _widths(shown.rows, style)
    inside = Box(whole.left + 0.4 * em, whole.top, whole.width - 0.8 * em, whole.height)
    left = min(max(needed, 8 * em), 0.46 * inside.width)
    scores = min(max(0.24 * inside.width, 9 * em), 0.3 * inside.width)
    across = inside.width - left - scores - 3.4 * em
    plot = None
    if shown.places and across >= _LEAST_MAP * em:
        plot = Box(inside.left + left + 2 * em, whole.top, across, pitch * len(shown.places.asked))
    else:
        left = min(max(needed, 8 * em), 0.6 * inside.width)
        scores = inside.width - left - 2 * em
    return _Columns(
        whole,
        replace(inside, width=left),
        replace(inside, left=inside.left + left - switch, width=switch),
        plot,
        replace(inside, left=inside.right - scores, width=scores),
        pitch,
    )


def _control_box(row: Row, columns: _Columns, k: int, style: Style) -> Box:
    cell = columns.cell(columns.values, k)
    width = cell.width if row.is_on is not None else min(_control_width(row, style), 0.55 * columns.names.width)
    height = min((1.8 if row.is_on is None else 1.55) * style.size, columns.pitch - 3)
    return Box(cell.right - width, cell.centre[1] - height / 2, width, height)


def _names(rows: Sequence[Row], columns: _Columns, style: Style) -> Iterator[Mark]:
    gap, c = 0.6 * style.size, style.colours
    texts = name_texts([row.name for row in rows], columns.names.width - columns.values.width - gap, style)
    for k, (row, text) in enumerate(zip(rows, texts, strict=True)):
        box = _control_box(row, columns, k, style)
        if row.is_on is None:
            (text,) = name_texts([row.name], box.left - columns.names.left - gap, style)
        yield Text(columns.names.left, box.centre[1], text, c.dim if row.held else c.text, style.size)


def _values(rows: Sequence[Row], columns: _Columns, style: Style) -> Iterator[Mark]:
    c, em = style.colours, style.size
    for k, row in enumerate(rows):
        box = _control_box(row, columns, k, style)
        (x, y), radius = box.centre, box.height / 2
        text = words.elided(row.value, box.width - 2.3 * em, lambda text: style.width(text, style.small))
        if row.is_on is None:
            yield Rect(box, c.paper, c.thinned(c.dim, 0.5), style.unit, 0.45 * em)
            yield Text(box.left + 0.7 * em, y, text, c.text, style.small)
            yield Text(box.right - 0.6 * em, y, "▾", c.dim, style.small, "end")
            continue
        side, ink = (1, c.paper) if row.is_on else (-1, c.no)
        knob = Box.about((x + side * (box.width / 2 - radius), y), 1.3 * radius, 1.3 * radius)
        yield Rect(box, c.yes if row.is_on else c.paper, c.truth(row.is_on), 1.2 * style.unit, radius)
        yield Rect(knob, ink, radius=knob.width / 2, key=f"knob {row.name}")
        yield Text(x - side * 0.7 * radius, y, text, ink, style.small, "middle")


def _scores(shown: Table, columns: _Columns, style: Style) -> Iterator[Mark]:
    c = style.colours
    scored = [(row.score, columns.cell(columns.scores, k)) for k, row in enumerate(shown.rows) if row.score]
    if scored:
        yield from score_column([score for score, _ in scored], [cell for _, cell in scored], style, shown.fractions)
    for k, row in enumerate(shown.rows):
        if row.held and not shown.problem:
            yield Text(
                columns.scores.right, columns.cell(columns.scores, k).centre[1], "held", c.dim, style.size, "end"
            )
    lines = wrapped(shown.problem, columns.scores.width, style)
    for k, line in enumerate(lines):
        y = columns.scores.top + columns.pitch / 2 + k * style.line
        yield Text(columns.scores.right, y, line, c.dim, style.size, "end")


def _map(shown: Table, places: PlayerMap, plot: Box, bottom: float, style: Style, lines: Style) -> Iterator[Mark]:
    c, em = style.colours, style.size
    yield every_path(places, plot, lines)
    for chance in (0, 0.5, 1):
        yield Text(
            plot.left + chance * plot.width, bottom + 1.4 * em, words.percent(chance), c.dim, style.small, "middle"
        )
    if shown.chances:
        yield from own_path(shown.chances, plot, lines)
        x, text = plot.left + shown.chances[0] * plot.width, f"{words.percent(shown.chances[0])} at first"
        half = style.width(text, style.small, bold=True) / 2
        x = min(max(x, plot.left + half - em), plot.right - half + em)
        yield Text(x, plot.top - em, text, c.text, style.small, "middle", bold=True, key="base")


def _margins(shown: Table, columns: _Columns, style: Style) -> tuple[list[Mark], list[tuple[Link, Text]]]:
    """The words above and below the rows: those that are only read, and those that are links."""
    c, em, plot = style.colours, style.size, columns.plot
    above, below, right = 0.95 * em, columns.whole.bottom + 1.4 * em, columns.scores.right
    links = [(shown.heading, Text(right, above, shown.heading.text, c.text, em, "end"))]
    marks: list[Mark] = [Text(columns.names.left, above, "Feature", c.dim, em)]
    if plot:
        chance = f"Chance of {shown.outcome}"
        room = 2 * min(plot.centre[0] - columns.names.left - 5 * em, links[0][1].box.left - em - plot.centre[0])
        title = first_fitting([f"{chance}, as values become known", chance, "Chance"], room, style)
        marks.append(Text(plot.centre[0], above, title, c.dim, em, "middle"))

    # The first link stands under the scores. Any other takes the place of the hint.
    left, room = columns.names.left, (plot.left - 2 * em if plot else right - 11 * em) - columns.names.left
    for link in shown.links[:1]:
        links.append((link, Text(right, below, link.text, c.yes, em, "end")))
    for link in shown.links[1:]:
        links.append((link, Text(left, below, words.elided(link.text, room, style.width), c.yes, em)))
    if len(shown.links) < 2:
        hints = [shown.hint, shown.hint.partition(",")[0]]
        marks.append(Text(left, below, first_fitting(hints, room, style), c.dim, em))
    return marks, links


def _hotspots(shown: Table, columns: _Columns, k: int) -> Iterator[Hotspot]:
    row = shown.rows[k]
    value = f"{row.name}: {row.value}" + (f", from the value {row.source}" if row.source else "")
    score = "held, outside the focus" if row.held else f"score {row.score.text(shown.fractions)}" if row.score else ""
    spoken = ". ".join(filter(None, [value, score]))
    name = columns.cell(columns.names, k)
    width = columns.values.width if row.is_on is not None else 0.55 * name.width
    control = Box(name.right - width, name.top, width, name.height)
    how = "Click to choose another." if row.is_on is None else "Click to flip it."
    yield Hotspot(replace(name, width=name.width - width), value, Cell(row.name, "name"), spoken)
    yield Hotspot(control, f"{value}\n{how}", Cell(row.name, "value"), spoken)
    if columns.plot and k + 1 < len(shown.chances):
        before, after = map(words.percent, shown.chances[k : k + 2])
        tip = f"Knowing this value too takes the chance of {shown.outcome} from {before} to {after}."
        yield Hotspot(
            columns.cell(columns.plot, k), f"{tip}\nShap is the mean of that step over all orders of the rows."
        )
    if row.score:
        yield Hotspot(columns.cell(columns.scores, k), row.score.tip, Cell(row.name, "score"), spoken)
