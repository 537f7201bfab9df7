"""The Export and Copy commands. They wait for what they need, and give up if the lesson changes meanwhile."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QWidget

from explorer.errors import ExplorerError
from explorer.export import catalogue
from explorer.export.pictures import picture_of
from explorer.export.waiting import NotYet
from explorer.figures.colours import DARK, LIGHT
from explorer.gui import printing, theme
from explorer.gui.document import Document
from explorer.gui.figures.picture import Picture
from explorer.gui.files import Button, Files, choose_file
from explorer.gui.widgets import ask, sentence
from explorer.runtime import paths
from explorer.runtime.jobs import Job
from explorer.workspace import lesson_file, own_rows
from explorer.workspace.lesson import Lesson

_FORMAT_NAMES = {".svg": "SVG", ".pdf": "PDF", ".png": "PNG", ".dot": "DOT", ".tex": "LaTeX", ".html": "HTML"}
_WITH_ROWS = (
    "Put your own rows, from a table or typed, in the page? Whoever gets the file can read them.\n\n"
    "Without them, the page can't offer them as entities, and any scores that depend on them will be different."
)


def _filters(suffixes: tuple[str, ...]) -> str:
    return ";;".join(f"{_FORMAT_NAMES[suffix]} (*{suffix})" for suffix in suffixes)


@dataclass(frozen=True, eq=False)
class _Request:
    lesson: Lesson
    prepare: Callable[[], Any]
    """Raises NotYet while it must wait."""
    deliver: Callable[[Any], object]
    path: Path | None
    """None for the clipboard."""


class Exports(QObject):
    def __init__(self, document: Document, files: Files) -> None:
        super().__init__(files)
        self.doc, self.files = document, files
        self._waiting: list[_Request] = []
        self._drawn = False
        """Whether every view has had its turn since the last change."""
        document.changed.connect(self._changed)
        document.progressed.connect(self._progressed)

    def choose(self, view: str | None, suffix: str, filters: str) -> None:
        choose_file(
            self.files.window, "Export", filters, lambda path: self.export(path, view), self.files.suggested(suffix)
        )

    def choose_picture(self, view: str) -> None:
        """Or a document."""
        suffixes = catalogue.suffixes_of(view)
        self.choose(view, suffixes[0], _filters(suffixes))

    def export(self, path: Path, view: str | None = None) -> None:
        """The suffix picks the format."""
        suffix, results = path.suffix.lower(), self.doc.results
        if suffix == lesson_file.SUFFIX:
            self.files.save_to(path)
            return
        try:
            view = catalogue.chosen_view(suffix, view)
        except ExplorerError as error:
            self._refuse(error)
            return

        def write(job: Any) -> None:
            self.files.write(job, path)

        def of_window() -> Job[None]:
            return Job(paths.write_bytes, (path, Picture.of_widget(self._settled_window()).encoded(suffix)))

        if view == "page":
            self._export_page(path)
        elif view == "window" and suffix in catalogue.PICTURE_SUFFIXES:
            self._start(of_window, write, path)
        else:
            colours = DARK if theme.colours == theme.DARK and suffix != ".tex" else LIGHT
            self._start(lambda: printing.export_job(results, path, view, colours), write, path)

    def _export_page(self, path: Path) -> None:
        """The user is asked about their own rows only where the page would be another without them."""
        from explorer.export.web.entities import offers_rows
        from explorer.export.web.page import write_page

        lesson, own = self.doc.whole, self.doc.private_rows

        def write(choice: Any) -> None:
            if choice in (Button.Yes, Button.No):
                written = lesson if choice == Button.Yes else own_rows.without(lesson, own)
                self.files.write(Job(write_page, (path, written, self.doc.results.scoring)), path)

        if own and (own_rows.needs(lesson, own) or offers_rows(self.doc.lesson)):
            verbs = {Button.No: "Leave them out", Button.Yes: "Export with the rows"}
            ask(self.files.window, _WITH_ROWS, Button.Yes | Button.No | Button.Cancel, write, verbs)
        else:
            write(Button.No)

    def copy(self, view: str) -> None:
        def put(picture: Picture) -> None:
            QApplication.clipboard().setImage(picture.image())
            self.files.status.say("The picture is on the clipboard.")

        if view == "window":
            self._start(lambda: Picture.of_widget(self._settled_window()), put, None)
        else:
            self._start(lambda: Picture.of(picture_of(catalogue.function_of(view), self.doc.results)), put, None)

    def _settled_window(self) -> QWidget:
        if not self._drawn or self.doc.results.working:
            raise NotYet
        return self.files.window

    def _start(self, prepare: Callable[[], Any], deliver: Callable[[Any], object], path: Path | None) -> None:
        self._waiting.append(_Request(self.doc.lesson, prepare, deliver, path))
        if path:
            self.files.awaited.append(path)
        self.doc.publish()

    def _changed(self) -> None:
        self._drawn = False
        self._try_all()

    def _progressed(self) -> None:
        self._drawn = True
        self._try_all()

    def _try_all(self) -> None:
        for request in list(self._waiting):
            if request in self._waiting:  # a delivery publishes, which comes back here and may finish later ones
                self._try(request)

    def _try(self, request: _Request) -> None:
        self._waiting.remove(request)  # a picture of the window lets news in, which would try this request again
        if request.path and request.path not in self.files.awaited:  # it was cancelled
            return
        try:
            if replace(self.doc.lesson, layout=request.lesson.layout) != request.lesson:
                raise ExplorerError("the lesson was changed before the export was ready")
            prepared = request.prepare()
        except NotYet:
            self._waiting.append(request)
        except ExplorerError as error:
            self._forget(request)
            self._refuse(error)
        else:
            self._forget(request)
            request.deliver(prepared)

    def _forget(self, request: _Request) -> None:
        if request.path:
            self.files.awaited.remove(request.path)

    def _refuse(self, error: ExplorerError) -> None:
        self.files.complain(ExplorerError(f"Nothing was exported. {sentence(error)}"))
