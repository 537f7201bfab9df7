"""The SDD and the circuit: their diagrams, the map, its steps in other orders, and the vtree."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from explorer import pipeline
from explorer.export.views import texts
from explorer.export.views.network import network_of
from explorer.export.waiting import finished
from explorer.figures.compose import Swatch, captioned, fitted
from explorer.figures.diagram import diagram
from explorer.figures.excerpt import Diagram, Excerpt, circuit_excerpt, literals_of, sdd_excerpt
from explorer.figures.folding import Folding
from explorer.figures.layout import Drawing
from explorer.figures.looks import circuit_styles, sdd_styles
from explorer.figures.map.picture import Notes, map_figure
from explorer.figures.map.places import SddMap, walk_of
from explorer.figures.scene import Figure, Scene, Size
from explorer.figures.style import Style
from explorer.figures.vtree import vtree_figure
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.sdd import Sdd
from explorer.runtime.graph import stage
from explorer.teaching import meanings, wording
from explorer.teaching.neuron import Neuron
from explorer.words import agreement
from explorer.workspace import answers, selection
from explorer.workspace.results import Results
from explorer.workspace.stages import mapping, shap_page, stepping

_PATH = Swatch("the entity's path", "text", "line")
_STEPS = "Each sideways step is one feature's contribution in this order. Shap is the mean step over all orders."
_LONGEST_IN_BRIEF = 20
"""Characters of a name."""
_MOST_GROWTH_IN_BRIEF = 1.3
_last_layouts: "WeakKeyDictionary[Diagram, dict[tuple[Sequence[str], int, bool], Drawing]]" = WeakKeyDictionary()


# Which nodes are shown, and how they look. These are stages so that each is worked out only when its arguments change.

_sdd_excerpt = stage()(sdd_excerpt)
_circuit_excerpt = stage()(circuit_excerpt)


@stage()
def _sdd_diagram(
    drawing: Drawing,
    sdd: Sdd,
    names: Sequence[str],
    entity: np.ndarray | None,
    marked: Collection[str],
    chosen: int | None,
) -> Figure:
    """The children of the chosen node have the letters by which the text beside it names them."""
    if chosen is None:
        return diagram(drawing, sdd_styles(sdd, names, entity, marked))
    return diagram(drawing, sdd_styles(sdd, names, entity, (), chosen, meanings.letters(sdd, chosen)))


@stage()
def _circuit_diagram(
    drawing: Drawing,
    circuit: Circuit,
    names: Sequence[str],
    entity: np.ndarray | None,
    marked: Collection[str],
    chosen: Collection[int],
) -> Figure:
    return diagram(drawing, circuit_styles(circuit, names, entity, () if chosen else marked, chosen))


def _wanted(results: Results, chosen: int | None) -> Sequence[int]:
    """What the selection asks to be in sight."""
    if chosen is not None:
        return [chosen]
    marked = () if selection.selected(results, "feature") is None else selection.marked(results)
    return [leaf for i, name in enumerate(results.names) if name in marked for leaf in literals_of(i)]


def sdd_part(results: Results, brief: bool = False) -> tuple[Sdd, Excerpt]:
    """With as much of it as the lesson has unfolded. In `brief` it is always the top, which stays legible on a card."""
    sdd, wanted = finished(results.ask(pipeline.sdd)), _wanted(results, selection.selected_node(results))
    folding, wanted = (Folding(), ()) if brief else (results.lesson.sdd_folding, wanted)
    return sdd, _unfolded(results, sdd, folding, results.shown_entity, wanted, brief)


def _unfolded(results: Results, sdd: Sdd, *how: Any) -> Excerpt:
    """Stubs say how many nodes they stand for only if the number of decision nodes is no secret."""
    part = results.value(_sdd_excerpt.of(sdd, *how))
    return replace(part, counted=False) if results.lesson.hidden and results.has_entity else part


def _chosen_gates(results: Results, circuit: Circuit, sdd: Sdd) -> Collection[int]:
    gate, node = selection.selected_gate(results), selection.selected_node(results)
    return {gate} if gate is not None else set() if node is None else circuit.made_for(sdd, node)


def circuit_part(results: Results) -> tuple[Circuit, Excerpt]:
    circuit, sdd = finished(results.ask(pipeline.circuit)), finished(results.ask(pipeline.sdd))
    wanted = _wanted(results, max(_chosen_gates(results, circuit, sdd), default=None))
    folding = results.lesson.circuit_folding
    return circuit, results.value(_circuit_excerpt.of(circuit, sdd, folding, results.shown_entity, wanted))


def longest_literal(names: Sequence[str]) -> int:
    return max(map(len, names)) + len("not ()")


def _laid_out(results: Results, whole: Diagram, part: Excerpt, names: Sequence[str], longest: int = 0) -> Drawing:
    """While Graphviz lays out another part of the same diagram, its last layout stands in, so that nothing blinks."""
    key = names, longest or longest_literal(names), part.counted
    job, layouts = results.ask(shap_page.drawing.of(whole, part, *key[:2])), _last_layouts.setdefault(whole, {})
    if not (job.working and key in layouts):
        layouts[key] = finished(job)
    return layouts[key]


def sdd(results: Results, brief: bool = False) -> Figure:
    """In `brief` it shows only the start of the path, and has no legend."""
    (whole, part), names, entity = sdd_part(results, brief), results.names, results.shown_entity
    drawing = _laid_out(results, whole, part, names, _LONGEST_IN_BRIEF if brief else 0)
    marked, chosen = selection.marked(results), selection.selected_node(results)
    figure = results.value(_sdd_diagram.of(drawing, whole, names, entity, marked, chosen))
    if brief:
        return Figure(_unenlarged, figure)
    if results.lesson.layout.presenting:
        return captioned(figure, _heading(part))
    ends = "⊥ is {}, and ⊤ is {}.".format(*texts.labels(results))
    return captioned(
        figure, _heading(part), [] if entity is None else [_PATH], f"{wording.READING_AN_SDD} {ends} {_count(results)}"
    )


def _heading(part: Excerpt) -> str:
    return "" if part.top is None else "A close-up of the selection, far below the root"


def _unenlarged(figure: Figure, size: Size | None, style: Style) -> Scene:
    return fitted(figure(None, style), size, style, _MOST_GROWTH_IN_BRIEF)


def _count(results: Results) -> str:
    """In the lesson's game. Under any other distribution than the uniform one, a count would be of another."""
    if results.lesson.game.distribution.kind != "uniform":
        return ""
    models = results.ask(shap_page.game_models).value
    return "" if models is None else f"⊤ is reached by {meanings.share_of(models, results.players)}."


