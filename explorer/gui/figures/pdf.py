"""Documents as paged PDF, with their text as text and their figures as curves. It needs no LaTeX."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QBuffer, QLineF, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QFontMetricsF,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QPen,
    QTextDocument,
)
from PySide6.QtSvg import QSvgRenderer

from explorer import budget
from explorer.export.pages import Block, Figure, Heading, Pages, Room, Text, block_html
from explorer.figures.colours import LIGHT
from explorer.gui.figures.svg import for_qt

# In pixels, at 96 to the inch, on A4. The wide foot lets it print on US Letter as well.
LEFT, TOP, WIDTH, HEIGHT = 68, 58, 658, 950
LINE = 30
"""Of handwriting."""
_GAP = 7
_LEAST_SHRINK = 0.75
"""A figure shrinks to this share of its size sooner than move to the next page."""
_RULE = LIGHT.thinned(LIGHT.dim, 0.5)
_STYLE = (
    f"{LIGHT.css()} p, table, h1, h2, h3 {{margin: 0}} p {{line-height: 118%}} td, th {{padding: 2px 7px}} "
    "h1 {font-size: x-large} h2 {font-size: large} h3 {font-size: medium} "
    f"table.grid {{border-collapse: collapse}} .grid td, .grid th {{border: 1px solid {_RULE}}} "
    f".grid th {{background-color: {LIGHT.window}; color: {LIGHT.text}}} .grid td.blank {{padding: 7px}}"
)


@dataclass(frozen=True)
class _Piece:
    """A block, or as much of it as one page holds."""

    height: float
    draw: Callable[[QPainter], object]
    leads: bool = False
    space_above: float = _GAP
    new_page: bool = False
    shrinks: bool = False

    def shrunk_to(self, height: float) -> "_Piece":
        def draw(painter: QPainter) -> None:
            scale = height / self.height
            painter.translate(WIDTH * (1 - scale) / 2, 0)
            painter.scale(scale, scale)
            self.draw(painter)

        return replace(self, height=height, draw=draw)


@dataclass(frozen=True)
class Typeset:
    title: str
    pages: list[list[tuple[float, _Piece]]]
    """Each page's pieces, with their distance from its top."""


def _font(size: int) -> QFont:
    font = QFont()
    font.setPixelSize(size)
    font.setFeature(QFont.Tag("liga"), 0)  # so that a search finds "fi"
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # hinting is for screens, and spoils the spacing
    return font


def _text(block: Heading | Text) -> Iterator[_Piece]:
    document = QTextDocument(documentMargin=0, defaultStyleSheet=_STYLE, defaultFont=_font(13), useDesignMetrics=True)
    document.setHtml(block_html(block))
    document.setTextWidth(WIDTH)
    scale = min(1.0, WIDTH / document.size().width())  # a table that can't wrap is made smaller
    height = document.size().height()
    if height * scale > HEIGHT:
        height = HEIGHT / scale
        document.setPageSize(QSizeF(WIDTH, height))
    total = document.size().height()

    def part(top: float) -> Callable[[QPainter], object]:
        def draw(painter: QPainter) -> None:
            context = QAbstractTextDocumentLayout.PaintContext()
            context.palette.setColor(QPalette.ColorRole.Text, QColor(LIGHT.text))
            painter.scale(scale, scale)
            if total > height:
                context.clip = QRectF(0, top, WIDTH / scale, height)
                painter.translate(0, -top)
                painter.setClipRect(context.clip)
            document.documentLayout().draw(painter, context)

        return draw

    if isinstance(block, Heading):
        yield _Piece(height * scale, part(0), True, 20 if block.level < 3 else 12, block.new_page)
    elif height:
        for page in range(math.ceil(total / height)):
            yield _Piece(height * scale, part(page * height), block.leads, 2 * _GAP if block.spaced else _GAP)


def _figure(block: Figure) -> _Piece:
    renderer = QSvgRenderer(for_qt(block.svg))
    size = renderer.viewBoxF().size()
    size *= min(1.0, WIDTH / size.width(), 0.8 * HEIGHT / size.height())
    area = QRectF((WIDTH - size.width()) / 2, 0, size.width(), size.height())
    return _Piece(size.height(), lambda painter: renderer.render(painter, area), shrinks=True)


def _room(block: Room) -> _Piece:
    def draw(painter: QPainter) -> None:
        painter.setPen(QPen(QColor(_RULE), 0.7))
        if block.ruled:
            painter.drawLines([QLineF(0, k * LINE, WIDTH, k * LINE) for k in range(1, block.lines + 1)])
        else:
            painter.drawRect(QRectF(0, 0, WIDTH, block.lines * LINE))

    return _Piece(block.lines * LINE + 4, draw, space_above=0 if block.ruled else _GAP)


def _runs(blocks: Sequence[Block]) -> Iterator[list[_Piece]]:
    """The pieces that share a page: headings and lead-ins, with what they lead to."""
    run: list[_Piece] = []
    for number, block in enumerate(blocks):
        if number % 16 == 15:
            budget.tick("Setting the pages", number / len(blocks))
        match block:
            case Figure():
                pieces = [_figure(block)]
            case Room():
                pieces = [_room(block)]
            case _:
                pieces = list(_text(block))
        for piece in pieces:
            if run and sum(part.space_above + part.height for part in (*run, piece)) > HEIGHT:
                yield run
                run = []
            run.append(piece)
            if not piece.leads:
                yield run
                run = []
    if run:
        yield run


def typeset(document: Pages) -> Typeset:
    pages: list[list[tuple[float, _Piece]]] = [[]]
    y = 0.0
    for run in _runs(document.blocks):
        excess, last = y + sum(piece.space_above + piece.height for piece in run) - HEIGHT, run[-1]
        if last.shrinks and 0 < excess <= (1 - _LEAST_SHRINK) * last.height:
            run[-1], excess = last.shrunk_to(last.height - excess), 0
        if pages[-1] and (excess > 0 or run[0].new_page):
            pages.append([])
        for piece in run:
            y = y + piece.space_above if pages[-1] else 0
            pages[-1].append((y, piece))
            y += piece.height
    return Typeset(document.title, pages)


def pdf_of(documents: Sequence[Typeset], title: str = "") -> bytes:
    """Each document starts on an odd page, so that double-sided printing keeps them on separate sheets."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(96)
    writer.setTitle(title or documents[0].title)
    writer.setCreator("BNN Explorer")
    with QPainter(writer) as painter:
        for place, document in enumerate(documents):
            if place and len(documents[place - 1].pages) % 2:
                writer.newPage()
            for number in range(len(document.pages)):
                if place or number:
                    writer.newPage()
                _paint_page(painter, document, number)
    return bytes(buffer.data().data())


def _paint_page(painter: QPainter, document: Typeset, number: int) -> None:
    for y, piece in document.pages[number]:
        painter.save()
        painter.translate(LEFT, TOP + y)
        piece.draw(painter)
        painter.restore()
    foot, font = QRectF(LEFT, TOP + HEIGHT + 16, WIDTH, 16), _font(10)
    painter.setFont(font)
    painter.setPen(QColor(LIGHT.dim))
    title = QFontMetricsF(font).elidedText(" ".join(document.title.split()), Qt.TextElideMode.ElideMiddle, WIDTH - 120)
    painter.drawText(foot, Qt.AlignmentFlag.AlignLeft, title)
    painter.drawText(foot, Qt.AlignmentFlag.AlignRight, f"Page {number + 1} of {len(document.pages)}")
