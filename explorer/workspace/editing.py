"""Carry a lesson over to an edited model. Features and classes are matched by name, here and nowhere else."""

from dataclasses import dataclass, replace

import numpy as np

from explorer.errors import InputError
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.model.game import Game
from explorer.model.model import Model
from explorer.model.score import has_scores
from explorer.workspace.lesson import EVERY_ENTITY, Between, Lesson, Selection, every_entity

_LACKING = ", with 0 for "
"""In a table's name, before the features that it has no values for. So every score says that they were filled in."""


@dataclass(frozen=True)
class Places:
    """Where the features and the classes of an old model are in a new one. Those that are gone have no place."""

    old: Model
    new: Model
    features: dict[int, int]
    classes: dict[int, int]

    @classmethod
    def of(cls, old: Model, new: Model) -> "Places":
        """Renaming moves nothing. It leaves the very same classifier, or as many classes as before."""
        features = _by_name(old.feature_names, new.feature_names)
        if new.classifier is old.classifier:
            features = {i: i for i in range(old.n_features)}
        classes = {k: k for k in range(old.n_classes)}
        if new.n_classes != old.n_classes:
            classes = _by_name(*(tuple(map(model.class_name, range(model.n_classes))) for model in (old, new)))
        return cls(old, new, features, classes)

    @property
    def moves_features(self) -> bool:
        n = self.new.n_features
        return n != self.old.n_features or self.features != {i: i for i in range(n)}

    def values(self, values: tuple, default: float) -> tuple:
        """From one for each old feature, one for each new feature."""
        known = {place: values[i] for i, place in self.features.items()}
        return tuple(known.get(place, default) for place in range(self.new.n_features))

    def survivors(self, features: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(self.features[i] for i in features if i in self.features)

    def name(self, name: str) -> str:
        """What a feature is called now. Any other name stays."""
        names = self.old.feature_names
        place = self.features.get(names.index(name)) if name in names else None
        return name if place is None else self.new.feature_names[place]


def _by_name(old: tuple[str, ...], new: tuple[str, ...]) -> dict[int, int]:
    place = {name: i for i, name in enumerate(new)}
    return {i: place[name] for i, name in enumerate(old) if name in place}


def with_model(lesson: Lesson, model: Model) -> Lesson:
    """An edited model that brings no entities gets those of the old one."""
    places, carried = Places.of(lesson.model, model), {}

    def carry(table: EntityTable | None) -> EntityTable | None:
        """A table that is used twice is still one table afterwards."""
        if table and id(table) not in carried:
            carried[id(table)] = _table(table, places)
        return table and carried[id(table)]

    if model.entities is None or model.entities is lesson.model.entities:
        model = replace(model, entities=carry(lesson.model.entities))
    given, table = lesson.game.distribution, carry(lesson.table)
    if given.table:
        given = replace(given, table=drawn_from) if (drawn_from := carry(given.table)) else Distribution()
    elif given.kind == "probabilities" and places.moves_features:
        given = Distribution.of_probabilities(places.values(given.probabilities, 0.5))

    entity = places.values(lesson.entity, 0)
    class_index = places.classes.get(lesson.game.class_index)
    if class_index is None:
        class_index = Lesson.of(model, np.array(entity, dtype=model.value_type)).game.class_index
    focus = places.survivors(lesson.game.focus)
    focus = model.with_whole_groups(focus) if lesson.game.groups else focus
    output = lesson.game.model_output if has_scores(model.classifier) else "label"
    game = replace(lesson.game, class_index=class_index, focus=focus, distribution=given, model_output=output)

    order, selection, asked = lesson.options.order, lesson.selection, lesson.inquiry
    if order is not None:
        order = tuple(dict.fromkeys([*places.survivors(order), *range(model.n_features)]))
    if selection and selection.kind == "feature":
        place = places.features.get(selection.index)
        selection = None if place is None else Selection("feature", place)
    edited = replace(
        lesson,
        model=model,
        entity=entity,
        table=table,
        game=_with_own_players(game, places),
        between=lesson.between and _between(lesson.between, places),
        options=replace(lesson.options, order=order),
        selection=selection,
        subject=places.features.get(lesson.subject, 0),
        inquiry=replace(asked, kept=tuple(map(places.name, asked.kept)), sort_by=places.name(asked.sort_by)),
    )
    if places.moves_features and (table is None or table.name == EVERY_ENTITY):
        edited = replace(edited, table=table or every_entity(model), row=0).on_row_of_entity()
    return edited.fitted()


def _between(chosen: Between, places: Places) -> Between:
    return replace(
        chosen, off=tuple(map(places.name, chosen.off)), values=chosen.values and places.values(chosen.values, 0)
    )


def _with_own_players(game: Game, places: Places) -> Game:
    """Regions and named groups stay as long as they fit the new model."""
    groups = ((name, tuple(sorted(places.survivors(features)))) for name, features in game.named_groups)
    game = replace(game, named_groups=tuple(group for group in groups if group[1]))
    if game.has_own_players:
        try:
            game.check(places.new)
        except InputError:
            return replace(game, regions=0, named_groups=())
    return game


def _table(table: EntityTable, places: Places) -> EntityTable | None:
    if table.name == EVERY_ENTITY:
        return every_entity(places.new) if places.moves_features else table
    if table.classes is not None and places.new.n_classes != places.old.n_classes:
        # The last entry is for -1, an unknown class. So is a row whose class is gone.
        renumbered = np.array([places.classes.get(k, -1) for k in range(places.old.n_classes + 1)])
        table = replace(table, classes=renumbered[table.classes])
    is_renamed = places.old.feature_names != places.new.feature_names
    return _columns(table, places) if places.moves_features or (is_renamed and _LACKING in table.name) else table


def _columns(table: EntityTable, places: Places) -> EntityTable:
    """The column of a feature that goes is put with the raw ones, and comes back if its name does.

    A feature that the table knows nothing of is 0 in every row, and has an empty raw column to say so.
    """
    old, new = places.old.feature_names, places.new.feature_names
    raw, ruled = dict(table.raw), {feature.column for feature in (*places.old.features, *places.new.features)}
    columns: dict[int, np.ndarray] = {}
    for i, name in enumerate(old):
        is_lacking = name not in ruled and name in raw and _is_empty(raw[name])
        column = raw.pop(name) if is_lacking else table.bits[:, i]
        if i in places.features:
            columns[places.features[i]] = column
        elif not is_lacking and name not in ruled:
            raw[name] = column.astype(float)

    bits, lacking = np.zeros((len(table), len(new)), dtype=np.uint8), []
    for place, name in enumerate(new):
        if place not in columns and name not in ruled and name in raw and _is_bits(raw[name]):
            columns[place] = raw.pop(name)
        if place in columns and not _is_empty(columns[place]):
            bits[:, place] = columns[place]
        else:
            lacking.append(name)
    raw |= {name: np.full(len(table), np.nan) for name in lacking if name not in ruled}
    title = table.name.partition(_LACKING)[0] + (_LACKING + ", ".join(lacking) if lacking else "")
    return replace(table, name=title, bits=bits, raw=raw)


def _is_bits(column: np.ndarray) -> bool:
    return column.dtype == float and bool(np.isin(column, (0, 1)).all())


def _is_empty(column: np.ndarray) -> bool:
    return column.dtype == float and bool(np.isnan(column).all())
