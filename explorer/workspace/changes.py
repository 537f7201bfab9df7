"""What an edit changed, or how the open model differs from a file's."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from explorer import pipeline
from explorer.errors import LimitError
from explorer.questions.comparison import Comparison
from explorer.runtime.evaluator import Hidden
from explorer.runtime.jobs import Job
from explorer.words import percent
from explorer.workspace import answers
from explorer.workspace.results import Results
from explorer.workspace.stages import comparing, shap_page
from explorer.workspace.stages.comparing import Before, same_classifier

_COUNTED_UP_TO = 10**12
"""A larger number of entities says more as a share."""


@dataclass(frozen=True)
class Summary:
    text: str
    example: list[int] | None
    """An entity that the two label differently."""


def summary(results: Results, before: Before) -> Summary:
    then, now = before.lesson.model, results.lesson.model
    facts, example = [], None
    if same_classifier(then, now) and then.feature_names == now.feature_names:
        facts.append("the same labels and scores")
    elif not results.lesson.game.focus and results.ask(pipeline.sdd).done:
        job = results.ask(comparing.changed_labels.of(before.of(comparing.bare_model), before.near))
        if not isinstance(job.error, Hidden):
            facts.append(_changed_labels(job))
        example = job.result.example if job.done else None
    facts += _sizes(results, before)
    title = f"Against {before.file_name}" if before.file_name else "Since the last change"
    return Summary(f"{title}: {' · '.join(facts)}" if facts else f"{title}…", example)


def old_scores(results: Results) -> dict[str, float]:
    """By player, for the entity and the game of now. Empty while there are none."""
    before = results.before
    if before is None or not before.same_game:
        return {}
    if before.file_name is None and results.peek(before.of(shap_page.played_scorer)) is None:
        return {}
    if (scored := results.ask(before.of(shap_page.played_scores)).value) is None:
        return {}
    return dict(zip(scored.explanation.feature_names, scored.explanation.values[0].tolist(), strict=True))


def _changed_labels(job: Job[Comparison]) -> str:
    if isinstance(job.error, LimitError):
        return "too large to count the changed labels"
    if not job.done:
        return str(job.error) if job.error else "counting…"
    found = job.result
    if not found.disagreements:
        return "no entity changes its label"
    if found.entities > _COUNTED_UP_TO:
        return f"{percent(Fraction(found.disagreements, found.entities))} of all entities change their label"
    verb = "changes its" if found.disagreements == 1 else "change their"
    return f"{found.disagreements:,} of {found.entities:,} entities {verb} label"


def _sizes(results: Results, before: Before) -> list[str]:
    """An earlier stage that was never built is not built now, unless it is a file's SDD."""

    def then_and_now(node: Any) -> tuple[Any, Any]:
        return results.peek(before.of(node)), results.peek(node)

    if before.file_name:
        results.ask(before.of(pipeline.sdd))
    sizes = []
    old, new = then_and_now(answers.sdd_size)
    if None not in (old, new):
        sizes.append(f"SDD size {old:,} → {new:,}")
    for node, parts in ((answers.clause_count, "clauses"), (answers.gate_count, "gates")):
        old, new = then_and_now(node)
        if None not in (old, new) and old != new:
            sizes.append(f"{old:,} → {new:,} {parts}")
    return sizes
