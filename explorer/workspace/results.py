"""The stage graph, evaluated for the lesson that the window shows."""

from typing import TYPE_CHECKING, Any

import numpy as np

from explorer import pipeline
from explorer.errors import LimitError
from explorer.model.players import Players
from explorer.runtime.evaluator import Evaluator
from explorer.runtime.graph import hiding, stage
from explorer.runtime.jobs import Job, Runner
from explorer.workspace.between import is_beyond_compiling, shown
from explorer.workspace.lesson import Lesson
from explorer.workspace.stages import state

if TYPE_CHECKING:
    from explorer.workspace.stages.comparing import Before


_is_beyond_compiling = stage(state.whole_classifier)(is_beyond_compiling)


class Results(Evaluator):
    """Views `ask` it for stages and questions. Its properties are the small facts that never need a worker."""

    def __init__(self, lesson: Lesson, runner: Runner | None = None) -> None:
        super().__init__({}, runner)
        self._is_exercise, self.generation = True, 0
        """Counts the changes of classifier."""
        self.before: Before | None = None
        """What the lesson is being compared with."""
        self._swept_generation = 0
        self._classifier: Any = None
        self.lab_runs, self.scoring = 0, "either"
        self.lesson = lesson
        """As the views get it, which may be between two rows."""
        self.follow(lesson)

    def follow(self, lesson: Lesson) -> None:
        self.lesson = shown(lesson, self.lesson)
        self._bind()
        classifier = self.value(pipeline.classifier)
        if classifier is not self._classifier and classifier != self._classifier:
            self.generation, self.lab_runs = self.generation + 1, 0
            self._bind()
        self._classifier = classifier

    def run_lab(self) -> None:
        self.lab_runs += 1
        self._bind()

    def refuse_nothing(self) -> None:
        """For a lesson that is hidden only because it has no entity to show."""
        self._is_exercise = False
        self._bind()

    def score_by(self, scoring: str) -> None:
        self.scoring = scoring
        self._bind()

    def _bind(self) -> None:
        self.set(
            {
                state.lesson: self.lesson,
                hiding: self.lesson.hidden and self._is_exercise,
                state.lab_runs: self.lab_runs,
                state.scoring: self.scoring,
                **state.PIPELINE_SETTINGS,
            }
        )

    def tidy(self) -> list[Job[Any]]:
        """After the views have asked. Returns the new jobs that are worth a moment's wait."""
        is_new, self._swept_generation = self.generation != self._swept_generation, self.generation
        return [job for worker, job in self.sweep(thorough=is_new) if worker != "stages"]

    @property
    def is_too_large(self) -> bool:
        """Whether a network's own features give no circuit: plainly, or because compiling has been refused.

        The window and `export` then show a newly opened one as `between.opened` has it.
        """
        if not (self.lesson.model.network and self.lesson.keeps_features) or self.lesson.game.focus:
            return False
        if self.value(_is_beyond_compiling):
            return True
        job = self.ask(pipeline.sdd)
        return isinstance(job.error, LimitError) and not job.interrupted

    @property
    def names(self) -> tuple[str, ...]:
        """Of the features in focus."""
        return self.value(state.names)

    @property
    def players(self) -> Players:
        return self.value(pipeline.players)

    @property
    def entity(self) -> np.ndarray:
        """The values of the features in focus. Like the label, it is refused while the answers are hidden."""
        return self.value(state.entity)

    @property
    def has_entity(self) -> bool:
        """False for a notebook's picture that was given none."""
        return self._is_exercise or not self.lesson.hidden

    @property
    def shown_entity(self) -> np.ndarray | None:
        """None while the answers are hidden."""
        return None if self.lesson.hidden else self.entity

    @property
    def label(self) -> int:
        return self.value(state.label)

    @property
    def subject(self) -> int:
        """The place of the lesson's subject among the features in focus."""
        return state.place_in_focus(self.lesson.subject, self.lesson.game.focus)
