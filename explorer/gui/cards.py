"""What pages are built from: a card, a segmented switch, and a popover with its button."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QLayout, QMenu, QPushButton, QWidget

from explorer.gui import theme
from explorer.gui.keyboard import Focus
from explorer.gui.widgets import Part, ShortLabel, button, column, row
from explorer.teaching.terms import first_mentions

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
            painter.setPen(QColor(c.thinned(c.dim, 0.6) if self.floats else c.edge))
            painter.setBrush(QColor(c.paper))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)


class Title(QLabel):
    """A card's title. If it is a term of the glossary, it is underlined with dots, and a click defines it."""

    def __init__(self, text: str) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("look", "heading")

    @property
    def definition(self) -> str:
        return next((text for start, end, text in first_mentions(self.text()) if end - start == len(self.text())), "")

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.setCursor(Qt.CursorShape.WhatsThisCursor if self.definition else Qt.CursorShape.ArrowCursor)
        if self.definition:
            with QPainter(self) as painter:
                metrics = self.fontMetrics()
                y = min((self.height() + metrics.height()) // 2, self.height() - 1)
                painter.setPen(QPen(QColor(theme.colours.dim), 1, Qt.PenStyle.DotLine))
                painter.drawLine(0, y, metrics.horizontalAdvance(self.text()), y)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.definition:
            show_definition(self, self.definition, self.mapToGlobal(self.rect().bottomLeft()))
        else:
            event.ignore()


def show_definition(owner: QWidget, markdown: str, corner: QPoint) -> None:
    text = QLabel(markdown, wordWrap=True, textFormat=Qt.TextFormat.MarkdownText)
    text.setFixedWidth(round(360 * theme.scale))
    popover = Popover(owner, text)
    popover.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    popover.open_at(corner)


class Card(Panel):
    """A panel with one line on top: a title, a gloss in grey, and tools at the right."""

    def __init__(self, title: str, body: Part, *tools: Part, gloss: str = "") -> None:
        self.title, self.gloss = Title(title), ShortLabel(gloss)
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
        self.content, self.focus = content, Focus(self)
        self.setParent(owner, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)  # or a click on its button would open it again
        self.setAutoFillBackground(True)
        self.layout().setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)  # type: ignore[union-attr]

    def open_under(self, anchor: QWidget) -> None:
        self.open_at(anchor.mapToGlobal(QPoint(0, anchor.height() + 4)))

    def open_at(self, corner: QPoint) -> None:
        self.move(corner)
        self.setFont(theme.font())
        self.setPalette(QApplication.palette())
        self.show()
        self._stay_within_the_window()
        self.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._stay_within_the_window()

    def _stay_within_the_window(self) -> None:
        if owner := self.parentWidget():
            room = owner.window().geometry().adjusted(GAP, GAP, -GAP, -GAP)
            x, y = min(self.x(), room.right() - self.width()), min(self.y(), room.bottom() - self.height())
            self.move(max(x, room.left()), max(y, room.top()))

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return self.focus.move_on(forwards)


class PopoverButton(QPushButton):
    """A button with an arrow. What it opens is made when it is first wanted."""

    def __init__(self, text: str, name: str, make_content: Callable[[], QWidget]) -> None:
        super().__init__(autoDefault=False)
        self.set_words(text)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(name)
        self.setToolTip(name)
        self._make_content = make_content
        self._popover: Popover | None = None
        self.clicked.connect(self.open)

    def set_words(self, text: str) -> None:
        self.setText(f"{text.replace('&', '&&')}  ▾")

    @property
    def popover(self) -> Popover:
        if self._popover is None:
            self._popover = Popover(self, self._make_content())
        return self._popover

    def open(self) -> None:
        self.popover.open_under(self)


def menu_button(text: str, tip: str, fill: Callable[[QMenu], object]) -> QPushButton:
    """Its menu is filled anew each time that it opens."""
    result = button(f"{text}  ▾", lambda: None, tip, look="quiet")
    menu = QMenu(result)
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill(menu))
    result.clicked.connect(lambda: menu.popup(result.mapToGlobal(result.rect().bottomLeft())))
    return result
