"""Scores: one entity's, their interactions, and a whole table's."""

import numpy as np

from explorer import pipeline, words
from explorer.errors import InputError, counted
from explorer.export.views.network import entity_pixels
from explorer.export.waiting import finished, so_far
from explorer.figures.beeswarm import DOT_COLOURS, Swarm, beeswarm
from explorer.figures.compose import Swatch, captioned
from explorer.figures.interactions import matrix
from explorer.figures.pixels import heat_map
from explorer.figures.scene import Figure
from explorer.figures.scores import Bars, Score, bars, scores_of
from explorer.logic.leaves import TRUE
from explorer.shap.explanation import Explanation
from explorer.workspace import changes
from explorer.workspace.results import Results
from explorer.workspace.selection import marked_players
from explorer.workspace.stages import estimates, question_pages, shap_page

_ROUNDING = 1e-9


def score_rows(results: Results) -> tuple[Score, ...]:
    """A row for each player. `figures.scores.score_column` draws them in any table."""
    ghosts = changes.old_scores(results)
    found = so_far(results.ask(estimates.scores)).explanation
    return scores_of(found, results.players, ghosts, _irrelevant(results))


def _irrelevant(results: Results) -> frozenset[str]:
    is_shown = results.lesson.layout.chart != "heat map"
    return (is_shown and results.ask(question_pages.irrelevant).value) or frozenset()


def chart(results: Results) -> Figure:
    """Bars, a waterfall or a heat map, with no words around it."""
    layout, rows = results.lesson.layout, score_rows(results)
    if layout.chart == "heat map":
        return Figure(heat_map, entity_pixels(results), rows)
    found = so_far(results.ask(estimates.scores)).explanation
    is_waterfall, fractions = layout.chart == "waterfall", layout.fractions and not found.estimated
    base, marked = float(found.base_values[0]), marked_players(results)
    return Figure(bars, Bars(rows, base, marked, is_waterfall, layout.by_size, fractions, scrolls=True))


def remarks(results: Results) -> list[str]:
    """What stands under the chart. The first says what the scores add up to, or how sure they are."""
    scored, layout = so_far(results.ask(estimates.scores)), results.lesson.layout
    found: Explanation = scored.explanation
    if found.standard_errors is not None:
        error, base = words.number(float(found.standard_errors.max()), digits=2), words.decimal(found.base_values[0], 2)
        return [f"standard errors up to {error}; average label ≈ {base}", *filter(None, [found.why_zero])]
    base, total = (words.score(x, layout.fractions, sign=False) for x in (found.base_values[0], found.values.sum()))
    if found.index == "shap":
        added = f"({total})" if total.startswith("−") else total
        lines = [f"average label {base} + scores {added} = label {found.labels[0]}"]
    else:
        lines = [f"average label {base}; the scores sum to {total}"]
    if _irrelevant(results):
        lines.append("Hollow bars: in no reason for this label")
    if found.why_zero:
        lines.append(found.why_zero)
    elif (sdd := results.peek(pipeline.sdd)) and sdd.root <= TRUE:
        lines.append("No values of these features change the label")
    if scored.distance is not None and scored.distance > _ROUNDING:
        lines.append(f"The black box's scores differ by up to {words.number(float(scored.distance), digits=2)}")
    elif layout.chart != "heat map" and changes.old_scores(results):
        lines.append("Dashed bars are the scores to compare with")
    elif scored.distance is not None and not layout.presenting:
        lines.append("✓ Asking the black box gives the same scores")
    return lines


def shap(results: Results) -> Figure:
    title = so_far(results.ask(estimates.scores)).explanation.title
    return captioned(chart(results), title, note="\n".join(remarks(results)))


def interactions(results: Results) -> Figure:
    lesson, values = results.lesson, finished(results.ask(shap_page.interactions))
    about = [lesson.game.distribution.name, "in focus" if lesson.game.focus else ""]
    title = " · ".join(filter(None, ["Shap interactions", *about, lesson.class_name and f"for {lesson.class_name}"]))
    note = "What each pair adds beyond its two parts, split between its two cells. A row sums to that player's score."
    return captioned(Figure(matrix, results.players.names, values, marked_players(results)), title, note=note)


def data_set(results: Results) -> Figure:
    lesson, found = results.lesson, so_far(results.ask(estimates.table_scores)).explanation
    if (table := lesson.table) is None:
        raise InputError("no table of entities is open")
    swarm = Swarm(found, results.players, table.counts, table.firsts)
    is_on_row = np.array_equal(table.bits[lesson.row], lesson.bits)
    title = f"{found.title} · {counted(int(table.counts.sum()), 'row')}"
    drawn = f"{len(swarm.rows):,} of " if len(swarm.rows) < len(table.firsts) else ""
    note = f"Each dot is an entity's score; {drawn}{len(table.firsts):,} distinct ones are drawn."
    swatches, groups = (
        [Swatch("the feature is 1", "yes", "dot"), Swatch("it is 0", "no", "ring")],
        results.players.groups,
    )
    if groups:
        note += " A group has a colour per category."
    if len(groups) == 1 and len(groups[0].members) <= len(DOT_COLOURS):
        names = [results.players.feature_names[i] for i in groups[0].members]
        swatches += [Swatch(name, DOT_COLOURS[k], "dot" if k else "ring") for k, name in enumerate(names)]
    figure = Figure(beeswarm, swarm, marked_players(results), lesson.row if is_on_row else None)
    return captioned(figure, title, swatches, note)
