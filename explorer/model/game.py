"""The game whose Shap scores are wanted: which class is explained, who plays, and against what.

The window, the commands and Python all choose a game, check it and get its classifier and players here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Literal, Self, get_args

import numpy as np

from explorer.errors import InputError, check_choice, counted
from explorer.model.classifier import Classifier, check_boolean
from explorer.model.distribution import Distribution
from explorer.model.features import Group
from explorer.model.model import Model
from explorer.model.players import Players
from explorer.model.regions import NamedGroups, named_groups, seated, tiles
from explorer.model.score import ClassScore, score_name
from explorer.model.switches import Switches

ModelOutput = Literal["label", "score"]
PREDICTED = -1
"""In place of a class: each entity's own predicted one. A lesson never has it, since it shows one entity."""


@dataclass(frozen=True)
class Game:
    class_index: int = 1
    """The class that has label 1."""
    groups: bool = True
    """Whether each one-hot group is one player. Without that, the game is the paper's."""
    focus: tuple[int, ...] = ()
    """If there are any, just these features play, and the others are held at the entity's values."""
    distribution: Distribution = field(default_factory=Distribution)
    """Over all the model's features, whatever the focus."""
    regions: int = 0
    """If it isn't 0, the players are a picture's tiles, with sides of this many pixels."""
    named_groups: NamedGroups = ()
    """Each is one player. Like regions, they need a background."""
    model_output: ModelOutput = "label"
    """What the scores share out: the class's label of 0 or 1, or its score. Every other question is about the label."""

    @classmethod
    def default(cls, model: Model, class_index: int | str | None = None) -> Self:
        """Of Python and the commands. With more than two classes and none given, it is the predicted one."""
        class_index = PREDICTED if class_index is None and model.n_classes > 2 else model.check_class(class_index)
        return cls(class_index, distribution=Distribution.of_weights(model.weights))

    def chosen(
        self,
        model: Model,
        *,
        class_index: int | str | None = None,
        groups: bool | Mapping[str, Sequence[str]] | None = None,
        regions: int | None = None,
        focus: Sequence[str] | None = None,
        distribution: Distribution | None = None,
        model_output: ModelOutput | None = None,
    ) -> Self:
        """With a user's choices, and checked. What is None stays as it is."""
        game = self if model_output is None else replace(self, model_output=model_output)
        if class_index is not None:
            game = replace(game, class_index=model.check_class(class_index))
        if isinstance(groups, Mapping):
            game = replace(game, named_groups=named_groups(model, groups), regions=0)
        elif groups is not None:
            if not isinstance(groups, Integral | np.bool_):
                raise InputError(
                    f"groups must be True or False, not a {type(groups).__name__}: it says whether each of the model's "
                    'own one-hot groups is one player. Give groups of your own as a dict, such as {"name": ["a", "b"]}'
                )
            game = replace(game, groups=bool(groups))
        if regions is not None:
            if not isinstance(regions, Integral) or isinstance(regions, bool) or regions < 1:
                raise InputError(f"regions must be a whole number of pixels from 1 up, not {regions!r}")
            kept = game.named_groups if isinstance(groups, Mapping) else ()
            game = replace(game, regions=int(regions), named_groups=kept)
        if focus is not None:
            game = replace(game, focus=tuple(model.indices(focus)))
            if not game.focus:
                raise InputError("the focus needs at least one feature")
        if distribution is not None:
            game = replace(game, distribution=distribution.widened(game.focus, model))
        (replace(game, class_index=0) if game.class_index == PREDICTED else game).check(model)
        return game

    def check(self, model: Model) -> None:
        """Refuse a game that doesn't fit the model."""
        n, drawn = model.n_features, self.distribution
        model.for_class(self.class_index)
        check_choice("model_output", self.model_output, get_args(ModelOutput))
        self.class_score(model)
        if len(set(self.focus) & set(range(n))) != len(self.focus):
            raise InputError("'focus' must be features of the model")
        self.players(model)
        if drawn.kind == "probabilities" and len(drawn.probabilities) != n:
            given = counted(len(drawn.probabilities), "probability", "probabilities")
            in_focus = f", of which {len(self.focus)} are in focus" if self.focus else ""
            raise InputError(f"{given} given for {counted(n, 'feature')}{in_focus}")
        if self.has_own_players:
            if self.regions < 0 or (self.regions and (self.named_groups or self.focus)):
                raise InputError(
                    "regions are 1 pixel wide or more and cover the picture, so they take no group or focus"
                )
            self.seats(model)
            if drawn.kind != "background":
                raise InputError("regions and named groups need a table as --background (background= in Python)")

    def for_entity(self, model: Model, entity: np.ndarray | None) -> Self:
        """With a definite class. If that is to be the predicted one, it needs an entity."""
        if self.class_index != PREDICTED:
            return self
        predicted = None if entity is None else int(model.classifier.predict(entity[None])[0])
        return replace(self, class_index=model.check_class(predicted))

    def classifier(self, model: Model, entity: np.ndarray | None = None) -> Classifier:
        """Over the features in focus, which needs an entity. An error says why, if the model has none."""
        return boolean_classifier(model.for_class(self.for_entity(model, entity).class_index), self.focus, entity)

    def class_score(self, model: Model) -> ClassScore | None:
        """Over all the features, if that is what is explained."""
        if self.model_output == "label":
            return None
        return ClassScore.of(
            model.classifier, model.check_class(None if self.class_index == PREDICTED else self.class_index)
        )

    def players(self, model: Model) -> Players:
        """Those of the whole classifier's circuit, which knows no regions or named groups."""
        return players_in(model.feature_names, model.groups if self.groups else (), self.focus)

    @property
    def has_own_players(self) -> bool:
        return bool(self.regions or self.named_groups)

    def own_players(self, model: Model) -> NamedGroups:
        return tiles(model, self.regions) if self.regions else self.named_groups

    def needs_reference(self, model: Model) -> bool:
        """Whether it has a circuit only between an entity and a reference, however small the model is."""
        return self.has_own_players or not model.takes_bits

    def seats(self, model: Model) -> NamedGroups:
        """Every player of the game, with its features among the model's."""
        if self.regions and not (model.groups or self.focus):  # they leave no other player
            return tiles(model, self.regions)
        players, features = self.players(model), self.focus or range(model.n_features)
        plain = tuple(
            (name, tuple(features[i] for i in members if i < len(features)))
            for name, members in zip(players.names, players.members, strict=True)
        )
        return seated(model, self.own_players(model), plain) if self.has_own_players else plain

    @property
    def reference(self) -> np.ndarray | None:
        """The background's row, if it has just one."""
        table = self.distribution.table
        if self.distribution.kind != "background" or table is None or (table.bits != table.bits[0]).any():
            return None
        return table.bits[0]

    def without_focus(self) -> Self:
        return replace(self, focus=())

    def describe(self, model: Model) -> str:
        explained = "the predicted class" if self.class_index == PREDICTED else model.class_name(self.class_index)
        parts = [self.distribution.name, played_for(explained, self.model_output)]
        if self.regions:
            parts.append(f"regions of {self.regions}×{self.regions}")
        if self.named_groups:
            parts.append(counted(len(self.named_groups), "named group"))
        if self.focus:
            parts.append(f"focus on {len(self.focus)}, the other features held")
        if model.groups and not self.groups:
            parts.append("categories scored apart")
        return " · ".join(parts)


def played_for(class_name: str, model_output: str) -> str:
    """What is explained, for a title."""
    if model_output == "score":
        return f"for {score_name(class_name)}"
    return class_name and f"for {class_name}"


# The window's stages call these two with just the fields that they need, so that no other field's change redoes them.


def boolean_classifier(of_class: Classifier, focus: Sequence[int], entity: np.ndarray | None) -> Classifier:
    check_boolean(of_class)
    if not focus:
        return of_class
    if entity is None:
        raise InputError("a focus needs an entity, whose values it holds")
    return of_class.switched(Switches.of_focus(focus, entity))


def players_in(names: tuple[str, ...], groups: tuple[Group, ...], focus: Sequence[int]) -> Players:
    players = Players(names, groups)
    return players.restricted(focus) if focus else players
