"""Each stage's size and time, and whether the stages agree, in a few words."""

from explorer import pipeline
from explorer.errors import Cancelled, LimitError, counted
from explorer.questions import checks
from explorer.words import duration
from explorer.workspace import answers
from explorer.workspace.lesson import Page
from explorer.workspace.results import Results


def stage_in_words(results: Results, page: Page) -> str:
    model = results.lesson.model
    if page == "network":
        return "-".join(map(str, model.network.unit_shape)) if model.network else "none"
    if page == "formula" and model.classifier.enters_at not in ("network", "formula"):
        return "none"
    job = results.ask(getattr(pipeline, page))
    if job.working:
        return "working…"
    if job.error:
        return {LimitError: "too large", Cancelled: "cancelled"}.get(type(job.error), "not built")
    size, seconds = counted(len(job.result), "gate") if page in ("formula", "circuit") else "", job.seconds
    if page == "cnf":
        clauses = results.peek(answers.clause_count)
        size = "? clauses" if clauses is None else counted(clauses, "clause")
    elif page == "sdd":
        elements = results.peek(answers.sdd_size)
        size, seconds = "size ?" if elements is None else f"size {elements:,}", _sdd_seconds(results)
    return f"{size}, built in {duration(seconds, 1)}" if seconds else size


def _sdd_seconds(results: Results) -> float:
    """Of the stages that led to the SDD, after the CNF."""
    seconds = results.value(pipeline.seconds)
    by_cnf = results.value(pipeline.route_taken) == "cnf"
    stages = ("sdd_from_cnf", "sdd") if by_cnf else ("right_linear", "sdd_from_network", "sdd")
    return sum(seconds.get(name, 0) for name in stages)


def check_in_words(results: Results) -> str:
    job = results.ask(checks.check)
    if not job.value:
        return "checking…" if job.working else "not checked"
    if not job.value.holds:
        return "✗ not equivalent: some labels differ"
    return "✓ every stage gives the same labels" + ("" if job.value.exhaustive else " on a sample")
