"""The Help menu's pages."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from explorer.gui import theme
from explorer.gui.prose import Prose
from explorer.gui.widgets import column
from explorer.runtime import paths
from explorer.teaching import terms


class HelpPage(QDialog):
    def __init__(self, parent: QWidget, title: str, *above: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.page = Prose(title, grows=False)
        self.setLayout(column(*above, self.page, margin=8))
        self.resize(round(620 * theme.scale), 560)


class Glossary(HelpPage):
    def __init__(self, parent: QWidget) -> None:
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the glossary")
        super().__init__(parent, "Glossary", self.search)
        self.search.textChanged.connect(self._show_entries)
        self._show_entries("")

    def _show_entries(self, query: str) -> None:
        self.page.setMarkdown("\n\n".join(terms.search(query)) or "No entry has these words.")


def show_page(parent: QWidget, name: str) -> None:
    dialog = HelpPage(parent, name.capitalize())
    dialog.page.setMarkdown((paths.RESOURCES / "help" / f"{name}.md").read_text(encoding="utf-8"))
    dialog.show()
