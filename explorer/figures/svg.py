"""A sketch as SVG, with its text as text."""

import base64
import re
import struct
import zlib
from html import escape

import numpy as np

from explorer.figures.marks import Box, Clipped, Dots, Fill, Lines, Raster, Text
from explorer.figures.sketch import Mark, Plate, Shifted, Sketch, Stroke

_FONTS = "'DejaVu Sans', Verdana, sans-serif"
_NOT_XML = re.compile(r"[\x00-\x1f]")


def svg_of(sketch: Sketch) -> str:
    frame = sketch.frame
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{frame.width:.0f}" height="{frame.height:.0f}" '
        f'{_view(frame)} font-family="{_FONTS}">'
    )
    return "\n".join([opening, *map(_element, (Fill(frame, sketch.paper), *sketch.marks)), "</svg>\n"])


def _element(mark: Mark) -> str:
    match mark:
        case Stroke():
            start, *rest = (f"{x:.1f},{y:.1f}" for x, y in mark.points)
            path = f"M{start} {'C' if mark.curved else 'L'}{' '.join(rest)}"
            return f'<path d="{path}" fill="none" {_stroke(mark.colour, mark.width, mark.dashed)}/>'
        case Plate():
            outline = _stroke(mark.outline, mark.line_width, mark.dashed)
            return f'<rect {_placed(mark.box)} rx="{mark.radius:g}" fill="{mark.fill}" {outline}/>'
        case Shifted():
            inner = "\n".join(map(_element, mark.marks))
            return f'<g transform="translate({mark.dx:.1f} {mark.dy:.1f})">\n{inner}\n</g>'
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
            return f"<svg {_placed(mark.box)} {_view(mark.box)}>\n" + "\n".join(map(_element, mark.marks)) + "\n</svg>"


def _stroke(colour: str, width: float, dashed: bool) -> str:
    dashes = ' stroke-dasharray="5 3"' if dashed else ""
    return f'stroke="{colour}" stroke-width="{width:g}"{dashes}'


def _view(box: Box) -> str:
    return f'viewBox="{box.left:.1f} {box.top:.1f} {box.width:.1f} {box.height:.1f}"'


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
