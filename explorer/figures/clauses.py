"""A CNF at a glance: its first clauses, in columns if they are short. A clause's target is its number."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from explorer import words
from explorer.figures.parts import first_fitting, highlight, roomy
from explorer.figures.scene import Box, Hotspot, Mark, Scene, Size, Stroke, Text, bounds
from explorer.figures.style import Style

_OR, _MORE = " ∨ ", "…"


@dataclass(frozen=True)
class Literal:
    text: str
    holds: bool | None
    marked: bool = False


@dataclass(frozen=True)
class Clause:
    number: int
    literals: tuple[Literal, ...]

    @property
    def is_false(self) -> bool:
        return all(literal.holds is False for literal in self.literals)


def first_clauses(
    clauses: Sequence[Clause], chosen: Collection[int], verdicts: Sequence[str], size: Size | None, style: Style
) -> Scene:
    """The first of the `verdicts` that fits stands below them."""
    size = size or Size(40 * style.size, 16 * style.size)
    style = roomy(style, size, 34, 14)
    em, c = style.size, style.colours
    left, room = 0.25 * em, size.width - 1.7 * em
    lines = [_fitting(clause.literals, room, style) for clause in clauses]
    are_whole = all(len(line) == len(clause.literals) for line, clause in zip(lines, clauses, strict=True))
    height = size.height - 2 * em
    down = max(int(height / ((1.55 if are_whole else 2.6) * em)), 1)  # a part of a clause teaches little
    widest = style.widest(_OR.join(literal.text for literal in clause.literals) for clause in clauses)
    across = max(min(int(size.width / (widest + 3.5 * em)), math.ceil(len(clauses) / down)), 1)
    down = min(down, max(math.ceil(len(clauses) / across), 1))
    pitch, width = min(height / down, 2.8 * em), size.width / across
    bands = [Box(left + k // down * width, k % down * pitch, width - 2 * left, pitch) for k in range(across * down)]

    marks: list[Mark] = []
    for clause, line, band in zip(clauses, lines, bands, strict=False):
        if clause.number in chosen:
            marks.append(highlight(Box.about(band.centre, width - 2, min(pitch - 2, 2 * em)), style))
        marks += (drawn := list(literals_line(line, len(line) < len(clause.literals), band, style)))
        if clause.is_false:
            marks.append(Text(bounds(drawn).right + 1.3 * em, band.centre[1], "✗", c.no, em, "end"))
    verdict = first_fitting(verdicts, size.width - 2 * left, style)
    marks.append(Text(left, size.height - em, verdict, c.dim, em))
    hotspots = [
        Hotspot(band, _OR.join(literal.text for literal in clause.literals) or "⊥", clause.number)
        for clause, band in zip(clauses, bands, strict=False)
    ]
    return Scene(size.width, size.height, marks, hotspots, f"The first clauses. {verdict}")


def _fitting(literals: Sequence[Literal], room: float, style: Style) -> list[Literal]:
    """Whole literals are left out, and never one part of a name. A true one stays, as it is why the clause holds."""
    widths = [style.width(literal.text + _OR) for literal in literals]
    if sum(widths) <= room + style.width(_OR):
        return list(literals)
    room -= style.width(_MORE)
    true = [k for k, literal in enumerate(literals) if literal.holds]
    kept = true[:1] or [0]
    if widths[kept[0]] > room:
        only = literals[kept[0]]
        return [Literal(words.elided(only.text, room - style.width(_OR), style.width), only.holds, only.marked)]
    for k in range(len(literals)):
        if k not in kept and widths[k] + sum(widths[j] for j in kept) <= room:
            kept.append(k)
    return [literals[k] for k in sorted(kept)]


def literals_line(literals: Sequence[Literal], has_more: bool, band: Box, style: Style) -> Iterator[Mark]:
    """A true literal is blue and underlined."""
    c, em, x, y = style.colours, style.size, band.left, band.centre[1]
    for k, literal in enumerate(literals or [Literal("⊥", False)]):
        width = style.width(literal.text)
        if literal.marked:
            yield highlight(Box(x - 2, y - 0.7 * em, width + 4, 1.4 * em), style, 3)
        yield Text(x + width / 2, y, literal.text, c.yes if literal.holds else c.text, em, "middle")
        if literal.holds:
            yield Stroke(((x, y + 0.68 * em), (x + width, y + 0.68 * em)), c.yes, style.unit)
        x += width + style.width(_OR)
        if has_more or k < len(literals) - 1:
            yield Text(x - style.width(_OR) / 2, y, _OR.strip(), c.dim, em, "middle")
    if has_more:
        yield Text(x, y, _MORE, c.dim, em)