def neuron_sdd(results: Results) -> Figure:
    """Of the selected neuron alone."""
    model = results.lesson.model
    neuron = Neuron(network_of(results), model.feature_names, *results.value(stepping.neuron_place))
    whole, names = finished(results.ask(shap_page.own_sdd.of(neuron.alone))), tuple(neuron.input_names)
    bits = neuron.inputs(results.lesson.shown_bits)
    part = _unfolded(results, whole, results.lesson.neuron_folding, bits)
    return results.value(_sdd_diagram.of(_laid_out(results, whole, part, names), whole, names, bits, (), None))


def circuit(results: Results) -> Figure:
    (whole, part), names, entity = circuit_part(results), results.names, results.shown_entity
    marked, chosen = selection.marked(results), _chosen_gates(results, whole, results.value(pipeline.sdd))
    drawing = _laid_out(results, whole, part, names)
    figure = results.value(_circuit_diagram.of(drawing, whole, names, entity, marked, chosen))
    legend = []
    if entity is not None:
        legend += [Swatch("1 for this entity", "yes", "dot"), Swatch("0", "no", "ring")]
        legend += [Swatch("a wire that carries 1", "text", "line")]
    if whole.smoothing.any():
        legend += [Swatch("added by smoothing", "dim", "dashed box")]
    return captioned(figure, _heading(part), legend)


def sdd_map(results: Results) -> Figure:
    places, whole = finished(results.ask(mapping.sdd_map)), results.value(pipeline.sdd)
    walk = None if results.shown_entity is None else walk_of(whole, places, results.entity)
    scored = results.ask(mapping.shap_scores).value if walk and walk.steps else None
    scores = dict(enumerate(scored.explanation.values[0].tolist())) if scored else {}
    chosen = selection.selected_node(results)
    marked = selection.marked(results) if chosen is None else frozenset()
    figure = Figure(map_figure, places, Notes(walk, scores, chosen, marked, texts.labels(results)))
    legend = [_PATH, Swatch("a node, larger if more entities pass", "dim", "dot")]
    if results.lesson.layout.presenting:
        return figure
    return captioned(figure, "", legend[walk is None :], _about_steps(places))


def _about_steps(places: SddMap) -> str:
    if not places.vtree.is_right_linear:
        return "This vtree has no single order of features, so each row is a vtree node and the path branches."
    if not places.turns:
        return "This order pulls a one-hot group apart, so its steps are not contributions to Shap."
    return _STEPS


def vtree(results: Results) -> Figure:
    whole, node = finished(results.ask(pipeline.sdd)), selection.selected_node(results)
    chosen = selection.selected(results, "vtree") if node is None else whole.vtree_node(node)
    figure = Figure(vtree_figure, whole.vtree, results.names, selection.marked(results), chosen)
    if results.lesson.layout.presenting:
        return figure
    return captioned(figure, note=f"A circle of the SDD has the number of its vtree node. {_comparison(results)}")


def _comparison(results: Results) -> str:
    """With the right-linear vtree."""
    if results.lesson.options.vtree != "right-linear" and results.lesson.model.network:
        distance = results.ask(shap_page.distance_on_vtree).value
        size = results.ask(answers.sdd_size.given({pipeline.sdd: pipeline.right_linear})).value
        if distance is not None and size is not None:
            return f"Right-linear it has size {size:,}, and the scores agree {agreement(distance)}."
    return ""
