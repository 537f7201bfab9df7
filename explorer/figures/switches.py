"""The entity as named switches: in a strip above a picture, or as a list. A one-hot group has a menu instead."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from explorer import words
from explorer.figures.parts import Cells, highlight, name_texts, palette, stripes
from explorer.figures.pixels import Pixels
from explorer.figures.scene import Box, Hotspot, Mark, Raster, Rect, Scene, Size, Text
from explorer.figures.style import Style

_PITCH, _GAP, _LONGEST_NAME = 1.85, 1.3, 17
"""From line to line, between two switches, and of a name in the strip, in multiples of the type's size."""
_FORMS = ((1, True, 1.0), (1, False, 1.0), (2, False, 1.0), (2, False, 0.9), (2, False, 0.8), (3, False, 0.8))
"""Of the strip: its lines, whether the switches say yes and no, and the size of its type."""


class Value(NamedTuple):
    name: str
    options: tuple[str, ...]
    """The words for a switch's 0 and 1, or a group's categories."""
    text: str
    is_on: bool | None
    """None for a group."""
    held: bool = False
    """Whether it is outside the focus."""
    source: str = ""
    """The table's number behind the value."""
    needs_name: bool = True
    """Not a menu whose options are whole names of features, such as NEAR BAY."""


@dataclass(frozen=True)
class Part:
    """A target: the name, the switch or the score of a player, or the link to those that don't fit."""

    name: str
    kind: Literal["name", "switch", "score", "more"]


MORE = Part("", "more")


def switch(box: Box, is_on: bool | None, text: str, style: Style, key: str) -> list[Mark]:
    """Solid with its knob at the right for true, and hollow for false. With None, it is a menu."""
    c, em, (x, y), radius = style.colours, style.size, box.centre, box.height / 2
    text = text and words.elided(text, box.width - 2.3 * em, lambda text: style.width(text, style.small))
    if is_on is None:
        return [
            Rect(box, c.paper, c.thinned(c.dim, 0.5), style.unit, 0.45 * em),
            Text(box.left + 0.6 * em, y, text, c.text, style.small),
            Text(box.right - 0.5 * em, y, "▾", c.dim, style.small, "end"),
        ]
    side, ink = (1, c.paper) if is_on else (-1, c.no)
    knob = Box.about((x + side * (box.width / 2 - radius), y), 1.3 * radius, 1.3 * radius)
    marks: list[Mark] = [
        Rect(box, c.yes if is_on else c.paper, c.truth(is_on), 1.2 * style.unit, radius),
        Rect(knob, ink, radius=knob.width / 2, key=f"knob {key}"),
    ]
    return [*marks, Text(x - side * 0.7 * radius, y, text, ink, style.small, "middle")] if text else marks


def switch_width(value: Value, style: Style) -> float:
    """Whatever its value, so that nothing moves."""
    return min(style.widest(value.options, style.small), 15 * style.size) + 2.4 * style.size


class _Place(NamedTuple):
    value: Value
    label: str
    whole: Box
    control: Box


def _flow(values: Sequence[Value], width: float, lines: int, worded: bool, style: Style) -> list[_Place]:
    """As many as fit, from left to right. Without words a switch is half as wide, and a menu may lose its name."""
    em, x, line = style.size, 0.0, 0
    places: list[_Place] = []
    values = values[: int(lines * width / (4 * em)) + 1]
    for value, label in zip(values, name_texts([each.name for each in values], _LONGEST_NAME * em, style), strict=True):
        is_bare = not worded and value.is_on is not None
        label = label if worded or value.needs_name else ""
        control = 2 * em if is_bare else switch_width(value, style)
        length = control + (style.width(label) + 0.5 * em if label else 0)
        if x and x + length > width:
            x, line = 0, line + 1
        if line == lines:
            break
        whole = Box(x + 0.4 * em, line * _PITCH * em, length, _PITCH * em)
        centre = (whole.right - control / 2, whole.centre[1])
        places.append(_Place(value, label, whole, Box.about(centre, control, (1.15 if is_bare else 1.55) * em)))
        x += length + _GAP * em * (1.5 if worded else 1)
    return places


def _arranged(values: Sequence[Value], width: float, style: Style) -> tuple[list[_Place], Style]:
    """In the first form that holds them all, with its type. If none does, room is left for a link to the rest."""
    width -= min(16 * style.size, width / 3)  # for any answer, so that no switch moves on a flip
    for lines, worded, shrink in _FORMS:
        smaller = replace(style, size=shrink * style.size)
        if len(places := _flow(values, width, lines, worded, smaller)) == len(values):
            return places, smaller
    places = _flow(values, width, 2, False, style)
    while len(places) > 1 and places[-1].whole.right > width - 6.5 * style.size:
        places.pop()
    return places, style


def strip_height(values: Sequence[Value] | None, width: float, style: Style) -> float:
    """None is for a thumbnail."""
    return 2 * _PITCH * style.size if values is None else _arranged(values, width, style)[0][-1].whole.bottom


