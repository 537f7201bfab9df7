"""The program's entry point: the window, or a command."""

import atexit
import difflib
import gc
import io
import math
import os
import shutil
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import click

from explorer import __version__
from explorer.commands import exercises, explain, export, predict, questions, race, train, window
from explorer.commands.compile import compile_model
from explorer.commands.counterfactual import counterfactual
from explorer.commands.mark import mark
from explorer.errors import Cancelled, ExplorerError


class _Progress:
    """Shows on standard error what is being done, once it has taken a while."""

    def __init__(self) -> None:
        self.due, self.width = time.monotonic() + (0.7 if sys.stderr.isatty() else 2), 0
        self.kernels_due = self.due

    def __call__(self, doing: str, done: float | None) -> None:
        if time.monotonic() >= self.due:
            self.show(doing + ("…" if done is None else f" {done:.0%}"))

    def kernels(self, doing: str, begins: bool) -> None:
        """No tick comes while numba compiles. So a terminal is told at once, and a log once."""
        if not sys.stderr.isatty():
            if time.monotonic() >= self.kernels_due:
                self.kernels_due = math.inf
                self.show(f"{doing}…")
        elif begins:
            self.show(f"{doing}…")
        else:
            self.clear()

    def show(self, text: str) -> None:
        if live := sys.stderr.isatty():  # the cursor goes back to the margin, so that the result is written over this
            self.clear()
            text = text[: shutil.get_terminal_size().columns - 1]
            self.width = len(text)
        print(text, end="\r" if live else "\n", file=sys.stderr, flush=True)
        self.due = time.monotonic() + (0.1 if live else 2)

    def clear(self) -> None:
        if self.width:
            print(" " * self.width, end="\r", file=sys.stderr, flush=True)
            self.width = 0


class _Program(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_command: object = args and (args[0] in self.commands or args[0] in ("--help", "-h", "--version"))
        if len(args) > 1 and not Path(args[0]).exists():  # a misspelt command, which click then suggests
            is_command = is_command or difflib.get_close_matches(args[0], list(self.commands), cutoff=0.75)
        return super().parse_args(ctx, args if is_command else ["window", *args])

    def invoke(self, ctx: click.Context) -> Any:
        from explorer import budget

        progress, unheard = _Progress(), budget.kernels.announce
        budget.kernels.announce = partial(progress.kernels, budget.kernels.DOING)
        try:
            with budget.within(budget.Budget(listener=progress, expendable=True)):
                return super().invoke(ctx)
        except (ExplorerError, KeyboardInterrupt, MemoryError) as caught:
            progress.clear()
            error = Cancelled("cancelled") if isinstance(caught, KeyboardInterrupt) else caught
            click.echo(f"Error: {str(error) or 'out of memory'}", err=True)
            ctx.exit(getattr(error, "exit_code", 3))
        except OSError as failure:
            if isinstance(failure, BrokenPipeError):  # click ends quietly on that
                raise
            raise click.ClickException(str(failure)) from failure
        finally:
            budget.kernels.announce = unheard


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="bnn-explorer")
def program() -> None:
    """See a binary neural network become a Boolean circuit, and get its exact Shap scores.

    With no command, or with just a MODEL, the window opens. MODEL is a file or the name of an example, such
    as paper, housing or digits.
    """


for _command in (
    window.window,
    predict.predict,
    compile_model,
    explain.explain,
    questions.reasons,
    counterfactual,
    questions.inspect,
    questions.count,
    questions.compare,
    race.race,
    train.train,
    export.export,
    exercises.exercises,
    mark,
):
    program.add_command(_command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # for consoles that can't print ¬
    # Our matrices are too small to gain from BLAS threads, whose idle spinning slows the kernels.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage. Looking through them, as they come and at the end, is time lost.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    program()
