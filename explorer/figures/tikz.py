"""A sketch as TikZ. The picture defines its own colours, so that it can be pasted into any document."""

from collections.abc import Iterable, Iterator

from explorer.errors import LimitError
from explorer.figures.colours import LIGHT
from explorer.figures.marks import Box, Clipped, Dots, Fill, Lines, Raster, Text
from explorer.figures.sketch import Mark, Plate, Point, Shifted, Sketch, Stroke
from explorer.figures.tex_text import tex_text

POINTS_PER_PIXEL = 0.75
_LONGEST_SIDE = 12_000
"""In points. TeX has no length past 16,383."""
_PIECES_PER_PATH = 4
_BASE_SIZE = 10
"""Of the type, in points, before each label is scaled."""


def _scale(sketch: Sketch) -> float:
    return min(POINTS_PER_PIXEL, _LONGEST_SIDE / max(sketch.frame.width, sketch.frame.height))


def tikz_picture(sketch: Sketch) -> str:
    pen = _Pen(sketch)
    commands = [rf"\useasboundingbox {pen.rectangle(sketch.frame)};"]
    if sketch.paper != LIGHT.paper:
        commands += pen.commands(Fill(sketch.frame, sketch.paper))
    commands += pen.all_of(sketch.marks)
    colours = [rf"\definecolor{{{name}}}{{HTML}}{{{colour[1:].upper()}}}" for colour, name in pen.colours.items()]
    font = rf"\fontsize{{{_BASE_SIZE}}}{{12}}\sffamily"
    opening = rf"\begin{{tikzpicture}}[x=1pt, y=-1pt, inner sep=0pt, text height=7pt, text depth=2pt, font={font}]"
    return "\n".join([opening, *(f"  {line}" for line in colours + commands), r"\end{tikzpicture}"])


def tikz_document(sketch: Sketch) -> str:
    """A document whose one page is as large as the picture."""
    width, height = (side * _scale(sketch) + 6 for side in (sketch.frame.width, sketch.frame.height))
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
        self.left, self.top = sketch.frame.left, sketch.frame.top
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

    def rectangle(self, box: Box) -> str:
        return f"{self.point((box.left, box.top))} rectangle {self.point((box.right, box.bottom))}"

    def _circle(self, centre: Point, radius: float) -> str:
        return f"{self.point(centre)} circle ({radius * self.scale:.2f})"

    def all_of(self, marks: Iterable[Mark]) -> list[str]:
        return [command for mark in marks for command in self.commands(mark)]

    def commands(self, mark: Mark) -> Iterator[str]:
        match mark:
            case Stroke():
                yield rf"\path[{self._stroke(mark.colour, mark.width, mark.dashed)}] {self._line(mark)};"
            case Plate():
                yield self._plate(mark)
            case Text():
                yield self._text(mark)
            case Fill():
                yield rf"\fill[{self.colour(mark.colour)}] {self.rectangle(mark.box)};"
            case Lines():
                style = f"{self._stroke(mark.colour, mark.width, mark.dashed)}, opacity={mark.opacity:.2f}"
                pieces = [f"{self.point((a, b))} -- {self.point((c, d))}" for a, b, c, d in mark.ends.tolist()]
                for start in range(0, len(pieces), _PIECES_PER_PATH):
                    yield rf"\path[{style}] {' '.join(pieces[start : start + _PIECES_PER_PATH])};"
            case Dots():
                styles = [self._stroke(mark.outline, mark.width, False)] if mark.outline else []
                styles += [f"fill={self.colour(mark.fill)}"] if mark.fill else []
                for x, y, radius in mark.circles.tolist():
                    yield rf"\path[{', '.join(styles)}] {self._circle((x, y), radius)};"
            case Clipped():
                yield rf"\begin{{scope}} \clip {self.rectangle(mark.box)};"
                yield from self.all_of(mark.marks)
                yield r"\end{scope}"
            case Shifted():
                left, top = self.left, self.top
                self.left, self.top = left - mark.dx, top - mark.dy
                yield from self.all_of(mark.marks)
                self.left, self.top = left, top
            case Raster():
                raise LimitError("this map has too many nodes for TikZ; export it as .pdf")

    def _plate(self, plate: Plate) -> str:
        style = f"{self._stroke(plate.outline, plate.line_width, plate.dashed)}, fill={self.colour(plate.fill)}"
        if plate.width == plate.height == 2 * plate.radius:
            return rf"\path[{style}] {self._circle(plate.centre, plate.radius)};"
        if plate.radius:
            style += f", rounded corners={0.98 * plate.radius * self.scale:.1f}pt"
        return rf"\path[{style}] {self.rectangle(plate.box)};"

    def _text(self, text: Text) -> str:
        style = f"text={self.colour(text.colour)}, scale={text.size * self.scale / _BASE_SIZE:.3f}"
        style += {"start": ", anchor=west", "middle": "", "end": ", anchor=east"}[text.anchor]
        if text.halo:
            style += f", fill={self.colour(text.halo)}"
        words = rf"\textbf{{{tex_text(text.text)}}}" if text.bold else tex_text(text.text)
        return rf"\node[{style}] at {self.point((text.x, text.y))} {{{words}}};"

    def _line(self, line: Stroke) -> str:
        points = list(map(self.point, line.points))
        if not line.curved:
            return " -- ".join(points)
        pieces = (f".. controls {points[k]} and {points[k + 1]} .. {points[k + 2]}" for k in range(1, len(points), 3))
        return " ".join([points[0], *pieces])
