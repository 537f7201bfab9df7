"""A lesson while it is open: its results, its undo history and its file, and every way to change it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from explorer import pipeline
from explorer.errors import InputError
from explorer.figures.folding import Folding
from explorer.model.between import with_edit
from explorer.model.classifier import check_boolean
from explorer.model.distribution import Distribution
from explorer.model.model import Model
from explorer.runtime.jobs import Runner
from explorer.workspace import between, own_rows
from explorer.workspace.editing import with_model
from explorer.workspace.history import History, changes
from explorer.workspace.lesson import PAGES, Lesson, Selection
from explorer.workspace.own_rows import Rows
from explorer.workspace.results import Results
from explorer.workspace.stages import stepping
from explorer.workspace.stages.comparing import Baseline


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
        self._untried: Model | None = None
        """A newly opened network, until it is known whether it compiles."""
        self._saved: Lesson | None = lesson
        self.chosen_rows: list[Rows] = list(own_rows.rows_in(lesson)) if path else []
        """Those that the lesson's file holds already, and so goes on holding."""
        self._started = [lesson]
        """Each model's lesson as it was before any edit, to tell an example's rows by."""

    @property
    def lesson(self) -> Lesson:
        """As it is shown. Between two rows, that is on a small model."""
        return self.results.lesson

    @property
    def whole(self) -> Lesson:
        """As it is saved."""
        return self.lesson.whole

    @property
    def model(self) -> Model:
        return self.lesson.model

    def publish(self) -> None:
        """Called after every change. The window goes on to tell its views."""
        self._go_between_if_refused()
        self.results.before = self.baseline.before(self.history, self.lesson) if self.lesson.keeps_features else None

    def try_compiling(self) -> None:
        """If the network that has just been opened doesn't compile, it goes between its entity and a reference."""
        self._untried = self.model if self.model.network and self.lesson.keeps_features else None
        self._go_between_if_refused()

    def _go_between_if_refused(self) -> None:
        if self._untried is not self.model or self.lesson.game.focus:
            self._untried = None
        elif self.results.is_too_large:
            self._untried = None
            self.results.follow(between.opened(self.lesson))
        elif self.results.ask(pipeline.sdd).done:
            self._untried = None

    # Changing the state.

    def change(self, **fields: Any) -> None:
        if any(getattr(self.lesson, key) != value for key, value in fields.items()):
            self.become(replace(self.lesson, **fields))

    def become(self, after: Lesson) -> None:
        """Change to another state of the same lesson, as one step for Undo."""
        self.history.record(self.whole, after.whole)
        self._follow(after)

    def _follow(self, after: Lesson) -> None:
        before, generation = self.lesson, self.results.generation
        self.results.follow(after)
        after, rebuilt = self.lesson, self.results.generation != generation
        if not (after.keeps_features or before.keeps_features) and after.model.features != before.model.features:
            after = _on_the_same_player(before, after)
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

    def turn_step(self, by: int) -> bool:
        """Through the open derivation, where no tour is leading. False if there is no step to turn to."""
        name = self.lesson.open_derivation
        if name is None or self.lesson.tour_step is not None:
            return False
        job = self.results.ask(stepping.BY_NAME[name])
        if job.value is None:
            return job.working
        step = min(max(self.lesson.step, 1), len(job.value)) + by
        if exists := 1 <= step <= len(job.value):
            self.change(step=step)
        return exists

    def play(self, **fields: Any) -> None:
        self.change(game=replace(self.lesson.game, **fields))

    def inquire(self, **fields: Any) -> None:
        self.change(inquiry=replace(self.lesson.inquiry, **fields))

    def open(
        self,
        lesson: Lesson,
        path: Path | None = None,
        *,
        unsaved: bool = False,
        chosen: Sequence[Rows] | None = None,
        is_new: bool = False,
    ) -> None:
        """`chosen` is for a recovered draft, which holds rows that its file doesn't. A new one is a bare model's."""
        self._begin(lesson, path)
        self.openings += 1
        if unsaved:
            self._saved = None
        if chosen is not None:
            self.chosen_rows = list(chosen)
        self.results.follow(lesson)
        if is_new:
            self.try_compiling()
        self.publish()

    def start(self, lesson: Lesson, *, unsaved: bool = False) -> None:
        """Open a new model, and leave the window arranged as it is."""
        now = self.lesson
        lesson = replace(lesson, layout=replace(now.layout, chart=lesson.layout.chart))
        joined = replace(lesson, tour=now.tour, tour_step=now.tour_step)
        if self.recording and unsaved:
            self.become(joined)
        elif self.recording:
            self._started.append(lesson)
            self._turn_to(joined)
        else:
            self.open(lesson, unsaved=unsaved, is_new=True)

    def _turn_to(self, shown: Lesson) -> None:
        """Showing a step or another example is no edit. If it replaces one, Undo brings the edit back."""
        before = self.whole
        if all(map(self._is_edited_since, self._kept)):
            self.history.record(before, shown)
        self.results.follow(shown)
        if (shown.model, shown.options) != (before.model, before.options):
            self.baseline.dismiss(self.history, shown)
        self.publish()

    def mark_saved(self, lesson: Lesson, path: Path | None) -> None:
        self.path, self._saved = path, lesson.whole
        self.publish()

    @property
    def private_rows(self) -> list[Rows]:
        """The user's own, which a save leaves out unless they choose otherwise."""
        free = [*self.chosen_rows, *(rows for each in self._started for rows in own_rows.public_rows(each))]
        return [rows for rows in own_rows.rows_in(self.whole) if not own_rows.is_among(rows, free)]

    @property
    def modified(self) -> bool:
        """Whether closing would lose an edit. Looking around and flipping features are not edits."""
        if self._saved is None or self.lesson.tour != self._saved.tour:
            return True
        return all(map(self._is_edited_since, [self._saved, *self._kept]))

    @property
    def _kept(self) -> list[Lesson]:
        """What can be had again: the tour's scenes, and the models that were opened while recording."""
        return [*(step.scene for step in self.lesson.tour), *self._started[1:]]

    def _is_edited_since(self, earlier: Lesson) -> bool:
        edits = set(changes(earlier, self.whole)) - {"tour"}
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
        """An edit to the switches of a model with no circuit is carried over to that model, or refused."""
        if model.takes_bits and not self.whole.model.takes_bits:
            model = with_edit(self.whole.model, self.model, model)
        if model != self.whole.model:
            self.become(with_model(self.whole, model))

    def undo(self) -> None:
        self._follow(self.history.undo(self.whole))

    def redo(self) -> None:
        self._follow(self.history.redo(self.whole))

    # Comparing.

    def compare(self, **chosen: Any) -> None:
        """With another reference, or on other regions."""
        self.become(between.against(self.lesson, **chosen))

    def compare_with(self, file_name: str, other: Lesson) -> None:
        if self.lesson.is_between:
            raise InputError("only whole models can be compared, and this one is shown against a reference")
        check_boolean(other.model.classifier)
        self.baseline.choose(file_name, other)
        if self.baseline.before(self.history, self.lesson) is None:
            self.stop_comparing()
            raise InputError(f"{file_name} lacks the class that is explained, or a feature in focus")
        self.publish()

    def stop_comparing(self) -> None:
        self.baseline.dismiss(self.history, self.lesson)
        self.publish()

    # The entity.

    def set_features(self, values: dict[int, int]) -> None:
        entity = tuple(values.get(i, bit) for i, bit in enumerate(self.lesson.entity))
        # In the list of all entities, every entity has its row. A row of real data stays, as what was changed.
        moved = replace(self.lesson, entity=entity)
        self.change(entity=entity, row=moved.row if moved.data else moved.on_row_of_entity().row)

    def paint(self, pixels: dict[int, int]) -> None:
        """Set some of the whole model's features."""
        if isinstance(self.lesson, between.SmallLesson):
            self.become(between.painted(self.lesson, pixels))
        else:
            self.set_features(pixels)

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
        if table := self.whole.table:
            row %= len(table)
            if (picked := between.with_entity(replace(self.whole, row=row), table.bits[row])) != self.whole:
                self.become(picked)

    def randomise(self) -> None:
        """A random entity that keeps its one-hot groups. Random pixels are no picture, so that comes from the table."""
        if (self.model.grid or self.lesson.is_between) and (table := self.whole.data):
            self.pick(self.whole.row + 1 + int(self._random.integers(max(len(table) - 1, 1))))
            return
        model = self.whole.model
        if self.whole.has_typed_numbers:  # nothing says what other numbers would be likely, so the switches are thrown
            self.set_features(dict(enumerate(self._random.integers(2, size=self.model.n_features).tolist())))
            return
        bits = self._random.integers(2, size=model.n_features)
        for group in model.groups:
            choice = self._random.integers(len(group.members) + group.or_none)
            bits[list(group.members)] = np.arange(len(group.members)) == choice
        self.paint(dict(enumerate(bits.tolist())))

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


def _on_the_same_player(before: Lesson, after: Lesson) -> Lesson:
    """For when other players differ from the reference. The one that was selected stays so, if it is among them."""
    names, chosen = after.model.feature_names, before.selection
    place = names.index(before.subject_name) if before.subject_name in names else None
    if chosen is None or chosen.kind != "feature" or after.selection not in (chosen, None):
        return after
    return replace(after, selection=None if place is None else Selection("feature", place), subject=place or 0)
