"""The default command: open the window."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from explorer.commands import options

FIRST_EXAMPLE = "housing"


def start(source: str | None = None, class_index: int | str | None = None, **given: Any) -> Any:
    """Show the window, and return it."""
    from explorer.runtime.jobs import Runner
    from explorer.workspace.stages.workers import WORKERS

    runner = Runner(WORKERS)
    try:
        runner.start("scores", "layout")  # they get ready while Qt loads

        from explorer.commands.opening import open_lesson
        from explorer.formats import models
        from explorer.gui.start import application
        from explorer.workspace import lesson_file

        example, must_ask = str(models.example_path(FIRST_EXAMPLE)), False
        try:
            lesson = open_lesson(source or example, class_index=class_index, **given)
            lesson = replace(lesson, game=lesson.game.chosen(lesson.model, class_index=class_index))
        except (models.AssumptionsNeeded, models.InputsNeeded):
            if class_index is not None or given.get("names"):  # which the window's question would drop
                raise
            lesson, must_ask = open_lesson(example), True
        application()
        runner.start("stages")  # only now: on two cores, three at once would hold up the window's own imports

        from explorer.gui import app, settings

        path = Path(source).resolve() if source and lesson_file.is_lesson(source) else None
        opened = app.open_window(lesson, runner, path, settings.user_settings())
    except BaseException:
        runner.close()
        raise
    if source and must_ask:
        opened.files.open(Path(source))
    elif source and Path(source).is_file():
        opened.files.remember(Path(source))
    return opened


@click.command()
@click.argument("source", metavar="[MODEL]", required=False)
@options.reading
@options.limits
def window(**given: Any) -> None:
    """Open the window on a model or a lesson. This is the default."""
    from explorer import budget

    with budget.within(replace(budget.current(), listener=None, expendable=False)):
        opened = start(**given)

        from explorer.gui import app

        app.run(opened)
