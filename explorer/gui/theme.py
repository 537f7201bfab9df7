"""The window's colours and type."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from string import Template
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from explorer.figures import colours as drawing
from explorer.figures.style import TYPE_SIZE, Style
from explorer.runtime import paths


class Colours(drawing.Colours):
    """The pictures' colours, with their mixtures as Qt wants them."""

    @property
    def edge(self) -> str:
        """Of a card."""
        return self.thinned(self.line, 0.65)

    @property
    def hover(self) -> str:
        return self.thinned(self.dim, 0.09)

    @property
    def chosen(self) -> str:
        return self.thinned(self.dim, 0.18)

    def tint(self, colour: str, strength: float = 0.16) -> QColor:
        return QColor(self.thinned(colour, strength))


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
        app.setAttribute(Qt.ApplicationAttribute.AA_UseStyleSheetPropagationInWidgetStyles)
        _base_size = max(app.font().pointSizeF(), TYPE_SIZE * 72 / app.primaryScreen().logicalDotsPerInch())
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colours = DARK if scheme == "dark" or (scheme == "system" and system_is_dark) else LIGHT
    scale = magnified
    font = app.font()
    font.setPointSizeF(_base_size * scale)
    app.setFont(font)
    app.setPalette(_palette(colours))
    if app.styleSheet() != (sheet := _style_sheet(colours)):
        app.setStyleSheet(sheet)


def _style_sheet(c: Colours) -> str:
    folder = paths.RESOURCES / "controls"
    sheet = (folder / "window.qss").read_text(encoding="utf-8").partition("*/")[2]
    sheet = re.sub(r"(\d+)px", lambda length: f"{int(int(length[1]) * scale + 0.4)}px", sheet)
    shades = {"edge": c.edge, "hover": c.hover, "chosen": c.chosen, "faint": c.thinned(c.dim, 0.6)}
    shades["pressed"] = drawing.mix(c.yes, c.text, 0.2)
    shades |= {"size": f"{font().pointSizeF():.2f}pt", "large": f"{font(1.15).pointSizeF():.2f}pt"}
    return Template(sheet).substitute(
        asdict(c), **shades, folder=folder.as_posix(), scheme="dark" if c == DARK else "light"
    )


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
