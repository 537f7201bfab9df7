"""Blocks as paged PDF or as one picture, with their text as text and their figures as curves. It needs no LaTeX."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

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

from explorer import budget
from explorer.export.html import rich_text, style_sheet
from explorer.figures.colours import LIGHT, Colours
from explorer.figures.style import Style
from explorer.gui.figures.painting import paint
from explorer.teaching.blocks import SUBSECTION, Block, Heading, Illustration, Pages, Paragraph, Space, Table

# In pixels, at 96 to the inch, on A4. With its wide foot, the same page fits US Letter.
LEFT, TOP, WIDTH, HEIGHT = 68, 58, 658, 950
LINE = 30
"""Of handwriting."""
_GAP = 7
_LEAST_SHRINK = 0.75
"""A figure shrinks to this share of its size sooner than move to the next page."""
_RULE = LIGHT.thinned(LIGHT.dim, 0.5)
_SPACING = """
p, table, h1, h2, h3, h4 {margin: 0} p {line-height: 118%} td, th {padding: 2px 7px}
h1 {font-size: x-large} h2 {font-size: large}
"""
_PICTURE_WIDTH, _PICTURE_MARGIN = 900, 12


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


KnownTexts = dict[Block, list[_Piece]]
"""Blocks that are laid out already. Documents that are much alike, such as a class's sheets, can share them."""


def _font(size: int) -> QFont:
    font = QFont()
    font.setPixelSize(size)
    font.setFeature(QFont.Tag("liga"), 0)  # so that a search finds "fi"
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # hinting is for screens, and spoils the spacing
    return font


def _laid_out(block: Block, width: float, colours: Colours) -> QTextDocument:
    style = style_sheet(colours) + _SPACING
    document = QTextDocument(documentMargin=0, defaultStyleSheet=style, defaultFont=_font(13), useDesignMetrics=True)
    document.setHtml(rich_text([block]))
    document.setTextWidth(width)
    return document


def _write(painter: QPainter, document: QTextDocument, colours: Colours, clip: QRectF | None = None) -> None:
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette.setColor(QPalette.ColorRole.Text, QColor(colours.text))
    if clip:
        context.clip = clip
        painter.translate(0, -clip.top())
        painter.setClipRect(clip)
    document.documentLayout().draw(painter, context)


def _space_above(block: Block) -> float:
    if isinstance(block, Heading):
        return 20 if block.level < SUBSECTION else 12
    return 2 * _GAP if isinstance(block, Paragraph) and block.spaced else _GAP


def _text(block: Heading | Paragraph | Table) -> Iterator[_Piece]:
    document = _laid_out(block, WIDTH, LIGHT)
    scale = min(1.0, WIDTH / document.size().width())  # a table that can't wrap is made smaller
    height = document.size().height()
    if height * scale > HEIGHT:
        height = HEIGHT / scale
        document.setPageSize(QSizeF(WIDTH, height))
    total = document.size().height()

    def part(top: float) -> Callable[[QPainter], object]:
        def draw(painter: QPainter) -> None:
            painter.scale(scale, scale)
            _write(painter, document, LIGHT, QRectF(0, top, WIDTH / scale, height) if total > height else None)

        return draw

    if isinstance(block, Heading):
        yield _Piece(height * scale, part(0), True, _space_above(block), block.new_page)
    elif height:
        leads = isinstance(block, Paragraph) and block.leads
        for page in range(math.ceil(total / height)):
            yield _Piece(height * scale, part(page * height), leads, _space_above(block))


def _figure(block: Illustration) -> _Piece:
    scene = block.figure()
    scale = min(1.0, WIDTH / scene.width, 0.8 * HEIGHT / scene.height)

    def draw(painter: QPainter) -> None:
        painter.translate((WIDTH - scale * scene.width) / 2, 0)
        painter.scale(scale, scale)
        paint(painter, scene.marks)

    return _Piece(scale * scene.height, draw, shrinks=True)


def _space(block: Space) -> _Piece:
    def draw(painter: QPainter) -> None:
        painter.setPen(QPen(QColor(_RULE), 0.7))
        if block.ruled:
            painter.drawLines([QLineF(0, k * LINE, WIDTH, k * LINE) for k in range(1, block.lines + 1)])
        else:
            painter.drawRect(QRectF(0, 0, WIDTH, block.lines * LINE))

    return _Piece(block.lines * LINE + 4, draw, space_above=0 if block.ruled else _GAP)


def _runs(blocks: Sequence[Block], known: KnownTexts) -> Iterator[list[_Piece]]:
    """The pieces that share a page: headings and lead-ins, with what they lead to."""
    run: list[_Piece] = []
    for number, block in enumerate(blocks):
        if number % 16 == 15:
            budget.tick("Setting the pages", number / len(blocks))
        match block:
            case Illustration():
                pieces = [_figure(block)]
            case Space():
                pieces = [_space(block)]
            case _:
                if block not in known:
                    known[block] = list(_text(block))
                pieces = known[block]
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


def in_one_piece(blocks: Sequence[Block], colours: Colours) -> tuple[float, float, Callable[[QPainter], None]]:
    """The blocks one below the other, with no pages: their width, their height, and what draws them."""
    width, y = 0.0, float(_PICTURE_MARGIN)
    placed: list[tuple[float, Callable[[QPainter], object]]] = []
    for block in blocks:
        y += _space_above(block) if placed else 0
        if isinstance(block, Illustration):
            scene = block.figure(None, Style(colours))
            placed.append((y, partial(paint, marks=scene.marks)))
            width, y = max(width, scene.width), y + scene.height
        else:
            document = _laid_out(block, _PICTURE_WIDTH, colours)
            placed.append((y, partial(_write, document=document, colours=colours)))
            width, y = max(width, document.idealWidth()), y + document.size().height()

    def draw(painter: QPainter) -> None:
        for top, part in placed:
            painter.save()
            painter.translate(_PICTURE_MARGIN, top)
            part(painter)
            painter.restore()

    return width + 2 * _PICTURE_MARGIN, y + _PICTURE_MARGIN, draw


def typeset(document: Pages, known: KnownTexts | None = None) -> Typeset:
    pages: list[list[tuple[float, _Piece]]] = [[]]
    y = 0.0
    for run in _runs(document.blocks, {} if known is None else known):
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


def pdf_of(documents: Sequence[Typeset], title: str = "", paper: str = "a4") -> bytes:
    """Each document starts on an odd page, so that double-sided printing keeps them on separate sheets."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.Letter if paper == "letter" else QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(96)
    writer.setTitle(title or documents[0].title)
    writer.setCreator("BNN Explorer")
    with QPainter(writer) as painter:
        painter.translate((writer.width() - WIDTH) // 2 - LEFT, 0)
        for place, document in enumerate(documents):
            if place and len(documents[place - 1].pages) % 2:
                writer.newPage()
            for number in range(len(document.pages)):
                if place or number:
                    writer.newPage()
                paint_page(painter, document, number)
    return bytes(buffer.data().data())


def paint_page(painter: QPainter, document: Typeset, number: int) -> None:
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
