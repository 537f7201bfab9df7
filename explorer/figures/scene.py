"""What every picture is made of. A figure turns data, a size and a style into a scene, and painters only paint it.

Lengths are in pixels, at 96 to the inch, and y grows downwards. Later marks cover earlier ones.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from explorer.figures.colours import LIGHT
from explorer.figures.style import PRINT, Style, text_width
from explorer.runtime.evaluator import same

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float

    @classmethod
    def about(cls, centre: Point, width: float, height: float) -> "Box":
        return cls(centre[0] - width / 2, centre[1] - height / 2, width, height)

    @classmethod
    def around(cls, points: Iterable[Sequence[float]]) -> "Box":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def centre(self) -> Point:
        return self.left + self.width / 2, self.top + self.height / 2

    @property
    def corners(self) -> tuple[Point, Point]:
        return (self.left, self.top), (self.right, self.bottom)

    def contains(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.width + 2 * by, self.height + 2 * by)

    def placed(self, dx: float, dy: float, scale: float = 1.0) -> "Box":
        return Box(dx + scale * self.left, dy + scale * self.top, scale * self.width, scale * self.height)


# The marks.


@dataclass(frozen=True, eq=False)
class _Keyed:
    key: str = field(default="", kw_only=True)
    """What the mark stands for. It moves from where the last scene had that key, and from several places it merges."""


@dataclass(frozen=True, eq=False)
class Rect(_Keyed):
    """With a radius of half its height it is a circle, or a stadium."""

    box: Box
    fill: str | None
    outline: str | None = None
    width: float = 1.0
    radius: float = 0.0
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Stroke(_Keyed):
    points: Sequence[Point]
    colour: str
    width: float = 1.0
    dashed: bool = False
    curved: bool = False
    """If so, the start is followed by three points for each cubic Bézier piece."""


@dataclass(frozen=True, eq=False)
class Lines(_Keyed):
    ends: np.ndarray
    """x1, y1, x2 and y2 of each line."""
    colour: str
    width: float = 1.0
    opacity: float = 1.0
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Dots(_Keyed):
    circles: np.ndarray
    """x, y and the radius of each dot."""
    fill: str | None
    outline: str | None = None
    width: float = 1.0


@dataclass(frozen=True, eq=False)
class Text(_Keyed):
    """One line of plain text."""

    x: float
    y: float
    """Of the middle of the line."""
    text: str
    colour: str
    size: float
    anchor: Anchor = "start"
    bold: bool = False
    halo: str | None = None
    """A colour behind the letters, which keeps them legible over other marks."""

    @property
    def box(self) -> Box:
        width = text_width(self.text, self.size, self.bold)
        left = self.x - width * {"start": 0, "middle": 0.5, "end": 1}[self.anchor]
        return Box(left, self.y - 0.55 * self.size, width, 1.1 * self.size)

    @property
    def baseline(self) -> float:
        return self.y + 0.36 * self.size


@dataclass(frozen=True, eq=False)
class Raster(_Keyed):
    """Its pixels are stretched over the box as sharp squares."""

    box: Box
    pixels: np.ndarray
    """uint8: rows, columns, and red, green, blue and alpha."""


@dataclass(frozen=True, eq=False)
class Group(_Keyed):
    """Its marks are scaled, then shifted, and then clipped."""

    marks: Sequence["Mark"]
    dx: float = 0.0
    dy: float = 0.0
    scale: float = 1.0
    clip: Box | None = None
    opacity: float = 1.0
    grows: bool = False
    """Whether it grows from its origin when its key is new, and shrinks to it when its key goes."""


@dataclass(frozen=True, eq=False)
class Layer(_Keyed):
    """Many marks inside a box. The window keeps their pixels for as long as a figure gives it this same object."""

    marks: Sequence["Mark"]
    box: Box


Mark = Rect | Stroke | Lines | Dots | Text | Raster | Group | Layer


def bounds(marks: Iterable[Mark]) -> Box:
    return Box.around(corner for mark in marks for corner in _corners(mark))


def _corners(mark: Mark) -> Sequence[Sequence[float]]:
    match mark:
        case Stroke():
            return mark.points
        case Lines():
            return mark.ends.reshape(-1, 2).tolist()
        case Dots():
            centres, radii = mark.circles[:, :2], mark.circles[:, 2:]
            return np.vstack([centres - radii, centres + radii]).tolist()
        case Group():
            return (mark.clip or bounds(mark.marks).placed(mark.dx, mark.dy, mark.scale)).corners if mark.marks else ()
        case _:
            return mark.box.corners


def texts_in(marks: Iterable[Mark]) -> Iterator[Text]:
    """Each at the place and the size that it has in the whole."""
    for mark in marks:
        match mark:
            case Text():
                yield mark
            case Layer() | Group(dx=0, dy=0, scale=1):
                yield from texts_in(mark.marks)
            case Group(dx=dx, dy=dy, scale=scale):
                for text in texts_in(mark.marks):
                    yield replace(text, x=dx + scale * text.x, y=dy + scale * text.y, size=scale * text.size)


# The scene.


@dataclass(frozen=True)
class Hotspot:
    """Where hotspots overlap, the one with the smallest box is meant."""

    box: Box
    tip: str
    target: Any = None
    """What a click or the keyboard chooses. It is hashable. With None, the hotspot only has a tooltip."""
    spoken: str = ""
    """For screen readers, where the tooltip would not do."""


Hotspots = Sequence[Hotspot] | Callable[[], Iterable[Hotspot]]


@dataclass(frozen=True, eq=False)
class Scene:
    width: float
    height: float
    marks: Sequence[Mark] = ()
    spots: Hotspots = ()
    """A function that lists them is not called until they are needed, which spares a flip the wording of tooltips."""
    description: str = ""
    """What it shows, in a sentence, for those who can't see it."""
    zooms: Box | None = None
    """The part that follows `Size.sight`, if any. A scene without one scrolls where it is too large."""
    paper: str = LIGHT.paper
    probe: Callable[[Point], Hotspot | None] | None = None
    """Finds what is under the pointer where a list of boxes would not do: among thousands of cells, or on a line."""
    start: "Scene | None" = None
    """Where its marks move from, if not from the scene that was shown before."""
    heading: float = 0.0
    """So much of its top stays in place while the rest scrolls."""

    @cached_property
    def hotspots(self) -> list[Hotspot]:
        return list(self.spots() if callable(self.spots) else self.spots)

    @property
    def box(self) -> Box:
        return Box(0, 0, self.width, self.height)

    @property
    def texts(self) -> list[str]:
        return [mark.text for mark in texts_in(self.marks)]

    def hotspot_at(self, point: Point) -> Hotspot | None:
        def rank(spot: Hotspot) -> tuple[float, float]:
            x, y = spot.box.centre
            return round(spot.box.width * spot.box.height), (x - point[0]) ** 2 + (y - point[1]) ** 2

        found = [spot for spot in self.hotspots if spot.box.contains(point)]
        if self.probe and (probed := self.probe(point)):
            found.append(probed)
        return min(found, key=rank, default=None)

    def hotspot_of(self, target: Any) -> Hotspot | None:
        return None if target is None else next((spot for spot in self.hotspots if spot.target == target), None)


