"""The charts of scores as tables. In LaTeX each follows its chart, whose title names the game."""

from collections.abc import Callable

from explorer import budget
from explorer.export.views.texts import labels
from explorer.export.waiting import finished
from explorer.model.score import score_name
from explorer.teaching.blocks import Block, Paragraph, table
from explorer.teaching.spans import name
from explorer.teaching.wording import UNNAMED
from explorer.words import decimal, signed
from explorer.workspace.results import Results
from explorer.workspace.stages import estimates, shap_page

MAX_CELLS, MAX_COLUMNS = 10_000, 64
_PLACES = 4


def shap(results: Results) -> list[Block]:
    found = finished(results.ask(estimates.scores)).explanation
    cells, called = list(map(_score, found.values[0])), labels(results)
    base = decimal(found.base_values[0], _PLACES)
    note = f"The probability of {called[1]} is {base}, and this entity gets {called[found.labels[0]]}."
    if found.model_output == "score":
        own = decimal(found.outputs[0], _PLACES)
        note = f"On average, {score_name(found.class_name)} is {base}. For this entity it is {own}."
    if found.standard_errors is not None:
        errors = zip(cells, found.standard_errors[0], strict=True)
        cells = [f"{cell} ± {decimal(error, _PLACES)}" for cell, error in errors]
        note += " These are estimates, each with its standard error."
    rows = zip(map(name, found.feature_names), results.players.describe(found.data[0]), cells, strict=True)
    return [table(["feature", "value", found.index.capitalize()], rows), Paragraph(note)]


def data(results: Results) -> list[Block]:
    found = finished(results.ask(estimates.table_scores)).explanation
    _check_size(*found.values.shape)
    labelled = enumerate(zip(found.labels, found.values, strict=True), start=1)
    rows = ([number, label, *map(_score, values)] for number, (label, values) in labelled)
    heading = "label" if labels(results) == UNNAMED else f"gets {labels(results)[1]}"
    return [table(["row", heading, *map(name, found.feature_names)], rows)]


def interactions(results: Results) -> list[Block]:
    matrix, names = finished(results.ask(shap_page.interactions)), list(map(name, results.players.names))
    _check_size(*matrix.shape)
    rows = ([player, *map(_score, row)] for player, row in zip(names, matrix, strict=True))
    return [table(["", *names], rows)]


def _score(value: float) -> str:
    return signed(value, _PLACES)


def _check_size(rows: int, columns: int) -> None:
    budget.at_most(columns, MAX_COLUMNS, "columns in a LaTeX table")
    budget.at_most(rows * columns, MAX_CELLS, "cells in a LaTeX table")


BY_VIEW: dict[str, Callable[[Results], list[Block]]] = {"shap": shap, "data": data, "interactions": interactions}
