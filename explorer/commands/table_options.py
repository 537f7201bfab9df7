"""The options that say how to read a command's tables."""

import warnings
from collections.abc import Callable
from typing import Any

import click

from explorer.errors import TableNote
from explorer.tables.source import TableFile


def _remember(context: click.Context, parameter: click.Parameter, value: Any) -> None:
    context.meta[f"table.{parameter.name}"] = value


_READ_FIRST: dict[str, Any] = {"callback": _remember, "is_eager": True, "expose_value": False}
"""These options hold for every table of the command."""
encoding = click.option(
    "--encoding", metavar="NAME", help="The encoding of a table that is not UTF-8, such as cp1250.", **_READ_FIRST
)


def layout(command: Callable[..., Any]) -> Callable[..., Any]:
    header = click.option(
        "--header/--no-header",
        default=None,
        help="With --no-header a table's first row is data, and its columns are x1, x2, ….",
        **_READ_FIRST,
    )
    return header(click.option("--sheet", metavar="NAME", help="The workbook's sheet to read.", **_READ_FIRST)(command))


def as_file(context: click.Context, _: click.Parameter, path: str | None) -> TableFile | None:
    """The callback of every argument that names a table."""
    if path is None:
        return None
    context.with_resource(warnings.catch_warnings())
    warnings.simplefilter("default", TableNote)
    show_others, said = warnings.showwarning, context.meta.setdefault("table.notes", set())

    def show(message: Any, category: type[Warning], *rest: Any, **more: Any) -> None:
        if category is not TableNote:
            show_others(message, category, *rest, **more)
        elif str(message) not in said:  # several options may name one table
            said.add(str(message))
            click.echo(f"Note: {message}", err=True)

    warnings.showwarning = show
    return TableFile(path, *(context.meta.get(f"table.{name}") for name in ("header", "sheet", "encoding")))


def as_names_file(context: click.Context, parameter: click.Parameter, path: str | None) -> TableFile | None:
    """Only the encoding holds for the table of --names."""
    file = as_file(context, parameter, path)
    return file and TableFile(file.path, encoding=file.encoding)
