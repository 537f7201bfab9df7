"""A lesson while it is open: its results, its undo history and its file, and every way to change it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from explorer.errors import InputError
from explorer.figures.folding import Folding
from explorer.model.distribution import Distribution
from explorer.model.model import Model
from explorer.runtime.jobs import Runner
from explorer.workspace import own_rows
from explorer.workspace.editing import with_model
from explorer.workspace.history import History, changes
from explorer.workspace.lesson import PAGES, Lesson, Selection
from explorer.workspace.own_rows import Rows
from explorer.workspace.results import Results
from explorer.workspace.stages.comparing import Baseline
from explorer.workspace.tour import at_step


class Session:
    def __init__(self, lesson: Lesson, runner: Runner | None = None, path: Path | None = None) -> None:
        self.runner, self.results = runner, Results(lesson, runner)
        self.openings = 0
        self.recording = False
        """While a tour is being recorded, a newly opened model joins the lesson instead of replacing it."""
        self._random = np.random.default_rng()
        self._begin(lesson, path)

    def _begin(self, lesson: Lesson, path: Path | None) -> None:
        self.path, self.history, self.baseline = path, History(), Baseline()
        self._saved: Lesson | None = lesson
        self.chosen_rows: list[Rows] = list(own_rows.rows_in(lesson)) if path else []
        """Those that the lesson's file holds already, and so goes on holding."""
        self._started = [lesson]
        """Each model's lesson as it was before any edit, to tell an example's rows by."""

    @property
    def lesson(self) -> Lesson:
        return self.results.lesson

    @property
    def model(self) -> Model:
        return self.lesson.model

    def publish(self) -> None:
        """Called after every change. The window goes on to tell its views."""
        self.results.before = self.baseline.before(self.history, self.lesson)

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
        # The default order keeps each group's features together, so it depends on the players too.
        if rebuilt or (after.options, after.game.groups) != (before.options, before.game.groups):
            after = after.without_nodes(keep_clause=not rebuilt)
        if after.neuron_folding != Folding() and (rebuilt or after.selection != before.selection):
            after = replace(after, neuron_folding=Folding())
        if after is not self.lesson:
            self.results.follow(after)
        self.publish()

    def arrange(self, **fields: Any) -> None:
        self.change(layout=replace(self.lesson.layout, **fields))

    def turn_page(self, by: int) -> None:
        pages = list(PAGES)
        self.arrange(page=pages[min(max(pages.index(self.lesson.layout.page) + by, 0), len(pages) - 1)])

    def play(self, **fields: Any) -> None:
        self.change(game=replace(self.lesson.game, **fields))

    def inquire(self, **fields: Any) -> None:
        self.change(inquiry=replace(self.lesson.inquiry, **fields))

    def open(
        self, lesson: Lesson, path: Path | None = None, *, unsaved: bool = False, chosen: Sequence[Rows] | None = None
    ) -> None:
        """`chosen` is for a recovered draft, which holds rows that its file doesn't."""
        self._begin(lesson, path)
        self.openings += 1
        if unsaved:
            self._saved = None
        if chosen is not None:
            self.chosen_rows = list(chosen)
        self.results.follow(lesson)
        self.publish()

    def start(self, lesson: Lesson, *, unsaved: bool = False) -> None:
        """Open a new model, and leave the window arranged as it is."""
        now = self.lesson
        lesson = replace(lesson, layout=replace(now.layout, chart=lesson.layout.chart))
        if self.recording:
            self._started.append(lesson)
            self.become(replace(lesson, tour=now.tour, tour_step=now.tour_step))
        else:
            self.open(lesson, unsaved=unsaved)

    def start_tour(self, lesson: Lesson) -> None:
        self.open(at_step(replace(lesson, layout=self.lesson.layout), 0))

    def mark_saved(self, lesson: Lesson, path: Path | None) -> None:
        self.path, self._saved = path, lesson
        self.publish()

    @property
    def private_rows(self) -> list[Rows]:
        """The user's own, which a save leaves out unless they choose otherwise."""
        free = [*self.chosen_rows, *(rows for each in self._started for rows in own_rows.public_rows(each))]
        return [rows for rows in own_rows.rows_in(self.lesson) if not own_rows.is_among(rows, free)]

    @property
    def modified(self) -> bool:
        """Whether closing would lose an edit. Looking around and flipping features are not edits."""
        if self._saved is None or self.lesson.tour != self._saved.tour:
            return True
        kept = [self._saved, *(step.scene for step in self.lesson.tour)]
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

    # Comparing.

    def compare_with(self, file_name: str, other: Lesson) -> None:
        self.baseline.choose(file_name, other)
        if self.baseline.before(self.history, self.lesson) is None:
            self.stop_comparing()
            raise InputError(f"{file_name} lacks the class that is explained, or a feature in focus")
        self.publish()

    def stop_comparing(self) -> None:
        self.baseline.dismiss(self.history, self.lesson)
        self.publish()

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
        moved = replace(self.lesson, entity=entity)
        self.change(entity=entity, row=moved.row if moved.data else moved.on_row_of_entity().row)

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
        """A random entity that keeps its one-hot groups. Random pixels are no picture, so that comes from the table."""
        if self.model.grid and (table := self.lesson.data):
            self.pick(self.lesson.row + 1 + int(self._random.integers(max(len(table) - 1, 1))))
            return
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
