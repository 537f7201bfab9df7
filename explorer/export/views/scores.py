"""Scores: one entity's, their interactions, and a whole table's."""

from dataclasses import replace

import numpy as np

from explorer import pipeline, words
from explorer.errors import InputError, counted
from explorer.export.views import texts
from explorer.export.views.entity import player_noun
from explorer.export.views.network import entity_pixels
from explorer.export.waiting import finished, so_far
from explorer.figures.beeswarm import Swarm, beeswarm, swarm_legend
from explorer.figures.headings import headed, panels
from explorer.figures.interactions import matrix
from explorer.figures.pixels import Paint, heat_map, painted
from explorer.figures.scene import Figure
from explorer.figures.scores import Bars, Score, bars, scores_of
from explorer.figures.telling import chance_text
from explorer.logic.leaves import TRUE
from explorer.model.score import score_name
from explorer.shap.explanation import Explanation
from explorer.teaching import wording
from explorer.workspace import changes
from explorer.workspace.between import SmallLesson
from explorer.workspace.results import Results
from explorer.workspace.selection import marked_players
from explorer.workspace.stages import estimates, question_pages, shap_page

_ROUNDING = 1e-9
_LARGEST = 12
"""Scores that are listed beside a heat map."""


def is_picture(results: Results) -> bool:
    """Whether the players are the pixels of a picture, and all of them, or its regions."""
    return bool(results.lesson.grid) and len(results.players) == results.lesson.model.n_features


def game_note(results: Results, distribution: bool = True) -> str:
    """What an answer is relative to."""
    game = results.lesson.game
    if isinstance(results.lesson, SmallLesson):
        return f"This holds between the entity and {results.lesson.pair.reference.name} only."
    parts = [f"Distribution: {game.distribution.name}."] if distribution else []
    return " ".join([*parts, wording.IN_FOCUS] if game.focus else parts)


def score_rows(results: Results) -> tuple[Score, ...]:
    """A row for each player. `figures.scores.score_column` draws them in any table."""
    ghosts, irrelevant = changes.old_scores(results), _irrelevant(results)  # first, so that all run side by side
    found = so_far(results.ask(estimates.scores)).explanation
    return scores_of(found, results.players, ghosts, irrelevant)


def _irrelevant(results: Results) -> frozenset[str]:
    is_shown = results.lesson.layout.chart != "heat map" and results.lesson.game.model_output == "label"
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
        return [
            f"standard errors up to {error}; average {found.model_output} ≈ {base}",
            *filter(None, [found.why_zero]),
        ]
    base, total = (words.score(x, layout.fractions, sign=False) for x in (found.base_values[0], found.values.sum()))
    if found.index == "shap":
        added = f"({total})" if total.startswith("−") else total
        label, called = int(found.labels[0]), texts.labels(results)
        result = f"label {label}" if called == wording.UNNAMED else f"{label}, which is {called[label]}"
        if found.model_output == "score":
            result = f"{words.score(found.outputs[0], layout.fractions, sign=False)}, {score_name(found.class_name)}"
        lines = [f"average {found.model_output} {base} + scores {added} = {result}"]
    else:
        lines = [f"average {found.model_output} {base}; the scores sum to {total}"]
    if _irrelevant(results):
        lines.append("Hollow bars: values never needed to settle the label")
    if found.why_zero:
        lines.append(found.why_zero)
    elif found.model_output == "label" and (sdd := results.peek(pipeline.sdd)) and sdd.root <= TRUE:
        lines.append("No values of these features change the label")
    if scored.distance is not None and scored.distance > _ROUNDING:
        lines.append(f"The black box's scores differ by up to {words.number(float(scored.distance), digits=2)}")
    elif layout.chart != "heat map" and changes.old_scores(results):
        lines.append("Dashed bars are the scores to compare with")
    elif scored.distance is not None and not layout.presenting:
        lines.append("✓ Asking the black box gives the same scores")
    return lines


