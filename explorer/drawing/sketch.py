"""A picture as plain lines, boxes and labels, which SVG and TikZ are both written from.

Lengths are in pixels, at 96 to the inch, and y grows downwards. Later marks cover earlier ones.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from explorer.drawing.graph import FONT_SIZE, text_width

Point = tuple[float, float]
MARGIN = 6


@dataclass(frozen=True)
class Line:
    points: tuple[Point, ...]
    colour: str
    width: float = 1.0
    dashed: bool = False
    curved: bool = False
    """If so, the start is followed by three points for each cubic Bézier piece."""

    @property
    def corners(self) -> tuple[Point, ...]:
        return self.points

    def moved(self, dx: float, dy: float) -> "Line":
        return replace(self, points=tuple((x + dx, y + dy) for x, y in self.points))


@dataclass(frozen=True)
class Box:
    """With a radius of half its height it is a circle, or a stadium."""

    centre: Point
    width: float
    height: float
    outline: str
    fill: str
    radius: float = 0
    line_width: float = 1.0
    dashed: bool = False

    @property
    def corners(self) -> tuple[Point, ...]:
        x, y = self.centre
        return (x - self.width / 2, y - self.height / 2), (x + self.width / 2, y + self.height / 2)

    def moved(self, dx: float, dy: float) -> "Box":
        return replace(self, centre=(self.centre[0] + dx, self.centre[1] + dy))


@dataclass(frozen=True)
class Label:
    """One line of plain text, centred vertically on its point."""

    at: Point
    text: str
    colour: str
    size: int = FONT_SIZE
    anchor: Literal["start", "middle"] = "middle"

    @property
    def corners(self) -> tuple[Point, ...]:
        (x, y), width = self.at, text_width(self.text, self.size)
        left = x if self.anchor == "start" else x - width / 2
        return (left, y - self.size * 0.7), (left + width, y + self.size * 0.7)

    def moved(self, dx: float, dy: float) -> "Label":
        return replace(self, at=(self.at[0] + dx, self.at[1] + dy))


Mark = Line | Box | Label


@dataclass(frozen=True)
class Sketch:
    marks: tuple[Mark, ...]
    paper: str = "#ffffff"

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, width and height."""
        xs, ys = zip(*(corner for mark in self.marks for corner in mark.corners), strict=True)
        return min(xs) - MARGIN, min(ys) - MARGIN, max(xs) - min(xs) + 2 * MARGIN, max(ys) - min(ys) + 2 * MARGIN
