"""The few kinds of mark that the map is made of. The window paints them, and `to_svg` writes them without Qt."""

import base64
import re
import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import Literal

import numpy as np

_NOT_XML = re.compile(r"[\x00-\x1f]")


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


def to_svg(marks: Iterable[Mark], width: float, height: float) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="\'DejaVu Sans\', Verdana, sans-serif">\n'
        + "\n".join(map(_element, marks))
        + "\n</svg>\n"
    )


def _element(mark: Mark) -> str:
    match mark:
        case Fill():
            return f'<rect {_placed(mark.box)} fill="{mark.colour}"/>'
        case Lines():
            path = "".join(f"M{a:.1f} {b:.1f}L{c:.1f} {d:.1f}" for a, b, c, d in mark.ends.tolist())
            ending = 'stroke-dasharray="5 4"' if mark.dashed else 'stroke-linecap="round"'
            stroke = f'stroke="{mark.colour}" stroke-width="{mark.width:.2f}" stroke-opacity="{mark.opacity:.2f}"'
            return f'<path d="{path}" fill="none" {stroke} {ending}/>'
        case Dots():
            circles = "".join(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{r:.1f}"/>' for x, y, r in mark.circles.tolist())
            paint = f'fill="{mark.fill or "none"}" stroke="{mark.outline or "none"}" stroke-width="{mark.width:.2f}"'
            return f"<g {paint}>{circles}</g>"
        case Text():
            return _text(mark)
        case Raster():
            data = base64.b64encode(_png(mark.pixels)).decode()
            return f'<image {_placed(mark.box)} preserveAspectRatio="none" href="data:image/png;base64,{data}"/>'
        case Clipped():  # an inner <svg> clips, and needs no id that could clash with another picture's
            box = mark.box
            view = f'viewBox="{box.left:.1f} {box.top:.1f} {box.width:.1f} {box.height:.1f}"'
            return f"<svg {_placed(box)} {view}>\n" + "\n".join(map(_element, mark.marks)) + "\n</svg>"


def _placed(box: Box) -> str:
    return f'x="{box.left:.1f}" y="{box.top:.1f}" width="{box.width:.1f}" height="{box.height:.1f}"'


def _text(mark: Text) -> str:
    weight = "bold" if mark.bold else "normal"
    place = f'x="{mark.x:.1f}" y="{mark.y + 0.36 * mark.size:.1f}" text-anchor="{mark.anchor}"'
    start = f'<text {place} font-size="{mark.size:.1f}" font-weight="{weight}"'
    end = f">{escape(_NOT_XML.sub(' ', mark.text))}</text>"
    letters = f'{start} fill="{mark.colour}"{end}'
    if mark.halo is None:
        return letters
    return f'{start} fill="{mark.halo}" stroke="{mark.halo}" stroke-width="3" stroke-linejoin="round"{end}{letters}'


def _png(pixels: np.ndarray) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    height, width, _ = pixels.shape
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)  # eight bits each of red, green, blue and alpha
    lines = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # each starts with 0, for "no filter"
    body = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(lines.tobytes())) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + body
