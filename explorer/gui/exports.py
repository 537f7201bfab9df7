"""The Export and Copy commands."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QApplication

from explorer.errors import ExplorerError
from explorer.export import data
from explorer.gui.document import Document
from explorer.gui.figures.picture import Picture
from explorer.gui.files import Files, choose_file
from explorer.gui.studio import Studio, views_for, window_job
from explorer.gui.widgets import sentence

PICTURE_FILTERS = "SVG (*.svg);;PDF (*.pdf);;PNG (*.png)"


class Exports:
    def __init__(self, document: Document, files: Files) -> None:
        self.doc, self.files = document, files
        self._waiting: list[tuple[Studio, Callable[[Studio], object]]] = []
        document.progressed.connect(self._finish)

    def choose(self, view: str | None, suffix: str, filters: str) -> None:
        choose_file(
            self.files.window,
            "Export",
            filters,
            lambda path: self.export(path, view),
            self.files.suggested(suffix),
        )

    def choose_picture(self, view: str) -> None:
        self.choose(view, ".svg", PICTURE_FILTERS + ";;DOT (*.dot)" * (view in ("network", "sdd", "circuit")))

    def export(self, path: Path, view: str | None = None) -> None:
        """The suffix picks the format."""
        names, model = views_for(path, view), self.doc.model

        def written() -> None:
            if path.suffix.lower() == ".json" and self.doc.model is model:
                self.doc.saved_model = model

        if names == ("window",):
            self.files.write(window_job(self.files.window, path, sharpness=2), path)
        elif names:
            self._when_drawn(names, lambda studio: self.files.write(studio.export_job(path), path))
        else:
            self._guarded(lambda: self.files.write(data.export_job(self.doc.results, path, view), path, written))

    def copy(self, view: str) -> None:
        def put(picture: Picture) -> None:
            QApplication.clipboard().setImage(picture.image())
            self.files.status.say("The picture is on the clipboard.")

        if view == "window":
            put(Picture.of_widget(self.files.window))
        else:
            self._when_drawn((view,), lambda studio: put(studio.picture()))

    def _when_drawn(self, names: tuple[str, ...], then: Callable[[Studio], object]) -> None:
        self._waiting.append((Studio(self.doc, names), then))
        self.doc.publish()

    def _finish(self) -> None:
        while ready := next((entry for entry in self._waiting if entry[0].ready), None):
            self._waiting.remove(ready)
            studio, then = ready
            self._guarded(then, studio)
            studio.close()

    def _guarded(self, action: Callable[..., object], *arguments: Any) -> None:
        try:
            action(*arguments)
        except ExplorerError as error:
            self.files.complain(ExplorerError(f"There is nothing to export. {sentence(error)}"))
