"""What a lesson of format 1 left unsaid, because it was the default when the file was saved."""

from dataclasses import replace

import numpy as np

from explorer.logic.compilers.order import KEEP_UP_TO, by_columns
from explorer.model.classifier import Classifier
from explorer.model.cnf import Cnf
from explorer.model.network import Network
from explorer.workspace.lesson import Lesson


def as_it_was_shown(lesson: Lesson, names_its_game: bool) -> Lesson:
    lesson = _with_its_game(lesson) if names_its_game else lesson.playing(groups=False)
    if lesson.options.order is None and _names_nodes(lesson):
        lesson.check()
        return _with_its_order(lesson)
    return lesson


def _with_its_game(lesson: Lesson) -> Lesson:
    """The groups that a focus split were no players."""
    if not (lesson.game.groups and lesson.focus_splits_a_group):
        return lesson
    if any(set(group.members) <= set(lesson.game.focus) for group in lesson.model.groups):
        return lesson.playing(focus=lesson.model.with_whole_groups(lesson.game.focus))
    return lesson.playing(groups=False)


def _names_nodes(lesson: Lesson) -> bool:
    is_selected = lesson.selection is not None and lesson.selection.kind in ("node", "gate")
    return is_selected or any(each.opened or each.closed for each in (lesson.sdd_folding, lesson.circuit_folding))


def _with_its_order(lesson: Lesson) -> Lesson:
    """Nodes and gates are saved by number, and their numbers depend on the order of the features."""
    everything = range(lesson.model.n_features)
    free = list(lesson.game.focus or everything)
    if len(free) > KEEP_UP_TO:
        classifier = lesson.model.for_class(lesson.game.class_index)
        if lesson.game.focus:
            classifier = classifier.focused(free, lesson.bits)
        free = [free[place] for place in _default_order(classifier)]
    elif not lesson.game.groups or _are_together(lesson, free):
        return lesson  # today's default is the same
    order = tuple(dict.fromkeys([*free, *everything]))
    return replace(lesson, options=replace(lesson.options, order=order))


def _are_together(lesson: Lesson, features: list[int]) -> bool:
    """Whether each group's members follow each other, in their own order."""
    for group in lesson.model.groups:
        places = [features.index(member) for member in group.members if member in features]
        if (np.diff(places) != 1).any():
            return False
    return True


def _default_order(classifier: Classifier) -> list[int]:
    if isinstance(classifier, Network):
        return by_columns(classifier.layers[0].weights).tolist()
    if isinstance(classifier, Cnf):
        return _breadth_first(classifier.signs != 0)
    return list(range(classifier.n_features))


def _breadth_first(present: np.ndarray) -> list[int]:
    """Through the variables that share a clause, if that at least halves the clauses' spans."""
    n_clauses, n = present.shape
    placed, used = np.zeros(n, dtype=bool), np.zeros(n_clauses, dtype=bool)
    order: list[int] = []
    for start in np.argsort(present.sum(axis=0), kind="stable").tolist():
        if placed[start]:
            continue
        placed[start], queue = True, [start]
        for variable in queue:
            clauses = np.flatnonzero(present[:, variable] & ~used)
            neighbours = np.flatnonzero(present[clauses].any(axis=0) & ~placed)
            used[clauses] = placed[neighbours] = True
            queue += neighbours.tolist()
        order += queue

    def spans(columns: np.ndarray) -> int:
        return int((n - columns[:, ::-1].argmax(axis=1) - columns.argmax(axis=1)).sum())

    return order if 2 * spans(present[:, order]) < spans(present) else list(range(n))
