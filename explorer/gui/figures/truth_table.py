"""A truth table whose labels can be clicked. A long one goes on in further columns."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

from explorer.gui import theme
from explorer.gui.figures.figure import CENTRE, Figure, Spot, draw_bit, draw_mark, write

MAX_FEATURES = 6


class TruthTable(Figure):
    """A spot's target is its row's number, counting up in binary."""

    def __init__(self) -> None:
        super().__init__("The truth table")
        self.names: Sequence[str] = ()
        self.labels: Sequence[int] = ()
        self.entity_row: int | None = None

    def display(self, names: Sequence[str], labels: Sequence[int], entity_row: int | None) -> None:
        self.names, self.labels, self.entity_row = names, labels, entity_row
        self.setMinimumSize(self.natural_size().toSize())
        self.update()

    @property
    def _widths(self) -> list[float]:
        """Of each feature's column, and then of the label's."""
        return [min(max(self.widest([name]) + 4, self.line), 5 * self.line) for name in (*self.names, "label")]

    @property
    def _rows(self) -> int:
        """In each column."""
        return max(min(len(self.labels), 8), len(self.labels) // 4, 1)

    def natural_size(self) -> QSizeF:
        blocks, rows = max(1, len(self.labels) // self._rows), self._rows
        return QSizeF(blocks * (sum(self._widths) + self.line) + 8, (rows + 1) * 1.2 * self.line + 12)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        c, widths, pitch = theme.colours, self._widths, 1.2 * self.line
        painter.setFont(theme.font())
        for number, label in enumerate(self.labels):
            block, place = divmod(number, self._rows)
            x, y = area.left() + 8 + block * (sum(widths) + self.line), area.top() + 4 + (place + 1) * pitch
            bits = f"{number:0{len(self.names)}b}"
            if number == self.entity_row or (number == self.current and self.hasFocus()):
                draw_mark(painter, QRectF(x, y, sum(widths), pitch), strength=0.22 if number == self.entity_row else 0)
            for name, bit, width in zip((*self.names, "label"), (*bits, ""), widths, strict=True):
                if place == 0:
                    write(painter, QRectF(x, y - pitch, width, pitch), name, c.text, CENTRE)
                write(painter, QRectF(x, y, width, pitch), bit, c.dim, CENTRE)
                x += width
            cell = QRectF(x - widths[-1], y, widths[-1], pitch)
            draw_bit(painter, cell.adjusted(5, 1.5, -5, -1.5), bool(label), str(label))
            self.spots.append(Spot(cell, "Click to change this label", number))
