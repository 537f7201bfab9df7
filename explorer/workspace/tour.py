"""Guided tours: a lesson's steps, each a caption with a state of the window and the thing to look at."""

from dataclasses import replace

from explorer.workspace.lesson import Lesson


def scene_of(lesson: Lesson) -> Lesson:
    """Without the tour, and without what belongs to the screen that it is shown on."""
    layout = replace(lesson.layout, presenting=False)
    return replace(lesson, tour=(), tour_step=None, layout=layout)


def at_step(lesson: Lesson, number: int) -> Lesson:
    """The lesson as that step of its tour shows it."""
    step = lesson.tour[number]
    layout = replace(step.scene.layout, presenting=lesson.layout.presenting)
    shown = replace(step.scene, tour=lesson.tour, tour_step=number, layout=layout)
    return replace(shown, selection=None) if step.ask == "selected node" else shown


def off_tour(lesson: Lesson) -> Lesson:
    """With the tour stopped, and with any answers that its step had hidden in sight again."""
    if lesson.tour_step is None:
        return lesson
    return replace(lesson, tour_step=None, hidden=False)


def has_strayed(lesson: Lesson) -> bool:
    """Whether the student has clicked away from the current step."""
    return lesson.tour_step is not None and lesson != at_step(lesson, lesson.tour_step)
