"""Jobs that write PDF. The window gives them to a worker, which starts Qt for itself without a display."""

from collections.abc import Callable
from pathlib import Path

from explorer.export import data
from explorer.export.pages import Pages
from explorer.gui.start import application
from explorer.runtime import paths
from explorer.runtime.jobs import Job


def document_job(path: Path, pages: Pages | Callable[[], Pages]) -> Job[None]:
    """In the format that the suffix picks. Pages that are slow to make are made by the job."""
    return Job(_write_pdf if path.suffix.lower() == ".pdf" else data.write_document, (path, pages))


def _write_pdf(path: Path, pages: Pages | Callable[[], Pages]) -> None:
    application(offscreen=True)

    from explorer.gui.figures import pdf

    paths.write_bytes(path, pdf.pdf_of([pdf.typeset(pages() if callable(pages) else pages)]))
