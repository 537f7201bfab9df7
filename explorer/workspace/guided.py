"""Playing a lesson's tour: its moves, its stops within a derivation, and the answers to its questions."""

from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Literal

from explorer.teaching.quiz import ClickKey, Key
from explorer.workspace import between
from explorer.workspace.lesson import Lesson, Selection, TourStep
from explorer.workspace.quiz import KINDS, Tries, key_to
from explorer.workspace.session import Session
from explorer.workspace.stages import stepping
from explorer.workspace.tour import at_step, stops

Move = Literal["answer", "derivation", "step", "tour"]


class GuidedSession(Session):
    visits = 0
    """Counts them, so that a question is asked anew on a return to its step."""

    def _begin(self, lesson: Lesson, path: Path | None) -> None:
        super()._begin(lesson, path)
        self.tries = Tries()
        """At the question of the tour's step."""

    def start_tour(self, lesson: Lesson) -> None:
        self.open(at_step(replace(lesson, layout=self.lesson.layout), 0))

    def rewind_tour(self) -> None:
        """A saved tour opens for the class on its first step, wherever the lecturer left it."""
        if self.lesson.tour:
            self.visit(0)

    def visit(self, step: int) -> None:
        self.tries = Tries()
        self.visits += 1
        self._turn_to(at_step(self.lesson, step))

    def return_to_step(self) -> None:
        if self.lesson.tour_step is not None:
            self.visit(self.lesson.tour_step)

    @property
    def current_step(self) -> TourStep | None:
        return None if self.lesson.tour_step is None else self.lesson.tour[self.lesson.tour_step]

    @property
    def is_guided(self) -> bool:
        """Whether a tour is being played, and has put the open page and derivation there."""
        step, place = self.current_step, attrgetter("layout.page", "open_derivation")
        return step is not None and not self.recording and place(self.lesson) == place(step.scene)

    @property
    def is_slide(self) -> bool:
        """A presented tour shows the picture, without the page's own controls."""
        return self.is_guided and self.lesson.layout.presenting

    def _stop_beyond(self, by: int) -> int | None:
        """The step of the open derivation that is next in that direction, within the tour's step."""
        lesson, step = self.lesson, self.current_step
        name = lesson.open_derivation
        if not (step and name) or lesson.tour_step is None or name != step.scene.open_derivation:
            return None
        job = self.results.ask(stepping.BY_NAME[name])
        found = [] if job.error else stops(lesson.tour, lesson.tour_step, len(job.result) if job.done else None)
        return next((stop for stop in found[::by] if (stop - lesson.step) * by > 0), None)

    def tour_move(self, by: int) -> Move | None:
        """What Page Down (+1) or Page Up (−1) would turn to. A tour that is not being shown starts."""
        tour, number = self.lesson.tour, self.lesson.tour_step
        if number is None:
            return "step" if tour else None
        if by > 0 and tour[number].ask != "nothing" and self.tries.outcome == "open":
            return "answer"
        if self._stop_beyond(by):
            return "derivation"
        if 0 <= number + by < len(tour):
            return "step"
        return "tour" if by > 0 and tour[number].then else None

    def tour_by(self, by: int) -> None:
        """Make that move. Opening the next tour is left to the window, which first asks about unsaved edits."""
        move, number = self.tour_move(by), self.lesson.tour_step
        if move == "answer":
            self._fare(Tries(outcome="shown"))
        elif move == "derivation":
            self.change(step=self._stop_beyond(by))
        elif move == "step":
            self.visit(0 if number is None else number + by)

    def answer(self, typed: str) -> None:
        if key := self._key():
            self._fare(self.tries.after(typed, key))

    def answer_by_click(self) -> None:
        """With the selection. Nodes and gates are numbered anew in another SDD, so one of those is no answer."""
        lesson, step = self.lesson, self.current_step
        if step is None:
            return
        kind, chosen = KINDS[step.ask].given_as, lesson.selection
        numbering = attrgetter("model", "options", "game.focus")
        if chosen and chosen.kind == kind and numbering(lesson) == numbering(between.shown(step.scene)):
            self.answer(str(chosen.index))
        else:
            self._fare(replace(self.tries, remark=f"First click a {kind} in this step's picture."))

    def _key(self) -> Key | None:
        step = self.current_step
        return self.results.ask(key_to(step)).value if step and step.ask != "nothing" else None

    def _fare(self, tries: Tries) -> None:
        """Once the question is over, the step's scene shows what it had hidden."""
        self.tries, number, key = tries, self.lesson.tour_step, self._key()
        if tries.outcome == "open" or number is None:
            self.publish()
            return
        shown = replace(at_step(self.lesson, number), hidden=False)
        if isinstance(key, ClickKey):
            is_gate = shown.tour[number].ask == "selected gate"
            shown = replace(shown, selection=Selection("gate" if is_gate else "node", key.node))
        self._turn_to(shown)
