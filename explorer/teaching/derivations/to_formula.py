"""A neuron → its formula: the convenient inputs, d, their DNF, and M(k, t) row by row."""

from collections.abc import Iterator
from itertools import islice

from explorer.errors import InputError, counted
from explorer.figures.graph import Cell, Edge, Graph, Shape, leaf_cell
from explorer.figures.looks import Look
from explorer.logic.leaves import FALSE, TRUE
from explorer.teaching import notation
from explorer.teaching.blocks import Block, paragraph, table
from explorer.teaching.derivations.pictures import Drawn
from explorer.teaching.derivations.step import AFTER, BEFORE, Derivation, Listed, Step, change, titled
from explorer.teaching.neuron import Neuron, worked_d, written
from explorer.teaching.spans import Inline, bold, dim, joined, line, mark, sub, unbroken
from explorer.words import amount, number, subscripted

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


def _is(neuron: Neuron, formula: Inline) -> Inline:
    return line(neuron.symbol, " = ", formula)


def _inequality(neuron: Neuron) -> Inline:
    terms: list[Inline] = []
    for leaf, weight in zip(neuron.literals[:_LISTED], neuron.nonzero_weights, strict=False):
        name = notation.leaf(leaf | 1, neuron.input_names)
        terms.append(line(f"({number(weight, sign=True)})·", line("(", name, ")") if " " in str(name) else name))
    if len(neuron.literals) > _LISTED:
        terms.append(dim(f"{len(neuron.literals) - _LISTED:,} more"))
    terms.append(f"({number(neuron.bias, sign=True)})")
    return line(neuron.symbol, " fires when ", joined(" + ", terms), " ≥ 0")


def _the_sum(neuron: Neuron) -> Step:
    does = " multiplies each input by its weight, adds its bias, and fires if the sum is at least 0."
    text = titled("The neuron", _inequality(neuron), dim("A 1 enters as +1, and a 0 enters as −1."))
    return Step(line(bold(neuron.symbol), does), (*_picture(neuron), *text))


def _picture(neuron: Neuron) -> list[Drawn]:
    """The neuron above its inputs, each in a box with its weight, if they are few."""
    if not 0 < len(neuron.literals) <= _DRAWN:
        return []
    top = Shape(0, None, (Cell(0, f"{subscripted(neuron.name)}, bias {number(neuron.bias, sign=True)}"),))
    graph = Graph([top])
    for slot, (leaf, weight) in enumerate(zip(neuron.literals, neuron.nonzero_weights, strict=True)):
        cells = leaf_cell(leaf | 1, neuron.input_names, 14), Cell(leaf, f"×({number(weight, sign=True)})")
        graph.shapes.append(Shape(0, slot, cells))
        graph.edges.append(Edge(top, graph.shapes[-1], dashed=weight < 0))
    return [Drawn.of("", graph, lambda shape, cell: Look())]


def _constant(neuron: Neuron) -> Step:
    reach = f"The weights can move the sum by only {neuron.reach:,} either way, so "
    caption = line(reach, bold(neuron.symbol), " always fires." if neuron.d <= 0 else " never fires.")
    return Step(caption, change(_inequality(neuron), _is(neuron, mark(written(neuron)))))


def _convenient_inputs(neuron: Neuron) -> Step:
    rows = []
    for leaf, weight in zip(neuron.literals[:_LISTED], neuron.nonzero_weights, strict=False):
        name, literal = (notation.leaf(each, neuron.input_names) for each in (leaf | 1, leaf))
        rows.append([name, number(weight, sign=True), int(weight > 0), mark(literal)])
    after = table(["input", "weight", "convenient at", "literal"], rows)
    caption = line(
        "An input is ",
        bold("convenient"),
        " when it has the sign of its weight, and so raises the sum. Each input gets a literal that says so.",
    )
    more = _and_more(len(neuron.literals) - _LISTED, "input")
    return Step(caption, (*titled(BEFORE, _inequality(neuron)), *titled(AFTER, after), *more))


def _and_more(count: int, noun: str) -> list[Block]:
    return [paragraph(dim(f"… and {counted(count, f'more {noun}')}"))] if count > 0 else []


def _the_quota(neuron: Neuron) -> Step:
    """Convenient inputs of weight c add c, and the others take reach − c away."""
    d, reach = neuron.d, neuron.reach
    counts = range(max(0, d - 3), min(reach, d + 2) + 1)

    def cells(texts: list[str]) -> list[Inline]:
        return [mark(text) if c == d else text for c, text in zip(counts, texts, strict=True)]

    what = "convenient inputs" if neuron.has_unit_weights else "weight of the convenient inputs"
    sums = table(
        [what, *cells([f"{c:,}" for c in counts])],
        [
            ["sum", *cells([number(2 * c - reach + neuron.bias) for c in counts])],
            ["fires", *cells(["yes" if c >= d else "no" for c in counts])],
        ],
    )
    need = "inputs are convenient" if neuron.has_unit_weights else "of the weight is on convenient inputs"
    return Step(
        line("The sum reaches 0 once ", bold(f"d = {d:,}"), f" {need}."),
        (*titled("The sum", sums), *titled("The least that fires", worked_d(neuron), at_least(neuron))),
    )


