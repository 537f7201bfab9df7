"""export: pictures, documents and the data formats, with no display."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from explorer.commands import options
from explorer.errors import InputError, LimitError, counted
from explorer.export import catalogue

if TYPE_CHECKING:
    from explorer.commands.opening import Opened
    from explorer.runtime.jobs import Job
    from explorer.workspace.lesson import Lesson
    from explorer.workspace.results import Results


_OF_THE_CIRCUIT = (
    "overview",
    "formula",
    "cnf",
    "sdd",
    "map",
    "circuit",
    "orders",
    "keep",
    "reasons",
    "interactions",
)
"""Views that a network which is too large shows between its entity and a blank. Their files say so."""


@click.command(short_help="Write a picture, a handout, LaTeX or data.")
@options.model
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    help="The file. Its suffix picks the format.",
)
@click.option(
    "--view",
    type=click.Choice(catalogue.VIEWS),
    metavar="VIEW",
    help=f"{', '.join(catalogue.VIEWS)}.  [default: window]",
)
@options.entities
@options.ids
@options.distribution
@options.index
@options.model_output
@options.groups
@options.focus
@options.compiling
@click.option(
    "--method", type=click.Choice(["circuit", "sampling"]), default="circuit", help="Exact scores, or estimates."
)
@click.option("--subject", metavar="NAME", help="The feature or the neuron that is worked out.  [default: the first]")
@click.option("--dark", is_flag=True, help="Use the dark colours.")
@click.option("--with-rows", is_flag=True, help="Let a web page hold the rows of your own tables.")
def export(output: Path, view: str | None, dark: bool, with_rows: bool, **given: Any) -> None:
    """Write a picture (.svg .pdf .png), LaTeX (.tex), pages (.pdf .html) or data.

    With --view page, the .html file is the whole lesson, to explore in a browser.

    Data is .json, .cnf, .sdd, .nnf, .dot, .csv or .lesson.
    """
    from explorer.commands import lesson_options
    from explorer.commands.opening import Opened
    from explorer.export.spreadsheet import write_scores
    from explorer.runtime import jobs
    from explorer.workspace.results import Results

    suffix = output.suffix.lower()
    view = catalogue.chosen_view(suffix, view)
    options.check_output(output, *(given[key] for key in ("source", "table", "marginals", "background", "names")))
    is_scores = suffix == ".csv" and view in (None, "shap", "data")
    if given["ids"] and not is_scores:
        raise InputError("--id is for a .csv file of scores")
    opened = Opened(given)
    ids = opened.ids()
    if is_scores and lesson_options.is_explained(opened):
        explainer = opened.explainer(given["method"])
        explainer.compile()
        write_scores(output, explainer(opened.entities(opened.game.groups), opened.index), ids)
        return
    lesson = lesson_options.lesson_for(suffix, opened)
    has_several = given["table"] or given["every"] or len(given["entity"]) > 1
    rows = len(lesson.table) if lesson.table and has_several else 1
    if suffix == ".csv" and view in (None, "shap") and (rows > 1 or given["table"]):
        view = "data"
    if rows > 1 and view and view != "handout" and suffix != ".lesson" and catalogue.VIEWS[view].of_one_entity:
        if given["entity"]:
            raise InputError(f"the {view} view shows one entity, and {rows} were given; the handout takes several")
        click.echo(f"Note: the {view} view shows the first of {counted(rows, 'entity', 'entities')}.", err=True)

    try:
        if view == "handout":
            job = _handout_job(lesson_options.each_row(lesson, opened) if rows > 1 else [lesson], output)
        elif view == "page":
            shared = lesson if with_rows else _without_own_rows(lesson.whole, opened)
            small = lesson_options.as_the_window_opens_it(Results(shared), opened)
            job = _page_job(small.whole if small else shared, output, given["method"])
        elif view == "window" and suffix in catalogue.PICTURE_SUFFIXES:
            job = _window_job(lesson, output, dark)
        else:
            results = _scoring(Results(lesson))
            try:
                job = _view_job(results, output, view, dark)
            except LimitError:
                is_one_picture = rows == 1 and view in _OF_THE_CIRCUIT and suffix != ".dot"
                if not is_one_picture or not (small := lesson_options.as_the_window_opens_it(results, opened)):
                    raise
                job = _view_job(_scoring(Results(small)), output, view, dark)
    except LimitError as error:
        if given["method"] == "circuit" and (view == "shap" or (suffix == ".csv" and view != "timing")):
            raise LimitError(f"{error}. Scores can still be estimated, with --method sampling") from error
        raise
    if ids:  # the job is `write_scores`
        job.arguments = (*job.arguments, ids)
    jobs.perform_here(job)
    if job.error:
        raise job.error


def _scoring(results: Results) -> Results:
    """Unlike the window, a command estimates only when it is asked to."""
    results.score_by("sampling" if click.get_current_context().params["method"] == "sampling" else "exact")
    return results


def _handout_job(lessons: list[Lesson], output: Path) -> Job[None]:
    from explorer.export import handout
    from explorer.gui.printing import document_job
    from explorer.workspace.results import Results

    results, handouts = _scoring(Results(lessons[0])), []
    for lesson in lessons:
        results.follow(lesson)
        handouts.append(handout.handout(results))
    return document_job(output, handout.together(handouts))


def _without_own_rows(lesson: Lesson, opened: Opened) -> Lesson:
    """A saved lesson has only rows that were chosen on saving it."""
    from explorer.commands.opening import was_given
    from explorer.workspace import own_rows

    free = [*own_rows.public_rows(lesson), *(own_rows.rows_in(opened.lesson) if opened.saved else ())]
    own = [rows for rows in own_rows.rows_in(lesson) if not own_rows.is_among(rows, free)]
    if own_rows.needs(lesson, own) or was_given("background"):  # which may have become a reference by now
        raise InputError(
            "the scores depend on rows of your own, which the page would show; add --with-rows to allow it"
        )
    if own:
        click.echo("Note: the page leaves out the rows of your own table. --with-rows keeps them.", err=True)
    return own_rows.without(lesson, own)


def _page_job(lesson: Lesson, output: Path, method: str) -> Job[None]:
    from explorer.export.web.page import write_page
    from explorer.runtime.jobs import Job

    return Job(write_page, (output, lesson, "sampling" if method == "sampling" else "either"))


def _view_job(results: Results, output: Path, view: str | None, dark: bool) -> Job[None]:
    from explorer.figures.colours import DARK, LIGHT
    from explorer.gui.printing import export_job
    from explorer.timing.warm_up import warm_up

    if view in ("timing", "growth", "sampling") and output.suffix.lower() in catalogue.PICTURE_SUFFIXES:
        if view == "timing":
            warm_up("cnf", "circuit-black-box")
        results.run_lab()
    return export_job(results, output, view, DARK if dark else LIGHT)


def _window_job(lesson: Lesson, output: Path, dark: bool) -> Job[None]:
    from explorer.gui.start import application

    application(offscreen=True)

    from explorer.gui.document import Document
    from explorer.gui.figures.picture import Picture
    from explorer.gui.window import Window
    from explorer.runtime import jobs, paths
    from explorer.timing.warm_up import warm_up

    warm_up("cnf", "circuit-black-box")  # the window shows the stages' times
    document = Document(lesson)
    _scoring(document.results)
    window = Window(document, scheme="dark" if dark else "light")
    window.show_unseen()
    return jobs.Job(paths.write_bytes, (output, Picture.of_widget(window, 1).encoded(output.suffix.lower())))
