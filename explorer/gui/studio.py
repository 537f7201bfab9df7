"""Pictures of the views, for files, the clipboard and the report."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from explorer.errors import InputError, LimitError
from explorer.export import report
from explorer.export.data import NotYet
from explorer.gui import theme
from explorer.gui.document import Document
from explorer.gui.figures.picture import SUFFIXES, Picture
from explorer.gui.views import analysis, timing
from explorer.gui.views.base import Cover, View
from explorer.gui.views.cnf import ClauseList
from explorer.gui.views.diagram import CircuitDiagram, SddDiagram
from explorer.gui.views.formula import FormulaView
from explorer.gui.views.network import LayersPane
from explorer.gui.views.sdd import VtreePane
from explorer.gui.views.shap import ShapView
from explorer.runtime import paths
from explorer.runtime.jobs import Job

VIEWS: dict[str, type[View]] = {
    "network": LayersPane,
    "formula": FormulaView,
    "cnf": ClauseList,
    "sdd": SddDiagram,
    "vtree": VtreePane,
    "circuit": CircuitDiagram,
    "shap": ShapView,
    "timing": timing.RaceView,
    "growth": timing.GrowthView,
    "sampling": timing.SamplingView,
    "data": analysis.DataView,
    "interactions": analysis.InteractionsView,
    "reasons": analysis.ReasonsView,
    "coalitions": analysis.CoalitionsView,
}


def show_unseen(widget: QWidget) -> None:
    widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    widget.show()


class Studio:
    """Views that no one sees, kept up to date until their pictures are taken."""

    def __init__(self, document: Document, names: tuple[str, ...]) -> None:
        self.doc, self.views = document, {name: VIEWS[name](document) for name in names}
        for view in self.views.values():
            if isinstance(view, SddDiagram | CircuitDiagram):
                view.longest = max(map(len, document.model.feature_names))  # a picture has no tooltips
                view.name += " in full"  # a job of its own, beside the visible diagram's
            show_unseen(view)

    def close(self) -> None:
        for view in self.views.values():
            view.hide()
            view.deleteLater()

    def export_job(self, path: Path) -> Job[None]:
        """The report, or the picture of the only view."""
        if path.suffix.lower() in SUFFIXES:
            return Job(paths.write_bytes, (path, self.picture().encoded(path.suffix.lower())))
        if any(cover.is_waiting for view in self.views.values() for cover in view.findChildren(Cover)):
            raise NotYet
        figures: dict[str, Any] = {}
        with theme.on_paper():
            for view in self.views.values():
                view.refresh()
            for name, view in self.views.items():
                try:
                    figures[name] = view.picture().encoded(".svg")
                except (InputError, LimitError) as error:
                    figures[name] = error
        return Job(paths.write_text, (path, report.report_html(self.doc.results, figures)))

    def picture(self) -> Picture:
        (view,) = self.views.values()
        return view.picture()


def views_for(path: Path, view: str | None) -> tuple[str, ...]:
    """The views that an export needs pictures of."""
    suffix = path.suffix.lower()
    return report.FIGURES if suffix in (".html", ".htm") else (view or "window",) if suffix in SUFFIXES else ()


def window_job(window: QWidget, path: Path, sharpness: float = 1.0) -> Job[None]:
    for _ in range(2):  # charts settle their layout when they are first painted
        QApplication.sendPostedEvents()
        window.grab()
    return Job(paths.write_bytes, (path, Picture.of_widget(window, sharpness).encoded(path.suffix.lower())))
