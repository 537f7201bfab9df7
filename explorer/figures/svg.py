"""A scene as SVG, with its text as text."""

import base64
import re
import struct
import zlib
from html import escape

import numpy as np

from explorer.figures.scene import Box, Dots, Group, Layer, Lines, Mark, Raster, Rect, Scene, Stroke, Text
from explorer.figures.style import FONTS

_NOT_XML = re.compile(r"[\x00-\x1f]")


def svg_of(scene: Scene) -> str:
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{scene.width:.0f}" height="{scene.height:.0f}" '
        f'{_view(scene.box)} font-family="{FONTS}" role="img" aria-label="{_escaped(scene.description)}">'
    )
    return "\n".join([opening, *map(element, (Rect(scene.box, scene.paper), *scene.marks)), "</svg>\n"])


def element(mark: Mark) -> str:
    match mark:
        case Stroke():
            start, *rest = (f"{x:.1f},{y:.1f}" for x, y in mark.points)
            path = f"M{start} {'C' if mark.curved else 'L'}{' '.join(rest or [start])}"
            stroke = _stroke(mark.colour, mark.width, mark.dashed)
            return f'<path d="{path}" fill="none" stroke-linejoin="round" {stroke}/>'
        case Rect():
            outline = _stroke(mark.outline, mark.width, mark.dashed) if mark.outline else ""
            radius = min(mark.radius, mark.box.width / 2, mark.box.height / 2)
            return f'<rect {_placed(mark.box)} rx="{radius:g}" fill="{mark.fill or "none"}" {outline}/>'
        case Lines():
            path = "".join(f"M{a:.1f} {b:.1f}L{c:.1f} {d:.1f}" for a, b, c, d in mark.ends.tolist())
            ending = 'stroke-dasharray="5 3"' if mark.dashed else 'stroke-linecap="round"'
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
            stretching = 'preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated"'
            return f'<image {_placed(mark.box)} {stretching} href="data:image/png;base64,{data}"/>'
        case Layer():
            return "\n".join(map(element, mark.marks))
        case Group():
            opening, closing = tags_of(mark)
            return opening + "\n".join(map(element, mark.marks)) + closing


def tags_of(group: Group) -> tuple[str, str]:
    """What stands before the group's marks, and after them."""
    opening = closing = ""
    if (group.dx, group.dy, group.scale, group.opacity) != (0, 0, 1, 1):
        transform = f"translate({group.dx:.1f} {group.dy:.1f}) scale({group.scale:.4g})"
        opening, closing = f'<g transform="{transform}" opacity="{group.opacity:.2g}">\n', "\n</g>"
    if group.clip:  # an inner <svg> clips, and needs no id that could clash with another picture's
        return f"<svg {_placed(group.clip)} {_view(group.clip)}>\n{opening}", f"{closing}\n</svg>"
    return opening, closing


def _stroke(colour: str, width: float, dashed: bool) -> str:
    dashes = ' stroke-dasharray="5 3"' if dashed else ""
    return f'stroke="{colour}" stroke-width="{width:g}"{dashes}'


def _view(box: Box) -> str:
    return f'viewBox="{box.left:.1f} {box.top:.1f} {box.width:.1f} {box.height:.1f}"'


def _placed(box: Box) -> str:
    return f'x="{box.left:.1f}" y="{box.top:.1f}" width="{box.width:.1f}" height="{box.height:.1f}"'


def _escaped(text: str) -> str:
    return escape(_NOT_XML.sub(" ", text))


def _text(mark: Text) -> str:
    place = f'x="{mark.x:.1f}" y="{mark.baseline:.1f}" text-anchor="{mark.anchor}"'
    font = f'font-size="{mark.size:.1f}" font-weight="{"bold" if mark.bold else "normal"}"'
    halo = f'<rect {_placed(mark.box)} fill="{mark.halo}" opacity="0.75"/>' if mark.halo else ""
    return f'{halo}<text {place} {font} fill="{mark.colour}">{_escaped(mark.text)}</text>'


def _png(pixels: np.ndarray) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    height, width, _ = pixels.shape
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)  # eight bits each of red, green, blue and alpha
    lines = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # each starts with 0, for "no filter"
    body = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(lines.tobytes())) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + body
