"""One step of a derivation: its caption, its diagrams, and beneath them its text and what stands beside that."""

from collections.abc import Sequence

from PySide6.QtCore import QEasingCurve, QRectF, Qt
from PySide6.QtGui import QPalette, QResizeEvent
from PySide6.QtWidgets import QWidget

from explorer.gui import theme
from explorer.gui.figures.scene_view import SceneView
from explorer.gui.prose import Prose
from explorer.teaching.blocks import Block, Illustration

_MOVEMENT = 900
"""Milliseconds. The movement is what a step shows, so it is slow enough to follow."""
_CAPTION_SIZES = (1.5, 1.3, 1.15, 1.0)
_TEXT_SIZES = (1.65, 1.5, 1.3, 1.15, 1.0)
_SIZES_IF_UNWRAPPED = (2.6, 2.3, 2.0)
"""For a text that has the board to itself."""
_TEXT_LINES, _ASIDE_LINES, _MOST_FOR_FOOT = 6.5, 9, 0.36
"""Under a diagram, text and aside get so many lines, or more for a long text, up to that share of the height."""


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

    def display(self, blocks: Sequence[Block]) -> None:
        """The first is the caption."""
        self.blocks = blocks
        figures = {block.aside: block.figure for block in blocks if isinstance(block, Illustration)}
        self.caption.display(blocks[:1])
        self.text.display(block for block in blocks[1:] if not isinstance(block, Illustration))
        self.text.setVisible(bool(self.text.html))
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

        text_width = 0 if self.text.isHidden() else width if self.aside.isHidden() else 0.55 * width
        if self.canvas.isHidden():
            larger = [size for size in _SIZES_IF_UNWRAPPED if self.text.extent(-1, size).width() <= 0.95 * text_width]
            foot, sizes = rest.height(), [*larger, *_TEXT_SIZES]
        else:
            foot, sizes = self._foot(text_width, rest.height(), line), [*_TEXT_SIZES[-3:]]
        area = QRectF(0, rest.bottom() - foot, text_width, foot)
        if text_width:
            self.text.fit(text_width, foot - 1, sizes)
        self.text.setGeometry(area.toRect())
        self.aside.setGeometry(QRectF(area.right(), area.top(), width - area.right(), min(foot, 16 * line)).toRect())
        self.canvas.setGeometry(rest.adjusted(0, 0, 0, -foot).toRect())

    def _foot(self, text_width: float, height: float, line: float) -> float:
        """The height of what stands under the diagrams. A low diagram leaves more."""
        needed = self.text.extent(text_width, _TEXT_SIZES[-1]).height() + 2 if text_width else 0
        if not self.aside.isHidden():
            return min(max(_ASIDE_LINES * line, needed), _MOST_FOR_FOOT * height)
        if not needed or self.canvas.figure is None:
            return 0
        spare = height - 1.2 * theme.scale * self.canvas.figure().height
        least = height / 2 if spare > height / 2 else _TEXT_LINES * line
        return min(max(least, needed), max(_MOST_FOR_FOOT * height, spare))
