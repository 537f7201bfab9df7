"""Formulas → CNF, the paper's way: substitute, move ¬ inwards, distribute ∨ over ∧, and drop what says nothing new."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations, product, zip_longest

from explorer import budget
from explorer.errors import counted
from explorer.logic.gates import AND, OR, Gates
from explorer.logic.leaves import TRUE, feature_of, is_positive
from explorer.model.cnf import Cnf
from explorer.model.network import Network
from explorer.teaching import notation
from explorer.teaching.blocks import Block, Table, table
from explorer.teaching.derivations import expressions as ex
from explorer.teaching.derivations.expressions import MAX_LITERALS, Binary, Clause, Clauses, Expression, Unit, Wrapped
from explorer.teaching.derivations.step import AFTER, BEFORE, Derivation, Listed, Step, change, titled
from explorer.teaching.neuron import Neuron, written
from explorer.teaching.spans import Inline, bold, dim, joined, line, mark
from explorer.teaching.wording import UNNAMED, Labels
from explorer.words import amount

MAX_CLAUSES = 600
"""From one distribution."""
_MAX_LAYERS = 8
_LISTED_NEURONS, _LISTED_CLAUSES, _LINES = 8, 6, 24
_IN_ONE_COLUMN = 10


class _TooMany(Exception):
    pass


def derive(
    formula: Gates, cnf: Cnf, names: Sequence[str], network: Network | None = None, labels: Labels = UNNAMED
) -> Derivation:
    """`network` has one output, and `formula` is its formula. Without a network there is nothing to substitute."""
    length = ex.written_length(formula)
    board = _Board(names)
    neurons = _neurons_in_use(network, names) if network else []
    board.write_formulas(neurons, formula)
    why_not = f"Written out in full, the formula has {amount(length)} literals"
    if ex.is_writable(formula) and _can_substitute(neurons):
        try:
            board.start(neurons, formula)
            board.substitute(neurons)
            board.move_negations_in()
            board.distribute()
            board.finish(cnf)
            return Listed(board.steps)
        except _TooMany:
            why_not = f"The next distribution would make more than {MAX_CLAUSES} clauses"
    elif length <= MAX_LITERALS:
        why_not = "The formula has too many parts within parts"
    board.skip_to(cnf, why_not, labels)
    return Listed(board.steps)


def _neurons_in_use(network: Network, names: Sequence[str]) -> list[Neuron]:
    """The output first, then layer by layer those that it listens to. Past MAX_LITERALS, the rest are of no use."""
    neurons = [Neuron(network, names, len(network.layers) - 1, 0)]
    seen = set()
    for neuron in neurons:
        if neuron.layer and len(neurons) <= MAX_LITERALS:
            for leaf in neuron.literals:
                place = neuron.layer - 1, neuron.sources[feature_of(leaf)]
                if place not in seen:
                    seen.add(place)
                    neurons.append(Neuron(network, names, *place))
    return neurons


def _can_substitute(neurons: Sequence[Neuron]) -> bool:
    """Constants fold away in the stage's formula, but on paper they are written out like any other neuron."""
    if len(neurons) > MAX_LITERALS or (neurons and neurons[0].layer >= _MAX_LAYERS):
        return False
    lengths: dict[tuple[int, int], int] = {}
    for neuron in reversed(neurons):
        if not neuron.formula or not ex.is_writable(neuron.formula[0]):
            return False

        def length(leaf: int, neuron: Neuron = neuron) -> int:
            if leaf <= TRUE or not neuron.layer:
                return 1
            return lengths.get((neuron.layer - 1, neuron.sources[feature_of(leaf)]), 1)

        lengths[neuron.layer, neuron.unit] = ex.written_length(neuron.formula[0], length)
    return max(lengths.values(), default=0) <= MAX_LITERALS


def _expression_of(neuron: Neuron) -> Expression:
    """Over the features, or over the neurons of the layer before."""

    def leaf_of(leaf: int) -> Expression:
        if leaf <= TRUE:
            return Clauses.of_leaf(leaf)
        place = feature_of(leaf)
        if not neuron.layer:
            return Clauses.of_leaf(leaf + 2 * (neuron.sources[place] - place))
        unit = Unit(neuron.input_names[place], neuron.layer - 1, neuron.sources[place])
        return unit if is_positive(leaf) else Wrapped(ex.NEGATED, unit)

    assert neuron.formula
    gates = neuron.formula[0]
    return ex.from_gates(gates, gates.root, leaf_of, swap_ors=True)  # the paper writes the ∧ with l_k first


