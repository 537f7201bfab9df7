"""Each part of a sheet in its three forms: as it is given, as it is asked, and as the key works it out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

import numpy as np

from explorer.export import slides, wording
from explorer.export.homework.variants import Coalition, Variant
from explorer.export.pages import Block, Figure, Room, Text
from explorer.export.wording import BLANK, grid
from explorer.figures import diagram as diagrams
from explorer.figures import layout
from explorer.figures.excerpt import Diagram, excerpt
from explorer.figures.folding import Folding
from explorer.figures.graph import LONGEST
from explorer.figures.looks import Styles, circuit_styles, sdd_styles
from explorer.figures.network.figure import layers
from explorer.figures.network.state import NetworkState
from explorer.figures.style import PRINT
from explorer.logic.gates import SYMBOLS
from explorer.model.distribution import Distribution
from explorer.model.entities import all_entities
from explorer.shap.definition import coalition_weights
from explorer.teaching import markup, scores
from explorer.teaching.meanings import node_name
from explorer.teaching.neuron import Neuron, formula_html
from explorer.words import number

Blocks = Callable[[Variant], Iterable[Block]]
_MOST_TERMS = 10
"""Of a neuron's formula as a DNF. Past that, it is nested as the paper's M(k, t) has it."""
_ALL = 1000
"""More than any homework has, of elements, gates or neurons."""

_V = "v(S) is the expected label when the features in S keep the entity's values and the others are drawn at random."
_GAMMA_DELTA = (
    "Fix a feature x at 1. Keep k of a gate's other features at the entity's values, and draw the rest at random. "
    "γ[k] is the gate's chance of being true, summed over all ways to choose those k. δ[k] is the same with x at 0."
)


@dataclass(frozen=True)
class Part:
    given: Blocks
    question: Callable[[Variant], str]
    room: Blocks
    worked: Blocks


def _neurons(variant: Variant) -> list[Neuron]:
    return slides.listed_neurons(variant.pipeline.network, variant.names, _ALL)


def _exact(value: Fraction | int) -> str:
    return number(Fraction(value))


def _sum(terms: Sequence[str]) -> str:
    return " + ".join(terms).replace("+ −", "− ")


def _factor(value: Fraction | float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


# The network, and the entity's way through it.


def network(variant: Variant) -> Iterator[Block]:
    yield Figure(layers(NetworkState(variant.pipeline.network, variant.names), None, PRINT), "The network")
    yield Text(f"A solid edge has the weight +1, and a dashed one −1. {wording.NEURONS}")
    yield from wording.weight_tables(variant.pipeline.network, variant.names)


def _label_given(variant: Variant) -> Iterator[Block]:
    yield Text(f"The entity's label is {variant.label}.")


def _label_worked(variant: Variant) -> Iterator[Block]:
    rows = []
    for neuron in _neurons(variant):
        bits = neuron.inputs(variant.entity)
        assert bits is not None
        products = [weight if bit else -weight for weight, bit in zip(neuron.weights, bits, strict=True)]
        total = sum(products) + neuron.bias
        working = f"({_sum(list(map(number, products)))}) + {_factor(neuron.bias)} = {number(total)}"
        rows.append([neuron.name, working, "+1" if total >= 0 else "−1"])
    yield grid(["neuron", "w·x + b", "output"], rows)
    yield Text(f"So the label is <b>{variant.label}</b>.")


# d, and the formulas.


def _d_given(variant: Variant) -> Iterator[Block]:
    yield Text("A neuron gives +1 when at least d of its inputs have the sign of their weight.", leads=True)
    neurons = _neurons(variant)
    yield grid(["neuron", *(neuron.name for neuron in neurons)], [["d", *(neuron.d for neuron in neurons)]])


def _d_room(variant: Variant) -> Iterator[Block]:
    rows = ([neuron.name, BLANK, BLANK] for neuron in _neurons(variant))
    yield grid(["neuron", "working", "d"], rows, (12, 76, 12))


def _d_worked(variant: Variant) -> Iterator[Block]:
    rows = []
    for neuron in _neurons(variant):
        negative = sum(weight < 0 for weight in neuron.weights)
        working = f"⌈({number(sum(neuron.weights))} − {_factor(neuron.bias)}) / 2⌉ + {negative}"
        rows.append([neuron.name, working, f"<b>{neuron.d}</b>", _literals(neuron, neuron.literals, ", ")])
    yield grid(["neuron", "⌈(Σw − b) / 2⌉ + negative weights", "d", "convenient inputs"], rows)


def _literals(neuron: Neuron, leaves: Iterable[int], between: str) -> str:
    return between.join(markup.leaf(leaf, neuron.input_names) for leaf in leaves)


def _formula(neuron: Neuron) -> str:
    """Some d of the convenient inputs hold."""
    terms = [_literals(neuron, chosen, "&nbsp;∧&nbsp;") for chosen in combinations(neuron.literals, neuron.d)]
    if len(terms) > _MOST_TERMS:
        return formula_html(neuron, None, room=_ALL)
    if len(terms) > 1 and neuron.d > 1:
        terms = [f"({term})" for term in terms]
    return " ∨ ".join(terms)


def _formulas(variant: Variant) -> Iterator[Block]:
    for neuron in _neurons(variant):
        yield Text(f"<b>{neuron.name}</b> = {_formula(neuron)}")


def _formulas_given(variant: Variant) -> Iterator[Block]:
    yield Text("A feature is true where it is 1, and the label is 1 where o is true.", leads=True)
    yield from _formulas(variant)


def _formulas_room(variant: Variant) -> Iterator[Block]:
    yield grid(["neuron", "formula"], ([neuron.name, BLANK] for neuron in _neurons(variant)), (12, 88), lines=2)


def _formulas_worked(variant: Variant) -> Iterator[Block]:
    yield Text("Each says that at least d of the convenient inputs hold. Any equivalent formula is right.", leads=True)
    yield from _formulas(variant)


# The CNF, the SDD and the circuit.


def _cnf_given(variant: Variant) -> Iterator[Block]:
    yield Text("A feature is true where it is 1, and the label is 1 where this holds:", leads=True)
    yield from slides.clause_blocks(variant.pipeline.cnf, variant.names)


def _cnf_worked(variant: Variant) -> Iterator[Block]:
    cnf, names = variant.pipeline.cnf, variant.names
    yield Text("The truth table, with a column for each entity:", leads=True)
    yield from _truth_table(variant)
    yield Text(
        "Each clause rules out entities with label 0, and together they rule out all. A * is either value.", True
    )
    patterns = ("&nbsp;".join("1*0"[sign + 1] for sign in signs) for signs in cnf.signs.tolist())
    rows = zip((markup.clause(clause, names) for clause in cnf.clauses()), patterns, strict=True)
    yield grid(["clause", "rules out"], rows)
    whole = markup.clauses(cnf.clauses(), len(cnf), names)
    yield Text(f"So the CNF is <b>{whole}</b>. Another with the same truth table may be just as good.")


def _truth_table(variant: Variant) -> Iterator[Block]:
    bits = all_entities(len(variant.names))
    columns = [bits]
    for layer in variant.pipeline.network.layers:
        columns.append(layer.fires(columns[-1]))
    names = [*variant.names, *(neuron.name for neuron in _neurons(variant))]
    for some in np.split(np.hstack(columns).astype(int), max(1, len(bits) // 16)):
        *rows, labels = ([name, *values] for name, values in zip(names, some.T.tolist(), strict=True))
        yield grid(list(map(str, ["label", *labels[1:]])), rows)


def _drawn(diagram: Diagram, styles: Styles, variant: Variant, name: str) -> Figure:
    whole = excerpt(diagram, Folding(), {}, _ALL, 0)
    return Figure(diagrams.diagram(layout.draw(diagram, whole, variant.names, LONGEST), styles)(), name)


def _sdd(variant: Variant, entity: np.ndarray | None) -> Figure:
    sdd = variant.pipeline.sdd
    return _drawn(sdd, sdd_styles(sdd, variant.names, entity), variant, "The SDD")


def _sdd_given(variant: Variant) -> Iterator[Block]:
    yield Text(f"{wording.READING_AN_SDD} The label is 1 if you end at something true.", leads=True)
    yield _sdd(variant, None)


def _sdd_worked(variant: Variant) -> Iterator[Block]:
    size = variant.pipeline.sdd.size
    yield Text(f"It has {size} elements, and the entity's path is solid. On this vtree there is no other.", leads=True)
    yield _sdd(variant, variant.entity)


def _circuit(variant: Variant) -> Iterator[Block]:
    circuit = variant.pipeline.circuit
    yield Text("The top gate gives the label. Dashed gates are there only to make the circuit smooth.", leads=True)
    yield _drawn(circuit, circuit_styles(circuit, variant.names), variant, "The circuit")


# The scores.


def _set(variant: Variant, coalition: Coalition) -> str:
    return "{" + ", ".join(variant.names[i] for i in coalition) + "}"


def _coalition_table(variant: Variant, filled: bool) -> Text:
    """In two halves, side by side."""
    cells = [[_set(variant, s), number(value) if filled else BLANK] for s, value in variant.values.items()]
    half = len(cells) // 2
    rows = (left + right for left, right in zip(cells[:half], cells[half:], strict=True))
    return grid(["S", "v(S)"] * 2, rows, () if filled else (22, 22, 34, 22))


def _coalitions_given(variant: Variant) -> Iterator[Block]:
    yield Text(_V, leads=True)
    yield _coalition_table(variant, filled=True)


def _coalitions_worked(variant: Variant) -> Iterator[Block]:
    yield Text("v(S) is the share of label 1 among the entities that agree with this one on S.", leads=True)
    yield _coalition_table(variant, filled=True)


def _steps(variant: Variant, feature: int) -> scores.Steps:
    return scores.steps(variant.pipeline, variant.entity, Distribution(), feature)


def _lists(table: np.ndarray) -> list[str]:
    """γ and δ, each by k."""
    return [", ".join(map(_exact, column)) for column in table.T]


def _gamma_delta_given(variant: Variant) -> Iterator[Block]:
    root = variant.pipeline.circuit.root
    yield Text(f"{_GAMMA_DELTA} At the circuit's top gate, for k = 0, 1, …:", leads=True)
    rows = ([name, *_lists(_steps(variant, i).tables[root])] for i, name in enumerate(variant.names))
    yield grid(["x", "γ", "δ"], rows)


def _gamma_delta_question(variant: Variant) -> str:
    x = variant.names[variant.subject]
    return f"{_GAMMA_DELTA} With {x} as x, work out γ and δ at the top gate of the classifier's circuit."


def _gamma_delta_room(variant: Variant) -> Iterator[Block]:
    yield Room(10)
    yield grid(["k", "γ[k]", "δ[k]"], ([k, BLANK, BLANK] for k in range(len(variant.names))), (12, 44, 44))


def _gamma_delta_worked(variant: Variant) -> Iterator[Block]:
    circuit, names, worked = variant.pipeline.circuit, variant.names, _steps(variant, variant.subject)
    yield from _circuit(variant)
    rows = []
    for gate in range(circuit.first, circuit.root + 1):
        kind, left, right = circuit.gate(gate)
        inputs = f"{node_name(circuit, left, names)} {SYMBOLS[kind]} {node_name(circuit, right, names)}"
        rows.append([f"{node_name(circuit, gate, names)} = {inputs}", *_lists(worked.tables[gate])])
    rows[-1] = [f"<b>{cell}</b>" for cell in rows[-1]]
    yield Text(
        "An ∨ adds its inputs' lists, and an ∧ convolves them. The top gate's are the same in any circuit.", True
    )
    yield grid(["gate", "γ, for k = 0, 1, …", "δ, for k = 0, 1, …"], rows)
    weighed = zip(coalition_weights(len(names)), worked.tables[circuit.root], strict=True)
    terms = [f"{number(weight)} × {_factor(Fraction(gamma - delta))}" for weight, (gamma, delta) in weighed]
    yield Text(
        f"As a check, Shap({names[variant.subject]}) = (e − p) × Σ k! (n − k − 1)! / n! × (γ[k] − δ[k]) = "
        f"({_exact(worked.e)} − {_exact(worked.p)}) × ({_sum(terms)}) = {number(variant.scores[variant.subject])}."
    )


def _scores_given(variant: Variant) -> Iterator[Block]:
    yield grid(["feature", *variant.names], [["Shap", *map(number, variant.scores)]])


def _scores_room(variant: Variant) -> Iterator[Block]:
    rows = ([name, BLANK, BLANK] for name in variant.names)
    yield grid(["feature", "working", "Shap"], rows, (12, 72, 16), lines=3)


def _scores_worked(variant: Variant) -> Iterator[Block]:
    weights = coalition_weights(len(variant.names))
    yield Text(
        "Shap(x) adds up v(S + x) − v(S) over the coalitions S of the other features. Those of size 0, 1, … have the "
        f"weights |S|! (n − |S| − 1)! / n! = {', '.join(map(number, weights))}.",
        leads=True,
    )
    for feature, (name, score) in enumerate(zip(variant.names, variant.scores, strict=True)):
        gains = (_sum(list(map(number, variant.gains(feature, size)))) for size in range(len(weights)))
        terms = [f"{number(weight)}&nbsp;×&nbsp;({gain})" for weight, gain in zip(weights, gains, strict=True)]
        yield Text(f"<b>Shap({name})</b> = {_sum(terms)} =&nbsp;<b>{number(score)}</b>")
    base = variant.values[()]
    yield Text(
        f"As a check, they add up to the label minus v({{}}): {variant.label} − {number(base)} = "
        f"{number(sum(variant.scores))}."
    )


ASKABLE = {
    "label": Part(_label_given, lambda _: wording.LABEL, lambda variant: [Room(len(_neurons(variant)))], _label_worked),
    "d": Part(_d_given, lambda _: wording.D, _d_room, _d_worked),
    "formula": Part(
        _formulas_given,
        lambda _: "Write each neuron as a propositional formula of its inputs, which is true where it gives +1.",
        _formulas_room,
        _formulas_worked,
    ),
    "cnf": Part(_cnf_given, lambda _: wording.CNF, lambda variant: [Room(2 * len(variant.names) + 2)], _cnf_worked),
    "sdd": Part(
        _sdd_given, lambda variant: wording.sdd_question(variant.names), lambda _: [Room(12, ruled=False)], _sdd_worked
    ),
    "circuit": Part(
        _circuit,
        lambda _: "Draw the classifier as a circuit that is deterministic, decomposable and smooth, with fan-in 2.",
        lambda _: [Room(16, ruled=False)],
        _circuit,
    ),
    "coalitions": Part(
        _coalitions_given,
        lambda _: f"{_V} Fill in v(S) for every coalition S, as a fraction.",
        lambda variant: [_coalition_table(variant, filled=False)],
        _coalitions_worked,
    ),
    "gamma-delta": Part(_gamma_delta_given, _gamma_delta_question, _gamma_delta_room, _gamma_delta_worked),
    "scores": Part(
        _scores_given,
        lambda _: "Work out each feature's Shap score for the entity, as a fraction.",
        _scores_room,
        _scores_worked,
    ),
}
