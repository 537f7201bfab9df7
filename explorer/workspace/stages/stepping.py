"""The derivations of a lesson, as nodes of the stage graph."""

from collections.abc import Sequence
from typing import Any

from explorer import pipeline
from explorer.errors import InputError
from explorer.formats import formula_text
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.gates import Gates
from explorer.logic.given import Formula
from explorer.logic.sdd import Sdd
from explorer.model.classifier import Classifier
from explorer.model.cnf import Cnf
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.runtime.graph import HERE, IfPossible, Node, choice, stage
from explorer.teaching import notation
from explorer.teaching.blocks import Illustration
from explorer.teaching.derivations import (
    pictures,
    to_circuit,
    to_cnf,
    to_formula,
    to_score,
    to_sdd_by_clauses,
    to_sdd_by_tree,
)
from explorer.teaching.derivations.names import Name
from explorer.teaching.derivations.step import Derivation, Step
from explorer.teaching.neuron import Neuron, first_neurons
from explorer.teaching.scores import Steps
from explorer.teaching.spans import Inline
from explorer.workspace.lesson import Lesson
from explorer.workspace.stages import shap_page, state


@stage(state.lesson)
def neuron_place(lesson: Lesson) -> tuple[int, int]:
    """The layer and unit of the selected neuron, or else of the first."""
    chosen = lesson.selection
    return (chosen.layer, chosen.index) if chosen and chosen.kind == "neuron" else (0, 0)


@stage(state.lesson.part("model.network"), state.lesson.part("model.feature_names"), neuron_place, is_answer=True)
def neuron(network: Network | None, names: Sequence[str], place: tuple[int, int]) -> Neuron:
    """Its rule, its formula and its M table all say what its d is."""
    if network is None:
        raise InputError("this model has no network behind it")
    return Neuron(network, names, *place)


@stage(neuron.part("network"), neuron.part("feature_names"))
def listed_neurons(network: Network, names: Sequence[str], most: int) -> list[Neuron]:
    """A stage, so that each keeps its formula from one entity to the next."""
    return first_neurons(network, names, most)


@stage(neuron, worker="analysis")
def formula(neuron: Neuron) -> Derivation:
    return to_formula.derive(neuron)


@stage(
    pipeline.formula,
    pipeline.cnf,
    state.names,
    IfPossible(pipeline.network),
    worker="analysis",
    time_share=1,
    is_answer=True,
)
def _cnf(formula: Gates, cnf: Cnf, names: Sequence[str], network: Network | None) -> Derivation:
    return to_cnf.derive(formula, cnf, names, network)


@stage(
    state.lesson.part("model.classifier"),
    state.lesson.part("model.feature_names"),
    worker=lambda formula, _: HERE if len(formula.gates) <= pipeline.SMALL else "analysis",
)
def _written_formula(formula: Formula, names: Sequence[str]) -> Inline:
    return notation.formula(formula_text.in_symbols(formula, names))


@choice(state.lesson.part("model.classifier"))
def written_formula(classifier: Classifier) -> Node[Inline]:
    if not isinstance(classifier, Formula):
        raise InputError("this model is not a formula")
    return _written_formula


@choice(pipeline.entry)
def cnf(entry: str) -> Node[Derivation]:
    if entry not in ("network", "formula"):
        raise InputError("this model enters the pipeline after the formula, so there is none to start from")
    return _cnf


@stage(pipeline.cnf, pipeline.sdd, state.names, worker="analysis", time_share=1, is_answer=True)
def sdd_from_cnf(cnf: Cnf, sdd: Sdd, names: Sequence[str]) -> Derivation:
    return to_sdd_by_clauses.derive(cnf, sdd, names)


@stage(pipeline.classifier, pipeline.sdd, state.names, worker="analysis", is_answer=True)
def sdd_from_tree(classifier: Classifier, sdd: Sdd, names: Sequence[str]) -> Derivation:
    return to_sdd_by_tree.derive(classifier, sdd, names)


@stage(pipeline.sdd, pipeline.circuit, state.names, worker="analysis", is_answer=True)
def circuit(sdd: Sdd, circuit: Circuit, names: Sequence[str]) -> Derivation:
    return to_circuit.derive(sdd, circuit, names)


@stage(state.lesson.part("subject"), state.focus)
def _scored_feature(subject: int, focus: Sequence[int]) -> int:
    return state.place_in_focus(subject, focus)


@stage(state.index, state.lesson.part("game.distribution.kind"), pipeline.players)
def _to_match(index: str, kind: str, players: Players) -> tuple[str, ...]:
    """How to get the chart to the paper's game: Shap, of single features that are drawn independently."""
    steps = []
    if index != "shap":
        steps.append("choose Shap")
    if kind == "background":
        steps.append("choose marginals")
    if players.groups:
        steps.append("tick “Score categories apart”")
    return tuple(steps)


@stage(pipeline.circuit, shap_page.steps.of(_scored_feature), state.names, _to_match)
def gamma_delta(circuit: Circuit, worked: Steps, names: Sequence[str], to_match: Sequence[str]) -> Derivation:
    return to_score.GammaDelta(circuit, worked, names, to_match)


BY_NAME: dict[Name, Node[Derivation]] = {
    "formula": formula,
    "cnf": cnf,
    "sdd-from-cnf": sdd_from_cnf,
    "sdd-from-tree": sdd_from_tree,
    "circuit": circuit,
    "gamma-delta": gamma_delta,
}


# One step, and its pictures. The view adds the inputs with `of`.


def _worker_for(derivation: Derivation, *_: Any) -> str:
    """The window never waits for the "stages" worker, so making the next step early delays no click."""
    return "stages" if derivation.compiles else HERE


@stage(worker=_worker_for, time_share=1)
def step(derivation: Derivation, index: int) -> Step:
    return derivation.step(index)


@stage(worker="layout")
def illustration(diagrams: Sequence[pictures.Drawn | pictures.Mapped]) -> Illustration:
    return pictures.illustration(diagrams)
