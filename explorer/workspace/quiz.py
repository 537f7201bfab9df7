"""The questions that a tour's step can ask, each with the stage that makes its key, and a student's tries at one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from explorer import pipeline, words
from explorer.errors import ExplorerError, InputError
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.gates import AND, Gates
from explorer.logic.given import Formula
from explorer.logic.sdd import Sdd
from explorer.model.classifier import Classifier
from explorer.model.distribution import Mixture
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.pipeline import Pipeline
from explorer.runtime.graph import Node, choice, stage
from explorer.teaching.neuron import Neuron
from explorer.teaching.quiz import ChoiceKey, ClickKey, FormulaKey, Key, NumberKey
from explorer.workspace import answers
from explorer.workspace.between import shown
from explorer.workspace.lesson import Question, Selection, TourStep
from explorer.workspace.stages import shap_page, state, stepping
from explorer.workspace.stages.shap_page import Scored

LABELS = ("Label 0", "Label 1")
_selection = state.lesson.part("selection")


@stage()
def _number(value: int) -> Key:
    return NumberKey(value)


@stage()
def _choice(options: tuple[str, ...], right: int) -> Key:
    if len(options) < 2:
        raise InputError("a multiple choice needs two options or more")
    return ChoiceKey(options, right)


@stage(shap_page.played_scores, pipeline.players, state.lesson.part("subject_name"))
def subject_score(scored: Scored, players: Players, name: str) -> Key:
    if name not in players.feature_names:
        raise InputError("the feature that is asked about is outside the focus")
    player = players.player_of[players.feature_names.index(name)]
    return NumberKey(float(scored.explanation.values[0, player]))


@stage(shap_page.played_scores)
def base_value(scored: Scored) -> Key:
    return NumberKey(float(scored.explanation.base_values[0]))


@stage(state.lesson.part("model.network"), _selection, is_answer=True)
def quota(network: Network | None, selection: Selection | None) -> Key:
    if not (network and selection and selection.kind == "neuron"):
        raise InputError("to ask for d, the step needs a selected neuron")
    return NumberKey(int(network.layers[selection.layer].quotas[selection.index]))


@stage(pipeline.sdd, state.entity)
def last_node(sdd: Sdd, entity: np.ndarray) -> Key:
    """The last decision on the way from the root to the entity's label."""
    path, node, last = sdd.path(entity), sdd.root, None
    while node in path:
        last, node = node, sdd.elements_of(node)[path[node]][1]
    if last is None:
        raise InputError("this SDD has no decision node to ask for")
    return ClickKey(last)


@stage(_selection)
def _selected(selection: Selection | None, kind: str) -> Key:
    if not (selection and selection.kind == kind):
        raise InputError(f"to ask about the selected {kind}, the step needs one")
    return ClickKey(selection.index)


@stage(pipeline.circuit, _selected.of("gate").part("node"), pipeline.players, state.mixture, worker="analysis")
def gate_chance(circuit: Circuit, gate: int, players: Players, mixture: Mixture) -> Key:
    """A gate's chance is the base value of the function that it computes."""
    if not 0 <= gate - circuit.first < len(circuit):
        raise InputError("the selected gate is not in this circuit")
    kind, *inputs = circuit.gate(gate)
    entity = np.zeros((1, circuit.n_features), dtype=np.uint8)
    entity[0, [group.members[0] for group in players.groups]] = 1

    def chance(node: int) -> float:
        below = Formula(Gates(circuit.n_features, circuit.table, node), circuit.own_order())
        return float(np.mean(Pipeline(below, players=players).score(entity, mixture).base))

    value, (left, right) = chance(gate), map(chance, inputs)
    if abs(value - (left * right if kind == AND else left + right)) > 1e-12:  # the features depend on each other
        return NumberKey(value)
    texts = [words.score(each, fractions=True, sign=False) for each in (left, right)]
    rule = "An ∧ multiplies its inputs' chances: {} × {}." if kind == AND else "An ∨ adds its inputs' chances: {} + {}."
    return NumberKey(value, rule.format(*texts))


@stage(worker="analysis", is_answer=True)
def _function(classifier: Classifier, names: Sequence[str], as_cnf: bool) -> Key:
    return FormulaKey.of(classifier, names, as_cnf)


@stage(stepping.neuron, worker="analysis")
def _neuron_function(neuron: Neuron, as_cnf: bool) -> Key:
    if neuron.is_score or not neuron.sources:
        raise InputError(f"{neuron.name} has no formula of its own to ask for")
    return FormulaKey.of(neuron.alone, neuron.input_names, as_cnf)


