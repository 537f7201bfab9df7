"""One entity's scores as bars, or as a heat map of its pixels."""

from collections.abc import Sequence

from explorer.figures.colours import LIGHT, Colours
from explorer.figures.sketch import Piece, Plate, Sketch, label
from explorer.figures.style import text_width
from explorer.words import signed

MAX_BARS = 40
_PITCH, _BAR_ROOM, _PICTURE = 22, 240, 336


def bars_sketch(
    title: str, names: Sequence[str], values: Sequence[str], scores: Sequence[float], c: Colours = LIGHT
) -> Sketch:
    """In the players' order. Of many, the largest are shown."""
    by_size = sorted(range(len(scores)), key=lambda i: -abs(scores[i]))
    shown = sorted(by_size[:MAX_BARS])
    if len(shown) < len(scores):
        title += f" · the {len(shown)} largest of {len(scores):,}"
    labels = {i: f"{names[i]}: {values[i]}" for i in shown}
    low, high = min(*scores, 0), max(*scores, 0)
    scale = _BAR_ROOM / (high - low or 1)
    left = max(map(text_width, labels.values())) + 12
    zero = left - low * scale

    marks: list[Piece] = [label((0, 0), title, c.dim, anchor="start")]
    for place, i in enumerate(shown):
        y, length, colour = (place + 1.3) * _PITCH, scores[i] * scale, c.truth(scores[i] >= 0)
        marks.append(label((0, y), labels[i], c.text, anchor="start"))
        marks.append(Plate((zero + length / 2, y), abs(length), 0.64 * _PITCH, colour, colour, line_width=0.5))
        marks.append(label((left + _BAR_ROOM + 12, y), signed(scores[i]), c.text, anchor="start"))
    return Sketch.around(marks, c.paper)


def heat_sketch(
    title: str, grid: tuple[int, int], pixels: Sequence[int], scores: Sequence[float], c: Colours = LIGHT
) -> Sketch:
    """The pixels that are on have a frame."""
    side, reach = _PICTURE / max(grid), max(map(abs, scores)) or 1
    marks: list[Piece] = [label((0, 0), title, c.dim, anchor="start")]
    for i, (is_on, score) in enumerate(zip(pixels, scores, strict=True)):
        row, column = divmod(i, grid[1])
        centre, fill = ((column + 0.5) * side, (row + 0.5) * side + _PITCH), c.heat(score / reach)
        marks.append(Plate(centre, side - 1, side - 1, c.text if is_on else fill, fill))
    key = f"From {signed(-reach)} (orange) to {signed(reach)} (blue)"
    marks.append(label((0, grid[0] * side + 1.8 * _PITCH), key, c.dim, anchor="start"))
    return Sketch.around(marks, c.paper)
