"""The first screen: the model's answer, the table of players, and the CNF at a glance."""

from collections.abc import Sequence
from typing import NamedTuple

from explorer import pipeline
from explorer.errors import LimitError, counted
from explorer.export.views import entity, scores, texts
from explorer.export.views.cnf import listed_clauses
from explorer.export.views.network import entity_pixels
from explorer.export.waiting import attempt, finished, so_far
from explorer.figures.clauses import first_clauses
from explorer.figures.compose import captioned
from explorer.figures.pixels import heat_map
from explorer.figures.scene import Figure
from explorer.figures.scores import Score, scores_of
from explorer.figures.table import Link, Table, table
from explorer.logic.flows import turns_of
from explorer.teaching import wording
from explorer.workspace import answers, changes, selection
from explorer.workspace.lesson import Lesson
from explorer.workspace.results import Results
from explorer.workspace.stages import estimates, mapping

MOST_ROWS = 100
"""Of more players, the table has those with the largest scores, and no map."""
_MOST_CLAUSES = 16
_GAME = "What each value adds. Click for what is explained, the distribution, the index and fractions."
_WHY = Link("why", "Show me why ▸", "Work a score out, step by step")
_FOCUS = Link("focus", "Exact scores for a few features…", "Hold the other features at their values")
_WHOLE_GAME = Link("whole game", "End the focus", "Score every feature again")


class Answer(NamedTuple):
    headline: str
    gloss: str
    is_explained: bool | None
    """Whether it is the class that the scores are for. None while it is hidden."""


def answer(results: Results) -> Answer:
    model, explained = results.lesson.model, results.lesson.game.class_index
    whose = f"the {wording.STAGES[model.classifier.enters_at]}'s answer"
    predicted = results.ask(answers.predicted_class).value
    if predicted is None:
        return Answer("?", f"What is {whose}?", None)
    name = wording.answer_name(model, predicted)
    headline = name.capitalize() if name.islower() and len(name) > 1 else name
    return Answer(
        headline, f"is {whose} for this {'picture' if results.lesson.grid else 'entity'}", predicted == explained
    )


# The table.


def _listed(names: Sequence[str], found: dict[str, Score], marked: frozenset[str]) -> Sequence[str]:
    if len(names) <= MOST_ROWS:
        return names
    by_size = sorted(names, key=lambda name: (name not in marked, -abs(found[name].score) if name in found else 0))
    kept = set(by_size[:MOST_ROWS])
    return [name for name in names if name in kept]


def _scores(results: Results) -> tuple[Score, ...]:
    return scores_of(so_far(results.ask(estimates.scores)).explanation, results.players, changes.old_scores(results))


def _order(results: Results) -> list[int]:
    """In which the SDD asks the players, if it has one. It is known before the map, so no row moves when that comes.

    The map is the label's, so a class's score has none: its steps would not average to the scores beside them.
    """
    if results.lesson.game.model_output == "score":
        return []
    players, sdd = results.players, results.ask(pipeline.sdd).value
    return [turn.player for turn in turns_of(sdd, players)] if sdd and len(players) <= MOST_ROWS else []


def _heading(lesson: Lesson, is_estimate: bool) -> Link:
    kind = lesson.game.distribution.kind
    text = wording.index_name(lesson.index, lesson.game.model_output)
    if not lesson.is_between:
        text += {"uniform": "", "probabilities": ", sliders"}.get(kind, f", {kind}")
    return Link("game", f"{'Estimated ' * is_estimate}{text} ▾", _GAME)


def players_table(results: Results) -> Figure:
    """The values can be changed while the map and the scores are still awaited, or hidden."""
    lesson, job, order = results.lesson, attempt(_scores, results), _order(results)
    found = {score.name: score for score in job.value or ()}
    groups = lesson.model.groups if lesson.game.groups else ()
    values, marked = entity.values(lesson, groups), entity.marked_names(results, groups)
    by_name, players = {value.name: value for value in values}, results.players.names
    playing = [players[k] for k in order] or players
    held = [value.name for value in values if value.held]
    names = _listed([*playing, *held], found, marked)

    places = results.ask(mapping.map_by_player).value if order else None
    is_estimate = any(score.error is not None for score in found.values())
    problem = "" if found or lesson.hidden else f"{job.doing}…" if job.working else str(job.error)
    shown = Table(
        rows=tuple(by_name[name] for name in names),
        scores={name: found[name] for name in names if name in found},
        title="Feature"
        if len(names) == len(values)
        else f"The {len(names)} {'largest' if found else 'first'} of {len(values):,}",
        heading=_heading(lesson, is_estimate),
        mapped=len(order),
        places=places,
        chances=places.chances(results.entity) if places and not job.error else (),
        outcome=texts.labels(results)[1],
        marked=marked,
        fractions=lesson.layout.fractions and not is_estimate,
        problem=problem,
        hints=() if lesson.hidden else ("Flip a switch, and everything follows.", "Flip a switch."),
        links=() if lesson.hidden else (_WHY, *[_WHOLE_GAME] * bool(held), *[_FOCUS] * (is_estimate and not held)),
    )
    return Figure(table, shown)


def overview(results: Results) -> Figure:
    """For a file."""
    said, note = answer(results), "" if results.lesson.hidden else "\n".join(scores.remarks(results)[:1])
    return captioned(players_table(results), f"{said.headline} {said.gloss}".removeprefix("? "), note=note)


def heat_title(results: Results) -> str:
    scored = results.ask(estimates.scores).value
    estimated = "Estimates: blue" if scored and scored.explanation.estimated else "Blue"
    blue, outcome = f"{estimated} {entity.player_noun(results.lesson)}s", texts.labels(results)[1]
    if results.lesson.game.model_output == "score":
        return f"{blue} raise the score of {outcome}"
    return f"{blue} speak for {outcome}, orange against"


def heat(results: Results) -> Figure:
    """For a model of pictures."""
    return Figure(heat_map, entity_pixels(results), _scores(results))


# The CNF.


def clauses(results: Results) -> Figure:
    """Those that the entity falsifies come first."""
    job = results.ask(pipeline.cnf)
    if isinstance(job.error, LimitError) and results.ask(pipeline.route_taken).value == "direct":
        raise LimitError("This model has too many clauses to list. The scores don't need them")
    cnf, bits, chosen = finished(job), results.shown_entity, selection.selected_clause(results)
    found = texts.clauses_found(results, "")
    shown = listed_clauses(results, found.order[:_MOST_CLAUSES].tolist())
    if not len(cnf):
        verdicts = ["There is no clause to break.", "No clause."]
    elif bits is None:
        verdicts = ["Does every clause have a true part?", "Do all hold?"]
    elif found.n_falsified:
        count = counted(found.n_falsified, "clause")
        verdicts = [f"{count} {'has' if found.n_falsified == 1 else 'have'} no true part.", f"{count} false."]
    else:
        verdicts = ["Every clause has a true part.", "All hold."]
    return Figure(first_clauses, shown, () if chosen is None else (chosen,), tuple(verdicts))
