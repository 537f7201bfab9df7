"""A row of tabs."""

from PySide6.QtWidgets import QTabBar, QTabWidget


class Tabs(QTabBar):
    def __init__(self, name: str) -> None:
        super().__init__(expanding=False, drawBase=False, usesScrollButtons=False)
        self.setAccessibleName(name)


class TabbedPages(QTabWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setTabBar(Tabs(name))
        self.setDocumentMode(True)
        self.tabBar().setDrawBase(False)
        self.tabBar().setExpanding(False)
