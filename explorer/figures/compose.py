"""Scenes made of other scenes: shifted, stacked, fitted to a size, and given a title and a legend."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from explorer.figures.colours import mix
from explorer.figures.scene import (
    Box,
    Figure,
    Group,
    Hotspot,
    Hotspots,
    Mark,
    Point,
    Rect,
    Scene,
    Size,
    Stroke,
    Text,
    bounds,
)
from explorer.figures.style import Style

MARGIN = 8.0
MOST_GROWTH = 2.0


def shifted(scene: Scene, dx: float, dy: float, scale: float = 1.0) -> Scene:
    def placed(spot: Hotspot) -> Hotspot:
        return Hotspot(spot.box.placed(dx, dy, scale), spot.tip, spot.target, spot.spoken)

    def hotspots() -> Iterable[Hotspot]:
        return scene.hotspots if (dx, dy, scale) == (0, 0, 1) else map(placed, scene.hotspots)

    def probe(point: Point) -> Hotspot | None:
        spot = scene.probe((((point[0] - dx) / scale), (point[1] - dy) / scale)) if scene.probe else None
        return spot and placed(spot)

    return replace(
        scene,
        probe=probe,
        width=dx + scale * scene.width,
        height=dy + scale * scene.height,
        marks=[Group(scene.marks, dx, dy, scale)],
        spots=hotspots,
        zooms=scene.zooms and scene.zooms.placed(dx, dy, scale),
    )


def around(marks: Sequence[Mark], spots: Hotspots = (), description: str = "", margin: float = MARGIN) -> Scene:
    """The scene that just holds these marks, wherever they are."""
    box = bounds(marks).grown(margin)
    return shifted(Scene(box.right, box.bottom, marks, spots, description), -box.left, -box.top)


def overlaid(scenes: Sequence[Scene]) -> Scene:
    return Scene(
        max(scene.width for scene in scenes),
        max(scene.height for scene in scenes),
        [Group(scene.marks) for scene in scenes],
        lambda: (spot for scene in scenes for spot in scene.hotspots),
        " ".join(scene.description for scene in scenes if scene.description),
        next((scene.zooms for scene in scenes if scene.zooms), None),
        scenes[0].paper,
        lambda point: next(filter(None, (scene.probe(point) for scene in scenes if scene.probe)), None),
    )


def stacked(scenes: Sequence[Scene], gap: float = 0, centred: bool = False) -> Scene:
    """From top to bottom."""
    width, y, placed = max(scene.width for scene in scenes), 0.0, []
    for scene in scenes:
        placed.append(shifted(scene, (width - scene.width) / 2 if centred else 0, y))
        y += scene.height + gap
    return overlaid(placed)


def beside(scenes: Sequence[Scene], gap: float = 0) -> Scene:
    """From left to right."""
    x, placed = 0.0, []
    for scene in scenes:
        placed.append(shifted(scene, x, 0))
        x += scene.width + gap
    return overlaid(placed)


def fitted(scene: Scene, size: Size | None, style: Style, most: float = MOST_GROWTH) -> Scene:
    """All of the scene in the middle of the room, from where it can be zoomed. It grows at most `most` times."""
    if size is None:
        return scene
    sight, area = size.sight, Box(0, 0, size.width, size.height)
    scale = sight.zoom * min(size.width / scene.width, size.height / scene.height, most * style.unit)

    def offset(room: float, length: float, share: float) -> float:
        """Zooming never loses the scene in the blank around it."""
        if length <= room:
            return (room - length) / 2
        return min(max((room * sight.zoom - length) / 2 - share * room * sight.zoom, room - length), 0)

    dx, dy = offset(size.width, scale * scene.width, sight.left), offset(size.height, scale * scene.height, sight.top)
    marks = [Group(scene.marks, dx, dy, scale, clip=area)]
    return replace(shifted(scene, dx, dy, scale), width=size.width, height=size.height, marks=marks, zooms=area)


def wrapped(text: str, width: float, style: Style, size: float | None = None, bold: bool = False) -> list[str]:
    lines: list[str] = []
    for given in text.splitlines():
        first, *words = given.split(" ")
        lines.append(first)
        for word in words:
            if style.width(f"{lines[-1]} {word}", size, bold) <= width:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
    return lines


def paragraph(text: str, width: float, style: Style, colour: str, size: float, bold: bool = False) -> Scene:
    lines, pitch = wrapped(text, width - 2 * MARGIN, style, size, bold), 1.35 * size
    marks = [Text(MARGIN, 3 + (k + 0.5) * pitch, line, colour, size, bold=bold) for k, line in enumerate(lines)]
    if not marks:
        return Scene(0, 0)
    return Scene(bounds(marks).right + MARGIN, len(lines) * pitch + 6, marks, description=" ".join(lines))


@dataclass(frozen=True)
class Swatch:
    """One entry of a legend."""

    text: str
    colour: str
    """The name of a field of `Colours`, such as "yes"."""
    shape: Literal["box", "hollow", "dashed box", "dot", "ring", "line", "dashed line"] = "box"
    strength: float = 1.0
    ground: str = "paper"
    """The colour at strength 0."""

    def ink(self, style: Style) -> str:
        return mix(getattr(style.colours, self.ground), getattr(style.colours, self.colour), self.strength)


def legend(swatches: Sequence[Swatch], width: float, style: Style) -> Scene:
    marks: list[Mark] = []
    side, x, y = 0.85 * style.size, MARGIN, 0.6 * style.line
    for swatch in swatches:
        taken = 2 * side + style.width(swatch.text, style.small)
        if x > MARGIN and x + taken > width - MARGIN:
            x, y = MARGIN, y + style.line
        colour = swatch.ink(style)
        is_dashed = swatch.shape.startswith("dashed")
        if swatch.shape.endswith("line"):
            marks.append(Stroke(((x, y), (x + 1.5 * side, y)), colour, 2 * style.unit, is_dashed))
        else:
            fill = colour if swatch.shape in ("box", "dot") else None
            radius = side / 2 if swatch.shape in ("dot", "ring") else 2
            marks.append(Rect(Box.about((x + side, y), side, side), fill, colour, 1.3 * style.unit, radius, is_dashed))
        marks.append(Text(x + 2 * side, y, swatch.text, style.colours.dim, style.small))
        x += taken + 1.2 * style.size
    return Scene(bounds(marks).right + MARGIN, y + 0.7 * style.line, marks) if marks else Scene(0, 0)


def captioned(figure: Figure, title: str = "", swatches: Sequence[Swatch] = (), note: str = "") -> Figure:
    """With a title above it, and a legend and a note below. They take their room from the figure's."""
    return Figure(_captioned, figure, title, tuple(swatches), note)


def _captioned(
    figure: Figure, title: str, swatches: Sequence[Swatch], note: str, size: Size | None, style: Style
) -> Scene:
    def words(width: float) -> tuple[Scene, Scene, Scene]:
        return (
            paragraph(title, width, style, style.colours.text, style.size, bold=True),
            legend(swatches, width, style),
            paragraph(note, width, style, style.colours.dim, style.small),
        )

    if size is None:
        body = figure(None, style)
        above, *below = words(max(body.width, 36 * style.size))
    else:
        above, *below = words(size.width)
        body = figure(size.less(height=above.height + sum(part.height for part in below)), style)
    return stacked([above, body, *below])
