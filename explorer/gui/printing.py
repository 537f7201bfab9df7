"""Jobs that write PDF and pictures. The window gives them to a worker, which starts Qt for itself without a display."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from explorer import budget
from explorer.export import catalogue, data, handout, steps
from explorer.export.waiting import complete
from explorer.figures.chart import Chart
from explorer.figures.colours import LIGHT, Colours
from explorer.figures.scene import Figure
from explorer.formats import json_model
from explorer.gui.start import application
from explorer.runtime import paths
from explorer.runtime.jobs import Job
from explorer.teaching.blocks import Block, Pages
from explorer.teaching.homework import sheets
from explorer.teaching.homework.folder import ALL_SHEETS, Exercise, plan_for, prepare
from explorer.teaching.homework.plan import Plan
from explorer.teaching.homework.variants import variants
from explorer.workspace.results import Results


def export_job(results: Results, path: Path, view: str | None, colours: Colours = LIGHT) -> Job[None]:
    """The job that writes any file but a picture of the whole window. The suffix picks the format."""
    if view is None or path.suffix.lower() not in catalogue.PICTURE_SUFFIXES:
        return data.export_job(results, path, view, colours)
    if view in catalogue.DOCUMENTS:
        return document_job(path, handout.handout(results) if view == "handout" else steps.pages_to_make(results, view))
    return Job(write_picture, (path, complete(catalogue.function_of(view), results), colours))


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
    return Job(_write_pdf if path.suffix.lower() == ".pdf" else data.write_document, (path, pages))


def _write_pdf(path: Path, pages: Pages | Callable[[], Pages]) -> None:
    application(offscreen=True)

    from explorer.gui.figures import pdf

    paths.write_bytes(path, pdf.pdf_of([pdf.typeset(pages() if callable(pages) else pages)]))


def write_homework(plan: Plan, folder: Path) -> tuple[int | None, list[Exercise]]:
    """Returns the seed that was used, and the exercises that were asked for."""
    outer, whole = budget.current().listener, plan_for(folder, plan)

    def listener(_: str, done: float | None) -> None:
        """One name throughout: the compiling and scoring of each variant pass too quickly to read."""
        if outer:
            outer("Writing the homework", done)

    with budget.within(replace(budget.current(), listener=listener)):
        return whole.seed, _write_homework(whole, folder)[: plan.count]


def _write_homework(plan: Plan, folder: Path) -> list[Exercise]:
    application(offscreen=True)

    from explorer.gui.figures import pdf

    with budget.part(0, 0.2):
        drawn = list(variants(plan))
    exercises, all_sheets = prepare(folder, plan, drawn), []
    known: pdf.KnownTexts = {}
    for done, (variant, exercise) in enumerate(zip(drawn, exercises, strict=True)):
        with budget.part(0.2 + 0.7 * done / len(drawn), 0.2 + 0.7 * (done + 1) / len(drawn)):
            budget.tick("Writing the homework", 0)
            all_sheets.append(pdf.typeset(sheets.sheet(plan, variant), known))
            paths.write_text(exercise.model, json_model.to_text(variant.model))
            if not exercise.sheet.exists():
                paths.write_bytes(exercise.sheet, pdf.pdf_of(all_sheets[-1:]))
            if not exercise.key.exists():
                paths.write_bytes(exercise.key, pdf.pdf_of([pdf.typeset(sheets.key(plan, variant), known)]))
    paths.write_bytes(folder / ALL_SHEETS, pdf.pdf_of(all_sheets, plan.title))
    return exercises
