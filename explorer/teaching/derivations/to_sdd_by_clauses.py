"""CNF → SDD, the paper's way: start from ⊤, and conjoin one clause at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from explorer import budget
from explorer.errors import counted
from explorer.logic.leaves import from_dimacs
from explorer.logic.sdd import Sdd
from explorer.logic.vtree import Vtree
from explorer.model.cnf import Cnf
from explorer.teaching import notation
from explorer.teaching.derivations import sdd_pictures
from explorer.teaching.derivations.pictures import Mapped, progress
from explorer.teaching.derivations.step import AFTER, BEFORE, Derivation, Part, Step, titled
from explorer.teaching.spans import Inline, bold, dim, joined, line, mark, sub
from explorer.teaching.wording import UNNAMED, Labels
from explorer.words import amount

MAX_CLAUSES = 5000
_LISTED = 12


def derive(cnf: Cnf, sdd: Sdd, names: Sequence[str], labels: Labels = UNNAMED, has_groups: bool = False) -> Derivation:
    """`sdd` is the stage to arrive at."""
    budget.at_most(len(cnf), MAX_CLAUSES, "clauses to step through")
    order = sdd.vtree.order
    kind = "balanced" if sdd.vtree == Vtree.of_kind("balanced", order) else "right-linear"
    return ByClauses(cnf, sdd, names, kind, _sizes(cnf, kind, order), labels, has_groups)


@budget.uninterruptible()
def _sizes(cnf: Cnf, kind: str, order: Sequence[int]) -> tuple[int, ...]:
    from explorer.logic.compilers.apply import Manager

    manager = Manager(kind, order, "Conjoining the clauses one by one")
    so_far, sizes = manager.true, [0]
    for index in range(len(cnf)):
        manager.watch.tick(index / len(cnf))
        so_far &= manager.disjunction(manager.leaves[from_dimacs(signed)] for signed in cnf.clause(index))
        sizes.append(manager.checked_size(so_far))
        manager.collect_garbage()
    return tuple(sizes)


@dataclass(frozen=True, eq=False)
class ByClauses(Derivation):
    cnf: Cnf
    goal: Sdd
    names: Sequence[str]
    kind: str
    """Of the vtree that the clauses are conjoined on. Where the goal has another, a last step moves there."""
    sizes: tuple[int, ...]
    """Of the SDD of the first 0, 1, 2, … clauses."""
    labels: Labels
    has_groups: bool
    """Then the diagram's models include impossible entities, which the game doesn't count."""

    compiles = True

    @property
    def _moves(self) -> bool:
        return self.goal.vtree != Vtree.of_kind(self.kind, self.goal.vtree.order)

    @property
    def _is_drawn(self) -> bool:
        return max(self.sizes) <= sdd_pictures.DRAWN_UP_TO

    def __len__(self) -> int:
        return len(self.sizes) + int(self._moves)

    def so_far(self, count: int) -> Sdd:
        """The SDD of the first clauses."""
        from explorer.logic.compilers import apply

        return apply.compile_cnf(Cnf(self.cnf.signs[:count]), self.kind, self.goal.vtree.order)

    def step(self, index: int) -> Step:
        if index == 0:
            return self._start()
        if index <= len(self.cnf):
            return self._conjoin(index)
        before = sdd_pictures.whole_or_map(BEFORE, self.so_far(len(self.cnf)), self.names)
        after = sdd_pictures.whole_or_map(AFTER, self.goal, self.names)
        caption = sdd_pictures.moved_to(self.goal)
        return Step(caption, (before, after) if self._is_drawn and type(before) is type(after) else (after,))

    def _start(self) -> Step:
        caption = line(
            "With no clause yet, the diagram is ",
            bold("⊤"),
            f": every entity gets {self.labels[1]}. Each of the {counted(len(self.cnf), 'clause')} will rule some out.",
        )
        return Step(caption, (sdd_pictures.whole("The diagram so far", self.so_far(0), self.names), *self._progress(0)))

    def _conjoin(self, count: int) -> Step:
        after = self.so_far(count)
        diagrams: list[Part] = [Mapped("The diagram so far", after, self.names)]
        if self._is_drawn:
            diagrams = list(sdd_pictures.before_and_after(self.so_far(count - 1), after, self.names))
        was, now = self.sizes[count - 1 : count + 1]
        size = f"stays {now:,}" if was == now else f"goes from {was:,} to {now:,}"
        left = f"That leaves {amount(after.model_count())} of {amount(2**after.n_features)} with {self.labels[1]}. "
        caption = line(
            bold(f"Conjoin clause {count:,}"),
            f": the entities that falsify it now get {self.labels[0]}, and equal nodes merge. ",
            "" if self.has_groups else left,
            f"The size {size}.",
        )
        if count == len(self.cnf) and not self._moves:
            caption = line(caption, " This is the ", bold("SDD"), ".")
        return Step(caption, (*diagrams, *self._progress(count)))

    def _progress(self, count: int) -> tuple[Part, ...]:
        """The clauses, with the newest marked and those to come dimmed; and the curve of the size."""
        curve = progress("Size of the diagram", self.sizes, count, "clauses conjoined")
        if len(self.cnf) > _LISTED or self.cnf.lengths.sum() > 3 * _LISTED:
            if not count:
                return (curve,)
            return *titled(f"Clause {count:,}", mark(notation.clause(self.cnf.clause(count - 1), self.names))), curve
        texts: list[Inline] = []
        for number, literals in enumerate(self.cnf.clauses(), start=1):
            text = line(notation.clause(literals, self.names), sub(str(number)))
            if number == count:
                text = mark(text)
            elif number > count:
                text = dim(text)
            texts.append(text)
        return *titled("The clauses", joined(" ∧ ", texts or ["⊤"])), curve