class _Board:
    """The formula as it stands, and the steps that led to it."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.steps: list[Step] = []
        self.formula: Expression = Clauses(())
        self._left_side: Inline = ""

    def _line(self, expression: Expression) -> Inline:
        return line(self._left_side, ex.written(expression, self.names))

    def _record(self, caption: Inline, before: Expression, after: Expression, *using: Block) -> None:
        budget.tick("Working through the formula")
        self.steps.append(Step(caption, (*using, *change(self._line(before), self._line(after)))))

    def _rewrite(self, caption: Inline, old: Expression, new: Expression, *using: Block) -> None:
        """Replace a part wherever it occurs, and mark it on both sides."""
        before, after = (ex.replaced(self.formula, old, Wrapped(ex.MARKED, part)) for part in (old, new))
        self._record(caption, before, after, *using)
        self.formula = ex.replaced(self.formula, old, new)

    def write_formulas(self, neurons: Sequence[Neuron], formula: Gates) -> None:
        if not neurons:
            text = ex.written_gates(formula, self.names)
            self.steps.append(Step("We start from the model's formula.", titled("The formula", text)))
            return
        self._left_side = line(neurons[0].symbol, " = ")
        room = 12 if len(neurons) <= _LISTED_NEURONS else 4
        lines = [line(n.symbol, " = ", written(n, room=room)) for n in neurons[:_LISTED_NEURONS]]
        if len(neurons) > _LISTED_NEURONS:
            lines.append(dim("… and more neurons"))
        caption = line(
            "Each neuron has a formula over its own inputs. The aim is one ",
            line(bold("CNF"), " for ", neurons[0].symbol),
            " over the features alone: an ∧ of clauses, each an ∨ of literals.",
        )
        self.steps.append(Step(caption, titled("The formulas", *lines)))

    def start(self, neurons: Sequence[Neuron], formula: Gates) -> None:
        self.formula = _expression_of(neurons[0]) if neurons else ex.from_gates(formula, formula.root, Clauses.of_leaf)

    def substitute(self, neurons: Sequence[Neuron]) -> None:
        for neuron in neurons[1:]:
            unit, meaning = Unit(neuron.name, neuron.layer, neuron.unit), _expression_of(neuron)
            if unit not in ex.parts(self.formula):
                continue
            new = Wrapped(ex.BRACKETED, meaning)
            caption = line(bold("Substitute"), " the formula of ", neuron.symbol, " for its name.")
            if not any(isinstance(part, Unit) for part in ex.parts(ex.replaced(self.formula, unit, new))):
                caption = line(caption, " Only features are left now, as in the paper's formula (9).")
            using = titled("Using", line(neuron.symbol, " = ", ex.written(meaning, self.names)))
            self._rewrite(caption, unit, new, *using)

    def move_negations_in(self) -> None:
        """De Morgan's laws, for all the outermost ¬s at once."""
        before, after = _marking_negations(self.formula, False), _marking_negations(self.formula, True)
        if before != after:
            laws = " by De Morgan's laws: ∧ and ∨ swap, and the literals change sign."
            self._record(line(bold("Move each ¬ inwards"), laws), before, after)
        self.formula = _without_negations(self.formula)

    def distribute(self) -> None:
        """From the inside out, simplifying at once, or the clauses would multiply."""
        while not isinstance(formula := ex.rewritten(self.formula, _joined), Clauses):
            old = next((part for part in ex.parts(formula) if _is_of_two_cnfs(part)), None)
            if old is None:  # the innermost brackets hold CNFs by now, and have served
                self.formula = ex.rewritten(formula, _unbracketed)
                continue
            self.formula = formula
            assert isinstance(old, Binary) and isinstance(old.left, Clauses) and isinstance(old.right, Clauses)
            left, right = old.left.clauses, old.right.clauses
            if len(left) * len(right) > MAX_CLAUSES:
                raise _TooMany
            new = Clauses(tuple(_union(a, b) for a, b in product(left, right)))
            caption = line(
                bold("Distribute"),
                " the marked ∨ over ∧: each clause on its left joins each on its right, "
                f"which makes {len(left)} × {len(right)} = {len(new.clauses)} clauses.",
            )
            sources = (
                line(dim("from "), self._clause(a), dim(" and "), self._clause(b)) for a, b in product(left, right)
            )
            before = self._line(ex.replaced(self.formula, old, Wrapped(ex.MARKED, old)))
            self.steps.append(Step(caption, (*titled(BEFORE, before), self._table(new, dict(enumerate(sources))))))
            self.formula = ex.replaced(self.formula, old, new)
            self._drop_needless(new)
        self.formula = formula
        self._drop_needless(formula)

    def _drop(self, caption: Inline, part: Clauses, reasons: Mapping[int, Inline]) -> Clauses:
        """`reasons` has the places of the clauses that go."""
        budget.tick("Working through the formula")
        kept = Clauses(tuple(clause for place, clause in enumerate(part.clauses) if place not in reasons))
        after = self._line(ex.replaced(self.formula, part, Wrapped(ex.MARKED, kept)))
        in_context = [] if part == self.formula else titled(AFTER, after)
        self.steps.append(Step(caption, (self._table(part, reasons, reasons), *in_context)))
        self.formula = ex.replaced(self.formula, part, kept)
        return kept

    def _table(self, part: Clauses, notes: Mapping[int, Inline], marked: Collection[int] = ()) -> Table:
        """A clause to a line, with its number and its note."""
        rows: list[list[Inline]] = []
        for place, clause in enumerate(part.clauses[:_LINES]):
            text = self._clause(clause)
            rows.append([dim(str(place + 1)), mark(text) if place in marked else text, notes.get(place, "")])
        if len(part.clauses) > _LINES:
            rows.append(["", dim(f"… {len(part.clauses) - _LINES:,} more"), ""])
        if len(rows) <= _IN_ONE_COLUMN:
            return table([], rows, "rll")
        half = (len(rows) + 1) // 2
        return table([], ([*a, *b] for a, b in zip_longest(rows[:half], rows[half:], fillvalue=[""] * 3)), "rllrll")

    def _clause(self, clause: Clause) -> Inline:
        return ex.written(Clauses((clause,)), self.names)

    def _drop_needless(self, part: Clauses) -> None:
        always_true: dict[int, Inline] = {}
        for place, clause in enumerate(part.clauses):
            if both := [leaf for leaf in clause if leaf ^ 1 in clause][:2]:
                always_true[place] = line("has ", joined(" and ", (notation.leaf(x, self.names) for x in both)))
        if always_true:
            caption = line(_dropping(always_true), " with both a literal and its negation: such a clause always holds.")
            part = self._drop(caption, part, always_true)
        if subsumed := _subsumed(part.clauses):
            meaning = " if it has all the literals of another, and then it says nothing new."
            caption = line(_dropping(subsumed), ". A clause is ", bold("subsumed"), meaning)
            reasons = {place: f"subsumed by clause {other + 1}" for place, other in subsumed.items()}
            self._drop(caption, part, reasons)

    def finish(self, cnf: Cnf) -> None:
        """Distributing leaves some CNF. The stage's is prime and irredundant."""
        assert isinstance(self.formula, Clauses)
        goal, part = Clauses(tuple(tuple(notation.leaves_of(clause)) for clause in cnf.clauses())), self.formula
        if not set(goal.clauses) <= set(part.clauses):
            primes = _prime_implicates(part.clauses)
            gone = frozenset(place for place, clause in enumerate(part.clauses) if clause not in primes)
            new = frozenset(place for place, clause in enumerate(primes) if clause not in part.clauses)
            caption = line(
                bold("Resolve"),
                ": (a ∨ x) and (b ∨ ¬x) imply (a ∨ b). Add such clauses and drop the subsumed ones, "
                "until no clause can lose a literal.",
            )
            self._record(caption, Clauses(part.clauses, gone), Clauses(primes, new))
            self.formula = part = Clauses(primes)
        if implied := frozenset(place for place, clause in enumerate(part.clauses) if clause not in goal.clauses):
            caption = line(_dropping(implied), ", which the others together imply.")
            self._drop(caption, part, dict.fromkeys(implied, "implied by the others"))
        size = f", with {counted(len(cnf), 'clause')}. None can be shortened or dropped."
        self.steps.append(Step(line("That is the ", bold("CNF"), size), titled("The CNF", self._listed(cnf, _LINES))))

    def skip_to(self, cnf: Cnf, why: str, labels: Labels) -> None:
        caption = line(
            f"{why}, too much to go through here. So the ",
            bold("CNF"),
            f" is read from the truth table instead: {counted(len(cnf), 'clause')} that together rule out every "
            f"entity that gets {labels[0]}.",
        )
        self.steps.append(Step(caption, titled("The CNF", self._listed(cnf, _LISTED_CLAUSES))))

    def _listed(self, cnf: Cnf, most: int) -> Inline:
        """A clause to a line."""
        return line(self._left_side, notation.clauses(cnf, self.names, most=most, between=" ∧\n"))


