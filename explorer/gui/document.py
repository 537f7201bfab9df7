"""The one place that holds the window's state. Views read it, and change it through these methods."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal

from explorer import pipeline
from explorer.figures.folding import Folding
from explorer.model.distribution import Distribution
from explorer.model.model import Model
from explorer.runtime.jobs import Job, Runner
from explorer.workspace.editing import with_model
from explorer.workspace.history import History, changes
from explorer.workspace.lesson import EVERY_ENTITY, Lesson, Selection
from explorer.workspace.results import Results
from explorer.workspace.tour import at_step, off_tour

PATIENCE = 0.025
"""A change waits this long for the quick jobs that it started, so that the screen updates once and doesn't blink."""


class Document(QObject):
    changed = Signal()
    progressed = Signal()
    focus_wanted = Signal()
    table_wanted = Signal(str)
    """With the kind of distribution that the table is for."""
    _news = Signal()

    def __init__(self, lesson: Lesson, runner: Runner | None = None, path: Path | None = None) -> None:
        super().__init__()
        self.runner, self.results = runner, Results(lesson, runner)
        self.path, self._saved = path, lesson
        self.saved_model: Model | None = lesson.model
        self.history = History()
        self.errand: Job[Any] | None = None
        """The file that is being read or written."""
        self.openings = 0
        self.recording = False
        """While a tour is being recorded, a newly opened model joins the lesson instead of replacing it."""
        self._publishing = self._outdated = False
        self._random = np.random.default_rng()
        if runner:
            self._news.connect(self._collect, Qt.ConnectionType.QueuedConnection)
            runner.notify = self._news.emit

    @property
    def lesson(self) -> Lesson:
        return self.results.lesson

    @property
    def model(self) -> Model:
        return self.lesson.model

    @property
    def entity(self) -> np.ndarray | None:
        return self.results.shown_entity

    @property
    def entity_key(self) -> tuple[int, ...] | None:
        return None if self.lesson.hidden else self.lesson.entity

    # Telling the views.

    def _collect(self) -> None:
        if self.runner and self.runner.collect():
            self.publish(0)
        else:
            self.progressed.emit()

    def publish(self, patience: float = PATIENCE) -> None:
        self._outdated = True
        if self._publishing:
            return
        self._publishing = True
        try:
            while self._outdated:
                self._outdated = False
                self.changed.emit()
                if self._outdated:  # the state changed meanwhile, so some views have yet to ask for what they need
                    continue
                awaited = self.results.tidy()
                if self.runner and awaited and patience:
                    self._outdated |= self.runner.collect(awaited, patience)
                    patience = 0
        finally:
            self._publishing = False
        self.progressed.emit()

    # Changing the state.

    def change(self, **fields: Any) -> None:
        if any(getattr(self.lesson, key) != value for key, value in fields.items()):
            self.become(replace(self.lesson, **fields))

    def become(self, after: Lesson) -> None:
        """Change to another state of the same lesson, as one step for Undo."""
        self.history.record(self.lesson, after)
        self._follow(after)

    def _follow(self, after: Lesson) -> None:
        before, generation = self.lesson, self.results.generation
        self.results.follow(after)
        rebuilt = self.results.generation != generation
        if rebuilt or after.options != before.options:  # clauses, nodes and gates are numbered anew
            lasting = ("feature", "neuron") if rebuilt else ("feature", "neuron", "clause")
            selection = after.selection if after.selection and after.selection.kind in lasting else None
            foldings: Any = {
                key: Folding(path_only=getattr(after, key).path_only) for key in ("sdd_folding", "circuit_folding")
            }
            after = replace(after, selection=selection, **foldings)
        if after.neuron_folding != Folding() and (rebuilt or after.selection != before.selection):
            after = replace(after, neuron_folding=Folding())
        if after is not self.lesson:
            self.results.follow(after)
        self.publish()

    def arrange(self, **fields: Any) -> None:
        self.change(layout=replace(self.lesson.layout, **fields))

    def play(self, **fields: Any) -> None:
        self.change(game=replace(self.lesson.game, **fields))

    def inquire(self, **fields: Any) -> None:
        self.change(inquiry=replace(self.lesson.inquiry, **fields))

    def open(self, lesson: Lesson, path: Path | None = None, *, unsaved: bool = False) -> None:
        self.path, self._saved, self.saved_model = path, lesson, None if unsaved else lesson.model
        self.history, self.openings = History(), self.openings + 1
        self.results.follow(lesson)
        self.publish()

    def start(self, lesson: Lesson, *, unsaved: bool = False) -> None:
        """Open a new model, and leave the window arranged as it is."""
        now = self.lesson
        lesson = replace(lesson, layout=replace(off_tour(now).layout, chart=lesson.layout.chart))
        if self.recording:
            self.become(replace(lesson, tour=now.tour, tour_step=now.tour_step))
        else:
            self.open(lesson, unsaved=unsaved)

    def start_tour(self, lesson: Lesson) -> None:
        self.open(at_step(replace(lesson, layout=self.lesson.layout), 0))

    def mark_saved(self, lesson: Lesson, path: Path | None) -> None:
        self.path, self._saved, self.saved_model = path, lesson, lesson.model
        self.publish()

    @property
    def modified(self) -> bool:
        """Whether closing would lose an edit. Looking around and flipping features are not edits."""
        if self.saved_model is None or self.lesson.tour != self._saved.tour:
            return True
        kept = [replace(self._saved, model=self.saved_model), *(step.scene for step in self.lesson.tour)]
        return all(map(self._is_edited_since, kept))

    def _is_edited_since(self, earlier: Lesson) -> bool:
        edits = set(changes(earlier, self.lesson)) - {"tour"}
        return bool(edits) if self.path else "model" in edits

    def cancel(self) -> None:
        self.results.cancel()
        self.publish()

    def resume(self) -> None:
        self.results.resume()
        self.publish()

    def run_lab(self) -> None:
        self.results.run_lab()
        self.resume()

    # Editing the model.

    def edit(self, model: Model) -> None:
        if model != self.model:
            self.become(with_model(self.lesson, model))

    def undo(self) -> None:
        self._follow(self.history.undo(self.lesson))

    def redo(self) -> None:
        self._follow(self.history.redo(self.lesson))

    # The tour.

    def visit(self, step: int) -> None:
        """Show a step. If that replaces an edit, Undo brings the edit back."""
        shown = at_step(self.lesson, step)
        if all(self._is_edited_since(each.scene) for each in self.lesson.tour):
            self.history.record(self.lesson, shown)
        self.results.follow(shown)
        self.publish()

    def tour_by(self, steps: int) -> None:
        """Forwards or back. A tour that is not being shown starts."""
        tour, step = self.lesson.tour, self.lesson.tour_step
        if tour:
            self.visit(0 if step is None else min(max(step + steps, 0), len(tour) - 1))

    # The entity.

    def set_features(self, values: dict[int, int]) -> None:
        entity = tuple(values.get(i, bit) for i, bit in enumerate(self.lesson.entity))
        # In the list of all entities, every entity has its row. A row of real data stays, as what was changed.
        listed = self.lesson.table and self.lesson.table.name == EVERY_ENTITY
        self.change(
            entity=entity,
            row=(replace(self.lesson, entity=entity).on_row_of_entity() if listed else self.lesson).row,
        )

    def flip(self, *features: int) -> None:
        self.set_features({i: 1 - self.lesson.entity[i] for i in features})

    def toggle(self, feature: int) -> None:
        """Flip it, but keep its one-hot group whole unless the groups are split."""
        groups = () if self.lesson.layout.split_groups else self.model.groups
        group = next((group for group in groups if feature in group.members), None)
        if not group:
            self.flip(feature)
        elif group.or_none or not self.lesson.entity[feature]:
            self.set_features(dict.fromkeys(group.members, 0) | {feature: 1 - self.lesson.entity[feature]})

    def pick(self, row: int) -> None:
        if table := self.lesson.table:
            row %= len(table)
            self.change(row=row, entity=tuple(table.bits[row].tolist()))

    def randomise(self) -> None:
        """A random entity that keeps its one-hot groups."""
        bits = self._random.integers(2, size=self.model.n_features)
        for group in self.model.groups:
            choice = self._random.integers(len(group.members) + group.or_none)
            bits[list(group.members)] = np.arange(len(group.members)) == choice
        self.set_features(dict(enumerate(bits.tolist())))

    # The game.

    def set_probabilities(self, values: np.ndarray, groups: bool, moved: int | None = None) -> None:
        """With groups as players, the other categories make room for the one that moved."""
        self.play(groups=groups, distribution=self._as_distribution(values, groups, moved))

    def _as_distribution(self, values: np.ndarray, groups: bool, moved: int | None = None) -> Distribution:
        for group in self.model.groups if groups else ():
            others = [i for i in group.members if i != moved]
            room, total = 1 - (values[moved] if moved in group.members else 0), values[others].sum()
            if total > room or not group.or_none:
                values[others] = room * (values[others] / total if total else 1 / len(others))
        return Distribution.of_probabilities(values.clip(0, 1).tolist())

    def set_groups(self, groups: bool) -> None:
        distribution, focus = self.lesson.game.distribution, self.lesson.game.focus
        if distribution.kind == "probabilities":
            distribution = self._as_distribution(np.array(distribution.probabilities), groups)
        self.play(
            groups=groups, distribution=distribution, focus=self.model.with_whole_groups(focus) if groups else focus
        )

    def set_focus(self, features: tuple[int, ...]) -> None:
        """A group that is one player is in focus whole."""
        self.play(focus=self.model.with_whole_groups(features) if self.lesson.game.groups else features)

    # The selection.

    def select(self, selection: Selection | None) -> None:
        is_feature = selection is not None and selection.kind == "feature"
        self.change(selection=selection, subject=selection.index if selection and is_feature else self.lesson.subject)

    def select_feature(self, name: str | None) -> None:
        """By its name, or by that of its group. None clears the selection."""
        self.select(Selection("feature", self.model.indices([name])[0]) if name else None)

    def selected(self, kind: str) -> int | None:
        selection = self.lesson.selection
        return selection.index if selection and selection.kind == kind else None

    def selected_gate(self) -> int | None:
        gate = self.selected("gate")
        built = None if gate is None else self.results.ask(pipeline.circuit).value
        return gate if built is not None and gate is not None and 0 <= gate - built.first < len(built) else None

    def selected_node(self) -> int | None:
        """The SDD's decision node that is selected, or that the selected gate was made for."""
        node, sdd = self.selected("node"), self.results.ask(pipeline.sdd).value
        if (gate := self.selected_gate()) is not None:
            circuit = self.results.ask(pipeline.circuit).result
            node = int(circuit.sources[gate - circuit.first])
        return node if sdd and node is not None and 0 <= node - sdd.first < sdd.n_decisions else None

    def selected_clause(self) -> int | None:
        clause = self.selected("clause")
        cnf = None if clause is None else self.results.ask(pipeline.cnf).value
        return clause if cnf is not None and clause is not None and clause < len(cnf) else None

    def marked(self) -> frozenset[str]:
        """The names of the features that the selection is about."""
        names = self.results.names
        if self.lesson.open_derivation == "gamma-delta":
            return frozenset([names[self.results.subject]])
        if (feature := self.selected("feature")) is not None:
            return frozenset([self.model.feature_names[feature]])
        if (chosen := self.lesson.selection) and chosen.kind == "neuron" and self.model.network:
            patch = self.model.network.seen_by(chosen.layer, chosen.index)[0].tolist()
            return frozenset(self.model.feature_names[i] for i in patch if len(patch) < self.model.n_features)
        if (clause := self.selected_clause()) is not None:
            return frozenset(names[abs(x) - 1] for x in self.results.ask(pipeline.cnf).result.clause(clause))
        if (node := self.selected_node()) is not None:
            sdd = self.results.ask(pipeline.sdd).result
            return frozenset(names[i] for i in sdd.vtree.features(sdd.vtree.children[sdd.vtree_node(node)][0]))
        return frozenset()
