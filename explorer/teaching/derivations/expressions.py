"""Formulas as trees, the way that they are rewritten on paper."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from explorer.errors import counted
from explorer.logic.gates import AND, NOT, OR, SYMBOLS, Gates
from explorer.logic.leaves import FALSE, TRUE
from explorer.teaching import notation
from explorer.teaching.spans import Inline, bold, dim, joined, line, mark, name, unbroken

Clause = tuple[int, ...]
"""Leaves, as in `logic/leaves.py`."""
LISTED_CLAUSES = 30
MAX_LITERALS, MAX_DEPTH = 400, 100
"""Of a formula that is written out."""


@dataclass(frozen=True)
class Clauses:
    """A part that is in CNF already. A literal is one clause, ⊤ is none, and ⊥ is the empty one."""

    clauses: tuple[Clause, ...]
    marked: frozenset[int] = frozenset()
    """The places of the clauses that are shown marked."""

    @classmethod
    def of_leaf(cls, leaf: int) -> "Clauses":
        return cls({TRUE: (), FALSE: ((),)}.get(leaf, ((leaf,),)))


@dataclass(frozen=True)
class Unit:
    """A neuron, by name."""

    name: str
    layer: int
    unit: int


@dataclass(frozen=True)
class Binary:
    kind: int
    left: "Expression"
    right: "Expression"


@dataclass(frozen=True)
class Wrapped:
    """One part under a ¬, in square brackets, or marked."""

    how: str
    inner: "Expression"


Expression = Clauses | Unit | Binary | Wrapped
NEGATED, BRACKETED, MARKED = "negated", "bracketed", "marked"


def from_gates(gates: Gates, node: int, leaf: Callable[[int], Expression], swap_ors: bool = False) -> Expression:
    """Shared gates are written out each time. Ask `is_writable` first."""
    if node < gates.first:
        return leaf(node)
    kind, left, right = gates.gate(node)
    if kind == NOT:
        return Wrapped(NEGATED, from_gates(gates, left, leaf, swap_ors))
    if kind == OR and swap_ors:
        left, right = right, left
    return Binary(kind, from_gates(gates, left, leaf, swap_ors), from_gates(gates, right, leaf, swap_ors))


def written_length(gates: Gates, leaf_length: Callable[[int], int] = lambda leaf: 1) -> int:
    """How many literals the formula has when nothing is shared."""
    lengths = [leaf_length(leaf) for leaf in range(gates.first)]
    for _, kind, left, right in gates.gates():
        lengths.append(lengths[left] if kind == NOT else lengths[left] + lengths[right])
    return lengths[gates.root]


def depth(gates: Gates) -> int:
    depths = [0] * gates.first
    for _, _, left, right in gates.gates():
        depths.append(1 + max(depths[left], depths[right]))
    return depths[gates.root]


def is_writable(gates: Gates) -> bool:
    return written_length(gates) <= MAX_LITERALS and depth(gates) <= MAX_DEPTH


def parts(expression: Expression) -> Iterator[Expression]:
    """Innermost first, and from left to right."""
    if isinstance(expression, Binary):
        yield from parts(expression.left)
        yield from parts(expression.right)
    elif isinstance(expression, Wrapped):
        yield from parts(expression.inner)
    yield expression


def rewritten(expression: Expression, rule: Callable[[Expression], Expression]) -> Expression:
    """With the rule applied to every part, innermost first."""
    if isinstance(expression, Binary):
        expression = Binary(expression.kind, rewritten(expression.left, rule), rewritten(expression.right, rule))
    elif isinstance(expression, Wrapped):
        expression = Wrapped(expression.how, rewritten(expression.inner, rule))
    return rule(expression)


def replaced(expression: Expression, old: Expression, new: Expression) -> Expression:
    """Wherever the old part occurs."""
    if expression == old:
        return new
    if isinstance(expression, Binary):
        return Binary(expression.kind, replaced(expression.left, old, new), replaced(expression.right, old, new))
    if isinstance(expression, Wrapped):
        return Wrapped(expression.how, replaced(expression.inner, old, new))
    return expression


def written(expression: Expression, names: Sequence[str], within: int | None = None) -> Inline:
    """`within` is the kind of gate that it is an input of, which decides on parentheses."""
    match expression:
        case Unit():
            return name(expression.name)
        case Clauses():
            return _written_clauses(expression, names, within)
        case Binary(kind, left, right):
            parts = written(left, names, kind), f" {SYMBOLS[kind]} ", written(right, names, kind)
            return line(*parts) if within in (None, kind) else unbroken("(", *parts, ")")
        case Wrapped(how, inner):
            if how == MARKED:
                return mark(written(inner, names, within))
            if how == BRACKETED:
                return line(bold("["), written(inner, names), bold("]"))
            return line("¬", written(inner, names, NOT))


def written_gates(gates: Gates, names: Sequence[str]) -> Inline:
    if not is_writable(gates):
        return f"The formula has {counted(len(gates), 'gate')}, too many to write out."
    return written(from_gates(gates, gates.root, Clauses.of_leaf), names)


def _written_clauses(part: Clauses, names: Sequence[str], within: int | None) -> Inline:
    is_conjunction = len(part.clauses) > 1
    around_clause = AND if is_conjunction else within
    texts = []
    for place, clause in enumerate(part.clauses[:LISTED_CLAUSES]):
        text = joined(" ∨ ", [notation.leaf(leaf, names) for leaf in clause] or ["⊥"])
        if len(clause) > 1 and around_clause not in (None, OR):
            text = unbroken("(", text, ")")
        texts.append(mark(text) if place in part.marked else text)
    if len(part.clauses) > LISTED_CLAUSES:
        texts.append(dim(f"… {len(part.clauses) - LISTED_CLAUSES:,} more"))
    text = joined(" ∧ ", texts or ["⊤"])
    return unbroken("(", text, ")") if is_conjunction and within not in (None, AND) else text