@choice(_selection)
def _formula(selection: Selection | None) -> Node[Key]:
    return _function_of(selection, as_cnf=False)


@choice(_selection)
def _cnf(selection: Selection | None) -> Node[Key]:
    return _function_of(selection, as_cnf=True)


def _function_of(selection: Selection | None, as_cnf: bool) -> Node[Key]:
    if selection and selection.kind == "neuron":
        return _neuron_function.of(as_cnf)
    return _function.of(pipeline.classifier, state.names, as_cnf)


@dataclass(frozen=True)
class Kind:
    title: str
    key: Any
    """Its stage."""
    given_as: Literal["option", "number", "formula", "node", "gate"]
    hint: str
    """For a step that has none of its own."""


KINDS: dict[Question, Kind] = {
    "choice": Kind("A multiple choice of your own", _choice, "option", "Rule out what the picture contradicts."),
    "label": Kind(
        "The entity's label",
        _choice.of(LABELS, state.label),
        "option",
        "Put the entity's values in, and work from the inputs to the output.",
    ),
    "formula": Kind(
        "A formula of the selected neuron, or else of the model",
        _formula,
        "formula",
        "List the cases that give 1, and join them with ∨.",
    ),
    "cnf": Kind(
        "A CNF of the selected neuron, or else of the model",
        _cnf,
        "formula",
        "Each clause rules out some of the entities that give 0.",
    ),
    "chance": Kind(
        "The selected gate's chance", gate_chance, "number", "Start at the leaves. Add at an ∨, and multiply at an ∧."
    ),
    "score": Kind(
        "The score of the feature last selected",
        subject_score,
        "number",
        "Take the step that this feature makes in each order, and average those.",
    ),
    "base value": Kind("The base value", base_value, "number", "It is the average when no value is known."),
    "d": Kind(
        "The selected neuron's d",
        quota,
        "number",
        "Each convenient input adds its weight, and each other takes it away. When does the sum with the bias reach 0?",
    ),
    "clauses": Kind(
        "The number of clauses", _number.of(answers.clause_count), "number", "Each bracket of the CNF is one clause."
    ),
    "models": Kind(
        "How many entities have label 1",
        _number.of(pipeline.models),
        "number",
        "Split them into cases that don't overlap. A feature that is left free doubles a case.",
    ),
    "decision nodes": Kind(
        "The number of decision nodes", _number.of(answers.decision_count), "number", "Count the circles."
    ),
    "last node": Kind(
        "A click on the last node of the entity's path",
        last_node,
        "node",
        "At each circle, take the box whose left half is true, and follow its right half.",
    ),
    "selected node": Kind(
        "A click on the node that is selected now", _selected.of("node"), "node", "Work out what each circle decides."
    ),
    "selected gate": Kind(
        "A click on the gate that is selected now", _selected.of("gate"), "gate", "Work out what each gate computes."
    ),
}


def key_to(step: TourStep) -> Node[Key]:
    """For the step's own scene, wherever the student has clicked since."""
    key = KINDS[step.ask].key
    if step.ask == "choice":
        return key.of(step.choices, step.right)
    return answers.revealed(key.given({state.lesson: shown(step.scene)}))


@dataclass(frozen=True)
class Tries:
    """How a student has fared with a question. The first wrong answer gets a hint, and the second the working."""

    wrong: int = 0
    outcome: Literal["open", "right", "shown"] = "open"
    remark: str = ""
    """On the last answer."""

    def after(self, typed: str, key: Key) -> "Tries":
        """What can't be read is not counted as wrong."""
        try:
            verdict = key.check(typed)
        except ExplorerError as error:
            return replace(self, remark=f"That can't be checked: {error}" + "." * (not str(error).endswith("?")))
        if verdict.right:
            return replace(self, outcome="right", remark="**✓ Right.**")
        return Tries(self.wrong + 1, "shown" if self.wrong else "open", f"**✗ Not quite.** {verdict.reason}".strip())

    def feedback(self, step: TourStep, key: Key | None) -> str:
        """In the notation of a caption."""
        parts = [self.remark]
        if self.outcome == "open" and self.wrong:
            parts.append(f"**Hint:** {step.hint or KINDS[step.ask].hint}")
        if self.outcome == "shown" and key:
            parts.append(f"**Answer:** {key.solution}")
        if self.outcome != "open":
            parts.append(step.working or (key.working if isinstance(key, NumberKey) else ""))
        return "\n\n".join(filter(None, parts))
