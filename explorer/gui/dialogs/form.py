"""A dialog that stays open, and says why, when what was entered is wrong."""

import re

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from explorer.errors import ExplorerError, InputError
from explorer.gui import theme
from explorer.gui.widgets import Part, column, label, sentence

_LEAST_WIDTH = 400


def widths(text: str) -> tuple[int, ...]:
    """Read '13-8-1', or '13, 8'."""
    words = re.findall(r"[^-–,;x×\s]+", text)
    if not all(re.fullmatch(r"[0-9]{1,9}", word) for word in words):
        raise InputError("write the layers' widths as whole numbers, such as 6-4-1")
    return tuple(map(int, words))


class Form(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str = "OK") -> None:
        """`verb` is what the main button says."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.problem = label()
        self.problem.setStyleSheet(f"color: {theme.colours.no}; font-weight: bold")
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.ok = self.buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.ok.setText(verb)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def arrange(self, *parts: Part, grow: Part = None) -> None:
        title = label(self.windowTitle())
        title.setProperty("look", "heading")
        body = column(title, *parts, self.problem, self.buttons, grow=grow, margin=(20, 16), spacing=10)
        body.addStrut(round(_LEAST_WIDTH * theme.scale))
        self.setLayout(body)

    def event(self, event: QEvent) -> bool:
        """It grows with its words, which Qt does not do for wrapped ones."""
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize) and (layout := self.layout()):
            self.setMinimumHeight(layout.minimumHeightForWidth(self.width()))
        return super().event(event)

    def apply(self) -> None:
        raise NotImplementedError

    def complain(self, error: ExplorerError) -> None:
        self.problem.setText(sentence(error))

    def accept(self) -> None:
        try:
            self.apply()
        except ExplorerError as error:
            self.complain(error)
        else:
            super().accept()
