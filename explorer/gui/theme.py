"""The window's colours and type."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from explorer.figures import colours as drawing
from explorer.figures.style import Style


class Colours(drawing.Colours):
    """The pictures' colours, with their mixtures as Qt wants them."""

    def tint(self, colour: str, strength: float = 0.16) -> QColor:
        return QColor(self.thinned(colour, strength))

    def signed(self, share: float) -> QColor:
        return QColor(self.heat(share))


LIGHT = Colours(**asdict(drawing.LIGHT))
DARK = Colours(**asdict(drawing.DARK))

colours = LIGHT
scale = 1.0
motion = False
"""Whether marks move to their new places. Only a window that someone is looking at turns it on."""
_base_size: float | None = None


def apply(scheme: str = "system", magnified: float = 1.0) -> None:
    """Restyle the whole application. `scheme` is system, light or dark."""
    global colours, scale, _base_size
    app: Any = QApplication.instance()
    if _base_size is None:
        app.setStyle("Fusion")
        _base_size = app.font().pointSizeF()
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colours = DARK if scheme == "dark" or (scheme == "system" and system_is_dark) else LIGHT
    scale = magnified
    font = app.font()
    font.setPointSizeF(_base_size * scale)
    app.setFont(font)
    app.setPalette(_palette(colours))


@contextmanager
def using(others: drawing.Colours) -> Iterator[None]:
    """Draw in these colours for a moment, whatever the window's are."""
    global colours
    before, colours = colours, Colours(**asdict(others))
    try:
        yield
    finally:
        colours = before


def _palette(c: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(c.window), QColor(c.window))
    selected = c.tint(c.mark, 0.28)
    for colour, roles in (
        (c.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)),
        (c.paper, (role.Base, role.ToolTipBase)),
        (c.window, (role.AlternateBase,)),
        (c.dim, (role.PlaceholderText,)),
        (c.yes, (role.Link, role.Accent)),
        (c.line, (role.Mid,)),
        (selected, (role.Highlight,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, c.tint(c.dim, 0.6))
    return palette


def font(size: float = 1.0, bold: bool = False) -> QFont:
    """Relative to the application's."""
    result = QFont(QApplication.font())
    result.setPointSizeF(result.pointSizeF() * size)
    result.setBold(bold)
    return result


def style() -> Style:
    """That of the window's figures."""
    return Style(colours, pixel_size())


def pixel_size() -> float:
    """Of the application's type."""
    return QApplication.font().pointSizeF() * QApplication.primaryScreen().logicalDotsPerInch() / 72
