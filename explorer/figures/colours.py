"""The colours of every picture. Blue is true, +1 or positive; orange is false, −1 or negative; purple is the selection.

The hues suit colour-blind readers, and fills, dashes or signs always repeat what they say. A colour is "#rrggbb".
"""

from dataclasses import dataclass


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
        if value is None:
            return self.dim
        return self.yes if value else self.no

    def thinned(self, colour: str, strength: float = 0.16) -> str:
        """The colour, thinned with the paper's: all paper at strength 0."""
        return mix(self.paper, colour, strength)

    def heat(self, share: float) -> str:
        """For heat maps: from orange at -1, through the paper, to blue at 1."""
        return self.thinned(self.truth(share > 0), min(abs(share), 1))


def channels(colour: str) -> tuple[int, int, int]:
    """Red, green and blue, each from 0 to 255."""
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return red, green, blue


def mix(start: str, end: str, share: float) -> str:
    """The colour that lies this share of the way from one to the other."""
    mixed = (round(a + share * (b - a)) for a, b in zip(channels(start), channels(end), strict=True))
    return "#" + bytes(mixed).hex()


LIGHT = Colours(
    window="#f3f4f6",
    paper="#ffffff",
    text="#1d232b",
    dim="#626b78",
    line="#d3d8df",
    yes="#0067b1",
    no="#bf4f00",
    mark="#8e3fc0",
    green="#00805e",
    gold="#9a7400",
)
DARK = Colours(
    window="#23272e",
    paper="#181b20",
    text="#e6e9ee",
    dim="#9aa4b2",
    line="#3d444f",
    yes="#5db4f2",
    no="#ff9d52",
    mark="#cf9bf5",
    green="#3fd0a4",
    gold="#e6c84f",
)
