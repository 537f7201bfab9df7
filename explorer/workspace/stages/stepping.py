"""The derivations of a lesson, as nodes of the stage graph."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer import budget, pipeline
from explorer.errors import InputError
from explorer.formats import formula_text
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.gates import Gates
from explorer.logic.given import Formula
from explorer.logic.sdd import Sdd
from explorer.model.classifier import Classifier
from explorer.model.cnf import Cnf
from explorer.model.distribution import Mixture
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.runtime.graph import HERE, Choice, IfPossible, Node, choice, stage
from explorer.shap.explanation import Explanation
from explorer.teaching import notation, wording
from explorer.teaching.blocks import paragraph
from explorer.teaching.derivations import (
    chances,
    coalitions,
    cuts,
    one_apply,
    pictures,
    to_circuit,
    to_cnf,
    to_formula,
    to_score,
    to_sdd_by_clauses,
    to_sdd_by_tree,
)
from explorer.teaching.derivations.names import Name
from explorer.teaching.derivations.passes import Draw
from explorer.teaching.derivations.step import Derivation, Noted, step_at
from explorer.teaching.neuron import Neuron, first_neurons
from explorer.teaching.spans import Inline, dim
from explorer.workspace.lesson import Lesson
from explorer.workspace.stages import shap_page, state

_CNF_UP_TO = 16
"""Features."""


@stage(state.lesson.part("model"), state.class_index)
def labels(model: Model, class_index: int) -> wording.Labels:
    return wording.labels_of(model, class_index)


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
    labels,
    worker="analysis",
    time_share=1,
    is_answer=True,
)
def _cnf(formula: Gates, cnf: Cnf, names: Sequence[str], network: Network | None, labels: wording.Labels) -> Derivation:
    return to_cnf.derive(formula, cnf, names, network, labels)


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


@stage(pipeline.cnf, pipeline.sdd, pipeline.players, labels, worker="analysis", time_share=1, is_answer=True)
def sdd_from_cnf(cnf: Cnf, sdd: Sdd, players: Players, labels: wording.Labels) -> Derivation:
    return to_sdd_by_clauses.derive(cnf, sdd, players.feature_names, labels, has_groups=bool(players.groups))


@stage(pipeline.classifier, pipeline.sdd, state.names, labels, worker="analysis", is_answer=True)
def sdd_from_tree(classifier: Classifier, sdd: Sdd, names: Sequence[str], labels: wording.Labels) -> Derivation:
    return to_sdd_by_tree.derive(classifier, sdd, names, labels)


@stage(pipeline.sdd, pipeline.circuit, state.names, worker="analysis", is_answer=True)
def circuit(sdd: Sdd, circuit: Circuit, names: Sequence[str]) -> Derivation:
    return to_circuit.derive(sdd, circuit, names)


_right_linear = pipeline.game_sdd.given({pipeline.route: "direct", pipeline.vtree_kind: "right-linear"})
_in_usual_order = IfPossible(_right_linear.given({pipeline.chosen_order: None}))


@stage(_right_linear, _in_usual_order, pipeline.classifier, pipeline.players, worker="analysis", is_answer=True)
def by_cuts(sdd: Sdd, usual: Sdd | None, classifier: Classifier, players: Players) -> Derivation:
    return cuts.derive(sdd, usual, classifier, players)


@stage(pipeline.cnf, pipeline.sdd, state.names, worker="analysis", time_share=1, is_answer=True)
def _by_apply(cnf: Cnf, sdd: Sdd, names: Sequence[str]) -> Derivation:
    return one_apply.derive(cnf, sdd, names)


@choice(pipeline.classifier)
def by_apply(classifier: Classifier) -> Node[Derivation]:
    """It refuses before the CNF is built."""
    budget.at_most(classifier.n_features, one_apply.MAX_FEATURES, "features in a worked apply")
    return _by_apply


# The passes up the circuit. They play the game that the chart plays.


_GAME = pipeline.game_circuit, pipeline.players, state.mixture, labels, state.distribution_name


@stage(*_GAME, worker="analysis")
def draw(circuit: Circuit, players: Players, mixture: Mixture, labels: wording.Labels, distribution: str) -> Draw:
    return Draw.of(circuit, players, mixture, labels, distribution)


@stage(pipeline.players, state.entity)
def _entity(players: Players, entity: np.ndarray) -> list[int]:
    """Its value for each variable."""
    players.check(entity[None])
    return players.encode(entity[None])[0].tolist()


@choice(pipeline.classifier)
def _cnf_in_reach(classifier: Classifier) -> Node[Cnf | None]:
    """The steps don't wait for a CNF that may take long."""
    is_quick = classifier.n_features <= _CNF_UP_TO or classifier.enters_at == "cnf"
    return IfPossible(pipeline.cnf) if is_quick else _no_cnf


