"""export: pictures, the report and the data formats, with no display."""

from pathlib import Path
from typing import Any

import click

from explorer.commands import options
from explorer.export.catalogue import PICTURES

_PICTURES = (".svg", ".pdf", ".png", ".html", ".htm")


@click.command()
@options.model
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    help="The file. Its suffix picks the format.",
)
@click.option("--view", type=click.Choice(PICTURES), help="What to draw.  [default: window]")
@options.entities
@options.distribution
@options.index
@options.groups
@options.focus
@options.compiling
@click.option("--dark", is_flag=True, help="Use the dark colours.")
def export(output: Path, view: str | None, dark: bool, **given: Any) -> None:
    """Write a picture (.svg .pdf .png), a handout (.html) or data (.json .cnf .sdd .nnf .dot .csv .lesson)."""
    from explorer.export import data
    from explorer.runtime import jobs
    from explorer.workspace.results import Results

    suffix = output.suffix.lower()
    options.check_output(output, *(given[key] for key in ("source", "table", "marginals", "background", "names")))
    lesson = _lesson(given, needs_class=suffix not in (*_PICTURES, ".json", ".lesson", ".dot", ".gv"))
    if suffix == ".csv" and view in (None, "shap") and (given["table"] or given["every"] or len(given["entity"]) > 1):
        view = "data"
    job = (
        _picture_job(lesson, output, view, dark)
        if suffix in _PICTURES
        else data.export_job(Results(lesson), output, view)
    )
    jobs.perform_here(job)
    if job.error:
        raise job.error


def _lesson(given: dict[str, Any], needs_class: bool) -> Any:
    """The file's lesson, changed by the options that were given."""
    from dataclasses import replace

    from explorer.api import choose_distribution, entity_table
    from explorer.drawing.folding import Folding
    from explorer.errors import InputError
    from explorer.pipeline import Options
    from explorer.workspace.lesson import Lesson
    from explorer.workspace.lesson_file import is_lesson

    lesson, context = options.open_lesson(**given), click.get_current_context()
    model = lesson.model

    def named(*keys: str) -> bool:
        return any(context.get_parameter_source(key) is not click.core.ParameterSource.DEFAULT for key in keys)

    if needs_class and not is_lesson(given["source"]):
        model.check_class(given["class_index"])
    if named("entity", "table", "every"):
        table = entity_table(given["table"] or options.read_entities(model, **given), model)
        first = Lesson.of(model, table.bits[0])
        keeps_class = named("class_index") or is_lesson(given["source"])
        lesson = replace(lesson, entity=first.entity, class_index=(lesson if keeps_class else first).class_index)
        lesson = replace(lesson, table=table, row=0) if len(table) > 1 or given["table"] else lesson.on_row_of_entity()
    if named("probabilities", "marginals", "background"):
        distribution = choose_distribution(model, given["probabilities"], given["marginals"], given["background"])
        lesson = replace(lesson, distribution=distribution)
    asked = Options.named(model, **options.compile_arguments(**given))
    chosen = replace(lesson.options, **{key: getattr(asked, key) for key in ("route", "vtree", "order") if named(key)})
    if chosen != lesson.options:  # the nodes are numbered anew
        lesson = replace(lesson, selection=None, sdd_folding=Folding(), circuit_folding=Folding())
    lesson = replace(lesson, options=chosen)
    if given["focus"] == []:
        raise InputError("the focus needs at least one feature")
    given["focus"] = tuple(model.indices(given["focus"] or ()))
    lesson = replace(lesson, **{key: given[key] for key in ("index", "groups", "focus") if named(key)})
    lesson.check()
    return lesson


def _picture_job(lesson: Any, output: Path, view: str | None, dark: bool) -> Any:
    from explorer.gui.start import application

    application(offscreen=True)

    from explorer.gui import studio, theme
    from explorer.gui.document import Document
    from explorer.timing.warm_up import warm_up

    document, names = Document(lesson), studio.views_for(output, view)
    if names in (("window",), ("timing",)):
        warm_up("cnf", "circuit-black-box")  # these show the stages' times
    if names != ("window",):
        theme.apply("dark" if dark else "light")
        document.results.run_lab()
        return studio.Studio(document, names).export_job(output)

    from explorer.gui.window import Window

    window = Window(document, scheme="dark" if dark else "light")
    studio.show_unseen(window)
    document.publish()
    return studio.window_job(window, output)
