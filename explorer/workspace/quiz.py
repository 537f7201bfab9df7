"""The questions that a tour's step can ask, each with the stage that answers it."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from explorer import pipeline
from explorer.errors import InputError
from explorer.logic.sdd import Sdd
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.runtime.graph import Node, stage
from explorer.workspace import answers
from explorer.workspace.lesson import Question, Selection, TourStep
from explorer.workspace.stages import shap_page, state
from explorer.workspace.stages.shap_page import Scored

_selection = state.lesson.part("selection")


@stage(shap_page.scores, pipeline.players, state.lesson.part("subject_name"))
def subject_score(scored: Scored, players: Players, name: str) -> float:
    if name not in players.feature_names:
        raise InputError("the feature that is asked about is outside the focus")
    feature = players.feature_names.index(name)
    player = next(k for k, members in enumerate(players.members) if feature in members)
    return float(scored.explanation.values[0, player])


@stage(shap_page.scores)
def base_value(scored: Scored) -> float:
    return float(scored.explanation.base_values[0])


@stage(state.lesson.part("model.network"), _selection, is_answer=True)
def quota(network: Network | None, selection: Selection | None) -> int:
    if not (network and selection and selection.kind == "neuron"):
        raise InputError("to ask for d, the step needs a selected neuron")
    return int(network.layers[selection.layer].quotas[selection.index])


@stage(pipeline.sdd, state.entity)
def last_node(sdd: Sdd, entity: np.ndarray) -> int:
    """The last decision on the way from the root to the entity's label."""
    path, node, last = sdd.path(entity), sdd.root, None
    while node in path:
        last, node = node, sdd.elements_of(node)[path[node]][1]
    if last is None:
        raise InputError("this SDD has no decision node to ask for")
    return last


@stage(_selection)
def selected_node(selection: Selection | None) -> int:
    if not (selection and selection.kind == "node"):
        raise InputError("to ask for the selected node, the step needs one")
    return selection.index


@dataclass(frozen=True)
class Kind:
    title: str
    answer: Node[Any]
    given_as: Literal["label", "number", "node"]


KINDS: dict[Question, Kind] = {
    "label": Kind("The entity's label", state.label, "label"),
    "score": Kind("The score of the feature last selected", subject_score, "number"),
    "base value": Kind("The base value", base_value, "number"),
    "d": Kind("The selected neuron's d", quota, "number"),
    "clauses": Kind("The number of clauses", answers.clause_count, "number"),
    "models": Kind("How many entities have label 1", pipeline.models, "number"),
    "decision nodes": Kind("The number of decision nodes", answers.decision_count, "number"),
    "last node": Kind("The last node on the entity's path", last_node, "node"),
    "selected node": Kind("The node that is selected now", selected_node, "node"),
}


def answer_to(step: TourStep) -> Node[Any]:
    """For the step's own scene, wherever the student has clicked since."""
    return answers.revealed(KINDS[step.ask].answer.given({state.lesson: step.scene}))
