"""Asks what a table's file leaves open: its sheet, or its encoding."""

from collections.abc import Callable, Iterable

from PySide6.QtWidgets import QWidget

from explorer.gui.dialogs.form import Form
from explorer.gui.widgets import Choice, label


class ChoiceDialog(Form):
    def __init__(
        self, parent: QWidget, what: str, why: str, items: Iterable[tuple[str, str]], then: Callable[[str], object]
    ) -> None:
        """Each item is a text to show and the value that it stands for."""
        super().__init__(parent, f"Choose the {what}", "Open")
        self.choice, self._then = Choice(what.capitalize(), lambda _: None, items), then
        self.arrange(label(why), self.choice)

    def apply(self) -> None:
        self._then(self.choice.value)
