"""Guided tours: a lesson's steps, each a caption with a state of the window, in chapters."""

import math
from dataclasses import dataclass, replace

from explorer.workspace.lesson import Lesson, Tour, TourName

TOURS: dict[TourName, str] = {
    "paper": "The paper in ten minutes",
    "algorithm": "The algorithm, gate by gate",
    "compiling": "When compiling pays",
    "misleading": "Where Shap can mislead",
    "regions": "Why an 8 and not a 3?",
}
"""Those that come with the program, in their order."""
MOST_PRESSES = 16
"""Page Down takes a longer derivation in strides."""


@dataclass(frozen=True)
class Chapter:
    title: str
    steps: range


def chapters(tour: Tour) -> list[Chapter]:
    starts = [k for k, step in enumerate(tour) if step.chapter or not k]
    stops = [*starts[1:], len(tour)]
    return [Chapter(tour[k].chapter or "Tour", range(k, stop)) for k, stop in zip(starts, stops, strict=False)]


def scene_of(lesson: Lesson) -> Lesson:
    """Without the tour, and without what belongs to the screen that it is shown on."""
    layout = replace(lesson.layout, presenting=False)
    return replace(lesson.whole, tour=(), tour_step=None, layout=layout)


def at_step(lesson: Lesson, number: int) -> Lesson:
    """The lesson as that step of its tour shows it."""
    step = lesson.tour[number]
    layout = replace(step.scene.layout, presenting=lesson.layout.presenting)
    shown = replace(step.scene, tour=lesson.tour, tour_step=number, layout=layout)
    return replace(shown, selection=None) if step.ask in ("selected node", "selected gate") else shown


def off_tour(lesson: Lesson) -> Lesson:
    """With the tour stopped, and with any answers that its step had hidden in sight again."""
    if lesson.tour_step is None:
        return lesson
    return replace(lesson, tour_step=None, hidden=False)


def has_strayed(lesson: Lesson, answered: bool) -> bool:
    """Whether the student has clicked away from the current step. Stepping and selecting are part of it."""
    if lesson.tour_step is None:
        return False
    shown = at_step(lesson, lesson.tour_step)
    hidden = lesson.hidden if answered else shown.hidden
    return lesson.whole != replace(shown, step=lesson.step, selection=lesson.selection, hidden=hidden)


def stops(tour: Tour, number: int, length: int | None) -> list[int]:
    """The steps of its derivation at which Page Down stops during a step of the tour.

    Unless the step says otherwise, they run to the derivation's `length`, or to where the next one takes it up.
    """
    step, following = tour[number], tour[number + 1].scene if number + 1 < len(tour) else None
    first, name = step.scene.step, step.scene.open_derivation
    if name is None or step.ask != "nothing":
        return []
    last = step.until or length or first + MOST_PRESSES
    if not step.until and following and following.open_derivation == name and following.step > first:
        last = following.step - 1
    last = max(min(last, length or last), first)
    return [*range(first, last, max(math.ceil((last - first) / MOST_PRESSES), 1)), last]
