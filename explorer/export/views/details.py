"""What an inspector says about the selected neuron, clause, node or gate.

While the answers are hidden, a view that would give one away sets the task instead.
"""

from collections.abc import Callable

from explorer import pipeline
from explorer.export.views import texts
from explorer.model import editing
from explorer.runtime.evaluator import Hidden
from explorer.runtime.graph import stage
from explorer.teaching import meanings, wording
from explorer.teaching.blocks import Block, Heading, Paragraph, paragraph
from explorer.teaching.spans import bold, dim
from explorer.words import percent
from explorer.workspace import selection
from explorer.workspace.results import Results
from explorer.workspace.stages import mapping, shap_page

_WIDEST_TABLE = 8
"""Of weights, in inputs."""
_of_node, _of_gate = stage()(meanings.of_node), stage()(meanings.of_gate)


def _unless_hidden(view: Callable[[Results], list[Block]], results: Results, *task: Block) -> list[Block]:
    try:
        return view(results)
    except Hidden:
        return [Heading("Work it out"), *task, paragraph(dim("The answers are hidden for the exercise."))]


def neuron_rule(results: Results) -> list[Block]:
    return _unless_hidden(texts.neuron_rule, results, Paragraph(wording.ASK_D))


def formulas(results: Results) -> list[Block]:
    task: list[Block] = [Paragraph(wording.ASK_D), Paragraph("Then write each neuron as a formula over its inputs.")]
    network = results.lesson.model.network
    if results.lesson.hidden and network and max(network.shape) <= _WIDEST_TABLE and editing.is_reshapable(network):
        task += wording.weight_tables(network, results.lesson.model.feature_names)
    return _unless_hidden(texts.formula_list, results, *task)


def clause(results: Results) -> list[Block]:
    if (chosen := selection.selected_clause(results)) is None:
        return []
    literals = results.value(pipeline.cnf).clause(chosen)
    return meanings.of_clause(literals, results.players, results.shown_entity, texts.labels(results))


def node(results: Results) -> list[Block]:
    if (chosen := selection.selected_node(results)) is None:
        return []
    sdd = results.value(pipeline.sdd)
    blocks = list(results.value(_of_node.of(sdd, chosen, results.names, results.shown_entity)))
    if extent := results.ask(shap_page.node_extent.of(chosen)).value:
        blocks.append(extent)
    places = results.ask(mapping.sdd_map).value
    if places is not None and places.flow[chosen] > 0:
        passing, chance = (percent(float(share[chosen])) for share in (places.flow, places.probability))
        about = "About " if places.estimated else ""
        sentence = f" of the entities come here, and from here the chance of {texts.labels(results)[1]} is "
        blocks.append(paragraph(about, bold(passing), sentence, bold(chance), "."))
    return blocks


def gate(results: Results) -> list[Block]:
    if (chosen := selection.selected_gate(results)) is None:
        return []
    return results.value(_of_gate.of(results.value(pipeline.circuit), chosen, results.names, results.shown_entity))
