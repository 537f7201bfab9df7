"""What holds over all entities: each feature's influence, and how many flips are needed."""

from itertools import zip_longest

from explorer.errors import counted
from explorer.export.waiting import finished, so_far
from explorer.figures.compose import Swatch, captioned
from explorer.figures.scene import Figure
from explorer.figures.shares import Row, shares
from explorer.words import amount, decimal
from explorer.workspace.results import Results
from explorer.workspace.selection import marked_players
from explorer.workspace.stages import question_pages

_DIRECTIONS = {"up": "↑ up", "down": "↓ down", "both": "↕ both", "none": "none"}


def _title(results: Results, subject: str) -> str:
    lesson = results.lesson
    parts = [subject, f"for {lesson.class_name}" if lesson.class_name else ""]
    parts.append("in focus, with the other features held" if lesson.game.focus else "")
    return " · ".join(filter(None, parts))


def influence(results: Results) -> Figure:
    found, rows = finished(results.ask(question_pages.influences)), []
    for name, direction in found.direction.items():
        tip = f"{name}\n{decimal(found.influence[name], 6)}\n{amount(found.decisions[name])} entities"
        tip += "\nClick for the decisions that turn on it alone."
        rows.append(Row(name, (found.influence[name],), tip, _DIRECTIONS[direction]))
    title = _title(results, f"Influence · {results.lesson.game.distribution.name}")
    note = "How often a flip of one feature changes the label, and whether turning it on raises or lowers it."
    return captioned(Figure(shares, rows, marked_players(results)), title, note=note)


def robustness(results: Results) -> Figure:
    (found, in_table), rows = so_far(results.ask(question_pages.robustness)), []
    for k, (count, share, n_rows) in enumerate(zip_longest(found.counts, found.shares, in_table), start=1):
        tip = "not worked out" if count is None else f"{amount(count)} possible entities"
        if in_table:
            rows.append(Row(counted(k, "flip"), (share, (n_rows or 0) / sum(in_table)), f"{tip}\n{n_rows or 0:,} rows"))
        else:
            rows.append(Row(counted(k, "flip"), (share,), tip))

    swatches = [Swatch(f"all entities · {results.lesson.game.distribution.name}", "green")]
    if in_table:
        swatches.append(Swatch(f"the table · {counted(sum(in_table), 'row')}", "green", "hollow"))
    note = "How many flips an entity needs before its label changes."
    if results.players.groups:
        note += " A change of category counts once."
    if not found.complete:
        note += " The search passed its limit: the entities that are left need more flips."
    elif not found.counts:
        note += " No flips change any label."
    return captioned(Figure(shares, rows, ()), _title(results, "Flips needed to change the label"), swatches, note)
