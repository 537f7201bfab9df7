"""mark: the answer files that students return."""

from pathlib import Path

import click

from explorer.commands import options

_PATH = click.Path(path_type=Path, readable=False)


@click.command(short_help="Mark the answer files that students return.")
@click.argument("folder", type=_PATH)
@click.argument("files", metavar="FILE…", nargs=-1, required=True, type=_PATH)
@click.option("-o", "--output", type=_PATH, metavar="FILE", help="The table of marks.  [default: FOLDER/marks.csv]")
@options.as_json
def mark(folder: Path, files: tuple[Path, ...], output: Path | None, as_json: bool) -> None:
    """Mark answer files against the homework in FOLDER. Write a table of marks, and a feedback page for each file."""
    from explorer.commands.output import print_json, print_table
    from explorer.export.marks import feedback_pages, free_name, mark_files, summary

    table = output or free_name(folder)
    parts, marks = mark_files(folder, files, table)
    pages = feedback_pages(table, marks)
    if as_json:
        entries = [vars(each) | {"page": str(page)} for each, page in zip(marks, pages, strict=True)]
        print_json({"marks": entries, "table": str(table)})
        return
    print_table(summary(parts, marks), right=(2,))
    if others := [part for part in marks[0].parts if part not in parts]:
        print(f"Left for you to mark: {', '.join(others)}.")
    print(f"Wrote {table}, and the feedback to {pages[0].parent}.")
