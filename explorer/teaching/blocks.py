"""What every document is made of: a step, a view in words, a handout, a sheet or a key.

The window, HTML, LaTeX and PDF are each written from these.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from explorer.figures.scene import Figure
from explorer.teaching.spans import Inline, Span, line

TITLE, SECTION, SUBSECTION, LABEL = 1, 2, 3, 4
"""The levels of a heading. A label is small and dim, such as a step's "Before"."""


@dataclass(frozen=True)
class Heading:
    text: Inline
    level: int = SECTION
    new_page: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: Inline
    leads: bool = False
    """Whether it must stay on one page with the next block."""
    spaced: bool = False
    """Whether it starts something new, and has more space above it."""


@dataclass(frozen=True)
class Space:
    """To write or draw in."""

    lines: int = 1
    ruled: bool = True
    key: str = ""
    """On a web page it is a field, if it has this key of the answer file."""
    item: str = ""
    """Which of several answers under that key."""


Cell = Inline | Space


@dataclass(frozen=True)
class Table:
    header: tuple[Cell, ...]
    """It may be empty."""
    rows: tuple[tuple[Cell, ...], ...]
    columns: str
    """A letter for each: l, c or r for its alignment, or p for text that wraps."""
    ruled: bool = False
    widths: tuple[int, ...] = ()
    """In percent of the page, for a table that is filled in by hand."""


@dataclass(frozen=True)
class Illustration:
    figure: Figure
    name: str
    aside: bool = False
    """Whether it is a small one, which the window puts beside the text."""


Block = Heading | Paragraph | Table | Illustration | Space


@dataclass(frozen=True)
class Pages:
    """A whole document."""

    title: str
    blocks: tuple[Block, ...]


def paragraph(*parts: Inline, leads: bool = False, spaced: bool = False) -> Paragraph:
    return Paragraph(line(*parts), leads, spaced)


def table(header: Sequence[object], rows: Iterable[Sequence[object]], columns: str = "") -> Table:
    """Unless `columns` says otherwise, the first is aligned left and the others right."""
    return Table(_cells(header), tuple(map(_cells, rows)), columns or "l".ljust(len(header), "r"))


def grid(header: Sequence[object], rows: Iterable[Sequence[object]], widths: tuple[int, ...] = ()) -> Table:
    """A table with rules between its cells."""
    return Table(_cells(header), tuple(map(_cells, rows)), "c" * len(header), True, widths)


def _cells(row: Sequence[object]) -> tuple[Cell, ...]:
    return tuple(cell if isinstance(cell, Span | Space) else str(cell) for cell in row)
