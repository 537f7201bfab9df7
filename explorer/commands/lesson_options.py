"""The lesson that `export` shows: the file's own, changed by just the options that were given."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from explorer import budget
from explorer.commands import options
from explorer.errors import InputError
from explorer.export.handout import MAX_ENTITIES
from explorer.figures.folding import Folding
from explorer.logic.options import Options
from explorer.model.distribution import Distribution
from explorer.model.real import Contrast
from explorer.tables.given import choose_distribution, entity_table
from explorer.workspace import contrast
from explorer.workspace.lesson import Lesson, Selection
from explorer.workspace.lesson_file import is_lesson

_DATA = (".cnf", ".dimacs", ".sdd", ".nnf", ".csv")
"""These have the class and the distribution that `explain` would take. The others start as the window does."""
_DISTRIBUTIONS = ("probabilities", "marginals", "background")


def _named(*keys: str) -> bool:
    """Whether any of these options is on the command line."""
    context = click.get_current_context()
    return any(context.get_parameter_source(key) is not click.core.ParameterSource.DEFAULT for key in keys)


def lesson_for(suffix: str, given: dict[str, Any]) -> Lesson:
    saved = lesson = options.open_lesson(**given)
    model, is_saved = lesson.model, is_lesson(given["source"])
    if isinstance(model.classifier, Contrast):
        lesson = _with_real_rows(lesson, given)
        contrast.check_exportable(lesson, suffix, is_saved)
    elif _named("entity", "table", "every"):
        lesson = _with_entities(lesson, given)
    if suffix in _DATA and not is_saved:
        model.check_class(given["class_index"])
        lesson = lesson.playing(distribution=Distribution.of_weights(model.weights))

    lesson = _with_game(lesson, given)
    asked = Options.named(model, **options.compile_arguments(**given))
    chosen = {key: getattr(asked, key) for key in ("route", "vtree", "order") if _named(key)}
    lesson = replace(lesson, options=replace(lesson.options, **chosen))
    if (lesson.options, lesson.game.groups, lesson.game.focus) != (saved.options, saved.game.groups, saved.game.focus):
        lesson = _without_nodes(lesson)
    if given["subject"] is not None:
        lesson = _with_subject(lesson, given["subject"])
    lesson.check()
    return lesson


def _with_real_rows(lesson: Lesson, given: dict[str, Any]) -> Lesson:
    if _named("entity", "every", *_DISTRIBUTIONS):
        raise InputError(
            "with real inputs, choose the entity and the reference in the window, and save a lesson. "
            "For scores against a background, use the explain command"
        )
    if not given["table"]:
        return lesson
    rows, _ = contrast.read_rows(Path(given["table"]), lesson.model)
    return contrast.with_rows(lesson, rows)


def _with_entities(lesson: Lesson, given: dict[str, Any]) -> Lesson:
    table = entity_table(given["table"] or options.read_entities(lesson.model, **given), lesson.model)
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


def _with_game(lesson: Lesson, given: dict[str, Any]) -> Lesson:
    model = lesson.model
    if _named("index"):
        lesson = replace(lesson, index=given["index"])
    if _named("groups"):
        lesson = lesson.playing(groups=given["groups"])
    if _named("focus"):
        if not given["focus"]:
            raise InputError("the focus needs at least one feature")
        lesson = lesson.playing(focus=tuple(model.indices(given["focus"])))
    if _named(*_DISTRIBUTIONS):
        distribution = choose_distribution(model, *(given[key] for key in _DISTRIBUTIONS))
        lesson = lesson.playing(distribution=distribution.widened(lesson.game.focus, model))
    return lesson


def _without_nodes(lesson: Lesson) -> Lesson:
    """For when nodes, gates and clauses are numbered anew."""
    if lesson.selection and lesson.selection.kind not in ("feature", "neuron"):
        lesson = replace(lesson, selection=None)
    return replace(lesson, sdd_folding=Folding(), circuit_folding=Folding())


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
