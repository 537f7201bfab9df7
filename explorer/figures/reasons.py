"""A decision's reasons as a table: a row for each player, and a column of marks for each reason.

A row's target is its player's name.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.errors import counted
from explorer.figures.headings import body_style
from explorer.figures.parts import first_fitting, inner, name_texts, stripes
from explorer.figures.scene import Box, Dots, Hotspot, Lines, Mark, Scene, Size, Text
from explorer.figures.style import Style
from explorer.words import amount

ROLES = {
    "necessary": "is in every sufficient reason",
    "relevant": "is in some sufficient reason",
    "irrelevant": "is in no sufficient reason for this label",
    "ignored": "has no effect on any entity's label",
    "": "is in none of the reasons found so far",
}


@dataclass(frozen=True)
class Family:
    """Sets of players, with the shortest first."""

    title: str
    noun: str
    total: int | None
    """How many there are, listed or not, if that is known."""
    sets: tuple[tuple[str, ...], ...]
    meaning: str
    """Of one set, before its names."""

    @property
    def count(self) -> str:
        if self.total is None:
            return counted(len(self.sets), self.noun)
        if len(self.sets) < self.total:
            return f"the {len(self.sets)} shortest of {amount(self.total)} {self.noun}s"
        return f"the only {self.noun}" if self.total == 1 else f"all {self.total} {self.noun}s"


def reasons_table(
    facts: Mapping[str, str],
    roles: Mapping[str, str],
    families: Sequence[Family],
    marked: Collection[str],
    size: Size | None,
    style: Style,
) -> Scene:
    """Each player's row says what is true of it. The first family has dots, and the second rings.

    The first set of each family is in colour.
    """
    c, columns = style.colours, sum(len(family.sets) for family in families)
    rows, plots = list(facts), max(46, 12 + 1.2 * columns)
    style = body_style(
        style, size, style.widest(facts.values()) + plots * style.size, 1.8 * (len(rows) + 2) * style.line
    )
    em, line, names = style.size, style.line, style.widest(facts.values())
    size = size or Size(names + (plots + 4) * em, (1.8 * len(rows) + 4) * line)
    area = inner(size, style)
    pitch = min(max((area.height - 2.6 * line) / len(rows), 1.25 * em), 4 * line)
    bands = [Box(area.left, area.top + 2.6 * line + k * pitch, area.width, pitch) for k in range(len(rows))]
    names, y_of = min(names, 0.32 * area.width), {row: b.centre[1] for row, b in zip(rows, bands, strict=True)}

    marks = stripes(bands, [row in marked for row in rows], style)
    for (name, y), text in zip(y_of.items(), name_texts(list(facts.values()), names, style), strict=True):
        marks.append(Text(area.left, y, text, c.text, em, key=f"name {name}"))
        role = roles[name]
        ink = c.text if role in ("necessary", "relevant") else c.dim
        marks.append(Text(area.left + names + 1.5 * em, y, role, ink, style.small, bold=role == "necessary"))
    hotspots = [Hotspot(b, f"{facts[row]}\n{ROLES[roles[row]]}.", row) for row, b in zip(rows, bands, strict=True)]

    left = area.left + names + 8.5 * em
    width = max(area.right - left, 1) / max(len(families), 1)
    for k, family in enumerate(families):
        x, room = left + k * width, width - em
        marks.append(
            Text(
                x,
                area.top + 0.6 * line,
                first_fitting([family.title, family.title.partition(",")[0]], room, style),
                c.text,
                em,
            )
        )
        count = first_fitting([family.count, f"{family.noun}s"], room, style, style.small)
        marks.append(Text(x, area.top + 1.7 * line, count, c.dim, style.small))
        step = min(room / max(len(family.sets), 1), 3 * em)
        for place, members in enumerate(family.sets):
            column = Box(x + place * step, bands[0].top, step, len(rows) * pitch)
            colour = (c.no if k else c.yes) if place == 0 else c.dim
            radius = min(0.45 * em, 0.36 * step, 0.36 * pitch)
            marks += _set(column.centre[0], [y_of[name] for name in members], radius, colour, bool(k), style)
            tip = "\n".join([family.meaning, *(facts[name] for name in members[:20]), *["…"][: len(members) > 20]])
            for name in members:
                box = Box.about((column.centre[0], y_of[name]), step, pitch)
                hotspots.append(Hotspot(box, tip))
    height = max(size.height, bands[-1].bottom + area.top)
    return Scene(size.width, height, marks, hotspots, "The reasons, with a column for each.")


def _set(x: float, ys: Sequence[float], radius: float, colour: str, hollow: bool, style: Style) -> Iterator[Mark]:
    if ys:
        yield Lines(np.array([(x, min(ys), x, max(ys))]), colour, 1.4 * style.unit)
        fill = style.colours.paper if hollow else colour
        yield Dots(np.array([(x, y, radius) for y in ys]), fill, colour, 1.8 * style.unit)
