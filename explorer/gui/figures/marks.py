"""Paint the marks of `drawing.marks` with Qt."""

from functools import lru_cache

from PySide6.QtGui import QFont, QFontMetricsF

from explorer.figures.map.frame import Lettering
from explorer.gui import theme
from explorer.gui.figures.painting import paint, rectangle

__all__ = ["lettering", "paint", "rectangle"]


def lettering(share: float = 1.0) -> Lettering:
    """The window's type."""
    return Lettering(share * theme.pixel_size(), _ems)


@lru_cache(maxsize=4096)
def _ems(text: str) -> float:
    return QFontMetricsF(_font(100)).horizontalAdvance(text) / 100


def _font(size: float, bold: bool = False) -> QFont:
    font = theme.font(bold=bold)
    font.setPixelSize(max(1, round(size)))
    return font
