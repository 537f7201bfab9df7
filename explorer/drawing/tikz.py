"""A sketch as TikZ. The picture defines its own colours, so that it can be pasted into any document."""

from explorer.drawing.colours import LIGHT
from explorer.drawing.sketch import Box, Label, Line, Mark, Point, Sketch
from explorer.drawing.tex_text import tex_text

POINTS_PER_PIXEL = 0.75
_LONGEST_SIDE = 12_000
"""In points. TeX has no length past 16,383."""
_BASE_SIZE = 10
"""Of the type, in points, before each label is scaled."""


def _scale(sketch: Sketch) -> float:
    return min(POINTS_PER_PIXEL, _LONGEST_SIDE / max(sketch.bounds[2:]))


def tikz_picture(sketch: Sketch) -> str:
    pen = _Pen(sketch)
    left, top, width, height = sketch.bounds
    frame = f"{pen.point((left, top))} rectangle {pen.point((left + width, top + height))}"
    commands = [rf"\useasboundingbox {frame};"]
    if sketch.paper != LIGHT.paper:
        commands.append(rf"\fill[{pen.colour(sketch.paper)}] {frame};")
    commands += map(pen.command, sketch.marks)
    colours = [rf"\definecolor{{{name}}}{{HTML}}{{{colour[1:].upper()}}}" for colour, name in pen.colours.items()]
    font = rf"\fontsize{{{_BASE_SIZE}}}{{12}}\sffamily"
    opening = rf"\begin{{tikzpicture}}[x=1pt, y=-1pt, inner sep=0pt, text height=7pt, text depth=2pt, font={font}]"
    return "\n".join([opening, *(f"  {line}" for line in colours + commands), r"\end{tikzpicture}"])


def tikz_document(sketch: Sketch) -> str:
    """A document whose one page is as large as the picture."""
    width, height = (side * _scale(sketch) + 6 for side in sketch.bounds[2:])
    lines = [
        r"% Compile this as it is, or copy the tikzpicture into a document that has \usepackage{tikz}.",
        r"\documentclass{article}",
        rf"\usepackage[paperwidth={width:.1f}pt, paperheight={height:.1f}pt, margin=2pt]{{geometry}}",
        r"\usepackage{tikz}",
        r"\pagestyle{empty}",
        r"\begin{document}",
        r"\noindent",
        tikz_picture(sketch),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


class _Pen:
    """Writes marks in points from the sketch's top left corner, and names each colour that it meets."""

    def __init__(self, sketch: Sketch) -> None:
        self.left, self.top = sketch.bounds[:2]
        self.scale = _scale(sketch)
        self.colours: dict[str, str] = {}

    def point(self, point: Point) -> str:
        return f"({(point[0] - self.left) * self.scale:.1f},{(point[1] - self.top) * self.scale:.1f})"

    def colour(self, colour: str) -> str:
        roles = {value: role for role, value in vars(LIGHT).items()}
        return self.colours.setdefault(colour, f"bnn-{roles.get(colour, len(self.colours))}")

    def _stroke(self, colour: str, width: float, dashed: bool) -> str:
        stroke = f"draw={self.colour(colour)}, line width={width * self.scale:.2f}pt"
        return f"{stroke}, dashed" if dashed else stroke

    def command(self, mark: Mark) -> str:
        match mark:
            case Line():
                return rf"\path[{self._stroke(mark.colour, mark.width, mark.dashed)}] {self._line(mark)};"
            case Box():
                style = f"{self._stroke(mark.outline, mark.line_width, mark.dashed)}, fill={self.colour(mark.fill)}"
                if mark.width == mark.height == 2 * mark.radius:
                    return rf"\path[{style}] {self.point(mark.centre)} circle ({mark.radius * self.scale:.1f});"
                if mark.radius:
                    style += f", rounded corners={0.98 * mark.radius * self.scale:.1f}pt"
                return rf"\path[{style}] {' rectangle '.join(map(self.point, mark.corners))};"
            case Label():
                style = f"text={self.colour(mark.colour)}, scale={mark.size * self.scale / _BASE_SIZE:.3f}"
                if mark.anchor == "start":
                    style += ", anchor=west"
                return rf"\node[{style}] at {self.point(mark.at)} {{{tex_text(mark.text)}}};"

    def _line(self, line: Line) -> str:
        points = list(map(self.point, line.points))
        if not line.curved:
            return " -- ".join(points)
        pieces = (f".. controls {points[k]} and {points[k + 1]} .. {points[k + 2]}" for k in range(1, len(points), 3))
        return " ".join([points[0], *pieces])
