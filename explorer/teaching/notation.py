"""Literals and clauses as they are written. With an entity, each literal has the look of its truth."""

import re
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from explorer.logic.leaves import TRUE, feature_of, from_dimacs, holds, leaf_text
from explorer.model.cnf import Cnf
from explorer.teaching.spans import Inline, dim, joined, line, mark, name, truth, unbroken

MOST_CLAUSES = 400
_LONGEST_FORMULA = 20_000
"""Characters."""


def leaf(node: int, names: Sequence[str], entity: np.ndarray | None = None, marked: Collection[str] = ()) -> Inline:
    text = name(leaf_text(node, names))
    if node > TRUE and names[feature_of(node)] in marked:
        text = mark(text)
    return text if entity is None else truth(holds(node, entity), text)


def leaves_of(literals: Iterable[int]) -> list[int]:
    """From DIMACS literals."""
    return [from_dimacs(signed) for signed in sorted(literals, key=abs)]


def clause(literals: Iterable[int], names: Sequence[str], entity: np.ndarray | None = None) -> Inline:
    return unbroken("(", joined(" ∨ ", [leaf(node, names, entity) for node in leaves_of(literals)] or ["⊥"]), ")")


def clauses(
    cnf: Cnf, names: Sequence[str], entity: np.ndarray | None = None, most: int = MOST_CLAUSES, between: str = " ∧ "
) -> Inline:
    """Those past the first `most` are only counted."""
    texts = [clause(cnf.clause(k), names, entity) for k in range(min(len(cnf), most))]
    if len(cnf) > most:
        texts.append(dim(f"… {len(cnf) - most:,} more"))
    return joined(between, texts or ["⊤"])


def formula(text: str) -> Inline:
    """One that was typed, once its operators are symbols."""
    if len(text) > _LONGEST_FORMULA:
        return line(formula(text[:_LONGEST_FORMULA]), dim(" … and more, too long to write out"))
    return line(*(name(part) if part.isalnum() else part for part in re.split(r"(\w+)", text)))


def coalition(members: Iterable[int], names: Sequence[str]) -> Inline:
    return line("{", joined(", ", (name(names[i]) for i in members)), "}")
