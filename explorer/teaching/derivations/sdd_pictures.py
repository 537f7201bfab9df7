"""An SDD in a step: drawn whole while it is small, and as its map once it is not."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from explorer.figures.excerpt import Excerpt, excerpt
from explorer.figures.folding import Folding
from explorer.figures.graph import graph_of
from explorer.figures.looks import Look
from explorer.logic.sdd import Sdd
from explorer.teaching.derivations.pictures import Drawn, Mapped
from explorer.teaching.derivations.step import AFTER, BEFORE

DRAWN_UP_TO = 24
"""Elements. Two such diagrams are still legible on one page."""
_WIDEST = 5


def whole(title: str, sdd: Sdd, names: Sequence[str], marked: Collection[int] = ()) -> Drawn:
    return _drawn(title, sdd, excerpt(sdd, Folding(), {}, sdd.size, 0), names, marked)


def whole_or_map(title: str, sdd: Sdd, names: Sequence[str]) -> Drawn | Mapped:
    return whole(title, sdd, names) if sdd.size <= DRAWN_UP_TO else Mapped(title, sdd, names)


def moved_to(goal: Sdd) -> str:
    return f"Last, the same function moves to the chosen vtree, where its SDD has size {goal.size:,}."


def one_node(title: str, sdd: Sdd, names: Sequence[str], node: int) -> Drawn:
    slots = tuple(range(min(_WIDEST, len(sdd.elements_of(node)))))
    return _drawn(title, replace(sdd, root=node), Excerpt({node: slots}), names, {node})


def _drawn(title: str, sdd: Sdd, part: Excerpt, names: Sequence[str], marked: Collection[int]) -> Drawn:
    """A marked decision node has its circle and its elements marked."""
    return Drawn.of(title, graph_of(sdd, part, names), lambda shape, _: Look(marked=shape.node in marked))


def before_and_after(before: Sdd, after: Sdd, names: Sequence[str]) -> tuple[Drawn, Drawn]:
    """Two SDDs on one vtree, each with the elements marked that the other doesn't have."""
    numbers: dict[frozenset[tuple[int, int]], int] = {}

    def canonical(sdd: Sdd) -> dict[tuple[int, int | None], tuple[int, int]]:
        """Each element by its node and slot, in numbers that both share: equal functions have equal elements."""
        number = list(range(sdd.first))
        elements: dict[tuple[int, int | None], tuple[int, int]] = {}
        for node in range(sdd.first, sdd.first + sdd.n_decisions):
            own = [(number[prime], number[sub]) for prime, sub in sdd.elements_of(node)]
            number.append(numbers.setdefault(frozenset(own), sdd.first + len(numbers)))
            elements |= {(node, slot): element for slot, element in enumerate(own)}
        return elements or {(sdd.root, 0): (sdd.root, sdd.root)}  # a lone leaf is drawn as one box

    def drawn(title: str, sdd: Sdd, other: Sdd) -> Drawn:
        shared = set(canonical(other).values())
        only_here = {place for place, element in canonical(sdd).items() if element not in shared}
        graph = whole(title, sdd, names).graph
        return Drawn.of(title, graph, lambda shape, _: Look(marked=(shape.node, shape.slot) in only_here))

    return drawn(BEFORE, before, after), drawn(AFTER, after, before)
