"""SDD → circuit: gates as they come, constants out, fan-in 2, and smoothing."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from explorer import budget
from explorer.errors import counted
from explorer.figures.graph import Cell, Edge, Graph, Shape, leaf_cell
from explorer.figures.looks import Look
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.gates import AND, OR, SYMBOLS, features_in
from explorer.logic.leaves import FALSE, TRUE, literal
from explorer.logic.sdd import Sdd
from explorer.teaching import notation
from explorer.teaching.derivations import sdd_pictures
from explorer.teaching.derivations.pictures import Drawn
from explorer.teaching.derivations.step import AFTER, BEFORE, Derivation, Listed, Step
from explorer.teaching.spans import Inline, bold, line, listing, name

MAX_ELEMENTS = 50_000
WHOLE_UP_TO = 8
"""Elements. Of a larger SDD's circuit, each picture shows the place where the step happens."""
ONE_BY_ONE_UP_TO = 12
"""Decision nodes, or places to smooth. Of more, one is shown and the others are counted."""
_LONGEST_NAME = 20
_NEARBY = 5
"""Gates in the picture of one place."""


@dataclass
class Draft:
    """A circuit in the making, whose gates may have any number of inputs. Numbers that aren't gates are leaves."""

    root: int
    gates: dict[int, tuple[int, tuple[int, ...]]] = field(default_factory=dict)
    """Each gate's kind and inputs."""
    circuit: Circuit | None = None
    """The finished circuit, once the gates are some of its own and have their names."""

    def below(self, tops: Iterable[int], most: int | None = None) -> list[int]:
        """The gates from these down, breadth first."""
        found: dict[int, None] = {}
        queue = list(tops)
        for gate in queue:
            if gate in self.gates and gate not in found and (most is None or len(found) < most):
                found[gate] = None
                queue += self.gates[gate][1]
        return list(found)

    def lowest(self, kind: int) -> int | None:
        return min((gate for gate, (own, _) in self.gates.items() if own == kind), default=None)

    def trimmed(self) -> "Draft":
        """Without the gates that the root doesn't use."""
        return Draft(self.root, {gate: self.gates[gate] for gate in self.below([self.root])}, self.circuit)


def as_they_come(sdd: Sdd) -> Draft:
    """An ∨ for each decision node, under its number, and an ∧ for each distinct element."""
    draft = Draft(sdd.root)
    ands: dict[tuple[int, ...], int] = {}
    for node in range(sdd.first, sdd.first + sdd.n_decisions):
        inputs = []
        for element in map(tuple, sdd.elements_of(node)):
            inputs.append(ands.setdefault(element, sdd.first + sdd.n_decisions + len(ands)))
            draft.gates[inputs[-1]] = AND, element
        draft.gates[node] = OR, tuple(inputs)
    return draft


def without_constants(draft: Draft) -> tuple[Draft, dict[int, int]]:
    """p ∧ ⊥ is ⊥, p ∧ ⊤ is p, and an ∨ ignores ⊥. Also returns what each gate has become."""
    gates: dict[int, tuple[int, tuple[int, ...]]] = {}
    becomes: dict[int, int] = {}
    for gate, (kind, old_inputs) in draft.gates.items():  # inputs come before their gates
        inputs = [becomes.get(node, node) for node in old_inputs]
        kept = tuple(node for node in inputs if node not in (TRUE, FALSE))
        if kind == AND and FALSE in inputs:
            becomes[gate] = FALSE
        elif len(kept) == 1:
            becomes[gate] = kept[0]
        else:
            becomes[gate], gates[gate] = gate, (kind, kept)
    return Draft(becomes.get(draft.root, draft.root), gates).trimmed(), becomes


def places_to_smooth(circuit: Circuit) -> list[int]:
    """The gates g ∧ (x ∨ ¬x) ∧ … that smoothing put in the place of a gate g."""
    used_by_others = np.append(circuit.table[~circuit.smoothing, 1:], circuit.root)
    return np.intersect1d(used_by_others, circuit.first + np.flatnonzero(circuit.smoothing)).tolist()


def partly_smoothed(circuit: Circuit, undone: Collection[int]) -> Draft:
    """The circuit, with these of its `places_to_smooth` left as they were."""

    def node(number: int) -> int:
        if number not in undone:
            return number
        kind, left, _ = circuit.gate(number)
        is_all_tautology = kind == OR or circuit.is_smoothing(left)  # the SDD is ⊤
        return TRUE if is_all_tautology else left

    gates = {gate: (kind, (node(left), node(right))) for gate, kind, left, right in circuit.gates()}
    return Draft(node(circuit.root), dict(gates), circuit).trimmed()


