"""A few timings as bars on one linear scale."""

from collections.abc import Sequence
from typing import NamedTuple

from explorer import words
from explorer.figures.compose import wrapped
from explorer.figures.scene import Box, Hotspot, Mark, Rect, Scene, Size, Text
from explorer.figures.style import Style


class Time(NamedTuple):
    method: str
    colour: str
    """A field of the theme's Colours."""
    seconds: float
    text: str
    tip: str


def time_bars(title: str, times: Sequence[Time], note: str, size: Size | None, style: Style) -> Scene:
    size = size or Size(24 * style.size, 16 * style.size)
    c, em = style.colours, style.size
    left, width = 0.0, size.width - 0.2 * em
    notes = wrapped(note, width, style)
    pitch = min(max((size.height - 2.2 * em - len(notes) * style.line) / max(len(times), 1), 2 * em), 4.4 * em)
    longest = max((time.seconds for time in times), default=0) or 1
    marks: list[Mark] = [Text(left, 0.7 * em, words.elided(title, width, style.width), c.dim, em)]
    hotspots = []
    for k, time in enumerate(times):
        band = Box(left, 2 * em + k * pitch, width, pitch)
        y, room = band.top + 0.7 * em, width - style.width(time.text, bold=True) - 0.5 * em
        name = time.method if style.width(time.method) <= room else time.method.replace("as in the ", "")
        bar = Box(
            left, y + 0.8 * em, max(width * time.seconds / longest, 3 * style.unit), min(0.6 * em, pitch - 1.5 * em)
        )
        marks += [
            Text(left, y, words.elided(name, room, style.width), c.text, em),
            Text(band.right, y, time.text, c.text, em, "end", bold=True),
            Rect(bar, getattr(c, time.colour), radius=min(bar.width, bar.height) / 2, key=time.method),
        ]
        hotspots.append(Hotspot(band, time.tip, spoken=f"{time.method}: {time.text}"))
    top = 2 * em + (len(times) - 1) * pitch + 2.5 * em
    marks += [Text(left, top + (k + 0.5) * style.line, line, c.dim, em) for k, line in enumerate(notes)]
    return Scene(size.width, size.height, marks, hotspots, f"{title}. {note}")
