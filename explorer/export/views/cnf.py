"""The CNF's clauses, with those that the entity falsifies first."""

import numpy as np

from explorer import pipeline
from explorer.errors import InputError, counted
from explorer.export.views import texts
from explorer.figures.clause_list import clause_list
from explorer.figures.clauses import Clause, Literal
from explorer.figures.compose import captioned
from explorer.figures.scene import Figure
from explorer.logic.leaves import feature_of, holds, leaf_text
from explorer.model.cnf import Cnf
from explorer.teaching import notation
from explorer.words import subscripted
from explorer.workspace import answers, selection
from explorer.workspace.results import Results

_LISTED = 40


def clauses(results: Results, first: int = 0) -> Figure:
    """Those that the search finds, from the `first` on."""
    found, cnf = texts.clauses_found(results), results.value(pipeline.cnf)
    if found.problem:
        raise InputError(f"the clause search is wrong: {found.problem}")
    chosen, total = selection.selected_clause(results), results.ask(answers.clause_count).value
    listed = listed_clauses(results, found.order[first : first + _LISTED].tolist())
    note = f"An entity gets {texts.labels(results)[1]} when every clause has a true literal."
    if total is not None:
        note += f" {_lengths(cnf)}"
    figure = Figure(clause_list, listed, () if chosen is None else (chosen,), total)
    return captioned(figure, texts.clause_summary(results), note="" if results.lesson.layout.presenting else note)


def listed_clauses(results: Results, numbers: list[int]) -> tuple[Clause, ...]:
    cnf, names, entity = results.value(pipeline.cnf), results.names, results.shown_entity
    marked = selection.marked(results) if selection.selected_clause(results) is None else ()
    leaves = {number: notation.leaves_of(cnf.clause(number)) for number in numbers}
    literals = {
        leaf: Literal(
            subscripted(leaf_text(leaf, names)),
            None if entity is None else holds(leaf, entity),
            names[feature_of(leaf)] in marked,
        )
        for leaf in set().union(*leaves.values())
    }
    return tuple(Clause(number, tuple(literals[leaf] for leaf in own)) for number, own in leaves.items())


def _lengths(cnf: Cnf) -> str:
    if not len(cnf):
        return "There is no clause to break, so every entity does."
    shortest, longest = int(cnf.lengths.min()), int(cnf.lengths.max())
    if shortest == longest:
        return f"{'Each' if len(cnf) > 1 else 'The'} clause has {counted(longest, 'literal')}."
    return f"The clauses have {shortest} to {longest} literals, most often {np.bincount(cnf.lengths).argmax()}."
