"""Decision tree → SDD: from the bottom up, remove the tests that change nothing, and merge equal subtrees.

What is left is a reduced ordered decision diagram, which is the SDD on a right-linear vtree in another notation.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from explorer import budget
from explorer.errors import counted
from explorer.figures.graph import Cell, Edge, Graph, Shape, elided, leaf_cell
from explorer.figures.looks import Look
from explorer.logic.gates import truth_table
from explorer.logic.leaves import FALSE, TRUE, literal
from explorer.logic.sdd import Sdd
from explorer.logic.vtree import Vtree
from explorer.model.classifier import Classifier
from explorer.teaching import notation
from explorer.teaching.blocks import Table, table
from explorer.teaching.derivations import sdd_pictures
from explorer.teaching.derivations.pictures import Drawn, progress
from explorer.teaching.derivations.step import AFTER, BEFORE, Derivation, Listed, Part, Step
from explorer.teaching.spans import Inline, bold, line, mark
from explorer.teaching.wording import UNNAMED, Labels

MAX_FEATURES = 16
DRAWN_UP_TO = 5
"""Features. A larger tree is shown by its counts."""


@dataclass(frozen=True)
class Tree:
    """Tests are numbered from 2, since ⊥ and ⊤ are 0 and 1. Once subtrees are shared, it is a diagram."""

    order: Sequence[int]
    levels: tuple[dict[int, tuple[int, int]], ...]
    """For each feature in the order, its tests, each with where it leads when the feature is 0 and when it is 1."""
    root: int

    @classmethod
    def of_labels(cls, labels: Sequence[int], order: Sequence[int]) -> "Tree":
        """From the truth table, in counting order."""
        below, levels, next_number = list(labels), [], 2
        for _ in order:
            branches = zip(below[::2], below[1::2], strict=True)
            levels.append(dict(enumerate(branches, start=next_number)))
            below = list(levels[-1])
            next_number += len(below)
        return cls(order, tuple(reversed(levels)), below[0])

    def __len__(self) -> int:
        return sum(map(len, self.levels))

    def idle(self, level: int) -> dict[int, int]:
        """The tests whose branches lead to the same place, each with that place."""
        return {test: low for test, (low, high) in self.levels[level].items() if low == high}

    def repeated(self, level: int) -> dict[int, int]:
        """The tests with the same branches as an earlier one, each with that one."""
        firsts: dict[tuple[int, int], int] = {}
        for test, branches in self.levels[level].items():
            firsts.setdefault(branches, test)
        return {test: firsts[branches] for test, branches in self.levels[level].items() if firsts[branches] != test}

    def redirected(self, level: int, targets: dict[int, int]) -> "Tree":
        """Without these tests of one level. What led to them, from the level above, leads to their targets."""
        levels = list(self.levels)
        levels[level] = {test: branches for test, branches in levels[level].items() if test not in targets}
        if level:
            above = levels[level - 1].items()
            levels[level - 1] = {t: (targets.get(low, low), targets.get(high, high)) for t, (low, high) in above}
        return replace(self, levels=tuple(levels), root=targets.get(self.root, self.root))

    def as_sdd(self) -> Sdd:
        """Of a reduced tree. A test of x has the elements (x, high) and (¬x, low), unless it is just a literal."""
        node_of, decisions = {FALSE: FALSE, TRUE: TRUE}, {}
        for level, x in reversed(list(enumerate(self.order))):
            for test, (low, high) in self.levels[level].items():
                if {low, high} == {FALSE, TRUE}:
                    node_of[test] = literal(x, high == TRUE)
                else:
                    node_of[test] = -test
                    decisions[-test] = 2 * level + 1, [(literal(x), node_of[high]), (literal(x, False), node_of[low])]
        return Sdd.assemble(Vtree.of_kind("right-linear", self.order), decisions, node_of[self.root])


def derive(classifier: Classifier, sdd: Sdd, names: Sequence[str], labels: Labels = UNNAMED) -> Derivation:
    """`sdd` is the stage to arrive at."""
    budget.at_most(sdd.n_features, MAX_FEATURES, "features in a full decision tree")
    order = sdd.vtree.order
    trees = [Tree.of_labels(truth_table(classifier.predict, len(order), list(order)).tolist(), order)]
    changes: list[tuple[Inline, int, dict[int, int]]] = []
    for level in reversed(range(len(order))):
        budget.tick("Reducing the decision tree")
        feature = notation.leaf(literal(order[level]), names)
        if idle := trees[-1].idle(level):
            caption = line(
                bold("Remove"),
                f" {counted(len(idle), 'idle test')} of ",
                bold(feature),
                ": both branches lead to the same place, so the answer makes no difference.",
            )
            changes.append((caption, level, idle))
            trees.append(trees[-1].redirected(level, idle))
        if repeated := trees[-1].repeated(level):
            kept = len(set(repeated.values()))
            caption = line(
                bold("Merge"),
                " equal subtrees: tests of ",
                bold(feature),
                f" with the same branches need only one copy, so {len(repeated) + kept:,} tests become {kept:,}.",
            )
            changes.append((caption, level, repeated))
            trees.append(trees[-1].redirected(level, repeated))

    is_drawn, sizes = len(order) <= DRAWN_UP_TO, tuple(map(len, trees))

    def counts(number: int, level: int | None) -> tuple[Part, ...]:
        curve = progress("Tests that are left", sizes, number, "reductions")
        return _table(trees[max(number - 1, 0)], trees[number], names, level), curve

    opening = line(
        "The full ",
        bold("decision tree"),
        f" tests every feature in turn, and has a leaf for each of the {2 ** len(order):,} ways to answer: "
        f"⊤ for {labels[1]}, ⊥ for {labels[0]}.",
    )
    if is_drawn:
        steps = [Step(line(opening, " A dashed branch is taken at 0."), (_drawn("The tree", trees[0], names),))]
    else:
        steps = [Step(opening, counts(0, None))]
    for number, (what, level, targets) in enumerate(changes, start=1):
        if is_drawn:
            steps.append(Step(what, _before_and_after(trees[number - 1], trees[number], names, level, targets)))
        else:
            steps.append(Step(what, counts(number, level)))
    return Listed(steps + _as_sdd(trees[-1], sdd, names))


def _as_sdd(tree: Tree, goal: Sdd, names: Sequence[str]) -> list[Step]:
    sdd = tree.as_sdd()
    after = sdd_pictures.whole_or_map(AFTER, sdd, names)
    diagrams: tuple[Part, ...] = (replace(after, title="The SDD"),)
    if len(tree.order) <= DRAWN_UP_TO and isinstance(after, Drawn):
        diagrams = _drawn(BEFORE, tree, names), after
    caption = line(
        "What is left is the ",
        bold("SDD"),
        ". In its notation a test of x is a circle with two boxes, one for x and one for ¬x, and a test "
        "between ⊤ and ⊥ is just a literal.",
    )
    steps = [Step(caption, diagrams)]
    if goal.vtree != sdd.vtree:
        steps.append(Step(sdd_pictures.moved_to(goal), (sdd_pictures.whole_or_map("The SDD", goal, names),)))
    return steps


def _table(before: Tree, after: Tree, names: Sequence[str], changed: int | None) -> Table:
    rows = []
    for level, feature in enumerate(before.order):
        cells = [notation.leaf(literal(feature), names), *(f"{len(t.levels[level]):,}" for t in (before, after))]
        rows.append([mark(cell) for cell in cells] if level == changed else cells)
    if changed is None:
        return table(["tests of", "in the tree"], [row[:2] for row in rows])
    return table(["tests of", "before", "after"], rows)


def _before_and_after(
    before: Tree, after: Tree, names: Sequence[str], level: int, targets: dict[int, int]
) -> tuple[Drawn, Drawn]:
    """Marked before: the tests that go, and those that they merge with. Marked after: what stands in their place."""
    is_merge = any(target in before.levels[level] for target in targets.values())
    going = {*targets, *targets.values()} if is_merge else set(targets)
    parents = before.levels[level - 1] if level else {}
    redirected = {(test, bit) for test, branches in parents.items() for bit in (0, 1) if branches[bit] in targets}
    if before.root in targets:
        redirected.add((after.root, 0))
    standing_in = {target for target in targets.values() if target > TRUE}
    return _drawn(BEFORE, before, names, going), _drawn(AFTER, after, names, standing_in, redirected)


def _drawn(
    title: str,
    tree: Tree,
    names: Sequence[str],
    marked: Collection[int] = (),
    marked_leaves: Collection[tuple[int, int]] = (),
) -> Drawn:
    """Each leaf is drawn on its own, as the box in a slot of its test."""
    tests = {}
    for feature, level in zip(tree.order, tree.levels, strict=True):
        for test in level:
            tests[test] = Shape(test, None, (Cell(test, elided(names[feature], 16), f"A test of {names[feature]}"),))
    graph = Graph(list(tests.values()) or [Shape(tree.root, 0, (leaf_cell(tree.root, names),))])
    for level in tree.levels:
        for test, branches in level.items():
            for bit, target in enumerate(branches):
                if target <= TRUE:
                    graph.shapes.append(Shape(test, bit, (leaf_cell(target, names),)))
                graph.edges.append(Edge(tests[test], tests.get(target) or graph.shapes[-1], dashed=bit == 0))

    def look(shape: Shape, cell: Cell) -> Look:
        if shape.slot is None:
            return Look(marked=shape.node in marked)
        return Look(cell.node == TRUE, marked=(shape.node, shape.slot) in marked_leaves)

    return Drawn.of(title, graph, look)
