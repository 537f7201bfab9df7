"""The main window. It wires the panes to the Document, and holds no state of its own."""

from typing import Any

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QSizePolicy, QStackedWidget, QWidget

from explorer.gui import theme
from explorer.gui.document import Document
from explorer.gui.exports import Exports
from explorer.gui.files import Files
from explorer.gui.magnifier import Magnifier
from explorer.gui.menus import Menus
from explorer.gui.status import Status
from explorer.gui.views.analysis import AnalysisView
from explorer.gui.views.base import View
from explorer.gui.views.changes import Changes
from explorer.gui.views.circuit import CircuitView
from explorer.gui.views.cnf import CnfView
from explorer.gui.views.entity import EntityPanel
from explorer.gui.views.formula import FormulaView
from explorer.gui.views.network import NetworkView
from explorer.gui.views.overview import Overview
from explorer.gui.views.sdd import SddView
from explorer.gui.views.shap import ShapView
from explorer.gui.views.steps import WithSteps
from explorer.gui.views.strip import Strip
from explorer.gui.views.timing import TimingPane
from explorer.gui.views.tour import TourBar
from explorer.gui.widgets import above, beside, boxed, column, scale_gaps
from explorer.workspace.lesson import Page
from explorer.workspace.tour import off_tour

PAGE_VIEWS: dict[Page, type[View]] = {
    "overview": Overview,
    "network": NetworkView,
    "formula": FormulaView,
    "cnf": CnfView,
    "sdd": SddView,
    "circuit": CircuitView,
    "analysis": AnalysisView,
}
WIDTHS = (245, 655, 350)


class Window(QMainWindow):
    def __init__(self, document: Document, settings: QSettings | None = None, scheme: str = "system") -> None:
        """Without `settings`, nothing is remembered."""
        super().__init__()
        self.setAcceptDrops(True)
        self.doc, self.settings = document, settings
        self.scheme = str(settings.value("scheme", scheme)) if settings else scheme
        self._look: Any = None
        self._widths: Any = None
        self._presenting: bool | None = None
        self._pages: dict[Page, View] = {}
        self.magnifier = Magnifier(self)
        self.magnifier.changed.connect(self._rescale)
        document.changed.connect(self._arrange)  # before the views, so that they know whether they are visible
        self._restyle()
        self.strip, self.entity, self.stack = Strip(document), EntityPanel(document), QStackedWidget()
        self.changes = Changes(document)
        self.shap, self.timing = ShapView(document), TimingPane(document)
        self.side = above((self.shap, 1), (self.timing, 1))
        self.middle = WithSteps(document, self.stack)
        self.panes = beside((self.entity, 1), (self.middle, 1), (self.side, 1))
        self.panes.splitterMoved.connect(self._remember_widths)
        self.tour = TourBar(
            document,
            self,
            {
                "pipeline": self.strip,
                "entity": self.entity,
                "page": self.middle,
                "scores": self.shap,
                "timing": self.timing,
            },
        )
        self.setCentralWidget(boxed(column(self.strip, self.panes, self.tour, grow=self.panes, margin=7, spacing=7)))
        self.status = Status(document)
        self.status.insertPermanentWidget(1, self.changes, 5)
        self.setStatusBar(self.status)
        self.files = Files(document, self, self.status, settings)
        self.exports = Exports(document, self.files)
        self.menus = Menus(self)
        self.resize(1280, 720)
        if settings and (geometry := settings.value("geometry")):
            self.restoreGeometry(geometry)
        QApplication.styleHints().colorSchemeChanged.connect(self._system_changed)
        self._arrange()

    def page(self, page: Page | None = None) -> Any:
        """The view of a page, or of the current one. Each is built when it is first wanted."""
        page = page or self.doc.lesson.layout.page
        if page not in self._pages:
            self._pages[page] = PAGE_VIEWS[page](self.doc)
            self.stack.addWidget(self._pages[page])
        return self._pages[page]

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
        self.magnifier.present(layout.presenting)
        self._restyle()
        self._turn_to(self.page())
        self.entity.setVisible(layout.entity_pane)
        self.side.setVisible(layout.shap_pane)
        self.timing.setVisible(layout.timing_pane)
        if self._widths != layout.widths:
            self._widths = layout.widths
            self.panes.setSizes([10 * min(max(width, 1), 10_000) for width in layout.widths or WIDTHS])
        if self._presenting != layout.presenting:
            self._presenting = layout.presenting
            self.side.setSizes([6000, 4000] if layout.presenting else [5700, 4300])
        name = self.doc.path.name if self.doc.path else lesson.model.name
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – BNN Explorer")
        self.setWindowModified(self.doc.modified)

    def _turn_to(self, current: QWidget) -> None:
        """A stack asks for the room of its largest page, unless the others' wishes are ignored."""
        self.stack.setCurrentWidget(current)
        for page in self._pages.values():
            policy = QSizePolicy.Policy.Preferred if page is current else QSizePolicy.Policy.Ignored
            page.setSizePolicy(policy, policy)

    def _remember_widths(self) -> None:
        self._widths = tuple(size or default for size, default in zip(self.panes.sizes(), WIDTHS, strict=True))
        self.doc.arrange(widths=self._widths)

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
            layout = off_tour(self.doc.lesson).layout
            self.magnifier.present(False)  # or the next start would fill the screen
            self.settings.setValue("geometry", self.saveGeometry())
            self.settings.setValue("scheme", self.scheme)
            self.settings.setValue(
                "panes", " ".join(str(int(x)) for x in (layout.entity_pane, layout.shap_pane, *layout.widths))
            )
            self.settings.sync()
        if self.doc.runner:
            self.doc.runner.close()
