"""The main window. It wires the pages to the Document, and holds no state of its own."""

from typing import Any

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from explorer.gui import theme
from explorer.gui.cards import GAP
from explorer.gui.document import Document
from explorer.gui.exports import Exports
from explorer.gui.files import Files
from explorer.gui.keyboard import Focus
from explorer.gui.magnifier import Magnifier
from explorer.gui.menus import Menus
from explorer.gui.pages.circuit import CircuitPage
from explorer.gui.pages.cnf import CnfPage
from explorer.gui.pages.data import DataPage
from explorer.gui.pages.formula import FormulaPage
from explorer.gui.pages.frame import PageView
from explorer.gui.pages.network import NetworkPage
from explorer.gui.pages.overview import OverviewPage
from explorer.gui.pages.sdd import SddPage
from explorer.gui.pages.shap import ShapPage
from explorer.gui.pages.speed import SpeedPage
from explorer.gui.status import Status
from explorer.gui.views.bar import Bar
from explorer.gui.views.between import BetweenLine
from explorer.gui.views.changes import Changes
from explorer.gui.views.gallery import Gallery
from explorer.gui.views.tour import TourColumn
from explorer.gui.widgets import Stack, boxed, column, row, scale_gaps
from explorer.workspace.lesson import Page, Place

PAGE_VIEWS: dict[Page, type[PageView]] = {
    "overview": OverviewPage,
    "network": NetworkPage,
    "formula": FormulaPage,
    "cnf": CnfPage,
    "sdd": SddPage,
    "circuit": CircuitPage,
    "shap": ShapPage,
    "speed": SpeedPage,
    "data": DataPage,
}


class Window(QMainWindow):
    def __init__(self, document: Document, settings: QSettings | None = None, scheme: str = "system") -> None:
        """Without `settings`, nothing is remembered."""
        super().__init__()
        self.setAcceptDrops(True)
        self.doc, self.settings = document, settings
        self.scheme = str(settings.value("scheme", scheme)) if settings else scheme
        self._look: Any = None
        self._pages: dict[Page, PageView] = {}
        self.magnifier = Magnifier(self)
        self.magnifier.changed.connect(self._rescale)
        document.changed.connect(self._arrange)  # before the views, so that they know whether they are visible
        self._restyle()
        self.bar = Bar(document, self._gallery, lambda: self.files.start_tour("paper"))
        self.between, self.stack, self.changes = BetweenLine(document), Stack(), Changes(document)
        self.tour = TourColumn(document, self, self.place, lambda by: self.files.turn_tour(by))
        pages = column(self.between, self.stack, self.changes, grow=self.stack, spacing=6)
        self._body = body = row(pages, self.tour, grow=pages, margin=GAP, spacing=GAP)
        self._side: QWidget = self.tour
        self.setCentralWidget(boxed(column(self.bar, body, grow=body, spacing=0)))
        self.status = Status(document, self)
        self.files = Files(document, self, self.status, settings)
        self.exports = Exports(document, self.files)
        self.menus = Menus(self)
        self.focus = Focus(self)
        self.resize(1280, 720)
        if settings and (geometry := settings.value("geometry")):
            self.restoreGeometry(geometry)
        QApplication.styleHints().colorSchemeChanged.connect(self._system_changed)
        self._arrange()
        self.stack.setFocus()  # so that no control has it before the first Tab

    def page(self, page: Page | None = None) -> Any:
        """The view of a page, or of the current one. Each is built when it is first wanted."""
        page = page or self.doc.lesson.layout.page
        if page not in self._pages:
            self._pages[page] = PAGE_VIEWS[page](self.doc)
        return self._pages[page]

    def place(self, place: Place) -> QWidget | None:
        """The part that a tour points at."""
        if place == "nothing":
            return None
        return self.bar if place == "pipeline" else self.page().place(place)

    def _gallery(self) -> Gallery:
        actions = {"Open…": "Open", "Train…": "Train from a table", "New…": "New network"}
        actions["From a formula…"] = "Start from a formula or a truth table"
        return Gallery(
            self.files.open_example, {text: self.menus.actions[name].trigger for text, name in actions.items()}
        )

    def show_unseen(self) -> None:
        """Laid out and filled in, but not on the screen, for a picture of it."""
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.show()
        self.doc.publish()

    def set_scheme(self, scheme: str) -> None:
        self.scheme = scheme
        self._system_changed()

    def _system_changed(self) -> None:
        self._look = None
        self.doc.publish()

    def _restyle(self) -> None:
        if self._look != (look := (self.scheme, self.magnifier.scale)):
            self._look = look
            theme.apply(*look)
            self.setFont(QApplication.font())
            self.setPalette(QApplication.palette())
            scale_gaps(self)

    def _rescale(self) -> None:
        if self._look != (self.scheme, self.magnifier.scale):
            self.doc.publish()

    def _arrange(self) -> None:
        lesson, layout = self.doc.lesson, self.doc.lesson.layout
        self.setProperty("presenting", layout.presenting)
        self.magnifier.present(layout.presenting)
        self._restyle()
        self._arrange_side()
        self.stack.display(self.page())
        self.menuBar().setVisible(not layout.presenting)
        name = self.doc.path.name if self.doc.path else lesson.whole.model.name
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – BNN Explorer")
        self.setWindowModified(self.doc.modified)

    def _arrange_side(self) -> None:
        """There is room for one column beside the pages. The reference's covers none of the scores that it changes."""
        side = self.between.panel if self.between.is_open else self.tour
        if side is not self._side:
            self._side.hide()
            self._body.replaceWidget(self._side, side)
            self._side = side
        side.setVisible(self.between.is_open or self.doc.lesson.tour_step is not None)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return self.focus.move_on(forwards)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.status.place()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.open_any(next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_close(self.close):
            event.ignore()
            return
        if self.settings:
            self.magnifier.present(False)  # or the next start would fill the screen
            self.settings.setValue("geometry", self.saveGeometry())
            self.settings.setValue("scheme", self.scheme)
            self.settings.sync()
        if self.doc.runner:
            self.doc.runner.close()
