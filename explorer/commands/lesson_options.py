"""The lesson that `export` shows: the file's own, changed by just the options that were given."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from explorer import budget
from explorer.commands.opening import (
    DISTRIBUTIONS,
    ENTITIES,
    chosen_game,
    chosen_options,
    given_entities,
    open_lesson,
    was_given,
)
from explorer.errors import InputError
from explorer.export.handout import MAX_ENTITIES
from explorer.model.classifier import check_boolean
from explorer.model.game import Game
from explorer.model.real import Contrast
from explorer.tables.arguments import entity_table
from explorer.workspace import contrast
from explorer.workspace.lesson import Lesson, Selection
from explorer.workspace.lesson_file import is_lesson

_DATA = (".cnf", ".dimacs", ".sdd", ".nnf", ".csv")
"""With no --view, these have the game of `explain`. Every format of a view has the window's."""


def lesson_for(suffix: str, given: dict[str, Any]) -> Lesson:
    saved = lesson = open_lesson(**given)
    model, is_saved = lesson.model, is_lesson(given["source"])
    if isinstance(model.classifier, Contrast):
        lesson = _with_real_rows(lesson, given)
        if not is_saved and suffix not in (".json", ".lesson"):  # nobody has chosen the two rows
            check_boolean(model.classifier.real)
    elif was_given(*ENTITIES):
        lesson = _with_entities(lesson, given)
    if suffix in _DATA and not is_saved and not was_given("view"):
        lesson = replace(lesson, game=Game.default(model, given["class_index"]))

    game, options = chosen_game(lesson.game, model, given), chosen_options(lesson.options, model, given)
    lesson = replace(lesson, game=game, options=options, index=given["index"] if was_given("index") else lesson.index)
    if (options, game.groups, game.focus) != (saved.options, saved.game.groups, saved.game.focus):
        lesson = lesson.without_nodes()
    if given["subject"] is not None:
        lesson = _with_subject(lesson, given["subject"])
    lesson.check()
    return lesson


def _with_real_rows(lesson: Lesson, given: dict[str, Any]) -> Lesson:
    if was_given("entity", "every", *DISTRIBUTIONS):
        raise InputError(
            "with real inputs, choose the entity and the reference in the window, and save a lesson. "
            "For scores against a background, use the explain command"
        )
    if not given["table"]:
        return lesson
    rows, _ = contrast.read_rows(Path(given["table"]), lesson.model)
    return contrast.with_rows(lesson, rows)


def _with_entities(lesson: Lesson, given: dict[str, Any]) -> Lesson:
    groups = given["groups"] if was_given("groups") else lesson.game.groups
    table = entity_table(given["table"] or given_entities(lesson.model, given, groups), lesson.model)
    lesson = _on_entity(lesson, table.bits[0], given)
    if len(table) > 1 or given["table"]:
        return replace(lesson, table=table, row=0)
    return lesson.on_row_of_entity()


def _on_entity(lesson: Lesson, bits: Any, given: dict[str, Any]) -> Lesson:
    """And on the class that is predicted for it, unless one was chosen."""
    fresh = Lesson.of(lesson.model, bits)
    if given["class_index"] is not None or is_lesson(given["source"]):
        return replace(lesson, entity=fresh.entity)
    return replace(lesson, entity=fresh.entity).playing(class_index=fresh.game.class_index)


def _with_subject(lesson: Lesson, name: str) -> Lesson:
    network = lesson.model.network
    if network and name not in lesson.model.feature_names:
        for layer, width in enumerate(network.shape[1:]):
            for unit in range(width):
                if network.neuron_name(layer, unit) == name:
                    return replace(lesson, selection=Selection("neuron", unit, layer))
    feature = lesson.model.indices([name])[0]
    if lesson.game.focus and feature not in lesson.game.focus:
        raise InputError(f"{name} is not in the focus")
    return replace(lesson, subject=feature)


def each_row(lesson: Lesson, given: dict[str, Any]) -> list[Lesson]:
    """The lesson on each of its table's entities."""
    assert lesson.table
    budget.at_most(len(lesson.table), MAX_ENTITIES, "entities in a handout")
    return [replace(_on_entity(lesson, bits, given), row=row) for row, bits in enumerate(lesson.table.bits)]
