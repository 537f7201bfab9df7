"""A sketch as SVG, with its text as text."""

from html import escape

from explorer.drawing.sketch import Box, Label, Line, Mark, Sketch

FONTS = "'DejaVu Sans', Verdana, sans-serif"


def svg_of(sketch: Sketch) -> str:
    left, top, width, height = sketch.bounds
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
            f'viewBox="{left:.1f} {top:.1f} {width:.1f} {height:.1f}" font-family="{FONTS}">',
            f'<rect x="{left:.1f}" y="{top:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{sketch.paper}"/>',
            *map(_element, sketch.marks),
            "</svg>\n",
        ]
    )


def _stroke(colour: str, width: float, dashed: bool) -> str:
    dashes = ' stroke-dasharray="5 3"' if dashed else ""
    return f'stroke="{colour}" stroke-width="{width:g}"{dashes}'


def _element(mark: Mark) -> str:
    match mark:
        case Line():
            start, *rest = (f"{x:.1f},{y:.1f}" for x, y in mark.points)
            path = f"M{start} {'C' if mark.curved else 'L'}{' '.join(rest)}"
            return f'<path d="{path}" fill="none" {_stroke(mark.colour, mark.width, mark.dashed)}/>'
        case Box():
            x, y = mark.corners[0]
            return (
                f'<rect x="{x:.1f}" y="{y:.1f}" width="{mark.width:.1f}" height="{mark.height:.1f}" '
                f'rx="{mark.radius:g}" fill="{mark.fill}" {_stroke(mark.outline, mark.line_width, mark.dashed)}/>'
            )
        case Label():
            x, y = mark.at
            baseline = y + 0.35 * mark.size
            text = escape("".join(character if character.isprintable() else " " for character in mark.text))
            return (
                f'<text x="{x:.1f}" y="{baseline:.1f}" font-size="{mark.size}" text-anchor="{mark.anchor}" '
                f'fill="{mark.colour}">{text}</text>'
            )
