"""Each part of a sheet in its three forms: as it is given, as it is asked, and as the key works it out.

A key quotes the working of the window and its derivations, so students meet the same words in both.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from explorer.figures import layout
from explorer.figures.diagram import diagram
from explorer.figures.excerpt import Diagram, excerpt
from explorer.figures.folding import Folding
from explorer.figures.graph import LONGEST
from explorer.figures.looks import Styles, circuit_styles, sdd_styles
from explorer.figures.network.figure import layers
from explorer.figures.network.state import NetworkState
from explorer.figures.scene import Figure
from explorer.model.distribution import Distribution
from explorer.model.players import Players
from explorer.teaching import notation, scores, wording
from explorer.teaching.blocks import Block, Illustration, Paragraph, Space, Table, grid, paragraph, table
from explorer.teaching.derivations import to_formula
from explorer.teaching.derivations.passes import Draw
from explorer.teaching.derivations.to_score import GammaDelta
from explorer.teaching.homework.variants import Variant
from explorer.teaching.neuron import Neuron, first_neurons, worked_d, worked_output, written
from explorer.teaching.spans import NBSP, Inline, bold, line, name
from explorer.words import number

Blocks = Callable[[Variant], Iterable[Block]]
_MOST_TERMS = 10
"""Of a neuron's formula as a DNF. Past that, it is nested as the paper's M(k, t) has it."""
_ALL = 1000
"""More than any homework has, of elements, gates or neurons."""


@dataclass(frozen=True)
class Part:
    given: Blocks
    question: Callable[[Variant], Inline]
    space: Blocks
    worked: Blocks
    short: Blocks | None = None

    def answer(self, variant: Variant) -> list[Block]:
        """The `short` form, or else the part as it would be given, without the words that lead to it."""
        blocks = (self.short or self.given)(variant)
        return [block for block in blocks if not (isinstance(block, Paragraph) and block.leads)]


def neurons(variant: Variant) -> list[Neuron]:
    return first_neurons(variant.pipeline.network, variant.names, _ALL)


# The network, and the entity's way through it.


def network(variant: Variant) -> Iterator[Block]:
    yield Illustration(Figure(layers, NetworkState(variant.pipeline.network, variant.names)), "The network")
    yield Paragraph(f"A solid edge has the weight +1, and a dashed one −1. {wording.NEURONS}")
    yield from wording.weight_tables(variant.pipeline.network, variant.names)


def _label_given(variant: Variant) -> Iterator[Block]:
    yield Paragraph(f"The entity's label is {variant.label}.")


def _by_neuron(variant: Variant, working: Callable[[Neuron], Inline]) -> Table:
    return table((), ([bold(neuron.symbol), working(neuron)] for neuron in neurons(variant)), "lp")


def _label_worked(variant: Variant) -> Iterator[Block]:
    yield _by_neuron(variant, lambda neuron: worked_output(neuron, variant.entity))
    yield paragraph("So the label is ", bold(str(variant.label)), ".")


# d, and the formulas.


def _d_given(variant: Variant) -> Iterator[Block]:
    yield Paragraph("A neuron gives +1 when at least d of its inputs have the sign of their weight.", leads=True)
    each = neurons(variant)
    yield grid(["neuron", *(neuron.symbol for neuron in each)], [["d", *(neuron.d for neuron in each)]])


def _d_space(variant: Variant) -> Iterator[Block]:
    rows = ([neuron.symbol, Space(), Space(key="d", item=neuron.name)] for neuron in neurons(variant))
    yield grid(["neuron", "working", "d"], rows, (12, 76, 12))


def _d_worked(variant: Variant) -> Iterator[Block]:
    yield _by_neuron(variant, lambda neuron: line(worked_d(neuron), "\n", to_formula.at_least(neuron)))


def _formulas(variant: Variant) -> Iterator[Block]:
    for neuron in neurons(variant):
        formula = to_formula.dnf(neuron) if neuron.ways <= _MOST_TERMS else written(neuron, room=_ALL)
        yield paragraph(bold(neuron.symbol), " = ", formula)


def _formulas_given(variant: Variant) -> Iterator[Block]:
    yield Paragraph("A feature is true where it is 1, and the label is 1 where o is true.", leads=True)
    yield from _formulas(variant)


def _formulas_space(variant: Variant) -> Iterator[Block]:
    rows = ([neuron.symbol, Space(2, key="formula", item=neuron.name)] for neuron in neurons(variant))
    yield grid(["neuron", "formula"], rows, (12, 88))


def _formulas_worked(variant: Variant) -> Iterator[Block]:
    yield Paragraph("Each says that at least d of the convenient inputs hold. Any equivalent formula is right.", True)
    yield from _formulas(variant)


# The CNF, the SDD and the circuit.


def _cnf(variant: Variant) -> Inline:
    return notation.clauses(variant.pipeline.cnf, variant.names)


def _cnf_given(variant: Variant) -> Iterator[Block]:
    yield Paragraph("A feature is true where it is 1, and the label is 1 where this holds:", leads=True)
    yield Paragraph(_cnf(variant))


def _cnf_worked(variant: Variant) -> Iterator[Block]:
    cnf, names = variant.pipeline.cnf, variant.names
    yield Paragraph("The truth table, with a column for each entity:", leads=True)
    yield from _truth_table(variant)
    yield Paragraph(
        "Each clause rules out entities with label 0, and together they rule out all. A * is either value.", True
    )
    patterns = (NBSP.join("1*0"[sign + 1] for sign in signs) for signs in cnf.signs.tolist())
    rows = zip((notation.clause(clause, names) for clause in cnf.clauses()), patterns, strict=True)
    yield grid(["clause", "rules out"], rows)
    yield paragraph("So the CNF is ", bold(_cnf(variant)), ". Another with the same truth table may be just as good.")


def _truth_table(variant: Variant) -> Iterator[Block]:
    titles = [*map(name, variant.names), *(neuron.symbol for neuron in neurons(variant))]
    for some in np.split(variant.truth_table, max(1, len(variant.truth_table) // 16)):
        *rows, labels = ([title, *values] for title, values in zip(titles, some.T.tolist(), strict=True))
        yield grid(["label", *labels[1:]], rows)


def _drawn(whole: Diagram, styles: Styles, variant: Variant, title: str) -> Illustration:
    drawing = layout.draw(whole, excerpt(whole, Folding(), {}, _ALL, 0), variant.names, LONGEST)
    return Illustration(diagram(drawing, styles), title)


def _sdd(variant: Variant, entity: np.ndarray | None) -> Illustration:
    sdd = variant.pipeline.sdd
    return _drawn(sdd, sdd_styles(sdd, variant.names, entity), variant, "The SDD")


def _sdd_given(variant: Variant) -> Iterator[Block]:
    yield Paragraph(f"{wording.READING_AN_SDD} The label is 1 if you end at something true.", leads=True)
    yield _sdd(variant, None)


def _sdd_worked(variant: Variant) -> Iterator[Block]:
    size = variant.pipeline.sdd.size
    yield Paragraph(f"It has {size} elements, and the entity's path is solid. On this vtree there is no other.", True)
    yield _sdd(variant, variant.entity)


def _circuit(variant: Variant) -> Iterator[Block]:
    circuit = variant.pipeline.circuit
    yield Paragraph("The top gate gives the label. Dashed gates are there only to make the circuit smooth.", True)
    yield _drawn(circuit, circuit_styles(circuit, variant.names), variant, "The circuit")


# The scores.


def coalition_name(members: Iterable[int], variant: Variant) -> str:
    return "{" + ",".join(variant.names[i] for i in sorted(members)) + "}"


def _coalition_table(variant: Variant, filled: bool) -> Table:
    """In two halves, side by side."""
    cells = [
        [
            notation.coalition(s, variant.names),
            number(v) if filled else Space(key="coalitions", item=coalition_name(s, variant)),
        ]
        for s, v in variant.values.items()
    ]
    half = len(cells) // 2
    rows = (left + right for left, right in zip(cells[:half], cells[half:], strict=True))
    return grid(["S", "v(S)"] * 2, rows, () if filled else (22, 22, 34, 22))


def _coalitions_given(variant: Variant) -> Iterator[Block]:
    yield Paragraph(wording.V, leads=True)
    yield _coalition_table(variant, filled=True)


def _coalitions_worked(variant: Variant) -> Iterator[Block]:
    yield Paragraph("v(S) is the share of label 1 among the entities that agree with this one on S.", leads=True)
    yield _coalition_table(variant, filled=True)


def _steps(variant: Variant, feature: int) -> GammaDelta:
    circuit, players = variant.pipeline.circuit, Players(tuple(variant.names))
    draw = Draw.of(circuit, players, Distribution().mixture(players))
    return GammaDelta(circuit, draw, variant.entity.tolist(), feature)


def top_lists(variant: Variant, feature: int) -> list[list[Fraction]]:
    """γ and δ at the circuit's top gate."""
    worked, root = _steps(variant, feature), variant.pipeline.circuit.root
    return [list(map(Fraction, values[root])) for values in (worked.gamma, worked.delta)]


