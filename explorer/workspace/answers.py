"""Hide the answers: the label, the predicted class, the scores, and whatever else a tour can ask for.

A stage that is declared with `is_answer` is refused while the lesson is hidden, and so is every stage that reads it.
The entity and the distribution are declared so, which covers each question about them without anyone thinking of it.
The CNF and the SDD stay in sight, so a view takes their sizes from here, and doesn't count for itself.
"""

from typing import TypeVar

import numpy as np

from explorer import pipeline
from explorer.errors import InputError
from explorer.logic.gates import Gates
from explorer.logic.sdd import Sdd
from explorer.model.classifier import Classifier
from explorer.model.cnf import Cnf
from explorer.model.entities import EntityTable, all_entities
from explorer.runtime.graph import Node, hiding, stage
from explorer.workspace.stages import state

T = TypeVar("T")


def revealed(node: Node[T]) -> Node[T]:
    """For checking a student's answer."""
    return node.given({hiding: False})


@stage(state.lesson.part("model.classifier"), state.lesson.part("entity"), is_answer=True)
def predicted_class(classifier: Classifier, entity: tuple[int, ...]) -> int:
    return int(classifier.predict(np.array([entity], dtype=np.uint8))[0])


@stage(state.lesson.part("table"), state.lesson.part("row"), is_answer=True)
def true_class(table: EntityTable | None, row: int) -> int:
    if table is None or table.classes is None or table.classes[row] < 0:
        raise InputError("this row has no true class")
    return int(table.classes[row])


@stage(state.lesson.part("model.classifier"), is_answer=True)
def truth_table(classifier: Classifier) -> list[int]:
    """The label of every entity, for a model with few features."""
    return classifier.predict(all_entities(classifier.n_features)).tolist()


@stage(pipeline.cnf, is_answer=True)
def clause_count(cnf: Cnf) -> int:
    return len(cnf)


@stage(pipeline.sdd, is_answer=True)
def decision_count(sdd: Sdd) -> int:
    return sdd.n_decisions


@stage(pipeline.sdd, is_answer=True)
def sdd_size(sdd: Sdd) -> int:
    """On a right-linear vtree it is twice the number of decision nodes."""
    return sdd.size


@stage(pipeline.circuit)
def gate_count(circuit: Gates) -> int:
    """It gives nothing away."""
    return len(circuit)
