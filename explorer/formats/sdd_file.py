"""Read an SDD and its vtree in the SDD package's formats. Whatever is no SDD is refused with its line."""

from pathlib import Path

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted, located
from explorer.formats.comments import Comments, describe, names_in
from explorer.formats.node_lines import Line, lines_of, text_of
from explorer.logic.given import GivenSdd
from explorer.logic.leaves import FALSE, TRUE, from_dimacs, leaf_count
from explorer.logic.sdd import Decision, Sdd
from explorer.logic.vtree import Vtree, is_leaf
from explorer.model.model import Model
from explorer.runtime import paths

_PRIME = 2**127 - 1


def read(path: Path) -> Model:
    beside = next((each for each in map(path.with_suffix, (".vtree", ".VTREE")) if each.is_file()), None)
    if beside is None:
        raise InputError(f"an SDD needs its vtree beside it, as {path.stem}.vtree")
    with located(beside.name):
        paths.check_size(beside, budget.MAX_MODEL_BYTES)
        vtree_text = text_of(beside)
    with budget.reading():
        return from_text(text_of(path), vtree_text, path.stem)


def from_text(sdd_text: str, vtree_text: str, name: str) -> Model:
    in_vtree: Comments = []
    in_sdd: Comments = []
    with located("its vtree"):
        vtree = _vtree(vtree_text, in_vtree)
    reader = _Reader(vtree)
    _, *lines = lines_of(sdd_text, "sdd NODES", in_sdd)
    for done, line in enumerate(lines):
        if done % 20_000 == 0:
            budget.tick("Checking the SDD", done / len(lines))
        root = reader.add(line)
    comments = in_sdd if names_in(in_sdd) else in_vtree
    return describe(Model.of(GivenSdd(reader.sdd(root)), name), range(1, len(vtree.order) + 1), comments)


def _vtree(text: str, comments: Comments) -> Vtree:
    """Whatever numbers the file gives its nodes, an SDD refers to them by their places from left to right."""
    header, *lines = lines_of(text, "vtree NODES", comments)
    n = sum(line.kind == "L" for line in lines)
    budget.at_most(n, budget.MAX_FEATURES, "variables")
    nodes: dict[int, Line] = {}
    roots: set[int] = set()
    variables: set[int] = set()
    for line in lines:
        if (line.kind, len(line.fields)) not in (("L", 2), ("I", 3)):
            raise line.error("expected 'L ID VARIABLE' or 'I ID LEFT RIGHT'")
        node, *rest = line.fields
        if node in nodes:
            raise line.error(f"node {node} is defined twice")
        if line.kind == "L":
            if not 1 <= rest[0] <= n or rest[0] in variables:
                raise line.error(f"the leaves must hold the variables 1 to {n}, each once, which {rest[0]} breaks")
            variables.add(rest[0])
        else:
            for child in rest:
                if child not in roots:
                    raise line.error(f"node {child} is not defined above, or has a parent already")
                roots.remove(child)
        nodes[node] = line
        roots.add(node)
    if len(roots) != 1:
        raise header.error(f"the nodes form {len(roots)} trees, not one")

    places: dict[int, int] = {}
    stack = [(roots.pop(), False)]
    while stack:
        node, left_is_done = stack.pop()
        if left_is_done or nodes[node].kind == "L":
            places[node] = len(places)
        else:
            _, left, right = nodes[node].fields
            stack += [(right, False), (node, True), (left, False)]
    order = tuple(nodes[node].fields[1] - 1 for node in places if nodes[node].kind == "L")
    inner = (line.fields for line in lines if line.kind == "I")
    return Vtree(order, {places[node]: (places[left], places[right]) for node, left, right in inner})


