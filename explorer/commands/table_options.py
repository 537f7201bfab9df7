"""The options that say how to read a command's tables."""

import warnings
from collections.abc import Callable
from typing import Any

import click

from explorer.errors import TableNote
from explorer.tables.source import TableFile


def _remember(context: click.Context, parameter: click.Parameter, value: Any) -> None:
    context.meta[f"table.{parameter.name}"] = value


def layout(command: Callable[..., Any]) -> Callable[..., Any]:
    """These are read first, and hold for every table of the command."""
    first: dict[str, Any] = {"callback": _remember, "is_eager": True, "expose_value": False}
    header = click.option(
        "--header/--no-header",
        default=None,
        help="With --no-header a table's first row is data, and its columns are x1, x2, ….",
        **first,
    )
    sheet = click.option("--sheet", metavar="NAME", help="The workbook's sheet to read.", **first)
    encoding = click.option(
        "--encoding", metavar="NAME", help="The encoding of a table that is not UTF-8, such as cp1250.", **first
    )
    return header(sheet(encoding(command)))


def as_file(context: click.Context, _: click.Parameter, path: str | None) -> TableFile | None:
    """The callback of every argument that names a table."""
    if path is None:
        return None
    context.with_resource(warnings.catch_warnings())
    warnings.simplefilter("default", TableNote)
    show_others = warnings.showwarning

    def show(message: Any, category: type[Warning], *rest: Any, **more: Any) -> None:
        if category is TableNote:
            click.echo(f"Note: {message}", err=True)
        else:
            show_others(message, category, *rest, **more)

    warnings.showwarning = show
    return TableFile(path, *(context.meta.get(f"table.{name}") for name in ("header", "sheet", "encoding")))
