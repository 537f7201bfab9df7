"""Exports that need no Qt. The suffix picks the format."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from explorer import pipeline
from explorer.errors import InputError
from explorer.export import catalogue, score_tables
from explorer.export.html import html_of
from explorer.export.latex import latex_of
from explorer.export.pictures import picture_of
from explorer.export.sdd_pair import write_sdd
from explorer.export.spreadsheet import write_scores
from explorer.export.timings import Lab
from explorer.export.views import sdd, texts
from explorer.export.views.network import network_of
from explorer.export.waiting import complete, finished
from explorer.figures.colours import LIGHT, Colours
from explorer.figures.graph import graph_of
from explorer.figures.layout import dot_source
from explorer.figures.network.dot import network_dot
from explorer.figures.network.state import NetworkState
from explorer.figures.scene import Figure
from explorer.figures.style import Style
from explorer.figures.svg import svg_of
from explorer.figures.tikz import tikz_document
from explorer.formats import auxiliary_cnf, circuit_files, dimacs, json_model
from explorer.formats.comments import rule_comments
from explorer.model.between import REFERENCE
from explorer.runtime import paths
from explorer.runtime.jobs import Job
from explorer.teaching.blocks import Heading, Illustration, Pages
from explorer.workspace import lesson_file
from explorer.workspace.lesson import Lesson
from explorer.workspace.results import Results
from explorer.workspace.stages import estimates, lab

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


def lab_of(results: Results) -> Lab:
    race = finished(results.ask(lab.race))
    return Lab(results.lesson.model.name, race, results.peek(lab.growth) or (), results.peek(lab.sampling) or ())


def export_job(results: Results, path: Path, view: str | None, colours: Colours = LIGHT) -> Job[None]:
    """The job that writes the file. `view` says what a .dot, a .tex or a .csv is of."""
    lesson, names = results.lesson, results.names
    comments = _comments(lesson)
    match ALIASES.get(path.suffix.lower(), path.suffix.lower()):
        case ".json":
            return Job(_write, (path, json_model.to_text, lesson.whole.model))
        case ".cnf" if view == "network":
            return Job(
                auxiliary_cnf.write, (path, results.value(pipeline.classifier), names, comments + _weights(lesson))
            )
        case ".cnf":
            cnf = finished(results.ask(pipeline.cnf))
            return Job(_write, (path, dimacs.to_text, cnf, names, comments + _weights(lesson)))
        case ".sdd":
            return Job(write_sdd, (path, finished(results.ask(pipeline.sdd)), names, comments))
        case ".nnf":
            circuit = finished(results.ask(pipeline.circuit))
            return Job(_write, (path, circuit_files.nnf_text, circuit, names, comments))
        case ".tex":
            return _tex_job(results, path, view or "sdd", colours)
        case ".dot":
            return Job(paths.write_text, (path, _dot(results, view or "sdd")))
        case ".csv" if view == "timing":
            return Job(_write, (path, Lab.to_csv, lab_of(results)))
        case ".csv" if view not in (None, "shap", "data"):
            raise InputError(f"the {view} view has no CSV; choose shap, data or timing")
        case ".csv":
            scored = finished(results.ask(estimates.table_scores) if view == "data" else results.ask(estimates.scores))
            return Job(write_scores, (path, scored.explanation))
        case lesson_file.SUFFIX:
            return Job(lesson_file.save, (lesson, path))
    raise InputError(f"{path}: the suffix picks the format; use .svg, .pdf, .png, .html, .tex, {', '.join(FORMATS)}")


def _comments(lesson: Lesson) -> list[str]:
    """Which classifier a file holds, and the rules of the features in focus."""
    model, focus, comments = lesson.model, lesson.game.focus, []
    if name := lesson.class_name:
        comments.append(f"c label 1 is {' '.join(name.split())}")
    if lesson.is_between or ((table := lesson.game.distribution.table) and table.name == REFERENCE):
        comments.append("c between an entity and a reference: 1 stands for the entity's values, 0 for the reference's")
    if focus:
        comments.append(f"c focus on {len(focus)} of {model.n_features} features, with the others held")
    if lesson.focus_splits_a_group:  # part of a one-hot group is no group
        return comments
    return comments + rule_comments([model.features[i] for i in focus] or model.features)


def _weights(lesson: Lesson) -> list[str]:
    """As comments: the game's probabilities, or else those that the model came with."""
    game = lesson.game
    weights = game.distribution.probabilities if game.distribution.kind == "probabilities" else lesson.model.weights
    if weights and game.focus:
        weights = tuple(weights[i] for i in game.focus)
    return dimacs.weight_comments(weights)


def _write(path: Path, to_text: Callable[..., str], *arguments: Any) -> None:
    paths.write_text(path, to_text(*arguments))


def write_document(path: Path, pages: Pages) -> None:
    """As LaTeX or HTML."""
    _write(path, latex_of if path.suffix.lower() == ".tex" else html_of, pages)


def _tex_job(results: Results, path: Path, view: str, colours: Colours) -> Job[None]:
    """A figure is a page of its own size. A chart of scores is followed by their table."""
    if ".tex" not in catalogue.suffixes_of(view):
        raise InputError(f"the {view} view has no LaTeX; choose {', '.join(catalogue.views_with('.tex'))}")
    shown: Any = picture_of(texts.every_clause if view == "cnf" else catalogue.function_of(view), results)
    if view in score_tables.BY_VIEW:
        shown = [Illustration(shown, catalogue.PICTURES[view].title), *complete(score_tables.BY_VIEW[view], results)]
    if isinstance(shown, Figure):
        return Job(write_figure, (path, shown, colours))
    title = results.lesson.model.name
    return Job(write_document, (path, Pages(title, (Heading(title), *shown))))


def write_figure(path: Path, figure: Figure, colours: Colours = LIGHT) -> None:
    """As TikZ or SVG."""
    _write(path, tikz_document if path.suffix.lower() == ".tex" else svg_of, figure(None, Style(colours)))


def _dot(results: Results, view: str) -> str:
    if view == "network":
        return network_dot(NetworkState(network_of(results), results.lesson.model.feature_names))
    if view not in ("sdd", "circuit"):
        raise InputError(f"the {view} view has no diagram to write as DOT; choose network, sdd or circuit")
    diagram, part = sdd.sdd_part(results) if view == "sdd" else sdd.circuit_part(results)
    return dot_source(graph_of(diagram, part, results.names, sdd.longest_literal(results.names)))
