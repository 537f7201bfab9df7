"""The game whose Shap scores are wanted: which class is explained, who plays, and against what.

The window, the commands and Python all choose a game, check it and get its classifier and players here.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Self

import numpy as np

from explorer.errors import InputError, counted
from explorer.model.classifier import Classifier, check_boolean
from explorer.model.distribution import Distribution
from explorer.model.features import Group
from explorer.model.model import Model
from explorer.model.players import Players
from explorer.model.switches import Switches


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

    @classmethod
    def default(cls, model: Model, class_index: int | None = None) -> Self:
        """Of Python and the commands. With more than two classes, one must be given."""
        return cls(model.check_class(class_index), distribution=Distribution.of_weights(model.weights))

    def chosen(
        self,
        model: Model,
        *,
        class_index: int | None = None,
        groups: bool | None = None,
        focus: Sequence[str] | None = None,
        distribution: Distribution | None = None,
    ) -> Self:
        """With a user's choices, and checked. What is None stays as it is."""
        game = self
        if class_index is not None:
            game = replace(game, class_index=model.check_class(class_index))
        if groups is not None:
            if not isinstance(groups, Integral | np.bool_):
                raise InputError(
                    f"groups must be True or False, not a {type(groups).__name__}: "
                    "it says whether each of the model's own one-hot groups is one player"
                )
            game = replace(game, groups=bool(groups))
        if focus is not None:
            game = replace(game, focus=tuple(model.indices(focus)))
            if not game.focus:
                raise InputError("the focus needs at least one feature")
        if distribution is not None:
            game = replace(game, distribution=distribution.widened(game.focus, model))
        game.check(model)
        return game

    def check(self, model: Model) -> None:
        """Refuse a game that doesn't fit the model."""
        n, drawn = model.n_features, self.distribution
        model.for_class(self.class_index)
        if len(set(self.focus) & set(range(n))) != len(self.focus):
            raise InputError("'focus' must be features of the model")
        self.players(model)
        if drawn.kind == "probabilities" and len(drawn.probabilities) != n:
            given = counted(len(drawn.probabilities), "probability", "probabilities")
            in_focus = f", of which {len(self.focus)} are in focus" if self.focus else ""
            raise InputError(f"{given} given for {counted(n, 'feature')}{in_focus}")

    def classifier(self, model: Model, entity: np.ndarray | None = None) -> Classifier:
        """Over the features in focus, which needs an entity. An error says why, if the model has none."""
        return boolean_classifier(model.for_class(self.class_index), self.focus, entity)

    def players(self, model: Model) -> Players:
        return players_in(model.feature_names, model.groups if self.groups else (), self.focus)

    def without_focus(self) -> Self:
        return replace(self, focus=())

    def describe(self, model: Model) -> str:
        parts = [self.distribution.name, f"for {model.class_name(self.class_index)}"]
        if self.focus:
            parts.append(f"focus on {len(self.focus)}, the other features held")
        if model.groups and not self.groups:
            parts.append("categories scored apart")
        return " · ".join(parts)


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
