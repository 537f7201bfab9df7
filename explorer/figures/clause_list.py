"""A CNF as a list, with a clause to a row. A clause's target is its number."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from explorer.figures.clauses import Clause, Literal, literals_line
from explorer.figures.parts import highlight
from explorer.figures.scene import Box, Group, Hotspot, Mark, Rect, Scene, Size, Text
from explorer.figures.style import Style
from explorer.words import elided

_GROWTHS = (2.4, 2.0, 1.6, 1.3)
"""Sizes of type for a list that is short enough to fit in one of them."""
_OR = " ∨ "
_LEADING = 1.5
"""From one line of a clause to the next."""
_PAGE_WIDTH = 64
"""In multiples of the type's size."""


def clause_list(
    clauses: Sequence[Clause], chosen: Collection[int], total: int | None, size: Size | None, style: Style
) -> Scene:
    """As many as have room. Without their `total` they have no numbers, since the last one would tell it."""
    if size:
        style = _largest(clauses, total, size, style)
    em, c = style.size, style.colours
    gutter = 2.6 * em + style.width(f"{total:,}", style.small) if total else em
    needed = gutter + max((_length(clause.literals, style) for clause in clauses), default=0) + em
    room = size.width if size else min(needed, _PAGE_WIDTH * em)
    width = min(max(needed, 0.3 * room), room - 4)
    left, top = (room - width) / 2, 2.0
    if size and width < room - 4 and len(clauses) == total:  # all of a short CNF stands in the middle
        top = max((size.height - 1.9 * em * total) / 2.5, top)

    rows: list[Mark] = []
    hotspots = []
    for place, clause in enumerate(clauses):
        lines = _lines(clause, width - gutter - em / 2, style)
        band = Box(0, 0, width, (1.9 + _LEADING * (len(lines) - 1)) * em)
        if size and rows and top + band.height > size.height:
            break
        marks = list(_literals(lines, gutter, style))
        if clause.number in chosen:
            marks.insert(0, highlight(band.grown(-1), style))
        elif total and clause.is_false:
            marks.insert(0, Rect(band.grown(-1), c.thinned(c.no, 0.13), radius=4))
        elif place % 2 == 0:
            marks.insert(0, Rect(band, c.thinned(c.dim, 0.06), radius=4))
        if total:
            sign, ink = ("✗", c.no) if clause.is_false else ("✓", c.yes)
            marks.append(Text(0.5 * em, 0.95 * em, sign, ink, em))
            marks.append(Text(gutter - 0.9 * em, 0.95 * em, f"{clause.number + 1:,}", c.dim, style.small, "end"))
        rows.append(Group(marks, left, top, key=f"clause {clause.number}"))
        hotspots.append(Hotspot(band.placed(left, top), _tip(clause), clause.number))
        top += band.height
    return Scene(room, size.height if size else top + 2, rows, hotspots, "The clauses.")


def _largest(clauses: Sequence[Clause], total: int | None, size: Size, style: Style) -> Style:
    """A few short clauses use the room that they have, with a line each."""
    longest = max((_length(clause.literals, style) for clause in clauses), default=0) + 6 * style.size
    spare = min(size.width / longest, size.height / (2 * style.size * max(len(clauses), total or 1)))
    return replace(style, size=style.size * next((growth for growth in _GROWTHS if growth <= spare), 1))


def _length(literals: Sequence[Literal], style: Style) -> float:
    return sum(style.width(literal.text) + style.width(_OR) for literal in literals)


def _lines(clause: Clause, room: float, style: Style) -> list[list[Literal]]:
    lines: list[list[Literal]] = [[]]
    for literal in clause.literals:
        if _length([literal], style) > room:
            literal = replace(literal, text=elided(literal.text, room - style.width(_OR), style.width))
        if lines[-1] and _length([*lines[-1], literal], style) > room + 1:
            lines.append([])
        lines[-1].append(literal)
    return lines


def _literals(lines: list[list[Literal]], left: float, style: Style) -> Iterator[Mark]:
    """A line that goes on ends in ∨."""
    for k, line in enumerate(lines):
        band = Box(left, (0.95 + _LEADING * k) * style.size, 0, 0)
        yield from literals_line(line, False, band, style)
        if k < len(lines) - 1:
            x = left + _length(line, style) - style.width(_OR) / 2
            yield Text(x, band.top, _OR.strip(), style.colours.dim, style.size, "middle")


def _tip(clause: Clause) -> str:
    text = " ∨ ".join(literal.text for literal in clause.literals) or "⊥"
    if true := [literal.text for literal in clause.literals if literal.holds]:
        return f"{text}\nIt holds for this entity, through {true[0]}."
    return (
        f"{text}\nThis entity makes every literal false." if clause.is_false else f"{text}\nOne true literal will do."
    )
