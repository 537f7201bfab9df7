"""How every figure is lettered and coloured. Text is measured here, without Qt, so a figure is the same everywhere."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from explorer.figures.colours import LIGHT, Colours

TYPE_SIZE = 13.0
FONTS = "'DejaVu Sans', Verdana, sans-serif"
_WIDTHS = {
    0.28: "'ijl", 0.3: "IJ", 0.32: " \u00a0,.·‘’", 0.34: "/:;\\|", 0.36: "-f", 0.4: "!()[]t₀₁₂₃₄₅₆₇₈₉⁰¹²³⁴⁵⁶⁷⁸⁹",
    0.42: "r", 0.52: '"*_`–▸sz“”', 0.56: "?Lc", 0.6: "FkPvxyγ", 0.62: "TYaeoδ", 0.64: "$0123456789ESbdghnpqu{}",
    0.7: "KAVBCRXZ", 0.76: "U∧∨HN", 0.8: "&DGOQ", 0.84: "w#+<=>^~¬≤≥−±×≈→←✓", 0.88: "M⊤⊥", 1.0: "%m@W…—",
}  # fmt: skip
"""Of DejaVu Sans, in multiples of its size. The systems' other fonts are narrower, so they fit too."""
_WIDTH_OF = {character: width for width, characters in _WIDTHS.items() for character in characters}
_BOLD_WIDENING = 1.14


def text_width(text: str, size: float = TYPE_SIZE, bold: bool = False) -> float:
    return size * _ems(text) * (_BOLD_WIDENING if bold else 1)


@lru_cache(maxsize=8192)
def _ems(text: str) -> float:
    return sum(_WIDTH_OF.get(character) or _guessed_width(character) for character in text)


def _guessed_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return 0.66 if character.islower() else 0.8


@dataclass(frozen=True)
class Style:
    """Figures use four sizes of type: `small`, `size`, `large` and `headline`. All lengths are in pixels."""

    colours: Colours = LIGHT
    size: float = TYPE_SIZE

    @property
    def small(self) -> float:
        return 0.9 * self.size

    @property
    def large(self) -> float:
        return 1.2 * self.size

    @property
    def headline(self) -> float:
        return 1.7 * self.size

    @property
    def line(self) -> float:
        """From one line of text to the next."""
        return 1.3 * self.size

    @property
    def unit(self) -> float:
        """A thin line's width. Dots, lines and margins grow with the type."""
        return self.size / TYPE_SIZE

    def width(self, text: str, size: float | None = None, bold: bool = False) -> float:
        return text_width(text, size or self.size, bold)

    def widest(self, texts: Iterable[str], size: float | None = None) -> float:
        return (size or self.size) * max(map(_ems, texts), default=0)


PRINT = Style()
"""For files and notebooks."""
