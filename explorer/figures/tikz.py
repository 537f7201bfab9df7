"""A scene as TikZ. The picture defines its own colours, so that it can be pasted into any document."""

from collections.abc import Iterable, Iterator

from explorer.errors import LimitError
from explorer.figures.colours import LIGHT
from explorer.figures.scene import Box, Dots, Group, Layer, Lines, Mark, Point, Raster, Rect, Scene, Stroke, Text
from explorer.figures.tex_text import tex_text

POINTS_PER_PIXEL = 0.75
_LONGEST_SIDE = 12_000
"""In points. TeX has no length past 16,383."""
_PIECES_PER_PATH = 4
_MOST_PIXELS = 10_000
_BASE_SIZE = 10
"""Of the type, in points, before each label is scaled."""


def _scale(scene: Scene) -> float:
    return min(POINTS_PER_PIXEL, _LONGEST_SIDE / max(scene.width, scene.height))


def tikz_picture(scene: Scene) -> str:
    pen = _Pen(scene)
    commands = [rf"\useasboundingbox {pen.rectangle(scene.box)};"]
    if scene.paper != LIGHT.paper:
        commands += pen.commands(Rect(scene.box, scene.paper))
    commands += pen.all_of(scene.marks)
    colours = [rf"\definecolor{{{name}}}{{HTML}}{{{colour[1:].upper()}}}" for colour, name in pen.colours.items()]
    font = rf"\fontsize{{{_BASE_SIZE}}}{{12}}\sffamily"
    opening = rf"\begin{{tikzpicture}}[x=1pt, y=-1pt, inner sep=0pt, text height=7pt, text depth=2pt, font={font}]"
    return "\n".join([opening, *(f"  {line}" for line in colours + commands), r"\end{tikzpicture}"])


def tikz_document(scene: Scene) -> str:
    """A document whose one page is as large as the picture."""
    width, height = (side * _scale(scene) + 6 for side in (scene.width, scene.height))
    lines = [
        r"% Compile this as it is, or copy the tikzpicture into a document that has \usepackage{tikz}.",
        r"\documentclass{article}",
        rf"\usepackage[paperwidth={width:.1f}pt, paperheight={height:.1f}pt, margin=2pt]{{geometry}}",
        r"\usepackage{tikz}",
        r"\pagestyle{empty}",
        r"\begin{document}",
        r"\noindent",
        tikz_picture(scene),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


class _Pen:
    """Writes marks in points from the scene's top left corner, and names each colour that it meets."""

    def __init__(self, scene: Scene) -> None:
        self.left, self.top = 0.0, 0.0
        self.scale = _scale(scene)
        self.colours: dict[str, str] = {}

    def point(self, point: Point) -> str:
        return f"({self.left + point[0] * self.scale:.1f},{self.top + point[1] * self.scale:.1f})"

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
            case Rect():
                yield self._rect(mark)
            case Text():
                yield self._text(mark)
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
            case Layer():
                yield from self.all_of(mark.marks)
            case Group():
                yield from self._group(mark)
            case Raster():
                yield from self._pixels(mark)

    def _group(self, group: Group) -> Iterator[str]:
        if group.clip:
            yield rf"\begin{{scope}} \clip {self.rectangle(group.clip)};"
        left, top, scale = self.left, self.top, self.scale
        self.left, self.top, self.scale = left + scale * group.dx, top + scale * group.dy, scale * group.scale
        yield from self.all_of(group.marks)
        self.left, self.top, self.scale = left, top, scale
        if group.clip:
            yield r"\end{scope}"

    def _pixels(self, raster: Raster) -> Iterator[str]:
        rows, columns, _ = raster.pixels.shape
        if rows * columns > _MOST_PIXELS:
            raise LimitError("this picture has too much detail for TikZ; export it as .pdf")
        width, height = raster.box.width / columns, raster.box.height / rows
        for k, (red, green, blue, alpha) in enumerate(raster.pixels.reshape(-1, 4).tolist()):
            if alpha:
                box = Box(raster.box.left + k % columns * width, raster.box.top + k // columns * height, width, height)
                fill = f"fill={{rgb,255:red,{red};green,{green};blue,{blue}}}, opacity={alpha / 255:.2f}"
                yield rf"\path[{fill}] {self.rectangle(box)};"

    def _rect(self, rect: Rect) -> str:
        styles = [self._stroke(rect.outline, rect.width, rect.dashed)] if rect.outline else []
        styles += [f"fill={self.colour(rect.fill)}"] if rect.fill else []
        radius = min(rect.radius, rect.box.width / 2, rect.box.height / 2)
        if rect.box.width == rect.box.height == 2 * radius:
            return rf"\path[{', '.join(styles)}] {self._circle(rect.box.centre, radius)};"
        styles += [f"rounded corners={0.98 * radius * self.scale:.1f}pt"] if radius else []
        return rf"\path[{', '.join(styles)}] {self.rectangle(rect.box)};"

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
