"""A row of tabs in which the current one is underlined."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QTabBar, QTabWidget

from explorer.gui import theme


class Tabs(QTabBar):
    """Paints itself, since Fusion's current tab can't be told on a dark window.

    A style sheet would do, but it stops the bar's parent from passing on later changes of colour and type.
    """

    def __init__(self, name: str) -> None:
        super().__init__(expanding=False, drawBase=False, usesScrollButtons=False)
        self.setAccessibleName(name)

    def tabSizeHint(self, index: int) -> QSize:
        line = self.fontMetrics().height()
        return QSize(self.fontMetrics().horizontalAdvance(self.tabText(index)) + round(1.2 * line), round(1.6 * line))

    def minimumTabSizeHint(self, index: int) -> QSize:
        """A crowded bar gives up the gaps between its titles."""
        return QSize(self.fontMetrics().horizontalAdvance(self.tabText(index)) + 4, self.tabSizeHint(index).height())

    def paintEvent(self, event: QPaintEvent) -> None:
        c, thickness = theme.colours, round(3 * theme.scale)
        with QPainter(self) as painter:
            for index in filter(self.isTabVisible, range(self.count())):
                area, ink, underline = self.tabRect(index), c.dim, c.line
                if index == self.currentIndex():
                    painter.fillRect(area, QColor(c.paper))
                    ink, underline = c.text, c.yes if self.hasFocus() else c.text
                painter.fillRect(area.adjusted(0, area.height() - thickness, 0, 0), QColor(underline))
                painter.setPen(QColor(ink))
                painter.drawText(area.adjusted(0, 0, 0, -thickness), Qt.AlignmentFlag.AlignCenter, self.tabText(index))


class TabbedPages(QTabWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setTabBar(Tabs(name))
        self.setDocumentMode(True)
        self.tabBar().setDrawBase(False)
        self.tabBar().setExpanding(False)
