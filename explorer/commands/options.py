"""The arguments that commands share. `opening.py` gives them their meaning."""

import csv
import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import Any

import click

from explorer.commands import table_options
from explorer.errors import InputError, located

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _together(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda result, decorate: decorate(result), reversed(decorators), command)


def items(_: click.Context, __: click.Parameter, text: str | None) -> list[str] | None:
    """Split at commas. An item with a comma of its own goes in double quotes."""
    if text is None:
        return None
    items = [item.strip() for row in csv.reader([" ".join(text.splitlines())], skipinitialspace=True) for item in row]
    if not all(items[:-1]):
        raise click.BadParameter(f"item {items.index('') + 1} is empty")
    return [item for item in items if item]


class Amount(click.ParamType):
    """Of seconds or gigabytes."""

    name = "number"

    def __init__(self, may_be_zero: bool = False) -> None:
        self._range = click.FloatRange(min=0, max=1e9, min_open=not may_be_zero)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := self._range.convert(value, param, ctx)):
            self.fail("it is not a number", param, ctx)
        return number


def _limit(_: click.Context, parameter: click.Parameter, value: float | None) -> None:
    if value is not None:
        from explorer import budget

        change: Any = {"seconds": value, "total_seconds": value}
        if parameter.name == "memory":
            change = {"memory": int(value * budget.GB)}
        click.get_current_context().with_resource(budget.within(replace(budget.current(), **change)))


def _grid(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (sides := re.fullmatch(r"\s*(\d{1,9})\s*[xX×,]\s*(\d{1,9})\s*", text)):
        raise click.BadParameter("give the rows and the columns, such as 14x14")
    return int(sides[1]), int(sides[2])


def _named_groups(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, list[str]]:
    groups = {}
    for text in texts:
        name, _, features = (part.strip() for part in text.partition("="))
        if not name or not features:
            raise click.BadParameter(f"{text!r} must be a name and some features, as in size=width,height")
        if name in groups:
            raise click.BadParameter(f"two groups are named {name!r}")
        groups[name] = items(context, parameter, features) or []
    return groups


def _class(_: click.Context, __: click.Parameter, text: str | None) -> int | str | None:
    """Digits are a class's number, so that a script's loop over 0, 1, 2 suits every model."""
    return int(text) if text and text.strip().isdecimal() and len(text) < 10 else text


table = partial(click.option, metavar="TABLE", callback=table_options.as_file)
reading = _together(
    click.option(
        "--class",
        "class_index",
        callback=_class,
        metavar="CLASS",
        help="The class that has label 1: its name, or its number from 0.",
    ),
    click.option("--assume-sign", is_flag=True, help="Read a weights-only file as sign weights and activations."),
    click.option("--inputs", metavar="LOW,HIGH", help="What a trained network was fed for off and on, or 'real'."),
    click.option("--grid", callback=_grid, metavar="ROWSxCOLUMNS", help="The picture's shape, if the model has none."),
    click.option(
        "--names",
        metavar="TABLE",
        callback=table_options.as_names_file,
        help="Take the features' names from this table's header.",
    ),
    table_options.encoding,
)
model = _together(click.argument("source", metavar="MODEL"), reading)
entity = click.option("--entity", multiple=True, metavar="1,0,1", help="An entity, as 0/1, ±1, true/false or yes/no.")
given_entities = _together(
    entity, table("--entities", "table", help="A table of entities, or of their raw columns."), table_options.layout
)
_all = partial(click.option, "--all", "every", is_flag=True)
entities = _together(given_entities, _all(help="Every entity, counting up in binary. With groups, the possible ones."))
entities_without_groups = _together(given_entities, _all(help="Every entity, counting up in binary."))
ids = click.option(
    "--id", "ids", multiple=True, metavar="COLUMN", help="Put this column of --entities first. It can be repeated."
)
background = _together(
    table("--background", help="Every row of this table, with no subsampling."),
    click.option(
        "--regions", type=click.IntRange(min=1), metavar="N", help="Against a background, tiles of N×N pixels play."
    ),
    click.option(
        "--group",
        "named_groups",
        multiple=True,
        callback=_named_groups,
        metavar="NAME=A,B…",
        help="Against a background, these features are one player. It can be repeated.",
    ),
)
distribution = _together(
    click.option("--probabilities", callback=items, metavar="P,P…", help="Each feature's probability of being 1."),
    table("--marginals", help="Independent features, with this table's frequencies."),
    background,
)
groups = click.option(
    "--groups/--no-groups",
    default=True,
    help="One-hot groups are players by default. The paper has none.",
)
focus = click.option("--focus", callback=items, metavar="NAME,NAME…", help="Hold all other features at their values.")
model_output = click.option(
    "--model-output",
    type=click.Choice(["label", "score"]),
    default="label",
    show_default=True,
    help="What is explained: the class's label of 0 or 1, or its score w·h + b before any sigmoid or softmax.",
)
index = click.option(
    "--index", type=click.Choice(["shap", "banzhaf"]), default="shap", show_default=True, help="The kind of score."
)
_limit_option = partial(click.option, type=Amount(), callback=_limit, expose_value=False)
limits = _together(
    _limit_option("--memory", metavar="GB", help="The memory budget.  [default: 4, or half of the machine's]"),
    _limit_option("--time-limit", metavar="S", help="Seconds to read and compile.  [default: 10 for each stage]"),
)
compiling = _together(
    click.option(
        "--route",
        type=click.Choice(["direct", "cnf"]),
        default="direct",
        show_default=True,
        help="How to get the SDD. The paper goes through the CNF.",
    ),
    click.option("--vtree", metavar="KIND", help="right-linear (the default), left-linear, balanced or minimised."),
    click.option("--order", callback=items, metavar="NAME,NAME…", help="The vtree's features, from left to right."),
    limits,
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def check_output(output: Path, *inputs: object) -> None:
    """Before the work starts, refuse a file that can't be written or that the command reads."""
    with located(output):
        sources = [Path(str(source)) for source in inputs if source]
        if output.exists() and any(source.exists() and output.samefile(source) for source in sources):
            raise InputError("this is one of the input files; give the output another name")
        if not output.parent.is_dir():
            raise InputError("no such folder")
