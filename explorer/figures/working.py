"""A circuit's working, in type for the back row: numbers at its gates, one gate close up, and who is counted.

Each figure here has one natural size. `panels` sets them side by side, and enlarges them together to fill the room.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from explorer.figures import compose
from explorer.figures.colours import Colours
from explorer.figures.layout import Drawing
from explorer.figures.scene import Box, Dots, Figure, Group, Hotspot, Lines, Mark, Rect, Scene, Size, Stroke, Text
from explorer.figures.style import Style, text_width

Tone = Literal["plain", "marked", "right", "wrong"]
WORDS, NUMBERS = 15, 18
"""The sizes of type."""
_LINE, _PAD, _GAP = 26, 12, 22
_MOST_GROWTH = 2.4
_MOST_WIRES = 3000
_SMALL = 250


def _ink(tone: Tone, c: Colours) -> str:
    return {"plain": c.text, "marked": c.text, "right": c.yes, "wrong": c.no}[tone]


def _frame(box: Box, tone: Tone, c: Colours, radius: float = 8, dashed: bool = False) -> Rect:
    if tone == "plain":
        return Rect(box, c.paper, c.dim, 1.1, radius, dashed)
    colour = c.mark if tone == "marked" else _ink(tone, c)
    return Rect(box, c.thinned(colour, 0.1), colour, 2.2, radius, dashed)


@dataclass(frozen=True)
class Panel:
    title: str
    figures: Sequence[Figure]
    verdict: str = ""
    tone: Tone = "plain"


def panels(each: Sequence[Panel], size: Size | None, style: Style) -> Scene:
    """Side by side, with their titles in one line and their verdicts in another."""
    c, plain = style.colours, Style(style.colours)
    bodies = [compose.stacked([figure(None, plain) for figure in panel.figures], 6, centred=True) for panel in each]
    height, columns = max(body.height for body in bodies), []
    for panel, body in zip(each, bodies, strict=True):
        width = max(body.width, 370 if len(each) > 1 else 600)
        title = compose.paragraph(panel.title, width, plain, c.text, WORDS, bold=True)
        verdict = compose.paragraph(panel.verdict, width, plain, _ink(panel.tone, c), WORDS + 1, bold=True)
        body = compose.overlaid([Scene(body.width, height), compose.shifted(body, 0, (height - body.height) / 2)])
        columns.append(compose.stacked([title, body, verdict], 2, centred=True))
    whole = compose.beside(columns, 2 * _GAP)
    edges = np.cumsum([column.width + 2 * _GAP for column in columns[:-1]]) - _GAP
    rules = [Stroke(((x, 6), (x, whole.height - 6)), c.line) for x in edges.tolist()]
    whole = compose.overlaid([whole, Scene(whole.width, whole.height + 6, rules)])
    return replace(compose.fitted(whole, size, style, _MOST_GROWTH), zooms=None)


# A whole circuit.


def room_for(numbers: Collection[str]) -> int:
    """What a gate's shape must keep free for the widest of these."""
    return _PAD + round(max((text_width(text, NUMBERS, bold=True) for text in numbers), default=0))


def numbered(
    drawing: Drawing,
    numbers: Mapping[int, str],
    tones: Mapping[int, Tone],
    dashed: Collection[int],
    size: Size | None,
    style: Style,
) -> Scene:
    """Each node is a box with its face and, once that is known, its number."""
    c = style.colours
    marks: list[Mark] = [Stroke(curve, c.dim, 1.2, curved=True) for curve in drawing.curves]
    spots = []
    for shape, centre in zip(drawing.graph.shapes, drawing.centres, strict=True):
        (cell,), box = shape.cells, Box.about((0, 0), shape.width + 2, shape.height + 2)
        tone, number = tones.get(cell.node, "plain"), numbers.get(cell.node, "")
        own: list[Mark] = [_frame(box, tone, c, 15 if shape.slot is None else 4, cell.node in dashed)]
        if number:
            own.append(Text(box.left + 8, 0, cell.text, c.text, WORDS - 1))
            own.append(Text(box.right - 7, 0, number, _ink(tone, c), NUMBERS, "end", bold=True))
        else:
            own.append(Text(0, 0, cell.text, c.text, WORDS - 1, "middle"))
        marks.append(Group(own, *centre, key=shape.name))
        spots.append(Hotspot(box.placed(*centre), f"{cell.tip or cell.text}: {number or 'no number yet'}"))
    return compose.around(marks, spots, "A circuit, with its root at the top.")


def shrunk(figure: Figure, size: Size | None, style: Style) -> Scene:
    """To stand beside a close-up."""
    scene = figure(None, style)
    return compose.shifted(scene, 0, 0, min(1, 1.4 * _SMALL / scene.width, _SMALL / scene.height))


