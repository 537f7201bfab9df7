"""Colours and type. Blue is true, +1 or positive; orange is false, −1 or negative; purple is the selection.

The hues suit colour-blind readers, and fills, dashes or signs always repeat what they say.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

PRESENTATION_SCALE = 1.35


@dataclass(frozen=True)
class Colours:
    window: str
    paper: str
    text: str
    dim: str
    line: str
    yes: str
    no: str
    mark: str
    green: str
    gold: str

    def truth(self, value: bool | None) -> str:
        return self.dim if value is None else self.yes if value else self.no

    def tint(self, colour: str, strength: float = 0.16) -> QColor:
        """The colour, thinned with the paper's."""
        ink, paper = QColor(colour), QColor(self.paper)
        channels = ((ink.red(), paper.red()), (ink.green(), paper.green()), (ink.blue(), paper.blue()))
        return QColor(*(round(b + strength * (a - b)) for a, b in channels))

    def signed(self, share: float) -> QColor:
        """For heat maps: from orange at -1, through the paper, to blue at 1."""
        return self.tint(self.truth(share > 0), min(abs(share), 1))

    def css(self) -> str:
        return (
            f".yes {{color: {self.yes}}} .no {{color: {self.no}; font-style: italic}} .dim {{color: {self.dim}}} "
            f".mark {{background-color: {self.tint(self.mark, 0.28).name()}}} "
            f"a {{color: {self.text}; text-decoration: none}} p {{margin-top: 0; margin-bottom: 6px}} "
            f"td, th {{padding: 1px 5px; white-space: nowrap}} th "
            f"{{color: {self.dim}; font-weight: normal}} table {{margin-bottom: 6px}} "
            ".formulas td {padding: 3px 4px} td.formula {white-space: normal}"
        )


LIGHT = Colours(
    "#f3f4f6",
    "#ffffff",
    "#1d232b",
    "#626b78",
    "#d3d8df",
    "#0067b1",
    "#bf4f00",
    "#8e3fc0",
    "#00805e",
    "#9a7400",
)
DARK = Colours(
    "#23272e",
    "#181b20",
    "#e6e9ee",
    "#9aa4b2",
    "#3d444f",
    "#5db4f2",
    "#ff9d52",
    "#cf9bf5",
    "#3fd0a4",
    "#e6c84f",
)

colours = LIGHT
scale = 1.0
_base_size: float | None = None


def apply(scheme: str = "system", presenting: bool = False) -> None:
    """Restyle the whole application. `scheme` is system, light or dark."""
    global colours, scale, _base_size
    app: Any = QApplication.instance()
    if _base_size is None:
        app.setStyle("Fusion")
        _base_size = app.font().pointSizeF()
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colours = DARK if scheme == "dark" or (scheme == "system" and system_is_dark) else LIGHT
    scale = PRESENTATION_SCALE if presenting else 1.0
    font = app.font()
    font.setPointSizeF(_base_size * scale)
    app.setFont(font)
    app.setPalette(_palette(colours))


@contextmanager
def on_paper() -> Iterator[None]:
    """Draw in the light colours for a moment, whatever the window's are."""
    global colours
    before, colours = colours, LIGHT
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
