"""A neuron → its formula: the convenient inputs, d, their DNF, and M(k, t) row by row."""

from collections.abc import Iterator
from itertools import islice

from explorer.errors import InputError, counted
from explorer.figures.graph import Cell, Edge, Graph, Shape, leaf_cell
from explorer.figures.looks import Look
from explorer.logic.leaves import FALSE, TRUE
from explorer.teaching import markup
from explorer.teaching.derivations.step import AFTER, BEFORE, Derivation, Drawn, Listed, Step, Text
from explorer.teaching.markup import mark, paragraphs, span
from explorer.teaching.neuron import Neuron, d_html, formula_html
from explorer.words import amount, number

_LISTED = 16
"""The most inputs, or terms of the DNF, that are written out."""
_LISTED_CELLS = 8
_DRAWN = 6
_WRITTEN_OUT_UP_TO = 4
"""Up to this k, a cell of M is also written out over the inputs."""


def derive(neuron: Neuron) -> Derivation:
    if neuron.is_score:
        raise InputError(f"{neuron.name} is a class's score, which has no formula of its own; choose another neuron")
    steps = [_the_sum(neuron)]
    if neuron.is_constant:
        return Listed([*steps, _constant(neuron)])
    steps += [_convenient_inputs(neuron), _the_quota(neuron), _the_dnf(neuron), _m_defined(neuron)]
    if neuron.formula:
        steps += [_m_row(neuron, k) for k in range(1, len(neuron.literals) + 1)]
        steps.append(_the_formula(neuron))
    return Listed(steps)


def _name(neuron: Neuron) -> str:
    return f"<b>{neuron.name_html}</b>"


def _literals(neuron: Neuron) -> list[str]:
    return [markup.leaf(leaf, neuron.input_names) for leaf in neuron.literals]


def _sum_html(neuron: Neuron) -> str:
    terms = []
    for leaf, weight in zip(neuron.literals[:_LISTED], neuron.nonzero_weights, strict=False):
        name = markup.leaf(leaf | 1, neuron.input_names)
        factor = f"({name})" if " " in name else name
        terms.append(f"({number(weight, sign=True)})·{factor}")
    if len(neuron.literals) > _LISTED:
        terms.append(span("dim", f"{len(neuron.literals) - _LISTED:,} more"))
    terms.append(f"({number(neuron.bias, sign=True)})")
    return f"{neuron.name_html} fires when {' + '.join(terms)} ≥ 0"


def _the_sum(neuron: Neuron) -> Step:
    entering = span("dim", "A 1 enters as +1, and a 0 enters as −1.")
    return Step(
        f"{_name(neuron)} multiplies each input by its weight, adds its bias, and fires if the sum is at least 0.",
        (*_picture(neuron), Text("The neuron", paragraphs(_sum_html(neuron), entering))),
    )


def _picture(neuron: Neuron) -> list[Drawn]:
    """The neuron above its inputs, each in a box with its weight, if they are few."""
    if not 0 < len(neuron.literals) <= _DRAWN:
        return []
    top = Shape(0, None, (Cell(0, f"{neuron.name}, bias {number(neuron.bias, sign=True)}"),))
    graph = Graph([top])
    for slot, (leaf, weight) in enumerate(zip(neuron.literals, neuron.nonzero_weights, strict=True)):
        cells = leaf_cell(leaf | 1, neuron.input_names, 14), Cell(leaf, f"×({number(weight, sign=True)})")
        graph.shapes.append(Shape(0, slot, cells))
        graph.edges.append(Edge(top, graph.shapes[-1], dashed=weight < 0))
    return [Drawn.of("", graph, lambda shape, cell: Look())]


def _constant(neuron: Neuron) -> Step:
    always = "always" if neuron.d <= 0 else "never"
    return Step(
        f"The weights can move the sum by only {neuron.reach:,} either way, so {_name(neuron)} {always} fires.",
        (Text(BEFORE, _sum_html(neuron)), Text(AFTER, f"{neuron.name_html} = {mark(formula_html(neuron, None))}")),
    )