def derive(sdd: Sdd, circuit: Circuit, names: Sequence[str]) -> Derivation:
    budget.at_most(sdd.size, MAX_ELEMENTS, "SDD elements to step through")
    artist = _Artist(names, is_whole=sdd.size <= WHOLE_UP_TO)
    raw = as_they_come(sdd)
    plain, becomes = without_constants(raw)
    places = places_to_smooth(circuit)
    binary = partly_smoothed(circuit, set(places))
    steps = [_the_sdd(sdd, names), *_gates_as_they_come(sdd, raw, artist)]
    steps += _constants_out(raw, plain, becomes, artist)
    steps.append(_fan_in_two(sdd, plain, binary, circuit, artist))
    steps += _smoothing(circuit, places, artist)
    caption = line(
        *("That is the ", bold("dDBC"), f", with {counted(len(circuit), 'gate')}: "),
        *(bold("deterministic"), " (an ∨'s inputs exclude each other), "),
        *(bold("decomposable"), " (an ∧'s inputs share no feature) and ", bold("smooth"), "."),
    )
    return Listed([*steps, Step(caption, (artist.draw("The circuit", partly_smoothed(circuit, ()), circuit.root),))])


def _the_sdd(sdd: Sdd, names: Sequence[str]) -> Step:
    box, node = line("A box means ", bold("prime ∧ sub")), line("a decision node means the ", bold("∨"))
    caption = line("An SDD is a circuit in shorthand. ", box, ", and ", node, " of its boxes.")
    return Step(caption, (sdd_pictures.whole_or_map("The SDD", sdd, names),))


def _gates_as_they_come(sdd: Sdd, raw: Draft, artist: "_Artist") -> list[Step]:
    nodes = range(sdd.first, sdd.first + sdd.n_decisions)
    is_one_by_one = len(nodes) <= ONE_BY_ONE_UP_TO
    steps = []
    for node in nodes if is_one_by_one else [sdd.root]:
        own = [node, *raw.gates[node][1]]
        if is_one_by_one:
            others = f"That is node {node - sdd.first + 1} of {len(nodes)}, from the bottom up."
        else:
            others = f"So do all {len(nodes):,} of them, which makes {len(raw.gates):,} gates."
        gates = line("an ", bold("∨"), ", with an ", bold("∧"), f" for each of its {len(own) - 1} boxes")
        caption = line("The marked decision node becomes ", gates, ". ", others)
        if artist.is_whole:
            before = sdd_pictures.whole("The SDD", sdd, artist.names, {node})
            after = artist.drawn("The gates so far", raw, raw.below(range(sdd.first, node + 1)), own)
        else:
            before = sdd_pictures.one_node("In the SDD", sdd, artist.names, node)
            after = artist.drawn("As gates", raw, own[: _NEARBY + 1], own)
        steps.append(Step(caption, (before, after)))
    return steps


def _constants_out(raw: Draft, plain: Draft, becomes: dict[int, int], artist: "_Artist") -> list[Step]:
    going = [gate for gate in raw.gates if gate not in plain.gates]
    if not going:
        return []
    changed = [gate for gate, (kind, inputs) in raw.gates.items() if kind == OR and not _same(gate, raw, plain)]
    place = next((gate for gate in changed if gate in plain.gates), changed[0])
    caption = line(
        bold("Constants go"),
        ": p ∧ ⊤ is just p, and p ∧ ⊥ is never true, so its ∨ doesn't need it. "
        f"Of {len(raw.gates):,} gates, {len(plain.gates):,} remain.",
    )
    shown_after = plain if artist.is_whole or becomes[place] in plain.gates else Draft(becomes[place])
    before = artist.draw(BEFORE, raw, place, going)
    results = {becomes[gate] for gate in (changed if artist.is_whole else [place])}
    return [Step(caption, (before, artist.draw(AFTER, shown_after, becomes[place], results)))]


def _same(gate: int, before: Draft, after: Draft) -> bool:
    return before.gates[gate] == after.gates.get(gate)


def _fan_in_two(sdd: Sdd, plain: Draft, binary: Draft, circuit: Circuit, artist: "_Artist") -> Step:
    wide = [gate for gate, (_, inputs) in plain.gates.items() if len(inputs) > 2]
    need = line("γ and δ need ", bold("fan-in 2"))
    if not wide:
        caption = line(
            need,
            ": two inputs to a gate. That holds here already, so the gates just get "
            "their names. This is the circuit before smoothing.",
        )
        return Step(caption, (artist.draw("Before smoothing", binary, binary.root),))
    caption = line(
        need,
        f", so each ∨ with more inputs becomes a chain of ∨s: {len(wide):,} here. "
        "This is the circuit before smoothing.",
    )
    place = min(wide)
    shown = wide if artist.is_whole else [place]
    chains = {gate for node in shown for gate in circuit.made_for(sdd, node) if circuit.gate(gate)[0] == OR}
    return Step(
        caption, (artist.draw(BEFORE, plain, place, wide), artist.draw(AFTER, binary, int(circuit.tops[place]), chains))
    )