def _dropping(places: Collection[int]) -> Inline:
    return line(bold("Drop"), " the marked clause" if len(places) == 1 else f" the {len(places)} marked clauses")


def _without_negations(expression: Expression, negated: bool = False) -> Expression:
    """With ¬ on literals only. So far each `Clauses` is a single leaf."""
    if isinstance(expression, Wrapped):
        if expression.how == ex.NEGATED:
            return _without_negations(expression.inner, not negated)
        return Wrapped(expression.how, _without_negations(expression.inner, negated))
    if isinstance(expression, Binary):
        kind = {AND: OR, OR: AND}[expression.kind] if negated else expression.kind
        return Binary(kind, _without_negations(expression.left, negated), _without_negations(expression.right, negated))
    assert isinstance(expression, Clauses)
    if not negated:
        return expression
    if not expression.clauses:
        return Clauses(((),))
    return Clauses(tuple((leaf ^ 1,) for leaf in expression.clauses[0]))


def _marking_negations(expression: Expression, moved_in: bool) -> Expression:
    if isinstance(expression, Binary):
        left, right = (_marking_negations(side, moved_in) for side in (expression.left, expression.right))
        return Binary(expression.kind, left, right)
    if not isinstance(expression, Wrapped):
        return expression
    if expression.how == ex.NEGATED:
        return Wrapped(ex.MARKED, _without_negations(expression) if moved_in else expression)
    return Wrapped(expression.how, _marking_negations(expression.inner, moved_in))


