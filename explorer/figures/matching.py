"""Which shape of one diagram becomes which of the next, so that a step can show nodes moving and merging."""

from collections import defaultdict
from functools import cache

from explorer.figures.graph import Graph, Shape


def counterparts(before: Graph, after: Graph) -> dict[Shape, Shape]:
    """Numbers mean nothing from one SDD to the next, so shapes are told by what they say and by what hangs from them.

    A shape that has no counterpart goes. Shapes that share one merge.
    """
    numbers: dict[tuple[object, ...], int] = {}
    old_parts, new_parts = _parts(before, numbers), _parts(after, numbers)
    old_parents, new_parents = _parents(before), _parents(after)
    alike = defaultdict(list)
    for shape in after.shapes:
        alike[_face(shape)].append(shape)
    found: dict[Shape, Shape] = {}

    def likeness(old: Shape, new: Shape) -> tuple[bool, bool, bool]:
        """Leaves are all alike, so a leaf has to be in the same place."""
        parents = {found.get(parent) for parent in old_parents[old]}
        in_same_place = bool(parents & new_parents[new]) or not (old_parents[old] or new_parents[new])
        has_same_below = old.slot is None and old_parts[old] == new_parts[new]
        return has_same_below, in_same_place, old.name == new.name and (in_same_place or old.slot is not None)

    for old in before.shapes:  # parents come first
        best = max(alike[_face(old)], key=lambda new: likeness(old, new), default=None)
        if best and any(likeness(old, best)):
            found[old] = best
    return found


def _face(shape: Shape) -> tuple[str, ...]:
    """A gate that gets its name, as "∨" becomes "g3 ∨", is still the same gate."""
    return tuple(cell.text[-1] if cell.text[-1:] in ("∨", "∧") else cell.text for cell in shape.cells)


def _parents(graph: Graph) -> dict[Shape, set[Shape]]:
    parents = defaultdict(set)
    for edge in graph.edges:
        parents[edge.head].add(edge.tail)
    return parents


def _parts(graph: Graph, numbers: dict[tuple[object, ...], int]) -> dict[Shape, int]:
    """A number for each shape with all that hangs from it. Equal parts of any two graphs get the same one."""
    children = defaultdict(list)
    for edge in graph.edges:
        children[edge.tail].append(edge.head)

    @cache
    def number(shape: Shape) -> int:
        return numbers.setdefault((_face(shape), *map(number, children[shape])), len(numbers))

    return {shape: number(shape) for shape in reversed(graph.shapes)}