def _convenient_inputs(neuron: Neuron) -> Step:
    rows = []
    for leaf, weight in zip(neuron.literals[:_LISTED], neuron.nonzero_weights, strict=False):
        literal = mark(markup.leaf(leaf, neuron.input_names))
        rows.append([markup.leaf(leaf | 1, neuron.input_names), number(weight, sign=True), int(weight > 0), literal])
    table = markup.table(["input", "weight", "convenient at", "literal"], rows)
    return Step(
        "An input is <b>convenient</b> when it has the sign of its weight, and so raises the sum. "
        "Each input gets a literal that says so.",
        (Text(BEFORE, _sum_html(neuron)), Text(AFTER, table + _and_more(len(neuron.literals) - _LISTED, "input"))),
    )


def _and_more(count: int, noun: str) -> str:
    return paragraphs(span("dim", f"… and {counted(count, f'more {noun}')}")) if count > 0 else ""


def _the_quota(neuron: Neuron) -> Step:
    """Convenient inputs of weight c add c, and the others take reach − c away."""
    d, reach = neuron.d, neuron.reach
    counts = range(max(0, d - 3), min(reach, d + 2) + 1)

    def cells(texts: list[str]) -> list[str]:
        return [mark(text) if c == d else text for c, text in zip(counts, texts, strict=True)]

    what = "convenient inputs" if neuron.has_unit_weights else "weight of the convenient inputs"
    table = markup.table(
        [what, *cells([f"{c:,}" for c in counts])],
        [
            ["sum", *cells([number(2 * c - reach + neuron.bias) for c in counts])],
            ["fires", *cells(["yes" if c >= d else "no" for c in counts])],
        ],
    )
    need = "inputs are convenient" if neuron.has_unit_weights else "of the weight is on convenient inputs"
    return Step(
        f"The sum reaches 0 once <b>d = {d:,}</b> {need}.",
        (Text("The sum", table), Text("The least that fires", paragraphs(d_html(neuron), _at_least(neuron)))),
    )


def _at_least(neuron: Neuron) -> str:
    return f"{neuron.name_html} = {neuron.rule()}: {neuron.literals_html(most=_LISTED)}"


def _least_sets(weights: list[int], d: int) -> Iterator[list[int]]:
    """The sets of places whose weights reach d, and from which none can be left out."""
    heaviest_first = sorted(range(len(weights)), key=lambda place: -weights[place])
    stack: list[tuple[int, list[int], int, int]] = [(0, [], 0, sum(weights))]
    while stack:
        seen, chosen, weight, unseen_weight = stack.pop()
        if weight >= d:
            yield sorted(chosen)
        elif weight + unseen_weight >= d:
            place = heaviest_first[seen]
            stack.append((seen + 1, chosen, weight, unseen_weight - weights[place]))
            stack.append((seen + 1, [*chosen, place], weight + weights[place], unseen_weight - weights[place]))


