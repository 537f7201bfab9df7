"""One step of a derivation: its caption, its picture and its text. A small second picture goes with the text."""

from collections.abc import Sequence
from itertools import zip_longest

from PySide6.QtCore import QEasingCurve, QRectF, Qt
from PySide6.QtGui import QPalette, QResizeEvent
from PySide6.QtWidgets import QWidget

from explorer.gui.figures.scene_view import SceneView
from explorer.gui.prose import Prose
from explorer.teaching.blocks import Block, Illustration, Table

_MOVEMENT = 900
"""Milliseconds. The movement is what a step shows, so it is slow enough to follow."""
_CAPTION_SIZES = (1.5, 1.3, 1.15, 1.0)
_TEXT_SIZES = (2.0, 1.8, 1.65, 1.5, 1.3, 1.15, 1.0)
_SIZES_BY_A_PICTURE = _TEXT_SIZES[-4:]
_TEXT_LINES, _MOST_FOR_FOOT = 4, 0.36
"""Under a picture, a text gets so many lines, or more if it is long, up to that share of the height."""
_SPACINGS = (1.7, 1.0)
"""A long text gives up its wide gaps before its large type."""
_SIDE = 0.3
"""Of the width, for the column that has the small picture."""
_TALLEST_TABLE, _NARROW = 10, 45
"""In rows, and in characters of a row."""


def _in_two_columns(block: Block) -> Block:
    """A tall and narrow table goes on at the right, so that its type can be large."""
    if not isinstance(block, Table) or len(block.rows) <= _TALLEST_TABLE:
        return block
    if max(sum(len(str(cell)) for cell in row) for row in block.rows) > _NARROW:
        return block
    half, blank = (len(block.rows) + 1) // 2, ("",) * len(block.columns)
    rows = zip_longest(block.rows[:half], block.rows[half:], fillvalue=blank)
    return Table(block.header * 2, tuple(left + right for left, right in rows), block.columns * 2, block.ruled)


class Board(QWidget):
    def __init__(self) -> None:
        super().__init__(autoFillBackground=True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.caption, self.text = Prose("What this step does", grows=False), Prose("The step's text", grows=False)
        self.canvas, self.aside = SceneView("The step's diagrams"), SceneView("How far the steps have got")
        self.canvas.movement.setDuration(_MOVEMENT)
        self.canvas.movement.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._rule = QWidget(autoFillBackground=True)
        self._rule.setBackgroundRole(QPalette.ColorRole.Window)
        for part in (self.caption, self._rule, self.canvas, self.text, self.aside):
            part.setParent(self)
        self.caption.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.blocks: Sequence[Block] = ()
        self._texts: list[Block] = []

    def display(self, blocks: Sequence[Block]) -> None:
        """The first is the caption."""
        self.blocks = blocks
        figures = {block.aside: block.figure for block in blocks if isinstance(block, Illustration)}
        self.caption.display(blocks[:1])
        self._texts = [block for block in blocks[1:] if not isinstance(block, Illustration)]
        self.text.setVisible(bool(self._texts))
        for is_aside, view in ((False, self.canvas), (True, self.aside)):
            view.setVisible(is_aside in figures)
            if is_aside in figures:
                view.display(figures[is_aside])
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.blocks:
            self._arrange()

    def _arrange(self) -> None:
        """The caption keeps its room from step to step, so that the pictures below it stay where they are."""
        width, line = self.width(), self.fontMetrics().height()
        lines = 3 if width < 70 * line else 2.3
        top = max(lines * _CAPTION_SIZES[1] * line + 22, self.caption.extent(width, _CAPTION_SIZES[-1]).height() + 1)
        top = min(top, self.height() / 2)
        self.caption.fit(width, top - 1, _CAPTION_SIZES)
        self.caption.setGeometry(0, 0, width, round(top))
        self._rule.setGeometry(0, round(top), width, 1)
        rest = QRectF(0, top + 3, width, self.height() - top - 3)

        sizes = _TEXT_SIZES if self.canvas.isHidden() else _SIZES_BY_A_PICTURE
        texts = list(map(_in_two_columns, self._texts)) if self.canvas.isHidden() else self._texts
        for spacing in _SPACINGS:
            self.text.spacing = spacing
            self.text.display(texts)
            picture, text, aside = self._share(rest, line)
            if not self._texts or self.text.extent(text.width(), _SIZES_BY_A_PICTURE[1]).height() < text.height() - 1:
                break
        if self._texts:
            self.text.fit(text.width(), text.height() - 1, sizes)
        for part, area in ((self.canvas, picture), (self.text, text), (self.aside, aside)):
            part.setGeometry(area.toRect())

    def _share(self, rest: QRectF, line: float) -> tuple[QRectF, QRectF, QRectF]:
        """The room of the picture, of the text and of the small picture."""
        if self.aside.isHidden():
            foot = rest.height() if self.canvas.isHidden() else self._foot(rest, line)
            return rest.adjusted(0, 0, 0, -foot), rest.adjusted(0, rest.height() - foot, 0, 0), QRectF()
        main = rest.adjusted(0, 0, -_SIDE * rest.width() - line, 0)
        side = rest.adjusted((1 - _SIDE) * rest.width(), line / 2, 0, 0)
        height = min(side.height() / 2, 14 * line)
        aside = side.adjusted(0, side.height() - height, 0, 0)
        return main, main if self.canvas.isHidden() else side.adjusted(0, 0, 0, -height), aside

    def _foot(self, rest: QRectF, line: float) -> float:
        """The height of the text under a picture."""
        if self.text.isHidden():
            return 0
        needed = self.text.extent(rest.width(), _SIZES_BY_A_PICTURE[1]).height() + 2
        return min(max(_TEXT_LINES * line, needed), _MOST_FOR_FOOT * rest.height())
