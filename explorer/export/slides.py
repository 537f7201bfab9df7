"""Views as LaTeX, for slides and papers: diagrams as TikZ, and formulas, clauses and tables as text."""

from collections.abc import Callable, Iterator, Sequence
from html import escape

from explorer import budget, pipeline
from explorer.errors import counted
from explorer.export.catalogue import function_of
from explorer.export.pages import Block, Heading, Pages, Text, texts
from explorer.export.views.network import network_of
from explorer.export.waiting import complete, finished, refuse_hidden
from explorer.figures.colours import LIGHT, Colours
from explorer.figures.scene import Scene
from explorer.figures.style import Style
from explorer.formats import formula_text
from explorer.logic.given import Formula
from explorer.model.cnf import Cnf
from explorer.model.network import Network
from explorer.teaching import markup, scores
from explorer.teaching.neuron import Neuron, formulas_html, m_table_html
from explorer.words import signed
from explorer.workspace.results import Results
from explorer.workspace.stages import estimates, shap_page

DIAGRAMS = ("network", "vtree", "sdd", "map", "circuit")
MAX_CLAUSES = 5000
MAX_CELLS = 10_000
MAX_COLUMNS = 64
_CLAUSES_PER_PARAGRAPH = 40
_NEURONS = 24
"""Per layer."""


def sketch_of(results: Results, view: str, colours: Colours = LIGHT) -> Scene:
    """One of DIAGRAMS, with every name in full."""
    return complete(function_of(view), results)(None, Style(colours))


def listed_neurons(network: Network, names: Sequence[str], most: int) -> list[Neuron]:
    """The first few of each layer."""
    widths = enumerate(network.shape[1:])
    return [Neuron(network, names, layer, unit) for layer, width in widths for unit in range(min(width, most))]


def clause_blocks(cnf: Cnf, names: Sequence[str]) -> Iterator[Text]:
    """Every clause."""
    clauses = [markup.clause(clause, names) for clause in cnf.clauses()] or ["⊤"]
    for start in range(0, len(clauses), _CLAUSES_PER_PARAGRAPH):
        stop = start + _CLAUSES_PER_PARAGRAPH
        yield Text(" ∧ ".join(clauses[start:stop]) + (" ∧" if stop < len(clauses) else ""))


def formula_blocks(results: Results) -> Iterator[Block]:
    model = results.lesson.model
    if isinstance(model.classifier, Formula):
        yield Text(escape(formula_text.in_symbols(model.classifier, model.feature_names)))
        return
    network, lesson = network_of(results), results.lesson
    neurons = listed_neurons(network, lesson.model.feature_names, _NEURONS)
    yield Text(formulas_html(neurons, lesson.shown_bits, (), None, linked=False))
    if left_out := sum(network.shape[1:]) - len(neurons):
        yield Text(f"The other {counted(left_out, 'neuron')} are left out.")
    chosen = neurons[0]
    if lesson.selection and lesson.selection.kind == "neuron":
        chosen = Neuron(network, lesson.model.feature_names, lesson.selection.layer, lesson.selection.index)
    if not chosen.is_score:
        yield from texts(m_table_html(chosen, lesson.shown_bits))


def _clauses(results: Results) -> Iterator[Block]:
    cnf = finished(results.ask(pipeline.cnf))
    budget.at_most(len(cnf), MAX_CLAUSES, "clauses in a LaTeX file")
    return clause_blocks(cnf, results.names)


def score_blocks(results: Results) -> Iterator[Block]:
    refuse_hidden(results)
    found = finished(results.ask(estimates.scores)).explanation
    values = results.players.describe(found.data[0])
    cells = list(map(_score, found.values[0]))
    if found.standard_errors is not None:
        cells = [f"{cell} ± {error:.4f}" for cell, error in zip(cells, found.standard_errors[0], strict=True)]
    rows = zip(map(escape, found.feature_names), map(escape, values), cells, strict=True)
    yield Text(escape(found.title), leads=True)
    yield Text(markup.table(["feature", "value", found.index.capitalize()], rows))
    yield Text(f"The average label is {found.base_values[0]:.4f}, and this entity's label is {found.labels[0]}.")
    if found.estimated:
        yield Text("These are estimates, each with its standard error.")


def _table_scores(results: Results) -> Iterator[Block]:
    refuse_hidden(results)
    found = finished(results.ask(estimates.table_scores)).explanation
    _check_table(*found.values.shape)
    labelled = enumerate(zip(found.labels, found.values, strict=True), start=1)
    rows = ([number, label, *map(_score, values)] for number, (label, values) in labelled)
    yield Text(escape(found.title), leads=True)
    yield Text(markup.table(["row", "label", *map(escape, found.feature_names)], rows))


def _interactions(results: Results) -> Iterator[Block]:
    refuse_hidden(results)
    matrix, names = finished(results.ask(shap_page.interactions)), list(map(escape, results.players.names))
    _check_table(*matrix.shape)
    rows = ([name, *map(_score, row)] for name, row in zip(names, matrix, strict=True))
    yield Text(escape(f"Shap interactions · {results.lesson.game.distribution.name}"), leads=True)
    yield Text(markup.table(["", *names], rows))


def _coalitions(results: Results) -> Iterator[Block]:
    refuse_hidden(results)
    lesson, players = results.lesson, results.players
    player = next(k for k, members in enumerate(players.members) if results.subject in members)
    rows = finished(results.ask(shap_page.coalitions.of(player)))
    yield from texts(scores.coalitions_html(rows, players.names, player, lesson.index))
    yield Text(f"Distribution: {escape(lesson.game.distribution.name)}")


def _score(value: float) -> str:
    return signed(value, 4)


def _check_table(rows: int, columns: int) -> None:
    budget.at_most(columns, MAX_COLUMNS, "columns in a LaTeX table")
    budget.at_most(rows * columns, MAX_CELLS, "cells in a LaTeX table")


WRITTEN: dict[str, Callable[[Results], Iterator[Block]]] = {
    "formula": formula_blocks,
    "cnf": _clauses,
    "shap": score_blocks,
    "coalitions": _coalitions,
    "interactions": _interactions,
    "data": _table_scores,
}


def pages_of(results: Results, view: str) -> Pages:
    """One of WRITTEN."""
    title = results.lesson.model.name
    return Pages(title, (Heading(title), *WRITTEN[view](results)))
