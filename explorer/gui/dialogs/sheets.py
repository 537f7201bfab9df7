"""Asks which of a workbook's sheets holds the entities."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from explorer.gui.dialogs.form import Form
from explorer.gui.widgets import Choice, label


class SheetDialog(Form):
    def __init__(self, parent: QWidget, names: Sequence[str], then: Callable[[str], object]) -> None:
        super().__init__(parent, "Choose a sheet")
        self.sheet, self._then = Choice("Sheet", lambda _: None, [(name, name) for name in names]), then
        self.arrange(label("Several sheets could hold the model's entities."), self.sheet)

    def apply(self) -> None:
        self._then(self.sheet.value)
