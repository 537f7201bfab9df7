"""`Explainer`: a model in one game, with its scores and every other question, by the features' names."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from explorer import budget
from explorer.errors import InputError, LimitError, check_choice, counted, located
from explorer.formats import query_text
from explorer.logic.options import Options
from explorer.model.between import between
from explorer.model.classifier import Classifier, check_boolean
from explorer.model.distribution import Distribution, Mixture
from explorer.model.entities import EntityTable, distinct
from explorer.model.game import PREDICTED, Game, ModelOutput, boolean_classifier
from explorer.model.model import Model, check_model
from explorer.model.players import Players
from explorer.model.real import is_real
from explorer.model.score import ClassScore
from explorer.model.switches import Switches
from explorer.pipeline import Pipeline, sum_scorer
from explorer.questions import counts, near
from explorer.questions.counterfactual import Counterfactual, counterfactuals
from explorer.questions.diagram import player_diagram, player_order
from explorer.questions.every_reason import LISTED, EveryReason, every_reason
from explorer.questions.inspection import Inspection, inspection
from explorer.questions.reasons import Reason, holding_probability, reasons
from explorer.questions.row_by_row import RowByRow
from explorer.shap.explanation import Explanation, explain, outputs_of
from explorer.shap.methods import METHODS, SAMPLING, WAY_OUT, Scorer, effort_for
from explorer.shap.sampling import Effort
from explorer.tables.arguments import choose_distribution, entity_table
from explorer.workspace.lesson import Lesson
from explorer.workspace.results import Results

if TYPE_CHECKING:
    from explorer.export.inline import NotebookFigure

ALWAYS_COMPILED = 20
"""With up to this many features, compiling takes milliseconds, and serves every row of a background."""
WORTH_A_TRY = 0.25
"""Seconds. Finding out whether a larger network compiles can take this long."""


class Explainer:
    """Compile a model once, then ask it about any number of entities.

    The distribution is uniform unless one of `probabilities`, `marginals` and `background` is given. A table is an
    array, a DataFrame, a path or `model.entities`. Each one-hot group is one player, unless `groups` is False.
    `focus` names the features to score while the others are held at each entity's values; then compiling
    waits for the entities. With more than two classes and no `class_index`, each entity's predicted one is explained.

    Against a background, a network of any size or on real numbers has exact scores where few players differ from each
    row. `regions=4` makes a picture's 4×4 tiles the players, and `groups={"name": ["a", "b"]}` joins any features.
    With one row as the background, the other questions then go to the circuit `between` the entity and that row.

    `model_output="score"` explains the class's output w·h + b, before any sigmoid or softmax, in place of its label.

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
        groups: bool | Mapping[str, Sequence[str]] = True,
        regions: int | None = None,
        focus: Sequence[str] | None = None,
        model_output: ModelOutput = "label",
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
        game = Game.default(model, class_index).chosen(
            model, groups=groups, regions=regions, focus=focus, distribution=distribution, model_output=model_output
        )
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
        self.players = Players(tuple(dict(game.seats(model)))) if game.has_own_players else game.players(model)
        self._all_players = game.without_focus().players(model)
        self._by_class: dict[int, Explainer] = {}

    @cached_property
    def _of_class(self) -> Classifier:
        return self.model.for_class(self.game.for_entity(self.model, None).class_index)

    @cached_property
    def _score(self) -> ClassScore | None:
        return self.game.class_score(self.model)

    def compile(self) -> None:
        """Do now whatever scores need before there is an entity, and refuse what can't be scored."""
        if is_real(self.model):
            _check_real(self.game, self.options, self.method)
            return
        if self.game.has_own_players and self.options.order is not None:
            raise InputError("an order names features, but regions and named groups take their place in the circuit")
        _ = self._mixture
        waits = self.game.focus or self.game.has_own_players or self.game.class_index == PREDICTED or self._has_two_ways
        if not waits:
            self._scorer(self.pipeline, self.method)

    def __repr__(self) -> str:
        game = f"{counted(len(self.players), 'player')}, {self.distribution.name}, method {self.method!r}"
        if self.game.model_output == "score":
            game += ", a class's score"
        return f"<Explainer of {self.model.name[:60]!r}: {game}>"

    @cached_property
    def pipeline(self) -> Pipeline:
        """The stages of the whole classifier, whatever the focus."""
        return Pipeline(self.game.without_focus().classifier(self.model), self.options, self._all_players)

    def pipeline_at(self, entity: np.ndarray | None) -> Pipeline:
        """The stages over the features in focus, with the others held at the entity's values."""
        if self.game.class_index == PREDICTED:
            return self._for_class(self.game.for_entity(self.model, entity).class_index).pipeline_at(entity)
        if not self.game.focus:
            return self.pipeline
        smaller = boolean_classifier(self._of_class, self.game.focus, entity)
        return Pipeline(smaller, self.options.restricted(self.game.focus), self.players)

    def between(self, entity: Any) -> "Explainer":
        """Of the small model between an entity and the background's one row. Its features are the players that differ.

        In it the entity is all 1, and the row all 0. Its description says whose circuit it has.
        """
        bits = self._one_entity(entity)
        if bits is None:
            raise InputError("this circuit lies between an entity and the reference, so give an entity as well")
        options = self.options.for_another_model()
        return Explainer.of(*between(self.model, self.game, bits), options)

    def is_between(self, entity: Any = None) -> bool:
        """Whether questions about the entity go to the circuit `between` it and the reference, having no other."""
        if self.game.has_own_players or self.game.reference is None or is_real(self.model):
            return self.game.has_own_players or self.game.reference is not None
        if self.game.class_index == PREDICTED:
            return self._for_class(self.game.for_entity(self.model, self._one_entity(entity)).class_index).is_between()
        return not self.game.focus and not self._compiles

    @cached_property
    def _compiles(self) -> bool:
        return _is_within_limits(self.pipeline.prepare)

    @cached_property
    def _sum_compiles(self) -> bool:
        return _is_within_limits(lambda: self._sum_scorer)

    @cached_property
    def _sum_scorer(self) -> Scorer:
        assert self._score
        return sum_scorer(self._score, self.players, self.method)

    @cached_property
    def distribution(self) -> Distribution:
        """Over the features in focus."""
        whole, focus = self.game.distribution, self.game.focus
        return whole.restricted(focus, self.model.n_features) if focus else whole

    @cached_property
    def _mixture(self) -> Mixture:
        return self.distribution.mixture(self.game.players(self.model))

    # Labels and scores.

    def predict(self, entities: Any) -> np.ndarray:
        """1 where an entity has the class that is explained, else 0."""
        bits = entity_table(entities, self.model).bits
        if self.game.class_index == PREDICTED:
            return np.ones(len(bits), dtype=np.int64)
        return self._of_class.predict(bits).astype(np.int64)

    def __call__(self, entities: Any, index: str = "shap") -> Explanation:
        """Shap scores, or Banzhaf values with index="banzhaf"."""
        bits = self._table(entities).bits
        self._check_reach(bits)
        parts = []
        for rows, explainer in self._classes(bits):
            parts.append((rows, explainer._explain(bits[rows] if len(rows) < len(bits) else bits, index)))
        if len(parts) == 1:
            return parts[0][1]
        return replace(Explanation.joined(parts), class_name="each entity's predicted class")

    def _check_reach(self, bits: np.ndarray) -> None:
        """Classes are scored in turn, but a refusal must not wait for the turn of its class."""
        if self.game.class_index == PREDICTED and len(bits) > 1:
            for rows, explainer in self._classes(bits):
                if explainer._goes_row_by_row(bits[rows]):
                    explainer._row_by_row.check_reach(bits, rows)

    def _explain(self, bits: np.ndarray, index: str) -> Explanation:
        if self._goes_row_by_row(bits):
            found = self._row_by_row.explain(bits, index, self._effort)
        elif self.game.focus:
            found = self._explain_in_focus(bits, index)
        else:
            found = explain(self._scorer(self.pipeline, self.method), bits, self._mixture, index)
        k = self.game.class_index
        name = self.model.explained_name(k, self.game.model_output)
        found = replace(found, class_name=name, classes=np.broadcast_to(k, len(bits)))
        return replace(found, distribution=self.distribution.name, focused=bool(self.game.focus))

    @cached_property
    def _row_by_row(self) -> RowByRow:
        return RowByRow(self.model, self.game, self.options, self.method)

    @property
    def _has_two_ways(self) -> bool:
        """Whether it can pay to take a background's rows one by one, in place of compiling."""
        is_large = self.model.network and len(self.game.focus or self.model.features) > ALWAYS_COMPILED
        is_open = (self.method, self.options, self.game.distribution.kind) == ("circuit", Options(), "background")
        return bool(is_large) and is_open

    def _goes_row_by_row(self, bits: np.ndarray) -> bool:
        """Both ways give the same scores, so the cheaper is taken."""
        if is_real(self.model) or self.game.has_own_players:
            return True
        if not self._has_two_ways:
            return False
        seconds = self._row_by_row.seconds(bits)
        if seconds < WORTH_A_TRY or self.game.focus:  # a focus would compile for each entity
            return seconds < np.inf
        compiles = self._sum_compiles if self._score else self._compiles
        return not compiles or seconds < len(bits) * len(self._mixture.rows) * self._seconds_on_circuit

    @property
    def _seconds_on_circuit(self) -> float:
        """For an entity and one row, roughly."""
        return 2e-8 * self._scorer(self.pipeline, "circuit").subject.size

    def _scorer(self, pipeline: Pipeline, method: str, entity: np.ndarray | None = None) -> Scorer:
        """Under a focus, the pipeline is the one at the entity."""
        try:
            if self._score is None:
                scorer = pipeline.prepare(method)
            elif entity is not None and self.game.focus:
                smaller = self._score.switched(Switches.of_focus(self.game.focus, entity))
                scorer = sum_scorer(smaller, self.players, method)
            else:
                scorer = self._sum_scorer if method == self.method else sum_scorer(self._score, self.players, method)
        except LimitError as error:
            if self.method == SAMPLING:
                raise
            raise LimitError(f"{error}. {WAY_OUT}") from error
        return replace(scorer, effort=self._effort)

    def _explain_in_focus(self, bits: np.ndarray, index: str) -> Explanation:
        values, bases = np.empty((len(bits), len(self.players))), np.empty(len(bits))
        errors = np.empty_like(values) if self.method == SAMPLING else None
        for rows, pipeline, free in self._pipelines(bits):
            scorer = self._scorer(pipeline, self.method, bits[rows[0]])
            part = explain(scorer.for_share(len(rows) / len(bits)), free, self._mixture, index)
            values[rows], bases[rows] = part.values, part.base_values
            if errors is not None:
                errors[rows] = part.standard_errors
        labels, class_scores = outputs_of(self._score or self._of_class, bits)
        return Explanation(
            values,
            bases,
            labels,
            self.players.values(bits[:, self.game.focus]),
            self.players.names,
            index=index,
            standard_errors=errors,
            categories=self.players.category_names,
            class_scores=class_scores,
        )

    def interactions(self, entities: Any) -> np.ndarray:
        """A matrix per entity, in the `shap` package's convention: row i sums to player i's score."""
        bits, n = self._table(entities).bits, len(self.players)
        budget.reserve(16 * len(bits) * n * n, "the interaction values")
        self._check_reach(bits)
        result = np.empty((len(bits), n, n))
        for alike, explainer in self._classes(bits):
            if explainer._goes_row_by_row(bits[alike]):
                result[alike] = explainer._row_by_row.interactions(bits[alike])
                continue
            for rows, pipeline, free in explainer._pipelines(bits[alike]):
                scorer = explainer._scorer(pipeline, "circuit", bits[alike[rows[0]]])
                result[alike[rows]] = scorer.interactions(free, self._mixture)
        return result

    # Questions about one decision.

    def reasons(self, entities: Any) -> list[Reason]:
        """One sufficient reason for each entity's label, and the fewest flips that change it."""
        bits, result = self._table(entities).bits, {}
        for rows, _, pipeline, free in self._circuits(bits):
            answers, names = reasons(pipeline.value(player_diagram), free), pipeline.players.feature_names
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
        for rows, _, pipeline, free in self._circuits(bits):
            for row, entity in zip(rows.tolist(), free, strict=True):
                budget.tick("Finding every reason", len(result) / len(bits))
                found = every_reason(pipeline.value(player_diagram), entity, limit)
                result[row] = replace(found, focused=bool(self.game.focus))
                names_listed += sum(8 + len(names) for names in found.all_sufficient + found.all_contrastive)
                budget.reserve(30 * names_listed, "listing so many reasons")
        return [result[row] for row in range(len(bits))]

    def counterfactuals(self, entities: Any, fixed: Sequence[str] = ()) -> list[Counterfactual]:
        """For each entity, a nearest one with the other label, in which the `fixed` features are the same."""
        bits, held = self._table(entities).bits, set(self.model.indices(fixed) if fixed else ())
        if self.game.focus:
            held |= set(range(self.model.n_features)) - set(self.game.focus)
        players, seconds = player_order(self._all_players, sorted(held)), budget.current().seconds / max(len(bits), 1)
        result: dict[int, Counterfactual] = {}
        for rows, explainer in self._classes(bits):
            found = counterfactuals(explainer.pipeline, bits[rows], set(players), seconds)
            result.update(zip(rows.tolist(), found, strict=True))
        return [result[row] for row in range(len(bits))]

    def probability(self, entities: Any, kept: Sequence[str]) -> np.ndarray:
        """That each entity's label stays when the `kept` players have its values, and the others are drawn."""
        bits = self._table(entities).bits
        result = np.empty(len(bits))
        for rows, explainer, pipeline, free in self._circuits(bits):
            diagram = pipeline.value(player_diagram)
            players = explainer._players_named(
                kept if explainer.model is self.model else self._kept_in(explainer, kept)
            )
            for row, entity in zip(rows.tolist(), free, strict=True):
                result[row] = holding_probability(diagram, entity, explainer._mixture, players)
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
        if self.is_between(entity):
            if table is not None:
                raise InputError("a circuit between an entity and a reference can't go through a whole table")
            return self.between(entity).inspect(protected=protected)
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
        if self.counts_between(entity, radius):
            small = self.between(entity)
            return small.count(where, None if radius is None else np.ones(len(small.players), np.uint8), radius)
        focus = self.game.focus
        if radius is not None and (entity is None or radius < 0 or radius % 1 != 0):
            raise InputError("a radius is a whole number from 0 up, and needs an entity to measure from")
        if entity is not None and radius is None and not focus:
            raise InputError("an entity needs a radius to count within")
        with located("the condition"):
            condition = None if where is None else query_text.condition(where, self.model.feature_names)
        centre = self._one_entity(entity)
        pipeline = self.pipeline_at(centre)
        gates = None if condition is None else condition.gates
        if focus and centre is not None:
            gates = None if condition is None else condition.switched(Switches.of_focus(focus, centre)).gates
            centre = centre[list(focus)]
        if centre is None or radius is None:
            found = counts.count(pipeline.value(player_diagram), self._mixture, gates, None, None)
        else:
            found = near.count(pipeline, self._mixture, gates, centre, int(radius))
        return replace(found, focused=bool(focus))

    def counts_between(self, entity: Any, radius: int | None) -> bool:
        """A radius is in the model's own features, unless the user has chosen other players or there are none."""
        return (radius is None or self.game.has_own_players or is_real(self.model)) and self.is_between(entity)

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
            return inline.of_scores(found, self.players, None if self.game.has_own_players else self.model.grid)
        if self.is_between(bits):
            small = self.between(bits)
            return small.diagram(view, np.ones(len(small.players), np.uint8))
        if self.game.class_index == PREDICTED:
            game = self.game.for_entity(self.model, self._one_entity(bits))
            return self._for_class(game.class_index).diagram(view, bits)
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

    def _for_class(self, k: int) -> "Explainer":
        if k not in self._by_class:
            self._by_class[k] = Explainer.of(self.model, replace(self.game, class_index=k), self.options, self.method)
        return self._by_class[k]

    def _classes(self, bits: np.ndarray) -> Iterator[tuple[np.ndarray, "Explainer"]]:
        """The rows for which the same class is explained, and its explainer."""
        if self.game.class_index != PREDICTED:
            yield np.arange(len(bits)), self
            return
        predicted, done = self.model.classifier.predict(bits), 0
        for k in np.unique(predicted).tolist() or [0]:
            rows, explainer = np.flatnonzero(predicted == k), self._for_class(k)
            share = max(len(rows), 1) / max(len(bits), 1)
            explainer._effort = replace(self._effort, seconds=self._effort.seconds and share * self._effort.seconds)
            budget.tick("Scoring each class", done / max(len(bits), 1))
            yield rows, explainer
            done += len(rows)

    def _circuits(self, bits: np.ndarray) -> Iterator[tuple[np.ndarray, "Explainer", Pipeline, np.ndarray]]:
        """Rows that share a circuit: its explainer, its pipeline, and their values of its features."""
        for alike, explainer in self._classes(bits):
            if explainer.is_between():
                for row in alike:
                    small = explainer.between(bits[row])
                    yield row[None], small, small.pipeline, np.ones((1, len(small.players)), dtype=np.uint8)
            else:
                for rows, pipeline, free in explainer._pipelines(bits[alike]):
                    yield alike[rows], explainer, pipeline, free

    def _kept_in(self, small: "Explainer", kept: Sequence[str]) -> list[str]:
        """Of some players, those that differ from the reference. To keep any other changes nothing."""
        for name in (kept := [kept] if isinstance(kept, str) else kept):
            if name not in self.players.names:
                raise InputError(f"no player is named {name!r}")
        return [name for name in kept if name in small.model.feature_names]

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


def _is_within_limits(work: Callable[[], object]) -> bool:
    try:
        work()
    except LimitError:
        return False
    return True


def _check_real(game: Game, options: Options, method: str) -> None:
    """Refuse what needs a circuit of the whole network."""
    if method not in ("circuit", SAMPLING):
        raise InputError(f"a network on real numbers is scored by the default method or by {SAMPLING!r}")
    if (kind := game.distribution.kind) in ("probabilities", "marginals"):
        raise InputError(f"a network on real numbers is scored against a background, with no {kind!r}")
    if options != Options():
        raise InputError("a network on real numbers is not compiled, so it takes no 'route', 'vtree' or 'order'")
