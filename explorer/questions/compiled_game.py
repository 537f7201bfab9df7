"""A model in one game, with the pipelines that its scores and questions share. Each is compiled when first needed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer import budget
from explorer.errors import LimitError
from explorer.logic.options import Options
from explorer.model.classifier import Classifier, check_boolean
from explorer.model.distribution import Distribution, Mixture
from explorer.model.entities import distinct
from explorer.model.game import Game, boolean_classifier
from explorer.model.model import Model
from explorer.model.players import Players
from explorer.pipeline import Pipeline

ALWAYS_COMPILED = 20
"""With up to this many features, compiling takes milliseconds."""


@dataclass(frozen=True, eq=False)
class CompiledGame:
    """Its classifier and its pipelines need a definite class."""

    model: Model
    game: Game
    options: Options

    @cached_property
    def players(self) -> Players:
        game, model = self.game, self.model
        return Players(tuple(dict(game.seats(model)))) if game.has_own_players else game.players(model)

    @cached_property
    def all_players(self) -> Players:
        """Those of the whole classifier, whatever the focus."""
        return self.game.without_focus().players(self.model)

    @cached_property
    def distribution(self) -> Distribution:
        """Over the features in focus."""
        whole, focus = self.game.distribution, self.game.focus
        return whole.restricted(focus, self.model.n_features) if focus else whole

    @cached_property
    def mixture(self) -> Mixture:
        return self.distribution.mixture(self.game.players(self.model))

    @cached_property
    def classifier(self) -> Classifier:
        return self.model.for_class(self.game.for_entity(self.model, None).class_index)

    @cached_property
    def pipeline(self) -> Pipeline:
        """The stages of the whole classifier, whatever the focus."""
        return Pipeline(self.game.without_focus().classifier(self.model), self.options, self.all_players)

    @cached_property
    def compiles(self) -> bool:
        return is_within_limits(self.pipeline.prepare)

    def pipeline_at(self, entity: np.ndarray | None) -> Pipeline:
        """The stages over the features in focus, with the others held at the entity's values."""
        if not self.game.focus:
            return self.pipeline
        smaller = boolean_classifier(self.classifier, self.game.focus, entity)
        return Pipeline(smaller, self.options.restricted(self.game.focus), self.players)

    def pipelines(self, bits: np.ndarray) -> Iterator[tuple[np.ndarray, Pipeline, np.ndarray]]:
        """Rows, their pipeline and their features in focus. Entities that hold the same values share a pipeline."""
        focus = self.game.focus
        check_boolean(self.classifier)
        if not focus:
            yield np.arange(len(bits)), self.pipeline, bits
            return
        held = bits.copy()
        held[:, focus] = 0
        contexts, places = distinct(held)
        by_context = np.split(np.argsort(places, kind="stable"), np.cumsum(np.bincount(places))[:-1])
        for k, (context, rows) in enumerate(zip(contexts, by_context, strict=False)):
            budget.tick("Compiling each focused game", k / len(contexts))
            yield rows, self.pipeline_at(context), bits[rows][:, focus]


def is_within_limits(work: Callable[[], object]) -> bool:
    try:
        work()
    except LimitError:
        return False
    return True