def _is_of_two_cnfs(part: Expression) -> bool:
    return isinstance(part, Binary) and isinstance(part.left, Clauses) and isinstance(part.right, Clauses)


def _unbracketed(part: Expression) -> Expression:
    return part.inner if isinstance(part, Wrapped) and isinstance(part.inner, Clauses) else part


def _joined(part: Expression) -> Expression:
    """An ∧ of CNFs is a CNF as it stands, and so is an ∨ of single clauses or with a constant."""
    if isinstance(part, Binary) and isinstance(part.left, Clauses) and isinstance(part.right, Clauses):
        left, right = part.left.clauses, part.right.clauses
        if part.kind == AND:
            return Clauses(left + right)
        if len(left) * len(right) <= 1 or ((),) in (left, right):
            return Clauses(tuple(_union(a, b) for a, b in product(left, right)))
    return part


def _union(a: Clause, b: Clause) -> Clause:
    return tuple(sorted({*a, *b}))


def _subsumed(clauses: Sequence[Clause]) -> dict[int, int]:
    """Their places, each with that of a clause that stays and subsumes it. Of equal clauses, the first stays."""
    sets = [frozenset(clause) for clause in clauses]
    by_length = sorted(range(len(sets)), key=lambda place: len(sets[place]))
    shortest_within = {place: next(k for k in by_length if sets[k] <= own) for place, own in enumerate(sets)}
    return {place: other for place, other in shortest_within.items() if other != place}


def _prime_implicates(clauses: tuple[Clause, ...]) -> tuple[Clause, ...]:
    """By Quine's iterated consensus, which on clauses is resolution."""
    while True:
        budget.tick("Working through the formula")
        more = dict.fromkeys(clauses)
        for a, b in combinations(clauses, 2):
            clashes = [leaf for leaf in a if leaf ^ 1 in b]
            if len(clashes) == 1:
                more[tuple(leaf for leaf in _union(a, b) if leaf | 1 != clashes[0] | 1)] = None
        if len(more) > MAX_CLAUSES:
            raise _TooMany
        subsumed = _subsumed(list(more))
        kept = tuple(clause for place, clause in enumerate(more) if place not in subsumed)
        if kept == clauses:
            return clauses
        clauses = kept
