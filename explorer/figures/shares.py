"""Bars of shares between 0 and 1: a row for each thing, and in it a bar for each series."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from explorer.figures.headings import body_style
from explorer.figures.parts import inner, name_texts, stripes
from explorer.figures.scene import Box, Hotspot, Rect, Scene, Size, Text
from explorer.figures.style import Style
from explorer.words import percent

_UNKNOWN = "not worked out"


@dataclass(frozen=True)
class Row:
    name: str
    """Also the target of its hotspot."""
    shares: tuple[float | None, ...]
    """None where it was not worked out."""
    tip: str
    note: str = ""


def shares(rows: Sequence[Row], marked: Collection[str], size: Size | None, style: Style) -> Scene:
    """The first series is solid and the second hollow. They take no colour that stands for true or false.

    The scene is as tall as its rows, so a legend stands right under them.
    """
    c, series = style.colours, max((len(row.shares) for row in rows), default=1)
    names, notes = [row.name for row in rows], [row.note for row in rows]
    lines = len(rows) * (series + 0.6) + 1
    style = body_style(style, size, style.widest(names) + 40 * style.size, 1.2 * lines * style.line)
    size = size or Size(style.widest(names) + 36 * style.size, lines * style.line)
    area, bar = inner(size, style), 1.15 * style.size
    pitch = min(max(area.height / max(len(rows), 1), series * bar + 1), (series + 2) * style.line)
    bands = [Box(area.left, area.top + k * pitch, area.width, pitch) for k in range(len(rows))]

    room = min(style.widest(names), max(0.42 * area.width, area.width - 24 * style.size))
    left = area.left + room + style.widest(notes, style.small) + (2 if any(notes) else 1) * style.size
    largest = max((share or 0 for row in rows for share in row.shares), default=0) or 1
    scale = max(area.right - left - style.width("over 99.9%") - 6, 0) / largest
    marks = stripes(bands, [name in marked for name in names], style)
    for row, text, band in zip(rows, name_texts(names, room, style), bands, strict=True):
        middle = band.centre[1]
        marks.append(Text(band.left, middle, text, c.text, style.size, key=f"name {row.name}"))
        if row.note:
            marks.append(Text(band.left + room + style.size, middle, row.note, c.dim, style.small))
        for k, share in enumerate(row.shares):
            y, key = middle + (k - (series - 1) / 2) * bar, f"{k} {row.name}"
            if share is None:
                marks.append(Text(left, y, _UNKNOWN, c.dim, style.small))
                continue
            box = Box(left, y - 0.38 * bar, share * scale, 0.76 * bar)
            marks.append(Rect(box, None if k else c.green, c.green, style.unit, 2, key=f"bar {key}"))
            marks.append(Text(box.right + 6, y, percent(share), c.text, style.size, key=f"share {key}"))
    hotspots = [Hotspot(band, row.tip, row.name) for row, band in zip(rows, bands, strict=True)]
    return Scene(size.width, 2 * area.top + len(rows) * pitch, marks, hotspots, "Shares, as bars.")
