"""A truth table, which goes on in further blocks to the right. A label's target is its row, counting up in binary."""

from collections.abc import Sequence

from explorer.figures.parts import bit, enlarged, highlight, inner, name_texts
from explorer.figures.scene import Box, Hotspot, Mark, Scene, Size, Stroke, Text
from explorer.figures.style import Style

MAX_FEATURES = 6
_MOST_SPARE = 2.0
"""With this much room, a table is not cut into further blocks."""


def truth_table(
    names: Sequence[str], labels: Sequence[int], entity_row: int | None, size: Size | None, style: Style
) -> Scene:
    c, blocks = style.colours, _blocks(names, len(labels), size, style)
    rows = len(labels) // blocks
    style = enlarged(style, size, blocks * _block_width(names, style) + 16, 1.3 * (rows + 2) * style.line)
    titles, widths, block_width = _titles(names, style), _widths(names, style), _block_width(names, style)
    size = size or Size(blocks * block_width + 16, 1.3 * (rows + 2) * style.line)
    area = inner(size, style)
    pitch = min(max(area.height / (rows + 1), 1.1 * style.line), 1.5 * style.line)
    left = max(area.centre[0] - (blocks * block_width - style.line) / 2, area.left)

    marks: list[Mark] = []
    hotspots = []
    for number, label in enumerate(labels):
        block, place = divmod(number, rows)
        band = Box(left + block * block_width, area.top + (place + 1) * pitch, sum(widths), pitch)
        xs = [band.left + sum(widths[:k]) + width / 2 for k, width in enumerate(widths)]
        y, bits = band.centre[1], f"{number:0{len(names)}b}"
        if place == 0:
            marks += [
                Text(x, y - pitch, text, c.text, style.size, "middle") for x, text in zip(xs, titles, strict=True)
            ]
            marks.append(Stroke(((band.left, band.top), (band.right, band.top)), c.line))
        if number == entity_row:
            marks.append(highlight(band, style))
        marks += [Text(x, y, digit, c.dim, style.size, "middle") for x, digit in zip(xs, bits, strict=False)]
        cell = Box.about((xs[-1], y), widths[-1], pitch)
        marks += bit(Box.about(cell.centre, 2 * style.size, pitch - 4), label, str(label), style, f"label {number}")
        hotspots.append(Hotspot(cell, f"{bits} has label {label}. Click to change it.", number))
    width = max(size.width, left + blocks * block_width - style.line + area.left)
    height = size.height + max((rows + 1) * pitch - area.height, 0)
    return Scene(width, height, marks, hotspots, f"The truth table of {len(names)} features.")


def _titles(names: Sequence[str], style: Style) -> list[str]:
    return [*name_texts(names, 7 * style.size, style), "label"]


def _widths(names: Sequence[str], style: Style) -> list[float]:
    return [max(style.width(title) + 0.5 * style.size, style.line) for title in _titles(names, style)]


def _block_width(names: Sequence[str], style: Style) -> float:
    return sum(_widths(names, style)) + style.line


def _blocks(names: Sequence[str], rows: int, size: Size | None, style: Style) -> int:
    """The fewest that let the type be largest. They always fit side by side."""
    width, height = (size.width, size.height - 16) if size else (float("inf"), 17 * 1.1 * style.line)

    def growth(blocks: int) -> float:
        across, down = width / (blocks * _block_width(names, style)), height / ((rows / blocks + 1) * 1.1 * style.line)
        return min(across, down, _MOST_SPARE if size else 1) if across >= 1 or blocks == 1 else 0

    return max((2**k for k in range(len(names))), key=growth)
