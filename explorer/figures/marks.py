"""The map's names for marks."""

from explorer.figures.scene import Box, Dots, Group, Lines, Mark, Raster, Rect, Text

__all__ = ["Box", "Clipped", "Dots", "Fill", "Lines", "Mark", "Raster", "Text"]
Fill = Rect


def Clipped(box: Box, marks: tuple[Mark, ...]) -> Group:
    return Group(marks, clip=box)