def shap(results: Results) -> Figure:
    figure, found = chart(results), so_far(results.ask(estimates.scores)).explanation
    what, fractions = f"the chance of {texts.labels(results)[1]}", results.lesson.layout.fractions
    start, end = (chance_text(float(x), fractions) for x in (found.base_values[0], found.labels[0]))
    if found.model_output == "score":
        what = score_name(found.class_name)
        start, end = (words.score(float(x), fractions, sign=False) for x in (found.base_values[0], found.outputs[0]))
    if found.estimated or found.index != "shap":
        headline = f"{'Estimated ' * found.estimated}{found.index.capitalize()}"
        gloss = f"is how much each value adds to {what}, on average"
    else:
        headline, gloss = f"From {start} to {end}", f"is how this entity's values move {what}"
    if results.lesson.layout.chart == "heat map":
        largest = Bars(score_rows(results), marked=marked_players(results), by_size=True)
        largest = replace(largest, scores=tuple(largest.rows(_LARGEST + 1)[:_LARGEST]))  # without the sum of the others
        figure = panels(
            [(f"Each {player_noun(results.lesson)}'s score", figure), ("The largest", Figure(bars, largest))]
        )
    return headed(figure, headline, gloss, note=f"{' · '.join(remarks(results))}\n{found.title}")


def interactions(results: Results) -> Figure:
    values, names = finished(results.ask(shap_page.interactions)), results.players.names
    pairs = np.triu(values + values.T, 1)
    i, j = np.unravel_index(np.abs(pairs).round(12).argmax(), pairs.shape)
    headline, gloss = "No pair interacts", "so each score is that player's alone"
    if abs(pairs[i, j]) > _ROUNDING:
        headline = " and ".join(words.elided(words.subscripted(names[k]), 30) for k in (i, j))
        gloss = f"interact most: together they add {words.signed(float(pairs[i, j]))} beyond their own parts"
    note = "What each pair adds beyond its two parts, split between its two cells. A row sums to that player's score."
    if results.lesson.game.model_output == "score":
        note += f" This is for {score_name(results.lesson.class_name)}."
    figure = Figure(matrix, names, values, marked_players(results))
    if is_picture(results):
        k = results.subject if results.lesson.selection else int(i)
        pixels, others = entity_pixels(results), np.where(np.arange(len(names)) == k, 0, values[k]).tolist()
        row = [Score(name, "", value) for name, value in zip(names, others, strict=True)]
        painted_row = Figure(heat_map, replace(pixels, marked={names[k]}), row)
        figure = panels(
            [
                (f"With {names[k]}\nclick another {player_noun(results.lesson)} for its pairs", painted_row),
                ("Every pair", figure),
            ]
        )
    return headed(figure, headline, gloss, note=f"{note} {game_note(results)}")


def data_set(results: Results) -> Figure:
    if results.lesson.is_between:
        way = "their estimates" if results.lesson.whole.model.takes_bits else "the explain command"
        raise InputError(f"this circuit is one entity's, so it can't score the other rows; {way} can")
    lesson, found = results.lesson, so_far(results.ask(estimates.table_scores)).explanation
    if (table := lesson.table) is None:
        raise InputError("no table of entities is open")
    swarm = Swarm(found, results.players, table.counts, table.firsts)
    is_on_row = np.array_equal(table.bits[lesson.row], lesson.bits)
    headline = words.elided(words.subscripted(found.feature_names[swarm.order[0]]), 40)
    gloss = f"has the largest scores, over {counted(int(table.counts.sum()), 'row')}"
    drawn = f"{len(swarm.rows):,} of " if len(swarm.rows) < len(table.firsts) else ""
    note = f"Each dot is an entity's score; {drawn}{len(table.firsts):,} distinct ones are drawn."
    if is_on_row:
        note += f" The large rings mark row {lesson.row + 1:,}."
    swatches, unlisted = swarm_legend(swarm)
    figure = Figure(beeswarm, swarm, marked_players(results), lesson.row if is_on_row else None)
    if is_picture(results):
        strengths = (swarm.means / max(swarm.means.max(), _ROUNDING)).tolist()
        tips = [f"Its mean |score| is {words.decimal(mean, 6)}." for mean in swarm.means.tolist()]
        paints, chosen = [Paint("mean |score|", "green")], [0] * len(tips)
        means = Figure(painted, entity_pixels(results), paints, chosen, strengths, tips)
        figure = panels([("Where the scores are large", means), ("The largest", figure)])
    return headed(figure, headline, gloss, swatches, f"{note}{unlisted}\n{found.title}")
