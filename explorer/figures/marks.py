"""The few kinds of mark that the map is made of. The window paints them, and a `Sketch` of them is SVG or TikZ."""

from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height


@dataclass(frozen=True)
class Fill:
    box: Box
    colour: str


@dataclass(frozen=True, eq=False)
class Lines:
    ends: np.ndarray
    """x1, y1, x2 and y2 of each line."""
    colour: str
    width: float = 1.0
    opacity: float = 1.0
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Dots:
    circles: np.ndarray
    """x, y and the radius of each dot."""
    fill: str | None
    outline: str | None = None
    width: float = 1.0


@dataclass(frozen=True)
class Text:
    x: float
    y: float
    """Of the middle of the line."""
    text: str
    colour: str
    size: float
    """In pixels."""
    anchor: Literal["start", "middle", "end"] = "start"
    bold: bool = False
    halo: str | None = None
    """A colour around the letters, which keeps them legible over other marks."""


@dataclass(frozen=True, eq=False)
class Raster:
    box: Box
    pixels: np.ndarray
    """uint8: rows, columns, and red, green, blue and alpha."""


@dataclass(frozen=True)
class Clipped:
    box: Box
    marks: tuple["Mark", ...]


Mark = Fill | Lines | Dots | Text | Raster | Clipped
