"""Scenes for the figures that take no size or style."""

from collections.abc import Sequence

from explorer.figures.scene import Anchor, Box, Group, Mark, Point, Rect, Scene, Stroke, Text, bounds

__all__ = ["Mark", "Piece", "Plate", "Point", "Shifted", "Sketch", "Stroke", "label"]
Piece = Mark


def Plate(
    at: Point,
    w: float,
    h: float,
    outline: str,
    fill: str,
    radius: float = 0,
    line_width: float = 1,
    dashed: bool = False,
) -> Rect:
    return Rect(Box.about(at, w, h), fill, outline, line_width, radius, dashed)


def Shifted(dx: float, dy: float, marks: Sequence[Mark]) -> Group:
    return Group(marks, dx, dy)


def label(at: Point, text: str, colour: str, size: int = 13, anchor: Anchor = "middle") -> Text:
    return Text(*at, text, colour, size, anchor)


class Sketch(Scene):
    def __init__(self, marks: Sequence[Mark], frame: Box, paper: str) -> None:
        super().__init__(frame.width, frame.height, [Group(marks, -frame.left, -frame.top)], paper=paper)

    @property
    def frame(self) -> Box:
        return self.box

    @classmethod
    def around(cls, pieces: Sequence[Mark], paper: str) -> "Sketch":
        return cls(pieces, bounds(pieces).grown(6), paper)
