"""Whether each of the pipeline's arrows kept the function."""

from typing import Any

from explorer.errors import InputError, LimitError
from explorer.logic import equivalence
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.gates import Gates
from explorer.logic.sdd import Sdd
from explorer.model.classifier import Classifier
from explorer.model.cnf import Cnf
from explorer.pipeline import (
    circuit,
    classifier,
    cnf,
    entry,
    formula,
    sdd,
    sdd_from_cnf,
    sdd_from_network,
)
from explorer.runtime.graph import IfPossible, Node, choice, stage

SECOND_OPINION_CLAUSES = 30_000


@choice(entry)
def first_opinion(entry: str) -> Node[Sdd]:
    """The direct route, for the models that have two."""
    if entry == "cnf":
        raise InputError("a CNF has just one route")
    return sdd_from_network


@choice(first_opinion, cnf)
def second_opinion(_: Sdd, cnf: Cnf) -> Node[Sdd]:
    """The paper's route, where its clauses are few enough to be worth conjoining just for the check."""
    if len(cnf) > SECOND_OPINION_CLAUSES:
        raise LimitError(f"the CNF has more than {SECOND_OPINION_CLAUSES:,} clauses")
    return sdd_from_cnf


@stage(
    classifier,
    sdd,
    IfPossible(formula),
    IfPossible(cnf),
    IfPossible(circuit),
    IfPossible(second_opinion),
    IfPossible(first_opinion),
    worker="stages",
    after=("scores", "layout"),
)
def check(
    classifier: Classifier,
    sdd: Sdd,
    formula: Gates | None,
    cnf: Cnf | None,
    circuit: Circuit | None,
    by_cnf: Sdd | None,
    directly: Sdd | None,
) -> equivalence.Equivalence:
    """Compare every stage that is in reach with the classifier, and the two routes with each other."""
    stages: dict[str, Any] = {"formula": formula, "CNF": cnf, "SDD": sdd, "circuit": circuit}
    in_reach = {name: built for name, built in stages.items() if built is not None}
    same_sdd = by_cnf.same_as(directly) if by_cnf and directly else None
    return equivalence.check(classifier, in_reach, same_sdd)
