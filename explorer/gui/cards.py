"""What pages are built from: a card, a segmented switch, and a popover with its button."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLayout, QMenu, QPushButton, QWidget

from explorer.gui import theme
from explorer.gui.figures.pens import pen
from explorer.gui.widgets import Part, ShortLabel, button, column, heading, row

GAP, PADDING, RADIUS = 12, 16, 9
"""Between cards, inside them, and of their corners."""


class Panel(QWidget):
    """White, with round corners."""

    floats = False
    """Whether it lies over others, and so needs a stronger outline."""

    def __init__(self, layout: QLayout | None = None) -> None:
        super().__init__()
        if layout is not None:
            self.setLayout(layout)

    def paintEvent(self, event: QPaintEvent) -> None:
        c, radius = theme.colours, RADIUS * theme.scale
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(c.thinned(c.dim, 0.6) if self.floats else c.edge))
            painter.setBrush(QColor(c.paper))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)


class Card(Panel):
    """A panel with one line on top: a title, a gloss in grey, and tools at the right."""

    def __init__(self, title: str, body: Part, *tools: Part, gloss: str = "") -> None:
        self.title, self.gloss = heading(title), ShortLabel(gloss)
        self.tools = row(*tools)
        header = row(self.title, self.gloss, self.tools, grow=self.gloss, spacing=GAP)
        super().__init__(column(header, body, grow=body, margin=(PADDING, 8), spacing=4))


class Segmented(QFrame):
    """A few options side by side. Like a Choice, it calls `action` only for what the user picks."""

    def __init__(self, name: str, action: Callable[[Any], object], items: Iterable[tuple[str, Any]] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.action, self.value = action, None
        self.buttons: dict[Any, QPushButton] = {}
        self._items: list[tuple[str, Any]] = []
        self._row = row(margin=3, spacing=2)
        self.setLayout(self._row)
        self.offer(items)

    def offer(self, items: Iterable[tuple[str, Any]]) -> None:
        if (items := list(items)) == self._items:
            return
        for old in self.buttons.values():
            old.hide()
            old.deleteLater()
        self._items, self.buttons = items, {value: self._segment(text, value) for text, value in items}
        self.display(self.value)

    def _segment(self, text: str, value: Any) -> QPushButton:
        def pick() -> None:
            self.display(value)
            self.action(value)

        segment = button(text.replace("&", "&&"), pick)
        segment.setCheckable(True)
        self._row.addWidget(segment)
        return segment

    def display(self, value: Any) -> None:
        self.value = value
        for each, segment in self.buttons.items():
            segment.setChecked(each == value)


class Popover(Panel):
    """Opens under a widget. Esc or a click elsewhere closes it."""

    floats = True

    def __init__(self, owner: QWidget, content: QWidget) -> None:
        super().__init__(column(content, margin=PADDING))
        self.content = content
        self.setParent(owner, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)  # or a click on its button would open it again
        self.setAutoFillBackground(True)

    def open_under(self, anchor: QWidget) -> None:
        self.open_at(anchor.mapToGlobal(QPoint(0, anchor.height() + 4)))

    def open_at(self, corner: QPoint) -> None:
        """Moved as far as it must be to stay within the window."""
        self.move(corner)
        self.show()
        self.adjustSize()
        owner = self.parentWidget()
        assert owner is not None
        room = owner.window().geometry().adjusted(GAP, GAP, -GAP, -GAP)
        self.resize(self.size().boundedTo(room.size()))
        x, y = min(corner.x(), room.right() - self.width()), min(corner.y(), room.bottom() - self.height())
        self.move(max(x, room.left()), max(y, room.top()))
        self.focusNextChild()


class PopoverButton(QPushButton):
    """A button with an arrow. What it opens is made when it is first wanted."""

    def __init__(self, text: str, name: str, make_content: Callable[[], QWidget]) -> None:
        super().__init__(text, autoDefault=False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setProperty("opens", True)
        self._make_content = make_content
        self._popover: Popover | None = None
        self.clicked.connect(self.open)

    def initStyleOption(self, option: Any) -> None:
        super().initStyleOption(option)
        option.features |= option.ButtonFeature.HasMenu

    @property
    def popover(self) -> Popover:
        if self._popover is None:
            self._popover = Popover(self, self._make_content())
        return self._popover

    def open(self) -> None:
        self.popover.open_under(self)


def menu_button(text: str, tip: str, fill: Callable[[QMenu], object]) -> QPushButton:
    """Its menu is filled anew each time that it opens."""
    result = button(text, lambda: None, tip, look="quiet")
    menu = QMenu(result)
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill(menu))
    result.setProperty("opens", True)
    result.setMenu(menu)
    return result
