"""exercises: homework with a variant for each student."""

import re
from pathlib import Path

import click

from explorer.commands import options
from explorer.teaching.homework.plan import PAPERS, PARTS, USUALLY_GIVEN, Plan, usually_asked


def _shape(_: click.Context, __: click.Parameter, text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"[0-9]{1,9}([-,][0-9]{1,9})*", text):
        raise click.BadParameter("write the layers' widths as whole numbers, such as 4-3-1")
    return tuple(map(int, re.split("[-,]", text)))


def _parts(_: click.Context, __: click.Parameter, text: str | None) -> tuple[str, ...] | None:
    return None if text is None else tuple(text.lower().replace(",", " ").split())


@click.command(
    short_help="Write homework, with a variant for each student.", epilog=f"A PART is one of: {', '.join(PARTS)}."
)
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), metavar="FOLDER")
@click.option("--count", required=True, type=int, metavar="N", help="How many students.")
@click.option("--shape", default="4-3-1", show_default=True, callback=_shape, help="Features, then each layer's width.")
@click.option(
    "--seed", type=int, metavar="N", help="Gives the same variants again.  [default: the folder's, or random]"
)
@click.option("--give", callback=_parts, metavar="PART,PART…", help="What the sheet shows.  [default: network]")
@click.option("--ask", callback=_parts, metavar="PART,PART…", help="[default: all but circuit and gamma-delta]")
@click.option("--question", multiple=True, metavar="TEXT", help="A question of your own. It can be repeated.")
@click.option("--title", default=Plan.title, show_default=True)
@click.option("--paper", type=click.Choice(PAPERS, case_sensitive=False), default=Plan.paper, show_default=True)
@options.as_json
def exercises(
    output: Path,
    count: int,
    shape: tuple[int, ...],
    seed: int | None,
    give: tuple[str, ...] | None,
    ask: tuple[str, ...] | None,
    question: tuple[str, ...],
    title: str,
    paper: str,
    as_json: bool,
) -> None:
    """Write homework: a different network for each student, with a sheet, a page to fill in and a worked key."""
    from explorer.commands.output import print_json, print_table
    from explorer.gui.homework import write_homework
    from explorer.teaching.homework.folder import ALL_KEYS, ALL_SHEETS, Files

    given = USUALLY_GIVEN if give is None else give
    asked = usually_asked(given) if ask is None else ask
    seed, written = write_homework(Plan(count, shape, seed, given, asked, question, title, paper), output)
    if as_json:
        entries = [vars(each) | {key: str(getattr(each, key)) for key in Files._fields} for each in written]
        print_json(
            {
                "exercises": entries,
                "all_sheets": str(output / ALL_SHEETS),
                "all_keys": str(output / ALL_KEYS),
                "seed": seed,
            }
        )
        return
    header = ["variant", "entity", "label", *(f"x{i + 1}" for i in range(shape[0]))]
    rows = [
        [number, ",".join(map(str, each.entity)), each.label, *each.scores]
        for number, each in enumerate(written, start=1)
    ]
    print_table([header, *rows], right=range(len(header)))
    print(f"Wrote the sheets, keys and models to {output}. To print the sheets, use {output / ALL_SHEETS}.")