# The figure.

MOST_ZOOM = 400.0


@dataclass(frozen=True)
class Sight:
    """The part in sight: 1/zoom of the whole's width and height, from a corner that is given in shares of them."""

    zoom: float = 1.0
    left: float = 0.0
    top: float = 0.0

    def moved(self, across: float, down: float) -> "Sight":
        """By shares of what is in sight."""
        last = 1 - 1 / self.zoom
        left, top = self.left + across / self.zoom, self.top + down / self.zoom
        return Sight(self.zoom, min(max(left, 0), last), min(max(top, 0), last))

    def zoomed(self, factor: float, across: float = 0.5, down: float = 0.5) -> "Sight":
        """About a point, given in shares of what is in sight."""
        zoom = min(max(self.zoom * factor, 1), MOST_ZOOM)
        return Sight(zoom, self.left + across / self.zoom, self.top + down / self.zoom).moved(-across, -down)


@dataclass(frozen=True)
class Size:
    """The room that a figure has on a screen. A file sets no limit, so there the size is None and nothing is cut."""

    width: float
    height: float
    sight: Sight = Sight()
    moving_from: Sight | None = None
    """During a drag or a zoom, the sight before it. A slow figure may stretch what it drew then."""

    def less(self, width: float = 0, height: float = 0) -> "Size":
        return replace(self, width=max(self.width - width, 1), height=max(self.height - height, 1))


class Figure:
    """A function `draw(*data, size, style)` with its data. It is given nothing else, so equal figures look alike."""

    def __init__(self, draw: Callable[..., Scene], *data: Any) -> None:
        self.draw, self.data = draw, data

    def __call__(self, size: Size | None = None, style: Style = PRINT) -> Scene:
        return replace(self.draw(*self.data, size, style), paper=style.colours.paper)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Figure) or (self.draw, len(self.data)) != (other.draw, len(other.data)):
            return False
        return all(map(same, self.data, other.data))
