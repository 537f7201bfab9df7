"""A line chart with a logarithmic y axis, as plain data. pyqtgraph plots it, in the window and for files."""

from collections.abc import Sequence
from dataclasses import dataclass

from explorer.words import YEAR, duration, power_of_ten

Ticks = Sequence[tuple[float, str]]
_TIMES = [10.0**k for k in range(-7, 2)] + [60, 600, 3600, 86400] + [YEAR * 10.0**k for k in range(0, 296, 2)]
TIME_TICKS: Ticks = [(seconds, duration(seconds)) for seconds in _TIMES]
NUMBER_TICKS: Ticks = [
    *((10.0**k, f"{10.0**k:.{-k}f}") for k in range(-6, 0)),
    *((10.0**k, f"{10**k:,}") for k in range(7)),
    *((10.0**k, power_of_ten(k)) for k in range(7, 30)),
]


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    low: float
    high: float
    estimated: bool
    tip: str


@dataclass(frozen=True)
class Series:
    name: str
    colour: str
    """A field of the theme's Colours."""
    symbol: str
    dots: tuple[Dot, ...]
    ends_at: str = ""
    """Its last value in words, which stands under its name at the end of the line."""


@dataclass(frozen=True)
class Chart:
    x_title: str
    y_title: str
    y_ticks: Ticks
    series: tuple[Series, ...]
    log_x: bool = False