class _Reader:
    """Checks each node as it comes, and keeps equal ones once.

    Primes form a partition if their indicator functions sum to 1. Below them all is checked already, so each
    indicator is a multilinear polynomial that its SDD evaluates, and we compare the sum with 1 at a random point
    modulo a large prime. By the Schwartz-Zippel lemma, a wrong node passes with a probability below 2⁻¹¹⁴.
    """

    def __init__(self, vtree: Vtree) -> None:
        self.vtree, self.first = vtree, leaf_count(len(vtree.order))
        self.spans = {node: range(node, node + 1) for node in range(0, 2 * len(vtree.order), 2)}
        for node, (left, right) in vtree.children.items():
            self.spans[node] = range(self.spans[left].start, self.spans[right].stop)
        self.numbers: dict[int, int] = {}  # ours, by the file's
        self.respects: dict[int, int] = {}
        self.decisions: dict[int, Decision] = {}
        self.unique: dict[frozenset[tuple[int, int]], int] = {}
        self.polynomials = [0, 1]
        rng = np.random.default_rng()
        for _ in vtree.order:
            x = int.from_bytes(rng.bytes(24)) % _PRIME
            self.polynomials += [(1 - x) % _PRIME, x]

    def add(self, line: Line) -> int:
        shape = line.kind, len(line.fields)
        if shape in (("F", 1), ("T", 1)):
            node = TRUE if line.kind == "T" else FALSE
        elif shape == ("L", 3):
            node = self._literal(line)
        elif line.kind == "D" and len(line.fields) >= 5:
            node = self._decision(line)
        else:
            raise line.error("expected 'F ID', 'T ID', 'L ID VTREE LITERAL' or 'D ID VTREE COUNT PRIME SUB …'")
        if line.fields[0] in self.numbers:
            raise line.error(f"node {line.fields[0]} is defined twice")
        self.numbers[line.fields[0]] = node
        return node

    def _literal(self, line: Line) -> int:
        _, vtree_node, signed = line.fields
        if not 0 < abs(signed) <= len(self.vtree.order):
            raise line.error(f"literal {signed} is out of range for {counted(len(self.vtree.order), 'variable')}")
        if vtree_node not in self.spans or self.vtree.feature(vtree_node) != abs(signed) - 1:
            raise line.error(
                f"vtree node {vtree_node} is not the leaf of variable {abs(signed)}; is the vtree its own?"
            )
        self.respects[from_dimacs(signed)] = vtree_node
        return from_dimacs(signed)

    def _decision(self, line: Line) -> int:
        _, vtree_node, count, *children = line.fields
        if len(children) != 2 * count:
            raise line.error(f"{counted(count, 'element')} promised, but {counted(len(children), 'node')} given")
        if vtree_node not in self.spans or is_leaf(vtree_node):
            raise line.error(f"{vtree_node} is no inner node of the vtree")
        for place, child in enumerate(children):
            if child not in self.numbers:
                raise line.error(f"node {child} is not defined above")
            side = self.spans[self.vtree.children[vtree_node][place % 2]]
            if self.numbers[child] > TRUE and self.respects[self.numbers[child]] not in side:
                role, where = ("prime", "left") if place % 2 == 0 else ("sub", "right")
                raise line.error(f"the {role} {child} has variables that are not {where} of vtree node {vtree_node}")
        nodes = [self.numbers[child] for child in children]
        elements = [(prime, sub) for prime, sub in zip(nodes[::2], nodes[1::2], strict=True) if prime != FALSE]
        if sum(self.polynomials[prime] for prime, _ in elements) % _PRIME != 1:
            raise line.error("the primes overlap or leave a case out; exactly one of them must hold for any entity")
        return self._trimmed(vtree_node, elements)

    def _trimmed(self, vtree_node: int, elements: list[tuple[int, int]]) -> int:
        subs = [sub for _, sub in elements]
        if len(set(subs)) == 1:
            return subs[0]
        if set(subs) == {FALSE, TRUE} and subs.count(TRUE) == 1:
            return elements[subs.index(TRUE)][0]
        key = frozenset(elements)
        if key not in self.unique:
            node = self.unique[key] = len(self.polynomials)
            self.decisions[node], self.respects[node] = (vtree_node, elements), vtree_node
            self.polynomials.append(sum(self.polynomials[p] * self.polynomials[s] for p, s in elements) % _PRIME)
        return self.unique[key]

    def sdd(self, root: int) -> Sdd:
        """Without the nodes that the root doesn't reach."""
        needed, decisions = {root}, {}
        for node, (vtree_node, elements) in reversed(self.decisions.items()):
            if node in needed:
                decisions[node] = vtree_node, elements
                needed.update(*elements)
        return Sdd.assemble(self.vtree, decisions, root)
