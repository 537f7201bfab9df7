"""A picture that SVG and TikZ are both written from. To the map's marks it adds those that diagrams need.

Lengths are in pixels, at 96 to the inch, and y grows downwards. Later marks cover earlier ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from explorer.figures import marks
from explorer.figures.graph import FONT_SIZE, text_width
from explorer.figures.marks import Box, Text

Point = tuple[float, float]
MARGIN = 6


@dataclass(frozen=True)
class Stroke:
    points: tuple[Point, ...]
    colour: str
    width: float = 1.0
    dashed: bool = False
    curved: bool = False
    """If so, the start is followed by three points for each cubic Bézier piece."""


@dataclass(frozen=True)
class Plate:
    """A rectangle with an outline. With a radius of half its height it is a circle, or a stadium."""

    centre: Point
    width: float
    height: float
    outline: str
    fill: str
    radius: float = 0
    line_width: float = 1.0
    dashed: bool = False

    @property
    def box(self) -> Box:
        return Box(self.centre[0] - self.width / 2, self.centre[1] - self.height / 2, self.width, self.height)


@dataclass(frozen=True)
class Shifted:
    dx: float
    dy: float
    marks: tuple["Mark", ...]


Piece = Stroke | Plate | Text
"""The marks that a sketch can be fitted around."""
Mark = marks.Mark | Stroke | Plate | Shifted


def label(
    at: Point, text: str, colour: str, size: int = FONT_SIZE, anchor: Literal["start", "middle"] = "middle"
) -> Text:
    return Text(*at, text, colour, size, anchor)


@dataclass(frozen=True, eq=False)
class Sketch:
    marks: tuple[Mark, ...]
    frame: Box
    paper: str

    @classmethod
    def around(cls, pieces: Sequence[Piece], paper: str) -> "Sketch":
        xs, ys = zip(*(corner for piece in pieces for corner in _corners(piece)), strict=True)
        left, top = min(xs) - MARGIN, min(ys) - MARGIN
        return cls(tuple(pieces), Box(left, top, max(xs) + MARGIN - left, max(ys) + MARGIN - top), paper)


def _corners(piece: Piece) -> tuple[Point, ...]:
    match piece:
        case Stroke():
            return piece.points
        case Plate():
            return (piece.box.left, piece.box.top), (piece.box.right, piece.box.bottom)
        case Text():
            width = text_width(piece.text, round(piece.size))
            left = piece.x - width * {"start": 0, "middle": 0.5, "end": 1}[piece.anchor]
            return (left, piece.y - 0.7 * piece.size), (left + width, piece.y + 0.7 * piece.size)