def outline(places: np.ndarray, wires: np.ndarray, marked: int, size: Size | None, style: Style) -> Scene:
    """A circuit that is too large to letter, with a dot for each gate. `places` are in shares of the picture."""
    c, points = style.colours, places * (_SMALL - 24)
    radius = 2.2 if len(points) <= 600 else 1.0
    marks: list[Mark] = []
    if 0 < len(wires) <= _MOST_WIRES:
        marks.append(Lines(points[wires].reshape(-1, 4), c.line, 0.6))
    shown = points[:: 1 + len(points) // _MOST_WIRES]
    marks.append(Dots(np.column_stack([shown, np.full(len(shown), radius)]), c.dim))
    marks.append(Dots(np.array([[*points[marked], 7.0]]), c.mark, c.paper, 2, key="here"))
    return Scene(_SMALL, _SMALL, [Group(marks, 12, 12)], description=f"The gate's place among all {len(points):,}.")


# One gate.


@dataclass(frozen=True)
class Card:
    title: str
    rows: Sequence[Sequence[str]]
    """Each is a label and its numbers."""
    header: Sequence[str] = ()
    tone: Tone = "plain"


def _card(card: Card, c: Colours) -> Scene:
    rows = [*([card.header] if card.header else []), *card.rows]
    widths = [
        max(text_width(row[k], NUMBERS, bold=k > 0) for row in rows if k < len(row))
        for k in range(max(map(len, rows), default=0))
    ]
    widths = [width + 18 if width else 0 for width in widths]
    titles = card.title.splitlines()
    width = max([sum(widths), *(text_width(title, NUMBERS) for title in titles)]) + 2 * _PAD
    box = Box(0, 0, width, _LINE * (len(rows) + len(titles)) + _PAD)
    marks: list[Mark] = [_frame(box, card.tone, c)]
    y = (_PAD + _LINE) / 2
    for title in titles:
        marks.append(Text(width / 2, y, title, c.text, NUMBERS, "middle"))
        y += _LINE
    for row in rows:
        x = (width - sum(widths)) / 2
        for k, (text, room) in enumerate(zip(row, widths, strict=False)):
            if row is card.header:
                marks.append(Text(x + room / 2, y, text, c.dim, WORDS, "middle"))
            elif text:
                marks.append(Text(x + room / 2, y, text, _ink(card.tone, c), NUMBERS, "middle", bold=k > 0))
            x += room
        y += _LINE
    said = f"{' '.join(titles)}: {'; '.join(' '.join(row).strip() for row in card.rows)}"
    return Scene(box.width, box.height, marks, [Hotspot(box, said)], f"{said}.")


def cards(each: Sequence[Card], size: Size | None, style: Style) -> Scene:
    """In a row."""
    row = compose.beside([_card(card, style.colours) for card in each], _PAD)
    return compose.shifted(compose.overlaid([Scene(row.width + 8, row.height + 8), row]), 8, 8)


def close_up(gate: Card, inputs: Sequence[Card], size: Size | None, style: Style) -> Scene:
    """A gate, above its inputs."""
    top, below = _card(gate, style.colours), [_card(card, style.colours) for card in inputs]
    row = compose.beside(below, _GAP)
    whole = compose.stacked([top, row], 1.3 * _GAP, centred=True)
    x, wires = (whole.width - row.width) / 2, []
    for card in below:
        ends = (whole.width / 2, top.height), (x + card.width / 2, whole.height - row.height)
        wires.append(Stroke(ends, style.colours.dim, 1.4))
        x += card.width + _GAP
    return compose.shifted(compose.overlaid([Scene(whole.width + 8, whole.height + 8, wires), whole]), 8, 8)


def tally(
    names: Sequence[str], cases: Sequence[Sequence[str]], counts: Sequence[int], size: Size | None, style: Style
) -> Scene:
    """A column for each case, with its values below, and a brick above for each time that it is counted."""
    c, brick = style.colours, 20
    pitch = max(34, max(text_width(value, WORDS) for case in cases for value in case) + _PAD)
    marks: list[Mark] = [Text(-8, -brick / 2, "counted", c.dim, WORDS, "end")]
    marks += [Text(-8, 16 + 19 * k, name, c.dim, WORDS, "end") for k, name in enumerate(names)]
    marks.append(Stroke(((0, -2 * brick - 4), (0, 0)), c.paper))  # the same height, whatever is counted
    spots = []
    for place, (case, count) in enumerate(zip(cases, counts, strict=True)):
        left, middle = pitch * place + 3, pitch * (place + 0.5)
        marks.append(Stroke(((left, 2), (left + pitch - 6, 2)), c.line, 1.5))
        for level in range(count):
            box = Box(left, -(level + 1) * (brick + 2), pitch - 6, brick)
            marks.append(Rect(box, c.no if level else c.yes, radius=3))
            marks.append(Text(*box.centre, str(level + 1), c.paper, WORDS - 2, "middle", bold=True))
        ink = c.no if count > 1 else c.text
        marks += [Text(middle, 16 + 19 * k, text, ink, WORDS, "middle", count > 1) for k, text in enumerate(case)]
        said = ", ".join(f"{name} = {value}" for name, value in zip(names, case, strict=True))
        times = ("not counted", "counted once", "counted twice")[count]
        spots.append(Hotspot(Box(left, -2 * brick, pitch, 2 * brick + 19 * len(names)), f"{said}: {times}"))
    return compose.around(marks, spots, "How often each case is counted.")
