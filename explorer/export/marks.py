"""What marking writes: a table for the lecturer, and a page of feedback for each file."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from explorer.errors import InputError, counted, located
from explorer.export.html import html_of
from explorer.export.spreadsheet import to_csv
from explorer.runtime import paths
from explorer.teaching.blocks import SUBSECTION, TITLE, Block, Heading, Pages, Paragraph, paragraph
from explorer.teaching.homework import folder
from explorer.teaching.homework.marking import Homework, Mark
from explorer.teaching.homework.plan import PARTS
from explorer.teaching.spans import dim, truth

VERDICTS = {True: "right", False: "wrong", None: "-"}


def free_name(homework_folder: Path) -> Path:
    """marks.csv, or marks-2.csv and so on, since the lecturer may have added to an earlier table."""
    names = (homework_folder / f"marks{f'-{k}' * (k > 1)}.csv" for k in count(1))
    return next(path for path in names if not path.exists())


def feedback_folder(table: Path) -> Path:
    return table.with_name(f"{table.stem}-feedback")


def feedback_pages(table: Path, marks: Sequence[Mark]) -> list[Path]:
    """Numbered as the table's rows."""
    names = (re.sub(r"[^\w-]+", "-", Path(mark.file).stem)[:40] for mark in marks)
    return [feedback_folder(table) / f"{k:03}-{name}.html" for k, name in enumerate(names, start=1)]


def mark_files(homework_folder: Path, files: Sequence[Path], table: Path) -> tuple[list[str], list[Mark]]:
    """Returns the parts that the program marks, and each file's marks."""
    if table.suffix.lower() != ".csv" or table.resolve() in {file.resolve() for file in files}:
        raise InputError(f"{table}: the table of marks needs a name of its own that ends in .csv")
    homework = Homework(homework_folder)
    marks = homework.mark_all(files)
    pages = feedback_pages(table, marks)
    paths.write_text(table, to_csv(_rows(homework, marks, pages)))
    for mark, page in zip(marks, pages, strict=True):
        with located(page.parent):
            page.parent.mkdir(exist_ok=True)
        paths.write_text(page, html_of(_feedback(homework, mark)))
    return homework.marked, marks


def summary(parts: Sequence[str], marks: Sequence[Mark]) -> list[list[str]]:
    """A header, and a row for each file."""
    rows = [["file", "name", "sheet", *parts, "notes"]]
    for mark in marks:
        verdicts = [VERDICTS[mark.parts[part]] for part in parts]
        name = "".join(filter(str.isprintable, mark.name))[:30]
        rows.append([Path(mark.file).name, name, str(mark.sheet or ""), *verdicts, " ".join(mark.notes)])
    return rows


def _rows(homework: Homework, marks: Sequence[Mark], pages: Sequence[Path]) -> list[list[object]]:
    """What the program can't mark stands beside the key's file."""
    others = [part for part in homework.parts if part not in homework.marked]
    rows: list[list[object]] = [
        ["file", "name", "sheet", *homework.marked, "right", "out of", "notes", *others, "key", "feedback"]
    ]
    for mark, page in zip(marks, pages, strict=True):
        scores = [{True: 1, False: 0, None: ""}[mark.parts[part]] for part in homework.marked]
        is_marked = mark.sheet is not None
        left = [mark.answers.get(part) or "to mark by hand" * is_marked for part in others]
        key = "" if mark.sheet is None else str(folder.files_of(homework.path, mark.sheet).key)
        totals = [scores.count(1), len(scores)] if is_marked else ["", ""]
        rows.append(
            [mark.file, mark.name, mark.sheet or "", *scores, *totals, " ".join(mark.notes), *left, key, str(page)]
        )
    return rows


def _feedback(homework: Homework, mark: Mark) -> Pages:
    """It has no part of the key, and nothing about another student."""
    title = f"Feedback: {homework.plan.title}" + (f" · variant {mark.sheet}" if mark.sheet else "")
    blocks: list[Block] = [Heading(title, TITLE), paragraph(dim(mark.name or Path(mark.file).name))]
    if mark.sheet is None:
        return Pages(title, (*blocks, Paragraph(mark.notes[0])))
    right = sum(mark.parts[part] is True for part in homework.marked)
    blocks.append(Paragraph(f"Right: {right} of the {counted(len(homework.marked), 'part')} that the program marks."))
    for place, part in enumerate(homework.parts, start=1):
        blocks.append(Heading(f"{place}. {PARTS.get(part) or homework.questions[part]}", SUBSECTION))
        if mark.answers[part]:
            blocks.append(paragraph(dim("You wrote: "), mark.answers[part]))
        sign = {True: "✓ ", False: "✗ ", None: ""}[mark.parts[part]]
        blocks.append(paragraph(truth(mark.parts[part], sign + mark.feedback[part])))
    return Pages(title, tuple(blocks))