def _gamma_delta_given(variant: Variant) -> Iterator[Block]:
    def lists(feature: int) -> list[str]:
        return [", ".join(map(number, values)) for values in top_lists(variant, feature)]

    yield paragraph(wording.gamma_and_delta("x"), " At the circuit's top gate, for k = 0, 1, …:", leads=True)
    yield grid(["x", "γ", "δ"], ([name(x), *lists(feature)] for feature, x in enumerate(variant.names)))


def _gamma_delta_question(variant: Variant) -> Inline:
    x = name(variant.names[variant.subject])
    return line(wording.gamma_and_delta(x), " Work out γ and δ at the top gate of the classifier's circuit.")


def _gamma_delta_space(variant: Variant) -> Iterator[Block]:
    yield Space(10)
    rows = (
        [k, *(Space(key="gamma-delta", item=f"{side}{k}") for side in ("gamma", "delta"))]
        for k in range(len(variant.names))
    )
    yield grid(["k", "γ[k]", "δ[k]"], rows, (12, 44, 44))


def _gamma_delta_worked(variant: Variant) -> Iterator[Block]:
    yield from _circuit(variant)
    worked, circuit = _steps(variant, variant.subject), variant.pipeline.circuit
    rows = (
        [name(circuit.name(gate)), *(", ".join(map(number, lists[gate])) for lists in (worked.gamma, worked.delta))]
        for gate in range(circuit.first, circuit.root + 1)
    )
    yield Paragraph("At each gate, for k = 0, 1, …:", leads=True)
    yield grid(["gate", "γ", "δ"], rows)
    yield Paragraph(worked.step(len(worked) - 1).caption)
    yield Paragraph("The top gate's γ and δ are the same in any circuit.")


