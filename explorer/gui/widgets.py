"""Small building blocks. Users' text goes into Qt through these, so that it is never read as markup."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any, Literal, TypeVar

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMessageBox,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStackedWidget,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from explorer.gui import theme

_SHORTEST_CUT = 8
"""Characters. A line that is cut to fewer says nothing, and is left out."""
Part = QWidget | QLayout | None
"""None is empty space that stretches."""
Margin = int | tuple[int, int]
"""All round, or at the sides and at the top and bottom."""
Look = Literal["plain", "primary", "quiet", "link", "tile"]
B = TypeVar("B", bound=QAbstractButton)


def tooltip(text: str) -> str:
    wrapping = "pre-wrap" if max(map(len, text.splitlines()), default=0) > 60 else "pre"
    return f'<p style="white-space: {wrapping}">{escape(text)}</p>' if text else ""


def sentence(text: object) -> str:
    """An error's message, to stand alone."""
    words = str(text)
    if not words.endswith((".", "?", "…")):
        words += "."
    return words[:1].upper() + words[1:]


def label(text: str = "", *, dim: bool = False, bold: bool = False, wrap: bool = True) -> QLabel:
    result = QLabel(text, wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    if dim:
        result.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    if bold:
        font = type(result.font())()
        font.setBold(True)
        result.setFont(font)
    if wrap:
        result.setMinimumWidth(40)
    return result


def heading(text: str = "") -> QLabel:
    """A card's title."""
    result = label(text, wrap=False)
    result.setProperty("look", "heading")
    return result


def _as_button(result: B, text: str, action: Callable[[], object], tip: str, look: Look) -> B:
    """A click leaves the keyboard's focus where it was. A sign such as ✕ is spoken as its tip."""
    result.setText(text)
    result.setToolTip(tip)
    result.setProperty("look", look)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if not any(map(str.isalnum, text)):
        result.setAccessibleName(tip)
    result.clicked.connect(lambda: action())
    return result


def button(text: str, action: Callable[[], object], tip: str = "", *, look: Look = "plain") -> QPushButton:
    return _as_button(QPushButton(autoDefault=False), text, action, tip, look)


def tool_button(text: str, action: Callable[[], object], tip: str = "", *, look: Look = "plain") -> QToolButton:
    return _as_button(QToolButton(), text, action, tip, look)


def show_text(typed: QLineEdit, text: str) -> None:
    """Leaves the cursor where it is, if that is what the user has just typed."""
    if typed.text() != text:
        typed.setText(text)
        typed.setCursorPosition(0)  # so that a long text shows its start


def field(name: str, text: str = "") -> QLineEdit:
    """A short line of input."""
    result = QLineEdit(text)
    result.setAccessibleName(name)
    result.setMaximumWidth(round(90 * theme.scale))
    return result


class Progress(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False)
        self.setMaximumSize(QSize(160, 8) * theme.scale)

    def display(self, done: float | None) -> None:
        self.setVisible(done is not None)
        self.setValue(round(100 * (done or 0)))


def plain_table(table: QTableView, name: str, *, header: bool = False) -> None:
    """No frame, grid or row numbers, and Tab moves on to the next control."""
    table.setAccessibleName(name)
    table.setFrameShape(QFrame.Shape.NoFrame)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.verticalHeader().hide()
    table.horizontalHeader().setVisible(header)


def _scale_gaps(box: QLayout) -> None:
    if gaps := box.property("gaps"):
        across, down, spacing = (round(gap * theme.scale) for gap in gaps)
        box.setContentsMargins(across, down, across, down)
        box.setSpacing(spacing)


def scale_gaps(window: QWidget) -> None:
    """Let the gaps between widgets follow the size of the type."""
    for box in window.findChildren(QBoxLayout):
        _scale_gaps(box)


def _fill(box: QBoxLayout, parts: Iterable[Part], grow: Part, margin: Margin, spacing: int) -> Any:
    box.setProperty("gaps", [*(margin if isinstance(margin, tuple) else (margin, margin)), spacing])
    _scale_gaps(box)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part is grow))
        else:
            box.addWidget(part, int(part is grow))
    return box


def row(*parts: Part, grow: Part = None, margin: Margin = 0, spacing: int = 6) -> QHBoxLayout:
    return _fill(QHBoxLayout(), parts, grow, margin, spacing)


def column(*parts: Part, grow: Part = None, margin: Margin = 0, spacing: int = 5) -> QVBoxLayout:
    return _fill(QVBoxLayout(), parts, grow, margin, spacing)


def boxed(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolled(widget: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setBackgroundRole(QPalette.ColorRole.Base)
    area.setWidget(widget)
    return area


class Choice(QComboBox):
    """Calls `action` with the value that the user picks, and never when the program shows one."""

    def __init__(
        self,
        name: str,
        action: Callable[[Any], object],
        items: Iterable[tuple[str, Any]] = (),
        width: int = 0,
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToContents)
        if width:
            self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            self.setMinimumContentsLength(width)
        self._items: list[tuple[str, Any]] = []
        self.offer(items)
        self.activated.connect(lambda index: action(self._items[index][1]))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:  # Qt works out its least size anew only for a new style
            super().changeEvent(QEvent(QEvent.Type.StyleChange))

    @property
    def value(self) -> Any:
        return self._items[self.currentIndex()][1] if self.currentIndex() >= 0 else None

    def offer(self, items: Iterable[tuple[str, Any]]) -> None:
        if (items := list(items)) != self._items:
            self._items = items
            self.clear()
            self.addItems([text for text, _ in items])

    def display(self, value: Any) -> None:
        self.setCurrentIndex(next((k for k, item in enumerate(self._items) if item[1] == value), -1))
        self.setToolTip(tooltip(self.currentText()))


class Tick(QCheckBox):
    def minimumSizeHint(self) -> QSize:
        """A long name doesn't widen its pane."""
        return self.sizeHint().boundedTo(QSize(20 * self.fontMetrics().height(), self.sizeHint().height()))


class Stack(QStackedWidget):
    """Shows one widget at a time, and asks for no room for the others."""

    def display(self, current: QWidget) -> None:
        if self.currentWidget() is current:
            return
        if before := self.currentWidget():
            before.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        current.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        if self.indexOf(current) < 0:
            self.addWidget(current)
        self.setCurrentWidget(current)


class ShortLabel(QLabel):
    """One line, which is cut short where it doesn't fit."""

    def __init__(self, text: str = "", *, dim: bool = True) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self._dim = dim
        self.setMinimumWidth(10)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.colours.dim if self._dim else theme.colours.text))
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
            if text == self.text() or len(text) > _SHORTEST_CUT:
                painter.drawText(self.rect(), self.alignment(), text)


def ask(
    parent: QWidget,
    text: str,
    buttons: Any = QMessageBox.StandardButton.Ok,
    then: Callable[[Any], object] | None = None,
    verbs: dict[Any, str] | None = None,
) -> None:
    """A message that doesn't block the event loop. `then` gets the button that was pressed.

    `verbs` say what Yes and No would do, and Enter presses the first.
    """
    box = QMessageBox(QMessageBox.Icon.NoIcon, "BNN Explorer", "", buttons, parent)
    for which, verb in reversed((verbs or {}).items()):
        box.button(which).setText(verb)
        box.setDefaultButton(which)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if then:
        box.finished.connect(lambda _: then(box.standardButton(box.clickedButton())))
    box.open()


def confirm(parent: QWidget, text: str, then: Callable[[], object]) -> None:
    yes, cancel = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.Cancel
    ask(parent, text, yes | cancel, lambda choice: then() if choice == yes else None)
