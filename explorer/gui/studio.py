"""Pictures of the views, for files and the clipboard."""

from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from explorer.export.catalogue import PICTURES, function_of
from explorer.export.waiting import NotYet, complete
from explorer.gui import theme
from explorer.gui.document import Document
from explorer.gui.figures.picture import Picture
from explorer.gui.views.base import Cover, View
from explorer.runtime import paths
from explorer.runtime.jobs import Job


def view_class(name: str) -> type[View]:
    return resolve_name(f"explorer.gui.views.{PICTURES[name].widget}")


def show_unseen(widget: QWidget) -> None:
    widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    widget.show()


class Studio:
    """Views that no one sees, kept up to date until their pictures are taken."""

    def __init__(self, document: Document, names: tuple[str, ...]) -> None:
        self.doc, self.views = document, {name: view_class(name)(document) for name in names}
        for view in self.views.values():
            show_unseen(view)

    def close(self) -> None:
        for view in self.views.values():
            view.hide()
            view.deleteLater()

    def export_job(self, path: Path) -> Job[None]:
        """The picture of the only view."""
        return Job(paths.write_bytes, (path, self.picture().encoded(path.suffix.lower())))

    def picture(self) -> Picture:
        self._catch_up()
        (name,) = self.views
        return self._picture(name)

    def _picture(self, name: str) -> Picture:
        view = self.views[name]
        if hasattr(view, "plot"):
            from explorer.gui.figures.plots import picture_of_chart

            return picture_of_chart(complete(view.shows, self.doc.results))  # type: ignore[attr-defined]
        if PICTURES[name].shows:
            shown = complete(function_of(name), self.doc.results)
            return Picture.of_blocks(shown) if isinstance(shown, list) else Picture.of_scene(shown(None, theme.style()))
        return view.picture()

    def _catch_up(self) -> None:
        """A job may be over before its view has heard of it, so every view draws first and is asked afterwards."""
        for view in self.views.values():
            for part in (view, *view.findChildren(View)):
                if part.isVisible():
                    part.refresh()
        for view in self.views.values():
            if any(cover.is_waiting for cover in view.findChildren(Cover)):
                raise NotYet


def window_job(window: QWidget, path: Path, sharpness: float = 1.0) -> Job[None]:
    for _ in range(2):  # charts settle their layout when they are first painted
        QApplication.sendPostedEvents()
        window.grab()
    return Job(paths.write_bytes, (path, Picture.of_widget(window, sharpness).encoded(path.suffix.lower())))