def strip(
    values: Sequence[Value], marked: Collection[str], answer: str, is_one: bool | None, size: Size | None, style: Style
) -> Scene:
    """The switches, and the answer after them."""
    c, em, size = style.colours, style.size, size or Size(70 * style.size, 2 * _PITCH * style.size)
    places, lettering = _arranged(values, size.width, style)
    marks: list[Mark] = [highlight(_around(place.whole, em), style) for place in places if place.value.name in marked]
    marks += [mark for place in places for mark in _marks(place, lettering)]
    spots = [spot for place in places for spot in _hotspots(place)]
    right = max(place.whole.right for place in places)
    if rest := len(values) - len(places):
        last = places[-1].whole
        more = Text(last.right + em, last.centre[1], f"{rest:,} more…", c.yes, em)
        marks.append(more)
        spots.append(Hotspot(more.box.grown(3), "Show every feature", MORE))
        right = max(right, more.box.right)
    marks.append(_answer(answer, is_one, right + 1.6 * em, size, style))
    return Scene(size.width, size.height, marks, spots, f"The answer is {answer}. Space changes a value.")


def _answer(answer: str, is_one: bool | None, left: float, size: Size, style: Style) -> Text:
    text = words.elided(f"→ {answer}", size.width - left, lambda text: style.width(text, 1.15 * style.size, bold=True))
    return Text(left, size.height / 2, text, style.colours.truth(is_one), 1.15 * style.size, bold=True)


def _around(box: Box, em: float) -> Box:
    return Box(box.left - 0.3 * em, box.top + 1, box.width + 0.6 * em, box.height - 2)


def _marks(place: _Place, style: Style) -> list[Mark]:
    value, c = place.value, style.colours
    is_bare = place.control.width < 2.4 * style.size
    marks = switch(place.control, value.is_on, "" if is_bare else value.text, style, value.name)
    name = Text(place.whole.left, place.whole.centre[1], place.label, c.dim if value.held else c.text, style.size)
    return [name, *marks] if place.label else marks


def name_and_switch(value: Value, name: Box, control: Box, spoken: str = "") -> tuple[Hotspot, Hotspot]:
    tip = f"{value.name}: {value.text}" + (f", from the value {value.source}" if value.source else "")
    how = "Click to choose another." if value.is_on is None else "Click to flip it."
    return (
        Hotspot(name, tip, Part(value.name, "name"), spoken),
        Hotspot(control, f"{tip}\n{how}", Part(value.name, "switch"), spoken),
    )


def _hotspots(place: _Place) -> Sequence[Hotspot]:
    whole, control = place.whole, place.control
    name = replace(whole, width=control.left - whole.left)
    spots = name_and_switch(place.value, name, replace(whole, left=control.left, width=control.width))
    return spots if place.label else spots[1:]


def thumbnail(pixels: Pixels, answer: str, is_one: bool | None, size: Size | None, style: Style) -> Scene:
    """The strip of a model of pictures."""
    c, em, size = style.colours, style.size, size or Size(30 * style.size, 2 * _PITCH * style.size)
    rows, columns = pixels.grid
    cells = Cells.square(Box(0, 0, min(size.height * columns / rows, size.width / 4), size.height), rows, columns)
    colours = palette(c.thinned(c.dim, 0.12), c.yes, c.mark)
    shades = np.where(pixels.is_marked, 2, pixels.picture).reshape(pixels.grid)
    link = Text(cells.box.right + em, size.height / 2, "Draw…", c.yes, em)
    marks: list[Mark] = [Raster(cells.box, colours[shades]), link]
    marks.append(_answer(answer, is_one, link.box.right + 1.6 * em, size, style))
    spot = Hotspot(Box(0, 0, link.box.right, size.height), "Draw on the picture", MORE)
    return Scene(size.width, size.height, marks, [spot], f"The entity's picture. The answer is {answer}.")


def list_height(count: int, style: Style) -> float:
    return 1.1 * _PITCH * style.size * count


def listing(values: Sequence[Value], marked: Collection[str], size: Size | None, style: Style) -> Scene:
    """A line for each, with the table's number before the switch. It scrolls."""
    em, pitch, width = style.size, list_height(1, style), size.width if size else 30 * style.size
    widths = [min(switch_width(value, style), width / 2) for value in values]
    sources = style.widest(value.source for value in values)
    labels = name_texts([value.name for value in values], width - max(widths) - 2 * em, style)
    places, numbers = [], []
    for k, (value, label, control) in enumerate(zip(values, labels, widths, strict=True)):
        whole = Box(0.6 * em, k * pitch, width - 1.2 * em, pitch)
        box = Box.about((whole.right - control / 2, whole.centre[1]), control, 1.55 * em)
        places.append(_Place(value, label, whole, box))
        if value.source and whole.left + style.width(label) + sources + 1.5 * em < box.left:
            numbers.append(Text(box.left - 0.8 * em, box.centre[1], value.source, style.colours.dim, em, "end"))
    marks = stripes([place.whole for place in places], [value.name in marked for value in values], style)
    marks += [*numbers, *(mark for place in places for mark in _marks(place, style))]

    def hotspots() -> Iterator[Hotspot]:
        return (spot for place in places for spot in _hotspots(place))

    return Scene(width, pitch * len(values), marks, hotspots, "Every feature. Space changes a value.")