def _dnf_html(neuron: Neuron) -> str:
    literals = _literals(neuron)
    sets = list(islice(_least_sets([abs(w) for w in neuron.nonzero_weights], neuron.d), _LISTED + 1))
    room = max(1, min(_LISTED, 40 // len(sets[0])))
    terms = []
    for places in sets[:room]:
        factors = [literals[place] for place in places[:_LISTED]]
        if len(places) > _LISTED:
            factors.append("…")
        terms.append(markup.unbroken(f"({' ∧ '.join(factors)})"))
    if len(sets) > room:
        terms.append("…")
    return " ∨ ".join(terms)


def _the_dnf(neuron: Neuron) -> Step:
    ways = "every least way"
    if neuron.has_unit_weights:
        ways = f"all {amount(neuron.ways)} ways" if neuron.ways > 1 else "the one way"
    return Step(
        f"Listing {ways} to reach d = {neuron.d:,} gives a <b>DNF</b>, an ∨ of ∧s. "
        "It grows exponentially with the inputs.",
        (Text(BEFORE, _at_least(neuron)), Text(AFTER, f"{neuron.name_html} = {mark(_dnf_html(neuron))}")),
    )


def _m_defined(neuron: Neuron) -> Step:
    m, n = neuron.m, len(neuron.literals)
    if neuron.has_unit_weights:
        meaning, less = "at least t of the first k literals hold", "t − 1"
    else:
        meaning, less = "the true ones among the first k literals weigh at least t", "t − |w<sub>k</sub>|"
    lines = [
        f"{neuron.name_html} = {mark(m(n, neuron.d))}",
        f"{m('k', 't')} = (l<sub>k</sub> ∧ {m('k − 1', less)}) ∨ {m('k − 1', 't')}",
        span("dim", "l<sub>k</sub> is the k-th literal: either it helps, or the ones before it suffice."),
    ]
    if not neuron.formula:
        lines.append(span("dim", "This neuron's table has too many cells to go through here."))
    return Step(
        f"A shorter way shares the work: let <b>{m('k', 't')}</b> say that {meaning}.",
        (Text(BEFORE, f"{neuron.name_html} = {_dnf_html(neuron)}"), Text(AFTER, paragraphs(*lines))),
    )


def _open_cells(neuron: Neuron, k: int) -> dict[int, int]:
    """Row k's gates by t, without the cells that are simply true or false."""
    assert neuron.formula
    return {t: gate for t, gate in neuron.formula[1][k].items() if gate not in (TRUE, FALSE)}


def _m_row(neuron: Neuron, k: int) -> Step:
    assert neuron.formula
    m, above = neuron.m, neuron.formula[1][k - 1]
    lk, weight = markup.leaf(neuron.literals[k - 1], neuron.input_names), abs(neuron.nonzero_weights[k - 1])
    cells = _open_cells(neuron, k)
    listed = list(cells)[:_LISTED_CELLS]

    after = []
    for t in listed:
        line = f"{mark(m(k, t))} = ({lk} ∧ {m(k - 1, t - weight)}) ∨ {m(k - 1, t)}"
        if k <= _WRITTEN_OUT_UP_TO:
            line += f" = {mark(formula_html(neuron, None, room=99, gate=cells[t]))}"
        after.append(line)

    before = []
    for t in sorted({*listed, *(t - weight for t in listed)}):
        if above[t] == TRUE:
            before.append(f"{m(k - 1, t)} = ⊤ {span('dim', '(nothing more is needed)')}")
        elif above[t] == FALSE:
            before.append(f"{m(k - 1, t)} = ⊥ {span('dim', '(too few literals)')}")
        elif k - 1 <= _WRITTEN_OUT_UP_TO:
            before.append(f"{m(k - 1, t)} = {formula_html(neuron, None, room=99, gate=above[t])}")
        else:
            before.append(m(k - 1, t))
    separator = "<br>" if k - 1 <= _WRITTEN_OUT_UP_TO else ", "
    return Step(
        f"Row k = {k} takes in the literal <b>{lk}</b>, and builds each of its cells from two of row {k - 1}.",
        (
            Text(f"Row {k - 1}", paragraphs(separator.join(before))),
            Text(f"Row {k}", paragraphs("<br>".join(after)) + _and_more(len(cells) - len(listed), "cell")),
        ),
    )


def _the_formula(neuron: Neuron) -> Step:
    assert neuron.formula
    cell = neuron.m(len(neuron.literals), neuron.d)
    return Step(
        f"The last row's one cell is the formula of {_name(neuron)}. "
        f"With equal parts shared, it has {counted(len(neuron.formula[0]), 'gate')}.",
        (
            Text(BEFORE, f"{neuron.name_html} = {mark(cell)}"),
            Text(AFTER, f"{neuron.name_html} = {mark(formula_html(neuron, None, room=24))}"),
        ),
    )
