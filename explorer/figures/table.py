"""The Overview's table. Each player's value, its row of the map and its score share a line."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from explorer import words
from explorer.figures.compose import wrapped
from explorer.figures.map.by_player import PlayerMap, every_path, own_path
from explorer.figures.parts import first_fitting, name_texts, roomy, stripes
from explorer.figures.scene import Box, Group, Hotspot, Mark, Scene, Size, Text
from explorer.figures.scores import Score, score_column
from explorer.figures.style import Style
from explorer.figures.switches import Part, Value, name_and_switch, switch, switch_width

_LEAST_PITCH, _ROOMY_PITCH, _MOST_PITCH = 1.55, 2.75, 12
"""From one row to the next, in multiples of the type's size. Roomy rows have larger type."""
_LEAST_MAP, _HEADING = 9, 1.8
"""A width and a height, in multiples of the type's size."""


@dataclass(frozen=True)
class Link:
    """A target that leads elsewhere."""

    kind: Literal["game", "why", "focus", "whole game"]
    text: str
    tip: str


@dataclass(frozen=True)
class Table:
    rows: tuple[Value, ...]
    scores: Mapping[str, Score]
    """Empty while they are awaited or hidden."""
    title: str
    heading: Link
    """Of the names, and of the scores."""
    mapped: int = 0
    """How many of the first rows have a map, for which room is kept. Those that are held come after them."""
    places: PlayerMap | None = None
    chances: tuple[float, ...] = ()
    outcome: str = "label 1"
    """What the chances are of."""
    marked: Collection[str] = ()
    fractions: bool = False
    problem: str = ""
    """Why there are no scores."""
    hints: tuple[str, ...] = ()
    """The first that fits is shown."""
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
    menu_width: float

    def cell(self, column: Box, row: int) -> Box:
        return Box(column.left, column.top + row * self.pitch, column.width, self.pitch)


def table(shown: Table, size: Size | None, style: Style) -> Scene:
    """It scrolls where its rows don't fit. A file has no hint and no links."""
    count, em = len(shown.rows), style.size
    head, foot = (3.4 if shown.mapped else 2.2) * em, 2.4 * em
    if size is None:
        size = Size(_widths(shown.rows, style)[1] + 48 * em, head + 2.4 * em * count + foot)
        shown = replace(shown, hints=(), links=(), heading=replace(shown.heading, text=shown.heading.text.strip(" ▾")))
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
    marks += [*margins, *(text for _, text in links)]
    return Scene(size.width, height, marks, hotspots, description, heading=_HEADING * em)


def _widths(rows: Sequence[Value], style: Style) -> tuple[float, float]:
    """Of the switches, and of the names together with their controls."""
    widest = max((switch_width(row, style) for row in rows if row.is_on is not None), default=0)
    both = max(style.width(row.name) + (switch_width(row, style) if row.is_on is None else widest) for row in rows)
    return widest, both + 1.5 * style.size


def _columns(shown: Table, whole: Box, pitch: float, style: Style) -> _Columns:
    em, (widest, needed) = style.size, _widths(shown.rows, style)
    inside = Box(whole.left + 0.4 * em, whole.top, whole.width - 0.8 * em, whole.height)
    left = min(max(needed, 8 * em), 0.46 * inside.width)
    scores = min(max(0.24 * inside.width, 9 * em), 0.3 * inside.width)
    across = inside.width - left - scores - 3.4 * em
    plot = None
    if shown.mapped and across >= _LEAST_MAP * em:
        plot = Box(inside.left + left + 2 * em, whole.top, across, pitch * shown.mapped)
    else:
        left = min(max(needed, 8 * em), 0.6 * inside.width)
        scores = inside.width - left - 2 * em
    return _Columns(
        whole,
        replace(inside, width=left),
        replace(inside, left=inside.left + left - widest, width=widest),
        plot,
        replace(inside, left=inside.right - scores, width=scores),
        pitch,
        max((switch_width(row, style) for row in shown.rows if row.is_on is None), default=0),
    )


def _control_box(row: Value, columns: _Columns, k: int, style: Style) -> Box:
    """Menus are equally wide, as far as their names leave room."""
    cell, room = columns.cell(columns.values, k), columns.names.width - style.width(row.name) - style.size
    least = min(switch_width(row, style), 0.55 * columns.names.width)
    width = cell.width if row.is_on is not None else max(least, min(columns.menu_width, room))
    height = min((1.8 if row.is_on is None else 1.55) * style.size, columns.pitch - 3)
    return Box(cell.right - width, cell.centre[1] - height / 2, width, height)


def _names(rows: Sequence[Value], columns: _Columns, style: Style) -> Iterator[Mark]:
    gap, c = 0.6 * style.size, style.colours
    texts = name_texts([row.name for row in rows], columns.names.width - columns.values.width - gap, style)
    for k, (row, text) in enumerate(zip(rows, texts, strict=True)):
        box = _control_box(row, columns, k, style)
        if row.is_on is None:
            (text,) = name_texts([row.name], box.left - columns.names.left - gap, style)
        yield Text(columns.names.left, box.centre[1], text, c.dim if row.held else c.text, style.size)


def _values(rows: Sequence[Value], columns: _Columns, style: Style) -> Iterator[Mark]:
    for k, row in enumerate(rows):
        yield from switch(_control_box(row, columns, k, style), row.is_on, row.text, style, row.name)


def _scores(shown: Table, columns: _Columns, style: Style) -> Iterator[Mark]:
    c, cells = style.colours, {row.name: columns.cell(columns.scores, k) for k, row in enumerate(shown.rows)}
    if shown.scores:
        yield from score_column(
            list(shown.scores.values()), [cells[name] for name in shown.scores], style, shown.fractions
        )
    for row in shown.rows:
        if row.name not in shown.scores and not shown.problem:
            cell = cells[row.name]
            yield Text(cell.right, cell.centre[1], "held" if row.held else "?", c.dim, style.size, "end")
    for k, line in enumerate(wrapped(shown.problem, columns.scores.width, style)):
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
    marks: list[Mark] = [Text(columns.names.left, above, shown.title, c.dim, em)]
    if plot and shown.places:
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
        marks.append(Text(left, below, first_fitting(shown.hints, room, style), c.dim, em))
    return marks, links


def _hotspots(shown: Table, columns: _Columns, k: int) -> Iterator[Hotspot]:
    row, name = shown.rows[k], columns.cell(columns.names, k)
    score, spoken = shown.scores.get(row.name), f"{row.name}: {row.text}"
    spoken += ". held, outside the focus" if row.held else f". score {score.text(shown.fractions)}" if score else ""
    width = columns.values.width if row.is_on is not None else 0.55 * name.width
    control = Box(name.right - width, name.top, width, name.height)
    yield from name_and_switch(row, replace(name, width=name.width - width), control, spoken)
    if columns.plot and k + 1 < len(shown.chances):
        before, after = map(words.percent, shown.chances[k : k + 2])
        tip = f"Knowing this value too takes the chance of {shown.outcome} from {before} to {after}."
        yield Hotspot(
            columns.cell(columns.plot, k), f"{tip}\nShap is the mean of that step over all orders of the rows."
        )
    if score:
        yield Hotspot(columns.cell(columns.scores, k), score.tip, Part(row.name, "score"), spoken)
