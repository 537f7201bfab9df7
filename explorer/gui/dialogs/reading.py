"""The Help menu's pages."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from explorer.gui import theme
from explorer.gui.prose import Prose
from explorer.gui.widgets import column
from explorer.runtime import paths


def show_page(parent: QWidget, name: str) -> None:
    dialog, page = QDialog(parent), Prose(name)
    dialog.setWindowTitle(name.capitalize())
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    page.setMarkdown((paths.RESOURCES / "help" / f"{name}.md").read_text(encoding="utf-8"))
    dialog.setLayout(column(page))
    dialog.resize(round(620 * theme.scale), 560)
    dialog.show()
