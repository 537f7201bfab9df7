"""The views that are words. The window and every format show these same blocks."""

from explorer import budget, pipeline
from explorer.errors import InputError, counted
from explorer.export.waiting import finished
from explorer.questions import clause_search
from explorer.runtime.graph import stage
from explorer.teaching import notation, scores, wording
from explorer.teaching.blocks import Block, Paragraph, paragraph
from explorer.teaching.derivations.step import Derivation, Step
from explorer.teaching.neuron import Neuron, formulas, own_cnf, rule, table_of_m
from explorer.teaching.spans import NBSP, dim
from explorer.workspace import answers, selection
from explorer.workspace.results import Results
from explorer.workspace.stages import shap_page, stepping

MAX_CLAUSES = 5000
_NEURONS = 24
"""Per layer."""


def labels(results: Results) -> wording.Labels:
    explained = results.lesson.shown_class
    return wording.UNNAMED if explained is None else wording.labels_of(results.lesson.model, explained)


# The stages.


def neuron_rule(results: Results) -> list[Block]:
    return list(rule(finished(results.ask(stepping.neuron)), results.lesson.bits))


def neuron_cnf(results: Results) -> list[Block]:
    neuron = finished(results.ask(stepping.neuron))
    return list(own_cnf(neuron, finished(results.ask(shap_page.own_cnf.of(neuron.alone))), results.lesson.bits))


def formula_list(results: Results) -> list[Block]:
    """The model's own formula. For a network, those of the first neurons of each layer, and of the selected one."""
    lesson = results.lesson
    if lesson.model.classifier.enters_at == "formula":
        return [Paragraph(finished(results.ask(stepping.written_formula)))]
    chosen: Neuron = finished(results.ask(stepping.neuron))
    listed = {(each.layer, each.unit): each for each in results.value(stepping.listed_neurons.of(_NEURONS))}
    listed[chosen.layer, chosen.unit] = chosen
    neurons = [listed[place] for place in sorted(listed)]
    marked = None if selection.selected(results, "neuron") is None else chosen
    blocks: list[Block] = [formulas(neurons, lesson.bits, selection.marked(results), marked)]
    if left_out := sum(chosen.network.shape[1:]) - len(neurons):
        blocks.append(paragraph(dim(f"Left out, unless one is selected: {counted(left_out, 'more neuron')}.")))
    return blocks


def m_table(results: Results) -> list[Block]:
    if results.lesson.model.network is None:
        return []
    return list(table_of_m(finished(results.ask(stepping.neuron)), results.lesson.bits))


def formula(results: Results) -> list[Block]:
    return [*formula_list(results), *m_table(results)]


_search = stage()(clause_search.search)


def clauses_found(results: Results, search: str | None = None) -> clause_search.Found:
    """By the lesson's own search, unless another is given."""
    search = results.lesson.inquiry.clause_search if search is None else search
    return results.value(_search.of(finished(results.ask(pipeline.cnf)), results.names, results.shown_entity, search))


def clause_summary(results: Results) -> str:
    found, search = clauses_found(results), results.lesson.inquiry.clause_search.strip()
    if (total := results.ask(answers.clause_count).value) is None:
        return f"The clauses that match “{search}”" if search else ""
    summary = counted(total, "clause")
    if search:
        summary = f"{len(found.order):,} of {summary} match “{search}”"
    verdict = f"{found.n_falsified:,} falsified" if found.n_falsified else "all hold"
    return f"{summary}; {verdict}, so the entity gets {labels(results)[not found.n_falsified]}"


def cnf(results: Results, most: int) -> list[Block]:
    """The clauses that the search finds. Those that the entity falsifies come first."""
    found, cnf, entity = clauses_found(results), results.value(pipeline.cnf), results.shown_entity
    if found.problem:
        raise InputError(f"the clause search is wrong: {found.problem}")
    blocks: list[Block] = [paragraph(dim(clause_summary(results)), leads=True)]
    for place, index in enumerate(found.order[:most].tolist(), start=1):
        clause = notation.clause(cnf.clause(index), results.names, entity)
        blocks.append(paragraph(clause, f"{NBSP}∧" if place < len(found.order) else ""))
    if len(found.order) > most:
        blocks.append(paragraph(dim("… and more" if entity is None else f"… {len(found.order) - most:,} more")))
    return blocks if len(cnf) else [*blocks, Paragraph("⊤")]


def every_clause(results: Results) -> list[Block]:
    """For a file with pages."""
    budget.at_most(len(clauses_found(results).order), MAX_CLAUSES, "clauses in a document")
    return cnf(results, MAX_CLAUSES)


def open_derivation(results: Results) -> tuple[Derivation, int]:
    """With the number of its open step, from 1. With none open it is the circuit's, which every model has."""
    derivation = finished(results.ask(stepping.BY_NAME[results.lesson.derivation or "circuit"]))
    return derivation, min(max(results.lesson.step, 1), len(derivation))


def step(results: Results) -> list[Block]:
    derivation, number = open_derivation(results)
    made: Step = finished(results.ask(stepping.step.of(derivation, number - 1)))
    return made.blocks(lambda diagrams: finished(results.ask(stepping.illustration.of(diagrams))))


# The questions.


def subject_player(results: Results) -> int:
    return int(results.players.player_of[results.subject])


def coalitions(results: Results) -> list[Block]:
    player, index = subject_player(results), results.lesson.index
    worked = scores.worked_score(
        finished(results.ask(shap_page.coalitions.of(player))), results.players.names, player, index
    )
    game = results.lesson.game
    focus = [Paragraph(wording.IN_FOCUS)] if game.focus else []
    return [
        Paragraph(scores.definition(index)),
        *worked,
        *focus,
        paragraph(dim(f"Distribution: {game.distribution.name}")),
    ]