def _smoothing(circuit: Circuit, places: list[int], artist: "_Artist") -> list[Step]:
    if not places:
        caption = line(bold("Smoothing"), " has nothing to add: both inputs of every ∨ mention the same features.")
        return [Step(caption, (artist.draw("The circuit", partly_smoothed(circuit, ()), circuit.root),))]
    is_one_by_one = len(places) <= ONE_BY_ONE_UP_TO
    steps = []
    before = partly_smoothed(circuit, set(places))
    for done, place in enumerate(places if is_one_by_one else places[:1], start=1):
        after = partly_smoothed(circuit, set(places[done:]) if is_one_by_one else ())
        if place == circuit.root:
            top_before, top_after, lacking = before.root, place, before.root
            whose: Inline = "the root"
        else:
            top_before = top_after = min(gate for gate, (_, inputs) in after.gates.items() if place in inputs)
            lacking = circuit.gate(place)[1]
            whose = line("one input of ", name(circuit.name(top_before)))
        missing = features_in(circuit.variables[place] & ~circuit.variables[lacking])
        x, not_x = (notation.leaf(literal(missing[0], sign), artist.names) for sign in (True, False))
        is_short = len(missing) == 1 and len(str(x)) <= 12
        tautologies = line("(", x, " ∨ ", not_x, ")") if is_short else "an (x ∨ ¬x) for each missing x"
        others = f" {len(places):,} places need that, and get {int(circuit.smoothing.sum()):,} gates."
        caption = line(
            *(bold("Smooth"), ": ", whose, " never mentions ", listing([artist.names[i] for i in missing], 4), ". "),
            *("So the dashed ", name(circuit.name(place)), " conjoins it with ", tautologies),
            ", which is always true.",
            "" if is_one_by_one else others,
        )
        added = [gate for gate in after.below([place]) if gate not in before.gates]
        diagrams = artist.draw(BEFORE, before, top_before, {top_before}), artist.draw(AFTER, after, top_after, added)
        steps.append(Step(caption, diagrams))
        before = after
    return steps


@dataclass(frozen=True)
class _Artist:
    names: Sequence[str]
    is_whole: bool

    def draw(self, title: str, draft: Draft, place: int, marked: Collection[int] = ()) -> Drawn:
        """The whole draft if it is small, and else the gates from one place down."""
        if self.is_whole:
            return self.drawn(title, draft, draft.below([draft.root]), marked)
        return self.drawn(title, Draft(place, draft.gates, draft.circuit), draft.below([place], _NEARBY), marked)

    def drawn(self, title: str, draft: Draft, gates: Sequence[int], marked: Collection[int]) -> Drawn:
        def face(gate: int) -> str:
            symbol = SYMBOLS[draft.gates[gate][0]]
            return symbol if draft.circuit is None else f"{draft.circuit.name(gate)} {symbol}"

        def cell(node: int) -> Cell:
            if node in draft.gates:
                return Cell(node, f"{face(node)} …", "The gates below are left out", stub=True)
            return leaf_cell(node, self.names, _LONGEST_NAME)

        circles = {gate: Shape(gate, None, (Cell(gate, face(gate)),)) for gate in gates}
        graph = Graph(list(circles.values()) or [Shape(draft.root, 0, (cell(draft.root),))])
        for gate, circle in circles.items():
            inputs = draft.gates[gate][1]
            for slot, node in enumerate(inputs[: _NEARBY + 3]):
                if node not in circles:
                    graph.shapes.append(Shape(gate, slot, (cell(node),)))
                graph.edges.append(Edge(circle, circles.get(node) or graph.shapes[-1]))
            if len(inputs) > _NEARBY + 3:
                graph.shapes.append(Shape(gate, len(inputs), (Cell(gate, "…", "More inputs", stub=True),)))
                graph.edges.append(Edge(circle, graph.shapes[-1]))

        def look(shape: Shape, cell: Cell) -> Look:
            is_added = draft.circuit is not None and draft.circuit.is_smoothing(cell.node)
            return Look(marked=cell.node in marked and (cell.node in draft.gates or not circles), dashed=is_added)

        return Drawn.of(title, graph, look)
