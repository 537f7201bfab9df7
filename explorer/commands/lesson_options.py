"""The lesson that `export` shows: the file's own, changed by just the options that were given."""

from dataclasses import replace
from typing import Any

import click
import numpy as np

from explorer import budget
from explorer.commands.opening import DISTRIBUTIONS, ENTITIES, Opened, chosen_game, chosen_options, was_given
from explorer.errors import InputError
from explorer.export.handout import MAX_ENTITIES
from explorer.export.views.entity import whose_circuit
from explorer.model.classifier import check_boolean
from explorer.model.distribution import Distribution
from explorer.model.game import Game
from explorer.questions.facts import Facts
from explorer.workspace import between
from explorer.workspace.lesson import Lesson, Selection
from explorer.workspace.results import Results

_DATA = (".cnf", ".dimacs", ".sdd", ".nnf", ".csv")
"""With no --view, these have the game of `explain`. Every format of a view has the window's."""
_PLAYERS = ("regions", "named_groups", "groups", "focus")


def is_explained(opened: Opened) -> bool:
    """Whether a table of scores is one that only `explain` can give."""
    if _has_own_players(opened) or opened.game.needs_reference(opened.model):
        return True
    if opened.saved or was_given("view") or not was_given(*ENTITIES):
        return False
    return bool(opened.given["background"]) or (opened.model.n_classes > 2 and opened.given["class_index"] is None)


def _has_own_players(opened: Opened) -> bool:
    return was_given("regions", "named_groups") or not between.shown(opened.lesson).keeps_features


def _between(opened: Opened) -> Lesson | None:
    """On the small model between the entity and the reference, where the game has no other circuit."""
    saved = between.shown(opened.lesson)
    if not saved.keeps_features and not was_given(*ENTITIES, *DISTRIBUTIONS, *_PLAYERS):
        click.echo(f"Note: {whose_circuit(saved)}", err=True)
        options = chosen_options(saved.options, saved.model, opened.given)
        lesson = saved if options == saved.options else saved.without_nodes()
        game = chosen_game(saved.game, saved.model, opened.given)
        return replace(lesson, game=game, options=options, index=opened.index)
    has_pair = opened.given["background"] and was_given(*ENTITIES) and opened.given["method"] == "circuit"
    if not _has_own_players(opened) and not has_pair:
        return None
    entities: Any = opened.entities(opened.game.groups) if was_given(*ENTITIES) else opened.entity
    explainer = opened.explainer()
    if not explainer.game.has_own_players and (len(entities) > 1 or not explainer.is_between(entities)):
        return None
    small = explainer.between(entities)
    click.echo(f"Note: {small.model.description}", err=True)
    model = small.model
    if click.get_current_context().params["view"] == "reasons":
        # A 1 there is the entity's own value, which may be the opposite of what the player's name says.
        facts = Facts(explainer.model, explainer.game)
        model = model.renamed([facts.of(name, np.ravel(entities)) for name in model.feature_names])
    lesson = Lesson.of(model, np.ones(model.n_features, dtype=np.uint8))
    return replace(
        lesson, table=None, game=small.game, options=small.options, index=opened.index, hidden=opened.lesson.hidden
    )


def as_the_window_opens_it(results: Results, opened: Opened) -> Lesson | None:
    """For a new network that is too large, where no option has chosen a game: between its entity and a reference."""
    is_chosen = was_given(*DISTRIBUTIONS, *_PLAYERS, "route", "vtree", "order", "subject")
    if opened.saved or is_chosen or opened.given["method"] != "circuit" or not results.is_too_large:
        return None
    start = results.lesson if was_given(*ENTITIES) else between.opened(results.lesson)
    small = between.shown(between.against(start, follows_class=opened.given["class_index"] is None))
    click.echo(f"Note: {whose_circuit(small)}", err=True)
    return small


def lesson_for(suffix: str, opened: Opened) -> Lesson:
    model, given = opened.lesson.model, opened.given
    if suffix not in (".json", ".lesson") and (small := _between(opened)):
        return small if given["subject"] is None else _with_subject(small, given["subject"])
    saved = lesson = opened.lesson
    if not opened.saved and suffix not in (".json", ".lesson"):  # nobody has chosen two rows for it to be between
        check_boolean(model.classifier)
    if was_given(*ENTITIES):
        lesson = _with_entities(lesson, opened)
    if suffix in _DATA and not opened.saved and not was_given("view"):
        entity = lesson.bits if was_given(*ENTITIES) else None
        lesson = replace(lesson, game=Game.default(model, given["class_index"]).for_entity(model, entity))

    game, options = chosen_game(lesson.game, model, given), chosen_options(lesson.options, model, given)
    lesson = replace(lesson, game=game, options=options, index=given["index"] if was_given("index") else lesson.index)
    if was_given(*DISTRIBUTIONS, *_PLAYERS):
        lesson = _in_its_own_game(lesson)
    if between.is_wanted(lesson) and given["class_index"] is not None:
        lesson = replace(lesson, between=replace(between.settings_of(lesson), follows_class=False))
    if (options, game.groups, game.focus) != (saved.options, saved.game.groups, saved.game.focus):
        lesson = lesson.without_nodes()
    if given["subject"] is not None:
        lesson = _with_subject(between.shown(lesson), given["subject"]).whole
    lesson.check()
    return lesson


def _in_its_own_game(lesson: Lesson) -> Lesson:
    """For options that ask for another game than the one that the lesson works out."""
    if not lesson.can_switch_every_feature:
        return replace(lesson, between=None)
    chosen = replace(between.settings_of(lesson), every_feature=True)
    if not was_given(*DISTRIBUTIONS):
        return replace(lesson, between=chosen)
    if (reference := lesson.game.reference) is None:
        raise InputError(
            "with real inputs, give one --entity and a --background of one row, or choose the two in the window "
            "and save a lesson. For scores against a longer background, use the explain command"
        )
    chosen = replace(chosen, reference="typed", values=tuple(reference.tolist()))
    return replace(lesson, between=chosen).playing(distribution=Distribution())


def _with_entities(lesson: Lesson, opened: Opened) -> Lesson:
    groups = opened.given["groups"] if was_given("groups") else lesson.game.groups
    table = opened.entity_table(groups)
    lesson = _on_entity(between.pinned(lesson) if opened.saved else lesson, table.bits[0], opened)
    if len(table) == 1 and not opened.given["table"]:
        return lesson.on_row_of_entity()
    return replace(lesson, table=table, row=0) if opened.saved else between.with_table(lesson, table)


def _on_entity(lesson: Lesson, bits: Any, opened: Opened) -> Lesson:
    """And on the class that is predicted for it, unless one was chosen."""
    lesson = between.with_entity(lesson, bits)
    if opened.given["class_index"] is not None or opened.saved:
        return lesson
    return lesson.playing(class_index=Lesson.of(lesson.model, bits).game.class_index)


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


def each_row(lesson: Lesson, opened: Opened) -> list[Lesson]:
    """The lesson on each of its table's entities."""
    assert lesson.table
    budget.at_most(len(lesson.table), MAX_ENTITIES, "entities in a handout")
    return [replace(_on_entity(lesson, bits, opened), row=row) for row, bits in enumerate(lesson.table.bits)]
