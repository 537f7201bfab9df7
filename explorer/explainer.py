"""`Explainer`: a model in one game, with its scores and every other question, by the features' names."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from explorer import budget
from explorer.errors import InputError, LimitError, check_choice, counted, located
from explorer.formats import query_text
from explorer.logic.options import Options
from explorer.model.classifier import check_boolean
from explorer.model.distribution import Distribution, Mixture
from explorer.model.entities import EntityTable, distinct
from explorer.model.game import Game, boolean_classifier
from explorer.model.model import Model, check_model
from explorer.model.real import is_real
from explorer.model.switches import Switches
from explorer.pipeline import Pipeline
from explorer.questions import counts
from explorer.questions.diagram import player_diagram, player_order
from explorer.questions.every_reason import LISTED, EveryReason, every_reason
from explorer.questions.inspection import Inspection, inspection
from explorer.questions.reasons import Reason, holding_probability, reasons
from explorer.shap import real
from explorer.shap.explanation import Explanation, explain
from explorer.shap.methods import METHODS, SAMPLING, WAY_OUT, Scorer, effort_for
from explorer.shap.sampling import Effort
from explorer.tables.arguments import choose_distribution, entity_table
from explorer.workspace.lesson import Lesson
from explorer.workspace.results import Results

if TYPE_CHECKING:
    from explorer.export.inline import NotebookFigure


class Explainer:
    """Compile a model once, then ask it about any number of entities.

    The distribution is uniform unless one of `probabilities`, `marginals` and `background` is given. A table is an
    array, a DataFrame, a path or `model.entities`. Each one-hot group is one player, unless `groups` is False.
    `focus` names the features to score while the others are held at each entity's values; then compiling
    waits for the entities. A network on real numbers has just labels, and scores against a `background`.

    `method="sampling"` compiles nothing, and gives estimates with standard errors: from `samples` samples for each
    entity (10,000 by default), or in `seconds` for all the entities of a call. A `seed` and a count fix the result.
    """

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
        method: str = "circuit",
        seconds: float | None = None,
        samples: int | None = None,
        seed: int | None = None,
        route: str = "direct",
        vtree: str | None = None,
        order: Sequence[str] | None = None,
    ) -> None:
        check_model(model, "Explainer")
        check_choice("method", method, (*METHODS, SAMPLING))
        distribution = choose_distribution(model, probabilities, marginals, background)
        game = Game.default(model, class_index).chosen(model, groups=groups, focus=focus, distribution=distribution)
        options = Options.named(model, route, vtree, order)
        self._start(model, game, options, method, effort_for(method, seconds, samples, seed))
        self.compile()

    @classmethod
    def of(
        cls, model: Model, game: Game, options: Options, method: str = "circuit", effort: Effort | None = None
    ) -> Self:
        """In a game that is chosen already, such as a lesson's. Nothing is compiled until it is needed."""
        explainer = cls.__new__(cls)
        explainer._start(model, game, options, method, effort or Effort())
        return explainer

    def _start(self, model: Model, game: Game, options: Options, method: str, effort: Effort) -> None:
        self.model, self.game, self.options, self.method, self._effort = model, game, options, method, effort
        self.players = game.players(model)
        self._all_players = game.without_focus().players(model)
        self._of_class = model.for_class(game.class_index)

    def compile(self) -> None:
        """Do now whatever scores need before there is an entity, and refuse what can't be scored."""
        if is_real(self.model):
            real.check(self.game, len(self.players), self.options, self.method)
            return
        _ = self._mixture
        if not self.game.focus:
            self._scorer(self.pipeline)

    def __repr__(self) -> str:
        game = f"{counted(len(self.players), 'player')}, {self.distribution.name}, method {self.method!r}"
        return f"<Explainer of {self.model.name[:60]!r}: {game}>"

    @cached_property
    def pipeline(self) -> Pipeline:
        """The stages of the whole classifier, whatever the focus."""
        return Pipeline(self.game.without_focus().classifier(self.model), self.options, self._all_players)

    def pipeline_at(self, entity: np.ndarray | None) -> Pipeline:
        """The stages over the features in focus, with the others held at the entity's values."""
        if not self.game.focus:
            return self.pipeline
        smaller = boolean_classifier(self._of_class, self.game.focus, entity)
        return Pipeline(smaller, self.options.restricted(self.game.focus), self.players)

    @cached_property
    def distribution(self) -> Distribution:
        """Over the features in focus."""
        whole, focus = self.game.distribution, self.game.focus
        return whole.restricted(focus, self.model.n_features) if focus else whole

    @cached_property
    def _mixture(self) -> Mixture:
        return self.distribution.mixture(self.players)

    # Labels and scores.

    def predict(self, entities: Any) -> np.ndarray:
        """1 where an entity has the class that is explained, else 0."""
        return self._of_class.predict(entity_table(entities, self.model).bits).astype(np.int64)

    def __call__(self, entities: Any, index: str = "shap") -> Explanation:
        """Shap scores, or Banzhaf values with index="banzhaf"."""
        rows = self._table(entities).bits
        if is_real(self.model):
            found = real.explain(self.model, self.game, rows, index, self._effort if self.method == SAMPLING else None)
        elif self.game.focus:
            found = self._explain_in_focus(rows, index)
        else:
            found = explain(self._scorer(self.pipeline), rows, self._mixture, index)
        class_name = self.model.explained_name(self.game.class_index)
        return replace(found, distribution=self.distribution.name, class_name=class_name, focused=bool(self.game.focus))

    def _scorer(self, pipeline: Pipeline) -> Scorer:
        try:
            return replace(pipeline.prepare(self.method), effort=self._effort)
        except LimitError as error:
            if self.method == SAMPLING:
                raise
            raise LimitError(f"{error}. {WAY_OUT}") from error

    def _explain_in_focus(self, bits: np.ndarray, index: str) -> Explanation:
        values, bases = np.empty((len(bits), len(self.players))), np.empty(len(bits))
        errors = np.empty_like(values) if self.method == SAMPLING else None
        for rows, pipeline, free in self._pipelines(bits):
            part = explain(self._scorer(pipeline).for_share(len(rows) / len(bits)), free, self._mixture, index)
            values[rows], bases[rows] = part.values, part.base_values
            if errors is not None:
                errors[rows] = part.standard_errors
        return Explanation(
            values,
            bases,
            self._of_class.predict(bits).astype(np.int64),
            self.players.values(bits[:, self.game.focus]),
            self.players.names,
            index=index,
            standard_errors=errors,
            categories=self.players.category_names,
        )

    def interactions(self, entities: Any) -> np.ndarray:
        """A matrix per entity, in the `shap` package's convention: row i sums to player i's score."""
        bits, n = self._table(entities).bits, len(self.players)
        budget.reserve(16 * len(bits) * n * n, "the interaction values")
        result = np.empty((len(bits), n, n))
        for rows, pipeline, free in self._pipelines(bits):
            result[rows] = pipeline.prepare().interactions(free, self._mixture)
        return result

    # Questions about one decision.

    def reasons(self, entities: Any) -> list[Reason]:
        """One sufficient reason for each entity's label, and the fewest flips that change it."""
        bits, names = self._table(entities).bits, self.players.feature_names
        result = {}
        for rows, pipeline, free in self._pipelines(bits):
            answers = reasons(pipeline.value(player_diagram), free)
            for row, found, entity in zip(rows.tolist(), answers, free, strict=True):
                values = {names[i]: entity.item(i) for i in (*found.sufficient, *(found.flips or ()))}
                flips = None if found.flips is None else [names[i] for i in found.flips]
                result[row] = Reason([names[i] for i in found.sufficient], flips, values, bool(self.game.focus))
        return [result[row] for row in range(len(bits))]

    def every_reason(self, entities: Any, limit: int = LISTED) -> list[EveryReason]:
        """Each entity's sufficient reasons and contrastive explanations, up to `limit` of each, shortest first."""
        if not isinstance(limit, Integral) or limit < 1:
            raise InputError(f"the limit must be a whole number of at least 1, not {limit!r}")
        bits, names_listed = self._table(entities).bits, 0
        result: dict[int, EveryReason] = {}
        for rows, pipeline, free in self._pipelines(bits):
            for row, entity in zip(rows.tolist(), free, strict=True):
                budget.tick("Finding every reason", len(result) / len(bits))
                found = every_reason(pipeline.value(player_diagram), entity, limit)
                result[row] = replace(found, focused=bool(self.game.focus))
                names_listed += sum(8 + len(names) for names in found.all_sufficient + found.all_contrastive)
                budget.reserve(30 * names_listed, "listing so many reasons")
        return [result[row] for row in range(len(bits))]

    def probability(self, entities: Any, kept: Sequence[str]) -> np.ndarray:
        """That each entity's label stays when the `kept` players have its values, and the others are drawn."""
        bits, players = self._table(entities).bits, self._players_named(kept)
        result = np.empty(len(bits))
        for rows, pipeline, free in self._pipelines(bits):
            diagram = pipeline.value(player_diagram)
            for row, entity in zip(rows.tolist(), free, strict=True):
                result[row] = holding_probability(diagram, entity, self._mixture, players)
        return result

    # Questions about the whole classifier.

    @property
    def ignored_features(self) -> list[str]:
        """The features of the players that change no possible entity's label."""
        pipeline = self.pipeline
        used = set((pipeline.value(player_diagram) if pipeline.players.groups else pipeline.sdd).used_features())
        return [name for i, name in enumerate(self.model.feature_names) if i not in used]

    def inspect(self, *, table: Any = None, protected: str | None = None, entity: Any = None) -> Inspection:
        """Each player's direction and influence, and how many flips the entities need.

        `table` defaults to the model's own entities. Under a focus, `entity` has the values that are held.
        """
        focus = self.game.focus
        if not focus and entity is not None:
            raise InputError("an entity only gives the values that a focus holds, and there is no focus")
        if focus and table is not None:
            raise InputError("a focus holds one entity's values, so it can't go through a whole table")
        player = None if protected is None else self._players_named([protected])
        if player and len(player) > 1:
            raise InputError(f"{protected!r} is several players without groups; name one of its features")
        bits = self._one_entity(entity)
        source = self.model.entities if table is None and not focus else table
        rows = None if source is None else self._table(source)
        diagram = self.pipeline_at(bits).value(player_diagram)
        return inspection(diagram, self._mixture, self.game, bits, rows, player[0] if player else None)

    def count(self, where: str | None = None, entity: Any = None, radius: int | None = None) -> counts.Count:
        """The entities that satisfy the formula `where`, and are within `radius` flips of `entity`."""
        focus = self.game.focus
        if radius is not None and (entity is None or radius < 0 or radius % 1 != 0):
            raise InputError("a radius is a whole number from 0 up, and needs an entity to measure from")
        if entity is not None and radius is None and not focus:
            raise InputError("an entity needs a radius to count within")
        with located("the condition"):
            condition = None if where is None else query_text.condition(where, self.model.feature_names)
        centre = self._one_entity(entity)
        diagram = self.pipeline_at(centre).value(player_diagram)
        gates = None if condition is None else condition.gates
        if focus and centre is not None:
            gates = None if condition is None else condition.switched(Switches.of_focus(focus, centre)).gates
            centre = centre[list(focus)]
        found = counts.count(diagram, self._mixture, gates, centre, None if radius is None else int(radius))
        return replace(found, focused=bool(focus))

    # Pictures.

    def diagram(self, view: str = "sdd", entity: Any = None) -> "NotebookFigure":
        """A picture that a notebook shows inline: network, vtree, sdd, circuit, map or scores.

        With an entity, it marks that entity's way. The scores and a focus need one.
        """
        from explorer.export import inline

        check_choice("view", view, inline.VIEWS)
        bits = None if entity is None else self._table(entity).bits
        if bits is None and (view == "scores" or self.game.focus):
            raise InputError("this picture is about one entity, so give one as well")
        if bits is not None and len(bits) != 1:
            raise InputError(f"a picture shows one entity, not {len(bits):,}")
        if view == "scores":
            found = self(bits)
            return inline.of_scores(found, self.players, self.model.grid)
        compiled = self.pipeline
        lesson = Lesson.of(self.model, None if bits is None else bits[0])
        results = Results(replace(lesson, game=self.game, options=self.options, hidden=bits is None))
        results.borrow(compiled)
        return inline.of_stage(results, view)

    # From the caller's entities and names.

    def _table(self, source: Any) -> EntityTable:
        """Entities in any form, checked against the groups."""
        table = entity_table(source, self.model)
        self._all_players.check(table.bits)
        return table

    def _one_entity(self, source: Any) -> np.ndarray | None:
        if source is None:
            return None
        bits = self._table(source).bits
        if len(bits) != 1:
            raise InputError(f"give one entity, not {len(bits):,}")
        return bits[0]

    def _pipelines(self, bits: np.ndarray) -> Iterator[tuple[np.ndarray, Pipeline, np.ndarray]]:
        """Rows, their pipeline and their features in focus. Entities that hold the same values share a pipeline."""
        focus = self.game.focus
        check_boolean(self._of_class)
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

    def _players_named(self, names: Sequence[str]) -> tuple[int, ...]:
        """A category's name stands for its group."""
        features, focus = self.model.indices(names), self.game.focus
        if focus:
            for feature in features:
                if feature not in focus:
                    raise InputError(f"{self.model.feature_names[feature]!r} is outside the focus, and so is held")
            features = [focus.index(feature) for feature in features]
        return player_order(self.players, features)