@stage()
def _no_cnf() -> Cnf | None:
    return None


@stage(pipeline.game_circuit, pipeline.gates, _cnf_in_reach, draw, state.mixture, worker="analysis", time_share=1)
def by_chances(circuit: Circuit, formula: Gates, cnf: Cnf | None, draw: Draw, mixture: Mixture) -> Derivation:
    mean = float(mixture.shares @ circuit.predict(mixture.rows.astype(np.uint8))) if draw.n_rows > 1 else None
    return chances.derive(circuit, formula, cnf, draw, mean)


_scores = shap_page.scores.part("explanation")


@stage(pipeline.game_circuit, draw, _entity, _scores.given({state.index: "shap"}), worker="analysis", time_share=1)
def by_coalitions(circuit: Circuit, draw: Draw, e: Sequence[int], shap: Explanation) -> Derivation:
    return coalitions.derive(circuit, draw, e, shap.values[0].tolist(), float(shap.base_values[0]))


@stage(state.lesson.part("subject"), state.focus, pipeline.players)
def _scored_player(subject: int, focus: Sequence[int], players: Players) -> int:
    return int(players.player_of[state.place_in_focus(subject, focus)])


@stage(*_GAME, _entity, _scored_player, state.index, _scores, worker="analysis", time_share=1)
def gamma_delta(
    circuit: Circuit,
    players: Players,
    mixture: Mixture,
    labels: wording.Labels,
    distribution: str,
    e: Sequence[int],
    player: int,
    index: str,
    scores: Explanation,
) -> Derivation:
    """Of a background, it takes a row in which the player has another value, since the others add nothing."""
    own = list(players.members[player])
    row = int((mixture.rows[:, own] != np.array(e)[own]).any(axis=1).argmax())
    draw = Draw.of(circuit, players, mixture, labels, distribution, row)
    return to_score.GammaDelta(circuit, draw, e, player, index, float(scores.values[0, player]))


@stage()
def _with_note(derivation: Derivation) -> Derivation:
    return Noted(derivation, paragraph(dim(wording.OF_THE_LABEL)))


def _of_the_label(node: Node[Derivation]) -> Node[Derivation]:
    """A circuit computes the label, so the steps say so where the charts explain something else."""
    noted = _with_note.of(node)
    return Choice(lambda output: noted if output == "score" else node, (state.model_output,))


BY_NAME: dict[Name, Node[Derivation]] = {
    "formula": formula,
    "cnf": cnf,
    "sdd-from-cnf": sdd_from_cnf,
    "sdd-from-tree": sdd_from_tree,
    "cuts": by_cuts,
    "apply": by_apply,
    "circuit": circuit,
    "chances": by_chances,
    "coalitions": _of_the_label(by_coalitions),
    "gamma-delta": _of_the_label(gamma_delta),
}


# One step, and its pictures. The view adds the inputs with `of`.


def _worker_for(derivation: Derivation, *_: Any) -> str:
    """The window never waits for the "stages" worker, so making the next step early delays no click."""
    return "stages" if derivation.compiles else HERE


# Their functions live elsewhere, so that these two workers need not import every derivation.
step = stage(worker=_worker_for, time_share=1)(step_at)
illustration = stage(worker="layout")(pictures.illustration)
