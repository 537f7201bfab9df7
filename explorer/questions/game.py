"""A model with the class, players, distribution and focus that a caller chose by name."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from explorer import budget
from explorer.errors import InputError
from explorer.logic.options import Options
from explorer.model.entities import EntityTable, distinct
from explorer.model.model import Model, check_model
from explorer.model.real import is_real, only_scores
from explorer.pipeline import Pipeline
from explorer.questions.diagram import player_order
from explorer.tables.given import choose_distribution, entity_table


class Game:
    """Nothing is compiled until it is needed. `Explainer` describes the arguments."""

    def __init__(
        self,
        model: Model,
        *,
        class_index: int | None = None,
        probabilities: Any = None,
        marginals: Any = None,
        background: Any = None,
        groups: bool = True,
        focus: Sequence[str] | None = None,
        route: str = "direct",
        vtree: str | None = None,
        order: Sequence[str] | None = None,
    ) -> None:
        check_model(model, "Explainer")
        if is_real(model):
            raise only_scores()
        self.model, self.class_index = model, model.check_class(class_index)
        self.pipeline = Pipeline.of(model, class_index, Options.named(model, route, vtree, order), groups)
        self.players = self.pipeline.players
        self.distribution = choose_distribution(model, probabilities, marginals, background)
        self._whole_distribution = self.distribution
        self.focus = None if focus is None else model.indices(focus)
        if self.focus is not None:
            if not self.focus:
                raise InputError("the focus needs at least one feature")
            self.distribution = self.distribution.restricted(self.focus, model.n_features)
            self.players = self.players.restricted(self.focus)
        self._mixture = self.distribution.mixture(self.players)

    def predict(self, entities: Any) -> np.ndarray:
        """1 where an entity has the class that is explained, else 0."""
        return self.pipeline.classifier.predict(entity_table(entities, self.model).bits).astype(np.int64)

    def _table(self, source: Any) -> EntityTable:
        """Entities in any form, checked against the groups."""
        table = entity_table(source, self.model)
        self.pipeline.players.check(table.bits)
        return table

    def _games(self, bits: np.ndarray) -> Iterator[tuple[np.ndarray, Pipeline, np.ndarray]]:
        """Rows, their pipeline and their free features. Entities that hold the same values share a focused game."""
        if self.focus is None:
            yield np.arange(len(bits)), self.pipeline, bits
            return
        held = bits.copy()
        held[:, self.focus] = 0
        contexts, places = distinct(held)
        by_context = np.split(np.argsort(places, kind="stable"), np.cumsum(np.bincount(places))[:-1])
        for k, (context, rows) in enumerate(zip(contexts, by_context, strict=False)):
            budget.tick("Compiling each focused game", k / len(contexts))
            yield rows, self.pipeline.focused(self.focus, context), bits[rows][:, self.focus]

    def _one_game(self, entity: Any) -> tuple[np.ndarray | None, Pipeline]:
        """The entity's bits, if one is given, and the pipeline that holds its values outside the focus."""
        if entity is None:
            if self.focus is not None:
                raise InputError("a focus needs an entity, whose values it holds")
            return None, self.pipeline
        bits = self._table(entity).bits
        if len(bits) != 1:
            raise InputError(f"give one entity, not {len(bits):,}")
        _, pipeline, _ = next(self._games(bits))
        return bits[0], pipeline

    def _players_named(self, names: Sequence[str]) -> tuple[int, ...]:
        """A category's name stands for its group."""
        features = self.model.indices(names)
        if self.focus is not None:
            for feature in features:
                if feature not in self.focus:
                    raise InputError(f"{self.model.feature_names[feature]!r} is outside the focus, and so is held")
            features = [self.focus.index(feature) for feature in features]
        return player_order(self.players, features)
