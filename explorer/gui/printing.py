"""Jobs that write PDF and pictures. The window gives them to a worker, which starts Qt for itself without a display."""

from collections.abc import Callable
from pathlib import Path

from explorer.export import catalogue, data, handout, steps
from explorer.export.pictures import picture_of
from explorer.figures.chart import Chart
from explorer.figures.colours import LIGHT, Colours
from explorer.figures.scene import Figure
from explorer.gui.start import application
from explorer.runtime import paths
from explorer.runtime.jobs import Job
from explorer.teaching.blocks import Block, Pages
from explorer.workspace.results import Results


def export_job(results: Results, path: Path, view: str | None, colours: Colours = LIGHT) -> Job[None]:
    """The job that writes any file but a picture of the whole window. The suffix picks the format."""
    if view and view in catalogue.DOCUMENTS:
        return document_job(path, handout.handout(results) if view == "handout" else steps.pages_to_make(results, view))
    if view is None or path.suffix.lower() not in catalogue.PICTURE_SUFFIXES:
        return data.export_job(results, path, view, colours)
    return Job(write_picture, (path, picture_of(catalogue.function_of(view), results), colours))


def write_picture(path: Path, shown: Figure | list[Block] | Chart, colours: Colours = LIGHT) -> None:
    if isinstance(shown, Figure) and path.suffix.lower() == ".svg":
        data.write_figure(path, shown, colours)
        return
    application(offscreen=True)

    from explorer.gui import theme
    from explorer.gui.figures.picture import Picture

    with theme.using(colours):
        paths.write_bytes(path, Picture.of(shown).encoded(path.suffix.lower()))


def document_job(path: Path, pages: Pages | Callable[[], Pages]) -> Job[None]:
    """In the format that the suffix picks. Pages that are slow to make are made by the job."""
    return Job(_write_document, (path, pages))


def _write_document(path: Path, pages: Pages | Callable[[], Pages]) -> None:
    if callable(pages):
        pages = pages()
    if path.suffix.lower() != ".pdf":
        data.write_document(path, pages)
        return
    application(offscreen=True)

    from explorer.gui.figures import pdf

    paths.write_bytes(path, pdf.pdf_of([pdf.typeset(pages)]))
