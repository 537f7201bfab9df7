"""Carry a lesson over to an edited model, which may have other features."""

from dataclasses import replace

from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.model.model import Model
from explorer.workspace.lesson import EVERY_ENTITY, Lesson


def with_model(lesson: Lesson, model: Model) -> Lesson:
    """As many features as before keep their places. Otherwise they are matched by name."""
    old = lesson.model
    if model.n_features != old.n_features:
        lesson = _on_other_features(lesson, model)
    class_index = min(lesson.game.class_index, model.n_classes - 1)
    focus = model.with_whole_groups(lesson.game.focus) if lesson.game.groups else lesson.game.focus
    return replace(lesson, model=model).playing(class_index=class_index, focus=focus).fitted()


def _on_other_features(lesson: Lesson, model: Model) -> Lesson:
    old, fresh = lesson.model, Lesson.of(model)
    old_place = {name: i for i, name in enumerate(old.feature_names)}
    sources = [old_place.get(name) for name in model.feature_names]
    kept = [i for i in sources if i is not None]
    new_place = {i: place for place, i in enumerate(sources) if i is not None}

    def carried(table: EntityTable | None) -> EntityTable | None:
        """A table has no values for a new feature, so then it is left behind."""
        if table is None or table is old.entities or table.name == EVERY_ENTITY or len(kept) < len(sources):
            return fresh.table
        return replace(table, bits=table.bits[:, kept])

    table, given = carried(lesson.table), lesson.game.distribution
    distribution = Distribution()
    if given.kind == "probabilities" and model.groups == old.groups:
        distribution = Distribution.of_probabilities([0.5 if i is None else given.probabilities[i] for i in sources])
    elif given.table and len(kept) == len(sources):
        distribution = replace(given, table=table if given.table is lesson.table else carried(given.table))

    focus = tuple(new_place[i] for i in lesson.game.focus if i in new_place)
    order = None
    if lesson.options.order is not None:
        added = [place for place, i in enumerate(sources) if i is None]
        order = (*(new_place[i] for i in lesson.options.order if i in new_place), *added)
    return replace(
        lesson,
        model=model,
        entity=tuple(0 if i is None else lesson.entity[i] for i in sources),
        table=table,
        row=0,
        game=replace(lesson.game, distribution=distribution, focus=focus),
        options=replace(lesson.options, order=order),
        subject=new_place.get(lesson.subject, 0),
    ).on_row_of_entity()