def _scores_given(variant: Variant) -> Iterator[Block]:
    yield grid(["feature", *map(name, variant.names)], [["Shap", *map(number, variant.scores)]])


def _scores_space(variant: Variant) -> Iterator[Block]:
    rows = ([name(x), Space(3), Space(3, key="scores", item=x)] for x in variant.names)
    yield grid(["feature", "working", "Shap"], rows, (12, 72, 16))


def _scores_worked(variant: Variant) -> Iterator[Block]:
    yield Paragraph(scores.definition())
    for feature in range(len(variant.names)):
        yield from scores.worked_score(scores.coalition_rows(variant.values, feature), variant.names, feature)
    check = f"{variant.label} − {number(variant.values[()])} = {number(sum(variant.scores))}"
    yield Paragraph(f"As a check, they add up to the label minus v({{}}): {check}.")


ASKABLE = {
    "label": Part(
        _label_given,
        lambda _: wording.ASK_LABEL,
        lambda variant: [Space(len(neurons(variant)), key="label")],
        _label_worked,
    ),
    "d": Part(_d_given, lambda _: wording.ASK_D, _d_space, _d_worked),
    "formula": Part(
        _formulas_given,
        lambda _: "Write each neuron as a propositional formula of its inputs, which is true where it gives +1.",
        _formulas_space,
        _formulas_worked,
    ),
    "cnf": Part(
        _cnf_given,
        lambda _: wording.ASK_CNF,
        lambda variant: [Space(2 * len(variant.names) + 2, key="cnf")],
        _cnf_worked,
        lambda variant: [paragraph(bold("CNF"), ": ", _cnf(variant))],
    ),
    "sdd": Part(
        _sdd_given, lambda variant: wording.ask_sdd(variant.names), lambda _: [Space(12, ruled=False)], _sdd_worked
    ),
    "circuit": Part(
        _circuit,
        lambda _: "Draw the classifier as a circuit that is deterministic, decomposable and smooth, with fan-in 2.",
        lambda _: [Space(16, ruled=False)],
        _circuit,
    ),
    "coalitions": Part(
        _coalitions_given,
        lambda _: f"{wording.V} Fill in v(S) for every coalition S, as a fraction.",
        lambda variant: [_coalition_table(variant, filled=False)],
        _coalitions_worked,
    ),
    "gamma-delta": Part(_gamma_delta_given, _gamma_delta_question, _gamma_delta_space, _gamma_delta_worked),
    "scores": Part(
        _scores_given,
        lambda _: "Work out each feature's Shap score for the entity, as a fraction.",
        _scores_space,
        _scores_worked,
    ),
}
