"""Exports that are not pictures. The suffix picks the format."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from explorer import pipeline
from explorer.drawing import first_sight
from explorer.drawing.graph import graph_of
from explorer.drawing.layout import dot_source
from explorer.drawing.network_dot import network_dot
from explorer.errors import InputError
from explorer.export.spreadsheet import scores_csv
from explorer.export.timings import Lab
from explorer.formats import circuit_files, dimacs, json_model
from explorer.logic.sdd import Sdd
from explorer.runtime import paths
from explorer.runtime.jobs import Job
from explorer.workspace import lab, lesson_file, questions
from explorer.workspace.results import Results

FORMATS = {
    ".json": "The network as JSON",
    ".cnf": "The CNF as DIMACS",
    ".sdd": "The SDD with its vtree",
    ".nnf": "The circuit as c2d NNF",
    ".dot": "A diagram as DOT",
    ".csv": "Scores or timings as CSV",
    lesson_file.SUFFIX: "The lesson",
}
ALIASES = {".dimacs": ".cnf", ".gv": ".dot"}


class NotYet(Exception):
    """A worker is still on it."""


def finished(job: Job[Any]) -> Any:
    """The job's value, or why there is none."""
    if job.working:
        raise NotYet
    if job.value is None and job.error:
        raise job.error
    return job.value


def lab_of(results: Results) -> Lab:
    race = finished(results.ask(lab.race))
    return Lab(results.lesson.model.name, race, results.peek(lab.growth) or (), results.peek(lab.sampling) or ())


def export_job(results: Results, path: Path, view: str | None) -> Job[None]:
    """The job that writes the file. `view` says which diagram a .dot is of, and which figures a .csv holds."""
    lesson, names = results.lesson, results.names
    match ALIASES.get(path.suffix.lower(), path.suffix.lower()):
        case ".json":
            return Job(_write, (path, json_model.to_text, lesson.model))
        case ".cnf":
            return Job(_write, (path, dimacs.to_text, finished(results.ask(pipeline.cnf)), names))
        case ".sdd":
            return Job(_write_sdd, (path, finished(results.ask(pipeline.sdd)), names))
        case ".nnf":
            return Job(_write, (path, circuit_files.nnf_text, finished(results.ask(pipeline.circuit))))
        case ".dot":
            return Job(paths.write_text, (path, _dot(results, view or "sdd")))
        case ".csv" if view == "timing":
            return Job(_write, (path, Lab.to_csv, lab_of(results)))
        case ".csv" if view not in (None, "shap", "data"):
            raise InputError(f"the {view} view has no CSV; choose shap, data or timing")
        case ".csv" if lesson.hidden:
            raise InputError("the scores are hidden for the exercise")
        case ".csv":
            scored = finished(results.ask(questions.table_scores) if view == "data" else results.ask(questions.scores))
            return Job(_write, (path, scores_csv, scored.explanation))
        case lesson_file.SUFFIX:
            return Job(lesson_file.save, (lesson, path))
    raise InputError(f"{path}: the suffix picks the format; use .svg, .pdf, .png, .html, {', '.join(FORMATS)}")


def _write(path: Path, to_text: Callable[..., str], *arguments: Any) -> None:
    paths.write_text(path, to_text(*arguments))


def _write_sdd(path: Path, sdd: Sdd, names: tuple[str, ...]) -> None:
    text = circuit_files.sdd_text(sdd, names)
    with paths.replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
        paths.write_text(path.with_suffix(".vtree"), circuit_files.vtree_text(sdd.vtree, names))


def _dot(results: Results, view: str) -> str:
    lesson, entity = results.lesson, results.shown_entity
    if view == "network" and lesson.model.network:
        return network_dot(lesson.model.network, lesson.model.feature_names)
    if view not in ("sdd", "circuit"):
        raise InputError(f"the {view} view has no diagram to write as DOT; choose network, sdd or circuit")
    diagram = sdd = finished(results.ask(pipeline.sdd))
    part = first_sight.sdd_excerpt(sdd, lesson.sdd_folding, entity)
    if view == "circuit":
        diagram = finished(results.ask(pipeline.circuit))
        part = first_sight.circuit_excerpt(diagram, sdd, lesson.circuit_folding, entity)
    return dot_source(graph_of(diagram, part, results.names, max(map(len, results.names))))
