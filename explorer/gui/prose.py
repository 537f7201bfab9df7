"""The widget that shows blocks of text."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from PySide6.QtCore import QSize, QSizeF
from PySide6.QtGui import QColor, QMouseEvent, QResizeEvent, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QFrame, QTextBrowser

from explorer.export.html import rich_text, style_sheet
from explorer.gui import theme
from explorer.gui.cards import show_definition
from explorer.teaching.blocks import Block
from explorer.teaching.terms import first_mentions

_MARGIN = 8
_SIZES = (1.5, 1.3, 1.15)
_SHORT = 8000
"""Characters of HTML that are quick to lay out several times."""
_LEAST_SHRINK = 0.7


class Prose(QTextBrowser):
    """It keeps its place when its text is redone for another entity. A short text grows to fit."""

    def __init__(self, name: str, grows: bool = True) -> None:
        """If it doesn't grow by itself, its owner calls `fit`."""
        super().__init__(openLinks=False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName(name)
        self.document().setDocumentMargin(_MARGIN)
        self.html, self._style, self._grows = "", "", grows
        self.sizes: Sequence[float] = _SIZES
        """Those that it may grow to, from the largest down."""
        self.spacing = 1.0
        """Of the gaps between paragraphs and between a table's cells, relative to the usual ones."""
        self._room, self._length = (QSize(), 0.0), 0
        self._terms: list[tuple[int, int, str]] = []
        self._extents: dict[tuple[float, float], QSizeF] = {}

    def display(self, blocks: Iterable[Block]) -> None:
        html, style = rich_text(blocks, links=True), style_sheet(theme.colours, theme.scale * self.spacing)
        if self.spacing > 1:
            style += "td {{padding-top: {0}px; padding-bottom: {0}px}}".format(round(theme.scale * self.spacing**2))
        if (html, style) != (self.html, self._style):
            self.html, self._style, self._extents, place = html, style, {}, self.verticalScrollBar().value()
            self.document().setDefaultStyleSheet(style)
            self.setHtml(html)
            self._underline_terms()
            if self._grows:
                self._grow()
                self.verticalScrollBar().setValue(place)

    def _underline_terms(self) -> None:
        """With dots, where each is first used. A click opens its definition."""
        text = self.toPlainText() if len(self.html) <= _SHORT else ""
        text = re.sub("[\U00010000-\U0010ffff]", "??", text)  # Qt counts such a character as two
        dotted = QTextCharFormat()
        dotted.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
        dotted.setUnderlineColor(QColor(theme.colours.dim))
        self._terms = list(first_mentions(text))
        for start, end, _ in self._terms:
            cursor = QTextCursor(self.document())
            cursor.setPosition(start)
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            cursor.mergeCharFormat(dotted)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        is_plain_click = not self.anchorAt(point) and not self.textCursor().hasSelection()
        place = self.cursorForPosition(point).position()
        definition = next((text for start, end, text in self._terms if start < place < end), "")
        super().mouseReleaseEvent(event)
        if definition and is_plain_click:
            show_definition(self, definition, event.globalPosition().toPoint())

    def extent(self, width: float, size: float) -> QSizeF:
        """Of the text in type of that size. With the width −1, no line is wrapped."""
        if (width, size) not in self._extents:
            trial = QTextDocument(documentMargin=_MARGIN, defaultStyleSheet=self._style, defaultFont=theme.font(size))
            trial.setHtml(self.html)
            trial.setTextWidth(width)
            self._extents[width, size] = trial.size()
        return self._extents[width, size]

    def fit(self, width: float, height: float, sizes: Sequence[float]) -> None:
        """Take the first of these sizes that fits. If none does it scrolls, but no table is cut off at the side."""

        def fits(size: float) -> bool:
            extent = self.extent(width, size)
            return extent.height() < height and extent.width() <= width

        size = sizes[-1]
        if fits(size):
            size = sizes[bisect_left(sizes, True, key=fits)]
        elif (widest := self.extent(width, size).width()) > width:
            size *= max(0.97 * (width - self.verticalScrollBar().sizeHint().width()) / widest, _LEAST_SHRINK)
        self._set_size(size)

    def _set_size(self, size: float) -> None:
        if self.document().defaultFont() != theme.font(size):
            self.document().setDefaultFont(theme.font(size))

    def _grow(self) -> None:
        """Only for another room, or a text of a clearly different length. Lines stay long enough to read well."""
        room, length = self.maximumViewportSize(), len(self.html)
        if (room, theme.scale) == self._room and abs(length - self._length) <= 0.1 * self._length:
            return
        self._room, self._length = (room, theme.scale), length
        sizes = [size for size in self.sizes if room.width() / size >= 24 * self.fontMetrics().height()]
        if 0 < length <= _SHORT or self.horizontalScrollBar().maximum():
            self.fit(room.width(), 0.85 * room.height(), [*sizes, 1])  # with room to spare for the next entity
        else:
            self._set_size(1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._grows:
            self._grow()

    def minimumSizeHint(self) -> QSize:
        return QSize(60, 50)
