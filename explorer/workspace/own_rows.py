"""A lesson is made to be handed out, so it holds a user's own rows only when they choose that on saving.

Rows can be in the open table, the distribution and the model's entities, in the lesson and in each step of its tour.
A set of rows is known by its table's `counts`, an array which edits carry over as it is.
Real numbers that were typed for the entity or the reference are a row too, which is known by its values.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from explorer.formats.models import example_names, example_path, load
from explorer.model.between import REFERENCE
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.workspace import between
from explorer.workspace.lesson import EVERY_ENTITY, Lesson, every_entity, first_entity

Rows = np.ndarray | tuple[float, ...]
_FROM_THE_TABLE = ("row", "nearest", "typed")
"""The references that give a row away. A typed one may be a row with a single value changed."""


def _scenes(lesson: Lesson) -> list[Lesson]:
    return [lesson, *(step.scene for step in lesson.tour)]


def rows_in(lesson: Lesson) -> Iterator[Rows]:
    """All but those that the program has made up."""
    for scene in _scenes(lesson):
        for table in (scene.table, scene.game.distribution.table, scene.model.entities):
            if table and table.name not in (EVERY_ENTITY, REFERENCE):
                yield table.counts
        yield from _typed(scene)


def _typed(scene: Lesson) -> Iterator[tuple[float, ...]]:
    if scene.has_typed_numbers and not np.array_equal(scene.bits, first_entity(scene.model)):
        yield scene.entity
    if scene.between and scene.between.reference == "typed" and not scene.model.takes_bits:
        yield scene.between.values


def is_among(rows: Rows, some: Sequence[Rows]) -> bool:
    if isinstance(rows, tuple):
        return rows in [each for each in some if isinstance(each, tuple)]
    return any(rows is each for each in some)


@cache
def _example_tables() -> list[EntityTable | None]:
    return [load(example_path(name)).entities for name in example_names()]


def public_rows(lesson: Lesson) -> list[Rows]:
    """Those of the shipped examples, which are nobody's secret."""
    tables = [scene.model.entities for scene in _scenes(lesson)]
    return [table.counts for table in tables if table and table in _example_tables()]


def needs(lesson: Lesson, own: Sequence[Rows]) -> bool:
    """Whether some scene would have other scores without these rows."""
    for scene in _scenes(lesson):
        given = scene.game.distribution
        if any(is_among(row, own) for row in _typed(scene)):
            return True
        if given.kind == "background" and given.table and is_among(given.table.counts, own):
            return True
        is_shown = between.settings_of(scene).reference in _FROM_THE_TABLE or not scene.model.takes_bits
        if is_shown and scene.table and is_among(scene.table.counts, own):
            return True
    return False


def without(lesson: Lesson, own: Sequence[Rows]) -> Lesson:
    """Marginals become probabilities, and so does a background of several rows. An entity stays only if it is bits."""
    tour = tuple(replace(step, scene=_scene_without(step.scene, own)) for step in lesson.tour)
    return replace(_scene_without(lesson, own), tour=tour)


def _scene_without(scene: Lesson, own: Sequence[Rows]) -> Lesson:
    model, given = scene.model, scene.game.distribution
    if model.entities and is_among(model.entities.counts, own):
        model = replace(model, entities=None)
    if given.table and is_among(given.table.counts, own):
        shares = given.table.counts @ given.table.bits / given.table.counts.sum()
        is_one_row = (given.table.bits == given.table.bits[0]).all()  # its probabilities would spell it out
        left = Distribution() if is_one_row or not model.takes_bits else Distribution.of_probabilities(shares.tolist())
        scene = scene.playing(distribution=left, regions=0, named_groups=())
    if scene.table and is_among(scene.table.counts, own):
        if between.settings_of(scene).reference in _FROM_THE_TABLE:
            scene = between.against(scene, reference="blank")
        if not model.takes_bits:  # and the circuit for another entity has other nodes
            scene = between.with_entity(scene, first_entity(model)).without_nodes()
        scene = replace(scene, table=model.entities or every_entity(model), row=0).on_row_of_entity()
    if scene.between and is_among(scene.between.values, own):
        scene = between.against(scene, reference="blank").without_nodes()
    if scene.has_typed_numbers and is_among(scene.entity, own):
        entity = scene.table.bits[scene.row] if scene.table else first_entity(model)
        scene = between.with_entity(scene, entity).without_nodes()
    return replace(scene, model=model)
