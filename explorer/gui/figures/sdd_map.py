"""The least size of a map's type in the window."""

from explorer.figures.map import frame
from explorer.gui import theme


def least_type() -> float:
    return frame.least_type(theme.pixel_size())