def at_least(neuron: Neuron) -> Inline:
    return _is(neuron, line(f"{neuron.rule()}: ", neuron.convenient(most=_LISTED)))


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


def dnf(neuron: Neuron) -> Inline:
    """A long one is cut short."""
    literals = [notation.leaf(leaf, neuron.input_names) for leaf in neuron.literals]
    sets = list(islice(_least_sets([abs(w) for w in neuron.nonzero_weights], neuron.d), _LISTED + 1))
    room = max(1, min(_LISTED, 40 // len(sets[0])))
    terms: list[Inline] = []
    for places in sets[:room]:
        factors = [literals[place] for place in places[:_LISTED]]
        if len(places) > _LISTED:
            factors.append("…")
        term = joined(" ∧ ", factors)
        terms.append(unbroken("(", term, ")") if len(factors) > 1 and len(sets) > 1 else term)
    if len(sets) > room:
        terms.append("…")
    return joined(" ∨ ", terms)


def _the_dnf(neuron: Neuron) -> Step:
    ways = "every least way"
    if neuron.has_unit_weights:
        ways = f"all {amount(neuron.ways)} ways" if neuron.ways > 1 else "the one way"
    caption = line(
        f"Listing {ways} to reach d = {neuron.d:,} gives a ",
        bold("DNF"),
        ", an ∨ of ∧s. It can grow exponentially with the inputs.",
    )
    return Step(caption, change(at_least(neuron), _is(neuron, mark(dnf(neuron)))))


def _m_defined(neuron: Neuron) -> Step:
    m, n, lk = neuron.m, len(neuron.literals), line("l", sub("k"))
    if neuron.has_unit_weights:
        meaning, less = "at least t of the first k literals hold", line("t − 1")
    else:
        meaning, less = "the true ones among the first k literals weigh at least t", line("t − |w", sub("k"), "|")
    lines = [
        _is(neuron, mark(m(n, neuron.d))),
        line(m("k", "t"), " = (", lk, " ∧ ", m("k − 1", less), ") ∨ ", m("k − 1", "t")),
        dim(lk, " is the k-th literal: either it helps, or the ones before it suffice."),
    ]
    if not neuron.formula:
        lines.append(dim("This neuron's table has too many cells to go through here."))
    return Step(
        line("A shorter way shares the work: let ", bold(m("k", "t")), f" say that {meaning}."),
        (*titled(BEFORE, _is(neuron, dnf(neuron))), *titled(AFTER, *lines)),
    )


def _open_cells(neuron: Neuron, k: int) -> dict[int, int]:
    """Row k's gates by t, without the cells that are simply true or false."""
    assert neuron.formula
    return {t: gate for t, gate in neuron.formula[1][k].items() if gate not in (TRUE, FALSE)}


def _m_row(neuron: Neuron, k: int) -> Step:
    assert neuron.formula
    m, above = neuron.m, neuron.formula[1][k - 1]
    lk, weight = notation.leaf(neuron.literals[k - 1], neuron.input_names), abs(neuron.nonzero_weights[k - 1])
    cells = _open_cells(neuron, k)
    listed = list(cells)[:_LISTED_CELLS]

    after = []
    for t in listed:
        text = line(mark(m(k, t)), " = (", lk, " ∧ ", m(k - 1, t - weight), ") ∨ ", m(k - 1, t))
        if k <= _WRITTEN_OUT_UP_TO:
            text = line(text, " = ", mark(written(neuron, room=99, gate=cells[t])))
        after.append(text)

    before: list[Inline] = []
    for t in sorted({*listed, *(t - weight for t in listed)}):
        if above[t] == TRUE:
            before.append(line(m(k - 1, t), " = ⊤ ", dim("(nothing more is needed)")))
        elif above[t] == FALSE:
            before.append(line(m(k - 1, t), " = ⊥ ", dim("(too few literals)")))
        elif k - 1 <= _WRITTEN_OUT_UP_TO:
            before.append(line(m(k - 1, t), " = ", written(neuron, room=99, gate=above[t])))
        else:
            before.append(m(k - 1, t))
    separator = "\n" if k - 1 <= _WRITTEN_OUT_UP_TO else ", "
    return Step(
        line(
            f"Row k = {k} takes in the literal ", bold(lk), f", and builds each of its cells from two of row {k - 1}."
        ),
        (
            *titled(f"Row {k - 1}", joined(separator, before)),
            *titled(f"Row {k}", joined("\n", after)),
            *_and_more(len(cells) - len(listed), "cell"),
        ),
    )


def _the_formula(neuron: Neuron) -> Step:
    assert neuron.formula
    cell, size = neuron.m(len(neuron.literals), neuron.d), counted(len(neuron.formula[0]), "gate")
    caption = line(
        "The last row's one cell is the formula of ", bold(neuron.symbol), f". With equal parts shared, it has {size}."
    )
    return Step(caption, change(_is(neuron, mark(cell)), _is(neuron, mark(written(neuron, room=24)))))
