"""Find a CNF's clauses by their literals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.errors import ExplorerError
from explorer.formats import query_text
from explorer.formats.query_text import Term, plain
from explorer.logic.leaves import negation_text
from explorer.model.cnf import Cnf


@dataclass(frozen=True, eq=False)
class Found:
    order: np.ndarray
    """The clauses that match, with those that the entity falsifies first."""
    n_falsified: int
    """Of all the clauses."""
    problem: str = ""
    """What is wrong with the query."""


def search(cnf: Cnf, names: Sequence[str], entity: np.ndarray | None, text: str) -> Found:
    falsified = np.zeros(len(cnf), dtype=bool) if entity is None else cnf.falsified(entity[None])[0]
    try:
        found = np.flatnonzero(matching(cnf, names, text))
    except ExplorerError as error:
        return Found(np.empty(0, dtype=int), int(falsified.sum()), query_text.complaint(error))
    return Found(found[np.argsort(~falsified[found], kind="stable")], int(falsified.sum()))


def matching(cnf: Cnf, names: Sequence[str], text: str) -> np.ndarray:
    """Which clauses match a query, in which a literal stands for "the clause has it".

    Part of a name stands for any literal that shows it, and its negation for the negative ones.
    """
    if not text.strip():
        return np.ones(len(cnf), dtype=bool)
    query = query_text.parse(text, names)

    def has(operand: int | Term, positive: bool) -> np.ndarray:
        if isinstance(operand, int):
            return cnf.signs[:, operand] == (1 if positive else -1)
        part = plain(operand.subject)
        named = [i for i, name in enumerate(names) if part in plain(name)]
        negated = [i for i, name in enumerate(names) if part in plain(name) or part in plain(negation_text(name))]
        if not negated:
            raise query.unknown(operand)
        found: np.ndarray = np.any(cnf.signs[:, negated] < 0, axis=1)
        return found | np.any(cnf.signs[:, named] > 0, axis=1) if positive else found

    return query.select(len(cnf), has)
